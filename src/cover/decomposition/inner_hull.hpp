#pragma once

#include "cover/decomposition/point_set.hpp"

namespace orrery::detail::cover {

/// The convex hull of a greedily selected subset of points. Each step adds the point that is farthest outside
/// a face, so a few vertices approximate the full hull well.
class InnerHull {
 public:
  struct Face {
    /// Indices into `vertices()`, counter-clockwise when viewed from outside.
    glm::uvec3 vertices;
    /// The supporting half-space of all the points that is parallel to the face. Its normal has unit length.
    HalfSpace support;
    /// The distance from the face to the boundary of `support`.
    double excess;
    double area;
  };

  /// Adds vertices until there are `max_vertex_count`, or no point is more than `tolerance` outside a face.
  /// `points` must not be coplanar.
  InnerHull(const PointSet& points, std::size_t max_vertex_count, double tolerance);

  /// Continues the construction up to a larger `max_vertex_count`. `points` must be the same.
  void expand(const PointSet& points, std::size_t max_vertex_count);

  [[nodiscard]] const std::vector<glm::dvec3>& vertices() const { return vertices_; }
  [[nodiscard]] const std::vector<Face>& faces() const { return faces_; }
  /// Whether no point is more than the tolerance outside a face.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Returns the mean of the vertices, which is strictly inside.
  [[nodiscard]] glm::dvec3 compute_center() const;

 private:
  using GridPoint = glm::vec<3, std::int64_t>;

  /// A face of the hull under construction, whose vertex indices refer to `added_points_`.
  struct WorkFace : Face {
    /// Element i is the face across the edge that starts at vertex i.
    glm::uvec3 neighbors;
    /// The exact cross product of two edges, on the grid.
    GridPoint grid_normal;
    std::size_t farthest_point;
    bool is_removed;
  };

  /// An edge between a face that a new vertex replaces and the face `outer_face`, which remains.
  struct HorizonEdge {
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t outer_face;
  };

  std::uint32_t add_point(const glm::dvec3& point);
  void add_face(const PointSet& points, const glm::uvec3& vertices, const glm::uvec3& neighbors);
  /// Whether the added point `vertex` is strictly in front of `face`. The test is exact.
  [[nodiscard]] bool is_visible(const WorkFace& face, std::uint32_t vertex) const;
  /// Removes `face` and the other faces that are visible from `vertex`, and lists their boundary in
  /// `horizon_`.
  void remove_visible_faces(std::uint32_t face, std::uint32_t vertex);
  void add_vertex_beyond(const PointSet& points, std::uint32_t face);
  /// Fills `vertices_` and `faces_`.
  void compact();

  double tolerance_;
  /// Points are rounded to a grid of about 2^29 cells on a side, on which orientation tests fit in 128 bits.
  glm::dvec3 grid_origin_{0};
  double grid_scale_ = 1;
  std::vector<glm::dvec3> added_points_;
  std::vector<GridPoint> grid_points_;
  std::vector<WorkFace> work_faces_;
  std::size_t live_face_count_ = 0;
  /// A max-heap of the excess and the index of each face that is above the tolerance.
  std::vector<std::pair<double, std::uint32_t>> queue_;
  std::vector<HorizonEdge> horizon_;
  std::vector<std::uint32_t> scratch_;

  std::vector<glm::dvec3> vertices_;
  std::vector<Face> faces_;
  bool is_complete_ = false;
};

/// Four points that span a large tetrahedron within a point set. It is degenerate only if the set is.
struct InitialSimplex {
  explicit InitialSimplex(const PointSet& points);

  std::array<glm::dvec3, 4> vertices{};
  /// An orthonormal frame. Vertex i + 1 is displaced from the earlier ones along axis i.
  glm::dmat3 axes{1};
  /// The width of the point set along each of `axes`.
  glm::dvec3 widths{0};
};

Box compute_bounding_box(const PointSet& points);

}  // namespace orrery::detail::cover
