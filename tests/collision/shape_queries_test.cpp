#include "collision/batch_check.hpp"
#include "collision/test_shapes.hpp"

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(ShapeQueriesSimd);

TEST_P(ShapeQueriesSimd, PointQueriesMatchBruteForce) {
  Random random(1);
  for (int trial = 0; trial < 8 * shape_type_count && !HasFailure(); ++trial) {
    const int type = trial % shape_type_count;
    const TestShape input = make_random_shape(type, random);
    const bool is_mesh = input.shape.kind() == Shape::Kind::mesh;
    for (int i = 0; i < 60; ++i) {
      const glm::dvec3 point = input.transform(1.3 * random.in_cube());
      const Nearest nearest = closest_point(input.shape, input.transform, point);
      EXPECT_NEAR(nearest.distance,
                  is_mesh ? input.distance_to_primitives(point, point) : input.distance_to_solid(point), 1e-6)
          << trial;
      EXPECT_NEAR(glm::distance(nearest.point, point), nearest.distance, 1e-9);
      EXPECT_LT(input.distance_to_solid(nearest.point), 1e-6);
      EXPECT_EQ(contains(input.shape, input.transform, point), input.distance_to_solid(point) == 0) << trial;
      if (type >= convex_type_count) {
        EXPECT_LT(compute_point_triangle_distance(nearest.point, input.cores[nearest.piece]),
                  input.radii[nearest.piece] + 1e-6);
      }
    }
  }
}

/// Checks that `hit` is the first contact with `input` of a sphere of `radius` that moves along `ray`.
void check_cast(const TestShape& input, const DRay& ray, double radius, const std::optional<Hit>& hit) {
  const bool has_initial_overlap = (input.shape.kind() != Shape::Kind::mesh && input.encloses(ray.origin)) ||
                                   input.distance_to_primitives(ray.origin, ray.origin) <= radius;
  ASSERT_EQ(hit.has_value(),
            has_initial_overlap || input.distance_to_primitives(ray.origin, ray.at(ray.max_t)) <= radius);
  if (!hit) return;
  ASSERT_EQ(hit->t == 0, has_initial_overlap);
  EXPECT_NEAR(glm::length(hit->normal), 1, 1e-9);
  if (has_initial_overlap) return;
  EXPECT_GT(input.distance_to_primitives(ray.origin, ray.at(hit->t * (1 - 1e-6))), radius);
  EXPECT_LT(input.distance_to_primitives(hit->point, hit->point), 1e-7);
  EXPECT_LT(glm::distance(hit->point + radius * hit->normal, ray.at(hit->t)), 1e-7);
  EXPECT_LT(glm::dot(hit->normal, ray.direction), 0);
  const glm::dvec3 offset_point = hit->point + 1e-6 * hit->normal;
  EXPECT_NEAR(input.distance_to_primitives(offset_point, offset_point), 1e-6, 1e-8);
}

TEST_P(ShapeQueriesSimd, CastsMatchBruteForce) {
  Random random(1);
  int hit_count = 0;
  for (int trial = 0; trial < 8 * shape_type_count; ++trial) {
    SCOPED_TRACE(trial);
    const TestShape input = make_random_shape(trial % shape_type_count, random);
    for (int i = 0; i < 40 && !HasFailure(); ++i) {
      const glm::dvec3 origin = input.transform(random.log_uniform(0.3, 100) * random.direction());
      const DRay ray{origin, 3.0 * (input.transform(random.in_sphere()) - origin), random.uniform(0.3, 0.6)};
      const std::optional<Hit> hit = raycast(input.shape, input.transform, ray);
      hit_count += hit ? 1 : 0;
      check_cast(input, ray, 0, hit);
      EXPECT_EQ(intersects(input.shape, input.transform, ray), hit.has_value());
      const double radius = random.log_uniform(0.01, 2);
      check_cast(input, ray, radius, sweep_sphere(input.shape, input.transform, ray, radius));
    }
  }
  EXPECT_GT(hit_count, 400);
}

