// Small numerical helpers that the layers share.
#pragma once

#include <glm/glm.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace orrery::detail {

template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

/// The largest relative error of one rounded operation.
template <class T>
inline constexpr T unit_roundoff = std::numeric_limits<T>::epsilon() / 2;

/// Whether no component of `v` is infinite or NaN.
template <glm::length_t N, class T, glm::qualifier Q>
bool is_finite(const glm::vec<N, T, Q>& v) {
  return glm::dot(v - v, v - v) == 0;  // NOLINT(misc-redundant-expression): infinity minus itself is NaN
}

/// Whether no element of `matrix` is infinite or NaN.
template <glm::length_t C, glm::length_t R, class T>
bool is_finite(const glm::mat<C, R, T>& matrix) {
  for (int column = 0; column < C; ++column) {
    if (!is_finite(matrix[column])) return false;
  }
  return true;
}

/// Whether the last row of `matrix` is (0, 0, 0, 1).
template <class T>
bool is_affine(const glm::mat<4, 4, T>& matrix) {
  return matrix[0].w == 0 && matrix[1].w == 0 && matrix[2].w == 0 && matrix[3].w == 1;
}

/// Applies the affine transform `matrix` to `point`.
inline glm::dvec3 transform_point(const glm::dmat4& matrix, const glm::dvec3& point) {
  return glm::dvec3(matrix[0]) * point.x + glm::dvec3(matrix[1]) * point.y + glm::dvec3(matrix[2]) * point.z +
         glm::dvec3(matrix[3]);
}

template <class T, glm::qualifier Q>
T max_component(const glm::vec<3, T, Q>& v) {
  return std::max(std::max(v.x, v.y), v.z);
}

template <class T, glm::qualifier Q>
T min_component(const glm::vec<3, T, Q>& v) {
  return std::min(std::min(v.x, v.y), v.z);
}

/// Returns the largest absolute value among the components of `v`.
template <class T, glm::qualifier Q>
T max_abs(const glm::vec<3, T, Q>& v) {
  return std::max(std::max(std::abs(v.x), std::abs(v.y)), std::abs(v.z));
}

/// Returns the squared length of `v`.
template <class T>
T length2(const glm::vec<3, T>& v) {
  return glm::dot(v, v);
}

/// Returns a unit vector perpendicular to `v`, which must be nonzero.
inline glm::dvec3 perpendicular(const glm::dvec3& v) {
  return glm::normalize(std::abs(v.x) > std::abs(v.z) ? glm::dvec3(-v.y, v.x, 0) : glm::dvec3(0, -v.z, v.y));
}

/// Returns the power of two that scales `magnitude` into [1, 2), clamped to at most 2^1023. Multiplying by it
/// is exact. `magnitude` must be positive and finite.
inline double compute_unit_scale(double magnitude) {
  return std::ldexp(1.0, std::min(-std::ilogb(magnitude), 1023));
}

/// Returns the length of `v` to within three roundings, even if its square would overflow or underflow.
inline double compute_robust_length(const glm::dvec3& v) {
  const double length_squared = length2(v);
  if (length_squared > 1e-280 && length_squared < 1e280) return std::sqrt(length_squared);
  const double magnitude = max_abs(v);
  if (!(magnitude > 0 && magnitude < infinity<double>) || std::isnan(length_squared)) return length_squared;
  const double scale = compute_unit_scale(magnitude);
  return glm::length(v * scale) / scale;
}

/// Returns the smallest T that is not less than `value`, which must be non-negative.
template <class T>
T round_up(double value) {
  if constexpr (std::is_same_v<T, double>) {
    return value;
  } else {
    const auto nearest = static_cast<float>(value);
    // Incrementing the bit pattern of a non-negative float gives the next float up.
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(nearest) + (nearest < value ? 1U : 0U));
  }
}

}  // namespace orrery::detail
