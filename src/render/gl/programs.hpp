#pragma once

#include "render/gl/gl.hpp"
#include "render/shader_sources.hpp"

#include <map>

namespace orrery::detail::render {

/// A linked OpenGL program, with its uniform block and samplers assigned to their binding points.
class Program {
 public:
  /// Compiles and links `source`. `user` is the shader whose code ends its stages, if any. Throws Error with
  /// the driver's log.
  Program(const ProgramSource& source, const Shader* user);

  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }
  [[nodiscard]] GLint locate(const char* uniform) const { return glGetUniformLocation(name_, uniform); }
  /// Sets the vec4 `uniform` to `value`. The program must be in use.
  void set_vector(const char* uniform, const glm::vec4& value) const {
    glUniform4fv(locate(uniform), 1, &value.x);
  }

 private:
  /// Delegating to this makes the destructor run if linking fails.
  Program() = default;

  GLuint name_ = glCreateProgram();
};

/// Compiles each program on first use. The key is its kind, its features and any user source.
class ProgramCache {
 public:
  /// `shader` must not be null if `features` has `feature::user_code` or `feature::user_vertex_code`.
  std::shared_ptr<const Program> get_program(ProgramKind kind, Features features,
                                             const Shader* shader = nullptr);
  /// Makes the built-in program of `kind` for `features` current, and returns it.
  const Program& use_program(ProgramKind kind, Features features = 0);
  /// Deletes the programs with user code that nothing else references.
  void release_unused();

 private:
  std::map<std::tuple<ProgramKind, Features, ProgramSource>, std::shared_ptr<const Program>> programs_;
};

}  // namespace orrery::detail::render
