// Contact configurations with known results: resting contact, containment, degenerate geometry and large size
// ratios.
#include "collision/test_shapes.hpp"

namespace orrery::test {
namespace {

Shape make_cube_hull(double side) { return Shape::hull(make_box_mesh(glm::dvec3(side)).vertices); }

/// Returns the same cube as a box, a hull, a coarse mesh and a subdivided mesh.
std::vector<Shape> make_cube_variants(double side) {
  return {Shape::box(glm::dvec3(side)), make_cube_hull(side),
          Shape::mesh(make_box_mesh(glm::dvec3(side)).view()),
          Shape::mesh(make_box_mesh(glm::dvec3(side), 5).view())};
}

TEST(Contacts, CoplanarFaces) {
  Random random(1);
  for (const double side : {1.0, 0.7, 0.003}) {
    for (const Shape& a : make_cube_variants(side)) {
      for (const Shape& b : make_cube_variants(side)) {
        for (const Transform& transform_a :
             {Transform{}, Transform{100.0 * random.in_cube(), random.rotation()}}) {
          const Transform transform_b{transform_a(side * glm::dvec3(0.5, 1, 0.25)), transform_a.rotation};
          EXPECT_TRUE(intersects(a, transform_a, b, transform_b));
          EXPECT_EQ(distance(a, transform_a, b, transform_b).distance, 0);
          std::vector<Contact> results;
          contacts(a, transform_a, b, transform_b, results);
          EXPECT_GE(results.size(), 4);
          // Every contact is in the rectangle in which the two faces overlap.
          for (const Contact& contact : results) {
            const glm::dvec3 local_point =
                glm::inverse(transform_a.rotation) * (contact.point - transform_a.position) / side;
            EXPECT_NEAR(local_point.x, 0.25, 0.25 + 1e-6);
            EXPECT_NEAR(local_point.y, 0.5, 1e-6);
            EXPECT_NEAR(local_point.z, 0.125, 0.375 + 1e-6);
            EXPECT_NEAR(contact.depth / side, 0, 1e-6);
          }
          const Transform separated_b{transform_a(side * glm::dvec3(0.5, 1.00001, 0.25)),
                                      transform_a.rotation};
          EXPECT_NEAR(distance(a, transform_a, b, separated_b).distance / side, 1e-5, 2e-7);
        }
      }
    }
  }
}

TEST(Contacts, RestingManifolds) {
  const Shape floor = Shape::box({10, 1, 10});
  const Shape capsule = Shape::capsule({-1, 0, 0}, {1, 0, 0}, 0.5);
  const auto expect_manifold = [](const Shape& lower, const Shape& upper, std::size_t expected_count) {
    std::vector<Contact> results;
    contacts(lower, {}, upper, {{0.3, 0.99, 0}}, results);
    EXPECT_EQ(results.size(), expected_count);
    for (const Contact& contact : results) {
      EXPECT_NEAR(contact.normal.y, 1, 1e-9);
      EXPECT_NEAR(contact.depth, 0.01, 1e-9);
      EXPECT_NEAR(contact.point.y, 0.495, 1e-9);
    }
  };
  expect_manifold(floor, Shape::box({1, 1, 1}), 4);
  expect_manifold(floor, make_cube_hull(1), 4);
  expect_manifold(floor, capsule, 2);
  expect_manifold(capsule, capsule, 2);
  expect_manifold(floor, Shape::sphere(0.5), 1);
}

TEST(Contacts, CoincidentShapeDepthEqualsWidth) {
  for (const Shape& shape : {Shape::sphere(0.5), Shape::capsule({-1, 0, 0}, {1, 0, 0}, 0.5),
                             Shape::box({1, 1, 1}), make_cube_hull(1)}) {
    std::vector<Contact> results;
    contacts(shape, {}, shape, {}, results);
    EXPECT_NEAR(results.at(0).depth, 1, 1e-9);
    EXPECT_NEAR(glm::length(results.at(0).normal), 1, 1e-9);
  }
}

TEST(Contacts, ContainedShapeIntersectsOnlySolids) {
  Random random(2);
  TriangleSoup soup = make_sphere_mesh(8);
  const Shape closed = Shape::mesh(soup.view());
  const Shape hollow = Shape::mesh(soup.view(), Interior::hollow);
  TriangleSoup inverted_soup = soup;
  for (std::size_t i = 0; i < inverted_soup.size(); ++i) inverted_soup.flip(i);
  const Shape with_cavity = Shape::mesh(TriangleSoup(soup).append(inverted_soup, {.scale = 0.9}).view());
  const Shape with_small_hole = Shape::mesh(TriangleView(std::span(soup.vertices).subspan(30)));
  soup.vertices.resize(soup.vertices.size() * 5 / 6);
  const Shape bowl = Shape::mesh(soup.view());
  const Shape duplicated_bowl = Shape::mesh(TriangleSoup(soup).append(soup).view());
  for (int type = 0; type < shape_type_count; ++type) {
    const Shape inner = make_random_shape(type, random).shape;
    const Transform transform{{0.3, -0.2, 0}, random.rotation(), 0.1};
    for (const Shape& solid : {closed, with_small_hole, Shape::mesh(inverted_soup.view())}) {
      EXPECT_TRUE(intersects(solid, {}, inner, transform));
      EXPECT_EQ(distance(inner, transform, solid, {}).distance, 0);
    }
    for (const Shape& surface : {hollow, with_cavity, bowl, duplicated_bowl})
      EXPECT_GT(distance(surface, {}, inner, transform).distance, 0.2);
  }
}

TEST(Contacts, SphereInMeshAtAnyDepth) {
  const Shape cube = Shape::mesh(make_box_mesh({10, 10, 10}).view());
  for (const double height : {0.4, 0.0, -0.2, -0.49, -2.0}) {
    std::vector<Contact> results;
    contacts(Shape::sphere(0.5), {{1, 5 + height, -2}}, cube, {}, results);
    ASSERT_EQ(results.size(), 1);
    EXPECT_NEAR(results[0].normal.y, -1, 1e-9) << height;
    EXPECT_NEAR(results[0].depth, 0.5 - height, 1e-9);
  }
}

/// Expects every contact between `a` and `b`, at `position_b` relative to it, to have `expected_depth` and a
/// normal along the local +Y axis of `a`. The pair is tested at 30 orientations.
void expect_upward_contacts(const Shape& a, const Shape& b, const glm::dvec3& position_b,
                            double expected_depth, double margin = 0) {
  Random random(3);
  for (int trial = 0; trial < 30; ++trial) {
    const Transform transform_a{.rotation = trial == 0 ? glm::dquat(1, 0, 0, 0) : random.rotation()};
    std::vector<Contact> results;
    contacts(a, transform_a, b, {transform_a(position_b), transform_a.rotation}, results, margin);
    ASSERT_FALSE(results.empty());
    for (const Contact& contact : results) {
      ASSERT_LT(glm::distance(contact.normal, transform_a({0, 1, 0})), 1e-6) << trial;
      ASSERT_NEAR(contact.depth, expected_depth, 1e-6);
    }
  }
}

TEST(Contacts, MeshNormalsPointOutward) {
  const Shape slab = Shape::mesh(make_box_mesh({20, 4, 20}).view());
  for (const Shape& cube : {Shape::box({1, 1, 1}), make_cube_hull(1)}) {
    // The cube slightly overlaps the internal edge of the top face.
    expect_upward_contacts(slab, cube, {1, 2.4, 0.01}, 0.1);
    expect_upward_contacts(slab, cube, {1, 2, 0.01}, 0.5);
    expect_upward_contacts(slab, cube, {1, 1, 0.01}, 1.5);
  }
  expect_upward_contacts(
      slab, Shape::hull(TriangleSoup().append(make_box_mesh({1, 1, 1}), {{0, -1.4, 0}}).vertices),
      {3, 2.3, 1}, 1.6);
  expect_upward_contacts(slab, Shape::mesh(make_box_mesh({1, 1, 1}).view()), {3, 1.3, 1}, 1.2, 0.3);
  expect_upward_contacts(Shape::mesh(make_box_mesh({10, 0.005, 10}).view()), Shape::sphere(0.01),
                         {1, 0.002, 2}, 0.0105);
}

// The stick lies on one slope, and its tip passes the ridge. Its centre is behind the plane of the other
// slope.
TEST(Contacts, ThinBoxAcrossRidgeIsPushedUp) {
  const std::vector<glm::vec3> corners{{0, 0, -1}, {0, 0, 1},  {-2, 0, 0},
                                       {0, 0, 1},  {0, 0, -1}, {2, -0.4, 0}};
  const Shape ridge = Shape::mesh(TriangleView(corners), Interior::hollow);
  Random random(1);
  std::vector<Contact> results;
  for (int trial = 0; trial < 200; ++trial) {
    const glm::dquat slope = glm::angleAxis(-std::atan(0.2), glm::dvec3(0, 0, 1));
    const double yaw = random.uniform(-0.5, 0.5);
    const glm::dquat rotation = slope * glm::angleAxis(yaw, glm::dvec3(0, 1, 0));
    const double extent = 0.2 * std::cos(yaw) + 0.04 * std::abs(std::sin(yaw));
    const glm::dvec3 position = slope * glm::dvec3(extent - random.uniform(5e-5, 3e-4), 0.02 - 2e-4, 0);
    contacts(ridge, {}, Shape::box({0.4, 0.04, 0.08}), {position, rotation}, results);
    ASSERT_FALSE(results.empty());
    for (const Contact& contact : results) {
      EXPECT_GT(contact.normal.y, 0.9) << trial;
      EXPECT_LT(contact.depth, 1e-3) << trial;
    }
  }
}

TEST(Contacts, NoLateralNormalAtInternalEdgeWithinMargin) {
  const Shape floor = Shape::mesh(make_box_mesh(glm::dvec3(8), 8).view());
  Random random(2);
  std::vector<Contact> results;
  for (const Shape& shape : {Shape::box(glm::dvec3(0.5)), Shape::sphere(0.25), make_cube_hull(0.5)}) {
    for (int trial = 0; trial < 100; ++trial) {
      const glm::dvec3 position = glm::dvec3(2, 0.01, 2) * random.in_cube() + glm::dvec3(0, 4.25, 0);
      contacts(floor, {}, shape, {position}, results, 0.05);
      ASSERT_FALSE(results.empty());
      for (const Contact& contact : results) ASSERT_GT(contact.normal.y, 0.98) << trial;
    }
  }
}

TEST(Contacts, NearlyAlignedAndDegenerateBoxes) {
  constexpr double almost_right_angle = 1.5707963267950207;
  std::vector<Contact> results;
  contacts(Shape::box({1, 2, 3}), {}, Shape::box({2, 2, 2}),
           {.rotation = glm::angleAxis(almost_right_angle, glm::dvec3(0, 0, 1))}, results);
  EXPECT_NEAR(results.at(0).depth, 1.5, 1e-9);
  contacts(Shape::box({0, 0, 1}), {{1, 0.5, -1}}, Shape::box({3, 0, 2}), {{1, 0.5, 0}}, results);
  EXPECT_FALSE(results.empty());
  for (const Contact& contact : results) EXPECT_NEAR(contact.point.x, 1, 1e-9);
}

TEST(Contacts, SmallSphereOnThinPlateFarFromOrigin) {
  const Shape sphere = Shape::sphere(0.005);
  for (const double width : {1.0, 10'000.0}) {
    for (const Shape& plate :
         {Shape::box({width, 0.005, width}), Shape::mesh(make_box_mesh({width, 0.005, width}).view())}) {
      for (const glm::dvec3& position : {glm::dvec3(0), glm::dvec3(10'000), glm::dvec3(6.4e6)}) {
        EXPECT_TRUE(intersects(sphere, {position + glm::dvec3(0.1, 0.00749, 0)}, plate, {position}));
        EXPECT_NEAR(distance(sphere, {position + glm::dvec3(0.1, 0.00751, 0)}, plate, {position}).distance,
                    1e-5, 1e-8);
        const auto hit =
            sweep_sphere(plate, {position}, {position + glm::dvec3(0.1, 100, 0), {0, -200, 0}, 1}, 0.005);
        EXPECT_NEAR(hit.value_or(Hit()).t, (100 - 0.0075) / 200, 1e-9);
      }
    }
  }
}

TEST(Contacts, DegenerateTriangles) {
  const TriangleSoup sliver{{{0, 0, 0}, {1e6, 0, 0}, {5e5, 1e-6, 0}}};
  const TriangleSoup point{{{0, 3, 0}, {0, 3, 0}, {0, 3, 0}}};
  const TriangleSoup segment{{{0, 5, 0}, {1, 5, 0}, {2, 5, 0}}};
  const Shape mesh = Shape::mesh(TriangleSoup(sliver).append(point).append(segment).view());
  const Separation skew_slivers =
      distance(mesh, {}, mesh, {{100, -100, 2}, glm::angleAxis(1.0, glm::dvec3(0, 0, 1))});
  EXPECT_NEAR(skew_slivers.distance, 2, 1e-6);
  EXPECT_NEAR(skew_slivers.on_a.y, 0, 1e-6);
  const Shape point_mesh = Shape::mesh(point.view());
  EXPECT_TRUE(intersects(point_mesh, {}, point_mesh, {}));
  EXPECT_EQ(distance(point_mesh, {{0, 0, 1}}, point_mesh, {}).distance, 1);
  EXPECT_NEAR(distance(point_mesh, {{1.5, 2.25, 0}}, mesh, {}).distance, 0.25, 1e-9);

  const std::array soups{sliver, point, segment};
  Random random(4);
  for (std::size_t trial = 0; trial < 180; ++trial) {
    const TriangleSoup& a = soups[trial % 3];
    const TriangleSoup& b = soups[trial / 3 % 3];
    const Transform transform_b{5.0 * random.in_cube(), random.rotation()};
    const Separation actual = distance(Shape::mesh(a.view()), {}, Shape::mesh(b.view()), transform_b);
    const glm::dvec3 local_on_b = glm::inverse(transform_b.rotation) * (actual.on_b - transform_b.position);
    // Two slivers intersect within 2.5e-7 times their length, and then share the point midway between them.
    const double tolerance = trial % 9 == 0 && actual.distance == 0 ? 0.125 : 1e-8;
    EXPECT_LT(compute_point_triangle_distance(actual.on_a, a.triangles()[0]), tolerance) << trial;
    EXPECT_LT(compute_point_triangle_distance(local_on_b, b.triangles()[0]), tolerance) << trial;
  }
}

}  // namespace
}  // namespace orrery::test
