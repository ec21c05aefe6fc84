#pragma once

#include "render/depth_pyramid.hpp"
#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Removes the objects that large opaque objects hide from the camera's draws.
///
/// The device draws the occluders of this very frame, with the frame's LODs and sample positions, so the
/// image cannot change, even through a crack between two walls. Reading their depth back waits for the
/// device, so the pass runs only while it removes enough triangles, and otherwise tries again at intervals.
class OcclusionCullingPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    const RenderSettings& settings = frame.context.settings;
    return settings.culling && settings.occlusion_culling && !settings.cull_for;
  }
  void execute(Frame& frame) override;

 private:
  /// Sets `occluders_`, and invalidates `frame.draws`.
  void collect_occluders(Frame& frame);
  /// Builds `pyramid_` from `occluders_`.
  void draw_occluders(Frame& frame);

  std::vector<DrawList::Draw> occluders_;
  RenderTexture depth_{GL_DEPTH_COMPONENT32F};
  RenderTexture tiles_{GL_R32F};
  std::vector<float> tile_depths_;
  DepthPyramid pyramid_;
  int frames_until_retry_ = 0;
};

}  // namespace orrery::detail::render
