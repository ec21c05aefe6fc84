#pragma once

#include "bounds/fit/point_blocks.hpp"

#include <memory>

namespace orrery::detail::bounds {

/// The axis-aligned bounding box of each block of points, as a structure of arrays. Computing them is the
/// cheapest pass over the input: minimum and maximum work directly on interleaved coordinates, whereas a
/// distance must deinterleave them.
class BlockBoxes {
 public:
  explicit BlockBoxes(const PointBlocks& points);

  /// False if a coordinate is infinite or NaN, or if the sum of the coordinates overflows.
  [[nodiscard]] bool is_finite() const { return is_finite_; }

  /// Returns every box's minimum on `axis`, padded to a multiple of `max_lanes` with copies of the last.
  [[nodiscard]] const float* get_minima(int axis) const { return &data_[axis * stride_]; }
  /// Returns every box's maximum on `axis`, padded to a multiple of `max_lanes` with copies of the last.
  [[nodiscard]] const float* get_maxima(int axis) const { return get_minima(3 + axis); }

 private:
  std::size_t stride_;
  std::unique_ptr<float[]> data_;  // NOLINT(*-avoid-c-arrays): unlike a vector, it is not zero-filled
  bool is_finite_;
};

}  // namespace orrery::detail::bounds
