#pragma once

#include <orrery/assets/image.hpp>

#include "render/gl/render_texture.hpp"

#include <glm/glm.hpp>

#include <array>

namespace orrery::detail::render {

/// The images of a frame. The scene is drawn to a half-float radiance texture and a floating-point depth
/// buffer, and tone mapping converts the radiance to the output. The output contains sRGB values in a format
/// that is not an sRGB one, so that no driver converts them when they are read or copied.
class Target {
 public:
  /// Allocates the images, unless they have these parameters. Without `has_radiance`, the scene is drawn
  /// directly to the output, and `samples` must be 1. Throws Error if the device cannot allocate them.
  void reserve(const glm::ivec2& size, int samples, bool has_radiance);

  /// Whether `reserve` has succeeded.
  [[nodiscard]] bool is_allocated() const { return samples_ > 0; }
  [[nodiscard]] glm::ivec2 size() const { return output.size(); }
  [[nodiscard]] GLuint depth() const { return depth_; }
  /// The samples per pixel, which a driver may have rounded up.
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] bool has_radiance() const { return has_radiance_; }

  /// Binds the scene's colour and depth for drawing, and sets the viewport.
  void bind_scene() const;
  /// Calls `bind_scene`, and clears to the linear colour `background`, which is not tone-mapped.
  void clear_color(const glm::vec3& background) const;
  /// Binds the radiance texture to `unit`. It is a multisample texture if `samples()` exceeds 1.
  void bind_radiance(int unit) const { radiance_.bind(unit); }
  /// Copies the radiance, averaged over each pixel's samples, to `destination`. Changes the framebuffer
  /// bindings.
  void copy_radiance(RenderTexture& destination) const;
  /// Copies every sample of the depth buffer to `destination`. Changes the framebuffer bindings.
  void copy_depth_samples(RenderTexture& destination) const;
  /// Binds a copy of the depth buffer to `depth_unit`. Changes the framebuffer bindings.
  void bind_depth_copy();

  [[nodiscard]] Image read() const;
  void present(GLuint framebuffer, const glm::ivec2& size) const;

  RenderTexture output{GL_RGBA8};
  /// The tone-mapped linear colours between post-processing shaders.
  std::array<RenderTexture, 2> intermediates{RenderTexture(GL_RGBA16F, GL_LINEAR),
                                             RenderTexture(GL_RGBA16F, GL_LINEAR)};

 private:
  static constexpr GLenum radiance_format = GL_RGBA16F;

  void copy_scene(RenderTexture& destination, GLbitfield buffer, int samples = 1) const;

  gl::Framebuffer scene_framebuffer_;
  RenderTexture radiance_{radiance_format, GL_LINEAR};
  gl::Renderbuffer depth_;
  RenderTexture depth_copy_{GL_DEPTH_COMPONENT32F};
  int requested_samples_ = 0;
  int samples_ = 0;
  bool has_radiance_ = false;
};

}  // namespace orrery::detail::render
