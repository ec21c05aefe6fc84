// The exact test of two parts. Supersets and subsets of a mesh decide most pairs in a fraction of its own
// time.
#pragma once

#include "robot/checker/part.hpp"

namespace orrery::detail::robot {

/// Supersets and subsets of a mesh and its interior, in the mesh's space.
struct MeshProxies {
  /// `mesh` must consist of `triangles`, which `cover_spheres` cover.
  MeshProxies(const Shape& mesh, const TriangleView& triangles, std::span<const DSphere> cover_spheres);

  /// The convex hull, if the mesh is nearly convex.
  std::optional<Shape> hull;
  /// Shrinks `hull` until it is inside the mesh.
  Transform inner_hull_transform;
  /// Spheres inside the mesh, and points on it.
  std::vector<DSphere> inner_spheres;
  /// Whether the mesh has solids, and none has a hole. Only then does a point inside it imply an
  /// intersection.
  bool is_watertight;
  /// Whether the mesh has so many triangles that finding two that cross can be slow.
  bool is_dense;
};

/// Whether the shapes of `a` and `b` are at most `margin` apart, given the transforms of all `frames`.
bool are_parts_within(const Part& a, const Part& b, const Transform* frames, double margin = 0);

}  // namespace orrery::detail::robot
