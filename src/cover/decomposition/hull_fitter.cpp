// There are two ways to enclose points with few vertices, and the more accurate is used.
//
// The first moves the vertices of an inner hull outward, until each face is beyond the parallel supporting
// plane. No face then meets the exact hull, and the surface still surrounds it, so the moved vertices enclose
// it. This gives about two faces for each vertex, and suits curved surfaces.
//
// The second is a TangentPolytope. It has one face for two vertices, but is accurate at sharp edges.
#include "cover/decomposition/hull_fitter.hpp"

#include "cover/decomposition/tangent_polytope.hpp"

#include <ranges>

namespace orrery::detail::cover {
namespace {

/// The cost of lifting a flat face of the mesh, relative to other overshoot.
constexpr double flat_face_weight = 50;
/// A flat face is kept in its plane if one of its triangles has this fraction of the hull's area.
constexpr double min_flat_area_fraction = 0.015;
/// On a smooth surface, a TangentPolytope has about this multiple of an inner hull's error.
constexpr double tangent_error_ratio = 3;

HalfSpace scale_half_space(const HalfSpace& half_space, double weight) {
  return {weight * half_space.normal, weight * half_space.offset};
}

/// Returns, for each face of `hull`, whether it is large and lies in a flat face of `mesh`.
std::vector<bool> find_flat_faces(const InnerHull& hull, const CoverMesh& mesh) {
  constexpr double tolerance = 16 * coplanar_distance;
  double total_area = 0;
  for (const InnerHull::Face& face : hull.faces()) total_area += face.area;
  std::vector<bool> is_flat;
  for (const InnerHull::Face& face : hull.faces()) {
    glm::dvec3 centroid(0);
    for (int i = 0; i < 3; ++i) centroid += hull.vertices()[face.vertices[i]] / 3.0;
    is_flat.push_back(face.excess < tolerance && face.area > min_flat_area_fraction * total_area &&
                      mesh.is_near_surface(centroid, tolerance));
  }
  return is_flat;
}

/// Returns the vertices of `hull`, moved so that each face is at least `margin` beyond its supporting plane.
/// The faces flagged in `is_flat`, which may be empty, move no farther than that if the others allow it.
std::vector<glm::dvec3> inflate_hull(const InnerHull& hull, double margin,
                                     const std::vector<bool>& is_flat = {}) {
  const std::vector<InnerHull::Face>& faces = hull.faces();
  std::vector<glm::dvec3> vertices = hull.vertices();
  const auto get_deficit = [&](const InnerHull::Face& face, std::uint32_t vertex) {
    return margin - face.support.get_excess(vertices[vertex]);
  };

  // Hildreth's algorithm approaches the smallest displacement of each vertex.
  constexpr int iteration_count = 12;
  std::vector<glm::dvec3> multipliers(faces.size(), glm::dvec3(0));
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    for (std::size_t face = 0; face < faces.size(); ++face) {
      const bool is_equality = !is_flat.empty() && is_flat[face];
      for (int i = 0; i < 3; ++i) {
        const double deficit = get_deficit(faces[face], faces[face].vertices[i]);
        const double step = is_equality ? deficit : std::max(deficit, -multipliers[face][i]);
        multipliers[face][i] += step;
        vertices[faces[face].vertices[i]] += step * faces[face].support.normal;
      }
    }
  }
  // A move away from an interior point is outward for every adjacent face, so it removes any remaining
  // deficit.
  const glm::dvec3 center = hull.compute_center();
  for (const InnerHull::Face& face : faces) {
    for (const std::uint32_t vertex : {face.vertices.x, face.vertices.y, face.vertices.z}) {
      const glm::dvec3 radial = hull.vertices()[vertex] - center;
      vertices[vertex] +=
          std::max(get_deficit(face, vertex), 0.0) / glm::dot(face.support.normal, radial) * radial;
    }
  }
  return vertices;
}

struct Enclosure {
  std::vector<glm::dvec3> vertices;
  /// See `OuterHull::simplification_error`.
  double error = 0;
};

/// Encloses `points`, whose exact hull has more vertices than `hull` and `fitter` allow. Crossing one of
/// `preferred_planes` has the cost of the length of its normal.
Enclosure approximate_hull(const HullFitter& fitter, const PointSet& points, InnerHull& hull,
                           SupportSet preferred_planes) {
  const std::vector<bool> is_flat = find_flat_faces(hull, *fitter.mesh);
  for (std::size_t i = 0; i < is_flat.size(); ++i) {
    if (is_flat[i]) preferred_planes.add(scale_half_space(hull.faces()[i].support, flat_face_weight));
  }
  Enclosure inflated{inflate_hull(hull, fitter.margin, is_flat)};
  for (const auto& [moved, original] : std::views::zip(inflated.vertices, hull.vertices()))
    inflated.error = std::max(inflated.error, glm::distance(moved, original));
  const double inner_error = std::ranges::max(hull.faces(), {}, &InnerHull::Face::excess).excess;
  if (!fitter.needs_tangent_faces &&
      std::max(inflated.error, preferred_planes.find_max_value(inflated.vertices)) <=
          tangent_error_ratio * inner_error)
    return inflated;

  hull.expand(points, fitter.max_vertex_count * (fitter.needs_tangent_faces ? 16 : 3) / 2);
  TangentPolytope polytope(points, hull, preferred_planes, fitter.max_vertex_count);
  if (fitter.needs_tangent_faces) polytope.relax_faces();
  const double error = polytope.measure_error(polytope.vertices());
  if (!fitter.needs_tangent_faces && error >= polytope.measure_error(inflated.vertices)) return inflated;
  return {inflate_hull(InnerHull(PointSet(polytope.vertices()), fitter.max_vertex_count, coplanar_distance),
                       fitter.margin),
          error};
}

}  // namespace

