// A character among static bodies, against the positions that its velocity and their geometry give.
#include "physics/character_fixture.hpp"

namespace orrery::test {
namespace {

AT_EACH_FRAME_RATE(Character);

TEST_P(Character, SlidesAlongTiledWallIntoCorner) {
  for (int tile = 0; tile < 8; ++tile) {
    add_box({tile, 0, 1}, {tile + 1, 3, 1.01});
    add_box({tile, -1, -1}, {tile + 1, 0, 1});
  }
  add_box({8, 0, -5}, {8.01, 3, 5});
  walk({3, 0, 3}, 2, [&] { ASSERT_TRUE(character.is_grounded()); });
  expect_position({6, 0, 0.7});
  EXPECT_NEAR(character.velocity().x, 3, 1e-6);
  walk({900, 0, 700}, 0.5);
  expect_position({7.7, 0, 0.7});
}

TEST_P(Character, ClimbsOnlyStepsUpToLimit) {
  for (int lane = 0; const double height : {0.05, 0.2, 0.35, 0.37, 0.5}) {
    for (const double speed : {0.5, 6.0}) {
      const double z = 2.0 * lane++;
      add_box({0.5, 0, z - 0.5}, {20, height, z + 0.5});
      character.teleport({0, 0, z});
      walk(speed * x_axis, 2);
      SCOPED_TRACE(testing::Message() << "height " << height << ", speed " << speed);
      expect_position(height <= 0.35 ? glm::dvec3(2 * speed, height, z) : glm::dvec3(0.2, 0, z), 0.02);
    }
  }
}

TEST_P(Character, StaysOnStairsAtFullSpeed) {
  for (int step = 0; step < 10; ++step) add_box({1 + 0.28 * step, 0, -2}, {10, 0.25 * (step + 1), 2});
  const auto expect_grounded = [&] { ASSERT_TRUE(character.is_grounded()) << character.position().x; };
  walk(3.0 * x_axis, 2, expect_grounded);
  expect_position({6, 2.5, 0}, 0.05);
  walk(-3.0 * x_axis, 2, expect_grounded);
  expect_position({0, 0, 0}, 0.05);
}

TEST_P(Character, ClimbsAndRestsOnWalkableSlope) {
  const double angle = glm::radians(48.0);
  add_ramp(1, angle);
  walk({2, 0, 1}, 2);
  // The capsule touches the slope beside its lowest point.
  const glm::dvec3 expected(4, 3 * std::tan(angle) + 0.3 * (1 / std::cos(angle) - 1), 2);
  expect_position(expected);
  walk({}, 1);
  expect_position(expected);
  walk({-8, 0, -4}, 0.5, [&] { ASSERT_TRUE(character.is_grounded()); });
  expect_position({0, 0, 0});
}

TEST_P(Character, SlidesDownSteepSlope) {
  const double angle = glm::radians(53.0);
  add_ramp(1, angle);
  const double foot_x = 1 - 0.3 * std::tan(angle / 2);
  walk({3, 0, 1}, 2);
  expect_position({foot_x, 0, 2});
  character.teleport({4, 5, 0});
  walk(3.0 * x_axis, 2.5);
  expect_position({foot_x, 0, 0});
  EXPECT_TRUE(character.is_grounded());
}

TEST_P(Character, JumpsOutOfGully) {
  for (const double side : {-1, 1}) {
    world.add(Shape::box({4, 0.1, 10}),
              {.type = BodyType::fixed, .position = y_axis, .rotation = glm::angleAxis(side * 1.1, z_axis)});
  }
  character.teleport({0.2, 3, 0});
  walk({}, 1.5);
  const glm::dvec3 bottom = character.position();
  walk(z_axis, 1);
  expect_position(bottom + z_axis);
  EXPECT_TRUE(character.jump(3));
}

TEST_P(Character, JumpFollowsParabolaUntilCeiling) {
  walk({}, 0.1);
  ASSERT_TRUE(character.jump(5));
  EXPECT_FALSE(character.jump(5));
  walk(2.0 * x_axis, 0.5);
  expect_position({1, 2.5 - gravity / 8, 0});
  walk({}, 0.6);
  expect_position({1, 0, 0});

  add_box({-5, 2, -5}, {5, 2.01, 5});
  ASSERT_TRUE(character.jump(500));
  walk({}, 0.4, [&] { ASSERT_LT(character.position().y, 0.2); });
  EXPECT_EQ(character.ground(), floor);
}

TEST_P(Character, FallsFromLedge) {
  add_box({-5, 0, -5}, {1, 5, 5});
  character.teleport(5.0 * y_axis);
  walk(4.0 * x_axis, 0.5);
  EXPECT_FALSE(character.is_grounded());
  EXPECT_NEAR(character.position().y, 5 - gravity / 32, 0.15);
  walk({}, 1);
  expect_position({2, 0, 0}, 0.05);
}

TEST_P(Character, StandsUpOnlyWithHeadroom) {
  add_box({1, 1.3, -5}, {3, 3, 5});
  walk(2.0 * x_axis, 1);
  expect_position({0.7, 0, 0});
  character.set_crouching(true);
  walk(x_axis, 1);
  character.set_crouching(false);
  walk(x_axis, 1);
  EXPECT_TRUE(character.is_crouching());
  expect_position({2.7, 0, 0});
  walk(x_axis, 1);
  EXPECT_FALSE(character.is_crouching());
  EXPECT_NEAR(world.raycast({character.position() + 5.0 * y_axis, -y_axis}).value_or(BodyHit()).point.y, 1.8,
              0.02);
}

TEST_P(Character, LeavesInitialOverlap) {
  add_box({0.2, 0, -5}, {2, 3, 5});
  character.teleport({0, -0.4, 0});
  walk(z_axis, 1);
  expect_position({-0.1, 0, 1});
}

TEST_P(Character, RejectsInvalidArguments) {
  EXPECT_ERROR(CharacterController(world, {.radius = 1}),
               "CharacterOptions::height must be in [2, 100] m, got 1.8");
  EXPECT_ERROR(character.update({std::nan(""), 0, 0}, 0.1), "walk_velocity");
  EXPECT_ERROR(character.update({}, -1), "seconds");
  EXPECT_EQ(world.size(), 2);
  world.remove(character.body());
  EXPECT_ERROR(character.update({}, 0.1), "the character's body is a stale handle");
}

TEST_P(Character, CameraAvoidsWallAndRecovers) {
  FollowCamera camera{.pitch = 0};
  const auto update_camera = [&] {
    return camera.update(world, 1.5 * y_axis, 1.0 / GetParam(), character.body());
  };
  EXPECT_EQ(update_camera().position, glm::dvec3(0, 1.5, 5));
  const Body wall = add_box({-5, 0, 2}, {5, 5, 3});
  EXPECT_NEAR(update_camera().position.z, 1.8, 1e-6);
  world.remove(wall);
  walk({}, 0.3, update_camera);
  EXPECT_NEAR(camera.current_distance, 5 - 3.2 / std::numbers::e, 1e-6);
  camera = {.yaw = 1, .pitch = -1};
  const Transform pose = update_camera();
  EXPECT_NEAR(pose.position.y, 0.2, 1e-6);
  EXPECT_LT(glm::distance(pose(-camera.current_distance * z_axis), 1.5 * y_axis), 1e-9);
}

TEST_P(Character, CameraSmoothsHeightWithoutEnteringTheGround) {
  FollowCamera camera{.pitch = 0, .height_smoothing_time = 0.3};
  double target_height = 1;
  double camera_height = 0;
  const auto update_camera = [&] {
    camera_height =
        camera.update(world, target_height * y_axis, 1.0 / GetParam(), character.body()).position.y;
  };
  update_camera();
  target_height = 2;
  walk({}, 0.3, update_camera);
  EXPECT_NEAR(camera_height, 2 - 1 / std::numbers::e, 1e-6);
  add_box({-5, 8, -5}, {5, 9, 5});
  target_height = 10;
  update_camera();
  EXPECT_NEAR(camera_height, 9.2, 1e-6);
}

}  // namespace
}  // namespace orrery::test
