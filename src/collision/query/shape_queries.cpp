// The ray, sweep and point queries against one shape.
#include <orrery/collision/shape_queries.hpp>

#include "collision/query/ray_batch.hpp"
#include "collision/query/traversal.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

/// `Rays` is an alternative of RayInput, and `Results` one of RayOutput.
template <class Rays, class Results>
void cast_ray_batch(const Shape& shape, const Transform& transform, const Rays& rays,
                    const Results& results) {
  constexpr bool is_occlusion = std::same_as<Results, std::span<bool>>;
  if (results.size() != rays.size()) {
    throw_error("{}.size() must equal rays.size(), which is {}, got {}", is_occlusion ? "results" : "hits",
                rays.size(), results.size());
  }
  if (try_ray_batch(TransformedShape(shape, transform), rays, results)) return;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const std::optional<Hit> hit =
        cast_sphere_at_shape(shape, transform, rays[i], /*radius=*/0, is_occlusion);
    if constexpr (std::same_as<Results, HitColumns>) {
      results.store_hit(i, hit);
    } else {
      results[i] = static_cast<Results::value_type>(hit);
    }
  }
}

}  // namespace

void detail::collision::raycast_columns(const Shape& shape, const Transform& transform,
                                        const RayColumns& rays, const HitColumns& hits) {
  cast_ray_batch(shape, transform, rays, hits);
}

void detail::collision::intersect_columns(const Shape& shape, const Transform& transform,
                                          const RayColumns& rays, std::span<bool> results) {
  cast_ray_batch(shape, transform, rays, results);
}

std::optional<Hit> raycast(const Shape& shape, const Transform& transform, const DRay& ray) {
  return cast_sphere_at_shape(shape, transform, ray, /*radius=*/0, /*any_hit=*/false);
}

bool intersects(const Shape& shape, const Transform& transform, const DRay& ray) {
  return cast_sphere_at_shape(shape, transform, ray, /*radius=*/0, /*any_hit=*/true).has_value();
}

void raycast_batch(const Shape& shape, const Transform& transform, std::span<const Ray> rays,
                   std::span<std::optional<Hit>> hits) {
  cast_ray_batch(shape, transform, rays, hits);
}

void raycast_batch(const Shape& shape, const Transform& transform, std::span<const DRay> rays,
                   std::span<std::optional<Hit>> hits) {
  cast_ray_batch(shape, transform, rays, hits);
}

void intersects_batch(const Shape& shape, const Transform& transform, std::span<const Ray> rays,
                      std::span<bool> results) {
  cast_ray_batch(shape, transform, rays, results);
}

void intersects_batch(const Shape& shape, const Transform& transform, std::span<const DRay> rays,
                      std::span<bool> results) {
  cast_ray_batch(shape, transform, rays, results);
}

std::optional<Hit> sweep_sphere(const Shape& shape, const Transform& transform, const DRay& path,
                                double radius) {
  validate_range("radius", radius, Interval::non_negative());
  // In the shape's normalised coordinates, the square of the radius must not overflow.
  const double max_radius = 1e100 * TransformedShape(shape, transform).to_world.scale;
  if (radius > max_radius)
    throw_error("radius must be at most {:g} (about 1e100 times the shape's size), got {}", max_radius,
                radius);
  return cast_sphere_at_shape(shape, transform, path, radius, /*any_hit=*/false);
}

Nearest closest_point(const Shape& shape, const Transform& transform, const glm::dvec3& point) {
  const TransformedShape instance(shape, transform);
  validate_finite("point", point);
  glm::dvec3 local_point = (point - instance.to_world.translation) * instance.to_world.rotation;
  if (!is_finite(local_point))
    throw_invalid_vector("point", "at a distance from the shape that fits in a double", point);
  // For a very distant point only the direction matters. Moving it closer keeps its square within float
  // range.
  const double unit_length = std::max(instance.to_world.scale, 1e-12 * max_abs(local_point));
  local_point /= unit_length;
  const std::uint32_t slot =
      instance.data->has_bvh() ? find_nearest_slot(instance.data->bvh, local_point) : 0;
  const Convex primitive = instance.data->primitive(slot);
  const CoreDistance closest = compute_core_distance(primitive, Convex::sphere(local_point));
  if (closest.distance <= primitive.radius) return {point, 0, instance.data->primitive_index(slot)};
  return {instance.to_world(closest.point_a + primitive.radius * closest.normal),
          (closest.distance - primitive.radius) * unit_length, instance.data->primitive_index(slot)};
}

bool contains(const Shape& shape, const Transform& transform, const glm::dvec3& point) {
  const TransformedShape instance(shape, transform);
  validate_finite("point", point);
  const ShapeData& data = *instance.data;
  const glm::dvec3 local_point = instance.to_world.apply_inverse(point);
  if (!(max_abs(local_point) <= 2)) return false;  // The shape's normalised coordinates are in [-1, 1].
  if (data.kind == Shape::Kind::mesh) return is_inside_solid(data, local_point);
  const std::uint32_t slot = data.has_bvh() ? find_nearest_slot(data.bvh, local_point, float_error_bound) : 0;
  if (slot == no_index) return false;
  const Convex primitive = data.primitive(slot);
  return compute_core_distance(primitive, Convex::sphere(local_point), primitive.radius).distance <=
         primitive.radius;
}

}  // namespace orrery
