#include "physics/solver/batch_solver.hpp"

#include <ranges>

namespace orrery::detail::physics {

TierCoupling BatchSolver::get_coupling(std::size_t index) {
  return {tiers_[index - 1].batch, tiers_[index].batch, shared_bodies_[index - 1]};
}

void BatchSolver::prepare_tiers(std::span<const std::uint32_t> islands) {
  tiers_[0].assign_islands(islands);
  const auto has_tiers = [&](std::uint32_t island) {
    return context_.scheduler.get_island(island).has_tiers;
  };
  const bool needs_tiers = !tiers_[0].batch.is_instantaneous() && std::ranges::any_of(islands, has_tiers);
  for (tier_count_ = 1; needs_tiers; ++tier_count_) {
    if (tiers_.size() == tier_count_) {
      tiers_.emplace_back(context_, tasks_);
      shared_bodies_.emplace_back();
    }
    if (!tiers_[tier_count_].assign_fast_bodies(tiers_[tier_count_ - 1])) break;
    grow_to_size(shared_bodies_[tier_count_ - 1], tiers_[tier_count_].batch.dynamic_count);
  }
  for (std::size_t index = 0; index < tier_count_; ++index) tiers_[index].prepare();
  for (std::size_t index = 1; index < tier_count_; ++index) get_coupling(index).pass_warm_starts();
  for (std::size_t index = tier_count_ - 1; index > 0; --index) get_coupling(index).copy_start_states();
}

void BatchSolver::run_substeps(std::size_t index, int substep_count) {
  for (int substep = 0; substep <= substep_count; ++substep) {
    tiers_[index].cross_boundary(substep > 0, substep < substep_count, /*relaxes=*/index == 0);
    if (substep == substep_count || index + 1 == tier_count_) continue;
    const TierCoupling coupling = get_coupling(index + 1);
    coupling.pass_corrections();
    run_substeps(index + 1, get_substep_ratio(tiers_[index].batch, tiers_[index + 1].batch));
    coupling.copy_end_states();
  }
}

PassResult BatchSolver::run_inner_pass(std::size_t outer_index, Pass pass) {
  PassResult result;
  for (std::size_t index = outer_index + 1; index < tier_count_; ++index) {
    get_coupling(index).copy_velocities_inward();
    result.merge(tiers_[index].run_pass(pass));
  }
  for (std::size_t index = tier_count_ - 1; index > outer_index; --index)
    get_coupling(index).copy_velocities_outward();
  return result;
}

bool BatchSolver::check_errors(std::span<const std::uint32_t> islands) {
  if (!tiers_[0].batch.measures_forces()) return true;
  for (std::size_t index = tier_count_ - 1; index > 0; --index) get_coupling(index).merge_errors();
  return !tiers_[0].record_errors() || std::ranges::count_if(islands, [&](std::uint32_t island) {
                                         return context_.scheduler.refine_substeps(island);
                                       }) == 0;
}

void BatchSolver::set_impact_problem(std::size_t outer_index) {
  Batch& batch = tiers_[outer_index].batch;
  ImpactProblem& problem = impact_solver_.problem;
  problem.run_pass = [this, outer_index](Pass pass) {
    PassResult result = tiers_[outer_index].run_pass(pass);
    result.merge(run_inner_pass(outer_index, pass));
    return result;
  };
  problem.constraint_count = 0;
  problem.variables.assign(1, as_floats(std::span(batch.solver_bodies.motions).first(batch.dynamic_count)));
  for (std::size_t index = outer_index; index < tier_count_; ++index) tiers_[index].add_constraints(problem);
  // An island can have a speculative impact in every step, so all of it gets only a few iterations.
  problem.mass_ratio = 1;
  if (outer_index == 0 && !batch.is_instantaneous()) return;
  const auto [min_inverse_mass, max_inverse_mass] =
      std::ranges::minmax(batch.bodies | std::views::transform([&](std::uint32_t body) {
                            return context_.bodies.states[body].inverse_mass;
                          }));
  problem.mass_ratio = max_inverse_mass / min_inverse_mass;
}

void BatchSolver::resolve_impacts() {
  for (std::size_t index = 0; index < tier_count_; ++index) tiers_[index].begin_impact();
  set_impact_problem(0);
  if (tiers_[0].batch.is_instantaneous()) return impact_solver_.resolve_impact();
  impact_solver_.begin_rebound();
  // The inner tiers have the large mass ratios, and are cheap to iterate on their own.
  for (std::size_t index = tier_count_ - 1; index > 0; --index) {
    set_impact_problem(index);
    impact_solver_.apply_rebound();
    get_coupling(index).copy_velocities_outward();
  }
  if (tier_count_ > 1) set_impact_problem(0);
  impact_solver_.apply_rebound();
}

void BatchSolver::store_results(BatchResult& result) {
  for (std::size_t index = 0; index < tier_count_; ++index) {
    if (index > 0) get_coupling(index).merge_constraint_flags();
    tiers_[index].store_constraints(result.events);
  }
  for (std::size_t index = 0; index < tier_count_; ++index) tiers_[index].store_bodies(result.fast_motions);
}

void BatchSolver::solve(std::span<const std::uint32_t> islands, BatchResult& result) {
  const Island& first_island = context_.scheduler.get_island(islands[0]);
  const double duration = first_island.end_time - first_island.start_time;
  const double rate = context_.scheduler.get_substep_rate(first_island.substep_level);
  const int substep_count = std::max(static_cast<int>(std::ceil(duration * rate - 1e-3)), 1);
  Batch& batch = tiers_[0].batch;
  batch.start_time = first_island.start_time;
  batch.end_time = first_island.end_time;
  batch.substep = {static_cast<float>(duration / substep_count), static_cast<float>(rate),
                   static_cast<float>(context_.scheduler.get_substep_rate(0)),
                   static_cast<float>(context_.settings.step)};
  batch.inverse_h = duration == 0 ? 0 : 1 / batch.substep.h;
  result.events.clear();
  result.fast_motions.clear();

  // This can move the tiers.
  prepare_tiers(islands);
  if (duration > 0) {
    run_substeps(0, substep_count);
    run_inner_pass(0, Pass::relax);
  }
  result.is_accepted = check_errors(islands);
  if (!result.is_accepted) return;
  if (duration == 0 || tiers_[0].batch.has_speculative_impact) resolve_impacts();
  store_results(result);
}

}  // namespace orrery::detail::physics
