// Joint handles and creation options.
//
// A hinge, a prismatic joint and a distance joint each have one coordinate, `World::joint_position`: an angle
// in radians for a hinge, and a length in metres for the others. Limits, motors and springs act on it.
#pragma once

#include <orrery/core/handle.hpp>
#include <orrery/physics/body.hpp>

#include <limits>

namespace orrery {

/// Identifies a joint in a World.
using Joint = BasicHandle<struct JointTag>;

/// Drives the coordinate of a joint at a speed, or to a position.
struct Motor {
  /// The target rate of the coordinate, in [-1e7, 1e7] rad/s or m/s. If `target` is set, the magnitude of
  /// `speed` limits that rate instead, and 0 sets no limit.
  double speed = 0;
  /// The maximum torque in N m or, for a prismatic or a distance joint, the maximum force in N. It must not
  /// be negative, and 0 disables the motor. With a `speed` of 0 and no `target`, the motor acts as joint
  /// friction, which is the only motor that a ball joint can have.
  double max_torque = 0;
  /// The coordinate to move to and hold, in [-1e12, 1e12] rad or m.
  std::optional<double> target{};
};

/// A spring and a damper on the coordinate `x` of a joint. They apply the force or the torque
/// `-stiffness * (x - rest_position) - damping * dx/dt`. On a ball joint, `x` is the rotation from the
/// orientation at creation.
struct Spring {
  /// The stiffness, in [0, 1e18] N/m or N m/rad. A mass `m` oscillates at `sqrt(stiffness / m)` rad/s.
  double stiffness = 0;
  /// The damping coefficient, in [0, 1e18] N s/m or N m s/rad. `2 * sqrt(stiffness * m)` damps a mass `m`
  /// critically.
  double damping = 0;
  /// The coordinate at which the spring applies no force, in [-1e12, 1e12] rad or m. The default is the
  /// coordinate at creation. It must be unset for a ball joint.
  std::optional<double> rest_position{};
};

/// The load that a joint applies to its second body, in world space. The first body receives the opposite.
struct JointForce {
  /// The force at the second body's anchor, in N.
  glm::dvec3 force{0};
  /// The torque about that anchor, in N m.
  glm::dvec3 torque{0};
};

/// The definition of a joint, for `World::join`. The anchors and the axis are in world space, with the bodies
/// at their poses at the time of that call.
struct JointOptions {
  /// The kinds of constraint between two bodies.
  enum class Type : std::uint8_t {
    /// Keeps `anchor` coincident on both bodies, and allows rotation within `swing_limit` and `twist_limits`.
    ball,
    /// Keeps `anchor` coincident on both bodies, and allows relative rotation only about `axis`.
    hinge,
    /// Constrains the distance from `anchor` on the first body to `other_anchor` on the second.
    distance,
    /// Allows no relative motion: a weld joint.
    fixed,
    /// Allows relative translation along `axis`, which turns with the first body, and no relative rotation.
    prismatic,
  };

  /// The kind of constraint.
  Type type = Type::ball;
  /// The pivot point or, for a distance joint, the end point on the first body. Each component must be in
  /// [-1e12, 1e12] m.
  glm::dvec3 anchor{0};
  /// A distance joint's end point on the second body. Each component must be in [-1e12, 1e12] m.
  glm::dvec3 other_anchor{0};
  /// The axis of a hinge or a prismatic joint, or a ball joint's twist axis, which is normalised. It must be
  /// nonzero, and each component must be in [-1e12, 1e12].
  glm::dvec3 axis{0, 1, 0};
  /// The range `{lower, upper}` of the coordinate of a hinge, a prismatic joint or a distance joint.
  ///
  /// - The coordinate of a hinge or a prismatic joint is 0 at creation. Its limits must be in [-1e12, 1e12],
  ///   so a hinge can have several turns. The default is no limit.
  /// - A distance joint's limits must be in [0, 1e12] m; a rope is `{0, length}`. The default is its
  ///   initial length, or no limit if the joint is created with a spring or a motor.
  std::optional<glm::dvec2> limits{};
  /// The joint's motor. A fixed joint cannot have one.
  Motor motor{};
  /// Whether the two joined bodies collide with each other.
  bool collide = false;
  /// The joint's spring. A fixed joint cannot have one.
  Spring spring{};
  /// For a ball joint, the largest angle between the two bodies' copies of `axis`: the half angle of a cone,
  /// in [0, pi] rad. The default is no limit.
  std::optional<double> swing_limit{};
  /// For a ball joint, the range `{lower, upper}` of the second body's rotation about `axis`, in [-pi, pi]
  /// rad. The default is no limit.
  std::optional<glm::dvec2> twist_limits{};
  /// The joint is removed after a step in which the length of `JointForce::force` exceeds this positive
  /// number of newtons.
  double break_force = std::numeric_limits<double>::infinity();
  /// The joint is removed after a step in which the length of `JointForce::torque` exceeds this positive
  /// number of newton metres.
  double break_torque = std::numeric_limits<double>::infinity();
};

}  // namespace orrery
