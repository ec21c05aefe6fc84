// Groups the islands that are due into batches, and solves those in parallel. The grouping depends on the
// islands alone, so results do not depend on the thread count.
#pragma once

#include "physics/solver/batch_solver.hpp"

#include <tbb/enumerable_thread_specific.h>

namespace orrery::detail::physics {

class Solver {
 public:
  Solver(const SolverContext& context, EventQueue& events, TaskRunner& tasks)
      : context_(context),
        events_(events),
        tasks_(tasks),
        main_solver_(context, tasks),
        worker_solvers_(main_solver_) {}

  /// Advances the bodies of `islands` to the end of their interval, which must be the same time for all.
  /// Appends to `fast_motions` those that need continuous collision detection.
  void solve(std::span<const std::uint32_t> islands, std::vector<FastMotion>& fast_motions);

 private:
  /// Sorts `pending_`, and divides it into `small_batches_` and `large_batches_`.
  void make_batches();

  SolverContext context_;
  EventQueue& events_;
  TaskRunner& tasks_;
  BatchSolver main_solver_;
  tbb::enumerable_thread_specific<BatchSolver> worker_solvers_;

  std::vector<std::uint32_t> pending_;
  std::vector<std::uint32_t> rejected_;
  /// The batches that one thread solves each, followed by those that all threads solve together.
  std::vector<std::span<const std::uint32_t>> small_batches_;
  std::vector<std::span<const std::uint32_t>> large_batches_;
  std::vector<BatchResult> results_;
};

}  // namespace orrery::detail::physics
