#include <orrery/scene/sprite_list.hpp>

#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

Image make_solid_image(int side, const glm::u8vec4& color) {
  return {side, side, std::vector(static_cast<std::size_t>(side) * side, color)};
}

class SpriteTest : public RenderFixture {
 protected:
  const Flipbook colors{{make_solid_image(48, {255, 0, 0, 255}), make_solid_image(48, {0, 255, 0, 255}),
                         make_solid_image(48, {0, 0, 255, 255})}};
  const Animation white{Flipbook({make_solid_image(2, glm::u8vec4(255))})};
};

TEST_F(SpriteTest, FramesBlendAndLoopOrClamp) {
  scene.sprites.add(Sprite{.animation = {colors, 1}, .position = {-1, 0, 0}});
  scene.sprites.add(Sprite{.animation = {colors, 1, false}, .position = {1, 0, 0}});
  scene.sprites.add(Sprite{.animation = {colors, 1}, .position = {0, 0, -50}});
  for (const auto& [seconds, looping, once] : {std::tuple(0.0, glm::vec3(1, 0, 0), glm::vec3(1, 0, 0)),
                                               {1.25, {0, 0.75, 0.25}, {0, 0.75, 0.25}},
                                               {1.25, {0.5, 0, 0.5}, {0, 0, 1}},
                                               {1.5, {0, 1, 0}, {0, 0, 1}}}) {
    scene.sprites.advance(seconds);
    draw();
    EXPECT_TRUE(is_near(sample({-1, 0, 0}), looping));
    EXPECT_TRUE(is_near(sample({0, 0, -50}), looping));
    EXPECT_TRUE(is_near(sample({1, 0, 0}), once));
    EXPECT_EQ(stats.draw_calls, 1);
  }
}

TEST_F(SpriteTest, SortsWithBlendedMeshesWithoutFringes) {
  scene.sprites.add(Sprite{.animation = white, .position = {0, 0, 1}, .color = {1, 0, 0, 0.5F}});
  scene.sprites.add(Sprite{.animation = white, .position = {0, 0, -1}, .color = {0, 0, 1, 0.5F}});
  scene.add(panel, {.color = {0, 1, 0, 0.5F}, .alpha = AlphaMode::blend, .unlit = true});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.5F, 0.25F, 0.125F}));
  scene.sprites.add(Sprite{.animation = {.flipbook = white.flipbook, .additive = 1},
                           .position = {0, 0, 2},
                           .color = {0.2F, 0.2F, 0.2F, 1}});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.7F, 0.45F, 0.325F}));

  // White texels beside transparent black ones must leave no dark fringe on a white background.
  scene = {};
  scene.sky.background = glm::vec3(1);
  const Flipbook edged({Image{2, 2, {glm::u8vec4(255), glm::u8vec4(0), glm::u8vec4(0), glm::u8vec4(255)}}});
  for (const double depth : {0, -90})
    scene.sprites.add(Sprite{.animation = {edged}, .position = {0, 0, depth}, .size = {2, 2}});
  EXPECT_TRUE(std::ranges::all_of(draw().pixels, [](const glm::u8vec4& p) { return p.r >= 253; }));
}

TEST_F(SpriteTest, SoftParticlesFadeNearSurfaces) {
  scene.add(panel, {.color = {0, 0, 0, 1}, .unlit = true});
  const Sprites::Handle sprite = scene.sprites.add(Sprite{white});
  for (const int samples : {1, 4}) {
    for (const double height : {0.0, 3.0}) {
      renderer.settings.samples = samples;
      camera.orthographic_height = height;
      for (const double separation : {-0.1, 0.05, 0.2, 1.0}) {
        scene.sprites.move(sprite, {0, 0, separation});
        EXPECT_NEAR(draw_and_sample({}).r, std::clamp(separation / 0.25, 0.0, 1.0), 0.015);
      }
    }
  }
}

TEST_F(SpriteTest, AxisConstraintAndCulling) {
  camera = look_at({4, 4 * std::numbers::sqrt3, 0}, {});
  const auto count_lit_pixels = [&](const std::optional<glm::vec3>& axis) {
    scene.sprites = {};
    scene.sprites.add(Sprite{.animation = {.flipbook = white.flipbook, .axis = axis}, .size = {2, 2}});
    scene.sprites.add(Sprite{.animation = white, .position = {0, 0, 30}});
    return static_cast<double>(
        std::ranges::count_if(draw().pixels, [](const glm::u8vec4& p) { return p.r > 0; }));
  };
  EXPECT_NEAR(count_lit_pixels(glm::vec3(0, 1, 0)) / count_lit_pixels({}), 0.5, 0.04);
  EXPECT_EQ(stats.sprites, 1);
}

TEST_F(SpriteTest, FractionalFramesDoNotBleedOrJitter) {
  for (const int axis : {0, 1}) {
    // Five frames of 12.8 pixels each. Red alternates between frames, and green peaks at the centre of each.
    const Texture sheet = generate_texture(64, [&](glm::vec2 uv) {
      const float bump = std::exp(-std::pow(7 * (glm::fract(5 * uv[axis]) - 0.5F), 2.0F));
      return glm::convertLinearToSRGB(glm::vec4(static_cast<int>(5 * uv[axis]) % 2, bump, 1, 1));
    });
    scene.sprites = {};
    scene.sprites.add(
        Sprite{.animation = {Flipbook::from_sheet(*sheet.image, axis == 0 ? 5 : 1, axis == 0 ? 1 : 5), 1},
               .size = axis == 0 ? glm::vec2(2.5, 20) : glm::vec2(20, 2.5)});
    for (int frame = 0; frame < 5; ++frame, scene.sprites.advance(1)) {
      draw();
      glm::dvec2 sums(0);
      for (int i = 0; i < size[axis]; ++i) {
        const glm::vec3 color = axis == 0 ? pixel(i, 64) : pixel(64, i);
        EXPECT_NEAR(color.r, frame % 2 * color.b, 0.01);
        sums += glm::dvec2(i, 1) * double{color.g};
      }
      EXPECT_NEAR(sums.x / sums.y, 64, 0.5) << "axis " << axis << ", frame " << frame;
    }
  }
}

