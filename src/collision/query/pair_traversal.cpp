// Simultaneous descent of two BVHs. Each step expands the larger node, and tests its eight oriented boxes
// against one box of the other shape.
//
// Every test computes a lower bound on distance: the separation between the projections of two volumes onto
// an axis. Any axis gives a valid bound, regardless of its rounding error, so degenerate triangles need no
// special case.
#include "collision/query/pair_traversal.hpp"

#include "collision/query/traversal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/query/pair_traversal.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

/// One triangle in each SIMD lane.
using SimdTriangle = std::array<SimdVec3, 3>;

/// Divides `separation` by the length of `axis`. An axis whose squared length underflows gives about 0.
HWY_INLINE SimdFloat normalize_separation(SimdFloat separation, const SimdVec3& axis) {
  return separation / hn::Sqrt(dot(axis, axis) + broadcast(1e-36F));
}

/// Returns the normal of `triangle`, not normalised.
HWY_INLINE SimdVec3 compute_normal(const SimdTriangle& triangle) {
  return cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
}

/// Returns the signed separation of triangles `a` and `b` along `axis`, which may have any length.
HWY_INLINE SimdFloat compute_triangle_separation(const SimdVec3& axis, const SimdTriangle& a,
                                                 const SimdTriangle& b) {
  const SimdVec3 dots_a = project(axis, a);
  const SimdVec3 dots_b = project(axis, b);
  return normalize_separation(hn::Max(min(dots_b.x, dots_b.y, dots_b.z) - max(dots_a.x, dots_a.y, dots_a.z),
                                      min(dots_a.x, dots_a.y, dots_a.z) - max(dots_b.x, dots_b.y, dots_b.z)),
                              axis);
}

/// Returns the signed separation along `axis` of `triangle` and an axis-aligned box centred on the origin.
HWY_INLINE SimdFloat compute_box_triangle_separation(const SimdVec3& axis, const SimdVec3& half_extents,
                                                     const SimdTriangle& triangle) {
  const SimdVec3 dots = project(axis, triangle);
  return normalize_separation(hn::Max(min(dots.x, dots.y, dots.z), hn::Neg(max(dots.x, dots.y, dots.z))) -
                                  dot(abs(axis), half_extents),
                              axis);
}

/// Returns the shortest vector from segment b, centred on the origin, to segment a, centred on `center_a`.
/// The axes are unit vectors.
HWY_INLINE SimdVec3 compute_segment_offset(const SimdVec3& center_a, const SimdVec3& axis_a,
                                           SimdFloat half_length_a, const SimdVec3& axis_b,
                                           SimdFloat half_length_b) {
  const auto clamp_to_segment = [](SimdFloat t, SimdFloat half_length)
                                    HWY_ATTR { return hn::Clamp(t, hn::Neg(half_length), half_length); };
  const SimdFloat cosine = dot(axis_a, axis_b);
  const SimdFloat center_along_a = dot(center_a, axis_a);
  const SimdFloat center_along_b = dot(center_a, axis_b);
  const SimdFloat initial_t_a = clamp_to_segment(
      (cosine * center_along_b - center_along_a) / hn::Max(broadcast(1) - cosine * cosine, broadcast(1e-7F)),
      half_length_a);
  const SimdFloat t_b = clamp_to_segment(center_along_b + cosine * initial_t_a, half_length_b);
  return center_a + axis_a * clamp_to_segment(cosine * t_b - center_along_a, half_length_a) - axis_b * t_b;
}

/// A Similarity in single precision.
struct FloatSimilarity {
  glm::mat3 rotation;
  glm::vec3 translation;
  float scale;

  [[nodiscard]] HWY_INLINE OrientedBox operator()(const OrientedBox& box) const {
    return {rotation * (box.center * scale) + translation, rotation * box.axes, box.half_extents * scale,
            box.radius * scale};
  }

  [[nodiscard]] HWY_INLINE SimdVec3 operator()(const SimdVec3& points) const {
    return project(points * broadcast(scale), broadcast(glm::transpose(rotation))) + broadcast(translation);
  }
};

