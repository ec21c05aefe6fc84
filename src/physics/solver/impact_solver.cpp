#include "physics/solver/impact_solver.hpp"

namespace orrery::detail::physics {
namespace {

/// The number of iterations that a solve may take: `constraint_updates` divided by the constraint count,
/// within a range.
struct IterationBudget {
  std::size_t constraint_updates;
  std::size_t min_iterations;
  std::size_t max_iterations;

  [[nodiscard]] int get_limit(const ImpactProblem& problem) const {
    return static_cast<int>(
        std::clamp(constraint_updates / (problem.constraint_count + 1), min_iterations, max_iterations));
  }
};
constexpr IterationBudget elastic_budget{1U << 17U, 256, 2000};
constexpr IterationBudget inelastic_budget{1U << 16U, 16, 2000};
constexpr IterationBudget rebound_budget{1U << 13U, 4, 64};
constexpr IterationBudget heavy_rebound_budget{1U << 18U, 0, 2000};
/// A pulse that travels along a row takes one round for each contact. The rounds in which it keeps this
/// fraction of its speed have a budget of their own.
constexpr float min_pulse_speed_ratio = 0.8F;
constexpr IterationBudget pulse_budget_limits{1U << 25U, 0, 1U << 16U};

/// The speed errors at which iteration stops, as fractions of the approach speed. Each bounce amplifies an
/// asymmetry.
constexpr float elastic_tolerance = 1e-6F;
constexpr float inelastic_tolerance = 1e-3F;
constexpr float rebound_tolerance = 3e-3F;
/// Extrapolation starts after this many iterations, which are enough for an easy impact.
constexpr int iterations_before_extrapolation = 4;

/// Returns the number of iterations that the mass ratio of `problem` needs, whatever its size.
int get_mass_ratio_limit(const ImpactProblem& problem) {
  return static_cast<int>(8 * (std::sqrt(std::min(problem.mass_ratio, 1000.0F)) - 1));
}

}  // namespace

void ImpactSolver::extrapolate(float momentum) {
  std::size_t index = 0;
  for (const std::span<float> values : problem.variables) {
    float* previous = previous_values_.data() + index;
    float* direction = directions_.data() + index;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float offset = momentum * direction[i];
      direction[i] = offset + (values[i] - previous[i]);
      values[i] += offset;
      previous[i] = values[i];
    }
    index += values.size();
  }
}

// Gauss-Seidel alone takes a number of iterations proportional to the mass ratio. The extrapolation reduces
// that to its square root: Silcowitz-Hansen, Niebe and Erleben, "A nonsmooth nonlinear conjugate gradient
// method for interactive contact force problems", 2010.
int ImpactSolver::iterate(float tolerance, int max_iterations) {
  float previous_energy = 0;
  for (int iteration = 1;; ++iteration) {
    const PassResult result = problem.run_pass(Pass::impact);
    // The last operation must be a pass, which restores the bounds of the impulses.
    if (iteration >= max_iterations || !(result.max_squared_residual > tolerance * tolerance))
      return iteration;
    if (iteration == iterations_before_extrapolation) {
      previous_values_.clear();
      for (const std::span<float> values : problem.variables) previous_values_.append_range(values);
      directions_.assign(previous_values_.size(), 0);
    } else if (iteration > iterations_before_extrapolation) {
      extrapolate(result.residual_energy < previous_energy ? result.residual_energy / previous_energy : 0);
    }
    previous_energy = result.residual_energy;
  }
}

void ImpactSolver::resolve_impact() {
  float max_speed = 0;
  const int budget = elastic_budget.get_limit(problem);
  const int pulse_budget = pulse_budget_limits.get_limit(problem);
  std::size_t round_count = 0;
  for (int iteration_count = 0, pulse_iteration_count = 0; iteration_count < budget;) {
    const PassResult round = problem.run_pass(Pass::begin_elastic_round);
    if (!round.has_elastic_impact) break;
    max_speed = std::max(max_speed, round.max_approach_speed);
    int count = iterate(elastic_tolerance * max_speed, budget / 4);
    problem.run_pass(Pass::begin_expansion);
    count += iterate(elastic_tolerance * max_speed, budget / 4);
    const bool is_pulse = round.max_approach_speed > min_pulse_speed_ratio * max_speed &&
                          ++round_count <= problem.constraint_count && pulse_iteration_count < pulse_budget;
    (is_pulse ? pulse_iteration_count : iteration_count) += count;
  }
  // This round also ends an inelastic collapse, in which the elastic rounds would never finish.
  const float approach_speed = problem.run_pass(Pass::begin_inelastic_round).max_approach_speed;
  iterate(std::max(inelastic_tolerance * approach_speed, elastic_tolerance * max_speed),
          std::max(inelastic_budget.get_limit(problem), get_mass_ratio_limit(problem)));
}

void ImpactSolver::begin_rebound() {
  rebound_approach_speed_ = problem.run_pass(Pass::begin_rebound).max_approach_speed;
}

void ImpactSolver::apply_rebound() {
  iterate(rebound_tolerance * rebound_approach_speed_,
          std::max(rebound_budget.get_limit(problem),
                   std::min(get_mass_ratio_limit(problem), heavy_rebound_budget.get_limit(problem))));
}

}  // namespace orrery::detail::physics
