// The robots of the robot suite.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace orrery::bench {

struct RobotInput {
  std::string name;
  std::filesystem::path urdf;
  /// Empty if the robot has no SRDF.
  std::filesystem::path srdf{};
  /// Whether the speed targets apply. The other robots are only compared with the peer.
  bool has_targets = false;
};

/// Returns the URDF files in `paths`, each with the SRDF file that follows it, if any. Without `paths`,
/// returns those of the default robots that are installed: in ORRERY_DATA, and in conda-forge's
/// example-robot-data.
std::vector<RobotInput> list_robot_inputs(std::span<const std::string> paths);

}  // namespace orrery::bench
