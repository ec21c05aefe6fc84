// Writes spheres as a cuRobo configuration or an XRDF file. Both map link names to lists of spheres.
#include <orrery/proxies/sphere_files.hpp>

#include "proxies/formats/planner_config.hpp"
#include "proxies/formats/sphere_formats.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

using YAML::BeginMap, YAML::BeginSeq, YAML::Comment, YAML::DoubleQuoted, YAML::EndMap, YAML::EndSeq,
    YAML::Flow;

/// An implicit YAML key has at most 1,024 characters, and escaping expands a byte to at most 4.
constexpr std::size_t max_implicit_key_bytes = 250;

/// Emits `name` as a map key. It is quoted, so that a name such as "no" or "1" is read back as a string.
YAML::Emitter& emit_key(YAML::Emitter& emitter, const std::string& name) {
  if (name.size() > max_implicit_key_bytes) emitter << YAML::LongKey;
  return emitter << DoubleQuoted << name;
}

/// Opens the top-level map.
void begin_document(YAML::Emitter& emitter) {
  // By default yaml-cpp leaves some characters unescaped that YAML 1.1 forbids or treats as line breaks.
  emitter.SetOutputCharset(YAML::EscapeNonAscii);
  emitter << BeginMap;
}

/// Emits a map from each group name of `model` to its non-empty spheres.
void emit_spheres(YAML::Emitter& emitter, const SphereModel& model) {
  emitter << BeginMap;
  for (const auto& [name, spheres] : model.groups) {
    emit_key(emitter, name) << BeginSeq;
    for (const auto& [center, radius] : spheres) {
      if (radius < 0) continue;
      emitter << BeginMap << "center" << Flow << BeginSeq;
      emitter << format_decimal(center.x) << format_decimal(center.y) << format_decimal(center.z) << EndSeq;
      emitter << "radius" << format_decimal(radius) << EndMap;
    }
    emitter << EndSeq;
  }
  emitter << EndMap;
}

/// Emits `names` as a one-line sequence of quoted strings.
void emit_names(YAML::Emitter& emitter, const std::vector<std::string>& names) {
  emitter << Flow << BeginSeq;
  for (const std::string& name : names) emitter << DoubleQuoted << name;
  emitter << EndSeq;
}

/// Emits `numbers` as a one-line sequence.
void emit_numbers(YAML::Emitter& emitter, const std::vector<double>& numbers) {
  emitter << Flow << BeginSeq;
  for (const double number : numbers) emitter << format_decimal(number);
  emitter << EndSeq;
}

/// Emits the name and the position of each of `joints`, as entries of the open map.
void emit_positions(YAML::Emitter& emitter, const PlannerConfig::Joints& joints) {
  for (const auto& [name, position] : std::views::zip(joints.names, joints.positions))
    emit_key(emitter, name) << format_decimal(position);
}

/// Emits the entry `key` of the open map, and marks any placeholder in it.
void emit_limits(YAML::Emitter& emitter, const char* key, const PlannerConfig::Limits& limits) {
  emit_numbers(emitter << key, limits.values);
  if (limits.has_placeholder) emitter << Comment("EDIT: low placeholders where the URDF has no limit");
}

/// Emits the entry `tool_frames` of the open map.
void emit_tool_frames(YAML::Emitter& emitter, const PlannerConfig& config) {
  emit_names(emitter << "tool_frames", config.tool_frames);
  if (config.is_tool_frame_guessed) emitter << Comment("EDIT: this is the deepest link");
}

void emit_ignored_links(YAML::Emitter& emitter, const PlannerConfig& config) {
  emitter << BeginMap;
  for (const auto& [name, partners] : config.ignored_links) emit_names(emit_key(emitter, name), partners);
  emitter << EndMap;
}

}  // namespace

std::string to_curobo(const SphereModel& spheres) {
  YAML::Emitter emitter;
  begin_document(emitter);
  emitter << "collision_spheres";
  emit_spheres(emitter, spheres);
  emitter << EndMap;
  return emitter.c_str() + std::string("\n");
}

