#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Renders shadow maps into two depth texture arrays: one for directional lights, and one for local lights.
class ShadowPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return (frame.features & feature::shadows) != 0;
  }
  /// Renders each shadow view of `frame.lighting`, and binds the arrays to their texture units.
  void execute(Frame& frame) override;

 private:
  /// An array of square depth maps.
  struct MapArray {
    int unit;
    GLenum format;
    gl::Texture texture{};
    int size = 0;
    int layer_count = 0;

    /// Reallocates the texture unless it has `new_size` texels a side and at least `min_layer_count` layers.
    void reserve(int new_size, int min_layer_count);
  };

  void draw_set(Frame& frame, const Lighting::ShadowSet& set, MapArray& maps);

  MapArray directional_maps_{directional_shadow_unit, GL_DEPTH_COMPONENT16};
  MapArray local_maps_{local_shadow_unit, GL_DEPTH_COMPONENT24};
  gl::Framebuffer framebuffer_;
};

}  // namespace orrery::detail::render
