// Ambient occlusion, bloom, fog, tone mapping, anisotropic filtering and the user's hooks.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class EffectTest : public RenderFixture {
 protected:
  EffectTest() { size = {65, 65}; }

  static Material make_emitter(const glm::vec3& radiance) {
    return {.color = {0, 0, 0, 1}, .emissive = radiance};
  }
};

TEST_F(EffectTest, AmbientOcclusionDarkensOnlySkyLightInCorner) {
  scene.sky = make_uniform_sky(0.8F);
  scene.add(panel, {.color = glm::vec4(1)}, make_floor_pose(9));
  scene.add(panel, {.color = glm::vec4(1)}, {.scale = glm::dvec3(9)});
  camera = look_at({0, 3, 3}, {});
  renderer.settings.ambient_occlusion = 1;
  for (const double orthographic_height : {0.0, 3.5}) {
    camera.orthographic_height = orthographic_height;
    draw();
    // Next to the wall, half of the sky is hidden.
    EXPECT_NEAR(sample({0, 0, 0.08}).r / 0.8, 0.6, 0.15);
    EXPECT_NEAR(sample({0, 0, 1.2}).r, 0.8, 0.01);
    EXPECT_NEAR(pixel(0, 0).r, 0.8, 0.01);
  }
  scene.sky = make_uniform_sky(0);
  scene.add(Light{.direction = {0, -1, -1}, .shadows = false});
  const Image with_occlusion = draw();
  renderer.settings.ambient_occlusion = 0;
  EXPECT_GT(compute_psnr(draw(), with_occlusion), 60);
}

TEST_F(EffectTest, BloomSpreadsRadianceAboveOne) {
  size = {64, 64};
  camera.orthographic_height = 64;
  // The source is 8 x 8 pixels. Red sets the fraction above 1, and green never saturates.
  const Object object = scene.add(panel, make_emitter({20, 0.4F, 0}), {.scale = glm::dvec3(4)});
  const auto measure_gain = [&] {
    draw();
    return 63 * 63 * compute_center_mean(31).g / (8 * 8 * 0.4) - 1;
  };
  EXPECT_NEAR(measure_gain(), 0, 0.01);
  renderer.settings.bloom = 0.5F;
  for (const int samples : {1, 4}) {
    renderer.settings.samples = samples;
    EXPECT_NEAR(measure_gain(), 0.5 * 19 / 20, 0.04);
    EXPECT_GT(pixel(38, 32).g, pixel(41, 32).g);
    EXPECT_NEAR(pixel(38, 32).g, pixel(25, 32).g, 0.005);
  }
  scene.set_material(object, make_emitter({1, 0.4F, 0}));
  EXPECT_NEAR(measure_gain(), 0, 0.01);
}

TEST_F(EffectTest, FogMatchesIntegratedDensity) {
  scene.add(panel, make_emitter({1, 0, 0}), {.scale = glm::dvec3(50)});
  const Fog uniform{.density = 0.2F, .color = {0, 0, 1}, .start = 1};
  const Fog layer{.density = 0.3F, .color = {0, 0, 1}, .start = 0.5F, .height = 2, .falloff = 0.7F};
  for (const auto& [fog, orthographic_height] : {std::pair(uniform, 0.0), {layer, 0.0}, {layer, 4.0}}) {
    scene.sky.fog = fog;
    camera = look_at({0, 3, 4}, {0, 2, 0});
    camera.orthographic_height = orthographic_height;
    camera.z_near = 1e-3;
    draw();
    for (const int y : {2, 20, 32, 60}) {
      const DRay ray = ray_through(camera, {10.5, y + 0.5}, size);
      const double step = (-ray.origin.z / ray.direction.z - fog.start) / 200;
      double optical_depth = 0;
      for (int i = 0; i < 200; ++i)
        optical_depth += step * fog.density *
                         std::exp(-fog.falloff * (ray.at(fog.start + (i + 0.5) * step).y - fog.height));
      EXPECT_TRUE(is_near(pixel(10, y), {std::exp(-optical_depth), 0, 1 - std::exp(-optical_depth)})) << y;
    }
  }
}

