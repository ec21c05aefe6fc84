#include "render/passes/environment_pass.hpp"

namespace orrery::detail::render {

void EnvironmentPass::execute(Frame& frame) {
  const int min_size = get_atlas_size(min_environment_height).y;
  if (frame.capabilities.clamp_to_limit(&Limits::texture_size, min_size, "left out image-based lighting") <
      min_size)
    return;
  const Sky& sky = frame.scene.sky;
  const DeviceEnvironment& environment =
      frame.resources.get_environment(sky.environment ? sky.environment : get_gradient_weights());
  gl::bind(environment_unit, GL_TEXTURE_2D, environment.texture);
  const glm::mat3 colors = frame.context.settings.exposure * environment.scale *
                           (sky.environment ? glm::mat3(sky.environment_intensity)
                                            : glm::mat3(sky.zenith, sky.horizon, sky.ground));
  for (int i = 0; i < 3; ++i) frame.block.environment_colors[i] = {colors[i], 0};
  frame.block.environment = {std::cos(sky.environment_rotation), std::sin(sky.environment_rotation),
                             environment.height, get_last_environment_level(environment.height)};
  frame.features |= feature::environment;
}

}  // namespace orrery::detail::render
