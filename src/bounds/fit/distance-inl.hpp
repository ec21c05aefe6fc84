// SIMD squared distances from one centre, and farthest-point searches. Highway includes this once for each
// target.
#if defined(ORRERY_BOUNDS_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_BOUNDS_DISTANCE_INL
#undef ORRERY_BOUNDS_DISTANCE_INL
#else
#define ORRERY_BOUNDS_DISTANCE_INL
#endif

#include "bounds/fit/point_blocks.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, max_lanes>;
// Deinterleaving wider vectors needs shuffles across 128-bit blocks, which cost more than the width saves.
using PackedTag = hn::CappedTag<float, 4>;

/// Returns the squared distances from `center`, reinterpreted as unsigned integers. That preserves their
/// order and ranks a NaN above every number, whereas a floating-point maximum would drop it, so validating
/// the input costs nothing.
template <class FloatVector>
HWY_INLINE auto compute_distance_squared(FloatVector x, FloatVector y, FloatVector z,
                                         const glm::vec3& center) {
  const hn::DFromV<FloatVector> d;
  x = hn::Sub(x, hn::Set(d, center.x));
  y = hn::Sub(y, hn::Set(d, center.y));
  z = hn::Sub(z, hn::Set(d, center.z));
  return hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z))));
}

/// Returns the squared distances from `center` of one PackedTag vector of `points`, as unsigned integers.
HWY_INLINE auto compute_distance_squared(const glm::vec3* points, const glm::vec3& center) {
  hn::Vec<PackedTag> x, y, z;
  hn::LoadInterleaved3(PackedTag(), &points->x, x, y, z);
  return compute_distance_squared(x, y, z, center);
}

/// Returns the largest lane of `distance_bits` as a float, with a NaN replaced by infinity.
template <class UintVector>
HWY_INLINE float reduce_max_distance(UintVector distance_bits) {
  const std::uint32_t bits = hn::GetLane(hn::MaxOfLanes(hn::DFromV<UintVector>(), distance_bits));
  return std::bit_cast<float>(std::min(bits, std::bit_cast<std::uint32_t>(infinity<float>)));
}

/// Returns the largest squared distance from `center` to a point of `block`, or infinity if one is NaN.
HWY_INLINE float compute_block_max_distance_squared(const glm::vec3* block, const glm::vec3& center) {
  auto max_bits = compute_distance_squared(block, center);
  for (std::size_t i = hn::Lanes(PackedTag()); i < points_per_block; i += hn::Lanes(PackedTag())) {
    max_bits = hn::Max(max_bits, compute_distance_squared(block + i, center));
  }
  return reduce_max_distance(max_bits);
}

struct FarthestPoint {
  std::size_t index;
  float distance_squared;
};

/// Returns the farthest of `count` points. `distances(i)` must return one vector of squared distances, as
/// unsigned integers, starting at point i. The last vector is read in full, so the caller must pad it.
template <class Distances>
HWY_INLINE FarthestPoint find_farthest(std::size_t count, const Distances& distances) {
  const hn::DFromV<decltype(distances(0))> d;
  const hn::RebindToSigned<decltype(d)> signed_tag;
  auto max_bits = hn::Zero(d);
  auto index = hn::Iota(d, 0);
  auto farthest_indices = index;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto next_bits = distances(i);
    const auto is_farther = hn::Gt(hn::BitCast(signed_tag, next_bits), hn::BitCast(signed_tag, max_bits));
    farthest_indices = hn::Max(farthest_indices, hn::IfThenElseZero(hn::RebindMask(d, is_farther), index));
    max_bits = hn::Max(max_bits, next_bits);
    index = hn::Add(index, hn::Set(d, hn::Lanes(d)));
  }
  HWY_ALIGN std::array<std::uint32_t, max_lanes> lane_indices;
  hn::Store(farthest_indices, d, lane_indices.data());
  return {lane_indices[hn::FindKnownFirstTrue(d, hn::Eq(max_bits, hn::MaxOfLanes(d, max_bits)))],
          reduce_max_distance(max_bits)};
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
