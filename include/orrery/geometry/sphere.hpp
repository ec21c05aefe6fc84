#pragma once

#include <glm/vec3.hpp>

#include <concepts>
#include <limits>

namespace orrery {

/// A solid sphere, including its surface.
///
/// A default sphere is empty: it contains no point, intersects nothing, and is the identity of `merge`.
template <std::floating_point T>
struct BasicSphere {
  /// The position of the centre.
  glm::vec<3, T> center{0};
  /// In the units of `center`. Zero is a single point, and any negative value is the empty sphere.
  T radius = -std::numeric_limits<T>::infinity();

  /// Returns whether `radius` is negative.
  [[nodiscard]] bool empty() const { return radius < 0; }

  /// Converts a Sphere to a DSphere, exactly. For the opposite direction use `to_float`, which rounds
  /// outward.
  operator BasicSphere<double>() const
    requires std::same_as<T, float>
  {
    return {center, radius};
  }

  /// Compares `center` and `radius` exactly, so two empty spheres may be unequal.
  friend bool operator==(const BasicSphere&, const BasicSphere&) = default;
};

/// A single-precision sphere.
using Sphere = BasicSphere<float>;
/// A double-precision sphere.
using DSphere = BasicSphere<double>;

}  // namespace orrery
