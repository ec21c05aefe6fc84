// Conservative rounding of a sphere to a floating-point type.
#pragma once

#include <orrery/core/error.hpp>
#include <orrery/geometry/sphere.hpp>

#include "geometry/numeric.hpp"

namespace orrery::detail::bounds {

/// Throws the Error for a result whose centre or radius overflows T.
template <class T>
[[noreturn]] void throw_sphere_overflow() {
  throw Error(std::is_same_v<T, float> ? "the sphere is too large for floats; use doubles"
                                       : "the sphere is too large for doubles");
}

/// Returns a sphere of T that encloses the sphere with centre `origin + offset` and the given `radius`. The
/// centre is passed as two terms so that the rounding error of their sum is measured too. The margin allows
/// for an error of a few roundings in each of `offset` and `radius`. Throws Error if the result overflows T.
template <class T>
BasicSphere<T> round_outward(const glm::dvec3& origin, const glm::dvec3& offset, double radius) {
  const glm::vec<3, T> center(origin + offset);
  const glm::dvec3 center_error = (glm::dvec3(center) - origin) - offset;
  double padded_radius = radius + (center_error == glm::dvec3(0) ? 0 : compute_robust_length(center_error));
  padded_radius += 16 * unit_roundoff<double> * std::max(padded_radius, max_abs(offset));
  // Among subnormals, rounding errors are absolute, and a radius of 0 may be one that underflowed.
  if (padded_radius < 1e-290) padded_radius += 4 * std::numeric_limits<double>::denorm_min();
  const T rounded_radius = round_up<T>(padded_radius);
  if (!(rounded_radius < infinity<T>)) throw_sphere_overflow<T>();
  return {center, rounded_radius};
}

}  // namespace orrery::detail::bounds
