// The BVH of a triangle mesh or a sphere set. Each child has two bounding volumes: an axis-aligned box
// (AABB), which is the cheapest for ray tests, and an oriented box (OBB), which fits a surface patch tightly
// and so prunes far more between nearby shapes.
#pragma once

#include "collision/bvh/bvh8.hpp"

namespace orrery::detail::collision {

/// An oriented box, inflated by `radius`.
struct OrientedBox {
  glm::vec3 center{0};
  /// The columns are the box's orthonormal axes.
  glm::mat3 axes{1};
  glm::vec3 half_extents{0};
  float radius = 0;
};

inline OrientedBox to_oriented_box(const Aabb& box) {
  return {(box.min() + box.max()) / 2.0F, glm::mat3(1), (box.max() - box.min()) / 2.0F};
}

/// The oriented boxes of one node's children. The first axis of each box is its longest.
struct OrientedBox8 {
  Vec3x8 center;
  std::array<Vec3x8, 3> axes;
  Vec3x8 half_extents;

  [[nodiscard]] OrientedBox get(unsigned lane) const {
    return {
        center.get(lane), {axes[0].get(lane), axes[1].get(lane), axes[2].get(lane)}, half_extents.get(lane)};
  }
};

/// Up to eight triangles. A sphere is stored as a triangle with three equal vertices, and its radius is in
/// `PrimitiveBvh::radii`. Padding lanes repeat the vertices of lane 0.
struct alignas(64) PrimitiveLeaf {
  std::array<Vec3x8, 3> vertices;
  /// Each primitive's input index, with `solid_bit` where it applies, or `no_index` in a padding lane.
  LeafIds ids;
};

/// Set in `PrimitiveLeaf::ids` for a triangle that bounds a solid.
inline constexpr std::uint32_t solid_bit = 1U << 30U;

/// A BVH over triangles or spheres. A primitive is addressed by its slot, `leaf_index * bvh_width + lane`.
struct PrimitiveBvh {
  /// A lane without a child has an inverted box, which no ray hits.
  std::vector<BvhNode> nodes;
  /// Parallel to `nodes`.
  std::vector<OrientedBox8> oriented_boxes;
  std::vector<PrimitiveLeaf> leaves;
  /// Parallel to `leaves` for a sphere set, and empty for a mesh.
  std::vector<Float8> radii;
  /// Whether most leaves are long and thin, as in pipes and extrusions.
  bool has_elongated_leaves = false;
  /// Whether the leaves fill so little of their AABBs that rays traverse the OBBs faster.
  bool prefers_obb_traversal = false;

  /// The number of slots, including padding.
  [[nodiscard]] std::uint32_t slot_count() const {
    return static_cast<std::uint32_t>(leaves.size()) * bvh_width;
  }
  [[nodiscard]] bool is_padding(std::uint32_t slot) const {
    return leaves[slot / bvh_width].ids[slot % bvh_width] == no_index;
  }
  /// The radii of a leaf's primitives, which are 0 for triangles.
  [[nodiscard]] const Float8& leaf_radii(std::uint32_t leaf_index) const {
    static constexpr Float8 zeros{};
    return radii.empty() ? zeros : radii[leaf_index];
  }
  [[nodiscard]] std::array<glm::dvec3, 3> vertices(std::uint32_t slot) const {
    ORRERY_ASSERT(slot < slot_count());
    const std::array<Vec3x8, 3>& leaf_vertices = leaves[slot / bvh_width].vertices;
    return {leaf_vertices[0].get(slot % bvh_width), leaf_vertices[1].get(slot % bvh_width),
            leaf_vertices[2].get(slot % bvh_width)};
  }
  /// The input index of the triangle or sphere in `slot`.
  [[nodiscard]] std::uint32_t primitive_index(std::uint32_t slot) const {
    return leaves[slot / bvh_width].ids[slot % bvh_width] & ~solid_bit;
  }
  /// Whether the triangle in `slot` bounds a solid. It is false for padding, whose top bit is also set.
  [[nodiscard]] bool is_solid(std::uint32_t slot) const {
    return leaves[slot / bvh_width].ids[slot % bvh_width] / solid_bit == 1;
  }
};

/// Builds a BVH over `triangles`, which index `positions`. `radii` is empty, or has one element for each
/// triangle. Coordinates must be in [-1, 1]. The boxes are not rounded outward: traversals allow for that
/// rounding error together with their own.
PrimitiveBvh build_primitive_bvh(std::span<const glm::vec3> positions, std::span<const glm::uvec3> triangles,
                                 std::span<const float> radii = {});

}  // namespace orrery::detail::collision
