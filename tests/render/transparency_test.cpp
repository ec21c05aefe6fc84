// The order of blended surfaces and sprites.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

using TransparencyTest = RenderFixture;

TEST_F(TransparencyTest, PaneCoversBallWhoseCenterIsNearer) {
  scene.add(cube, make_unlit_material({0, 0, 1, 0.9F}), {.position = {4, 0, 0}, .scale = {10, 2, 0.01}});
  scene.add(Geometry(make_ball(0.3)), make_unlit_material({1, 0, 0, 0.9F}), {.position = {0, 0, -0.5}});
  camera = look_at({-2, 0, 2}, {0, 0, -0.5});
  for (const int samples : {1, 4}) {
    renderer.settings.samples = samples;
    draw();
    // The mean includes the pixels on the ball's triangle edges.
    EXPECT_TRUE(is_near(compute_center_mean(7), {0.09F, 0, 0.9F}, 0.004F));
  }
  renderer.settings.transparent_layers = 0;
  EXPECT_TRUE(is_near(draw_and_sample({0, 0, -0.5}), {0.9F, 0, 0.09F}));
}

TEST_F(TransparencyTest, IntersectingPanesMatchSortedRayHits) {
  Random random(3);
  size = {33, 33};
  std::vector<std::pair<glm::dvec3, glm::vec4>> panes;
  for (int i = 0; i < 16; ++i) {
    const glm::dquat rotation(0.5 * random.in_cube());
    const glm::vec4 color(0.5 + 0.5 * random.in_cube(), 0.2);
    scene.add(panel, make_unlit_material(color), {.rotation = rotation, .scale = glm::dvec3(5)});
    panes.emplace_back(rotation * glm::dvec3(0, 0, 1), color);
  }
  for (const auto& [samples, orthographic_height] : {std::pair(1, 0.0), {4, 0.0}, {4, 3.0}}) {
    renderer.settings.samples = samples;
    camera.orthographic_height = orthographic_height;
    draw();
    for (int i = 0; i < size.x * size.y; ++i) {
      const glm::ivec2 texel(i % size.x, i / size.x);
      const DRay ray = ray_through(camera, glm::dvec2(texel) + 0.5, size);
      const auto compute_distance = [&](const auto& pane) {
        return -glm::dot(pane.first, ray.origin) / glm::dot(pane.first, ray.direction);
      };
      std::ranges::sort(panes, std::greater(), compute_distance);
      // Along the line where two panes intersect, either order is right.
      if (std::ranges::adjacent_find(panes, [&](const auto& a, const auto& b) {
            return compute_distance(a) - compute_distance(b) < 1e-3;
          }) != panes.end())
        continue;
      glm::vec3 expected(0);
      for (const auto& [normal, color] : panes) expected = glm::mix(expected, glm::vec3(color), color.a);
      ASSERT_TRUE(is_near(pixel(texel.x, texel.y), expected)) << samples << ": " << texel.x << " " << texel.y;
    }
  }
}

TEST_F(TransparencyTest, PeelingEndsWhenRemainderIsHidden) {
  // One mesh has every pane, from the front to the back, so only peeling can order them.
  const auto draw_panes = [&](int pane_count) {
    Mesh panes;
    for (int i = 0; i < pane_count; ++i) {
      const Mesh square = make_square();
      for (const glm::uvec3& triangle : square.triangles) panes.triangles.push_back(triangle + 4U * i);
      for (const glm::vec3& position : square.positions) {
        panes.positions.push_back(position - glm::vec3(0, 0, 0.01F * i));
        // Five faint black panes precede a black one that passes 1%, a green one and the red ones.
        panes.colors.emplace_back(i > 6, i == 6, 0, i < 5 ? 0.01F : 0.99F);
      }
    }
    const Object object =
        scene.add(Geometry(panes, {.levels = false}), make_unlit_material({1, 1, 1, 0.9999F}));
    EXPECT_TRUE(is_near(draw_and_sample({}), {0, std::pow(0.99, 6) * 0.01, 0}, 5e-4F));
    scene.remove(object);
  };
  size = {33, 33};
  static int layer_count = 0;
  static PFNGLBEGINQUERYPROC begin_query = nullptr;
  draw_panes(8);
  begin_query = glBeginQuery;
  const ScopedStub stub(glBeginQuery, [](GLenum target, GLuint query) {
    ++layer_count;
    begin_query(target, query);
  });
  layer_count = 0;
  draw_panes(100);
  EXPECT_LE(layer_count, 10);
}

TEST_F(TransparencyTest, EverySurfaceIsBlendedOnceBeyondLayerCount) {
  renderer.settings.transparent_layers = 4;
  for (int i = 0; i < 9; ++i)
    scene.add(panel, make_unlit_material({1, 1, 1, 0.1F}), {.position = {0, 0, 0.1 * std::max(i, 1)}});
  EXPECT_NEAR(draw_and_sample({}).r, 1 - std::pow(0.9, 9), 0.01);
  set_limits({.texture_units = 3});
  EXPECT_NEAR(draw_and_sample({}).r, 1 - std::pow(0.9, 9), 0.01);
  EXPECT_THAT(renderer.take_reductions(),
              testing::Contains(HasSubstr("sorted transparent surfaces by object")));
}

TEST_F(TransparencyTest, SpriteCrossesPane) {
  scene.add(panel, make_unlit_material({0, 0, 1, 0.8F}), {.rotation = glm::dquat(glm::dvec3(0, 0.7, 0))});
  scene.sprites.add(Sprite{
      .animation = {Flipbook({Image{1, 1, {glm::u8vec4(255)}}})}, .size = {2, 2}, .color = {1, 0, 0, 0.8F}});
  draw();
  EXPECT_TRUE(is_near(sample({0.3, 0, 0}), {0.8F, 0, 0.16F}));
  EXPECT_TRUE(is_near(sample({-0.3, 0, 0}), {0.16F, 0, 0.8F}));
}

}  // namespace
}  // namespace orrery::test
