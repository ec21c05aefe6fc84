#pragma once

#include "physics/body_store.hpp"
#include "physics/mass.hpp"

namespace orrery::detail::physics {

/// An inertia tensor in diagonal form.
struct PrincipalInertia {
  /// The rotation from the principal axes to world space.
  glm::dquat axes;
  /// The square root of the moment about each of those axes.
  glm::dvec3 sqrt_moments;
};

/// Returns the inertia of a body with `rotation` and `sqrt_inertia` for rotation about the world axes on
/// which `rotation_mask` is 1. Each other world axis is the principal axis with the same index, and has an
/// arbitrary moment.
inline PrincipalInertia compute_locked_inertia(const glm::dquat& rotation, const glm::dvec3& sqrt_inertia,
                                               const glm::vec3& rotation_mask) {
  if (rotation_mask == glm::vec3(1)) return {rotation, sqrt_inertia};
  glm::dmat3 root = glm::mat3_cast(rotation);
  for (int axis = 0; axis < 3; ++axis) root[axis] *= sqrt_inertia[axis];
  glm::dmat3 inertia = root * glm::transpose(root);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      inertia[column][row] *= row == column ? 1 : rotation_mask[row] * rotation_mask[column];
  }
  const glm::dmat3 axes = compute_principal_axes(inertia);
  const glm::dmat3 diagonal = glm::transpose(axes) * inertia * axes;
  return {glm::quat_cast(axes), glm::sqrt(glm::dvec3(diagonal[0][0], diagonal[1][1], diagonal[2][2]))};
}

/// Returns the change in the angular velocity of a dynamic body for a world-space `angular_impulse`.
inline glm::dvec3 apply_inverse_inertia(const BodyRecord& record, const glm::dvec3& angular_impulse) {
  const auto [axes, sqrt_moments] =
      compute_locked_inertia(record.rotation, record.sqrt_inertia, record.rotation_mask);
  return axes * (glm::dvec3(record.rotation_mask) * (glm::conjugate(axes) * angular_impulse) /
                 (sqrt_moments * sqrt_moments));
}

}  // namespace orrery::detail::physics
