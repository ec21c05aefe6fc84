#pragma once

#include <orrery/assets/image.hpp>

#include <glm/vec2.hpp>

namespace orrery::detail::assets {

/// Resamples the rectangle from `min_corner` to `max_corner`, in texels, of the sRGB `image` to `size`
/// pixels. The box filter averages in linear space, weighted by alpha, and reads no texel that is partly
/// outside the rectangle. With `premultiply`, the result has premultiplied alpha.
Image resample(const Image& image, const glm::dvec2& min_corner, const glm::dvec2& max_corner,
               const glm::ivec2& size, bool premultiply);

}  // namespace orrery::detail::assets
