// Moving spheres are kept in one flat list. Static spheres are kept in k-d trees whose capacities grow by
// factors of four, so that an insertion usually rebuilds only a small tree. This is the logarithmic method of
// Bentley and Saxe, "Decomposable searching problems I", 1980.
#pragma once

#include "bounds/cull/kd_tree.hpp"

namespace orrery::detail::bounds {

/// The implementation of `Culler`, which a scene uses directly.
///
/// The containers are numbered from the largest tree to the list of moving spheres. Concatenating them gives
/// each sphere a *position*. A table that is indexed by position therefore changes mostly at its end.
class SphereIndex {
 public:
  static constexpr std::uint32_t tree_count = 9;
  static constexpr std::uint32_t container_count = tree_count + 1;
  /// The maximum number of slots in a `Partition`. Their data fits a level 2 cache.
  static constexpr std::uint32_t partition_capacity = 8192;

  /// The range of positions of a container.
  struct Segment {
    std::uint32_t first_position = 0;
    std::uint32_t size = 0;
    /// Changes whenever a sphere enters the container, changes its slot, or is set with `has_moved`.
    std::uint64_t version = 0;

    friend bool operator==(const Segment&, const Segment&) = default;
  };

  /// A part of one container, which can be culled independently of the others.
  struct Partition {
    const SphereSoa* spheres;
    /// The position of slot 0 of `spheres`.
    std::uint32_t first_position;
    /// Null for the moving spheres, of which `subtree` then gives a range, in units of a leaf's capacity.
    const KdTree* tree;
    KdTree::Subtree subtree;

    /// Calls `visit` as `KdTree::traverse` does.
    template <class Visitor>
    void traverse(const PlaneSet& planes, const Visitor& visit) const {
      if (tree != nullptr) return tree->traverse(subtree, planes, visit);
      const std::size_t first_slot = std::size_t{subtree.first_leaf} * KdTree::leaf_capacity;
      visit(first_slot, std::min<std::size_t>(partition_capacity, spheres->padded_size() - first_slot),
            planes);
    }
  };

  /// Inserts or updates `entry`, or removes its id if its sphere is empty. `has_moved` must be set if the
  /// sphere differs from the one that is stored.
  void set(const SphereEntry& entry, bool has_moved) {
    if (entry.id >= locations_.size() || locations_[entry.id].container != dynamic_list ||
        entry.sphere.empty())
      return relocate(entry, has_moved);
    const std::uint32_t slot = locations_[entry.id].slot;
    dynamic_spheres_.set(slot, entry);
    if (!has_moved) return;
    ++versions_[dynamic_list];
    motions_[slot] = Motion::moved;
  }
  /// Returns the sphere with `id`, or an empty sphere if there is none.
  [[nodiscard]] Sphere get_sphere(std::uint32_t id) const;
  /// See `Culler::settle`.
  void settle();

  [[nodiscard]] std::size_t size() const;
  /// See `Culler::extent`.
  [[nodiscard]] DSphere compute_bounds() const;
  /// See `Culler::cull`.
  std::span<std::uint32_t> cull(const PlaneSet& planes, std::vector<std::uint32_t>& output) const;

  [[nodiscard]] const SphereSoa& get_spheres(std::uint32_t container) const {
    return container == dynamic_list ? dynamic_spheres_ : trees_[container].spheres();
  }
  /// Returns the segment of each container.
  [[nodiscard]] std::array<Segment, container_count> list_segments() const;
  /// Replaces `partitions` with those that together contain every sphere, in the order of their positions.
  void list_partitions(std::vector<Partition>& partitions) const;
  /// Returns the id of the sphere at `position`.
  [[nodiscard]] std::uint32_t find_id(std::uint32_t position) const;

 private:
  static constexpr std::uint32_t dynamic_list = tree_count;
  static constexpr std::uint32_t no_container = container_count;

  struct Location {
    std::uint32_t slot : 28 = 0;
    /// An index into `trees_`, or `dynamic_list`, or `no_container`.
    std::uint32_t container : 4 = no_container;
  };
  /// Unlike a character type, an enumeration aliases nothing, so storing it forces no reloads.
  enum class Motion : std::uint8_t { none, moved };

  /// The part of `set` for a sphere that is not, or does not remain, in the dynamic list.
  void relocate(const SphereEntry& entry, bool has_moved);
  /// Removes the sphere with the given `id`, if there is one.
  void erase(std::uint32_t id);
  void move_dynamic_sphere(std::size_t from_slot, std::uint32_t to_slot);
  /// Appends the spheres that have not moved in this period to `entries`, and compacts the dynamic list.
  void extract_static_spheres(std::vector<SphereEntry>& entries);

  std::array<KdTree, tree_count> trees_;
  SphereSoa dynamic_spheres_;
  /// For each slot of `dynamic_spheres_`, whether its sphere has moved in the current period.
  std::vector<Motion> motions_;
  /// Indexed by id.
  std::vector<Location> locations_;
  std::array<std::uint64_t, container_count> versions_{};
  /// The number of spheres inserted since `settle` last looked for static spheres.
  std::size_t inserted_count_ = 0;
  unsigned frame_count_ = 0;
};

}  // namespace orrery::detail::bounds
