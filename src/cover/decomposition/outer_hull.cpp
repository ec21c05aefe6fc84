#include "cover/decomposition/outer_hull.hpp"

namespace orrery::detail::cover {

OuterHull::OuterHull(std::span<const glm::dvec3> points) {
  const InnerHull surface(PointSet(points), points.size(), 0);
  vertices = surface.vertices();
  faces = surface.faces();
  center = surface.compute_center();
  for (const glm::dvec3& vertex : vertices) box.extend(vertex);
  for (const InnerHull::Face& face : faces) {
    half_spaces.add(face.support);
    volume -= face.area * face.support.get_excess(center) / 3;
  }
}

glm::dvec3 OuterHull::project_point(glm::dvec3 point, double depth, int projection_count) const {
  for (int iteration = 0;; ++iteration) {
    const auto [face_excess, index] = half_spaces.find_max(point);
    const double excess = face_excess + depth;
    if (!(excess > coplanar_distance)) return point;
    const HalfSpace face = half_spaces[index];
    // Orthogonal projections can alternate between faces. A move toward the centre violates no other face.
    point = iteration < projection_count
                ? point - excess * face.normal
                : glm::mix(point, center, excess / (face_excess - face.get_excess(center)));
  }
}

}  // namespace orrery::detail::cover
