#include "robot/checker/narrow_phase.hpp"

#include <orrery/collision/shape_queries.hpp>

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::robot {
namespace {

constexpr std::size_t min_dense_triangles = 5000;

bool has_closed_solids(const Shape& mesh) {
  const collision::ShapeData& data = *collision::TransformedShape(mesh, {}).data;
  return data.solid && data.solid->boundary_edges.empty();
}

/// A part at its pose.
struct PosedPart {
  PosedPart(const Part& part, const Transform* frames)
      : shape(part.shape), proxies(part.proxies.get()), pose(part.get_pose(frames)) {}

  /// Returns the convex hull of a shape that is convex or nearly so, and otherwise null.
  [[nodiscard]] const Shape* get_hull() const {
    if (proxies != nullptr) return proxies->hull ? &*proxies->hull : nullptr;
    return shape.kind() == Shape::Kind::mesh || shape.kind() == Shape::Kind::spheres ? nullptr : &shape;
  }
  /// Returns the pose at which `get_hull()` is a subset of the shape.
  [[nodiscard]] Transform get_inner_pose() const {
    return proxies != nullptr ? compose_transforms(pose, proxies->inner_hull_transform) : pose;
  }

  const Shape& shape;
  const MeshProxies* proxies;
  Transform pose;
};

/// Whether an inner sphere of the mesh `a` is within `margin` of one of the mesh `b`.
bool are_inner_spheres_within(const PosedPart& a, const PosedPart& b, double margin) {
  const glm::dquat to_b = glm::conjugate(b.pose.rotation);
  const glm::dmat3 rotation = glm::mat3_cast(to_b * a.pose.rotation);
  const glm::dvec3 translation = to_b * (a.pose.position - b.pose.position);
  const DSphere bounds_b = b.shape.bounds();
  for (const DSphere& sphere_a : a.proxies->inner_spheres) {
    const glm::dvec3 center = rotation * sphere_a.center + translation;
    const auto is_within_margin = [&](const DSphere& sphere_b) {
      const double max_distance = sphere_a.radius + sphere_b.radius + margin;
      return length2(center - sphere_b.center) <= max_distance * max_distance;
    };
    if (is_within_margin(bounds_b) && std::ranges::any_of(b.proxies->inner_spheres, is_within_margin))
      return true;
  }
  return false;
}

/// Whether the point of the mesh `a` that is closest to the nearest inner sphere of the mesh `b` is inside
/// `b`.
bool is_closest_point_inside(const PosedPart& a, const PosedPart& b) {
  if (!b.proxies->is_watertight) return false;
  const glm::dvec3 center_a =
      glm::conjugate(b.pose.rotation) * (a.shape.bounds(a.pose).center - b.pose.position);
  const DSphere sphere = std::ranges::min(b.proxies->inner_spheres, {}, [&](const DSphere& candidate) {
    return glm::distance(candidate.center, center_a) - candidate.radius;
  });
  return contains(b.shape, b.pose, closest_point(a.shape, a.pose, b.pose(sphere.center)).point);
}

}  // namespace

MeshProxies::MeshProxies(const Shape& mesh, const TriangleView& triangles,
                         std::span<const DSphere> cover_spheres)
    : is_watertight(has_closed_solids(mesh)), is_dense(triangles.size() >= min_dense_triangles) {
  // The error bound of `closest_point`.
  const double tolerance = 4e-6 * mesh.bounds().radius;
  glm::dvec3 center(0);
  for (const DSphere& sphere : cover_spheres) {
    const Nearest nearest = closest_point(mesh, {}, sphere.center);
    const bool is_inside = is_watertight && nearest.distance > tolerance && contains(mesh, {}, sphere.center);
    inner_spheres.push_back(is_inside ? DSphere{sphere.center, nearest.distance - tolerance}
                                      : DSphere{nearest.point, 0});
    center += sphere.center / static_cast<double>(cover_spheres.size());
  }
  if (!is_watertight || !contains(mesh, {}, center)) return;

  // A convex set that has a point inside the mesh, and meets none of its triangles, is inside it.
  const Shape convex_hull = Shape::hull(triangles.corners());
  if (!contains(convex_hull, {}, center)) return;
  const Shape surface = Shape::mesh(triangles, Interior::hollow);
  for (const double scale : {0.8, 0.9, 0.94, 0.97, 0.99, 0.997, 0.999, 0.9999}) {
    const Transform transform{.position = (1 - scale) * center, .scale = scale};
    if (intersects(surface, {}, convex_hull, transform)) break;
    hull = convex_hull;
    inner_hull_transform = transform;
  }
}

bool are_parts_within(const Part& a, const Part& b, const Transform* frames, double margin) {
  const PosedPart first(a, frames);
  const PosedPart second(b, frames);
  if (!a.proxies && !b.proxies) return intersects(a.shape, first.pose, b.shape, second.pose, margin);
  const Shape* hull_a = first.get_hull();
  const Shape* hull_b = second.get_hull();
  if (a.proxies && b.proxies) {
    if (are_inner_spheres_within(first, second, margin)) return true;
    if ((a.proxies->is_dense && is_closest_point_inside(first, second)) ||
        (b.proxies->is_dense && is_closest_point_inside(second, first)))
      return true;
  }
  if (hull_a != nullptr && hull_b != nullptr) {
    if (!intersects(*hull_a, first.pose, *hull_b, second.pose, margin)) return false;
    if (intersects(*hull_a, first.get_inner_pose(), *hull_b, second.get_inner_pose(), margin)) return true;
  }
  return intersects(a.shape, first.pose, b.shape, second.pose, margin);
}

}  // namespace orrery::detail::robot
