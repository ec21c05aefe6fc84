// The limits on arguments to the physics API. They keep the solver's single-precision arithmetic from
// overflowing.
#pragma once

#include <orrery/geometry/transform.hpp>

#include "geometry/validate.hpp"

namespace orrery::detail::physics {

/// The valid range of each component of a position, in metres.
inline constexpr Interval coordinate_range = Interval::closed(-1e12, 1e12);
/// The valid range of each component of a linear velocity in m/s, or of an angular velocity in rad/s.
inline constexpr Interval velocity_range = Interval::closed(-1e7, 1e7);

/// The duration of a frame is clamped to this many seconds.
inline constexpr double max_frame_duration = 0.25;

/// Throws Error, naming the parameter `name`, unless each component of `position` is in `coordinate_range`.
inline void validate_position(const char* name, const glm::dvec3& position) {
  validate_components(name, position, coordinate_range, "m");
}

/// Throws Error unless `pose`, the parameter of that name, is valid for a body.
inline void validate_body_pose(const Transform& pose) {
  validate_position("pose.position", pose.position);
  validate_rotation("pose.rotation", pose.rotation);
  if (pose.scale != 1) throw_invalid_argument("pose.scale", "1 (scale the body's shape instead)", pose.scale);
}

}  // namespace orrery::detail::physics
