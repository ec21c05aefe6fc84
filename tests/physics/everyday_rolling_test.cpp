// Rolling and spinning bodies with analytic solutions, with the default WorldSettings.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

class EverydayRolling : public PhysicsFixture {
 protected:
  EverydayRolling() { world = World(); }

  /// Returns the options of a body of `radius` that rolls along x at `speed`, on the point below the origin.
  static BodyOptions make_rolling_options(double radius, double speed) {
    return {.position = radius * y_axis,
            .velocity = speed * x_axis,
            .angular_velocity = -speed / radius * z_axis};
  }

  /// Simulates for `seconds`, and returns the mean rate in rad/s at which the local y axis of `body` rotates
  /// about the world y axis.
  double measure_precession_rate(Body body, double seconds) {
    double angle = 0;
    for (int i = 0; i < std::lround(seconds * 10); ++i) {
      const glm::dvec3 previous = world.pose(body).rotation * y_axis;
      simulate_for(world, 0.1);
      const glm::dvec3 current = world.pose(body).rotation * y_axis;
      angle += std::atan2(glm::cross(previous, current).y, previous.x * current.x + previous.z * current.z);
    }
    return angle / seconds;
  }

  /// Maps the axis of a cylinder to the z axis.
  const glm::dquat wheel_rotation = glm::angleAxis(pi / 2, x_axis);
};

// The acceleration is g * sin(slope_angle) / (1 + inertia / (mass * axle_radius^2)).
TEST_F(EverydayRolling, FlywheelRollsSlowlyOnItsAxle) {
  const glm::dquat slope = glm::angleAxis(-0.15, z_axis);
  for (const double z : {-0.03, 0.03})
    world.add(Shape::box({2, 0.02, 0.01}),
              {.type = BodyType::fixed, .position = slope * glm::dvec3(0, -0.02, z), .rotation = slope});
  const std::array<Collider::Part, 2> parts{{{Shape::cylinder(0.01, 0.1)}, {Shape::cylinder(0.05, 0.01)}}};
  const Body flywheel = world.add(Collider(parts), {.rotation = wheel_rotation, .density = 7800});
  simulate_for(world, 2);
  const double inertia_ratio = (1 * 0.5 + 2.5 * 12.5) / 3.5;  // The disc has 2.5 times the axle's mass.
  const double expected_distance = 2 * gravity * std::sin(0.15) / (1 + inertia_ratio);
  EXPECT_NEAR(glm::length(get_position(flywheel)), expected_distance, 0.02 * expected_distance);
}

// A fast top precesses at mass * g * center_height / (inertia * spin_rate).
TEST_F(EverydayRolling, SpinningTopPrecesses) {
  add_floor();
  const std::array<Collider::Part, 2> parts{{{Shape::capsule({0, 0.0005, 0}, {0, 0.05, 0}, 0.0005)},
                                             {Shape::cylinder(0.03, 0.01), {0.03 * y_axis}}}};
  const glm::dquat tilt = glm::angleAxis(0.2, z_axis);
  const Body top =
      world.add(Collider(parts),
                {.position = 1e-5 * y_axis, .rotation = tilt, .angular_velocity = tilt * (300.0 * y_axis)});
  const double expected_rate = gravity * 0.03 / (0.03 * 0.03 / 2 * 300);
  EXPECT_NEAR(measure_precession_rate(top, 2), expected_rate, 0.1 * expected_rate);
  EXPECT_LT(std::acos((world.pose(top).rotation * y_axis).y), 0.25);
  EXPECT_GT(glm::length(world.angular_velocity(top)), 270);
}

TEST_F(EverydayRolling, GyroscopeOnBallJointPrecessesHorizontally) {
  const Body wheel = world.add(
      Shape::cylinder(0.3, 0.03),
      {.position = 0.15 * z_axis, .rotation = wheel_rotation, .angular_velocity = 60.0 * z_axis, .mass = 2});
  world.join({}, wheel, {});
  const double expected_rate = gravity * 0.15 / (0.3 * 0.3 / 2 * 60);
  EXPECT_NEAR(measure_precession_rate(wheel, 4), expected_rate, 0.05 * expected_rate);
  EXPECT_NEAR(get_position(wheel).y, 0, 0.01);
  EXPECT_NEAR(glm::length(world.angular_velocity(wheel)), 60, 3);
}