/// A node or a leaf of one shape.
struct Subtree {
  /// A child reference; see `leaf_bit`.
  std::uint32_t child;
  /// The bounding box, relative to the other shape's origin and axes, in the units of the pair frame.
  OrientedBox box;

  [[nodiscard]] float size() const { return box.half_extents.x + box.half_extents.y + box.half_extents.z; }
};

/// The traversal of one ShapePair; "a" is side 0 and "b" is side 1. `HasLargeLimit` enables additional axes,
/// which are worth their cost only if the limit is large, as it is in distance queries.
template <bool HasLargeLimit>
class PairTraversal {
 public:
  HWY_INLINE PairTraversal(const ShapePair& pair, PrimitivePairVisitor& visitor)
      : pair_(pair),
        visitor_(visitor),
        has_elongated_leaves_(bvh(0).has_elongated_leaves || bvh(1).has_elongated_leaves) {
    const Similarity& transform_b = pair.transforms[1];
    to_other_[0] = {glm::transpose(transform_b.rotation), -transform_b.translation * transform_b.rotation,
                    static_cast<float>(pair.transforms[0].scale)};
    to_other_[1] = {transform_b.rotation, transform_b.translation, static_cast<float>(transform_b.scale)};
    update_limit();
  }

  HWY_INLINE void traverse() {
    const std::size_t leaf_count_a = bvh(0).leaves.size();
    const std::size_t leaf_count_b = bvh(1).leaves.size();
    // For two small sphere sets, brute force is faster than descent.
    if (!HasLargeLimit && are_both_sphere_sets() && std::max(leaf_count_a, leaf_count_b) <= bvh_width)
      return collide_sphere_leaves(0, leaf_count_a, 0, leaf_count_b);
    // A shape without a BVH is treated as a single leaf.
    descend({0, to_other_[0](pair_.shapes[0]->box)},
            {leaf_count_b == 0 ? leaf_bit : 0, to_other_[1](pair_.shapes[1]->box)});
  }

 private:
  [[nodiscard]] const PrimitiveBvh& bvh(int side) const { return pair_.shapes[side]->bvh; }
  [[nodiscard]] bool are_both_sphere_sets() const { return !bvh(0).radii.empty() && !bvh(1).radii.empty(); }

  void update_limit() { limit_ = static_cast<float>(visitor_.limit) + float_error_bound; }

  void visit_pair(std::uint32_t slot_a, std::uint32_t slot_b) {
    visitor_.visit(slot_a, slot_b);
    update_limit();
  }

  void descend(const Subtree& a, const Subtree& b) {
    if (is_leaf(a.child) && is_leaf(b.child)) {
      const std::uint32_t leaf_a = a.child ^ leaf_bit;
      const std::uint32_t leaf_b = b.child ^ leaf_bit;
      if (!pair_.shapes[1]->has_bvh()) return collide_leaf_with_convex(leaf_a, b.box);
      return are_both_sphere_sets() ? collide_sphere_leaves(leaf_a, 1, leaf_b, 1)
                                    : collide_leaves(leaf_a, leaf_b, a.box, b.box);
    }
    if (is_leaf(b.child) || (!is_leaf(a.child) && a.size() > b.size())) return expand_node<0>(a.child, b);
    expand_node<1>(b.child, a);
  }

  /// Descends into each child of a node on `Side` that is within the limit of `other`, nearest first.
  template <int Side>
  HWY_INLINE void expand_node(std::uint32_t node_index, const Subtree& other) {
    const BvhNode& node = bvh(Side).nodes[node_index];
    const OrientedBox8& boxes = bvh(Side).oriented_boxes[node_index];
    Float8 lower_bounds;
    unsigned pending_mask =
        node.child_mask & collect_lanes_within(limit_, lower_bounds, [&](unsigned i) HWY_ATTR {
          return compute_box_separation<Side>(boxes, i, other.box);
        });
    while (pending_mask != 0) {
      const unsigned nearest_lane = find_min_lane(lower_bounds, pending_mask);
      if (lower_bounds[nearest_lane] > limit_) return;
      pending_mask ^= 1U << nearest_lane;
      if constexpr (Side == 0) {
        if (pair_.shapes[1]->hull && is_separated_from_hull(boxes.get(nearest_lane))) continue;
        descend({node.children[nearest_lane], to_other_[0](boxes.get(nearest_lane))}, other);
      } else {
        descend(other, {node.children[nearest_lane], to_other_[1](boxes.get(nearest_lane))});
      }
    }
  }

