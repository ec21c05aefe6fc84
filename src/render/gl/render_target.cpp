#include "render/gl/render_target.hpp"

#include "core/assert.hpp"
#include "core/validate.hpp"
#include "render/frame_block.hpp"

#include <glm/gtc/color_space.hpp>

#include <algorithm>

namespace orrery::detail::render {

void Target::reserve(const glm::ivec2& size, int samples, bool has_radiance) {
  ORRERY_ASSERT(has_radiance || samples == 1);
  if (is_allocated() && size == output.size() && samples == requested_samples_ &&
      has_radiance == has_radiance_)
    return;
  samples_ = 0;  // Forces another attempt if an allocation throws.
  requested_samples_ = samples;
  has_radiance_ = has_radiance;
  output.reserve(size);
  radiance_ = RenderTexture(radiance_format, GL_LINEAR);  // Frees the storage, which may not be needed again.
  if (has_radiance) radiance_.reserve(size, samples);
  glBindFramebuffer(GL_FRAMEBUFFER, scene_framebuffer_);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, (has_radiance ? radiance_ : output).texture(),
                       0);
  glBindRenderbuffer(GL_RENDERBUFFER, depth_);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, GL_DEPTH_COMPONENT32F, size.x,
                                   size.y);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth_);
  check_framebuffer(size, samples);
  samples_ = std::max(gl::get_integer(GL_SAMPLES), 1);
}

void Target::bind_scene() const {
  glBindFramebuffer(GL_FRAMEBUFFER, scene_framebuffer_);
  gl::set_viewport(size().x, size().y);
}

void Target::clear_color(const glm::vec3& background) const {
  bind_scene();
  const glm::vec3 clamped = glm::min(background, 1.0F);
  const glm::vec4 color(has_radiance_ ? clamped : glm::convertLinearToSRGB(clamped), 1);
  glClearBufferfv(GL_COLOR, 0, &color.x);
}

void Target::copy_scene(RenderTexture& destination, GLbitfield buffer, int samples) const {
  destination.begin_drawing(size(), samples);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, scene_framebuffer_);
  glBlitFramebuffer(0, 0, size().x, size().y, 0, 0, size().x, size().y, buffer, GL_NEAREST);
}

void Target::copy_radiance(RenderTexture& destination) const { copy_scene(destination, GL_COLOR_BUFFER_BIT); }

void Target::copy_depth_samples(RenderTexture& destination) const {
  copy_scene(destination, GL_DEPTH_BUFFER_BIT, samples_);
}

void Target::bind_depth_copy() {
  copy_scene(depth_copy_, GL_DEPTH_BUFFER_BIT);
  depth_copy_.bind(depth_unit);
}

Image Target::read() const {
  Image image{output.size().x, output.size().y,
              std::vector<glm::u8vec4>(static_cast<std::size_t>(output.size().x) * output.size().y)};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, output.framebuffer());
  glReadPixels(0, 0, output.size().x, output.size().y, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  // OpenGL returns the bottom row first.
  for (int y = 0; y < output.size().y / 2; ++y)
    std::swap_ranges(&image.at(0, y), &image.at(0, y + 1), &image.at(0, output.size().y - 1 - y));
  return image;
}

void Target::present(GLuint framebuffer, const glm::ivec2& size) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, output.framebuffer());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  if (gl::get_integer(GL_SAMPLE_BUFFERS) != 0)
    throw_invalid_argument("framebuffer", "a framebuffer without multisampling", framebuffer);
  glBlitFramebuffer(0, 0, output.size().x, output.size().y, 0, 0, size.x, size.y, GL_COLOR_BUFFER_BIT,
                    size == output.size() ? GL_NEAREST : GL_LINEAR);
}

}  // namespace orrery::detail::render
