// A body is deflected only by what it would really hit.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

TEST(Deflection, NoneFromLedgeThatIsMissed) {
  for_each_trial(60, [](Trial& trial) {
    const double size = trial.size;
    const double clearance = size * trial.random.log_uniform(1e-3, 0.5);
    const double speed = trial.index % 2 == 0 ? 0 : trial.draw_speed(0.1);
    const double height = size * trial.random.uniform(1.01, 10);
    const glm::dquat heading = glm::angleAxis(trial.random.uniform(0, 2 * pi), y_axis);
    trial.world.add(trial.draw_static_box(size * glm::dvec3(4, 1, 4)),
                    {.type = trial.index % 3 == 0 ? BodyType::kinematic : BodyType::fixed,
                     .position = heading * ((2.5 * size + clearance) * x_axis),
                     .rotation = heading});
    const Body body = trial.world.add(
        trial.draw_shape(), {.position = height * y_axis, .rotation = heading, .velocity = -speed * y_axis});
    int step_count = 0;
    for (; trial.get_position(body).y > -2 * size && step_count < 1000; ++step_count) trial.world.step();
    const double expected_speed = speed + gravity * step_count / 60;
    EXPECT_LT(glm::distance(trial.world.velocity(body), -expected_speed * y_axis), 1e-4 * expected_speed)
        << "clearance " << clearance / size << ", speed " << speed;
  });
}

TEST(Deflection, NoneFromHoleThatPegFits) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double clearance = size * trial.random.log_uniform(1e-3, 0.1);
    const Shape wall = trial.draw_static_box(size * glm::dvec3(1, 1, 3));
    std::vector<Collider::Part> walls;
    for (int side = 0; side < 4; ++side) {
      const glm::dquat rotation = glm::angleAxis(side * pi / 2, y_axis);
      walls.push_back({wall, {rotation * glm::dvec3(size + clearance, size / 2, 0), rotation}});
    }
    trial.world.add(Collider(walls), {.type = BodyType::fixed});
    trial.add_floor();
    const Body peg =
        trial.world.add(trial.draw_shape(), {.position = size * trial.random.uniform(1.51, 6) * y_axis});
    simulate_for(trial.world, 5 * trial.get_fall_time() + 0.2);
    EXPECT_LT(glm::distance(trial.get_position(peg), size / 2 * y_axis), 0.01 * size)
        << "clearance " << clearance / size;
  });
}

TEST(Deflection, NoneFromRoundHoleInMesh) {
  for_each_trial(8, [](Trial& trial) {
    const double radius = trial.size / 2;
    const double hole_radius = radius * (1 + trial.random.log_uniform(2e-3, 0.1));
    const auto side_count = static_cast<unsigned>(trial.random.uniform(6, 40));
    // The ring has a top and an inner wall. The peg is a prism with the same sides.
    std::vector<glm::vec3> ring;
    std::vector<glm::uvec3> triangles;
    std::vector<glm::vec3> prism;
    for (unsigned side = 0; side < side_count; ++side) {
      const glm::dvec3 radial = glm::angleAxis(2 * pi * side / side_count, y_axis) * x_axis;
      const glm::dvec3 height = trial.size * y_axis;
      ring.insert(ring.end(),
                  {hole_radius * radial, hole_radius * radial + height, 3 * radius * radial + height});
      prism.insert(prism.end(), {radius * radial, radius * radial + 2.0 * height});
      const unsigned next = 3 * ((side + 1) % side_count);
      for (const unsigned row : {0U, 1U}) {
        triangles.push_back(row + glm::uvec3(3 * side, 3 * side + 1, next));
        triangles.push_back(row + glm::uvec3(next, 3 * side + 1, next + 1));
      }
    }
    trial.world.add(Shape::mesh({ring, triangles}), {.type = BodyType::fixed});
    trial.add_floor();
    const Body peg =
        trial.world.add(Shape::hull(prism), {.position = trial.size * trial.random.uniform(1.1, 4) * y_axis});
    simulate_for(trial.world, 4 * trial.get_fall_time() + 0.2);
    EXPECT_LT(glm::length(trial.get_position(peg)), 0.01 * trial.size)
        << "clearance " << hole_radius / radius - 1 << ", sides " << side_count;
  });
}

/// Adds 24 flush tiles of `length` along the x axis, with their tops in the plane y = 0 of `pose`: separate
/// bodies, or the parts of one.
void add_tiles(Trial& trial, double length, const Transform& pose, float friction) {
  const Shape tile =
      trial.draw_static_box({length, trial.size * trial.random.log_uniform(0.05, 2), 4 * trial.size});
  const double top = raycast(tile, {}, {2 * trial.size * y_axis, -y_axis}).value_or(Hit()).point.y;
  std::vector<Collider::Part> parts;
  parts.reserve(24);
  for (int i = 0; i < 24; ++i) parts.push_back({tile, {{(i - 2) * length, -top, 0}}});
  BodyOptions options{
      .type = BodyType::fixed, .position = pose.position, .rotation = pose.rotation, .friction = friction};
  if (trial.index % 2 == 0) {
    trial.world.add(Collider(parts), options);
    return;
  }
  for (const Collider::Part& part : parts) {
    options.position = pose(part.at.position);
    trial.world.add(tile, options);
  }
}

