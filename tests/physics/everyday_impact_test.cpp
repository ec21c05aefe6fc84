// Impacts from sports and classroom demonstrations, with the default WorldSettings.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

class EverydayImpacts : public PhysicsFixture {
 protected:
  static constexpr double pool_radius = 0.0286;

  EverydayImpacts() { world = World(); }

  /// Adds a pool ball on the floor. Its friction coefficient is 0.05 with other balls.
  Body add_pool_ball(double x, double z) {
    return world.add(
        Shape::sphere(pool_radius),
        {.position = {x, pool_radius, z}, .mass = 0.17, .friction = 0.05F, .restitution = 0.95F});
  }

  /// Simulates for `seconds`, and returns the maximum y coordinate of `body` after any step.
  double measure_max_height(Body body, double seconds) {
    double max_height = -std::numeric_limits<double>::infinity();
    for (int i = 0; i < std::lround(seconds / world.settings().step); ++i) {
      world.step();
      max_height = std::max(max_height, get_position(body).y);
    }
    return max_height;
  }
};

TEST_F(EverydayImpacts, PoolBreakConservesMomentumAndScattersRack) {
  add_floor({.friction = 0});
  std::vector<Body> balls{add_pool_ball(-0.6, 0.003)};
  const double pitch = 2 * pool_radius + 1e-4;
  for (int row = 0; row < 5; ++row)
    for (int i = 0; i <= row; ++i)
      balls.push_back(add_pool_ball(row * pitch * std::sqrt(0.75), (i - row / 2.0) * pitch));
  simulate_for(world, 1);
  world.set_velocity(balls[0], 10.0 * x_axis);
  simulate_for(world, 0.5);
  glm::dvec3 velocity_sum(0);
  double energy_fraction = 0;
  int moving_count = 0;
  for (const Body ball : balls) {
    const glm::dvec3 velocity = world.velocity(ball);
    velocity_sum += velocity;
    energy_fraction += glm::dot(velocity, velocity) / 100;
    if (glm::length(velocity) > 0.1) ++moving_count;
    EXPECT_NEAR(get_position(ball).y, pool_radius, 0.002);
  }
  EXPECT_LT(glm::distance(velocity_sum, 10.0 * x_axis), 0.05);
  EXPECT_GT(energy_fraction, 0.6);
  EXPECT_LT(energy_fraction, 1);
  EXPECT_GE(moving_count, 10);
}

// The cue ball retains its backspin through the impact, and then rolls back at 2 / 7 of its surface speed.
TEST_F(EverydayImpacts, DrawShotReturnsCueBall) {
  add_floor({.friction = 0.8F});  // The friction coefficient of a ball on the cloth is 0.2.
  const Body cue_ball = add_pool_ball(-2 * pool_radius - 0.1, 0);
  add_pool_ball(0, 0);
  world.set_velocity(cue_ball, 2.0 * x_axis);
  world.set_angular_velocity(cue_ball, 2.5 / pool_radius * z_axis);
  simulate_for(world, 1);
  // At the impact, the speed is 1.9 m/s and the surface speed is 2.25 m/s. Friction between the balls takes
  // 0.23 m/s of the latter.
  EXPECT_NEAR(world.velocity(cue_ball).x, (5 * 0.025 * 1.9 - 2 * (2.25 - 0.23)) / 7, 0.06);
}

TEST_F(EverydayImpacts, CutShotSendsObjectBallAlongLineOfCenters) {
  add_floor({.friction = 0});
  const Body cue_ball = add_pool_ball(-0.5, pool_radius);
  const Body object_ball = add_pool_ball(0, 0);
  simulate_for(world, 1);
  world.set_velocity(cue_ball, 4.0 * x_axis);
  simulate_for(world, 0.3);
  const glm::dvec3 velocity = world.velocity(object_ball);
  EXPECT_NEAR(std::atan2(-velocity.z, velocity.x), pi / 6 - std::atan(0.05), glm::radians(1.0));
  EXPECT_NEAR(glm::length(velocity), 0.975 * 4 * std::cos(pi / 6), 0.07);
}

