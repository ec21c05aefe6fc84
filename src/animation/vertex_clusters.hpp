// Small parts of a mesh, each with the data that bounds it in any pose.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/geometry/sphere.hpp>

namespace orrery::detail::animation {

/// Describes a set of vertices. Each is a convex combination of its morphed position's images under
/// `influences`.
struct ClusterBounds {
  struct Influence {
    /// As in `for_each_influence`.
    std::uint32_t slot;
    /// The largest weight that any of the vertices gives the slot.
    float max_weight;
  };

  /// Encloses the bind-pose positions.
  DSphere sphere;
  std::vector<Influence> influences{};
  /// For each morph target, the length of its largest offset.
  std::vector<double> max_offsets{};
};

/// A few vertices of a mesh that the same joint influences most.
struct VertexCluster {
  std::vector<std::uint32_t> vertices;
  ClusterBounds bounds;
};

/// Partitions the vertices of `mesh`. Within a joint, it relies on their order for spatial coherence.
std::vector<VertexCluster> make_vertex_clusters(const Mesh& mesh, bool is_skinned);

/// Neighbouring triangles of a mesh that the joint in `main_slot` influences most.
struct TriangleCluster {
  std::vector<glm::uvec3> triangles;
  std::uint32_t main_slot;
  /// Describes the vertices of the triangles.
  ClusterBounds bounds;
};

/// Partitions the triangles of `mesh`, into clusters that grow with the square root of their count.
std::vector<TriangleCluster> make_triangle_clusters(const Mesh& mesh, bool is_skinned);

}  // namespace orrery::detail::animation
