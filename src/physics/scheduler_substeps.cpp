// The part of the Scheduler that chooses substep rates.
#include "physics/scheduler.hpp"

#include <numbers>
#include <ranges>

namespace orrery::detail::physics {
namespace {

/// A large island gets this many body substeps per second, plus what its bodies need individually.
constexpr double base_body_substep_rate = 1.5e5;
/// A body gets a tier if its error would be twice its tolerance at the island's rate.
constexpr float min_tier_rate_ratio = std::numbers::sqrt2_v<float>;
/// An interval is solved again if a body needed this multiple of its rate. The second value is for the
/// impacts of a tumbling pile, whose errors last for one step.
constexpr float min_retry_rate_ratio = std::numbers::sqrt2_v<float>;
constexpr float min_transient_retry_rate_ratio = 4;
constexpr int max_retry_count = 3;
constexpr int max_doubling_count = 20;
/// The substep rate never exceeds the first value. Above the second, the body substeps per second are limited
/// to the third, so that a pile which is being crushed does not stall the simulation. That also limits the
/// tiers.
constexpr double max_substep_rate = 6.4e5;
constexpr double max_large_island_substep_rate = 8e3;
constexpr double max_body_substep_rate = 4e6;
/// The largest rotation in one substep, in radians, of a body with a joint and of one that precesses freely.
constexpr float max_jointed_substep_angle = 0.25F;
constexpr float max_free_substep_angle = 0.02F;

/// The damping of soft joints takes about `20 * speed * (speed / rate)^3` of a swing's energy per second.
/// This factor limits that to 2% per minute, in an island that nothing else damps.
constexpr float swing_loss_factor = 20 * 60 / 0.02F;
/// The time constant in seconds with which a sustained rate decays. It outlasts the turning points of a
/// swing.
constexpr double sustained_rate_time = 2;

/// Joints aim far below the error that they promise, because the load of a free swing can rise faster than
/// the substep rate follows it. The load is steadier in a damped island that contacts support, such as a
/// ragdoll, and in one with this many joints. Their errors may be larger by this factor.
constexpr std::uint32_t min_steady_joint_count = 1000;
constexpr float steady_tolerance_scale = 3;
/// The shortest time constant in seconds with which the slack of joints is taken up.
constexpr double min_slack_time = 0.1;

/// A body that moves by less than this fraction of its thickness in a step may be part of a vibrating stack.
constexpr double max_resting_distance = 0.05;

/// The number of steps between searches for the columns of a large island.
constexpr std::uint64_t column_search_interval = 16;

}  // namespace

double Scheduler::get_substep_rate(int level) const {
  return settings_.substeps / settings_.step * std::exp2(level / 2.0);
}

void Scheduler::anticipate_loads(Island& island) {
  for (const ActiveManifold& manifold : get_manifolds(island)) {
    if (manifold.min_substep_rate == 0) continue;
    island.anticipated_rate = std::max(island.anticipated_rate, manifold.min_substep_rate);
    for (const std::uint32_t body : get_dynamic_bodies(manifold)) {
      float& rate = schedules[body].required_substep_rate;
      rate = std::max(rate, manifold.min_substep_rate);
    }
  }
  if (island.joints.count > 0) update_sustained_rates(island);
}

void Scheduler::update_sustained_rates(const Island& island) {
  const auto is_loaded = [](const ActiveManifold& manifold) -> bool { return manifold.is_loaded; };
  if (!island.is_damped && std::ranges::none_of(get_manifolds(island), is_loaded)) {
    for (const ActiveJoint& joint : get_joints(island)) {
      const float speed =
          glm::distance(bodies_.states[joint.bodies[0]].velocity, bodies_.states[joint.bodies[1]].velocity) /
          joint.swing_radius;
      const float swing_rate =
          std::min(speed * std::cbrt(speed * swing_loss_factor), float{max_substep_rate});
      for (const std::uint32_t body : get_dynamic_bodies(joint))
        schedules[body].lasting_rate = std::max(schedules[body].lasting_rate, swing_rate);
    }
  }
  const auto decay =
      static_cast<float>(std::exp((island.start_time - island.end_time) / sustained_rate_time));
  for (const std::uint32_t body : get_bodies(island)) {
    BodySchedule& schedule = schedules[body];
    // Damping ends an oscillation soon, so the mean suffices there. Elsewhere the rate must cover the peaks.
    float& rate = schedule.filtered_rate;
    rate = island.is_damped ? std::lerp(schedule.lasting_rate, rate, decay)
                            : std::max(schedule.lasting_rate, rate * decay);
    if (rate > schedule.sustained_substep_rate || rate < 0.6F * schedule.sustained_substep_rate)
      schedule.sustained_substep_rate = 1.15F * rate;
  }
}

float Scheduler::get_current_rate(const Island& island, std::uint32_t body) const {
  const float rate = schedules[body].required_substep_rate;
  if (island.joints.count == 0) return rate;
  return std::max(rate, glm::length(bodies_.states[body].angular_velocity) / max_jointed_substep_angle);
}

float Scheduler::get_needed_rate(const Island& island, std::uint32_t body) const {
  return std::max(get_current_rate(island, body),
                  island.joints.count > 0 ? schedules[body].sustained_substep_rate : 0);
}

int Scheduler::select_substep_level(const Island& island) const {
  const double min_rate = settings_.substeps / settings_.step;
  const auto to_level = [&](double rate) {
    return static_cast<int>(std::ceil(2 * std::log2(rate / min_rate)));
  };
  if (island.manifolds.count == 0 && island.joints.count == 0) {
    // One substep is exact for a free body, unless it precesses. Even levels keep the number of batches
    // small.
    const BodyState& body = bodies_.states[get_bodies(island)[0]];
    const double rate = body.collider->inertia_symmetry == Symmetry::spherical
                            ? 0
                            : glm::length(body.angular_velocity) / max_free_substep_angle;
    return rate >= min_rate
               ? 0
               : 2 * std::min(std::ilogb(std::max(rate, 0.99 / settings_.step) / min_rate) + 1, 0);
  }

  float max_rate = 0;
  double rate_sum = 0;
  for (const std::uint32_t body : get_bodies(island)) {
    max_rate = std::max(max_rate, get_needed_rate(island, body));
    rate_sum += get_current_rate(island, body);
  }
  const double count = island.bodies.count;
  const double budgeted_rate =
      count <= max_small_island_size ? max_rate : (base_body_substep_rate + rate_sum) / count;
  const double rate_limit =
      std::clamp(max_body_substep_rate / count, max_large_island_substep_rate, max_substep_rate);
  const double rate = std::min({double{max_rate}, budgeted_rate, rate_limit});
  return rate > min_rate ? to_level(rate) : 0;
}

bool Scheduler::has_precise_joints(const Island& island, std::uint32_t body) const {
  return island.joints.count > 0 && island.tolerance_scale == 1 && !joints_.get_joints(body).empty();
}

int Scheduler::count_needed_doublings(const Island& island, float island_rate, std::uint32_t body) const {
  const float rate = std::min(get_needed_rate(island, body), float{max_substep_rate});
  const float max_ratio = has_precise_joints(island, body) ? 1 : min_tier_rate_ratio;
  return rate > max_ratio * island_rate ? std::min(std::ilogb(rate / island_rate) + 1, max_doubling_count)
                                        : 0;
}

int Scheduler::select_max_doubling_count(const Island& island) const {
  const auto island_rate = static_cast<float>(get_substep_rate(island.substep_level));
  std::array<std::uint32_t, max_doubling_count + 1> body_counts{};
  for (const std::uint32_t body : get_bodies(island))
    ++body_counts[count_needed_doublings(island, island_rate, body)];
  double body_substep_rate = 0;
  std::uint32_t fast_count = island.bodies.count;
  for (int count = 0;; ++count) {
    fast_count -= body_counts[count];
    body_substep_rate += fast_count * std::ldexp(double{island_rate}, count);
    if (fast_count == 0 || body_substep_rate > max_body_substep_rate) return count;
  }
}

void Scheduler::assign_tiers(Island& island) {
  if (island.bodies.count <= max_small_island_size) return;
  const auto island_rate = static_cast<float>(get_substep_rate(island.substep_level));
  const int max_count = select_max_doubling_count(island);
  if (!std::exchange(island.has_tiers, max_count > 0) && max_count == 0) return;
  for (const std::uint32_t body : get_bodies(island)) {
    schedules[body].doubling_count =
        static_cast<std::uint8_t>(std::min(count_needed_doublings(island, island_rate, body), max_count));
  }
}

bool Scheduler::needs_higher_tiers(const Island& island) const {
  if (island.bodies.count <= max_small_island_size) return false;
  const auto island_rate = static_cast<float>(get_substep_rate(island.substep_level));
  // A new load on a light body is anticipated, but not what that passes on to its supports.
  const bool has_new_load = island.anticipated_rate > min_tier_rate_ratio * island_rate;
  int min_count = max_doubling_count;
  for (const std::uint32_t body : get_bodies(island)) {
    const int count = schedules[body].doubling_count;
    const float ratio = has_new_load || has_precise_joints(island, body) ? min_retry_rate_ratio
                                                                         : min_transient_retry_rate_ratio;
    if (get_current_rate(island, body) > ratio * island_rate * static_cast<float>(1 << count))
      min_count = std::min(min_count, count);
  }
  return min_count < max_doubling_count && min_count < select_max_doubling_count(island);
}

// The slack of a hanging structure adds up along its height. If that were taken up much faster than the
// structure falls by its own height, it would be thrown upward, and buckle.
float Scheduler::compute_slack_decay(const Island& island) const {
  const double gravity = compute_robust_length(settings_.gravity);
  const double height = gravity > 0 ? measure_height(island) : 0;
  const double slack_time = std::max(std::sqrt(height / (gravity + 1e-300)) / 2, min_slack_time);
  return static_cast<float>(1 / (1 + (island.end_time - island.start_time) / slack_time));
}

double Scheduler::measure_height(const Island& island) const {
  const glm::dvec3 down = settings_.gravity / compute_robust_length(settings_.gravity);
  double min_depth = infinity<double>;
  double max_depth = -infinity<double>;
  for (const std::uint32_t body : get_bodies(island)) {
    const double depth = glm::dot(bodies_.states[body].position, down);
    min_depth = std::min(min_depth, depth);
    max_depth = std::max(max_depth, depth);
  }
  return max_depth - min_depth;
}

float Scheduler::compute_buckling_tolerance(const Island& island) const {
  const std::uint32_t count = island.bodies.count;
  if (!Column::can_buckle(count) || island.joints.count > 0 || settings_.gravity == glm::dvec3(0))
    return infinity<float>;
  Column column{count, 0, measure_height(island)};
  for (const std::uint32_t body : get_bodies(island))
    column.thickness_sum += bodies_.states[body].collider->thickness;
  return column.compute_tolerance(0);
}

void Scheduler::update_columns(Island& island) {
  if (island.bodies.count <= max_small_island_size || settings_.gravity == glm::dvec3(0)) return;
  // In the first step, no contact is loaded yet.
  if (step_count_ % column_search_interval == 2 && island.start_time == 0) {
    thread_local ColumnFinder finder;
    const std::span tolerances = finder.compute_tolerances(
        *this, island, bodies_, -settings_.gravity / compute_robust_length(settings_.gravity));
    for (const auto [body, tolerance] : std::views::zip(get_bodies(island), tolerances)) {
      const BodyState& state = bodies_.states[body];
      const bool is_tighter =
          tolerance * state.radius * state.radius < get_penetration_tolerance(state, state);
      schedules[body].buckling_tolerance =
          is_tighter && joints_.get_joints(body).empty() ? tolerance : infinity<float>;
    }
  }
  island.has_columns = std::ranges::any_of(get_bodies(island), [&](std::uint32_t body) {
    return schedules[body].buckling_tolerance < infinity<float>;
  });
}

void Scheduler::plan_substeps(Island& island) {
  if (island.joints.count >= min_steady_joint_count ||
      (island.is_damped && !island.is_anchored && island.manifolds.count > 0))
    island.tolerance_scale = steady_tolerance_scale;
  if (island.joints.count > 0) island.slack_decay = compute_slack_decay(island);
  anticipate_loads(island);
  island.substep_level = select_substep_level(island);
  assign_tiers(island);
  island.buckling_tolerance = compute_buckling_tolerance(island);
  update_columns(island);
}

void Scheduler::record_error(std::uint32_t body, float substep_rate, float error_ratio) {
  // Stiffness is proportional to the square of the rate. The hysteresis keeps it from alternating, which
  // would shake a stack.
  const float rate = std::min(static_cast<float>(max_substep_rate),
                              substep_rate * std::sqrt(error_ratio / get_island_of(body).tolerance_scale));
  BodySchedule& schedule = schedules[body];
  // The load of an impact lasts for one interval, and does not count as sustained.
  schedule.lasting_rate = std::min(rate, std::exchange(schedule.last_error_rate, rate));
  float& required_rate = schedule.required_substep_rate;
  if (rate > required_rate) {
    required_rate = rate;
  } else if (rate < 0.7F * required_rate) {
    // If the rate followed the vibration of a stack, the varying stiffness would feed energy into it. A body
    // with joints has a sustained rate for that.
    const BodyState& state = bodies_.states[body];
    const bool is_resting =
        joints_.get_joints(body).empty() &&
        glm::length(state.velocity) * settings_.step < max_resting_distance * state.collider->thickness;
    required_rate = required_rate > 1 ? (is_resting ? 0.97F : 0.8F) * required_rate : 0;
  }
}

bool Scheduler::refine_substeps(std::uint32_t index) {
  Island& island = islands_[index];
  const int level = select_substep_level(island);
  if (level >= island.substep_level + 2) {
    island.substep_level = level;
  } else if (island.retry_count < max_retry_count && needs_higher_tiers(island)) {
    ++island.retry_count;
  } else {
    return false;
  }
  assign_tiers(island);
  for (const std::uint32_t body : get_bodies(island)) schedules[body].last_error_rate = 0;
  return true;
}

}  // namespace orrery::detail::physics
