// A watertight ray-triangle test, for triangles that have no hierarchy. The vertices are projected along the
// ray, and neighbouring triangles evaluate the same function for their common edge.
#pragma once

#include <orrery/geometry/ray.hpp>

#include "geometry/numeric.hpp"

#include <optional>

namespace orrery::detail {

class ProjectedRay {
 public:
  struct Hit {
    double t;
    /// The barycentric coordinates.
    glm::dvec3 weights;
  };

  explicit ProjectedRay(const DRay& ray) : origin_(ray.origin) {
    const double length = compute_robust_length(ray.direction);
    const glm::dvec3 forward = ray.direction / length;
    const glm::dvec3 right = perpendicular(forward);
    axes_ = {right, glm::cross(forward, right), forward / length};
  }

  /// Returns the offset of `position` from the ray in x and y, and its ray parameter in z.
  [[nodiscard]] glm::dvec3 project_position(const glm::vec3& position) const {
    return (glm::dvec3(position) - origin_) * axes_;
  }

  /// Intersects the ray, up to `max_t`, with a triangle of projected vertices.
  [[nodiscard]] static std::optional<Hit> intersect_triangle(const glm::dvec3& a, const glm::dvec3& b,
                                                             const glm::dvec3& c, double max_t) {
    glm::dvec3 weights(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    // Mixed signs mean a miss, and three zeros mean that the ray is in the triangle's plane.
    if ((min_component(weights) < 0) == (max_component(weights) > 0)) return std::nullopt;
    weights /= weights.x + weights.y + weights.z;
    const double t = glm::dot(weights, {a.z, b.z, c.z});
    return t >= 0 && t <= max_t ? std::optional(Hit{t, weights}) : std::nullopt;
  }

 private:
  glm::dvec3 origin_;
  glm::dmat3 axes_{1};
};

}  // namespace orrery::detail
