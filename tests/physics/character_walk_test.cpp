// A random walk through a cluttered level, checked with the collision layer's exact queries.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

/// Returns a closed room of 16 m as a mesh without thickness, with a bumpy floor and randomly tilted clutter.
std::vector<Collider::Part> make_level(Random& random) {
  std::vector<Collider::Part> parts;
  const Mesh room = make_box({16, 8, 16});
  parts.push_back({Shape::mesh({room.positions, room.triangles}, Interior::hollow), {3.0 * y_axis}});
  parts.push_back({make_shape(make_heightfield(
                       24, 17, [](double x, double z) { return 0.3 * std::sin(x) * std::sin(1.3 * z); })),
                   {}});
  const Mesh cube = make_box({1, 1, 1});
  for (int index = 0; index < 40; ++index) {
    const glm::dvec3 size(random.log_uniform(0.05, 3), random.log_uniform(0.05, 1.5), random.uniform(0.3, 3));
    const std::array shapes{Shape::box(size), Shape::mesh({cube.positions, cube.triangles}).scaled(size),
                            Shape::cylinder(size.x / 2, size.z),
                            make_shape(make_random_hull(random)).scaled(size)};
    const glm::dvec3 position = glm::dvec3(7, 0.8, 7) * random.in_cube() + 0.6 * y_axis;
    if (std::hypot(position.x, position.z) > 2.5)
      parts.push_back(
          {shapes[index % 4],
           {position, index % 3 == 0 ? glm::angleAxis(random.uniform(0, pi), y_axis) : random.rotation()}});
  }
  return parts;
}

TEST(CharacterWalk, NeverPenetratesLeavesOrSticks) {
  for_each_trial(4, [](Trial& trial) {
    Random& random = trial.random;
    const std::vector<Collider::Part> parts = make_level(random);
    trial.world.add(Collider(parts), {.type = BodyType::fixed});
    CharacterController character(trial.world, {.position = y_axis});
    const std::array capsules{Shape::capsule(0.3 * y_axis, 1.5 * y_axis, 0.3),
                              Shape::capsule(0.3 * y_axis, 0.9 * y_axis, 0.3)};
    // Each period has 20 walks in random directions. A character that is not stuck gets somewhere in one.
    for (int period = 0; period < 50; ++period) {
      const glm::dvec3 period_start = character.position();
      double max_distance = 0;
      for (int leg = 0; leg < 20; ++leg) {
        const glm::dvec3 velocity =
            glm::angleAxis(random.uniform(0, 2 * pi), y_axis) * x_axis * random.log_uniform(1, 20);
        const double seconds = 1.0 / std::array{20, 60, 240}[random.index(3)];
        character.set_crouching(random.index(4) == 0);
        if (random.index(3) == 0) character.jump(random.uniform(2, 7));
        for (int frame = 0; frame < 25; ++frame) {
          character.update(velocity, seconds);
          trial.world.advance(seconds);
          max_distance = std::max(max_distance, glm::distance(character.position(), period_start));
        }
        const glm::dvec3 position = character.position();
        ASSERT_LT(std::max(std::abs(position.x), std::abs(position.z)), 7.7) << period;
        ASSERT_GT(position.y, 0.3 * std::sin(position.x) * std::sin(1.3 * position.z) - 0.05) << period;
        const Transform shrunk{.position = position + 1e-4 * y_axis, .scale = 0.9999};
        for (const Collider::Part& part : parts)
          ASSERT_FALSE(intersects(part.shape, part.at, capsules[character.is_crouching() ? 1 : 0], shrunk))
              << period;
      }
      ASSERT_GT(max_distance, 0.5) << period;
    }
  });
}

}  // namespace
}  // namespace orrery::test
