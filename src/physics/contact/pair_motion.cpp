#include "physics/contact/pair_motion.hpp"

namespace orrery::detail::physics {
namespace {

/// The largest rotation of a shape in one interval, in radians. Contacts linearise the rotation.
constexpr float max_interval_angle = 0.4F;
/// The largest value of `gravity * duration^2` for one interval, as a fraction of a body's radius. A small
/// body topples in a time that is proportional to the square root of its size.
constexpr float max_interval_fall = 0.25F;

/// An approach is an impact if it is faster than a fall from this fraction of the radius.
constexpr float rest_height = 0.01F;

/// The largest penetration of a body under its own weight, as a fraction of its radius.
constexpr double max_rest_penetration = 0.002;

float get_min_dynamic_radius(const BodyState& a, const BodyState& b) {
  return b.is_dynamic() ? b.radius : a.radius;
}

/// Returns the square of the angular speed at which the contacts of `body` change, if its shape rotates with
/// `shape_angular_velocity`. A wheel that wobbles does so at about the rate of its spin, and contacts that
/// lag behind would amplify that.
float get_squared_rotation_rate(const BodyState& body, const glm::vec3& shape_angular_velocity) {
  constexpr float wobble_weight = 64;
  const float shape_rate2 = length2(shape_angular_velocity);
  if (body.symmetry != Symmetry::axial) return shape_rate2;
  const float rate2 = length2(body.angular_velocity);
  return std::min(wobble_weight * std::sqrt(shape_rate2 * rate2), rate2);
}

/// Returns the first positive root of `separation + speed * t + acceleration * t^2 / 2`, which must have one.
float compute_closing_time(float separation, float speed, float acceleration) {
  const float root = std::sqrt(speed * speed - 2 * acceleration * separation);
  return speed < 0 ? 2 * separation / (root - speed) : (root + speed) / -acceleration;
}

/// Returns the substep rate at which a body of `radius` sinks in by at most `max_rest_penetration` under its
/// own weight, or 0 if the minimum rate suffices. It sinks by up to `2 * gravity / rate^2`.
float estimate_weight_rate(float radius, const WorldSettings& settings) {
  const double scale = max_rest_penetration * radius / 2;
  const double step2 = settings.step * settings.step;
  const double min_fall = scale * settings.substeps * settings.substeps;
  if (length2(settings.gravity) * step2 * step2 <= min_fall * min_fall) return 0;
  return static_cast<float>(std::sqrt(glm::length(settings.gravity) / scale));
}

/// Whether the impact of `manifold`, whose world-space `normal` points from `heavy` to `light`, is crushing.
/// A kinematic body can sweep through a pile in every step, so it counts only if it jolts what it already
/// carries.
bool is_crushing(const BodyState& heavy, const BodyState& light, const glm::vec3& normal, float impact_speed,
                 const Manifold& manifold) {
  if (!light.is_dynamic() || !light.is_constrained ||
      light.inverse_mass < min_crushing_mass_ratio * heavy.inverse_mass)
    return false;
  return heavy.is_dynamic() ? -2 * glm::dot(light.velocity, normal) < impact_speed
                            : manifold.is_loaded && 2 * glm::dot(heavy.velocity, normal) > impact_speed;
}

}  // namespace

float get_impact_threshold(const BodyState& a, const BodyState& b, const WorldSettings& settings,
                           const glm::vec3& normal, bool is_loaded) {
  const float radius = get_min_dynamic_radius(a, b);
  const glm::vec3 gravity = settings.gravity;
  // This keeps solver noise from counting as an impact where nothing presses the bodies together.
  const float noise_speed = std::min(0.01F * radius, 0.005F);
  if (std::max(a.restitution, b.restitution) == 0)
    return std::sqrt(2 * rest_height * radius * glm::length(gravity)) + noise_speed;
  const float acceleration = is_loaded ? glm::length(gravity) : std::abs(glm::dot(gravity, normal));

  return std::min(std::sqrt(2 * rest_height * radius * acceleration),
                  2 * acceleration * static_cast<float>(settings.step)) +
         noise_speed;
}

RestTest::RestTest(const WorldSettings& settings, float remaining_time) {
  const double gravity = glm::length(settings.gravity);
  const double min_rate = settings.substeps / settings.step;
  max_squared_distance_per_radius_ =
      static_cast<float>(rest_height / 2 * gravity * remaining_time * remaining_time);
  min_radius_ = static_cast<float>(gravity * std::max(2 / (max_rest_penetration * min_rate * min_rate),
                                                      settings.step * settings.step / max_interval_fall));
}

void PairMotion::predict_motion() {
  angular_velocities_ = {a.get_shape_angular_velocity(), b.get_shape_angular_velocity()};
  rotation_rate2_ = std::max(get_squared_rotation_rate(a, angular_velocities_[0]),
                             get_squared_rotation_rate(b, angular_velocities_[1]));
  if (rotation_rate2_ * horizon * horizon > max_interval_angle * max_interval_angle)
    horizon = max_interval_angle / std::sqrt(rotation_rate2_);
  translation = b.predict_translation(horizon) - a.predict_translation(horizon);
  if (angular_velocities_[0] != glm::vec3(0)) {
    // The surface of a moves at the speed of the point where b meets it, however far away b starts.
    glm::dvec3 offset = b.position - a.position;
    if (const double radii = a.radius + b.radius; length2(offset) > radii * radii) {
      const double distance = glm::length(offset) - radii;
      const glm::dvec3 path = translation;
      offset += std::min(find_closest_fraction(offset, path), distance / (glm::length(path) + 1e-300)) * path;
    }
    translation -= horizon * glm::cross(angular_velocities_[0], glm::vec3(offset));
  }
  translation = to_local(translation);
  rotation = to_local(horizon * (angular_velocities_[1] - angular_velocities_[0]));
}

float PairMotion::get_rest_offset() const {
  if (!a.collider->has_mesh && !b.collider->has_mesh) return 0;
  // A slender body that rests on its two ends sinks in by up to 4 times `gravity / rate^2`, and by more as it
  // lands.
  constexpr double deflection_factor = 6;
  const double substep = settings.step / settings.substeps;
  return static_cast<float>(std::min({deflection_factor * glm::length(settings.gravity) * substep * substep,
                                      0.75 * max_rest_penetration * get_min_dynamic_radius(a, b),
                                      1.5 * get_penetration_tolerance(a, b)}));
}

float PairMotion::get_max_duration() const {
  const float gravity2 = length2(glm::vec3(settings.gravity));
  const float max_fall = max_interval_fall * get_min_dynamic_radius(a, b);
  const auto step2 = static_cast<float>(settings.step * settings.step);
  if (rotation_rate2_ * step2 <= max_interval_angle * max_interval_angle &&
      gravity2 * step2 * step2 <= max_fall * max_fall)
    return infinity<float>;
  return 1 / std::sqrt(std::max(rotation_rate2_ / (max_interval_angle * max_interval_angle),
                                std::sqrt(gravity2) / max_fall));
}

bool PairMotion::may_have_impact() const {
  if (std::max(a.restitution, b.restitution) > 0) return true;
  // The sum of three speeds is at most the square root of three times the sum of their squares.
  const float distance2 =
      length2(translation) + length2(rotation) * b.radius * b.radius +
      length2(b.acceleration - a.acceleration) * horizon * horizon * horizon * horizon / 4;
  const float speed2 = 3 * distance2 / (horizon * horizon * 2 * rest_height * get_min_dynamic_radius(a, b));
  return speed2 * speed2 > length2(glm::vec3(settings.gravity));
}

float PairMotion::estimate_substep_rate(const Pair& pair, const Manifold& manifold) const {
  return std::max(estimate_weight_rate(get_min_dynamic_radius(a, b), settings),
                  estimate_load_rate(pair, manifold));
}

float PairMotion::estimate_load_rate(const Pair& pair, const Manifold& manifold) const {
  constexpr float min_mass_ratio = 4;
  const auto [min_inverse_mass, max_inverse_mass] = std::minmax(a.inverse_mass, b.inverse_mass);
  if (min_inverse_mass == 0 || max_inverse_mass < min_mass_ratio * min_inverse_mass || manifold.is_loaded)
    return 0;
  const float tolerance = get_penetration_tolerance(a, b);
  const float gravity = glm::dot(manifold.normal, to_local(settings.gravity));
  const float pressure = a.inverse_mass < b.inverse_mass ? gravity : -gravity;
  if (pressure <= 0 || pair.separation(manifold, manifold.points[0]) > tolerance) return 0;
  return std::sqrt(pressure * max_inverse_mass / (min_inverse_mass * tolerance));
}

Impact PairMotion::predict_impact(const Pair& pair, const Manifold& manifold) const {
  const glm::vec3 normal = a.is_sphere() ? manifold.normal : glm::conjugate(to_local_) * manifold.normal;
  const glm::vec3 offset = b.position - a.position;
  const float center_speed =
      glm::dot(normal, b.velocity - a.velocity - glm::cross(angular_velocities_[0], offset)) -
      glm::dot(manifold.normal, glm::cross(to_local(angular_velocities_[0]), manifold.shift));
  const glm::vec3 speed_gradient = glm::cross(manifold.normal, rotation) / horizon;
  const float acceleration = glm::dot(normal, b.acceleration - a.acceleration);
  const float tolerance = get_penetration_tolerance(a, b);
  const float threshold = get_impact_threshold(a, b, settings, normal, manifold.is_loaded);

  // Joints and other contacts can accelerate a body unexpectedly. Assume the worst, so that the interval ends
  // early.
  const float min_acceleration =
      acceleration -
      (a.is_constrained || b.is_constrained ? static_cast<float>(glm::length(settings.gravity)) : 0);

  Impact impact;
  for (const Manifold::Point& point : manifold.get_points()) {
    const float speed = center_speed + glm::dot(speed_gradient, point.position);
    const float separation = std::max(pair.separation(manifold, point), 0.0F);
    const bool is_touching = separation <= tolerance && separation < -speed * horizon;
    const float impact_speed2 = speed * speed - (is_touching ? 0 : 2 * acceleration * separation);
    if (impact_speed2 <= threshold * threshold || (speed >= 0 && acceleration >= 0)) continue;
    const float impact_speed = std::sqrt(impact_speed2);
    const float delay =
        is_touching ? 0
                    : compute_closing_time(separation, speed, speed < 0 ? min_acceleration : acceleration);
    if (delay > horizon || delay >= impact.delay) continue;
    const bool is_critical =
        std::max(a.restitution, b.restitution) > 0 || impact_speed * settings.step > get_min_thickness(a, b);
    impact = {delay, is_critical ? ImpactKind::critical : ImpactKind::mild};
    impact.is_crushing = is_crushing(a, b, normal, impact_speed, manifold) ||
                         is_crushing(b, a, -normal, impact_speed, manifold);
  }
  // The rotation of a turns the normal, so stop short. The next prediction is then quadratically closer.
  if (impact.kind != ImpactKind::none)
    impact.delay *= 1 - std::min(glm::length(angular_velocities_[0]) * impact.delay, 0.5F);
  return impact;
}

}  // namespace orrery::detail::physics
