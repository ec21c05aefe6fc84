// Prepares a material's `Shader` for compilation, and maps compiler messages back to its lines.
#pragma once

#include "render/shader_sources.hpp"

namespace orrery::detail::render {

/// Returns the text for each stage that has `feature::user_code` or `feature::user_vertex_code` in
/// `features`: the declarations of the uniforms of `shader`, a #line directive, and its code as ASCII. Throws
/// Error if the code declares a uniform itself.
ProgramSource assemble_user_source(const Shader& shader, Features features);

/// Throws Error if a stage of `shader` that `features` selects lacks the function that a program of `kind`
/// calls.
void validate_entry_points(const Shader& shader, ProgramKind kind, Features features);

/// Returns the name that messages give to the code of `shader`, or to its vertex code if `is_vertex_stage`.
std::string get_user_code_name(const Shader& shader, bool is_vertex_stage);

/// Returns a driver's `log` with "FILE:LINE: " in place of each location within the user's code. FILE
/// is `file_name`.
/// Drivers write a location as "0:12(5): ", "0(12) : " or "ERROR: 0:12: ".
std::string translate_compiler_log(const std::string& log, const std::string& file_name);

}  // namespace orrery::detail::render
