#pragma once

#include <orrery/collision/shape.hpp>

#include "collision/shape/shape_data.hpp"

#include <array>
#include <vector>

namespace orrery::detail::collision {

/// A group of triangles is an open surface if the ratio of its holes' area to its own area is at least this.
/// For a cube with one face missing, the ratio is 0.2.
inline constexpr double max_hole_area_ratio = 0.1;

/// The connected components of a mesh, and the triangles that bound solids.
struct Topology {
  /// The index of one triangle in each connected component.
  std::vector<std::uint32_t> seed_triangles;
  /// For each triangle, whether it bounds a solid.
  std::vector<bool> is_solid;
  /// The directed edges of solid triangles that are not cancelled by an opposite edge. An edge is repeated
  /// once for each uncancelled use.
  std::vector<std::array<glm::vec3, 2>> boundary_edges;
};

/// Classifies `triangles`, which index the finite `positions`, according to `interior`, and repairs both in
/// place. The vertices of solid triangles are moved to their welded positions, which closes cracks. With
/// `Interior::closed_parts`, triangles are flipped to match the orientation of their neighbours.
Topology analyze_topology(std::span<glm::vec3> positions, std::span<glm::uvec3> triangles, Interior interior);

/// Sets `solid_bit` on the solid triangles of `data.bvh` and, if there are any, fills `data.solid`.
void mark_solid_triangles(ShapeData& data, const Topology& topology);

}  // namespace orrery::detail::collision
