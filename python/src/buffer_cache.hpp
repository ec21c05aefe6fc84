// The memory of large result arrays. malloc returns it to the kernel, which must then zero it for the next
// batch; that costs a quarter as much as computing link poses. These functions keep it for reuse instead, and
// need the GIL.
#pragma once

#include <cstddef>

namespace orrery::python {

/// Smaller arrays use NumPy's allocator.
inline constexpr std::size_t min_cached_buffer_size = std::size_t{4} << 20U;

/// Returns at least `size` uninitialised bytes from malloc or from the cache, or null if there is no memory.
void* allocate_buffer(std::size_t size) noexcept;

/// Caches or frees `buffer`, which is from malloc or `allocate_buffer`.
void release_buffer(void* buffer) noexcept;

}  // namespace orrery::python