/// Returns 1% of `speed`, plus the speed of a fall by 0.02% of the body's size.
double get_speed_tolerance(const Trial& trial, double speed) {
  return 0.01 * speed + 0.02 * std::sqrt(gravity * trial.size);
}

TEST(Deflection, NoneFromSeamsWhileSliding) {
  for_each_trial(60, [](Trial& trial) {
    const double size = trial.size;
    const double length = size * trial.random.log_uniform(0.4, 5);
    const Transform pose{size * trial.random.in_cube(),
                         glm::angleAxis(trial.random.uniform(0, 2 * pi), y_axis)};
    const double speed =
        std::min(trial.random.log_uniform(0.3, 30) * size / trial.get_fall_time(), 200 * length);
    add_tiles(trial, length, pose, 0);
    const glm::dvec3 velocity = pose.rotation * (speed * x_axis);
    const Body body =
        trial.world.add(trial.draw_shape(), {.position = pose({trial.random.uniform(0, length), size / 2, 0}),
                                             .rotation = pose.rotation,
                                             .velocity = velocity});
    for (int step = 0; step < std::min(trial.count_steps(15 * length / speed), 400); ++step) {
      trial.world.step();
      ASSERT_NEAR(trial.get_position(body).y - pose.position.y, size / 2, 0.01 * size) << "step " << step;
    }
    EXPECT_LT(glm::distance(trial.world.velocity(body), velocity), get_speed_tolerance(trial, speed))
        << "speed " << speed;
  });
}

TEST(Deflection, SeamsDoNotChangeStoppingDistance) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double length = size * trial.random.log_uniform(0.4, 5);
    const auto friction = static_cast<float>(trial.random.uniform(0.1, 0.5));
    const double distance = length * trial.random.uniform(5, 18);
    const double speed = std::sqrt(2 * friction * gravity * distance);
    add_tiles(trial, length, {}, friction);
    const Body box =
        trial.world.add(Shape::box(size * glm::dvec3(1, 0.5, 1)),
                        {.position = size / 4 * y_axis, .velocity = speed * x_axis, .friction = friction});
    simulate_for(trial.world, 2 * distance / speed + 0.2);
    EXPECT_LT(glm::distance(trial.get_position(box), {distance, size / 4, 0}), 0.02 * distance);
  });
}

TEST(Deflection, RollingContinuesOverSeams) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double length = size * trial.random.log_uniform(0.4, 5);
    const double speed =
        std::min(trial.random.log_uniform(0.3, 30) * size / trial.get_fall_time(), 200 * length);
    add_tiles(trial, length, {}, 0.5F);
    const Shape shape = trial.random.index(3) == 0
                            ? Shape::sphere(size / 2)
                            : Shape::cylinder(size / 2, size * trial.random.log_uniform(0.1, 3));
    const Body body = trial.world.add(shape, {.position = size / 2 * y_axis,
                                              .rotation = glm::angleAxis(pi / 2, x_axis),
                                              .velocity = speed * x_axis,
                                              .angular_velocity = -2 * speed / size * z_axis});
    for (int step = 0; step < std::min(trial.count_steps(15 * length / speed), 400); ++step)
      trial.world.step();
    EXPECT_LT(glm::distance(trial.world.velocity(body), speed * x_axis), get_speed_tolerance(trial, speed))
        << "speed " << speed;
    EXPECT_NEAR(trial.get_position(body).y, size / 2, 0.01 * size);
  });
}

// The counterpart of the tests above: a step that is really there stops a box.
TEST(Deflection, LowStepBlocksBox) {
  for_each_trial(20, [](Trial& trial) {
    const double size = trial.size;
    const double height = size * trial.random.uniform(0.02, 0.1);
    trial.add_floor(0);
    trial.world.add(trial.draw_static_box(glm::dvec3(3 * size)),
                    {.type = BodyType::fixed, .position = {3 * size, height - 1.5 * size, 0}});
    const double speed = 0.2 * size / trial.get_fall_time();
    const Body box = trial.world.add(Shape::box(glm::dvec3(size)),
                                     {.position = size / 2 * y_axis, .velocity = speed * x_axis});
    simulate_for(trial.world, 2 * size / speed);
    EXPECT_LT(trial.get_position(box).x, 1.01 * size);
  });
}

}  // namespace
}  // namespace orrery::test
