#include "commands.hpp"
#include "output.hpp"

#include <orrery/engine/scene_file.hpp>

#include <nlohmann/json.hpp>

#include <format>
#include <print>

namespace orrery::app {
namespace {

/// Returns the coordinate of `joint` in a scene file's units: degrees for a hinge, and otherwise metres.
double get_joint_position(const World& world, const SceneJoint& joint) {
  const double position = world.joint_position(joint.handle);
  return joint.options.type == JointOptions::Type::hinge ? glm::degrees(position) : position;
}

Json describe_bodies(const SceneFile& scene) {
  const World& world = scene.engine.world;
  Json bodies = Json::array();
  for (const auto& [name, entity] : scene.objects) {
    if (!world.contains(entity.body)) continue;
    const auto [position, rotation, scale] = world.pose(entity.body);
    bodies.push_back({{"name", name},
                      {"position", to_json(position)},
                      {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
                      {"velocity", to_json(world.velocity(entity.body))}});
  }
  return bodies;
}

Json describe_joints(const SceneFile& scene) {
  const World& world = scene.engine.world;
  Json joints = Json::array();
  for (const SceneJoint& joint : scene.joints) {
    const bool is_broken = !world.contains(joint.handle);
    const JointForce load = is_broken ? JointForce() : world.joint_force(joint.handle);
    joints.push_back({{"name", joint.name},
                      {"position", is_broken ? Json() : Json(get_joint_position(world, joint))},
                      {"force", to_json(load.force)},
                      {"torque", to_json(load.torque)},
                      {"broken", is_broken}});
  }
  return joints;
}

void print_bodies(const SceneFile& scene) {
  const World& world = scene.engine.world;
  for (const auto& [name, entity] : scene.objects) {
    if (!world.contains(entity.body)) continue;
    std::println("{}: at {}, {:.3g} m/s", name.empty() ? "(no name)" : escape_control_characters(name),
                 format_point(world.pose(entity.body).position), glm::length(world.velocity(entity.body)));
  }
}

void print_named_joints(const SceneFile& scene) {
  using enum JointOptions::Type;
  const World& world = scene.engine.world;
  for (const SceneJoint& joint : scene.joints) {
    if (joint.name.empty()) continue;
    std::print("joint {}: ", escape_control_characters(joint.name));
    if (!world.contains(joint.handle)) {
      std::println("broken");
      continue;
    }
    if (const JointOptions::Type type = joint.options.type; type != ball && type != fixed)
      std::print("at {:.7g} {}, ", get_joint_position(world, joint), type == hinge ? "degrees" : "m");
    const auto [force, torque] = world.joint_force(joint.handle);
    std::println("{:.5g} N, {:.5g} N m", glm::length(force), glm::length(torque));
  }
}

}  // namespace

ExitStatus run_simulate(const SimulateArguments& arguments, bool json) {
  SceneFile scene = read_scene(arguments.scene_file, arguments.robot);
  print_warnings(scene.warnings);
  scene.engine.simulate(arguments.seconds);
  const std::string hash = std::format("{:016x}", scene.engine.world.hash());
  if (json) {
    print_json_line({{"bodies", describe_bodies(scene)}, {"joints", describe_joints(scene)}, {"hash", hash}});
  } else {
    print_bodies(scene);
    print_named_joints(scene);
    std::println("hash {}", hash);
  }
  return success;
}

}  // namespace orrery::app
