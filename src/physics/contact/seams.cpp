#include "physics/contact/seams.hpp"

#include <ranges>

namespace orrery::detail::physics {
namespace {

/// Returns the separation at `point` of `manifold` after the manifold's shift.
float get_shifted_separation(const Pair& pair, const Manifold& manifold, const Manifold::Point& point) {
  return pair.separation(manifold, point) + glm::dot(manifold.normal, manifold.shift);
}

/// Returns the current position of `point` of `manifold` on the surface of the body `side`, relative to the
/// centre of b.
glm::dvec3 get_surface_point(const Pair& pair, const Manifold& manifold, const Manifold::Point& point,
                             int side) {
  const glm::vec3 half_gap = get_shifted_separation(pair, manifold, point) / 2 * manifold.normal;
  return side == 0 ? point.position + manifold.shift - half_gap : point.position + half_gap;
}

/// Orders the manifolds of a body so that one can hide only later ones: by how far away it is reached, then
/// by its speed along the normal, and then by descending force. The sides of flush tiles form a plane too,
/// but not one that the body slides along or rests on.
using Precedence = std::tuple<float, float, float>;

Precedence get_precedence(const Manifold& manifold, const BodyState& a, const BodyState& b) {
  const float force = glm::dot(manifold.forces, glm::vec4(1));
  const float speed =
      glm::dot(a.velocity - b.velocity, glm::vec3(a.contact_frame * glm::dvec3(manifold.normal)));
  constexpr float noise_speed = 1e-4F;
  return {length2(manifold.shift), std::max(std::abs(speed), noise_speed), -force};
}

/// Whether `manifold` of `pair` has a different normal from `plane`, and lies on or behind it.
bool is_hidden_by(const Pair& pair, const Manifold& manifold, const SupportPlane& plane, double tolerance) {
  const double cosine = glm::dot(plane.normal, glm::normalize(glm::dvec3(manifold.normal)));
  return (plane.side == 1 ? cosine : -cosine) < same_normal_cosine &&
         std::ranges::all_of(
             manifold.get_points(),
             [&](const Manifold::Point& point) {
               return glm::dot(plane.normal, get_surface_point(pair, manifold, point, 1 - plane.side)) <=
                      plane.offset + tolerance;
             });
}

/// Collects the support planes that hide a manifold of one pair.
struct SupportSearch {
  /// The states of the bodies of `pair`.
  std::array<BodyState, 2> states;
  const Pair& pair;
  std::vector<std::pair<Precedence, SupportPlane>>& results;

  /// Tests the manifolds of `support`, a pair between the body on `side` and one with the state `other`.
  void add_planes(int side, const Pair& support, const BodyState& other) const {
    // Contact points come from shrunk shapes, so they can be this far from the surface.
    const double tolerance = 3 * ContactGenerator::skin * states[1].radius;
    const int supported_side = support.side_of(pair.bodies[side]);
    const BodyState& a = supported_side == 0 ? states[side] : other;
    const BodyState& b = supported_side == 0 ? other : states[side];
    const glm::dquat to_local = glm::conjugate(states[0].contact_frame);
    const glm::dquat rotation = to_local * a.contact_frame;
    const glm::dvec3 origin = to_local * (b.position - states[1].position);
    for (const Manifold& manifold : support.manifolds) {
      const Manifold::Point& point = manifold.points[0];
      if (get_shifted_separation(support, manifold, point) > tolerance) continue;
      const glm::dvec3 normal =
          (supported_side == 1 ? 1.0 : -1.0) * glm::normalize(rotation * glm::dvec3(manifold.normal));
      const glm::dvec3 surface_point =
          origin + rotation * get_surface_point(support, manifold, point, 1 - supported_side);
      SupportPlane plane{normal, glm::dot(normal, surface_point), side, !other.is_dynamic()};
      const auto is_hidden = [&](const Manifold& own) {
        return is_hidden_by(pair, own, plane, tolerance) &&
               get_precedence(manifold, a, b) < get_precedence(own, states[0], states[1]);
      };
      if (std::ranges::none_of(pair.manifolds, is_hidden)) continue;
      plane.offset /= states[1].radius;
      results.emplace_back(get_precedence(manifold, a, b), plane);
    }
  }
};

}  // namespace

void find_support_planes(const BodyStore& bodies, const PairManager& pairs, const Pair& pair, double time,
                         std::vector<SupportPlane>& planes) {
  thread_local std::vector<std::pair<Precedence, SupportPlane>> results;
  results.clear();

  const SupportSearch search{
      {bodies.predict_state(pair.bodies[0], time), bodies.predict_state(pair.bodies[1], time)},
      pair,
      results};
  // Mesh contacts handle the seams within one mesh.
  const bool skips_own_manifolds = std::ranges::any_of(search.states, [](const BodyState& state) {
    return state.collider->has_mesh && state.collider->parts.size() == 1;
  });
  for (const int side : {0, 1}) {
    if (!can_have_seam(search.states[side], search.states[1 - side])) continue;
    pairs.for_each_pair(pair.bodies[side], [&](const Pair& support) {
      if (support.manifolds.empty() || (&support == &pair && skips_own_manifolds)) return;
      const std::uint32_t other = support.other(pair.bodies[side]);
      if (!bodies.states[other].is_sensor && can_have_seam(search.states[side], bodies.states[other]))
        search.add_planes(side, support, bodies.predict_state(other, time));
    });
  }
  std::ranges::sort(results, {}, &std::pair<Precedence, SupportPlane>::first);
  planes.append_range(results | std::views::values);
}

}  // namespace orrery::detail::physics
