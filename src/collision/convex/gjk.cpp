// The GJK algorithm, from Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between
// complex objects", 1988.
//
// The iteration maintains an upper bound on the distance, from a simplex in the Minkowski difference of the
// cores, and a lower bound, from a separating plane. The cores are reported as separated only if such a plane
// is found, so rounding error in a degenerate simplex cannot hide an overlap.
#include "collision/convex/cylinder.hpp"
#include "core/assert.hpp"

#include <tuple>

namespace orrery::detail::collision {
namespace {

/// In a frame of size 1, a distance below this is rounding error.
constexpr double distance_epsilon = 0x1p-48;
/// A lower limit on squared lengths and areas that are used as divisors, so that reciprocals cannot overflow.
constexpr double min_divisor = 1e-300;
/// Polytopes converge in far fewer iterations. On a cylinder, each one typically divides the error by four.
constexpr int max_gjk_iterations = 128;

using SimplexVertices = std::array<glm::dvec3, 4>;

/// The point of a simplex that is closest to the origin.
struct ClosestPoint {
  glm::dvec3 point{0};
  double distance_squared = infinity<double>;
  /// The barycentric coordinates of `point`.
  glm::dvec4 weights{0};

  void replace_if_closer(const ClosestPoint& other) {
    if (other.distance_squared < distance_squared) *this = other;
  }
};

/// Returns the point closest to the origin on the segment between `vertices` `I` and `J`.
template <int I, int J>
ClosestPoint find_closest_on_segment(const SimplexVertices& vertices) {
  const glm::dvec3 edge = vertices[J] - vertices[I];
  const double projection = -glm::dot(vertices[I], edge);
  const double length_squared = length2(edge);
  ClosestPoint closest;
  if (projection <= 0) {
    closest.point = vertices[I];
    closest.weights[I] = 1;
  } else if (projection >= length_squared || length_squared < min_divisor) {
    closest.point = vertices[J];
    closest.weights[J] = 1;
  } else {
    const double inverse_length_squared = 1 / length_squared;
    closest.weights[J] = projection * inverse_length_squared;
    closest.weights[I] = 1 - closest.weights[J];
    closest.point = vertices[I] + closest.weights[J] * edge;
    // A second projection keeps the direction accurate when the distance is much smaller than the edge.
    closest.point -= glm::dot(closest.point, edge) * (inverse_length_squared * edge);
  }
  closest.distance_squared = length2(closest.point);
  return closest;
}

/// Returns the point closest to the origin on the triangle of `vertices` `I`, `J` and `K`.
template <int I, int J, int K>
ClosestPoint find_closest_on_triangle(const SimplexVertices& vertices) {
  const glm::dvec3 edge_ij = vertices[J] - vertices[I];
  const glm::dvec3 edge_ik = vertices[K] - vertices[I];
  const glm::dvec3 normal = glm::cross(edge_ij, edge_ik);
  const double normal_length_squared = length2(normal);
  // A sliver's normal is dominated by rounding error, and its edges are as close as its face.
  const bool is_sliver = !(normal_length_squared > 1e-22 * length2(edge_ij) * length2(edge_ik) + min_divisor);
  // The barycentric coordinates of the origin's projection, multiplied by `normal_length_squared`.
  const glm::dvec3 moment = glm::cross(vertices[I], normal);
  const double weight_j = glm::dot(moment, edge_ik);
  const double weight_k = -glm::dot(moment, edge_ij);
  const double weight_i = normal_length_squared - weight_j - weight_k;
  ClosestPoint closest;
  if (is_sliver || weight_i < 0) closest = find_closest_on_segment<J, K>(vertices);
  if (is_sliver || weight_j < 0) closest.replace_if_closer(find_closest_on_segment<I, K>(vertices));
  if (is_sliver || weight_k < 0) closest.replace_if_closer(find_closest_on_segment<I, J>(vertices));
  if (closest.distance_squared < infinity<double>) return closest;
  const double inverse_weight_sum = 1 / normal_length_squared;
  closest.point = glm::dot(vertices[I], normal) * inverse_weight_sum * normal;
  closest.distance_squared = length2(closest.point);
  closest.weights[I] = weight_i * inverse_weight_sum;
  closest.weights[J] = weight_j * inverse_weight_sum;
  closest.weights[K] = weight_k * inverse_weight_sum;
  return closest;
}

/// Returns the point closest to the origin in the tetrahedron of `vertices`. Face (0, 1, 2) is skipped,
/// because it was the simplex of the previous iteration.
ClosestPoint find_closest_in_tetrahedron(const SimplexVertices& vertices) {
  const auto compute_signed_volume = [&](int i, int j, int k) {
    return glm::dot(vertices[i], glm::cross(vertices[j] - vertices[i], vertices[k] - vertices[i]));
  };
  const glm::dvec4 volumes(compute_signed_volume(3, 1, 2), compute_signed_volume(3, 2, 0),
                           compute_signed_volume(3, 0, 1), compute_signed_volume(0, 2, 1));
  const double total_volume = volumes.x + volumes.y + volumes.z + volumes.w;
  const glm::dvec4 oriented_volumes = std::copysign(1.0, total_volume) * volumes;
  ClosestPoint closest;
  if (total_volume != 0 &&
      std::min({oriented_volumes.x, oriented_volumes.y, oriented_volumes.z, oriented_volumes.w}) >= 0) {
    closest.weights = volumes / total_volume;
    closest.point = closest.weights.x * vertices[0] + closest.weights.y * vertices[1] +
                    closest.weights.z * vertices[2] + closest.weights.w * vertices[3];
    closest.distance_squared = length2(closest.point);
    if (closest.distance_squared <= distance_epsilon * distance_epsilon) return closest;
  }
  // A face cannot be the closest if the origin is behind it, by more than the rounding error.
  const double size =
      std::max({max_abs(vertices[0]), max_abs(vertices[1]), max_abs(vertices[2]), max_abs(vertices[3])});
  const double volume_error = 1e-12 * size * size * size;
  const auto is_candidate = [&](int opposite_vertex) {
    return std::min(oriented_volumes[opposite_vertex], std::abs(total_volume)) <= volume_error;
  };
  if (is_candidate(2)) closest.replace_if_closer(find_closest_on_triangle<0, 1, 3>(vertices));
  if (is_candidate(1)) closest.replace_if_closer(find_closest_on_triangle<0, 2, 3>(vertices));
  if (is_candidate(0)) closest.replace_if_closer(find_closest_on_triangle<1, 2, 3>(vertices));
  return closest;
}

/// Returns the point closest to the origin in the simplex of the first `vertex_count` `vertices`, from 2
/// to 4.
ClosestPoint find_closest_on_simplex(const SimplexVertices& vertices, int vertex_count) {
  if (vertex_count == 2) return find_closest_on_segment<0, 1>(vertices);
  return vertex_count == 3 ? find_closest_on_triangle<0, 1, 2>(vertices)
                           : find_closest_in_tetrahedron(vertices);
}

/// `a_to_b` is `point_b - point_a`, computed without the cancellation error of that subtraction.
CoreDistance make_core_distance(const glm::dvec3& point_a, const glm::dvec3& point_b,
                                const glm::dvec3& a_to_b) {
  const double distance = glm::length(a_to_b);
  if (distance <= distance_epsilon) return {0, point_a, point_b};
  return {distance, point_a, point_b, a_to_b * (1 / distance)};
}

/// Returns the shortest vector from `point` to the core of `convex`, in closed form. The core must not be a
/// hull.
glm::dvec3 compute_offset_to_core(const Convex& convex, const glm::dvec3& point) {
  ORRERY_ASSERT(convex.core != Convex::Core::hull);
  if (convex.core == Convex::Core::point) return convex.points[0] - point;
  if (convex.core == Convex::Core::cylinder) return compute_offset_to_cylinder(convex, point);
  if (convex.core == Convex::Core::box) {
    const glm::dvec3 local_point = (point - convex.origin()) * convex.axes;
    return convex.axes * (glm::clamp(local_point, -convex.scale(), convex.scale()) - local_point);
  }
  const SimplexVertices vertices{convex.points[0] - point, convex.points[1] - point,
                                 convex.points[2] - point};
  return (convex.core == Convex::Core::segment ? find_closest_on_segment<0, 1>(vertices)
                                               : find_closest_on_triangle<0, 1, 2>(vertices))
      .point;
}

/// Returns a unit vector along which the cores are separated, or zero if none is found. It resumes a GJK
/// iteration that stalled at a distance close to the rounding error, where the `direction` of a vertex or an
/// edge is too inexact to separate them. The first `vertex_count` vertices of `simplex` include the last
/// support point, and are extended to a face, whose normal is accurate.
[[gnu::cold, gnu::noinline]] glm::dvec3 find_separating_normal(const Convex& a, const Convex& b,
                                                               SimplexVertices simplex, int vertex_count,
                                                               glm::dvec3 direction) {
  for (; vertex_count < 4; ++vertex_count) {
    const glm::dvec3 edge = simplex[1] - simplex[0];
    const glm::dvec3 normal =
        glm::cross(edge, vertex_count == 2 ? glm::cross(direction, edge) : simplex[2] - simplex[0]);
    if (length2(normal) < min_divisor) break;
    direction = std::copysign(1.0, glm::dot(normal, direction)) * glm::normalize(normal);
    simplex[vertex_count] = b.support(-direction) - a.support(direction);
    if (glm::dot(simplex[vertex_count], direction) > 0) return direction;
  }
  return glm::dvec3(0);
}

/// Returns the closest points if they are a vertex of `convex` and the interior of `triangle`, on the side to
/// which `direction` points. This is the usual case on a mesh, and GJK would take several iterations for it.
std::optional<CoreDistance> find_vertex_above_face(const Convex& triangle, const Convex& convex,
                                                   const glm::dvec3& direction) {
  const auto& [p, q, r] = triangle.points;
  const glm::dvec3 area_vector = glm::cross(q - p, r - p);
  const double side = std::copysign(1.0, glm::dot(area_vector, direction));
  const glm::dvec3 vertex = convex.support(-side * area_vector);
  const auto get_weight = [&](const glm::dvec3& start, const glm::dvec3& end) {
    return glm::dot(glm::cross(end - start, vertex - start), area_vector);
  };
  const bool is_sliver = !(length2(area_vector) > 1e-6 * length2(q - p) * length2(r - p) + min_divisor);
  if (is_sliver || std::min({get_weight(p, q), get_weight(q, r), get_weight(r, p)}) < 0) return std::nullopt;
  const glm::dvec3 normal = side / glm::length(area_vector) * area_vector;
  const double height = glm::dot(vertex - p, normal);
  if (height < 1e-9) return std::nullopt;
  return CoreDistance{height, vertex - height * normal, vertex, normal};
}

/// A simplex in the Minkowski difference b - a, and its point that is closest to the origin.
struct Simplex {
  SimplexVertices vertices;
  /// For each vertex, the point of a, and the indices of the vertices of a and b.
  SimplexVertices supports_a;
  std::array<glm::uvec2, 4> ids;
  int vertex_count = 0;
  ClosestPoint closest;

