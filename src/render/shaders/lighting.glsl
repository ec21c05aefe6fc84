// Direct lighting with shadows, and the sum of all light. Follows brdf.glsl and environment.glsl.

uniform sampler2DArrayShadow orrery_directional_shadows;
uniform sampler2DArrayShadow orrery_local_shadows;
// Lighting::pack_light in lighting/lighting.cpp describes the texels of a light.
uniform samplerBuffer orrery_lights;
// Texels i and i + 1 are the start and end of cluster i's light list. The lists follow, and contain the index
// of each light's first texel in orrery_lights.
uniform usamplerBuffer orrery_clusters;

uniform sampler2D orrery_ambient_occlusion;

// Returns a normal offset large enough that no shadow texel under the filter occludes the point. `texel` is
// the size of a texel in world units. Unlike a depth bias, this keeps a shadow attached to its caster.
vec3 compute_shadow_offset(Shading shading, vec3 l, float texel) {
  float cosine = dot(shading.face, l);
  return shading.face *
         (shading.face_error + texel * (0.5 + SHADOW_FILTER_RADIUS * sqrt(max(1.0 - cosine * cosine, 0.0))));
}

// Returns the percentage-closer filtered visibility at `coordinates`: u, v, layer and reference depth.
float filter_shadow(sampler2DArrayShadow maps, vec4 coordinates, float texel) {
#ifdef SOFT_SHADOWS
  vec4 d = vec4(0.5 * texel, -0.5 * texel, 0.0, 0.0);
  return 0.25 * (texture(maps, coordinates + d.xxzz) + texture(maps, coordinates + d.xyzz) +
                 texture(maps, coordinates + d.yxzz) + texture(maps, coordinates + d.yyzz));
#else
  return texture(maps, coordinates);
#endif
}

// Returns the visibility of a directional light, from the finest cascade that contains the point.
float sample_directional_shadow(Shading shading, vec3 direction, vec3 right, mat4 cascades,
                                float first_layer) {
  mat3 axes = mat3(right, cross(right, direction), direction);
  vec3 position = v_position * axes;
  float texel = frame.shadow_bias.z;
  float layer = -1.0;
  vec4 cascade = cascades[3];
  for (int i = 3; i >= 0; --i) {
    vec3 extent = abs(position - cascades[i].xyz) * cascades[i].w;
    if (max(max(extent.x, extent.y), extent.z) < 1.0 - 10.0 * texel) {
      cascade = cascades[i];
      layer = float(i);
    }
  }
  vec3 coordinates =
      (position + compute_shadow_offset(shading, direction, 2.0 * texel / cascade.w) * axes - cascade.xyz) *
          (0.5 * cascade.w) +
      0.5;
  float lit = filter_shadow(orrery_directional_shadows,
                            vec4(coordinates.xy, first_layer + layer, coordinates.z), texel);
  return layer < 0.0 ? 1.0 : lit;
}

// Returns the visibility of a point or spot light. A narrow spot light has one map along its axis. A zero
// axis selects six maps from `layer` on: +X, -X, +Y, -Y, +Z and -Z.
float sample_local_shadow(Shading shading, vec3 from_light, vec4 right_and_zoom, vec4 axis_and_near,
                          float layer) {
  float texel = frame.shadow_bias.w;
  float distance = length(from_light);
  vec3 p = from_light +
           compute_shadow_offset(shading, from_light / distance, 2.0 * texel * distance / right_and_zoom.w);
  vec3 axis = axis_and_near.xyz;
  vec3 right = right_and_zoom.xyz;
  if (axis == vec3(0.0)) {
    vec3 size = abs(p);
    axis = sign(p) * (size.x >= max(size.y, size.z) ? vec3(1, 0, 0)
                      : size.y >= size.z            ? vec3(0, 1, 0)
                                                    : vec3(0, 0, 1));
    right = axis.yzx;
    layer += dot(abs(axis), vec3(0.5, 2.5, 4.5)) - 0.5 * (axis.x + axis.y + axis.z);
  }
  float depth = dot(p, axis);
  vec2 coordinates = vec2(dot(p, right), dot(p, cross(right, axis))) * (0.5 * right_and_zoom.w / depth) + 0.5;
  return filter_shadow(orrery_local_shadows, vec4(coordinates, layer, 1.0 - axis_and_near.w / depth), texel);
}

// Returns the reflected light for the light whose texels start at index `first`.
vec3 shade_clustered_light(Shading shading, int first) {
  vec4 position = texelFetch(orrery_lights, first);
  vec4 color = texelFetch(orrery_lights, first + 1);
  bool is_directional = position.w < 0.0;
  vec3 to_light = is_directional ? -position.xyz : position.xyz - v_position;
  float distance2 = max(dot(to_light, to_light), 1e-30);
  float range_fraction2 = distance2 * max(position.w, 0.0);
  vec3 l = to_light * inversesqrt(distance2);
  float attenuation = max(1.0 - range_fraction2 * range_fraction2, 0.0) / distance2;
#ifdef SPOT_LIGHTS
  vec4 cone = texelFetch(orrery_lights, first + 2);
  float in_cone = clamp(cone.w - dot(cone.xyz, l), 0.0, 1.0);
  attenuation *= in_cone * in_cone;
#endif
#ifdef LOCAL_SHADOWS
  if (color.w >= 0.0 && !is_directional && attenuation > 0.0)
    attenuation *= sample_local_shadow(shading, -to_light, texelFetch(orrery_lights, first + 3),
                                       texelFetch(orrery_lights, first + 4), color.w);
#endif
#ifdef EXTRA_DIRECTIONAL_SHADOWS
  if (color.w >= 0.0 && is_directional) {
    mat4 cascades = mat4(texelFetch(orrery_lights, first + 4), texelFetch(orrery_lights, first + 5),
                         texelFetch(orrery_lights, first + 6), texelFetch(orrery_lights, first + 7));
    attenuation *= sample_directional_shadow(shading, position.xyz, texelFetch(orrery_lights, first + 3).xyz,
                                             cascades, color.w);
  }
#endif
  return compute_reflectance(shading, l) * color.rgb * attenuation;
}

