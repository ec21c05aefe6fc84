// Cylinders against analytic answers, and against certificates of optimality: a distance is correct if two
// points of the shapes attain it and a plane separates the shapes by as much.
#include "collision/test_shapes.hpp"

#include <numbers>

namespace orrery::test {
namespace {

struct TestCylinder {
  double radius;
  double length;
  Transform transform;
  Shape shape = Shape::cylinder(radius, length);

  [[nodiscard]] glm::dvec3 get_axis() const { return transform.rotation * glm::dvec3(0, 1, 0); }

  /// The signed distance from `point` to the surface.
  [[nodiscard]] double compute_distance(const glm::dvec3& point) const {
    const glm::dvec3 offset = point - transform.position;
    const glm::dvec2 excess(glm::length(glm::cross(offset, get_axis())) - radius,
                            std::abs(glm::dot(offset, get_axis())) - length / 2);
    return glm::length(glm::max(excess, 0.0)) + std::min(std::max(excess.x, excess.y), 0.0);
  }

  /// The largest projection of the cylinder onto the unit vector `direction`.
  [[nodiscard]] double compute_support(const glm::dvec3& direction) const {
    return glm::dot(transform.position, direction) + length / 2 * std::abs(glm::dot(direction, get_axis())) +
           radius * glm::length(glm::cross(direction, get_axis()));
  }
};

/// Returns a thin disc, a long rod or anything between, within `max_offset` of the origin.
TestCylinder make_random_cylinder(Random& random, double max_offset) {
  const double aspect_ratio = random.log_uniform(1e-3, 1e3);
  return {std::min(1.0, aspect_ratio),
          2 * std::min(1.0, 1 / aspect_ratio),
          {max_offset * random.in_sphere(), random.rotation()}};
}

double compute_convex_support(const TestShape& shape, const glm::dvec3& direction) {
  double max_projection = -INFINITY;
  for (const Triangle& triangle : shape.cores) {
    for (const glm::dvec3& vertex : triangle)
      max_projection = std::max(max_projection, glm::dot(vertex, direction));
  }
  return max_projection + shape.radii[0];
}

/// Checks the pair queries between `cylinder` and a convex shape, which `compute_support` and
/// `compute_distance` describe.
void check_convex_pair(const TestCylinder& cylinder, const Shape& shape, const Transform& transform,
                       const auto& compute_support, const auto& compute_distance, Random& random) {
  const auto compute_overlap = [&](const glm::dvec3& normal) {
    return cylinder.compute_support(normal) + compute_support(-normal);
  };
  const Separation separation = distance(cylinder.shape, cylinder.transform, shape, transform);
  EXPECT_LT(cylinder.compute_distance(separation.on_a), 1e-6);
  EXPECT_LT(compute_distance(separation.on_b), 1e-6);
  EXPECT_NEAR(glm::distance(separation.on_a, separation.on_b), separation.distance, 1e-7);
  EXPECT_EQ(intersects(shape, transform, cylinder.shape, cylinder.transform), separation.distance == 0);

  std::vector<Contact> results;
  contacts(cylinder.shape, cylinder.transform, shape, transform, results, separation.distance + 0.05);
  ASSERT_FALSE(results.empty());
  ASSERT_LE(results.size(), 4);
  const Contact& deepest = results[0];
  EXPECT_NEAR(compute_overlap(deepest.normal), deepest.depth, 4e-6);
  EXPECT_NEAR(std::max(-deepest.depth, 0.0), separation.distance, 4e-6);
  // An angular error of the normal displaces the points in proportion to the depth.
  const double tolerance = 4e-6 + 1e-3 * std::max(deepest.depth, 0.0);
  for (const Contact& contact : results) {
    EXPECT_LT(cylinder.compute_distance(contact.point + contact.depth / 2 * contact.normal), tolerance);
    EXPECT_LT(compute_distance(contact.point - contact.depth / 2 * contact.normal), tolerance);
  }
  for (int i = 0; i < 40; ++i) {
    const glm::dvec3 normal =
        glm::normalize(deepest.normal + random.log_uniform(1e-3, 10) * random.direction());
    ASSERT_GE(compute_overlap(normal), deepest.depth - 4e-6);
  }
}

TEST(Cylinder, ConvexPairsAreOptimal) {
  Random random(1);
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const TestShape other = make_random_shape(trial % convex_type_count, random);
    check_convex_pair(
        make_random_cylinder(random, 0.5), other.shape, other.transform,
        [&](const glm::dvec3& direction) { return compute_convex_support(other, direction); },
        [&](const glm::dvec3& point) { return other.distance_to_solid(point); }, random);
  }
}

TEST(Cylinder, CylinderPairsAreOptimal) {
  Random random(2);
  for (int trial = 0; trial < 900 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const TestCylinder cylinder = make_random_cylinder(random, 0);
    TestCylinder other = make_random_cylinder(random, random.log_uniform(1e-3, 3));
    // A third of the pairs are parallel, and a third are nearly so.
    if (trial % 3 != 0) {
      const double angle = trial % 3 == 1 ? 0 : random.log_uniform(1e-12, 0.1);
      other.transform.rotation = glm::angleAxis(angle, random.direction()) * cylinder.transform.rotation;
    }
    check_convex_pair(
        cylinder, other.shape, other.transform,
        [&](const glm::dvec3& direction) { return other.compute_support(direction); },
        [&](const glm::dvec3& point) { return other.compute_distance(point); }, random);
  }
}

TEST(Cylinder, DistanceToBvhShapesMatchesBruteForce) {
  Random random(3);
  for (int trial = 0; trial < 24; ++trial) {
    const TestCylinder cylinder = make_random_cylinder(random, 2);
    const TestShape other = make_random_shape(trial % 2 == 0 ? sphere_set_type : open_mesh_type, random);
    double expected = INFINITY;
    for (std::size_t i = 0; i < other.cores.size(); ++i) {
      const std::vector<glm::vec3> vertices(other.cores[i].begin(), other.cores[i].end());
      const double core_distance =
          distance(cylinder.shape, cylinder.transform, Shape::hull(vertices), {}).distance;
      expected = std::min(expected, std::max(core_distance - other.radii[i], 0.0));
    }
    EXPECT_NEAR(distance(cylinder.shape, cylinder.transform, other.shape, other.transform).distance, expected,
                1e-5);
  }
}

TEST(Cylinder, SmallClearanceAboveLargeFloor) {
  Random random(4);
  for (const Shape& floor : {Shape::box({200, 2, 200}), Shape::mesh(make_box_mesh({200, 2, 200}).view()),
                             Shape::cylinder(100, 2)}) {
    for (int trial = 0; trial < 200; ++trial) {
      const double size = random.log_uniform(1e-3, 10);
      TestCylinder cylinder{size * random.log_uniform(0.01, 1),
                            size * random.log_uniform(0.01, 1),
                            {50.0 * random.in_cube(), random.rotation()}};
      const double clearance = size * random.log_uniform(1e-6, 0.1);
      cylinder.transform.position.y += 1 + clearance + cylinder.compute_support({0, -1, 0});
      ASSERT_NEAR(distance(floor, {}, cylinder.shape, cylinder.transform).distance, clearance,
                  4e-6 * (clearance + 2 * cylinder.shape.bounds().radius))
          << trial;
      ASSERT_FALSE(intersects(floor, {}, cylinder.shape, cylinder.transform)) << trial;
    }
  }
}

TEST(Cylinder, PointQueriesAndCasts) {
  Random random(5);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const TestCylinder cylinder = make_random_cylinder(random, 100);
    const glm::dvec3 point = cylinder.transform(
        glm::dvec3(cylinder.radius, cylinder.length / 2, cylinder.radius) * 1.3 * random.in_cube());
    const double signed_distance = cylinder.compute_distance(point);
    EXPECT_EQ(contains(cylinder.shape, cylinder.transform, point), signed_distance <= 0);
    EXPECT_NEAR(closest_point(cylinder.shape, cylinder.transform, point).distance,
                std::max(signed_distance, 0.0), 1e-12);

    const glm::dvec3 origin = point + 5.0 * random.direction();
    const DRay ray{origin, point - origin, 1};
    const double radius = trial % 2 == 0 ? 0 : random.log_uniform(1e-3, 1);
    const std::optional<Hit> hit = sweep_sphere(cylinder.shape, cylinder.transform, ray, radius);
    if (!hit) {
      EXPECT_GT(signed_distance, radius);
      continue;
    }
    EXPECT_NEAR(cylinder.compute_distance(ray.at(hit->t)), radius, 1e-9);
    EXPECT_NEAR(cylinder.compute_distance(hit->point + hit->normal), 1, 1e-9);
    EXPECT_LT(glm::dot(hit->normal, ray.direction), 0);
  }
}

