// Bounds on overshoot: the largest distance from the mesh to a point that is in a sphere or a polytope and
// outside the mesh.
#pragma once

#include "collision/convex/support_set.hpp"
#include "cover/cover_mesh.hpp"
#include "cover/progress_tracker.hpp"

namespace orrery::detail::cover {

/// Bounds on the overshoot of one sphere or polytope.
struct OvershootBounds {
  double lower = 0;
  double upper = 0;
  /// If `lower` is positive, a point of it that is outside the mesh at that distance.
  glm::dvec3 witness{0};
};

/// Runs a short search in each of `spheres` for points that overshoot by more than `threshold`. Only the
/// lower bounds of the results are guaranteed.
std::vector<OvershootBounds> estimate_overshoots(const CoverMesh& mesh, std::span<const DSphere> spheres,
                                                 double threshold);

/// Returns an upper bound on the largest overshoot of `spheres`, normally within 1%. `progress` is
/// called from any thread, after each search of a sphere.
double certify_overshoot(const CoverMesh& mesh, std::span<const DSphere> spheres,
                         const ProgressCallback& progress = ignore_progress);

/// Returns bounds on the overshoot of the intersection of `half_spaces`, which have unit normals. `bounds`
/// must enclose that polytope. The search ends when the upper bound is near the lower bound or `threshold`,
/// and tries much longer while it is above `max_overshoot`.
OvershootBounds bound_overshoot(const CoverMesh& mesh, const SupportSet& half_spaces, const DSphere& bounds,
                                double threshold, double max_overshoot);

}  // namespace orrery::detail::cover
