// Assembles the GLSL of each program from the files in shaders/. No function here needs an OpenGL context.
#pragma once

#include "render/features.hpp"

#include <string>

namespace orrery::detail::render {

/// Source text for each of a program's two stages.
struct ProgramSource {
  std::string vertex{};
  std::string fragment{};

  friend auto operator<=>(const ProgramSource&, const ProgramSource&) = default;
};

/// The programs of the renderer's passes.
enum class ProgramKind : std::uint8_t {
  surface,  ///< Forward shading, or a depth-only program without `feature::surface`.
  gbuffer,
  deferred_lighting,
  farthest_depth,
  ambient_occlusion,
  ambient_occlusion_blur,
  sky,
  backdrop,
  sprite,
  refraction_copy,
  refraction_reduce,
  debug_line,
  bloom,
  tone_map,
  post_process,
  copy,
};

/// The number of vertices that sky.vert expects: two triangles for each cell of its 24 x 24 grid.
inline constexpr int sky_vertex_count = 6 * 24 * 24;

/// Returns the complete source of the program of `kind` for `features`. `user_source` is the result of
/// `assemble_user_source`, or is empty.
ProgramSource assemble_program(ProgramKind kind, Features features, const ProgramSource& user_source = {});

}  // namespace orrery::detail::render
