#include "cover/hole_caps.hpp"

#include "core/disjoint_sets.hpp"
#include "geometry/weld.hpp"

#include <map>

namespace orrery::detail::cover {
namespace {

/// Returns three vertices for each boundary edge of `solid`: its start, its end, and a placeholder.
std::vector<glm::vec3> extract_boundary_edges(const SolidInterior& solid) {
  std::vector<glm::vec3> vertices;
  for (const auto& [starts, ends] : solid.boundary_edges) {
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      if (starts.get(lane) != ends.get(lane))
        vertices.insert(vertices.end(), {starts.get(lane), ends.get(lane), starts.get(lane)});
    }
  }
  return vertices;
}

/// Appends to `vertices` a triangulation of the polygon `loop`, by recursive bisection of its vertex
/// sequence.
void bisect_loop(std::span<const glm::vec3> loop, std::vector<glm::vec3>& vertices) {
  if (loop.size() < 3) return;
  const std::size_t middle_index = loop.size() / 2;
  vertices.insert(vertices.end(), {loop.front(), loop[middle_index], loop.back()});
  bisect_loop(loop.first(middle_index + 1), vertices);
  bisect_loop(loop.subspan(middle_index), vertices);
}

}  // namespace

std::vector<glm::uvec3> make_sequential_triangles(std::size_t triangle_count) {
  std::vector<glm::uvec3> triangles(triangle_count);
  for (unsigned i = 0; i < triangle_count; ++i) triangles[i] = 3 * i + glm::uvec3(0, 1, 2);
  return triangles;
}

std::vector<std::vector<std::uint32_t>> trace_edge_loops(std::span<const glm::uvec2> edges) {
  // The unvisited edges, by their start vertex.
  std::multimap<std::uint32_t, std::uint32_t> unvisited;
  for (std::uint32_t i = 0; i < edges.size(); ++i) unvisited.emplace(edges[i].x, i);
  std::vector<std::vector<std::uint32_t>> loops;
  std::vector<std::uint32_t> path;
  // The index in `path` of the edge that starts at each of its vertices.
  std::map<std::uint32_t, std::size_t> path_indices;
  while (!unvisited.empty()) {
    const auto next = path.empty() ? unvisited.begin() : unvisited.find(edges[path.back()].y);
    ORRERY_ASSERT(next != unvisited.end());
    path_indices[next->first] = path.size();
    path.push_back(next->second);
    unvisited.erase(next);
    const auto loop_start = path_indices.find(edges[path.back()].y);
    if (loop_start == path_indices.end()) continue;
    const std::size_t first_index = loop_start->second;
    loops.emplace_back(std::from_range, std::span(path).subspan(first_index));
    for (const std::uint32_t edge : loops.back()) path_indices.erase(edges[edge].x);
    path.resize(first_index);
  }
  return loops;
}

std::vector<glm::vec3> build_hole_caps(const SolidInterior& solid) {
  // Each edge becomes a triangle whose third vertex is the apex of its fan.
  std::vector<glm::vec3> vertices = extract_boundary_edges(solid);
  std::vector<glm::uvec3> edges = make_sequential_triangles(vertices.size() / 3);
  const std::vector<glm::vec3> positions = weld_vertices(vertices, edges).positions;
  DisjointSets holes(positions.size());
  for (const glm::uvec3& edge : edges) holes.unite(edge.x, edge.y);
  // The apex is the mean of the hole's vertices. The last component counts them.
  std::vector<glm::dvec4> sums(positions.size(), glm::dvec4(0));
  for (const glm::uvec3& edge : edges) sums[holes.find(edge.x)] += glm::dvec4(positions[edge.x], 1);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const glm::dvec4& sum = sums[holes.find(edges[i].x)];
    vertices[3 * i + 2] = glm::dvec3(sum) / sum.w;
  }
  return vertices;
}

std::vector<glm::vec3> triangulate_boundary_loops(const SolidInterior& solid) {
  const std::vector<glm::vec3> endpoints = extract_boundary_edges(solid);
  std::vector<glm::uvec3> edges = make_sequential_triangles(endpoints.size() / 3);
  const std::vector<glm::vec3> positions = weld_vertices(endpoints, edges).positions;
  std::vector<glm::vec3> vertices;
  std::vector<glm::vec3> outline;
  for (const auto& loop : trace_edge_loops(std::vector<glm::uvec2>(edges.begin(), edges.end()))) {
    outline.clear();
    for (const std::uint32_t edge : loop) outline.push_back(positions[edges[edge].x]);
    bisect_loop(outline, vertices);
  }
  return vertices;
}

PrimitiveBvh build_solid_bvh(std::span<const glm::vec3> vertices) {
  PrimitiveBvh bvh = build_primitive_bvh(vertices, make_sequential_triangles(vertices.size() / 3));
  for (PrimitiveLeaf& leaf : bvh.leaves) {
    for (std::uint32_t& id : leaf.ids) id |= solid_bit;
  }
  return bvh;
}

}  // namespace orrery::detail::cover
