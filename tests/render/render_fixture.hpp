// The fixture and helpers of the rendering tests.
#pragma once

#include <orrery/render.hpp>

#include "support/errors.hpp"
#include "support/images.hpp"
#include "support/random.hpp"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <glm/gtc/color_space.hpp>

#include <functional>
#include <utility>

namespace orrery::test {

using std::numbers::pi;
using testing::HasSubstr;

/// Returns a square from -1 to 1 in x and y that faces +z, with UV (0, 0) at its top left.
inline Mesh make_square() {
  return {.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
          .triangles = {{0, 1, 2}, {0, 2, 3}},
          .normals = std::vector<glm::vec3>(4, {0, 0, 1}),
          .uvs = {{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
}

/// Returns the pose that scales `make_square` to `half_side` and rotates it to face +y.
inline Pose make_floor_pose(double half_side) {
  return {.rotation = {1, -1, 0, 0}, .scale = glm::dvec3(half_side)};
}

/// Returns a texture of `side` x `side` texels. `color` maps UVs in [0, 1] to stored values, with no sRGB
/// conversion.
inline Texture generate_texture(int side, const std::function<glm::vec4(glm::vec2)>& color) {
  Image image{side, side};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      image.pixels.emplace_back(255.0F * color((glm::vec2(x, y) + 0.5F) / static_cast<float>(side)) + 0.5F);
  }
  return make_texture(std::move(image));
}

inline Texture make_solid_texture(const glm::vec4& color) {
  return generate_texture(1, [&](glm::vec2 /*uv*/) { return color; });
}

/// Returns a normal map whose every texel is the tangent-space `normal`.
inline Texture make_normal_map(const glm::vec3& normal) {
  return make_solid_texture({glm::normalize(normal) / 2.0F + 0.5F, 1});
}

/// Succeeds if each channel of `actual` is within `tolerance` of `expected`.
inline testing::AssertionResult is_near(const glm::vec3& actual, const glm::vec3& expected,
                                        float tolerance = 0.012F) {
  if (glm::all(glm::lessThanEqual(glm::abs(actual - expected), glm::vec3(tolerance))))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << actual.r << " " << actual.g << " " << actual.b
                                     << ", expected " << expected.r << " " << expected.g << " " << expected.b;
}

/// Fails the current test for any error, undefined behaviour, deprecated call or portability warning of the
/// API. Errors of the shader compiler are excluded, because the renderer throws for them.
inline void report_gl_message(GLenum source, GLenum type, GLuint /*id*/, GLenum /*severity*/,
                              GLsizei /*length*/, const GLchar* message, const void* /*user_data*/) {
  if (source == GL_DEBUG_SOURCE_API && type != GL_DEBUG_TYPE_PERFORMANCE && type != GL_DEBUG_TYPE_OTHER)
    ADD_FAILURE() << "OpenGL: " << message;
}

inline Sky make_uniform_sky(float radiance) {
  return {glm::vec3(radiance), glm::vec3(radiance), glm::vec3(radiance)};
}

inline Material make_unlit_material(const glm::vec4& color) {
  return {.color = color, .alpha = color.a < 1 ? AlphaMode::blend : AlphaMode::opaque, .unlit = true};
}

/// Replaces one of libepoxy's function pointers for its lifetime, to simulate another driver's behaviour.
template <class Function>
class ScopedStub {
 public:
  ScopedStub(Function& entry, std::type_identity_t<Function> stub)
      : entry_(entry), original_(std::exchange(entry, stub)) {}
  ScopedStub(const ScopedStub&) = delete;
  ScopedStub& operator=(const ScopedStub&) = delete;
  ~ScopedStub() { entry_ = original_; }

 private:
  Function& entry_;
  Function original_;
};

/// Starts with an empty, unlit scene, tone mapping off, and a camera on +z that looks at the origin.
class RenderFixture : public testing::Test {
 protected:
  RenderFixture() {
    scene.sky = Sky{.background = glm::vec3(0)}.dimmed(0);
    // The tests at the OpenGL 4.1 floor hide KHR_debug from libepoxy, so EGL supplies the function.
    const auto set_callback =
        reinterpret_cast<PFNGLDEBUGMESSAGECALLBACKPROC>(eglGetProcAddress("glDebugMessageCallback"));
    set_callback(report_gl_message, nullptr);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  }

  /// Draws a frame into `rendered` and `stats`, and expects no OpenGL error.
  const Image& draw() {
    stats = renderer.draw(scene, camera, size);
    rendered = renderer.read();
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    return rendered;
  }

  /// Returns the linear colour of a pixel of the last frame.
  [[nodiscard]] glm::vec3 pixel(int x, int y) const {
    return glm::convertSRGBToLinear(glm::dvec3(rendered.at(x, y)) / 255.0);
  }

  /// Returns the linear colour of the last frame at the projection of the world-space `point`.
  [[nodiscard]] glm::vec3 sample(const glm::dvec3& point) const {
    const glm::dvec4 clip = view_projection(camera, static_cast<double>(size.x) / size.y) *
                            glm::dvec4(point - camera.position, 1);
    const glm::ivec2 coordinates =
        glm::floor((glm::dvec2(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * glm::dvec2(size));
    if (coordinates != glm::clamp(coordinates, glm::ivec2(0), size - 1))
      throw std::runtime_error("the point is outside the viewport");
    return pixel(coordinates.x, coordinates.y);
  }

  /// Returns the mean linear colour of the last frame over the pixels within `radius` of its centre in x and
  /// y.
  [[nodiscard]] glm::vec3 compute_center_mean(int radius) const {
    glm::vec3 sum(0);
    for (int y = -radius; y <= radius; ++y) {
      for (int x = -radius; x <= radius; ++x) sum += pixel(size.x / 2 + x, size.y / 2 + y);
    }
    return sum / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  }

  /// Draws a frame, and returns `sample(point)`.
  glm::vec3 draw_and_sample(const glm::dvec3& point) {
    draw();
    return sample(point);
  }

  /// Replaces the renderer with one that has the same settings and `limits`.
  void set_limits(const Limits& limits) { renderer = Renderer(renderer.settings, limits); }

  HeadlessContext context{HeadlessOptions{.debug = true}};
  Renderer renderer{{.tone_mapping = false, .samples = 1, .shadow_size = 512}};
  Scene scene;
  Camera camera = look_at({0, 0, 4}, {0, 0, 0});
  glm::ivec2 size{129, 129};
  FrameStats stats;
  Image rendered;
  const Geometry panel{make_square()};
  const Geometry cube{make_box({1, 1, 1})};
};

}  // namespace orrery::test
