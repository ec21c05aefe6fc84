#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Binds the prefiltered atlas of the sky, and computes it when an image is first used. Prefiltering is
/// linear, so one atlas of the weights of the gradient's three colours serves every gradient.
class EnvironmentPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return frame.context.settings.image_based_lighting;
  }
  /// Throws Error if the sky's image is invalid.
  void execute(Frame& frame) override;
};

}  // namespace orrery::detail::render
