#include "render/framebuffer.hpp"
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

using testing::AllOf;
using testing::Contains;

class DeviceTest : public RenderFixture {
 protected:
  /// Adds `count` point lights around the z axis, with a total intensity that does not depend on `count`.
  void add_lights(int count, bool shadows) {
    for (int i = 0; i < count; ++i)
      scene.add(Light{.type = Light::Type::point,
                      .position = {std::cos(i), std::sin(i), 2},
                      .intensity = 8.0F / static_cast<float>(count),
                      .shadows = shadows});
  }

  Object add_shader(Shader shader) {
    return scene.add(panel, {.unlit = true, .shader = std::make_shared<const Shader>(std::move(shader))});
  }

  Material textured{.color_map = make_solid_texture({1, 0.8F, 0.6F, 1}),
                    .metallic_roughness_map = make_solid_texture(glm::vec4(0.9F)),
                    .normal_map = make_normal_map({0.1F, 0, 1})};
};

TEST_F(DeviceTest, ContextIsLimitedToGl41) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (std::getenv("ORRERY_TEST_GL41") == nullptr) GTEST_SKIP() << "ORRERY_TEST_GL41 is not set";
  if (!renderer.device().version.contains("Mesa")) GTEST_SKIP() << "only Mesa supports the version override";
  EXPECT_EQ(epoxy_gl_version(), 41);
  EXPECT_FALSE(epoxy_has_gl_extension("GL_ARB_base_instance"));
  add_shader({"void shade(inout Surface s) { vec4 since_420 = {1, 1, 1, 1}; }"});
  EXPECT_ERROR(draw(), "shader:1");
}

TEST_F(DeviceTest, FourLightsAndThreeMapsFit44Varyings) {
  scene.add(panel, textured);
  add_lights(4, true);
  const Image expected = draw();
  set_limits(
      {.varying_floats = 44, .fragment_uniform_floats = 64, .uniform_block_bytes = 512, .texture_units = 8});
  EXPECT_TRUE(draw() == expected);
  add_lights(300, false);
  draw();
  EXPECT_EQ(stats.lights, 304);
  EXPECT_THAT(renderer.take_reductions(), testing::IsEmpty());
}

TEST_F(DeviceTest, FallbacksAreReportedOnce) {
  textured.occlusion_map = textured.height_map = make_solid_texture(glm::vec4(1));
  textured.emissive = glm::vec3(1);
  textured.emissive_map = make_solid_texture({0.1F, 0, 0, 1});
  scene.add(panel, textured);
  scene.add(Light{.direction = {0, -1, -1}, .intensity = 1});
  add_lights(2, true);
  const glm::vec3 expected = draw_and_sample({});
  for (const auto& [limits, name] : std::initializer_list<std::pair<Limits, const char*>>{
           {{.varying_floats = 16}, "20 are needed, but GL_MAX_VERTEX_OUTPUT_COMPONENTS is 16"},
           {{.varying_floats = 12}, "colour maps"},
           {{.fragment_uniform_floats = 32}, "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS is 32"},
           {{.texture_units = 10}, "occlusion maps: 11 are needed, but GL_MAX_TEXTURE_IMAGE_UNITS is 10"},
           {{.texture_units = 3}, "normal maps"},
           {{.texture_size = 200}, "shadow maps"},
           {{.texture_layers = 7}, "GL_MAX_ARRAY_TEXTURE_LAYERS is 7"}}) {
    set_limits(limits);
    EXPECT_TRUE(is_near(draw_and_sample({}), expected, 0.05F)) << name;
    EXPECT_THAT(renderer.take_reductions(), Contains(HasSubstr(name)));
    draw();
    EXPECT_THAT(renderer.take_reductions(), testing::IsEmpty());
  }
  set_limits({.varying_floats = 8});
  EXPECT_ERROR(draw(), "12 are needed, but GL_MAX_VERTEX_OUTPUT_COMPONENTS is 8");
  set_limits({.uniform_block_bytes = 100});
  EXPECT_ERROR(draw(), "GL_MAX_UNIFORM_BLOCK_SIZE is 100");
}

TEST_F(DeviceTest, ExcessLightsAndShadowsAreDropped) {
  scene.add(panel);
  add_lights(100, true);
  const float with_all_lights = draw_and_sample({}).r;
  EXPECT_GT(with_all_lights, 0.2);
  EXPECT_EQ(stats.shadow_maps, 6 * 16);
  EXPECT_THAT(renderer.take_reductions(), Contains(HasSubstr("shadowed_lights is 16")));
  renderer.settings.samples = 64;
  set_limits({.buffer_texels = 182, .samples = 4});
  EXPECT_NEAR(draw_and_sample({}).r, with_all_lights / 2, 0.04);
  EXPECT_THAT(renderer.take_reductions(),
              AllOf(Contains(HasSubstr("weakest lights: GL_MAX_TEXTURE_BUFFER_SIZE is 182")),
                    Contains(HasSubstr("GL_MAX_SAMPLES"))));
}

