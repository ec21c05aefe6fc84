#include "textures.hpp"

#include <glm/gtc/color_space.hpp>

#include <numbers>

namespace orrery::game {
namespace {

/// Evaluates `shade(uv)` at each texel centre, with `uv` in [0, 1]. Its RGBA result is clamped to [0, 1] and
/// quantised with no colour space conversion.
template <class Shader>
Texture generate_texture(int width, int height, const Shader& shade) {
  Image image{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      image.pixels.emplace_back(
          255.0F * glm::clamp(shade((glm::vec2(x, y) + 0.5F) / glm::vec2(width, height)), 0.0F, 1.0F) + 0.5F);
  }
  return make_texture(std::move(image));
}

glm::vec4 to_opaque_srgb(const glm::vec3& linear) { return {glm::convertLinearToSRGB(linear), 1}; }

/// Returns fractal noise that tiles over the unit square, with `cell_count` lattice cells to a side.
float sample_noise(const glm::vec2& uv, int cell_count, int octave_count = 4, float seed = 0) {
  return fractal_noise({uv * static_cast<float>(cell_count), seed}, octave_count, cell_count);
}

}  // namespace

Material make_masonry_material(const glm::ivec2& block_counts, const glm::vec3& tint) {
  constexpr int texture_size = 256;
  // Each row is offset by half a block from the previous one.
  const auto to_block_coordinates = [&](const glm::vec2& uv) {
    const glm::vec2 scaled = uv * glm::vec2(block_counts);
    return glm::mod(glm::vec2(scaled.x + 0.5F * std::floor(scaled.y), scaled.y), glm::vec2(block_counts));
  };
  const auto get_block_shade = [&](const glm::vec2& uv) {
    return fractal_noise({glm::floor(to_block_coordinates(uv)), 3}, 1);
  };
  const Texture height_map = generate_texture(texture_size, texture_size, [&](const glm::vec2& uv) {
    const glm::vec2 edge_distance =
        (0.5F - glm::abs(glm::fract(to_block_coordinates(uv)) - 0.5F)) / glm::vec2(block_counts) +
        0.03F * (sample_noise(uv, 12) - 0.6F);
    return glm::vec4(glm::smoothstep(0.0F, 0.03F, std::min(edge_distance.x, edge_distance.y)) *
                         (0.62F + 0.2F * get_block_shade(uv)) +
                     0.22F * sample_noise(uv, 10, 5, 1));
  });
  const auto sample_height = [&](const glm::vec2& uv, int dx, int dy) {
    const glm::ivec2 texel =
        (glm::ivec2(uv * float{texture_size}) + glm::ivec2(dx, dy) + texture_size) % texture_size;
    return static_cast<float>(height_map.image->at(texel.x, texel.y).r) / 255;
  };
  const auto compute_color = [&](const glm::vec2& uv) {
    const glm::vec3 stone =
        tint * glm::mix(glm::vec3(0.6F, 0.66F, 0.75F), glm::vec3(1.25F, 1.15F, 1), get_block_shade(uv)) *
        (0.5F + sample_noise(uv, 24, 3, 2));
    return to_opaque_srgb(glm::mix(glm::vec3(0.025F, 0.04F, 0.015F), stone,
                                   glm::smoothstep(0.15F, 0.6F, sample_height(uv, 0, 0))));
  };
  const auto compute_normal = [&](const glm::vec2& uv) {
    return glm::vec4(
        0.5F + 0.5F * glm::normalize(glm::vec3(sample_height(uv, -1, 0) - sample_height(uv, 1, 0),
                                               sample_height(uv, 0, 1) - sample_height(uv, 0, -1), 0.2F)),
        1);
  };
  return {.color = glm::vec4(1),
          .roughness = 0.55F,
          .color_map = generate_texture(texture_size, texture_size, compute_color),
          .normal_map = generate_texture(texture_size, texture_size, compute_normal),
          .height_map = height_map,
          .height_scale = 0.028F};
}

Material make_planks_material() {
  const auto compute_color = [](const glm::vec2& uv) {
    const glm::vec2 edge_distance = glm::abs(glm::fract(uv + 0.5F) - 0.5F) * -1.0F + 0.5F;
    const float border_distance = std::min(edge_distance.x, edge_distance.y);
    const float grain = fractal_noise({uv * glm::vec2(3, 40), 0});
    const bool is_seam = std::abs(border_distance - 0.12F) < 0.012F ||
                         (border_distance > 0.12F && glm::fract(5 * uv.y) < 0.07F);
    return to_opaque_srgb(glm::vec3(0.55F, 0.28F, 0.1F) * (0.55F + 0.9F * grain) *
                          (border_distance < 0.12F ? 0.6F : 1) * (is_seam ? 0.25F : 1));
  };
  return {.color = glm::vec4(1), .roughness = 0.75F, .color_map = generate_texture(128, 128, compute_color)};
}

Material make_marble_material() {
  const auto compute_color = [](const glm::vec2& uv) {
    return to_opaque_srgb(
        glm::mix(glm::vec3(0.01F, 0.3F, 0.75F), glm::vec3(0.95F),
                 glm::smoothstep(-0.1F, 0.9F, std::sin(12.566F * (uv.x + uv.y) + 9 * sample_noise(uv, 3)))));
  };
  return {.color = glm::vec4(1),
          .roughness = 0.15F,
          .emissive = {0, 0.03F, 0.07F},
          .color_map = generate_texture(128, 128, compute_color)};
}

Texture make_mountain_texture(int seed, const glm::vec3& peak_color) {
  return generate_texture(1024, 128, [&](const glm::vec2& uv) {
    const float ridge =
        1.5F * std::abs(sample_noise({uv.x, 0}, 9, 5, static_cast<float>(seed)) - 0.5F) + 0.04F;
    const glm::vec3 color = glm::mix(peak_color, haze_color, glm::smoothstep(0.0F, 0.8F, uv.y));
    return glm::vec4(glm::convertLinearToSRGB(color), (uv.y - ridge) * 128);
  });
}

HdrImage make_sunset_sky() {
  constexpr float pi = std::numbers::pi_v<float>;
  const auto compute_radiance = [](const glm::vec3& direction) {
    if (direction.y < 0) return glm::mix(horizon_color, haze_color, std::min(-12 * direction.y, 1.0F));
    const float sun_distance = glm::distance(direction, glm::normalize(sun_direction));
    const glm::vec3 clear_sky = glm::mix(zenith_color, horizon_color, std::exp(-4.5F * direction.y));
    const glm::vec3 glow = glm::vec3(1, 0.5F, 0.16F) * (1.3F * std::exp(-5 * sun_distance) +
                                                        7 * std::exp(-900 * sun_distance * sun_distance));
    // The clouds lie in a plane, which the offset curves down to the horizon.
    const glm::vec2 cloud_position = glm::vec2(direction.x, direction.z) / (direction.y + 0.08F);
    const float cloud_cover = glm::smoothstep(0.48F, 0.72F, fractal_noise({0.9F * cloud_position, 5}));
    const glm::vec3 cloud_color =
        glm::mix(glm::vec3(0.3F, 0.16F, 0.27F), glm::vec3(1.8F, 0.7F, 0.3F), std::exp(-1.8F * sun_distance));
    return glm::mix(clear_sky, cloud_color, cloud_cover) + glow;
  };
  HdrImage sky{512, 256};
  for (int y = 0; y < sky.height; ++y) {
    const float polar_angle = pi * (static_cast<float>(y) + 0.5F) / static_cast<float>(sky.height);
    for (int x = 0; x < sky.width; ++x) {
      const float azimuth = 2 * pi * (static_cast<float>(x) + 0.5F) / static_cast<float>(sky.width) - pi;
      sky.pixels.push_back(compute_radiance({std::sin(polar_angle) * std::cos(azimuth), std::cos(polar_angle),
                                             std::sin(polar_angle) * std::sin(azimuth)}));
    }
  }
  return sky;
}

}  // namespace orrery::game
