#include "collision/test_shapes.hpp"

#include <set>

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(PairQueriesSimd);

/// Checks the contacts within `margin` of two shapes that are `expected_distance` apart.
void check_contacts(const TestShape& a, const TestShape& b, double expected_distance, double margin) {
  std::vector<Contact> results;
  contacts(a.shape, a.transform, b.shape, b.transform, results, margin);
  ASSERT_EQ(results.empty(), expected_distance > margin);
  double max_depth = -INFINITY;
  for (const Contact& contact : results) {
    max_depth = std::max(max_depth, contact.depth);
    EXPECT_NEAR(glm::length(contact.normal), 1, 1e-9);
    EXPECT_GE(contact.depth, -margin - 1e-6);
  }
  if (expected_distance > 0 && !results.empty()) {
    EXPECT_NEAR(max_depth, -expected_distance, 1e-6);
  }
  // The brute-force distance is slow, so at most eight contact points are checked.
  for (std::size_t i = 0; i < results.size(); i += 1 + results.size() / 8) {
    EXPECT_LE(a.distance_to_solid(results[i].point), std::abs(results[i].depth) / 2 + 1e-6);
    EXPECT_LE(b.distance_to_solid(results[i].point), std::abs(results[i].depth) / 2 + 1e-6);
  }
}

TEST_P(PairQueriesSimd, AllTypePairsMatchBruteForce) {
  Random random(1);
  int intersection_count = 0;
  constexpr int trial_count = 12 * shape_type_count * shape_type_count;
  for (int trial = 0; trial < trial_count && !HasFailure(); ++trial) {
    const int type_a = trial % shape_type_count;
    const int type_b = trial / shape_type_count % shape_type_count;
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", types " << type_a << " and " << type_b);
    const TestShape a = make_random_shape(type_a, random, 0.9);
    const TestShape b = make_random_shape(type_b, random, 0.9);
    const double expected_distance = compute_reference_distance(a, b);
    const bool expects_intersection = expected_distance == 0;
    intersection_count += expects_intersection ? 1 : 0;

    const Separation actual = distance(a.shape, a.transform, b.shape, b.transform);
    EXPECT_NEAR(actual.distance, expected_distance, 1e-5);
    EXPECT_EQ(actual.distance == 0, expects_intersection);
    EXPECT_NEAR(glm::distance(actual.on_a, actual.on_b), actual.distance, 1e-9);
    EXPECT_LT(a.distance_to_solid(actual.on_a), 1e-6);
    EXPECT_LT(b.distance_to_solid(actual.on_b), 1e-6);

    EXPECT_EQ(intersects(a.shape, a.transform, b.shape, b.transform), expects_intersection);
    EXPECT_TRUE(intersects(a.shape, a.transform, b.shape, b.transform, expected_distance + 1e-8));
    EXPECT_EQ(intersects(a.shape, a.transform, b.shape, b.transform, std::max(0.0, expected_distance - 1e-5)),
              expects_intersection);
    check_contacts(a, b, expected_distance, 0);
    check_contacts(a, b, expected_distance, 0.1);
  }
  EXPECT_GT(intersection_count, trial_count / 5);
  EXPECT_LT(intersection_count, trial_count * 4 / 5);
}

TEST_P(PairQueriesSimd, ContactsCoverAllIntersectingPrimitives) {
  using PrimitivePairs = std::set<std::pair<std::size_t, std::size_t>>;
  Random random(2);
  std::size_t total_pair_count = 0;
  for (int trial = 0; trial < 36; ++trial) {
    // Each shape is a sphere set, a closed mesh or an open mesh.
    const TestShape a = make_random_shape(sphere_set_type + trial % 3, random);
    const TestShape b = make_random_shape(sphere_set_type + trial / 3 % 3, random);
    PrimitivePairs expected;
    for (std::size_t i = 0; i < a.cores.size(); ++i) {
      for (std::size_t j = 0; j < b.cores.size(); ++j) {
        if (compute_triangle_triangle_distance(a.cores[i], b.cores[j]) <= a.radii[i] + b.radii[j])
          expected.emplace(i, j);
      }
    }
    std::vector<Contact> results;
    contacts(a.shape, a.transform, b.shape, b.transform, results);
    PrimitivePairs actual;
    for (const Contact& contact : results) {
      // A contained primitive can have a contact with the nearest triangle without intersecting it.
      const bool is_contained =
          a.encloses(b.cores[contact.piece_b][0]) || b.encloses(a.cores[contact.piece_a][0]);
      if (!is_contained || expected.contains({contact.piece_a, contact.piece_b}))
        actual.emplace(contact.piece_a, contact.piece_b);
    }
    // A sphere whose centre is inside a solid has no contact with triangles that would push it deeper.
    std::erase_if(expected, [&](const auto& pair) {
      const bool is_center_inside = (a.radii[0] > 0 && b.encloses(a.cores[pair.first][0])) ||
                                    (b.radii[0] > 0 && a.encloses(b.cores[pair.second][0]));
      return is_center_inside && !actual.contains(pair);
    });
    EXPECT_EQ(actual, expected) << trial;
    total_pair_count += expected.size();
  }
  EXPECT_GT(total_pair_count, 100);
}