TEST_F(DeviceTest, TextureSizeLimit) {
  scene.add(panel,
            {.color = glm::vec4(1),
             .color_map = generate_texture(300, [](glm::vec2 uv) { return glm::vec4(std::round(uv.x)); }),
             .unlit = true});
  set_limits({.texture_size = 129});
  draw();
  EXPECT_EQ(sample({0.5, 0, 0}).r, 1);
  EXPECT_THAT(renderer.take_reductions(), Contains(HasSubstr("shrank a texture: 300")));
  size.x = 130;
  EXPECT_ERROR(draw(), "130 are needed, but GL_MAX_TEXTURE_SIZE is 129");
}

TEST_F(DeviceTest, DownsamplingWeightsOnlyColorsByAlpha) {
  set_limits({.texture_size = 129});
  const Texture stripes = generate_texture(258, [](glm::vec2 uv) {
    return glm::fract(129 * uv.x) < 0.5F ? glm::vec4(1, 0, 0, 1) : glm::vec4(0, 1, 0, 0);
  });
  const Object object = scene.add(
      panel, {.color = glm::vec4(1), .color_map = stripes, .alpha = AlphaMode::blend, .unlit = true});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.5F, 0, 0}));
  const Texture clear = generate_texture(258, [](glm::vec2 /*uv*/) { return glm::vec4(0, 1, 0, 0); });
  scene.set_material(object, {.color = glm::vec4(1), .color_map = clear, .unlit = true});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0, 1, 0}));
  scene.remove(object);
  add_shader({.code = "void shade(inout Surface s) { s.color = texture(data, s.uv); }",
              .textures = {{"data", stripes}}});
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.5F, 0.5F, 0}));
}

TEST_F(DeviceTest, UserShaderIsConvertedToAscii) {
  add_shader({"void shade(inout Surface s) { s.color.r = 1.0; }  // 90\u00B0"});
  draw();
  GLint length = 0;
  std::string sources;
  for (GLuint name = 1; name < 100; ++name) {
    if (glIsShader(name) == GL_FALSE) continue;
    glGetShaderiv(name, GL_SHADER_SOURCE_LENGTH, &length);
    std::string source(length, ' ');
    glGetShaderSource(name, length, nullptr, source.data());
    sources += source;
  }
  EXPECT_THAT(sources, HasSubstr("// 90??\n"));
  add_shader({"void shade(inout Surface s) { s.color.r = \u22121.0; }"});
  EXPECT_ERROR(draw(), "shader:1");
}

TEST_F(DeviceTest, OutOfMemoryIsDetectedAmongOtherErrors) {
  draw();
  scene.add(panel);
  static std::vector<GLenum> flags;
  flags = {GL_OUT_OF_MEMORY, GL_INVALID_ENUM, GL_INVALID_VALUE};
  const ScopedStub get_error_stub(glGetError, []() -> GLenum {
    if (flags.empty()) return GL_NO_ERROR;
    const GLenum flag = flags.back();
    flags.pop_back();
    return flag;
  });
  EXPECT_ERROR(renderer.draw(scene, camera, size), "no memory left for the objects' transforms");
}

TEST_F(DeviceTest, UserShaderInputs) {
  renderer.settings.time = 0.25;
  add_shader({.code = "\xEF\xBB\xBF// a uniform colour\r\nvoid shade(inout Surface s) { /* uniform */\r\n  "
                      "s.color.rgb = vec3(tint[1].x * s.uv.x, texture(grain, s.uv).g, s.time); }",
              .values = {{"tint", {glm::vec4(0), glm::vec4(1)}}},
              .textures = {{"grain", make_solid_texture(glm::vec4(0.6F))}}});
  draw();
  EXPECT_TRUE(is_near(sample({0.5, 0, 0}), {0.75F, 0.6F, 0.25F}));
}

TEST_F(DeviceTest, UserShaderErrorsNameFileAndLine) {
  const std::string empty = "void shade(inout Surface s) {}";
  set_limits({.fragment_uniform_floats = 1024, .texture_units = 1});
  const Texture white = make_solid_texture(glm::vec4(1));
  for (const auto& [shader, message] : std::initializer_list<std::pair<Shader, const char*>>{
           {{"void shade(inout Surface s) {\n\n  s.color = unknown;\n}", "water.frag"}, "water.frag:3: "},
           {{"\n#error stop\n" + empty, "water.frag"}, "water.frag:2: "},
           {{"void shade_other() {}", "water.frag"}, "water.frag: "},
           {{"\nuniform vec4 many[9999];" + empty, "water.frag"},
            "water.frag:2: uniforms are declared for you"},
           {{empty, "water.frag", {{"many", std::vector<glm::vec4>(300)}}},
            "water.frag does not fit the device: 1216 are needed, but GL_MAX_FRAGMENT_UNIFORM_COMPONENTS is "
            "1024"},
           {{empty, "water.frag", {}, {{"a", white}, {"b", white}}},
            "2 are needed, but GL_MAX_TEXTURE_IMAGE_UNITS is 1"}}) {
    const Object object = add_shader(shader);
    EXPECT_ERROR(draw(), message);
    scene.remove(object);
  }
  EXPECT_ERROR(add_shader({empty, "a", {{"x; void f() {}", {glm::vec4(0)}}}}), "is not a letter");
  EXPECT_EQ(draw().at(0, 0), glm::u8vec4(0, 0, 0, 255));
}

