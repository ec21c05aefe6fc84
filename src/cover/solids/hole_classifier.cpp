#include "cover/solids/hole_classifier.hpp"

#include "geometry/numeric.hpp"

#include <numbers>
#include <ranges>

namespace orrery::detail::cover {

HoleClassifier::HoleClassifier(const IndexedTriangles& mesh) : mesh_(mesh) {
  for (const glm::vec3& position : mesh.positions) box_.extend(position);
}

bool HoleClassifier::is_container(const Patch& patch, std::span<const Hole* const> exposed_holes) const {
  // A tube of radius r has a volume of r / 2 times its area, however it bends.
  const double tube_cross_section = std::numbers::pi * std::pow(2 * patch.volume / patch.area, 2);
  int rim_count = 0;
  int tube_end_count = 0;
  for (const Hole* hole : exposed_holes) {
    if (is_base(*hole, 1) || is_base(*hole, 2)) continue;
    if (!is_planar(*hole) || !has_steep_walls(*hole)) continue;
    if (is_at_box_side(*hole, 1, 1) || is_at_box_side(*hole, 2, 1) ||
        hole->area >= compute_projected_area(patch, hole->normal) / 4)
      return true;
    ++rim_count;
    if (hole->area >= tube_cross_section / 2) ++tube_end_count;
  }
  return rim_count == 2 && tube_end_count == 2;
}

bool HoleClassifier::is_at_box_side(const Hole& hole, int axis, double sign) const {
  // The cosine of the largest angle between the hole's normal and the side's: 25 degrees.
  constexpr double min_cosine = 0.906;
  const double side = (sign < 0 ? box_.min : box_.max)[axis];
  return sign * hole.normal[axis] > min_cosine &&
         std::ranges::any_of(hole.boundary, [&](std::uint32_t vertex) {
           return std::abs(mesh_.positions[vertex][axis] - side) <= get_contact_distance(hole);
         });
}

bool HoleClassifier::is_planar(const Hole& hole) const {
  const auto [min_height, max_height] =
      std::ranges::minmax(hole.boundary | std::views::transform([&](std::uint32_t vertex) {
                            return glm::dot(glm::dvec3(mesh_.positions[vertex]), hole.normal);
                          }));
  return max_height - min_height <= get_contact_distance(hole);
}

bool HoleClassifier::has_steep_walls(const Hole& hole) const {
  // The sine of the largest angle by which a wall may diverge from the hole's axis: 50 degrees.
  constexpr double max_divergence = 0.766;
  // The sine of the largest angle by which a wall may rise above the plane of the boundary.
  constexpr double max_rise = 0.5;
  double steep_length_surplus = 0;
  for (std::size_t i = 0; i < hole.boundary.size(); ++i) {
    const auto [start, end, apex] = mesh_.get_vertices(
        {hole.boundary[i], hole.boundary[(i + 1) % hole.boundary.size()], hole.wall_vertices[i]});
    const glm::dvec3 edge = end - start;
    // Both are perpendicular to the edge: one along the wall, and one away from the hole in its plane.
    const glm::dvec3 wall = glm::cross(glm::cross(edge, apex - start), edge);
    const glm::dvec3 outward = glm::cross(edge, hole.vector_area);
    const bool is_steep =
        glm::dot(wall, outward) < max_divergence * glm::length(wall) * glm::length(outward) &&
        glm::dot(wall, hole.normal) < max_rise * glm::length(wall);
    steep_length_surplus += (is_steep ? 1 : -1) * glm::length(edge);
  }
  return steep_length_surplus > 0;
}

double HoleClassifier::compute_projected_area(const Patch& patch, const glm::dvec3& direction) const {
  double two_sided_area = 0;
  for (const std::uint32_t index : patch.triangle_indices) {
    const auto [a, b, c] = mesh_.get_vertices(mesh_.triangles[index]);
    two_sided_area += std::abs(glm::dot(glm::cross(b - a, c - a), direction)) / 2;
  }
  for (const Hole& hole : patch.holes) two_sided_area += std::abs(glm::dot(hole.vector_area, direction));
  return two_sided_area / 2;
}

}  // namespace orrery::detail::cover