TEST_F(EverydayImpacts, BowlingBallTopplesMostPins) {
  add_floor({.friction = 0.2F});
  const std::array<Collider::Part, 3> parts{{{Shape::cylinder(0.026, 0.06), {0.03 * y_axis}},
                                             {Shape::capsule({0, 0.1, 0}, {0, 0.15, 0}, 0.06)},
                                             {Shape::capsule({0, 0.22, 0}, {0, 0.35, 0}, 0.03)}}};
  const Collider pin(parts);
  std::vector<Body> pins;
  for (int row = 0; row < 4; ++row)
    for (int i = 0; i <= row; ++i)
      pins.push_back(world.add(pin, {.position = {0.264 * row, 0, 0.305 * (i - row / 2.0)},
                                     .mass = 1.55,
                                     .friction = 0.2F,
                                     .restitution = 0.6F}));
  simulate_for(world, 1);
  EXPECT_EQ(world.awake_count(), 0);
  const Body ball =
      world.add(Shape::sphere(0.108),
                {.position = {-1, 0.108, 0.165}, .velocity = {8, 0, -0.8}, .mass = 7, .friction = 0.2F});
  simulate_for(world, 2);
  EXPECT_GE(
      std::ranges::count_if(pins, [&](Body body) { return (world.pose(body).rotation * y_axis).y < 0.7; }),
      8);
  EXPECT_GT(get_position(ball).x, 1);  // The last row of pins is at x = 0.79 m.
}

TEST_F(EverydayImpacts, GolfClubLaunchesBallAlongFaceNormal) {
  world.add(Shape::cylinder(0.004, 0.03), {.type = BodyType::fixed, .position = -0.0363 * y_axis});
  const Body ball = world.add(Shape::sphere(0.0213), {.mass = 0.046, .restitution = 0.8F});
  simulate_for(world, 1);
  const glm::dquat loft = glm::angleAxis(0.2, z_axis);
  world.add(Shape::box({0.04, 0.025, 0.1}), {.type = BodyType::kinematic,
                                             .position = loft * (-0.0413 * x_axis) - 1.1 * x_axis,
                                             .rotation = loft,
                                             .velocity = 45.0 * x_axis,
                                             .friction = 0});
  simulate_for(world, 0.05);
  const glm::dvec3 expected_velocity = loft * (1.8 * 45 * std::cos(0.2) * x_axis);
  EXPECT_LT(glm::distance(world.velocity(ball), expected_velocity), 2);
}

TEST_F(EverydayImpacts, BallisticPendulumMeasuresBulletSpeed) {
  const Body block = world.add(Shape::box({0.3, 0.15, 0.15}), {.mass = 4});
  for (const double x : {-0.1, 0.1})
    world.join({}, block,
               {.type = JointOptions::Type::distance,
                .anchor = {x, 1.575, 0},
                .other_anchor = {x, 0.075, 0},
                .limits = glm::dvec2(0, 1.5)});
  simulate_for(world, 1);
  world.add(Shape::sphere(0.0045), {.position = -2.0 * x_axis, .velocity = 400.0 * x_axis, .mass = 0.01});
  const double block_speed = std::sqrt(2 * gravity * measure_max_height(block, 1));
  EXPECT_NEAR(block_speed * 4.01 / 0.01, 400, 8);
}

// The basketball rebounds from the floor, and then collides with the tennis ball that is still falling.
TEST_F(EverydayImpacts, GalileanCannonLaunchesTennisBall) {
  add_floor();
  world.add(Shape::sphere(0.12), {.position = 1.12 * y_axis, .mass = 0.62, .restitution = 0.8F});
  const Body tennis_ball =
      world.add(Shape::sphere(0.033), {.position = 1.278 * y_axis, .mass = 0.058, .restitution = 0.8F});
  const double speed_ratio = 1.8 * 1.8 * 0.62 / (0.62 + 0.058) - 1;
  EXPECT_NEAR(measure_max_height(tennis_ball, 1.6), 0.275 + speed_ratio * speed_ratio, 0.2);
}

