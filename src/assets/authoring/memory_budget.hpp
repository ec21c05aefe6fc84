#pragma once

#include "core/format.hpp"

#include <algorithm>

namespace orrery::detail::assets {

/// Returns the number of bytes that reading a COLLADA or FBX file of `file_size` bytes may allocate.
constexpr std::size_t get_memory_limit(std::size_t file_size) { return 250'000'000 + 500 * file_size; }

/// Limits the data that a file expands to through compression, instancing and resampling. Bytes are never
/// returned to the budget, so it limits the reading time too.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t file_size) : limit_(get_memory_limit(file_size)), remaining_(limit_) {}

  /// Accounts for `count` elements of `element_size` bytes. Throws Error if they exceed the limit.
  void consume(std::size_t count, std::size_t element_size) {
    if (count > remaining_ / std::max<std::size_t>(element_size, 1))
      throw_error("the file expands to more than {} MB, the limit for its size", limit_ / 1'000'000);
    remaining_ -= count * element_size;
  }

 private:
  std::size_t limit_;
  std::size_t remaining_;
};

}  // namespace orrery::detail::assets
