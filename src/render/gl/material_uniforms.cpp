#include "render/gl/material_uniforms.hpp"

#include "render/gl/textures.hpp"

#include <glm/glm.hpp>

namespace orrery::detail::render {
namespace {

/// Returns the cosine, sine and handedness that rotate a direction from the image space of `map` to tangent
/// space.
glm::vec3 compute_tangent_rotation(const Texture& map) {
  const glm::dmat2 transform = glm::mat2(map.transform);
  const double determinant = glm::determinant(transform);
  if (determinant == 0) return {1, 0, 1};
  const glm::dvec2 along_u = glm::normalize(transform[0]);
  return {along_u.x, -along_u.y, std::copysign(1.0, determinant)};
}

/// Returns the mean of the map of `material` with the feature bit `map` if `features` omits it, and
/// otherwise 1.
glm::vec4 compute_omitted_factor(const Material& material, Features features, Features map) {
  const Texture& texture = *material.maps()[std::countr_zero(map)];
  const bool is_used = map == feature::color_map || (features & feature::unlit) == 0;
  if (!texture || !is_used || (features & map) != 0) return glm::vec4(1);
  return compute_mean_color(*texture.image, (map & feature::srgb_maps) != 0);
}

}  // namespace

std::vector<glm::vec4> pack_material(const Material& material, Features features) {
  const auto get_mean = [&](Features map) { return compute_omitted_factor(material, features, map); };
  const glm::vec4 metallic_roughness = get_mean(feature::metallic_roughness_map);
  return {material.color * get_mean(feature::color_map),
          {material.emissive * glm::vec3(get_mean(feature::emissive_map)), material.alpha_cutoff},
          {material.metallic * metallic_roughness.b, material.roughness * metallic_roughness.g,
           material.normal_scale, material.occlusion_strength},
          {material.height_scale, compute_tangent_rotation(material.normal_map)}};
}

std::vector<glm::vec4> pack_material_layers(const Material& material, Features features) {
  using namespace feature;
  const auto get_mean = [&](Features map) { return compute_omitted_factor(material, features, map); };
  // Beer's law. The bounds keep the coefficient finite, so that a thickness of 0 attenuates nothing.
  const glm::vec3 attenuation = -glm::log(glm::max(material.attenuation_color, 1e-6F)) /
                                std::max(material.attenuation_distance, 1e-30F);
  return {{material.specular_color * glm::vec3(get_mean(specular_color_map)),
           material.specular * get_mean(specular_map).a},
          {material.ior, material.transmission * get_mean(transmission_map).r,
           material.clearcoat * get_mean(clearcoat_map).r,
           material.clearcoat_roughness * get_mean(clearcoat_roughness_map).g},
          {attenuation, material.thickness * get_mean(thickness_map).g},
          {material.sheen_color * glm::vec3(get_mean(sheen_color_map)),
           material.sheen_roughness * get_mean(sheen_roughness_map).a},
          {material.clearcoat_normal_scale, compute_tangent_rotation(material.clearcoat_normal_map)}};
}

std::vector<glm::vec4> pack_map_transforms(const Material& material, Features features) {
  std::vector<glm::vec4> values;
  for (const Texture* map : material.maps()) {
    const glm::mat2x3 rows = glm::transpose(map->transform);
    values.insert(values.end(), {{rows[0], map->uv_set}, {rows[1], 0}});
  }
  values.resize(count_map_transform_vectors(features));
  return values;
}

}  // namespace orrery::detail::render
