// The parallel loops of a step. A loop with one task, or on one thread, runs on the calling thread and skips
// the scheduler.
#pragma once

#include "physics/step_profiler.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <span>

namespace orrery::detail::physics {

/// The number of bodies in one task of a loop that does little for each.
inline constexpr std::size_t bodies_per_task = 256;

/// Returns the number of chunks of `chunk_size` that hold `item_count` items.
inline std::size_t count_chunks(std::size_t item_count, std::size_t chunk_size) {
  return (item_count + chunk_size - 1) / chunk_size;
}

class TaskRunner {
 public:
  /// `thread_count` is as in WorldSettings.
  explicit TaskRunner(int thread_count)
      : arena_(thread_count == 0 ? tbb::task_arena::automatic
                                 : std::min(thread_count, tbb::this_task_arena::max_concurrency())),
        has_workers_(arena_.max_concurrency() > 1) {}

  /// Calls `work(index)` for each index in [0, `count`), in parallel unless `is_cheap`.
  template <class Work>
  void for_each(std::size_t count, const Work& work, bool is_cheap = false) {
    const bool is_parallel = count > 1 && !is_cheap;
    if (is_parallel && profiler == nullptr && has_workers_)
      return arena_.execute([&] { tbb::parallel_for(std::size_t{0}, count, work); });
    const bool is_profiled = is_parallel && profiler != nullptr;
    if (is_profiled) profiler->add_serial_work();
    Timing timing;
    for (std::size_t index = 0; index < count; ++index) {
      work(index);
      if (is_profiled) timing.add_parallel(measure_task());
    }
    if (is_profiled) profiler->add_work(timing.seconds, timing.serial_seconds);
  }

  /// Calls `work(index)` for each of `lists`, in parallel if they have enough elements to outweigh
  /// scheduling.
  template <class List, class Work>
  void for_each_list(std::span<List> lists, const Work& work) {
    constexpr std::size_t min_parallel_size = 2048;
    std::size_t size = 0;
    for (const List& list : lists) size += list.size();
    for_each(lists.size(), work, size < min_parallel_size);
  }

  /// Divides `items` into chunks of `chunk_size`, and calls `work(chunk, chunk_index)` for each in parallel.
  template <class T, class Work>
  void for_each_chunk(std::span<T> items, std::size_t chunk_size, const Work& work) {
    for_each(
        items.size() <= chunk_size ? std::size_t{!items.empty()} : count_chunks(items.size(), chunk_size),
        [&](std::size_t index) {
          const std::span<T> remaining = items.subspan(index * chunk_size);
          work(remaining.first(std::min(chunk_size, remaining.size())), index);
        });
  }

  /// Calls `work(node)` for each node of a complete binary tree, children before their parent, and sibling
  /// subtrees in parallel. The root is node 1, and the children of node i are 2i and 2i + 1.
  template <class Work>
  void traverse_post_order(std::size_t leaf_count, const Work& work) {
    if (leaf_count == 1) return work(1);
    if (profiler == nullptr && has_workers_)
      return arena_.execute([&] { traverse_in_parallel(1, leaf_count, work); });
    if (profiler != nullptr) profiler->add_serial_work();
    const Timing timing = traverse_serially(1, leaf_count, work);
    if (profiler != nullptr) profiler->add_work(timing.seconds, timing.serial_seconds);
  }

  void begin_stage(Stage stage) const {
    if (profiler != nullptr) profiler->begin_stage(stage);
  }

  /// While this is set, every task runs on the calling thread, and is timed.
  StepProfiler* profiler = nullptr;

 private:
  /// The total time of some tasks, and their critical path.
  struct Timing {
    double seconds = 0;
    double serial_seconds = 0;

    void add_parallel(const Timing& other) {
      seconds += other.seconds;
      serial_seconds = std::max(serial_seconds, other.serial_seconds);
    }
  };

  /// Returns the timing of the task that has just ended, or zero without a profiler.
  [[nodiscard]] Timing measure_task() const {
    const double seconds = profiler != nullptr ? profiler->restart_timer() : 0;
    return {seconds, seconds};
  }

  template <class Work>
  static void traverse_in_parallel(std::size_t node, std::size_t leaf_count, const Work& work) {
    // oneTBB runs the last argument of parallel_invoke, and the first range of parallel_for, on the calling
    // thread. Passing the left subtree last keeps that thread on the same bodies in every stage.
    if (node < leaf_count) {
      tbb::parallel_invoke([&] { traverse_in_parallel(2 * node + 1, leaf_count, work); },
                           [&] { traverse_in_parallel(2 * node, leaf_count, work); });
    }
    work(node);
  }

  template <class Work>
  [[nodiscard]] Timing traverse_serially(std::size_t node, std::size_t leaf_count, const Work& work) const {
    Timing children;
    if (node < leaf_count) {
      children = traverse_serially(2 * node, leaf_count, work);
      children.add_parallel(traverse_serially(2 * node + 1, leaf_count, work));
    }
    work(node);
    const Timing own = measure_task();
    return {children.seconds + own.seconds, children.serial_seconds + own.serial_seconds};
  }

  tbb::task_arena arena_;
  bool has_workers_;
};

}  // namespace orrery::detail::physics
