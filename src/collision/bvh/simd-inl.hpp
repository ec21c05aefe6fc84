// SIMD arithmetic on 3D vectors, and nearest-first BVH traversal. Highway includes this once per target.
//
// A Float8 is one SIMD vector on AVX2, and several on narrower targets. Code therefore loops over it in steps
// of `simd_width`, and `first_lane` is the lane at which the current SIMD vector starts.
#if defined(ORRERY_COLLISION_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_SIMD_INL
#undef ORRERY_COLLISION_SIMD_INL
#else
#define ORRERY_COLLISION_SIMD_INL
#endif

#include "bounds/mask_bits-inl.hpp"
#include "collision/bvh/primitive_bvh.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, bvh_width>;
using SimdFloat = hn::Vec<FloatTag>;
using SimdMask = hn::Mask<FloatTag>;
inline constexpr unsigned simd_width = hn::MaxLanes(FloatTag());

/// One 3D vector in each SIMD lane.
struct SimdVec3 {
  SimdFloat x;
  SimdFloat y;
  SimdFloat z;
};

HWY_INLINE SimdFloat broadcast(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE SimdVec3 broadcast(const glm::vec3& vector) {
  return {broadcast(vector.x), broadcast(vector.y), broadcast(vector.z)};
}
HWY_INLINE std::array<SimdVec3, 3> broadcast(const glm::mat3& columns) {
  return {broadcast(columns[0]), broadcast(columns[1]), broadcast(columns[2])};
}

HWY_INLINE SimdFloat load(const Float8& source, unsigned first_lane) {
  return hn::Load(FloatTag(), source.data() + first_lane);
}
HWY_INLINE SimdVec3 load(const Vec3x8& source, unsigned first_lane) {
  return {load(source[0], first_lane), load(source[1], first_lane), load(source[2], first_lane)};
}
HWY_INLINE std::array<SimdVec3, 3> load(const std::array<Vec3x8, 3>& source, unsigned first_lane) {
  return {load(source[0], first_lane), load(source[1], first_lane), load(source[2], first_lane)};
}

HWY_INLINE void store(SimdFloat value, Float8& destination, unsigned first_lane) {
  hn::Store(value, FloatTag(), destination.data() + first_lane);
}
HWY_INLINE void store(const SimdVec3& value, Vec3x8& destination, unsigned first_lane) {
  store(value.x, destination[0], first_lane);
  store(value.y, destination[1], first_lane);
  store(value.z, destination[2], first_lane);
}

HWY_INLINE SimdVec3 operator+(const SimdVec3& a, const SimdVec3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE SimdVec3 operator-(const SimdVec3& a, const SimdVec3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE SimdVec3 operator*(const SimdVec3& a, SimdFloat scale) {
  return {a.x * scale, a.y * scale, a.z * scale};
}
HWY_INLINE SimdVec3 min(const SimdVec3& a, const SimdVec3& b) {
  return {hn::Min(a.x, b.x), hn::Min(a.y, b.y), hn::Min(a.z, b.z)};
}
HWY_INLINE SimdVec3 max(const SimdVec3& a, const SimdVec3& b) {
  return {hn::Max(a.x, b.x), hn::Max(a.y, b.y), hn::Max(a.z, b.z)};
}
HWY_INLINE SimdVec3 abs(const SimdVec3& a) { return {hn::Abs(a.x), hn::Abs(a.y), hn::Abs(a.z)}; }
HWY_INLINE SimdFloat min(SimdFloat a, SimdFloat b, SimdFloat c) { return hn::Min(hn::Min(a, b), c); }
HWY_INLINE SimdFloat max(SimdFloat a, SimdFloat b, SimdFloat c) { return hn::Max(hn::Max(a, b), c); }
HWY_INLINE SimdFloat dot(const SimdVec3& a, const SimdVec3& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}
HWY_INLINE SimdVec3 cross(const SimdVec3& a, const SimdVec3& b) {
  return {hn::MulSub(a.y, b.z, a.z * b.y), hn::MulSub(a.z, b.x, a.x * b.z), hn::MulSub(a.x, b.y, a.y * b.x)};
}
HWY_INLINE SimdVec3 select(SimdMask mask, const SimdVec3& if_true, const SimdVec3& if_false) {
  return {hn::IfThenElse(mask, if_true.x, if_false.x), hn::IfThenElse(mask, if_true.y, if_false.y),
          hn::IfThenElse(mask, if_true.z, if_false.z)};
}

/// Returns the dot products of `vector` with each of the three `axes`.
HWY_INLINE SimdVec3 project(const SimdVec3& vector, const std::array<SimdVec3, 3>& axes) {
  return {dot(vector, axes[0]), dot(vector, axes[1]), dot(vector, axes[2])};
}

/// Returns the sum of `vectors` across all lanes.
HWY_INLINE glm::vec3 reduce_sum(const SimdVec3& vectors) {
  return {hn::GetLane(hn::SumOfLanes(FloatTag(), vectors.x)),
          hn::GetLane(hn::SumOfLanes(FloatTag(), vectors.y)),
          hn::GetLane(hn::SumOfLanes(FloatTag(), vectors.z))};
}
/// Returns the componentwise maximum of `vectors` across all lanes.
HWY_INLINE glm::vec3 reduce_max(const SimdVec3& vectors) {
  return {hn::GetLane(hn::MaxOfLanes(FloatTag(), vectors.x)),
          hn::GetLane(hn::MaxOfLanes(FloatTag(), vectors.y)),
          hn::GetLane(hn::MaxOfLanes(FloatTag(), vectors.z))};
}

/// Returns the half extents of a box that still encloses the sphere (`center`, `radius`) after the box's
/// corners are rounded to floats.
HWY_INLINE SimdVec3 pad_half_extents(const SimdVec3& center, SimdFloat radius) {
  const SimdFloat padded_radius = radius * broadcast(1 + 0x1p-21F);
  return abs(center) * broadcast(0x1p-22F) + SimdVec3{padded_radius, padded_radius, padded_radius};
}

/// Returns a mask of the lanes of `leaf` that are not padding. As a signed integer, `no_index` is -1.
HWY_INLINE SimdMask has_primitive(const PrimitiveLeaf& leaf, unsigned first_lane) {
  const hn::RebindToSigned<FloatTag> int_tag;
  return hn::RebindMask(
      FloatTag(), hn::Gt(hn::Load(int_tag, reinterpret_cast<const std::int32_t*>(&leaf.ids[first_lane])),
                         hn::Set(int_tag, -1)));
}

/// Returns the squared distance that results from signed `separations` along three orthogonal axes. A
/// negative separation is an overlap, and contributes 0.
HWY_INLINE SimdFloat compute_separation_squared(const SimdVec3& separations) {
  const SimdVec3 clamped = max(separations, broadcast(glm::vec3(0)));
  return dot(clamped, clamped);
}

/// Returns the squared distance from `point` to the box of each child of `node`.
HWY_INLINE SimdFloat distance_squared(const BvhNode& node, unsigned first_lane, const SimdVec3& point) {
  return compute_separation_squared(
      max(load(node.bounds[0], first_lane) - point, point - load(node.bounds[1], first_lane)));
}

/// Returns `bounds` with NaN, which a traversal rejects, in the lanes of `mask`.
HWY_INLINE SimdFloat reject_lanes(SimdFloat bounds, SimdMask mask) {
  return hn::Or(bounds, hn::VecFromMask(FloatTag(), mask));  // A true mask has all bits set, which is a NaN.
}

using bounds::HWY_NAMESPACE::get_mask_bits;
HWY_INLINE unsigned get_mask_bits(SimdMask mask) { return get_mask_bits(FloatTag(), mask); }

/// Packs the SIMD masks that `predicate(first_lane)` returns into one bit for each of the `bvh_width` lanes.
template <class Predicate>
HWY_INLINE unsigned collect_lane_mask(const Predicate& predicate) {
  unsigned lane_mask = 0;
  for (unsigned i = 0; i < bvh_width; i += simd_width) lane_mask |= get_mask_bits(predicate(i)) << i;
  return lane_mask;
}

/// Returns a bit mask of the lanes of `leaf` that are not padding.
HWY_INLINE unsigned get_primitive_mask(const PrimitiveLeaf& leaf) {
  return collect_lane_mask([&](unsigned i) HWY_ATTR { return has_primitive(leaf, i); });
}

/// Returns the lane with the least of `values`, among those in `lane_mask`, which must not be 0.
HWY_INLINE unsigned find_min_lane(const Float8& values, unsigned lane_mask) {
  unsigned min_lane = std::countr_zero(lane_mask);
  for_each_bit(lane_mask & (lane_mask - 1),
               [&](unsigned lane) HWY_ATTR { min_lane = values[lane] < values[min_lane] ? lane : min_lane; });
  return min_lane;
}

/// Fills `output` from `compute_values(first_lane)`, and returns a bit mask of the lanes whose value is at
/// most `limit`.
template <class ComputeValues>
HWY_INLINE unsigned collect_lanes_within(float limit, Float8& output, const ComputeValues& compute_values) {
  return collect_lane_mask([&](unsigned i) HWY_ATTR {
    const SimdFloat values = compute_values(i);
    store(values, output, i);
    return hn::Le(values, broadcast(limit));
  });
}

/// Traverses a BVH depth first, taking the children of each node in ascending order of their lower bounds,
/// and calls `visit_leaf(leaf_index)` for each leaf whose bound is at most `limit`.
///
/// `compute_bounds(node_index, first_lane)` returns non-negative lower bounds for a node's children; NaN
/// rejects a child. `visit_leaf` may lower `limit`, and a negative `limit` ends the traversal.
template <class ComputeBounds, class VisitLeaf>
HWY_INLINE void traverse_nearest_first(const BvhNode* nodes, const float& limit,
                                       const ComputeBounds& compute_bounds, const VisitLeaf& visit_leaf) {
  // A child's key is the bit pattern of its bound, with its lane in the low bits. The minimum key selects the
  // next child without a sort, whose branches would be mispredicted.
  const hn::RebindToSigned<FloatTag> int_tag;
  constexpr std::int32_t lane_bits = bvh_width - 1;
  // Marks a lane that is empty or has been visited.
  const auto sentinel_key = hn::Set(int_tag, std::numeric_limits<std::int32_t>::max());
  struct StackEntry {
    HWY_ALIGN std::array<std::int32_t, bvh_width> keys;
    const BvhNode* node;
  };
  std::array<StackEntry, max_bvh_depth + 1> stack;
  std::size_t stack_size = 0;
  for (std::uint32_t child = 0;;) {
    std::array<hn::Vec<decltype(int_tag)>, bvh_width / simd_width> keys;
    const BvhNode* node = nodes;
    const auto find_min_key = [&]() HWY_ATTR {
      auto key = keys[0];
      for (unsigned k = 1; k < keys.size(); ++k) key = hn::Min(key, keys[k]);
      return hn::MinOfLanes(int_tag, key);
    };
    auto next_key = sentinel_key;
    if (is_leaf(child)) {
      visit_leaf(child ^ leaf_bit);
    } else {
      node = nodes + child;
      for (unsigned i = 0; i < bvh_width; i += simd_width) {
        const auto lane = hn::Iota(int_tag, i);
        const auto lane_or_sentinel = hn::IfThenElse(
            hn::Lt(lane, hn::Set(int_tag, std::popcount(node->child_mask))), lane, sentinel_key);
        keys[i / simd_width] = hn::Or(hn::And(hn::BitCast(int_tag, compute_bounds(child, i)),
                                              hn::Sub(sentinel_key, hn::Set(int_tag, lane_bits))),
                                      lane_or_sentinel);
      }
      next_key = find_min_key();
    }
    // Pop nodes until one has a child within the limit.
    const std::int32_t max_key = std::bit_cast<std::int32_t>(limit) | lane_bits;
    while (hn::GetLane(next_key) > max_key) {
      if (stack_size == 0) return;
      node = stack[--stack_size].node;
      for (unsigned i = 0; i < bvh_width; i += simd_width)
        keys[i / simd_width] = hn::LoadU(int_tag, &stack[stack_size].keys[i]);
      next_key = find_min_key();
    }
    child = node->children[hn::GetLane(next_key) & lane_bits];
    // A branchless push: the entry is always written, and kept only if another child is within the limit.
    ORRERY_ASSERT(stack_size < stack.size());
    bool has_pending_children = false;
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const auto remaining_keys =
          hn::IfThenElse(hn::Eq(keys[i / simd_width], next_key), sentinel_key, keys[i / simd_width]);
      hn::StoreU(remaining_keys, int_tag, &stack[stack_size].keys[i]);
      has_pending_children |= !hn::AllTrue(int_tag, hn::Gt(remaining_keys, hn::Set(int_tag, max_key)));
    }
    stack[stack_size].node = node;
    stack_size += has_pending_children ? 1 : 0;
  }
}

/// A conservative slab test of one ray against axis-aligned boxes: it never misses a box that the ray
/// intersects. See Ize, "Robust BVH ray traversal", 2013.
class RaySlabs {
 public:
  /// Every box is inflated by `padding` along each axis. The components of `direction` must be in [-1, 1].
  HWY_INLINE RaySlabs(const glm::dvec3& origin, const glm::dvec3& direction, const glm::dvec3& padding) {
    const glm::vec3 float_origin = origin;
    const glm::vec3 float_direction = direction;
    // The second term covers the error of rounding `origin` and `padding` to floats.
    const glm::vec3 total_padding = padding + 0x1p-21 * (max_abs(origin) + padding);
    const auto initialize_axis = [&](int axis, SimdFloat SimdVec3::* component) HWY_ATTR {
      const SimdFloat axis_direction = broadcast(float_direction[axis]);
      const SimdFloat inverse_direction = hn::CopySignToAbs(
          broadcast(1) / hn::Max(hn::Abs(axis_direction), broadcast(0x1p-100F)), axis_direction);
      near_side_[axis] = std::bit_cast<std::uint32_t>(float_direction[axis]) >> 31U;
      const SimdFloat signed_padding = hn::CopySignToAbs(broadcast(total_padding[axis]), axis_direction);
      near_origin_.*component = broadcast(float_origin[axis]) + signed_padding;
      far_origin_.*component = broadcast(float_origin[axis]) - signed_padding;
      near_inverse_.*component = inverse_direction * broadcast(1 - 0x1p-20F);
      far_inverse_.*component = inverse_direction;
    };
    initialize_axis(0, &SimdVec3::x);
    initialize_axis(1, &SimdVec3::y);
    initialize_axis(2, &SimdVec3::z);
  }

  /// Returns the t at which the ray enters each box, or NaN for a miss. `bounds` has the minimum corners,
  /// then the maximum corners.
  [[nodiscard]] HWY_INLINE SimdFloat compute_entry_t(const std::array<Vec3x8, 2>& bounds,
                                                     unsigned first_lane) const {
    const auto load_planes = [&](unsigned is_far) HWY_ATTR {
      return SimdVec3{load(bounds[near_side_[0] ^ is_far][0], first_lane),
                      load(bounds[near_side_[1] ^ is_far][1], first_lane),
                      load(bounds[near_side_[2] ^ is_far][2], first_lane)};
    };
    const SimdVec3 near_offset = load_planes(0) - near_origin_;
    const SimdVec3 far_offset = load_planes(1) - far_origin_;
    const SimdFloat entry_t =
        hn::Max(hn::Max(near_offset.x * near_inverse_.x, near_offset.y * near_inverse_.y),
                hn::Max(near_offset.z * near_inverse_.z, broadcast(0)));
    const SimdFloat exit_t =
        min(far_offset.x * far_inverse_.x, far_offset.y * far_inverse_.y, far_offset.z * far_inverse_.z);
    return reject_lanes(entry_t, hn::Gt(entry_t, exit_t));
  }

 private:
  // The origin and the reciprocal direction, biased so that near planes are hit early and far planes late.
  SimdVec3 near_origin_;
  SimdVec3 far_origin_;
  SimdVec3 near_inverse_;
  SimdVec3 far_inverse_;
  /// For each axis, 0 if the ray reaches the minimum plane first, or 1 if it reaches the maximum plane first.
  std::array<unsigned, 3> near_side_;
};

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
