#pragma once

#include <orrery/proxies/sphere_model.hpp>
#include <orrery/robot/kinematics.hpp>

namespace orrery {

/// Returns `spheres` transformed from their links' frames to the root link's frame of `robot`, in metres,
/// with every joint at position zero. Throws Error if a group's name is not that of a link.
[[nodiscard]] std::vector<DSphere> posed_spheres(const Robot& robot, const SphereModel& spheres);

/// Returns `spheres` in the root link's frame of `robot`, with its links at `link_poses`, the result of
/// `Kinematics::compute_link_poses`. Throws Error if a group's name is not that of a link, or unless there is
/// one pose for each link.
[[nodiscard]] std::vector<DSphere> posed_spheres(const Robot& robot, const SphereModel& spheres,
                                                 std::span<const Transform> link_poses);

}  // namespace orrery
