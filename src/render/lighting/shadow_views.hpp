// Computes the view and projection of each shadow map.
#pragma once

#include <orrery/scene/draw_list.hpp>

#include "render/frame_block.hpp"
#include "render/frame_context.hpp"

namespace orrery::detail::render {

struct ShadowView {
  /// From world space relative to `view.eye` to clip space.
  glm::mat4 matrix;
  View view;
};

struct Cascades {
  glm::vec3 right;
  /// In the format of `main_light_cascades` in shaders/common.glsl. Unused entries repeat the last cascade.
  std::array<glm::vec4, max_cascades> boxes;
};

/// Appends 1 to `max_count` cascades of `size` texels a side to `views`, for a light that travels along
/// `direction`. They cover the visible part of `extent`, the bounding sphere of the scene.
Cascades add_directional_views(const glm::dvec3& direction, const FrameContext& frame, const DSphere& extent,
                               int size, int max_count, std::vector<ShadowView>& views);

/// Returns the number of shadow maps for a point or spot light: 1 for a narrow spot light, otherwise 6.
int count_local_views(const Light& light);

/// Appends the shadow views of a point or spot light, which lights nothing beyond `max_distance`, to `views`.
/// Returns the two texels that `sample_local_shadow` takes in shaders/lighting.glsl.
std::array<glm::vec4, 2> add_local_views(const Light& light, double max_distance, const FrameContext& frame,
                                         int size, std::vector<ShadowView>& views);

}  // namespace orrery::detail::render
