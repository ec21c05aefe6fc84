#include "render/passes/light_pass.hpp"

namespace orrery::detail::render {

void LightPass::execute(Frame& frame) {
  frame.features |= frame.lighting.prepare(frame.scene, frame.context, frame.capabilities, frame.block);
  frame.stats.lights = frame.lighting.light_count();
  if ((frame.features & feature::clustered_lights) == 0) return;
  lights_.fill(lights_unit, GL_RGBA32F, frame.lighting.light_texels());
  clusters_.fill(clusters_unit, GL_R32UI, frame.lighting.cluster_texels());
}

}  // namespace orrery::detail::render
