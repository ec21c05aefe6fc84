// The coverage of cut-outs, at any distance and in shadows.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class CutoutTest : public RenderFixture {
 protected:
  /// The wires cover 10 of every 64 texels in each direction. The holes are black, and the wires white.
  static constexpr float wire_coverage = 1 - (54.0F / 64) * (54.0F / 64);

  CutoutTest() {
    size = {65, 65};
    fence.color_map = generate_texture(
        64, [](glm::vec2 uv) { return glm::vec4(std::min(uv.x, uv.y) < 10.0F / 64 ? 1 : 0); });
  }

  Material fence{.color = glm::vec4(1), .alpha = AlphaMode::mask, .unlit = true};
};

TEST_F(CutoutTest, CoverageIsIndependentOfDistance) {
  const Object object = scene.add(panel);
  camera.orthographic_height = 2;
  for (const int samples : {1, 4}) {
    renderer.settings.samples = samples;
    for (const float repeats : {1.0F, 3.0F, 11.0F, 47.0F, 1000.0F}) {
      fence.color_map.transform = glm::mat3x2(repeats);
      scene.set_material(object, fence);
      draw();
      EXPECT_NEAR(compute_center_mean(32).r, wire_coverage, 0.025) << samples << " " << repeats;
    }
  }
}

TEST_F(CutoutTest, MinifiedAlphaIsStillTestedAgainstCutoff) {
  fence.color_map = generate_texture(4, [](glm::vec2 /*uv*/) { return glm::vec4(1, 1, 1, 0.6F); });
  fence.color_map.transform = glm::mat3x2(500);
  const Object object = scene.add(panel);
  for (const auto& [cutoff, factor, expected] :
       {std::tuple(0.5F, 1.0F, 1), {0.7F, 1.0F, 0}, {0.5F, 0.8F, 0}}) {
    fence.alpha_cutoff = cutoff;
    fence.color.a = factor;
    scene.set_material(object, fence);
    draw();
    EXPECT_EQ(compute_center_mean(8).r, expected);
  }
}

TEST_F(CutoutTest, DistantLayersCoverIndependently) {
  camera.orthographic_height = 2;
  fence.color_map.transform = glm::mat3x2(1000);
  for (const double z : {0, -1, -2}) scene.add(panel, fence, {.position = {0, 0, z}});
  draw();
  EXPECT_NEAR(compute_center_mean(32).r, 1 - std::pow(1 - wire_coverage, 3), 0.05);
}

TEST_F(CutoutTest, MagnifiedEdgeIsAntialiased) {
  camera.orthographic_height = 65;
  renderer.settings.samples = 4;
  fence.color_map = generate_texture(8, [](glm::vec2 uv) { return glm::vec4(1, 1, 1, uv.x); });
  const Object object = scene.add(panel, fence);
  for (const double offset : {-0.5, -0.25, 0.0, 0.25, 0.5}) {
    scene.set_pose(object, {.position = {offset, 0, 0}, .scale = glm::dvec3(16)});
    draw();
    EXPECT_NEAR(pixel(32, 32).r, 0.5 - offset, 0.01);
    EXPECT_EQ(pixel(30, 32).r, 0);
    EXPECT_EQ(pixel(34, 32).r, 1);
  }
}

TEST_F(CutoutTest, ShadowKeepsCoverage) {
  scene.add(Light{.direction = {-1, 0, -1}, .intensity = 3});
  scene.add(panel, {.roughness = 1});
  draw();
  const float unshadowed = compute_center_mean(12).r;
  fence.color_map.transform = glm::mat3x2(1000);
  scene.add(panel, fence, {.position = {2.2, 0, 2.2}});
  draw();
  EXPECT_NEAR(compute_center_mean(12).r / unshadowed, 1 - wire_coverage, 0.03);
}

}  // namespace
}  // namespace orrery::test
