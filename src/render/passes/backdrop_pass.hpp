#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Draws scrolling background layers on the far plane, behind all geometry.
class BackdropPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override { return !frame.scene.backdrops.empty(); }
  /// Blends the backdrops in order. Throws Error for an invalid backdrop.
  void execute(Frame& frame) override;
};

}  // namespace orrery::detail::render
