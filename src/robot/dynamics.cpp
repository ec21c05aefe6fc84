#include "robot/dynamics.hpp"

#include "robot/urdf_document.hpp"

#include <algorithm>

namespace orrery::detail::robot {
namespace {

Inertial read_inertial(const UrdfDocument& document, const Element& element) {
  const auto read_moment = [&](const char* attribute) {
    return document.read_numbers<1>(element.child("inertia"), attribute, 0).x;
  };
  const glm::dmat3 inertia(read_moment("ixx"), read_moment("ixy"), read_moment("ixz"),  //
                           read_moment("ixy"), read_moment("iyy"), read_moment("iyz"),  //
                           read_moment("ixz"), read_moment("iyz"), read_moment("izz"));
  const double mass = document.read_numbers<1>(element.child("mass"), "value", 0).x;
  if (mass < 0) document.throw_invalid_attribute(element.child("mass"), "value", "at least 0 kg");
  const glm::dmat4 origin = document.read_origin(element);
  const glm::dmat3 rotation(origin);
  return {mass, origin[3], rotation * inertia * glm::transpose(rotation)};
}

/// Returns the collision shapes of the `<link>` element `link`, or none if one of them is a mesh.
std::vector<PrimitiveShape> read_primitives(const UrdfDocument& document, const Element& link) {
  using enum PrimitiveShape::Type;
  std::vector<PrimitiveShape> primitives;
  for (const Element& collision : link.children("collision")) {
    const Element shape = document.find_shape(collision);
    const std::string_view type = shape.name();
    if (type == "mesh") return {};
    const glm::dmat4 origin = document.read_origin(collision);
    if (type == "box") {
      primitives.push_back({box, origin, document.read_dimensions<3>(shape, "size") / 2.0});
      continue;
    }
    const double radius = document.read_dimensions<1>(shape, "radius").x;
    if (type == "sphere") {
      primitives.push_back({sphere, origin, {radius, 0, 0}});
    } else {
      const double length = document.read_dimensions<1>(shape, "length").x;
      primitives.push_back({type == "cylinder" ? cylinder : capsule, origin, {radius, length / 2, 0}});
    }
  }
  return primitives;
}

JointDynamics read_joint_dynamics(const UrdfDocument& document, const Element& joint) {
  const Element dynamics = joint.child("dynamics");
  return {document.read_numbers<1>(dynamics, "damping", 0).x,
          document.read_numbers<1>(dynamics, "friction", 0).x};
}

/// Returns the child of `root` with the tag `tag` and the name of each of `items`, in order.
template <class Item>
std::vector<Element> find_named_elements(const Element& root, const char* tag,
                                         const std::vector<Item>& items) {
  std::map<std::string_view, Element> elements_by_name;
  for (const Element& element : root.children(tag))
    elements_by_name[element.attribute("name").value()] = element;
  std::vector<Element> elements;
  for (const Item& item : items) {
    if (elements.emplace_back(elements_by_name[item.name]).empty())
      throw_error("Robot::urdf has no <{}> named {}", tag, quote_for_message(item.name));
  }
  return elements;
}

}  // namespace

RobotDynamics read_dynamics(const Robot& robot) {
  const UrdfDocument document(robot.urdf);
  const Element root = document.robot_element();
  RobotDynamics dynamics;
  for (const Element& element : find_named_elements(root, "link", robot.links)) {
    const bool is_visual = robot.links[dynamics.links.size()].visual;
    LinkDynamics& link = dynamics.links.emplace_back();
    if (!element.child("inertial").empty())
      link.inertial = read_inertial(document, element.child("inertial"));
    if (!is_visual) link.primitives = read_primitives(document, element);
  }
  for (const Element& element : find_named_elements(root, "joint", robot.joints))
    dynamics.joints.push_back(read_joint_dynamics(document, element));
  return dynamics;
}

}  // namespace orrery::detail::robot
