#pragma once

#include "cover/decomposition/inner_hull.hpp"

namespace orrery::detail::cover {

/// A convex polytope that encloses a set of points.
struct OuterHull {
  OuterHull() = default;
  /// Computes the convex hull of `points`, which must not be coplanar. The last three fields are left to the
  /// caller.
  explicit OuterHull(std::span<const glm::dvec3> points);

  [[nodiscard]] std::array<glm::dvec3, 3> get_triangle(std::size_t face) const {
    const glm::uvec3& indices = faces[face].vertices;
    return {vertices[indices.x], vertices[indices.y], vertices[indices.z]};
  }
  /// Returns a point that is near `point`, and at least `depth` inside the polytope, to within
  /// `coplanar_distance`. `center` must be deeper. A higher `projection_count` gives a nearer point.
  [[nodiscard]] glm::dvec3 project_point(glm::dvec3 point, double depth = 0, int projection_count = 2) const;

  std::vector<glm::dvec3> vertices;
  std::vector<InnerHull::Face> faces;
  /// The half-spaces of `faces`.
  SupportSet half_spaces;
  Box box;
  /// The mean of `vertices`, which is strictly inside.
  glm::dvec3 center{0};
  double volume = 0;

  /// The most extreme of the enclosed points.
  SupportSet extreme_points;
  /// About how far the vertex limit makes the polytope extend beyond the exact hull of the enclosed points.
  double simplification_error = 0;
  /// How far the polytope extends beyond `HullFitter::rest_planes`, times `HullFitter::rest_weight`.
  double rest_error = 0;
};

}  // namespace orrery::detail::cover
