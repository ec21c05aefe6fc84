#include "bounds/point_sets.hpp"
#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/reference_sphere.hpp"

#include <orrery/bounds.hpp>

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(FitMethods);

constexpr std::array methods{FitMethod::exact, FitMethod::bubble, FitMethod::ritter, FitMethod::box};

TEST_P(FitMethods, EncloseAtAnyScaleAndOffset) {
  Random random(1);
  for (const PointDistribution& distribution : get_distributions()) {
    for (const double scale : {1e-30, 1e-4, 1.0, 1e30}) {
      const glm::dvec3 offset = random.index(2) == 0 ? glm::dvec3(0) : 6.4e6 * scale * random.direction();
      const std::size_t count = 1 + random.index(300);
      const auto float_points = make_points<float>(distribution, random, count, scale, offset);
      const auto double_points =
          make_points<double>(distribution, random, count, scale * scale, offset * scale);
      for (const FitMethod method : methods) {
        SCOPED_TRACE(testing::Message()
                     << distribution.name << ' ' << scale << ' ' << static_cast<int>(method));
        EXPECT_TRUE(encloses(enclosing_sphere(float_points, method), float_points));
        const DSphere sphere = enclosing_sphere(double_points, method);
        EXPECT_TRUE(encloses(sphere, double_points));
        EXPECT_LE(sphere.radius, 2 * compute_allowed_radius(sphere, compute_minimal_radius(double_points)));
      }
    }
  }
}

TEST_P(FitMethods, EmptyAndSinglePointInput) {
  for (const FitMethod method : methods) {
    EXPECT_TRUE(enclosing_sphere(std::vector<glm::vec3>(), method).empty());
    EXPECT_TRUE(enclosing_sphere(std::vector<glm::dvec3>(), method).empty());
    EXPECT_EQ(enclosing_sphere(std::vector<glm::vec3>(2000, {1, 2, 3}), method), (Sphere{{1, 2, 3}, 0}));
  }
}

TEST_P(FitMethods, ReportNonFinitePointIndex) {
  Random random(2);
  for (const std::size_t count : {1, 7, 64, 1500}) {
    for (const float non_finite : {NAN, -NAN, INFINITY, -INFINITY}) {
      for (const std::size_t index : {std::size_t{0}, random.index(count), count - 1}) {
        auto points = make_points<float>(get_distributions()[0], random, count);
        points[index][static_cast<int>(random.index(3))] = non_finite;
        const std::string message = "point " + std::to_string(index) + " must be finite, got (";
        for (const FitMethod method : methods) {
          EXPECT_ERROR(enclosing_sphere(points, method), message);
          EXPECT_ERROR(enclosing_sphere(std::vector<glm::dvec3>(points.begin(), points.end()), method),
                       message);
        }
      }
    }
  }
  const std::vector<glm::vec3> points{{0, 0, 0}, {1, 0, 0}, {NAN, 0, 0}};
  EXPECT_ERROR(enclosing_sphere(PointView(points).indexed(std::vector<std::uint32_t>{2, 0})),
               "point 2 must be finite, got (nan, 0, 0)");
}

/// A scalar reference for Ritter's second pass: grows `sphere` to enclose each of `points` in turn.
DSphere grow_ritter_reference(DSphere sphere, const std::vector<glm::dvec3>& points) {
  for (const glm::dvec3& point : points) {
    const double distance = glm::distance(point, sphere.center);
    if (distance <= sphere.radius) continue;
    const double radius = (sphere.radius + distance) / 2;
    sphere = {(radius * sphere.center + (distance - radius) * point) / distance, radius};
  }
  return sphere;
}

/// A scalar reference for Tian's bouncing bubble, as published.
DSphere fit_bubble_reference(const std::vector<glm::dvec3>& points) {
  DSphere sphere{points[0], 1e-9};
  for (int pass = 0; pass < 2; ++pass) {
    for (const glm::dvec3& point : points) {
      const double alpha = glm::distance(point, sphere.center) / sphere.radius;
      if (alpha <= 1) continue;
      sphere = {((1 + 1 / (alpha * alpha)) * sphere.center + (1 - 1 / (alpha * alpha)) * point) / 2.0,
                sphere.radius * (alpha + 1 / alpha) / 2};
    }
  }
  return grow_ritter_reference(sphere, points);
}

TEST_P(FitMethods, MatchScalarReferences) {
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    const auto float_points = make_points<float>(get_distributions()[0], random, 2 + random.index(2000));
    const std::vector<glm::dvec3> points(float_points.begin(), float_points.end());
    DSphere ritter;
    DSphere box;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [min_point, max_point] =
          std::ranges::minmax(points, {}, [&](const glm::dvec3& point) { return point[axis]; });
      if (glm::distance(min_point, max_point) / 2 > ritter.radius)
        ritter = {(min_point + max_point) / 2.0, glm::distance(min_point, max_point) / 2};
      box.center[axis] = (min_point[axis] + max_point[axis]) / 2;
    }
    box.radius = static_cast<double>(find_farthest_point(box.center, points).second);

    for (const auto& [method, expected] : {std::pair{FitMethod::bubble, fit_bubble_reference(points)},
                                           {FitMethod::ritter, grow_ritter_reference(ritter, points)},
                                           {FitMethod::box, box}}) {
      const Sphere sphere = enclosing_sphere(float_points, method);
      EXPECT_NEAR(sphere.radius, expected.radius, 1e-5);
      EXPECT_LT(glm::distance(glm::dvec3(sphere.center), expected.center), 1e-5);
    }
  }
}

}  // namespace
}  // namespace orrery::test
