// The bodies of a large island are bisected spatially into a binary tree of regions. A constraint belongs to
// the smallest region that contains both of its bodies, so the regions at one depth share no body and can be
// solved in parallel. This is George's nested dissection.
#pragma once

#include "physics/contact/pair_manager.hpp"

#include <bit>

namespace orrery::detail::physics {

/// The partition of a range of slots into equal, contiguous leaf regions. It does not depend on the thread
/// count. Region 1 is the root, and the children of region i are 2i and 2i + 1.
struct BodyPartition {
  /// Large leaves have fewer constraints between them, but an island first needs several to use several
  /// cores.
  static constexpr std::size_t min_bodies_per_leaf = 144;
  static constexpr std::size_t max_bodies_per_leaf = 384;
  static constexpr std::size_t max_leaf_count = 256;

  explicit BodyPartition(std::size_t count = 0)
      : body_count(count),
        leaf_count(std::min(std::bit_ceil(std::max(count / max_bodies_per_leaf,
                                                   std::min<std::size_t>(count / min_bodies_per_leaf, 8))),
                            max_leaf_count)) {}

  [[nodiscard]] std::size_t first_slot(std::size_t leaf) const {
    ORRERY_ASSERT(leaf_count > 0);
    return (leaf * body_count + leaf_count - 1) / leaf_count;
  }
  /// Returns the first slot of `region`, and the slot after its last.
  [[nodiscard]] std::pair<std::size_t, std::size_t> get_slots(std::size_t region) const {
    const int height = std::bit_width(leaf_count) - std::bit_width(region);
    return {first_slot((region << height) - leaf_count), first_slot(((region + 1) << height) - leaf_count)};
  }
  /// Returns the smallest region that contains the slots `a` and `b`.
  [[nodiscard]] std::size_t find_region(std::size_t a, std::size_t b) const {
    if (leaf_count == 1) return 1;
    const std::size_t first = leaf_count + a * leaf_count / body_count;
    const std::size_t second = leaf_count + b * leaf_count / body_count;
    return first >> std::bit_width(first ^ second);
  }

  std::size_t body_count;
  std::size_t leaf_count;
};

/// Reorders `BodyStore::awake` so that contiguous ranges of it are spatially compact, and
/// `PairManager::active` to match. An island lists its bodies in that order, so its regions are compact too.
void sort_spatially(BodyStore& bodies, PairManager& pairs, TaskRunner& tasks);

}  // namespace orrery::detail::physics
