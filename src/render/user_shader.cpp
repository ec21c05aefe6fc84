#include "render/user_shader.hpp"

#include "core/format.hpp"

#include <algorithm>
#include <sstream>

namespace orrery::detail::render {
namespace {

/// Added to the line numbers of the user's code, to distinguish them from built-in code: drivers disagree on
/// how they report source string numbers. It exceeds the built-in line count, and suits 16-bit line counters.
constexpr unsigned long user_line_offset = 10'000;

/// Throws Error if the keyword `uniform` occurs outside comments. Such a uniform would bypass the check
/// against the device's limits, and could not be set.
void reject_uniform_declarations(std::string_view code, const std::string& file_name) {
  const auto is_identifier_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (std::size_t offset = 0; offset < code.size();) {
    const std::string_view rest = code.substr(offset);
    const std::string_view token(rest.begin(), std::ranges::find_if_not(rest, is_identifier_character));
    if (token == "uniform") {
      throw_error("{}:{}: uniforms are declared for you; name this one in Shader::values or Shader::textures",
                  file_name, 1 + std::ranges::count(code.substr(0, offset), '\n'));
    }
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      offset = code.find(rest[1] == '/' ? "\n" : "*/", offset + 2);
      if (offset < code.size() && code[offset] == '*') offset += 2;
    } else {
      offset += std::max<std::size_t>(token.size(), 1);
    }
  }
}

std::string assemble_user_stage(const Shader& shader, bool is_vertex_stage) {
  std::string code = is_vertex_stage ? shader.vertex_code : shader.code;
  reject_uniform_declarations(code, get_user_code_name(shader, is_vertex_stage));
  std::string declarations;
  for (const auto& [name, values] : shader.values) {
    declarations += values.size() > 1 ? format_text("uniform vec4 {}[{}];\n", name, values.size())
                                      : format_text("uniform vec4 {};\n", name);
  }
  for (const auto& [name, texture] : shader.textures)
    declarations += format_text("uniform sampler2D {};\n", name);

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (code.starts_with(byte_order_mark)) code.erase(0, byte_order_mark.size());
  // Before GLSL 4.20, even comments must be ASCII. Outside a comment, the '?' is still a syntax error.
  std::ranges::replace_if(code, [](unsigned char c) { return c > 127; }, '?');
  return format_text("{}#line {}\n{}\n", declarations, user_line_offset + 1, code);
}

}  // namespace

ProgramSource assemble_user_source(const Shader& shader, Features features) {
  return {(features & feature::user_vertex_code) != 0 ? assemble_user_stage(shader, true) : "",
          (features & feature::user_code) != 0 ? assemble_user_stage(shader, false) : ""};
}

void validate_entry_points(const Shader& shader, ProgramKind kind, Features features) {
  const auto require = [&](Features stage, const std::string& code, const char* name, const char* parameter) {
    if ((features & stage) != 0 && !code.contains(name))
      throw_error("{}: the code must define void {}(inout {})",
                  get_user_code_name(shader, stage == feature::user_vertex_code), name, parameter);
  };
  if (kind == ProgramKind::post_process)
    return require(feature::user_code, shader.code, "process", "Pixel pixel");
  require(feature::user_code, shader.code, "shade", "Surface surface");
  require(feature::user_vertex_code, shader.vertex_code, "displace", "Vertex vertex");
}

std::string get_user_code_name(const Shader& shader, bool is_vertex_stage) {
  return is_vertex_stage ? shader.file + " (vertex_code)" : shader.file;
}

std::string translate_compiler_log(const std::string& log, const std::string& file_name) {
  constexpr const char* digits = "0123456789";
  std::string text;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    // The first number is that of the source string. The line number follows one separator later.
    const std::size_t separator = line.find_first_not_of(digits, line.find_first_of(digits));
    const unsigned long line_number =
        separator == std::string::npos ? 0 : std::strtoul(line.c_str() + separator + 1, nullptr, 10);
    text += (text.empty() ? "" : "\n") + file_name;
    if (line_number > user_line_offset) {
      text += format_text(":{}", line_number - user_line_offset);
      line.erase(0, std::min(line.find(": ", separator), line.size() - 2) + 2);
    }
    text += ": " + line;
  }
  return text;
}

}  // namespace orrery::detail::render
