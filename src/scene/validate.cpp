#include "scene/validate.hpp"

#include "geometry/validate.hpp"

#include <numbers>

namespace orrery::detail::scene {
namespace {

/// `key`, from the map `map_name`, is pasted into GLSL source, so it must be an identifier and nothing more.
void validate_uniform_name(const char* map_name, const std::string& key) {
  // The letters precede the underscore and the digits.
  constexpr std::string_view characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  const bool starts_with_letter = !key.empty() && characters.find(key[0]) < characters.find('_');
  if (!starts_with_letter || key.find_first_not_of(characters) != std::string::npos) {
    throw_error("{} has the key \"{}\", which is not a letter followed by letters, digits and underscores",
                map_name, key);
  }
}

}  // namespace

void validate_float_range(const char* name, const glm::dvec3& vector) {
  if (!is_finite(glm::vec3(vector))) throw_invalid_vector(name, float_range_requirement, vector);
}

void validate_texture(const Texture& texture) {
  // Materials are compared by value, so a NaN would make one unequal to itself even without an image.
  for (glm::length_t column = 0; column < 3; ++column)
    validate_finite("each column of Texture::transform", texture.transform[column]);
  if (!texture) return;
  if (const Image& image = *texture.image; !image.whole()) {
    throw_error("Texture::image must be non-empty, with width * height pixels, got {} x {} with {} pixels",
                image.width, image.height, image.pixels.size());
  }
  if (texture.uv_set > 1) throw_invalid_argument("Texture::uv_set", "0 or 1", int{texture.uv_set});
}

void validate_shader(const Shader& shader) {
  validate_range("Shader::max_displacement", shader.max_displacement, Interval::non_negative());
  if (!shader.vertex_code.empty() && shader.max_displacement == 0)
    throw_invalid_argument("Shader::max_displacement", "positive if vertex_code is set", 0);
  for (const auto& [name, values] : shader.values) {
    validate_uniform_name("Shader::values", name);
    if (values.empty()) throw_error("Shader::values[\"{}\"] must have at least 1 element, got 0", name);
  }
  for (const auto& [name, texture] : shader.textures) {
    validate_uniform_name("Shader::textures", name);
    if (!texture) throw_error("Shader::textures[\"{}\"] must have an image, got null", name);
    validate_texture(texture);
  }
}

void validate_material(const Material& material) {
  validate_color("Material::color", material.color);
  validate_range("Material::color.a", material.color.a, Interval::unit());
  validate_color("Material::emissive", material.emissive);
  validate_range("Material::metallic", material.metallic, Interval::unit());
  validate_range("Material::roughness", material.roughness, Interval::unit());
  validate_range("Material::occlusion_strength", material.occlusion_strength, Interval::unit());
  validate_range("Material::normal_scale", material.normal_scale, Interval::finite());
  validate_range("Material::height_scale", material.height_scale, Interval::non_negative());
  validate_range("Material::alpha_cutoff", material.alpha_cutoff, Interval::non_negative());
  validate_range("Material::ior", material.ior, Interval::right_open(1, Interval::unbounded));
  validate_range("Material::specular", material.specular, Interval::unit());
  validate_color("Material::specular_color", material.specular_color);
  validate_range("Material::transmission", material.transmission, Interval::unit());
  validate_range("Material::thickness", material.thickness, Interval::non_negative());
  validate_components("Material::attenuation_color", material.attenuation_color, Interval::unit());
  validate_range("Material::attenuation_distance", material.attenuation_distance,
                 Interval::left_open(0, Interval::unbounded));
  validate_range("Material::clearcoat", material.clearcoat, Interval::unit());
  validate_range("Material::clearcoat_roughness", material.clearcoat_roughness, Interval::unit());
  validate_range("Material::clearcoat_normal_scale", material.clearcoat_normal_scale, Interval::finite());
  validate_components("Material::sheen_color", material.sheen_color, Interval::unit());
  validate_range("Material::sheen_roughness", material.sheen_roughness, Interval::unit());
  for (const Texture* texture : material.maps()) validate_texture(*texture);
  if (material.shader) validate_shader(*material.shader);
}

void validate_sky(const Sky& sky) {
  validate_color("Sky::zenith", sky.zenith);
  validate_color("Sky::horizon", sky.horizon);
  validate_color("Sky::ground", sky.ground);
  if (sky.background) validate_color("Sky::background", *sky.background);
  validate_range("Sky::environment_intensity", sky.environment_intensity, Interval::non_negative());
  validate_range("Sky::environment_rotation", sky.environment_rotation, Interval::finite());
  validate_color("Fog::color", sky.fog.color);
  validate_range("Fog::density", sky.fog.density, Interval::non_negative());
  validate_range("Fog::start", sky.fog.start, Interval::non_negative());
  validate_range("Fog::height", sky.fog.height, Interval::finite());
  validate_range("Fog::falloff", sky.fog.falloff, Interval::non_negative());
}

void validate_light(const Light& light) {
  // Slightly above pi / 2, to accept a right angle that a file has rounded up.
  constexpr float max_cone_angle = 0.5001F * std::numbers::pi_v<float>;
  validate_finite("Light::position", light.position);
  validate_finite("Light::direction", light.direction);
  if (light.type != Light::Type::point && light.direction == glm::dvec3(0))
    throw_invalid_vector("Light::direction", "nonzero", light.direction);
  validate_color("Light::color", light.color);
  validate_range("Light::intensity", light.intensity, Interval::non_negative());
  validate_range("Light::range", light.range, Interval::left_open(0, Interval::unbounded));
  if (!(light.outer_angle >= 0 && light.outer_angle <= max_cone_angle))
    throw_invalid_argument("Light::outer_angle", "in [0, pi / 2] radians", light.outer_angle);
  if (!(light.inner_angle >= 0 && light.inner_angle <= light.outer_angle)) {
    throw_error("Light::inner_angle must be in [0, outer_angle], got {} radians with outer_angle {} radians",
                light.inner_angle, light.outer_angle);
  }
}

}  // namespace orrery::detail::scene
