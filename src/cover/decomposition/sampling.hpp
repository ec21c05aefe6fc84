// Random numbers and surface samples for the decomposition's searches.
#pragma once

#include "geometry/numeric.hpp"

#include <random>

#include <vector>

namespace orrery::detail::cover {

using RandomEngine = std::minstd_rand;

/// Returns a number in [0, 1).
inline double draw_fraction(RandomEngine& random) {
  return static_cast<double>(random() - RandomEngine::min()) / RandomEngine::max();
}

/// Returns a point in the cube [-1, 1]^3.
inline glm::dvec3 draw_offset(RandomEngine& random) {
  return 2.0 * glm::dvec3{draw_fraction(random), draw_fraction(random), draw_fraction(random)} - 1.0;
}

struct TriangleSample {
  glm::dvec3 position;
  /// The triangle's unit normal.
  glm::dvec3 normal;
};

struct TriangleSamples {
  std::vector<TriangleSample> samples;
  /// The total area of the triangles.
  double area = 0;
};

/// Returns `sample_count` samples of the `triangle_count` triangles of `surface`, stratified by area, or none
/// if the area is 0. `surface.get_triangle(i)` returns the vertices of one.
template <class Surface>
TriangleSamples sample_triangles(const Surface& surface, std::size_t triangle_count, std::size_t sample_count,
                                 RandomEngine& random) {
  TriangleSamples result;
  std::vector<double> cumulative_areas(triangle_count);
  for (std::size_t i = 0; i < triangle_count; ++i) {
    const auto [a, b, c] = surface.get_triangle(i);
    result.area += glm::length(glm::cross(b - a, c - a)) / 2;
    cumulative_areas[i] = result.area;
  }
  for (std::size_t i = 0; i < sample_count && result.area > 0; ++i) {
    const double fraction =
        (static_cast<double>(i) + draw_fraction(random)) / static_cast<double>(sample_count);
    const auto [a, b, c] = surface.get_triangle(
        std::ranges::upper_bound(cumulative_areas, fraction * result.area) - cumulative_areas.begin());
    const glm::dvec3 on_edge = glm::mix(b, c, draw_fraction(random));
    result.samples.emplace_back(glm::mix(a, on_edge, std::sqrt(draw_fraction(random))),
                                glm::normalize(glm::cross(b - a, c - a)));
  }
  return result;
}

}  // namespace orrery::detail::cover