// Returns the sky light that the base layer and the sheen reflect. Light that scatters between microfacets
// more than once is restored as in Fdez-Aguera, "A multiple-scattering microfacet model for real-time
// image-based lighting", 2019. `dielectric_fraction` receives the fraction that passes a dielectric's
// specular lobe.
vec3 compute_sky_reflection(Shading shading, vec3 lobe, float roughness, out float dielectric_fraction) {
  vec3 irradiance = sample_sky_irradiance(shading.normal);
  vec3 single_scattering = shading.specular * lobe.x + shading.grazing_specular * lobe.y;
#ifdef ENVIRONMENT
  float lost = 1.0 - lobe.x - lobe.y;
  vec4 normal_reflectance = vec4(shading.specular, shading.dielectric.x);
  vec4 mean_fresnel =
      mix(normal_reflectance, vec4(vec3(shading.grazing_specular), shading.dielectric.y), 1.0 / 21.0);
  vec4 gain = lost * mean_fresnel / (1.0 - lost * mean_fresnel);
  vec3 multiple_scattering = single_scattering * gain.rgb;
  dielectric_fraction = 1.0 - dot(shading.dielectric, lobe.xy) * (1.0 + gain.a);
#else
  vec3 multiple_scattering = vec3(0.0);
  dielectric_fraction = 1.0 - shading.dielectric.x;
#endif
  vec3 light = (dielectric_fraction * shading.diffuse + multiple_scattering) * irradiance +
               single_scattering * sample_sky_reflection(shading.normal, shading.view, roughness);
#ifdef SHEEN
  light = light * shading.sheen_transmittance + shading.sheen * shading.sheen_albedo * irradiance;
#endif
  return light;
}

// Returns the radiance that `surface` reflects and emits, after exposure. `transmittance` receives the
// fraction of the light from behind the surface that passes through it.
vec3 compute_lit_color(Surface surface, MaterialLayers layers, vec3 mesh_normal, vec3 face,
                       out vec3 transmittance) {
  float roughness = clamp(surface.roughness, min_shading_roughness, 1.0);
  Shading shading = prepare_shading(surface, layers, roughness, mesh_normal);
  float depth = dot(v_position, frame.camera_forward.xyz);
  shading.face = face;
  shading.face_error = frame.shadow_bias.x + frame.shadow_bias.y * depth;
#ifdef SHEEN
  shading.sheen_albedo = sample_lobe_integrals(shading.n_v, layers.sheen_roughness).z;
  shading.sheen_transmittance =
      1.0 - shading.sheen_albedo * max(max(shading.sheen.r, shading.sheen.g), shading.sheen.b);
#endif

  float dielectric_fraction;
  vec3 light = compute_sky_reflection(shading, sample_lobe_integrals(shading.n_v, roughness), roughness,
                                      dielectric_fraction);
  transmittance = surface.color.rgb * (layers.transmission * (1.0 - surface.metallic) * dielectric_fraction *
                                       shading.sheen_transmittance);
#ifdef CLEARCOAT
  float coat_albedo =
      layers.clearcoat *
      dot(vec2(0.04, 1.0), sample_lobe_integrals(shading.coat_n_v, layers.clearcoat_roughness).xy);
  shading.coat_transmittance = 1.0 - coat_albedo;
  light = mix(light, sample_sky_reflection(shading.coat_normal, shading.view, layers.clearcoat_roughness),
              coat_albedo);
  transmittance *= shading.coat_transmittance;
#endif
  light *= surface.occlusion;
#ifdef AMBIENT_OCCLUSION
  light *= texelFetch(orrery_ambient_occlusion, ivec2(gl_FragCoord.xy), 0).r;
#endif
#ifdef MAIN_LIGHT
  vec3 main_light =
      compute_reflectance(shading, -frame.main_light_direction.xyz) * frame.main_light_color.rgb;
#ifdef MAIN_LIGHT_SHADOW
  main_light *= sample_directional_shadow(shading, frame.main_light_direction.xyz, frame.main_light_right.xyz,
                                          frame.main_light_cascades, 0.0);
#endif
  light += main_light;
#endif
#ifdef CLUSTERED_LIGHTS
  float slice =
      log2(max(depth + frame.cluster_depth.x, 1e-30)) * frame.cluster_depth.y + frame.cluster_depth.z;
  ivec3 cell = ivec3(clamp(vec3(gl_FragCoord.xy * frame.cluster_depth.w, slice), vec3(0.0),
                           vec3(frame.cluster_grid.xyz - 1)));
  int cluster = cell.x + frame.cluster_grid.x * (cell.y + frame.cluster_grid.y * cell.z);
  int end = int(texelFetch(orrery_clusters, cluster + 1).r);
  for (int i = int(texelFetch(orrery_clusters, cluster).r); i < end; ++i)
    light += shade_clustered_light(shading, int(texelFetch(orrery_clusters, i).r));
#endif
  return light + surface.emissive * (frame.camera_position.w * shading.coat_transmittance);
}
