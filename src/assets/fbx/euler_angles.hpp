#pragma once

#include <glm/gtc/quaternion.hpp>

#include <array>
#include <complex>
#include <numbers>

namespace orrery::detail::assets::fbx {

/// The three axes in the order in which their rotations apply.
using RotationOrder = glm::ivec3;

inline constexpr RotationOrder xyz_order{0, 1, 2};

/// Returns the order for a value of the property RotationOrder.
inline RotationOrder to_rotation_order(double value) {
  static constexpr std::array<RotationOrder, 6> orders{
      {xyz_order, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  return value >= 0 && value < orders.size() ? orders[static_cast<std::size_t>(value)] : xyz_order;
}

inline glm::dquat euler_to_quaternion(const glm::dvec3& degrees, const RotationOrder& order = xyz_order) {
  glm::dquat rotation(1, 0, 0, 0);
  for (int i = 0; i < 3; ++i) {
    if (degrees[order[i]] != 0)
      rotation = glm::angleAxis(glm::radians(degrees[order[i]]), glm::dmat3(1)[order[i]]) * rotation;
  }
  return rotation;
}

/// The inverse of `euler_to_quaternion`.
inline glm::dvec3 quaternion_to_euler(const glm::dquat& rotation, const RotationOrder& order) {
  // Renaming the axes reduces any order to XYZ. An odd permutation is a reflection, and negates the angles.
  const double sign = (order[0] + 1) % 3 == order[1] ? 1 : -1;
  const glm::dvec3 axis = sign * glm::dvec3(rotation.x, rotation.y, rotation.z);
  const glm::dvec3 q(axis[order[0]], axis[order[1]], axis[order[2]]);
  // The arguments of these complex numbers are half the sum and half the difference of the first and last
  // angles. In gimbal lock one of them is zero, and the other still determines the rotation. Bernardes and
  // Viollet, "Quaternion to Euler angles conversion: a direct, general and computationally efficient method",
  // 2022.
  std::complex sum(rotation.w - q.y, q.x + q.z);
  std::complex difference(rotation.w + q.y, q.x - q.z);
  const double middle = 2 * std::atan2(std::abs(difference), std::abs(sum)) - std::numbers::pi / 2;
  // In gimbal lock, the last angle is chosen to be 0.
  constexpr double max_rounding_error = 1e-12;
  if (std::abs(sum) < max_rounding_error) sum = difference;
  if (std::abs(difference) < max_rounding_error) difference = sum;
  const glm::dvec3 radians(std::arg(sum * difference), middle, std::arg(sum * std::conj(difference)));
  glm::dvec3 degrees(0);
  for (int i = 0; i < 3; ++i) degrees[order[i]] = sign * glm::degrees(radians[i]);
  return degrees;
}

}  // namespace orrery::detail::assets::fbx
