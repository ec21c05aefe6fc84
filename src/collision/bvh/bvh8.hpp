// An eight-wide bounding volume hierarchy (BVH) of axis-aligned boxes. Nodes are structures of arrays, so one
// SIMD operation tests all the children of a node.
#pragma once

#include "core/assert.hpp"
#include "core/index.hpp"
#include "geometry/numeric.hpp"

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace orrery::detail::collision {

/// The maximum number of children in a node, and of items in a leaf.
inline constexpr unsigned bvh_width = 8;

/// One float for each child of a node, or for each item of a leaf.
struct alignas(32) Float8 : std::array<float, bvh_width> {};

/// Eight 3D vectors as a structure of arrays, indexed by `[axis][lane]`.
struct Vec3x8 : std::array<Float8, 3> {
  [[nodiscard]] glm::vec3 get(unsigned lane) const {
    return {(*this)[0][lane], (*this)[1][lane], (*this)[2][lane]};
  }
  void set(unsigned lane, const glm::vec3& point) {
    for (int axis = 0; axis < 3; ++axis) (*this)[axis][lane] = point[axis];
  }
};

/// An axis-aligned bounding box, empty by default. It is stored as (min, 0, -max, 0), so that a union is one
/// eight-lane minimum.
struct Aabb {
  Float8 lanes{{infinity<float>, infinity<float>, infinity<float>, 0, infinity<float>, infinity<float>,
                infinity<float>, 0}};

  Aabb() = default;
  Aabb(const glm::vec3& min_corner, const glm::vec3& max_corner)
      : lanes{{min_corner.x, min_corner.y, min_corner.z, 0, -max_corner.x, -max_corner.y, -max_corner.z, 0}} {
  }

  [[nodiscard]] glm::vec3 min() const { return {lanes[0], lanes[1], lanes[2]}; }
  [[nodiscard]] glm::vec3 max() const { return {-lanes[4], -lanes[5], -lanes[6]}; }

  /// Grows this box to enclose `other`.
  void merge(const Aabb& other) {
    Float8 merged;
    for (unsigned i = 0; i < bvh_width; ++i)
      merged[i] = lanes[i] < other.lanes[i] ? lanes[i] : other.lanes[i];
    lanes = merged;
  }
};

/// A child reference is either a node index, or a leaf index with this bit set.
inline constexpr std::uint32_t leaf_bit = 1U << 31U;
inline bool is_leaf(std::uint32_t child) { return child >= leaf_bit; }

/// An internal node, which stores the bounding boxes of its children.
struct alignas(64) BvhNode {
  /// The minimum corners of the children's boxes, then their maximum corners.
  std::array<Vec3x8, 2> bounds{};
  /// Child references; see `leaf_bit`.
  std::array<std::uint32_t, bvh_width> children{};
  /// One bit for each lane that has a child. Children occupy the lowest lanes.
  unsigned child_mask = 0;
  /// `parent_index * bvh_width + lane_in_parent`, or `no_index` for the root.
  std::uint32_t parent_slot = no_index;

  /// The bounding box of the child in `lane`.
  [[nodiscard]] Aabb box(unsigned lane) const { return {bounds[0].get(lane), bounds[1].get(lane)}; }
  /// The union of the children's bounding boxes.
  [[nodiscard]] Aabb box() const {
    Aabb merged;
    for (unsigned lane = 0; lane < static_cast<unsigned>(std::popcount(child_mask)); ++lane)
      merged.merge(box(lane));
    return merged;
  }
  void set_box(unsigned lane, const Aabb& box) {
    bounds[0].set(lane, box.min());
    bounds[1].set(lane, box.max());
  }
};

/// An input of `build_bvh8`: a bounding box, with an id below 2^28 packed into its unused lane 3.
struct BvhBuildItem {
  /// Makes the bits of an id a normal float, because a subnormal would slow SIMD arithmetic on the box.
  static constexpr std::uint32_t exponent_bit = 1U << 30U;

  Aabb box;

  BvhBuildItem() = default;
  BvhBuildItem(const Aabb& bounds, std::uint32_t id) : box(bounds) {
    box.lanes[3] = std::bit_cast<float>(id | exponent_bit);
  }
  [[nodiscard]] std::uint32_t id() const { return std::bit_cast<std::uint32_t>(box.lanes[3]) ^ exponent_bit; }
};

/// The ids of the items in one leaf. Padding lanes contain `no_index`.
using LeafIds = std::array<std::uint32_t, bvh_width>;

/// The maximum number of nodes on a path from the root to a leaf.
inline constexpr unsigned max_bvh_depth = 24;

enum class BvhBuildMode : std::uint8_t {
  /// The fastest build, with nearly full leaves.
  packed,
  /// Also separates large items from small ones, and gives them partly filled leaves.
  adaptive,
};

/// Builds a BVH over `items`, which must not be empty, and reorders them. Node 0 is the root, and the leaves
/// of every subtree are contiguous. `nodes` and `leaves` are overwritten and keep their capacity.
void build_bvh8(std::span<BvhBuildItem> items, std::vector<BvhNode>& nodes, std::vector<LeafIds>& leaves,
                BvhBuildMode mode = BvhBuildMode::packed);

/// Calls `visit(bit_index)` for each set bit of `bits`, in ascending order.
template <class Bits, class Visit>
[[gnu::always_inline]] inline void for_each_bit(Bits bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace orrery::detail::collision
