// A power diagram is dual to the lower convex hull of the spheres lifted to four dimensions: Aurenhammer,
// "Power diagrams: properties, algorithms and applications", 1987.
#include "cover/power_diagram.hpp"

#include "collision/convex/qhull.hpp"
#include "core/assert.hpp"
#include "cover/farthest_vertex_search.hpp"

#include <tbb/parallel_for.h>

#include <utility>

namespace orrery::detail::cover {
namespace {

/// The power diagram of a set of spheres. A cell has the index of its sphere.
class PowerDiagram {
 public:
  /// A point where four cells meet.
  struct Vertex {
    glm::dvec3 position;
    std::array<std::uint32_t, 4> cells;
  };

  explicit PowerDiagram(std::span<const DSphere> spheres)
      : neighbors_(spheres.size()), has_cell_(spheres.size()) {
    double extent = 2;
    for (const auto& [center, radius] : spheres) {
      sites_.emplace_back(center, length2(center) - radius * radius);
      extent = std::max(extent, glm::length(center));
    }
    bisector_tolerance_ = 1e-9 * extent;
    // Five distant dummy sites, whose cells do not intersect the mesh, keep the hull four-dimensional.
    for (const glm::dvec3& direction :
         {glm::dvec3(1, 1, 1), {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}, {1.5, 1.5, 1.5}}) {
      sites_.emplace_back(4 * extent * direction, length2(4 * extent * direction));
    }
    // Qhull perturbs `sites_` in place to remove degeneracies. The proof holds for any partition into convex
    // cells, so the diagram is that of the perturbed sites.
    const std::vector<HullFacet<4>> facets = compute_hull_facets<4>(sites_);
    for (const auto& [normal, cells] : facets) {
      const bool is_lower_facet = normal.w < 0;
      if (!is_lower_facet) continue;
      for (const std::uint32_t a : cells) {
        if (a < spheres.size()) has_cell_[a] = true;
        for (const std::uint32_t b : cells) {
          if (a != b && std::max(a, b) < spheres.size() && !std::ranges::contains(neighbors_[a], b))
            neighbors_[a].push_back(b);
        }
      }
      if (std::ranges::max(cells) < spheres.size())
        vertices_.push_back({glm::dvec3(normal) / (-2 * normal.w), cells});
    }
  }

  [[nodiscard]] std::span<const Vertex> vertices() const { return vertices_; }
  [[nodiscard]] std::span<const std::uint32_t> neighbors(std::uint32_t cell) const {
    return neighbors_[cell];
  }
  /// Whether `cell` is not empty. An empty cell has no neighbours.
  [[nodiscard]] bool has_cell(std::uint32_t cell) const { return has_cell_[cell]; }
  /// A value far above the rounding error of a function from `make_bisector`.
  [[nodiscard]] double bisector_tolerance() const { return bisector_tolerance_; }

  /// Returns an affine function of a point that is negative on `neighbor`'s side of its bisector with `cell`.
  /// A bias makes adjacent cells overlap by more than the rounding error, so no point falls between them.
  [[nodiscard]] Bisector make_bisector(std::uint32_t cell, std::uint32_t neighbor) const {
    const glm::dvec4 delta = sites_[neighbor] - sites_[cell];
    return {2.0 * glm::dvec3(delta), delta.w + 1e-12};
  }

  [[nodiscard]] bool contains_triangle(std::uint32_t cell, const std::array<glm::dvec3, 3>& triangle) const {
    const glm::dmat3 columns(triangle[0], triangle[1], triangle[2]);
    // One power for each vertex of the triangle.
    glm::dvec3 min_powers(infinity<double>);
    for (const std::uint32_t neighbor : neighbors_[cell])
      min_powers = glm::min(min_powers, sites_[neighbor].w - 2.0 * (glm::dvec3(sites_[neighbor]) * columns));
    return glm::all(
        glm::lessThanEqual(sites_[cell].w - 2.0 * (glm::dvec3(sites_[cell]) * columns), min_powers));
  }

