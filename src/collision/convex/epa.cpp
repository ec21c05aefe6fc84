// The direction of minimum penetration. Pairs without a hull or a cylinder use the separating axis test.
// Other pairs use the expanding polytope algorithm (EPA), from van den Bergen, "Proximity queries and
// penetration depth computation on 3D game objects", 2001.
//
// Faces have signed distances, so the initial tetrahedron need not contain the origin. The result is the best
// direction whose overlap was evaluated with the support functions, so it separates the cores even if
// rounding has corrupted the polytope.
#include "collision/convex/cylinder.hpp"
#include "core/assert.hpp"

namespace orrery::detail::collision {
namespace {

/// Depths that differ by less than this are treated as equal.
constexpr double depth_tolerance = 0x1p-42;
/// EPA stops at this many vertices. Only concentric, finely tessellated round hulls reach the limit, and for
/// them every direction is nearly optimal.
constexpr std::size_t max_polytope_vertices = 512;
/// The limit for a pair with a cylinder, whose result `refine_cylinder_normal` then improves.
constexpr int max_cylinder_iterations = 96;

/// A convex polytope inside the Minkowski difference of two cores.
class ExpandingPolytope {
 public:
  struct Face {
    std::array<std::uint16_t, 3> vertex_indices;
    /// The outward unit normal.
    glm::dvec3 normal;
    /// The signed distance from the origin to the face's plane, along `normal`.
    double distance;
  };

