#include "collision/test_shapes.hpp"

namespace orrery::test {
namespace {

TEST(Shape, BoundsAreMinimalAndEnclosing) {
  Random random(1);
  for (int trial = 0; trial < 5 * shape_type_count; ++trial) {
    const TestShape input = make_random_shape(trial % shape_type_count, random);
    std::vector<DSphere> vertex_spheres;
    for (std::size_t i = 0; i < input.cores.size(); ++i) {
      for (const glm::dvec3& vertex : input.cores[i]) vertex_spheres.push_back({vertex, input.radii[i]});
    }
    const DSphere bounds = input.shape.bounds(input.transform);
    for (const DSphere& sphere : vertex_spheres)
      ASSERT_LE(glm::distance(sphere.center, bounds.center) + sphere.radius, bounds.radius);
    EXPECT_NEAR(bounds.radius / enclosing_sphere(vertex_spheres).radius, 1, 1e-5);
  }
}

TEST(Shape, DegenerateHulls) {
  Random random(2);
  for (const glm::dvec3& size :
       {glm::dvec3(2, 2, 0), {2, 0, 0}, {0, 0, 0}, {2, 2, 1e-7}, {2, 1e-7, 1e-7}, {2, 2, 2}}) {
    for (const Transform& transform : {Transform{}, Transform{random.in_cube(), random.rotation()}}) {
      const Shape hull = Shape::hull(TriangleSoup().append(make_box_mesh(size, 4), transform).vertices);
      for (int i = 0; i < 50; ++i) {
        const glm::dvec3 point = 2.0 * random.in_cube();
        const double expected_distance = glm::length(glm::max(glm::abs(point) - size / 2.0, 0.0));
        ASSERT_NEAR(closest_point(hull, {}, transform(point)).distance, expected_distance, 1e-6);
      }
      std::vector<Contact> results;
      contacts(hull, {}, Shape::box({9, 9, 2}), {transform({0, 0, 0.9 + size.z / 2}), transform.rotation},
               results);
      EXPECT_NEAR(results.at(0).depth, 0.1, 1e-6);
    }
  }
}

TEST(Shape, FinelyTessellatedCylinderHull) {
  std::vector<glm::vec3> points;
  points.reserve(16000);
  // The two circular edges, and then points in the interior of the bottom cap.
  for (int i = 0; i < 8000; ++i)
    points.emplace_back(std::cos((i - i % 2) * 0.005), i % 2, std::sin((i - i % 2) * 0.005));
  for (int i = 0; i < 8000; ++i)
    points.emplace_back(0.9 * std::cos(i) * std::sin(0.1 * i), 0, 0.9 * std::sin(i) * std::sin(0.1 * i));
  const Shape cylinder = Shape::hull(points);
  EXPECT_NEAR(closest_point(cylinder, {}, {0, 3, 0}).distance, 2, 1e-9);
  std::vector<Contact> results;
  contacts(cylinder, {}, cylinder, {{0.1, 0.99, 0}}, results);
  EXPECT_EQ(results.size(), 4);
  for (const Contact& contact : results) EXPECT_NEAR(contact.depth, 0.01, 1e-8);
}

TEST(Shape, ScaledAndTranslated) {
  const TriangleSoup soup = TriangleSoup().append(make_box_mesh({2, 2, 2}), {{10, 0, 0}});
  for (const Shape& cube :
       {Shape::box({2, 2, 2}).translated({10, 0, 0}), Shape::hull(soup.vertices), Shape::mesh(soup.view())}) {
    const Shape scaled_cube = cube.scaled({-2, 3, 0.5});
    EXPECT_TRUE(contains(scaled_cube, {}, {-21.9, 2.9, 0.4}));
    EXPECT_LT(glm::distance(closest_point(scaled_cube, {}, {0, 9, 9}).point, {-18, 3, 0.5}), 1e-6);
  }
  const std::vector<Sphere> spheres{{}, {{1, 0, 0}, 0.5}};
  const Nearest nearest = closest_point(Shape::spheres(spheres).scaled({-2, 2, 2}), {}, {0, 0, 0});
  EXPECT_EQ(nearest.point, glm::dvec3(-1, 0, 0));
  EXPECT_EQ(nearest.piece, 1);
}

TEST(Shape, MeshReadsOnlyReferencedVertices) {
  const std::vector<glm::vec3> points{{NAN, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  for (const Shape& shape : {Shape::mesh({points, std::vector<glm::uvec3>{{1, 2, 3}}}),
                             Shape::mesh({points, std::vector<std::uint32_t>{1, 2, 3}}),
                             Shape::mesh({points, std::vector<std::uint16_t>{1, 2, 3}})}) {
    EXPECT_EQ(closest_point(shape, {}, {0.25, 0.25, 2}).distance, 2);
    EXPECT_FALSE(shape.solid());
  }
}

TEST(Shape, RejectsInvalidArguments) {
  const std::vector<glm::vec3> points{{NAN, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  EXPECT_ERROR(Shape::mesh({points, std::vector<std::uint32_t>{0, 2, 3}}),
               "vertex 0 must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(Shape::mesh({points, std::vector<std::uint32_t>{1, 2, 4}}),
               "indices must be in [0, 4), got 4");
  EXPECT_ERROR(Shape::mesh({points, std::vector<std::uint32_t>{1, 2}}), "must be a multiple of 3, got 2");
  EXPECT_ERROR(Shape::mesh({points, std::vector<std::uint32_t>{}}),
               "triangles.size() must be in [1, 100000000], got 0");
  EXPECT_ERROR(Shape::hull(points), "point 0 must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(Shape::spheres(std::vector<Sphere>(2)),
               "the number of non-empty spheres must be in [1, 100000000], got 0");
  EXPECT_ERROR(Shape::box({1, -1, 1}), "size must be in [0, inf) in every component, got (1, -1, 1)");
  EXPECT_ERROR(Shape::sphere(NAN), "radius must be in [0, inf), got nan");
  EXPECT_ERROR(Shape::sphere(1e200), "the extent of a shape must be at most 1e150, got 1e+200");
  EXPECT_ERROR(Shape::capsule({0, 0, 0}, {0, INFINITY, 0}, 1), "end must be finite, got (0, inf, 0)");
  EXPECT_ERROR(Shape::sphere(1).scaled({1, 2, 1}),
               "factors must be equal in magnitude for spheres and capsules, got (1, 2, 1)");
  EXPECT_ERROR(Shape::box({1, 1, 1}).scaled({1, 0, 1}),
               "factors must be finite and nonzero in every component, got (1, 0, 1)");
}

TEST(Shape, MemoryIsAtMost100BytesPerTriangle) {
  Random random(3);
  const TriangleSoup triangle{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  TriangleSoup scattered;
  TriangleSoup coincident;
  TriangleSoup exponentially_scaled;
  for (int i = 0; i < 5000; ++i) {
    scattered.append(triangle, {100.0 * random.in_cube(), random.rotation()});
    coincident.append(triangle);
    exponentially_scaled.append(triangle, {.scale = std::pow(1.01, i)});
  }
  for (const TriangleSoup& soup : {make_sphere_mesh(20, 0.3), scattered, coincident, exponentially_scaled}) {
    const Shape shape = Shape::mesh(soup.view());
    EXPECT_LE(shape.memory(), 100 * soup.size()) << soup.vertices.back().z;
    EXPECT_EQ(closest_point(shape, {}, soup.vertices.back()).distance, 0);
  }
}

}  // namespace
}  // namespace orrery::test
