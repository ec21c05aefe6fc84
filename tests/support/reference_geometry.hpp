// Reference implementations of distances and winding numbers, by textbook formulas and brute force.
#pragma once

#include <glm/glm.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

namespace orrery::test {

using Triangle = std::array<glm::dvec3, 3>;

template <class Mesh>
std::vector<Triangle> extract_triangles(const Mesh& mesh) {
  std::vector<Triangle> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const glm::uvec3& triangle : mesh.triangles)
    triangles.push_back({mesh.positions[triangle.x], mesh.positions[triangle.y], mesh.positions[triangle.z]});
  return triangles;
}

inline double compute_point_segment_distance(const glm::dvec3& p, const glm::dvec3& a, const glm::dvec3& b) {
  const double fraction = a == b ? 0 : std::clamp(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0);
  return glm::distance(p, a + fraction * (b - a));
}

/// Returns the normal of `triangle`, with a length of twice its area.
inline glm::dvec3 compute_area_vector(const Triangle& triangle) {
  return glm::cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
}

/// Whether the orthogonal projection of `p` onto the plane of `triangle` is inside it. False if it is
/// degenerate.
inline bool projects_inside(const glm::dvec3& p, const Triangle& triangle) {
  const glm::dvec3 normal = compute_area_vector(triangle);
  const auto is_left_of_edge = [&](int i) {
    return glm::dot(glm::cross(triangle[(i + 1) % 3] - triangle[i], p - triangle[i]), normal) >= 0;
  };
  return glm::length(normal) > 1e-12 * glm::dot(triangle[1] - triangle[0], triangle[1] - triangle[0]) &&
         is_left_of_edge(0) && is_left_of_edge(1) && is_left_of_edge(2);
}

inline double compute_point_triangle_distance(const glm::dvec3& p, const Triangle& triangle) {
  if (projects_inside(p, triangle))
    return std::abs(glm::dot(p - triangle[0], glm::normalize(compute_area_vector(triangle))));
  return std::min({compute_point_segment_distance(p, triangle[0], triangle[1]),
                   compute_point_segment_distance(p, triangle[1], triangle[2]),
                   compute_point_segment_distance(p, triangle[2], triangle[0])});
}

/// Returns the fraction of the segment from `p` to `q` at which it crosses `triangle`, or nothing if it does
/// not.
inline std::optional<double> intersect_segment_triangle(const glm::dvec3& p, const glm::dvec3& q,
                                                        const Triangle& triangle) {
  const double height_p = glm::dot(p - triangle[0], compute_area_vector(triangle));
  const double height_q = glm::dot(q - triangle[0], compute_area_vector(triangle));
  if (height_p * height_q >= 0 ||
      !projects_inside(glm::mix(p, q, height_p / (height_p - height_q)), triangle))
    return std::nullopt;
  return height_p / (height_p - height_q);
}

inline double compute_segment_triangle_distance(const glm::dvec3& p, const glm::dvec3& q,
                                                const Triangle& triangle) {
  if (intersect_segment_triangle(p, q, triangle)) return 0;
  double min_distance =
      std::min(compute_point_triangle_distance(p, triangle), compute_point_triangle_distance(q, triangle));
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3& a = triangle[i];
    const glm::dvec3& b = triangle[(i + 1) % 3];
    min_distance = std::min(min_distance, compute_point_segment_distance(a, p, q));
    const glm::dvec3 normal = glm::cross(q - p, b - a);
    // The parameter on pq of the closest point between the two lines.
    const double s = glm::dot(glm::cross(a - p, b - a), normal) / glm::dot(normal, normal);
    if (s > 0 && s < 1)
      min_distance = std::min(min_distance, compute_point_segment_distance(glm::mix(p, q, s), a, b));
  }
  return min_distance;
}

inline double compute_triangle_triangle_distance(const Triangle& a, const Triangle& b) {
  double min_distance = INFINITY;
  for (int i = 0; i < 3; ++i) {
    min_distance = std::min({min_distance, compute_segment_triangle_distance(a[i], a[(i + 1) % 3], b),
                             compute_segment_triangle_distance(b[i], b[(i + 1) % 3], a)});
  }
  return min_distance;
}

/// Returns the generalised winding number at `p`, by Van Oosterom and Strackee's solid angle formula.
inline double sum_winding_number(const glm::dvec3& p, std::span<const Triangle> triangles) {
  double half_solid_angle = 0;
  for (const Triangle& triangle : triangles) {
    const glm::dvec3 a = glm::normalize(triangle[0] - p);
    const glm::dvec3 b = glm::normalize(triangle[1] - p);
    const glm::dvec3 c = glm::normalize(triangle[2] - p);
    half_solid_angle +=
        std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
  }
  return half_solid_angle / (2 * std::numbers::pi);
}

/// If `point` is outside the mesh and farther than `max_distance` from it, sets `max_distance` to its
/// distance and returns true.
inline bool update_max_outside_distance(const glm::dvec3& point, std::span<const Triangle> triangles,
                                        double& max_distance) {
  double distance = INFINITY;
  for (std::size_t i = 0; i < triangles.size() && distance > max_distance; ++i)
    distance = std::min(distance, compute_point_triangle_distance(point, triangles[i]));
  const bool is_farther = distance > max_distance && std::abs(sum_winding_number(point, triangles)) < 0.5;
  if (is_farther) max_distance = distance;
  return is_farther;
}

}  // namespace orrery::test
