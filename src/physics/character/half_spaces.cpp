// The incremental method of Seidel, "Small-dimensional linear programming and convex hulls made easy", 1991:
// if the optimum violates the next half-space, the new optimum is on its boundary.
#include "physics/character/half_spaces.hpp"

#include "geometry/numeric.hpp"

#include <array>

namespace orrery::detail::physics {
namespace {

/// The intersection of up to three boundary planes.
struct AffineSubspace {
  /// Its point that is closest to the target.
  glm::dvec3 closest_point;
  /// An orthonormal basis of the directions that leave it. Unused elements are zero.
  std::array<glm::dvec3, 3> normals{};
  int plane_count = 0;
};

std::optional<glm::dvec3> project_within(const AffineSubspace& subspace,
                                         std::span<const HalfSpace> half_spaces, double tolerance) {
  std::optional<glm::dvec3> result = subspace.closest_point;
  for (std::size_t index = 0; index < half_spaces.size() && result; ++index) {
    const auto& [normal, point] = half_spaces[index];
    if (glm::dot(normal, *result - point) >= -tolerance) continue;
    glm::dvec3 direction = normal;
    for (const glm::dvec3& other : subspace.normals) direction -= glm::dot(direction, other) * other;
    if (subspace.plane_count == 3 || length2(direction) < 1e-12) return std::nullopt;
    AffineSubspace boundary = subspace;
    boundary.closest_point +=
        glm::dot(normal, point - subspace.closest_point) / length2(direction) * direction;
    boundary.normals[boundary.plane_count++] = glm::normalize(direction);
    result = project_within(boundary, half_spaces.first(index), tolerance);
  }
  return result;
}

}  // namespace

std::optional<glm::dvec3> project_onto_half_spaces(const glm::dvec3& target,
                                                   std::span<const HalfSpace> half_spaces, double tolerance) {
  return project_within({target}, half_spaces, tolerance);
}

}  // namespace orrery::detail::physics