// A disc is stable above a speed of sqrt(g * radius / 3), which is 0.2 m/s.
TEST_F(EverydayRolling, LeaningCoinKeepsRolling) {
  add_floor();
  const glm::dquat lean = glm::angleAxis(0.1, x_axis);
  const Body coin = world.add(Shape::cylinder(0.012, 0.002),
                              {.position = (0.012 * std::cos(0.1) + 0.001 * std::sin(0.1)) * y_axis,
                               .rotation = lean * wheel_rotation,
                               .velocity = 0.8 * x_axis,
                               .angular_velocity = lean * (-0.8 / 0.012 * z_axis),
                               .mass = 0.0075});
  simulate_for(world, 3);
  EXPECT_GT(get_position(coin).y, 0.0115);
  EXPECT_NEAR(glm::length(world.velocity(coin)), 0.8, 0.08);
}

TEST_F(EverydayRolling, BowlingBallRollsAtFiveSeventhsOfReleaseSpeed) {
  add_floor({.friction = 0.2F});
  const Body ball =
      world.add(Shape::sphere(0.108),
                {.position = 0.108 * y_axis, .velocity = 8.0 * x_axis, .mass = 7, .friction = 0.2F});
  simulate_for(world, 0.5);
  EXPECT_NEAR(world.velocity(ball).x, 8 - 0.2 * gravity * 0.5, 0.05);
  simulate_for(world, 2);
  EXPECT_NEAR(world.velocity(ball).x, 8.0 * 5 / 7, 0.05);
  EXPECT_NEAR(world.angular_velocity(ball).z * 0.108, -8.0 * 5 / 7, 0.05);
}

// The deceleration is 5 / 7 * rolling_resistance * g.
TEST_F(EverydayRolling, PuttStopsAtDistanceGivenByRollingResistance) {
  add_floor({.rolling_resistance = 0.08F});
  const Body ball = world.add(Shape::sphere(0.0213), make_rolling_options(0.0213, 1.83));
  simulate_for(world, 5);
  EXPECT_NEAR(get_position(ball).x, 1.83 * 1.83 / (2 * 0.08 * gravity * 5 / 7), 0.05);
  EXPECT_FALSE(world.awake(ball));
}

// A rolling sphere moves in a circle at 2 / 7 of the turntable's angular velocity.
TEST_F(EverydayRolling, SphereOrbitsOnTurntable) {
  world.add(Shape::cylinder(0.5, 0.02),
            {.type = BodyType::kinematic, .position = -0.01 * y_axis, .angular_velocity = 3.5 * pi * y_axis});
  const glm::dvec3 start(0.1, 0.02, 0);
  const glm::dvec3 velocity = -0.1 * pi * z_axis;
  const Body ball =
      world.add(Shape::sphere(0.02),
                {.position = start, .velocity = velocity, .angular_velocity = 0.25 * pi / 0.02 * x_axis});
  simulate_for(world, 1);
  EXPECT_LT(glm::distance(get_position(ball), {-0.1, 0.02, 0}), 0.01);
  simulate_for(world, 1);
  EXPECT_LT(glm::distance(get_position(ball), start), 0.01);
}

// At 45 rpm, friction retains a coin up to a radius of friction * g / angular_speed^2, which is 0.11 m.
TEST_F(EverydayRolling, TurntableRetainsOnlyInnerCoin) {
  const glm::dvec3 angular_velocity = 1.5 * pi * y_axis;
  const Body turntable = world.add(Shape::cylinder(0.15, 0.02), {.type = BodyType::kinematic,
                                                                 .position = -0.01 * y_axis,
                                                                 .angular_velocity = angular_velocity,
                                                                 .friction = 0.25F});
  const auto add_coin = [&](const glm::dvec3& position) {
    return world.add(Shape::cylinder(0.012, 0.002), {.position = position,
                                                     .velocity = glm::cross(angular_velocity, position),
                                                     .angular_velocity = angular_velocity,
                                                     .mass = 0.0075,
                                                     .friction = 0.25F});
  };
  const Body inner_coin = add_coin({0.09, 0.001, 0});
  const Body outer_coin = add_coin({-0.13, 0.001, 0});
  simulate_for(world, 5);
  EXPECT_LT(glm::distance(get_position(inner_coin), world.pose(turntable)({0.09, 0.011, 0})), 0.002);
  EXPECT_LT(get_position(outer_coin).y, -1);
}

