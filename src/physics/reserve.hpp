// The growth policy of the arrays that dominate a world's memory.
#pragma once

#include <algorithm>
#include <vector>

namespace orrery::detail::physics {

/// Reserves capacity for `size` elements in `items`. Unlike the vector itself, which would double, it adds
/// only 1/16.
template <class T>
void reserve_with_slack(std::vector<T>& items, std::size_t size) {
  if (size > items.capacity()) items.reserve(size + size / 16 + 8);
}

/// Resizes `items` to at least `size` elements, as `reserve_with_slack` does.
template <class T>
void grow_with_slack(std::vector<T>& items, std::size_t size) {
  if (size <= items.size()) return;
  reserve_with_slack(items, size);
  items.resize(size);
}

/// Appends `item` to `items`, which grows as in `reserve_with_slack`.
template <class T>
void append_with_slack(std::vector<T>& items, const T& item) {
  reserve_with_slack(items, items.size() + 1);
  items.push_back(item);
}

}  // namespace orrery::detail::physics
