// Converts joints to SIMD constraints, and their results back.
#pragma once

#include "physics/solver/batch.hpp"
#include "physics/solver/joint_solver.hpp"

namespace orrery::detail::physics {

/// The joints of one region.
class JointSet {
 public:
  /// Builds the SIMD constraints from `groups`. See `assign_slots` for `dummy_slot`.
  void prepare(const SolverContext& context, const Batch& batch, std::uint32_t dummy_slot);
  PassResult run_pass(Pass pass, Batch& batch);
  /// Adds the errors of the substeps to `Batch::loads`.
  void measure_errors(Batch& batch) const;
  /// Sets the impulses of the last substep aside, and starts those of an impact from zero.
  void begin_impact();
  /// The variables that `Pass::impact` updates.
  [[nodiscard]] std::span<float> get_impulses() { return as_floats(std::span(impulses_)); }
  /// Copies the forces and coordinates to the joints.
  void store_results(const SolverContext& context, Batch& batch) const;

  /// The constraints of the region.
  std::vector<LaneGroup> groups;

 private:
  /// Prefetches the scattered records of the group `index`, if it exists.
  void prefetch_group(const SolverContext& context, std::size_t index) const;
  void load_lane(const SolverContext& context, const Batch& batch, std::size_t index, unsigned lane);

  std::vector<WideJoint> joints_;
  std::vector<WideJointImpulses> impulses_;
  /// After `begin_impact`, the impulses of the last substep.
  std::vector<WideJointImpulses> substep_impulses_;
  bool has_impact_ = false;
};

}  // namespace orrery::detail::physics
