// Parallel loops for the work of a frame, which is often too small to be worth waking a thread for.
#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace orrery::detail::scene {

/// Returns how many threads to use for `item_count` items, so that each has at least `items_per_worker`.
inline std::size_t select_worker_count(std::size_t item_count, std::size_t items_per_worker) {
  if (item_count < 2 * items_per_worker) return 1;
  return std::min<std::size_t>(item_count / items_per_worker, tbb::this_task_arena::max_concurrency());
}

/// Calls `work(worker, task)` once for each task below `task_count`. `worker` is below `worker_count`, and
/// calls with the same value do not overlap. The calling thread runs no other oneTBB task meanwhile.
template <class Work>
void run_tasks(std::size_t worker_count, std::size_t task_count, const Work& work) {
  std::atomic<std::size_t> next_task = 0;
  const auto run_worker = [&](std::size_t worker) {
    for (std::size_t task = next_task++; task < task_count; task = next_task++) work(worker, task);
  };
  worker_count = std::min(worker_count, task_count);
  if (worker_count <= 1) return run_worker(0);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, worker_count, run_worker); });
}

/// Calls `work(first, count)` for ranges of at most `task_size` items that together are [0, `item_count`).
/// Each thread has at least `items_per_worker` items.
template <class Work>
void run_ranges(std::size_t item_count, std::size_t task_size, std::size_t items_per_worker,
                const Work& work) {
  run_tasks(select_worker_count(item_count, items_per_worker), (item_count + task_size - 1) / task_size,
            [&](std::size_t /*worker*/, std::size_t task) {
              work(task * task_size, std::min(task_size, item_count - task * task_size));
            });
}

}  // namespace orrery::detail::scene