  /// Returns a lower bound on the distance from each of `boxes` to `other`. For overlapping boxes it is
  /// negative, and depends on the offset of the centres, which orders the descent.
  template <int Side>
  [[nodiscard]] HWY_INLINE SimdFloat compute_box_separation(const OrientedBox8& boxes, unsigned first_lane,
                                                            const OrientedBox& other) const {
    const SimdFloat scale = broadcast(to_other_[Side].scale);
    const std::array<SimdVec3, 3> axes = load(boxes.axes, first_lane);
    const std::array<SimdVec3, 3> other_axes = broadcast(other.axes);
    const SimdVec3 half_extents = load(boxes.half_extents, first_lane) * scale;
    const SimdVec3 other_half_extents = broadcast(other.half_extents);
    const SimdVec3 center_offset = load(boxes.center, first_lane) * scale - broadcast(other.center);
    const std::array<SimdVec3, 3> abs_cosines{abs(project(axes[0], other_axes)),
                                              abs(project(axes[1], other_axes)),
                                              abs(project(axes[2], other_axes))};
    const SimdVec3 offset_on_axes = abs(project(center_offset, axes));
    const SimdVec3 offset_on_other_axes = abs(project(center_offset, other_axes));
    // The three face normals of each box.
    const SimdFloat face_separation_squared = hn::Max(
        compute_separation_squared(offset_on_axes - half_extents - project(other_half_extents, abs_cosines)),
        compute_separation_squared(offset_on_other_axes - other_half_extents -
                                   abs_cosines[0] * half_extents.x - abs_cosines[1] * half_extents.y -
                                   abs_cosines[2] * half_extents.z));
    // The axis through the two centres.
    SimdFloat separation = dot(center_offset, center_offset) - dot(offset_on_axes, half_extents) -
                           dot(offset_on_other_axes, other_half_extents);
    separation =
        HasLargeLimit ? normalize_separation(separation, center_offset) : hn::Min(separation, broadcast(0));
    separation = hn::IfThenElse(hn::Gt(face_separation_squared, broadcast(0)),
                                hn::Max(separation, hn::Sqrt(face_separation_squared)), separation);
    const auto test_axis = [&](const SimdVec3& axis) HWY_ATTR {
      const SimdFloat axis_separation = hn::Abs(dot(center_offset, axis)) -
                                        dot(abs(project(axis, axes)), half_extents) -
                                        dot(abs(project(axis, other_axes)), other_half_extents);
      separation =
          hn::IfThenElse(hn::Gt(axis_separation, broadcast(0)),
                         hn::Max(separation, normalize_separation(axis_separation, axis)), separation);
    };
    // No face normal separates two long, thin boxes that are skew, so axes are derived from their long axes.
    if (has_elongated_leaves_) test_axis(cross(axes[0], other_axes[0]));
    if (has_elongated_leaves_ && HasLargeLimit)
      test_axis(compute_segment_offset(center_offset, axes[0], half_extents.x, other_axes[0],
                                       other_half_extents.x));
    if (HasLargeLimit && visitor_.separating_axis) {
      // The visitor's axis in the frame of `boxes`, directed from `other` toward them.
      const glm::vec3 local_axis =
          Side == 0 ? -*visitor_.separating_axis : to_other_[0].rotation * *visitor_.separating_axis;
      const SimdVec3 axis = broadcast(local_axis);
      separation =
          hn::Max(separation, dot(center_offset, axis) - dot(abs(project(axis, axes)), half_extents) -
                                  broadcast(glm::dot(glm::abs(local_axis * other.axes), other.half_extents)));
    }
    return separation - broadcast(other.radius);
  }

