#include "animation/vertex_clusters.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>

#include "animation/model_access.hpp"
#include "geometry/numeric.hpp"

#include <map>
#include <ranges>
#include <utility>

namespace orrery::detail::animation {
namespace {

/// Returns the total weight of `slot` for `vertex`, which may list a joint more than once.
float sum_weights(const Mesh& mesh, bool is_skinned, std::uint32_t vertex, std::uint32_t slot) {
  float sum = 0;
  for_each_influence(mesh, is_skinned, vertex,
                     [&](std::uint32_t other, float weight) { sum += other == slot ? weight : 0; });
  return sum;
}

ClusterBounds compute_cluster_bounds(const Mesh& mesh, bool is_skinned,
                                     std::span<const std::uint32_t> vertices) {
  ClusterBounds bounds;
  std::vector<glm::vec3> positions;
  for (const std::uint32_t vertex : vertices) {
    positions.push_back(mesh.positions[vertex]);
    for_each_influence(mesh, is_skinned, vertex, [&](std::uint32_t slot, float /*weight*/) {
      auto influence = std::ranges::find(bounds.influences, slot, &ClusterBounds::Influence::slot);
      if (influence == bounds.influences.end()) influence = bounds.influences.insert(influence, {slot, 0});
      influence->max_weight = std::max(influence->max_weight, sum_weights(mesh, is_skinned, vertex, slot));
    });
  }
  bounds.sphere = enclosing_sphere(positions);
  for (const MorphTarget& target : mesh.morph_targets) {
    double& max_offset = bounds.max_offsets.emplace_back(0);
    if (target.positions.empty()) continue;
    for (const std::uint32_t vertex : vertices)
      max_offset = std::max(max_offset, glm::length(glm::dvec3(target.positions[vertex])));
  }
  return bounds;
}

/// Halves `triangles` along the longest side of their box until each part has at most `max_size`, and appends
/// the parts to `groups`.
void split_triangles(const Mesh& mesh, std::span<glm::uvec3> triangles, std::size_t max_size,
                     std::vector<std::span<const glm::uvec3>>& groups) {
  if (triangles.size() <= max_size) {
    groups.emplace_back(triangles);
    return;
  }
  glm::dvec3 min(infinity<double>);
  glm::dvec3 max(-infinity<double>);
  for (const glm::uvec3& triangle : triangles) {
    min = glm::min(min, glm::dvec3(mesh.positions[triangle.x]));
    max = glm::max(max, glm::dvec3(mesh.positions[triangle.x]));
  }
  const int axis = find_max_index(max - min);
  const std::size_t middle = triangles.size() / 2;
  std::ranges::nth_element(triangles, triangles.begin() + static_cast<std::ptrdiff_t>(middle), {},
                           [&](const glm::uvec3& triangle) { return mesh.positions[triangle.x][axis]; });
  split_triangles(mesh, triangles.first(middle), max_size, groups);
  split_triangles(mesh, triangles.subspan(middle), max_size, groups);
}

}  // namespace

std::vector<VertexCluster> make_vertex_clusters(const Mesh& mesh, bool is_skinned) {
  constexpr std::size_t max_cluster_size = 128;
  std::map<std::uint32_t, std::vector<std::uint32_t>> vertices_by_slot;
  for (std::uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex)
    vertices_by_slot[find_main_slot(mesh, is_skinned, vertex)].push_back(vertex);
  std::vector<VertexCluster> clusters;
  for (const auto& [slot, vertices] : vertices_by_slot) {
    for (const auto chunk : vertices | std::views::chunk(max_cluster_size))
      clusters.push_back({{std::from_range, chunk}, compute_cluster_bounds(mesh, is_skinned, chunk)});
  }
  return clusters;
}

std::vector<TriangleCluster> make_triangle_clusters(const Mesh& mesh, bool is_skinned) {
  const std::size_t max_size = std::max(32UZ, static_cast<std::size_t>(std::sqrt(mesh.triangles.size()) / 2));
  std::map<std::uint32_t, std::vector<glm::uvec3>> triangles_by_slot;
  for (const glm::uvec3& triangle : mesh.triangles)
    triangles_by_slot[find_main_slot(mesh, is_skinned, triangle.x)].push_back(triangle);
  std::vector<TriangleCluster> clusters;
  std::vector<std::span<const glm::uvec3>> groups;
  std::vector<std::uint32_t> vertices;
  // For each vertex, the last cluster that listed it.
  std::vector<std::size_t> last_clusters(mesh.positions.size(), -1UZ);
  for (auto& [slot, triangles] : triangles_by_slot) {
    groups.clear();
    split_triangles(mesh, triangles, max_size, groups);
    for (const std::span<const glm::uvec3> group : groups) {
      vertices.clear();
      for (const glm::uvec3& triangle : group) {
        for (const std::uint32_t vertex : {triangle.x, triangle.y, triangle.z}) {
          if (std::exchange(last_clusters[vertex], clusters.size()) != clusters.size())
            vertices.push_back(vertex);
        }
      }
      clusters.push_back(
          {{std::from_range, group}, slot, compute_cluster_bounds(mesh, is_skinned, vertices)});
    }
  }
  return clusters;
}

}  // namespace orrery::detail::animation
