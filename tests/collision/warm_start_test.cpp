// GJK gives the same distance from the simplex of an earlier query as from a cold start.
#include "collision/shape/shape_data.hpp"
#include "support/random.hpp"

#include <gtest/gtest.h>

namespace orrery::test {
namespace {

using namespace detail::collision;

TEST(WarmStart, MatchesColdStart) {
  Random random(1);
  const auto make_hull = [&](std::size_t vertex_count) {
    std::vector<glm::vec3> points(vertex_count);
    for (glm::vec3& point : points) point = random.direction();
    return Shape::hull(points);
  };
  const std::array shapes{make_hull(12), make_hull(400), Shape::box({1, 2, 0.1}), Shape::cylinder(0.5, 1),
                          Shape::capsule({0, 0, 0}, {1, 0, 0}, 0.1)};
  const auto get_convex = [](const Shape& shape, const Transform& transform) {
    const TransformedShape transformed(shape, transform);
    return transformed.data->convex.transformed(transformed.to_world);
  };
  for (std::size_t trial = 0; trial < 100; ++trial) {
    const Convex a = get_convex(shapes[trial % 5], {});
    Transform pose{2.0 * random.direction(), random.rotation()};
    CoreDistance previous;
    for (int step = 0; step < 20; ++step) {
      const double motion = random.log_uniform(1e-4, 1);
      pose = {pose.position + motion * random.in_cube(),
              glm::angleAxis(motion, random.direction()) * pose.rotation};
      const Convex b = get_convex(shapes[trial / 5 % 5], pose);
      previous = update_core_distance(a, b, previous);
      ASSERT_NEAR(previous.distance, compute_core_distance(a, b).distance, 1e-9)
          << trial << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace orrery::test
