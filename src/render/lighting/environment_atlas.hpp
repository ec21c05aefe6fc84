// Prefilters an environment image for the split-sum approximation of Karis, "Real shading in Unreal Engine
// 4", 2013. No function here needs an OpenGL context.
//
// The atlas stacks equirectangular levels from the top. With `height` rows in level 0, level k starts at row
// 2 * (height - (height >> k)) + k. It has h = max(height >> k, 16) intervals from pole to pole, and 2 * h
// columns and a copy of the first. Level 0 is the image itself, in h rows. The others have h + 1 rows, the
// first and last of which are the poles, and are convolved with the GGX lobe of roughness 2^((k - last)
// / 1.5). The last level is therefore also the cosine-weighted mean. The final 32 rows are the table of lobe
// integrals.
#pragma once

#include <orrery/assets/hdr_image.hpp>

#include <glm/vec2.hpp>

#include <bit>
#include <memory>

namespace orrery::detail::render {

inline constexpr int min_environment_height = 16;
inline constexpr int max_environment_height = 1024;

struct EnvironmentAtlas {
  HdrImage image;
  /// The factor from the levels' texels to radiance, which keeps them within the range of half floats.
  float scale = 1;
};

/// Returns the index of the last level, if level 0 has `height` rows.
constexpr int get_last_environment_level(int height) {
  return std::bit_width(static_cast<unsigned>(height)) - 4;
}

/// Returns the size of the atlas, if level 0 has `height` rows.
glm::ivec2 get_atlas_size(int height);

/// Returns the atlas of `image`. `height` must be a power of 2 between the two limits. The cost is linear in
/// the atlas's area. Throws Error if `image` is empty or has a pixel that is negative or not finite.
EnvironmentAtlas make_environment_atlas(const HdrImage& image, int height);

/// Returns an image of the weights of `Sky::zenith`, `Sky::horizon` and `Sky::ground` in each direction.
const std::shared_ptr<const HdrImage>& get_gradient_weights();

}  // namespace orrery::detail::render
