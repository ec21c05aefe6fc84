// Contact manifolds, and the pairs of bodies that cache them.
#pragma once

#include "physics/body_store.hpp"

namespace orrery::detail::physics {

/// A fraction of the smaller body's feature size. Manifolds are reused while the relative motion is below
/// this distance, and contacts are generated up to at least this separation.
inline constexpr float contact_tolerance = 0.015F;

/// Up to four contact points that share a normal, between bodies a and b. Vectors are in the contact frame of
/// a. The solver transfers it in blocks of four floats, each of which starts at a vector.
struct alignas(16) Manifold {
  struct Point {
    /// The contact point, relative to the centre of b.
    glm::vec3 position;
    /// The separation along the normal when the manifold was built, without `shift`. It is negative for a
    /// penetration.
    float separation;
  };

  /// The unit normal, from a toward b.
  glm::vec3 normal{0};
  std::uint8_t point_count = 1;
  /// Whether a point carried a force in the last substep.
  bool is_loaded = false;
  /// The predicted translation of b relative to a at which the points and the normal were found.
  alignas(16) glm::vec3 shift{0};
  /// The friction force in the last substep.
  alignas(16) glm::vec3 friction{0};
  /// The normal impulse over the last interval, summed over the points.
  float impulse = 0;
  /// The torque of twist friction and rolling resistance in the last substep.
  glm::vec3 torque{0};
  /// The normal force at each point in the last substep.
  alignas(16) glm::vec4 forces{0};
  std::array<Point, 4> points{};

  [[nodiscard]] std::span<const Point> get_points() const { return {points.data(), point_count}; }
};

/// Two bodies that touch or soon may, and their cached contact manifolds. Body a, `bodies[0]`, has the larger
/// radius, and vectors are in its contact frame.
struct alignas(64) Pair {
  std::vector<Manifold> manifolds;
  /// The translation and the rotation vector of b relative to a since `manifolds` were computed.
  glm::vec3 translation_delta{0};
  glm::vec3 rotation_delta{0};
  /// The normal impulse so far in the current step, or over the last one.
  float impulse = 0;
  /// Whether a begin event has been reported with no matching end event.
  bool touching = false;

  /// Whether `manifolds` were built with support planes, because the contact is at a seam.
  bool is_at_seam = false;
  /// The sign bits of `rotation_delta` at the last rebuild of `manifolds`, and how often they have reversed.
  std::uint8_t rotation_signs = 0;
  std::uint8_t reversal_count = 0;
  /// For two convex bodies, their last closest features.
  SimplexIds simplex{};
  /// The distance that b can move from `position` before a point that is not in `manifolds` can touch.
  float clearance = 0;

  /// The pose of b relative to a when `manifolds` were computed.
  glm::dvec3 position{0};
  glm::quat rotation{1, 0, 0, 0};
  std::array<std::uint32_t, 2> bodies{};

  /// Returns the index of `body` in `bodies`.
  [[nodiscard]] int side_of(std::uint32_t body) const {
    ORRERY_ASSERT(bodies[0] == body || bodies[1] == body);
    return bodies[1] == body ? 1 : 0;
  }
  /// Returns the body that is paired with `body`.
  [[nodiscard]] std::uint32_t other(std::uint32_t body) const { return bodies[1 - side_of(body)]; }
  /// Returns the current separation at `point` of `manifold`, to first order in the relative motion.
  [[nodiscard]] float separation(const Manifold& manifold, const Manifold::Point& point) const {
    return point.separation +
           glm::dot(manifold.normal, translation_delta + glm::cross(rotation_delta, point.position));
  }
};

/// Returns `contact_tolerance` in metres, for a pair whose smaller body is `b`.
inline float get_contact_tolerance(const BodyState& b) {
  return contact_tolerance * b.collider->feature_size;
}

/// Returns the thickness (see ColliderData) of the thinner dynamic body among `a` and `b`.
inline float get_min_thickness(const BodyState& a, const BodyState& b) {
  return std::min(a.is_dynamic() ? a.collider->thickness : infinity<float>,
                  b.is_dynamic() ? b.collider->thickness : infinity<float>);
}

/// Returns the penetration that the solver aims to stay below between `a` and `b`. Points with a smaller
/// separation take part in an impact.
inline float get_penetration_tolerance(const BodyState& a, const BodyState& b) {
  return 0.01F * get_min_thickness(a, b);
}

}  // namespace orrery::detail::physics
