// Packs constraints into the lanes of SIMD constraints, so that no dynamic body appears twice in one.
#pragma once

#include "physics/solver/solver_bodies.hpp"

namespace orrery::detail::physics {

/// A manifold or a joint, with what is needed to pack it.
struct Constraint {
  static constexpr std::size_t key_count = 8;
  /// It is in region 0, which is never solved.
  static constexpr std::uint16_t unsolved_bucket = 0;

  /// The index of the joint, or of the manifold in `Batch::manifolds`.
  std::uint32_t index;
  /// The slots of the two bodies, or `no_index` for one that does not move.
  std::array<std::uint32_t, 2> slots;
  /// For a manifold, its tolerance against buckling. For a joint, the acceptable error of an axis in radians.
  float tolerance;
  std::array<bool, 2> is_dynamic;
  /// The region times `key_count`, plus the key. Constraints are packed in ascending order of this.
  std::uint16_t bucket;

  [[nodiscard]] std::size_t get_key() const { return bucket % key_count; }
  [[nodiscard]] bool is_solved() const { return bucket != unsolved_bucket; }
};

/// The constraints of one SIMD constraint.
struct LaneGroup {
  std::array<const Constraint*, bvh_width> lanes;
  std::uint32_t count;

  [[nodiscard]] std::span<const Constraint* const> get_lanes() const { return {lanes.data(), count}; }
};

/// Replaces `groups` with a packing of `constraints`, which are sorted by key. A group has constraints with
/// different keys only if `can_mix_keys` is set. `group_masks` is scratch space with an element for each
/// slot, which is 0 between calls. Calls for constraints with different dynamic bodies can share it
/// concurrently.
void pack_lanes(std::span<const Constraint* const> constraints, bool can_mix_keys,
                std::span<std::uint64_t> group_masks, std::vector<LaneGroup>& groups);

}  // namespace orrery::detail::physics