TEST_F(DeviceTest, CallerGlStateIsIgnoredAndRestored) {
  scene.sky = {};
  scene.add(cube, {}, {.rotation = {1, 0.3, 0.3, 0}});
  scene.add(panel, textured);
  scene.add(Light{.direction = {1, -1, -1}});
  add_lights(2, true);
  const Image expected = draw();

  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  const GLuint framebuffer = create_framebuffer(GL_RGBA8, size);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  for (const GLenum capability : {GL_SCISSOR_TEST, GL_BLEND, GL_RASTERIZER_DISCARD}) glEnable(capability);
  glScissor(0, 0, 1, 1);
  glViewport(1, 2, 3, 4);
  glDepthFunc(GL_GREATER);
  glDepthMask(GL_FALSE);

  glCullFace(GL_FRONT);
  glColorMask(GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);

  glPixelStorei(GL_PACK_ROW_LENGTH, 7);
  const auto query_state = [] {
    std::vector<std::array<GLint, 4>> values;
    for (const GLenum name :
         {GL_SCISSOR_TEST, GL_BLEND, GL_DEPTH_TEST, GL_FRAMEBUFFER_SRGB, GL_VIEWPORT, GL_DEPTH_FUNC,
          GL_DEPTH_WRITEMASK, GL_COLOR_WRITEMASK, GL_POLYGON_MODE, GL_PACK_ROW_LENGTH,
          GL_PIXEL_UNPACK_BUFFER_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_CURRENT_PROGRAM,
          GL_VERTEX_ARRAY_BINDING, GL_ACTIVE_TEXTURE, GL_BLEND_DST_RGB, GL_SAMPLER_BINDING})
      glGetIntegerv(name, values.emplace_back().data());
    return values;
  };
  const auto before = query_state();
  set_limits({});
  EXPECT_TRUE(draw() == expected);
  renderer.present(framebuffer, size);
  EXPECT_EQ(query_state(), before);
  glm::u8vec4 center_pixel(0);
  glReadPixels(64, 64, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &center_pixel);
  EXPECT_EQ(center_pixel, expected.at(64, 64));
}

