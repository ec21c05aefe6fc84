// Operations across the lanes of eight-lane vectors. Highway includes this once per target.
#if defined(ORRERY_COLLISION_RAY_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_LANES_INL
#undef ORRERY_COLLISION_RAY_LANES_INL
#else
#define ORRERY_COLLISION_RAY_LANES_INL
#endif

#include "collision/query/ray_tests-inl.hpp"

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

static_assert(simd_width == bvh_width);

/// Returns the mask whose lanes are the low eight of `bits`.
HWY_INLINE SimdMask to_mask(std::uint64_t bits) {
  const std::array<std::uint8_t, 8> mask_bytes{static_cast<std::uint8_t>(bits)};
  return hn::LoadMaskBits(FloatTag(), mask_bytes.data());
}

/// Returns the vector whose lane i is lane `lanes[i]` of `values`.
template <class Vector>
HWY_INLINE Vector permute_lanes(Vector values, SimdInt lanes) {
  return hn::TableLookupLanes(values, hn::IndicesFromVec(hn::DFromV<Vector>(), lanes));
}

/// Returns the vector whose lane i is `get_value(i)`. It is faster than a gather instruction on AMD
/// processors.
template <class GetValue>
HWY_INLINE SimdFloat gather_lanes(const GetValue& get_value) {
  const hn::Repartition<double, FloatTag> pair_tag;
  const auto gather_two = [&](unsigned first) HWY_ATTR {
    return hn::BitCast(pair_tag, hn::OddEven(broadcast(get_value(first + 1)), broadcast(get_value(first))));
  };
  const auto gather_four = [&](unsigned first) HWY_ATTR {
    return hn::BitCast(FloatTag(), hn::OddEven(gather_two(first + 2), gather_two(first)));
  };
  return hn::ConcatUpperLower(FloatTag(), gather_four(4), gather_four(0));
}

/// Returns the indices of the lanes that are not in `excluded_mask`, in ascending or descending order.
template <bool IsDescending = false>
HWY_INLINE SimdInt list_other_lanes(unsigned excluded_mask) {
  static constexpr auto table = [] {
    std::array<std::array<std::uint8_t, bvh_width>, 1U << bvh_width> rows{};
    for (unsigned mask = 0; mask < rows.size(); ++mask) {
      unsigned lane_count = 0;
      for (unsigned i = 0; i < bvh_width; ++i) {
        const unsigned lane = IsDescending ? bvh_width - 1 - i : i;
        if ((mask >> lane & 1U) == 0) rows[mask][lane_count++] = lane;
      }
    }
    return rows;
  }();
  return hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<std::uint8_t, IntTag>(), table[excluded_mask].data()));
}

/// Sorts the lanes of each of `vectors` in descending order, with a bitonic network. The steps of the vectors
/// are interleaved to hide their latency.
template <std::size_t N>
HWY_INLINE void sort_descending(std::array<SimdInt, N>& vectors) {
  const IntTag d;
  const auto sort_pairs = [&]() HWY_ATTR {
    for (SimdInt& keys : vectors) {
      const SimdInt other = hn::Reverse2(d, keys);
      keys = hn::OddEven(hn::Min(keys, other), hn::Max(keys, other));
    }
  };
  const auto merge_pairs = [&](SimdInt keys, SimdInt other) HWY_ATTR {
    const hn::Repartition<std::int64_t, IntTag> pair_tag;
    return hn::BitCast(d, hn::OddEven(hn::BitCast(pair_tag, hn::Min(keys, other)),
                                      hn::BitCast(pair_tag, hn::Max(keys, other))));
  };
  sort_pairs();
  for (SimdInt& keys : vectors) keys = merge_pairs(keys, hn::Reverse4(d, keys));
  sort_pairs();
  for (SimdInt& keys : vectors) {
    const SimdInt reversed = hn::Reverse4(d, hn::SwapAdjacentBlocks(keys));
    keys = hn::ConcatUpperLower(d, hn::Min(keys, reversed), hn::Max(keys, reversed));
  }
  for (SimdInt& keys : vectors) keys = merge_pairs(keys, hn::Shuffle1032(keys));
  sort_pairs();
}

/// Returns the sort keys of a node's children. A key is the child's non-negative `entry_bits` with its lane
/// in the low bits, or -1 if it is in `is_miss`.
HWY_INLINE SimdInt make_child_keys(SimdInt entry_bits, hn::Mask<IntTag> is_miss) {
  const IntTag d;
  return hn::Or(hn::Or(hn::AndNot(hn::Set(d, bvh_width - 1), entry_bits), hn::Iota(d, 0)),
                hn::VecFromMask(d, is_miss));
}
HWY_INLINE SimdInt get_key_lanes(SimdInt keys) { return hn::And(keys, hn::Set(IntTag(), bvh_width - 1)); }

/// Two vectors that result from interleaving two others.
struct SimdPair {
  SimdFloat lower;
  SimdFloat upper;
};

/// Interleaves elements of type `Element` from `a` and `b`, within each half of the vectors.
template <class Element>
HWY_INLINE SimdPair interleave(SimdFloat a, SimdFloat b) {
  const hn::Repartition<Element, FloatTag> d;
  return {hn::BitCast(FloatTag(), hn::InterleaveLower(d, hn::BitCast(d, a), hn::BitCast(d, b))),
          hn::BitCast(FloatTag(), hn::InterleaveUpper(d, hn::BitCast(d, a), hn::BitCast(d, b)))};
}

/// Returns the vector whose lane i is the maximum across the lanes of `compute_row(i)`.
template <class ComputeRow>
HWY_INLINE SimdFloat reduce_row_maxima(const ComputeRow& compute_row) {
  const auto reduce_two = [&](unsigned first) HWY_ATTR {
    const SimdPair pair = interleave<float>(compute_row(first), compute_row(first + 1));
    return hn::Max(pair.lower, pair.upper);
  };
  const auto reduce_four = [&](unsigned first) HWY_ATTR {
    const SimdPair pair = interleave<double>(reduce_two(first), reduce_two(first + 2));
    return hn::Max(pair.lower, pair.upper);
  };
  const SimdFloat lower = reduce_four(0);
  const SimdFloat upper = reduce_four(4);
  return hn::Max(hn::ConcatLowerLower(FloatTag(), upper, lower),
                 hn::ConcatUpperUpper(FloatTag(), upper, lower));
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