TEST_F(SpriteTest, ParticlesAreFrameRateIndependentAndExpire) {
  for (const int frames : {1, 37}) {
    const Sprites::Handle emitter = scene.sprites.add(Emitter{.animation = white,
                                                              .position = {-1, 0, 0},
                                                              .burst = 1,
                                                              .lifetime = {2, 2},
                                                              .direction = {1, 0, 0},
                                                              .spread = 0,
                                                              .speed = {2, 2},
                                                              .acceleration = {0, -2, 0},
                                                              .size = {0.1, 0.1}});
    for (int frame = 0; frame < frames; ++frame) scene.sprites.advance(1.0 / frames);
    EXPECT_NEAR(draw_and_sample({1, -1, 0}).r, 0.5, 0.01);
    scene.sprites.advance(1.1);
    EXPECT_ERROR(scene.sprites.remove(emitter), "stale");
  }
  scene.sprites.add(Emitter{.animation = white, .rate = 1000});
  scene.sprites.advance(1e6);
  EXPECT_NEAR(static_cast<double>(scene.sprites.size()), 1000, 1);
  EXPECT_ERROR(scene.sprites.add(Emitter{.animation = white, .rate = 1e9F}),
               "Emitter::burst + rate * lifetime must be at most 10 million particles");
}

TEST_F(SpriteTest, FireIsVisibleOnWhite) {
  scene.sky.background = glm::vec3(1);
  scene.sprites.add(Emitter::fire({}));
  scene.sprites.advance(1);
  const glm::vec3 flame = draw_and_sample({0, 0.3, 0});
  EXPECT_GT(flame.r, 0.9);
  EXPECT_LT(flame.b, 0.5);
}

TEST_F(SpriteTest, RecoversFromTooManyFlipbooks) {
  scene.sprites.add(Sprite{white});
  std::vector<Sprites::Handle> handles(1025);
  for (Sprites::Handle& handle : handles)
    handle =
        scene.sprites.add(Sprite{.animation = {Flipbook({make_solid_image(1, {})})}, .position = {0, 0, 9}});
  EXPECT_ERROR(draw(), "at most 1024 flipbooks, got 1026");
  EXPECT_ERROR(draw(), "at most 1024 flipbooks, got 1026");
  for (const Sprites::Handle handle : handles) scene.sprites.remove(handle);
  EXPECT_TRUE(is_near(draw_and_sample({}), glm::vec3(1)));
}

TEST_F(SpriteTest, UnusedFlipbookIsEvicted) {
  std::optional long_flipbook = Flipbook(std::vector(2000, make_solid_image(1, {})));
  const std::weak_ptr frames = long_flipbook->frames();
  const Sprites::Handle first = scene.sprites.add(Sprite{{*long_flipbook}});
  draw();
  scene.sprites.remove(first);
  scene.sprites.add(Sprite{{Flipbook(std::vector(100, make_solid_image(1, {0, 255, 0, 255})))}});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0, 1, 0}));
  EXPECT_THAT(renderer.take_reductions(), testing::IsEmpty());
  long_flipbook.reset();
  EXPECT_TRUE(frames.expired());
}

TEST_F(SpriteTest, AnimationSlotsAreSharedAndReused) {
  const Sprites::Handle first = scene.sprites.add(Sprite{{colors, 1}});
  scene.sprites.add(Sprite{white});
  scene.sprites.add(Sprite{white});
  scene.sprites.remove(first);
  scene.sprites.add(Sprite{{colors, 2}});
  scene.sprites.add(Sprite{{colors, 1}});
  SpriteList list;
  list.collect(scene.sprites, {});
  std::vector<float> rates;
  for (const SpriteList::Instance& sprite : list.instances())
    rates.push_back(
        list.animations()[static_cast<std::size_t>(sprite.animation)].value_or(white).frames_per_second);
  EXPECT_THAT(rates, testing::UnorderedElementsAre(0, 0, 1, 2));
  EXPECT_EQ(list.animations().size(), 3);
}

TEST_F(SpriteTest, BackdropsScrollBehindGeometry) {
  size = {100, 100};
  const Texture stripe =
      generate_texture(100, [](glm::vec2 uv) { return glm::vec4(std::abs(uv.x - 0.5F) < 0.02F ? 1 : 0); });
  scene.backdrops = {{.texture = stripe, .rate = {0.02, 0}, .color = {1, 0, 0, 1}},
                     {.texture = stripe, .rate = {0.1, 0}, .color = {0, 1, 0, 1}}};
  scene.add(panel, {.color = {0, 0, 1, 1}, .unlit = true}, {.position = {3, 0, 0}});
  camera.position.x = 3;
  draw();
  for (int x = 0; x < 100; ++x)
    EXPECT_TRUE(is_near(pixel(x, 5), {x >= 42 && x < 46 ? 1 : 0, x >= 18 && x < 22 ? 1 : 0, 0})) << x;
  EXPECT_TRUE(is_near(pixel(44, 50), {0, 0, 1}));
}

}  // namespace
}  // namespace orrery::test
