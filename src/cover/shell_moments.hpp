// The volume integrals of open surfaces, as a thin shell.
#pragma once

#include "collision/shape/moments.hpp"

namespace orrery::detail::cover {

class CoverMesh;

/// If more than half of the area of `mesh` bounds no solid, returns the moments about `origin` of a shell
/// that is centred on those triangles, plus those of the solids. The shell's thickness is 1% of the diameter
/// of the mesh's bounding sphere. Where it overlaps itself so much that no solid could have its moments, its
/// density is reduced.
std::optional<collision::Moments> compute_shell_moments(const CoverMesh& mesh, const glm::dvec3& origin);

/// As the other overload, for the solids of `decompose_convex` with empty cavities.
std::optional<collision::Moments> compute_shell_moments(const TriangleView& triangles,
                                                        const glm::dvec3& origin);

}  // namespace orrery::detail::cover
