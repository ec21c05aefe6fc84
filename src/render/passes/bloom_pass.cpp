#include "render/passes/bloom_pass.hpp"

namespace orrery::detail::render {

void BloomPass::execute(Frame& frame) {
  // The coarsest level has 12 to 24 rows, so the glow covers the same angle at any resolution.
  constexpr unsigned min_level_height = 12;
  // A cap on the input keeps a highlight smaller than a pixel from flickering across the image.
  constexpr float max_source_radiance = 256;
  constexpr float max_half_float = 65504;
  const glm::ivec2 size = frame.context.size;
  const int level_count = std::max(std::bit_width(size.y / min_level_height) - 1, 1);
  const auto get_level_size = [&](int level) { return glm::max(size >> (level + 1), 1); };
  while (std::cmp_less(levels_.size(), level_count)) levels_.emplace_back(GL_RGBA16F, GL_LINEAR);
  for (int level = 0; level < level_count; ++level) levels_[level].reserve(get_level_size(level));
  if (frame.target.samples() > 1) {
    frame.target.copy_radiance(resolved_radiance_);
    resolved_radiance_.bind(source_unit);
  } else {
    frame.target.bind_radiance(source_unit);
  }

  const Program& program = frame.resources.programs.use_program(ProgramKind::bloom);
  const auto filter_into = [&](int level, const glm::vec3& parameters, gl::Blending blending) {
    levels_[level].begin_drawing(get_level_size(level));
    program.set_vector("parameters", {parameters, 0});
    frame.resources.draw_fullscreen(blending);
    levels_[level].bind(source_unit);
  };
  filter_into(0, {0.75F, 1, max_source_radiance}, gl::Blending::none);
  for (int level = 1; level < level_count; ++level)
    filter_into(level, {0.75F, 0, max_half_float}, gl::Blending::none);
  // The shader's alpha is 0, so blending adds.
  for (int level = level_count - 2; level >= 0; --level)
    filter_into(level, {0.5F, 0, max_half_float}, gl::Blending::lit);
  levels_[0].bind(second_source_unit);
  frame.bloom_weight = frame.context.settings.bloom / static_cast<float>(level_count);
}

}  // namespace orrery::detail::render
