#include "proxies/planning/planned_robot.hpp"

#include <orrery/bounds.hpp>

#include "core/format.hpp"
#include "geometry/validate.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/link_patterns.hpp"
#include "robot/kinematics.hpp"

#include <tbb/parallel_for.h>

#include <numeric>

namespace orrery::detail::proxies {
namespace {

/// Returns the pairs of the attached object, which is the last link of `robot`, and the links that it may
/// touch.
std::vector<LinkPair> find_gripper_pairs(const Robot& robot, std::span<const std::size_t> bodies) {
  const std::size_t object = robot.links.size() - 1;
  std::vector<bool> is_gripper(robot.links.size());
  is_gripper[bodies[object]] = true;
  for (const Robot::Joint& joint : robot.joints) {
    // An object on the base touches only the base, and not the whole robot.
    const bool is_on_base = bodies[object] == robot.joints[0].parent;
    if (is_gripper[joint.parent] && (joint.fixed || !is_on_base)) is_gripper[joint.child] = true;
  }
  std::vector<LinkPair> pairs;
  for (std::size_t link = 0; link < object; ++link) {
    if (is_gripper[link] && !robot.links[link].empty()) pairs.push_back({link, object});
  }
  return pairs;
}

SelfCollisionAnalysis analyze_setup(const Robot& robot, const RobotSetup& setup,
                                    std::span<const std::size_t> bodies, double sample_scale,
                                    const std::function<bool(double)>& progress) {
  SelfCollisionOptions options{.srdf_pairs = setup.srdf_pairs, .home = setup.home, .progress = progress};
  if (setup.attached_object) options.srdf_pairs.append_range(find_gripper_pairs(robot, bodies));
  if (options.home)
    std::erase_if(*options.home,
                  [&](const auto& entry) { return setup.locked_joints.contains(entry.first); });
  options.sample_count = static_cast<std::size_t>(sample_scale * static_cast<double>(options.sample_count));
  options.max_proof_boxes =
      static_cast<std::size_t>(sample_scale * static_cast<double>(options.max_proof_boxes));
  return analyze_self_collision(robot, options);
}

}  // namespace

std::vector<bool> find_skipped_links(const Robot& robot, const RobotSetup& setup) {
  std::vector<bool> is_skipped(robot.links.size());
  for (const std::string& pattern : setup.skipped_links) {
    for (const std::size_t link : match_links(robot, pattern, /*include_visual_only=*/true))
      is_skipped[link] = true;
  }
  return is_skipped;
}

std::vector<std::string> find_links_without_geometry(const Robot& robot, const RobotSetup& setup,
                                                     std::vector<std::string>& warnings) {
  constexpr std::size_t max_listed_count = 8;
  const std::vector<bool> is_skipped = find_skipped_links(robot, setup);
  std::vector<std::string> names;
  std::string list;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (!robot.links[i].empty() || !robot.links[i].has_visual || is_skipped[i]) continue;
    names.push_back(robot.links[i].name);
    if (names.size() <= max_listed_count)
      list += (list.empty() ? "" : ", ") + quote_for_message(names.back());
  }
  if (names.size() > max_listed_count) list += format_text(" and {} more", names.size() - max_listed_count);
  if (!names.empty()) {
    warnings.push_back(
        format_text("links with visual geometry but no collision geometry are omitted: {}; --visual-fallback "
                    "includes them",
                    list));
  }
  return names;
}

bool can_analyze_self_collision(const Robot& robot, std::vector<std::string>& warnings) {
  try {
    const Kinematics kinematics(robot);
    for (const Robot::Link& link : robot.links) {
      DSphere bounds = enclosing_sphere(link.spheres);
      bounds = merge(bounds, DSphere(enclosing_sphere(link.mesh.positions)));
      validate_range("the extent of a link", glm::length(bounds.center) + std::max(bounds.radius, 0.0),
                     Interval::closed(0, 1e12), "m");
    }
    return true;
  } catch (const Error& error) {
    warnings.push_back(format_text("self-collision is not analysed: {}", error.what()));
    return false;
  }
}