TEST_F(EffectTest, FogCoversSkyAndSprites) {
  scene.sky = make_uniform_sky(0);
  scene.sky.fog = {.density = 0.1F, .color = {0, 0, 1}, .falloff = 0.2F};
  camera = look_at({}, {0, 1, 0});
  const double sky_fog = 1 - std::exp(-0.1 / 0.2);
  EXPECT_TRUE(is_near(draw_and_sample({0, 1, 0}), {0, 0, sky_fog}));
  scene.sprites.add(
      Sprite{.animation = {Flipbook({Image{1, 1, {{255, 0, 0, 255}}}})}, .position = {0, 5, 0}});
  const double transmittance = std::exp(-0.5 * (1 - std::exp(-1)));
  EXPECT_TRUE(is_near(draw_and_sample({0, 5, 0}), {transmittance, 0, 1 - transmittance}));
  scene.sky.fog.density = -1;
  EXPECT_ERROR(draw(), "Fog::density must be in [0, inf), got -1");
}

TEST_F(EffectTest, AgxMapsOnlyLitSurfaces) {
  renderer.settings = {.samples = 4, .tone_mapper = ToneMapper::agx};
  scene.sky.background = {0.9F, 0.1F, 0};
  const Object object = scene.add(panel, make_emitter(glm::vec3(0.18F)));
  // AgX maps middle grey to half of the display's range, and a very bright primary to nearly white.
  EXPECT_NEAR(draw().at(32, 32).g, 128, 3);
  EXPECT_TRUE(is_near(pixel(0, 0), {0.9F, 0.1F, 0}));
  scene.set_material(object, make_emitter({0, 0, 200}));
  EXPECT_GT(draw_and_sample({}).r, 0.8);
  scene.set_material(object, make_unlit_material({0, 0, 1, 1}));
  EXPECT_TRUE(is_near(draw_and_sample({}), {0, 0, 1}));
}

TEST_F(EffectTest, BrightEdgeIsAntialiased) {
  camera.orthographic_height = 65;
  renderer.settings.samples = 4;
  scene.add(panel, make_emitter(glm::vec3(1e9F)), {.scale = glm::dvec3(10)});
  draw();
  EXPECT_NEAR(pixel(42, 32).r, 0.5, 0.01);
}

