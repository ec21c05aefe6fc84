// The BRDF of glTF 2.0, Appendix B (Lambert, and GGX with height-correlated masking), with the specular, IOR,
// sheen and clearcoat extensions. Follows material_layers.glsl.

struct Shading {
  vec3 normal;
  vec3 view;
  vec3 mesh_normal;
  vec3 diffuse;
  vec3 specular;           // The reflectance at normal incidence
  float grazing_specular;  // The reflectance at grazing incidence
  vec2 dielectric;         // The dielectric part's largest reflectance at normal and at grazing incidence
  float alpha2;            // roughness^4
  float n_v;               // dot(normal, view)
  // The geometric normal, and the largest distance between the drawn LOD and the one in a shadow map.
  vec3 face;
  float face_error;

  vec3 sheen;
  float sheen_exponent;  // 1 / roughness^2
  float sheen_albedo;
  float sheen_transmittance;  // The fraction of light that reaches the base layer through the sheen

  float coat;
  vec3 coat_normal;
  float coat_alpha2;
  float coat_n_v;
  float coat_transmittance;  // The fraction of light that passes the clearcoat
};

// Returns the terms that do not depend on the light. The caller sets the face and the transmittances.
Shading prepare_shading(Surface surface, MaterialLayers layers, float roughness, vec3 mesh_normal) {
  Shading shading;
  shading.normal = surface.normal;
  shading.view = surface.view;
  shading.mesh_normal = mesh_normal;
  shading.diffuse = surface.color.rgb * ((1.0 - surface.metallic) * (1.0 - layers.transmission));
  float amplitude = (layers.ior - 1.0) / (layers.ior + 1.0);
  vec3 dielectric = min(amplitude * amplitude * layers.specular_color, 1.0) * layers.specular;
  shading.specular = mix(dielectric, surface.color.rgb, surface.metallic);
  shading.grazing_specular = 1.0 + (layers.specular - 1.0) * (1.0 - surface.metallic);
  shading.dielectric = vec2(max(max(dielectric.r, dielectric.g), dielectric.b), layers.specular);
  float alpha = roughness * roughness;
  shading.alpha2 = alpha * alpha;
  shading.n_v = max(abs(dot(shading.normal, shading.view)), 1e-4);

  shading.sheen = layers.sheen_color;
  shading.sheen_exponent = 1.0 / (layers.sheen_roughness * layers.sheen_roughness);
  shading.sheen_albedo = 0.0;
  shading.sheen_transmittance = 1.0;

  shading.coat = layers.clearcoat;
  shading.coat_normal = layers.clearcoat_normal;
  float coat_alpha = layers.clearcoat_roughness * layers.clearcoat_roughness;
  shading.coat_alpha2 = coat_alpha * coat_alpha;
  shading.coat_n_v = max(abs(dot(shading.coat_normal, shading.view)), 1e-4);
  shading.coat_transmittance = 1.0;
  return shading;
}

// Returns pi times the GGX distribution and visibility terms.
float evaluate_ggx_lobe(float n_l, float n_v, float n_h, float alpha2) {
  float d = n_h * n_h * (alpha2 - 1.0) + 1.0;
  float masking =
      n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
  return 0.5 * alpha2 / (d * d * masking);
}

// Returns the BRDF times the cosine term, for the unit direction `l` toward the light.
vec3 compute_reflectance(Shading shading, vec3 l) {
  vec3 h = (l + shading.view) * inversesqrt(max(dot(l + shading.view, l + shading.view), 1e-12));
  float n_l = max(dot(shading.normal, l), 0.0);
  float n_h = dot(shading.normal, h);
  float f = 1.0 - dot(shading.view, h);
  float fresnel = (f * f) * (f * f) * f;
  vec3 reflectance = shading.diffuse * (1.0 - mix(shading.dielectric.x, shading.dielectric.y, fresnel)) +
                     mix(shading.specular, vec3(shading.grazing_specular), fresnel) *
                         evaluate_ggx_lobe(n_l, shading.n_v, n_h, shading.alpha2);
#ifdef SHEEN
  // The distribution of Estevez and Kulla, 2017, with the visibility term of Neubelt and Pettineo, 2013.
  float distribution =
      (1.0 + 0.5 * shading.sheen_exponent) * pow(max(1.0 - n_h * n_h, 1e-8), 0.5 * shading.sheen_exponent);
  reflectance = reflectance * shading.sheen_transmittance +
                shading.sheen * (0.25 * distribution / (n_l + shading.n_v - n_l * shading.n_v));
#endif
  reflectance *= n_l;
#ifdef CLEARCOAT
  float coat_n_l = max(dot(shading.coat_normal, l), 0.0);
  reflectance =
      reflectance * shading.coat_transmittance +
      shading.coat * mix(0.04, 1.0, fresnel) * coat_n_l *
          evaluate_ggx_lobe(coat_n_l, shading.coat_n_v, dot(shading.coat_normal, h), shading.coat_alpha2);
#endif
#ifdef TANGENTS
  reflectance *=
      clamp(1.0 + 20.0 * dot(shading.mesh_normal, l), 0.0, 1.0);  // Fades out light from behind the mesh.
#endif
  return reflectance * 0.31830989;  // 1 / pi
}
