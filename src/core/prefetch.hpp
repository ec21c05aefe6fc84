#pragma once

#include <algorithm>
#include <cstdint>

namespace orrery::detail {

/// Prefetches the cache line `byte_offset` bytes after `base`. The address need not be valid.
inline void prefetch(const void* base, std::size_t byte_offset = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past the end of an array is undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + byte_offset));
  // Without this statement, GCC treats the function as free of side effects and removes its calls.
  asm volatile("");
}

/// Prefetches every cache line of the `byte_count` bytes at `base`, which may have any alignment.
inline void prefetch_range(const void* base, std::size_t byte_count) {
  constexpr std::size_t cache_line_bytes = 64;
  for (std::size_t offset = 0; offset < byte_count + cache_line_bytes - 1; offset += cache_line_bytes)
    prefetch(base, std::min(offset, byte_count - 1));
}

}  // namespace orrery::detail
