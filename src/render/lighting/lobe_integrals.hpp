#pragma once

#include <glm/vec3.hpp>

#include <array>

namespace orrery::detail::render {

inline constexpr int lobe_table_size = 32;
using LobeTable = std::array<std::array<glm::vec3, lobe_table_size>, lobe_table_size>;

/// Returns the table that `sample_lobe_integrals` in shaders/environment.glsl reads. From 0 to 1, the row is
/// the roughness, and the column is the square root of the view angle's cosine.
const LobeTable& get_lobe_integrals();

}  // namespace orrery::detail::render