TEST_P(ShapeQueriesSimd, BatchesMatchSingleRaysAndBruteForce) {
  Random random(2);
  for (int trial = 0; trial < 4 * shape_type_count && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const TestShape input = make_random_shape(trial % shape_type_count, random);
    std::vector<Ray> rays(std::array{0, 5, 17, 150}[trial / shape_type_count]);
    for (Ray& ray : rays) {
      const glm::dvec3 origin = input.transform(random.log_uniform(0.3, 100) * random.direction());
      ray = {origin, 3.0 * (input.transform(random.in_sphere()) - origin),
             static_cast<float>(random.uniform(0.1, 0.6))};
    }
    const std::vector<std::optional<Hit>> hits = check_batch(input.shape, input.transform, rays);
    for (std::size_t i = 0; i < rays.size(); ++i) check_cast(input, rays[i], 0, hits[i]);
  }
}

TEST_P(ShapeQueriesSimd, CastsAmongLargeAndSmallTrianglesMatchBruteForceAndDoNotLeak) {
  // A closed cube of 12 triangles contains triangles whose sizes span two orders of magnitude.
  Random random(3);
  std::vector<glm::vec3> positions;
  std::vector<glm::uvec3> triangles;
  positions.reserve(8);
  for (int i = 0; i < 8; ++i)
    positions.push_back(4.0F * glm::vec3(glm::ivec3(i % 2, i / 2 % 2, i / 4)) - 2.0F);
  for (const glm::uvec4 face :
       {glm::uvec4(0, 1, 3, 2), {4, 6, 7, 5}, {0, 4, 5, 1}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}})
    triangles.insert(triangles.end(), {{face.x, face.y, face.z}, {face.x, face.z, face.w}});
  while (triangles.size() < 2000) {
    const glm::dvec3 center = random.in_cube();
    const double size = random.log_uniform(0.005, 0.5);
    triangles.push_back(glm::uvec3(0, 1, 2) + static_cast<unsigned>(positions.size()));
    for (int i = 0; i < 3; ++i) positions.emplace_back(center + size * random.in_cube());
  }
  const Shape shape = Shape::mesh({positions, triangles}, Interior::hollow);
  EXPECT_LT(shape.memory(), 100 * triangles.size());

  std::vector<Ray> rays;
  for (int i = 0; i < 400; ++i) {
    // Rays to the cube's vertices and to the midpoints of its edges and diagonals, and rays along each axis.
    const glm::vec3 origin = random.in_cube();
    rays.push_back({origin, (positions[random.index(8)] + positions[2 * random.index(4)]) / 2.0F - origin});
    rays.push_back({origin, glm::mat3(i % 2 == 0 ? 1 : -1)[i % 3]});
  }
  std::vector<double> expected_t(rays.size(), std::numeric_limits<double>::infinity());
  for (const glm::uvec3& triangle : triangles) {
    const glm::dvec3 a = positions[triangle.x];
    const glm::dvec3 edge_b = glm::dvec3(positions[triangle.y]) - a;
    const glm::dvec3 edge_c = glm::dvec3(positions[triangle.z]) - a;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const DRay ray = rays[i];
      // The components are two barycentric coordinates and t.
      const glm::dvec3 solution = glm::inverse(glm::dmat3(edge_b, edge_c, -ray.direction)) * (ray.origin - a);
      if (solution.x >= -1e-9 && solution.y >= -1e-9 && solution.x + solution.y <= 1 + 1e-9 &&
          solution.z >= 0)
        expected_t[i] = std::min(expected_t[i], solution.z);
    }
  }
  const std::vector<std::optional<Hit>> hits = check_batch(shape, {}, rays);
  for (std::size_t i = 0; i < rays.size(); ++i)
    ASSERT_NEAR(hits[i].value_or(Hit{.t = -1}).t, expected_t[i], 1e-5) << i;
}