  [[nodiscard]] bool contains_box(std::uint32_t cell, const glm::dvec3& center,
                                  const glm::dvec3& half_extents) const {
    return std::ranges::all_of(neighbors_[cell], [&](std::uint32_t neighbor) {
      const glm::dvec4 delta = sites_[neighbor] - sites_[cell];
      return delta.w >=
             2 * (glm::dot(glm::dvec3(delta), center) + glm::dot(glm::abs(glm::dvec3(delta)), half_extents));
    });
  }

  /// Returns the cell that contains `point`, by a greedy walk from `start_cell`. If that is `no_index`, a
  /// linear search finds the start.
  [[nodiscard]] std::uint32_t locate_point(const glm::dvec3& point, std::uint32_t start_cell) const {
    std::uint32_t best_cell = start_cell;
    const auto try_cell = [&](std::uint32_t cell) {
      best_cell = compute_power(cell, point) < compute_power(best_cell, point) ? cell : best_cell;
    };
    if (start_cell == no_index) {
      best_cell = 0;
      for (std::uint32_t cell = 1; cell < neighbors_.size(); ++cell) try_cell(cell);
    }
    ORRERY_ASSERT(best_cell < neighbors_.size());
    for (std::uint32_t current_cell = no_index; current_cell != best_cell;) {
      current_cell = best_cell;
      for (const std::uint32_t neighbor : neighbors_[current_cell]) try_cell(neighbor);
    }
    return best_cell;
  }

 private:
  /// Returns the power of `point` with respect to the sphere of `cell`, minus the term |point|^2 that all
  /// cells share. A point belongs to the cell that minimises it.
  [[nodiscard]] double compute_power(std::uint32_t cell, const glm::dvec3& point) const {
    return sites_[cell].w - 2 * glm::dot(glm::dvec3(sites_[cell]), point);
  }

  /// The lifted spheres, (center, |center|^2 - radius^2), followed by the dummy sites.
  std::vector<glm::dvec4> sites_;
  std::vector<std::vector<std::uint32_t>> neighbors_;
  std::vector<bool> has_cell_;
  std::vector<Vertex> vertices_;
  double bisector_tolerance_ = 0;
};

struct Subtree {
  /// A node or a leaf, encoded as in `BvhNode::children`.
  std::uint32_t root;
  Aabb box;
};

/// Splits `bvh` level by level into at least `min_count` disjoint subtrees, or into its leaves if there are
/// fewer.
std::vector<Subtree> split_into_subtrees(const PrimitiveBvh& bvh, std::size_t min_count) {
  std::vector<Subtree> subtrees{{0, bvh.nodes[0].box()}};
  while (subtrees.size() < std::min(min_count, bvh.leaves.size())) {
    for (const Subtree& subtree : std::exchange(subtrees, {})) {
      if (is_leaf(subtree.root)) {
        subtrees.push_back(subtree);
      } else {
        const BvhNode& node = bvh.nodes[subtree.root];
        for_each_bit(node.child_mask,
                     [&](unsigned lane) { subtrees.push_back({node.children[lane], node.box(lane)}); });
      }
    }
  }
  return subtrees;
}

/// Clips triangles to the cells of a power diagram, and accumulates the resulting vertices for each cell.
class TriangleClipper {
 public:
  TriangleClipper(const PrimitiveBvh& bvh, const PowerDiagram& diagram, std::span<const DSphere> spheres)
      : bvh_(bvh),
        diagram_(diagram),
        spheres_(spheres),
        cells_(spheres.size()),
        visit_stamps_(spheres.size()) {}

  [[nodiscard]] const std::vector<ClippedCell>& cells() const { return cells_; }

