// The proof of coverage.
//
// The power diagram of the spheres partitions space into one convex cell for each sphere. A sphere contains
// the intersection of its cell and the mesh if it contains that intersection's vertices: the vertices of the
// triangles clipped to the cell, and the cell's own vertices that are inside the mesh. The cells cover all of
// space, so spheres whose radii reach those vertices cover the whole mesh.
#pragma once

#include "cover/cover_mesh.hpp"

namespace orrery::detail::cover {

/// The intersection of the mesh and one sphere's power cell, reduced to the vertex farthest from the sphere's
/// centre in each octant around that centre. The farthest of them is exact; on a mesh of slivers, the others
/// are approximate.
struct ClippedCell {
  static constexpr int octant_count = 8;

  /// Indexed by octant: bits 0, 1 and 2 are set on the positive side of x, y and z.
  std::array<glm::dvec3, octant_count> farthest_vertices{};
  /// The squared distance of each vertex from the centre; negative for an octant with no vertex.
  std::array<double, octant_count> squared_distances{-1, -1, -1, -1, -1, -1, -1, -1};

  /// Returns the octant of the point at `offset` from the sphere's centre.
  [[nodiscard]] static int get_octant(const glm::dvec3& offset) {
    return static_cast<int>(offset.x > 0) + 2 * static_cast<int>(offset.y > 0) +
           4 * static_cast<int>(offset.z > 0);
  }
  [[nodiscard]] bool has_vertex(int octant) const { return squared_distances[octant] >= 0; }

  /// Records `vertex` if it is the farthest from the sphere's `center` in its octant.
  void add_vertex(const glm::dvec3& vertex, const glm::dvec3& center) {
    const glm::dvec3 offset = vertex - center;
    const int octant = get_octant(offset);
    if (length2(offset) > squared_distances[octant]) {
      squared_distances[octant] = length2(offset);
      farthest_vertices[octant] = vertex;
    }
  }

  /// Whether `add_vertex` would ignore every point of the box from `min` to `max`, which are relative to the
  /// sphere's centre.
  [[nodiscard]] bool can_skip_box(const glm::dvec3& min, const glm::dvec3& max) const {
    for (int octant = 0; octant < octant_count; ++octant) {
      const glm::dvec3 extent((octant & 1) != 0 ? max.x : -min.x, (octant & 2) != 0 ? max.y : -min.y,
                              (octant & 4) != 0 ? max.z : -min.z);
      if (std::min({extent.x, extent.y, extent.z}) >= 0 && length2(extent) > squared_distances[octant])
        return false;
    }
    return true;
  }

  /// The smallest radius that contains every vertex; negative if the cell does not intersect the mesh.
  [[nodiscard]] double covering_radius() const {
    const double max_squared_distance = std::ranges::max(squared_distances);
    return max_squared_distance < 0 ? -1 : std::sqrt(max_squared_distance);
  }
};

/// Returns the clipped power cell of each of `spheres`. `is_interior(point)` selects the points that must be
/// covered in addition to the triangles; pass an empty function to cover only the triangles.
std::vector<ClippedCell> clip_power_cells(const CoverMesh& mesh, std::span<const DSphere> spheres,
                                          const std::function<bool(const glm::dvec3&)>& is_interior);

}  // namespace orrery::detail::cover
