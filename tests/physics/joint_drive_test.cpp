// Springs, motors and limits on each joint type, against the analytic motion of one degree of freedom.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

/// Calls `check(trial, rig)` for three rigs of each type with a coordinate and, optionally, of a ball joint.
template <class Check>
void for_each_rig(bool includes_ball_joint, const Check& check) {
  using enum JointOptions::Type;
  for_each_trial(includes_ball_joint ? 12 : 9, [&](Trial& trial) {
    JointRig rig = includes_ball_joint ? JointRig(trial, {hinge, prismatic, distance, ball})
                                       : JointRig(trial, {hinge, prismatic, distance});
    SCOPED_TRACE(testing::Message() << "joint type " << static_cast<int>(rig.type));
    check(trial, rig);
  });
}

TEST(JointSprings, FollowDampedOscillator) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    const double frequency = trial.random.log_uniform(3, 30);
    const double damping_ratio = trial.random.uniform(0, 0.9);
    rig.create_joint({.spring = {.stiffness = rig.inertia * frequency * frequency,
                                 .damping = 2 * damping_ratio * frequency * rig.inertia}});
    const double damped_frequency = frequency * std::sqrt(1 - damping_ratio * damping_ratio);
    rig.set_speed(rig.unit * frequency);
    double max_error = 0;
    for (int step = 1; step <= trial.count_steps(4 * pi / frequency); ++step) {
      trial.world.step();
      const double time = step / 60.0;
      const double expected = frequency / damped_frequency * std::exp(-damping_ratio * frequency * time) *
                              std::sin(damped_frequency * time);
      max_error = std::max(max_error, std::abs(rig.get_displacement() / rig.unit - expected));
    }
    EXPECT_LT(max_error, 0.05) << frequency << " rad/s, damping ratio " << damping_ratio;
  });
}

TEST(JointSprings, ConserveEnergyWithoutDamping) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    const double frequency = trial.random.log_uniform(3, 60);
    rig.create_joint({.spring = {.stiffness = rig.inertia * frequency * frequency}});
    rig.set_speed(rig.unit * frequency);
    simulate_for(trial.world, 3);
    EXPECT_NEAR(std::hypot(rig.get_displacement(), rig.get_speed() / frequency) / rig.unit, 1, 0.05)
        << frequency << " rad/s";
  });
}

TEST(JointSprings, DeflectByLoadOverStiffness) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    const double frequency = trial.random.log_uniform(10, 300);
    const double stiffness = rig.inertia * frequency * frequency;
    const double expected = std::min(0.5, 300 / (frequency * frequency)) * rig.unit;
    rig.create_joint({.spring = {.stiffness = stiffness, .damping = 2 * frequency * rig.inertia}});
    rig.simulate_with_load(stiffness * expected, 1);
    EXPECT_NEAR(rig.get_displacement() / expected, 1, 0.02) << frequency << " rad/s";
  });
}

TEST(JointSprings, AreStableAtMaximumStiffness) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    rig.create_joint({.spring = {.stiffness = 1e18}});
    rig.set_speed(rig.unit);
    rig.simulate_with_load(10 * rig.unit * rig.inertia, 0.5);
    EXPECT_LT(std::abs(rig.get_displacement()), 1e-3 * rig.unit) << trial.index;
    EXPECT_LT(std::abs(rig.get_speed()), 1.01 * rig.unit);
  });
}

TEST(JointSprings, SetSpringWakesBodyAndMovesItToRestPosition) {
  for_each_rig(false, [](Trial& trial, JointRig& rig) {
    rig.create_joint({.spring = {.stiffness = rig.inertia}});
    simulate_for(trial.world, 0.7);
    ASSERT_FALSE(trial.world.awake(rig.body));
    const double expected = trial.random.uniform(-10, 10) * rig.unit;
    trial.world.set_spring(rig.joint, {100 * rig.inertia, 20 * rig.inertia, rig.origin + expected});
    simulate_for(trial.world, 1.2);
    EXPECT_NEAR(rig.get_displacement(), expected, 0.01 * rig.unit);
  });
}

TEST(JointMotors, MoveToTargetWithinSpeedLimitAndHoldIt) {
  for_each_rig(false, [](Trial& trial, JointRig& rig) {
    const double target = (trial.index % 2 == 0 ? 8 : -8) * rig.unit;
    const double max_force = 1000 * rig.unit * rig.inertia;
    rig.create_joint(
        {.motor = {.speed = -8 * rig.unit, .max_torque = max_force, .target = rig.origin + target}});
    simulate_for(trial.world, 0.5);
    EXPECT_NEAR(rig.get_displacement() / target, 0.5, 0.01);
    EXPECT_NEAR(rig.get_speed() / target, 1, 0.01);
    rig.simulate_with_load(max_force / 2, 1);
    EXPECT_NEAR(rig.get_displacement(), target, 0.01 * rig.unit);
  });
}

TEST(JointMotors, ReachTargetWithoutSpeedLimitOrOvershoot) {
  for_each_rig(false, [](Trial& trial, JointRig& rig) {
    const double target = trial.random.uniform(0.2, 10) * rig.unit;
    const double min_duration = trial.random.log_uniform(0.05, 1);  // At full force, with braking.
    const double acceleration = 4 * target / (min_duration * min_duration);
    rig.create_joint({.motor = {.max_torque = acceleration * rig.inertia, .target = rig.origin + target}});
    double max_displacement = 0;
    for (int step = 1; step <= trial.count_steps(2 * min_duration + 0.2); ++step) {
      trial.world.step();
      max_displacement = std::max(max_displacement, rig.get_displacement());
      ASSERT_LT(rig.get_speed(), 1.01 * acceleration * step / 60);
    }
    EXPECT_LT(max_displacement / target, 1.05);
    EXPECT_NEAR(rig.get_displacement() / target, 1, 0.01);
  });
}