  /// Replaces the polytope with `tetrahedron`, whose last vertex must be behind the counter-clockwise
  /// triangle of the first three.
  void reset(const std::array<glm::dvec3, 4>& tetrahedron) {
    vertices_.assign(tetrahedron.begin(), tetrahedron.end());
    faces_.clear();
    add_face(0, 1, 2);
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  [[nodiscard]] const Face& find_nearest_face() const {
    ORRERY_ASSERT(!faces_.empty());
    return *std::ranges::min_element(faces_, {}, &Face::distance);
  }

  /// Removes the faces that are visible from `point`, and connects `point` to their horizon. Returns false if
  /// the polytope cannot be expanded further.
  bool add_vertex(const glm::dvec3& point) {
    horizon_edges_.clear();
    std::erase_if(faces_, [&](const Face& face) {
      if (glm::dot(face.normal, point) - face.distance <= depth_tolerance / 8) return false;
      // An edge between two visible faces occurs once in each direction, and cancels.
      for (int i = 0; i < 3; ++i) {
        const std::pair edge(face.vertex_indices[i], face.vertex_indices[(i + 1) % 3]);
        if (std::erase(horizon_edges_, std::pair(edge.second, edge.first)) == 0)
          horizon_edges_.push_back(edge);
      }
      return true;
    });
    vertices_.push_back(point);
    for (const auto& [start, end] : horizon_edges_)
      add_face(start, end, static_cast<std::uint16_t>(vertices_.size() - 1));
    return !faces_.empty() && vertices_.size() < max_polytope_vertices &&
           faces_.size() < 4 * max_polytope_vertices;
  }

 private:
  /// Adds the triangle with vertex indices `i`, `j` and `k`, unless its area is zero.
  void add_face(std::uint16_t i, std::uint16_t j, std::uint16_t k) {
    const glm::dvec3 area_vector = glm::cross(vertices_[j] - vertices_[i], vertices_[k] - vertices_[i]);
    if (length2(area_vector) == 0) return;
    const glm::dvec3 normal = glm::normalize(area_vector);
    faces_.push_back({{i, j, k}, normal, glm::dot(normal, vertices_[i])});
  }

  std::vector<glm::dvec3> vertices_;
  std::vector<Face> faces_;
  std::vector<std::pair<std::uint16_t, std::uint16_t>> horizon_edges_;
};

/// The separating axis test for cores other than hulls and cylinders: returns the face normal or the cross
/// product of two edges along which the overlap is smallest. Face normals win ties. Returns nothing if all
/// those axes are degenerate.
std::optional<glm::dvec3> find_min_overlap_axis(const Convex& a, const Convex& b,
                                                const glm::dvec3& preferred_direction) {
  const auto get_edges = [](const Convex& convex) {
    const auto& [p0, p1, p2] = convex.points;
    return convex.has_axes() ? convex.axes : glm::dmat3(p1 - p0, p2 - p1, p0 - p2);
  };
  std::optional<glm::dvec3> best_axis;
  double min_depth = infinity<double>;
  const auto test_cross_product = [&](const glm::dvec3& first_edge, const glm::dvec3& second_edge) {
    const glm::dvec3 cross_product = glm::cross(first_edge, second_edge);
    // Parallel or zero-length edges define no axis.
    if (!(length2(cross_product) > 1e-20 * length2(first_edge) * length2(second_edge) + 1e-300)) return;
    const glm::dvec3 axis =
        glm::normalize(cross_product) * std::copysign(1.0, glm::dot(cross_product, preferred_direction));
    for (const glm::dvec3& direction : {axis, -axis}) {
      const double depth = compute_overlap(a, b, direction);
      if (depth < min_depth - depth_tolerance) {
        min_depth = depth;
        best_axis = direction;
      }
    }
  };
  const glm::dmat3 edges_a = get_edges(a);
  const glm::dmat3 edges_b = get_edges(b);
  for (int i = 0; i < (a.has_axes() ? 3 : 1); ++i) test_cross_product(edges_a[i], edges_a[(i + 1) % 3]);
  for (int i = 0; i < (b.has_axes() ? 3 : 1); ++i) test_cross_product(edges_b[i], edges_b[(i + 1) % 3]);
  for (int i = 0; i < 9; ++i) test_cross_product(edges_a[i / 3], edges_b[i % 3]);
  return best_axis;
}

/// Fills `vertices` with a tetrahedron in the Minkowski difference of the cores, and returns nothing. If the
/// difference has no volume, returns a unit normal of it instead, which is the penetration direction.
std::optional<glm::dvec3> find_initial_tetrahedron(const Convex& a, const Convex& b,
                                                   const glm::dvec3& preferred_direction,
                                                   std::array<glm::dvec3, 4>& vertices) {
  const auto support = [&](const glm::dvec3& direction) {
    return a.support(direction) - b.support(-direction);
  };
  vertices[0] = support(preferred_direction);
  glm::dvec3 normal = preferred_direction;
  for (int vertex_count = 1; vertex_count < 4; ++vertex_count) {
    // The first `4 - vertex_count` columns are orthogonal to the simplex found so far.
    glm::dmat3 search_axes(1);
    if (vertex_count == 2) {
      const glm::dvec3 edge_direction = glm::normalize(vertices[1] - vertices[0]);
      const glm::dvec3 orthogonal_part =
          preferred_direction - glm::dot(preferred_direction, edge_direction) * edge_direction;
      // The cross products remove the rounding error of `orthogonal_part` along the edge, which would give a
      // collinear point a nonzero height.
      normal = length2(orthogonal_part) > 1e-6
                   ? glm::normalize(glm::cross(edge_direction, glm::cross(orthogonal_part, edge_direction)))
                   : perpendicular(edge_direction);
      search_axes = {normal, glm::cross(edge_direction, normal), normal};
    } else if (vertex_count == 3) {
      normal = glm::normalize(glm::cross(vertices[1] - vertices[0], vertices[2] - vertices[0]));
      search_axes[0] = normal;
    }
    double max_height = depth_tolerance;
    for (int i = 0; i < 2 * (4 - vertex_count); ++i) {
      const glm::dvec3 direction = i % 2 == 0 ? search_axes[i / 2] : -search_axes[i / 2];
      const glm::dvec3 point = support(direction);
      const double height = glm::dot(point - vertices[0], direction);
      if (height > max_height) {
        max_height = height;
        vertices[vertex_count] = point;
      }
    }
    if (max_height == depth_tolerance) return glm::dot(normal, preferred_direction) < 0 ? -normal : normal;
  }
  if (glm::dot(vertices[3] - vertices[0], normal) > 0) std::swap(vertices[0], vertices[1]);
  return std::nullopt;
}

}  // namespace

glm::dvec3 find_penetration_direction(const Convex& a, const Convex& b,
                                      const glm::dvec3& preferred_direction) {
  const auto support = [&](const glm::dvec3& direction) {
    return a.support(direction) - b.support(-direction);
  };
  const glm::dvec3 unit_preferred =
      length2(preferred_direction) > 1e-300 ? glm::normalize(preferred_direction) : glm::dvec3(0, 1, 0);

  const bool is_curved = has_cylinder(a, b);
  if (is_curved) {
    if (const std::optional<glm::dvec3> axis = find_parallel_penetration_direction(a, b, unit_preferred))
      return *axis;
  } else if (a.hull == nullptr && b.hull == nullptr) {
    if (const std::optional<glm::dvec3> axis = find_min_overlap_axis(a, b, unit_preferred)) return *axis;
  }

  std::array<glm::dvec3, 4> tetrahedron{};
  if (const std::optional<glm::dvec3> flat_normal =
          find_initial_tetrahedron(a, b, unit_preferred, tetrahedron))
    return *flat_normal;

  thread_local ExpandingPolytope polytope;
  polytope.reset(tetrahedron);
  glm::dvec3 best_direction = unit_preferred;
  // `min_depth` is an upper bound on the penetration depth, and `face.distance` is a lower bound.
  double min_depth = infinity<double>;
  for (int iteration = 1;; ++iteration) {
    const ExpandingPolytope::Face face = polytope.find_nearest_face();
    const glm::dvec3 point = support(face.normal);
    const double depth = glm::dot(point, face.normal);
    if (depth < min_depth) {
      min_depth = depth;
      best_direction = face.normal;
    }
    if (min_depth - face.distance <= depth_tolerance || !polytope.add_vertex(point)) break;
    if (is_curved && iteration == max_cylinder_iterations) {
      best_direction = minimize_side_overlap(a, b, best_direction);
      break;
    }
  }
  return is_curved ? refine_cylinder_normal(a, b, best_direction, -infinity<double>) : best_direction;
}

}  // namespace orrery::detail::collision
