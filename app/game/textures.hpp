// The demo's procedural textures and materials.
#pragma once

#include <orrery/scene.hpp>

namespace orrery::game {

/// The linear RGB radiance of the mist in the valley, and of the sky at the horizon and at the zenith.
inline constexpr glm::vec3 haze_color(0.36F, 0.22F, 0.27F);
inline constexpr glm::vec3 horizon_color(0.9F, 0.42F, 0.24F);
inline constexpr glm::vec3 zenith_color(0.05F, 0.12F, 0.4F);
/// The direction toward the sun.
inline constexpr glm::vec3 sun_direction(0.36F, 0.155F, -0.92F);

/// Returns tileable stone blocks in staggered rows, with colour, normal and height maps. `block_counts` is
/// the number of blocks across and down one tile.
Material make_masonry_material(const glm::ivec2& block_counts, const glm::vec3& tint);
/// Returns the wooden face of a crate.
Material make_planks_material();
/// Returns glossy blue and white swirls.
Material make_marble_material();
/// Returns the silhouette of a mountain range on a transparent background. It fades from `peak_color` at the
/// top to `haze_color`.
Texture make_mountain_texture(int seed, const glm::vec3& peak_color);
/// Returns an equirectangular sunset with clouds, whose sun is toward `sun_direction`.
HdrImage make_sunset_sky();

}  // namespace orrery::game
