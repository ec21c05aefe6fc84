// Impacts are symmetric, keep their restitution, and pass along a row.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

TEST(Impact, LevelBodyBouncesStraightUp) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double height = size * trial.random.log_uniform(1, 30);
    const auto restitution = static_cast<float>(trial.index % 4 == 0 ? 0 : trial.random.uniform(0.1, 0.8));
    trial.world.add(trial.draw_static_box(size * glm::dvec3(50, 1, 50)),
                    {.type = BodyType::fixed, .position = -size / 2 * y_axis});
    const Body body =
        trial.world.add(trial.draw_shape(), {.position = (height + size / 2) * y_axis,
                                             .rotation = glm::angleAxis(trial.random.uniform(0, pi), y_axis),
                                             .restitution = restitution});
    simulate_for(trial.world, std::sqrt(2 * height / gravity) * (1 + restitution) / (1 - restitution) + 0.2);
    EXPECT_LT(glm::distance(trial.get_position(body), size / 2 * y_axis), 0.01 * size)
        << "restitution " << restitution;
  });
}

TEST(Impact, BounceKeepsRestitutionSquaredOfEnergy) {
  for_each_trial(30, [](Trial& trial) {
    const double size = trial.size;
    const double height = size * trial.random.log_uniform(2, 100);
    const auto restitution = static_cast<float>(trial.random.uniform(0.5, 1));
    trial.add_floor();
    const Body body = trial.world.add(trial.draw_shape(),
                                      {.position = (height + size / 2) * y_axis, .restitution = restitution});
    const int step_count = trial.count_steps(std::sqrt(2 * height / gravity) + 1e-3);
    for (int step = 0; step < step_count; ++step) trial.world.step();
    const double speed = trial.world.velocity(body).y;
    EXPECT_NEAR(trial.get_position(body).y - size / 2 + speed * speed / (2 * gravity),
                restitution * restitution * height, 0.01 * height);
  });
}

TEST(Impact, BilliardShotAtAnySpeedAndAngle) {
  for_each_trial(60, [](Trial& trial) {
    const double size = trial.size;
    const double speed = trial.index % 2 == 0 ? std::min(0.3 * size, 0.05) : trial.draw_speed(0.05);
    const double mass = trial.index % 3 == 0 ? 1 : trial.draw_mass_ratio();
    const auto restitution = static_cast<float>(trial.random.uniform(0.3, 1));
    const double cut_angle = trial.random.uniform(0, 1);
    const glm::dvec3 normal(std::cos(cut_angle), 0, std::sin(cut_angle));
    trial.world.add(Shape::box({1000, size, 1000}),
                    {.type = BodyType::fixed, .position = -size * y_axis, .friction = 0});
    const Collider ball(Shape::sphere(size / 2));
    const Body target = trial.world.add(ball, {.position = size * normal, .mass = mass, .friction = 0});
    trial.world.add(ball, {.position = -speed * trial.random.uniform(0, 0.2) * x_axis,
                           .velocity = speed * x_axis,
                           .mass = 1,
                           .friction = 0,
                           .restitution = restitution});
    simulate_for(trial.world, 0.25);
    const glm::dvec3 expected = (1 + restitution) / (1 + mass) * speed * normal.x * normal;
    EXPECT_LT(glm::distance(trial.world.velocity(target) * glm::dvec3(1, 0, 1), expected),
              0.02 * glm::length(expected))
        << "speed " << speed << ", mass " << mass;
  });
}

TEST(Impact, PassesAlongRow) {
  for_each_trial(400, [](Trial& trial) {
    const double size = trial.size;
    const double speed = trial.draw_speed(size);
    const int row_count = 2 + static_cast<int>(trial.random.index(30));
    const int moving_count = 1 + static_cast<int>(trial.random.index(2));
    const double pitch = size * (trial.index % 2 == 0 ? 1 : 1 + trial.random.log_uniform(1e-4, 0.02));
    const glm::dquat rotation = trial.random.rotation();
    const glm::dvec3 direction = rotation * y_axis;
    const Collider collider(trial.index % 4 == 2 ? Shape::box(glm::dvec3(size)) : Shape::sphere(size / 2));
    trial.world.set_gravity({});
    std::vector<Body> bodies;
    for (int i = -moving_count; i < row_count; ++i) {
      bodies.push_back(
          trial.world.add(collider, {.position = (i * pitch - (i < 0 ? size / 3 : 0)) * direction,
                                     .rotation = rotation,
                                     .velocity = (i < 0 ? speed : 0) * direction,
                                     .friction = 0,
                                     .restitution = 1}));
    }
    for (int step = 0; step < trial.count_steps(2 * size / speed); ++step) trial.world.step();
    for (int i = 0; i < std::ssize(bodies); ++i) {
      ASSERT_LT(glm::distance(trial.world.velocity(bodies[i]), (i < row_count ? 0 : speed) * direction),
                0.02 * speed)
          << "body " << i << " of " << bodies.size() << ", speed " << speed << ", pitch " << pitch / size;
    }
  });
}

TEST(Impact, TumblingBodyNeverGainsEnergy) {
  for_each_trial(20, [](Trial& trial) {
    const double size = trial.size;
    trial.add_floor();
    const Collider box(
        Shape::box(size * glm::dvec3(1, trial.random.log_uniform(1, 5), trial.random.log_uniform(1, 5))));
    const Body body =
        trial.world.add(box, {.position = 6 * size * y_axis,
                              .rotation = trial.random.rotation(),
                              .angular_velocity = trial.random.in_sphere() / trial.get_fall_time(),
                              .restitution = 1});
    const double initial_energy = compute_energy(trial.world, body);
    for (int step = 0; step < std::min(trial.count_steps(30 * trial.get_fall_time()), 2000); ++step) {
      trial.world.step();
      ASSERT_LT(compute_energy(trial.world, body), 1.01 * initial_energy) << "step " << step;
    }
  });
}

}  // namespace
}  // namespace orrery::test
