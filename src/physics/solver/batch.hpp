// The data that the stages of the solver share while they solve one batch of islands.
#pragma once

#include "physics/scheduler.hpp"
#include "physics/solver/lane_packer.hpp"

namespace orrery::detail::physics {

/// The parts of a simulation that the solver reads and updates.
struct SolverContext {
  const WorldSettings& settings;
  BodyStore& bodies;
  JointStore& joints;
  PairManager& pairs;
  Scheduler& scheduler;
};

/// What the constraints of a body did in an interval.
struct BodyLoad {
  /// The largest error among them, divided by its tolerance.
  float error_ratio = 0;

  bool is_constrained = false;
  /// Whether the body's motion overflowed, as contradictory or extreme constraints can make it do. The body
  /// is then stopped, and the results of its constraints are discarded.
  bool has_diverged = false;
};

/// Islands that share an interval and a substep level, and so can share SIMD constraints, or one of their
/// inner tiers.
struct Batch {
  double start_time = 0;
  double end_time = 0;
  Substep substep;
  /// The reciprocal of `substep.h`, or 0 if that is 0.
  float inverse_h = 0;
  /// Whether an impact occurs within the interval, where only its speculative contact stops it.
  bool has_speculative_impact = false;

  /// The body in each slot. The dynamic bodies come first.
  std::vector<std::uint32_t> bodies;
  std::size_t dynamic_count = 0;
  /// The state of each kinematic body at `start_time`.
  std::vector<BodyState> kinematic_states;
  /// The manifolds of all islands of the step.
  std::span<const ActiveManifold> manifolds;
  SolverBodies solver_bodies;
  /// Indexed by the slot of a dynamic body.
  std::vector<BodyLoad> loads;

  /// The substep rate is that of the islands times `2^doubling_count`.
  int doubling_count = 0;
  /// For each dynamic slot, the body's slot in the outer tier. It is empty for the outermost one.
  std::vector<std::uint32_t> outer_slots;
  /// For each dynamic slot, the body's slot in the inner tier, or `no_index`. It is empty for the innermost
  /// one.
  std::vector<std::uint32_t> inner_slots;

  /// Whether an inner tier integrates the body in `slot`, of which this one has only a copy.
  [[nodiscard]] bool is_delegated(std::size_t slot) const {
    return slot < inner_slots.size() && inner_slots[slot] != no_index;
  }
  [[nodiscard]] double duration() const { return end_time - start_time; }
  /// Whether the interval only resolves impacts.
  [[nodiscard]] bool is_instantaneous() const { return end_time == start_time; }
  /// Whether the substeps are long enough for their impulses to measure forces. In a much shorter one, the
  /// impulse that removes a leftover velocity would count as a huge force.
  [[nodiscard]] bool measures_forces() const { return substep.h * substep.rate >= 0.5F; }
  /// Whether the impact of `manifold` occurs before the end of the interval.
  [[nodiscard]] bool contains_impact(const ActiveManifold& manifold) const {
    return manifold.impact_delay < 0.999 * duration();
  }
};

/// Returns the number of substeps that `inner` takes in each substep of `outer`.
inline int get_substep_ratio(const Batch& outer, const Batch& inner) {
  return 1 << (inner.doubling_count - outer.doubling_count);
}

/// Assigns the slots of `group` to `slots`. A padding lane repeats lane 0. `dummy_slot` is read for a body
/// that does not move, and the slot after it is written for padding and for a body that is not dynamic.
inline void assign_slots(const LaneGroup& group, std::uint32_t dummy_slot, WideSlots& slots) {
  for (unsigned lane = 0; lane < bvh_width; ++lane) {
    const Constraint& constraint = *group.lanes[lane < group.count ? lane : 0];
    for (const int side : {0, 1}) {
      const std::uint32_t slot = constraint.slots[side];
      slots.read[side][lane] = slot == no_index ? dummy_slot : slot;
      slots.write[side][lane] = constraint.is_dynamic[side] && lane < group.count ? slot : dummy_slot + 1;
    }
  }
}

/// Adds an error of `constraint` to the BodyLoad of each of its dynamic bodies.
inline void add_error(Batch& batch, const Constraint& constraint, float error_ratio) {
  for (const int side : {0, 1}) {
    if (!constraint.is_dynamic[side]) continue;
    BodyLoad& load = batch.loads[constraint.slots[side]];
    load.error_ratio = std::max(load.error_ratio, error_ratio);
  }
}

inline bool has_diverged(const Batch& batch, const Constraint& constraint) {
  return batch.loads[constraint.slots[constraint.is_dynamic[0] ? 0 : 1]].has_diverged ||
         batch.loads[constraint.slots[constraint.is_dynamic[1] ? 1 : 0]].has_diverged;
}

/// Returns the memory of `items`, which must consist of floats, as one array.
template <class T>
std::span<float> as_floats(std::span<T> items) {
  return {reinterpret_cast<float*>(items.data()), items.size_bytes() / sizeof(float)};
}

}  // namespace orrery::detail::physics
