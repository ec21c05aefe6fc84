// A generated arm with a gripper, and a brute-force self-collision test of spheres.
#pragma once

#include "robot/test_robots.hpp"

#include <orrery/proxies.hpp>

#include <set>

namespace orrery::test {

/// Returns an arm on a large fixed base, whose wrist passes 2 cm from the upper arm when the elbow folds, and
/// can tilt into it. The fingers open to 8 cm. The joints are not in topological order, and the pulley's
/// moves no geometry.
inline std::string make_arm_urdf() {
  const auto make_box_link = [](const std::string& name, const std::string& size, const std::string& center) {
    return make_link(name, make_collision("box size='" + size + "'", "xyz='" + center + "'"));
  };
  const auto make_hinge = [](const std::string& parent, const std::string& child, const std::string& origin,
                             const std::string& limits) {
    return make_joint("revolute", parent, child,
                      "<origin xyz='" + origin + "'/><axis xyz='0 1 0'/><limit " + limits + "/>");
  };
  return make_urdf(
      make_box_link("base", "0.3 0.3 0.1", "0 0 -0.6") + make_box_link("upper", "0.08 0.08 0.4", "0 0 0.2") +
      make_box_link("fore", "0.06 0.06 0.16", "0 0 0.08") +
      make_box_link("wrist", "0.08 0.08 0.1", "0 0 0.05") +
      make_box_link("left_finger", "0.02 0.02 0.06", "0.01 0 0.03") +
      make_box_link("right_finger", "0.02 0.02 0.06", "-0.01 0 0.03") + make_link("pulley") +
      make_link("tool") +
      make_joint("revolute", "fore", "wrist",
                 "<origin xyz='0 0 0.16'/><limit lower='-1' upper='0.4' acceleration='0.25' jerk='2'/>") +
      make_hinge("base", "upper", "0 0 0", "lower='-1' upper='1'") +
      make_hinge("upper", "fore", "0 0.1 0.4", "lower='1.5' upper='4'") +
      make_hinge("base", "pulley", "0 0 0", "lower='0.5' upper='1'") +
      make_joint("fixed", "wrist", "tool", "<origin xyz='0 0 0.15'/>") +
      make_joint("prismatic", "wrist", "left_finger",
                 "<origin xyz='0 -0.02 0.1'/><limit lower='0' upper='0.04'/>") +
      make_joint("prismatic", "wrist", "right_finger",
                 "<origin xyz='0 -0.02 0.1'/><axis xyz='-1 0 0'/><limit lower='0' upper='0.04'/><mimic "
                 "joint='to_left_finger'/>"));
}

inline Robot read_test_arm() {
  TemporaryDirectory directory;
  return read_robot(directory.write_file("arm.urdf", make_arm_urdf()));
}

/// Returns the smallest separation between the spheres of the links `a` and `b` at `poses`.
inline double measure_sphere_gap(const Robot& robot, std::span<const Transform> poses,
                                 const SphereModel::Group& a, const SphereModel::Group& b) {
  double gap = std::numeric_limits<double>::infinity();
  for (const DSphere& first : a.spheres) {
    for (const DSphere& second : b.spheres) {
      const double distance = glm::distance(poses[find_link(robot, a.name)](first.center),
                                            poses[find_link(robot, b.name)](second.center));
      gap = std::min(gap, distance - first.radius - second.radius);
    }
  }
  return gap;
}

/// Whether any spheres of a pair that `spheres` does not ignore overlap at `configuration`.
inline bool do_spheres_overlap(const Robot& robot, const SphereModel& spheres,
                               std::span<const double> configuration) {
  std::set<std::set<std::string>> ignored_pairs;
  for (const auto& [links, reason] : spheres.ignored_pairs.value_or(std::vector<SphereModel::IgnoredLinks>()))
    ignored_pairs.insert({links[0], links[1]});
  const std::vector<Transform> poses = Kinematics(robot).compute_link_poses(configuration);
  for (const SphereModel::Group& a : spheres.groups) {
    for (const SphereModel::Group& b : spheres.groups) {
      if (a.name < b.name && !ignored_pairs.contains({a.name, b.name}) &&
          measure_sphere_gap(robot, poses, a, b) <= 0)
        return true;
    }
  }
  return false;
}

}  // namespace orrery::test
