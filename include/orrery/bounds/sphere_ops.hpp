// Constant-time operations on spheres, with T either float or double. They compute in double precision, and
// are accurate at any scale.
#pragma once

#include <orrery/geometry/frustum.hpp>
#include <orrery/geometry/ray.hpp>
#include <orrery/geometry/sphere.hpp>

#include <glm/mat4x4.hpp>

#include <optional>

namespace orrery {

/// Returns the minimal sphere that encloses `a` and `b`, rounded outward. If one contains the other, or the
/// other is empty, it is returned unchanged. Throws Error if a non-empty argument is not finite, or if the
/// result overflows T.
template <class T>
[[nodiscard]] BasicSphere<T> merge(const BasicSphere<T>& a, const BasicSphere<T>& b);

/// Returns the minimal sphere that encloses `sphere` after the affine `transform`, rounded outward. The
/// transform may include shear and reflection. An empty sphere stays empty.
///
/// Throws Error if `transform` is projective or not finite, if a non-empty `sphere` is not finite, or if the
/// result overflows T.
template <class T>
[[nodiscard]] BasicSphere<T> transformed(const BasicSphere<T>& sphere, const glm::mat<4, 4, T>& transform);

/// Returns a single-precision sphere that encloses `sphere`: the centre is rounded to nearest, and the radius
/// grows to compensate. An empty sphere stays empty. Throws Error if a non-empty `sphere` is not finite or
/// overflows float.
[[nodiscard]] Sphere to_float(const DSphere& sphere);

/// Returns whether `point` is inside `sphere` or on its surface. False if `sphere` is empty or any value is
/// NaN.
template <class T>
[[nodiscard]] bool contains(const BasicSphere<T>& sphere, const glm::vec<3, T>& point);

/// Returns whether `inner` lies entirely within `outer`; their surfaces may be tangent. True if `inner` is
/// empty, and otherwise false if `outer` is empty or any value is NaN.
template <class T>
[[nodiscard]] bool contains(const BasicSphere<T>& outer, const BasicSphere<T>& inner);

/// Returns whether `a` and `b` have a point in common, so tangent spheres intersect. Rounding errs toward
/// true. False if either is empty or any value is NaN.
template <class T>
[[nodiscard]] bool intersects(const BasicSphere<T>& a, const BasicSphere<T>& b);

/// Returns false if `sphere` is entirely outside a plane of `frustum`, is empty, or has a NaN. The test is
/// conservative: it may return true for a sphere that is just outside an edge or a corner of the frustum.
[[nodiscard]] bool intersects(const Frustum& frustum, const Sphere& sphere);

/// Returns the smallest t in [0, `ray.max_t`] at which `ray` is inside `sphere` or on its surface, which is 0
/// if it starts there. Returns nothing if it misses, if `sphere` is empty, or if any value is NaN.
template <class T>
[[nodiscard]] std::optional<T> raycast(const BasicSphere<T>& sphere, const BasicRay<T>& ray);

}  // namespace orrery
