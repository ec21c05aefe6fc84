// Validation of the sphere and matrix arguments of this layer.
#pragma once

#include "geometry/validate.hpp"

namespace orrery::detail::bounds {

/// Whether the centre and the radius of `sphere` are both finite. A default, empty sphere is not.
template <class T>
bool is_finite_sphere(const BasicSphere<T>& sphere) {
  return is_finite(glm::vec<4, T>(sphere.center, sphere.radius));
}

/// Throws Error with the message "<name> must be finite, got center (x, y, z) and radius r".
template <class T>
[[noreturn, gnu::cold, gnu::noinline]] void throw_non_finite_sphere(std::string_view name,
                                                                    const BasicSphere<T>& sphere) {
  throw_error("{} must be finite, got center {} and radius {}", name, format_vector(sphere.center),
              sphere.radius);
}

/// Throws Error, naming the parameter `name`, unless the centre and the radius of `sphere` are finite.
template <class T>
void validate_finite_sphere(const char* name, const BasicSphere<T>& sphere) {
  if (!is_finite_sphere(sphere)) throw_non_finite_sphere(name, sphere);
}

/// Throws Error for the parameter `name`, whose value `matrix` is not finite or not affine.
template <class T>
[[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_affine_transform(std::string_view name,
                                                                           const glm::mat<4, 4, T>& matrix) {
  throw_error("{} must be finite and affine, got columns {}, {}, {}, {}", name, format_vector(matrix[0]),
              format_vector(matrix[1]), format_vector(matrix[2]), format_vector(matrix[3]));
}

/// Throws Error, naming the parameter `name`, unless `matrix` is finite and affine.
template <class T>
void validate_affine_transform(const char* name, const glm::mat<4, 4, T>& matrix) {
  if (!is_finite(matrix) || !is_affine(matrix)) throw_invalid_affine_transform(name, matrix);
}

}  // namespace orrery::detail::bounds
