// Ray casts, sweeps and overlap queries against the bodies of a simulation. Arguments must be valid.
#pragma once

#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/collision/pair_queries.hpp>

#include "physics/simulation.hpp"

namespace orrery::detail::physics {

/// Selects the bodies that a query tests. It never tests sensors.
struct BodyFilter {
  /// A body's layers must share a bit with this.
  std::uint32_t mask;
  std::span<const std::uint32_t> ignored_bodies{};
  /// If this is set, a body's mask must share a bit with it.
  std::optional<std::uint32_t> layers{};

  [[nodiscard]] bool accepts(const BodyStore& bodies, std::uint32_t body) const {
    if (std::ranges::contains(ignored_bodies, body) || bodies.states[body].is_sensor) return false;
    const Filter& other = bodies.records[body].filter;
    return (other.layers & mask) != 0 && (!layers || (other.mask & *layers) != 0);
  }
};

/// Calls `visit(part_index, shape, transform)` for each part of `body` that a sphere of `radius` may touch as
/// it moves along `path`, whose direction may be zero. `visit` may lower `path.max_t`.
template <class Visit>
void for_each_part_along(const BodyStore& bodies, std::uint32_t body, const DRay& path, double radius,
                         const Visit& visit) {
  const ColliderData& collider = *bodies.states[body].collider;
  const BodyPose frame = bodies.get_body_pose(body);
  const glm::dvec3 origin = glm::conjugate(frame.rotation) * (path.origin - frame.position);
  const glm::dvec3 direction = glm::conjugate(frame.rotation) * path.direction;
  // This exceeds the rounding errors, and the tolerance within which shapes count as touching.
  const double margin =
      radius + 0x1p-20 * (radius + collider.radius + max_abs(origin) + max_abs(frame.position));
  const auto measure_miss = [&](const Box& box) {
    double entry_t = 0;
    double exit_t = path.max_t;
    for (int axis = 0; axis < 3; ++axis) {
      // A quotient of NaN, for a path that lies in a plane of the box, is ignored.
      const double first_t = (box.min[axis] - margin - origin[axis]) / direction[axis];
      const double second_t = (box.max[axis] + margin - origin[axis]) / direction[axis];
      const bool is_reversed = std::signbit(direction[axis]);
      entry_t = std::max(entry_t, is_reversed ? second_t : first_t);
      exit_t = std::min(exit_t, is_reversed ? first_t : second_t);
    }
    return entry_t <= exit_t ? 0.0 : 1.0;
  };
  collider.child_boxes.for_each_within(measure_miss, 0, [&](std::uint32_t index) {
    const Collider::Part& part = collider.parts[index];
    visit(index, part.shape, transform_part(bodies.get_collider_pose(body), part.at));
  });
}

/// Calls `visit(body, shape, transform)` for each part that may touch `sphere`, in ascending order of the
/// bodies.
template <class Visit>
void for_each_part_near(const Simulation& simulation, const DSphere& sphere, const BodyFilter& filter,
                        const Visit& visit) {
  thread_local std::vector<BroadPhase::Handle> proxies;
  thread_local std::vector<std::uint32_t> bodies;
  simulation.pairs.broad_phase().query(to_float(sphere), proxies, filter.mask);
  bodies.clear();
  for (const BroadPhase::Handle proxy : proxies) bodies.push_back(simulation.pairs.get_body(proxy));
  std::ranges::sort(bodies);
  for (const std::uint32_t body : bodies) {
    if (!filter.accepts(simulation.bodies, body)) continue;
    for_each_part_along(simulation.bodies, body, {sphere.center, glm::dvec3(0), 1}, sphere.radius,
                        [&](std::uint32_t /*part*/, const Shape& shape, const Transform& transform) {
                          visit(body, shape, transform);
                        });
  }
}

/// See `World::raycast`.
std::optional<BodyHit> raycast_bodies(const Simulation& simulation, const DRay& ray,
                                      const BodyFilter& filter);

/// See `World::sweep`.
std::optional<BodyHit> sweep_bodies(const Simulation& simulation, const Shape& moving,
                                    const Transform& moving_transform, const glm::dvec3& translation,
                                    const BodyFilter& filter);

}  // namespace orrery::detail::physics
