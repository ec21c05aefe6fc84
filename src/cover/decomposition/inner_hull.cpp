// An incremental convex hull, in the order of Quickhull (Barber, Dobkin and Huhdanpaa, 1996). A SIMD search
// of all the points replaces the conflict lists, and gives each face its exact supporting plane.
//
// Qhull does not fit here: a decomposition needs thousands of small hulls, each of which stops at a vertex
// count or a tolerance.
#include "cover/decomposition/inner_hull.hpp"

#include "core/assert.hpp"
#include "core/index.hpp"

namespace orrery::detail::cover {
namespace {

/// A small vector in general position. Added to a direction, it breaks ties between coplanar points.
constexpr glm::dvec3 perturbation(3.14e-4, 1.73e-4, 2.23e-4);

/// `fallback` is the farthest of `points` along the unit vector `direction`, and may lie within an edge or a
/// face of their hull. Returns a vertex of the hull instead, if one is within `slack` of it along
/// `direction`.
glm::dvec3 prefer_hull_vertex(const PointSet& points, const glm::dvec3& direction, const glm::dvec3& fallback,
                              double slack) {
  const glm::dvec3 vertex = points.find_support_point(direction + perturbation);
  return glm::dot(fallback - vertex, direction) <= slack ? vertex : fallback;
}

}  // namespace

InitialSimplex::InitialSimplex(const PointSet& points) {
  // Returns the two extreme points along `direction`.
  const auto find_extremes = [&](const glm::dvec3& direction) {
    const glm::dvec3 min = points.find_support_point(-direction);
    const glm::dvec3 max = points.find_support_point(direction);
    const double slack = glm::dot(max - min, direction) / 8;
    return std::array{prefer_hull_vertex(points, -direction, min, slack),
                      prefer_hull_vertex(points, direction, max, slack)};
  };
  // Returns the extreme point along any of `directions` that is farthest from the first vertex in that
  // direction.
  const auto find_farthest = [&](std::initializer_list<glm::dvec3> directions) {
    std::pair<double, glm::dvec3> farthest(-1, 0);
    for (const glm::dvec3& direction : directions) {
      for (const glm::dvec3& point : find_extremes(direction)) {
        const double height = std::abs(glm::dot(point - vertices[0], direction));
        if (height > farthest.first) farthest = {height, point};
      }
    }
    return farthest.second;
  };
  const auto normalize_or = [](const glm::dvec3& vector, const glm::dvec3& fallback) {
    return length2(vector) > 1e-24 ? glm::normalize(vector) : fallback;
  };
  vertices[0] = points.find_support_point(perturbation);
  vertices[1] = find_farthest({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  axes[0] = normalize_or(vertices[1] - vertices[0], {1, 0, 0});
  const glm::dvec3 lateral = perpendicular(axes[0]);
  vertices[2] = find_farthest({lateral, glm::cross(axes[0], lateral)});
  axes[2] = normalize_or(glm::cross(axes[0], vertices[2] - vertices[0]), lateral);
  axes[1] = glm::cross(axes[2], axes[0]);
  vertices[3] = find_farthest({axes[2]});
  for (int axis = 0; axis < 3; ++axis)
    widths[axis] = points.find_max(axes[axis]).value + points.find_max(-axes[axis]).value;
}

Box compute_bounding_box(const PointSet& points) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = -points.find_max(-glm::dmat3(1)[axis]).value;
    box.max[axis] = points.find_max(glm::dmat3(1)[axis]).value;
  }
  return box;
}

InnerHull::InnerHull(const PointSet& points, std::size_t max_vertex_count, double tolerance) {
  const InitialSimplex simplex(points);
  grid_origin_ = simplex.vertices[0];
  grid_scale_ = 0x1p29 * compute_unit_scale(glm::length(simplex.widths));
  tolerance_ = std::max(tolerance, 8 / grid_scale_);
  added_points_.reserve(2 * max_vertex_count);
  work_faces_.reserve(8 * max_vertex_count);
  const bool is_right_handed = glm::dot(simplex.vertices[3] - simplex.vertices[0], simplex.axes[2]) > 0;
  for (const int vertex : {0, is_right_handed ? 1 : 2, is_right_handed ? 2 : 1, 3})
    add_point(simplex.vertices[vertex]);
  add_face(points, {0, 2, 1}, {3, 2, 1});
  add_face(points, {0, 1, 3}, {0, 2, 3});
  add_face(points, {1, 2, 3}, {0, 3, 1});
  add_face(points, {2, 0, 3}, {0, 1, 2});
  ORRERY_ASSERT(!is_visible(work_faces_[0], 3));
  expand(points, max_vertex_count);
}

void InnerHull::expand(const PointSet& points, std::size_t max_vertex_count) {
  while (!queue_.empty()) {
    const std::uint32_t face = queue_.front().second;
    // By Euler's formula, a closed triangle mesh with f faces has f / 2 + 2 vertices.
    if (!work_faces_[face].is_removed && live_face_count_ / 2 + 2 >= max_vertex_count) break;
    std::ranges::pop_heap(queue_);
    queue_.pop_back();
    if (!work_faces_[face].is_removed) add_vertex_beyond(points, face);
  }
  is_complete_ = queue_.empty();
  compact();
}

glm::dvec3 InnerHull::compute_center() const {
  return std::ranges::fold_left(vertices_, glm::dvec3(0), std::plus()) /
         static_cast<double>(vertices_.size());
}

std::uint32_t InnerHull::add_point(const glm::dvec3& point) {
  added_points_.push_back(point);
  grid_points_.emplace_back(glm::round((point - grid_origin_) * grid_scale_));
  return static_cast<std::uint32_t>(added_points_.size() - 1);
}

void InnerHull::add_face(const PointSet& points, const glm::uvec3& vertices, const glm::uvec3& neighbors) {
  const GridPoint u = grid_points_[vertices.y] - grid_points_[vertices.x];
  const GridPoint v = grid_points_[vertices.z] - grid_points_[vertices.x];
  const GridPoint grid_normal(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
  const double length = glm::length(glm::dvec3(grid_normal));
  const glm::dvec3 normal = glm::dvec3(grid_normal) * (1 / length);
  const auto [offset, farthest_point] = points.find_max(normal);
  const double excess = offset - glm::dot(normal, added_points_[vertices.x]);
  if (excess > tolerance_) {
    queue_.emplace_back(excess, work_faces_.size());
    std::ranges::push_heap(queue_);
  }
  work_faces_.push_back({{vertices, {normal, offset}, excess, length / (2 * grid_scale_ * grid_scale_)},
                         neighbors,
                         grid_normal,
                         farthest_point,
                         false});
  ++live_face_count_;
}

bool InnerHull::is_visible(const WorkFace& face, std::uint32_t vertex) const {
  __extension__ using Int128 = __int128;
  const GridPoint offset = grid_points_[vertex] - grid_points_[face.vertices.x];
  return Int128{face.grid_normal.x} * offset.x + Int128{face.grid_normal.y} * offset.y +
             Int128{face.grid_normal.z} * offset.z >
         0;
}

void InnerHull::remove_visible_faces(std::uint32_t face, std::uint32_t vertex) {
  ORRERY_ASSERT(is_visible(work_faces_[face], vertex));
  horizon_.clear();
  work_faces_[face].is_removed = true;
  for (scratch_.assign(1, face); !scratch_.empty(); --live_face_count_) {
    const WorkFace& visible = work_faces_[scratch_.back()];
    scratch_.pop_back();
    for (int edge = 0; edge < 3; ++edge) {
      WorkFace& neighbor = work_faces_[visible.neighbors[edge]];
      if (neighbor.is_removed) continue;
      neighbor.is_removed = is_visible(neighbor, vertex);
      if (neighbor.is_removed) {
        scratch_.push_back(visible.neighbors[edge]);
      } else {
        horizon_.push_back(
            {visible.vertices[edge], visible.vertices[(edge + 1) % 3], visible.neighbors[edge]});
      }
    }
  }
}

void InnerHull::add_vertex_beyond(const PointSet& points, std::uint32_t face) {
  const WorkFace& source = work_faces_[face];
  const std::uint32_t apex = add_point(prefer_hull_vertex(
      points, source.support.normal, points.get_point(source.farthest_point), source.excess / 4));
  remove_visible_faces(face, apex);

  // The horizon is a simple cycle. `scratch_` maps each of its vertices to the new face whose edge starts
  // there.
  const auto first_face = static_cast<std::uint32_t>(work_faces_.size());
  scratch_.resize(added_points_.size());
  for (std::uint32_t i = 0; i < horizon_.size(); ++i) scratch_[horizon_[i].start] = first_face + i;
  for (const auto& [start, end, outer_face] : horizon_) {
    WorkFace& outer = work_faces_[outer_face];
    for (int edge = 0; edge < 3; ++edge) {
      if (outer.vertices[edge] == end) outer.neighbors[edge] = scratch_[start];
    }
    add_face(points, {start, end, apex}, {outer_face, scratch_[end], no_index});
  }
  for (const HorizonEdge& edge : horizon_)
    work_faces_[scratch_[edge.end]].neighbors[2] = scratch_[edge.start];
}

void InnerHull::compact() {
  vertices_.clear();
  faces_.clear();
  faces_.reserve(live_face_count_);
  scratch_.assign(added_points_.size(), no_index);
  for (const WorkFace& face : work_faces_) {
    if (face.is_removed) continue;
    glm::uvec3& vertices = faces_.emplace_back(static_cast<const Face&>(face)).vertices;
    for (int i = 0; i < 3; ++i) {
      std::uint32_t& index = scratch_[vertices[i]];
      if (index == no_index) {
        index = static_cast<std::uint32_t>(vertices_.size());
        vertices_.push_back(added_points_[vertices[i]]);
      }
      vertices[i] = index;
    }
  }
}

}  // namespace orrery::detail::cover