  /// Starts from `initial_ids` or, if that is empty, from the support point for `initial_direction`.
  Simplex(const Convex& a, const Convex& b, const glm::dvec3& initial_direction,
          const SimplexIds& initial_ids) {
    for (const auto [id_a, id_b] : initial_ids.pairs) {
      if (id_a == SimplexIds::none) break;
      ids[vertex_count] = {id_a, id_b};
      supports_a[vertex_count] = a.get_vertex(id_a);
      vertices[vertex_count] = b.get_vertex(id_b) - supports_a[vertex_count];
      ++vertex_count;
    }
    if (vertex_count > 1) {
      reduce(find_closest_on_simplex(vertices, vertex_count), vertex_count);
      return;
    }
    if (vertex_count == 0) set_next_vertex(a, b, initial_direction);
    vertex_count = 1;
    closest = {vertices[0], length2(vertices[0]), {1, 0, 0, 0}};
  }

  /// Sets the element after the last vertex to the support point for the direction `a_to_b`.
  void set_next_vertex(const Convex& a, const Convex& b, const glm::dvec3& a_to_b) {
    std::tie(supports_a[vertex_count], ids[vertex_count].x) = a.find_support(a_to_b);
    std::tie(vertices[vertex_count], ids[vertex_count].y) = b.find_support(-a_to_b);
    vertices[vertex_count] -= supports_a[vertex_count];
  }