std::string to_curobo(const Robot& robot, const SphereModel& spheres, const PlannerOptions& options) {
  const PlannerConfig config = make_planner_config(robot, spheres, options);
  YAML::Emitter emitter;
  begin_document(emitter);
  // The spheres are at the top level too, so that another configuration can refer to this file for them.
  emitter << "collision_spheres" << YAML::Anchor("spheres");
  emit_spheres(emitter, spheres);

  emitter << "robot_cfg" << BeginMap << "kinematics" << BeginMap << "format_version" << "2.0";
  // cuRobo resolves a relative path against its own assets.
  emitter << "urdf_path" << DoubleQuoted << std::filesystem::absolute(robot.file).lexically_normal().string();
  emitter << "base_link" << DoubleQuoted << config.base_link;
  emit_tool_frames(emitter, config);
  emit_names(emitter << "collision_link_names", config.sphere_links);
  emitter << "collision_spheres" << YAML::Alias("spheres") << "collision_sphere_buffer" << "0.0";
  emitter << "self_collision_buffer" << Flow << BeginMap << EndMap;
  emit_ignored_links(emitter << "self_collision_ignore", config);
  if (!spheres.attached_to.empty()) {
    emitter << "extra_links" << BeginMap << SphereModel::attached_object_name << BeginMap;
    emitter << "link_name" << SphereModel::attached_object_name;
    emitter << "parent_link_name" << DoubleQuoted << spheres.attached_to;
    emitter << "joint_name" << attached_joint_name << "joint_type" << "FIXED";
    emit_numbers(emitter << "fixed_transform", {0, 0, 0, 1, 0, 0, 0});
    emitter << EndMap << EndMap;
  }
  if (!config.locked.names.empty()) {
    emit_positions(emitter << "lock_joints" << BeginMap, config.locked);
    emitter << EndMap;
  }

  // cuRobo requires a locked joint that moves no sphere or tool frame to be in the configuration space.
  PlannerConfig::Joints joints = config.active;
  joints.append(config.locked);
  emit_names(emitter << "cspace" << BeginMap << "joint_names", joints.names);
  emit_numbers(emitter << "default_joint_position", joints.positions);
  for (const char* key : {"null_space_weight", "cspace_distance_weight"})
    emit_numbers(emitter << key, std::vector<double>(joints.names.size(), 1));
  emit_limits(emitter, "max_acceleration", joints.accelerations);
  emit_limits(emitter, "max_jerk", joints.jerks);
  emitter << EndMap << EndMap << EndMap << EndMap;
  return emitter.c_str() + std::string("\n");
}

std::string to_xrdf(const Robot& robot, const SphereModel& spheres, const PlannerOptions& options) {
  constexpr const char* geometry_name = "orrery_spheres";
  const PlannerConfig config = make_planner_config(robot, spheres, options);
  YAML::Emitter emitter;
  begin_document(emitter);
  emitter << "format" << "xrdf" << "format_version" << "1.0";
  if (!spheres.attached_to.empty()) {
    emitter << "modifiers" << BeginSeq << BeginMap << "add_frame" << BeginMap;
    emitter << "frame_name" << SphereModel::attached_object_name;
    emitter << "parent_frame_name" << DoubleQuoted << spheres.attached_to;
    emitter << "joint_name" << attached_joint_name << "joint_type" << "FIXED";
    emit_numbers(emitter << "fixed_transform" << BeginMap << "position", {0, 0, 0});
    emit_numbers(emitter << "orientation" << Flow << BeginMap << "w" << "1.0" << "xyz", {0, 0, 0});
    emitter << EndMap << EndMap << EndMap << EndMap << EndSeq;
  }

  emitter << "default_joint_positions" << BeginMap;
  emit_positions(emitter, config.active);
  emit_positions(emitter, config.locked);
  emitter << EndMap;

  emit_names(emitter << "cspace" << BeginMap << "joint_names", config.active.names);
  emit_limits(emitter, "acceleration_limits", config.active.accelerations);
  emit_limits(emitter, "jerk_limits", config.active.jerks);
  emitter << EndMap;
  emit_tool_frames(emitter, config);

  emitter << "collision" << BeginMap << "geometry" << geometry_name << EndMap;
  emit_ignored_links(emitter << "self_collision" << BeginMap << "geometry" << geometry_name << "ignore",
                     config);
  emitter << EndMap;

  emitter << "geometry" << BeginMap << geometry_name << BeginMap << "spheres";
  emit_spheres(emitter, spheres);
  emitter << EndMap << EndMap << EndMap;
  return emitter.c_str() + std::string("\n");
}

}  // namespace orrery
