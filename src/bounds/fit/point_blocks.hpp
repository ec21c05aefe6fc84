// The input and output of the fitting methods. Every input is presented as blocks of packed floats, so each
// method is written once for all layouts, scalar types and transforms.
#pragma once

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace orrery::detail::bounds {

/// The number of points in a block.
inline constexpr std::size_t points_per_block = 64;
/// The maximum number of float lanes that a fitting kernel uses on any target.
inline constexpr std::size_t max_lanes = 16;
using PointBlock = std::array<glm::vec3, points_per_block>;
static_assert(sizeof(glm::vec3) == 3 * sizeof(float), "Orrery needs GLM's default, packed vec3");

/// A type-erased, non-owning view of a non-empty point set, which is read one block at a time.
class PointBlocks {
 public:
  /// Fills `output` with the points of `source`, starting at index `first`.
  using CopyFunction = void (*)(const void* source, std::size_t first, std::span<glm::vec3> output);

  /// `source(first, output)` must fill `output` with the points starting at index `first`. If the input is
  /// already an array of packed floats, `packed_points` points to it, which avoids the copy; otherwise it is
  /// null.
  template <class Source>
  PointBlocks(const Source& source, std::size_t size, const float* packed_points)
      : source_(&source),
        copy_points_([](const void* erased_source, std::size_t first, std::span<glm::vec3> output) {
          (*static_cast<const Source*>(erased_source))(first, output);
        }),
        size_(size),
        packed_points_(reinterpret_cast<const glm::vec3*>(packed_points)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t block_count() const { return (size_ + points_per_block - 1) / points_per_block; }
  [[nodiscard]] std::size_t count_points_in_block(std::size_t index) const {
    return std::min(points_per_block, size_ - index * points_per_block);
  }

  /// Returns a full block of points, either in the input itself or copied to `scratch_block`. The last block
  /// is padded with copies of its last point.
  const glm::vec3* get_block(std::size_t index, PointBlock& scratch_block) const {
    ORRERY_ASSERT(index < block_count());
    const std::size_t count = count_points_in_block(index);
    if (packed_points_ != nullptr && count == points_per_block)
      return packed_points_ + index * points_per_block;
    copy_points_(source_, index * points_per_block, {scratch_block.data(), count});
    std::fill(scratch_block.begin() + count, scratch_block.end(), scratch_block[count - 1]);
    return scratch_block.data();
  }

  [[nodiscard]] glm::vec3 front() const {
    if (packed_points_ != nullptr) return *packed_points_;
    glm::vec3 point;
    copy_points_(source_, 0, {&point, 1});
    return point;
  }

 private:
  const void* source_;
  CopyFunction copy_points_;
  std::size_t size_;
  const glm::vec3* packed_points_;
};

/// The result of a fitting method, before outward rounding. `radius` is at least every point's distance from
/// `center` as computed in floats. It is not finite if a point is not, or if a squared distance overflowed.
struct FloatFit {
  glm::vec3 center;
  double radius;
};

// The implementation of each FitMethod, dispatched to the best SIMD target.
FloatFit fit_exact(const PointBlocks& points);
FloatFit fit_bubble(const PointBlocks& points);
FloatFit fit_ritter(const PointBlocks& points);
FloatFit fit_box(const PointBlocks& points);

}  // namespace orrery::detail::bounds
