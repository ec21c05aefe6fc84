#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Draws the depth of the opaque meshes, and estimates from it the fraction of the sky that each pixel sees.
/// The opaque pass applies that to the sky's light only.
class AmbientOcclusionPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return (frame.features & feature::ambient_occlusion) != 0;
  }
  void execute(Frame& frame) override;

 private:
  RenderTexture depth_{GL_DEPTH_COMPONENT32F};
  RenderTexture noisy_visibility_{GL_R8};
  RenderTexture visibility_{GL_R8};
};

}  // namespace orrery::detail::render
