// Divides a step into intervals and substeps, separately for each island, so that effort is spent only where
// it is needed.
//
// An interval has one collision detection. It ends at the island's next impact, or sooner if its bodies
// rotate quickly or are small. An interval of zero length resolves an impact. Intervals are solved in the
// order of their end times, so no body is ever ahead of one that it meets.
//
// One demanding body must not slow down a large pile. A large island therefore takes the mean substep rate
// that its bodies need, and those that need more form tiers: see solver/batch_solver.hpp. Its number of
// intervals has a budget, and the impacts beyond that are left to speculative contacts.
#pragma once

#include "physics/buckling.hpp"

#include <queue>

namespace orrery::detail::physics {

/// The Scheduler's state for one dynamic body.
struct BodySchedule {
  /// The number of substeps per second that keeps the errors of the body's constraints within their
  /// tolerances.
  float required_substep_rate = 0;
  /// The rate that the errors of the last interval called for.
  float last_error_rate = 0;
  /// The rate that a load which outlasts one interval, or a swing, calls for.
  float lasting_rate = 0;
  /// For a body with joints, the recent maximum or mean of `lasting_rate`.
  float filtered_rate = 0;
  /// A rate somewhat above `filtered_rate`, which seldom changes. If the stiffness followed an
  /// oscillation, it would feed energy into it.
  float sustained_substep_rate = 0;
  /// In a large island, the tolerance from the last search for columns, if it is the tighter one.
  float buckling_tolerance = infinity<float>;
  /// The number of intervals in this step that an impact has cut short.
  std::uint16_t split_count = 0;
  /// In this interval, the body's substep rate is that of its island times `2^doubling_count`.
  std::uint8_t doubling_count = 0;
  /// Whether the last interval resolved an impact, and so had no length.
  bool follows_impact = false;
  /// Whether the contacts of the current interval may miss an obstacle.
  bool needs_sweep = false;
};

class Scheduler : public IslandSet {
 public:
  Scheduler(const WorldSettings& settings, const BodyStore& bodies, const JointStore& joints,
            TaskRunner& tasks)
      : IslandSet(bodies, joints, tasks), settings_(settings) {}

  /// Discards the islands of the last step.
  void begin_step();
  /// Groups the dynamic `bodies`, which have been advanced to `time`, into islands with the manifolds of
  /// `manifold_lists`, and chooses the interval of each.
  void plan(std::span<const std::uint32_t> bodies,
            std::span<const std::vector<ActiveManifold>> manifold_lists, double time);
  /// Replaces `islands` with the pending islands that end first, and returns that time.
  double pop_due_islands(std::vector<std::uint32_t>& islands);
  /// Ends the interval of the pending island `index` at `time`, if its budget allows, because another body
  /// reaches it with an impact of `kind`. Returns whether it did, in which case the caller must solve it.
  bool try_interrupt(std::uint32_t index, double time, ImpactKind kind);
  /// Marks the island `index` as solved, and appends its bodies to `bodies`.
  void release(std::uint32_t index, std::vector<std::uint32_t>& bodies);

  /// Records that at `substep_rate`, the largest error among the constraints of `body` was `error_ratio`
  /// times its tolerance. Calls for different bodies can run concurrently.
  void record_error(std::uint32_t body, float substep_rate, float error_ratio);
  /// Raises the substep level or the tiers of the island `index` if its errors were far too large, and
  /// returns whether it did. The interval must then be solved again.
  bool refine_substeps(std::uint32_t index);
  [[nodiscard]] double get_substep_rate(int level) const;
  /// Returns the smallest tolerance of the columns in `island` that contain `manifold`.
  [[nodiscard]] float get_buckling_tolerance(const Island& island, const ActiveManifold& manifold) const {
    if (!island.has_columns) return island.buckling_tolerance;
    const auto [a, b] = get_dynamic_bodies(manifold);
    return std::min(
        {island.buckling_tolerance, schedules[a].buckling_tolerance, schedules[b].buckling_tolerance});
  }

  /// Indexed by body.
  std::vector<BodySchedule> schedules;

 private:
  /// An island of up to this many bodies has one substep rate, and is interrupted whenever another body
  /// reaches it.
  static constexpr std::uint32_t max_small_island_size = 32;

  /// Chooses the interval and the substeps of `island`, which starts at `time`.
  void plan_island(Island& island, double time);
  /// Returns the longest interval that the rotations and sizes of the bodies of `island` allow within its
  /// budget.
  [[nodiscard]] double select_duration(const Island& island) const;
  [[nodiscard]] double compute_mean_mass(const Island& island) const;
  /// Returns the time until the first impact in `island` that its budget covers, or infinity.
  [[nodiscard]] double find_first_impact(const Island& island) const;
  [[nodiscard]] std::uint32_t get_split_count(const Island& island) const;

  /// Chooses the substep rates and the tolerances of `island`, whose interval is set.
  void plan_substeps(Island& island);
  /// Raises the required substep rates of the bodies of `island` for new loads.
  void anticipate_loads(Island& island);
  /// Updates `BodySchedule::sustained_substep_rate` in `island`, which has joints.
  void update_sustained_rates(const Island& island);
  /// Returns the substep rate that `body` of `island` needs now, without its sustained rate.
  [[nodiscard]] float get_current_rate(const Island& island, std::uint32_t body) const;
  /// Returns the larger of the current and the sustained rate of `body`.
  [[nodiscard]] float get_needed_rate(const Island& island, std::uint32_t body) const;
  [[nodiscard]] int select_substep_level(const Island& island) const;
  /// Whether `body` has joints, and `island` allows them no more than their tolerance.
  [[nodiscard]] bool has_precise_joints(const Island& island, std::uint32_t body) const;
  /// Returns the number of times that `body` needs `island_rate` doubled.
  [[nodiscard]] int count_needed_doublings(const Island& island, float island_rate, std::uint32_t body) const;
  /// Returns the largest `BodySchedule::doubling_count` that the budget of `island` covers.
  [[nodiscard]] int select_max_doubling_count(const Island& island) const;
  /// Sets `BodySchedule::doubling_count` in `island`, for its substep level.
  void assign_tiers(Island& island);
  /// Whether a body of `island` needs a much higher rate than its tier has, and the budget allows that.
  [[nodiscard]] bool needs_higher_tiers(const Island& island) const;
  /// Updates `BodySchedule::buckling_tolerance` and `Island::has_columns`.
  void update_columns(Island& island);
  /// Returns the extent of the centres of the bodies of `island` along gravity, which must not be zero.
  [[nodiscard]] double measure_height(const Island& island) const;
  /// Returns `Island::slack_decay` for `island`, which has joints.
  [[nodiscard]] float compute_slack_decay(const Island& island) const;
  [[nodiscard]] float compute_buckling_tolerance(const Island& island) const;

  const WorldSettings& settings_;
  std::uint64_t step_count_ = 0;

  /// The end times and indices of the islands that end before the step does, earliest first.
  using QueueEntry = std::pair<double, std::uint32_t>;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue_;
};

}  // namespace orrery::detail::physics
