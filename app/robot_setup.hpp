// The parts of `orrery cover` that fitting and checking a robot share.
#pragma once

#include "batch.hpp"

namespace orrery::app {

/// Returns `arguments.setup` with the SRDF, the home pose and the attached model read. Appends the warnings
/// of `robot` and of those files to `output`.
RobotSetup read_robot_setup(const Robot& robot, const CoverArguments& arguments, BufferedOutput& output);

/// Prints the false-positive rate and the worst pairs.
void print_false_positives(const SelfCollisionRates& rates, BufferedOutput& output);

}  // namespace orrery::app