TEST_F(EffectTest, AnisotropicFilteringKeepsDetailAcrossStretch) {
  if (!epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic"))
    GTEST_SKIP() << "the driver has no anisotropic filtering";
  camera.orthographic_height = 65;
  Material stripes = make_unlit_material(glm::vec4(1));
  stripes.color_map =
      generate_texture(64, [](glm::vec2 uv) { return glm::vec4(std::round(glm::fract(8 * uv.x))); });
  scene.add(panel, stripes, {.scale = {32, 4, 1}});
  const auto measure_contrast = [&](int anisotropy) {
    renderer.settings.anisotropy = anisotropy;
    draw();
    return std::abs(pixel(34, 32).r - pixel(38, 32).r);
  };
  EXPECT_LT(measure_contrast(1), 0.05);
  EXPECT_GT(measure_contrast(16), 0.6);
}

TEST_F(EffectTest, VertexCodeMovesMeshShadowAndBounds) {
  renderer.settings.time = 2;
  Shader shader{
      .file = "wind",
      .values = {{"velocity", {{-10, 0, 0, 0}}}},
      .vertex_code = "void displace(inout Vertex v) { v.position += velocity.xyz * v.time * v.origin.z; }",
      .max_displacement = 20};
  Material material = make_unlit_material({0, 1, 0, 1});
  material.shader = std::make_shared<const Shader>(shader);
  const Object object = scene.add(panel, material, {.position = {4, 0, 1}, .scale = glm::dvec3(0.2)});
  scene.add(panel, {}, {.scale = glm::dvec3(2)});
  scene.add(Light{.direction = {1, 0, -1}});
  EXPECT_TRUE(is_near(draw_and_sample({0, 0, 1}), {0, 1, 0}));
  EXPECT_EQ(sample({1, 0, 0}).r, 0);
  EXPECT_GT(sample({-1, 0, 0}).r, 0.3);
  EXPECT_ERROR(
      scene.set_material(
          object, {.shader = std::make_shared<const Shader>(Shader{.vertex_code = shader.vertex_code})}),
      "Shader::max_displacement must be positive if vertex_code is set, got 0");
  shader.vertex_code = "\nvoid displace(inout Vertex v) { v.position = unknown; }";
  scene.set_material(object, {.shader = std::make_shared<const Shader>(shader)});
  EXPECT_ERROR(draw(), "wind (vertex_code):2: ");
}

TEST_F(EffectTest, VertexOriginIsExactInEveryView) {
  Material material = make_unlit_material({0, 1, 0, 1});
  material.shader = std::make_shared<const Shader>(Shader{
      .values = {{"expected", {{0.1F, 0.3F, -0.7F, 0}}}},
      .vertex_code = "void displace(inout Vertex v) { if (v.origin != expected.xyz) v.position *= 0.0; }",
      .max_displacement = 2});
  scene.add(panel, material, {.position = {0.1, 0.3, -0.7}});
  Random random(2);
  for (int trial = 0; trial < 8; ++trial) {
    camera.position = glm::dvec3(0, 0, 9) + random.in_cube();
    EXPECT_TRUE(is_near(draw_and_sample({0.1, 0.3, -0.7}), {0, 1, 0})) << trial;
  }
}

TEST_F(EffectTest, ChangingShaderValuesCompilesNothing) {
  size = {16, 16};
  const Object object = scene.add(panel);
  const auto draw_with_new_shaders = [&](float value) {
    const auto make_shader = [&](const char* code) {
      return std::make_shared<const Shader>(Shader{.code = code, .values = {{"tint", {glm::vec4(value)}}}});
    };
    scene.set_material(
        object, {.unlit = true, .shader = make_shader("void shade(inout Surface s) { s.color = tint; }")});
    renderer.settings.post_processing = {make_shader("void process(inout Pixel p) { p.color *= tint.x; }")};
    EXPECT_TRUE(is_near(draw_and_sample({}), glm::vec3(value * value)));
  };
  draw_with_new_shaders(1);
  const ScopedStub compile_stub(glCompileShader,
                                [](GLuint /*shader*/) { ADD_FAILURE() << "compiled a shader"; });
  for (int frame = 0; frame < 40; ++frame) draw_with_new_shaders(static_cast<float>(frame) / 40);
}

TEST_F(EffectTest, MissingEntryPointIsNamed) {
  const auto surface_shader =
      std::make_shared<const Shader>(Shader{"void shade(inout Surface s) {}", "glow"});
  renderer.settings.post_processing = {surface_shader};
  EXPECT_ERROR(draw(), "glow: the code must define void process(inout Pixel pixel)");
  scene.add(panel, {.shader = std::make_shared<const Shader>(
                        Shader{.file = "wind", .vertex_code = surface_shader->code, .max_displacement = 1})});
  EXPECT_ERROR(draw(), "wind (vertex_code): the code must define void displace(inout Vertex vertex)");
}

TEST_F(EffectTest, UserCodeMayReuseNamesOfFeatureMacros) {
  Material material = make_unlit_material(glm::vec4(1));
  material.shader = std::make_shared<const Shader>(
      Shader{"const float FOG = 0.25; void shade(inout Surface s) { s.color.r = FOG; }"});
  scene.add(panel, material);
  scene.sky.fog.density = 1e-6F;
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.25F, 1, 1}));
}

TEST_F(EffectTest, PostProcessingRunsInOrder) {
  scene.add(panel, make_unlit_material({0.8F, 0, 0, 1}), {.position = {0, 1, 0}, .scale = glm::dvec3(0.5)});
  renderer.settings.time = 0.5;
  const auto add_shader = [&](Shader shader) {
    renderer.settings.post_processing.push_back(std::make_shared<const Shader>(std::move(shader)));
  };
  add_shader({"void process(inout Pixel p) { p.color.g = p.depth / 10.0; p.color.b = p.uv.y; }"});
  add_shader({.code = "void process(inout Pixel p) { p.color = read_color(1.0 - p.uv) * gain.rgb; p.color.r "
                      "*= p.time * texture(grain, p.uv).r; }",
              .values = {{"gain", {{1, 2, 1, 0}}}},
              .textures = {{"grain", make_solid_texture(glm::vec4(0.6F))}}});
  draw();
  EXPECT_TRUE(is_near(pixel(32, 52), {0.24F, 0.8F, 12.5F / 65}));
  EXPECT_TRUE(is_near(pixel(32, 12), {0, 1, 52.5F / 65}));
  set_limits({.texture_units = 2});
  EXPECT_ERROR(draw(), "shader does not fit the device: 3 are needed, but GL_MAX_TEXTURE_IMAGE_UNITS is 2");
  renderer.settings.post_processing.clear();
  add_shader({"\nvoid process(inout Pixel p) { p.color = unknown; }", "grade.frag"});
  EXPECT_ERROR(draw(), "grade.frag:2: ");
}

}  // namespace
}  // namespace orrery::test
