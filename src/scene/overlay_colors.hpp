// The linear RGB colours of the sphere overlays of a viewer or a preview.
#pragma once

#include <glm/vec3.hpp>

namespace orrery::detail::scene {

inline constexpr glm::vec3 bounds_overlay_color(1, 0.55F, 0.05F);   // Orange.
inline constexpr glm::vec3 parts_overlay_color(0.1F, 0.75F, 0.2F);  // Green.
inline constexpr glm::vec3 cover_overlay_color(0.05F, 0.4F, 1);     // Blue.

}  // namespace orrery::detail::scene
