#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

using VisibilityTest = RenderFixture;

TEST_F(VisibilityTest, CullingDoesNotChangeImage) {
  Random random(1);
  const std::array meshes{cube, panel, Geometry(make_knot(32, 6))};
  scene.sky = {};
  std::vector<Object> objects;
  while (objects.size() < 1300) {
    const Material material{.color = {0.2F * static_cast<float>(random.index(5)), 0.5F, 0.5F, 0.6F},
                            .alpha = random.index(8) == 0 ? AlphaMode::blend : AlphaMode::opaque};
    const bool child = objects.size() % 5 == 4;
    objects.push_back(scene.add(meshes[random.index(3)], material,
                                {(child ? 3.0 : 40.0) * random.in_cube(), random.rotation(),
                                 random.log_uniform(0.2, 2) * random.in_cube()},
                                child ? objects.back() : Object()));
  }
  scene.add(Light{.direction = {1, -0.4, 0.2}});
  scene.add(Light{.type = Light::Type::point, .intensity = 300, .range = 25, .shadows = true});
  renderer.settings.shadow_size = 256;
  for (int trial = 0; trial < 12; ++trial) {
    camera = {30.0 * random.in_cube(),
              random.rotation(),
              random.uniform(0.2, 2),
              trial % 4 == 0 ? 20.0 : 0,
              0.3,
              trial % 2 == 0 ? 45 : INFINITY};
    scene.set_pose(objects[random.index(objects.size())], {.position = 30.0 * random.in_cube()});
    renderer.settings.culling = false;
    const Image unculled = draw();
    ASSERT_EQ(stats.visible, objects.size());
    renderer.settings.culling = true;
    EXPECT_TRUE(draw() == unculled) << trial;
    EXPECT_LT(stats.visible, objects.size() * 3 / 4);
  }
}

TEST_F(VisibilityTest, ShadowCasterCullingIsConservative) {
  Random random(4);
  scene.add(panel, {}, make_floor_pose(12));
  for (int i = 0; i < 1500; ++i)
    scene.add(cube, {},
              {glm::dvec3(12, 3, 12) * random.in_cube() + glm::dvec3(0, 3, 0), random.rotation(),
               glm::dvec3(0.25)});
  const Object light = scene.add(Light{});
  size = {64, 40};
  for (int trial = 0; trial < 24; ++trial) {
    scene.set_light(light, {.direction = random.direction() - glm::dvec3(0, 1.1, 0)});
    camera =
        look_at(4.0 * random.in_cube() + glm::dvec3(0, 5, 0), 3.0 * random.in_cube() - glm::dvec3(0, 3, 0));
    camera.orthographic_height = trial % 4 == 0 ? 4 : 0;
    renderer.settings = {.samples = 1, .culling = false, .shadow_size = 64, .cascades = 1 + trial % 3};
    // With small texels, the LOD error dominates the offset of the shadow lookup.
    if (trial % 2 == 1) {
      renderer.settings.shadow_size = 512;
      renderer.settings.detail_error = 8;
    }
    const Image unculled = draw();
    renderer.settings.culling = true;
    EXPECT_TRUE(draw() == unculled) << trial;
  }
}

TEST_F(VisibilityTest, CasterWithOffscreenShadowIsCulled) {
  scene.add(panel, {.casts_shadows = false}, {.scale = glm::dvec3(10)});
  scene.add(cube, {}, {.position = {5, 0, 2}});
  renderer.settings.cascades = 1;
  const Object light = scene.add(Light{.direction = {-5, 0, -2}});
  draw();
  EXPECT_EQ(stats.shadow_draw_calls, 1);
  EXPECT_EQ(sample({}).r, 0);
  scene.set_light(light, {.direction = {1, 0, -2}});
  draw();
  EXPECT_EQ(stats.shadow_draw_calls, 0);
}

TEST_F(VisibilityTest, LargeObjectsAtFrustumEdgeAreDrawn) {
  const Material white{.color = glm::vec4(1), .unlit = true};
  const Object object = scene.add(panel, white, {.position = {101.5, 0, 0}, .scale = glm::dvec3(100)});
  draw();
  EXPECT_EQ(sample({1.6, 0, 0}).r, 1);
  EXPECT_EQ(sample({1.4, 0, 0}).r, 0);
  // Under this shear, a vertex is farther from the centre than the longest matrix column implies.
  scene.set_transform(object, {{100, 5, 0, 0}, {100, -5, 0, 0}, {0, 0, -1, 0}, {200.5, 0, 0, 1}});
  scene.set_material(object, {.color = glm::vec4(1), .double_sided = true, .unlit = true});
  EXPECT_EQ(draw_and_sample({1.6, 0, 0}).r, 1);
}

