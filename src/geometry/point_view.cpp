#include <orrery/geometry/point_view.hpp>

#include "core/format.hpp"

#include <algorithm>

namespace orrery {

void detail::throw_invalid_stride(std::size_t stride, std::size_t point_size) {
  throw_error("stride must be at least {} bytes, got {}", point_size, stride);
}

template <std::floating_point T>
template <class Index>
BasicPointView<T> BasicPointView<T>::with_indices(std::span<const Index> indices,
                                                  const Index* BasicPointView::* indices_member) const {
  if (is_indexed()) throw Error("indexed() requires a point view that is not already indexed");
  Index max_index = 0;
  for (const Index index : indices) max_index = std::max(max_index, index);
  if (!indices.empty() && max_index >= size_)
    detail::throw_error("indices must be in [0, {}), got {}", size_, max_index);
  BasicPointView view = *this;
  view.*indices_member = indices.data();
  view.size_ = indices.size();
  return view;
}

template <std::floating_point T>
BasicPointView<T> BasicPointView<T>::indexed(std::span<const std::uint32_t> indices) const {
  return with_indices(indices, &BasicPointView::indices32_);
}

template <std::floating_point T>
BasicPointView<T> BasicPointView<T>::indexed(std::span<const std::uint16_t> indices) const {
  return with_indices(indices, &BasicPointView::indices16_);
}

template class BasicPointView<float>;
template class BasicPointView<double>;

}  // namespace orrery