glm::dquat make_z_rotation(double angle) { return glm::angleAxis(angle, glm::dvec3(0, 0, 1)); }

TEST(Cylinder, SideGivesEndsOfContactLine) {
  const TriangleSoup triangle{{{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}}};
  Random random(6);
  std::vector<Contact> results;
  for (const Shape& floor : {Shape::box({9, 2, 9}).translated({0, -1, 0}), Shape::mesh(triangle.view()),
                             Shape::cylinder(5, 2).translated({0, -1, 0})}) {
    for (int trial = 0; trial < 60; ++trial) {
      const double tilt = trial % 3 == 0 ? 0 : random.log_uniform(1e-12, 0.05);
      const glm::dquat roll = glm::angleAxis(random.uniform(0, 7), glm::dvec3(0, 1, 0));
      TestCylinder cylinder{
          0.5, 2, {random.in_cube(), roll * make_z_rotation(std::numbers::pi / 2 + tilt) * roll}};
      const double depth = random.uniform(-0.01, 0.01);
      cylinder.transform.position.y += cylinder.compute_support({0, -1, 0}) - depth;
      contacts(floor, {}, cylinder.shape, cylinder.transform, results, 0.2);
      ASSERT_EQ(results.size(), 2) << trial;
      EXPECT_NEAR(results[0].depth, depth, 1e-11);
      EXPECT_NEAR(results[1].depth, depth - 2 * std::sin(tilt), 1e-11);
      for (const Contact& contact : results) {
        EXPECT_LT(glm::distance(contact.normal, glm::dvec3(0, 1, 0)), 1e-15);
        // The normal has no moment about the axis.
        EXPECT_NEAR(glm::dot(glm::cross(contact.point - cylinder.transform.position, contact.normal),
                             cylinder.get_axis()),
                    0, 1e-13);
      }
    }
  }
}

