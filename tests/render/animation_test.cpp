// A model that the device deforms looks like the same pose, deformed on the CPU.
#include "render/render_fixture.hpp"
#include "support/bending_column.hpp"
#include "support/data.hpp"

namespace orrery::test {
namespace {

class DeviceAnimation : public RenderFixture {
 protected:
  struct PosedInstance {
    std::string clip;
    double time;
    Pose pose{};
  };

  DeviceAnimation() {
    camera = look_at({1, 2.5, 5}, {0, 0.8, 0});
    renderer.settings.detail_error = 0;
  }

  /// Replaces the scene with a floor and a light that casts shadows.
  void reset_scene() {
    scene = Scene();
    Pose floor = make_floor_pose(4);
    floor.position.y = -0.6;
    scene.add(panel, {}, floor);
    scene.add(
        Light{.type = Light::Type::directional, .direction = {1, -2, -1}, .intensity = 2, .shadows = true});
  }

  Image draw_animated(const Model& model, std::span<const PosedInstance> instances) {
    reset_scene();
    const Prefab prefab = make_prefab(model);
    for (const auto& [clip, time, pose] : instances) {
      Animator& animator = scene.get_animator(scene.add(prefab, pose));
      animator.play(clip, {.speed = time, .loop = false});
    }
    // The second frame must upload the poses again.
    draw();
    scene.advance_animations(1);
    return draw();
  }

  Image draw_static(const Model& model, std::span<const PosedInstance> instances) {
    reset_scene();
    for (const auto& [clip, time, pose] : instances)
      scene.add(make_prefab(pose_model(model, clip, time)), pose);
    return draw();
  }

  void expect_equal_images(const Model& model, const std::vector<PosedInstance>& instances,
                           double min_psnr = 45) {
    const Image actual = draw_animated(model, instances);
    EXPECT_GT(compute_psnr(actual, draw_static(model, instances)), min_psnr);
    std::vector<PosedInstance> at_start = instances;
    for (PosedInstance& instance : at_start) instance.time = 0;
    EXPECT_LT(compute_psnr(actual, draw_static(model, at_start)), min_psnr - 8);
  }
};

TEST_F(DeviceAnimation, InstancesMatchCpuPoses) {
  expect_equal_images(make_bending_column(), {{"bend", 0.8, {.position = {-0.7, 0, 0}}},
                                              {"bulge", 0.6, {.position = {0.3, 0, -1}}},
                                              {"bend", 0.5, {.position = {1, 0, 0}, .scale = {-1, 0.8, 1}}}});
}

TEST_F(DeviceAnimation, GeneratedNormalsAreMorphed) {
  Model model = make_bending_column();
  Mesh& column = model.bind_meshes[0];
  column.normals.clear();
  column.morph_targets[0].normals.clear();
  for (std::size_t i = 0; i < column.positions.size(); ++i)
    column.morph_targets[0].positions[i] *= 1 + 0.6F * std::sin(6 * column.positions[i].y);
  expect_equal_images(model, {{"bulge", 1}, {"bulge", 0.5, {.position = {-1.5, 0, -1}}}});
}

TEST_F(DeviceAnimation, MirroringJointIsNotInsideOut) {
  const Model model = make_bending_column();
  const Image actual = draw_animated(model, {{{"mirror", 0}}});
  EXPECT_GT(compute_psnr(actual, draw_static(model, {{{"bend", 0}}})), 40);
}

TEST_F(DeviceAnimation, BlendedAndMaskedMaterialsMatch) {
  Model model = make_bending_column();
  model.materials[0].color.a = 0.6F;
  model.materials[0].alpha = AlphaMode::blend;
  model.materials[1].alpha = AlphaMode::mask;
  expect_equal_images(model, {{"bend", 1}, {"bulge", 1, {.position = {-0.5, 0, -1}}}});
}

TEST_F(DeviceAnimation, LodsAreDeformed) {
  const Model model = make_bending_column();
  const std::vector<PosedInstance> instances{{"bend", 1}, {"bulge", 1, {.position = {1, 0, 0}}}};
  const Image expected = draw_animated(model, instances);
  const std::size_t triangle_count = stats.triangles;
  renderer.settings.detail_error = 4;
  EXPECT_GT(compute_psnr(draw_animated(model, instances), expected), 33);
  EXPECT_LT(stats.triangles, triangle_count / 2);
}

TEST_F(DeviceAnimation, VertexCodeRunsAndExtendsBounds) {
  Model model = make_bending_column();
  model.materials[0] = make_unlit_material({0, 1, 0, 1});
  model.materials[0].shader = std::make_shared<const Shader>(
      Shader{.vertex_code = "void displace(inout Vertex vertex) { vertex.position.x -= 10.0; }",
             .max_displacement = 10});
  const Object object = scene.add(make_prefab(model));
  scene.set_hidden(scene.find_node(object, "plinth"), true);
  scene.get_animator(object).play("leap");
  scene.advance_animations(0);
  EXPECT_TRUE(is_near(draw_and_sample({0, 1, 0}), {0, 1, 0}));
}

TEST_F(DeviceAnimation, KnightMatchesCpuPose) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  expect_equal_images(
      read_model(get_data_directory() / "kits/kaykit/Knight.glb", {.appearance = true, .animation = true}),
      {{"Running_A", 0.3}});
}

}  // namespace
}  // namespace orrery::test
