// A reference minimal enclosing sphere, by brute force in extended precision, independent of the library's
// solver.
#pragma once

#include <orrery/geometry/sphere.hpp>

#include <glm/glm.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace orrery::test {

using ExtendedVec3 = glm::vec<3, long double>;

/// Returns the element of `points` that is farthest from `center`, and its distance.
template <class Points>
std::pair<ExtendedVec3, long double> find_farthest_point(const ExtendedVec3& center, const Points& points) {
  std::pair<ExtendedVec3, long double> farthest{center, 0};
  for (const auto& point : points) {
    const long double distance = glm::distance(ExtendedVec3(point), center);
    if (distance > farthest.second) farthest = {ExtendedVec3(point), distance};
  }
  return farthest;
}

/// Returns the centre of the minimal enclosing sphere of `points`, by trying the circumcentre of every subset
/// of two, three and four points.
inline ExtendedVec3 find_center_by_brute_force(const std::vector<ExtendedVec3>& points) {
  ExtendedVec3 best_center = points[0];
  long double best_radius = find_farthest_point(best_center, points).second;
  const auto try_center = [&](const ExtendedVec3& center) {
    if (!std::isfinite(center.x + center.y + center.z)) return;
    const long double radius = find_farthest_point(center, points).second;
    if (radius < best_radius) {
      best_center = center;
      best_radius = radius;
    }
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const ExtendedVec3 a = points[j] - points[i];
      try_center(points[i] + a / 2.0L);
      for (std::size_t k = 0; k < j; ++k) {
        const ExtendedVec3 b = points[k] - points[i];
        // Solves for the offset x from points[i] with 2 a.x = a.a, 2 b.x = b.b and 2 c.x = `c_rhs`.
        const auto try_circumcenter = [&](const ExtendedVec3& c, long double c_rhs) {
          const auto inverse = glm::inverse(glm::transpose(glm::mat<3, 3, long double>(a, b, c)));
          try_center(points[i] + inverse * ExtendedVec3(glm::dot(a, a), glm::dot(b, b), c_rhs) / 2.0L);
        };
        try_circumcenter(glm::cross(a, b), 0);
        for (std::size_t l = 0; l < k; ++l)
          try_circumcenter(points[l] - points[i], glm::dot(points[l] - points[i], points[l] - points[i]));
      }
    }
  }
  return best_center;
}

/// Returns the minimal enclosing radius of `points`, to a relative error of 1e-9. Adds the farthest point to
/// a subset until the sphere of the subset encloses them all.
template <class Points>
double compute_minimal_radius(const Points& points) {
  // Coordinates relative to the first point preserve precision for a small set far from the origin.
  const ExtendedVec3 origin(points[0]);
  std::vector<ExtendedVec3> relative_points;
  relative_points.reserve(points.size());
  for (const auto& point : points) relative_points.push_back(ExtendedVec3(point) - origin);
  for (std::vector<ExtendedVec3> subset{ExtendedVec3(0)};;) {
    const ExtendedVec3 center = find_center_by_brute_force(subset);
    const auto [point, radius] = find_farthest_point(center, relative_points);
    if (radius <= find_farthest_point(center, subset).second * (1 + 1e-9L))
      return static_cast<double>(radius);
    subset.push_back(point);
  }
}

/// Whether `sphere` is finite and contains every element of `points`.
template <class T, class Points>
bool encloses(const BasicSphere<T>& sphere, const Points& points) {
  return std::isfinite(sphere.radius + sphere.center.x * 0 + sphere.center.y * 0 + sphere.center.z * 0) &&
         find_farthest_point(ExtendedVec3(sphere.center), points).second <= sphere.radius;
}

/// Returns the largest radius that the API allows: `minimal_radius * (1 + 2e-6)`, plus the rounding of the
/// centre.
template <class T>
double compute_allowed_radius(const BasicSphere<T>& sphere, double minimal_radius) {
  const long double center_rounding =
      glm::length(ExtendedVec3(sphere.center)) * std::numeric_limits<T>::epsilon() / 2;
  return static_cast<double>(minimal_radius * (1 + 2e-6L) + center_rounding +
                             8 * std::numeric_limits<T>::denorm_min());
}

/// Whether `sphere` encloses `points` with a radius within the documented tolerance of `minimal_radius`.
template <class T, class Points>
bool is_minimal(const BasicSphere<T>& sphere, const Points& points, double minimal_radius) {
  return encloses(sphere, points) && sphere.radius <= compute_allowed_radius(sphere, minimal_radius);
}

}  // namespace orrery::test
