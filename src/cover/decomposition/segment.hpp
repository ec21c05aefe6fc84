#pragma once

#include "collision/bvh/primitive_bvh.hpp"
#include "cover/decomposition/simple_polytope.hpp"

#include <memory>

namespace orrery::detail::cover {

/// A convex region of space.
struct SegmentCell {
  SimplePolytope polytope;
  /// If set, the closed surface of the one part of the mesh that the cell contains.
  std::shared_ptr<const collision::PrimitiveBvh> part;
};

/// The portion of a mesh that lies in a union of convex cells. For the whole mesh, or for each of its parts,
/// the cells of all segments partition space.
///
/// An extreme point of the intersection of a solid and a cell is either on the solid's surface, and so a
/// vertex of a clipped triangle, or inside the solid, and so a vertex of the cell. The hull of `vertices` and
/// the inner cell vertices therefore contains the segment's surface and interior.
struct MeshSegment {
  /// The mesh's triangles, clipped to the cells.
  std::vector<glm::dvec3> vertices;
  std::vector<glm::uvec3> triangles;
  std::vector<SegmentCell> cells;

  [[nodiscard]] std::array<glm::dvec3, 3> get_triangle(std::size_t index) const {
    return {vertices[triangles[index].x], vertices[triangles[index].y], vertices[triangles[index].z]};
  }

  /// Adds a triangle that shares no vertex.
  void add_triangle(const std::array<glm::dvec3, 3>& triangle);
  /// Adds the triangles and the cells of `other`.
  void append(const MeshSegment& other);
};

/// Returns the parts of `segment` that are inside and outside `half_space`, whose normal has unit length.
/// Triangles in its boundary plane, or within rounding error of it, go to the first.
std::array<MeshSegment, 2> cut_segment(const MeshSegment& segment, HalfSpace half_space);

}  // namespace orrery::detail::cover
