// Decides which triangles of an imperfect mesh bound solids, and which form open surfaces.
//
// A component is connected through shared vertices. A patch is a set of consistently oriented triangles that
// is connected through manifold edges. A seam is an edge at which a patch ends.
#include "collision/shape/topology.hpp"

#include "core/assert.hpp"
#include "core/disjoint_sets.hpp"
#include "core/huge_pages.hpp"
#include "geometry/numeric.hpp"
#include "geometry/weld.hpp"

#include <functional>
#include <utility>

namespace orrery::detail::collision {
namespace {

/// The number of triangles in the smallest closed surface, a tetrahedron.
constexpr std::size_t min_closed_triangle_count = 4;

using IndexList = std::vector<std::uint32_t>;

/// A directed edge of one triangle.
struct HalfEdge {
  std::uint32_t min_vertex;
  std::uint32_t max_vertex;
  /// `2 * triangle_index`, plus 1 if the edge is directed from `max_vertex` to `min_vertex`.
  std::uint32_t oriented_triangle;

  /// Identifies the undirected edge.
  [[nodiscard]] std::uint64_t edge_key() const { return std::uint64_t{min_vertex} << 32U | max_vertex; }
};

/// Calls `visit(run)` for each maximal run of consecutive `items` for which `get_key` is equal.
template <class T, class GetKey, class Visit>
void for_each_run(std::span<T> items, const GetKey& get_key, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && std::invoke(get_key, items[end]) == std::invoke(get_key, items[begin]))
      ++end;
    visit(items.subspan(begin, end - begin));
  }
}

/// Integrals over a set of triangles, relative to a vertex of the first one. By the divergence theorem, a
/// closed surface has zero vector area, and its moment is its volume times the identity matrix.
struct SurfaceIntegrals {
  double area = 0;
  /// The integral of the unit normal.
  glm::dvec3 vector_area{0};
  /// The integral of the position.
  glm::dvec3 weighted_centroid{0};
  /// The integral of the outer product of the position and the unit normal.
  glm::dmat3 moment{0};

  /// The moment relative to the centroid of the surface.
  [[nodiscard]] glm::dmat3 central_moment() const {
    return moment - glm::outerProduct(weighted_centroid / area, vector_area);
  }
  /// The signed enclosed volume, which is one third of the trace of the central moment.
  [[nodiscard]] double volume() const {
    const glm::dmat3 matrix = central_moment();
    return (matrix[0][0] + matrix[1][1] + matrix[2][2]) / 3;
  }
};

/// A welded copy of a mesh, with the operations that classify its triangles.
class WeldedMesh {
 public:
  /// Flipping a triangle of the copy also flips it in `input_triangles`.
  WeldedMesh(std::span<glm::vec3> input_positions, std::span<glm::uvec3> input_triangles)
      : triangles(input_triangles.begin(), input_triangles.end()),
        positions(weld_vertices(input_positions, triangles).positions),
        components(positions.size()),
        input_triangles_(input_triangles) {
    for (const glm::uvec3& vertices : triangles) {
      components.unite(vertices.x, vertices.y);
      components.unite(vertices.x, vertices.z);
    }
  }

  /// Returns the directed edges of the triangles in `triangle_indices` that are not cancelled by an opposite
  /// edge. Only edges whose vertices are both flagged in `may_be_boundary` are considered.
  [[nodiscard]] std::vector<glm::uvec2> find_boundary_edges(std::span<const std::uint32_t> triangle_indices,
                                                            const std::vector<bool>& may_be_boundary) const {
    std::vector<HalfEdge> half_edges;
    for_each_half_edge(triangle_indices, [&](const HalfEdge& half_edge) {
      if (may_be_boundary[half_edge.min_vertex] && may_be_boundary[half_edge.max_vertex])
        half_edges.push_back(half_edge);
    });
    std::ranges::sort(half_edges, {}, &HalfEdge::edge_key);
    std::vector<glm::uvec2> edges;
    for_each_run(std::span(half_edges), &HalfEdge::edge_key, [&](std::span<const HalfEdge> run) {
      int signed_count = 0;
      for (const HalfEdge& half_edge : run) signed_count += half_edge.oriented_triangle % 2 == 0 ? 1 : -1;
      edges.insert(edges.end(), std::abs(signed_count),
                   signed_count > 0 ? glm::uvec2(run[0].min_vertex, run[0].max_vertex)
                                    : glm::uvec2(run[0].max_vertex, run[0].min_vertex));
    });
    return edges;
  }

