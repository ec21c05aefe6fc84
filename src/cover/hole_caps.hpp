#pragma once

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::cover {

using namespace collision;

/// Returns the indices of `triangle_count` triangles that share no vertices.
std::vector<glm::uvec3> make_sequential_triangles(std::size_t triangle_count);

/// Returns a partition of the directed `edges` into simple loops, each as a sequence of indices into `edges`.
/// As many edges must start at each vertex as end there.
std::vector<std::vector<std::uint32_t>> trace_edge_loops(std::span<const glm::uvec2> edges);

/// Returns one triangle fan for each connected set of the boundary edges of `solid`, as three vertices for
/// each triangle. The fans have the same boundary as the mesh.
std::vector<glm::vec3> build_hole_caps(const SolidInterior& solid);

/// Returns triangles with the same boundary as the mesh of `solid`, as three vertices for each. Unlike in a
/// fan, only a logarithmic number of them are large.
std::vector<glm::vec3> triangulate_boundary_loops(const SolidInterior& solid);

/// Returns a BVH over `vertices`, three to a triangle, in which every triangle bounds a solid.
PrimitiveBvh build_solid_bvh(std::span<const glm::vec3> vertices);

}  // namespace orrery::detail::cover
