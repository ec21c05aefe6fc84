#include "cover/decomposition/tangent_polytope.hpp"

#include "cover/decomposition/simple_polytope.hpp"

#include <ranges>

namespace orrery::detail::cover {
namespace {

/// Returns a bevel normal for each vertex of `hull` at which two faces meet at an acute angle. Their own
/// planes would meet far outside the hull.
std::vector<glm::dvec3> find_bevel_normals(const InnerHull& hull) {
  // The first normal at each vertex, and the one that differs most from it.
  std::vector<std::array<glm::dvec3, 2>> normals(hull.vertices().size(), {glm::dvec3(0), glm::dvec3(0)});
  for (const InnerHull::Face& face : hull.faces()) {
    for (int i = 0; i < 3; ++i) {
      auto& [first, second] = normals[face.vertices[i]];
      if (first == glm::dvec3(0)) first = second = face.support.normal;
      if (glm::dot(first, face.support.normal) < glm::dot(first, second)) second = face.support.normal;
    }
  }
  std::vector<glm::dvec3> bevels;
  for (const auto& [first, second] : normals) {
    if (glm::dot(first, second) < -0.2 && length2(first + second) > 1e-12)
      bevels.push_back(glm::normalize(first + second));
  }
  return bevels;
}

void clip_polytope(SimplePolytope& polytope, const HalfSpace& weighted_half_space) {
  polytope.clip(weighted_half_space, coplanar_distance * glm::length(weighted_half_space.normal));
}

std::vector<glm::dvec3> get_positions(const SimplePolytope& polytope) {
  return {std::from_range, polytope.vertices | std::views::transform(&SimplePolytope::Vertex::position)};
}

}  // namespace

TangentPolytope::TangentPolytope(const PointSet& points, const InnerHull& hull, SupportSet preferred,
                                 std::size_t max_vertex_count)
    : points_(points),
      max_vertex_count_(max_vertex_count),
      box_(compute_bounding_box(points)),
      candidates_(std::move(preferred)) {
  for (const InnerHull::Face& face : hull.faces()) candidates_.add(face.support);
  for (const glm::dvec3& normal : find_bevel_normals(hull))
    candidates_.add(points.find_support_plane(normal));
  for (int axis = 0; axis < 3; ++axis) {
    faces_.push_back({glm::dmat3(1)[axis], box_.max[axis]});
    faces_.push_back({-glm::dmat3(1)[axis], -box_.min[axis]});
  }

  SimplePolytope polytope(box_);
  vertices_ = get_positions(polytope);
  while (faces_.size() < 2 * max_vertex_count) {
    for (SimplePolytope::Vertex& vertex : polytope.vertices) {
      if (std::isnan(vertex.value)) vertex.value = candidates_.find_max(vertex.position).value;
    }
    const SimplePolytope::Vertex worst =
        std::ranges::max(polytope.vertices, {}, &SimplePolytope::Vertex::value);
    if (worst.value < cut_snap_distance) break;
    const HalfSpace face = candidates_[candidates_.find_max(worst.position).index];
    clip_polytope(polytope, face);
    if (polytope.vertices.size() > max_vertex_count) break;
    faces_.push_back(face);
    vertices_ = get_positions(polytope);
  }
}

void TangentPolytope::relax_faces() {
  constexpr int iteration_count = 60;
  constexpr double step_size = 0.25;
  const auto is_on_face = [](const HalfSpace& face, const glm::dvec3& vertex) {
    return face.get_excess(vertex) > -cut_snap_distance;
  };
  std::vector<glm::dvec3> vertices = vertices_;
  std::vector<HalfSpace> faces = faces_;
  // A side of the box that has been cut away must not return.
  std::erase_if(faces, [&](const HalfSpace& face) {
    return std::ranges::none_of(vertices, [&](const glm::dvec3& vertex) { return is_on_face(face, vertex); });
  });
  double min_error = measure_error(vertices);
  for (int iteration = 0; iteration < iteration_count && min_error > cut_snap_distance; ++iteration) {
    const std::vector<SupportSet::Maximum> errors(
        std::from_range, vertices | std::views::transform([&](const glm::dvec3& vertex) {
                           return candidates_.find_max(vertex);
                         }));
    SimplePolytope polytope({box_.min - box_.get_diagonal(), box_.max + box_.get_diagonal()});
    for (HalfSpace& face : faces) {
      // The sum of the directions in which the face's vertices protrude, and of their weights.
      glm::dvec4 sum(0);
      for (const auto& [vertex, error] : std::views::zip(vertices, errors)) {
        if (is_on_face(face, vertex))
          sum += error.value * error.value * glm::dvec4(glm::normalize(candidates_[error.index].normal), 1);
      }
      const bool is_preferred = length2(face.normal) > 1.01;
      if (!is_preferred && sum.w > 0)
        face = points_.find_support_plane(
            glm::normalize(glm::mix(face.normal, glm::dvec3(sum) / sum.w, step_size)));
      clip_polytope(polytope, face);
    }
    vertices = get_positions(polytope);
    const double error = measure_error(vertices);
    if (error >= min_error || vertices.size() > max_vertex_count_) continue;
    min_error = error;
    vertices_ = vertices;
    faces_ = faces;
  }
}

}  // namespace orrery::detail::cover
