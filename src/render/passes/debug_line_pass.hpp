#pragma once

#include "render/passes/pass.hpp"

namespace orrery::detail::render {

/// Draws `Scene::debug_lines` over the scene, faintly where an opaque surface hides them.
class DebugLinePass final : public Pass {
 public:
  [[nodiscard]] bool is_enabled(const Frame& frame) const override {
    return !frame.scene.debug_lines.empty();
  }
  /// Throws Error for an invalid line.
  void execute(Frame& frame) override;

 private:
  struct Vertex {
    /// Relative to the camera.
    glm::vec3 position;
    glm::vec4 color;
  };

  std::vector<Vertex> vertices_;
  gl::Buffer buffer_;
  gl::VertexArray array_;
};

}  // namespace orrery::detail::render
