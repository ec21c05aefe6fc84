// A cast of one convex primitive against another. Under translation, the separation is a convex function of
// t, so Newton's method never overshoots the time of impact, and on a flat face it converges in a few steps.
// See van den Bergen, "Ray casting against general convex objects with application to continuous collision
// detection", 2004.
#include <orrery/bounds/sphere_ops.hpp>

#include "collision/convex/cylinder.hpp"

namespace orrery::detail::collision {
namespace {

/// The slowest case is a tangent path, on which each step divides the separation by about four.
constexpr int max_cast_iterations = 64;

}  // namespace

std::optional<Hit> cast_convex(const Convex& target, const Convex& moving, const DRay& path) {
  const double radius_sum = target.radius + moving.radius;
  const bool is_sphere = moving.core == Convex::Core::point;
  const bool is_ray = is_sphere && moving.radius == 0;
  const DRay center_path{path.origin + moving.points[0], path.direction, path.max_t};
  if (is_ray && target.core == Convex::Core::cylinder && target.radius == 0)
    return raycast_cylinder(target, center_path);
  const bool are_both_spheres = is_sphere && target.core == Convex::Core::point;
  double t = 0;
  if (are_both_spheres) {
    // Two spheres have a closed form, so the loop below only computes the point and the normal.
    const std::optional<double> impact_t = raycast(DSphere{target.points[0], radius_sum}, center_path);
    if (!impact_t) return std::nullopt;
    t = *impact_t;
  }
  const double scene_size =
      1 + radius_sum + max_abs(path.origin) + max_abs(moving.points[0]) + max_abs(moving.points[1]);
  const double contact_tolerance = 0x1p-44 * scene_size;
  // Beyond the second limit, the moving primitive has passed the target.
  const double max_t = std::min(path.max_t, 64 * scene_size);
  // GJK converges slowly on a cylinder. Without radii, the error of a coarse distance vanishes at the
  // contact.
  const bool is_curved = !is_sphere && has_cylinder(target, moving);
  const double distance_tolerance = is_curved && radius_sum == 0 ? 0.02 : exact_distance_tolerance;
  glm::dvec3 normal = -glm::normalize(path.direction);
  for (int iteration = 0; t <= max_t; ++iteration) {
    const Convex moved = moving.translated(path.at(t));
    const CoreDistance closest = compute_core_distance(target, moved, infinity<double>,
                                                       iteration > 0 ? &normal : nullptr, distance_tolerance);
    // Very close to the core, the normal is dominated by rounding error, so the previous one is kept.
    const bool has_normal = closest.distance > 4 * contact_tolerance;
    // GJK's normal on a curved surface is inexact, so only the separation along it is a safe step.
    const double separation = is_curved && closest.distance > 0
                                  ? -compute_overlap(target, moved, closest.normal)
                                  : closest.distance;
    if (has_normal && separation > 0) normal = closest.normal;
    if (separation - radius_sum <= contact_tolerance || are_both_spheres ||
        iteration == max_cast_iterations) {
      if (t == 0 && !has_normal && !is_ray) {
        const Similarity to_unit_size{.scale = 1 / scene_size};
        normal = find_penetration_direction(target.transformed(to_unit_size), moved.transformed(to_unit_size),
                                            normal);
      }
      return Hit{t, closest.point_a + std::min(target.radius, closest.distance) * normal, normal};
    }
    const double closing_speed = -glm::dot(closest.normal, path.direction);
    if (!(closing_speed > 0)) break;
    t += (separation - radius_sum) / closing_speed;
  }
  return std::nullopt;
}

}  // namespace orrery::detail::collision
