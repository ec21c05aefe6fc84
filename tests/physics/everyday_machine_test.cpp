// Robots and mechanisms made of joints, motors and springs, with the default WorldSettings.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

class EverydayMachines : public PhysicsFixture {
 protected:
  using enum JointOptions::Type;

  EverydayMachines() { world = World(); }

  /// Adds a hinge that is parallel to the z axis.
  Joint add_hinge(Body body_a, Body body_b, const glm::dvec3& anchor, const Motor& motor = {}) {
    return world.join(body_a, body_b, {.type = hinge, .anchor = anchor, .axis = z_axis, .motor = motor});
  }

  /// Adds a bar of `mass` with a 2 cm square section, from `start_x` to `end_x` on the x axis.
  Body add_link(double start_x, double end_x, double mass) {
    return world.add(Shape::box({end_x - start_x, 0.02, 0.02}),
                     {.position = (start_x + end_x) / 2 * x_axis, .mass = mass});
  }

  /// Adds a cylinder on a hinge of `chassis` that is parallel to the z axis, and returns the hinge.
  Joint add_wheel(Body chassis, const glm::dvec3& center, double mass) {
    const Body wheel = world.add(
        Shape::cylinder(center.y, 0.4 * center.y),
        {.position = center, .rotation = glm::angleAxis(pi / 2, x_axis), .mass = mass, .friction = 0.8F});
    return add_hinge(chassis, wheel, center);
  }
};

TEST_F(EverydayMachines, DrawerOpensOnlyAboveRunnerFriction) {
  const Body drawer = world.add(Shape::box({0.45, 0.1, 0.4}), {.mass = 3});
  const Joint runner = world.join(
      {}, drawer,
      {.type = prismatic, .axis = x_axis, .limits = glm::dvec2(0, 0.4), .motor = {.max_torque = 5}});
  const auto measure_extension = [&](double force, double seconds) {
    world.set_step_callback([=](World& stepped_world) { stepped_world.add_force(drawer, force * x_axis); });
    simulate_for(world, seconds);
    return world.joint_position(runner);
  };
  EXPECT_NEAR(measure_extension(4.5, 2), 0, 0.001);
  EXPECT_NEAR(measure_extension(8, 0.5), 0.125, 0.005);
  EXPECT_NEAR(measure_extension(8, 1), 0.4, 0.001);
}

// With critical damping, the remaining angle is proportional to (1 + frequency * t) * exp(-frequency * t).
TEST_F(EverydayMachines, DoorCloserIsCriticallyDamped) {
  const Body door = world.add(Shape::box({0.9, 2, 0.04}), {.position = 0.45 * x_axis, .mass = 30});
  const double inertia = 30 * 0.9 * 0.9 / 3;
  const Joint closer = world.join(
      {}, door,
      {.type = hinge, .spring = {.stiffness = 4 * inertia, .damping = 4 * inertia, .rest_position = 1.5}});
  simulate_for(world, 1);
  EXPECT_NEAR(world.joint_position(closer), 1.5 * (1 - 3 * std::exp(-2)), 0.015);
  simulate_for(world, 7);
  EXPECT_NEAR(world.joint_position(closer), 1.5, 0.005);
  EXPECT_FALSE(world.awake(door));
}

TEST_F(EverydayMachines, RobotArmHoldsPayloadWithinTorqueLimit) {
  const Body upper_arm = add_link(0, 0.4, 4);
  const Body forearm = add_link(0.4, 0.8, 2);
  const Body wrist = add_link(0.8, 0.9, 0.3);
  const Body payload = world.add(Shape::box({0.1, 0.1, 0.1}), {.position = 0.95 * x_axis, .mass = 5});
  const double holding_torque = gravity * (4 * 0.2 + 2 * 0.6 + 0.3 * 0.85 + 5 * 0.95);
  const Motor servo{.speed = 1, .max_torque = 1.2 * holding_torque, .target = 0};
  const Joint shoulder = add_hinge({}, upper_arm, {0, 0, 0}, servo);
  add_hinge(upper_arm, forearm, 0.4 * x_axis, servo);
  add_hinge(forearm, wrist, 0.8 * x_axis, servo);
  world.join(wrist, payload, {.type = fixed, .anchor = 0.9 * x_axis});
  simulate_for(world, 1);
  EXPECT_NEAR(get_position(payload).y, 0, 0.001);
  EXPECT_NEAR(world.joint_force(shoulder).torque.z, holding_torque, 0.01 * holding_torque);

  world.set_motor(shoulder, {.speed = 1, .max_torque = servo.max_torque, .target = 1});
  simulate_for(world, 3);
  EXPECT_LT(glm::distance(get_position(payload), glm::angleAxis(1.0, z_axis) * (0.95 * x_axis)), 0.001);

  world.set_motor(shoulder, {.speed = 1, .max_torque = 0.4 * holding_torque, .target = 1});
  simulate_for(world, 1);
  EXPECT_LT(world.joint_position(shoulder), 0.5);
}

