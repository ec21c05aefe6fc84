// Rigid-body handles and creation options. Units are metres, kilograms, seconds and radians.
#pragma once

#include <orrery/collision/broad_phase.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/geometry/transform.hpp>

namespace orrery {

/// Identifies a rigid body in a World.
using Body = BasicHandle<struct BodyTag>;

/// Selects what moves a body.
enum class BodyType : std::uint8_t {
  /// Has a finite mass, and is moved by gravity, forces, contacts and joints.
  dynamic,
  /// Has an infinite mass, and moves at the velocities that the caller sets. It pushes dynamic bodies.
  kinematic,
  /// A static body: it has an infinite mass and no velocity. Only `World::set_pose` moves it.
  fixed,
};

/// The initial state and the material of a body, for `World::add`. Vectors are in world space.
struct BodyOptions {
  /// Whether the body is dynamic, kinematic or static.
  BodyType type = BodyType::dynamic;
  /// The position of the collider's origin, in metres. Each component must be in [-1e12, 1e12].
  glm::dvec3 position{0};
  /// The rotation about the collider's origin. It must be finite and nonzero, and is normalised.
  glm::dquat rotation{1, 0, 0, 0};
  /// The linear velocity in m/s of a dynamic body's centre of mass, or of a kinematic body's origin. Each
  /// component must be in [-1e7, 1e7], and 0 for a static body.
  glm::dvec3 velocity{0};
  /// The angular velocity in rad/s. Each component must be in [-1e7, 1e7], and 0 for a static body.
  glm::dvec3 angular_velocity{0};

  /// The density of a dynamic body in kg/m^3, used unless `mass` is set. Its product with the collider's
  /// volume must be in [1e-12, 1e15] kg.
  double density = 1000;
  /// The mass of a dynamic body, in [1e-12, 1e15] kg. If set, it overrides `density`.
  std::optional<double> mass{};
  /// The Coulomb friction coefficient, in [0, 1e6]. A contact uses the geometric mean of its two bodies'
  /// values.
  float friction = 0.5F;
  /// The coefficient of restitution, in [0, 1]: the separation speed after an impact, divided by the approach
  /// speed. A contact uses the larger of its two bodies' values.
  float restitution = 0;
  /// The rolling resistance coefficient, in [0, 1e6]. A contact resists rolling and twisting with a torque of
  /// up to `rolling_resistance * normal_force * radius`, where `radius` is the smaller body's bounding
  /// radius. It uses the larger of its two bodies' values.
  float rolling_resistance = 0;
  /// The linear damping rate of a dynamic body, in [0, 1e6] 1/s: `velocity *= exp(-damping * time_step)`.
  float damping = 0;
  /// The angular damping rate of a dynamic body, in [0, 1e6] 1/s:
  /// `angular_velocity *= exp(-angular_damping * time_step)`.
  float angular_damping = 0;
  /// Multiplies the world's gravity for a dynamic body. It must be in [-1e6, 1e6].
  float gravity_scale = 1;

  /// The body's collision layers, and the mask of the layers that it collides with.
  Filter filter{};
  /// Makes the body a sensor, which has no collision response and reports the dynamic and kinematic bodies
  /// that overlap it. Sensors do not detect each other.
  bool sensor = false;

  /// The world axes along which a dynamic body's centre of mass cannot move. Those components of its velocity
  /// are always 0.
  glm::bvec3 lock_translation{false};
  /// The world axes about which a dynamic body cannot rotate. Those components of its angular velocity are
  /// always 0. Lock z translation with x and y rotation to keep a body in a plane.
  glm::bvec3 lock_rotation{false};
};

}  // namespace orrery
