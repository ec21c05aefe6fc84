// Measures a convex decomposition by dense sampling, independently of the cover layer's proofs.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/cover/decompose.hpp>

#include <span>

namespace orrery::bench {

/// Returns the length of the diagonal of the bounding box of `mesh`.
double compute_bounding_box_diagonal(const Mesh& mesh);

/// Returns a lower bound on the distance from `mesh` to the farthest point that is in `hulls` and outside it.
double sample_hull_overshoot(const Mesh& mesh, std::span<const ConvexHull> hulls);

/// Returns a lower bound on the distance from `hulls` to the farthest point on or inside `mesh`.
double sample_hull_gap(const Mesh& mesh, std::span<const ConvexHull> hulls);

}  // namespace orrery::bench
