// A k-d tree over static spheres, and its traversal against planes.
#pragma once

#include "bounds/cull/cull.hpp"
#include "bounds/cull/sphere_soa.hpp"

namespace orrery::detail::bounds {

/// A k-d tree over spheres, which supports removal but not insertion or movement. A sphere keeps its slot in
/// `spheres()`. The leaves are large because the SIMD test of one sphere costs about 1/50 of the test of one
/// node.
class KdTree {
 public:
  static constexpr std::uint32_t leaf_capacity = 128;

  /// A node with its range of leaves. Nodes are stored in depth-first order and split their leaves in half,
  /// so the child indices are implicit.
  struct Subtree {
    std::uint32_t node_index = 0;
    std::uint32_t first_leaf = 0;
    std::uint32_t leaf_count = 0;

    [[nodiscard]] Subtree left() const { return {node_index + 1, first_leaf, leaf_count / 2}; }
    [[nodiscard]] Subtree right() const {
      return {node_index + leaf_count / 2 * 2, first_leaf + leaf_count / 2, leaf_count - leaf_count / 2};
    }
  };

  KdTree() = default;
  /// Builds the tree, and reorders `entries` so that the index of each is its slot.
  explicit KdTree(std::span<SphereEntry> entries);

  /// The number of spheres that have not been erased.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Whether more than half of the slots are empty.
  [[nodiscard]] bool is_sparse() const { return 2 * size_ < spheres_.size(); }
  /// Encloses the spheres that the tree was built with, including any that have been erased.
  [[nodiscard]] const DSphere& bounds() const { return bounds_; }
  [[nodiscard]] const SphereSoa& spheres() const { return spheres_; }
  [[nodiscard]] Subtree root() const { return {0, 0, static_cast<std::uint32_t>(leaf_sizes_.size())}; }

  /// Replaces the sphere in `slot` by an empty one.
  void erase(std::uint32_t slot);
  void set_tag(std::uint32_t slot, std::uint32_t tag) { spheres_.tags[slot] = tag; }
  /// Appends every sphere to `entries`, and leaves the tree empty.
  void drain_into(std::vector<SphereEntry>& entries);
  /// Writes the ids of the spheres that are not outside any of `planes` to `output`, which must have capacity
  /// for `size() + SphereSoa::padding` ids. Returns the end of the written range.
  std::uint32_t* cull(const PlaneSet& planes, std::uint32_t* output) const;

  /// Calls `visit(first_slot, slot_count, straddled_planes)` in slot order, for ranges that together contain
  /// each sphere of `subtree` that is not outside any of `planes`. A range has a multiple of
  /// `SphereSoa::padding` slots, whose centres are inside all `planes` but `straddled_planes`.
  template <class Visitor>
  void traverse(Subtree subtree, const PlaneSet& planes, const Visitor& visit) const {
    PlaneSet straddled_planes;
    if (!find_straddled_planes(nodes_[subtree.node_index], planes, straddled_planes)) return;
    if (straddled_planes.count > 0 && subtree.leaf_count > 1) {
      traverse(subtree.left(), straddled_planes, visit);
      traverse(subtree.right(), straddled_planes, visit);
      return;
    }
    const std::size_t first_slot = std::size_t{subtree.first_leaf} * leaf_capacity;
    visit(first_slot,
          std::min(std::size_t{subtree.leaf_count} * leaf_capacity, spheres_.padded_size() - first_slot),
          straddled_planes);
  }

 private:
  /// The bounding box of the centres in a subtree, and their largest radius.
  struct Node {
    glm::vec3 center;
    glm::vec3 half_extents;
    float max_radius;
    /// Bounds the rounding error of a signed distance, apart from that of the plane's constant term.
    float margin;
  };

  /// Returns false if every sphere of `node` is outside one of `planes`. Otherwise appends the planes that
  /// its centres are not all inside of to `straddled_planes`.
  static bool find_straddled_planes(const Node& node, const PlaneSet& planes, PlaneSet& straddled_planes) {
    bool is_outside = false;
    for (const glm::vec4& plane : planes.get_span()) {
      const float distance = glm::dot(glm::vec3(plane), node.center) + plane.w;
      const float projected_extent = std::abs(plane.x) * node.half_extents.x +
                                     std::abs(plane.y) * node.half_extents.y +
                                     std::abs(plane.z) * node.half_extents.z;
      const float margin = node.margin + 2 * cull_relative_margin * std::abs(plane.w);
      is_outside |= distance + projected_extent + (node.max_radius + margin) < 0;
      // Branch-free, because the outcome is unpredictable. A NaN from an overflow counts as straddling.
      straddled_planes.planes[straddled_planes.count] = plane;
      straddled_planes.count += distance >= projected_extent ? 0 : 1;
    }
    return !is_outside;
  }

  void build_subtree(Subtree subtree, std::span<SphereEntry> entries);

  SphereSoa spheres_;
  std::vector<Node> nodes_;
  /// The number of nonempty spheres in each leaf.
  std::vector<std::uint8_t> leaf_sizes_;
  std::size_t size_ = 0;
  DSphere bounds_;
};

}  // namespace orrery::detail::bounds
