#pragma once

#include <glm/vec3.hpp>

#include <concepts>
#include <limits>

namespace orrery {

/// A ray or a segment: the points `origin + t * direction` for t in [0, `max_t`].
template <std::floating_point T>
struct BasicRay {
  glm::vec<3, T> origin{0};                      ///< The point at t = 0.
  glm::vec<3, T> direction{0, 0, -1};            ///< Any nonzero length. If it is 1, t is a distance.
  T max_t = std::numeric_limits<T>::infinity();  ///< The upper bound of t, in multiples of `direction`.

  /// Returns the point `origin + t * direction`.
  [[nodiscard]] glm::vec<3, T> at(T t) const { return origin + t * direction; }

  /// Converts a Ray to a DRay, exactly.
  operator BasicRay<double>() const
    requires std::same_as<T, float>
  {
    return {origin, direction, max_t};
  }
};

/// A single-precision ray.
using Ray = BasicRay<float>;
/// A double-precision ray.
using DRay = BasicRay<double>;

}  // namespace orrery
