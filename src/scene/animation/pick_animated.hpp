#pragma once

#include "scene/state.hpp"

namespace orrery::detail::scene {

/// Returns the nearest intersection of `ray` with the deformed triangles of the animated drawable `index`.
/// The ray and the resulting normal are in model space. `Pick::object` and `Pick::point` are not set.
std::optional<Pick> pick_animated(const SceneState& scene, std::uint32_t index, DRay ray);

}  // namespace orrery::detail::scene