TEST_P(ShapeQueriesSimd, DoubleBatchKeepsPrecisionFarFromOrigin) {
  const std::vector<glm::vec3> positions{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  const Shape shape = Shape::mesh(TriangleView(positions));
  const Transform transform{.position = glm::dvec3(6.4e6)};
  // Floats are 0.5 apart here, and the rays 0.01.
  std::vector<DRay> rays(101);
  for (int i = 0; i < 101; ++i) rays[i].origin = transform.position + glm::dvec3(0.005 + 0.01 * i, 0.3, 0.1);
  const std::vector<std::optional<Hit>> hits = check_batch(shape, transform, rays);
  for (int i = 0; i < 101; ++i) EXPECT_NEAR(hits[i].value_or(Hit{.t = -1}).t, i < 70 ? 0.1 : -1, 1e-8) << i;
}

TEST(ShapeQueries, BatchesRejectInvalidArguments) {
  const std::vector<glm::vec3> positions{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  const std::vector<glm::uvec3> triangles{{0, 1, 2}};
  const Shape shape = Shape::mesh({positions, triangles});
  std::array<Ray, 100> rays{};
  std::array<std::optional<Hit>, 100> hits{};
  std::array<bool, 100> results{};
  EXPECT_THROW(raycast_batch(shape, {}, rays, std::span(hits).first(99)), Error);
  EXPECT_THROW(intersects_batch(shape, {}, rays, std::span(results).first(99)), Error);
  EXPECT_THROW(raycast_batch(shape, {.scale = 0}, std::span<const DRay>(), {}), Error);
  rays.back().direction = glm::vec3(0);
  EXPECT_THROW(raycast_batch(shape, {}, rays, hits), Error);
  EXPECT_THROW(intersects_batch(shape, {}, rays, results), Error);
}

TEST_P(ShapeQueriesSimd, RaycastIsWatertight) {
  Random random(5);
  for (const TriangleSoup& soup :
       {make_sphere_mesh(12, 0.2), make_box_mesh({2, 2, 2}, 4), make_pipe_mesh(200, 0.05)}) {
    const Shape shape = Shape::mesh(soup.view());
    for (const Transform& transform :
         {Transform{}, Transform{1e4 * random.direction(), random.rotation(), 0.01}}) {
      for (const auto& [a, b, c] : soup.triangles(transform)) {
        // Aim at a vertex and at the midpoint of each edge, from inside and from outside.
        for (const glm::dvec3& target : {a, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0}) {
          const glm::dvec3 outward = target - transform.position;
          ASSERT_NEAR(raycast(shape, transform, {transform.position, outward}).value_or(Hit()).t, 1, 1e-6);
          ASSERT_TRUE(
              intersects(shape, transform, DRay{transform.position + 1000.0 * outward, -outward, 1000}));
        }
      }
    }
  }
}

TEST_P(ShapeQueriesSimd, ContainsMatchesWindingNumber) {
  Random random(6);
  int inside_count = 0;
  for (int trial = 0; trial < 12; ++trial) {
    // Two overlapping spheres, with more flipped and missing triangles in each trial.
    TriangleSoup soup =
        make_sphere_mesh(4, 0.2).append(make_sphere_mesh(2), {random.in_sphere(), random.rotation(), 0.7});
    for (int i = 0; i < 3 * trial; ++i) soup.flip(random.index(soup.size()));
    soup.vertices.erase(soup.vertices.begin(), soup.vertices.begin() + std::ptrdiff_t{24} * trial);
    const Shape shape = Shape::mesh(soup.view(), Interior::winding);
    const std::vector<Triangle> triangles = soup.triangles();
    for (int i = 0; i < 300; ++i) {
      const glm::dvec3 point = 1.2 * random.in_sphere();
      const bool expected = std::abs(sum_winding_number(point, triangles)) >= 0.5;
      ASSERT_EQ(contains(shape, {}, point), expected) << trial;
      inside_count += expected ? 1 : 0;
    }
  }
  EXPECT_GT(inside_count, 1000);
}

TEST(ShapeQueries, ContainsToleratesMeshDefects) {
  Random random(7);
  const TriangleSoup cube = make_box_mesh({2, 2, 2}, 8);
  const auto make_flipped_cube = [&](double flip_probability) {
    TriangleSoup soup = cube;
    for (std::size_t i = 0; i < soup.size(); ++i) {
      if (random.uniform() < flip_probability) soup.flip(i);
    }
    return soup;
  };
  TriangleSoup cube_with_hole = make_flipped_cube(0.1);
  cube_with_hole.vertices.resize(cube_with_hole.vertices.size() - 3);
  TriangleSoup disconnected_faces = cube;
  for (std::size_t i = 0; i < disconnected_faces.vertices.size(); ++i) {
    const std::size_t face = i * 6 / disconnected_faces.vertices.size();
    disconnected_faces.vertices[i] *= 1 - 1e-4F * static_cast<float>(face);
  }
  const TriangleSoup dangling_triangle{{{1, 1, 1}, {90, 1, 1}, {1, 90, 1}}};
  int case_index = 0;
  for (const TriangleSoup& soup :
       {make_flipped_cube(0.5), cube_with_hole, make_flipped_cube(0.3).append(cube_with_hole, {{10, 0, 0}}),
        make_flipped_cube(0.4).append(make_flipped_cube(0.6), {.scale = 0.8}),
        TriangleSoup(cube).append(dangling_triangle), make_flipped_cube(1).append(cube),
        disconnected_faces}) {
    const Transform transform{.rotation = random.rotation()};
    const Shape shape = Shape::mesh(TriangleSoup().append(soup, transform).view());
    for (int i = 0; i < 300; ++i) {
      const glm::dvec3 point = 1.2 * random.in_cube();
      const double signed_distance = std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)}) - 1;
      ASSERT_TRUE(contains(shape, {}, transform(point)) == (signed_distance < 0) ||
                  std::abs(signed_distance) < 1e-3)
          << case_index;
    }
    ++case_index;
  }
}