// Two fingers with a friction coefficient of 0.5 need 9.81 N each to hold 1 kg.
TEST_F(EverydayMachines, GripperLiftsBoxOnlyWithSufficientForce) {
  const auto measure_lift = [&](double grip_force) {
    world = World();
    add_floor();
    const Body box = world.add(Shape::box({0.06, 0.1, 0.06}), {.position = 0.05 * y_axis, .mass = 1});
    const Body palm = world.add(Shape::box({0.1, 0.02, 0.04}), {.position = 0.13 * y_axis, .mass = 0.5});
    const Joint lift =
        world.join({}, palm, {.type = prismatic, .anchor = 0.13 * y_axis, .motor = {.max_torque = 200}});
    for (const double side : {-1.0, 1.0}) {
      const glm::dvec3 position(0.04 * side, 0.08, 0);
      const Body finger = world.add(Shape::box({0.01, 0.06, 0.02}), {.position = position, .mass = 0.05});
      world.join(palm, finger,
                 {.type = prismatic,
                  .anchor = position,
                  .axis = -side * x_axis,
                  .motor = {.speed = 0.05, .max_torque = grip_force}});
    }
    simulate_for(world, 0.5);
    world.set_motor(lift, {.speed = 0.1, .max_torque = 200, .target = 0.2});
    simulate_for(world, 5);
    return get_position(box).y - 0.05;
  };
  EXPECT_NEAR(measure_lift(15), 0.2, 0.003);
  EXPECT_NEAR(measure_lift(8), 0, 0.003);
}

TEST_F(EverydayMachines, SliderCrankFollowsItsKinematicsAt600Rpm) {
  const Body crank = add_link(0, 0.05, 1);
  const Body rod = add_link(0.05, 0.2, 0.4);
  const Body piston = world.add(Shape::box({0.06, 0.06, 0.06}), {.position = 0.2 * x_axis, .mass = 0.5});
  const Joint shaft = add_hinge({}, crank, {0, 0, 0}, {.speed = 20 * pi, .max_torque = 200});
  add_hinge(crank, rod, 0.05 * x_axis);
  add_hinge(rod, piston, 0.2 * x_axis);
  world.join({}, piston, {.type = prismatic, .anchor = 0.2 * x_axis, .axis = x_axis});
  double max_error = 0;
  for (int i = 0; i < 60; ++i) {
    simulate_for(world, 1.0 / 60);
    const double angle = world.joint_position(shaft);
    const double expected_x =
        0.05 * std::cos(angle) + std::sqrt(0.15 * 0.15 - std::pow(0.05 * std::sin(angle), 2));
    max_error = std::max(max_error, std::abs(get_position(piston).x - expected_x));
  }
  EXPECT_LT(max_error, 0.001);
  EXPECT_NEAR(world.angular_velocity(crank).z, 20 * pi, 0.5);
}

TEST_F(EverydayMachines, DoublePendulumConservesEnergy) {
  const std::array links{add_link(0, 0.3, 1), add_link(0.3, 0.6, 1)};
  add_hinge({}, links[0], {0, 0, 0});
  add_hinge(links[0], links[1], 0.3 * x_axis);
  simulate_for(world, 10);
  double energy = 0;
  for (const Body link : links) {
    energy += gravity * get_position(link).y + std::pow(glm::length(world.velocity(link)), 2) / 2;
    energy += (0.3 * 0.3 + 0.02 * 0.02) / 12 * std::pow(world.angular_velocity(link).z, 2) / 2;
  }
  const double swing_energy = gravity * (0.15 + 0.45);
  EXPECT_NEAR(energy / swing_energy, 0, 0.05);
}

// The mass is released at the rest length, so it returns there after each period of 0.5 s.
TEST_F(EverydayMachines, MassOnSpringKeepsPeriodAndAmplitude) {
  const Body weight = world.add(Shape::sphere(0.03), {.mass = 0.5});
  const double stiffness = 0.5 * std::pow(4 * pi, 2);
  world.join({}, weight, {.type = distance, .anchor = 0.3 * y_axis, .spring = {.stiffness = stiffness}});
  const double amplitude = 0.5 * gravity / stiffness;
  simulate_for(world, 0.25);
  EXPECT_NEAR(get_position(weight).y, -2 * amplitude, 0.03 * amplitude);
  simulate_for(world, 4.75);
  EXPECT_NEAR(get_position(weight).y, 0, 0.1 * amplitude);
}

// After a horizontal release, the tension peaks at three times the weight.
TEST_F(EverydayMachines, SwingRopeBreaksOnlyBelowThreeTimesTheWeight) {
  const auto survives_swing = [&](double strength_ratio) {
    world = World();
    const Body load = world.add(Shape::sphere(0.2), {.position = 3.0 * x_axis, .mass = 70});
    const Joint rope = world.join({}, load,
                                  {.type = distance,
                                   .other_anchor = 3.0 * x_axis,
                                   .limits = glm::dvec2(0, 3),
                                   .break_force = strength_ratio * 70 * gravity});
    simulate_for(world, 3);
    return world.contains(rope);
  };
  EXPECT_TRUE(survives_swing(3.1));
  EXPECT_FALSE(survives_swing(2.9));
}

