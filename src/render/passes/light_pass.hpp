#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Culls the punctual lights, computes their shadow views, and uploads the light clusters.
class LightPass final : public Pass {
 public:
  void execute(Frame& frame) override;

 private:
  gl::BufferTexture lights_;
  gl::BufferTexture clusters_;
};

}  // namespace orrery::detail::render