TEST_F(VisibilityTest, InvariantUnderTranslationAndScale) {
  const auto draw_at = [&](const glm::dvec3& origin, double scale) {
    scene = {};
    const Object root = scene.add_group({.position = origin, .scale = glm::dvec3(scale)});
    scene.add(panel, {}, make_floor_pose(2), root);
    scene.add(cube, {}, {{0, 1, 0}, {1, 0.2, 0.4, 0}}, root);
    scene.add(Light{.direction = {1, -2, 0.5}, .intensity = 1});
    scene.add(Light{.type = Light::Type::point,
                    .position = {1, 2.5, 1},
                    .intensity = static_cast<float>(5 * scale * scale),
                    .shadows = true},
              root);
    camera = frame({origin, 2 * scale}, 1);
    return draw();
  };
  renderer.settings.shadow_size = 2048;
  const Image expected = draw_at({}, 1);
  EXPECT_GT(compute_psnr(draw_at({6.4e6, -3e6, 1e6}, 1), expected), 38);
  EXPECT_GT(compute_psnr(draw_at({}, 1e-5), expected), 38);
  EXPECT_GT(compute_psnr(draw_at({}, 1e8), expected), 38);
}

TEST_F(VisibilityTest, InvariantAtScalesWhoseSquareExceedsFloatRange) {
  const Material parallax_material{
      .roughness = 0.4F,
      .color_map = generate_texture(32, [](glm::vec2 uv) { return glm::vec4(glm::fract(4.0F * uv), 1, 1); }),
      .normal_map = make_normal_map({0.3F, 0, 1}),
      .height_map = make_solid_texture(glm::vec4(0.2F))};
  const auto draw_at = [&](float mesh_size, double scale) {
    const auto make_scaled_geometry = [&](Mesh mesh) {
      for (glm::vec3& position : mesh.positions) position *= mesh_size;
      return Geometry(std::move(mesh));
    };
    scene = {};
    const Object root = scene.add_group({.scale = glm::dvec3(scale)});
    scene.add(make_scaled_geometry(make_square()), parallax_material, make_floor_pose(2), root);
    scene.add(make_scaled_geometry(make_box({1, 1, 1})), {}, {{0, mesh_size, 0}, {1, 0.2, 0.4, 0}}, root);
    scene.add(Light{.direction = {1, -2, 0.5}, .intensity = 2});
    camera = frame({{}, 2 * scale * mesh_size}, 1);
    return draw();
  };
  renderer.settings.shadow_size = 2048;
  const Image expected = draw_at(1, 1);
  for (const float factor : {1e20F, 1e-22F}) {
    EXPECT_GT(compute_psnr(draw_at(factor, 1), expected), 38) << factor;
    EXPECT_GT(compute_psnr(draw_at(1, factor), expected), 38) << factor;
  }
}

TEST_F(VisibilityTest, InvariantUnderLargeVertexOffset) {
  const auto draw_at = [&](const glm::vec3& origin) {
    Model model;
    model.meshes = {make_box({1, 1, 1})};
    model.instances.emplace_back();
    for (glm::vec3& position : model.meshes[0].positions) position += origin;
    scene = {};
    scene.add(make_prefab(model));
    scene.add(Light{.direction = {-1, -2, -1.5}, .intensity = 1});
    camera = frame({origin, 2}, 1);
    return draw();
  };
  const Image expected = draw_at({});
  EXPECT_GT(compute_psnr(draw_at({5e5, 0, -5e6}), expected), 38);
}

TEST_F(VisibilityTest, DeferredShadingMatchesForward) {
  Random random(2);
  const Geometry knot(make_knot(64, 8));
  const std::array<Material, 6> materials{{{.color = {0.8F, 0.2F, 0.1F, 1}, .roughness = 0.3F},
                                           {.metallic = 1, .roughness = 0.5F},
                                           {.emissive = {0, 0.3F, 0}},
                                           {.double_sided = true},
                                           {.color = {0, 0, 1, 1}, .unlit = true},
                                           {.color = {1, 1, 0, 0.5F}, .alpha = AlphaMode::blend}}};
  for (int i = 0; i < 36; ++i)
    scene.add(i % 12 == 3 ? panel : knot, materials[i % 6],
              {1.5 * random.in_cube(), random.rotation(), glm::dvec3(i % 5 == 0 ? -0.3 : 0.3)});
  scene.sky = {};
  renderer.settings.detail_error = 0;
  const auto expect_deferred_matches_forward = [&] {
    set_limits({.texture_units = 8});  // Too few for deferred shading.
    const Image forward_image = draw();
    set_limits({});
    EXPECT_GT(compute_psnr(draw(), forward_image), 50);
    // The two paths round differently, so a difference shows that deferred shading ran.
    EXPECT_EQ(rendered != forward_image, renderer.device().software);
  };
  const Object light = scene.add(Light{.direction = {1, -1, -1}, .shadows = false});
  expect_deferred_matches_forward();
  scene.set_light(light, {.direction = {1, -1, -1}});
  scene.add(Light{.type = Light::Type::point, .position = {1, 0, 2.5}, .intensity = 4, .shadows = true});
  expect_deferred_matches_forward();
  camera.orthographic_height = 4;
  expect_deferred_matches_forward();
}

