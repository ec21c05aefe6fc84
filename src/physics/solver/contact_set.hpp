// Converts manifolds to SIMD constraints, and their results back.
#pragma once

#include "physics/solver/batch.hpp"
#include "physics/solver/contact_solver.hpp"

namespace orrery::detail::physics {

/// The contacts of one region.
class ContactSet {  // NOLINT(*-performance.Padding): there is one per region
 public:
  /// Returns the packing key of `manifold`. Manifolds with more rows come first, so that one with fewer rows
  /// can fill the last group of the previous key.
  static std::uint8_t get_key(const ActiveManifold& manifold) {
    return static_cast<std::uint8_t>((manifold.has_rolling_resistance ? 0 : 4) + 4 - manifold.point_count);
  }

  /// Builds the SIMD constraints from `groups`. See `assign_slots` for `dummy_slot`.
  void prepare(const SolverContext& context, const Batch& batch, std::uint32_t dummy_slot);
  PassResult run_pass(Pass pass, Batch& batch);
  /// Adds the errors after `Pass::relax` to `Batch::loads`.
  void measure_errors(Batch& batch) const;
  /// Sets the impulses of the last substep aside, and starts those of an impact from zero.
  void begin_impact();
  /// The variables that `Pass::impact` updates.
  [[nodiscard]] std::span<float> get_impulses() { return as_floats(std::span(impulses_).first(row_count_)); }
  /// Copies the forces and impulses to the manifolds, and appends an event to `events` for each contact that
  /// began.
  void store_results(const SolverContext& context, Batch& batch, std::vector<Event>& events);

  /// The constraints of the region.
  std::vector<LaneGroup> groups;

 private:
  [[nodiscard]] WideContacts get_view();
  /// Prefetches the scattered manifolds, pairs and bodies of the groups after `index`.
  void prefetch_groups(const SolverContext& context, const Batch& batch, std::size_t index) const;
  /// Gives the constraint `index` and its `input` the values that `load_lane` may leave unchanged.
  void reset_lanes(std::size_t index, WideContactInput& input);
  void load_lane(const SolverContext& context, const Batch& batch, std::size_t index, unsigned lane,
                 WideContactInput& input);
  void store_lane(Batch& batch, std::size_t index, unsigned lane);

  /// The sources of the padding lanes.
  Pair dummy_pair_;
  Manifold dummy_manifold_;
  std::vector<WideContact> contacts_;
  std::vector<WideContactExtras> extras_;
  std::vector<ContactRow> rows_;
  std::vector<Float8> impulses_;
  std::vector<ContactPoint> points_;
  std::vector<ImpactPoint> impact_points_;
  std::vector<Float8> couplings_;
  std::size_t row_count_ = 0;
  /// After `begin_impact`, the impulses of the last substep.
  std::vector<Float8> substep_impulses_;
  bool has_impact_ = false;
  bool has_redundant_ = false;
  /// The constraints whose pairs began to touch.
  std::vector<const Constraint*> new_contacts_;
};

}  // namespace orrery::detail::physics
