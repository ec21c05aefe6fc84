// The volume integrals of a mesh that is represented by convex hulls, which may overlap.
#pragma once

#include "collision/shape/moments.hpp"

namespace orrery::detail::cover {

using namespace collision;

/// Returns the moments about `origin` of the union of `hulls`, each a `Shape::Kind::hull`. A hull that
/// overlaps no other is exact, and the others are sampled.
Moments compute_hull_union_moments(std::span<const Shape> hulls, const glm::dvec3& origin);

/// Returns the moments about `origin` of the solids of `triangles`, whose surface `hulls` must contain. The
/// solids are those of `decompose_convex`, except that their cavities are empty. The result is exact unless
/// sampling contradicts the surface integral, as it does if parts overlap or are inverted. If most of the
/// mesh's area bounds no solid, returns the result of `compute_shell_moments`.
Moments compute_decomposed_moments(std::span<const Shape> hulls, const TriangleView& triangles,
                                   const glm::dvec3& origin);

}  // namespace orrery::detail::cover
