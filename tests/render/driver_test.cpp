// The use of OpenGL that only a hardware driver would reject, stall on or treat differently.
#include "render/framebuffer.hpp"
#include "render/render_fixture.hpp"

#include <gtest/gtest-spi.h>

namespace orrery::test {
namespace {

class DriverTest : public RenderFixture {
 protected:
  DriverTest() { size = {16, 16}; }

  void add_sprite() {
    scene.sprites.add(
        Sprite{.animation = {Flipbook({Image{1, 1, {glm::u8vec4(255)}}})}, .position = {0, 0, 1}});
  }
};

TEST_F(DriverTest, DebugContextFailsTestOnError) {
  EXPECT_NE(glIsEnabled(GL_DEBUG_OUTPUT), GL_FALSE);
  EXPECT_NONFATAL_FAILURE(glDepthFunc(GL_RED), "GL_INVALID_ENUM");
}

TEST_F(DriverTest, SpriteBufferIsMappedWithInvalidation) {
  add_sprite();
  draw();  // Makes libepoxy resolve the function.
  static PFNGLMAPBUFFERRANGEPROC original;
  static std::vector<GLbitfield> flags;
  original = glMapBufferRange;
  flags.clear();
  const ScopedStub map_stub(glMapBufferRange,
                            [](GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
                              flags.push_back(access);
                              return original(target, offset, length, access);
                            });
  EXPECT_TRUE(is_near(draw_and_sample({}), glm::vec3(1)));
  EXPECT_THAT(flags, testing::ElementsAre(GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT));
}

TEST_F(DriverTest, FrameMakesNoStateQueriesWithoutRestoration) {
  scene.add(panel, make_unlit_material({1, 0.5F, 0, 1}));
  const Image expected = draw();
  renderer.restores_gl_state = false;
  glEnable(GL_RASTERIZER_DISCARD);
  static int query_count;
  query_count = 0;
  {
    const ScopedStub integer_stub(glGetIntegerv, [](GLenum /*name*/, GLint* /*value*/) { ++query_count; });
    const ScopedStub enabled_stub(glIsEnabled, [](GLenum /*name*/) -> GLboolean { return ++query_count; });
    EXPECT_TRUE(draw() == expected);
  }
  EXPECT_EQ(query_count, 0);
  EXPECT_EQ(glIsEnabled(GL_DEPTH_TEST), GL_FALSE);
}

TEST_F(DriverTest, PresentBlitsFromFormatWithoutSrgbConversion) {
  scene.sky.background = {0.5F, 0.2F, 0.05F};
  draw();
  for (const GLenum format : {GL_RGBA8, GL_SRGB8_ALPHA8}) {
    const GLuint framebuffer = create_framebuffer(format, size);
    renderer.present(framebuffer, size);
    glm::u8vec4 presented(0);
    glReadPixels(3, 3, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &presented);
    EXPECT_EQ(presented, glm::u8vec4(188, 124, 63, 255));

    static GLint source_encoding;
    source_encoding = 0;
    const ScopedStub blit_stub(glBlitFramebuffer, [](auto... /*arguments*/) {
      glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                            GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &source_encoding);
    });
    renderer.present(framebuffer, size);
    EXPECT_EQ(source_encoding, GL_LINEAR);
  }
}

TEST_F(DriverTest, TextureIsSrgbAndFollowsLaterFrames) {
  scene.sky.background = glm::vec3(0.5F);
  draw();
  const GLuint texture = renderer.texture();
  for (const int expected : {188, 124}) {
    glBindTexture(GL_TEXTURE_2D, texture);
    GLint format = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    EXPECT_EQ(format, GL_SRGB8_ALPHA8);
    std::vector<glm::u8vec4> texels(rendered.pixels.size());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    EXPECT_THAT(texels, testing::Each(glm::u8vec4(expected, expected, expected, 255)));
    scene.sky.background = glm::vec3(0.2F);
    draw();
  }
}

TEST_F(DriverTest, DepthOnlyFramebuffersHaveNoColorBuffers) {
  add_sprite();
  scene.add(panel, make_unlit_material({1, 1, 1, 0.5F}));
  scene.add(Light{});
  draw();
  int depth_only_count = 0;
  for (GLuint name = 1; name < 100; ++name) {
    if (glIsFramebuffer(name) == GL_FALSE) continue;
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    GLint color_type = 0;
    glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &color_type);
    if (color_type != GL_NONE) continue;
    ++depth_only_count;
    for (const GLenum query : {GL_READ_BUFFER, GL_DRAW_BUFFER}) {
      GLint buffer = -1;
      glGetIntegerv(query, &buffer);
      EXPECT_EQ(buffer, GL_NONE) << name;
    }
  }
  EXPECT_GE(depth_only_count, 3);  // A shadow map, the depth copy and a transparent layer.
}

TEST_F(DriverTest, DirectOutputMatchesRadianceTarget) {
  size = {48, 48};
  scene.sky = {};
  renderer.settings.tone_mapping = true;
  scene.add(cube, {.emissive = {3, 1, 0}}, {.rotation = {1, 0.3, 0.3, 0}});
  scene.add(panel, make_unlit_material({1, 0, 0.5F, 1}));
  const Image direct = draw();
  // An invisible line makes a software driver use the radiance target too.
  scene.debug_lines.push_back({.color = glm::vec4(0)});
  EXPECT_GT(compute_psnr(draw(), direct), 52);
}

}  // namespace
}  // namespace orrery::test
