#pragma once

#include "collision/query/traversal.hpp"

namespace orrery::detail::collision {

/// A convex primitive, relative to the point that follows the path of a cast.
struct MovingConvex {
  Convex convex;
  /// The columns are the half axes of a box that is centred on the origin and encloses the core.
  glm::dmat3 half_axes;
  /// An upper bound on the distance from the origin to any point of the primitive.
  double bounding_radius;
};

/// Returns the first hit of `moving` on the primitives of `shape`, in the shape's normalised coordinates.
/// `max_abs(path.direction)` must be 1.
std::optional<Hit> cast_at_primitives(const ShapeData& shape, const MovingConvex& moving, const DRay& path);

}  // namespace orrery::detail::collision
