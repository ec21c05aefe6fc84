// Sleeping and waking of islands.
#include "physics/property_fixture.hpp"

#include <functional>

namespace orrery::test {
namespace {

using Sleep = PhysicsFixture;

TEST_F(Sleep, StackWakesWhenSupportIsLost) {
  struct TestCase {
    const char* name;
    BodyType support_type;
    std::function<void(Body)> withdraw_support;
  };
  const std::array<TestCase, 5> test_cases{{
      {"remove static", BodyType::fixed, [&](Body support) { world.remove(support); }},
      {"remove dynamic", BodyType::dynamic, [&](Body support) { world.remove(support); }},
      {"set_pose", BodyType::fixed, [&](Body support) { world.set_pose(support, {{9, 0.5, 0}}); }},
      {"set_velocity", BodyType::kinematic,
       [&](Body support) { world.set_velocity(support, -0.7 * y_axis); }},
      {"set_filter", BodyType::fixed, [&](Body support) { world.set_filter(support, {.layers = 0}); }},
  }};
  for (const auto& [name, support_type, withdraw_support] : test_cases) {
    SCOPED_TRACE(name);
    world = World();
    add_floor();
    const Body support = world.add(cube, {.type = support_type, .position = 0.5 * y_axis, .friction = 0});
    world.add(cube, {.position = 1.5 * y_axis});
    const Body top = world.add(cube, {.position = 2.5 * y_axis});
    simulate_for(world, 2);
    ASSERT_EQ(world.awake_count(), 0);
    withdraw_support(support);
    simulate_for(world, 2);
    EXPECT_NEAR(get_position(top).y, 1.5, 0.01);
  }
}

TEST_F(Sleep, IslandsAreIndependent) {
  world = World();
  add_floor();
  const Body target = world.add(cube, {.position = 0.5 * y_axis});
  const Body isolated = world.add(cube, {.position = {5, 0.5, 0}});
  const Body joined = world.add(cube, {.position = {-5, 0.5, 0}});
  world.join(target, joined,
             {.type = JointOptions::Type::distance,
              .other_anchor = get_position(joined),
              .limits = glm::dvec2(0, 9)});
  world.add(cube, {.position = 12.0 * y_axis});  // Lands on `target` after about 1.5 s.
  simulate_for(world, 1.2);
  EXPECT_EQ(world.awake_count(), 1);
  const std::uint64_t hash_before_impact = world.hash();

  simulate_for(world, 0.4);
  EXPECT_TRUE(world.awake(target));
  EXPECT_TRUE(world.awake(joined));
  EXPECT_FALSE(world.awake(isolated));

  simulate_for(world, 3);
  const std::uint64_t hash_when_asleep = world.hash();
  simulate_for(world, 1);
  EXPECT_EQ(world.hash(), hash_when_asleep);
  EXPECT_NE(hash_when_asleep, hash_before_impact);
  EXPECT_TRUE(world.moved().empty());
}

TEST_F(Sleep, BallRollsBackFromItsTurningPoint) {
  for_each_trial(20, [](Trial& trial) {
    const double angle = trial.random.log_uniform(2e-3, 0.1);
    const double acceleration = gravity * std::sin(angle) * 5 / 7;
    const double speed = std::min(2 * acceleration, trial.random.uniform(0.02, 0.1));
    const double radius = trial.size / 2;
    const glm::dquat tilt = glm::angleAxis(angle, z_axis);
    trial.world.add(
        Shape::box({1000, 1, 1000}),
        {.type = BodyType::fixed, .position = tilt * (-(0.5 + radius) * y_axis), .rotation = tilt});
    const Body ball = trial.world.add(Shape::sphere(radius), {.velocity = tilt * (speed * x_axis),
                                                              .angular_velocity = -speed / radius * z_axis});
    simulate_for(trial.world, 5);
    const double expected_speed = speed - 5 * acceleration;
    EXPECT_NEAR(glm::dot(trial.world.velocity(ball), tilt * x_axis), expected_speed, 0.02 * -expected_speed)
        << "angle " << angle;
  });
}

TEST_F(Sleep, SwayingStackSleeps) {
  world = World();
  world.add(Shape::box({40, 1, 40}), {.type = BodyType::fixed, .position = -0.5 * y_axis});
  for (int level = 0; level < 10; ++level)
    world.add(Shape::box({1, 1, 1}), {.position = (level + 0.5) * y_axis, .velocity = 5e-4 * level * x_axis});
  simulate_for(world, 2.5);
  EXPECT_EQ(world.awake_count(), 0);
}

TEST_F(Sleep, WeakGravityKeepsFreeBodyAwake) {
  world = World({.gravity = -1e-4 * y_axis});
  const Body body = world.add(cube);
  simulate_for(world, 10);
  EXPECT_NEAR(get_position(body).y, -1e-4 * 50, 1e-6);
}

TEST_F(Sleep, SlowMotorStaysAwakeUntilItStalls) {
  world = World();
  const Joint hinge =
      world.join({}, world.add(cube),
                 {.type = JointOptions::Type::hinge, .limits = glm::dvec2(-1, 0.05), .motor = {0.01, 100}});
  simulate_for(world, 4);
  EXPECT_NEAR(world.joint_position(hinge), 0.04, 1e-3);
  simulate_for(world, 3);
  EXPECT_NEAR(world.joint_position(hinge), 0.05, 1e-3);
  EXPECT_EQ(world.awake_count(), 0);
}

}  // namespace
}  // namespace orrery::test
