#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Resolves and tone-maps the radiance, into the output or into the input of `PostProcessPass`.
class ToneMapPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override { return frame.target.has_radiance(); }
  void execute(Frame& frame) override;
};

/// Runs the shaders in `RenderSettings::post_processing`. The last one writes the output.
class PostProcessPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return !frame.context.settings.post_processing.empty();
  }
  /// Throws Error if a shader is invalid, does not compile or exceeds the device's limits.
  void execute(Frame& frame) override;
};

}  // namespace orrery::detail::render
