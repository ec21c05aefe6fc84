// A frame is a list of passes, which renderer.cpp executes in order.
#pragma once

#include <orrery/scene/sprite_list.hpp>

#include "render/gl/render_target.hpp"
#include "render/lighting/lighting.hpp"
#include "render/mesh_renderer.hpp"

namespace orrery::detail::render {

/// The data that the passes of one frame share.
struct Frame {
  const Scene& scene;
  const FrameContext& context;
  DeviceCapabilities& capabilities;
  Resources& resources;
  MeshRenderer& meshes;
  Lighting& lighting;
  Target& target;

  /// The camera's uniforms. Passes before `VisibilityPass` may complete them.
  FrameBlock block{};
  /// The features of the camera's colour passes. A pass adds those of the inputs that it has bound.
  Features features = 0;
  FrameStats stats{};

  // The results of `VisibilityPass`.
  View view{};
  const scene::ViewDraws* draws = nullptr;
  const SpriteList* sprites = nullptr;
  /// The index in `meshes` of the first shadow view. The views of directional lights precede those of local
  /// ones.
  std::size_t first_shadow_view = 0;
  /// Whether the opaque meshes use `DeferredShading`.
  bool is_deferred = false;

  /// The factor on the texture that `BloomPass` has bound to `second_source_unit`, or 0.
  float bloom_weight = 0;

  /// Binds `block`, and selects the clip-space depth range of its projection.
  void bind_camera() const {
    meshes.upload_view(block, context.camera.position);
    if (capabilities.has_clip_control) glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  }
};

/// A step of the frame. It sets the framebuffer, the depth test and the blending that it needs, and allocates
/// its textures when it first executes.
class Pass {
 public:
  Pass() = default;
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  /// Whether the pass has work in `frame`.
  [[nodiscard]] virtual bool is_enabled(const Frame& /*frame*/) const { return true; }
  virtual void execute(Frame& frame) = 0;
};

}  // namespace orrery::detail::render
