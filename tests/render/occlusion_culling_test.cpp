#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

/// Starts with enough small, detailed objects behind the plane z = 0 for occlusion culling to run.
class OcclusionCullingTest : public RenderFixture {
 protected:
  OcclusionCullingTest() {
    size = {100, 75};
    renderer.settings.detail_error = 0;
    const Geometry knot(make_knot(32, 6), {.levels = false});
    for (std::size_t i = 0; i < knot_count; ++i) {
      scene.add(knot, make_unlit_material({1, 1, 1, i % 10 == 0 ? 0.9 : 1}),
                {glm::dvec3(2, 1.5, 1) * random.in_cube() - glm::dvec3(0, 0, 2), random.rotation(),
                 glm::dvec3(0.2 / knot.bounds().radius)});
    }
  }

  /// Expects that occlusion culling does not change the image, and returns how many objects it removes.
  std::size_t count_occluded() {
    // A new renderer has no earlier frame that would make it skip the pass.
    set_limits({});
    renderer.settings.occlusion_culling = false;
    const Image expected = draw();
    const std::size_t unculled_count = stats.visible;
    renderer.settings.occlusion_culling = true;
    EXPECT_TRUE(draw() == expected);
    return unculled_count - stats.visible;
  }

  static constexpr std::size_t knot_count = 150;
  Random random{5};
  const Material wall = make_unlit_material({0, 0, 0.2, 1});
};

TEST_F(OcclusionCullingTest, WallHidesEverythingBehindIt) {
  scene.add(panel, wall, {.scale = glm::dvec3(9)});
  count_occluded();
  EXPECT_EQ(stats.visible, 1);
  EXPECT_EQ(stats.triangles, 2);
}

TEST_F(OcclusionCullingTest, RandomWallsAndCamerasDoNotChangeImage) {
  std::size_t occluded_count = 0;
  for (int trial = 0; trial < 8; ++trial) {
    const Object walls = scene.add_group();
    for (int i = 0; i < 3; ++i)
      scene.add(cube, wall, {random.in_cube() - glm::dvec3(0, 0, 0.5), random.rotation(), {3, 3, 0.1}},
                walls);
    camera = look_at(glm::dvec3(0, 0, 5) + 2.0 * random.in_cube(), {0, 0, -2});
    camera.orthographic_height = trial % 3 == 0 ? 4 : 0;
    renderer.settings.samples = trial % 4 == 1 ? 4 : 1;
    occluded_count += count_occluded();
    scene.remove(walls);
  }
  EXPECT_GT(occluded_count, knot_count);
}

TEST_F(OcclusionCullingTest, CrackBetweenPixelCentersShowsObjects) {
  renderer.settings.samples = 4;
  // The image has an even width, so x = 0 is between two pixel centres. The crack is 0.8 pixels wide.
  const double half_crack = 0.4 * 2 * 4 * std::tan(camera.field_of_view / 2) / size.y;
  for (const double side : {-1, 1})
    scene.add(panel, wall, {.position = {side * (5 + half_crack), 0, 0}, .scale = glm::dvec3(5)});
  EXPECT_GT(count_occluded(), knot_count / 4);
  EXPECT_TRUE(std::ranges::any_of(rendered.pixels, [](const glm::u8vec4& color) { return color.r > 50; }));
}

TEST_F(OcclusionCullingTest, LargePointBehindEdgeOfWallIsDrawn) {
  scene.add(panel, wall, {.position = {-4, 0, 0}, .scale = glm::dvec3(5)});
  renderer.settings.point_size = 48;
  scene.add(Geometry(Mesh{.positions = {{0.2, 0, -0.1}}, .triangles = {}, .points = {0}}),
            make_unlit_material({0, 1, 0, 1}));
  EXPECT_GT(count_occluded(), 0);
  EXPECT_TRUE(is_near(sample({1.1, 0, 0}), {0, 1, 0}));
}

TEST_F(OcclusionCullingTest, SurfacesThatCanBeSeenThroughDoNotOcclude) {
  const Object object = scene.add(panel, {}, {.scale = glm::dvec3(9)});
  const auto discarding = std::make_shared<const Shader>("void shade(inout Surface surface) { discard; }");
  for (const Material& material : {Material{.color = glm::vec4(0), .alpha = AlphaMode::mask},
                                   make_unlit_material(glm::vec4(0.5F)), Material{.shader = discarding}}) {
    scene.set_material(object, material);
    EXPECT_EQ(count_occluded(), 0);
  }
  // The back of a single-sided wall is not drawn.
  scene.set_material(object, wall);
  scene.set_pose(object, {.rotation = {0, 0, 1, 0}, .scale = glm::dvec3(9)});
  EXPECT_EQ(count_occluded(), 0);
}

}  // namespace
}  // namespace orrery::test
