#include "render/passes/output_passes.hpp"

namespace orrery::detail::render {

void ToneMapPass::execute(Frame& frame) {
  const RenderSettings& settings = frame.context.settings;
  const bool is_last = settings.post_processing.empty();
  (is_last ? frame.target.output : frame.target.intermediates[0]).begin_drawing(frame.context.size);
  frame.target.bind_radiance(source_unit);
  const Features features = select_tone_mapping(settings) | select_features(is_last, feature::srgb_output) |
                            (frame.features & feature::multisample) |
                            select_features(frame.bloom_weight > 0, feature::bloom);
  frame.resources.programs.use_program(ProgramKind::tone_map, features)
      .set_vector("parameters", glm::vec4(frame.bloom_weight));
  frame.resources.draw_fullscreen();
}

void PostProcessPass::execute(Frame& frame) {
  const auto& shaders = frame.context.settings.post_processing;
  Target& target = frame.target;
  target.bind_depth_copy();
  for (std::size_t i = 0; i < shaders.size(); ++i) {
    const bool is_last = i + 1 == shaders.size();
    const MaterialBinding& binding =
        frame.resources.get_post_process_binding(shaders[i], select_features(is_last, feature::srgb_output));
    (is_last ? target.output : target.intermediates[(i + 1) % 2]).begin_drawing(frame.context.size);
    target.intermediates[i % 2].bind(source_unit);
    binding.program->use();
    binding.apply();
    frame.resources.draw_fullscreen();
    for (const MaterialBinding::TextureBinding& texture : binding.textures) glBindSampler(texture.unit, 0);
  }
}

}  // namespace orrery::detail::render