TEST_F(EverydayMachines, CraneHoistsContainerWithLightHook) {
  add_floor();
  const Body container = world.add(Shape::box({6, 2.6, 2.4}), {.position = 1.3 * y_axis, .mass = 20'000});
  const glm::dvec3 hook_position = 6.0 * y_axis;
  const Body hook = world.add(Shape::sphere(0.2), {.position = hook_position, .mass = 50});
  for (const double x : {-3.0, 3.0})
    for (const double z : {-1.2, 1.2})
      world.join(hook, container,
                 {.type = distance,
                  .anchor = hook_position,
                  .other_anchor = {x, 2.6, z},
                  .limits = glm::dvec2(0, glm::distance(hook_position, {x, 2.6, z}))});
  const Joint winch = world.join({}, hook,
                                 {.type = distance,
                                  .anchor = 30.0 * y_axis,
                                  .other_anchor = hook_position,
                                  .motor = {.speed = 1, .max_torque = 300'000, .target = 21}});
  simulate_for(world, 5);
  EXPECT_LT(glm::distance(get_position(container), 4.3 * y_axis), 0.03);
  EXPECT_NEAR(world.joint_force(winch).force.y / gravity, 20'050, 200);
}

TEST_F(EverydayMachines, CarAcceleratesByWheelTorqueAndSkidsByFriction) {
  add_floor({.friction = 0.8F});
  const Body chassis = world.add(Shape::box({4, 0.6, 1.4}), {.position = 0.55 * y_axis, .mass = 1200});
  std::vector<Joint> axles;
  for (const double x : {-1.3, 1.3})
    for (const double z : {-0.8, 0.8}) axles.push_back(add_wheel(chassis, {x, 0.3, z}, 20));
  for (const Joint axle : axles) world.set_motor(axle, {.speed = -200, .max_torque = 300});
  simulate_for(world, 5);
  const double speed = world.velocity(chassis).x;
  EXPECT_NEAR(speed, 5 * (4 * 300 / 0.3) / (1200 + 4 * 20 * 1.5), 0.3);

  const double start_x = get_position(chassis).x;
  for (const Joint axle : axles) world.set_motor(axle, {.max_torque = 10'000});
  simulate_for(world, 3);
  EXPECT_NEAR(get_position(chassis).x - start_x, speed * speed / (2 * 0.8 * gravity), 0.5);
  EXPECT_NEAR(get_position(chassis).z, 0, 0.2);
}

// Wheel speeds of 0.2 and 0.3 m/s on a 0.3 m track give a circle with a radius of 0.75 m, at 1 / 3 rad/s.
TEST_F(EverydayMachines, DifferentialDriveRobotMatchesOdometry) {
  add_floor({.friction = 0.8F});
  const std::array<Collider::Part, 2> parts{
      {{Shape::box({0.3, 0.05, 0.25}), {{-0.04, 0.06, 0}}}, {Shape::sphere(0.02), {{-0.16, 0.02, 0}}}}};
  const Body chassis = world.add(Collider(parts), {.mass = 4, .friction = 0});
  world.set_motor(add_wheel(chassis, {0, 0.05, -0.15}, 0.1), {.speed = -4, .max_torque = 0.3});
  world.set_motor(add_wheel(chassis, {0, 0.05, 0.15}, 0.1), {.speed = -6, .max_torque = 0.3});
  simulate_for(world, 1);
  const Transform start = world.pose(chassis);
  simulate_for(world, 1.5 * pi);
  EXPECT_LT(glm::distance(get_position(chassis), start({0.75, 0, -0.75})), 0.06);
}

// A motor with a finite torque turns the platform, and friction carries the rider with it.
TEST_F(EverydayMachines, CarouselCarriesRiderAtConstantRadius) {
  const Body platform = world.add(Shape::cylinder(2, 0.1), {.position = -0.05 * y_axis, .mass = 200});
  world.join({}, platform, {.type = hinge, .motor = {.speed = 1, .max_torque = 300}});
  const Body rider = world.add(Shape::box({0.4, 0.4, 0.4}), {.position = {1.5, 0.2, 0}, .mass = 30});
  simulate_for(world, 15);
  EXPECT_NEAR(world.angular_velocity(platform).y, 1, 0.01);
  EXPECT_LT(glm::distance(get_position(rider), world.pose(platform)({1.5, 0.25, 0})), 0.01);
}

// The arms of a governor rise until cos(angle) = g / (arm_length * angular_speed^2).
TEST_F(EverydayMachines, CentrifugalGovernorReachesEquilibriumAngle) {
  const Body shaft = world.add(Shape::cylinder(0.01, 0.4), {.mass = 1});
  world.join({}, shaft, {.type = hinge, .motor = {.speed = 10, .max_torque = 2}});
  const Body weight = world.add(Shape::sphere(0.02),
                                {.position = glm::angleAxis(0.3, z_axis) * (-0.2 * y_axis), .mass = 0.3});
  world.join(shaft, weight, {.type = hinge, .axis = z_axis, .spring = {.damping = 0.1}});
  simulate_for(world, 4);
  EXPECT_NEAR(get_position(weight).y, -gravity / 100, 0.002);
}

}  // namespace
}  // namespace orrery::test
