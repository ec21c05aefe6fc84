// The parameters of glTF's material extensions. Follows surface_inputs.glsl.

const float min_shading_roughness = 0.06;

struct MaterialLayers {
  float ior;
  float specular;
  vec3 specular_color;
  float transmission;
  float thickness;
  float clearcoat;
  float clearcoat_roughness;
  vec3 clearcoat_normal;
  vec3 sheen_color;
  float sheen_roughness;
};

// [0]: specular colour, specular weight.
// [1]: index of refraction, transmission, clearcoat, clearcoat roughness.
// [2]: attenuation coefficient per world unit, thickness.
// [3]: sheen colour, sheen roughness.
// [4]: the clearcoat's normal scale; cosine, sine and handedness of its normal map's transform.
uniform vec4 orrery_layers[5];
uniform sampler2D orrery_specular_map;
uniform sampler2D orrery_specular_color_map;
uniform sampler2D orrery_transmission_map;
uniform sampler2D orrery_thickness_map;
uniform sampler2D orrery_clearcoat_map;
uniform sampler2D orrery_clearcoat_roughness_map;
uniform sampler2D orrery_clearcoat_normal_map;
uniform sampler2D orrery_sheen_color_map;
uniform sampler2D orrery_sheen_roughness_map;

// The arguments are those of read_surface().
MaterialLayers read_material_layers(vec3 normal, float side, MapCoordinates coordinates) {
  MaterialLayers layers = MaterialLayers(1.5, 1.0, vec3(1.0), 0.0, 0.0, 0.0, 0.0, normal, vec3(0.0), 0.0);
#ifdef SPECULAR
  layers.ior = orrery_layers[1].x;
  layers.specular = orrery_layers[0].w;
  layers.specular_color = orrery_layers[0].rgb;
#endif
#ifdef SPECULAR_MAP
  layers.specular *= read_map(orrery_specular_map, 6, coordinates).a;
#endif
#ifdef SPECULAR_COLOR_MAP
  layers.specular_color *= read_map(orrery_specular_color_map, 7, coordinates).rgb;
#endif
#ifdef TRANSMISSION
  layers.transmission = orrery_layers[1].y;
#endif
#ifdef TRANSMISSION_MAP
  layers.transmission *= read_map(orrery_transmission_map, 8, coordinates).r;
#endif
#ifdef VOLUME
  layers.thickness = orrery_layers[2].w * v_scale;
#endif
#ifdef THICKNESS_MAP
  layers.thickness *= read_map(orrery_thickness_map, 9, coordinates).g;
#endif
#ifdef CLEARCOAT
  layers.clearcoat = orrery_layers[1].z;
  layers.clearcoat_roughness = orrery_layers[1].w;
#endif
#ifdef CLEARCOAT_MAP
  layers.clearcoat *= read_map(orrery_clearcoat_map, 10, coordinates).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
  layers.clearcoat_roughness *= read_map(orrery_clearcoat_roughness_map, 11, coordinates).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
  layers.clearcoat_normal =
      side * decode_normal_texel(read_map(orrery_clearcoat_normal_map, 12, coordinates), orrery_layers[4]);
#endif
#ifdef SHEEN
  layers.sheen_color = orrery_layers[3].rgb;
  layers.sheen_roughness = orrery_layers[3].w;
#endif
#ifdef SHEEN_COLOR_MAP
  layers.sheen_color *= read_map(orrery_sheen_color_map, 13, coordinates).rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
  layers.sheen_roughness *= read_map(orrery_sheen_roughness_map, 14, coordinates).a;
#endif
  layers.clearcoat_roughness = max(layers.clearcoat_roughness, min_shading_roughness);
  layers.sheen_roughness = max(layers.sheen_roughness, min_shading_roughness);
  return layers;
}

// Returns the fraction of the light that crosses the volume under the surface, by Beer's law.
vec3 compute_volume_transmittance(MaterialLayers layers) {
#ifdef VOLUME
  return exp(-orrery_layers[2].rgb * layers.thickness);
#else
  return vec3(1.0);
#endif
}
