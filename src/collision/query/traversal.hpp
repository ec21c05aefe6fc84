// Queries on the BVH of one shape. Arguments are in the shape's normalised coordinates unless stated
// otherwise. Traversal uses conservative float bounds; primitive tests use doubles.
#pragma once

#include "collision/shape/shape_data.hpp"

#include <functional>

namespace orrery::detail::collision {

/// An upper bound on the rounding error of any float bound in a traversal, relative to the magnitude of its
/// input coordinates.
inline constexpr float float_error_bound = 0x1p-20F;

/// Returns the first hit on `shape` of a sphere of `radius` whose centre moves along `path`; a `radius` of 0
/// casts a ray. With `any_hit`, the fields of the hit are unspecified. The arguments and the result are in
/// world space. Throws Error if `transform` or `path` is invalid.
std::optional<Hit> cast_sphere_at_shape(const Shape& shape, const Transform& transform, const DRay& path,
                                        double radius, bool any_hit);

/// Returns the number of solid triangles that `ray` crosses from back to front, minus the number that it
/// crosses from front to back. `max_abs(ray.direction)` must be 1.
int count_signed_crossings(const PrimitiveBvh& bvh, const DRay& ray);

/// Returns a ray from `point` for `count_signed_crossings`. It points away from `mesh_center`, so it leaves
/// the mesh early, and it has irrational slopes, so it is unlikely to pass through a vertex or an edge.
DRay make_crossing_ray(const glm::dvec3& point, const glm::dvec3& mesh_center);

/// Returns the slot of the primitive nearest to `point`, to within `float_error_bound`, or `no_index` if none
/// is within `max_distance`.
std::uint32_t find_nearest_slot(const PrimitiveBvh& bvh, const glm::vec3& point,
                                float max_distance = infinity<float>);

/// Calls `predicate(slot)` for each component seed of `shape` (see `ShapeData::seed_nodes`) in `region`, and
/// possibly for others nearby. Returns true as soon as `predicate` does.
bool has_seed_in_sphere(const ShapeData& shape, const DSphere& region,
                        const std::function<bool(std::uint32_t)>& predicate);

/// Returns the generalised winding number of the solid triangles of `mesh` at `point`.
double compute_winding_number(const ShapeData& mesh, const glm::dvec3& point);

/// Whether `point` is in the axis-aligned bounding box of `mesh`, padded by `float_error_bound`.
inline bool is_in_bounding_box(const ShapeData& mesh, const glm::dvec3& point) {
  return glm::all(glm::lessThanEqual(glm::abs(point - glm::dvec3(mesh.box.center)),
                                     glm::dvec3(mesh.box.half_extents + float_error_bound)));
}

/// Whether `point` is within the bounding box of `mesh` and has a winding number of magnitude 0.5 or more.
bool is_inside_solid(const ShapeData& mesh, const glm::dvec3& point);

}  // namespace orrery::detail::collision
