// Measures a sphere cover by dense sampling, independently of the library's coverage proof.
#pragma once

#include "support/random.hpp"
#include "support/reference_geometry.hpp"

#include <orrery/geometry/sphere.hpp>

#include <vector>

namespace orrery::test {

/// Returns the distance from `point` to the union of `spheres`, which is 0 inside it.
inline double compute_distance_to_spheres(std::span<const DSphere> spheres, const glm::dvec3& point) {
  double min_distance = INFINITY;
  for (const auto& [center, radius] : spheres)
    min_distance = std::min(min_distance, glm::distance(point, center) - radius);
  return std::max(min_distance, 0.0);
}

/// Returns the maximum distance from `spheres` over a barycentric lattice on each of `triangles`. The
/// lattices have about `sample_count` points in total, and always include the vertices.
inline double sample_max_gap(std::span<const Triangle> triangles, std::span<const DSphere> spheres,
                             double sample_count = 100'000) {
  double total_area = 1e-300;
  for (const Triangle& triangle : triangles) total_area += glm::length(compute_area_vector(triangle));
  double max_distance = 0;
  std::size_t last_sphere = 0;  // Tested first, because consecutive samples are adjacent.
  for (const Triangle& triangle : triangles) {
    const double area_fraction = std::max(glm::length(compute_area_vector(triangle)) / total_area,
                                          0.1 / static_cast<double>(triangles.size()));
    const int subdivisions = 1 + static_cast<int>(std::sqrt(2 * sample_count * area_fraction));
    for (int i = 0; i <= subdivisions; ++i) {
      for (int j = 0; i + j <= subdivisions; ++j) {
        const glm::dvec3 point = triangle[0] + (triangle[1] - triangle[0]) * (1.0 * i / subdivisions) +
                                 (triangle[2] - triangle[0]) * (1.0 * j / subdivisions);
        const auto contains_point = [&](const DSphere& sphere) {
          return glm::distance(point, sphere.center) <= sphere.radius;
        };
        if (contains_point(spheres[last_sphere])) continue;
        last_sphere = std::ranges::find_if(spheres, contains_point) - spheres.begin();
        if (last_sphere == spheres.size()) {
          last_sphere = 0;
          max_distance = std::max(max_distance, compute_distance_to_spheres(spheres, point));
        }
      }
    }
  }
  return max_distance;
}

/// Returns a lower bound on the distance by which `spheres` extend outside the mesh. For each sphere, half of
/// `samples_per_sphere` are random, and the rest hill-climb from the farthest of those.
inline double sample_overshoot(std::span<const Triangle> triangles, std::span<const DSphere> spheres,
                               int samples_per_sphere = 400) {
  Random random(1);
  double max_distance = 0;
  for (const auto& [center, radius] : spheres) {
    glm::dvec3 best_offset(0);
    double best_distance = 0;
    for (int i = 0; i < samples_per_sphere; ++i) {
      glm::dvec3 offset = 2 * i < samples_per_sphere
                              ? random.direction() * (i % 4 == 0 ? random.uniform() : 1)
                              : best_offset + random.log_uniform(1e-3, 0.3) * random.direction();
      offset /= std::max(1.0, glm::length(offset));
      if (update_max_outside_distance(center + radius * offset, triangles, best_distance))
        best_offset = offset;
    }
    max_distance = std::max(max_distance, best_distance);
  }
  return max_distance;
}

}  // namespace orrery::test
