// Orrery's shading model without image-based lighting (docs/rendering.md), in GLSL. The peers' fragment
// shaders use it, so that their images can be compared with Orrery's.
#pragma once

#include <orrery/scene/scene.hpp>

namespace orrery::bench {

/// GLSL that defines `compute_ambient`, `compute_reflectance` and `tone_map`. A fragment shader must call
/// `initialize_surface` before the first two.
inline constexpr const char* shading_glsl = R"(
uniform vec4 base_color, metallic_roughness, sky_zenith, sky_horizon, sky_ground;

// In the notation of the glTF 2.0 specification, Appendix B: n is the unit normal, v and l are the unit
// directions to the viewer and the light, h is their half vector, and alpha is roughness squared.
vec3 n, v, diffuse_color, specular_color;
float roughness, alpha_squared, n_dot_v, masking_v;

void initialize_surface(vec3 surface_normal, vec3 to_viewer) {
  n = normalize(surface_normal);
  v = normalize(to_viewer);
  float metallic = metallic_roughness.x;
  diffuse_color = base_color.rgb * (1.0 - metallic);
  specular_color = mix(vec3(0.04), base_color.rgb, metallic);
  roughness = metallic_roughness.y;
  alpha_squared = roughness * roughness * roughness * roughness;
  n_dot_v = max(abs(dot(n, v)), 1e-4);
  masking_v = sqrt(n_dot_v * n_dot_v * (1.0 - alpha_squared) + alpha_squared);
}

// Returns the sky's radiance in a unit direction with height `y`. `blur` is 0 for a mirror, and 1 for a
// diffuse surface.
vec3 sample_sky(float y, float blur) {
  vec3 upper_color = mix(sky_horizon.rgb, sky_zenith.rgb, mix(sqrt(max(y, 0.0)), 0.5 + 0.3 * y, blur));
  return mix(sky_ground.rgb, upper_color, smoothstep(-0.02 - 1.2 * blur, 0.02 + 1.2 * blur, y));
}

// Returns the reflected sky light. The fit to the specular integral is from Karis, "Physically based shading
// on mobile", 2014.
vec3 compute_ambient() {
  vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
  float grazing = 1.04 * (min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y);
  float alpha = roughness * roughness;
  return 0.96 * diffuse_color * sample_sky(n.y, 1.0) +
         (specular_color * (fit.z - grazing) + fit.w + grazing) *
             sample_sky(mix(2.0 * n_dot_v * n.y - v.y, n.y, alpha), alpha);
}

// Returns the BRDF times dot(n, l): Lambert, plus GGX with height-correlated masking and Schlick's Fresnel term.
vec3 compute_reflectance(vec3 l) {
  vec3 h = normalize(l + v);
  float n_dot_l = max(dot(n, l), 0.0);
  float n_dot_h = dot(n, h);
  float ggx_denominator = n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;
  float fresnel = 1.0 - dot(v, h);
  float masking_l = sqrt(n_dot_l * n_dot_l * (1.0 - alpha_squared) + alpha_squared);
  float specular_lobe =
      0.5 * alpha_squared / (ggx_denominator * ggx_denominator * (n_dot_l * masking_v + n_dot_v * masking_l));
  fresnel *= fresnel * fresnel * fresnel * fresnel;
  return (0.96 * (1.0 - fresnel) * diffuse_color + mix(specular_color, vec3(1.0), fresnel) * specular_lobe) *
         (n_dot_l / 3.14159265);
}

// Khronos PBR Neutral tone mapping.
vec3 tone_map(vec3 color) {
  float min_channel = min(color.r, min(color.g, color.b));
  color -= min_channel < 0.08 ? min_channel - 6.25 * min_channel * min_channel : 0.04;
  float peak = max(color.r, max(color.g, color.b));
  float new_peak = 1.0 - 0.24 * 0.24 / (peak - 0.52);
  return peak < 0.76 ? color
                     : mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}
)";

/// Calls `set_uniform(name, vec4)` for each uniform of `shading_glsl`, with the values of `material` and
/// `sky`.
template <class SetUniform>
void set_shading_uniforms(const Material& material, const Sky& sky, const SetUniform& set_uniform) {
  set_uniform("base_color", material.color);
  set_uniform("metallic_roughness", glm::vec4(material.metallic, material.roughness, 0, 0));
  set_uniform("sky_zenith", glm::vec4(sky.zenith, 0));
  set_uniform("sky_horizon", glm::vec4(sky.horizon, 0));
  set_uniform("sky_ground", glm::vec4(sky.ground, 0));
}

}  // namespace orrery::bench
