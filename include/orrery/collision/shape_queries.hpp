// Ray, sweep and point queries against any shape. Arguments and results are in world space.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/geometry/ray.hpp>

#include <optional>
#include <span>

namespace orrery {

/// The result of a ray cast or a sweep, in world space.
struct Hit {
  /// The ray parameter of the hit, in multiples of the ray's direction or of the sweep's translation.
  double t = 0;
  /// The point of contact on the shape.
  glm::dvec3 point{0};
  /// The unit surface normal, on the side from which the ray arrives.
  glm::dvec3 normal{0};
  /// The index of the triangle or sphere that was hit, or 0 unless the shape is a mesh or a sphere set.
  std::uint32_t piece = 0;
};

/// Returns the first hit of the world-space `ray` on `shape` at `transform`, if any.
///
/// Triangles are hit from both sides, also from inside a solid, and the test is watertight: no ray passes
/// between triangles that share an edge or a vertex. A ray that starts inside any other kind of shape hits at
/// t = 0.
///
/// Throws Error if `transform` is invalid, or if the origin or the direction of `ray` is not finite, its
/// direction is zero, or its `max_t` is NaN.
[[nodiscard]] std::optional<Hit> raycast(const Shape& shape, const Transform& transform, const DRay& ray);

/// Returns whether the world-space `ray` hits `shape` at `transform`. On a mesh it is faster than `raycast`,
/// because it stops at any hit. Throws Error if `transform` is invalid, or if the origin or the direction of
/// `ray` is not finite, its direction is zero, or its `max_t` is NaN.
[[nodiscard]] bool intersects(const Shape& shape, const Transform& transform, const DRay& ray);

/// Sets `hits[i]` to the first hit of the world-space `rays[i]` on `shape` at `transform`, or to
/// `std::nullopt` for a miss. The results are those of `raycast`, except that either of two triangles at the
/// same t may be reported. On a mesh it is faster, most of all if consecutive rays have nearly the same
/// origin and direction, as those of a camera or a lidar do. It runs on the calling thread.
///
/// Throws Error if `hits` and `rays` differ in size, if `transform` is invalid, or if a ray is not valid for
/// `raycast`. The elements of `hits` are then unspecified.
void raycast_batch(const Shape& shape, const Transform& transform, std::span<const Ray> rays,
                   std::span<std::optional<Hit>> hits);

/// Sets `hits[i]` to the first hit of the double-precision `rays[i]`, with the results, the cost and the
/// errors of the single-precision overload.
void raycast_batch(const Shape& shape, const Transform& transform, std::span<const DRay> rays,
                   std::span<std::optional<Hit>> hits);

/// Sets `results[i]` to whether the world-space `rays[i]` hits `shape` at `transform`. On a mesh it is faster
/// than `raycast_batch`, and than one call of `intersects` for each ray. It runs on the calling thread.
///
/// Throws Error if `results` and `rays` differ in size, if `transform` is invalid, or if a ray is not valid
/// for `raycast`. The elements of `results` are then unspecified.
void intersects_batch(const Shape& shape, const Transform& transform, std::span<const Ray> rays,
                      std::span<bool> results);

/// Sets `results[i]` to whether the double-precision `rays[i]` hits `shape` at `transform`, with the cost and
/// the errors of the single-precision overload.
void intersects_batch(const Shape& shape, const Transform& transform, std::span<const DRay> rays,
                      std::span<bool> results);

/// Returns the first contact, if any, between `shape` at `transform` and a sphere of `radius` whose centre
/// moves along `path` in world space. If they intersect at the start, t is 0. Only the triangles of a mesh
/// are tested, from both sides, and not its interior.
///
/// Throws Error if `transform` is invalid; if `path` is not a valid ray for `raycast`; or if `radius` is
/// negative, not finite, or more than about 1e100 times the size of the shape.
[[nodiscard]] std::optional<Hit> sweep_sphere(const Shape& shape, const Transform& transform,
                                              const DRay& path, double radius);

/// Returns the first contact, if any, between `shape` at `transform` and `moving`, which starts at
/// `moving_transform` and moves by the world-space `translation` without rotating. `Hit::t` is in [0, 1], the
/// point is on `shape`, and the normal points toward `moving`. A path that is parallel to a surface does not
/// hit it, unless the clearance is within the rounding error: about 1e-11 times the size of the larger shape.
///
/// If the shapes intersect at the start, or `moving` is inside a solid, t is 0, the point is in both shapes,
/// and the normal is a direction in which to separate them. `translation` may be zero. A sphere set costs one
/// sphere cast for each of its spheres. After the first calls on a thread, nothing is allocated.
///
/// Throws Error if a transform is invalid, if `translation` is not finite, or if `moving` is a mesh or is
/// more than about 1e35 times the size of `shape`.
[[nodiscard]] std::optional<Hit> sweep(const Shape& shape, const Transform& transform, const Shape& moving,
                                       const Transform& moving_transform, const glm::dvec3& translation);

/// The result of `closest_point`, in world space.
struct Nearest {
  /// The point of the shape that is closest to the query point.
  glm::dvec3 point{0};
  /// The distance from the query point to `point`.
  double distance = 0;
  /// The index of the closest triangle or sphere, or 0 unless the shape is a mesh or a sphere set.
  std::uint32_t piece = 0;
};

/// Returns the point of `shape` at `transform` that is closest to the world-space `point`. For a mesh it is
/// on a triangle, also from inside a solid. Inside any other kind of shape, it is `point` itself. The error
/// is at most 1e-6 times the sum of the distance and the size of the shape.
///
/// Throws Error if `transform` is invalid, or if `point` or its offset from the shape is not finite.
[[nodiscard]] Nearest closest_point(const Shape& shape, const Transform& transform, const glm::dvec3& point);

/// Returns whether the world-space `point` is inside `shape` at `transform`. For a mesh, its `Interior` rule
/// decides, and the result is unspecified within rounding error of a triangle. The cost for a mesh is one ray
/// cast, plus a few nanoseconds for each boundary edge of a solid.
///
/// Throws Error if `transform` is invalid, or if `point` is not finite.
[[nodiscard]] bool contains(const Shape& shape, const Transform& transform, const glm::dvec3& point);

}  // namespace orrery
