#pragma once

#include <orrery/robot/robot.hpp>

namespace orrery::detail::robot {

/// The maximum number of `<sphere>` elements in a URDF.
inline constexpr std::size_t max_robot_spheres = 100'000;

/// Reads a URDF as `read_robot` does, but ignores all geometry except `<sphere>` collision elements.
Robot read_robot_spheres(const std::filesystem::path& urdf);

}  // namespace orrery::detail::robot