TEST_F(VisibilityTest, MoreMaterialsThanGBufferCanIndex) {
  camera.orthographic_height = 43;
  scene.sky = {glm::vec3(1), glm::vec3(1), glm::vec3(1)};
  const auto position = [](int i) { return glm::dvec3(glm::ivec3(i % 43 - 21, i / 43 - 21, 0)); };
  const auto color = [](int i) { return glm::vec3(glm::ivec3(i % 13, i / 13 % 13, i / 169)) / 16.0F; };
  for (int i = 0; i < 43 * 43; ++i)
    scene.add(panel, {.color = {color(i), 1}, .roughness = 1},
              {.position = position(i), .scale = glm::dvec3(0.5)});
  draw();
  for (int i = 0; i < 43 * 43; ++i)
    ASSERT_TRUE(is_near(sample(position(i)), 0.96F * color(i) + 0.016F, 0.02F)) << i;
}

TEST_F(VisibilityTest, LodReducesTrianglesAndPreservesImage) {
  scene.sky = {};
  const Geometry knot(make_knot(256, 24));
  for (int i = 0; i < 9; ++i)
    scene.add(knot, {},
              {.position = {8 * (i % 3 - 1), 8 * (i / 3 - 1), -30 - i}});  // NOLINT(*-integer-division)
  renderer.settings.samples = 4;
  const Image coarse = draw();
  const std::size_t triangles = stats.triangles;
  renderer.settings.detail_error = 0;
  EXPECT_GT(compute_psnr(draw(), coarse), 34);
  EXPECT_EQ(stats.triangles, 9 * 2 * 256 * 24);
  EXPECT_EQ(stats.draw_calls, 1);
  EXPECT_LT(triangles, stats.triangles / 4);
}

/// A flat grid, which would simplify to two triangles if only positions counted.
class FlatGridLodTest : public RenderFixture {
 protected:
  FlatGridLodTest() {
    constexpr std::uint32_t side = 33;
    for (std::uint32_t i = 0; i < side * side; ++i) {
      const std::uint32_t x = i % side;
      const std::uint32_t y = i / side;
      grid.positions.emplace_back(glm::vec2(x, y) / 16.0F - 1.0F, 0);
      if (x == 0 || y == 0) continue;
      grid.triangles.insert(grid.triangles.end(), {{i, i - 1, i - side}, {i - side, i - 1, i - side - 1}});
    }
  }

  /// Expects the grid to simplify at a distance, and its LOD at close range to match the full mesh to
  /// `min_psnr` dB.
  void expect_simplified_only_when_far(const Material& material, double min_psnr = 34) {
    scene.add(Geometry(grid), material);
    const Image with_lod = draw();
    camera.position.z = material.shader ? 100 : 40;
    draw();
    EXPECT_LT(stats.triangles, grid.triangles.size() / 4);
    camera.position.z = 4;
    renderer.settings.detail_error = 0;
    EXPECT_GT(compute_psnr(draw(), with_lod), min_psnr);
  }

  Mesh grid;
};

TEST_F(FlatGridLodTest, PreservesVertexColors) {
  for (const glm::vec3& position : grid.positions) {
    const glm::ivec3 cell = 4.0F * (position + 1.0F);
    grid.colors.emplace_back(1, (cell.x + cell.y) % 2, 0, 1);
  }
  expect_simplified_only_when_far({.color = glm::vec4(1), .unlit = true});
}

TEST_F(FlatGridLodTest, PreservesNonlinearUvs) {
  for (const glm::vec2 position : grid.positions)
    grid.uvs.push_back(position / 2.0F + 0.05F * glm::sin(6.0F * position));
  expect_simplified_only_when_far(
      {.color = glm::vec4(1),
       .color_map = generate_texture(64,
                                     [](glm::vec2 uv) {
                                       return glm::vec4(
                                           0.5F + 0.5F * glm::sin(4 * static_cast<float>(pi) * uv), 0, 1);
                                     }),
       .unlit = true});
}

TEST_F(FlatGridLodTest, PreservesVaryingNormals) {
  for (const glm::vec2 position : grid.positions)
    grid.normals.push_back(glm::normalize(glm::vec3(0.6F * glm::sin(6.0F * position), 1)));
  scene.add(Light{.direction = {-1, -1, -1}, .shadows = false});
  // The normals rotate by 0.1 rad per pixel, so an error of half a pixel lowers the PSNR to about 28 dB.
  expect_simplified_only_when_far({.roughness = 1}, 28);
}

TEST_F(FlatGridLodTest, PreservesDisplacementByVertexCode) {
  const Shader waves{
      .vertex_code = "void displace(inout Vertex v) { v.position.y += 0.1 * sin(9.0 * v.position.x); }",
      .max_displacement = 0.1F};
  expect_simplified_only_when_far({.unlit = true, .shader = std::make_shared<const Shader>(waves)});
}

TEST_F(FlatGridLodTest, LinearUvsSimplifyFully) {
  for (const glm::vec2 position : grid.positions) grid.uvs.push_back(3.0F * position);
  scene.add(Geometry(grid));
  draw();
  EXPECT_LT(stats.triangles, 40);
}

}  // namespace
}  // namespace orrery::test
