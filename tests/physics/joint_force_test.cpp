// World::joint_force against statics, and the joints that break under it.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

/// A body at the origin that a joint holds still against gravity, and the load that statics predicts.
struct Cantilever {
  /// `force_factor` and `torque_factor` are the break thresholds, as multiples of the expected load.
  explicit Cantilever(Trial& trial, double force_factor = HUGE_VAL, double torque_factor = HUGE_VAL)
      : body(trial.world.add(trial.draw_shape(), {})), anchor(trial.size * x_axis) {
    using enum JointOptions::Type;
    const bool is_second_body = trial.random.index(2) == 0;
    expected.force = (is_second_body ? gravity : -gravity) * trial.world.mass(body) * y_axis;
    expected.torque = glm::cross(-anchor, expected.force);
    JointOptions options{.type = std::array{fixed, hinge, prismatic, ball}[trial.index % 4],
                         .anchor = anchor,
                         .axis = trial.random.direction(),
                         .break_force = force_factor * glm::length(expected.force),
                         .break_torque = torque_factor * glm::length(expected.torque)};
    if (options.type == prismatic) options.limits = glm::dvec2(0);
    if (options.type == hinge || options.type == ball)
      options.motor.max_torque = 5 * glm::length(expected.torque);
    joint = is_second_body ? trial.world.join({}, body, options) : trial.world.join(body, {}, options);
    second_body = is_second_body ? body : Body{};
  }

  Body body;
  glm::dvec3 anchor;
  Body second_body;
  Joint joint;
  JointForce expected;
};

TEST(JointLoad, MatchesStaticsAwakeAndAsleep) {
  for_each_trial(16, [](Trial& trial) {
    const Cantilever cantilever(trial);
    const auto& [force, torque] = cantilever.expected;
    for (const double seconds : {0.3, 1.0}) {
      simulate_for(trial.world, seconds);
      const JointForce actual = trial.world.joint_force(cantilever.joint);
      EXPECT_LT(glm::distance(actual.force, force) / glm::length(force), 0.01);
      EXPECT_LT(glm::distance(actual.torque, torque) / glm::length(torque), 0.01);
    }
    EXPECT_FALSE(trial.world.awake(cantilever.body));
  });
}

TEST(JointLoad, IncludesSpring) {
  for_each_trial(8, [](Trial& trial) {
    using enum JointOptions::Type;
    JointRig rig(trial, {hinge, prismatic, distance, ball});
    rig.create_joint({.spring = {400 * rig.inertia, 40 * rig.inertia}});
    const double load = 100 * rig.unit * rig.inertia;
    rig.simulate_with_load(load, 0.6);
    const JointForce actual = trial.world.joint_force(rig.joint);
    EXPECT_LT(glm::length((rig.is_angular() ? actual.torque : actual.force) / load + rig.axis), 0.01);
  });
}

TEST(JointBreaking, DoesNotOccurBelowThresholds) {
  for_each_trial(16, [](Trial& trial) {
    const Cantilever cantilever(trial, 1.2, 1.2);
    simulate_for(trial.world, 0.3);
    EXPECT_TRUE(trial.world.contains(cantilever.joint));
  });
}

TEST(JointBreaking, ReportsOneEventAboveEitherThreshold) {
  for_each_trial(16, [](Trial& trial) {
    const bool breaks_by_force = trial.index / 4 % 2 == 0;
    const Cantilever cantilever(trial, breaks_by_force ? 0.8 : 2, breaks_by_force ? 2 : 0.8);
    trial.world.advance(0.25);
    EXPECT_FALSE(trial.world.contains(cantilever.joint));
    ASSERT_EQ(trial.world.events().size(), 1);
    const Event event = trial.world.events().front();
    EXPECT_EQ(event.kind, Event::Kind::joint_broke);
    EXPECT_EQ(event.joint, cantilever.joint);
    EXPECT_EQ(event.b, cantilever.second_body);
    EXPECT_LT(glm::distance(event.point, cantilever.anchor), 0.01 * trial.size);
    const glm::dvec3 expected_impulse = cantilever.expected.force / 60.0;
    EXPECT_LT(glm::distance(event.impulse * event.normal, expected_impulse) / glm::length(expected_impulse),
              0.2);
    EXPECT_LT(trial.world.velocity(cantilever.body).y, -2);
  });
}

TEST(JointBreaking, RestoresCollisionBetweenItsBodies) {
  World world;
  const Body base = world.add(Shape::box({1, 1, 1}), {.type = BodyType::fixed});
  const Body box = world.add(Shape::box({1, 1, 1}), {.position = 1.01 * y_axis});
  world.join(base, box, {.type = JointOptions::Type::fixed, .break_force = 1});
  simulate_for(world, 1);
  EXPECT_NEAR(world.pose(box).position.y, 1, 0.005);
}

}  // namespace
}  // namespace orrery::test
