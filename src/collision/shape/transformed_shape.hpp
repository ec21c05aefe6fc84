// Transforms between a shape's normalised coordinates, the frame of a query, and world space.
#pragma once

#include <orrery/collision/shape.hpp>

#include "geometry/numeric.hpp"

namespace orrery::detail::collision {

/// A similarity transform in matrix form: a uniform scale, then a rotation, then a translation.
struct Similarity {
  glm::dmat3 rotation{1};
  glm::dvec3 translation{0};
  double scale = 1;

  [[nodiscard]] glm::dvec3 operator()(const glm::dvec3& point) const {
    return rotation * (scale * point) + translation;
  }
  [[nodiscard]] glm::dvec3 apply_inverse(const glm::dvec3& point) const {
    return (point - translation) * rotation * (1 / scale);
  }
};

/// An instance of a shape: its data, and the transform from its normalised coordinates to world space.
struct TransformedShape {
  const ShapeData* data;
  Similarity to_world;
  /// False if the rotation is the identity, as it usually is for static scenery. Skipping the rotation saves
  /// about 10% of a short query.
  bool is_rotated;

  /// Throws Error if `shape` has been moved from, or if `transform` is invalid.
  [[gnu::always_inline]] TransformedShape(const Shape& shape, const Transform& transform)
      : data(shape.data_.get()),
        is_rotated(transform.rotation.x != 0 || transform.rotation.y != 0 || transform.rotation.z != 0) {
    const glm::dquat& q = transform.rotation;
    const double norm_squared = glm::dot(q, q);
    to_world.scale = transform.scale * shape.unit_length_;
    to_world.translation = transform.scale * shape.origin_;
    if (is_rotated) {
      // The rotation matrix of a quaternion q of any length, with s = 2 / |q|^2.
      const double s = 2 / norm_squared;
      to_world.rotation = {
          1 - s * (q.y * q.y + q.z * q.z), s * (q.x * q.y + q.w * q.z),     s * (q.x * q.z - q.w * q.y),
          s * (q.x * q.y - q.w * q.z),     1 - s * (q.x * q.x + q.z * q.z), s * (q.y * q.z + q.w * q.x),
          s * (q.x * q.z + q.w * q.y),     s * (q.y * q.z - q.w * q.x),     1 - s * (q.x * q.x + q.y * q.y)};
      to_world.translation = to_world.rotation * to_world.translation;
    }
    to_world.translation += transform.position;
    if (data == nullptr || !std::isnormal(norm_squared) ||
        !(to_world.scale > 0 && std::isnormal(to_world.scale)) || !is_finite(to_world.translation)) {
      throw_invalid_transform(data, transform);
    }
  }

 private:
  /// Determines which of the constructor's checks failed, and throws Error with the matching message.
  [[noreturn]] static void throw_invalid_transform(const ShapeData* data, const Transform& transform);
};

}  // namespace orrery::detail::collision
