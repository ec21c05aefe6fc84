// Decides which triangles bound the solids that a convex decomposition fills.
#pragma once

#include "collision/shape/topology.hpp"
#include "cover/indexed_triangles.hpp"

namespace orrery::detail::cover {

/// The treatment of a closed surface that faces inward within a solid.
enum class Cavities : std::uint8_t { filled, empty };

struct Solids {
  /// The input triangles in their order, of which some are flipped, and then the caps of the closed holes.
  IndexedTriangles mesh;
  std::size_t cap_triangle_count = 0;
  /// The classification of `mesh`. Its seeds are not set.
  collision::Topology topology;
  /// For each triangle of `mesh`, the index of its part. Each part from 1 up is one closed surface, and part
  /// 0 has the other triangles. Empty if the rule has no parts.
  std::vector<std::uint32_t> part_indices;
};

/// Returns the solids of the welded `mesh`, whose coordinates are in [-1, 1].
///
/// `Interior::closed_parts` is refined by the surroundings and the shape of each hole. A hole that other
/// parts or the floor close is capped, and does not count against its part. A single-walled container or tube
/// is not a solid, however small its opening.
Solids find_solids(IndexedTriangles mesh, Interior interior, Cavities cavities);

}  // namespace orrery::detail::cover
