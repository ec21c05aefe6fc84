#include "app/command.hpp"

namespace orrery::test {
namespace {

TEST_F(Command, SimulateReportsJoints) {
  directory.write_file("s.toml", R"(version = 1
object = [{ name = "bob", sphere = 0.2, mass = 2, count = [3, 1, 1], body = "dynamic" }]
joint = [
  { name = "dial", type = "hinge", b = "bob.0", motor_torque = 100, motor_speed = 360, motor_target = 45 },
  { type = "prismatic", b = "bob.1", limits = [-0.25, 0] },
  { name = "weld", type = "fixed", b = "bob.2", break_force = 10 },
])");
  const Json joints = run_orrery("simulate s.toml --seconds 1 --json").parse_json_lines().at(0).at("joints");
  ASSERT_EQ(joints.size(), 3);
  EXPECT_EQ(joints[0]["name"], "dial");
  EXPECT_NEAR(joints[0]["position"], 45, 0.1);
  EXPECT_NEAR(joints[0]["force"][1], 2 * 9.81, 0.1);
  EXPECT_NEAR(joints[0]["torque"][1], 0, 0.01);
  EXPECT_EQ(joints[0]["broken"], false);
  EXPECT_NEAR(joints[1]["position"], -0.25, 2e-3);
  EXPECT_EQ(joints[2], Json::parse(R"({"name": "weld", "position": null, "force": [0, 0, 0],
                                       "torque": [0, 0, 0], "broken": true})"));
  EXPECT_THAT(run_orrery("simulate s.toml --seconds 1").standard_output,
              testing::ContainsRegex(
                  "\njoint dial: at 4[0-9.]+ degrees, 19[0-9.]+ N, [^\n]+ N m\njoint weld: broken\nhash"));
}

}  // namespace
}  // namespace orrery::test
