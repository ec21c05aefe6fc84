#pragma once

#include <orrery/robot/robot.hpp>

namespace orrery::detail::engine {

/// The result of `load_y_up`.
struct LoadedModel {
  Model model;
  /// The images of a model, or the meshes of a robot.
  std::vector<std::filesystem::path> referenced_files;
};

/// Reads the model `file` with its materials. If `file` is a URDF robot, reads it with `robot_options`, poses
/// it with its joints at zero, and rotates it from Z up to Y up. Throws Error if reading fails.
LoadedModel load_y_up(const std::filesystem::path& file, const RobotOptions& robot_options = {});

}  // namespace orrery::detail::engine
