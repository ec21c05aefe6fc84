// Simulates the jointed scenes in examples/, and compares each with its known outcome.
#include <orrery/engine/scene_file.hpp>

#include <gmock/gmock.h>

#include <format>
#include <numbers>

namespace orrery::test {
namespace {

/// The largest violations of a scene's joints, computed from the poses of their bodies.
struct JointErrors {
  /// The separation of two anchors, or the excess over a prismatic joint's limits, in metres.
  double distance = 0;
  /// The misalignment of a constrained axis, or the excess over an angular limit, in radians.
  double angle = 0;
};

double compute_excess(double value, const std::optional<glm::dvec2>& limits) {
  return limits ? std::abs(value - std::clamp(value, limits->x, limits->y)) : 0;
}

class ExampleScenes : public testing::Test {
 protected:
  void load_scene(const std::string& name) {
    file = read_scene(ORRERY_TEST_SOURCE "/../../examples/" + name);
    EXPECT_THAT(file.warnings, testing::IsEmpty());
    for (const SceneJoint& joint : file.joints)
      initial_poses_.push_back({get_pose(joint.body_a), get_pose(joint.body_b)});
  }

  [[nodiscard]] Body find_body(const std::string& name) const {
    for (const auto& [object_name, entity] : file.objects) {
      if (object_name == name) return entity.body;
    }
    throw Error("the scene has no object named " + name);
  }

  /// Runs one step, and updates `max_errors`.
  void step_world() {
    world.step();
    for (std::size_t i = 0; i < file.joints.size(); ++i) measure_joint(file.joints[i], initial_poses_[i]);
  }

  SceneFile file;
  World& world = file.engine.world;
  JointErrors max_errors;

 private:
  [[nodiscard]] Transform get_pose(Body body) const {
    return body == Body() ? Transform() : world.pose(body);
  }

  void measure_joint(const SceneJoint& joint, const std::array<Transform, 2>& initial_poses) {
    using enum JointOptions::Type;
    const JointOptions& options = joint.options;
    std::array<glm::dquat, 2> rotations{};
    std::array<glm::dvec3, 2> anchors{};
    for (const int side : {0, 1}) {
      const Transform pose = get_pose(side == 0 ? joint.body_a : joint.body_b);
      rotations.at(side) = pose.rotation * glm::conjugate(initial_poses.at(side).rotation);
      anchors.at(side) =
          pose.position + rotations.at(side) * (options.anchor - initial_poses.at(side).position);
    }

    // The motion of the second body, in the frame in which the first body has not moved.
    const glm::dvec3 offset = glm::conjugate(rotations[0]) * (anchors[1] - anchors[0]);
    const glm::dquat rotation = glm::conjugate(rotations[0]) * rotations[1];
    const glm::dvec3 axis = glm::normalize(options.axis);
    const double translation = options.type == prismatic ? glm::dot(offset, axis) : 0;
    const double swing = std::acos(std::clamp(glm::dot(axis, rotation * axis), -1.0, 1.0));
    const double twist = 2 * std::atan(glm::dot(axis, {rotation.x, rotation.y, rotation.z}) / rotation.w);

    double max_swing = 0;
    std::optional twist_limits = glm::dvec2(0);
    if (options.type == hinge) twist_limits = options.limits;
    if (options.type == ball) {
      max_swing = options.swing_limit.value_or(std::numbers::pi);
      twist_limits = options.twist_limits;
    }
    max_errors.distance =
        std::max({max_errors.distance, glm::distance(offset, translation * axis),
                  options.type == prismatic ? compute_excess(translation, options.limits) : 0});
    max_errors.angle = std::max({max_errors.angle, swing - max_swing, compute_excess(twist, twist_limits)});
  }

