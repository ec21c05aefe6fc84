// The winding number of a mesh is the sum of those of its parts. If all of them are closed, a point inside
// the mesh is therefore inside one part, and covering each part covers the mesh.
#include "cover/decomposition/parts.hpp"

#include "cover/hole_caps.hpp"

#include <ranges>

namespace orrery::detail::cover {

std::vector<MeshSegment> split_into_parts(const CoverMesh& mesh, const MeshSegment& whole,
                                          std::size_t max_count) {
  const std::span<const std::uint32_t> part_indices = mesh.part_indices();
  if (part_indices.empty() || !mesh.is_closed()) return {};
  ORRERY_ASSERT(part_indices.size() == whole.triangles.size());
  const std::size_t part_count = std::ranges::max(part_indices) + std::size_t{1};
  if (part_count > max_count + 1) return {};

  std::vector<MeshSegment> parts(part_count);
  for (const auto& [triangle, part_index] : std::views::enumerate(part_indices))
    parts[part_index].add_triangle(whole.get_triangle(triangle));

  std::vector<std::vector<glm::vec3>> solid_vertices(part_count);
  const PrimitiveBvh& bvh = mesh.winding_data().bvh;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    if (bvh.is_solid(slot))
      solid_vertices[part_indices[bvh.primitive_index(slot)]].append_range(bvh.vertices(slot));
  }
  for (const auto& [part, vertices] : std::views::zip(parts, solid_vertices)) {
    if (!vertices.empty())
      part.cells.emplace_back(whole.cells[0].polytope,
                              std::make_shared<PrimitiveBvh>(build_solid_bvh(vertices)));
  }
  std::erase_if(parts, [](const MeshSegment& part) { return part.triangles.empty(); });
  if (parts.size() < 2 || parts.size() > max_count) parts.clear();
  return parts;
}

}  // namespace orrery::detail::cover
