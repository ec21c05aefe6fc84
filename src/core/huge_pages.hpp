// Vectors backed by transparent huge pages. Faulting in a large array 4 KiB at a time costs more than filling
// it.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace orrery::detail {

/// Reserves `capacity` elements. If they take at least 4 MiB, requests huge pages where the system supports
/// them.
template <class T>
void reserve_huge_pages(std::vector<T>& items, std::size_t capacity) {
  items.reserve(capacity);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page_bytes = std::size_t{1} << 21U;
  if (const std::size_t bytes = capacity * sizeof(T); bytes >= 2 * page_bytes) {
    const std::size_t alignment_offset = -reinterpret_cast<std::uintptr_t>(items.data()) % page_bytes;
    ::madvise(reinterpret_cast<char*>(items.data()) + alignment_offset,
              (bytes - alignment_offset) / page_bytes * page_bytes, MADV_HUGEPAGE);
  }
#endif
}

/// Returns `std::vector<T>(count, value...)`, allocated with `reserve_huge_pages`.
template <class T, class... Value>
std::vector<T> make_huge_page_vector(std::size_t count, const Value&... value) {
  std::vector<T> items;
  reserve_huge_pages(items, count);
  items.resize(count, value...);
  return items;
}

/// Appends `item`, and grows `items` with `reserve_huge_pages` when it is full.
template <class T>
void push_back_huge_pages(std::vector<T>& items, const T& item) {
  if (items.size() == items.capacity()) [[unlikely]] {
    std::vector<T> grown;
    reserve_huge_pages(grown, 2 * items.size() + 4);
    grown.assign(items.begin(), items.end());
    items = std::move(grown);
  }
  items.push_back(item);
}

}  // namespace orrery::detail
