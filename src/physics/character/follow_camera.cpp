#include <orrery/physics/follow_camera.hpp>

#include "physics/validate.hpp"

namespace orrery {

using namespace detail;

Transform FollowCamera::update(const World& world, const glm::dvec3& target, double seconds, Body ignored) {
  validate_range("FollowCamera::yaw", yaw, Interval::finite());
  validate_range("FollowCamera::pitch", pitch, Interval::finite());
  validate_range("FollowCamera::distance", distance, Interval::non_negative(), "m");
  validate_range("FollowCamera::radius", radius, Interval::positive(), "m");
  validate_range("FollowCamera::recovery_time", recovery_time, Interval::non_negative(), "s");
  validate_range("FollowCamera::height_smoothing_time", height_smoothing_time, Interval::non_negative(), "s");
  validate_range("seconds", seconds, Interval::non_negative());
  physics::validate_position("target", target);

  const auto get_decay = [&](double time_constant) {
    return time_constant > 0 ? std::exp(-seconds / time_constant) : 0;
  };
  // Returns the fraction of `translation` over which the camera can move from `start`.
  const auto sweep_camera = [&](const glm::dvec3& start, const glm::dvec3& translation) {
    static const Shape unit_sphere = Shape::sphere(1);
    // A start that is itself within `radius` of a wall gets a smaller clearance, so that the camera can
    // leave.
    constexpr int max_attempts = 4;
    std::optional<BodyHit> hit;
    for (int attempt = 0; attempt == 0 || (attempt < max_attempts && hit && hit->t == 0); ++attempt)
      hit = world.sweep(unit_sphere, {.position = start, .scale = std::ldexp(radius, -attempt)}, translation,
                        mask, ignored);
    return hit ? hit->t : 1;
  };

  // The lag is swept too, because a fast platform would otherwise leave the pivot below its surface.
  glm::dvec3 pivot = target;
  if (current_height && std::isfinite(current_distance)) {
    const glm::dvec3 lag(0, get_decay(height_smoothing_time) * (*current_height - target.y), 0);
    if (std::abs(lag.y) > 1e-6 * radius) pivot += sweep_camera(target, lag) * lag;
  }
  current_height = pivot.y;

  const glm::dquat rotation =
      glm::angleAxis(yaw, glm::dvec3(0, 1, 0)) * glm::angleAxis(-pitch, glm::dvec3(1, 0, 0));
  const glm::dvec3 backward = rotation * glm::dvec3(0, 0, 1);
  const double free_distance = distance * sweep_camera(pivot, distance * backward);
  current_distance = current_distance < free_distance
                         ? std::lerp(free_distance, std::max(current_distance, 0.0), get_decay(recovery_time))
                         : free_distance;
  return {pivot + current_distance * backward, rotation};
}

}  // namespace orrery
