#include "physics/contact/continuous.hpp"

#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/collision/pair_queries.hpp>

#include "physics/contact/manifold_builder.hpp"

namespace orrery::detail::physics {
namespace {

/// A dynamic obstacle with this multiple of a body's radius stops that body at any speed of its own.
constexpr float min_obstacle_size_ratio = 4;
/// To stop a body would separate its joints. It is left to the next contact if it overruns an impact by less
/// than this fraction of its thickness, because its core is then still on the right side of the obstacle.
constexpr float max_jointed_overrun = 0.75F;

/// The motion of a body from `start` to `end`, parameterised by `t` in [0, 1]. In each query, `shape` at
/// `transform` is the obstacle.
struct BodySweep {
  const ColliderData& collider;
  BodyPose start;
  BodyPose end;
  /// The indices of the body's parts that may hit the obstacle.
  std::span<const std::uint32_t> candidate_parts{};

  [[nodiscard]] glm::dvec3 position(double t) const { return glm::mix(start.position, end.position, t); }
  [[nodiscard]] glm::dquat rotation(double t) const { return glm::slerp(start.rotation, end.rotation, t); }
  [[nodiscard]] glm::dvec3 get_core_center(double t) const {
    return position(t) + rotation(t) * collider.core.center;
  }

  [[nodiscard]] double compute_angle() const {
    return 2 * std::acos(std::min(std::abs(glm::dot(start.rotation, end.rotation)), 1.0));
  }
  /// Returns an upper bound on the distance that a point of the body moves after time `t`.
  [[nodiscard]] double compute_max_distance(double t) const {
    return (1 - t) * (glm::distance(start.position, end.position) + compute_angle() * collider.radius);
  }

  /// Returns the world transform of part `index` when the body frame is at `frame`. The part is scaled down
  /// about its core sphere, so that a resting contact does not count as a penetration.
  [[nodiscard]] Transform get_shrunk_transform(std::uint32_t index, const Transform& frame) const {
    constexpr double scale = 0.96;
    Transform pose = collider.get_pose(frame.position, frame.rotation);
    pose.position = glm::mix(frame(collider.children[index].core.center), pose.position, scale);
    pose.scale = scale;
    return transform_part(pose, collider.parts[index].at);
  }

  /// Whether a shrunk candidate part intersects the obstacle at time `t`.
  [[nodiscard]] bool is_penetrating(double t, const Shape& shape, const Transform& transform) const {
    const Transform frame{position(t), rotation(t)};
    return std::ranges::any_of(candidate_parts, [&](std::uint32_t index) {
      return intersects(collider.parts[index].shape, get_shrunk_transform(index, frame), shape, transform);
    });
  }

  /// Returns the first sampled time at which a shrunk part penetrates the obstacle, or `max_t`. This
  /// conservative advancement finds impacts that the core spheres miss. Each iteration advances by the
  /// separation plus half the core radius.
  [[nodiscard]] double find_first_penetration(const Shape& shape, const Transform& transform,
                                              double max_t) const {
    const DRay ray{position(0), position(1) - position(0), max_t};
    if (ray.direction == glm::dvec3(0)) return max_t;
    const std::optional<Hit> entry = sweep_sphere(shape, transform, ray, collider.radius);
    double t = entry ? entry->t : max_t;
    // Only a body that grazes a surface needs many iterations.
    for (int iteration = 0; iteration < 32 && t < max_t; ++iteration) {
      const Transform frame{position(t), rotation(t)};
      double separation = infinity<double>;
      for (const std::uint32_t index : candidate_parts)
        separation = std::min(separation, distance(collider.parts[index].shape,
                                                   get_shrunk_transform(index, frame), shape, transform)
                                              .distance);
      if (separation == 0) return t > 0 ? t : max_t;
      t += (separation + collider.core.radius / 2) / glm::length(ray.direction);
    }
    return max_t;
  }