PointSet HullFitter::make_solid_support_set(std::span<const glm::dvec3> points) const {
  PointSet support_set(points);
  const InitialSimplex simplex(support_set);
  std::vector<glm::dvec3> thick_points;
  for (int axis = 0; axis < 3; ++axis) {
    if (simplex.widths[axis] > min_thickness / 2) continue;
    std::vector<glm::dvec3> offset_points;
    for (const glm::dvec3& point : points) {
      for (const double side : {-0.5, 0.5})
        offset_points.push_back(point + side * min_thickness * simplex.axes[axis]);
    }
    thick_points = std::move(offset_points);
    points = thick_points;
  }
  if (!thick_points.empty()) support_set = PointSet(thick_points);
  return support_set;
}

OuterHull HullFitter::enclose_points(std::span<const glm::dvec3> points) const {
  const PointSet support_set = make_solid_support_set(points);
  const Box box = compute_bounding_box(support_set);
  SupportSet near_rest_planes;
  for (const HalfSpace& plane : rest_planes) {
    const glm::dvec3 nearest_corner =
        glm::mix(box.min, box.max, glm::greaterThan(plane.normal, glm::dvec3(0)));
    if (plane.get_excess(nearest_corner) > -0.1 * box.get_diagonal())
      near_rest_planes.add(scale_half_space(plane, rest_weight));
  }

  InnerHull inner(support_set, max_vertex_count, coplanar_distance);
  SupportSet extreme_points(inner.vertices());
  auto [vertices, error] = inner.is_complete()
                               ? Enclosure{inflate_hull(inner, margin)}
                               : approximate_hull(*this, support_set, inner, near_rest_planes);
  const Similarity& to_world = mesh->to_world();
  for (glm::dvec3& vertex : vertices)
    vertex =
        to_world.apply_inverse(glm::vec3(glm::round(to_world(vertex) / vertex_spacing) * vertex_spacing));
  OuterHull result(vertices);
  result.extreme_points = std::move(extreme_points);
  result.simplification_error = error;
  result.rest_error = near_rest_planes.find_max_value(vertices);
  return result;
}

}  // namespace orrery::detail::cover
