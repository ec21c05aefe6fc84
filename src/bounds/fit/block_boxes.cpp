#include "bounds/fit/block_boxes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/fit/block_boxes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t box_lanes = 8;
using BoxTag = hn::CappedTag<float, box_lanes>;

/// The running minimum and maximum of each lane over one block. Three vectors hold a whole number of packed
/// points, so with a step of three vectors each lane always sees the same axis, and each array is itself a
/// list of packed points. One float of padding lets the last point be loaded as four floats.
struct LaneExtremes {
  HWY_ALIGN std::array<float, 3 * box_lanes + 1> min;
  HWY_ALIGN std::array<float, 3 * box_lanes + 1> max;
};

/// Stores the per-lane extremes of `block` in `output`, and returns the per-lane sum of its coordinates. The
/// sum detects a NaN, which a minimum or a maximum may drop.
HWY_INLINE hn::Vec<BoxTag> compute_lane_extremes(const float* block, LaneExtremes& output) {
  const BoxTag d;
  const std::size_t lane_count = hn::Lanes(d);
  auto min_a = hn::LoadU(d, block);
  auto min_b = hn::LoadU(d, block + lane_count);
  auto min_c = hn::LoadU(d, block + 2 * lane_count);
  auto max_a = min_a;
  auto max_b = min_b;
  auto max_c = min_c;
  auto sum = hn::Add(hn::Add(min_a, min_b), min_c);
#pragma GCC unroll 1  // If this is unrolled, GCC spills every load.
  for (std::size_t i = 3 * lane_count; i < 3 * points_per_block; i += 3 * lane_count) {
    const auto a = hn::LoadU(d, block + i);
    const auto b = hn::LoadU(d, block + i + lane_count);
    const auto c = hn::LoadU(d, block + i + 2 * lane_count);
    min_a = hn::Min(min_a, a);
    min_b = hn::Min(min_b, b);
    min_c = hn::Min(min_c, c);
    max_a = hn::Max(max_a, a);
    max_b = hn::Max(max_b, b);
    max_c = hn::Max(max_c, c);
    sum = hn::Add(sum, hn::Add(hn::Add(a, b), c));
  }
  hn::Store(min_a, d, output.min.data());
  hn::Store(max_a, d, output.max.data());
  hn::Store(min_b, d, &output.min[lane_count]);
  hn::Store(max_b, d, &output.max[lane_count]);
  hn::Store(min_c, d, &output.min[2 * lane_count]);
  hn::Store(max_c, d, &output.max[2 * lane_count]);
  output.min[3 * lane_count] = output.max[3 * lane_count] = 0;
  return sum;
}

/// Reduces `extremes` to one box, and writes its minimum and maximum coordinates to `output`, `stride` floats
/// apart.
HWY_INLINE void reduce_to_box(const LaneExtremes& extremes, float* output, std::size_t stride) {
  const hn::CappedTag<float, 4> d;
  HWY_ALIGN std::array<float, 4> box_min;
  HWY_ALIGN std::array<float, 4> box_max;
  for (std::size_t axis = 0; axis < 3; axis += hn::Lanes(d)) {
    auto min = hn::LoadU(d, &extremes.min[axis]);
    auto max = hn::LoadU(d, &extremes.max[axis]);
    for (std::size_t i = 1; i < hn::Lanes(BoxTag()); ++i) {
      min = hn::Min(min, hn::LoadU(d, &extremes.min[3 * i + axis]));
      max = hn::Max(max, hn::LoadU(d, &extremes.max[3 * i + axis]));
    }
    hn::Store(min, d, &box_min[axis]);
    hn::Store(max, d, &box_max[axis]);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    output[axis * stride] = box_min[axis];
    output[(3 + axis) * stride] = box_max[axis];
  }
}

}  // namespace

/// Writes the box of each block to `output`, as six rows of `stride` floats. Returns whether the coordinate
/// sum is finite.
bool compute_block_boxes(const PointBlocks& points, float* output, std::size_t stride) {
  const BoxTag d;
  auto sum = hn::Zero(d);
  PointBlock scratch_block;
  // The reduction makes loads that straddle the stored vectors. Batching it avoids store-forwarding stalls.
  std::array<LaneExtremes, 16> batch;
  for (std::size_t first = 0; first < points.block_count(); first += batch.size()) {
    const std::size_t count = std::min(batch.size(), points.block_count() - first);
    for (std::size_t i = 0; i < count; ++i) {
      sum = hn::Add(sum, compute_lane_extremes(&points.get_block(first + i, scratch_block)->x, batch[i]));
    }
    for (std::size_t i = 0; i < count; ++i) reduce_to_box(batch[i], output + first + i, stride);
  }
  return hn::AllTrue(d, hn::IsFinite(sum));
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::bounds {

HWY_EXPORT(compute_block_boxes);

BlockBoxes::BlockBoxes(const PointBlocks& points)
    : stride_((points.block_count() + max_lanes - 1) / max_lanes * max_lanes),
      data_(new float[6 * stride_]),
      is_finite_(HWY_DYNAMIC_DISPATCH(compute_block_boxes)(points, data_.get(), stride_)) {
  for (float* row = data_.get(); row != data_.get() + 6 * stride_; row += stride_) {
    std::fill(row + points.block_count(), row + stride_, row[points.block_count() - 1]);
  }
}

}  // namespace orrery::detail::bounds
#endif
