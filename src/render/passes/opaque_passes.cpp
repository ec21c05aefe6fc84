#include "render/passes/opaque_passes.hpp"

namespace orrery::detail::render {

void OpaquePass::execute(Frame& frame) {
  const glm::vec3 background = frame.scene.sky.background.value_or(glm::vec3(0));
  frame.stats.visible = frame.draws->instance_count;
  frame.stats.draw_calls = frame.draws->opaque.size() + frame.draws->blended.size();
  gl::set_depth_test(GL_GEQUAL, true);
  if (frame.is_deferred) {
    frame.stats.triangles =
        frame.meshes.draw_deferred(frame.draws->opaque, frame.features, frame.target, background);
    return;
  }
  frame.target.clear_color(background);
  gl::clear_depth();
  frame.stats.triangles =
      frame.meshes.draw(frame.draws->opaque, frame.features, MeshRenderer::Order::by_state);
}

void SkyPass::execute(Frame& frame) {
  const Sky& sky = frame.scene.sky;
  const Features mask = feature::output | feature::fog |
                        select_features(sky.environment && sky.shows_environment, feature::environment);
  frame.target.bind_scene();
  gl::set_depth_test(GL_GEQUAL, false);
  gl::set_blending(gl::Blending::none);
  frame.resources.programs.use_program(ProgramKind::sky, frame.features & mask);
  frame.resources.draw_generated_vertices(GL_TRIANGLES, sky_vertex_count);
}

}  // namespace orrery::detail::render
