// Selects the triangles of a mesh that a short sweep of a convex shape may reach.
#pragma once

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::physics {

using namespace collision;

/// Replaces `slots` with those of the triangles of `mesh` that may come within `margin` of `shape`, which has
/// no BVH, while that moves by `translation`.
void find_near_triangles(const TransformedShape& mesh, const TransformedShape& shape,
                         const glm::dvec3& translation, double margin, std::vector<std::uint32_t>& slots);

}  // namespace orrery::detail::physics
