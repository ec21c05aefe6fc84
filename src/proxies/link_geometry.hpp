// The geometry of a robot's links, as the input of a sphere cover or a convex decomposition.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/robot/robot.hpp>

namespace orrery::detail::proxies {

/// Returns the mesh of `link` merged with tessellations of its spheres, whose radii are multiplied by
/// `radius_scale`. `Mesh::rounding` includes the tessellation error.
Mesh tessellate_link(const Robot::Link& link, double radius_scale = 1);

/// Returns `tessellate_link(link)` as a shape. `link` must have geometry.
Shape make_link_shape(const Robot::Link& link);

/// Throws Error if no link of `robot` has geometry.
void validate_has_geometry(const Robot& robot);

/// Returns the pose of each link with every joint at zero. It needs no valid limits or mimics.
std::vector<Transform> compute_zero_poses(const Robot& robot);

}  // namespace orrery::detail::proxies
