#include "proxies/formats/planner_config.hpp"

#include "core/format.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/formats/urdf_splice.hpp"
#include "proxies/planning/sphere_checker.hpp"

#include <ranges>
#include <set>

namespace orrery::detail::proxies {
namespace {

/// Returns the name of the first link with the most joints between it and the root.
std::string find_deepest_link(const Robot& robot) {
  std::vector<int> depths(robot.links.size());
  for (const Robot::Joint& joint : robot.joints) depths[joint.child] = depths[joint.parent] + 1;
  return robot.links.at(std::ranges::max_element(depths) - depths.begin()).name;
}

/// Returns the names of the joints that move one of `link_names`, directly or through a mimic. Throws Error
/// if one has several degrees of freedom.
std::set<std::string> find_moving_joints(const Robot& robot, const std::set<std::string>& link_names) {
  std::vector<bool> is_needed;
  is_needed.reserve(robot.links.size());
  for (const Robot::Link& link : robot.links) is_needed.push_back(link_names.contains(link.name));
  std::map<std::string, std::string> mimicked_joints;
  for (const Robot::Joint& joint : robot.joints) {
    if (joint.mimic) mimicked_joints[joint.name] = joint.mimic->joint;
  }
  std::set<std::string> joint_names;
  for (const Robot::Joint& joint : std::views::reverse(robot.joints)) {
    if (!is_needed[joint.child]) continue;
    is_needed[joint.parent] = true;
    if (joint.type == Robot::Joint::Type::planar || joint.type == Robot::Joint::Type::floating) {
      throw_error(
          "cuRobo and XRDF have no planar or floating joints, but the joint {} is one; replace it in the "
          "URDF by a fixed joint, or by prismatic and revolute ones",
          quote_for_message(joint.name));
    }
    std::string name = joint.name;
    while (joint_names.insert(name).second && mimicked_joints.contains(name)) name = mimicked_joints[name];
  }
  return joint_names;
}

/// Throws Error if a link with spheres in `config` is not connected to its base link. A planner would omit
/// it.
void validate_single_root(const Robot& robot, const PlannerConfig& config) {
  std::set<std::string> connected_links{config.base_link, SphereModel::attached_object_name};
  for (const Robot::Joint& joint : robot.joints) {
    if (connected_links.contains(robot.links[joint.parent].name))
      connected_links.insert(robot.links[joint.child].name);
  }
  for (const std::string& name : config.sphere_links) {
    if (!connected_links.contains(name))
      throw_error("no joints connect the link {} to the root link {}", quote_for_message(name),
                  quote_for_message(config.base_link));
  }
}

void add_limit(double limit, double placeholder, PlannerConfig::Limits& limits) {
  const bool is_known = std::isfinite(limit) && limit > 0;
  limits.values.push_back(is_known ? limit : placeholder);
  limits.has_placeholder = limits.has_placeholder || !is_known;
}

void add_joints(const Robot& robot, const SphereModel& spheres, PlannerConfig& config) {
  // In radians or metres, and seconds.
  constexpr double placeholder_acceleration = 1;
  constexpr double placeholder_jerk = 10;
  std::set<std::string> needed_links(std::from_range, config.sphere_links);
  needed_links.insert_range(config.tool_frames);
  needed_links.insert(spheres.attached_to);
  const std::set<std::string> moving_joints = find_moving_joints(robot, needed_links);

  std::vector<const Robot::Joint*> joints;
  for (const Robot::Joint& joint : robot.joints) {
    if (joint.driven) joints.push_back(&joint);
  }
  std::ranges::stable_sort(joints, {}, &Robot::Joint::file_index);
  JointValues positions = spheres.locked_joints;
  positions.insert_range(spheres.home);
  for (const Robot::Joint* joint : joints) {
    const bool is_active =
        moving_joints.contains(joint->name) && !spheres.locked_joints.contains(joint->name);
    PlannerConfig::Joints& list = is_active ? config.active : config.locked;
    list.names.push_back(joint->name);
    list.positions.push_back(positions.try_emplace(joint->name, joint->rest).first->second);
    add_limit(joint->limits.acceleration, placeholder_acceleration, list.accelerations);
    add_limit(joint->limits.jerk, placeholder_jerk, list.jerks);
  }
}

}  // namespace

void PlannerConfig::Joints::append(const Joints& other) {
  names.append_range(other.names);
  positions.append_range(other.positions);
  for (const auto member : {&Joints::accelerations, &Joints::jerks}) {
    (this->*member).values.append_range((other.*member).values);
    (this->*member).has_placeholder = (this->*member).has_placeholder || (other.*member).has_placeholder;
  }
}

PlannerConfig make_planner_config(const Robot& robot, const SphereModel& spheres,
                                  const PlannerOptions& options) {
  if (robot.links.empty()) throw Error("the robot has no links");
  validate_matches_urdf(robot);
  if (!spheres.ignored_pairs) {
    const PlannedRobot planned(robot, {.locked_joints = spheres.locked_joints});
    SphereModel analysed = spheres;
    analysed.ignored_pairs = planned.describe_ignored_pairs();
    if (spheres.home.empty()) analysed.home = select_home_pose(planned, analysed);
    return make_planner_config(robot, analysed, options);
  }
  PlannerConfig config;
  config.base_link = robot.links[robot.joints.empty() ? 0 : robot.joints[0].parent].name;
  for (const std::string& name : options.tool_frames)
    config.tool_frames.push_back(robot.links[find_link(robot, name)].name);
  config.is_tool_frame_guessed = options.tool_frames.empty();
  if (config.is_tool_frame_guessed) config.tool_frames = {find_deepest_link(robot)};
  for (const SphereModel::Group& group : spheres.groups) config.sphere_links.push_back(group.name);
  validate_single_root(robot, config);
  add_joints(robot, spheres, config);

  validate_ignored_pair_count(spheres.ignored_pairs->size());
  for (const auto& [links, reason] : *spheres.ignored_pairs)
    config.ignored_links[links[1]].push_back(links[0]);
  if (const std::vector<LinkPair> overlaps = find_home_overlaps(robot, spheres); !overlaps.empty())
    throw Error(spheres.home_error.empty() ? describe_home_overlaps(robot, overlaps) : spheres.home_error);
  return config;
}

}  // namespace orrery::detail::proxies
