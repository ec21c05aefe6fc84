// Reads and writes SRDF, with the semantics of srdfdom and MoveIt.
#include <orrery/robot/self_collision.hpp>

#include "io/error_context.hpp"
#include "io/text_file.hpp"
#include "robot/urdf_document.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <sstream>

namespace orrery::detail::robot {
namespace {

class SrdfReader : UrdfDocument {
 public:
  SrdfReader(const std::filesystem::path& file, const Robot& robot)
      : UrdfDocument(read_text_file(file), "an SRDF"), robot_(robot), srdf_{file, text()} {
    for (std::size_t i = 0; i < robot.links.size(); ++i) link_indices_.emplace(robot.links[i].name, i);
    for (const Robot::Joint& joint : robot.joints) joints_.emplace(joint.name, &joint);
  }

  Srdf read_document() && {
    if (const Element link = robot_element().child("link"); !link.empty())
      throw_at_element(link, "not an SRDF: a <link> in <robot> belongs in a URDF");
    read_ignored_pairs();
    for (const Element& joint : robot_element().children("virtual_joint"))
      virtual_joints_.insert(joint.attribute("name").value());
    for (const Element& state : robot_element().children("group_state")) {
      Srdf::Pose pose{read_string(state, "name"), state.attribute("group").value(), {}};
      for (const Element& joint : state.children("joint")) read_joint_value(joint, pose.values);
      srdf_.poses.push_back(std::move(pose));
    }
    if (!unknown_links_.empty()) {
      srdf_.warnings.push_back(format_text(
          "{}: skipped the pairs of {} links that the robot lacks, such as {}", srdf_.file.string(),
          unknown_links_.size(), quote_for_message(*unknown_links_.begin())));
    }
    return std::move(srdf_);
  }

 private:
  std::optional<std::size_t> read_link(const Element& element, const char* attribute) {
    const std::string name = read_string(element, attribute);
    if (const auto entry = link_indices_.find(name); entry != link_indices_.end()) return entry->second;
    unknown_links_.insert(name);
    return std::nullopt;
  }

  std::optional<LinkPair> read_pair(const Element& element) {
    const std::optional<std::size_t> first = read_link(element, "link1");
    const std::optional<std::size_t> second = read_link(element, "link2");
    if (!first || !second || first == second) return std::nullopt;
    return LinkPair{std::min(*first, *second), std::max(*first, *second)};
  }

  /// As in MoveIt, `<enable_collisions>` overrides a link's default, and `<disable_collisions>` overrides
  /// both.
  void read_ignored_pairs() {
    constexpr std::size_t max_default_pairs = 10'000'000;
    std::set<LinkPair> pairs;
    std::size_t default_pair_count = 0;
    for (const Element& element : robot_element().children("disable_default_collisions")) {
      const std::optional<std::size_t> link = read_link(element, "link");
      default_pair_count += robot_.links.size();
      if (default_pair_count > max_default_pairs)
        throw_at_element(element, format_text("the file exceeds the limit of {} pairs", max_default_pairs));
      for (std::size_t other = 0; link && other < robot_.links.size(); ++other) {
        if (other != *link) pairs.insert({std::min(*link, other), std::max(*link, other)});
      }
    }
    for (const Element& element : robot_element().children("enable_collisions")) {
      if (const std::optional<LinkPair> pair = read_pair(element)) pairs.erase(*pair);
    }
    for (const Element& element : robot_element().children("disable_collisions")) {
      if (const std::optional<LinkPair> pair = read_pair(element)) pairs.insert(*pair);
    }
    srdf_.ignored_pairs.assign_range(pairs);
  }

  void read_joint_value(const Element& element, JointValues& values) const {
    using enum Robot::Joint::Type;
    const std::string name = read_string(element, "name");
    const auto entry = joints_.find(name);
    if (entry == joints_.end()) {
      // Several values are the pose of the base, whose joint Pinocchio's files do not declare. Any other
      // unknown joint is an error once the pose is used.
      const std::string value_text = read_string(element, "value");
      TextScanner scanner(value_text);
      const double value = parse_number_or_nan(scanner.seek_token() ? scanner.read_token() : "");
      if (!scanner.seek_token() && !virtual_joints_.contains(name)) values[name] = value;
    } else if (entry->second->type == planar) {
      const glm::dvec3 pose = read_numbers<3>(element, "value");
      values.insert({{name + "/x", pose.x}, {name + "/y", pose.y}, {name + "/theta", pose.z}});
    } else if (entry->second->type == floating) {
      read_floating_pose(element, name, values);
    } else if (entry->second->driven) {
      values[name] = read_numbers<1>(element, "value").x;
    }
  }

