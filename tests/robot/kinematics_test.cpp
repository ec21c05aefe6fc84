#include "robot/test_robots.hpp"
#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"

#include <orrery/robot.hpp>

#include <gmock/gmock.h>
#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {
namespace {

using RobotKinematics = UrdfFixture;
ON_EACH_INSTRUCTION_SET(ForwardKinematics);

/// Returns the motion of `joint` from its definition, with matrices. A planar joint's axis must be z.
glm::dmat4 compute_reference_motion(const Robot::Joint& joint, const JointValues& values) {
  using enum Robot::Joint::Type;
  const glm::dmat4 identity(1);
  const auto get_value = [&](const char* suffix) { return values.at(joint.name + suffix); };
  if (joint.type == fixed) return identity;
  if (joint.type == planar)
    return glm::rotate(glm::translate(identity, {get_value("/x"), get_value("/y"), 0}), get_value("/theta"),
                       joint.axis);
  if (joint.type == floating) {
    return glm::translate(identity, {get_value("/x"), get_value("/y"), get_value("/z")}) *
           glm::mat4_cast(glm::dquat(glm::dvec3(get_value("/roll"), get_value("/pitch"), get_value("/yaw"))));
  }
  const double position = joint.mimic
                              ? joint.mimic->multiplier * values.at(joint.mimic->joint) + joint.mimic->offset
                              : get_value("");
  return joint.type == prismatic ? glm::translate(identity, position * joint.axis)
                                 : glm::rotate(identity, position, joint.axis);
}

void expect_equal_poses(const Transform& pose, const glm::dmat4& expected) {
  for (const glm::dvec3 point : {glm::dvec3(1, 0, 0), glm::dvec3(0, 1, 0), glm::dvec3(0, 0, 1)})
    EXPECT_LT(glm::distance(pose(point), glm::dvec3(expected * glm::dvec4(point, 1))), 1e-12);
}

TEST_P(ForwardKinematics, BatchMatchesMatrixProducts) {
  Robot robot = read_random_robot(1);
  std::ranges::find(robot.joints, Robot::Joint::Type::planar, &Robot::Joint::type)->axis = {0, 0, 1};
  const Kinematics kinematics(robot);
  const std::size_t variable_count = kinematics.variables().size();
  ASSERT_EQ(variable_count, 5 + 3 + 6);
  constexpr std::size_t count = 23;
  std::vector<double> configurations = kinematics.sample_configurations(count);
  const auto continuous = std::ranges::find(kinematics.variables(), "to_2", &Kinematics::Variable::name);
  configurations[continuous - kinematics.variables().begin()] = -100.5;
  std::vector<Transform> poses(count * robot.links.size());
  kinematics.compute_link_poses(configurations, poses);
  for (std::size_t i = 0; i < count; ++i) {
    const auto configuration = std::span(configurations).subspan(i * variable_count, variable_count);
    const JointValues values = kinematics.to_joint_values(configuration);
    std::vector<glm::dmat4> expected(robot.links.size(), glm::dmat4(1));
    for (const Robot::Joint& joint : robot.joints)
      expected[joint.child] = expected[joint.parent] * joint.origin * compute_reference_motion(joint, values);
    const std::vector<Transform> single_poses = kinematics.compute_link_poses(configuration);
    for (std::size_t link = 0; link < expected.size(); ++link) {
      expect_equal_poses(poses[i * expected.size() + link], expected[link]);
      expect_equal_poses(single_poses[link], expected[link]);
    }
  }
}

TEST_F(RobotKinematics, PlanarJointMovesPerpendicularToItsAxis) {
  const Kinematics kinematics(parse_urdf(
      make_urdf(make_link("a") + make_link("b") + make_joint("planar", "a", "b", "<axis xyz='1 2 -2'/>"))));
  const Transform pose = kinematics.compute_link_poses(std::array{3.0, 4.0, 1.0})[1];
  EXPECT_NEAR(glm::length(pose.position), 5, 1e-14);
  EXPECT_NEAR(glm::dot(pose.position, {1, 2, -2}), 0, 1e-14);
  EXPECT_NEAR(glm::dot(pose.rotation, glm::angleAxis(1.0, glm::dvec3(1, 2, -2) / 3.0)), 1, 1e-14);
}

TEST_F(RobotKinematics, ReadsLimits) {
  const auto read_limits = [&](const std::string& type, const std::string& limit) {
    return parse_urdf(make_urdf(make_link("a") + make_link("b") + make_joint(type, "a", "b", limit)))
        .joints[0]
        .limits;
  };
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const std::string limit =
      "<limit lower='-1' upper='3' velocity='4' effort='10' acceleration='0.25' jerk='2'/>";
  EXPECT_THAT(read_limits("revolute", limit), testing::FieldsAre(-1, 3, 4, 10, 0.25, 2));
  EXPECT_THAT(read_limits("continuous", limit), testing::FieldsAre(-infinite, infinite, 4, 10, 0.25, 2));
  EXPECT_THAT(read_limits("prismatic", "<limit upper='1' effort='inf' velocity='2'/>"),
              testing::FieldsAre(0, 1, 2, infinite, infinite, infinite));
  EXPECT_ERROR(read_limits("revolute", "<limit upper='nan'/>"), "upper must be a finite number, got \"nan\"");
  EXPECT_ERROR(read_limits("hinge", ""), "type must be fixed, revolute");
  EXPECT_ERROR(read_limits("revolute", "<axis xyz='0 0 0'/>"), "xyz must be a unit vector");
}

TEST_F(RobotKinematics, ResolvesMimicChains) {
  const auto make_chain = [&](const std::string& first_type, const std::string& first_content) {
    return parse_urdf(
        make_urdf(make_link("a") + make_link("b") + make_link("c") + make_link("d") +
                  make_joint("prismatic", "a", "d", "<mimic joint='to_c' multiplier='3' offset='0.5'/>") +
                  make_joint("prismatic", "a", "c", "<mimic joint='to_b' multiplier='-2' offset='1'/>") +
                  make_joint(first_type, "a", "b", first_content)));
  };
  EXPECT_EQ(Kinematics(make_chain("prismatic", "")).compute_link_poses(std::array{4.0})[3].position.x, -20.5);
  EXPECT_EQ(Kinematics(make_chain("fixed", "")).compute_link_poses({})[3].position.x, 3.5);
  EXPECT_ERROR(Kinematics(make_chain("prismatic", "<mimic joint='to_d'/>")), "form a cycle");
  const Robot unknown_mimic = make_chain("prismatic", "<mimic joint='x'/>");
  EXPECT_THAT(unknown_mimic.warnings, testing::ElementsAre(testing::HasSubstr("unknown joint \"x\"")));
  EXPECT_EQ(Kinematics(unknown_mimic).variables().size(), 1);
  EXPECT_ERROR(Kinematics(make_chain("planar", "")), "more than one degree of freedom");
  EXPECT_ERROR(Kinematics(make_chain("revolute", "<limit lower='1' upper='-1'/>")),
               "lower <= upper, got [1, -1]");
}

TEST_F(RobotKinematics, ErrorsNameJointAndValue) {
  const Kinematics kinematics(parse_urdf(arm_urdf));
  EXPECT_THAT(kinematics.make_configuration(), testing::ElementsAre(0.5));
  EXPECT_ERROR(kinematics.make_configuration({{"elbow", 2}}), "unknown joint \"elbow\" cannot be set to 2");
  EXPECT_ERROR(kinematics.make_configuration({{"mount", 2}}), "\"mount\" is fixed, and cannot be set to 2");
  EXPECT_ERROR(kinematics.make_configuration({{"1", 1.25}}), "joint \"1\" must be in [0.5, 1] rad, got 1.25");
  EXPECT_NO_THROW(kinematics.validate_configuration(std::array<double, 1>{std::nextafter(1.0F, 2.0F)}));
  std::vector<Transform> poses(5 * kinematics.link_count());
  EXPECT_ERROR(kinematics.compute_link_poses(std::array{1.0, 1.0, std::nan(""), 1.0, 1.0}, poses),
               "joint \"1\" must be in [0.5, 1] rad, got nan");
  EXPECT_ERROR(kinematics.compute_link_poses(std::array{1.0, 1.0}, poses), "must have 5 values");
}

TEST_F(RobotKinematics, ParsesJointValues) {
  EXPECT_EQ(parse_joint_values(" a = -1.5, b/x=+2e-1,"), (JointValues{{"a", -1.5}, {"b/x", 0.2}}));
  EXPECT_ERROR(parse_joint_values("a=0,5"), "must be NAME=VALUE, got \"5\"");
  EXPECT_ERROR(parse_joint_values("a=nan"), "joint \"a\" must be a finite number, got \"nan\"");
  EXPECT_ERROR(parse_joint_values("a=1,a=2"), "joint \"a\" is set twice");
}

TEST_F(RobotKinematics, LockedJointsKeepTheirPoses) {
  const Robot robot = read_random_robot(2);
  const Kinematics kinematics(robot);
  const Kinematics locked(lock_joints(robot, {{"to_1", 0.7}, {"to_7/y", 0.3}}));
  EXPECT_EQ(locked.variables().size(), kinematics.variables().size() - 4);
  const std::vector<double> configuration = locked.sample_configurations(1);
  JointValues values = locked.to_joint_values(configuration);
  values.insert({{"to_1", 0.7}, {"to_7/y", 0.3}});
  const std::vector<Transform> expected =
      kinematics.compute_link_poses(kinematics.make_configuration(values));
  const std::vector<Transform> poses = locked.compute_link_poses(configuration);
  for (std::size_t i = 0; i < poses.size(); ++i)
    EXPECT_LT(glm::distance(poses[i]({1, 2, 3}), expected[i]({1, 2, 3})), 1e-12);
}

TEST_F(RobotKinematics, PosedModelIsInRootFrame) {
  const Model model = posed_model(parse_urdf(arm_urdf));
  EXPECT_THAT(model.parts, testing::ElementsAre("no", "tip: \"<1>\""));
  ASSERT_EQ(model.instances.size(), 2);
  // The fixed joint raises both links by 1 m, and the tip's sphere has an origin of its own.
  EXPECT_EQ(model.instances[0].transform[3], glm::dvec4(0, 0, 1, 1));
  EXPECT_LT(glm::distance(model.instances[1].transform[3], glm::dvec4(0.00001, 0, 1.3, 1)), 1e-12);
  EXPECT_DOUBLE_EQ(glm::length(model.instances[1].transform[0]), 0.02);
}

}  // namespace
}  // namespace orrery::test