  /// Returns the time before `max_t` at which `sphere`, which is in the body frame, hits the obstacle. Its
  /// arc is approximated by chords of up to 0.25 rad.
  [[nodiscard]] std::optional<double> find_sphere_impact(const DSphere& sphere, const Shape& shape,
                                                         const Transform& transform, double max_t) const {
    const auto center_at = [&](double t) { return position(t) + rotation(t) * sphere.center; };
    const int chord_count =
        glm::length(sphere.center) > sphere.radius ? 1 + static_cast<int>(4 * compute_angle()) : 1;
    for (int chord = 0; chord < max_t * chord_count; ++chord) {
      const glm::dvec3 origin = center_at(static_cast<double>(chord) / chord_count);
      const glm::dvec3 direction = center_at((chord + 1.0) / chord_count) - origin;
      if (direction == glm::dvec3(0)) continue;
      const DRay ray{origin, direction, std::min(max_t * chord_count - chord, 1.0)};
      std::optional<Hit> hit = sweep_sphere(shape, transform, ray, 0.9 * sphere.radius);
      // A sphere that starts in contact is swept again with a smaller radius, which limits further
      // penetration.
      if (hit && hit->t == 0)
        hit = sweep_sphere(shape, transform, ray, 0.9 * closest_point(shape, transform, origin).distance);
      if (hit && hit->t > 0) return (chord + hit->t) / chord_count;
    }
    return std::nullopt;
  }

