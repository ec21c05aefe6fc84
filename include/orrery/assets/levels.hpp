#pragma once

#include <orrery/assets/model.hpp>

namespace orrery {

/// One level of detail (LOD): a simplified version of a mesh, with its own vertices.
struct Level {
  /// For each vertex, the index of the original mesh's vertex that supplies its attributes.
  std::vector<std::uint32_t> sources;
  /// The vertex positions in mesh space. On a curved surface, `LodMethod::edge_collapse` offsets them from
  /// the source vertices along the normals, so that simplification does not shrink the mesh.
  std::vector<glm::vec3> positions;
  /// Triples of indices into `positions`. `LodMethod::edge_collapse` puts them in vertex cache order.
  std::vector<glm::uvec3> triangles;
  /// The estimated deviation from the original mesh, in mesh units. It covers the geometry and the
  /// displacement of textures, vertex colours and shading.
  float error = 0;
};

/// The maximum number of LODs that `make_levels` returns.
inline constexpr std::size_t max_levels = 15;

/// The simplification method of `make_levels`.
enum class LodMethod : std::uint8_t {
  /// Quadric edge collapse, which gives the fewest triangles for an error. Each LOD has about 40% of the
  /// triangles of the previous one.
  edge_collapse,
  /// Vertex clustering, which is fast enough to repay its cost in one frame on a software renderer. It gives
  /// at most three LODs, which keep the order of the triangles. It gives none for a mesh with fewer than
  /// 50,000 triangles.
  clustering,
};

/// Returns LODs of `mesh` from finest to coarsest, by `method`.
/// Attribute seams stay closed, so a mesh with many seams may get few LODs or none. Throws Error if
/// `check_mesh` rejects `mesh`.
[[nodiscard]] std::vector<Level> make_levels(const Mesh& mesh, LodMethod method = LodMethod::edge_collapse);

/// Reorders the triangles of `mesh` for the GPU's post-transform vertex cache. Throws Error if `check_mesh`
/// rejects `mesh`.
void order_for_drawing(Mesh& mesh);

}  // namespace orrery
