// A third-person camera position that avoids walls. Units are metres, seconds and radians, and +y is up.
#pragma once

#include <orrery/physics/world.hpp>

namespace orrery {

/// Orbits a target. It moves in at once when a body comes between them, and moves back out gradually.
struct FollowCamera {
  /// The rotation about +y. At 0 the camera looks along -z.
  double yaw = 0;
  /// The angle by which it looks down.
  double pitch = 0.35;
  /// The distance from the target if nothing is in the way. It must be finite and not negative.
  double distance = 5;
  /// The clearance from every body, which must be positive. It should exceed the distance from the camera to
  /// a corner of its near plane.
  double radius = 0.2;
  /// The time constant with which it moves back out, in seconds. It must be finite and not negative.
  double recovery_time = 0.3;
  /// The time constant with which it follows the target's height, in seconds, so that it does not shake on
  /// stairs. It must be finite and not negative.
  double height_smoothing_time = 0.1;
  /// The layers of the bodies that it avoids.
  std::uint32_t mask = ~0U;
  /// The distance after the last `update`. Set it to infinity to skip the recovery and the smoothing, as
  /// after a teleport.
  double current_distance = std::numeric_limits<double>::infinity();
  /// The smoothed height of the target after the last `update`.
  std::optional<double> current_height{};

  /// Advances the camera by `seconds`, and returns its pose, whose -z axis points at `target`, at its
  /// smoothed height. The body `ignored`, usually the target's own, does not block it. Throws Error if a
  /// field or an argument is out of range.
  Transform update(const World& world, const glm::dvec3& target, double seconds, Body ignored = {});
};

}  // namespace orrery
