#include "render/passes/ambient_occlusion_pass.hpp"

namespace orrery::detail::render {

void AmbientOcclusionPass::execute(Frame& frame) {
  const RenderSettings& settings = frame.context.settings;
  const glm::vec4 parameters(settings.ambient_occlusion_radius, settings.ambient_occlusion, 0, 0);
  depth_.begin_drawing(frame.context.size);
  gl::clear_depth();
  gl::set_depth_test(GL_GEQUAL, true);
  frame.meshes.draw(frame.draws->opaque, feature::depth_only | (frame.features & feature::orthographic),
                    MeshRenderer::Order::by_state);

  noisy_visibility_.begin_drawing(frame.context.size);
  depth_.bind(depth_unit);
  frame.resources.programs.use_program(ProgramKind::ambient_occlusion).set_vector("parameters", parameters);
  frame.resources.draw_fullscreen();

  visibility_.begin_drawing(frame.context.size);
  noisy_visibility_.bind(source_unit);
  frame.resources.programs.use_program(ProgramKind::ambient_occlusion_blur)
      .set_vector("parameters", parameters);
  frame.resources.draw_fullscreen();
  visibility_.bind(ambient_occlusion_unit);
}

}  // namespace orrery::detail::render
