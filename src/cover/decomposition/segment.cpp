#include "cover/decomposition/segment.hpp"

#include <ranges>

namespace orrery::detail::cover {

void MeshSegment::add_triangle(const std::array<glm::dvec3, 3>& triangle) {
  triangles.push_back(glm::uvec3(vertices.size()) + glm::uvec3(0, 1, 2));
  vertices.append_range(triangle);
}

void MeshSegment::append(const MeshSegment& other) {
  const auto first_vertex = static_cast<std::uint32_t>(vertices.size());
  vertices.append_range(other.vertices);
  for (const glm::uvec3& triangle : other.triangles) triangles.push_back(triangle + first_vertex);
  cells.append_range(other.cells);
}

std::array<MeshSegment, 2> cut_segment(const MeshSegment& segment, HalfSpace half_space) {
  // The plane moves just past the vertices that are nearly in it. No cell vertex then lies in their
  // triangles, where a containment test would be ambiguous.
  constexpr double clearance = 0x1p-23;
  double shift = 0;
  for (const glm::dvec3& vertex : segment.vertices) {
    const double excess = half_space.get_excess(vertex);
    if (excess < cut_snap_distance) shift = std::max(shift, excess);
  }
  half_space.offset += shift + clearance;

  std::array<MeshSegment, 2> parts;
  const auto add_vertex = [&](int side, const glm::dvec3& vertex) {
    parts[side].vertices.push_back(vertex);
    return static_cast<std::uint32_t>(parts[side].vertices.size() - 1);
  };
  struct VertexImage {
    int side;
    std::uint32_t index;
  };
  std::vector<VertexImage> images;
  images.reserve(segment.vertices.size());
  for (const glm::dvec3& vertex : segment.vertices) {
    const int side = half_space.get_excess(vertex) > 0 ? 1 : 0;
    images.push_back({side, add_vertex(side, vertex)});
  }

  for (glm::uvec3 triangle : segment.triangles) {
    // Rotate the triangle until its last two vertices are on one side.
    while (images[triangle.y].side != images[triangle.z].side)
      triangle = {triangle.y, triangle.z, triangle.x};
    const auto [apex, left, right] = std::array{images[triangle.x], images[triangle.y], images[triangle.z]};
    if (apex.side == left.side) {
      parts[apex.side].triangles.emplace_back(apex.index, left.index, right.index);
      continue;
    }
    const auto intersect_edge = [&](std::uint32_t end) {
      const double start_excess = half_space.get_excess(segment.vertices[triangle.x]);
      return glm::mix(segment.vertices[triangle.x], segment.vertices[end],
                      start_excess / (start_excess - half_space.get_excess(segment.vertices[end])));
    };
    const std::array crossings{intersect_edge(triangle.y), intersect_edge(triangle.z)};
    const glm::uvec2 apex_base{add_vertex(apex.side, crossings[0]), add_vertex(apex.side, crossings[1])};
    parts[apex.side].triangles.emplace_back(apex.index, apex_base);
    const glm::uvec2 base{add_vertex(left.side, crossings[0]), add_vertex(left.side, crossings[1])};
    parts[left.side].triangles.insert(parts[left.side].triangles.end(),
                                      {{base.x, left.index, right.index}, {base.x, right.index, base.y}});
  }

  for (const auto& [part, sign] : std::views::zip(parts, std::array{1.0, -1.0})) {
    for (SegmentCell cell : segment.cells) {
      cell.polytope.clip({sign * half_space.normal, sign * half_space.offset});
      if (!cell.polytope.vertices.empty()) part.cells.push_back(std::move(cell));
    }
  }
  return parts;
}

}  // namespace orrery::detail::cover
