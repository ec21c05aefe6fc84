#include "peers/cover_peers.hpp"

#include <coacd/coacd.h>

#include <map>

namespace orrery::bench {
namespace {

/// Converts `mesh`, and merges its equal positions. CoACD remeshes any input that is not manifold, which is
/// slower and less accurate.
coacd::Mesh to_coacd_mesh(const Mesh& mesh) {
  coacd::Mesh result;
  std::map<std::array<double, 3>, int> vertex_indices;
  const auto add_vertex = [&](std::uint32_t index) {
    const glm::dvec3 position = mesh.positions[index];
    const auto [entry, is_new] = vertex_indices.try_emplace({position.x, position.y, position.z},
                                                            static_cast<int>(result.vertices.size()));
    if (is_new) result.vertices.push_back(entry->first);
    return entry->second;
  };
  for (const glm::uvec3& triangle : mesh.triangles)
    result.indices.push_back({add_vertex(triangle.x), add_vertex(triangle.y), add_vertex(triangle.z)});
  return result;
}

}  // namespace

std::vector<ConvexHull> decompose_with_coacd(const Mesh& mesh) {
  coacd::set_log_level("off");
  std::vector<ConvexHull> hulls;
  for (const coacd::Mesh& part : coacd::CoACD(to_coacd_mesh(mesh))) {
    ConvexHull& hull = hulls.emplace_back();
    for (const auto& [x, y, z] : part.vertices) hull.vertices.emplace_back(x, y, z);
    for (const auto& [a, b, c] : part.indices) hull.triangles.emplace_back(a, b, c);
  }
  return hulls;
}

}  // namespace orrery::bench