  /// Makes `next_closest`, a point of the first `count` vertices, the closest, and keeps the vertices with
  /// positive weights.
  void reduce(const ClosestPoint& next_closest, int count) {
    closest = next_closest;
    vertex_count = 0;
    for (int i = 0; i < count; ++i) {
      supports_a[vertex_count] = supports_a[i];
      vertices[vertex_count] = vertices[i];
      ids[vertex_count] = ids[i];
      closest.weights[vertex_count] = closest.weights[i];
      vertex_count += next_closest.weights[i] > 0 ? 1 : 0;
    }
  }

  [[nodiscard]] SimplexIds get_ids() const {
    SimplexIds result;
    for (int i = 0; i < std::min(vertex_count, 3); ++i) {
      if (std::max(ids[i].x, ids[i].y) >= SimplexIds::none) return {};
      result.pairs[i] = {static_cast<std::uint8_t>(ids[i].x), static_cast<std::uint8_t>(ids[i].y)};
    }
    return result;
  }
};

[[gnu::flatten]] CoreDistance run_gjk(const Convex& a, const Convex& b, double max_distance,
                                      const glm::dvec3& initial_direction, const SimplexIds& initial_ids,
                                      double relative_tolerance) {
  Simplex simplex(a, b, initial_direction, initial_ids);
  const ClosestPoint& closest = simplex.closest;
  const int& vertex_count = simplex.vertex_count;
  bool is_separated = false;
  const auto encloses_origin = [&] {
    return vertex_count == 4 || closest.distance_squared <= distance_epsilon * distance_epsilon;
  };
  for (int iteration = 0; iteration < max_gjk_iterations && !encloses_origin(); ++iteration) {
    simplex.set_next_vertex(a, b, closest.point);
    // The lower bound on the distance, multiplied by the length of `closest.point`.
    const double lower_bound = glm::dot(simplex.vertices[vertex_count], closest.point);
    is_separated = is_separated || lower_bound > 0;
    if (lower_bound > 0 && lower_bound * lower_bound > max_distance * max_distance * closest.distance_squared)
      return {.distance = infinity<double>,
              .normal = glm::normalize(closest.point),
              .simplex = simplex.get_ids()};
    if (lower_bound >= closest.distance_squared * (1 - relative_tolerance))
      break;  // The bounds have converged.
    const ClosestPoint next_closest = find_closest_on_simplex(simplex.vertices, vertex_count + 1);
    if (!(next_closest.distance_squared < closest.distance_squared)) break;
    simplex.reduce(next_closest, vertex_count + 1);
  }
  glm::dvec3 point_a(0);
  glm::dvec3 offset(0);
  for (int i = 0; i < vertex_count; ++i) {
    point_a += closest.weights[i] * simplex.supports_a[i];
    offset += closest.weights[i] * simplex.vertices[i];
  }
  if (has_cylinder(a, b) && !encloses_origin()) {
    // On a curved surface, the simplex's direction has only half as many correct digits as its distance.
    const double distance = std::sqrt(closest.distance_squared);
    const glm::dvec3 normal = refine_cylinder_normal(a, b, closest.point / distance, -distance);
    if (is_separated || compute_overlap(a, b, normal) < 0)
      return {distance, point_a, point_a + offset, normal};
  }
  if (!is_separated && !encloses_origin()) {
    const glm::dvec3 normal = find_separating_normal(a, b, simplex.vertices, vertex_count + 1, closest.point);
    return make_core_distance(point_a, point_a + offset, std::sqrt(closest.distance_squared) * normal);
  }
  CoreDistance result =
      make_core_distance(point_a, point_a + offset, is_separated ? closest.point : glm::dvec3(0));
  result.simplex = simplex.get_ids();
  return result;
}

}  // namespace

CoreDistance compute_core_distance(const Convex& a, const Convex& b, double max_distance,
                                   const glm::dvec3* initial_direction, double relative_tolerance) {
  if (a.core == Convex::Core::point && b.core != Convex::Core::hull) {
    const glm::dvec3 offset = compute_offset_to_core(b, a.points[0]);
    return make_core_distance(a.points[0], a.points[0] + offset, offset);
  }
  if (b.core == Convex::Core::point && a.core != Convex::Core::hull) {
    const glm::dvec3 offset = compute_offset_to_core(a, b.points[0]);
    return make_core_distance(b.points[0] + offset, b.points[0], -offset);
  }
  if (a.core == Convex::Core::triangle && initial_direction != nullptr) {
    if (const std::optional<CoreDistance> closest = find_vertex_above_face(a, b, *initial_direction))
      return *closest;
  }
  return run_gjk(a, b, max_distance,
                 initial_direction != nullptr ? *initial_direction : b.interior_point() - a.interior_point(),
                 {}, relative_tolerance);
}

CoreDistance update_core_distance(const Convex& a, const Convex& b, const CoreDistance& previous,
                                  double max_distance) {
  if (previous.simplex.pairs[0][0] != SimplexIds::none)
    return run_gjk(a, b, max_distance, previous.normal, previous.simplex, exact_distance_tolerance);
  return compute_core_distance(a, b, max_distance,
                               previous.normal == glm::dvec3(0) ? nullptr : &previous.normal);
}

}  // namespace orrery::detail::collision
