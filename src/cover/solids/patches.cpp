#include "cover/solids/patches.hpp"

#include "core/disjoint_sets.hpp"
#include "cover/hole_caps.hpp"
#include "geometry/ear_clipping.hpp"

#include <ranges>

namespace orrery::detail::cover {
namespace {

/// A directed edge of one triangle.
struct PatchEdge {
  std::uint32_t start;
  std::uint32_t end;
  /// The triangle's third vertex.
  std::uint32_t apex;
  std::uint32_t triangle;

  /// Identifies the undirected edge.
  [[nodiscard]] std::uint64_t get_key() const {
    return std::uint64_t{std::min(start, end)} << 32U | std::max(start, end);
  }
};

/// Returns the edges of the triangles that have three distinct vertices, sorted by key, without those of
/// duplicate triangles that are not solid.
std::vector<PatchEdge> list_patch_edges(std::span<const glm::uvec3> triangles,
                                        const std::vector<bool>& is_solid) {
  std::vector<PatchEdge> edges;
  edges.reserve(3 * triangles.size());
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    const glm::uvec3& v = triangles[i];
    if (v.x != v.y && v.y != v.z && v.z != v.x)
      edges.insert(edges.end(), {{v.x, v.y, v.z, i}, {v.y, v.z, v.x, i}, {v.z, v.x, v.y, i}});
  }
  std::ranges::sort(
      edges, {}, [](const PatchEdge& edge) { return std::tuple(edge.get_key(), edge.apex, edge.triangle); });
  const auto is_duplicate = [&](const PatchEdge& a, const PatchEdge& b) {
    return a.get_key() == b.get_key() && a.apex == b.apex && !(is_solid[a.triangle] && is_solid[b.triangle]);
  };
  edges.erase(std::ranges::unique(edges, is_duplicate).begin(), edges.end());
  return edges;
}

/// Removes from `uses`, which share one undirected edge, the pairs of opposite edges within each patch.
void cancel_opposite_edges(std::vector<PatchEdge>& uses, std::span<const std::uint32_t> patch_indices) {
  std::ranges::stable_sort(uses, {}, [&](const PatchEdge& edge) { return patch_indices[edge.triangle]; });
  std::size_t count = 0;
  for (const PatchEdge edge : uses) {
    if (count > 0 && uses[count - 1].start == edge.end &&
        patch_indices[uses[count - 1].triangle] == patch_indices[edge.triangle]) {
      --count;
    } else {
      uses[count++] = edge;
    }
  }
  uses.resize(count);
}

/// Returns the holes that the boundary `edges` of one patch surround. Their areas and normals are not set.
std::vector<Hole> trace_holes(const IndexedTriangles& mesh, std::span<const PatchEdge> edges) {
  std::vector<glm::uvec2> reversed_edges;
  for (const PatchEdge& edge : edges) reversed_edges.emplace_back(edge.end, edge.start);
  std::vector<Hole> holes;
  for (const std::vector<std::uint32_t>& loop : trace_edge_loops(reversed_edges)) {
    Hole& hole = holes.emplace_back();
    std::vector<glm::dvec3> outline;
    for (const std::uint32_t edge_index : loop) {
      hole.boundary.push_back(edges[edge_index].end);
      hole.wall_vertices.push_back(edges[edge_index].apex);
      outline.emplace_back(mesh.positions[hole.boundary.back()]);
    }
    for (const glm::uvec3& ear : clip_ears(outline))
      hole.cap.emplace_back(hole.boundary[ear.x], hole.boundary[ear.y], hole.boundary[ear.z]);
  }
  return holes;
}

/// Sets the area and the volume of `patch`, and the area and the normal of its holes.
void measure_patch(const IndexedTriangles& mesh, Patch& patch) {
  const glm::dvec3 origin = mesh.positions[mesh.triangles[patch.triangle_indices[0]].x];
  // Returns the triangle's vector area.
  const auto add_volume = [&](const glm::uvec3& triangle) {
    const auto [a, b, c] = mesh.get_vertices(triangle);
    const glm::dvec3 vector_area = glm::cross(b - a, c - a) / 2.0;
    patch.volume += glm::dot(a - origin, vector_area) / 3;
    return vector_area;
  };
  for (const std::uint32_t index : patch.triangle_indices)
    patch.area += glm::length(add_volume(mesh.triangles[index]));
  for (Hole& hole : patch.holes) {
    for (const glm::uvec3& triangle : hole.cap) {
      const glm::dvec3 vector_area = add_volume(triangle);
      hole.vector_area += vector_area;
      hole.cap_area += glm::length(vector_area);
    }
    hole.area = glm::length(hole.vector_area);
    patch.hole_area += hole.area;
  }
  for (Hole& hole : patch.holes) {
    if (hole.area > 0) hole.normal = hole.vector_area / std::copysign(hole.area, patch.volume);
  }
}

}  // namespace

std::vector<Patch> find_patches(const IndexedTriangles& mesh, const std::vector<bool>& is_solid) {
  const std::vector<PatchEdge> edges = list_patch_edges(mesh.triangles, is_solid);
  const auto have_same_key = [](const PatchEdge& a, const PatchEdge& b) {
    return a.get_key() == b.get_key();
  };
  DisjointSets sets(mesh.triangles.size());
  std::vector<std::span<const PatchEdge>> seams;
  for (const auto uses : edges | std::views::chunk_by(have_same_key)) {
    if (uses.size() == 2 && uses[0].start == uses[1].end &&
        is_solid[uses[0].triangle] == is_solid[uses[1].triangle]) {
      sets.unite(uses[0].triangle, uses[1].triangle);
    } else {
      seams.emplace_back(uses);
    }
  }

  std::vector<Patch> patches;
  std::vector<std::uint32_t> patch_indices(mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const std::uint32_t first_triangle = sets.find(triangle);
    patch_indices[triangle] = first_triangle == triangle ? patches.size() : patch_indices[first_triangle];
    if (first_triangle == triangle) patches.emplace_back();
    patches[patch_indices[triangle]].triangle_indices.push_back(triangle);
  }

  std::vector<std::vector<PatchEdge>> boundaries(patches.size());
  std::vector<PatchEdge> uses;
  for (const std::span<const PatchEdge> seam : seams) {
    uses.assign_range(seam);
    cancel_opposite_edges(uses, patch_indices);
    const auto solid_count =
        std::ranges::count_if(uses, [&](const PatchEdge& edge) { return is_solid[edge.triangle]; });
    for (const PatchEdge& edge : uses) {
      boundaries[patch_indices[edge.triangle]].push_back(edge);
      patches[patch_indices[edge.triangle]].adjoins_solid |= solid_count > (is_solid[edge.triangle] ? 1 : 0);
    }
  }
  for (const auto& [patch, boundary] : std::views::zip(patches, boundaries)) {
    patch.holes = trace_holes(mesh, boundary);
    measure_patch(mesh, patch);
  }
  return patches;
}

}  // namespace orrery::detail::cover
