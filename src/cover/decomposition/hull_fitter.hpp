#pragma once

#include "cover/cover_mesh.hpp"
#include "cover/decomposition/outer_hull.hpp"

namespace orrery::detail::cover {

/// Encloses parts of one mesh in convex polytopes with a limited number of vertices.
struct HullFitter {
  const CoverMesh* mesh = nullptr;
  std::size_t max_vertex_count = 0;
  /// The minimum distance from the points to the polytope's surface, before its vertices are rounded.
  double margin = 0;
  /// The spacing of the grid, in the mesh's space, to which a hull's vertices are rounded. It is a power of
  /// two, so InnerHull's predicates are exact for them, and even sliver triangles bound the hull.
  double vertex_spacing = 1;
  /// Points that are nearly coplanar are extruded to this thickness, so that every polytope has a volume.
  double min_thickness = 0;
  /// Whether every face must touch the points' exact hull, even if that increases the error.
  bool needs_tangent_faces = false;
  /// Supporting half-spaces of the whole mesh. A polytope that crosses one would hold the mesh above a floor.
  std::vector<HalfSpace> rest_planes{};
  /// The cost of crossing a rest plane, relative to other overshoot.
  double rest_weight = 0;

  /// Returns a polytope that contains `points`, which must not be empty. Its vertices are floats in the
  /// mesh's own space.
  [[nodiscard]] OuterHull enclose_points(std::span<const glm::dvec3> points) const;

  /// Returns the support function of `points`, which are extruded if they are thinner than `min_thickness`.
  [[nodiscard]] PointSet make_solid_support_set(std::span<const glm::dvec3> points) const;
};

}  // namespace orrery::detail::cover
