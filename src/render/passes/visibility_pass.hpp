#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Collects the sprites that the camera sees, and the meshes of the camera and of every shadow map. Allocates
/// the target that they need, and binds the camera's uniforms. The camera's depth is reversed.
class VisibilityPass final : public Pass {
 public:
  void execute(Frame& frame) override;

 private:
  /// Sets `queries_` to `frame.view`, then `culled_view` if culling is off, and then the shadow views.
  void list_queries(Frame& frame, const View& culled_view);
  /// Allocates `frame.target`, and adds its features to `frame`.
  void prepare_target(Frame& frame);

  std::vector<scene::ViewQuery> queries_;
  SpriteList sprites_;
  /// Whether any frame has blended. It is never reset, so that a sprite which enters and leaves the view does
  /// not reallocate the target each time.
  bool has_blended_ = false;
};

/// Returns the culling frustum and the LOD error tolerance of the camera.
View make_camera_view(const FrameContext& context);

}  // namespace orrery::detail::render
