#include "core/range_allocator.hpp"

#include "core/assert.hpp"

namespace orrery::detail {

std::size_t RangeAllocator::allocate(std::size_t size) {
  ORRERY_ASSERT(size > 0 && can_allocate(size));
  const auto [free_size, offset] = *free_by_size_.lower_bound({size, 0});
  erase(free_by_offset_.find(offset));
  if (free_size > size) release(offset + size, free_size - size);
  return offset;
}

void RangeAllocator::release(std::size_t offset, std::size_t size) {
  if (const auto next = free_by_offset_.find(offset + size); next != free_by_offset_.end()) {
    size += next->second;
    erase(next);
  }
  if (auto previous = free_by_offset_.lower_bound(offset); previous != free_by_offset_.begin()) {
    if (--previous; previous->first + previous->second == offset) {
      offset = previous->first;
      size += previous->second;
      erase(previous);
    }
  }
  free_by_offset_.emplace(offset, size);
  free_by_size_.emplace(size, offset);
}

void RangeAllocator::erase(OffsetMap::iterator iterator) {
  free_by_size_.erase({iterator->second, iterator->first});
  free_by_offset_.erase(iterator);
}

}  // namespace orrery::detail
