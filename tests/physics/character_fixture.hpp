// A world with a floor and one character, at each of several frame rates.
#pragma once

#include "physics/physics_fixture.hpp"

namespace orrery::test {

/// The parameter is the number of frames per second.
class CharacterFixture : public testing::TestWithParam<int> {
 protected:
  /// Adds the static box between the corners `min` and `max`.
  Body add_box(const glm::dvec3& min, const glm::dvec3& max,
               BodyOptions options = {.type = BodyType::fixed}) {
    options.position = (min + max) / 2.0;
    return world.add(Shape::box(max - min), options);
  }

  /// Adds a static ramp that rises along +x from the line x = `start_x` on the floor.
  void add_ramp(double start_x, double angle) {
    const glm::dquat rotation = glm::angleAxis(angle, z_axis);
    world.add(Shape::box({40, 1, 40}), {.type = BodyType::fixed,
                                        .position = start_x * x_axis + rotation * glm::dvec3(19, -0.5, 0),
                                        .rotation = rotation});
  }

  /// Runs frames for `seconds`, and calls `check()` after each.
  void walk(const glm::dvec3& velocity, double seconds, const std::function<void()>& check = [] {}) {
    for (long frame = 0; frame < std::lround(seconds * GetParam()); ++frame) {
      character.update(velocity, 1.0 / GetParam());
      world.advance(1.0 / GetParam());
      check();
    }
  }

  void expect_position(const glm::dvec3& expected, double tolerance = 0.005) const {
    const glm::dvec3 position = character.position();
    EXPECT_LT(glm::distance(position, expected), tolerance)
        << position.x << ", " << position.y << ", " << position.z;
  }

  World world;
  Body floor = add_box({-50, -1, -50}, {50, 0, 50});
  CharacterController character{world};
};

#define AT_EACH_FRAME_RATE(Suite)                             \
  using Suite = CharacterFixture; /* NOLINT(*-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(20, 60, 240), testing::PrintToStringParamName())

}  // namespace orrery::test