TEST(PairQueries, ConvexPenetrationDepthIsMinimal) {
  const auto compute_support_distance = [](const TestShape& shape, const glm::dvec3& direction) {
    double max_projection = -INFINITY;
    for (const Triangle& triangle : shape.cores) {
      for (const glm::dvec3& vertex : triangle)
        max_projection = std::max(max_projection, glm::dot(vertex, direction));
    }
    return max_projection + shape.radii[0];
  };
  Random random(3);
  for (int trial = 0; trial < 320; ++trial) {
    const TestShape a = make_random_shape(trial % convex_type_count, random);
    const TestShape b = make_random_shape(trial / convex_type_count % convex_type_count, random);
    std::vector<Contact> results;
    contacts(a.shape, a.transform, b.shape, b.transform, results);
    if (results.empty()) continue;
    ASSERT_LE(results.size(), 4);
    const auto compute_overlap = [&](const glm::dvec3& normal) {
      return compute_support_distance(a, normal) + compute_support_distance(b, -normal);
    };
    EXPECT_NEAR(compute_overlap(results[0].normal), results[0].depth, 1e-7) << trial;
    for (int i = 0; i < 300; ++i) {
      const glm::dvec3 perturbed_normal =
          glm::normalize(results[0].normal + random.log_uniform(1e-3, 10) * random.direction());
      ASSERT_GE(compute_overlap(perturbed_normal), results[0].depth - 1e-7) << trial;
    }
  }
}

TEST(PairQueries, ScaleInvariance) {
  Random random(4);
  for (int trial = 0; trial < 2 * shape_type_count * shape_type_count; ++trial) {
    const TestShape a = make_random_shape(trial % shape_type_count, random);
    const TestShape b = make_random_shape(trial / shape_type_count % shape_type_count, random);
    const double expected_distance = distance(a.shape, a.transform, b.shape, b.transform).distance;
    for (const double scale : {1e-30, 1e30}) {
      // Shape a is scaled by its transform, and shape b by Shape::scaled.
      const Transform transform_a{a.transform.position * scale, a.transform.rotation,
                                  a.transform.scale * scale};
      const Transform transform_b{b.transform.position * scale, b.transform.rotation, b.transform.scale};
      EXPECT_NEAR(
          distance(a.shape, transform_a, b.shape.scaled(glm::dvec3(scale)), transform_b).distance / scale,
          expected_distance, 1e-5)
          << trial;
    }
    const Separation distant = distance(a.shape, a.transform, b.shape, {{0, 1e25, 0}});
    EXPECT_NEAR(distant.distance / 1e25, 1, 1e-9);
    EXPECT_LT(a.distance_to_solid(distance(a.shape, a.transform, b.shape, {{0, 1e8, 0}}).on_a), 1e-6)
        << trial;
  }
}

TEST(PairQueries, ShapesOfNegligibleSize) {
  const std::vector<glm::vec3> vertices(3, {0.5, 0, 0});
  const Shape point_mesh = Shape::mesh(TriangleView(vertices));
  std::vector<Contact> results;
  contacts(Shape::box({2, 2, 2}), {}, point_mesh, {}, results);
  ASSERT_EQ(results.size(), 1);
  EXPECT_NEAR(results[0].depth, 0.5, 1e-9);
  const Shape capsule = Shape::capsule({-3, 0, 0}, {3, 0, 0}, 1);
  EXPECT_NEAR(distance(Shape::sphere(1), {{1, 1e160, 0}}, capsule, {}).distance / 1e160, 1, 1e-9);
}

TEST(PairQueries, DegenerateContactsHaveUnitNormals) {
  const auto expect_contact = [](const Shape& a, const Shape& b) {
    std::vector<Contact> results;
    contacts(a, {}, b, {}, results);
    ASSERT_FALSE(results.empty());
    for (const Contact& contact : results) EXPECT_NEAR(glm::length(contact.normal), 1, 1e-9);
  };
  const std::vector<glm::uvec3> tetrahedron_faces{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
  const std::vector<glm::vec3> coplanar_vertices{
      {2 + 0x1p-15, -1, 1}, {4, 2.015625, 0}, {0, 0, 0}, {0, 0, 0}};
  expect_contact(Shape::mesh({coplanar_vertices, tetrahedron_faces}), Shape::sphere(0));
  expect_contact(Shape::sphere({{1e-160, 1e-160, 0}, 4}), Shape::sphere(0));
  // The segment's interior point is inside the tetrahedron, and its start protrudes through a face whose
  // normal opposes that of the nearest face.
  const std::vector<glm::vec3> wedge_vertices{{-4, 0, 1}, {1, -1, -3}, {2, 0, 3}, {2, 4, 0}};
  expect_contact(Shape::mesh({wedge_vertices, tetrahedron_faces}), Shape::capsule({-3, 0, 0}, {0, 0, 0}, 0));
}

TEST(PairQueries, RejectsInvalidArguments) {
  const Shape sphere = Shape::sphere(1);
  EXPECT_ERROR(intersects(sphere, {{0, NAN, 0}}, sphere, {}),
               "Transform::position must be finite, got (0, nan, 0)");
  EXPECT_ERROR(distance(sphere, {}, sphere, {.rotation = {0, 0, 0, 0}}),
               "Transform::rotation must be a finite, nonzero quaternion, got (0, 0, 0, 0)");
  EXPECT_ERROR(distance(sphere, {}, sphere, {.rotation = {1, NAN, 0, 0}}),
               "Transform::rotation must be a finite, nonzero quaternion, got (nan, 0, 0, 1)");
  EXPECT_ERROR(intersects(sphere, {.scale = -1}, sphere, {}),
               "Transform::scale must be positive (use Shape::scaled to mirror), got -1");
  EXPECT_ERROR(
      intersects(sphere, {.scale = 1e308}, sphere, {}),
      "Transform::scale must be a factor that keeps the shape within the range of doubles, got 1e+308");
  std::vector<Contact> results(3);
  EXPECT_ERROR(contacts(sphere, {}, sphere, {}, results, -1), "margin must be in [0, inf), got -1");
  EXPECT_EQ(results.size(), 3);
}

}  // namespace
}  // namespace orrery::test
