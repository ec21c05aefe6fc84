// Fits spheres that are proven to cover a mesh.
//
// The overshoot of a cover is the largest distance from the triangles to a point that is in a sphere and
// outside the mesh. A point is outside where the magnitude of the generalised winding number is below 0.5.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/core/cancelled.hpp>

#include <glm/vec4.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// The maximum of `CoverGoal::count`, of the spheres in one `Cover`, and of the parts in one call of `cover`.
inline constexpr std::size_t max_cover_spheres = 5000;

/// The constraint that a cover must meet. Set exactly one field to a nonzero value.
struct CoverGoal {
  /// The number of spheres, at most `max_cover_spheres`. With `count` set, the overshoot is minimised. The
  /// cover has fewer spheres only if the others would be redundant.
  std::size_t count = 0;
  /// The maximum overshoot, in the mesh's units. With `overshoot` set, the sphere count is minimised.
  double overshoot = 0;
};

/// Settings of the search for a cover.
struct CoverOptions {
  /// Scales the search time, in [0, 1000]. It affects only tightness: coverage is proven at every effort.
  double effort = 1;
  /// Reduces the overshoot near finely tessellated regions by up to a factor of 3, and increases it
  /// elsewhere.
  bool weight_by_density = false;
  /// Seeds the random search. Equal inputs and seeds give equal covers on one instruction set.
  std::uint64_t seed = 0;
  /// An optional callback that receives the completed fraction of the work, in [0, 1], and returns false to
  /// cancel. It may run on any thread, but calls never overlap.
  std::function<bool(double)> progress{};
};

/// One of several meshes that are covered separately under a shared goal.
struct CoverPart {
  /// The mesh to cover.
  TriangleView triangles;
  /// The prefix of error messages about this part. May be empty.
  std::string name{};
  /// If set, overrides the shared goal for this part. The part's spheres still count toward a shared count.
  CoverGoal goal{};
  /// A plane to keep the spheres above, such as a robot's table, in the space of `triangles`. A point `p` is
  /// above it if `dot(vec3(floor), p) + floor.w > 0`; the normal must be nonzero, and may have any length.
  /// Depth below the plane, or below the mesh's lowest point if that is lower, has 4 times the weight of
  /// other overshoot.
  std::optional<glm::dvec4> floor{};
  /// The maximum distance between `triangles` and the true surface, in the mesh's units; finite and not
  /// negative. The radii and the reported overshoot include this margin.
  double rounding = 0;
};

/// A set of spheres that contains a mesh.
struct Cover {
  /// The spheres, in the mesh's space, sorted by decreasing radius. `Shape::spheres` builds a collision shape
  /// from them.
  std::vector<DSphere> spheres;
  /// An upper bound, usually within 2%, on the largest distance from the mesh to a point that is in a sphere
  /// and outside the mesh. In the mesh's units.
  double overshoot = 0;
  /// The maximum depth of a sphere below `CoverPart::floor`, in the mesh's units; 0 without a floor.
  double below_floor = 0;
};

/// Returns a cover of `triangles` that meets `goal`: `cover({positions, indices}, {.count = 32})`.
///
/// The spheres contain every point of every triangle, and the interior of a closed mesh. The mesh may have
/// holes, flipped faces and self-intersections. A count of 1 gives the minimal enclosing sphere. The search
/// uses all cores, and its result is independent of the thread count; `options.effort` scales its cost.
///
/// Throws Error if `Shape::mesh` rejects `triangles`, if `goal` or `options` is out of range, or if
/// `goal.overshoot` needs more than `max_cover_spheres`. Throws Cancelled if `options.progress` returns
/// false.
[[nodiscard]] Cover cover(const TriangleView& triangles, const CoverGoal& goal,
                          const CoverOptions& options = {});

/// Returns a separate cover for each of `parts`, in order. `goal.count` is the total, and is distributed to
/// minimise the largest overshoot; `goal.overshoot` applies to each part. `CoverPart::goal` overrides either.
///
/// Throws Error if a part, `goal` or `options` is invalid, if a part needs more than `max_cover_spheres`, or
/// if `goal.count` leaves a part without a sphere. Throws Cancelled if `options.progress` returns false.
[[nodiscard]] std::vector<Cover> cover(std::span<const CoverPart> parts, const CoverGoal& goal,
                                       const CoverOptions& options = {});

}  // namespace orrery
