#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/reference_geometry.hpp"

#include <orrery/assets.hpp>

namespace orrery::test {
namespace {

TEST(Generate, PrimitivesAreClosedAndWithinRounding) {
  Random random(1);
  const auto expect_approximates = [&](const Mesh& mesh, const auto& sample_surface) {
    const std::vector<Triangle> triangles = extract_triangles(mesh);
    EXPECT_NEAR(sum_winding_number({0.1, 0.2, 0.3}, triangles), 1, 1e-9);
    for (int i = 0; i < 300; ++i) {
      const glm::dvec3 point = sample_surface(random.direction());
      double min_distance = INFINITY;
      for (const Triangle& triangle : triangles)
        min_distance = std::min(min_distance, compute_point_triangle_distance(point, triangle));
      ASSERT_LE(min_distance, mesh.rounding + 1e-12);
    }
  };
  expect_approximates(make_box({1.1, 2, 3}), [](const glm::dvec3& direction) {
    return glm::clamp(9.0 * direction, {-0.55, -1, -1.5}, {0.55, 1, 1.5});
  });
  for (const std::uint32_t sides : {4, 7, 32}) {
    expect_approximates(make_ball(2, sides), [](const glm::dvec3& direction) { return 2.0 * direction; });
    expect_approximates(make_capsule(2, 6, sides), [](const glm::dvec3& direction) {
      return 2.0 * direction + glm::dvec3(0, std::copysign(3, direction.y), 0);
    });
    expect_approximates(make_cylinder(2, 6, sides), [](const glm::dvec3& direction) {
      return 2.0 * glm::normalize(direction * glm::dvec3(1, 0, 1)) + glm::dvec3(0, 3 * direction.y, 0);
    });
  }
  EXPECT_ERROR(make_ball(-1), "radius must be in [0, inf), got -1");
  EXPECT_ERROR(make_cylinder(1, 1, 3), "sides must be in [4, 4096], got 3");
}

}  // namespace
}  // namespace orrery::test