TEST(ShapeQueries, CoplanarRayHitsAreOnTriangle) {
  Random random(8);
  const auto make_grid_point = [&] { return glm::round(3.0 * random.in_cube()); };
  for (int trial = 0; trial < 20'000; ++trial) {
    const Triangle triangle{make_grid_point(), make_grid_point(), make_grid_point()};
    const glm::dmat3 plane_basis(triangle[1] - triangle[0], triangle[2] - triangle[0], glm::dvec3(0));
    const DRay ray{triangle[0] + plane_basis * make_grid_point(), plane_basis * make_grid_point()};
    if (ray.direction == glm::dvec3(0)) continue;
    if (const auto hit =
            raycast(Shape::mesh(TriangleSoup{{triangle[0], triangle[1], triangle[2]}}.view()), {}, ray)) {
      ASSERT_LT(compute_point_triangle_distance(hit->point, triangle), 1e-8);
    }
  }
}

TEST(ShapeQueries, DistantOriginsKeepPrecision) {
  const Shape cube = Shape::mesh(make_box_mesh({2, 2, 2}).view());
  EXPECT_EQ(raycast(cube, {}, {{0.999, 0, 1e12}, {0, 0, -1}}).value_or(Hit()).point, glm::dvec3(0.999, 0, 1));
  EXPECT_FALSE(raycast(cube, {}, {{1.001, 0, 1e12}, {0, 0, -1}}));
  EXPECT_FALSE(raycast(cube, {}, {{0, 0, 1e300}, {0, 1, 1}}));
  EXPECT_NEAR(closest_point(cube, {}, {0, 0, 1e200}).distance / 1e200, 1, 1e-9);
}

TEST(ShapeQueries, RejectsInvalidArguments) {
  const Shape sphere = Shape::sphere(1);
  EXPECT_ERROR(raycast(sphere, {}, {{NAN, 0, 0}}), "ray.origin must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(raycast(sphere, {}, {{5, 0, 0}, {0, 0, 0}}), "ray.direction must be nonzero, got (0, 0, 0)");
  EXPECT_ERROR(raycast(sphere, {}, {{5, 0, 0}, {1, 0, 0}, NAN}), "ray.max_t must be a number, got nan");
  EXPECT_ERROR(sweep_sphere(sphere, {}, {}, -1), "radius must be in [0, inf), got -1");
  EXPECT_ERROR(sweep_sphere(sphere, {}, {{0, 0, 1e160}}, 1e160),
               "radius must be at most 2e+100 (about 1e100 times the shape's size), got 1e+160");
  EXPECT_ERROR(closest_point(sphere, {{-1e308, 0, 0}}, {1e308, 0, 0}),
               "point must be at a distance from the shape that fits in a double, got (1e+308, 0, 0)");
  EXPECT_ERROR(closest_point(sphere, {}, {INFINITY, 0, 0}), "point must be finite, got (inf, 0, 0)");
  EXPECT_ERROR(contains(sphere, {{NAN, 0, 0}}, {0, 0, 0}),
               "Transform::position must be finite, got (nan, 0, 0)");
}

}  // namespace
}  // namespace orrery::test
