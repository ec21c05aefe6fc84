// Packs a material into the uniform arrays of the surface shaders. For a map that `features` omits, the
// factor is multiplied by the mean of the map.
#pragma once

#include "render/features.hpp"

namespace orrery::detail::render {

/// Returns the contents of `orrery_material` in shaders/surface_inputs.glsl.
std::vector<glm::vec4> pack_material(const Material& material, Features features);

/// Returns the contents of `orrery_layers` in shaders/material_layers.glsl.
std::vector<glm::vec4> pack_material_layers(const Material& material, Features features);

/// Returns the contents of `orrery_map_transforms` in shaders/surface_inputs.glsl.
std::vector<glm::vec4> pack_map_transforms(const Material& material, Features features);

}  // namespace orrery::detail::render
