// Camera construction, projection matrices and picking rays.
#pragma once

#include <orrery/assets/camera.hpp>
#include <orrery/geometry/frustum.hpp>
#include <orrery/geometry/ray.hpp>
#include <orrery/geometry/sphere.hpp>

namespace orrery {

/// Returns a perspective camera at `eye` that faces `target`, both in world space. Its up direction is +Y; if
/// it faces straight up or down, +X points to the right.
/// Throws Error if `eye` or `target` is not finite, or if they are equal.
[[nodiscard]] Camera look_at(const glm::dvec3& eye, const glm::dvec3& target);

/// Returns `look_at(eye, target)` with its near plane at a thousandth of their distance, which suits a model
/// of any size. Throws Error as `look_at` does.
[[nodiscard]] Camera make_close_up_camera(const glm::dvec3& eye, const glm::dvec3& target);

/// Returns the rotation that maps the axis `up_axis` to +Y. Throws Error unless `up_axis` is 0 for X, 1 for Y
/// or 2 for Z.
[[nodiscard]] glm::dquat make_up_rotation(int up_axis);

/// Returns a perspective camera that faces along `direction` and fits `sphere` in the viewport with a 3%
/// margin. The near plane is at a quarter of the radius, and a radius that is not positive is treated as 1.
/// `aspect` is the viewport's width divided by its height.
/// Throws Error unless `sphere.center` is finite, `aspect` is finite and positive, and `direction` is finite
/// and nonzero.
[[nodiscard]] Camera frame(const DSphere& sphere, double aspect,
                           const glm::dvec3& direction = {-0.45, -0.35, -1});

/// Returns the matrix from camera-relative coordinates (world coordinates minus `camera.position`) to OpenGL
/// clip space. Subtracting the position in double precision prevents jitter far from the origin.
/// `aspect` is the viewport's width divided by its height.
/// Throws Error unless `aspect` is finite and positive, and `camera` has a finite pose and a non-empty view
/// volume.
[[nodiscard]] glm::dmat4 view_projection(const Camera& camera, double aspect);

/// Returns the world-space frustum of the camera-relative matrix `view_projection`, for a camera at `eye`.
[[nodiscard]] Frustum make_frustum(const glm::dmat4& view_projection, const glm::dvec3& eye);

/// Returns the world-space ray of `camera` through `pixel`. It starts on the near plane and has a unit
/// direction. `pixel` is measured from the top left corner of a viewport of `size` pixels.
/// Throws Error unless `size.x / size.y` is finite and positive, and `camera` has a finite pose and a
/// non-empty view volume.
[[nodiscard]] DRay ray_through(const Camera& camera, const glm::dvec2& pixel, const glm::ivec2& size);

}  // namespace orrery
