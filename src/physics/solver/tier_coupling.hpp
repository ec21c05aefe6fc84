// Couples two adjacent tiers: the multirate method of Gear and Wells, 1984, with the slow part first.
//
// In each outer substep, the outer constraints are solved for the extrapolated mean velocities of the shared
// bodies. Their impulses then act as constant forces over the inner substeps. Each impulse reaches both of
// its bodies in full, so momentum is conserved.
#pragma once

#include "physics/solver/batch.hpp"

namespace orrery::detail::physics {

/// The state that the coupling keeps for a shared body during an outer substep.
struct SharedBody {
  Motion start_velocity;
  /// The mean velocity if the outer constraints do not change their impulses.
  Motion predicted_velocity;
};

/// A view of two adjacent tiers. `shared_bodies` has an element for each dynamic body of `inner`.
class TierCoupling {
 public:
  TierCoupling(Batch& outer, Batch& inner, std::span<SharedBody> shared_bodies)
      : outer_(outer), inner_(inner), shared_bodies_(shared_bodies) {}

  /// Adds the warm start of the outer constraints to that of the inner tier.
  void pass_warm_starts() const;
  /// Adds the change that the outer substep has made to its impulses to the forces of the inner tier.
  void pass_corrections() const;
  /// Copies the bodies to the outer tier, before its first substep.
  void copy_start_states() const;
  /// Copies the bodies to the outer tier, after the inner substeps of one of its own.
  void copy_end_states() const;
  void copy_velocities_inward() const;
  void copy_velocities_outward() const;
  /// Adds the inner errors to the outer `Batch::loads`, as they would be at the outer rate.
  void merge_errors() const;
  /// Adds `BodyLoad::is_constrained` of the outer tier to the inner one.
  void merge_constraint_flags() const;

 private:
  /// Calls `visit(inner_slot, outer_slot)` for each shared body.
  void for_each_body(const auto& visit) const;
  /// Makes the next outer substep expect that the inner ones change the velocity of a body by `change`.
  void extrapolate(std::size_t inner_slot, std::size_t outer_slot, const Motion& change) const;

  Batch& outer_;
  Batch& inner_;
  std::span<SharedBody> shared_bodies_;
};

}  // namespace orrery::detail::physics
