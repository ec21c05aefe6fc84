#include "render/gl/programs.hpp"

#include "core/format.hpp"
#include "render/frame_block.hpp"
#include "render/user_shader.hpp"

namespace orrery::detail::render {

Program::Program(const ProgramSource& source, const Shader* user) : Program() {
  std::array<char, 4096> log{};
  const auto throw_log = [&](bool is_vertex_stage) {
    if (user == nullptr) throw_error("the driver rejected a built-in shader: {}", std::string(log.data()));
    throw Error(translate_compiler_log(log.data(), get_user_code_name(*user, is_vertex_stage)));
  };
  GLint succeeded = GL_FALSE;
  for (const auto& [stage, text] : {std::pair(GL_VERTEX_SHADER, source.vertex.c_str()),
                                    std::pair(GL_FRAGMENT_SHADER, source.fragment.c_str())}) {
    const GLuint shader = glCreateShader(stage);
    glAttachShader(name_, shader);
    glDeleteShader(shader);  // Deletion is deferred until the program is deleted.
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    if (succeeded == GL_FALSE) throw_log(stage == GL_VERTEX_SHADER);
  }
  glLinkProgram(name_);
  glGetProgramiv(name_, GL_LINK_STATUS, &succeeded);
  glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
  if (succeeded == GL_FALSE) throw_log(false);

  if (const GLuint block = glGetUniformBlockIndex(name_, "Frame"); block != GL_INVALID_INDEX)
    glUniformBlockBinding(name_, block, 0);
  const auto assign_unit = [&](const char* name, int unit) {
    glProgramUniform1i(name_, locate((std::string("orrery_") + name).c_str()), unit);
  };
  // These samplers are listed in the order of their texture units.
  constexpr std::array<const char*, first_user_unit> sampler_names{"color_map",
                                                                   "metallic_roughness_map",
                                                                   "normal_map",
                                                                   "occlusion_map",
                                                                   "emissive_map",
                                                                   "height_map",
                                                                   "specular_map",
                                                                   "specular_color_map",
                                                                   "transmission_map",
                                                                   "thickness_map",
                                                                   "clearcoat_map",
                                                                   "clearcoat_roughness_map",
                                                                   "clearcoat_normal_map",
                                                                   "sheen_color_map",
                                                                   "sheen_roughness_map",
                                                                   "coverage_map",
                                                                   "directional_shadows",
                                                                   "local_shadows",
                                                                   "lights",
                                                                   "clusters",
                                                                   "table",
                                                                   "environment",
                                                                   "ambient_occlusion",
                                                                   "refraction",
                                                                   "refraction_mask",
                                                                   "depth",
                                                                   "layer_previous",
                                                                   "layer_front",
                                                                   "layer_back",
                                                                   "layer_transmittance",
                                                                   "slab_front",
                                                                   "slab_back",
                                                                   "instances",
                                                                   "poses",
                                                                   "deformation"};
  for (int unit = 0; const char* name : sampler_names) assign_unit(name, unit++);
  for (const char* name : {"source", "frames", "normals"}) assign_unit(name, source_unit);
  for (const char* name : {"second_source", "positions"}) assign_unit(name, second_source_unit);
  if (user == nullptr) return;
  for (int unit = first_user_unit; const auto& [name, texture] : user->textures)
    glProgramUniform1i(name_, locate(name.c_str()), unit++);
}

std::shared_ptr<const Program> ProgramCache::get_program(ProgramKind kind, Features features,
                                                         const Shader* shader) {
  const Shader* user = (features & (feature::user_code | feature::user_vertex_code)) != 0 ? shader : nullptr;
  std::tuple key(kind, features, user == nullptr ? ProgramSource() : assemble_user_source(*user, features));
  if (const auto iterator = programs_.find(key); iterator != programs_.end()) return iterator->second;
  if (user != nullptr) validate_entry_points(*user, kind, features);
  const auto program =
      std::make_shared<const Program>(assemble_program(kind, features, std::get<ProgramSource>(key)), user);
  return programs_[std::move(key)] = program;
}

const Program& ProgramCache::use_program(ProgramKind kind, Features features) {
  const Program& program = *get_program(kind, features);
  program.use();
  return program;
}

void ProgramCache::release_unused() {
  std::erase_if(programs_, [](const auto& entry) {
    return std::get<ProgramSource>(entry.first) != ProgramSource() && entry.second.use_count() == 1;
  });
}

}  // namespace orrery::detail::render
