// A wrapper around the reentrant C interface of Qhull.
#pragma once

#include <glm/glm.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace orrery::detail::collision {

/// A simplicial facet of a convex hull in `N` dimensions.
template <int N>
struct HullFacet {
  /// The outward unit normal.
  glm::vec<N, double> normal;
  /// Indices of input points, in no particular order.
  std::array<std::uint32_t, N> vertex_indices;
};

/// Returns the facets of the convex hull of `points`, for `N` = 3 or 4. Qhull perturbs ("joggles") the points
/// by about 1e-11 of their extent until they are in general position, and the perturbed coordinates are
/// written back to `points`. Throws Error if Qhull fails.
template <int N>
std::vector<HullFacet<N>> compute_hull_facets(std::span<glm::vec<N, double>> points);

}  // namespace orrery::detail::collision
