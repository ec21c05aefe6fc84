#pragma once

#include "collision/broad_phase/sphere_bvh.hpp"

namespace orrery::detail::collision {

/// A set of spheres that supports insertion, stored in at most one SphereBvh for each power of eight. An
/// insertion rebuilds only a small tree, which is merged into the next larger one when it overflows. This is
/// the logarithmic method of Bentley and Saxe, "Decomposable searching problems I", 1980.
class DynamicSphereBvh {
 public:
  /// Adds a sphere. `id` must not be in the set, and `sphere` must not be empty.
  void insert(std::uint32_t id, const Sphere& sphere, const Filter& filter) {
    ORRERY_ASSERT(!sphere.empty());
    if (locations_.size() <= id) locations_.resize(std::max<std::size_t>(id + 1, 2 * locations_.size()));
    pending_entries_.push_back({sphere, id, filter});
    locations_[id] = {static_cast<std::uint32_t>(pending_entries_.size() - 1), pending_tree_index};
  }

  [[nodiscard]] Sphere sphere(std::uint32_t id) const {
    const Location location = locations_[id];
    return location.tree_index == pending_tree_index ? pending_entries_[location.slot].sphere
                                                     : trees_[location.tree_index].sphere(location.slot);
  }

  void set_sphere(std::uint32_t id, const Sphere& sphere) {
    const Location location = locations_[id];
    if (location.tree_index == pending_tree_index) {
      pending_entries_[location.slot].sphere = sphere;
    } else {
      trees_[location.tree_index].set_sphere(location.slot, sphere);
    }
  }

  void erase(std::uint32_t id);
  /// Refits or rebuilds the trees. After `insert`, `set_sphere` or `erase`, call it before the next query.
  void update_trees();

  [[nodiscard]] std::span<const SphereBvh> trees() const { return trees_; }
  [[nodiscard]] std::size_t size() const;
  /// Appends the overlapping pairs between this set and `other` whose filters match. If `other` is this set,
  /// each pair is appended once.
  void find_pairs(const DynamicSphereBvh& other, std::vector<IdPair>& pairs) const;

 private:
  static constexpr std::uint32_t tree_count = 8;
  /// The `Location::tree_index` of a sphere in `pending_entries_`.
  static constexpr std::uint32_t pending_tree_index = tree_count;

  struct Location {
    /// A slot of the tree, or an index into `pending_entries_`.
    std::uint32_t slot : 28;
    std::uint32_t tree_index : 4;
  };

  /// Tree k contains at most 64 * 8^k spheres.
  std::array<SphereBvh, tree_count> trees_;
  /// The spheres that were inserted since the last `update_trees`.
  std::vector<SphereEntry> pending_entries_;
  /// Indexed by id.
  std::vector<Location> locations_;
  std::vector<BvhBuildItem> build_scratch_;
};

}  // namespace orrery::detail::collision
