// Exact ray casts on a deformed mesh, which deform only the clusters of triangles that the ray comes near.
//
// The joint spheres cannot cull them: skin that stretches between two joints is only in their convex hull. A
// vertex is the sum of w[j] M[j] p, so its distance from the point M[main] c is at most the weighted mean of
// |M[j] c - M[main] c| + |M[j]| |p - c|. With c at the centre of a cluster, the sphere of that radius
// contains all its vertices, and therefore its triangles.
#pragma once

#include <orrery/geometry/ray.hpp>

#include "animation/model_access.hpp"
#include "animation/vertex_clusters.hpp"

namespace orrery::detail::animation {

class MeshRaycaster {
 public:
  struct Hit {
    double t;
    /// The slot, as in `for_each_influence`, with the largest weight at the nearest corner of the triangle.
    std::uint32_t slot;
  };

  /// Copies the geometry of `mesh`.
  MeshRaycaster(const Mesh& mesh, bool is_skinned);

  /// Returns the first hit of `ray`. `relative_error` bounds the rounding of `deform_position`.
  [[nodiscard]] std::optional<Hit> raycast(DRay ray, const MeshPose& pose, double relative_error) const;

 private:
  Mesh mesh_;
  std::vector<TriangleCluster> clusters_;
};

}  // namespace orrery::detail::animation
