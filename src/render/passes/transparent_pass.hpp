#pragma once

#include "render/passes/depth_layers.hpp"
#include "render/passes/refraction_snapshots.hpp"
#include "render/sprite_renderer.hpp"

namespace orrery::detail::render {

/// Draws the blended and transmissive meshes and the sprites, from back to front at each sample.
///
/// The transmissive surfaces partition each sample's depth range into slabs, which are drawn from the last to
/// the first. A slab has one transmissive surface, at its back, and the blended fragments in front of that.
/// The surface reads a copy of the target, which thus has every sample behind it, and no blended fragment
/// that is in front of it. A frame without transmission has one slab, and no slab test.
///
/// Within a slab, the blended surfaces partition each sample's depth range into layers, which are also drawn
/// from the last to the first. Every sample of a fragment is in exactly one layer.
///
/// The last layer of each kind is unbounded, and is ordered by object.
class TransparentPass final : public Pass {
 public:
  TransparentPass(DeviceCapabilities& capabilities, ProgramCache& programs)
      : sprites_(capabilities, programs) {}

  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return !frame.draws->blended.empty() || !frame.sprites->instances().empty();
  }
  void execute(Frame& frame) override;

 private:
  /// Draws the meshes and the sprites, merged in the order of their centres.
  void draw_by_object(Frame& frame, Features features);
  /// Draws `blended_draws_` and the sprites in up to `max_count` layers.
  void draw_layers(Frame& frame, Features features, int max_count);
  /// Draws the meshes and the sprites in slabs, with up to `max_count` layers of each kind.
  void draw_slabs(Frame& frame, Features features, int max_count);

  SpriteRenderer sprites_;
  /// The frame's transparent draws without and with transmission.
  std::vector<DrawList::Draw> blended_draws_;
  std::vector<DrawList::Draw> transmissive_draws_;
  DepthLayers blended_layers_{DepthLayers::Kind::blended};
  DepthLayers transmissive_layers_{DepthLayers::Kind::transmissive};
  RefractionSnapshots snapshots_;
};

/// Returns `RenderSettings::transparent_layers`, or 0 if the device has too few texture units for layers.
int count_exact_layers(const Frame& frame);

}  // namespace orrery::detail::render