// The bounces form a geometric series with a total duration of fall_time * (1 + e) / (1 - e), which is 3.05
// s.
TEST_F(EverydayImpacts, TableTennisBallStopsBouncingInFiniteTime) {
  add_floor();
  const Body ball =
      world.add(Shape::sphere(0.02), {.position = 0.32 * y_axis, .mass = 0.0027, .restitution = 0.85F});
  simulate_for(world, 2);
  EXPECT_GT(measure_max_height(ball, 0.3), 0.025);
  simulate_for(world, 1);
  EXPECT_LT(measure_max_height(ball, 1), 0.0202);
  EXPECT_FALSE(world.awake(ball));
}

// The plate is on the cloth for 0.08 s, so it slides about 13 mm in total.
TEST_F(EverydayImpacts, TableclothIsPulledFromUnderPlate) {
  add_floor({.friction = 0.2F});
  const Body cloth = world.add(Shape::box({0.6, 0.002, 1}),
                               {.type = BodyType::kinematic, .position = 0.001 * y_axis, .friction = 0.2F});
  const Body plate =
      world.add(Shape::cylinder(0.1, 0.015), {.position = 0.0095 * y_axis, .mass = 0.5, .friction = 0.2F});
  simulate_for(world, 1);
  world.set_velocity(cloth, 5.0 * x_axis);
  simulate_for(world, 1);
  EXPECT_NEAR(get_position(plate).x, 0.013, 0.008);
  EXPECT_NEAR(get_position(plate).y, 0.0075, 0.0005);
}

// A uniform rod that is hit at 2 / 3 of its length from one end initially rotates about that end.
TEST_F(EverydayImpacts, HitAtCenterOfPercussionLeavesBatHandleAtRest) {
  const Body bat = world.add(Shape::cylinder(0.02, 0.9), {.mass = 0.9, .gravity_scale = 0});
  const Body ball = world.add(Shape::sphere(0.037), {.position = {-0.9, 0.15, 0},
                                                     .velocity = 30.0 * x_axis,
                                                     .mass = 0.145,
                                                     .restitution = 0.5F,
                                                     .gravity_scale = 0});
  simulate_for(world, 0.05);
  const double expected_impulse = 1.5 * 30 / (1 / 0.145 + 4.0 / 3 / 0.9);
  EXPECT_NEAR(world.velocity(ball).x, 30 - expected_impulse / 0.145, 0.3);
  EXPECT_NEAR(world.velocity(bat).x + 0.45 * world.angular_velocity(bat).z, 0, 0.3);
}

TEST_F(EverydayImpacts, ThrownDiceRestOnFaces) {
  add_floor();
  Random random(3);
  std::vector<Body> dice(6);
  for (std::size_t i = 0; i < dice.size(); ++i)
    dice[i] = world.add(Shape::box(glm::dvec3(0.016)), {.position = {0, 0.2, 0.3 * static_cast<double>(i)},
                                                        .rotation = random.rotation(),
                                                        .velocity = 1.5 * x_axis,
                                                        .angular_velocity = 30.0 * random.direction(),
                                                        .restitution = 0.5F});
  simulate_for(world, 3);
  for (const Body die : dice) EXPECT_NEAR(get_position(die).y, 0.008, 0.0002);
  EXPECT_EQ(world.awake_count(), 0);
}

// The inelastic impact shares the hammer's momentum with the nail, and then friction stops both.
TEST_F(EverydayImpacts, HammerDrivesNailAgainstFriction) {
  const Body nail = world.add(Shape::cylinder(0.003, 0.08), {.mass = 0.01});
  const Joint hole =
      world.join({}, nail, {.type = JointOptions::Type::prismatic, .motor = {.max_torque = 600}});
  world.add(
      Shape::box({0.03, 0.1, 0.03}),
      {.position = 0.2 * y_axis, .velocity = -5.0 * y_axis, .mass = 0.5, .lock_rotation = glm::bvec3(true)});
  simulate_for(world, 0.5);
  const double energy = 0.5 * (25 + 2 * gravity * 0.11) / 2 * 0.5 / 0.51;
  EXPECT_NEAR(world.joint_position(hole), -energy / (600 - 0.51 * gravity), 0.002);
}

}  // namespace
}  // namespace orrery::test
