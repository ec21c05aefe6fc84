// Random shapes of every kind, each with a list of its primitives for brute-force reference computations.
#pragma once

#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/random.hpp"

#include <orrery/collision.hpp>

namespace orrery::test {

struct TestShape {
  Shape shape;
  Transform transform;
  /// The primitives in world space, without their radii. A point or a segment is a degenerate triangle.
  std::vector<Triangle> cores;
  /// The radius by which each of `cores` is inflated.
  std::vector<double> radii;
  /// Whether `cores` is the closed surface of a solid.
  bool is_closed = false;

  /// Whether `point` is inside the closed surface, if there is one.
  [[nodiscard]] bool encloses(const glm::dvec3& point) const {
    return is_closed && std::abs(sum_winding_number(point, cores)) > 0.5;
  }

  /// The distance from the segment (`start`, `end`) to the nearest primitive, ignoring the enclosed volume.
  [[nodiscard]] double distance_to_primitives(const glm::dvec3& start, const glm::dvec3& end) const {
    double min_distance = INFINITY;
    for (std::size_t i = 0; i < cores.size(); ++i)
      min_distance =
          std::min(min_distance, compute_segment_triangle_distance(start, end, cores[i]) - radii[i]);
    return std::max(min_distance, 0.0);
  }

  /// The distance from `point` to the shape, which is 0 in the enclosed volume.
  [[nodiscard]] double distance_to_solid(const glm::dvec3& point) const {
    return encloses(point) ? 0 : distance_to_primitives(point, point);
  }
};

/// Returns the distance between `a` and `b` by brute force, or 0 if one intersects or contains the other.
inline double compute_reference_distance(const TestShape& a, const TestShape& b) {
  // The radius of a bounding sphere that is centred on the triangle's first vertex.
  const auto compute_bounding_radius = [](const Triangle& triangle) {
    return std::max(glm::distance(triangle[0], triangle[1]), glm::distance(triangle[0], triangle[2]));
  };
  double min_distance = INFINITY;
  for (std::size_t i = 0; i < a.cores.size(); ++i) {
    for (std::size_t j = 0; j < b.cores.size(); ++j) {
      const double radius_sum = a.radii[i] + b.radii[j];
      const double lower_bound = glm::distance(a.cores[i][0], b.cores[j][0]) -
                                 compute_bounding_radius(a.cores[i]) - compute_bounding_radius(b.cores[j]) -
                                 radius_sum;
      if (lower_bound > min_distance) continue;
      min_distance =
          std::min(min_distance, compute_triangle_triangle_distance(a.cores[i], b.cores[j]) - radius_sum);
    }
  }
  const auto has_vertex_inside = [](const TestShape& inner, const TestShape& outer) {
    return std::ranges::any_of(inner.cores,
                               [&](const Triangle& triangle) { return outer.encloses(triangle[0]); });
  };
  return min_distance <= 0 || has_vertex_inside(a, b) || has_vertex_inside(b, a) ? 0 : min_distance;
}

/// Returns the convex hull of `points` by brute force: each triangle that has all the points behind it.
inline TriangleSoup compute_reference_hull(const std::vector<glm::vec3>& points) {
  TriangleSoup faces;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = i + 1; j < points.size(); ++j) {
      for (std::size_t k = i + 1; k < points.size(); ++k) {
        const glm::dvec3 origin = points[i];
        const glm::dvec3 normal = compute_area_vector({origin, points[j], points[k]});
        const auto is_behind = [&](const glm::dvec3& point) {
          return glm::dot(point - origin, normal) < 1e-12;
        };
        if (j != k && std::ranges::all_of(points, is_behind))
          faces.vertices.insert(faces.vertices.end(), {origin, points[j], points[k]});
      }
    }
  }
  return faces;
}

/// The types of shape that `make_random_shape` generates. Tests iterate over them as integers.
enum ShapeType : std::uint8_t {
  sphere_type,
  capsule_type,
  box_type,
  hull_type,
  sphere_set_type,
  closed_mesh_type,  ///< Two closed components.
  open_mesh_type,    ///< Disconnected triangles, of which two thirds are degenerate or nearly so.
  sliver_mesh_type,  ///< A closed pipe of long, thin triangles.
};

inline constexpr int shape_type_count = sliver_mesh_type + 1;
/// The convex types are the first ones.
inline constexpr int convex_type_count = hull_type + 1;

/// Returns a random shape of the ShapeType `type`, at a random transform within `max_offset` of the origin.
inline TestShape make_random_shape(int type, Random& random, double max_offset = 1.3) {
  const Transform transform{max_offset * random.in_sphere(), random.rotation(),
                            random.log_uniform(0.15, 1.5)};
  const auto make_from_triangles = [&](const Shape& shape, const TriangleSoup& soup, bool is_closed) {
    return TestShape{shape, transform, soup.triangles(transform), std::vector<double>(soup.size()),
                     is_closed};
  };
  if (type == sphere_type || type == capsule_type) {
    const glm::dvec3 start = random.in_sphere();
    const glm::dvec3 end = type == sphere_type ? start : random.in_sphere();
    const double radius = random.uniform(0.05, 0.7);
    return {Shape::capsule(start, end, radius),
            transform,
            {{transform(start), transform(end), transform(end)}},
            {radius * transform.scale}};
  }
  if (type == box_type) {
    const glm::vec3 size = 1.2 + random.in_cube();
    return make_from_triangles(Shape::box(size), make_box_mesh(size), true);
  }
  if (type == hull_type) {
    // One hull in eight has enough vertices for the support function to use hill climbing.
    constexpr std::size_t large_vertex_count = 60;
    std::vector<glm::vec3> points(random.index(8) == 0 ? large_vertex_count : 4 + random.index(12));
    for (glm::vec3& point : points)
      point = points.size() == large_vertex_count ? random.direction() : random.in_cube();
    return make_from_triangles(Shape::hull(points), compute_reference_hull(points), true);
  }
  if (type == sphere_set_type) {
    std::vector<DSphere> spheres(1 + random.index(150));
    for (DSphere& sphere : spheres) sphere = {random.in_cube(), random.log_uniform(0.01, 0.3)};
    TestShape sphere_set{Shape::spheres(spheres), transform, {}, {}};
    for (const auto& [center, radius] : spheres) {
      sphere_set.cores.push_back({transform(center), transform(center), transform(center)});
      sphere_set.radii.push_back(radius * transform.scale);
    }
    return sphere_set;
  }
  TriangleSoup soup;
  if (type == closed_mesh_type) {
    soup.append(make_sphere_mesh(3, 0.3))
        .append(make_sphere_mesh(1), {1.6 * random.direction(), random.rotation(), 0.2});
  } else if (type == open_mesh_type) {
    for (int i = 0; i < 90; ++i) {
      const glm::dvec3 a = random.in_cube();
      const glm::dvec3 b = a + 0.4 * random.in_sphere();
      const glm::dvec3 c = a + 0.4 * random.in_sphere();
      // These give a regular triangle, a segment and a sliver.
      const std::array third_vertices{c, b, glm::mix(a, b, 0.3) + 1e-7 * c};
      soup.vertices.insert(soup.vertices.end(), {a, b, third_vertices[i % 3]});
    }
  } else {
    soup.append(make_pipe_mesh(40, 0.05), {{}, random.rotation()});
  }
  return make_from_triangles(Shape::mesh(soup.view()), soup, type != open_mesh_type);
}

}  // namespace orrery::test
