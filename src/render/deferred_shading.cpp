// Deferred shading: a geometry pass writes the G-buffer, and a lighting pass shades each pixel once.
#include "render/deferred_shading.hpp"

#include "core/assert.hpp"
#include "render/frame_block.hpp"

namespace orrery::detail::render {

bool DeferredShading::can_shade(const MaterialBinding& binding) {
  using namespace feature;
  return (binding.features & (maps | layers | vertex_colors | alpha_mask | alpha_blend | unlit | user_code |
                              user_vertex_code | points_or_lines | deformed)) == 0;
}

bool DeferredShading::is_supported(const Limits& limits) {
  return limits.texture_units >= 9 && std::cmp_greater_equal(limits.buffer_texels, 3 * max_materials);
}

void DeferredShading::begin(const Target& target, Features features) {
  ORRERY_ASSERT(target.samples() == 1);
  const bool has_positions =
      (features & (feature::main_light_shadow | feature::clustered_lights | feature::fog)) != 0;
  features_ =
      (features & ~feature::double_sided) | select_features(has_positions, feature::gbuffer_positions);
  materials_.clear();
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, target.depth());
  constexpr std::array<GLenum, 2> attachments{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
  const int count = has_positions ? 2 : 1;
  for (int i = 0; i < 2; ++i) {
    auto& [texture, size] = gbuffer_[i];
    gl::bind(i, GL_TEXTURE_2D, texture);
    if (i < count && size != target.size()) {
      glTexImage2D(GL_TEXTURE_2D, 0, i == 0 ? GL_R32UI : GL_RGBA32F, target.size().x, target.size().y, 0,
                   i == 0 ? GL_RED_INTEGER : GL_RGBA, i == 0 ? GL_UNSIGNED_INT : GL_FLOAT, nullptr);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
      gl::check_memory("the G-buffer");
      size = target.size();
    }
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[i], GL_TEXTURE_2D, i < count ? GLuint{texture} : 0, 0);
  }
  glDrawBuffers(count, attachments.data());
  gl::set_viewport(target.size().x, target.size().y);
  gl::clear_depth();
}

void DeferredShading::use_material(const MaterialBinding& binding) {
  ORRERY_ASSERT(can_shade(binding) && materials_.size() < 3 * max_materials);
  const Program& gbuffer_program = resources_.programs.use_program(
      ProgramKind::gbuffer, feature::surface |
                                (features_ & (feature::gbuffer_positions | feature::fragment_depth)) |
                                (binding.features & feature::double_sided));
  glUniform1ui(gbuffer_program.locate("material_index"), materials_.size() / 3);
  std::copy_n(binding.uniforms[0].values.begin(), 3, std::back_inserter(materials_));
  features_ |= binding.features & feature::emissive;
}

void DeferredShading::finish(const Target& target, const glm::vec3& background) {
  target.clear_color(background);
  resources_.programs.use_program(ProgramKind::deferred_lighting, features_ | feature::deferred_lighting);
  for (int i = 0; i < 2; ++i) gl::bind(i, GL_TEXTURE_2D, gbuffer_[i].first);
  material_texture_.fill(table_unit, GL_RGBA32F, std::span<const glm::vec4>(materials_));
  // The triangle is on the far plane, so GL_LESS selects the pixels that have geometry.
  gl::set_depth_test(GL_LESS, false);
  resources_.draw_generated_vertices(GL_TRIANGLES, 3);
  gl::set_depth_test(GL_GEQUAL, true);
}

}  // namespace orrery::detail::render
