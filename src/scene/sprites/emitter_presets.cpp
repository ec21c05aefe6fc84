// The emitter presets and their procedural flipbooks. The constants are tuned for appearance.
#include <orrery/assets/noise.hpp>
#include <orrery/scene/sprites.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

namespace orrery {
namespace {

/// Generates `frame_count` square frames of `side_pixels`. `compute_color(point, time)` returns the linear
/// RGBA colour at a `point` in [-1, 1]^2 and a normalised `time` in [0, 1).
template <class ColorFunction>
Flipbook generate_flipbook(int side_pixels, int frame_count, const ColorFunction& compute_color) {
  std::vector<Image> frames(frame_count, Image{side_pixels, side_pixels});
  for (int frame = 0; frame < frame_count; ++frame) {
    const float time = static_cast<float>(frame) / static_cast<float>(frame_count);
    for (int i = 0; i < side_pixels * side_pixels; ++i) {
      const glm::ivec2 pixel(i % side_pixels, i / side_pixels);
      const glm::vec2 point = (2.0F * glm::vec2(pixel) + 1.0F) / static_cast<float>(side_pixels) - 1.0F;
      const glm::vec4 color = compute_color(point, time);
      frames[frame].pixels.emplace_back(255.0F * glm::convertLinearToSRGB(glm::clamp(color, 0.0F, 1.0F)) +
                                        0.5F);
    }
  }
  return Flipbook(std::move(frames));
}

/// Returns a density in [0, 1]: fractal noise with a radial falloff, which expands and thins with `time`.
float compute_smoke_density(const glm::vec2& point, float time) {
  const float noise = fractal_noise({point * (3.2F - 1.2F * time), 2 * time});
  return glm::clamp(2.4F * noise * (1 - glm::dot(point, point)) - 0.25F - 0.3F * time, 0.0F, 1.0F);
}

/// Grey smoke that is brighter at the top and fades in. The fire preset tints it.
glm::vec4 compute_smoke_color(const glm::vec2& point, float time) {
  const float fade_in = std::min(8 * time + 0.3F, 1.0F);
  return {glm::vec3(0.8F - 0.2F * point.y), compute_smoke_density(point, time) * fade_in};
}

/// Green and blue use higher powers of the heat than red, so the colour cools from yellow to dark red.
glm::vec4 compute_fireball_color(const glm::vec2& point, float time) {
  const float density = compute_smoke_density(point, time);
  const float heat = std::max(1.25F * density * (1 - time) + 0.3F - 0.55F * time, 0.0F);
  return {glm::vec3(1.5F * heat * heat, 0.62F * heat * heat * heat, 0.16F * std::pow(heat, 5.0F)) + 0.015F,
          2.2F * density};
}

/// A white, sheared diamond.
glm::vec4 compute_shard_color(const glm::vec2& point, float /*time*/) {
  return {1, 1, 1, 5 * (0.8F - std::abs(point.x) - 1.8F * std::abs(point.y + 0.2F * point.x))};
}

const Flipbook& get_smoke_flipbook() {
  static const Flipbook flipbook = generate_flipbook(48, 8, compute_smoke_color);
  return flipbook;
}

}  // namespace

Emitter Emitter::explosion(const glm::dvec3& position, float scale) {
  static const Flipbook fireball = generate_flipbook(64, 16, compute_fireball_color);
  return {.animation = {fireball},
          .position = position,
          .burst = 14,
          .lifetime = {0.7F, 1.3F},
          .radius = 0.15F * scale,
          .speed = scale * glm::vec2(0.6F, 2.2F),
          .acceleration = {0, 1.2F * scale, 0},
          .drag = 4,
          .spin = 1,
          .size = scale * glm::vec2(0.5F, 1.2F),
          .color = {3, 3, 3, 1}};
}

Emitter Emitter::fire(const glm::dvec3& position, float scale) {
  // Fully additive flames would saturate to white against a bright background.
  return {.animation = {.flipbook = get_smoke_flipbook(), .additive = 0.65F},
          .position = position,
          .rate = 24,
          .lifetime = {0.45F, 0.8F},
          .radius = 0.15F * scale,
          .spread = 0.3F,
          .speed = scale * glm::vec2(0.5F, 1),
          .acceleration = {0, 2 * scale, 0},
          .spin = 2,
          .size = scale * glm::vec2(1, 0.35F),
          .color = {1.6F, 0.6F, 0.08F, 1},
          .end_color = {1, 0.06F, 0, 0}};
}

Emitter Emitter::smoke(const glm::dvec3& position, float scale) {
  return {.animation = {get_smoke_flipbook()},
          .position = position,
          .rate = 7,
          .lifetime = {2, 3.5F},
          .radius = 0.15F * scale,
          .spread = 0.3F,
          .speed = scale * glm::vec2(0.6F, 1),
          .acceleration = {0.15F * scale, 0.2F * scale, 0},
          .drag = 0.3F,
          .spin = 0.5F,
          .size = scale * glm::vec2(0.6F, 2.2F),
          .color = {0.12F, 0.12F, 0.13F, 0.8F},
          .end_color = {0.35F, 0.35F, 0.38F, 0}};
}

Emitter Emitter::debris(const glm::dvec3& position, float scale) {
  static const Flipbook shard = generate_flipbook(16, 1, compute_shard_color);
  return {.animation = {.flipbook = shard, .softness = 0},
          .position = position,
          .burst = 70,
          .lifetime = {0.6F, 1.4F},
          .radius = 0.1F * scale,
          .spread = 1.3F,
          .speed = std::sqrt(scale) * glm::vec2(2, 7),
          .acceleration = {0, -9.81F, 0},
          .drag = 0.6F,
          .spin = 12,
          .size = scale * glm::vec2(0.07F, 0.04F),
          .color = {4, 1.6F, 0.3F, 1},
          .end_color = {0.1F, 0.02F, 0, 0.6F}};
}

}  // namespace orrery
