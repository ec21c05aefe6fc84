#pragma once

#include <orrery/assets/material.hpp>

#include <algorithm>

namespace orrery::detail::assets {

/// Maps the integer `coordinate` to a texel index in [0, `size`).
inline int wrap_texel_index(double coordinate, int size, Sampler::Wrap wrap) {
  if (wrap != Sampler::Wrap::clamp) {
    const double period = wrap == Sampler::Wrap::mirror ? 2.0 * size : size;
    coordinate = glm::mod(coordinate, period);
    if (coordinate >= size) coordinate = period - 1 - coordinate;
  }
  return static_cast<int>(std::clamp(coordinate, 0.0, size - 1.0));
}

}  // namespace orrery::detail::assets