// The period is 2 * pi * sqrt(7 * path_radius / (5 * g)).
TEST_F(EverydayRolling, MarbleOscillatesInMeshBowl) {
  const auto compute_height = [](double x, double z) { return -std::sqrt(0.15 * 0.15 - x * x - z * z); };
  world.add(make_shape(make_heightfield(40, 0.12, compute_height)), {.type = BodyType::fixed});
  const glm::dvec3 start = glm::angleAxis(0.4, y_axis) * glm::angleAxis(0.25, z_axis) * (-0.142 * y_axis);
  const Body marble = world.add(Shape::sphere(0.008), {.position = start, .density = 2500});
  const double period = 2 * pi * std::sqrt(7 * 0.142 / (5 * gravity));
  simulate_for(world, 2 * period);
  EXPECT_LT(glm::distance(get_position(marble), start), 0.005);  // 14% of the amplitude.
}

// A rolling sphere needs an entry speed of sqrt(27 / 7 * g * path_radius).
TEST_F(EverydayRolling, MarbleCompletesLoopOnlyAboveCriticalSpeed) {
  constexpr std::uint32_t segment_count = 128;
  MeshGeometry track;
  for (std::uint32_t i = 0; i < segment_count; ++i) {
    const double angle = 2 * pi * (i + 0.5) / segment_count;
    for (const double z : {-0.05, 0.05})
      track.positions.emplace_back(0.2 * std::sin(angle),
                                   0.2 * (std::cos(pi / segment_count) - std::cos(angle)), z);
    const std::uint32_t next = (i + 1) % segment_count;
    track.triangles.emplace_back(2 * i, 2 * i + 1, 2 * next);
    track.triangles.emplace_back(2 * i + 1, 2 * next + 1, 2 * next);
  }
  const auto measure_max_height = [&](double speed_fraction) {
    world = World();
    world.add(Shape::mesh({track.positions, track.triangles}, Interior::hollow),
              {.type = BodyType::fixed, .friction = 1});
    const Body marble =
        world.add(Shape::sphere(0.01),
                  make_rolling_options(0.01, speed_fraction * std::sqrt(27.0 / 7 * gravity * 0.19)));
    double max_height = 0;
    for (int i = 0; i < std::lround(0.6 / world.settings().step); ++i) {
      world.step();
      max_height = std::max(max_height, get_position(marble).y);
    }
    return max_height;
  };
  EXPECT_NEAR(measure_max_height(1.15), 0.39, 0.002);
  EXPECT_LT(measure_max_height(0.85), 0.37);
}

// A rolling body travels 1 / (1 + inertia / (mass * radius^2)) of the distance of a frictionless one.
TEST_F(EverydayRolling, SphereOutrunsBarrelOnMeshSlope) {
  const glm::dquat slope = glm::angleAxis(-0.2, z_axis);
  world.add(make_flat_mesh(40), {.type = BodyType::fixed, .rotation = slope});
  const Body ball = world.add(Shape::sphere(0.3), {.position = slope * glm::dvec3(0, 0.3, 2.2)});
  const Body barrel = world.add(Shape::cylinder(0.3, 0.9), {.position = slope * glm::dvec3(0, 0.3, 0.2),
                                                            .rotation = slope * wheel_rotation});
  simulate_for(world, 4);
  const double sliding_distance = 8 * gravity * std::sin(0.2);
  EXPECT_LT(glm::distance(get_position(ball), slope * glm::dvec3(sliding_distance / 1.4, 0.3, 2.2)), 0.1);
  EXPECT_LT(glm::distance(get_position(barrel), slope * glm::dvec3(sliding_distance / 1.5, 0.3, 0.2)), 0.1);
}

}  // namespace
}  // namespace orrery::test