TEST(Cylinder, ParallelEdgesGiveTwoContacts) {
  const Shape cylinder = Shape::cylinder(0.5, 2);
  const glm::dvec3 normal(0.6, 0, 0.8);
  std::vector<Contact> results;
  for (const Shape& other : {Shape::cylinder(0.25, 2).translated(0.25 * normal),
                             Shape::capsule({0, -1, 0}, {0, 1, 0}, 0.25).translated(0.25 * normal),
                             Shape::box({2, 2, 2}).translated({1, 0, 1})}) {
    for (const double depth : {-0.01, 0.0, 0.01}) {
      contacts(cylinder, {}, other, {(0.5 - depth) * normal + glm::dvec3(0, 0.5, 0)}, results, 0.02);
      ASSERT_EQ(results.size(), 2);
      EXPECT_NEAR(std::abs(results[0].point.y - results[1].point.y), 1.5, 1e-9);
      for (const Contact& contact : results) {
        EXPECT_LT(glm::distance(contact.normal, normal), 1e-12);
        EXPECT_NEAR(contact.depth, depth, 1e-12);
      }
    }
  }
}

TEST(Cylinder, CapGivesFourStableRimPoints) {
  const Shape coin = Shape::cylinder(1, 0.1);
  Random random(7);
  std::vector<Contact> flat_results;
  std::vector<Contact> results;
  for (const Shape& base : {Shape::box({9, 0.1, 9}), coin, coin.translated({1e-4, 0, 1e-4}),
                            coin.translated({0.2, 0, 0.1}), Shape::cylinder(0.5, 0.1)}) {
    contacts(base, {}, coin, {{0, 0.099, 0}}, flat_results, 0.1);
    for (int trial = 0; trial < 60; ++trial) {
      SCOPED_TRACE(trial);
      const double tilt = random.log_uniform(1e-12, 0.02);
      const double heading = random.uniform(0, 7);
      const glm::dquat rotation = glm::angleAxis(tilt, glm::dvec3(std::cos(heading), 0, std::sin(heading)));
      contacts(base, {}, coin, {{0, 0.099, 0}, rotation}, results, 0.1);
      ASSERT_EQ(results.size(), 4);
      const auto is_unmoved = [&](const Contact& contact) {
        return std::ranges::any_of(flat_results, [&](const Contact& flat) {
          return glm::distance(flat.point, contact.point) < 0.03;
        });
      };
      EXPECT_GE(std::ranges::count_if(results, is_unmoved), tilt < 1e-5 ? 4 : 3) << tilt;
    }
  }
}

