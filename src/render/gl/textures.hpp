#pragma once

#include <orrery/assets/material.hpp>

#include "render/gl/device_capabilities.hpp"
#include "render/gl/gl.hpp"
#include "render/lighting/environment_atlas.hpp"

namespace orrery::detail::render {

/// How a texture's colours are stored.
enum class Encoding : std::uint8_t {
  linear,
  srgb,
  /// sRGB, with colours multiplied by alpha.
  premultiplied,
  /// sRGB, in which invisible texels take the colour of visible ones nearby, so that filtering does not tint
  /// the edges of a cut-out.
  dilated,
  /// Only the red channel, linear.
  red,
};

/// Uploads `image` with mipmaps. A dimension above the texture size limit is downsampled and reported.
gl::Texture upload_image(const Image& image, Encoding encoding, DeviceCapabilities& capabilities);

/// Uploads the result of the test `alpha >= min_alpha` on each texel of `image`. Its mipmaps therefore store
/// the fraction of the texels that pass.
gl::Texture upload_coverage(const Image& image, int min_alpha, DeviceCapabilities& capabilities);

/// An uploaded `EnvironmentAtlas`.
struct DeviceEnvironment {
  gl::Texture texture;
  /// The number of rows in level 0.
  int height;
  float scale;
};

/// Prefilters and uploads `image`. Its resolution is reduced, and that is reported, if the atlas would exceed
/// the texture size limit. Throws Error if `image` is invalid.
DeviceEnvironment upload_environment(const HdrImage& image, DeviceCapabilities& capabilities);

gl::Sampler make_sampler(const Sampler& sampler);

/// Returns the mean of 4096 pixels of `image`, each decoded to linear first if `srgb` is set.
glm::vec4 compute_mean_color(const Image& image, bool srgb);

}  // namespace orrery::detail::render
