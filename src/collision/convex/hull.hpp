#pragma once

#include "collision/convex/qhull.hpp"
#include "collision/convex/support_set.hpp"

#include <span>
#include <vector>

namespace orrery::detail::collision {

/// A convex polytope. It may be degenerate: a polygon, a segment or a point.
class Hull {
 public:
  struct Face {
    /// The outward unit normal.
    glm::dvec3 normal;
    /// Indices into `vertices()`, counter-clockwise when viewed from outside.
    std::vector<std::uint32_t> vertex_indices;
  };

  /// Computes the convex hull of one or more finite `points`, whose extent must be about 1.
  explicit Hull(std::span<const glm::dvec3> points);

  [[nodiscard]] std::span<const glm::dvec3> vertices() const { return vertices_; }
  /// Triangles that are coplanar to float precision are merged into one face. A polygon has two faces with
  /// opposite normals. A segment or a point has none.
  [[nodiscard]] std::span<const Face> faces() const { return faces_; }
  /// The vertex indices of the edges of `faces()`.
  [[nodiscard]] std::span<const std::array<std::uint32_t, 2>> edges() const { return edges_; }
  /// The support function: returns the index of the vertex that is farthest along `direction`.
  [[nodiscard]] std::uint32_t find_support_index(const glm::dvec3& direction) const {
    return adjacent_vertices_.empty() ? vertex_set_.find_max(direction).index
                                      : static_cast<std::uint32_t>(climb_to_support(direction));
  }
  /// Returns the face whose normal is closest to `direction`. `faces()` must not be empty.
  [[nodiscard]] const Face& find_face(const glm::dvec3& direction) const {
    return faces_[normal_set_.find_max(direction).index];
  }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  /// Returns the index of the vertex of a large hull that is farthest along `direction`.
  [[nodiscard]] std::size_t climb_to_support(const glm::dvec3& direction) const;
  void build_polygon(std::span<const glm::dvec3> points, const glm::dvec3& normal);
  void build_polyhedron(std::span<const glm::dvec3> points);
  /// Fills `faces_` from Qhull's triangles. `vertex_facets` lists the `facets` incident to each vertex.
  void merge_coplanar_facets(std::span<const HullFacet<3>> facets,
                             const std::vector<std::vector<std::uint32_t>>& vertex_facets);

  std::vector<glm::dvec3> vertices_;
  std::vector<Face> faces_;
  std::vector<std::array<std::uint32_t, 2>> edges_;
  /// The normals of `faces_`.
  SupportSet normal_set_;
  /// The vertices of a hull that is searched exhaustively: one that is small or degenerate.
  SupportSet vertex_set_;
  /// For any other hull, the vertices after Qhull's perturbation of about 1e-11, which makes them strictly
  /// convex.
  std::vector<glm::dvec3> perturbed_vertices_;
  /// For each of `perturbed_vertices_`, the vertices that share an edge with it.
  std::vector<std::vector<std::uint32_t>> adjacent_vertices_;
};

}  // namespace orrery::detail::collision
