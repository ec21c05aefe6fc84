#include "core/validate.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"
#include "robot/kinematics.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <array>
#include <ranges>

namespace orrery::detail::robot {
namespace {

using JointType = Robot::Joint::Type;

/// A joint's position as `multiplier * variable + offset`. It is constant if there is no `variable`.
struct JointPosition {
  std::optional<std::uint32_t> variable;
  double multiplier = 1;
  double offset = 0;
};

/// Returns the x axis of a planar joint: the coordinate axis after the one nearest to `normal`, projected
/// onto the plane. For a normal along z, the plane's axes are then x and y.
glm::dvec3 compute_plane_x_axis(const glm::dvec3& normal) {
  int nearest_axis = 2;
  for (const int axis : {0, 1}) {
    if (std::abs(normal[axis]) > std::abs(normal[nearest_axis])) nearest_axis = axis;
  }
  const glm::dvec3 direction = glm::dmat3(1)[(nearest_axis + 1) % 3];
  return glm::normalize(direction - glm::dot(direction, normal) * normal);
}

class TreeBuilder {
 public:
  TreeBuilder(const Robot& robot, KinematicTree& tree) : robot_(robot), tree_(tree) {}

  void build_tree() {
    validate_topological_order();
    for (std::size_t i = 0; i < robot_.joints.size(); ++i) add_variables(i);
    tree_.links.resize(robot_.links.size());
    for (std::size_t i = 0; i < robot_.joints.size(); ++i) add_joint(i);
  }

 private:
  void validate_topological_order() const {
    std::vector<bool> is_used(robot_.links.size());
    for (const Robot::Joint& joint : robot_.joints) {
      if (std::max(joint.parent, joint.child) >= is_used.size() || joint.parent == joint.child ||
          is_used[joint.child]) {
        throw_error("the joint {} from link {} to link {} is out of range or out of topological order",
                    quote_for_message(joint.name), joint.parent, joint.child);
      }
      is_used[joint.parent] = true;
      is_used[joint.child] = true;
    }
  }

  void add_variables(std::size_t joint_index) {
    const Robot::Joint& joint = robot_.joints[joint_index];
    joint_indices_.emplace(joint.name, joint_index);
    first_variables_.push_back(tree_.variables.size());
    const auto add_unlimited = [&](std::initializer_list<const char*> suffixes, bool is_angle) {
      for (const char* suffix : suffixes)
        tree_.variables.push_back(
            {joint.name + suffix, joint_index, -infinity<double>, infinity<double>, is_angle});
    };
    if (joint.type == JointType::fixed) {
      tree_.dependent_joints[joint.name] = "is fixed";
    } else if (joint.type == JointType::planar) {
      add_unlimited({"/x", "/y"}, false);
      add_unlimited({"/theta"}, true);
    } else if (joint.type == JointType::floating) {
      add_unlimited({"/x", "/y", "/z"}, false);
      add_unlimited({"/roll", "/pitch", "/yaw"}, true);
    } else if (joint.mimic) {
      tree_.dependent_joints[joint.name] = "mimics " + quote_for_message(joint.mimic->joint);
    } else {
      const double lower = joint.limits.lower;
      const double upper = joint.limits.upper;
      if (!(upper - lower >= 0)) {
        throw_error("the limits of the joint {} must have lower <= upper, got [{}, {}]",
                    quote_for_message(joint.name), lower, upper);
      }
      tree_.variables.push_back({joint.name, joint_index, lower, upper, joint.type != JointType::prismatic});
    }
  }

  /// Follows the mimics from a revolute, continuous or prismatic joint to its variable.
  [[nodiscard]] JointPosition resolve_position(std::size_t joint_index) const {
    const std::string& name = robot_.joints[joint_index].name;
    constexpr std::size_t max_mimic_depth = 100;
    JointPosition position;
    for (std::size_t depth = 0; depth <= max_mimic_depth; ++depth) {
      const Robot::Joint& joint = robot_.joints[joint_index];
      if (joint.type == JointType::fixed) return position;
      if (joint.type == JointType::planar || joint.type == JointType::floating) {
        throw_error("the joint {} mimics {}, which has more than one degree of freedom",
                    quote_for_message(name), quote_for_message(joint.name));
      }
      if (!joint.mimic) return {first_variables_[joint_index], position.multiplier, position.offset};
      position.offset += position.multiplier * joint.mimic->offset;
      position.multiplier *= joint.mimic->multiplier;
      const auto entry = joint_indices_.find(joint.mimic->joint);
      if (entry == joint_indices_.end()) {
        throw_error("the joint {} mimics the unknown joint {}", quote_for_message(joint.name),
                    quote_for_message(joint.mimic->joint));
      }
      joint_index = entry->second;
    }
    throw_error("the mimics of the joint {} form a cycle, or a chain of more than {}",
                quote_for_message(name), max_mimic_depth);
  }

