#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Mipmapped copies of the radiance target, from which a transmissive surface reads only what is behind it.
/// Each layer of transmissive surfaces has a snapshot, and the latest few are kept in two array textures.
///
/// A texel of the first has the mean radiance of its valid samples. A sample is invalid if it shows an opaque
/// object in front of the layer. The texel of the second, the mask, has keys as in shaders/layers.glsl:
///   x  the fraction of the samples that are valid
///   y  the key that a fragment must be in front of to read the texel
///   z  the key of the layer's nearest surface, or 0
///   w  1 if a valid sample shows a transmissive surface, which the previous snapshot lacks; otherwise 0
class RefractionSnapshots {
 public:
  /// Prepares for `layer_count` layers, and copies the opaque depth. Changes the framebuffer bindings. Throws
  /// Error if the device is out of memory.
  void begin_frame(const Frame& frame, int layer_count);
  /// Copies the target for the layer `layer_index`, and binds the snapshots. Layers must be captured from the
  /// last to the first. With `feature::slab_test` in `pass`, the keys of that layer and of the next must be
  /// bound as a slab's front and back. Changes the framebuffer bindings and the depth test.
  void capture_layer(Frame& frame, int layer_index, Features pass);

 private:
  /// Binds both textures, and restricts them to the levels from `base_level` to `max_level`.
  void bind_levels(int base_level, int max_level) const;
  /// Runs the current program on each texel of `level` in the snapshot `snapshot_index`.
  void draw_level(const Frame& frame, int snapshot_index, int level) const;
  [[nodiscard]] int get_last_level() const;
  [[nodiscard]] glm::ivec2 get_level_size(int level) const;

  gl::Texture radiance_;
  gl::Texture mask_;
  gl::Framebuffer framebuffer_;
  RenderTexture opaque_depth_{GL_DEPTH_COMPONENT32F};
  std::vector<glm::vec2> sample_positions_;
  glm::ivec2 size_{0};
  int snapshot_count_ = 0;
};

}  // namespace orrery::detail::render
