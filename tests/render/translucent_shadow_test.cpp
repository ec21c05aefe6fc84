// The shadows of blended and transmissive surfaces.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class TranslucentShadowTest : public RenderFixture {
 protected:
  TranslucentShadowTest() {
    size = {33, 33};
    // A shadow texel is wider than a pixel, so a dither pattern would be visible.
    renderer.settings.shadow_size = 64;
    camera.orthographic_height = 0.5;
    scene.add(panel, {.roughness = 1});
  }

  /// Succeeds if a caster with `material`, which is outside the view, passes the fraction `expected` of the
  /// light to every pixel. The scene's light must come from the direction (1, 0, 1).
  testing::AssertionResult check_transmittance(const Material& material, float expected) {
    draw();
    std::vector<float> unshadowed(rendered.pixels.size());
    for (int i = 0; i < size.x * size.y; ++i) unshadowed[i] = pixel(i % size.x, i / size.x).r;
    if (std::ranges::min(unshadowed) < 0.2F) return testing::AssertionFailure() << "the receiver is too dark";
    const Object caster = scene.add(panel, material, {.position = {1.5, 0, 1.5}});
    draw();
    scene.remove(caster);
    for (int i = 0; i < size.x * size.y; ++i) {
      const float actual = pixel(i % size.x, i / size.x).r / unshadowed[i];
      if (std::abs(actual - expected) > 0.03F)
        return testing::AssertionFailure()
               << "got " << actual << " at pixel " << i << ", expected " << expected;
    }
    return testing::AssertionSuccess();
  }

  const Light sun{.direction = {-1, 0, -1}, .intensity = 3};
};

TEST_F(TranslucentShadowTest, BlendedSurfacePassesComplementOfAlpha) {
  scene.add(sun);
  for (const float alpha : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F})
    EXPECT_TRUE(check_transmittance({.color = {1, 1, 1, alpha}, .alpha = AlphaMode::blend}, 1 - alpha));
  EXPECT_TRUE(check_transmittance(
      {.color_map = make_solid_texture({1, 1, 1, 0.25F}), .alpha = AlphaMode::blend}, 0.75F));
  EXPECT_TRUE(check_transmittance({.alpha = AlphaMode::blend, .casts_shadows = false}, 1));
}

TEST_F(TranslucentShadowTest, HardShadowRoundsAlpha) {
  renderer.settings.soft_shadows = false;
  scene.add(sun);
  for (const float alpha : {0.3F, 0.7F})
    EXPECT_TRUE(
        check_transmittance({.color = {1, 1, 1, alpha}, .alpha = AlphaMode::blend}, 1 - std::round(alpha)));
}

TEST_F(TranslucentShadowTest, PointLightPassesComplementOfAlpha) {
  renderer.settings.shadow_size = 1024;
  scene.add(Light{.type = Light::Type::point, .position = {4, 0, 4}, .intensity = 100, .shadows = true});
  EXPECT_TRUE(check_transmittance({.color = {1, 1, 1, 0.75F}, .alpha = AlphaMode::blend}, 0.25F));
}

TEST_F(TranslucentShadowTest, TransmissiveSurfacePassesItsTransmittance) {
  scene.add(sun);
  constexpr glm::vec4 white(1);
  EXPECT_TRUE(check_transmittance({.color = white, .transmission = 1}, 1));
  EXPECT_TRUE(check_transmittance({.color = white, .transmission = 0.05F}, 0));
  EXPECT_TRUE(check_transmittance({.color = {0.5F, 0.5F, 0.5F, 1}, .transmission = 0.5F}, 0.25F));
  EXPECT_TRUE(check_transmittance({.color = white, .metallic = 1, .transmission = 1}, 0));
  EXPECT_TRUE(check_transmittance({.color = white, .unlit = true, .transmission = 1}, 0));
  EXPECT_TRUE(check_transmittance({.color = {1, 1, 1, 0.5F}, .alpha = AlphaMode::blend, .transmission = 0.5F},
                                  0.75F));
  EXPECT_TRUE(check_transmittance(
      {.color = white, .transmission = 1, .transmission_map = make_solid_texture({0.25F, 1, 1, 1})}, 0.25F));
  EXPECT_TRUE(check_transmittance({.color = white,
                                   .transmission = 1,
                                   .thickness = 2,
                                   .attenuation_color = glm::vec3(0.5F),
                                   .attenuation_distance = 1},
                                  0.25F));
}

TEST_F(TranslucentShadowTest, SphereOverlayCastsNoShadow) {
  scene.add(sun);
  draw();
  const float unshadowed = compute_center_mean(16).r;
  show_spheres(scene, std::array{DSphere{{1.5, 0, 1.5}, 0.3}}, glm::vec3(1));
  draw();
  EXPECT_NEAR(compute_center_mean(16).r, unshadowed, 1e-3);
}

}  // namespace
}  // namespace orrery::test
