// Depth precision, points, lines and debug lines.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class PrimitiveTest : public RenderFixture {
 protected:
  PrimitiveTest() {
    size = {65, 65};
    camera = look_at({0, 0, 40}, {});
    camera.orthographic_height = 65;
  }
};

TEST_F(PrimitiveTest, DistantSurfacesDoNotFight) {
  // The small cube near the camera rules out a distant near plane.
  const Object root = scene.add_group();
  const Object near_cube = scene.add(cube, make_unlit_material(glm::vec4(1)));
  scene.add(cube, make_unlit_material({1, 0, 0, 1}), {.position = {0, 0, 0.05}, .scale = {125, 125, 0.1}},
            root);
  scene.add(cube, make_unlit_material({0, 0, 1, 1}), {.position = {0, 0, -0.5}, .scale = {250, 250, 1}},
            root);
  for (const auto& [samples, scale] : {std::pair(1, 1.0), {4, 1.0}, {1, 200.0}}) {
    renderer.settings.samples = samples;
    scene.set_pose(root, {.scale = glm::dvec3(scale)});
    camera = look_at(scale * glm::dvec3(150, 0, 500), {});
    scene.set_pose(near_cube,
                   {.position = camera.position + glm::dvec3(0, -0.4, -1), .scale = glm::dvec3(0.1)});
    draw();
    EXPECT_TRUE(is_near(compute_center_mean(6), {1, 0, 0}, 0)) << samples << " " << scale;
  }
}

TEST_F(PrimitiveTest, PointsAndLinesAreDrawnUnlitWithoutNormals) {
  Mesh mesh{.positions = {{-20, 10, 0}, {20, 10, 0}, {0, -10, 0}, {25, -10, 0}},
            .triangles = {},
            .lines = {{0, 1}},
            .points = {2}};
  scene.add(Geometry(mesh), {.color = {0, 1, 0, 1}});
  scene.add(Light{});
  draw();
  EXPECT_NEAR(65 * 65 * compute_center_mean(32).g, 40 + 3 * 3, 1.1);
  EXPECT_TRUE(is_near(sample({7, 10, 0}), {0, 1, 0}));
  EXPECT_TRUE(is_near(sample({1, -11, 0}), {0, 1, 0}));
  EXPECT_EQ(stats.triangles, 0);
  EXPECT_FALSE(scene.pick({{0, 10, 5}, {0, 0, -1}}));

  scene = {};
  scene.sky = make_uniform_sky(0);
  mesh.normals.assign(4, {0, 0, 1});
  scene.add(Geometry(mesh), {.color = glm::vec4(1), .specular = 0});
  scene.add(Light{.direction = {0, 0, -1}, .intensity = static_cast<float>(pi / 2), .shadows = false});
  EXPECT_TRUE(is_near(draw_and_sample({7, 10, 0}), glm::vec3(0.5F)));
}

TEST_F(PrimitiveTest, LinesOfMeshShowOverItsTriangles) {
  Mesh mesh = make_square();
  mesh.normals.clear();
  mesh.lines = {{0, 2}};
  scene.add(Geometry(mesh), {.color = {1, 0, 0, 1}}, {.scale = glm::dvec3(20)});
  EXPECT_EQ(draw_and_sample({5, 5, 0}).r, 1);
  EXPECT_EQ(sample({5, -5, 0}).r, 0);
  EXPECT_EQ(stats.triangles, 2);
}

TEST_F(PrimitiveTest, DebugLinesAreFaintWhereHidden) {
  const glm::dvec3 origin(1e7, 0, 0);
  camera.position += origin;
  scene.add(panel, make_unlit_material({0, 0, 0, 1}), {.position = origin, .scale = glm::dvec3(10)});
  scene.debug_lines = {{origin + glm::dvec3(-30, 0, -9), origin + glm::dvec3(30, 0, -9), {1, 0, 0, 1}},
                       {origin + glm::dvec3(-30, 5, 0), origin + glm::dvec3(30, 5, 0), {0, 1, 0, 0.5F}}};
  draw();
  EXPECT_TRUE(is_near(pixel(12, 32), {1, 0, 0}));
  EXPECT_TRUE(is_near(pixel(32, 32), {0.15F, 0, 0}));
  EXPECT_TRUE(is_near(pixel(32, 27), {0, 0.5F, 0}));
  EXPECT_TRUE(is_near(pixel(32, 30), glm::vec3(0)));
  scene.debug_lines[0].end.y = NAN;
  EXPECT_ERROR(draw(), "DebugLine::end must be finite");
}

}  // namespace
}  // namespace orrery::test
