// World::set_pose on bodies with joints.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

/// A row of six 1 m cubes without gravity, with one joint of each type.
struct Linkage {
  explicit Linkage(BodyType root_type) {
    using enum JointOptions::Type;
    bodies.push_back(world.add(Shape::box({1, 1, 1}), {.type = root_type}));
    for (const JointOptions::Type type : {ball, hinge, fixed, distance, prismatic}) {
      const glm::dvec3 position = 2.0 * static_cast<double>(bodies.size()) * x_axis;
      const Body body = world.add(Shape::box({1, 1, 1}), {.position = position});
      world.join(bodies.back(), body, {.type = type, .anchor = position - x_axis, .other_anchor = position});
      bodies.push_back(body);
    }
  }

  /// Returns the initial pose of body `index`, moved by `motion`.
  static Transform compute_pose(std::size_t index, const Transform& motion) {
    return {motion(2.0 * static_cast<double>(index) * x_axis), motion.rotation};
  }

  /// Expects the bodies from `first_index` on to be at rest and moved by `motion`, and the others not to
  /// move.
  void expect_motion(const Transform& motion, std::size_t first_index = 0) {
    world.step();
    for (std::size_t index = 0; index < bodies.size(); ++index) {
      const Transform expected = compute_pose(index, index < first_index ? Transform{} : motion);
      const Transform actual = world.pose(bodies[index]);
      ASSERT_LT(glm::distance(actual.position, expected.position), 0.02) << "body " << index;
      ASSERT_LT(compute_rotation_angle(actual.rotation, expected.rotation), 0.02) << "body " << index;
      ASSERT_LT(glm::length(world.velocity(bodies[index])), 0.05) << "body " << index;
    }
  }

  World world{{.gravity = {0, 0, 0}}};
  std::vector<Body> bodies;
};

TEST(Teleport, CarriesLinkageFromRootOfAnyType) {
  for_each_trial(18, [](Trial& trial) {
    Linkage linkage(static_cast<BodyType>(trial.index % 3));
    if (trial.index % 2 == 0) simulate_for(linkage.world, 0.6);  // Puts it to sleep.
    const Transform motion{trial.random.log_uniform(1, 1e6) * trial.random.direction(),
                           trial.random.rotation()};
    linkage.world.set_pose(linkage.bodies[0], {y_axis});
    linkage.world.set_pose(linkage.bodies[0], motion);
    linkage.expect_motion(motion);
  });
}

TEST(Teleport, PosesEveryBodyOnce) {
  for_each_trial(6, [](Trial& trial) {
    Linkage linkage(BodyType::dynamic);
    const Transform motion{100.0 * trial.random.direction(), trial.random.rotation()};
    for (std::size_t count = 0; count < 6; ++count) {
      const std::size_t index = (5 * count + trial.index) % 6;
      linkage.world.set_pose(linkage.bodies[index], Linkage::compute_pose(index, motion));
    }
    linkage.expect_motion(motion);
  });
}

TEST(Teleport, RotatesLimbAboutItsJointWithoutMovingRoot) {
  for_each_trial(6, [](Trial& trial) {
    Linkage linkage(BodyType::dynamic);
    const glm::dquat rotation = glm::angleAxis(trial.random.uniform(0.3, 1.2), trial.random.direction());
    const Transform motion{x_axis - rotation * x_axis, rotation};
    linkage.world.set_pose(linkage.bodies[1], Linkage::compute_pose(1, motion));
    linkage.expect_motion(motion, 1);
  });
}

TEST(Teleport, SmallMoveDoesNotAccelerateLinkage) {
  for (const double length : {0.001, 0.004, 0.008, 0.015, 0.05}) {
    SCOPED_TRACE(length);
    Linkage linkage(BodyType::dynamic);
    linkage.world.set_pose(linkage.bodies[0], {length * x_axis});
    linkage.expect_motion({length * x_axis});
  }
}

TEST(Teleport, LiftsCarWithItsSuspendedWheels) {
  World world;
  const Body chassis = world.add(Shape::box({4, 0.5, 2}), {.gravity_scale = 0});
  const glm::dvec3 wheel_position(1.5, -0.5, 1);
  const Body wheel = world.add(Shape::sphere(0.3), {.position = wheel_position, .gravity_scale = 0});
  world.join(chassis, wheel,
             {.type = JointOptions::Type::prismatic, .anchor = wheel_position, .spring = {5e4, 2e3}});
  world.set_pose(chassis, {10.0 * y_axis});
  world.step();
  EXPECT_LT(glm::distance(world.pose(wheel).position, wheel_position + 10.0 * y_axis), 0.02);
}

TEST(Teleport, RotatedCarDoesNotBreakItsJoints) {
  World world({.gravity = {0, 0, 0}});
  const Body chassis = world.add(Shape::box({4, 0.5, 2}), {.velocity = 10.0 * x_axis});
  const Body wheel = world.add(Shape::sphere(0.3), {.position = z_axis, .velocity = 10.0 * x_axis});
  const Joint axle =
      world.join(chassis, wheel,
                 {.type = JointOptions::Type::hinge, .anchor = z_axis, .axis = z_axis, .break_force = 1e4});
  world.step();
  world.set_pose(chassis, {100.0 * x_axis, glm::angleAxis(2.0, y_axis)});
  world.step();
  EXPECT_TRUE(world.contains(axle));
}

}  // namespace
}  // namespace orrery::test
