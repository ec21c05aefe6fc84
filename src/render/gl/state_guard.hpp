#pragma once

#include "render/gl/gl.hpp"

#include <array>
#include <optional>

namespace orrery::detail::render {

/// The OpenGL state that rendering depends on or changes. The defaults are those of a new context, except
/// that dithering is off. State that exists per draw buffer or per viewport must be set with the indexed
/// calls: the other calls would overwrite every index. Passes use two draw buffers, and blend only the first.
struct GlState {
  /// The first is GL_MULTISAMPLE.
  std::array<bool, 27> enabled{true};
  /// The first two are the pack and unpack alignments.
  std::array<GLint, 14> pixel_store{4, 4};
  std::array<GLint, 6> buffers{};
  std::array<std::array<GLint, 4>, 2> color_masks{
      {{GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}, {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}}};
  /// A new context's viewport is the size of its window, so there is no default.
  std::optional<std::array<GLfloat, 4>> viewport{};
  std::array<GLdouble, 2> depth_range{0, 1};
  std::array<GLint, 2> polygon_mode{GL_FILL, GL_FILL};
  GLfloat point_size = 1;
  GLfloat line_width = 1;
  std::array<bool, 2> blending{};
  bool scissoring = false;
  GLint draw_framebuffer = 0;
  GLint read_framebuffer = 0;
  GLint renderbuffer = 0;
  GLint program = 0;
  GLint vertex_array = 0;
  GLint active_texture = GL_TEXTURE0;
  GLint depth_function = GL_LESS;
  GLint depth_mask = GL_TRUE;
  GLint front_face = GL_CCW;
  GLint cull_face = GL_BACK;
  /// The source and destination factors for RGB and for alpha, and the two equations.
  std::array<GLint, 6> blend{GL_ONE, GL_ZERO, GL_ONE, GL_ZERO, GL_FUNC_ADD, GL_FUNC_ADD};
  std::array<GLint, 2> clip_control{GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE};
};

/// Sets the default `GlState` for a scope.
class GlStateGuard {
 public:
  /// On destruction, the guard restores the caller's state if `restores_state` is set, and otherwise sets the
  /// default again, which takes no queries.
  GlStateGuard(bool restores_state, bool has_clip_control);
  GlStateGuard(const GlStateGuard&) = delete;
  GlStateGuard& operator=(const GlStateGuard&) = delete;
  ~GlStateGuard();

 private:
  GlState final_state_;
  bool has_clip_control_;
};

}  // namespace orrery::detail::render
