// Configurations: parsing, validation, sampling and locking. forward_kinematics.cpp computes the poses.
#include "robot/kinematics.hpp"

#include "core/validate.hpp"
#include "io/text_scanner.hpp"

#include <algorithm>
#include <random>
#include <ranges>
#include <set>

namespace orrery {

using namespace detail;
using namespace detail::robot;

namespace {

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

[[noreturn]] void throw_unknown_variable(const KinematicTree& tree, const std::string& name, double value) {
  if (const auto entry = tree.dependent_joints.find(name); entry != tree.dependent_joints.end())
    throw_error("the joint {} {}, and cannot be set to {}", quote_for_message(name), entry->second, value);
  constexpr std::size_t max_listed_names = 64;
  std::string names;
  for (const Kinematics::Variable& variable : tree.variables | std::views::take(max_listed_names))
    names += (names.empty() ? "" : ", ") + quote_for_message(variable.name);
  throw_error("the unknown joint {} cannot be set to {}; the movable joints are {}{}",
              quote_for_message(name), value, names.empty() ? "none" : names,
              tree.variables.size() > max_listed_names ? ", ..." : "");
}

}  // namespace

JointValues parse_joint_values(std::string_view text) {
  JointValues values;
  for (const auto item_range : std::views::split(text, ',')) {
    const std::string_view item = trim_whitespace(std::string_view(item_range));
    if (item.empty()) continue;
    const std::size_t separator = item.rfind('=');
    if (separator == std::string_view::npos)
      throw_error("a joint position must be NAME=VALUE, got {}", quote_for_message(item));
    const std::string_view name = trim_whitespace(item.substr(0, separator));
    const std::string_view value_text = trim_whitespace(item.substr(separator + 1));
    const double value = parse_number_or_nan(value_text);
    if (!std::isfinite(value)) {
      throw_error("the joint {} must be a finite number, got {}", quote_for_message(name),
                  quote_for_message(value_text));
    }
    if (!values.emplace(name, value).second)
      throw_error("the joint {} is set twice", quote_for_message(name));
  }
  return values;
}

Kinematics::Kinematics(const Robot& robot) : tree_(std::make_shared<const KinematicTree>(robot)) {}

std::span<const Kinematics::Variable> Kinematics::variables() const { return tree_->variables; }

std::size_t Kinematics::link_count() const { return tree_->links.size(); }

std::vector<double> Kinematics::make_configuration(const JointValues& values) const {
  std::vector<double> configuration;
  for (const Variable& variable : variables())
    configuration.push_back(std::clamp(0.0, variable.lower, variable.upper));
  for (const auto& [name, value] : values) {
    const auto variable = std::ranges::find(variables(), name, &Variable::name);
    if (variable == variables().end()) throw_unknown_variable(*tree_, name, value);
    configuration[variable - variables().begin()] = value;
  }
  validate_configuration(configuration);
  return configuration;
}

JointValues Kinematics::to_joint_values(std::span<const double> configuration) const {
  validate_configuration(configuration);
  JointValues values;
  for (const auto& [variable, value] : std::views::zip(variables(), configuration))
    values.emplace(variable.name, value);
  return values;
}

void Kinematics::validate_configuration(std::span<const double> configuration) const {
  tree_->validate_size("configuration", configuration, 1);
  for (std::size_t i = 0; i < configuration.size(); ++i) tree_->validate_value(i, configuration[i]);
}

std::vector<double> Kinematics::sample_configurations(std::size_t count, std::uint64_t seed) const {
  constexpr double max_value_count = 1e9;
  validate_range("count", count, Interval::closed(0, std::floor(max_value_count / (variables().size() + 1))));
  std::vector<std::pair<double, double>> ranges;
  for (std::size_t i = 0; i < variables().size(); ++i) ranges.push_back(tree_->get_sampling_range(i));
  // The standard's distributions give different sequences with different vendors.
  std::mt19937_64 engine(seed);
  std::vector<double> configurations;
  configurations.reserve(count * ranges.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto& [lower, upper] : ranges)
      configurations.push_back(std::lerp(lower, upper, static_cast<double>(engine() >> 11U) * 0x1p-53));
  }
  return configurations;
}

std::vector<Transform> Kinematics::compute_link_poses(std::span<const double> configuration) const {
  tree_->validate_size("configuration", configuration, 1);
  std::vector<Transform> poses(link_count());
  compute_link_poses(configuration, poses);
  return poses;
}

Robot lock_joints(Robot robot, const JointValues& values) {
  const Kinematics kinematics(robot);
  const std::vector<Transform> poses = kinematics.compute_link_poses(kinematics.make_configuration(values));
  std::set<std::string_view> locked_names;
  for (const Kinematics::Variable& variable : kinematics.variables()) {
    if (values.contains(variable.name)) locked_names.insert(robot.joints[variable.joint].name);
  }
  for (std::size_t previous_count = 0; previous_count != locked_names.size();) {
    previous_count = locked_names.size();
    for (const Robot::Joint& joint : robot.joints) {
      if (joint.mimic && locked_names.contains(joint.mimic->joint)) locked_names.insert(joint.name);
    }
  }
  for (Robot::Joint& joint : robot.joints) {
    if (!locked_names.contains(joint.name)) continue;
    joint.origin = glm::inverse(to_matrix(poses[joint.parent])) * to_matrix(poses[joint.child]);
    joint.type = Robot::Joint::Type::fixed;
    joint.fixed = true;
    joint.driven = false;
    joint.rest = 0;
    joint.mimic.reset();
    robot.locked_joint_names.push_back(joint.name);
  }
  return robot;
}

}  // namespace orrery
