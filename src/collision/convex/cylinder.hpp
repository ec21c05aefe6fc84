// Closed forms for cylinders, on whose curved side GJK and EPA converge only linearly.
#pragma once

#include "collision/convex/convex.hpp"

namespace orrery::detail::collision {

/// A closed range of the parameter t of a line.
struct ParameterRange {
  double min = 0;
  double max = 0;

  [[nodiscard]] bool is_empty() const { return !(min <= max); }
};

/// Returns the part of `range` in which `start + t * direction` is within `radius` of the origin.
ParameterRange clip_line_to_radius(const glm::dvec3& start, const glm::dvec3& direction, double radius,
                                   ParameterRange range);

/// Returns the shortest vector from `point` to the core of `cylinder`.
glm::dvec3 compute_offset_to_cylinder(const Convex& cylinder, const glm::dvec3& point);

/// Returns the first hit of `ray` on the core of `cylinder`.
std::optional<Hit> raycast_cylinder(const Convex& cylinder, const DRay& ray);

/// Returns the unit vector from `a` toward `b` with the least `compute_overlap`, among the unit vector
/// `estimate` and the exact normals of the features near it. Face normals win ties. `a` or `b` must be a
/// cylinder. The search ends early at a normal that attains `overlap_lower_bound`.
glm::dvec3 refine_cylinder_normal(const Convex& a, const Convex& b, const glm::dvec3& estimate,
                                  double overlap_lower_bound);

/// Returns a local minimum of `compute_overlap` near the unit vector `estimate`, among the normals of the
/// side of a cylinder, or `estimate` if that is better. EPA cannot find it for nearly coaxial cores, because
/// all those normals have almost the same overlap.
glm::dvec3 minimize_side_overlap(const Convex& a, const Convex& b, const glm::dvec3& estimate);

/// Returns the result of `find_penetration_direction` if the Minkowski difference of the cores is a cylinder:
/// one is a cylinder, and the other is a point, or a parallel segment or cylinder. `preferred_direction` must
/// be a unit vector.
std::optional<glm::dvec3> find_parallel_penetration_direction(const Convex& a, const Convex& b,
                                                              const glm::dvec3& preferred_direction);

}  // namespace orrery::detail::collision
