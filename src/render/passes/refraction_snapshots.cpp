#include "render/passes/refraction_snapshots.hpp"

namespace orrery::detail::render {

int RefractionSnapshots::get_last_level() const {
  return std::bit_width(static_cast<unsigned>(std::max(size_.x, size_.y))) - 1;
}

glm::ivec2 RefractionSnapshots::get_level_size(int level) const { return glm::max(size_ >> level, 1); }

void RefractionSnapshots::begin_frame(const Frame& frame, int layer_count) {
  // A surface can then look past both walls of a hollow object in front of it.
  constexpr int max_snapshot_count = 3;
  frame.target.copy_depth_samples(opaque_depth_);
  sample_positions_.assign(frame.target.samples(), glm::vec2(0.5F));
  for (GLuint i = 0; frame.target.samples() > 1 && i < sample_positions_.size(); ++i)
    glGetMultisamplefv(GL_SAMPLE_POSITION, i, &sample_positions_[i].x);
  const int count = std::min(layer_count, max_snapshot_count);
  if (size_ == frame.context.size && count <= snapshot_count_) return;
  snapshot_count_ = 0;  // Forces another attempt if the allocation throws.
  size_ = frame.context.size;
  for (const auto& [texture, format] :
       {std::pair<GLuint, GLint>(radiance_, GL_RGBA16F), {mask_, GL_RGBA32F}}) {
    gl::bind(refraction_unit, GL_TEXTURE_2D_ARRAY, texture);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    for (int level = 0; level <= get_last_level(); ++level) {
      const glm::ivec2 size = get_level_size(level);
      glTexImage3D(GL_TEXTURE_2D_ARRAY, level, format, size.x, size.y, count, 0, GL_RGBA, GL_FLOAT, nullptr);
    }
  }
  gl::check_memory("the refracted image");
  snapshot_count_ = count;
}

void RefractionSnapshots::bind_levels(int base_level, int max_level) const {
  for (const auto& [unit, texture] :
       {std::pair<int, GLuint>(refraction_unit, radiance_), {refraction_mask_unit, mask_}}) {
    gl::bind(unit, GL_TEXTURE_2D_ARRAY, texture);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BASE_LEVEL, base_level);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, max_level);
  }
}

void RefractionSnapshots::draw_level(const Frame& frame, int snapshot_index, int level) const {
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, radiance_, level, snapshot_index);
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, mask_, level, snapshot_index);
  const glm::ivec2 size = get_level_size(level);
  gl::set_viewport(size.x, size.y);
  frame.resources.draw_fullscreen();
}

void RefractionSnapshots::capture_layer(Frame& frame, int layer_index, Features pass) {
  const int snapshot_index = layer_index % snapshot_count_;
  frame.block.viewport.w = static_cast<float>(snapshot_index);
  frame.bind_camera();
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  constexpr std::array<GLenum, 2> attachments{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
  glDrawBuffers(attachments.size(), attachments.data());
  frame.target.bind_radiance(source_unit);
  opaque_depth_.bind(second_source_unit);
  const Program& program = frame.resources.programs.use_program(
      ProgramKind::refraction_copy, pass & (feature::multisample | feature::slab_test));
  glUniform2fv(program.locate("orrery_sample_positions"), static_cast<GLsizei>(sample_positions_.size()),
               &sample_positions_[0].x);
  draw_level(frame, snapshot_index, 0);
  frame.resources.programs.use_program(ProgramKind::refraction_reduce);
  for (int level = 1; level <= get_last_level(); ++level) {
    // Sampling a texture is defined only if the level being drawn is outside its range of levels.
    bind_levels(level - 1, level - 1);
    draw_level(frame, snapshot_index, level);
  }
  bind_levels(0, get_last_level());
}

}  // namespace orrery::detail::render
