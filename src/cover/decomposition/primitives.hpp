// The tolerances that the parts of the decomposition share. Lengths are in the
// normalised coordinates of CoverMesh.
#pragma once

#include "collision/convex/support_set.hpp"
#include "geometry/box.hpp"

namespace orrery::detail::cover {

using namespace collision;

/// Points that are within this distance of a plane count as coplanar. It covers their rounding to floats.
inline constexpr double coplanar_distance = 0x1p-22;
/// Triangles that are within this distance of a cutting plane are treated as lying in it. It covers the error
/// of a plane that is extrapolated from one small triangle.
inline constexpr double cut_snap_distance = 2e-5;

}  // namespace orrery::detail::cover
