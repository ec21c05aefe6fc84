// Draws convex hulls over the geometry that they cover.
#pragma once

#include <orrery/physics/collider.hpp>
#include <orrery/scene/scene.hpp>

namespace orrery::detail::engine {

/// Adds one opaque, flat-shaded object to `scene` that shows each convex hull among `parts` in its own
/// colour. The object is a child of `parent`, in whose space `parts` are given. Returns a default handle if
/// no part is a hull.
Object add_hull_overlay(Scene& scene, std::span<const Collider::Part> parts, Object parent);

}  // namespace orrery::detail::engine
