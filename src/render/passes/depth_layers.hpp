#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// The depths of the nearest surfaces of a list of draws, found by depth peeling (Everitt, "Interactive
/// order-independent transparency", 2001). Each sample of the target has a key: see shaders/layers.glsl.
class DepthLayers {
 public:
  enum class Kind : std::uint8_t {
    /// Peeling ends at a sample when the nearer surfaces hide the rest.
    blended,
    /// Peeling finds every surface.
    transmissive
  };

  explicit DepthLayers(Kind kind) : kind_(kind) {}

  /// Finds from 1 to `max_count` layers of `draws`, for a pass with the features `pass`. Changes the
  /// framebuffer, the depth test and the textures that bound a layer of this kind.
  void peel(Frame& frame, std::span<const DrawList::Draw> draws, Features pass, int max_count);

  /// Returns the number of layers. Those at the end may be empty.
  [[nodiscard]] int count() const { return count_; }
  /// Binds the keys of the layer `index` to `unit`. They are those of the near plane if `index` is negative,
  /// and those of the far plane if it is at least `count()`.
  void bind_keys(int index, int unit) const;
  /// Returns the query for a `gl::ConditionalRender` that skips the layer `index` if it is empty. The first
  /// layer is never skipped, because it also has the fragments that peeling has missed.
  [[nodiscard]] GLuint get_draw_condition(int index) const {
    return index == 0 ? 0 : GLuint{layers_[index].occupancy};
  }

 private:
  struct Layer {
    /// The key of the layer's front surface, or 0 where it has none.
    RenderTexture keys{GL_DEPTH_COMPONENT32F};
    /// Whether any pixel has a surface.
    gl::Query occupancy;
  };

  /// Binds and clears the framebuffer of the layer `index`, and binds the results of the previous layer.
  void begin_layer(const glm::ivec2& size, int samples, int index);

  Kind kind_;
  std::vector<Layer> layers_;
  int count_ = 0;
  /// The fraction of light that passes the blended layers so far, for even and odd layers.
  std::array<RenderTexture, 2> transmittances_{RenderTexture(GL_R16F), RenderTexture(GL_R16F)};
  /// Constant textures, with the keys of the near and the far plane.
  RenderTexture near_key_{GL_DEPTH_COMPONENT32F};
  RenderTexture far_key_{GL_DEPTH_COMPONENT32F};
};

}  // namespace orrery::detail::render
