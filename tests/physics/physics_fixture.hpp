// The fixture, constants and helpers that the physics tests share.
#pragma once

#include "support/errors.hpp"
#include "support/physics_scenes.hpp"

#include <numbers>

namespace orrery::test {

using std::numbers::pi;
/// The magnitude of the default gravity, in m/s^2.
inline constexpr double gravity = 9.81;
inline constexpr glm::dvec3 x_axis(1, 0, 0);
inline constexpr glm::dvec3 y_axis(0, 1, 0);
inline constexpr glm::dvec3 z_axis(0, 0, 1);

/// Steps `world` for `seconds`, rounded to the nearest number of steps.
inline void simulate_for(World& world, double seconds) {
  const auto step_count = std::lround(seconds / world.settings().step);
  for (int step = 0; step < step_count; ++step) world.step();
}

/// Returns a flat, square triangle mesh in the plane y = 0, 40 m wide, with `cell_count` cells along each
/// side.
inline Shape make_flat_mesh(std::uint32_t cell_count) {
  return make_shape(make_heightfield(cell_count, 40, [](double /*x*/, double /*z*/) { return 0; }));
}

/// Provides an empty world with sleeping disabled, and two colliders that are 1 m wide.
class PhysicsFixture : public testing::Test {
 protected:
  /// Adds a static 200 x 1 x 200 m box whose top face contains the origin. The type and the position in
  /// `options` are ignored.
  Body add_floor(BodyOptions options = {}) {
    options.type = BodyType::fixed;
    options.position = options.rotation * glm::dvec3(0, -0.5, 0);
    return world.add(Shape::box({200, 1, 200}), options);
  }

  [[nodiscard]] glm::dvec3 get_position(Body body) const { return world.pose(body).position; }

  World world{{.sleep_speed = 0}};
  const Collider sphere{Shape::sphere(0.5)};
  const Collider cube{Shape::box({1, 1, 1})};
};

}  // namespace orrery::test