TEST(Cylinder, TiltedRimGivesLowestPoint) {
  std::vector<Contact> results;
  for (const double tilt : {0.1, 0.7, 0.9, 1.4}) {
    const Transform transform{{0, std::sin(tilt) + std::cos(tilt) - 0.01, 0}, make_z_rotation(tilt)};
    contacts(Shape::box({9, 2, 9}), {{0, -1, 0}}, Shape::cylinder(1, 2), transform, results);
    ASSERT_EQ(results.size(), 1);
    EXPECT_LT(glm::distance(results[0].point, transform({-1, -1, 0}) + glm::dvec3(0, 0.005, 0)), 1e-12);
  }
}

TEST(Cylinder, DegenerateSizes) {
  std::vector<Contact> results;
  const std::array shapes{Shape::cylinder(0, 0), Shape::cylinder(1, 0), Shape::cylinder(0, 1),
                          Shape::box({1, 0, 1})};
  for (const Shape& a : shapes) {
    for (const Shape& b : shapes) {
      for (const double angle : {0.0, 1.0}) {
        contacts(a, {}, b, {.rotation = make_z_rotation(angle)}, results);
        ASSERT_FALSE(results.empty());
        EXPECT_NEAR(glm::length(results[0].normal), 1, 1e-9);
        EXPECT_LE(glm::length(results[0].point), 1.01);
      }
    }
  }
}

TEST(Cylinder, ScalingBoundsAndErrors) {
  const Shape shape = Shape::cylinder(1, 2).translated({1, 0, 0}).scaled({-3, 4, 3});
  EXPECT_EQ(shape.kind(), Shape::Kind::cylinder);
  EXPECT_NEAR(shape.bounds().radius, 5, 1e-12);
  EXPECT_LT(glm::distance(closest_point(shape, {}, {9, 9, 0}).point, glm::dvec3(0, 4, 0)), 1e-12);
  EXPECT_ERROR(shape.scaled({1, 1, 2}),
               "factors must be equal in magnitude along x and z for a cylinder, got (1, 1, 2)");
  EXPECT_ERROR(Shape::cylinder(-1, 1), "radius must be in [0, inf), got -1");
  EXPECT_ERROR(Shape::cylinder(1, NAN), "length must be in [0, inf), got nan");
}

}  // namespace
}  // namespace orrery::test
