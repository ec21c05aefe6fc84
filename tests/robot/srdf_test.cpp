#include "robot/test_robots.hpp"
#include "support/errors.hpp"
#include "support/locale.hpp"

#include <orrery/robot.hpp>

namespace orrery::test {
namespace {

class SrdfFile : public UrdfFixture {
 protected:
  Srdf parse_srdf(const std::string& text) {
    return read_srdf(directory.write_file("robot.srdf", text), robot);
  }

  Robot robot =
      parse_urdf(make_urdf(make_link("a") + make_link("b") + make_link("c") + make_link("&lt;d&quot;") +
                           make_joint("revolute", "a", "b", "<limit lower='-0.5' upper='1.055'/>") +
                           make_joint("floating", "a", "c")));
};

TEST_F(SrdfFile, ReadsIgnoredPairs) {
  const Srdf srdf = parse_srdf(make_urdf(R"(<disable_collisions link1='b' link2='a'/>
    <disable_collisions link1='a' link2='b'/><disable_collisions link1='a' link2='removed'/>
    <enable_collisions link1='c' link2='b'/><disable_default_collisions link='c'/>)"));
  EXPECT_EQ(srdf.ignored_pairs, (std::vector<LinkPair>{{0, 1}, {0, 2}, {2, 3}}));
  EXPECT_THAT(srdf.warnings, testing::ElementsAre(testing::HasSubstr("\"removed\"")));
}

TEST_F(SrdfFile, ConvertsFloatingPoses) {
  const Kinematics kinematics(robot);
  for (const glm::dquat rotation :
       {Random(1).rotation(), glm::dquat(glm::dvec3(0.3, std::numbers::pi / 2, 1))}) {
    const Srdf srdf = parse_srdf(make_urdf(std::format(
        R"(<group_state name='home' group='arm'><joint name='to_b' value='0.25'/></group_state>
        <group_state name='home' group='base'><joint name='root_joint' value='0. 0. 1 0 0 0 1'/>
        <joint name='to_c' value='1 2 3 {} {} {} {}'/></group_state>)",
        rotation.x, rotation.y, rotation.z, rotation.w)));
    const JointValues values = find_pose(srdf, "home");
    EXPECT_EQ(values.at("to_b"), 0.25);
    const Transform pose = kinematics.compute_link_poses(kinematics.make_configuration(values))[2];
    EXPECT_LT(glm::distance(pose({4, 5, 6}), Transform{{1, 2, 3}, rotation}({4, 5, 6})), 1e-12);
    EXPECT_ERROR(find_pose(srdf, "ready"), "no pose named \"ready\"; its poses are \"home\"");
  }
}

TEST_F(SrdfFile, RejectsMalformedFiles) {
  EXPECT_ERROR(parse_srdf(arm_urdf), "not an SRDF");
  EXPECT_ERROR(parse_srdf(make_urdf("<disable_collisions link1='a'/>")),
               "robot.srdf: line 2: <disable_collisions> requires the attribute \"link2\"");
  EXPECT_ERROR(parse_srdf(make_urdf("<group_state name='p'><joint name='to_b' value='0,5'/></group_state>")),
               "value must be a finite number, got \"0,5\"");
  const Srdf srdf =
      parse_srdf(make_urdf("<group_state name='p'><joint name='typo' value='2'/></group_state>"));
  EXPECT_ERROR(Kinematics(robot).make_configuration(find_pose(srdf, "p")), "unknown joint \"typo\"");
}

TEST_F(SrdfFile, WriterKeepsBaseElementsAndEscapesNames) {
  const Srdf base = parse_srdf(make_urdf(R"(<disable_collisions link1='b' link2='a' reason='Mine'/>
    <group_state name='home'><joint name='to_b' value='0.25'/></group_state>)"));
  const std::vector<IgnoredPair> pairs{{{0, 1}, IgnoreReason::srdf}, {{2, 3}, IgnoreReason::home}};
  for (const Srdf& source : {base, Srdf()}) {
    const Srdf written = parse_srdf(to_srdf(robot, pairs, source));
    EXPECT_EQ(written.ignored_pairs, (std::vector<LinkPair>{{0, 1}, {2, 3}}));
    EXPECT_EQ(written.poses.size(), source.poses.size());
    EXPECT_THAT(written.text, testing::HasSubstr("reason=\"Default\""));
    EXPECT_EQ(written.text.contains("reason=\"User\""), source.text.empty());
  }
}

TEST_F(SrdfFile, ReadersIgnoreTheGlobalLocale) {
  const ScopedDecimalComma decimal_comma;
  const Robot reread = read_robot(robot.file);
  const Srdf srdf =
      parse_srdf(make_urdf("<group_state name='p'><joint name='to_b' value='0.055'/></group_state>"));
  EXPECT_EQ(reread.joints.at(0).limits.upper, 1.055);
  EXPECT_EQ(find_pose(srdf, "p").at("to_b"), 0.055);
}

}  // namespace
}  // namespace orrery::test