TEST_F(DeviceTest, IndexedAndMultisampleStateIsPreserved) {
  renderer.settings.samples = 4;
  scene.add(panel, {.unlit = true});
  scene.add(panel, {.color = {1, 0, 0, 0.5F}, .alpha = AlphaMode::blend, .unlit = true},
            {.position = {0, 0, 1}});
  // Refraction uses a second draw buffer.
  scene.add(panel, {.transmission = 1}, {.position = {0, 0, 2}});
  add_lights(1, true);
  const Image expected = draw();
  glEnable(GL_SAMPLE_ALPHA_TO_ONE);
  glEnable(GL_POLYGON_SMOOTH);
  glEnablei(GL_BLEND, 1);
  glEnablei(GL_SCISSOR_TEST, 1);
  glBlendFunci(1, GL_DST_COLOR, GL_SRC_COLOR);
  glBlendEquationi(1, GL_MAX);
  glColorMaski(1, GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
  glViewportIndexedf(1, 5, 6, 7, 8);
  glDepthRangeIndexed(1, 1, 0);
  const auto query_state = [] {
    std::vector<std::array<GLint, 4>> values{
        {glIsEnabledi(GL_BLEND, 1), glIsEnabledi(GL_SCISSOR_TEST, 1), glIsEnabled(GL_SAMPLE_ALPHA_TO_ONE)}};
    glGetIntegerv(GL_TEXTURE_BUFFER, values.emplace_back().data());
    for (const GLenum name :
         {GL_BLEND_SRC_RGB, GL_BLEND_EQUATION_RGB, GL_COLOR_WRITEMASK, GL_VIEWPORT, GL_DEPTH_RANGE})
      glGetIntegeri_v(name, 1, values.emplace_back().data());
    return values;
  };
  glBindBuffer(GL_TEXTURE_BUFFER, 0);
  const auto before = query_state();
  EXPECT_TRUE(draw() == expected);
  EXPECT_EQ(query_state(), before);
}

TEST_F(DeviceTest, UnusedGlObjectsAreFreed) {
  const auto count_objects = [] {
    int count = 0;
    for (GLuint name = 1; name < 2000; ++name)
      count += glIsTexture(name) + glIsBuffer(name) + glIsVertexArray(name) + glIsProgram(name);
    return count;
  };
  size = {8, 8};
  const auto count_after_cycles = [&](int cycle_count) {
    for (int cycle = 0; cycle < cycle_count; ++cycle) {
      const auto shader = std::make_shared<const Shader>(
          Shader{"void shade(inout Surface s) {} // " + std::to_string(cycle % 3)});
      const Object object =
          scene.add(Geometry(make_square()),
                    {.color_map = make_solid_texture(glm::vec4(1)), .unlit = true, .shader = shader});
      draw();
      scene.remove(object);
    }
    for (int frame = 0; frame < 20; ++frame) draw();
    return count_objects();
  };
  const int after_one_cycle = count_after_cycles(1);
  EXPECT_EQ(count_after_cycles(40), after_one_cycle);
}

TEST_F(DeviceTest, InvalidSettingsNameFieldRangeAndValue) {
  for (const auto& [settings, message] : std::initializer_list<std::pair<RenderSettings, const char*>>{
           {{.exposure = -1}, "RenderSettings::exposure must be in [0, inf), got -1"},
           {{.samples = -2}, "RenderSettings::samples must be in [0, inf), got -2"},
           {{.detail_error = INFINITY}, "RenderSettings::detail_error must be in [0, inf) pixels, got inf"},
           {{.shadow_size = -1}, "RenderSettings::shadow_size must be in [0, inf) texels, got -1"},
           {{.cascades = 5}, "RenderSettings::cascades must be in [1, 4], got 5"},
           {{.shadow_distance = 0}, "RenderSettings::shadow_distance must be in (0, inf], got 0"},
           {{.shadowed_lights = -1}, "RenderSettings::shadowed_lights must be in [0, inf), got -1"},
           {{.bloom = -1}, "RenderSettings::bloom must be in [0, inf), got -1"},
           {{.ambient_occlusion_radius = 0},
            "RenderSettings::ambient_occlusion_radius must be in (0, inf), got 0"},
           {{.anisotropy = 17}, "RenderSettings::anisotropy must be in [0, 16], got 17"},
           {{.transparent_layers = -1}, "RenderSettings::transparent_layers must be in [0, 256], got -1"},
           {{.point_size = 0}, "RenderSettings::point_size must be in [1, 64] pixels, got 0"},
           {{.post_processing = {nullptr}}, "RenderSettings::post_processing must be a Shader, got null"},
           {{.time = NAN}, "RenderSettings::time must be finite, got nan"}}) {
    renderer.settings = settings;
    EXPECT_ERROR(draw(), message);
  }
}

TEST_F(DeviceTest, InvalidArgumentsNameParameterRangeAndValue) {
  EXPECT_ERROR(renderer.read(), "call Renderer::draw first");
  EXPECT_ERROR(renderer.draw(scene, camera, {8, 0}),
               "size must be in [1, inf) pixels in every component, got (8, 0)");
  const Texture white = make_solid_texture(glm::vec4(1));
  for (const auto& [backdrop, message] : std::initializer_list<std::pair<Backdrop, const char*>>{
           {{}, "Backdrop::texture must be a texture with an image, got none"},
           {{.texture = white, .height = 0},
            "Backdrop::height must be finite, nonzero and not subnormal, got 0"},
           {{.texture = white, .rate = {INFINITY, 0}}, "Backdrop::rate must be finite, got (inf, 0)"}}) {
    scene.backdrops = {backdrop};
    EXPECT_ERROR(draw(), message);
  }
  scene.sky.horizon = {0, -1, 0};
  EXPECT_ERROR(draw(), "Sky::horizon must be in [0, inf) in every component, got (0, -1, 0)");
}

TEST(Headless, BusyThreadIsNotReportedAsMissingDriver) {
  // The stubs reproduce what libglvnd returns while a GLX context is current.
  const ScopedStub make_current_stub(
      eglMakeCurrent, [](EGLDisplay, EGLSurface, EGLSurface, EGLContext) -> EGLBoolean { return EGL_FALSE; });
  const ScopedStub get_error_stub(eglGetError, []() -> EGLint { return EGL_BAD_ACCESS; });
  EXPECT_THAT([] { const HeadlessContext context; },
              testing::ThrowsMessage<Error>(
                  AllOf(HasSubstr("window's renderer"), testing::Not(HasSubstr("install")))));
}

TEST(NoContext, RendererConstructorThrows) { EXPECT_ERROR(Renderer(), "no OpenGL context is current"); }

}  // namespace
}  // namespace orrery::test
