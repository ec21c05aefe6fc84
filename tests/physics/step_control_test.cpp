// The step callback, and steering at any frame rate.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

using StepCallback = PhysicsFixture;

TEST_F(StepCallback, RunsOncePerStepUntilRemoved) {
  int call_count = 0;
  world.set_step_callback([&](World& /*world*/) { ++call_count; });
  world.step();
  EXPECT_EQ(world.advance(0.001), 0);
  EXPECT_EQ(world.advance(0.1), 6);
  world.set_step_callback({});
  world.step();
  EXPECT_EQ(call_count, 7);
}

TEST_F(StepCallback, ForceActsForOneStepInAdditionToFrameForce) {
  const Body body = world.add(sphere, {.mass = 1, .gravity_scale = 0});
  int call_count = 0;
  world.set_step_callback([&](World& self) {
    if (++call_count % 3 == 0) self.add_force(body, 60.0 * x_axis);
  });
  world.add_force(body, 60.0 * z_axis);
  world.advance(0.1);
  world.step();
  EXPECT_LT(glm::distance(world.velocity(body), glm::dvec3(2, 0, 6)), 1e-4);
}

TEST_F(StepCallback, SteerReachesPoseInThatStep) {
  const Body body = world.add(cube, {.type = BodyType::kinematic});
  double target = 0;
  world.set_step_callback([&](World& self) {
    EXPECT_NEAR(self.pose(body).position.x, target, 1e-4);
    target = 1.2 * target + 0.1;
    self.steer(body, {target * x_axis});
  });
  world.advance(0.105);
  world.advance(0.1);
}

TEST_F(StepCallback, ExceptionCancelsStepAndItsForces) {
  const Body body = world.add(sphere, {.mass = 1});
  int call_count = 0;
  world.set_step_callback([&](World& self) {
    if (++call_count != 3) return;
    self.add_force(body, x_axis);
    throw std::logic_error("callback failed");
  });
  EXPECT_THROW(world.advance(0.1), std::logic_error);
  world.step();
  EXPECT_LT(glm::distance(world.velocity(body), -3 * gravity / 60 * y_axis), 1e-5);
}

TEST_F(StepCallback, RejectsReentrantCalls) {
  world.set_step_callback([](World& self) {
    EXPECT_ERROR(self.step(), "callback");
    EXPECT_ERROR(self.advance(1), "callback");
    EXPECT_ERROR(self.set_step_callback({}), "callback");
  });
  EXPECT_EQ(world.advance(0.05), 3);
}

TEST_F(StepCallback, ReplacementBodyDoesNotInheritForce) {
  Body body = world.add(sphere, {.mass = 1});
  world.add_force(body, 60.0 * x_axis);
  world.set_step_callback([&](World& self) {
    self.add_force(body, 60.0 * x_axis);
    self.remove(body);
    body = self.add(sphere, {.mass = 1, .gravity_scale = 0});
    self.add_force(body, 60.0 * z_axis);
  });
  world.advance(0.05);
  EXPECT_THAT(world.moved(), testing::ElementsAre(body));
  world.set_step_callback({});
  world.step();
  EXPECT_LT(glm::distance(world.velocity(body), z_axis), 1e-5);
}

TEST_F(StepCallback, ReceivesWorldAfterMove) {
  const World* received = nullptr;
  world.set_step_callback([&](World& self) { received = &self; });
  World destination = std::move(world);
  destination.step();
  EXPECT_EQ(received, &destination);
}

/// Steers a body once per frame after a target with a speed of 1 m/s and 1 rad/s. The body must stay within
/// two steps of the target, and must not exceed `max_body_speed`, since its velocity drives its contacts.
void check_steering(bool has_random_frames, bool passes_frame_time, double max_body_speed) {
  Random random(1);
  for (const double rate : {5, 13, 24, 30, 45, 59, 60, 61, 75, 144, 500}) {
    World world({.gravity = {0, 0, 0}});
    const Body body =
        world.add(Shape::sphere(0.5), {.type = rate < 60 ? BodyType::kinematic : BodyType::dynamic});
    double time = 0;
    double max_error = 0;
    double max_actual_speed = 0;
    while (time < 2) {
      const double frame_time = (has_random_frames ? random.uniform(0.3, 1.2) : 1) / rate;
      time += frame_time;
      const Transform target{time * x_axis, glm::angleAxis(time, y_axis)};
      world.steer(body, target, passes_frame_time ? frame_time : 0);
      if (world.advance(frame_time) > 0 && time > 0.5)
        max_actual_speed = std::max(max_actual_speed, world.velocity(body).x);
      max_error = std::max({max_error, glm::distance(world.pose(body).position, target.position),
                            compute_rotation_angle(world.pose(body).rotation, target.rotation)});
    }
    EXPECT_LT(max_error, 2.0 / 60) << rate << " Hz";
    EXPECT_LT(max_actual_speed, max_body_speed) << rate << " Hz";
  }
}

TEST(Steering, FollowsTargetAtFixedFrameRates) {
  check_steering(false, false, 1.25);
  check_steering(false, true, 1.25);
}

TEST(Steering, FollowsTargetAtRandomFrameRates) {
  check_steering(true, false, 1.25);
  check_steering(true, true, 1.25);
}

}  // namespace
}  // namespace orrery::test
