#include "assets/mesh/attributes.hpp"

#include <orrery/assets/surface.hpp>

namespace orrery::detail::assets {
namespace {

void repair_normals(Mesh& mesh) {
  for (glm::vec3& normal : mesh.normals) normal = normalize_or_zero(normal);
  const auto is_missing = [](const glm::vec3& normal) { return normal == glm::vec3(0); };
  if (std::ranges::all_of(mesh.normals, is_missing)) {
    mesh.normals = {};
    mesh.tangents = {};
  }
  if (std::ranges::none_of(mesh.normals, is_missing)) return;

  const std::vector<glm::vec3> input_normals = mesh.normals;
  const std::vector<glm::uvec3> input_triangles = mesh.triangles;
  const auto has_missing_normal = [&](const glm::uvec3& triangle) {
    return is_missing(input_normals[triangle.x]) || is_missing(input_normals[triangle.y]) ||
           is_missing(input_normals[triangle.z]);
  };
  if (std::ranges::none_of(input_triangles, has_missing_normal)) {
    // Only the vertices of points and lines lack normals, so no vertex needs to be split.
    std::ranges::replace_if(mesh.normals, is_missing, glm::vec3(0, 1, 0));
    return;
  }
  // Compute every normal, and then restore the valid ones from the file.
  add_normals(mesh);
  for (std::size_t t = 0; t < input_triangles.size(); ++t) {
    for (int k = 0; k < 3; ++k) {
      if (!is_missing(input_normals[input_triangles[t][k]]))
        mesh.normals[mesh.triangles[t][k]] = input_normals[input_triangles[t][k]];
    }
  }
}

}  // namespace

void decode_colors(std::vector<glm::vec4>& colors) {
  const auto exceeds_unit_range = [](const glm::vec4& color) {
    return is_finite(color) && max_component(glm::vec3(color)) >= 2;
  };
  const float max_value = std::ranges::any_of(colors, exceeds_unit_range) ? 255 : 1;
  for (glm::vec4& color : colors)
    color = srgb_to_linear({glm::vec3(color) / max_value, color.a > 1 ? color.a / max_value : color.a});
}

void repair_attributes(Mesh& mesh) {
  for (std::vector<glm::vec2>* uvs : {&mesh.uvs, &mesh.second_uvs})
    std::ranges::replace_if(*uvs, [](const glm::vec2& uv) { return !is_finite(uv); }, glm::vec2(0));
  for (glm::vec4& color : mesh.colors)
    color = is_finite(color) ? glm::clamp(color, 0.0F, 1.0F) : glm::vec4(1);
  for (glm::vec4& tangent : mesh.tangents)
    tangent = {normalize_or_zero(glm::dvec3(tangent)), tangent.w < 0 ? -1 : 1};
  if (std::ranges::any_of(mesh.tangents,
                          [](const glm::vec4& tangent) { return glm::vec3(tangent) == glm::vec3(0); }))
    mesh.tangents = {};
  repair_normals(mesh);
}

}  // namespace orrery::detail::assets
