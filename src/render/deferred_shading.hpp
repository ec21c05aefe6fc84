#pragma once

#include "render/gl/render_target.hpp"
#include "render/gl/resources.hpp"

namespace orrery::detail::render {

/// Deferred shading of untextured opaque surfaces. A software driver runs the fragment shader for a whole
/// block of pixels wherever a triangle overlaps one, so forward shading of small triangles costs several
/// times their area. The target must have one sample per pixel.
class DeferredShading {
 public:
  /// The maximum number of `use_material` calls between `begin` and `finish`. The G-buffer has 10 bits for
  /// the index.
  static constexpr std::size_t max_materials = 1024;

  explicit DeferredShading(Resources& resources) : resources_(resources) {}

  /// Whether `binding` is for lit, opaque triangles, with no maps, vertex colours, extensions or user code.
  [[nodiscard]] static bool can_shade(const MaterialBinding& binding);
  [[nodiscard]] static bool is_supported(const Limits& limits);

  /// Binds the G-buffer and clears the depth buffer. `features` are those of any one of the materials to be
  /// drawn.
  void begin(const Target& target, Features features);
  /// Selects `binding` for the draws that follow, with the G-buffer program instead of the binding's own.
  void use_material(const MaterialBinding& binding);
  /// Shades every pixel that has geometry, clears the others to `background`, and leaves `target` bound.
  void finish(const Target& target, const glm::vec3& background);

 private:
  Resources& resources_;
  Features features_ = 0;
  std::vector<glm::vec4> materials_;
  gl::BufferTexture material_texture_;
  gl::Framebuffer framebuffer_;
  /// The normal and position textures, each with its allocated size.
  std::array<std::pair<gl::Texture, glm::ivec2>, 2> gbuffer_{};
};

}  // namespace orrery::detail::render
