#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Clears the target, and draws the opaque and alpha-masked meshes.
class OpaquePass final : public Pass {
 public:
  void execute(Frame& frame) override;
};

/// Draws the gradient or the environment image where no mesh is.
class SkyPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override { return !frame.scene.sky.background; }
  void execute(Frame& frame) override;
};

}  // namespace orrery::detail::render
