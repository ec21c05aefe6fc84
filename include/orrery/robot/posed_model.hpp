#pragma once

#include <orrery/robot/kinematics.hpp>

namespace orrery {

/// Returns `robot` as a model in its root link's frame, in metres, with every joint at position zero. The
/// model has one part for each link that has geometry. Meshes are copied, and spheres are tessellated. A link
/// that has a `Robot::Link::appearance` is represented by that, with its materials.
[[nodiscard]] Model posed_model(const Robot& robot);

/// Returns `robot` as a model with its links at `link_poses`, the result of `Kinematics::compute_link_poses`.
/// The parts are those of `posed_model(robot)`. Throws Error unless there is one pose for each link.
[[nodiscard]] Model posed_model(const Robot& robot, std::span<const Transform> link_poses);

}  // namespace orrery