  /// Clips the triangles of `subtree`. `is_in_current_cell` is true if an ancestor's box is known to be
  /// inside `current_cell_`. Most of a fine mesh is skipped, in boxes that are inside one cell and closer to
  /// its centre than the vertices already found.
  void clip_subtree(const Subtree& subtree, bool is_in_current_cell = false) {
    const glm::dvec3 min = subtree.box.min();
    const glm::dvec3 max = subtree.box.max();
    if (!is_in_current_cell) {
      current_cell_ = diagram_.locate_point((min + max) / 2.0, current_cell_);
      is_in_current_cell = diagram_.contains_box(current_cell_, (min + max) / 2.0, (max - min) / 2.0);
    }
    const glm::dvec3& center = spheres_[current_cell_].center;
    if (is_in_current_cell && cells_[current_cell_].can_skip_box(min - center, max - center)) return;
    if (!is_leaf(subtree.root)) {
      const BvhNode& node = bvh_.nodes[subtree.root];
      for_each_bit(node.child_mask, [&](unsigned lane) {
        clip_subtree({node.children[lane], node.box(lane)}, is_in_current_cell);
      });
      return;
    }
    const std::uint32_t first_slot = (subtree.root ^ leaf_bit) * bvh_width;
    for (std::uint32_t slot = first_slot; slot < first_slot + bvh_width; ++slot) {
      if (bvh_.is_solid(slot)) clip_triangle(bvh_.vertices(slot), is_in_current_cell);
    }
  }

 private:
  /// Clips `triangle` to each cell that it intersects, by a flood fill from the cell of its first vertex.
  void clip_triangle(const std::array<glm::dvec3, 3>& triangle, bool is_in_current_cell) {
    if (is_in_current_cell || diagram_.contains_triangle(current_cell_, triangle)) {
      for (const glm::dvec3& vertex : triangle)
        cells_[current_cell_].add_vertex(vertex, spheres_[current_cell_].center);
      return;
    }
    current_cell_ = diagram_.locate_point(triangle[0], current_cell_);
    visit_stamps_[current_cell_] = ++current_stamp_;
    for (cell_stack_ = {current_cell_}; !cell_stack_.empty();) {
      const std::uint32_t cell = cell_stack_.back();
      cell_stack_.pop_back();
      clipping_neighbors_.clear();
      for (const std::uint32_t neighbor : diagram_.neighbors(cell)) {
        const auto bisector = diagram_.make_bisector(cell, neighbor);
        if (std::min({bisector(triangle[0]), bisector(triangle[1]), bisector(triangle[2])}) < 0)
          clipping_neighbors_.push_back(neighbor);
      }
      polygon_.assign(triangle.begin(), triangle.end());
      for (const std::uint32_t neighbor : clipping_neighbors_) {
        if (polygon_crosses_bisector(cell, neighbor, 0))
          clip_polygon(polygon_, diagram_.make_bisector(cell, neighbor));
      }
      for (const glm::dvec3& vertex : polygon_) cells_[cell].add_vertex(vertex, spheres_[cell].center);
      // The fill crosses only the bisectors that the clipped polygon ends on. If rounding selected a start
      // cell that the triangle misses, it crosses every bisector that clips the triangle.
      const bool missed_start_cell = cell == current_cell_ && polygon_.empty();
      for (const std::uint32_t neighbor : clipping_neighbors_) {
        if (visit_stamps_[neighbor] != current_stamp_ &&
            (missed_start_cell || polygon_crosses_bisector(cell, neighbor, diagram_.bisector_tolerance()))) {
          visit_stamps_[neighbor] = current_stamp_;
          cell_stack_.push_back(neighbor);
        }
      }
    }
  }

  /// Whether a vertex of `polygon_` is on `neighbor`'s side of its bisector with `cell`, or within `margin`
  /// of that side.
  [[nodiscard]] bool polygon_crosses_bisector(std::uint32_t cell, std::uint32_t neighbor,
                                              double margin) const {
    const auto bisector = diagram_.make_bisector(cell, neighbor);
    return std::ranges::any_of(
        polygon_, [margin, bisector](const glm::dvec3& vertex) { return bisector(vertex) < margin; });
  }