std::vector<std::size_t> find_rigid_bodies(const Robot& robot) {
  std::vector<std::size_t> bodies(robot.links.size());
  std::ranges::iota(bodies, 0);
  for (const Robot::Joint& joint : robot.joints) {
    if (joint.fixed) bodies[joint.child] = bodies[joint.parent];
  }
  return bodies;
}

Robot::Link& add_attached_link(Robot& robot, const std::string& parent_name) {
  const std::string name = SphereModel::attached_object_name;
  if (std::ranges::contains(robot.links, name, &Robot::Link::name))
    throw_error("an object cannot be attached, because the robot already has a link named \"{}\"", name);
  robot.joints.push_back({.name = attached_joint_name,
                          .parent = find_link(robot, parent_name),
                          .child = robot.links.size(),
                          .fixed = true});
  return robot.links.emplace_back(name);
}

Robot apply_geometry_setup(const Robot& robot, const RobotSetup& setup) {
  Robot result = robot;
  const std::vector<bool> is_skipped = find_skipped_links(robot, setup);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (is_skipped[i]) result.links[i] = {.name = robot.links[i].name};
  }
  if (!setup.attached_object) return result;
  auto [model, link, transform] = *setup.attached_object;
  validate_finite("AttachedObject::transform.position", transform.position);
  validate_rotation("AttachedObject::transform.rotation", transform.rotation);
  validate_range("AttachedObject::transform.scale", transform.scale, Interval::positive());
  transform.rotation = glm::normalize(transform.rotation);
  const glm::dmat4 to_link = to_matrix(transform);
  for (Instance& instance : model.instances) instance.transform = to_link * instance.transform;
  Mesh mesh = flatten(model);
  if (mesh.triangles.empty()) throw Error("AttachedObject::model must have triangles, but has none");
  add_attached_link(result, link).mesh = std::move(mesh);
  return result;
}

PlannedRobot::PlannedRobot(const Robot& source, const RobotSetup& setup, double effort,
                           const std::function<bool(double)>& progress)
    : robot(apply_geometry_setup(lock_joints(source, setup.locked_joints), setup)),
      unlocked_bodies(find_rigid_bodies(apply_geometry_setup(source, setup))),
      has_attached_object(setup.attached_object.has_value()),
      has_srdf(!setup.srdf_pairs.empty()),
      is_home_fixed(setup.home.has_value()),
      sample_scale(std::clamp(5 * effort, 0.1, 1.0)),
      analysis(analyze_setup(robot, setup, unlocked_bodies, sample_scale, progress)),
      checker(robot, {.ignored_pairs = analysis.get_ignored_links()}) {}

ConfigurationSamples PlannedRobot::sample_configurations(std::size_t count, std::uint64_t seed) const {
  const Kinematics& kinematics = checker.kinematics();
  count = kinematics.variables().empty()
              ? 1
              : static_cast<std::size_t>(sample_scale * static_cast<double>(count));
  ConfigurationSamples samples{kinematics.variables().size(), kinematics.sample_configurations(count, seed),
                               std::vector<std::uint8_t>(count)};
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    samples.collides[i] = static_cast<std::uint8_t>(checker.collides(samples.get_configuration(i)));
  });
  return samples;
}

std::vector<SphereModel::IgnoredLinks> PlannedRobot::describe_ignored_pairs() const {
  std::vector<SphereModel::IgnoredLinks> pairs;
  for (const auto& [links, reason] : analysis.ignored_pairs) {
    const bool is_grasp =
        has_attached_object && links.second == robot.links.size() - 1 && reason == IgnoreReason::srdf;
    pairs.push_back({{robot.links[links.first].name, robot.links[links.second].name},
                     std::string(is_grasp ? "attached" : to_string(reason))});
  }
  return pairs;
}

}  // namespace orrery::detail::proxies