  /// Whether `box`, of side 0, is beyond the limit from the hull on side 1, which can fill little of its own
  /// bounding box. The box's thinnest axis is the normal of a surface patch, and usually decides.
  [[nodiscard]] bool is_separated_from_hull(const OrientedBox& box) const {
    const Convex hull = pair_.primitive(1, 0);
    const Convex convex_box = Convex{Convex::Core::box, 0, {box.center, box.half_extents}, box.axes}.scaled(
        pair_.transforms[0].scale);
    const double limit = std::max(limit_, 0.0F);
    if (HasLargeLimit) return compute_core_distance(convex_box, hull, limit).distance > limit;
    const glm::dvec3& axis = convex_box.axes[box.half_extents.y < box.half_extents.z ? 1 : 2];
    const glm::dvec3 normal = std::copysign(1.0, glm::dot(axis, hull.origin() - convex_box.origin())) * axis;
    return -hull.compute_extent(-normal) - convex_box.compute_extent(normal) > limit;
  }

  /// Stores a lower bound on the distance from `box` to each primitive of a leaf in `lower_bounds`, and
  /// returns a bit mask of the primitives within the limit. `IsFinalTest` adds axes, for use when no tighter
  /// float test follows.
  template <bool IsFinalTest>
  HWY_INLINE unsigned find_primitives_near_box(int side, std::uint32_t leaf_index, const OrientedBox& box,
                                               Float8& lower_bounds) const {
    const PrimitiveLeaf& leaf = bvh(side).leaves[leaf_index];
    return get_primitive_mask(leaf) & collect_lanes_within(limit_, lower_bounds, [&](unsigned i) HWY_ATTR {
             const SimdFloat scale = broadcast(to_other_[side].scale);
             const SimdVec3 half_extents = broadcast(box.half_extents);
             SimdTriangle triangle = load(leaf.vertices, i);
             for (SimdVec3& vertex : triangle)
               vertex = project(vertex * scale - broadcast(box.center), broadcast(box.axes));
             // The signed distance from the box's centre to the triangle's interval on each axis.
             const SimdVec3 axis_distances =
                 max(min(min(triangle[0], triangle[1]), triangle[2]),
                     broadcast(glm::vec3(0)) - max(max(triangle[0], triangle[1]), triangle[2]));
             SimdFloat separation = hn::Sqrt(compute_separation_squared(axis_distances - half_extents));
             if (IsFinalTest || HasLargeLimit) {
               const SimdVec3 centroid = (triangle[0] + triangle[1] + triangle[2]) * broadcast(1.0F / 3);
               const SimdVec3 box_to_centroid =
                   centroid - min(max(centroid, broadcast(-box.half_extents)), half_extents);
               separation = hn::Max(separation,
                                    compute_box_triangle_separation(box_to_centroid, half_extents, triangle));
             }
             if (IsFinalTest) {
               separation = hn::Max(separation, compute_box_triangle_separation(compute_normal(triangle),
                                                                                half_extents, triangle));
             }
             return separation -
                    hn::MulAdd(load(bvh(side).leaf_radii(leaf_index), i), scale, broadcast(box.radius));
           });
  }

  /// Tests a leaf of side 0 against the single convex primitive of side 1, which `convex_box` bounds.
  void collide_leaf_with_convex(std::uint32_t leaf_index, const OrientedBox& convex_box) {
    Float8 lower_bounds;
    for_each_bit(find_primitives_near_box<true>(0, leaf_index, convex_box, lower_bounds),
                 [&](unsigned lane) HWY_ATTR {
                   if (lower_bounds[lane] <= limit_) visit_pair(leaf_index * bvh_width + lane, 0);
                 });
  }

