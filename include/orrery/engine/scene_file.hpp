// Reading of TOML scene files. docs/scene-files.md specifies the format.
#pragma once

#include <orrery/engine/engine.hpp>
#include <orrery/robot/robot.hpp>

namespace orrery {

/// A joint that a scene file defines.
struct SceneJoint {
  /// The name, which is unique among the file's joints, or empty for an unnamed joint.
  std::string name;
  /// The joint in `Engine::world`. Once the joint has broken, `World::contains` returns false for it.
  Joint handle;
  /// The first body, or a default handle for the static world frame.
  Body body_a;
  /// The second body, or a default handle for the static world frame.
  Body body_b;
  /// The options that were passed to `World::join`. Angles are in radians.
  JointOptions options;
};

/// The contents of a scene file, from `read_scene`.
struct SceneFile {
  /// The supported value of the file's `version` key.
  static constexpr int version = 1;
  /// The maximum size of the file, in bytes.
  static constexpr std::size_t max_bytes = 64'000'000;
  /// The maximum number of objects, counting each grid copy and each mesh instance of a model.
  static constexpr std::size_t max_objects = 2'000'000;
  /// The maximum number of live particles, summed over all emitters.
  static constexpr std::size_t max_particles = 10'000'000;

  /// The populated scene and world. Its camera is the file's first, if there is one.
  Engine engine;
  /// Each object's name and entity, in file order. An unnamed object has an empty name.
  std::vector<std::pair<std::string, Entity>> objects;
  /// The cameras, in file order.
  std::vector<Camera> cameras;
  /// The warnings from the scene file and from the models that it references.
  std::vector<std::string> warnings;
  /// Every file that was read, starting with the scene file.
  std::vector<std::filesystem::path> files;
  /// The joints, in file order.
  std::vector<SceneJoint> joints;
  /// The settings in the file's `[render]` table, for `Renderer::settings`.
  RenderSettings render_settings{};
};

/// Reads the TOML scene `file`. `robot_options` applies to any URDF model that it references.
/// Throws Error with the file name, the line number, the cause and, where possible, a suggested correction.
[[nodiscard]] SceneFile read_scene(const std::filesystem::path& file, const RobotOptions& robot_options = {});

}  // namespace orrery
