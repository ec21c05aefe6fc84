// The overshoot of one hull: a quick estimate for the search, and a proven bound for the result.
#pragma once

#include "cover/decomposition/outer_hull.hpp"
#include "cover/decomposition/sampling.hpp"
#include "cover/overshoot.hpp"

namespace orrery::detail::cover {

/// Returns the distance from `point` to the surface of `mesh` if it is outside, and otherwise 0.
inline double measure_point_overshoot(const CoverMesh& mesh, const glm::dvec3& point) {
  return mesh.contains(point) ? 0 : mesh.find_closest_point(point).distance;
}

struct OvershootEstimate {
  /// The largest overshoot that was found.
  double overshoot = 0;
  /// Points of the hull with a high overshoot, highest first.
  std::vector<glm::dvec3> witnesses{};
  /// The integral of the squared overshoot over the hull's surface. Unlike the maximum, it shows progress on
  /// one of several concavities.
  double integral = 0;
};

/// Samples `hull`, and climbs from the worst samples to local maxima of the overshoot. It also tests points
/// above `mesh_samples`, and near `hints`.
OvershootEstimate estimate_overshoot(const CoverMesh& mesh, const OuterHull& hull,
                                     std::span<const TriangleSample> mesh_samples,
                                     std::span<const glm::dvec3> hints, RandomEngine& random);

/// Returns an upper bound on the overshoot of `hull` if its centre is inside `mesh`, and no triangle is
/// deeper in it than about `depth`. Otherwise returns infinity.
double bound_interior_hull_overshoot(const CoverMesh& mesh, const OuterHull& hull, double depth);

}  // namespace orrery::detail::cover
