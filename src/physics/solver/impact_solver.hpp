// Solves impacts, which change velocities in an instant. Unlike a substep, an impact is iterated until it
// converges, so it is symmetric and does not depend on mass ratios.
#pragma once

#include "physics/solver/solver_bodies.hpp"

#include <functional>

namespace orrery::detail::physics {

/// The constraints of a batch, as the impact solver sees them.
struct ImpactProblem {
  /// Runs a pass over every constraint.
  std::function<PassResult(Pass)> run_pass;
  std::size_t constraint_count = 0;
  /// The largest mass divided by the smallest. It is infinite with a kinematic body.
  float mass_ratio = 1;
  /// The impulses, and the velocities that depend on them linearly.
  std::vector<std::span<float>> variables;
};

class ImpactSolver {
 public:
  /// Resolves the impacts among the contacts that touch. Elastic contacts take part only while they approach,
  /// in successive rounds, so an impact passes along a row of bodies: Smith et al., "Reflections on
  /// simultaneous impact", 2012.
  void resolve_impact();
  /// Selects the impacts that substeps have absorbed. `problem` can then be changed to a part of itself.
  void begin_rebound();
  /// Gives those impacts their rebound speeds.
  void apply_rebound();

  ImpactProblem problem;

 private:
  /// Runs `Pass::impact` until no speed changes by more than `tolerance`, or `max_iterations` times. Returns
  /// the number of passes.
  int iterate(float tolerance, int max_iterations);
  /// Adds `momentum` times the previous search direction to the variables, and updates that direction.
  void extrapolate(float momentum);

  float rebound_approach_speed_ = 0;
  std::vector<float> previous_values_;
  std::vector<float> directions_;
};

}  // namespace orrery::detail::physics
