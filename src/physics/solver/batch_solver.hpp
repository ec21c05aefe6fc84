// Solves the interval of one batch of islands.
//
// The bodies that need a higher substep rate than their island form nested tiers, each at a multiple of the
// rate of the one around it. A constraint belongs to the innermost tier that has all of its dynamic bodies.
#pragma once

#include "physics/solver/tier.hpp"
#include "physics/solver/tier_coupling.hpp"

namespace orrery::detail::physics {

/// What solving a batch reports.
struct BatchResult {
  /// False if an island needs more substeps, in which case no body, contact or joint has changed.
  bool is_accepted = false;
  std::vector<Event> events;
  std::vector<FastMotion> fast_motions;
};

/// Holds the buffers for one batch at a time. Solvers of different batches can run concurrently.
class BatchSolver {
 public:
  BatchSolver(const SolverContext& context, TaskRunner& tasks) : context_(context), tasks_(tasks) {
    tiers_.emplace_back(context, tasks);
  }

  /// Solves `islands`, which must have the same interval and substep level. It uses several threads only if
  /// its BodyPartition has several leaves.
  void solve(std::span<const std::uint32_t> islands, BatchResult& result);

 private:
  /// Divides the bodies and constraints of `islands` among the tiers, and prepares those.
  void prepare_tiers(std::span<const std::uint32_t> islands);
  /// Runs `substep_count` substeps of the tier `index`, with those of the tiers inside it.
  void run_substeps(std::size_t index, int substep_count);
  /// Runs `pass` on the tiers inside the tier `outer_index`, from its velocities, and then updates those.
  PassResult run_inner_pass(std::size_t outer_index, Pass pass);
  /// Reports the errors of the substeps to the scheduler, and returns whether each of `islands` accepts them.
  bool check_errors(std::span<const std::uint32_t> islands);
  /// Gives `impact_solver_` the constraints of the tier `outer_index` and of those inside it.
  void set_impact_problem(std::size_t outer_index);
  void resolve_impacts();
  void store_results(BatchResult& result);
  /// Returns the coupling of the inner tier `index` to the one around it.
  [[nodiscard]] TierCoupling get_coupling(std::size_t index);

  SolverContext context_;
  TaskRunner& tasks_;
  /// The first `tier_count_` are in use, from the outermost to the innermost.
  std::vector<Tier> tiers_;
  std::size_t tier_count_ = 1;
  /// For each inner tier.
  std::vector<std::vector<SharedBody>> shared_bodies_;
  ImpactSolver impact_solver_;
};

}  // namespace orrery::detail::physics
