#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

namespace orrery {

/// A local-to-world transform: a uniform scale, then a rotation, then a translation.
///
/// It uses doubles so that small shapes keep their precision far from the origin. GLM's float types convert
/// implicitly to its fields.
struct Transform {
  /// The world-space position of the local origin.
  glm::dvec3 position{0};
  /// Any nonzero quaternion; it is normalised on use. GLM's constructor takes w first.
  glm::dquat rotation{1, 0, 0, 0};
  /// The uniform scale factor, which must be positive.
  double scale = 1;

  /// Returns the world-space position of the local-space `point`.
  [[nodiscard]] glm::dvec3 operator()(const glm::dvec3& point) const {
    return position + glm::normalize(rotation) * (scale * point);
  }
};

}  // namespace orrery