  /// Clears `is_solid` for the triangles of open surfaces. `may_be_boundary` must flag the vertices on
  /// boundary edges, and the vertices on seams are added to it.
  void mark_open_surfaces(std::vector<bool>& is_solid, std::vector<bool>& may_be_boundary) {
    IndexList ambiguous = find_ambiguous_triangles(is_solid, may_be_boundary);
    if (ambiguous.empty()) return;
    boundary_loops_ = DisjointSets(positions.size());
    hole_vector_areas_ = make_huge_page_vector<glm::dvec3>(positions.size(), glm::dvec3(0));
    // A solid can be one patch, a component of several patches, or disconnected panels that enclose a volume.
    const IndexList patch_ids = orient_patches(ambiguous, may_be_boundary);
    remove_closed_groups(ambiguous, may_be_boundary,
                         [&](std::uint32_t triangle) { return patch_ids[triangle]; });
    remove_closed_groups(ambiguous, may_be_boundary,
                         [&](std::uint32_t triangle) { return components.find(triangles[triangle].x); });
    if (ambiguous.empty() || encloses_volume(integrate_surface(ambiguous))) return;
    for (const std::uint32_t triangle : ambiguous) is_solid[triangle] = false;
  }

  std::vector<glm::uvec3> triangles;
  std::vector<glm::vec3> positions;
  /// The connected components, as sets of vertex indices.
  DisjointSets components;

 private:
  /// Calls `visit(half_edge)` for the edges of each triangle in `triangle_indices` that has three distinct
  /// vertices.
  template <class Visit>
  void for_each_half_edge(std::span<const std::uint32_t> triangle_indices, const Visit& visit) const {
    for (const std::uint32_t triangle : triangle_indices) {
      const glm::uvec3& vertices = triangles[triangle];
      if (vertices.x == vertices.y || vertices.y == vertices.z || vertices.z == vertices.x) continue;
      for (const auto& [start, end] :
           {std::pair(vertices.x, vertices.y), {vertices.y, vertices.z}, {vertices.z, vertices.x}})
        visit(HalfEdge{std::min(start, end), std::max(start, end), 2 * triangle + (start < end ? 0 : 1)});
    }
  }

  /// Returns the vertices of `triangle` relative to `origin`, as the columns of a matrix.
  [[nodiscard]] glm::dmat3 get_relative_vertices(std::uint32_t triangle, const glm::dvec3& origin) const {
    return {glm::dvec3(positions[triangles[triangle].x]) - origin,
            glm::dvec3(positions[triangles[triangle].y]) - origin,
            glm::dvec3(positions[triangles[triangle].z]) - origin};
  }

  [[nodiscard]] SurfaceIntegrals integrate_surface(std::span<const std::uint32_t> triangle_indices) const {
    SurfaceIntegrals integrals;
    for (const std::uint32_t triangle : triangle_indices) {
      const glm::dmat3 vertices =
          get_relative_vertices(triangle, positions[triangles[triangle_indices[0]].x]);
      const glm::dvec3 vector_area = glm::cross(vertices[1] - vertices[0], vertices[2] - vertices[0]) / 2.0;
      const glm::dvec3 centroid = (vertices[0] + vertices[1] + vertices[2]) * (1.0 / 3);
      integrals.area += glm::length(vector_area);
      integrals.vector_area += vector_area;
      integrals.weighted_centroid += glm::length(vector_area) * centroid;
      integrals.moment += glm::outerProduct(centroid, vector_area);
    }
    return integrals;
  }

  /// Whether `integrals` approximately satisfy the identities of a closed surface.
  static bool encloses_volume(const SurfaceIntegrals& integrals) {
    constexpr double max_relative_moment_error = 0.2;
    const glm::dmat3 moment_error = integrals.central_moment() - glm::dmat3(integrals.volume());
    return glm::length(integrals.vector_area) < max_hole_area_ratio / 2 * integrals.area &&
           std::max({max_abs(moment_error[0]), max_abs(moment_error[1]), max_abs(moment_error[2])}) <
               max_relative_moment_error * std::abs(integrals.volume());
  }

