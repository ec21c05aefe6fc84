// Joints and stacks hold under load, and swings keep their energy.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

using JointType = JointOptions::Type;

TEST(Load, ChainWithHeavyEndKeepsItsLength) {
  for_each_trial(12, [](Trial& trial) {
    const double size = trial.size;
    const int link_count = 3 + static_cast<int>(trial.random.index(18));
    const double mass_ratio = trial.draw_mass_ratio();
    const JointType type =
        std::array{JointType::ball, JointType::hinge, JointType::distance}[trial.index % 3];
    const Collider link(Shape::capsule(-0.375 * size * x_axis, 0.375 * size * x_axis, size / 8));
    std::vector<Body> bodies{Body()};
    for (int i = 0; i <= link_count; ++i) {
      const glm::dvec3 center = (i + 0.5) * size * x_axis;
      const bool is_end = i == link_count;
      bodies.push_back(
          trial.world.add(is_end ? Shape::sphere(size / 2) : link,
                          {.position = center, .mass = is_end ? mass_ratio : 1, .filter = {.mask = 0}}));
      const double anchor_x = type == JointType::distance ? std::max(i - 0.5, 0.0) : i;
      trial.world.join(
          bodies[i], bodies[i + 1],
          {.type = type, .anchor = anchor_x * size * x_axis, .other_anchor = center, .axis = z_axis});
    }
    const double length = (link_count + 0.5) * size;
    double min_height = 0;
    for (int step = 0; step < std::min(trial.count_steps(7 * std::sqrt(length / gravity)), 2000) + 10;
         ++step) {
      trial.world.step();
      const glm::dvec3 end = trial.get_position(bodies.back());
      min_height = std::min(min_height, end.y);
      ASSERT_LT(glm::length(end), 1.01 * length) << "mass ratio " << mass_ratio << ", step " << step;
      for (int i = 1; i <= link_count && type != JointType::distance; ++i) {
        ASSERT_LT(glm::distance(trial.world.pose(bodies[i])(size / 2 * x_axis),
                                trial.world.pose(bodies[i + 1])(-size / 2 * x_axis)),
                  0.01 * size)
            << "mass ratio " << mass_ratio << ", step " << step;
      }
    }
    EXPECT_LT(min_height, -0.8 * length);
  });
}

TEST(Load, WeldedCantileverStaysStraight) {
  for_each_trial(12, [](Trial& trial) {
    const double size = trial.size;
    const int count = 2 + static_cast<int>(trial.random.index(14));
    const double mass_ratio = trial.index % 2 == 0 ? 1 : trial.draw_mass_ratio();
    const Collider segment(Shape::box(size * glm::dvec3(2.5, 1, 1)));
    Body previous;
    for (int i = 0; i < count; ++i) {
      const Body body = trial.world.add(
          segment, {.position = (i + 0.5) * 2.5 * size * x_axis, .mass = i + 1 == count ? mass_ratio : 1});
      trial.world.join(std::exchange(previous, body), body,
                       {.type = JointType::fixed, .anchor = i * 2.5 * size * x_axis});
    }
    for (int step = 0; step < 40; ++step) {
      trial.world.step();
      ASSERT_LT(std::abs(trial.get_position(previous).y), 0.01 * count * 2.5 * size)
          << count << " segments, mass ratio " << mass_ratio << ", step " << step;
    }
  });
}

TEST(Load, PendulumKeepsItsEnergyForAMinute) {
  for_each_trial(9, [](Trial& trial) {
    const double length = std::min(trial.size * trial.random.log_uniform(1, 30), max_size);
    const double angle = trial.random.uniform(0.1, 1.5);
    const JointType type =
        std::array{JointType::ball, JointType::hinge, JointType::distance}[trial.index % 3];
    const glm::dvec3 position = length * glm::dvec3(std::sin(angle), -std::cos(angle), 0);
    const Body bob = trial.world.add(
        trial.random.index(2) == 0 ? trial.draw_shape() : Shape::box(trial.size * glm::dvec3(1, 0.3, 0.6)),
        {.position = position, .rotation = trial.random.rotation(), .mass = 1});
    trial.world.join({}, bob, {.type = type, .other_anchor = position, .axis = z_axis});
    const double initial_energy = compute_energy(trial.world, bob);
    simulate_for(trial.world, 60);
    EXPECT_NEAR(compute_energy(trial.world, bob), initial_energy, 0.07 * gravity * (length + position.y))
        << "length " << length << ", angle " << angle;
  });
}

