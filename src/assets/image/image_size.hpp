#pragma once

#include <glm/vec2.hpp>

#include <string_view>

namespace orrery::detail::assets {

/// Returns the width and height in the header of the encoded image `bytes`. Throws Error if the format is not
/// supported, the header is malformed, or a side exceeds `Image::max_side`.
glm::ivec2 read_image_size(std::string_view bytes);

}  // namespace orrery::detail::assets