  /// Returns the triangles of each component that has a boundary, or that has no volume because it is
  /// double-sided. Of coincident triangles in a double-sided component, one is returned, and `is_solid` is
  /// cleared for the others.
  IndexList find_ambiguous_triangles(std::vector<bool>& is_solid,
                                     const std::vector<bool>& is_boundary_vertex) {
    struct ComponentSummary {
      double signed_volume = 0;
      double unsigned_volume = 0;
      bool has_boundary = false;
    };
    std::vector summaries = make_huge_page_vector<ComponentSummary>(positions.size());
    for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
      const std::uint32_t root_vertex = components.find(triangles[triangle].x);
      const double volume = glm::determinant(get_relative_vertices(triangle, positions[root_vertex]));
      summaries[root_vertex].signed_volume += volume;
      summaries[root_vertex].unsigned_volume += std::abs(volume);
      // Every edge of a triangle includes at least one of its first two vertices.
      summaries[root_vertex].has_boundary |=
          is_boundary_vertex[triangles[triangle].x] || is_boundary_vertex[triangles[triangle].y];
    }
    IndexList ambiguous;
    // Each element has a triangle's vertex indices in ascending order, and the triangle's index.
    std::vector<std::pair<std::array<std::uint32_t, 3>, std::uint32_t>> double_sided;
    for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
      const ComponentSummary& summary = summaries[components.find(triangles[triangle].x)];
      if (summary.has_boundary) {
        ambiguous.push_back(triangle);
      } else if (std::abs(summary.signed_volume) <= 1e-9 * summary.unsigned_volume) {
        const glm::uvec3& vertices = triangles[triangle];
        std::ranges::sort(
            double_sided.emplace_back(std::array{vertices.x, vertices.y, vertices.z}, triangle).first);
      }
    }
    std::ranges::sort(double_sided);
    for (std::size_t i = 0; i < double_sided.size(); ++i) {
      const bool is_duplicate = i > 0 && double_sided[i].first == double_sided[i - 1].first;
      is_solid[double_sided[i].second] = !is_duplicate;
      if (!is_duplicate) ambiguous.push_back(double_sided[i].second);
    }
    return ambiguous;
  }

  /// Groups `triangle_indices` into patches, orients each patch consistently, and flags the vertices on seams
  /// in `may_be_boundary`. Returns the patch id of each triangle.
  IndexList orient_patches(IndexList& triangle_indices, std::vector<bool>& may_be_boundary) {
    // Sort the half-edges: by `min_vertex` with a counting sort, then each run by `max_vertex`.
    IndexList offsets(positions.size() + 1);
    for_each_half_edge(triangle_indices,
                       [&](const HalfEdge& half_edge) { ++offsets[half_edge.min_vertex + 1]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector half_edges = make_huge_page_vector<HalfEdge>(offsets.back());
    for_each_half_edge(triangle_indices, [&](const HalfEdge& half_edge) {
      half_edges[offsets[half_edge.min_vertex]++] = half_edge;
    });
    for_each_run(std::span(half_edges), &HalfEdge::min_vertex,
                 [](std::span<HalfEdge> run) { std::ranges::sort(run, {}, &HalfEdge::max_vertex); });

    // Element 2 * i is triangle i as given, and 2 * i + 1 is triangle i flipped. Across each manifold edge,
    // the orientations that are consistent are united, unless that would contradict earlier unions.
    DisjointSets orientations(2 * triangles.size());
    for_each_run(std::span(half_edges), &HalfEdge::edge_key, [&](std::span<const HalfEdge> run) {
      if (run.size() == 2 &&
          orientations.find(run[0].oriented_triangle) != orientations.find(run[1].oriented_triangle)) {
        orientations.unite(run[0].oriented_triangle, run[1].oriented_triangle ^ 1U);
        orientations.unite(run[0].oriented_triangle ^ 1U, run[1].oriented_triangle);
      } else {
        may_be_boundary[run[0].min_vertex] = may_be_boundary[run[0].max_vertex] = true;
      }
    });
    IndexList patch_ids(triangles.size());
    for (const std::uint32_t triangle : triangle_indices)
      patch_ids[triangle] = orientations.find(2 * triangle) / 2;
    for_each_group(
        triangle_indices, [&](std::uint32_t triangle) { return patch_ids[triangle]; },
        [&](std::span<const std::uint32_t> patch) {
          std::size_t flipped_count = 0;
          for (const std::uint32_t triangle : patch) {
            if (orientations.find(2 * triangle) % 2 != 0) {
              flip_triangle(triangle);
              ++flipped_count;
            }
          }
          // If at least 3/4 of the input triangles agree, their orientation is kept, because the patch may
          // bound a cavity. Otherwise the patch is oriented outward.
          const bool is_mixed = 4 * std::min(flipped_count, patch.size() - flipped_count) > patch.size();
          if (is_mixed ? integrate_surface(patch).volume() < 0 : 2 * flipped_count > patch.size())
            std::ranges::for_each(patch, [&](std::uint32_t triangle) { flip_triangle(triangle); });
        });
    return patch_ids;
  }

  void flip_triangle(std::uint32_t triangle) {
    std::swap(triangles[triangle].y, triangles[triangle].z);
    std::swap(input_triangles_[triangle].y, input_triangles_[triangle].z);
  }

  /// Sorts `triangle_indices` stably by `get_group_id`, and calls `visit(group)` for each group.
  template <class GetGroupId, class Visit>
  static void for_each_group(IndexList& triangle_indices, const GetGroupId& get_group_id,
                             const Visit& visit) {
    if (!std::ranges::is_sorted(triangle_indices, {}, get_group_id))
      std::ranges::stable_sort(triangle_indices, {}, get_group_id);
    for_each_run(std::span(triangle_indices), get_group_id, visit);
  }

  /// Removes from `triangle_indices` each group whose holes are below `max_hole_area_ratio`. The area of a
  /// hole is the magnitude of the vector area of its boundary loop, which is zero for a crack.
  template <class GetGroupId>
  void remove_closed_groups(IndexList& triangle_indices, const std::vector<bool>& may_be_boundary,
                            const GetGroupId& get_group_id) {
    ORRERY_ASSERT(hole_vector_areas_.size() == positions.size());
    IndexList open_triangles;
    for_each_group(triangle_indices, get_group_id, [&](std::span<const std::uint32_t> group) {
      const std::vector<glm::uvec2> edges = group.size() < min_closed_triangle_count
                                                ? std::vector<glm::uvec2>()
                                                : find_boundary_edges(group, may_be_boundary);
      for (const glm::uvec2& edge : edges) boundary_loops_.unite(edge.x, edge.y);
      for (const glm::uvec2& edge : edges) {
        hole_vector_areas_[boundary_loops_.find(edge.x)] +=
            glm::cross(glm::dvec3(positions[edge.x]), glm::dvec3(positions[edge.y])) / 2.0;
      }
      // Sum the loops' areas, and reset the scratch state for the next group.
      double hole_area = 0;
      for (const glm::uvec2& edge : edges) {
        hole_area += glm::length(std::exchange(hole_vector_areas_[edge.x], glm::dvec3(0)));
        boundary_loops_.make_singleton(edge.x);
      }
      if (group.size() < min_closed_triangle_count ||
          (hole_area > 0 && hole_area >= max_hole_area_ratio * integrate_surface(group).area))
        open_triangles.insert(open_triangles.end(), group.begin(), group.end());
    });
    triangle_indices = std::move(open_triangles);
  }

  std::span<glm::uvec3> input_triangles_;
  // Scratch state of `remove_closed_groups`, indexed by vertex.
  DisjointSets boundary_loops_{0};
  std::vector<glm::dvec3> hole_vector_areas_;
};

}  // namespace