TEST(Load, TetheredBodyKeepsItsEnergyForAMinute) {
  for_each_trial(9, [](Trial& trial) {
    const double length = std::min(trial.size * trial.random.log_uniform(1, 30), max_size);
    const double angular_speed = std::min(trial.random.log_uniform(1, 100), max_speed / length);
    const JointType type =
        std::array{JointType::ball, JointType::hinge, JointType::distance}[trial.index % 3];
    trial.world.set_gravity({});
    const Body body = trial.world.add(Shape::box(trial.size * glm::dvec3(1, 0.3, 0.6)),
                                      {.position = length * x_axis,
                                       .rotation = trial.random.rotation(),
                                       .velocity = angular_speed * length * y_axis,
                                       .angular_velocity = angular_speed * z_axis,
                                       .mass = 1});
    trial.world.join({}, body, {.type = type, .other_anchor = length * x_axis, .axis = z_axis});
    const double initial_energy = compute_energy(trial.world, body);
    simulate_for(trial.world, 60);
    EXPECT_NEAR(compute_energy(trial.world, body) / initial_energy, 1, 0.07)
        << "angular speed " << angular_speed;
    EXPECT_NEAR(glm::length(trial.get_position(body)), length, 0.01 * length);
  });
}

TEST(Load, MotorStopsAtHingeLimitOfAnySize) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double sign = trial.index % 2 == 0 ? 1 : -1;
    const double limit =
        trial.index % 3 == 0 ? trial.random.uniform(3.1, 3.2) : trial.random.uniform(0.1, 20);
    const double speed = std::min(trial.random.log_uniform(5, 200), max_speed / (10 * size));
    trial.world.set_gravity({});
    const Body arm =
        trial.world.add(Shape::box(size * glm::dvec3(10, 1, 1)), {.position = 5 * size * x_axis, .mass = 1});
    const Joint hinge =
        trial.world.join({}, arm,
                         {.type = JointType::hinge,
                          .limits = sign > 0 ? glm::dvec2(0, limit) : glm::dvec2(-limit, 0),
                          .motor = {sign * speed, size * size * trial.random.log_uniform(1e4, 1e9)}});
    for (int step = 0; step < trial.count_steps(limit / speed + 0.5); ++step) {
      trial.world.step();
      ASSERT_LT(sign * trial.world.joint_position(hinge), limit + 0.01)
          << "speed " << speed << ", step " << step;
    }
    EXPECT_LT(
        glm::distance(trial.get_position(arm), glm::angleAxis(sign * limit, y_axis) * (5 * size * x_axis)),
        0.05 * size);
  });
}

TEST(Load, StackStandsAndSleeps) {
  for_each_trial(16, [](Trial& trial) {
    const double size = trial.size;
    const int count = 2 + static_cast<int>(std::min<double>(
                              trial.random.uniform(0, trial.index % 4 == 0 ? 38 : 12), max_size / size));
    const double width = std::min(size * trial.random.log_uniform(1, 12), max_size);
    const Collider block(trial.random.index(3) == 0 ? Shape::cylinder(width / 2, size)
                                                    : Shape::box({width, size, width}));
    trial.add_floor();
    Body top;
    glm::dvec3 position;
    for (int i = 0; i < count; ++i) {
      position = 0.02 * width * glm::dvec3(1, 0, 1) * trial.random.in_cube() + (i + 0.5) * size * y_axis;
      top = trial.world.add(
          block, {.position = position, .rotation = glm::angleAxis(trial.random.uniform(0, 0.3), y_axis)});
    }
    simulate_for(trial.world, 30);
    EXPECT_LT(glm::distance(trial.get_position(top), position), 0.01 * count * size)
        << count << " of width " << width;
    EXPECT_EQ(trial.world.awake_count(), 0) << count << " of width " << width;
  });
}

TEST(Load, HeavyBodyDoesNotPressLightOneIntoFloor) {
  for_each_trial(24, [](Trial& trial) {
    const double size = trial.size;
    const double mass_ratio = trial.draw_mass_ratio();
    const double thickness = std::max(size * trial.random.log_uniform(0.02, 1), min_size);
    const double drop_height = trial.index % 2 == 0 ? 0 : size * trial.random.log_uniform(0.1, 20);
    trial.add_floor();
    const Body light = trial.world.add(Shape::box({1.5 * size, thickness, 1.5 * size}),
                                       {.position = thickness / 2 * y_axis, .mass = 1});
    const glm::dvec3 rest_position(0.1 * size, thickness + size / 2, 0);
    const Body heavy = trial.world.add(
        trial.draw_shape(), {.position = rest_position + drop_height * y_axis, .mass = mass_ratio});
    const int landing_step = trial.count_steps(std::sqrt(2 * drop_height / gravity));
    for (int step = 0; step < landing_step + 60; ++step) {
      trial.world.step();
      ASSERT_NEAR(trial.get_position(light).y, thickness / 2, 0.03 * thickness)
          << "ratio " << mass_ratio << ", step " << step;
      if (step < landing_step) continue;
      ASSERT_NEAR(trial.get_position(heavy).y, rest_position.y, 0.05 * thickness)
          << "ratio " << mass_ratio << ", step " << step - landing_step;
    }
  });
}

}  // namespace
}  // namespace orrery::test
