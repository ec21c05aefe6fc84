// The sweep of a convex shape or a sphere set against any shape.
#include <orrery/collision/shape_queries.hpp>

#include "collision/query/cast_frame.hpp"
#include "collision/query/sweep_traversal.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

/// Returns the first hit on the primitives of `target` of the convex shape `moving`, which is translated by
/// `t * motion.direction`.
std::optional<Hit> sweep_convex(const TransformedShape& target, const TransformedShape& moving,
                                const DRay& motion) {
  const OrientedBox& box = moving.data->box;
  const glm::dvec3 center = box.center;
  const glm::dvec3 half_extents = box.half_extents;
  const DSphere& bounds = moving.data->bounds;
  const double bounding_radius = bounds.radius + glm::distance(bounds.center, center);
  const CastFrame frame(target, {moving.to_world(center), motion.direction, motion.max_t},
                        bounding_radius * moving.to_world.scale);
  if (frame.is_miss) return std::nullopt;
  // The scale of a shape that is a single point is irrelevant, and could overflow.
  const Similarity to_target{
      .rotation = glm::transpose(target.to_world.rotation) * moving.to_world.rotation,
      .scale = bounding_radius > 0 ? moving.to_world.scale / target.to_world.scale : 0};
  glm::dmat3 half_axes = to_target.rotation * glm::dmat3(box.axes);
  for (int axis = 0; axis < 3; ++axis) half_axes[axis] *= to_target.scale * half_extents[axis];
  const MovingConvex convex{moving.data->convex.translated(-center).transformed(to_target), half_axes,
                            frame.radius};
  return frame.to_world_hit(cast_at_primitives(*target.data, convex, frame.path));
}

/// Returns a hit at t = 0 if `point` is inside a solid of `mesh`. Its normal points to the nearest surface,
/// or is `fallback_normal` for a point on it.
std::optional<Hit> find_containment_hit(const Shape& mesh, const Transform& transform,
                                        const glm::dvec3& point, const glm::dvec3& fallback_normal) {
  if (!contains(mesh, transform, point)) return std::nullopt;
  const Nearest nearest = closest_point(mesh, transform, point);
  const double distance = compute_robust_length(nearest.point - point);
  return Hit{0, point, distance > 0 ? (nearest.point - point) / distance : fallback_normal, nearest.piece};
}

}  // namespace

std::optional<Hit> sweep(const Shape& shape, const Transform& transform, const Shape& moving,
                         const Transform& moving_transform, const glm::dvec3& translation) {
  const TransformedShape target(shape, transform);
  const TransformedShape instance(moving, moving_transform);
  const ShapeData& data = *instance.data;
  validate_finite("translation", translation);
  if (data.kind == Shape::Kind::mesh)
    throw Error("moving must be a convex shape or a sphere set, got a mesh");
  // In the target's normalised coordinates, the moving shape must fit in floats.
  const double moving_radius = data.bounds.radius * instance.to_world.scale;
  const double max_radius = 1e35 * target.to_world.scale;
  if (!(moving_radius <= max_radius)) {
    throw_error("the radius of moving must be at most {:g} (about 1e35 times the size of shape), got {}",
                max_radius, moving_radius);
  }

  // Without a translation, only t = 0 is tested, and the direction is arbitrary.
  DRay motion = max_abs(translation) > 1e-300 ? DRay{glm::dvec3(0), translation, 1}
                                              : DRay{glm::dvec3(0), {0, -1, 0}, 0};
  std::optional<Hit> first_hit;
  // Records the hit of one convex component. One that starts clear of the triangles may be inside a solid.
  const auto record_hit = [&](std::optional<Hit> hit, const glm::dvec3& interior_point) {
    if (target.data->solid && !(hit && hit->t == 0)) {
      const glm::dvec3 backward = -motion.direction / compute_robust_length(motion.direction);
      if (const auto containment_hit = find_containment_hit(shape, transform, interior_point, backward))
        hit = containment_hit;
    }
    if (!hit) return;
    hit->t = std::min(hit->t, motion.max_t);  // The conversion from normalised coordinates rounds.
    motion.max_t = hit->t;
    first_hit = hit;
  };
  if (data.kind != Shape::Kind::spheres) {
    record_hit(sweep_convex(target, instance, motion), instance.to_world(data.convex.interior_point()));
    return first_hit;
  }
  for (const DSphere& sphere : data.spheres) {
    if (sphere.empty()) continue;
    const DRay path{instance.to_world(sphere.center), motion.direction, motion.max_t};
    record_hit(cast_sphere_at_shape(shape, transform, path, sphere.radius * instance.to_world.scale,
                                    /*any_hit=*/false),
               path.origin);
    if (first_hit && first_hit->t == 0) break;
  }
  return first_hit;
}

}  // namespace orrery
