// The predicted relative motion of a pair, and the impacts that follow from it.
#pragma once

#include "physics/contact/manifold.hpp"

namespace orrery::detail::physics {

inline constexpr float min_crushing_mass_ratio = 10;

/// How much it matters that an impact is resolved at its exact time.
enum class ImpactKind : std::uint8_t {
  /// The manifold is at rest, separating, out of range, or approaching too slowly to count.
  none,
  /// An inelastic impact that moves the bodies by less than their thickness in a step.
  mild,
  /// An impact that bounces, or that is fast enough to cause tunnelling.
  critical,
};

struct Impact {
  /// The number of seconds until the impact. It is 0 if the bodies already touch.
  float delay = infinity<float>;
  ImpactKind kind = ImpactKind::none;
  /// Whether a body hits a supported one of at most `1 / min_crushing_mass_ratio` of its mass. Soft contacts
  /// would pass that through a pile as a wave, which would throw the heavy body back.
  bool is_crushing = false;
};

/// Returns the approach speed below which a contact between `a` and `b` is at rest, and has no restitution.
/// It is the speed of a fall from 1% of the smaller radius. For an elastic contact that is not loaded, only
/// the gravity along the world-space `normal` counts, so a billiard ball bounces at any speed.
float get_impact_threshold(const BodyState& a, const BodyState& b, const WorldSettings& settings,
                           const glm::vec3& normal, bool is_loaded);

/// Tells cheaply that a pair needs no prediction: it cannot have an impact, outrun its manifolds, or need
/// shorter intervals or more substeps for its size.
class RestTest {
 public:
  RestTest() = default;
  /// `remaining_time` is the number of seconds until the end of the step.
  RestTest(const WorldSettings& settings, float remaining_time);

  /// `distance` is the sum of the `MotionBound::expected_step` of `a` and `b`.
  [[nodiscard]] bool is_at_rest(const BodyState& a, const BodyState& b, float distance) const {
    // The rotation of a moves the contact by up to twice as much as it moves a itself.
    return distance * distance < max_squared_distance_per_radius_ * b.radius &&
           2 * distance < get_contact_tolerance(b) && b.radius > min_radius_ &&
           a.restitution + b.restitution == 0;
  }

 private:
  float max_squared_distance_per_radius_ = 0;
  float min_radius_ = 0;
};

/// The motion of body b relative to body a for the rest of the step. Vectors are in the contact frame of a.
struct PairMotion {
  /// `remaining_time` is the number of seconds until the end of the step. A pair for which `passes_rest_test`
  /// is set has no motion.
  PairMotion(const BodyState& body_a, const BodyState& body_b, const WorldSettings& world_settings,
             float remaining_time, bool passes_rest_test = false)
      : a(body_a),
        b(body_b),
        settings(world_settings),
        horizon(remaining_time),
        is_at_rest(passes_rest_test),
        to_local_(glm::conjugate(a.contact_frame)) {
    if (!is_at_rest) predict_motion();
  }

  /// A quick test that is false only if `predict_impact` finds no impact for any manifold.
  [[nodiscard]] bool may_have_impact() const;
  /// Returns the first impact among the points of `manifold`, which belongs to `pair`.
  [[nodiscard]] Impact predict_impact(const Pair& pair, const Manifold& manifold) const;
  /// Returns the substep rate that the weights on `manifold` need, or 0 if the minimum rate suffices. Only a
  /// body of a few centimetres needs more for its own weight.
  [[nodiscard]] float estimate_substep_rate(const Pair& pair, const Manifold& manifold) const;
  /// Returns the separation at which the contacts begin to push. On a mesh, which has no interior to sink
  /// into, it cancels the deflection under a body's own weight. Elsewhere it is 0.
  [[nodiscard]] float get_rest_offset() const;
  /// Returns the longest interval over which the pair's contacts can be treated as fixed planes.
  [[nodiscard]] float get_max_duration() const;

  [[nodiscard]] glm::vec3 to_local(const glm::vec3& vector) const {
    return a.is_sphere() ? vector : to_local_ * vector;
  }

  const BodyState& a;
  const BodyState& b;
  const WorldSettings& settings;
  /// The duration of the prediction. It is less than the remaining time if a shape rotates too fast for that.
  float horizon;
  /// The translation of the centre of b, and its rotation vector, over `horizon`.
  glm::vec3 translation{0};
  glm::vec3 rotation{0};
  bool is_at_rest;

 private:
  void predict_motion();
  /// If `manifold` is about to put a much heavier body on top of a lighter one, returns the substep rate at
  /// which the lighter one carries that weight within the penetration tolerance. Otherwise returns 0. Waiting
  /// for the error instead would let the heavy body gain speed.
  [[nodiscard]] float estimate_load_rate(const Pair& pair, const Manifold& manifold) const;
  glm::quat to_local_;
  /// The angular velocities of the shapes.
  std::array<glm::vec3, 2> angular_velocities_{};
  /// The square of the highest angular speed at which contacts change.
  float rotation_rate2_ = 0;
};

}  // namespace orrery::detail::physics
