#include "physics/solver/solver.hpp"

#include "physics/task_runner.hpp"

namespace orrery::detail::physics {
namespace {

/// Small islands are combined up to this many bodies, so that their constraints stay in the cache over all
/// substeps.
constexpr std::size_t max_batch_size = 256;
/// The limit for impacts is lower, because all islands of a batch iterate until the slowest converges.
constexpr std::size_t max_impact_batch_size = 16;

}  // namespace

void Solver::make_batches() {
  const Scheduler& scheduler = context_.scheduler;
  const auto get_key = [&](std::uint32_t index) {
    return std::pair(scheduler.get_island(index).start_time, scheduler.get_island(index).substep_level);
  };
  const auto get_sort_key = [&](std::uint32_t index) { return std::pair(get_key(index), index); };
  if (!std::ranges::is_sorted(pending_, {}, get_sort_key)) std::ranges::sort(pending_, {}, get_sort_key);
  small_batches_.clear();
  large_batches_.clear();
  for (auto next = pending_.begin(); next != pending_.end();) {
    const auto first = next++;
    const Island& island = scheduler.get_island(*first);
    const std::size_t max_size =
        island.start_time == island.end_time ? max_impact_batch_size : max_batch_size;
    std::size_t size = island.bodies.count;
    for (; next != pending_.end() && get_key(*next) == get_key(*first); ++next) {
      size += scheduler.get_island(*next).bodies.count;
      if (size > max_size) break;
    }
    (BodyPartition(island.bodies.count).leaf_count == 1 ? small_batches_ : large_batches_)
        .emplace_back(first, next);
  }
}

void Solver::solve(std::span<const std::uint32_t> islands, std::vector<FastMotion>& fast_motions) {
  const auto collect = [&](std::span<const std::uint32_t> batch, const BatchResult& result) {
    if (!result.is_accepted) rejected_.append_range(batch);
    events_.push(result.events);
    fast_motions.append_range(result.fast_motions);
  };
  // Each rejection raises the substep level of an island, and that is bounded.
  for (pending_.assign_range(islands); !pending_.empty(); std::swap(pending_, rejected_)) {
    rejected_.clear();
    make_batches();
    grow_to_size(results_, small_batches_.size() + 1);
    tasks_.for_each(small_batches_.size(), [&](std::size_t index) {
      worker_solvers_.local().solve(small_batches_[index], results_[index]);
    });
    for (std::size_t index = 0; index < small_batches_.size(); ++index)
      collect(small_batches_[index], results_[index]);
    for (const std::span<const std::uint32_t> batch : large_batches_) {
      main_solver_.solve(batch, results_[0]);
      collect(batch, results_[0]);
    }
  }
}

}  // namespace orrery::detail::physics
