#include "buffer_cache.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace orrery::python {
namespace {

constexpr std::size_t max_cached_buffer_size = std::size_t{256} << 20U;

/// The most recently released buffer is first, and an unused element is null. A loop that assigns its result
/// to one variable alternates between two buffers.
std::array<void*, 2> cached_buffers{};

/// Calls madvise with `advice` for the whole huge pages of `buffer`. A failure affects only the speed.
void advise_huge_pages(void* buffer, int advice) {
  constexpr std::size_t page_size = std::size_t{2} << 20U;
  const std::size_t offset = -reinterpret_cast<std::uintptr_t>(buffer) % page_size;
  if (const std::size_t size = ::malloc_usable_size(buffer); size >= offset + page_size)
    ::madvise(static_cast<std::byte*>(buffer) + offset, (size - offset) / page_size * page_size, advice);
}

}  // namespace

void* allocate_buffer(std::size_t size) noexcept {
  for (void*& buffer : cached_buffers) {
    const std::size_t capacity = ::malloc_usable_size(buffer);
    if (buffer != nullptr && capacity >= size && capacity / 2 <= size) return std::exchange(buffer, nullptr);
  }
  void* const buffer = std::malloc(size);
  advise_huge_pages(buffer, MADV_HUGEPAGE);
  return buffer;
}

void release_buffer(void* buffer) noexcept {
  const std::size_t capacity = ::malloc_usable_size(buffer);
  if (capacity >= min_cached_buffer_size && capacity <= max_cached_buffer_size) {
    // The kernel may now reclaim the pages under memory pressure, until they are written again.
    advise_huge_pages(buffer, MADV_FREE);
    // The new buffer displaces the others as far as the first unused element.
    for (void*& cached_buffer : cached_buffers) {
      if (buffer != nullptr) std::swap(buffer, cached_buffer);
    }
  }
  std::free(buffer);
}

}  // namespace orrery::python
