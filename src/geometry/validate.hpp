// Validation of vector and geometric arguments, with the messages of core/validate.hpp.
#pragma once

#include <orrery/geometry/ray.hpp>
#include <orrery/geometry/sphere.hpp>

#include "core/validate.hpp"
#include "geometry/numeric.hpp"

#include <glm/gtc/quaternion.hpp>

namespace orrery::detail {

/// Returns "(x, y, ...)". A std::formatter for GLM's types could collide with one in the user's program.
template <glm::length_t N, class T, glm::qualifier Q>
[[gnu::cold]] std::string format_vector(const glm::vec<N, T, Q>& vector) {
  std::string text;
  for (glm::length_t i = 0; i < N; ++i) text += format_text("{}{}", i == 0 ? "(" : ", ", vector[i]);
  return text + ')';
}

/// Returns "(x, y, z, w)".
[[gnu::cold]] inline std::string format_quaternion(const glm::dquat& rotation) {
  return format_vector(glm::dvec4(rotation.x, rotation.y, rotation.z, rotation.w));
}

/// Throws Error with the message "<name> must be <requirement>, got (x, y, ...)".
template <glm::length_t N, class T, glm::qualifier Q>
[[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_vector(const char* name,
                                                                 std::string_view requirement,
                                                                 glm::vec<N, T, Q> vector) {
  throw_invalid_argument(name, requirement, format_vector(vector));
}

/// Throws Error if a component of `vector` is infinite or NaN.
template <glm::length_t N, class T, glm::qualifier Q>
void validate_finite(const char* name, const glm::vec<N, T, Q>& vector) {
  if (!is_finite(vector)) throw_invalid_vector(name, "finite", vector);
}

/// Throws Error unless `range` contains every component of `vector`.
template <glm::length_t N, class T, glm::qualifier Q>
void validate_components(const char* name, const glm::vec<N, T, Q>& vector, Interval range,
                         const char* unit = "") {
  for (glm::length_t i = 0; i < N; ++i) {
    if (!range.contains(vector[i]))
      throw_invalid_vector(name, describe_range(range, unit) + " in every component", vector);
  }
}

/// Throws Error unless every channel of a linear RGB colour is finite and not negative.
inline void validate_color(const char* name, const glm::vec3& color) {
  validate_components(name, color, Interval::non_negative());
}

/// Throws Error unless `rotation` can be normalised.
inline void validate_rotation(const char* name, const glm::dquat& rotation) {
  if (!Interval::open(1e-300, infinity<double>).contains(glm::dot(rotation, rotation))) {
    throw_invalid_vector(name, "a finite, nonzero quaternion",
                         glm::dvec4(rotation.x, rotation.y, rotation.z, rotation.w));
  }
}

/// Throws Error unless `sphere` is finite. Any negative radius is valid, and means an empty sphere.
inline void validate_sphere(const Sphere& sphere) {
  if (is_finite(glm::vec4(sphere.center, std::max(sphere.radius, 0.0F)))) return;
  validate_finite("sphere.center", sphere.center);
  throw_invalid_argument("sphere.radius", "finite", sphere.radius);
}

/// Throws Error unless the origin and direction are finite, the direction is nonzero, and `max_t` is not NaN.
inline void validate_ray(const DRay& ray) {
  const double direction_size = max_abs(ray.direction);
  // One sum tests all six coordinates. If it only overflowed, the separate tests below all pass.
  const double sum =
      ray.origin.x + ray.origin.y + ray.origin.z + (ray.direction.x + ray.direction.y + ray.direction.z);
  if (std::isfinite(sum) && direction_size >= 1e-300 && !std::isnan(ray.max_t)) [[likely]]
    return;
  validate_finite("ray.origin", ray.origin);
  validate_finite("ray.direction", ray.direction);
  if (direction_size < 1e-300) throw_invalid_vector("ray.direction", "nonzero", ray.direction);
  if (std::isnan(ray.max_t)) throw_invalid_argument("ray.max_t", "a number", ray.max_t);
}

}  // namespace orrery::detail
