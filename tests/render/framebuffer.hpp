#pragma once

#include <epoxy/gl.h>
#include <glm/vec2.hpp>

namespace orrery::test {

/// Returns a new framebuffer, which stays bound, with a colour buffer of `format` and `size` pixels.
inline GLuint create_framebuffer(GLenum format, const glm::ivec2& size) {
  GLuint framebuffer = 0;
  GLuint color = 0;
  glGenFramebuffers(1, &framebuffer);
  glGenRenderbuffers(1, &color);
  glBindRenderbuffer(GL_RENDERBUFFER, color);
  glRenderbufferStorage(GL_RENDERBUFFER, format, size.x, size.y);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
  return framebuffer;
}

}  // namespace orrery::test
