#pragma once

#include <orrery/scene/scene.hpp>

#include "geometry/numeric.hpp"

namespace orrery::detail::scene {

/// An affine transform that occupies one cache line. The translation is in double precision, so that objects
/// far from the origin stay accurate.
struct alignas(64) Affine {
  glm::dvec3 position{0};
  glm::mat3 linear{1};
  /// An upper bound on the spectral norm of `linear`, with the sign of its determinant.
  float signed_max_scale = 1;

  [[nodiscard]] glm::dvec3 transform_point(const glm::dvec3& point) const {
    return position + glm::dmat3(linear) * point;
  }
  /// Returns the three rows, with the translation relative to `origin`.
  [[nodiscard]] glm::mat3x4 to_rows(const glm::dvec3& origin) const {
    const glm::vec3 translation = position - origin;
    return {{linear[0].x, linear[1].x, linear[2].x, translation.x},
            {linear[0].y, linear[1].y, linear[2].y, translation.y},
            {linear[0].z, linear[1].z, linear[2].z, translation.z}};
  }

  friend bool operator==(const Affine&, const Affine&) = default;
};

/// Computes `signed_max_scale` for `linear`. It is NaN if `linear` is not finite.
Affine make_affine(const glm::dvec3& position, const glm::mat3& linear);

/// Throws Error unless `transform` is affine and within the range of float.
Affine to_affine(const glm::dmat4& transform);

/// Returns the sum of the magnitudes of the components of `v`. Unlike `glm::abs`, it has no branches.
template <class T>
T l1_norm(const glm::vec<3, T>& v) {
  return std::abs(v.x) + std::abs(v.y) + std::abs(v.z);
}

/// Whether every component of `a` and `b` is finite as a float. One test of their sum decides most cases.
inline bool are_within_float_range(const glm::dvec3& a, const glm::dvec3& b) {
  return l1_norm(a) + l1_norm(b) < 1e38 || (is_finite(glm::vec3(a)) && is_finite(glm::vec3(b)));
}

/// Throws Error for the first invalid field of `pose`, which must have one.
[[noreturn, gnu::cold]] void throw_invalid_pose(const Pose& pose);

/// Throws Error unless the rotation of `pose` can be normalised, and its position and scale are within the
/// range of float.
[[gnu::always_inline]] inline Affine to_affine(const Pose& pose) {
  const glm::vec3 scale = pose.scale;
  // The rotation matrix of a quaternion (x, y, z, w) of any length. Dividing by the squared norm in `s`
  // normalises it without a square root.
  const auto& [x, y, z, w] = std::array{pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
  const double s = 2 / (x * x + y * y + z * z + w * w);
  if (!(s > 0 && s < infinity<double>) || !are_within_float_range(pose.position, pose.scale))
    throw_invalid_pose(pose);
  const glm::mat3 linear(
      glm::vec3(1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)) * scale.x,
      glm::vec3(s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)) * scale.y,
      glm::vec3(s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)) * scale.z);
  return {pose.position, linear, std::copysign(max_abs(scale), scale.x * scale.y * scale.z)};
}

}  // namespace orrery::detail::scene
