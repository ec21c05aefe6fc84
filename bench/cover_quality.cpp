#include "cover_quality.hpp"

#include <orrery/collision.hpp>

#include "support/random.hpp"
#include "support/reference_geometry.hpp"

#include <algorithm>

namespace orrery::bench {
namespace {

/// Returns uniformly distributed barycentric coordinates in a triangle.
glm::dvec3 sample_barycentrics(test::Random& random) {
  const glm::dvec3 weights = glm::log(1.0 - glm::dvec3{random.uniform(), random.uniform(), random.uniform()});
  return weights / (weights.x + weights.y + weights.z);
}

/// Calls `visit(triangle, barycentrics)` for each vertex of `triangles`, for one random point on each, and
/// for about `sample_count` more that are uniform by area.
template <class Visitor>
void for_each_surface_sample(std::span<const test::Triangle> triangles, double sample_count,
                             test::Random& random, const Visitor& visit) {
  double total_area = 0;
  for (const test::Triangle& triangle : triangles)
    total_area += glm::length(test::compute_area_vector(triangle));
  for (const test::Triangle& triangle : triangles) {
    for (int i = 0; i < 3; ++i) visit(triangle, glm::dmat3(1)[i]);
    const double area_fraction = glm::length(test::compute_area_vector(triangle)) / total_area;
    for (int i = 0; i < 1 + sample_count * area_fraction; ++i) visit(triangle, sample_barycentrics(random));
  }
}

/// A point in the tetrahedron that joins a triangle of a hull to the hull's centre.
struct HullSample {
  test::Triangle triangle{};
  /// The unnormalised weights of the triangle's vertices and, in w, of the centre.
  glm::dvec4 weights{1};
};

/// Whether every sampled ray from `point` hits `mesh`, as it does in a sealed cavity or in a part whose
/// hidden faces were deleted. Nothing can reach such a point, so a hull that contains it has no overshoot
/// there.
bool is_enclosed(const Shape& mesh, const glm::dvec3& point) {
  test::Random random(1);
  for (int i = 0; i < 256; ++i) {
    if (!intersects(mesh, {}, DRay{point, random.direction()})) return false;
  }
  return true;
}

/// Samples the surface and the interior of `hull`, and then hill-climbs from the farthest sample.
double sample_overshoot_of_hull(const Shape& solid, const ConvexHull& hull, test::Random& random) {
  constexpr double surface_sample_count = 4000;
  constexpr int climb_step_count = 500;
  glm::dvec3 center(0);
  for (const glm::dvec3 vertex : hull.vertices) center += vertex / static_cast<double>(hull.vertices.size());
  std::vector<test::Triangle> triangles;
  triangles.reserve(hull.triangles.size());
  for (const glm::uvec3& indices : hull.triangles)
    triangles.push_back({hull.vertices[indices.x], hull.vertices[indices.y], hull.vertices[indices.z]});

  HullSample farthest{triangles.front()};
  double max_distance = 0;
  const auto evaluate_sample = [&](const HullSample& sample) {
    const auto& [a, b, c] = sample.triangle;
    const glm::dvec3 point =
        glm::dmat4x3(a, b, c, center) * sample.weights / glm::dot(sample.weights, glm::dvec4(1));
    const double distance = closest_point(solid, {}, point).distance;
    if (distance <= max_distance || contains(solid, {}, point) || is_enclosed(solid, point)) return;
    max_distance = distance;
    farthest = sample;
  };
  for_each_surface_sample(triangles, surface_sample_count, random,
                          [&](const test::Triangle& triangle, const glm::dvec3& barycentrics) {
                            const double depth = random.uniform();
                            evaluate_sample({triangle, {barycentrics, 0}});
                            evaluate_sample({triangle, {(1 - depth) * barycentrics, depth}});
                          });
  for (int step = 0; step < climb_step_count; ++step) {
    const glm::dvec4 direction{random.in_cube(), random.uniform(-1, 1)};
    const glm::dvec4 weights = farthest.weights + random.log_uniform(1e-3, 0.2) * direction;
    evaluate_sample({farthest.triangle, glm::max(weights, 1e-12)});
  }
  return max_distance;
}

}  // namespace

double compute_bounding_box_diagonal(const Mesh& mesh) {
  glm::vec3 min_corner(INFINITY);
  glm::vec3 max_corner(-INFINITY);
  for (const glm::vec3& position : mesh.positions) {
    min_corner = glm::min(min_corner, position);
    max_corner = glm::max(max_corner, position);
  }
  return glm::distance(min_corner, max_corner);
}

double sample_hull_overshoot(const Mesh& mesh, std::span<const ConvexHull> hulls) {
  const Shape solid = Shape::mesh({mesh.positions, mesh.triangles});
  test::Random random(1);
  double max_distance = 0;
  for (const ConvexHull& hull : hulls)
    max_distance = std::max(max_distance, sample_overshoot_of_hull(solid, hull, random));
  return max_distance;
}

double sample_hull_gap(const Mesh& mesh, std::span<const ConvexHull> hulls) {
  constexpr int sample_count = 200'000;
  std::vector<Shape> shapes;
  shapes.reserve(hulls.size());
  for (const ConvexHull& hull : hulls) shapes.push_back(Shape::hull(hull.vertices));

  double max_gap = 0;
  std::size_t hull_index = 0;  // Persists between samples, because consecutive ones are often adjacent.
  const auto evaluate_point = [&](const glm::dvec3& point) {
    double gap = INFINITY;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      gap = std::min(gap, closest_point(shapes[hull_index], {}, point).distance);
      if (gap <= max_gap) return;
      hull_index = (hull_index + 1) % shapes.size();
    }
    max_gap = gap;
  };

  test::Random random(1);
  for_each_surface_sample(test::extract_triangles(mesh), sample_count, random,
                          [&](const test::Triangle& triangle, const glm::dvec3& barycentrics) {
                            evaluate_point(glm::dmat3(triangle[0], triangle[1], triangle[2]) * barycentrics);
                          });
  const Shape solid = Shape::mesh({mesh.positions, mesh.triangles});
  const DSphere bounds = solid.bounds();
  for (int i = 0; i < sample_count; ++i) {
    const glm::dvec3 point = bounds.center + bounds.radius * random.in_sphere();
    if (contains(solid, {}, point)) evaluate_point(point);
  }
  return max_gap;
}

}  // namespace orrery::bench
