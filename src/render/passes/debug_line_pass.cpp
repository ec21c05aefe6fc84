#include "render/passes/debug_line_pass.hpp"

#include "geometry/validate.hpp"

namespace orrery::detail::render {

void DebugLinePass::execute(Frame& frame) {
  constexpr float hidden_opacity = 0.15F;
  vertices_.clear();
  for (const auto& [start, end, color] : frame.scene.debug_lines) {
    validate_finite("DebugLine::start", start);
    validate_finite("DebugLine::end", end);
    validate_components("DebugLine::color", color, Interval::non_negative());
    vertices_.push_back({start - frame.context.camera.position, color});
    vertices_.push_back({end - frame.context.camera.position, color});
  }
  glBindVertexArray(array_);
  gl::stream_buffer(GL_ARRAY_BUFFER, buffer_, std::span<const Vertex>(vertices_));
  glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                        gl::to_buffer_offset(offsetof(Vertex, position)));
  glVertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                        gl::to_buffer_offset(offsetof(Vertex, color)));
  glEnableVertexAttribArray(0);
  glEnableVertexAttribArray(1);

  frame.target.bind_scene();
  gl::set_blending(gl::Blending::unlit);
  const Program& program =
      frame.resources.programs.use_program(ProgramKind::debug_line, frame.features & feature::orthographic);
  for (const auto& [depth_function, opacity] :
       {std::pair<GLenum, float>(GL_LESS, hidden_opacity), {GL_GEQUAL, 1}}) {
    gl::set_depth_test(depth_function, false);
    program.set_vector("parameters", glm::vec4(opacity));
    glDrawArrays(GL_LINES, 0, static_cast<GLsizei>(vertices_.size()));
  }
}

}  // namespace orrery::detail::render
