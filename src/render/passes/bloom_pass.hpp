#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Blurs the radiance above 1 with a pyramid of textures, and sums its levels, as in Jimenez, "Next
/// generation post processing in Call of Duty: Advanced Warfare", 2014. `ToneMapPass` adds the result to the
/// image.
class BloomPass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return frame.context.settings.bloom > 0;
  }
  void execute(Frame& frame) override;

 private:
  RenderTexture resolved_radiance_{GL_RGBA16F, GL_LINEAR};
  /// From half the frame's resolution down.
  std::vector<RenderTexture> levels_;
};

}  // namespace orrery::detail::render
