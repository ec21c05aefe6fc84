#include "proxies/distant_boxes.hpp"
#include "robot/urdf_fixture.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/random.hpp"

#include <orrery/proxies.hpp>

namespace orrery::test {
namespace {

/// Returns the distance from `point` to the union of `hulls`, by brute force.
double compute_distance_to_hulls(const std::vector<ConvexHull>& hulls, const glm::dvec3& point) {
  double min_distance = INFINITY;
  for (const auto& [vertices, indices] : hulls) {
    const std::vector<Triangle> triangles = extract_triangles(Mesh{vertices, indices});
    if (sum_winding_number(point, triangles) > 0.5) return 0;
    for (const Triangle& triangle : triangles)
      min_distance = std::min(min_distance, compute_point_triangle_distance(point, triangle));
  }
  return min_distance;
}

/// Returns a plus sign of two 3 x 1 x 1 boxes, along x and z, which overlap and have coplanar faces.
Model make_cross() { return {{make_box({3, 1, 1}), make_box({1, 1, 3})}, {{0}, {1}}, {"cross"}, {}}; }

using RobotHulls = UrdfFixture;

TEST(ModelHulls, CoverDistantModelInDoublePrecision) {
  const Model model = make_distant_boxes();
  const HullModel result = decompose_convex(model);
  EXPECT_LT(result.overshoot.value_or(INFINITY), 1e-3);
  for (const Instance& instance : model.instances) {
    for (const glm::vec3& position : model.meshes[0].positions) {
      const glm::dvec3 vertex = instance.transform * glm::dvec4(position, 1);
      EXPECT_LT(compute_distance_to_hulls(result.groups.at(0).hulls, vertex - result.origin), 1e-15);
    }
  }
}

TEST(ModelHulls, RejectsInvalidArguments) {
  EXPECT_ERROR(decompose_convex(Model{{Mesh{{{1, 2, 3}}, {}}}, {{}}, {"point"}, {}}), "must have triangles");
  EXPECT_ERROR(decompose_convex(make_distant_boxes(), {}, {.rounding = -1e-12}),
               "DecompositionOptions::rounding");
}

TEST(ModelHulls, CollisionShapeIsUnionOfHulls) {
  const Model model = make_cross();
  const std::vector<ConvexHull> hulls = decompose_convex(model).groups.at(0).hulls;
  const Shape shape = collision_shape(model, Precision::hulls);
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const glm::dvec3 point = glm::dvec3(2, 1, 2) * random.in_cube();
    EXPECT_NEAR(distance(shape, {}, Shape::sphere(0), {.position = point}).distance,
                compute_distance_to_hulls(hulls, point), 1e-5);
  }
}

TEST(ModelHulls, CollisionShapeHasNoContactsAtSeams) {
  const Shape shape = collision_shape(make_cross(), Precision::hulls);
  std::vector<Contact> results;
  for (const Shape& body : {Shape::box({0.4, 0.4, 0.4}), Shape::sphere(0.2)}) {
    for (int step = -10; step <= 10; ++step) {
      for (const glm::dvec3& direction : {glm::dvec3(0.1, 0, 0), glm::dvec3(0, 0, 0.1)}) {
        contacts(shape, {}, body, {.position = glm::dvec3(0, 0.69, 0) + 1.0 * step * direction}, results);
        ASSERT_FALSE(results.empty());
        const Contact deepest = std::ranges::max(results, {}, &Contact::depth);
        EXPECT_NEAR(deepest.depth, 0.01, 1e-4);
        EXPECT_NEAR(deepest.normal.y, 1, 1e-4);
      }
    }
  }
}

TEST_F(RobotHulls, CoverExactPrimitives) {
  const HullModel result = decompose_convex(parse_urdf(arm_urdf), {.count = 2});
  ASSERT_EQ(result.groups.size(), 2);
  for (const HullModel::Group& group : result.groups) EXPECT_LE(group.hulls.size(), 2);
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const glm::dvec3 direction = random.direction();
    const glm::dvec2 rim = 0.05 * glm::normalize(glm::dvec2(direction));
    EXPECT_LT(compute_distance_to_hulls(result.groups[0].hulls,
                                        {rim.x, std::copysign(0.2, direction.z), 0.1 + rim.y}),
              1e-12);
    EXPECT_LT(compute_distance_to_hulls(result.groups[1].hulls, glm::dvec3(1e-5, 0, 0.3) + 0.02 * direction),
              1e-12);
  }
}

TEST_F(RobotHulls, ProgressIsMonotonicAndCancels) {
  const Robot robot = parse_urdf(arm_urdf);
  std::vector<double> fractions;
  const auto record_fraction = [&](double fraction) {
    fractions.push_back(fraction);
    return true;
  };
  static_cast<void>(decompose_convex(robot, {.count = 1}, {.progress = record_fraction}));
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
  EXPECT_THROW(static_cast<void>(decompose_convex(robot, {}, {.progress = [](double) { return false; }})),
               Cancelled);
  EXPECT_ERROR(decompose_convex(robot, {.count = 1, .overshoot = 1}), "link no: ");
  EXPECT_ERROR(decompose_convex(parse_urdf(make_single_link_urdf(""))), "--visual");
}

}  // namespace
}  // namespace orrery::test