  /// Returns the time of impact with the obstacle, or `max_t` if there is no earlier one.
  [[nodiscard]] double find_time_of_impact(const Shape& shape, const Transform& transform,
                                           double max_t) const {
    const DRay ray{get_core_center(0), get_core_center(1) - get_core_center(0), max_t};
    const bool is_sphere = collider.shape_symmetry == Symmetry::spherical;
    bool has_impact = false;
    for (const std::uint32_t index : candidate_parts) {
      if (const std::optional<double> impact_t =
              find_sphere_impact(collider.children[index].core, shape, transform, max_t)) {
        max_t = *impact_t;
        has_impact = true;
      }
    }
    const bool exceeds_contact_margin = length2(ray.direction) > collider.radius * collider.radius;
    if (!is_sphere && exceeds_contact_margin) max_t = find_first_penetration(shape, transform, max_t);
    if (is_sphere || !(has_impact || exceeds_contact_margin) || !is_penetrating(max_t, shape, transform) ||
        is_penetrating(0, shape, transform))
      return max_t;
    // Bisect between a separated and a penetrating time.
    double separated_t = 0;
    while ((max_t - separated_t) * glm::length(ray.direction) > contact_tolerance * collider.radius) {
      const double mid_t = (separated_t + max_t) / 2;
      if (mid_t == separated_t || mid_t == max_t) break;
      (is_penetrating(mid_t, shape, transform) ? max_t : separated_t) = mid_t;
    }
    return max_t;
  }
};

/// Returns the time at which `sweep` hits `obstacle`, whose body frame is at `frame`, or `max_t` if that is
/// earlier.
double find_first_impact(BodySweep sweep, const ColliderData& obstacle, const BodyPose& frame, double max_t) {
  if (sweep.get_core_center(0) == sweep.get_core_center(1)) return max_t;
  // Every point of the body stays within this distance of its position at t = 0.5.
  const double max_offset = sweep.compute_max_distance(0.5);
  const Transform pose = obstacle.get_pose(frame.position, frame.rotation);
  const glm::dquat to_obstacle = glm::conjugate(frame.rotation);
  thread_local std::vector<SlotPair> child_pairs;
  find_near_children(obstacle, sweep.collider,
                     {.position = to_obstacle * (sweep.position(0.5) - frame.position),
                      .axes = glm::mat3_cast(to_obstacle * sweep.rotation(0.5)),
                      .max_margin = max_offset,
                      .min_margin = max_offset},
                     child_pairs);
  std::ranges::sort(child_pairs);
  thread_local std::vector<std::uint32_t> candidate_parts;
  for (auto next = child_pairs.begin(); next != child_pairs.end();) {
    const std::uint32_t index = next->first;
    for (candidate_parts.clear(); next != child_pairs.end() && next->first == index; ++next)
      candidate_parts.push_back(next->second);
    sweep.candidate_parts = candidate_parts;
    const Collider::Part& part = obstacle.parts[index];
    max_t = sweep.find_time_of_impact(part.shape, transform_part(pose, part.at), max_t);
  }
  return max_t;
}

}  // namespace

void clamp_to_time_of_impact(BodyStore& bodies, const PairManager& pairs, const FastMotion& motion,
                             bool has_joints) {
  const BodyState& state = bodies.states[motion.body];
  const BodyPose end_pose = bodies.get_body_pose(motion.body);
  const double end_time = bodies.clocks[motion.body];
  const glm::dvec3 translation = end_pose.position - motion.start_pose.position;
  thread_local std::vector<BroadPhase::Handle> handles;
  pairs.broad_phase().query(
      to_float({end_pose.position - translation / 2.0, state.radius + glm::length(translation) / 2}),
      handles);
  std::ranges::sort(handles);
  double time_of_impact = 1;
  std::optional<BodyPose> impact_pose;
  for (const BroadPhase::Handle handle : handles) {
    const std::uint32_t other = pairs.get_body(handle);
    const BodyState& obstacle = bodies.states[other];
    if (other == motion.body || obstacle.is_sensor || !pairs.should_collide(motion.body, other)) continue;
    const bool is_solved = obstacle.is_dynamic() && obstacle.is_awake() && bodies.clocks[other] == end_time;
    const glm::dvec3 obstacle_translation =
        motion.duration * glm::dvec3(is_solved ? bodies.records[other].mean_velocity : obstacle.velocity);
    // Two bodies of similar size and speed would each be moved by the other's sweep.
    if (obstacle.is_dynamic() && obstacle.radius < min_obstacle_size_ratio * state.radius &&
        glm::length(obstacle_translation) > glm::length(translation) / 2)
      continue;
    // The obstacle stays at its final pose, and the body has the relative motion.
    const BodySweep sweep{*state.collider,
                          {motion.start_pose.position + obstacle_translation, motion.start_pose.rotation},
                          end_pose};
    const double t =
        find_first_impact(sweep, *obstacle.collider, bodies.predict_pose(other, end_time), time_of_impact);
    if (t >= time_of_impact ||
        (has_joints && sweep.compute_max_distance(t) < max_jointed_overrun * state.collider->thickness))
      continue;
    impact_pose = {sweep.position(t), sweep.rotation(t)};
    time_of_impact = t;
  }
  if (impact_pose) bodies.move(motion.body, *impact_pose);
}

void detect_sensor_crossings(const BodyStore& bodies, PairManager& pairs, const FastMotion& motion,
                             EventQueue& events) {
  const double end_time = bodies.clocks[motion.body];
  pairs.for_each_overlap(motion.body, [&](const ActiveOverlap& entry, std::uint32_t other) {
    if (!bodies.states[motion.body].is_sensor && !bodies.states[other].is_sensor) return;
    if (const Pair* pair = pairs.find_pair(entry.overlap); pair != nullptr && pair->touching) return;
    // Both bodies keep their final rotations, and move in straight lines from their start positions.
    std::array states{bodies.predict_state(entry.a, end_time), bodies.predict_state(entry.b, end_time)};
    auto& [a, b] = states;
    if (a.collider->has_mesh && b.collider->has_mesh) return;
    const glm::dvec3 end_offset = b.position - a.position;
    BodyState& other_state = other == entry.a ? a : b;
    other_state.position -= motion.duration * glm::dvec3(other_state.velocity);
    (other == entry.a ? b : a).position = motion.start_pose.position;

    const glm::dquat to_local = glm::conjugate(a.contact_frame);
    const glm::dvec3 start_offset = b.position - a.position;
    constexpr double touch_distance = 2e-4;
    thread_local std::vector<Manifold> manifolds;
    find_manifolds(*a.collider, *b.collider, {to_local * start_offset, to_local * b.contact_frame},
                   {.margin = touch_distance,
                    .near_margin = touch_distance,
                    .translation = to_local * (end_offset - start_offset) / double{b.radius}},
                   manifolds);
    if (manifolds.empty()) return;
    Pair& pair = pairs.acquire_pair(entry);
    pair.manifolds = manifolds;
    pair.touching = true;
    events.push({pairs.make_touch(pair, a, b), Event::Kind::sensor_entered});
  });
}

}  // namespace orrery::detail::physics
