// A body with one degree of freedom, for the tests of springs, motors and limits.
#pragma once

#include "physics/property_fixture.hpp"

namespace orrery::test {

/// Returns the angle in radians of the rotation from `a` to `b`.
inline double compute_rotation_angle(const glm::dquat& a, const glm::dquat& b = {1, 0, 0, 0}) {
  const glm::dquat relative = b * glm::conjugate(a);
  return 2 * std::atan2(std::hypot(relative.x, relative.y, relative.z), std::abs(relative.w));
}

/// A cube without gravity, joined at its centre to the world. Trials cycle through `types`. The coordinate is
/// the cube's rotation about, or translation along, a random axis.
struct JointRig {
  JointRig(Trial& trial, std::initializer_list<JointOptions::Type> types)
      : world(trial.world),
        axis(trial.random.direction()),
        type(std::data(types)[trial.index % types.size()]) {
    world.set_gravity({0, 0, 0});
    body = world.add(Shape::box(glm::dvec3(trial.size)), {});
    unit = is_angular() ? 1 : trial.size;
    inertia = world.mass(body) * (is_angular() ? trial.size * trial.size / 6 : 1);
    origin = type == JointOptions::Type::distance ? 20 * trial.size : 0;
  }

  [[nodiscard]] bool is_angular() const {
    return type == JointOptions::Type::hinge || type == JointOptions::Type::ball;
  }
  /// Creates the joint. It ignores the type, the anchors and the axis in `options`.
  void create_joint(JointOptions options) {
    options.type = type;
    options.anchor = -origin * axis;
    options.axis = axis;
    joint = world.join({}, body, options);
  }
  /// Returns the change of the coordinate since creation.
  [[nodiscard]] double get_displacement() const {
    if (type != JointOptions::Type::ball) return world.joint_position(joint) - origin;
    const glm::dquat rotation = world.pose(body).rotation;
    return 2 * std::atan(glm::dot(glm::dvec3(rotation.x, rotation.y, rotation.z), axis) / rotation.w);
  }
  [[nodiscard]] double get_speed() const {
    return glm::dot(axis, is_angular() ? world.angular_velocity(body) : world.velocity(body));
  }
  void set_speed(double speed) const {
    if (is_angular())
      world.set_angular_velocity(body, speed * axis);
    else
      world.set_velocity(body, speed * axis);
  }
  /// Steps for `seconds` with a constant force or torque `load` on the coordinate.
  void simulate_with_load(double load, double seconds) const {
    for (int step = 0; step < std::lround(seconds / world.settings().step); ++step) {
      if (is_angular())
        world.add_torque(body, load * axis);
      else
        world.add_force(body, load * axis);
      world.step();
    }
  }

  World& world;
  glm::dvec3 axis;
  JointOptions::Type type;
  Body body;
  Joint joint;
  /// A typical displacement: 1 rad, or the cube's width.
  double unit = 0;
  /// The mass or the moment of inertia.
  double inertia = 0;
  /// The coordinate at creation.
  double origin = 0;
};

}  // namespace orrery::test
