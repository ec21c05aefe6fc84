#include "physics/island_manager.hpp"

#include "physics/rotation.hpp"

namespace orrery::detail::physics {
namespace {

/// The duration in seconds over which velocities are averaged. A body needs two such periods to be at rest.
constexpr float rest_period = 0.25F;
/// A body at rest changes its velocity by less than the sleep threshold in this many seconds.
constexpr float rest_acceleration_time = 4;
/// Below this bounding radius in metres, the sleep threshold is proportional to the radius.
constexpr float full_threshold_radius = 0.1F;

/// The factor by which the speed that counts as a vibration shrinks in each period.
constexpr float vibration_decay = 0.9F;

/// `velocity` is a linear velocity, and an angular velocity times the bounding radius.
float get_max_point_speed(const std::array<glm::vec3, 2>& velocity) {
  return glm::length(velocity[0]) + glm::length(velocity[1]);
}

/// Whether `pair` is an edge of the island graph: it has a manifold, and neither body is a sensor.
bool connects_island(const BodyStore& bodies, const Pair& pair) {
  return !pair.manifolds.empty() && !bodies.states[pair.bodies[0]].is_sensor &&
         !bodies.states[pair.bodies[1]].is_sensor;
}

}  // namespace

/// Calls `visit(index)` for each body that shares a contact or a joint with `body`. For each joint, it also
/// visits `body` itself.
template <class Visit>
void IslandManager::for_each_neighbor(std::uint32_t body, const Visit& visit) const {
  pairs_.for_each_pair(body, [&](const Pair& pair) {
    if (connects_island(bodies_, pair)) visit(pair.other(body));
  });
  for (const std::uint32_t joint : joints_.get_joints(body)) {
    for (const std::uint32_t end : joints_.records[joint].bodies) visit(end);
  }
}

void IslandManager::wake_island(std::uint32_t body) {
  grow_with_slack(detectors_, bodies_.states.size());
  detectors_[body] = {};
  if (bodies_.states[body].is_awake() || bodies_.states[body].type == BodyType::fixed) return;
  std::vector<std::uint32_t>& awake = bodies_.awake;
  const auto add_awake_body = [&](std::uint32_t sleeping_body) {
    bodies_.states[sleeping_body].awake_index = static_cast<std::uint32_t>(awake.size());
    detectors_[sleeping_body] = {};
    awake.push_back(sleeping_body);
  };
  add_awake_body(body);
  // A breadth-first search, with the tail of the awake list as its queue.
  for (std::size_t next = awake.size() - 1; next < awake.size(); ++next) {
    pairs_.for_each_overlap(awake[next], [&](const ActiveOverlap& entry, std::uint32_t /*other_body*/) {
      pairs_.activate(entry);
    });
    for_each_neighbor(awake[next], [&](std::uint32_t other) {
      if (bodies_.states[other].is_asleep()) add_awake_body(other);
    });
  }
}

void IslandManager::wake_with_neighbors(std::uint32_t body) {
  wake_island(body);
  for_each_neighbor(body, [&](std::uint32_t other) {
    if (bodies_.states[other].is_dynamic()) wake_island(other);
  });
}

void IslandManager::track_motion(std::uint32_t body) {
  const BodyState& state = bodies_.states[body];
  const BodyRecord& record = bodies_.records[body];
  RestDetector& detector = detectors_[body];
  const auto step = static_cast<float>(settings_.step);
  const float max_speed =
      static_cast<float>(settings_.sleep_speed) * std::min(state.radius / full_threshold_radius, 1.0F);
  const bool is_moving =
      state.is_dynamic()
          ? glm::length(state.velocity) + glm::length(state.angular_velocity) * state.radius >= max_speed ||
                (!state.is_constrained && state.acceleration != glm::vec3(0))
          : state.velocity != glm::vec3(0) || state.angular_velocity != glm::vec3(0);
  if (is_moving) {
    detector = {};
    return;
  }
  detector.displacement[0] += state.position - record.previous_pose.position;
  detector.displacement[1] +=
      double{state.radius} *
      to_small_rotation_vector(record.rotation * glm::conjugate(record.previous_pose.rotation));
  detector.elapsed += step;
  if (detector.elapsed + step / 2 < rest_period) return;

  const std::array velocity{detector.displacement[0] / detector.elapsed,
                            detector.displacement[1] / detector.elapsed};
  const float velocity_change = glm::distance(velocity[0], detector.previous_velocity[0]) +
                                glm::distance(velocity[1], detector.previous_velocity[1]);
  const float speed = get_max_point_speed(velocity);
  const bool is_steady = velocity_change <= max_speed * detector.elapsed / rest_acceleration_time;
  // A stack sways for many seconds. A pendulum is excluded, because it must keep its energy.
  const bool is_vibrating = detector.track_vibration(velocity) && joints_.get_joints(body).empty() &&
                            speed * detector.elapsed < get_penetration_tolerance(state, state);
  detector.is_at_rest = detector.has_previous_period && speed <= max_speed && (is_steady || is_vibrating);
  detector.has_previous_period = true;
  detector.previous_velocity = velocity;
  detector.displacement = {};
  detector.elapsed = 0;
}

bool IslandManager::RestDetector::track_vibration(const std::array<glm::vec3, 2>& velocity) {
  const float speed = get_max_point_speed(velocity);
  const float peak_speed = get_max_point_speed(peak_velocity);
  const bool is_reversed =
      glm::dot(velocity[0], peak_velocity[0]) + glm::dot(velocity[1], peak_velocity[1]) < 0;
  if (is_reversed) previous_peak_speed = std::exchange(has_reversed, true) ? peak_speed : 0;
  if (is_reversed || speed > peak_speed) peak_velocity = velocity;
  // The tolerance shrinks, so that an old vibration does not mask a later acceleration.
  previous_peak_speed *= vibration_decay;
  return speed < previous_peak_speed;
}

void IslandManager::find_islands() {
  ORRERY_ASSERT(!bodies_.awake_list_has_gaps);
  islands_.reset(bodies_.awake.size());
  const auto unite_if_awake = [&](std::uint32_t a, std::uint32_t b) {
    if (bodies_.states[a].is_awake() && bodies_.states[b].is_awake())
      islands_.unite(bodies_.states[a].awake_index, bodies_.states[b].awake_index);
  };
  for (const ActiveOverlap& entry : pairs_.active) {
    const Pair* pair = entry.min_separation <= 0 ? pairs_.find_pair(entry.overlap) : nullptr;
    if (pair != nullptr && connects_island(bodies_, *pair)) unite_if_awake(entry.a, entry.b);
  }
  for (const std::uint32_t body : bodies_.awake) {
    for (const std::uint32_t joint : joints_.get_joints(body))
      unite_if_awake(joints_.records[joint].bodies[0], joints_.records[joint].bodies[1]);
  }
}

void IslandManager::put_islands_to_sleep() {
  const std::vector<std::uint32_t>& awake = bodies_.awake;
  const auto is_at_rest = [&](std::uint32_t body) { return detectors_[body].is_at_rest; };
  if (std::ranges::any_of(awake, is_at_rest)) {
    find_islands();
    island_is_active_.assign(awake.size(), 0);
    // A motor keeps its island awake, however slow it is, until it stalls or arrives.
    const auto is_motor_running = [&](std::uint32_t joint) {
      return joints_.records[joint].is_motor_running;
    };
    for (std::uint32_t index = 0; index < awake.size(); ++index) {
      if (!is_at_rest(awake[index]) ||
          std::ranges::any_of(joints_.get_joints(awake[index]), is_motor_running))
        island_is_active_[islands_.find(index)] = 1;
    }
    for (std::uint32_t index = 0; index < awake.size(); ++index) {
      if (island_is_active_[islands_.find(index)] != 0) continue;
      const std::uint32_t body = awake[index];
      BodyState& state = bodies_.states[body];
      state.awake_index = no_index;
      state.velocity = state.angular_velocity = state.acceleration = glm::vec3(0);
      bodies_.records[body].previous_pose = bodies_.get_body_pose(body);
      bodies_.motion_bounds[body].last_step = 0;
      events_.mark_moved(bodies_.get_handle(body));
    }
    bodies_.compact_awake_list();
  }
  pairs_.deactivate_sleeping_overlaps();
}

}  // namespace orrery::detail::physics
