// Draws colliders as lines.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/physics/collider.hpp>

namespace orrery::detail::engine {

/// Returns a mesh of lines, in the space of `collider` minus `origin`: the edges of each box, hull and
/// triangle, and circles on each sphere, capsule and cylinder.
Mesh make_collider_wireframe(const Collider& collider, const glm::dvec3& origin);

}  // namespace orrery::detail::engine