Topology analyze_topology(std::span<glm::vec3> positions, std::span<glm::uvec3> triangles,
                          Interior interior) {
  WeldedMesh mesh(positions, triangles);
  Topology topology;
  topology.is_solid.assign(triangles.size(), interior != Interior::hollow);
  std::vector<bool> may_be_boundary(mesh.positions.size());
  for (const std::uint32_t vertex : find_boundary_vertices(may_be_boundary.size(), mesh.triangles))
    may_be_boundary[vertex] = true;
  if (interior == Interior::closed_parts) mesh.mark_open_surfaces(topology.is_solid, may_be_boundary);

  std::vector<bool> has_seed(may_be_boundary.size());
  IndexList boundary_candidates;
  for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    const glm::uvec3& welded_vertices = mesh.triangles[triangle];
    if (const std::uint32_t component = mesh.components.find(welded_vertices.x); !has_seed[component]) {
      has_seed[component] = true;
      topology.seed_triangles.push_back(triangle);
    }
    if (!topology.is_solid[triangle]) continue;
    for (int i = 0; i < 3; ++i) positions[triangles[triangle][i]] = mesh.positions[welded_vertices[i]];
    if (may_be_boundary[welded_vertices.x] || may_be_boundary[welded_vertices.y])
      boundary_candidates.push_back(triangle);
  }
  for (const glm::uvec2& edge : mesh.find_boundary_edges(boundary_candidates, may_be_boundary))
    topology.boundary_edges.push_back({mesh.positions[edge.x], mesh.positions[edge.y]});
  return topology;
}

void mark_solid_triangles(ShapeData& data, const Topology& topology) {
  bool has_solid = false;
  for (PrimitiveLeaf& leaf : data.bvh.leaves) {
    for (std::uint32_t& id : leaf.ids) {
      if (id != no_index && topology.is_solid[id]) {
        id |= solid_bit;
        has_solid = true;
      }
    }
  }
  if (!has_solid) return;
  SolidInterior& solid = data.solid.emplace();

  solid.boundary_edges.resize((topology.boundary_edges.size() + bvh_width - 1) / bvh_width);
  for (std::size_t i = 0; i < topology.boundary_edges.size(); ++i) {
    for (int endpoint = 0; endpoint < 2; ++endpoint)
      solid.boundary_edges[i / bvh_width][endpoint].set(i % bvh_width, topology.boundary_edges[i][endpoint]);
  }
}

}  // namespace orrery::detail::collision
