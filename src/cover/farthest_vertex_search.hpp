#pragma once

#include "cover/power_diagram.hpp"

namespace orrery::detail::cover {

/// An affine function of a point that is negative outside a power cell.
struct Bisector {
  glm::dvec3 normal;
  double offset;

  double operator()(const glm::dvec3& point) const { return offset - glm::dot(normal, point); }
};

/// Returns the intersection of the solid triangles of `bvh` and the cell that `bisectors` bound, whose sphere
/// is at `center`. It is fastest when the leaves of `bvh` are elongated.
ClippedCell find_farthest_vertices(const PrimitiveBvh& bvh, std::span<const Bisector> bisectors,
                                   const glm::dvec3& center);

}  // namespace orrery::detail::cover
