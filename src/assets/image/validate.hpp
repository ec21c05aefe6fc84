#pragma once

#include <orrery/assets/image.hpp>

#include "core/format.hpp"

namespace orrery::detail::assets {

/// Throws Error, naming the parameter `name`, unless `image` has a positive size and one element for each
/// pixel.
inline void validate_image(const char* name, const Image& image) {
  if (image.whole()) return;
  throw_error("{} must be a non-empty image with width * height pixels, got {} x {} with {} pixels", name,
              image.width, image.height, image.pixels.size());
}

}  // namespace orrery::detail::assets
