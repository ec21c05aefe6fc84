// The [[joint]] tables of a scene file.
#include <orrery/engine/scene_file.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

#include <format>
#include <numbers>

namespace orrery::test {
namespace {

class SceneJoints : public testing::Test {
 protected:
  /// Reads a scene in which a joint of `type` attaches a 2 kg sphere at the origin to the world. `keys`
  /// belong to the joint, from line 6.
  SceneFile read_joint(const std::string& type, const std::string& keys) {
    return read_scene(directory_.write_file(
        "a.toml",
        "version = 1\nobject = [{ name = 'bob', sphere = 0.5, mass = 2, body = 'dynamic' }]\n"
        "[[joint]]\nb = 'bob'\ntype = '" +
            type + "'\n" + keys));
  }

  /// Returns the coordinate of the joint from `read_joint` after `seconds`, in radians or metres.
  double simulate_joint(const std::string& type, const std::string& keys, double seconds) {
    SceneFile file = read_joint(type, keys);
    EXPECT_THAT(file.warnings, testing::IsEmpty());
    file.engine.simulate(seconds);
    return file.engine.world.joint_position(file.joints.at(0).handle);
  }

 private:
  TemporaryDirectory directory_;
};

TEST_F(SceneJoints, HingeUsesDegrees) {
  const auto simulate_hinge = [&](const std::string& keys, double seconds) {
    return glm::degrees(simulate_joint("hinge", keys, seconds));
  };
  EXPECT_NEAR(simulate_hinge("motor_torque = 1000\nmotor_speed = 90", 0.5), 45, 0.5);
  EXPECT_NEAR(simulate_hinge("motor_torque = 1000\nmotor_speed = 1000\nmotor_target = -400", 0.7), -400, 0.5);
  EXPECT_NEAR(simulate_hinge("motor_torque = 50\nmotor_speed = 1000\nlimits = [0, 500]", 0.8), 500, 0.5);
  // The moment of inertia is 0.2 kg m^2, so this spring is critically damped at 20 rad/s.
  EXPECT_NEAR(simulate_hinge("spring_stiffness = 80\nspring_damping = 8\nspring_rest_position = 30", 0.6), 30,
              0.1);
}

TEST_F(SceneJoints, LinearJointsUseMetres) {
  EXPECT_NEAR(simulate_joint("prismatic", "limits = [-0.25, 1]", 0.5), -0.25, 2e-3);
  EXPECT_NEAR(simulate_joint("prismatic", "motor_force = 1e4\nmotor_speed = 2", 0.5), 1, 0.01);
  EXPECT_NEAR(simulate_joint("distance",
                             "anchor = [0, 2, 0]\nmotor_force = 1e3\nmotor_speed = 4\nmotor_target = 1", 0.6),
              1, 2e-3);
  EXPECT_NEAR(simulate_joint("prismatic",
                             "spring_stiffness = 800\nspring_damping = 80\nspring_rest_position = 0.1", 0.6),
              0.1 - 2 * 9.81 / 800, 1e-3);
}

TEST_F(SceneJoints, BallJointLimitsUseDegrees) {
  constexpr double pi = std::numbers::pi;
  const JointOptions options =
      read_joint("ball", "swing_limit = 180\ntwist_limits = [-180, 90]").joints.at(0).options;
  EXPECT_EQ(options.swing_limit, pi);
  EXPECT_EQ(options.twist_limits, glm::dvec2(-pi, pi / 2));
}

TEST_F(SceneJoints, BreakAboveThreshold) {
  // The sphere weighs 19.62 N, and its lever arm is 2 m.
  for (const auto& [key, is_broken] : {std::pair{"break_force = 18", true},
                                       {"break_force = 25", false},
                                       {"break_torque = 36", true},
                                       {"break_torque = 50", false}}) {
    SceneFile file = read_joint("fixed", std::format("anchor = [2, 0, 0]\n{}", key));
    file.engine.simulate(0.1);
    EXPECT_NE(file.engine.world.contains(file.joints.at(0).handle), is_broken) << key;
  }
}

TEST_F(SceneJoints, ListedInFileOrder) {
  const SceneFile file = read_joint("ball", "name = 'bob'\n[[joint]]\na = 'bob'\n[[joint]]\na = 'bob'");
  ASSERT_EQ(file.joints.size(), 3);
  EXPECT_EQ(file.joints[0].name, "bob");
  EXPECT_EQ(file.joints[0].body_a, Body());
  EXPECT_EQ(file.joints[0].body_b, file.objects.at(0).second.body);
  EXPECT_EQ(file.joints[1].name, "");
}

struct JointMessageCase {
  const char* type;
  const char* keys;
  const char* expected_message;
};

TEST_F(SceneJoints, ErrorsGiveKeyLineAndRange) {
  for (const auto& [type, keys, expected_message] : std::initializer_list<JointMessageCase>{
           {"hinge", "limits = [0, 1e13]", "line 6: limits must be in [-1e+12, 1e+12] degrees, got [0, 1"},
           {"hinge", "limits = [90, 0]",
            "line 6: limits must be [lower, upper] with lower <= upper, got [90, 0]"},
           {"distance", "limits = [-1, 1]", "line 6: limits must be in [0, 1e+12] m, got [-1, 1]"},
           {"ball", "swing_limit = 181", "line 6: swing_limit must be in [0, 180] degrees, got 181"},
           {"ball", "twist_limits = [-200, 0]", "line 6: twist_limits must be in [-180, 180] degrees"},
           {"hinge", "motor_speed = 1e9", "line 6: motor_speed must be in [-572957795, 572957795] degrees/s"},
           {"prismatic", "motor_speed = 1e8", "line 6: motor_speed must be in [-10000000, 10000000] m/s"},
           {"prismatic", "motor_target = 1e13", "line 6: motor_target must be in [-1e+12, 1e+12] m,"},
           {"prismatic", "motor_force = -1", "line 6: motor_force must be in [0, inf) N, got -1"},
           {"hinge", "spring_stiffness = -1",
            "line 6: spring_stiffness must be in [0, 1e+18] N m/rad, got -1"},
           {"distance", "spring_damping = -1", "line 6: spring_damping must be in [0, 1e+18] N s/m, got -1"},
           {"fixed", "break_force = 0", "line 6: break_force must be in (0, inf) N, got 0"},
           {"prismatic", "axis = [0, 0, 0]", "line 6: axis must be nonzero"},
           {"ball", "limits = [0, 1]",
            R"(line 6: limits requires type = "hinge", "prismatic" or "distance")"},
           {"hinge", "swing_limit = 30", R"(line 6: swing_limit requires type = "ball")"},
           {"ball", "motor_speed = 1\nmotor_torque = 1", "line 6: motor_speed must be 0 for a ball joint"},
           {"prismatic", "motor_torque = 1",
            "line 6: motor_torque does not apply to this type of joint; use motor_force"},
           {"fixed", "motor_torque = 1", "line 6: motor_torque does not apply to a fixed joint"},
           {"fixed", "spring_damping = 1", "line 6: spring_damping does not apply to a fixed joint"},
           {"ball", "name = 'pin'\n[[joint]]\na = 'bob'\nname = 'pin'",
            R"(line 9: name must be unique among the joints, got "pin")"}}) {
    EXPECT_ERROR(read_joint(type, keys), expected_message);
  }
}

TEST_F(SceneJoints, WarnsAboutIneffectiveKeys) {
  for (const auto& [type, keys, expected_message] : std::initializer_list<JointMessageCase>{
           {"fixed", "motor_speed = 1\nmotor_torque = 0", "line 6: motor_speed has no effect"},
           {"distance", "motor_speed = 1\nmotor_torque = 0",
            "line 6: motor_speed has no effect without motor_force"},
           {"hinge", "motor_target = 1", "line 6: motor_target has no effect without motor_torque"},
           {"hinge", "spring_rest_position = 1", "line 6: spring_rest_position has no effect"},
           {"hinge", "other_anchor = [0, 1, 0]", "line 6: other_anchor has no effect"},
           {"ball", "axis = [1, 0, 0]", "line 6: axis has no effect"}}) {
    EXPECT_THAT(read_joint(type, keys).warnings, testing::ElementsAre(testing::HasSubstr(expected_message)));
  }
}

}  // namespace
}  // namespace orrery::test
