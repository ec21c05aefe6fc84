// Conversions between quaternions and rotation vectors, whose length is an angle in radians.
#pragma once

#include "geometry/numeric.hpp"

#include <glm/gtc/quaternion.hpp>

namespace orrery::detail::physics {

/// Returns the rotation about `rotation_vector` by its length. Small angles use a Taylor series.
inline glm::dquat to_quaternion(const glm::dvec3& rotation_vector) {
  const double half_angle2 = length2(rotation_vector) / 4;
  if (half_angle2 < 1e-4)
    return {1 - half_angle2 / 2 * (1 - half_angle2 / 12),
            rotation_vector * (0.5 - half_angle2 / 12 * (1 - half_angle2 / 20))};
  const double half_angle = std::sqrt(half_angle2);
  return {std::cos(half_angle), rotation_vector * (std::sin(half_angle) / (2 * half_angle))};
}

/// Returns twice the vector part of the unit quaternion `rotation`, for the shorter arc. That is its rotation
/// vector to second order.
template <class T>
glm::vec<3, T> to_small_rotation_vector(const glm::qua<T>& rotation) {
  return std::copysign(T{2}, rotation.w) * glm::vec<3, T>(rotation.x, rotation.y, rotation.z);
}

/// Returns the rotation vector of the unit quaternion `rotation`, for the shorter arc.
inline glm::dvec3 to_rotation_vector(const glm::dquat& rotation) {
  const glm::dvec3 axis = to_small_rotation_vector(rotation);
  const double sin_half_angle = glm::length(axis) / 2;
  if (sin_half_angle < 1e-12) return axis;
  return axis * (std::atan2(sin_half_angle, std::abs(rotation.w)) / sin_half_angle);
}

}  // namespace orrery::detail::physics