  /// Moves `link` by one scalar joint about or along `axis`, in the link's frame.
  void add_scalar_joint(LinkFrame& link, bool is_rotation, const glm::dvec3& axis,
                        const JointPosition& position) {
    if (!position.variable || position.multiplier == 0) {
      link.offset = compose_transforms(
          link.offset, is_rotation ? Transform{.rotation = glm::angleAxis(position.offset, axis)}
                                   : Transform{position.offset * axis});
      return;
    }
    const auto [min_value, max_value] = tree_.get_valid_range(*position.variable);
    const double max_magnitude =
        (max_reduced_position - std::abs(position.offset)) / std::abs(position.multiplier);
    tree_.joints.push_back({.parent_frame = link.frame,
                            .is_rotation = is_rotation,
                            .variable = *position.variable,
                            .multiplier = position.multiplier,
                            .offset = position.offset,
                            .origin = link.offset,
                            .axis = axis,
                            .half_turn = link.offset.rotation * glm::dquat(0, axis),
                            .parent_axis = link.offset.rotation * axis,
                            .min_common_value = std::max(min_value, -max_magnitude),
                            .max_common_value = std::min(max_value, max_magnitude)});
    link = {static_cast<std::uint32_t>(tree_.joints.size())};
  }

  void add_joint(std::size_t joint_index) {
    const Robot::Joint& joint = robot_.joints[joint_index];
    LinkFrame link = tree_.links[joint.parent];
    link.offset = compose_transforms(link.offset, from_rigid_matrix(joint.origin));
    const std::uint32_t first_variable = first_variables_[joint_index];
    if (joint.type == JointType::planar) {
      const glm::dvec3 x_axis = compute_plane_x_axis(joint.axis);
      add_scalar_joint(link, false, x_axis, {first_variable});
      add_scalar_joint(link, false, glm::cross(joint.axis, x_axis), {first_variable + 1});
      add_scalar_joint(link, true, joint.axis, {first_variable + 2});
    } else if (joint.type == JointType::floating) {
      for (const int i : {0, 1, 2}) add_scalar_joint(link, false, glm::dmat3(1)[i], {first_variable + i});
      for (const int i : {2, 1, 0}) add_scalar_joint(link, true, glm::dmat3(1)[i], {first_variable + 3 + i});
    } else if (joint.type != JointType::fixed) {
      add_scalar_joint(link, joint.type != JointType::prismatic, joint.axis, resolve_position(joint_index));
    }
    link.has_offset = link.offset.position != glm::dvec3(0) || link.offset.rotation != Transform().rotation;
    tree_.links[joint.child] = link;
  }

  const Robot& robot_;
  KinematicTree& tree_;
  std::map<std::string_view, std::size_t> joint_indices_;
  /// For each joint of the robot, the index of its first variable, if it has any.
  std::vector<std::uint32_t> first_variables_;
};

}  // namespace

KinematicTree::KinematicTree(const Robot& robot) { TreeBuilder(robot, *this).build_tree(); }

std::pair<double, double> KinematicTree::get_valid_range(std::size_t variable) const {
  constexpr double tolerance = 1e-6;
  constexpr double max_value = std::numeric_limits<double>::max();
  const double lower = variables[variable].lower;
  const double upper = variables[variable].upper;
  return {std::max(lower - tolerance * std::abs(lower), -max_value),
          std::min(upper + tolerance * std::abs(upper), max_value)};
}

std::pair<double, double> KinematicTree::get_sampling_range(std::size_t variable) const {
  const auto& [name, joint, lower, upper, is_angle] = variables[variable];
  const double width = is_angle ? 2 * std::numbers::pi : 2;
  if (std::isinf(lower) && std::isinf(upper)) return {-width / 2, width / 2};
  return {std::isinf(lower) ? upper - width : lower, std::isinf(upper) ? lower + width : upper};
}

void KinematicTree::validate_value(std::size_t variable, double value) const {
  const auto [min_value, max_value] = get_valid_range(variable);
  if (value >= min_value && value <= max_value) return;
  const auto& [name, joint, lower, upper, is_angle] = variables[variable];
  const Interval range{lower, upper, std::isfinite(lower), std::isfinite(upper)};
  throw_error("the joint {} must be {}, got {}", quote_for_message(name),
              describe_range(range, is_angle ? "rad" : "m"), value);
}

void KinematicTree::validate_size(const char* name, std::span<const double> configurations,
                                  std::size_t count) const {
  if (configurations.size() == count * variables.size()) return;
  throw_error("{} must have {} values{}, got {}", name, count * variables.size(),
              count == 1 ? "" : format_text(" for {} configurations", count), configurations.size());
}

double KinematicTree::compute_large_position(const ScalarJoint& joint, double value) const {
  validate_value(joint.variable, value);
  const double position = joint.multiplier * value + joint.offset;
  // The checker squares lengths in floats.
  constexpr double max_position = 1e15;
  if (!(std::abs(position) <= max_position)) {
    throw_error("the joint {} must give positions within +-{}, got {}",
                quote_for_message(variables[joint.variable].name), max_position, position);
  }
  return joint.is_rotation ? std::remainder(position, 2 * std::numbers::pi) : position;
}

}  // namespace orrery::detail::robot
