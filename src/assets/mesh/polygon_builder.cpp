#include "assets/mesh/polygon_builder.hpp"

#include "geometry/ear_clipping.hpp"

#include <algorithm>

namespace orrery::detail::assets {

void PolygonBuilder::add_polygon(std::span<const std::uint32_t> indices) {
  if (indices.size() > 3) {
    validate_count(indices.size(), model_limits::polygon_corners, "vertices in one polygon");
    fans_.push_back(
        {static_cast<std::uint32_t>(triangles_.size()), static_cast<std::uint32_t>(indices.size() - 2)});
  }
  for (std::size_t i = 2; i < indices.size(); ++i)
    push_back_huge_pages(triangles_, {indices[0], indices[i - 1], indices[i]});
  validate_count(triangles_.size(), model_limits::triangles, "triangles");
}

template <class T>
std::vector<glm::uvec3> PolygonBuilder::finish(const std::vector<glm::vec<3, T>>& vertices) && {
  std::vector<std::uint32_t> indices;
  std::vector<glm::dvec3> outline;
  for (const Fan& fan : fans_) {
    const std::span triangles = std::span(triangles_).subspan(fan.first_triangle, fan.triangle_count);
    indices.assign({triangles[0].x, triangles[0].y});
    for (const glm::uvec3& triangle : triangles) indices.push_back(triangle.z);
    outline.clear();
    for (const std::uint32_t index : indices) outline.emplace_back(vertices[index]);
    if (is_fan_valid(outline)) continue;
    std::ranges::transform(clip_ears(outline), triangles.begin(), [&](const glm::uvec3& ear) {
      return glm::uvec3(indices[ear.x], indices[ear.y], indices[ear.z]);
    });
  }
  return std::move(triangles_);
}

template std::vector<glm::uvec3> PolygonBuilder::finish(const std::vector<glm::vec3>&) &&;
template std::vector<glm::uvec3> PolygonBuilder::finish(const std::vector<glm::dvec3>&) &&;

}  // namespace orrery::detail::assets
