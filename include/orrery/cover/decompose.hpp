// Convex decomposition: convex hulls whose union is proven to contain a mesh.
//
// The overshoot of a decomposition is the largest distance from the mesh's surface to a point that is in a
// hull and outside the mesh. `DecompositionOptions::interior` defines the inside, and the holes of a solid
// count as part of its surface.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/cover/fit.hpp>

namespace orrery {

/// The maximum of `CoverGoal::count` in `decompose_convex`, and of the hulls in one `Decomposition`.
inline constexpr std::size_t max_decomposition_hulls = 4096;

/// A convex polytope with a nonzero volume. `Shape::hull(vertices)` builds a collision shape from it.
struct ConvexHull {
  /// The vertices, in the mesh's space.
  std::vector<glm::vec3> vertices;
  /// The closed surface, as indices into `vertices`, counter-clockwise when viewed from outside.
  std::vector<glm::uvec3> triangles;

  /// Compares the vertices and the triangles, in order.
  friend bool operator==(const ConvexHull&, const ConvexHull&) = default;
};

/// A set of convex hulls that contains a mesh.
struct Decomposition {
  /// The hulls, sorted by decreasing volume. They may overlap.
  std::vector<ConvexHull> hulls;
  /// An upper bound on the overshoot, in the mesh's units. It is usually within 5% of the exact value, unless
  /// that is below 0.3% of the bounding box's diagonal.
  double overshoot = 0;
};

/// Settings of `decompose_convex`.
struct DecompositionOptions {
  /// The maximum number of vertices in each hull, in [8, 256].
  std::size_t max_vertex_count = 64;
  /// The maximum distance between the triangles and the true surface, in the mesh's units; from 0 to 1,000
  /// times the mesh's size. The hulls and the reported overshoot include this margin.
  double rounding = 0;
  /// Seeds the random search. Equal inputs and seeds give equal hulls on one instruction set.
  std::uint64_t seed = 0;
  /// An optional callback that receives the completed fraction of the work, in [0, 1], and returns false to
  /// cancel. It may run on any thread, but calls never overlap.
  std::function<bool(double)> progress{};
  /// The rule that decides which points are inside the mesh, and so must be in a hull.
  ///
  /// With `closed_parts`, a hole that other parts or the floor close does not count toward the limit of 10%,
  /// a single-walled container or tube is not a solid, and a sealed cavity within a solid is filled. The
  /// manual's page on convex decomposition has the exact rule. `hollow` covers only the triangles.
  Interior interior = Interior::closed_parts;
};

/// Returns convex hulls that contain every point of every one of `triangles`, and the interior of each closed
/// part: `decompose_convex({positions, indices})`. The mesh may have holes, flipped faces and
/// self-intersections. Large flat faces stay in their planes. The search uses all cores, and its result is
/// independent of the thread count.
///
/// With `goal.count` set, the overshoot of at most that many hulls is minimised. With `goal.overshoot` set,
/// the hull count is minimised. With neither, a convex mesh gives one hull, and any other gives at most 256
/// that aim for an overshoot of 1% of the bounding box's diagonal. They also aim to rest on a plane within
/// 0.2% of the box's longest side of where the mesh would.
///
/// Throws Error if `Shape::mesh` rejects `triangles` or they are all one point, if both fields of `goal` are
/// set, if `goal` or `options` is out of range, or if `goal.overshoot` needs more than
/// `max_decomposition_hulls`. Throws Cancelled if `options.progress` returns false.
[[nodiscard]] Decomposition decompose_convex(const TriangleView& triangles, const CoverGoal& goal = {},
                                             const DecompositionOptions& options = {});

}  // namespace orrery
