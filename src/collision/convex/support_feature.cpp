#include "collision/convex/support_feature.hpp"

namespace orrery::detail::collision {

void SupportFeature::find_feature(const Convex& convex, const glm::dvec3& direction) {
  vertices.clear();
  normal = glm::dvec3(0);
  cap_radius = 0;
  if (convex.core == Convex::Core::box) return find_box_face(convex, direction * convex.axes);
  if (convex.core == Convex::Core::hull) return find_hull_face(convex, direction * convex.axes);
  if (convex.core == Convex::Core::cylinder) return find_cylinder_feature(convex, direction * convex.axes);
  // The enumerators point, segment and triangle are 0, 1 and 2: one less than the vertex count.
  vertices.assign(convex.points.begin(), convex.points.begin() + static_cast<int>(convex.core) + 1);
  const glm::dvec3 area_vector =
      glm::cross(convex.points[1] - convex.points[0], convex.points[2] - convex.points[0]);
  if (length2(area_vector) == 0) return;
  normal = glm::normalize(area_vector);
  if (glm::dot(normal, direction) < 0) {
    normal = -normal;
    std::ranges::reverse(vertices);
  }
}

void SupportFeature::reduce_to_edge(const glm::dvec3& direction) {
  if (vertices.size() <= 2) return;
  std::array<glm::dvec3, 2> farthest_edge{};
  double max_projection = -infinity<double>;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const std::array edge{vertices[i], vertices[(i + 1) % vertices.size()]};
    const double projection = std::min(glm::dot(edge[0], direction), glm::dot(edge[1], direction));
    if (projection > max_projection) {
      max_projection = projection;
      farthest_edge = edge;
    }
  }
  vertices.assign(farthest_edge.begin(), farthest_edge.end());
  normal = glm::dvec3(0);
}

void SupportFeature::find_box_face(const Convex& box, const glm::dvec3& local_direction) {
  int axis = 0;
  for (const int other_axis : {1, 2})
    axis = std::abs(local_direction[other_axis]) > std::abs(local_direction[axis]) ? other_axis : axis;
  const double sign = std::copysign(1.0, local_direction[axis]);
  normal = sign * box.axes[axis];
  for (const auto& [u, v] : {std::pair(1, 1), {-1, 1}, {-1, -1}, {1, -1}}) {
    glm::dvec3 local_vertex;
    local_vertex[axis] = sign;
    local_vertex[(axis + 1) % 3] = u * sign;
    local_vertex[(axis + 2) % 3] = v;
    const glm::dvec3 vertex = box.transform_local_point(local_vertex);
    if (!std::ranges::contains(vertices, vertex)) vertices.push_back(vertex);
  }
  // A zero extent collapses the face to a segment or a point.
  if (vertices.size() < 4) normal = glm::dvec3(0);
}

void SupportFeature::find_hull_face(const Convex& convex, const glm::dvec3& local_direction) {
  const Hull& hull = *convex.hull;
  if (hull.faces().empty()) {
    for (const glm::dvec3& vertex : hull.vertices()) vertices.push_back(convex.transform_local_point(vertex));
    return;
  }
  const Hull::Face& face = hull.find_face(local_direction);
  normal = convex.axes * face.normal;
  // Clipping takes time proportional to the product of the two vertex counts, so a large face is
  // subsampled. The effect on the manifold is negligible.
  constexpr std::size_t max_face_vertices = 64;
  for (std::size_t i = 0; i < face.vertex_indices.size();
       i += 1 + face.vertex_indices.size() / max_face_vertices)
    vertices.push_back(convex.transform_local_point(hull.vertices()[face.vertex_indices[i]]));
}

void SupportFeature::find_cylinder_feature(const Convex& cylinder, const glm::dvec3& local_direction) {
  const glm::dvec3 radial_direction(local_direction.x, 0, local_direction.z);
  const double radial_length = glm::length(radial_direction);
  if (std::abs(local_direction.y) > radial_length && cylinder.scale().x > 0) {
    const double sign = std::copysign(1.0, local_direction.y);
    vertices.push_back(cylinder.transform_local_point({0, sign, 0}));
    normal = sign * cylinder.axes[1];
    cap_radius = cylinder.scale().x;
    cap_tangent = cylinder.axes[0];
    return;
  }
  const glm::dvec3 line_center = radial_length > 0 ? radial_direction / radial_length : radial_direction;
  for (const double y : {-1.0, 1.0})
    vertices.push_back(cylinder.transform_local_point({line_center.x, y, line_center.z}));
}

}  // namespace orrery::detail::collision
