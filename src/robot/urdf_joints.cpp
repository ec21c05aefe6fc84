#include "robot/urdf_joints.hpp"

#include "geometry/numeric.hpp"

#include <array>
#include <set>
#include <utility>

namespace orrery::detail::robot {
namespace {

using LinkIndices = std::map<std::string_view, std::size_t>;

/// Returns the index of the link that the `<parent>` or `<child>` of `joint` names, as selected by `tag`.
std::size_t read_link_index(const UrdfDocument& document, const LinkIndices& link_indices,
                            const Element& joint, const char* tag) {
  const std::string_view name = joint.child(tag).attribute("link").value();
  const auto entry = link_indices.find(name);
  if (entry == link_indices.end()) {
    document.throw_at_element(
        joint, format_text("the joint's <{}> names the unknown link {}", tag, quote_for_message(name)));
  }
  return entry->second;
}

Robot::Joint::Type read_joint_type(const UrdfDocument& document, const Element& joint) {
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 6> names{"fixed",     "revolute", "continuous",
                                                  "prismatic", "planar",   "floating"};
  const auto index = std::ranges::find(names, document.read_string(joint, "type")) - names.begin();
  if (index == std::ssize(names)) {
    document.throw_invalid_attribute(joint, "type",
                                     "fixed, revolute, continuous, prismatic, planar or floating");
  }
  return static_cast<Robot::Joint::Type>(index);
}

glm::dvec3 read_axis(const UrdfDocument& document, const Element& axis) {
  if (axis.attribute("xyz").empty()) return {1, 0, 0};
  const glm::dvec3 direction = document.read_numbers<3>(axis, "xyz");
  if (!std::isnormal(length2(direction))) document.throw_invalid_attribute(axis, "xyz", "a unit vector");
  return glm::normalize(direction);
}

Robot::Joint::Limits read_limits(const UrdfDocument& document, const Element& limit, bool has_range) {
  const auto read_limit = [&](const char* attribute, double default_value) {
    const std::string_view text = limit.attribute(attribute).value();
    if (const double value = parse_number_or_nan(text); std::isinf(value)) return value;
    return document.read_numbers<1>(limit, attribute, default_value).x;
  };
  const auto read_magnitude = [&](const char* attribute) {
    return std::abs(read_limit(attribute, infinity<double>));
  };
  Robot::Joint::Limits limits{.velocity = read_magnitude("velocity"),
                              .effort = read_magnitude("effort"),
                              .acceleration = read_magnitude("acceleration"),
                              .jerk = read_magnitude("jerk")};
  // In a <limit> element, urdfdom defaults both ends of the range to 0.
  if (has_range && !limit.empty()) {
    limits.lower = read_limit("lower", 0);
    limits.upper = read_limit("upper", 0);
  }
  return limits;
}

Robot::Joint read_joint(const UrdfDocument& document, const LinkIndices& link_indices,
                        const Element& element) {
  using enum Robot::Joint::Type;
  Robot::Joint joint{.name = document.read_string(element, "name"),
                     .parent = read_link_index(document, link_indices, element, "parent"),
                     .child = read_link_index(document, link_indices, element, "child"),
                     .origin = document.read_origin(element),
                     .type = read_joint_type(document, element)};
  joint.fixed = joint.type == fixed;
  if (joint.type == fixed || joint.type == floating) return joint;
  joint.axis = read_axis(document, element.child("axis"));
  if (joint.type == planar) return joint;
  joint.limits = read_limits(document, element.child("limit"), joint.type != continuous);
  joint.rest = std::min(std::max(0.0, joint.limits.lower), joint.limits.upper);
  if (const Element mimic = element.child("mimic"); !mimic.empty()) {
    joint.mimic = {document.read_string(mimic, "joint"), document.read_numbers<1>(mimic, "multiplier", 1).x,
                   document.read_numbers<1>(mimic, "offset", 0).x};
  }
  joint.driven = !joint.mimic;
  return joint;
}

}  // namespace

std::vector<Robot::Joint> read_joints(const UrdfDocument& document, std::span<const Robot::Link> links) {
  LinkIndices link_indices;
  for (const Robot::Link& link : links) link_indices.emplace(link.name, link_indices.size());
  std::vector<std::vector<Robot::Joint>> joints_by_parent(links.size());
  std::vector<bool> has_parent(links.size());
  std::set<std::string> joint_names;
  for (const Element& element : document.robot_element().children("joint")) {
    Robot::Joint joint = read_joint(document, link_indices, element);
    joint.file_index = joint_names.size();
    if (!joint_names.insert(joint.name).second)
      document.throw_at_element(element, "two joints are named " + quote_for_message(joint.name));
    if (has_parent[joint.child]) {
      document.throw_at_element(
          element, format_text("the link {} has two parents", quote_for_message(links[joint.child].name)));
    }
    has_parent[joint.child] = true;
    joints_by_parent[joint.parent].push_back(joint);
  }

  // `joints` is also the queue of the breadth-first search.
  std::vector<Robot::Joint> joints;
  for (std::size_t link_index = 0; link_index < links.size(); ++link_index) {
    if (!has_parent[link_index]) joints.append_range(joints_by_parent[link_index]);
  }
  for (std::size_t queue_index = 0; queue_index < joints.size();)
    joints.append_range(joints_by_parent[joints[queue_index++].child]);
  // The joints of a cycle are unreachable from every root link.
  if (std::cmp_not_equal(joints.size(), std::ranges::count(has_parent, true)))
    document.throw_at_element(document.robot_element(), "the joints form a cycle");
  return joints;
}

}  // namespace orrery::detail::robot
