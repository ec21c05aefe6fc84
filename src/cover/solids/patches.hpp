// Splits a mesh into patches, and measures their holes.
#pragma once

#include "cover/indexed_triangles.hpp"

#include <glm/geometric.hpp>

#include <cstdint>
#include <span>

namespace orrery::detail::cover {

/// One boundary loop of a patch.
struct Hole {
  /// The loop's vertex indices, in the direction that gives `cap` the orientation of the patch.
  std::vector<std::uint32_t> boundary;
  /// Parallel to `boundary`: the third vertex of the patch's triangle on the edge to the next vertex.
  std::vector<std::uint32_t> wall_vertices;
  /// A triangulation of `boundary`.
  std::vector<glm::uvec3> cap;
  /// The sum of area times unit normal over `cap`.
  glm::dvec3 vector_area{0};
  /// The magnitude of `vector_area`, which is zero for a crack.
  double area = 0;
  /// The sum of the areas of the triangles of `cap`.
  double cap_area = 0;
  /// The unit vector along `vector_area` that points out of the capped patch, or zero.
  glm::dvec3 normal{0};
};

/// A set of consistently oriented triangles that is connected through manifold edges.
struct Patch {
  std::vector<std::uint32_t> triangle_indices;
  std::vector<Hole> holes;
  /// The area of the triangles, without the caps.
  double area = 0;
  /// The volume that the triangles and the caps enclose. It is negative if they face inward.
  double volume = 0;
  /// The sum of the holes' areas.
  double hole_area = 0;
  /// Whether one of its boundary edges is also that of another solid patch.
  bool adjoins_solid = false;
};

/// Returns the patches of the welded `mesh`. `is_solid` has one flag for each triangle. A triangle that is
/// not solid and coincides with an earlier one is a patch of its own.
std::vector<Patch> find_patches(const IndexedTriangles& mesh, const std::vector<bool>& is_solid);

}  // namespace orrery::detail::cover
