#pragma once

#include <vector>

namespace orrery::detail {

/// Resizes `items` to at least `size` elements. It never shrinks, so a buffer that is reused each frame is
/// neither reallocated nor initialised again.
template <class T>
void grow_to_size(std::vector<T>& items, std::size_t size) {
  if (items.size() < size) items.resize(size);
}

}  // namespace orrery::detail
