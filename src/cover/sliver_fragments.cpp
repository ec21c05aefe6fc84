#include "cover/sliver_fragments.hpp"

#include "collision/convex/convex.hpp"
#include "cover/hole_caps.hpp"

namespace orrery::detail::cover {
namespace {

/// Returns the mean number of nodes and leaves of `bvh` whose oriented boxes contain a point of the cube [-1,
/// 1]^3.
double compute_box_overlap(const PrimitiveBvh& bvh) {
  double overlap = 0;
  for (std::size_t i = 0; i < bvh.nodes.size(); ++i) {
    for_each_bit(bvh.nodes[i].child_mask, [&](unsigned lane) {
      const glm::vec3 half_extents = bvh.oriented_boxes[i].half_extents.get(lane);
      overlap += half_extents.x * half_extents.y * half_extents.z;
    });
  }
  return overlap;
}

/// Returns the vertices of `triangle`, rotated so that the first edge is the longest.
std::array<glm::dvec3, 3> rotate_longest_edge_first(std::array<glm::dvec3, 3> triangle) {
  const auto& [a, b, c] = triangle;
  const std::array squared_lengths{length2(b - a), length2(c - b), length2(a - c)};
  const auto index = std::ranges::max_element(squared_lengths) - squared_lengths.begin();
  std::ranges::rotate(triangle, triangle.begin() + index);
  return triangle;
}

/// Slices `triangle` across its longest edge into sections that are at least `min_length` long, and not
/// shorter than the triangle is wide. Appends their triangulations to `vertices`.
void slice_triangle(const std::array<glm::dvec3, 3>& triangle, double min_length,
                    std::vector<glm::vec3>& vertices) {
  const auto [a, b, c] = rotate_longest_edge_first(triangle);
  const double length = glm::distance(a, b);
  const double width = length > 0 ? glm::length(glm::cross(b - a, c - a)) / length : 0;
  const int section_count = std::max(1, static_cast<int>(length / std::max(min_length, width)));
  const auto get_section_coordinate = [&](const glm::dvec3& point) {
    return section_count * glm::dot(point - a, b - a) / (length * length);
  };
  std::vector<glm::dvec3> polygon;
  for (int section = 0; section < section_count; ++section) {
    polygon = {a, b, c};
    if (section > 0)
      clip_polygon(polygon, [&](const glm::dvec3& point) { return get_section_coordinate(point) - section; });
    if (section + 1 < section_count) {
      clip_polygon(polygon,
                   [&](const glm::dvec3& point) { return section + 1 - get_section_coordinate(point); });
    }
    for (std::size_t i = 2; i < polygon.size(); ++i)
      vertices.insert(vertices.end(), {polygon[0], polygon[i - 1], polygon[i]});
  }
}

}  // namespace

std::optional<SliverFragments> split_slivers(const PrimitiveBvh& bvh) {
  constexpr double min_box_overlap = 16;
  // A section has about two fragments, and each fragment takes about 130 bytes while the BVH is built.
  constexpr double max_section_count = 1e6;
  constexpr double max_sections_per_triangle = 8;
  const double section_count = std::min(max_section_count, max_sections_per_triangle * bvh.slot_count());
  if (section_count < 2.0 * bvh.slot_count() || compute_box_overlap(bvh) < min_box_overlap)
    return std::nullopt;
  double total_length = 0;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    const auto [a, b, c] = rotate_longest_edge_first(bvh.vertices(slot));
    total_length += glm::distance(a, b);
  }
  SliverFragments fragments;
  std::vector<glm::vec3> vertices;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    if (!bvh.is_padding(slot)) slice_triangle(bvh.vertices(slot), total_length / section_count, vertices);
    fragments.source_slots.resize(vertices.size() / 3, slot);
  }
  fragments.bvh = build_solid_bvh(vertices);
  return fragments;
}

}  // namespace orrery::detail::cover
