#pragma once

#include "render/features.hpp"
#include "render/lighting/clusters.hpp"
#include "render/lighting/shadow_views.hpp"

namespace orrery::detail::render {

/// Converts a scene's lights to shader inputs. The main light, which is the first directional light, is
/// stored in `FrameBlock`. All others are in buffer textures, so no program depends on the light count.
class Lighting {
 public:
  /// The views of one array of shadow maps, in the order of its layers.
  struct ShadowSet {
    int size = 0;
    std::vector<ShadowView> views;
  };

  /// Culls and packs the lights of `scene`, and computes their shadow views. Writes the lighting fields of
  /// `block`, and returns the features that the lights need.
  Features prepare(const Scene& scene, const FrameContext& frame, DeviceCapabilities& capabilities,
                   FrameBlock& block);

  [[nodiscard]] std::size_t light_count() const { return visible_lights_.size(); }
  [[nodiscard]] std::span<const glm::vec4> light_texels() const { return texels_; }
  [[nodiscard]] std::span<const std::uint32_t> cluster_texels() const { return clusters_.texels(); }

  ShadowSet directional_shadows;
  ShadowSet local_shadows;

 private:
  struct VisibleLight {
    const Light* light;
    /// Bounds the lit volume.
    DSphere sphere;
    double range;
    /// The priority when lights or shadows must be dropped. Higher values are retained.
    double importance;
    bool shadows;
  };

  void collect_visible_lights(const Scene& scene, const FrameContext& frame);
  /// Returns whether the shadow maps of `light` fit the limits. Counts the light if so, and reports it if
  /// not.
  bool reserve_shadow_maps(const Light& light, const FrameContext& frame, DeviceCapabilities& capabilities);
  /// Appends the texels of `visible`, and returns its features. `extent` is the bounding sphere of the scene.
  Features pack_light(const VisibleLight& visible, const FrameContext& frame, const DSphere& extent,
                      DeviceCapabilities& capabilities);

  std::vector<VisibleLight> visible_lights_;
  std::vector<glm::vec4> texels_;
  std::vector<Clusters::Item> items_;
  Clusters clusters_;
  int shadowed_count_ = 0;
};

}  // namespace orrery::detail::render
