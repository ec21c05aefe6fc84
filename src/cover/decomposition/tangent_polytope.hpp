#pragma once

#include "cover/decomposition/inner_hull.hpp"

namespace orrery::detail::cover {

/// Encloses points in an intersection of their supporting half-spaces, with a limited number of vertices.
class TangentPolytope {
 public:
  /// Clips the bounding box of `points` by the most violated half-space, until the next would exceed
  /// `max_vertex_count`. The candidates are parallel to the faces of `hull`, an inner hull of `points`, or
  /// bevel its sharp vertices, or are among `preferred`. The normals of `preferred` are scaled by weights
  /// above 1. `points` must outlive this object.
  TangentPolytope(const PointSet& points, const InnerHull& hull, SupportSet preferred,
                  std::size_t max_vertex_count);

  /// Turns each face that is not preferred toward its worst vertices, repeatedly, and keeps the best result.
  /// On a sphere, this removes a third of the error.
  void relax_faces();

  [[nodiscard]] const std::vector<glm::dvec3>& vertices() const { return vertices_; }
  /// Returns the largest weighted excess of any of `vertices` over the candidate half-spaces.
  [[nodiscard]] double measure_error(std::span<const glm::dvec3> vertices) const {
    return candidates_.find_max_value(vertices);
  }

 private:
  const PointSet& points_;
  std::size_t max_vertex_count_;
  Box box_;
  SupportSet candidates_;
  /// The half-spaces whose intersection has `vertices_`.
  std::vector<HalfSpace> faces_;
  std::vector<glm::dvec3> vertices_;
};

}  // namespace orrery::detail::cover
