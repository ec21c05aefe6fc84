#include "physics/scheduler.hpp"

namespace orrery::detail::physics {
namespace {

/// The product of an island's body count and the number of its intervals in one step that impacts may cut
/// short, and the range of that number. An impact takes two: one to reach it, and one to resolve it.
struct SplitBudget {
  std::uint32_t body_splits;
  std::uint32_t min_splits;
  std::uint32_t max_splits;

  [[nodiscard]] std::uint32_t get_limit(const Island& island) const {
    return std::clamp(body_splits / island.bodies.count, min_splits, max_splits);
  }
};
constexpr SplitBudget mild_impact_budget{128, 0, 32};
constexpr SplitBudget critical_impact_budget{4096, 4, 512};
constexpr SplitBudget crushing_impact_budget{4096, 16, 512};

/// For fast rotation and small bodies, an island gets this many manifold updates in a step, plus twice what
/// its manifolds need individually.
constexpr double base_manifold_updates = 512;
constexpr double max_intervals_per_step = 256;

constexpr std::size_t islands_per_task = 64;

}  // namespace

void Scheduler::begin_step() {
  ORRERY_ASSERT(queue_.empty());
  grow_to_size(schedules, bodies_.states.size());
  clear_islands();
  ++step_count_;
}

double Scheduler::select_duration(const Island& island) const {
  const double remaining_time = settings_.step - island.start_time;
  const double remaining_fraction = remaining_time / settings_.step;
  double max_count = 1;
  double count_sum = 0;
  for (const ActiveManifold& manifold : get_manifolds(island)) {
    if (manifold.max_duration >= remaining_time) continue;
    const double count =
        std::min(remaining_time / manifold.max_duration, max_intervals_per_step * remaining_fraction);
    max_count = std::max(max_count, count);
    count_sum += count;
  }
  if (max_count == 1) return remaining_time;
  const double budgeted_count =
      (base_manifold_updates * remaining_fraction + 2 * count_sum) / island.manifolds.count;
  return remaining_time / std::max(std::min(std::ceil(max_count - 1e-3), std::floor(budgeted_count)), 1.0);
}

std::uint32_t Scheduler::get_split_count(const Island& island) const {
  std::uint32_t count = 0;
  for (const std::uint32_t body : get_bodies(island))
    count = std::max<std::uint32_t>(count, schedules[body].split_count);
  return count;
}

double Scheduler::compute_mean_mass(const Island& island) const {
  double sum = 0;
  for (const std::uint32_t body : get_bodies(island)) sum += 1 / bodies_.states[body].inverse_mass;
  return sum / island.bodies.count;
}

double Scheduler::find_first_impact(const Island& island) const {
  struct Impacts {
    std::uint32_t pair_count = 0;
    std::uint32_t last_pair = no_index;
    double first_delay = infinity<double>;

    void add(const ActiveManifold& manifold) {
      pair_count += std::exchange(last_pair, manifold.pair) != manifold.pair ? 1 : 0;
      first_delay = std::min<double>(first_delay, manifold.impact_delay);
    }
  };
  Impacts all;
  Impacts critical;
  Impacts crushing;
  double mean_mass = 0;
  for (const ActiveManifold& manifold : get_manifolds(island)) {
    if (manifold.impact_kind == ImpactKind::none) continue;
    // An impact that has just failed to resolve, as in a jam, would fail again.
    const auto [a, b] = get_dynamic_bodies(manifold);
    if (manifold.impact_delay == 0 && schedules[a].follows_impact && schedules[b].follows_impact) continue;
    if (!island.absorbs(manifold.impact_kind)) all.add(manifold);
    if (manifold.impact_kind == ImpactKind::critical) critical.add(manifold);
    if (!manifold.is_crushing) continue;
    // In a pile of mixed masses, it takes a body that is much heavier than the mean.
    if (mean_mass == 0) mean_mass = compute_mean_mass(island);
    const float inverse_mass = std::min(bodies_.states[manifold.bodies[0]].inverse_mass,
                                        bodies_.states[manifold.bodies[1]].inverse_mass);
    if (min_crushing_mass_ratio * mean_mass * inverse_mass <= 1) crushing.add(manifold);
  }
  if (all.pair_count + crushing.pair_count == 0) return infinity<double>;
  // To resolve only the first few of many impacts would cost time and gain little.
  const std::uint32_t split_count = get_split_count(island);
  if (split_count + all.pair_count <= mild_impact_budget.get_limit(island))
    return std::min(all.first_delay, crushing.first_delay);
  const bool covers_critical = split_count + critical.pair_count <= critical_impact_budget.get_limit(island);
  // One heavy body often hits many others at once, so those pairs count as one.
  const bool covers_crushing = split_count < crushing_impact_budget.get_limit(island);
  return std::min(covers_critical ? critical.first_delay : infinity<double>,
                  covers_crushing ? crushing.first_delay : infinity<double>);
}

void Scheduler::plan_island(Island& island, double time) {
  island.start_time = time;
  island.is_damped = std::ranges::any_of(get_joints(island), &ActiveJoint::is_damped);
  island.is_anchored = std::ranges::any_of(
      get_joints(island), [](const ActiveJoint& joint) { return joint.types[0] != joint.types[1]; });
  const double max_duration = select_duration(island);
  const double impact_delay = find_first_impact(island);
  const double duration = std::min(max_duration, impact_delay);
  island.end_time = time + duration > settings_.step * (1 - 1e-9) ? settings_.step : time + duration;
  plan_substeps(island);
  if (impact_delay < max_duration) {
    for (const std::uint32_t body : get_bodies(island)) ++schedules[body].split_count;
  }
  for (const ActiveManifold& manifold : get_manifolds(island)) {
    if (duration <= 1.01 * manifold.max_duration) continue;
    for (const std::uint32_t body : get_dynamic_bodies(manifold)) schedules[body].needs_sweep = true;
  }
}

void Scheduler::plan(std::span<const std::uint32_t> bodies,
                     std::span<const std::vector<ActiveManifold>> manifold_lists, double time) {
  auto index = static_cast<std::uint32_t>(islands_.size());
  append_islands(bodies, manifold_lists);
  tasks_.for_each_chunk(std::span(islands_).subspan(index), islands_per_task,
                        [&](std::span<Island> chunk, std::size_t /*chunk_index*/) {
                          for (Island& island : chunk) plan_island(island, time);
                        });
  for (; index < islands_.size(); ++index) {
    if (islands_[index].end_time < settings_.step) queue_.emplace(islands_[index].end_time, index);
  }
}

double Scheduler::pop_due_islands(std::vector<std::uint32_t>& islands) {
  islands.clear();
  double time = settings_.step;
  for (; !queue_.empty() && (islands.empty() || queue_.top().first == time); queue_.pop()) {
    if (!islands_[queue_.top().second].is_pending) continue;
    time = queue_.top().first;
    islands.push_back(queue_.top().second);
  }
  if (!islands.empty()) return time;
  for (std::uint32_t index = 0; index < islands_.size(); ++index) {
    if (islands_[index].is_pending) islands.push_back(index);
  }
  return time;
}

bool Scheduler::try_interrupt(std::uint32_t index, double time, ImpactKind kind) {
  Island& island = islands_[index];
  ORRERY_ASSERT(island.is_pending && island.start_time <= time && time < island.end_time);
  if (island.bodies.count > max_small_island_size) {
    // Leave enough of the budget to reach the impact and resolve it.
    if (kind != ImpactKind::critical ||
        get_split_count(island) + 3 > critical_impact_budget.get_limit(island))
      return false;
    for (const std::uint32_t body : get_bodies(island)) ++schedules[body].split_count;
  }
  island.end_time = time;
  return true;
}

void Scheduler::release(std::uint32_t index, std::vector<std::uint32_t>& bodies) {
  Island& island = islands_[index];
  island.is_pending = false;
  for (const std::uint32_t body : get_bodies(island)) {
    BodySchedule& schedule = schedules[body];
    locations[body].island = no_index;
    schedule.needs_sweep = false;
    schedule.doubling_count = 0;
    schedule.follows_impact = island.end_time == island.start_time;
    if (island.end_time == settings_.step) schedule.split_count = 0;
    bodies.push_back(body);
  }
}

}  // namespace orrery::detail::physics