  /// The poses of the two bodies of each of `file.joints`.
  std::vector<std::array<Transform, 2>> initial_poses_;
};

TEST_F(ExampleScenes, RagdollDescendsWithinJointLimits) {
  load_scene("ragdoll.toml");
  for (int step = 0; step < 240; ++step) step_world();
  // The pelvis starts 3.4 m above the floor.
  EXPECT_THAT(world.pose(find_body("pelvis")).position.y, testing::AllOf(testing::Gt(0.08), testing::Lt(1)));
  EXPECT_LT(max_errors.distance, 0.004);
  EXPECT_LT(max_errors.angle, glm::radians(2.0));
}

TEST_F(ExampleScenes, CarDrivesStraightAtWheelSpeed) {
  load_scene("car.toml");
  constexpr double wheel_radius = 0.4;
  constexpr double wheel_speed = glm::radians(450.0);
  constexpr double wheel_angle = glm::radians(1800.0);
  const Body chassis = find_body("chassis");
  const glm::dvec3 start = world.pose(chassis).position;
  // The car has finished accelerating after 75 steps, and has not reached the first bump.
  for (int step = 0; step < 75; ++step) step_world();
  EXPECT_NEAR(world.velocity(find_body("wheel.0")).x, wheel_speed * wheel_radius, 0.05);
  for (int step = 75; step < 360; ++step) step_world();
  EXPECT_LT(glm::length(world.velocity(chassis)), 0.1);
  const glm::dvec3 displacement = world.pose(chassis).position - start;
  // The rear wheels lock at their target, and the car then skids for about 1.2 m.
  EXPECT_NEAR(displacement.x, wheel_angle * wheel_radius + 1.2, 0.5);
  // The springs are preloaded with the car's weight.
  EXPECT_NEAR(displacement.y, 0, 0.01);
  EXPECT_NEAR(displacement.z, 0, 0.05);
  EXPECT_LT(max_errors.distance, 0.004);
  EXPECT_LT(max_errors.angle, glm::radians(1.0));
}

TEST_F(ExampleScenes, BridgeSupportsCarryTotalWeight) {
  load_scene("bridge.toml");
  constexpr int step_count = 120;
  const double time_step = world.settings().step;
  glm::dvec3 support_impulse(0);
  for (int step = 0; step < step_count; ++step) {
    step_world();
    for (const SceneJoint& joint : file.joints) {
      if (joint.body_a == Body()) support_impulse += world.joint_force(joint.handle).force * time_step;
    }
  }

  // Everything starts at rest, and only gravity and the supports act on it.
  glm::dvec3 momentum(0);
  glm::dvec3 gravity_impulse(0);
  for (const auto& [name, entity] : file.objects) {
    if (!world.contains(entity.body) || std::isinf(world.mass(entity.body))) continue;
    momentum += world.mass(entity.body) * world.velocity(entity.body);
    gravity_impulse += world.mass(entity.body) * world.settings().gravity * (step_count * time_step);
  }
  EXPECT_LT(glm::distance(support_impulse + gravity_impulse, momentum), 0.01 * glm::length(gravity_impulse));
  EXPECT_GT(world.pose(find_body("barrel")).position.y, -1);
  EXPECT_GT(world.pose(find_body("crate")).position.y, -1);
  EXPECT_LT(max_errors.distance, 0.005);
}

TEST_F(ExampleScenes, CradleTransfersSpeedToLastSphere) {
  load_scene("cradle.toml");
  std::array<double, 5> max_speeds{};
  std::array<double, 5> final_speeds{};
  // The first sphere descends for 0.21 s, and then the last one rises for as long.
  for (int step = 0; step < 24; ++step) {
    step_world();
    for (std::size_t i = 0; i < max_speeds.size(); ++i) {
      final_speeds.at(i) = glm::length(world.velocity(find_body(std::format("ball.{}", i))));
      max_speeds.at(i) = std::max(max_speeds.at(i), final_speeds.at(i));
    }
  }
  // Conservation of energy for a solid sphere of radius 0.02 m on a 0.16 m pendulum, released at 40 degrees.
  const double height = 0.16 * (1 - std::cos(glm::radians(40.0)));
  const double impact_speed = std::sqrt(2 * 9.81 * height / (1 + 0.4 * std::pow(0.02 / 0.16, 2)));
  EXPECT_NEAR(max_speeds[0], impact_speed, 0.02 * impact_speed);
  EXPECT_NEAR(max_speeds[4], impact_speed, 0.02 * impact_speed);
  EXPECT_LT(std::max({final_speeds[0], max_speeds[1], max_speeds[2], max_speeds[3]}), 0.02 * impact_speed);
  EXPECT_LT(max_errors.distance, 0.01 * 0.16);
}

}  // namespace
}  // namespace orrery::test