  /// Converts a position and a quaternion to the variables of the floating joint `name`.
  void read_floating_pose(const Element& element, const std::string& name, JointValues& values) const {
    const auto [x, y, z, qx, qy, qz, qw] = read_number_array<7>(element, "value");
    const glm::dquat rotation(qw, qx, qy, qz);
    if (!std::isnormal(glm::dot(rotation, rotation)))
      throw_invalid_attribute(element, "value", "a position and a unit quaternion");
    // The roll is computed after removing the yaw, so it is consistent also at a pitch of 90 degrees.
    const glm::dmat3 m = glm::mat3_cast(glm::normalize(rotation));
    const double yaw = std::atan2(m[0][1], m[0][0]);
    const glm::dvec3 pitch_axis(-std::sin(yaw), std::cos(yaw), 0);
    values.insert({{name + "/x", x},
                   {name + "/y", y},
                   {name + "/z", z},
                   {name + "/roll", std::atan2(-glm::dot(pitch_axis, m[2]), glm::dot(pitch_axis, m[1]))},
                   {name + "/pitch", std::atan2(-m[0][2], std::hypot(m[0][0], m[0][1]))},
                   {name + "/yaw", yaw}});
  }

  const Robot& robot_;
  Srdf srdf_;
  std::map<std::string_view, std::size_t> link_indices_;
  std::map<std::string_view, const Robot::Joint*> joints_;
  std::set<std::string> virtual_joints_;
  std::set<std::string> unknown_links_;
};

}  // namespace
}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail;
using namespace detail::robot;

Srdf read_srdf(const std::filesystem::path& file, const Robot& robot) {
  return with_file_context(file, [&] { return SrdfReader(file, robot).read_document(); });
}

JointValues find_pose(const Srdf& srdf, std::string_view name) {
  if (!std::ranges::contains(srdf.poses, name, &Srdf::Pose::name)) {
    std::string names;
    for (const Srdf::Pose& pose : srdf.poses)
      names += (names.empty() ? "" : ", ") + quote_for_message(pose.name);
    throw_error("the SRDF has no pose named {}; its poses are {}", quote_for_message(name),
                names.empty() ? "none" : names);
  }
  JointValues values;
  for (const Srdf::Pose& pose : srdf.poses) {
    if (pose.name == name) values.insert_range(pose.values);
  }
  return values;
}

JointValues parse_pose(std::string_view text, const Srdf& srdf) {
  const bool is_name = !text.empty() && !text.contains('=') && !srdf.poses.empty();
  return is_name ? find_pose(srdf, text) : parse_joint_values(text);
}

std::string to_srdf(const Robot& robot, std::span<const IgnoredPair> ignored_pairs, const Srdf& base) {
  // In the order of the enumerators.
  constexpr std::array reason_names{"User", "Adjacent", "Always", "Default", "Never", "Never"};
  pugi::xml_document document;
  document.load_string(base.text.c_str(), pugi::parse_default | pugi::parse_comments);
  Element root = document.child("robot");
  if (root.empty()) {
    root = document.append_child("robot");
    root.append_attribute("name") = robot.name.c_str();
  }
  std::set<std::pair<std::size_t, std::size_t>> base_pairs;
  for (const auto& [first, second] : base.ignored_pairs) base_pairs.insert(std::minmax(first, second));
  for (const auto& [links, reason] : ignored_pairs) {
    const auto [first, second] = std::minmax(links.first, links.second);
    validate_range("IgnoredPair::links", second, Interval::right_open(0, robot.links.size()));
    if (base_pairs.contains({first, second})) continue;
    Element element = root.append_child("disable_collisions");
    element.append_attribute("link1") = robot.links[first].name.c_str();
    element.append_attribute("link2") = robot.links[second].name.c_str();
    element.append_attribute("reason") = reason_names.at(static_cast<std::size_t>(reason));
  }
  std::ostringstream stream;
  document.save(stream, "  ");
  return std::move(stream).str();
}

}  // namespace orrery