TEST(JointMotors, FrictionDeceleratesUniformly) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    const double friction = 4 * rig.unit * rig.inertia;
    rig.create_joint({.motor = {.max_torque = friction}});
    rig.set_speed(4 * rig.unit);
    simulate_for(trial.world, 0.5);
    EXPECT_NEAR(rig.get_speed() / rig.unit, 2, 0.02);
    simulate_for(trial.world, 0.6);
    rig.simulate_with_load(0.9 * friction, 0.5);
    EXPECT_NEAR(rig.get_displacement() / rig.unit, 2, 0.02);
  });
}

TEST(JointLimits, StopCoordinateAtBothEnds) {
  for_each_rig(true, [](Trial& trial, JointRig& rig) {
    const bool is_ball_joint = rig.type == JointOptions::Type::ball;
    const double extent = (is_ball_joint ? 3 : 15) * rig.unit;
    const glm::dvec2 limits{-trial.random.uniform(0.1, 1) * extent, trial.random.uniform(0.1, 1) * extent};
    rig.create_joint(is_ball_joint ? JointOptions{.twist_limits = limits}
                                   : JointOptions{.limits = rig.origin + limits});
    for (const double limit : {limits.x, limits.y}) {
      rig.set_speed(std::copysign(20 * extent, limit));
      rig.simulate_with_load(std::copysign(10 * extent * rig.inertia, limit), 0.25);
      EXPECT_NEAR(rig.get_displacement(), limit, 0.01 * rig.unit);
    }
  });
}

TEST(JointLimits, SwingStaysInsideCone) {
  for_each_trial(12, [](Trial& trial) {
    JointRig rig(trial, {JointOptions::Type::ball});
    const double limit = trial.index == 2 ? 0 : trial.random.uniform(0.05, 2.8);
    rig.create_joint({.swing_limit = limit});
    const glm::dvec3 swing_axis = glm::normalize(glm::cross(rig.axis, trial.random.direction()));
    trial.world.set_angular_velocity(rig.body, 20.0 * swing_axis + trial.random.uniform(-2, 2) * rig.axis);
    double max_swing = 0;
    for (int step = 0; step < 40; ++step) {
      trial.world.step();
      const double cosine = glm::dot(rig.axis, trial.world.pose(rig.body).rotation * rig.axis);
      max_swing = std::max(max_swing, std::acos(std::min(cosine, 1.0)));
    }
    EXPECT_NEAR(max_swing, limit, 0.02);
  });
}

TEST(JointPosition, CountsRevolutionsOnlyWithLimits) {
  for_each_trial(8, [](Trial& trial) {
    JointRig rig(trial, {JointOptions::Type::hinge});
    const bool has_limits = trial.index % 2 == 0;
    rig.create_joint(has_limits ? JointOptions{.limits = glm::dvec2(-1e4, 1e4)} : JointOptions{});
    const double speed = trial.random.uniform(-500, 500);
    rig.set_speed(speed);
    simulate_for(trial.world, 1);
    const double angle = rig.get_displacement();
    EXPECT_NEAR(has_limits ? angle - speed : std::remainder(angle - speed, 2 * pi), 0, 1e-3 * std::abs(speed))
        << speed << " rad/s";
    EXPECT_TRUE(has_limits || std::abs(angle) <= pi);
  });
}

TEST(PrismaticJoint, SlidesDownInclinedAxisWithoutRotating) {
  for_each_trial(8, [](Trial& trial) {
    World& world = trial.world;
    const glm::dvec3 axis = trial.random.direction();
    const glm::dquat rotation = trial.random.rotation();
    const Body body = world.add(trial.draw_shape(), {.rotation = rotation});
    const Joint joint = world.join({}, body,
                                   {.type = JointOptions::Type::prismatic,
                                    .anchor = trial.size * trial.random.in_sphere(),
                                    .axis = axis});
    simulate_for(world, 0.5);
    const double expected = -gravity * axis.y / 8;
    EXPECT_NEAR(world.joint_position(joint) / expected, 1, 0.01);
    EXPECT_LT(glm::distance(trial.get_position(body), world.joint_position(joint) * axis), 0.01 * trial.size);
    EXPECT_LT(compute_rotation_angle(world.pose(body).rotation, rotation), 0.01);
  });
}

TEST(PrismaticJoint, AxisRotatesWithFirstBody) {
  World world({.gravity = {0, 0, 0}});
  const Body rod =
      world.add(Shape::sphere(0.1), {.type = BodyType::kinematic, .angular_velocity = 2.0 * y_axis});
  const Body bead = world.add(
      Shape::sphere(0.1), {.position = x_axis, .velocity = -2.0 * z_axis, .angular_velocity = 2.0 * y_axis});
  const Joint joint =
      world.join(rod, bead, {.type = JointOptions::Type::prismatic, .anchor = x_axis, .axis = x_axis});
  simulate_for(world, 1);
  EXPECT_NEAR(1 + world.joint_position(joint), std::cosh(2), 0.04);
  EXPECT_LT(glm::distance(world.pose(bead).position, world.pose(rod)(std::cosh(2) * x_axis)), 0.04);
}

}  // namespace
}  // namespace orrery::test
