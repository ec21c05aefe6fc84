#pragma once

#include <orrery/robot/robot.hpp>

#include "robot/urdf_document.hpp"

#include <span>

namespace orrery::detail::robot {

/// Returns the joints of `document` in breadth-first order from the root links. Throws Error if one is
/// malformed, or if they do not connect `links` as a forest.
std::vector<Robot::Joint> read_joints(const UrdfDocument& document, std::span<const Robot::Link> links);

}  // namespace orrery::detail::robot
