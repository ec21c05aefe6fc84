#pragma once

#include <cstddef>
#include <map>
#include <set>

namespace orrery::detail {

/// Allocates ranges of a caller-owned array by best fit, and merges adjacent free ranges. Each call takes
/// logarithmic time.
class RangeAllocator {
 public:
  explicit RangeAllocator(std::size_t capacity) { release(0, capacity); }

  /// Whether there is a free range of `size` elements.
  [[nodiscard]] bool can_allocate(std::size_t size) const {
    return !free_by_size_.empty() && free_by_size_.rbegin()->first >= size;
  }
  /// Returns the offset of a new range. `size` must be positive, and `can_allocate(size)` must be true.
  std::size_t allocate(std::size_t size);
  /// Frees the range of `size` elements at `offset`.
  void release(std::size_t offset, std::size_t size);

 private:
  using OffsetMap = std::map<std::size_t, std::size_t>;

  void erase(OffsetMap::iterator iterator);

  /// The size of each free range.
  OffsetMap free_by_offset_;
  /// The size and the offset of each free range.
  std::set<std::pair<std::size_t, std::size_t>> free_by_size_;
};

}  // namespace orrery::detail
