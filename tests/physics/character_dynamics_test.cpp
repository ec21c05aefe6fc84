// A character among platforms, dynamic bodies, sensors and other characters.
#include "physics/character_fixture.hpp"

namespace orrery::test {
namespace {

AT_EACH_FRAME_RATE(CharacterDynamics);

TEST_P(CharacterDynamics, RidesMovingAndTurningPlatform) {
  const Body platform = add_box({-3, 19, -3}, {3, 20, 3}, {.type = BodyType::kinematic});
  character.teleport({2, 20, 0});
  walk({}, 0.1);
  double heading = 0;
  for (const double rise : {8, -8}) {
    world.set_velocity(platform, {1, rise, 0});
    world.set_angular_velocity(platform, y_axis);
    walk({}, 1, [&] {
      heading += character.ground_rotation();
      ASSERT_EQ(character.ground(), platform);
      ASSERT_LT(glm::distance(character.smooth_position(), world.smooth_pose(platform)({2, 0.5, 0})), 0.005);
    });
  }
  character.update({}, 0);
  EXPECT_NEAR(heading + character.ground_rotation(), 2, 1e-3);
  expect_position({2 + 2 * std::cos(2), 20, -2 * std::sin(2)});
}

TEST_P(CharacterDynamics, JumpKeepsVelocityOfPlatform) {
  const Body platform = add_box({-1, 1, -1}, {1, 2, 1}, {.type = BodyType::kinematic});
  character.teleport(2.0 * y_axis);
  walk({}, 0.1);
  world.set_velocity(platform, 5.0 * x_axis);
  walk({}, 0.2);
  ASSERT_TRUE(character.jump(4));
  walk({}, 1.2);
  EXPECT_EQ(character.ground(), platform);
  EXPECT_NEAR(character.smooth_position().x, world.smooth_pose(platform).position.x, 0.3);
  world.remove(platform);
  walk({}, 1);
  EXPECT_EQ(character.ground(), floor);
}

TEST_P(CharacterDynamics, MovingWallPushesItButNotThroughStaticWall) {
  add_box({3, 0, -9}, {3.05, 3, 9});
  add_box({-2, 0.1, -2}, {-1, 3, 2}, {.type = BodyType::kinematic, .velocity = 2.0 * x_axis});
  walk({}, 1.5);
  expect_position({2.3, 0, 0}, 0.11);
  walk({}, 1.5, [&] { ASSERT_LT(character.position().x, 2.701); });
  walk(z_axis, 1);
  EXPECT_NEAR(character.position().z, 1, 0.01);
}

// The force of 1,000 N falls with the crate's speed, to the 196 N of its friction at 80% of the walking
// speed.
TEST_P(CharacterDynamics, PushesOnlyLightCrate) {
  const Body light = add_box({0.5, 0, -0.5}, {1.5, 1, 0.5}, {.mass = 40});
  walk(2.0 * x_axis, 3);
  EXPECT_NEAR(world.pose(light).position.x, 1 + 0.8 * 2 * 2.9, 0.5);
  EXPECT_NEAR(world.pose(light).position.y, 0.5, 0.01);
  const Body heavy = add_box({0.5, 0, 4.5}, {1.5, 1, 5.5}, {.mass = 1000});
  character.teleport(5.0 * z_axis);
  walk(2.0 * x_axis, 2);
  EXPECT_NEAR(world.pose(heavy).position.x, 1, 0.02);
  EXPECT_NEAR(character.position().x, 0.2, 0.02);
}

TEST_P(CharacterDynamics, WeightCompressesSprungPlatform) {
  const Body platform = add_box({-1, 1.8, -1}, {1, 2, 1}, {.mass = 100, .gravity_scale = 0});
  world.join({}, platform,
             {.type = JointOptions::Type::prismatic,
              .anchor = 1.9 * y_axis,
              .axis = y_axis,
              .spring = {.stiffness = 2000, .damping = 900}});
  character.teleport(2.0 * y_axis);
  walk({}, 3);
  expect_position((2 - 70 * gravity / 2000) * y_axis, 0.01);
  // The character's own body must not hold the platform down.
  world.add_impulse(platform, 400.0 * y_axis);
  walk({}, 0.2);
  EXPECT_GT(character.position().y, 1.9);
}

TEST_P(CharacterDynamics, CrateRestsOnHead) {
  const Body crate = add_box({-0.5, 2, -0.5}, {0.5, 3, 0.5}, {.lock_rotation = glm::bvec3(true)});
  walk({}, 1);
  EXPECT_NEAR(world.pose(crate).position.y, 2.3, 0.01);
  expect_position({0, 0, 0});
  walk(4.0 * x_axis, 0.5);
  expect_position({2, 0, 0});
}

TEST_P(CharacterDynamics, TriggersThinSensorOnce) {
  const Body sensor = add_box({2, 0, -1}, {2.01, 0.5, 1}, {.type = BodyType::fixed, .sensor = true});
  std::vector<Event::Kind> kinds;
  walk(20.0 * x_axis, 0.5, [&] {
    for (const Event& event : world.events()) {
      if (event.a == sensor && event.b == character.body()) kinds.push_back(event.kind);
    }
  });
  EXPECT_EQ(kinds, (std::vector{Event::Kind::sensor_entered, Event::Kind::sensor_left}));
}

TEST_P(CharacterDynamics, OtherCharacterBlocksUnlessFiltered) {
  {
    const CharacterController other(world, {.position = x_axis});
    walk(x_axis, 1);
    expect_position({0.4, 0, 0});
  }
  const CharacterController filtered(world, {.position = x_axis, .filter = {.mask = 0}});
  walk(x_axis, 1);
  expect_position({1.4, 0, 0});
}

}  // namespace
}  // namespace orrery::test
