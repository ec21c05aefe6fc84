#include "render/gl/render_texture.hpp"

namespace orrery::detail::render {

void RenderTexture::reserve(const glm::ivec2& size, int samples) {
  if (size == size_ && samples == samples_) return;
  size_ = {};  // Forces another attempt if the allocation throws.
  // The type of a texture is immutable, so a change of multisampling needs a new one.
  if (std::exchange(samples_, samples) != samples) texture_ = {};
  const bool is_depth = format_ == GL_DEPTH_COMPONENT32F;
  bind(0);
  if (samples > 1) {
    glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, samples, format_, size.x, size.y, GL_TRUE);
  } else {
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format_), size.x, size.y, 0,
                 is_depth ? GL_DEPTH_COMPONENT : GL_RGBA, is_depth ? GL_FLOAT : GL_UNSIGNED_BYTE, nullptr);
    gl::set_bilinear_clamped();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, static_cast<GLint>(min_filter_));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, min_filter_ == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
    glBindTexture(GL_TEXTURE_2D, 0);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, texture_, 0);
  if (is_depth) {
    // Otherwise the framebuffer is incomplete on drivers that follow the rules from before OpenGL 4.1.
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
  }
  check_framebuffer(size, samples);
  size_ = size;
}

void RenderTexture::begin_drawing(const glm::ivec2& size, int samples) {
  reserve(size, samples);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  gl::set_viewport(size.x, size.y);
}

void check_framebuffer(const glm::ivec2& size, int samples) {
  gl::check_memory("the render target");
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    throw_error("the device does not support a render target of {}x{} pixels with {} samples", size.x, size.y,
                samples);
}

}  // namespace orrery::detail::render
