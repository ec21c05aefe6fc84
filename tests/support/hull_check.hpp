// Measures a convex decomposition by dense sampling, independently of the library's proof.
#pragma once

#include "support/random.hpp"
#include "support/reference_geometry.hpp"

#include <orrery/cover/decompose.hpp>

namespace orrery::test {

/// The union of convex hulls, each as the intersection of the half-spaces of its triangles.
class HullUnion {
 public:
  explicit HullUnion(std::span<const ConvexHull> hulls) {
    for (const ConvexHull& hull : hulls) {
      std::vector<Face>& faces = hulls_.emplace_back();
      for (const glm::uvec3& indices : hull.triangles) {
        const Triangle triangle{hull.vertices[indices.x], hull.vertices[indices.y], hull.vertices[indices.z]};
        faces.push_back({triangle[0], compute_area_vector(triangle)});
      }
    }
  }

  /// Has no tolerance.
  bool contains(const glm::dvec3& point) {
    const auto contains_point = [&](const std::vector<Face>& faces) {
      return std::ranges::all_of(
          faces, [&](const Face& face) { return glm::dot(point - face.vertex, face.normal) <= 0; });
    };
    const auto hull = std::ranges::find_if(hulls_, contains_point);
    if (hull == hulls_.end()) return false;
    std::iter_swap(hull, hulls_.begin());  // Consecutive samples are adjacent.
    return true;
  }

  /// Returns the number of uncovered points among the vertices of `triangles`, and about `sample_count`
  /// others on their edges and faces.
  int count_uncovered_surface_points(std::span<const Triangle> triangles, double sample_count) {
    double total_area = 1e-300;
    for (const Triangle& triangle : triangles) total_area += glm::length(compute_area_vector(triangle));
    int count = 0;
    for (const Triangle& triangle : triangles) {
      const auto& [a, b, c] = triangle;
      const int subdivisions =
          2 + static_cast<int>(
                  std::sqrt(2 * sample_count * glm::length(compute_area_vector(triangle)) / total_area));
      for (int i = 0; i <= subdivisions; ++i) {
        for (int j = 0; i + j <= subdivisions; ++j)
          count +=
              contains(a + (b - a) * (1.0 * i / subdivisions) + (c - a) * (1.0 * j / subdivisions)) ? 0 : 1;
      }
    }
    return count;
  }

  /// Returns the number of uncovered points inside the closed mesh `triangles`, among `sample_count` on
  /// chords between its triangles.
  int count_uncovered_interior_points(std::span<const Triangle> triangles, int sample_count) {
    Random random(1);
    const auto draw_centroid = [&] {
      const Triangle& triangle = triangles[random.index(triangles.size())];
      return (triangle[0] + triangle[1] + triangle[2]) / 3.0;
    };
    int count = 0;
    for (int i = 0; i < sample_count; ++i) {
      const std::array ends{draw_centroid(), draw_centroid()};
      const glm::dvec3 point = glm::mix(ends[0], ends[1], random.uniform());
      count += !contains(point) && std::abs(sum_winding_number(point, triangles)) > 0.75 ? 1 : 0;
    }
    return count;
  }

 private:
  struct Face {
    glm::dvec3 vertex;
    glm::dvec3 normal;
  };
  std::vector<std::vector<Face>> hulls_;
};

/// Returns a lower bound on the distance by which `hulls` extend outside the mesh. For each hull, half of
/// `samples_per_hull` are on random chords, and the rest hill-climb from the farthest of those.
inline double sample_overshoot(std::span<const Triangle> triangles, std::span<const ConvexHull> hulls,
                               int samples_per_hull) {
  Random random(1);
  double max_distance = 0;
  for (const ConvexHull& hull : hulls) {
    const auto draw_vertex = [&] { return glm::dvec3(hull.vertices[random.index(hull.vertices.size())]); };
    glm::dvec3 best_point = draw_vertex();
    double best_distance = 0;
    for (int i = 0; i < samples_per_hull; ++i) {
      const bool is_climbing = 2 * i >= samples_per_hull;
      // A target between two vertices lets the search follow a ridge within a face.
      const std::array targets{draw_vertex(), draw_vertex()};
      const std::array ends{is_climbing ? best_point : draw_vertex(),
                            glm::mix(targets[0], targets[1], i % 2 * random.uniform())};
      const glm::dvec3 point =
          glm::mix(ends[0], ends[1], is_climbing ? random.log_uniform(1e-3, 1) : random.uniform());
      if (update_max_outside_distance(point, triangles, best_distance)) best_point = point;
    }
    max_distance = std::max(max_distance, best_distance);
  }
  return max_distance;
}

}  // namespace orrery::test
