// Vertex welding, which recovers a mesh's connectivity from its positions.
#pragma once

#include <orrery/geometry/point_view.hpp>

#include <functional>
#include <span>
#include <vector>

namespace orrery::detail {

struct WeldedVertices {
  std::vector<glm::vec3> positions;
  /// The largest distance by which a vertex moved.
  float max_displacement = 0;
};

/// Merges vertices with equal `positions`, and then boundary vertices that differ only by rounding: by at
/// most 2^-20 (about 1e-6) of the bounding box's longest side. A mesh that is closed after the first step
/// therefore loses no detail. Rewrites `triangles` to index the result. `positions` must be finite.
/// The optional `report_progress` periodically receives the completed fraction, and may throw.
WeldedVertices weld_vertices(const PointView& positions, std::span<glm::uvec3> triangles,
                             const std::function<void(double)>& report_progress = {});

/// Returns an ID for each of `keys`, which equal keys share. IDs count from 0, in order of first occurrence.
std::vector<std::uint32_t> assign_key_ids(std::span<const glm::uvec3> keys);

/// Returns, in ascending order, the vertices on a boundary edge: an edge that more of `triangles` traverse in
/// one direction than in the other. Every index must be below `vertex_count`.
std::vector<std::uint32_t> find_boundary_vertices(std::size_t vertex_count,
                                                  std::span<const glm::uvec3> triangles);

}  // namespace orrery::detail