  /// Culls each leaf's primitives against the other leaf's box, and then tests the remaining pairs.
  void collide_leaves(std::uint32_t leaf_a, std::uint32_t leaf_b, const OrientedBox& box_a,
                      const OrientedBox& box_b) {
    Float8 lower_bounds;
    const unsigned mask_a = find_primitives_near_box<false>(0, leaf_a, box_b, lower_bounds);
    const unsigned mask_b = mask_a == 0 ? 0 : find_primitives_near_box<false>(1, leaf_b, box_a, lower_bounds);
    if (mask_b == 0) return;
    std::array<Vec3x8, 3> vertices_b;  // In the pair frame.
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      for (int k = 0; k < 3; ++k)
        store(to_other_[1](load(bvh(1).leaves[leaf_b].vertices[k], i)), vertices_b[k], i);
    }
    for_each_bit(mask_a, [&](unsigned lane_a) HWY_ATTR {
      const std::array<Vec3x8, 3>& vertices_a = bvh(0).leaves[leaf_a].vertices;
      const float scale_a = to_other_[0].scale;
      const SimdTriangle triangle_a = broadcast(
          glm::mat3(vertices_a[0].get(lane_a), vertices_a[1].get(lane_a), vertices_a[2].get(lane_a)) *
          scale_a);
      const auto sum_radii = [&](unsigned i) HWY_ATTR {
        return hn::MulAdd(load(bvh(1).leaf_radii(leaf_b), i), broadcast(to_other_[1].scale),
                          broadcast(bvh(0).leaf_radii(leaf_a)[lane_a] * scale_a));
      };
      unsigned candidate_mask = mask_b & collect_lanes_within(limit_, lower_bounds, [&](unsigned i) HWY_ATTR {
                                  return test_primary_axes(triangle_a, load(vertices_b, i)) - sum_radii(i);
                                });
      if (candidate_mask == 0) return;
      candidate_mask &= collect_lanes_within(limit_, lower_bounds, [&](unsigned i) HWY_ATTR {
        return hn::Max(load(lower_bounds, i),
                       test_remaining_axes(triangle_a, load(vertices_b, i)) - sum_radii(i));
      });
      for_each_bit(candidate_mask, [&](unsigned lane_b) HWY_ATTR {
        if (lower_bounds[lane_b] <= limit_)
          visit_pair(leaf_a * bvh_width + lane_a, leaf_b * bvh_width + lane_b);
      });
    });
  }

  /// Returns the larger separation along the two axes that are most likely to separate the triangles.
  [[nodiscard]] HWY_INLINE SimdFloat test_primary_axes(const SimdTriangle& a, const SimdTriangle& b) const {
    if (HasLargeLimit && visitor_.separating_axis)
      return hn::Max(compute_triangle_separation(broadcast(*visitor_.separating_axis), a, b),
                     test_centroid_axis(a, b));
    return hn::Max(compute_triangle_separation(compute_normal(a), a, b),
                   compute_triangle_separation(compute_normal(b), a, b));
  }

  /// Returns the separation along the axis through the centroids of the triangles.
  static HWY_INLINE SimdFloat test_centroid_axis(const SimdTriangle& a, const SimdTriangle& b) {
    return compute_triangle_separation(b[0] + b[1] + b[2] - (a[0] + a[1] + a[2]), a, b);
  }

  /// Returns the largest separation along the nine cross products of edges, and along the face normals or the
  /// centroid axis, whichever `test_primary_axes` usually omits.
  static SimdFloat test_remaining_axes(const SimdTriangle& a, const SimdTriangle& b) {
    SimdFloat separation = HasLargeLimit ? hn::Max(compute_triangle_separation(compute_normal(a), a, b),
                                                   compute_triangle_separation(compute_normal(b), a, b))
                                         : test_centroid_axis(a, b);
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) {
        separation = hn::Max(separation, compute_triangle_separation(
                                             cross(a[(j + 1) % 3] - a[j], b[(k + 1) % 3] - b[k]), a, b));
      }
    }
    return separation;
  }

  /// Tests all sphere pairs between two ranges of up to eight leaves. Candidates are collected in 64-bit
  /// masks, because one loop over such a mask mispredicts fewer branches than a loop for each leaf.
  HWY_INLINE void collide_sphere_leaves(std::size_t first_leaf_a, std::size_t leaf_count_a,
                                        std::size_t first_leaf_b, std::size_t leaf_count_b) {
    ORRERY_ASSERT(leaf_count_a <= bvh_width && leaf_count_b <= bvh_width);
    const SimdFloat scale_a = broadcast(to_other_[0].scale);
    const auto is_within_distance = [](const SimdVec3& offset, SimdFloat max_distance) HWY_ATTR {
      return hn::Le(dot(offset, offset), max_distance * max_distance);
    };

    // Transform the spheres of b, inflate them by the limit, and cull them against the bounding sphere of a.
    const DSphere& bounds_a = pair_.shapes[0]->bounds;
    const SimdVec3 bounds_center = broadcast(glm::vec3(bounds_a.center)) * scale_a;
    const SimdFloat bounds_radius = broadcast(static_cast<float>(bounds_a.radius)) * scale_a;
    std::array<Vec3x8, bvh_width> centers_b;
    std::array<Float8, bvh_width> inflated_radii_b;
    std::uint64_t mask_b = 0;
    for (std::size_t k = 0; k < leaf_count_b; ++k) {
      const PrimitiveLeaf& leaf = bvh(1).leaves[first_leaf_b + k];
      const std::uint64_t leaf_mask = collect_lane_mask([&](unsigned i) HWY_ATTR {
        store(to_other_[1](load(leaf.vertices[0], i)), centers_b[k], i);
        store(hn::MulAdd(load(bvh(1).radii[first_leaf_b + k], i), broadcast(to_other_[1].scale),
                         broadcast(limit_)),
              inflated_radii_b[k], i);
        return hn::And(has_primitive(leaf, i),
                       is_within_distance(load(centers_b[k], i) - bounds_center,
                                          bounds_radius + load(inflated_radii_b[k], i)));
      });
      mask_b |= leaf_mask << k * bvh_width;
    }

    // Test each remaining sphere of b against all the spheres of a.
    const PrimitiveLeaf* leaves_a = &bvh(0).leaves[first_leaf_a];
    const Float8* radii_a = &bvh(0).radii[first_leaf_a];
    for (; mask_b != 0; mask_b &= mask_b - 1) {
      const unsigned index_b = std::countr_zero(mask_b);
      const SimdVec3 center_b = broadcast(centers_b[index_b / bvh_width].get(index_b % bvh_width));
      const SimdFloat inflated_radius_b =
          broadcast(inflated_radii_b[index_b / bvh_width][index_b % bvh_width]);
      const auto overlaps_leaf = [&](std::size_t k, unsigned i) HWY_ATTR {
        const SimdVec3 center_a = load(leaves_a[k].vertices[0], i);
        const SimdVec3 offset{hn::MulSub(center_a.x, scale_a, center_b.x),
                              hn::MulSub(center_a.y, scale_a, center_b.y),
                              hn::MulSub(center_a.z, scale_a, center_b.z)};
        return is_within_distance(offset, hn::MulAdd(load(radii_a[k], i), scale_a, inflated_radius_b));
      };
      std::uint64_t mask_a = 0;
      for (std::size_t k = leaf_count_a; k-- > 0;) {
        mask_a =
            mask_a << bvh_width | collect_lane_mask([&](unsigned i) HWY_ATTR { return overlaps_leaf(k, i); });
      }
      for (; mask_a != 0; mask_a &= mask_a - 1) {
        const unsigned index_a = std::countr_zero(mask_a);
        if (leaves_a[index_a / bvh_width].ids[index_a % bvh_width] != no_index)
          visit_pair(first_leaf_a * bvh_width + index_a, first_leaf_b * bvh_width + index_b);
        if (limit_ < 0) return;
      }
    }
  }

  const ShapePair& pair_;
  PrimitivePairVisitor& visitor_;
  bool has_elongated_leaves_;
  /// From each shape's normalised coordinates to the other shape's origin and axes, in the units of the pair
  /// frame.
  std::array<FloatSimilarity, 2> to_other_;
  /// `visitor_.limit`, padded by the rounding error of the float tests.
  float limit_ = 0;
};

}  // namespace

void traverse_pairs(const ShapePair& pair, PrimitivePairVisitor& visitor) {
  constexpr double large_limit = 0.01;
  if (visitor.limit > large_limit) return PairTraversal<true>(pair, visitor).traverse();
  PairTraversal<false>(pair, visitor).traverse();
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(traverse_pairs);

void traverse_pairs(const ShapePair& pair, PrimitivePairVisitor& visitor) {
  ORRERY_ASSERT(pair.shapes[0]->has_bvh() || !pair.shapes[1]->has_bvh());
  if (!pair.shapes[0]->has_bvh()) return visitor.visit(0, 0);
  HWY_DYNAMIC_DISPATCH(traverse_pairs)(pair, visitor);
}

}  // namespace orrery::detail::collision
#endif
