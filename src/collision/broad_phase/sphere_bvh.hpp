// The refittable BVH over bounding spheres from which the broad phase is built.
#pragma once

#include <orrery/collision/broad_phase.hpp>

#include "collision/bvh/bvh8.hpp"

namespace orrery::detail::collision {

/// A broad-phase object outside a tree.
struct SphereEntry {
  Sphere sphere;
  std::uint32_t id;
  Filter filter;
};

/// Whether each filter's `layers` has a bit in common with the other's `mask`.
inline bool filters_match(const Filter& a, const Filter& b) {
  return (a.layers & b.mask) != 0 && (b.layers & a.mask) != 0;
}

/// An unordered pair of ids: the smaller in the high 32 bits, and the larger in the low 32 bits.
using IdPair = std::uint64_t;
inline IdPair make_id_pair(std::uint32_t a, std::uint32_t b) {
  return IdPair{std::min(a, b)} << 32U | std::max(a, b);
}

/// Receives the candidates that `SphereBvh::traverse` finds.
class SphereVisitor {
 public:
  /// The maximum distance of a point query, or the maximum t of a ray query. `visit` may lower it.
  float limit = infinity<float>;
  /// An object is visited only if its `Filter::layers` has a bit in common with this mask.
  std::uint32_t layer_mask = ~0U;

  virtual void visit(std::uint32_t id, const Sphere& sphere) = 0;

 protected:
  ~SphereVisitor() = default;
};

/// A BVH over spheres that can be moved and erased, but not inserted. A sphere is addressed by its slot,
/// `leaf_index * bvh_width + lane`. After a change, call `refit` before the next query. Queries are
/// conservative, so they can report false positives.
class SphereBvh {
 public:
  /// The spheres of one leaf. An unused lane has an empty sphere, and its id is `no_index`.
  struct LeafSpheres {
    Vec3x8 centers;
    Float8 radii;
  };

  /// Replaces the tree with one over `entries`, whose spheres must not be empty. `scratch` is temporary
  /// storage, which the caller keeps to avoid allocations.
  void build(std::span<const SphereEntry> entries, std::vector<BvhBuildItem>& scratch);
  /// Appends all spheres to `entries`, and leaves the tree empty.
  void extract_all(std::vector<SphereEntry>& entries);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Whether moves and erasures have degraded the tree enough to justify the cost of a rebuild.
  [[nodiscard]] bool needs_rebuild() const;

  /// Calls `visit(slot, id)` for each sphere.
  template <class Visit>
  void for_each_sphere(const Visit& visit) const {
    for (std::uint32_t slot = 0; slot < ids_.size() * bvh_width; ++slot) {
      if (id(slot) != no_index) visit(slot, id(slot));
    }
  }

  [[nodiscard]] std::uint32_t id(std::uint32_t slot) const {
    return ids_[slot / bvh_width][slot % bvh_width];
  }
  [[nodiscard]] Sphere sphere(std::uint32_t slot) const {
    const LeafSpheres& spheres = leaf_spheres_[slot / bvh_width];
    return {spheres.centers.get(slot % bvh_width), spheres.radii[slot % bvh_width]};
  }

  [[nodiscard]] const Filter& filter(std::uint32_t slot) const { return filters_[slot]; }
  /// The bitwise OR of the filters under `child`, which refers to a node or a leaf.
  [[nodiscard]] const Filter& subtree_filter(std::uint32_t child) const {
    return is_leaf(child) ? leaf_filters_[child ^ leaf_bit] : node_filters_[child];
  }
  /// The bitwise AND of all filters in the tree.
  [[nodiscard]] const Filter& common_filter() const { return common_filter_; }

  void set_sphere(std::uint32_t slot, const Sphere& sphere) {
    const std::uint32_t leaf_index = slot / bvh_width;
    leaf_spheres_[leaf_index].centers.set(slot % bvh_width, sphere.center);
    leaf_spheres_[leaf_index].radii[slot % bvh_width] = sphere.radius;
    dirty_leaves_.insert(leaf_index);
    ++move_count_;
  }
  void erase(std::uint32_t slot);
  /// Recomputes the boxes of the changed leaves and of their ancestors.
  void refit();

  /// Appends the overlapping pairs between this tree and `other` whose filters match. If `other` is this
  /// tree, each pair is appended once.
  void find_pairs(const SphereBvh& other, std::vector<IdPair>& pairs) const;
  /// Visits the spheres within `visitor.limit` of `point`, nearer subtrees first.
  void traverse(const glm::vec3& point, SphereVisitor& visitor) const;
  /// Visits the spheres that `ray` can hit at a t of at most `visitor.limit`, nearer subtrees first.
  void traverse(const Ray& ray, SphereVisitor& visitor) const;
  /// Visits the spheres of each leaf whose box can intersect `frustum`. `visitor.limit` is ignored.
  void traverse(const Frustum& frustum, SphereVisitor& visitor) const;

  [[nodiscard]] const std::vector<BvhNode>& nodes() const { return nodes_; }
  [[nodiscard]] const LeafSpheres& leaf_spheres(std::uint32_t leaf_index) const {
    return leaf_spheres_[leaf_index];
  }

 private:
  /// A set of indices with constant-time insertion, and iteration in time proportional to its size.
  struct DirtySet {
    std::vector<std::uint8_t> is_member;
    /// The first `count` elements are the members. One extra element lets `insert` write without a branch.
    std::vector<std::uint32_t> indices;
    std::size_t count = 0;

    /// Empties the set, and prepares it for indices below `capacity`.
    void reset(std::size_t capacity) {
      is_member.assign(capacity, 0);
      indices.resize(capacity + 1);
      count = 0;
    }
    void insert(std::uint32_t index) {
      ORRERY_ASSERT(index < is_member.size() && count < indices.size());
      indices[count] = index;
      count += 1 - is_member[index];
      is_member[index] = 1;
    }
  };

  struct LeafState {
    /// `parent_index * bvh_width + lane_in_parent`.
    std::uint32_t parent_slot;
    /// The size metric of the leaf's box when the tree was built.
    float initial_size;
    /// The cube of the box's growth factor since the tree was built, clamped. It estimates the volume ratio.
    float degradation;
  };

  std::vector<BvhNode> nodes_;
  std::vector<LeafSpheres> leaf_spheres_;
  std::vector<LeafIds> ids_;
  std::vector<LeafState> leaf_states_;
  /// Indexed by slot.
  std::vector<Filter> filters_;
  std::vector<Filter> leaf_filters_;
  std::vector<Filter> node_filters_;
  Filter common_filter_;
  /// The slots whose spheres the next `refit` clears. Deferring this saves the work if a rebuild comes first.
  std::vector<std::uint32_t> erased_slots_;
  DirtySet dirty_leaves_;
  /// The nodes to refit in the current pass, and their parents for the next pass.
  std::array<DirtySet, 2> dirty_nodes_;
  std::size_t size_ = 0;
  std::size_t size_at_build_ = 0;
  /// The number of `set_sphere` calls since the tree was built.
  std::size_t move_count_ = 0;
  /// The sum of `LeafState::degradation` over all leaves.
  double total_degradation_ = 0;
};

}  // namespace orrery::detail::collision
