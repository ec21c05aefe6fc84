#pragma once

#include "render/gl/gl.hpp"

#include <glm/vec2.hpp>

namespace orrery::detail::render {

/// A 2D texture with a framebuffer that draws to it. It has no storage until `reserve`.
class RenderTexture {
 public:
  /// `format` is a colour format that is not an integer one, or GL_DEPTH_COMPONENT32F. `min_filter` also
  /// selects the magnification filter: GL_NEAREST for GL_NEAREST, and otherwise GL_LINEAR.
  explicit RenderTexture(GLenum format, GLenum min_filter = GL_NEAREST)
      : format_(format), min_filter_(min_filter) {}

  /// Allocates `size` texels with `samples` each, unless the texture has them. It may change the framebuffer
  /// bindings and the texture of unit 0. Throws Error if the device is out of memory.
  void reserve(const glm::ivec2& size, int samples = 1);
  /// Calls `reserve`, binds the framebuffer and sets the viewport.
  void begin_drawing(const glm::ivec2& size, int samples = 1);
  /// Binds the texture to `unit`. It is a multisample texture if it has more than one sample.
  void bind(int unit) const {
    gl::bind(unit, samples_ > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D, texture_);
  }

  [[nodiscard]] glm::ivec2 size() const { return size_; }
  [[nodiscard]] GLuint texture() const { return texture_; }
  [[nodiscard]] GLuint framebuffer() const { return framebuffer_; }

 private:
  GLenum format_;
  GLenum min_filter_;
  glm::ivec2 size_{0};
  int samples_ = 1;
  gl::Texture texture_;
  gl::Framebuffer framebuffer_;
};

/// Throws Error unless the bound framebuffer, which has `size` and `samples`, is complete.
void check_framebuffer(const glm::ivec2& size, int samples);

}  // namespace orrery::detail::render
