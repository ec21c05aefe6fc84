#pragma once

#include <glm/vec3.hpp>

#include <optional>
#include <span>

namespace orrery::detail::physics {

/// The points `x` with `dot(normal, x - point) >= 0`. `normal` has unit length.
struct HalfSpace {
  glm::dvec3 normal;
  glm::dvec3 point;
};

/// Returns the point that is closest to `target` in the intersection of `half_spaces`, unless that is empty.
/// It may be outside one by up to `tolerance`.
std::optional<glm::dvec3> project_onto_half_spaces(const glm::dvec3& target,
                                                   std::span<const HalfSpace> half_spaces, double tolerance);

}  // namespace orrery::detail::physics