  const PrimitiveBvh& bvh_;
  const PowerDiagram& diagram_;
  std::span<const DSphere> spheres_;
  std::vector<ClippedCell> cells_;
  /// For each cell, the `current_stamp_` of the last flood fill that visited it.
  std::vector<std::uint32_t> visit_stamps_;
  std::vector<std::uint32_t> cell_stack_;
  /// The neighbours of the cell being visited whose bisectors clip the triangle.
  std::vector<std::uint32_t> clipping_neighbors_;
  std::vector<glm::dvec3> polygon_;
  /// The last cell located, where the next walk starts.
  std::uint32_t current_cell_ = no_index;
  std::uint32_t current_stamp_ = 0;
};

/// Returns the clipped cell of each of `spheres`, from one pass over the triangles of `bvh`.
std::vector<ClippedCell> clip_triangles(const PrimitiveBvh& bvh, const PowerDiagram& diagram,
                                        std::span<const DSphere> spheres) {
  // The batches depend only on the mesh, so the result is independent of the thread count.
  const std::size_t batch_count = std::clamp<std::size_t>(bvh.leaves.size() / 64, 1, 16);
  const std::vector<Subtree> subtrees = split_into_subtrees(bvh, 4 * batch_count);
  std::vector<TriangleClipper> clippers(batch_count, TriangleClipper(bvh, diagram, spheres));
  tbb::parallel_for(std::size_t{0}, batch_count, [&](std::size_t batch) {
    const std::size_t begin = subtrees.size() * batch / batch_count;
    const std::size_t end = subtrees.size() * (batch + 1) / batch_count;
    for (std::size_t i = begin; i < end; ++i) clippers[batch].clip_subtree(subtrees[i]);
  });

  std::vector<ClippedCell> cells(spheres.size());
  for (const TriangleClipper& clipper : clippers) {
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const ClippedCell& batch_cell = clipper.cells()[cell];
      for (int octant = 0; octant < ClippedCell::octant_count; ++octant) {
        if (batch_cell.has_vertex(octant))
          cells[cell].add_vertex(batch_cell.farthest_vertices[octant], spheres[cell].center);
      }
    }
  }
  return cells;
}

/// Returns the clipped cell of each of `spheres`, from a separate search for each.
std::vector<ClippedCell> search_cells(const PrimitiveBvh& bvh, const PowerDiagram& diagram,
                                      std::span<const DSphere> spheres) {
  std::vector<ClippedCell> cells(spheres.size());
  tbb::parallel_for(std::size_t{0}, spheres.size(), [&](std::size_t i) {
    if (!diagram.has_cell(i)) return;
    std::vector<Bisector> bisectors;
    for (const std::uint32_t neighbor : diagram.neighbors(i))
      bisectors.push_back(diagram.make_bisector(i, neighbor));
    cells[i] = find_farthest_vertices(bvh, bisectors, spheres[i].center);
  });
  return cells;
}

}  // namespace

std::vector<ClippedCell> clip_power_cells(const CoverMesh& mesh, std::span<const DSphere> spheres,
                                          const std::function<bool(const glm::dvec3&)>& is_interior) {
  ORRERY_ASSERT(!spheres.empty());
  const PowerDiagram diagram(spheres);
  const PrimitiveBvh& bvh = mesh.data().bvh;
  // Below this size, clipping every triangle is cheaper than a search for each cell.
  constexpr std::size_t min_leaves_for_search = 128;
  std::vector<ClippedCell> cells = bvh.has_elongated_leaves && bvh.leaves.size() >= min_leaves_for_search
                                       ? search_cells(bvh, diagram, spheres)
                                       : clip_triangles(bvh, diagram, spheres);
  if (!is_interior) return cells;

  for (const PowerDiagram::Vertex& vertex : diagram.vertices()) {
    const auto increases_radius = [&](std::uint32_t cell) {
      return glm::distance(vertex.position, spheres[cell].center) > cells[cell].covering_radius();
    };
    // The mesh is within [-1, 1] on each axis. `is_interior` is expensive, so it is tested last.
    if (max_abs(vertex.position) <= 1 && std::ranges::any_of(vertex.cells, increases_radius) &&
        is_interior(vertex.position)) {
      for (const std::uint32_t cell : vertex.cells)
        cells[cell].add_vertex(vertex.position, spheres[cell].center);
    }
  }
  return cells;
}

}  // namespace orrery::detail::cover
