// Joints that are redundant, or that have extreme lever arms, must stay bounded.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

/// Runs `step_count` steps, and expects `body` to stay slower than `speed_limit`, in m/s.
void expect_bounded_speed(World& world, Body body, double speed_limit, int step_count = 15) {
  for (int step = 0; step < step_count; ++step) {
    ASSERT_NO_THROW(world.step()) << "step " << step;
    ASSERT_LT(glm::length(world.velocity(body)), speed_limit) << "step " << step;
  }
}

TEST(ConflictingJoints, RedundantJointsDoNotAccelerateBody) {
  for_each_trial(25, [](Trial& trial) {
    trial.size = 1;
    const Body body = trial.world.add(trial.draw_shape(), {.velocity = 5.0 * trial.random.direction()});
    for (const int type : {trial.index % 5, trial.index / 5 % 5}) {
      trial.world.join({}, body,
                       {.type = static_cast<JointOptions::Type>(type),
                        .anchor = trial.random.in_cube(),
                        .other_anchor = trial.random.in_cube(),
                        .axis = trial.random.direction()});
    }
    expect_bounded_speed(trial.world, body, 15);
  });
}

TEST(ConflictingJoints, LockedAxisDoesNotAccelerateBody) {
  for_each_trial(15, [](Trial& trial) {
    trial.size = 1;
    BodyOptions options{.velocity = 5.0 * trial.random.direction()};
    options.lock_translation[trial.index % 3] = true;
    const Body body = trial.world.add(trial.draw_shape(), options);
    trial.world.join({}, body,
                     {.type = static_cast<JointOptions::Type>(trial.index % 5),
                      .anchor = trial.random.in_cube(),
                      .other_anchor = trial.random.in_cube(),
                      .axis = trial.random.direction()});
    expect_bounded_speed(trial.world, body, 15);
  });
}

/// The lock and the five equality rows of the prismatic joint leave no freedom to its limit or its motor.
TEST(ConflictingJoints, RedundantDriveDoesNotAccelerateBody) {
  for (const auto& [seed, has_limits] : {std::pair{0, true}, {17, true}, {15, false}}) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Trial trial(seed);
    trial.size = 1;
    const Body body =
        trial.world.add(trial.draw_shape(), {.mass = 10, .lock_translation = {true, false, false}});
    const auto draw_options = [&](JointOptions::Type type) {
      return JointOptions{.type = type, .anchor = trial.random.in_cube(), .axis = trial.random.direction()};
    };
    trial.world.join({}, body, draw_options(JointOptions::Type::fixed));
    JointOptions options = draw_options(JointOptions::Type::prismatic);
    if (has_limits)
      options.limits = glm::dvec2(0.5, 1);
    else
      options.motor = {.speed = 1, .max_torque = 100};
    trial.world.join({}, body, options);
    expect_bounded_speed(trial.world, body, 15, 4);
  }
}

TEST(ConflictingJoints, DistantAnchorDoesNotAccelerateBody) {
  for_each_trial(20, [](Trial& trial) {
    trial.size = 1;
    const double anchor_distance = std::array{30.0, 300.0, 3e3, 4e4}[trial.index / 5 % 4];
    const Body body =
        trial.world.add(trial.draw_shape(), {.angular_velocity = 5.0 * trial.random.direction()});
    trial.world.join({}, body,
                     {.type = static_cast<JointOptions::Type>(trial.index % 5),
                      .anchor = anchor_distance * trial.random.direction(),
                      .axis = trial.random.direction()});
    expect_bounded_speed(trial.world, body, 15);
  });
}

}  // namespace
}  // namespace orrery::test
