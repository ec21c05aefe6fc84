#include <orrery/scene/cameras.hpp>

#include "geometry/validate.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <numbers>

namespace orrery {

using namespace detail;

namespace {

/// Validates `camera` and `aspect`, and returns the matrix from view space to clip space.
glm::dmat4 compute_projection(const Camera& camera, double aspect) {
  validate_finite("Camera::position", camera.position);
  validate_rotation("Camera::rotation", camera.rotation);
  validate_range("Camera::orthographic_height", camera.orthographic_height, Interval::non_negative());
  validate_range("aspect", aspect, Interval::positive());
  validate_range("Camera::z_near", camera.z_near, Interval::finite());
  if (!(camera.z_far > camera.z_near))
    throw_error("Camera::z_far must be greater than z_near ({}), got {}", camera.z_near, camera.z_far);

  if (const double half_height = camera.orthographic_height / 2; half_height > 0) {
    // An orthographic projection needs a finite far plane. The default depth range is 1,000 view heights.
    const double z_far = std::isinf(camera.z_far) ? camera.z_near + 2000 * half_height : camera.z_far;
    return glm::ortho(-half_height * aspect, half_height * aspect, -half_height, half_height, camera.z_near,
                      z_far);
  }
  validate_range("Camera::field_of_view", camera.field_of_view, Interval::open(0, std::numbers::pi),
                 "radians");
  validate_range("Camera::z_near", camera.z_near, Interval::positive());
  return std::isinf(camera.z_far)
             ? glm::infinitePerspective(camera.field_of_view, aspect, camera.z_near)
             : glm::perspective(camera.field_of_view, aspect, camera.z_near, camera.z_far);
}

}  // namespace

Camera look_at(const glm::dvec3& eye, const glm::dvec3& target) {
  validate_finite("eye", eye);
  validate_finite("target", target);
  if (eye == target) throw_invalid_vector("target", "different from the eye position", target);
  const glm::dvec3 forward = target - eye;
  const double horizontal_distance = std::hypot(forward.x, forward.z);
  const double yaw = horizontal_distance == 0 ? 0 : std::atan2(-forward.x, -forward.z);
  const double pitch = std::atan2(forward.y, horizontal_distance);
  return {eye, glm::dquat(glm::dvec3(pitch, yaw, 0))};
}

Camera make_close_up_camera(const glm::dvec3& eye, const glm::dvec3& target) {
  Camera camera = look_at(eye, target);
  camera.z_near = glm::distance(eye, target) / 1000;
  return camera;
}

glm::dquat make_up_rotation(int up_axis) {
  validate_range("up_axis", up_axis, Interval::closed(0, 2));
  // 90 degrees about Z maps X to Y, and -90 degrees about X maps Z to Y.
  return glm::normalize(glm::dquat(1, up_axis == 2 ? -1 : 0, 0, up_axis == 0 ? 1 : 0));
}

Camera frame(const DSphere& sphere, double aspect, const glm::dvec3& direction) {
  constexpr double margin_factor = 1.03;
  validate_finite("sphere.center", sphere.center);
  if (!is_finite(direction) || direction == glm::dvec3(0))
    throw_invalid_vector("direction", "finite and nonzero", direction);
  const double radius = sphere.radius > 0 ? sphere.radius : 1;
  Camera camera = look_at(glm::dvec3(0), direction);
  // Half of the vertical or the horizontal field of view, whichever is narrower.
  const double half_angle = std::atan(1 / compute_projection(camera, aspect)[1][1] * std::min(aspect, 1.0));
  camera.position =
      sphere.center - glm::normalize(direction) * (margin_factor * radius / std::sin(half_angle));
  camera.z_near = radius / 4;
  return camera;
}

glm::dmat4 view_projection(const Camera& camera, double aspect) {
  return compute_projection(camera, aspect) * glm::mat4_cast(glm::conjugate(glm::normalize(camera.rotation)));
}

Frustum make_frustum(const glm::dmat4& view_projection, const glm::dvec3& eye) {
  Frustum frustum = make_frustum(glm::mat4(view_projection));
  for (glm::vec4& plane : frustum.planes)
    plane.w = static_cast<float>(plane.w - glm::dot(glm::dvec3(plane), eye));
  return frustum;
}

DRay ray_through(const Camera& camera, const glm::dvec2& pixel, const glm::ivec2& size) {
  const double aspect = static_cast<double>(size.x) / size.y;
  validate_range("size.x / size.y", aspect, Interval::positive());
  const glm::dmat4 projection = compute_projection(camera, aspect);
  // The pixel's view-space x and y at unit depth. Pixel rows increase downward, which negates y.
  const glm::dvec2 view_xy =
      (2.0 * pixel / glm::dvec2(size) - 1.0) / glm::dvec2(projection[0][0], -projection[1][1]);
  const bool is_orthographic = camera.orthographic_height > 0;
  const glm::dvec3 near_point(view_xy * (is_orthographic ? 1 : camera.z_near), -camera.z_near);
  const glm::dquat rotation = glm::normalize(camera.rotation);
  return {camera.position + rotation * near_point,
          rotation * (is_orthographic ? glm::dvec3(0, 0, -1) : glm::normalize(near_point))};
}

}  // namespace orrery
