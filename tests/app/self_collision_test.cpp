#include "app/command.hpp"

namespace orrery::test {
namespace {

/// The spheres of "base" and "tip" have a radius of 0.1, and their centres are `slide` metres apart.
class SelfCollisionCommand : public Command {
 protected:
  void SetUp() override {
    directory.write_file("robot.urdf", R"(<robot name="r">
      <link name="base"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
      <link name="mount"><collision><origin xyz="0 0 1"/><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
      <link name="tip"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
      <joint name="weld" type="fixed"><parent link="base"/><child link="mount"/></joint>
      <joint name="slide" type="prismatic"><parent link="mount"/><child link="tip"/><limit lower="0" upper="1"/></joint>
    </robot>)");
    directory.write_file("in.srdf", R"(<robot name="r"><disable_collisions link1="tip" link2="mount"/>
      <group_state name="closed" group="all"><joint name="slide" value="0.125"/></group_state></robot>)");
  }

  Json run_json(const std::string& options) {
    const ProcessResult result = run_orrery("self-collision robot.urdf --json " + options);
    EXPECT_EQ(result.exit_status, 0) << result.standard_error;
    return Json::parse(result.standard_output);
  }
};

TEST_F(SelfCollisionCommand, KeepsSrdfWithGroups) {
  const ProcessResult result = run_orrery("self-collision robot.urdf -o in.srdf");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.standard_error, HasSubstr("planning groups"));
  EXPECT_EQ(run_json("--srdf in.srdf --joints closed")["colliding"], true);
}

TEST_F(SelfCollisionCommand, CoverNamesPairsThatHomePoseHides) {
  const ProcessResult result = run_orrery("cover robot.urdf --count 3 --home slide=0.1");
  EXPECT_THAT(result.standard_error, HasSubstr(R"(ignored in every pose: "base" and "tip")"));
}

TEST_F(SelfCollisionCommand, CoverAppliesLockToMjcf) {
  EXPECT_THAT(run_orrery("cover robot.urdf --count 3 --format mjcf").standard_output, HasSubstr("<joint"));
  const ProcessResult result = run_orrery("cover robot.urdf --count 3 --lock slide=0.5 --format mjcf");
  EXPECT_THAT(result.standard_output, testing::AllOf(HasSubstr("<body"), testing::Not(HasSubstr("<joint"))));
}

TEST_F(SelfCollisionCommand, CoverRejectsFilesThatWouldHideCollisions) {
  directory.write_file("part.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n");
  EXPECT_THAT(run_orrery("cover robot.urdf --count 4 --attach tip=part.obj --format urdf").standard_error,
              HasSubstr("cannot hold an attached object"));
  const std::string collision = R"(<collision><geometry><sphere radius="0.1"/></geometry></collision>)";
  directory.write_file("roots.urdf", R"(<robot name="r"><link name="a">)" + collision +
                                         R"(</link><link name="b">)" + collision + "</link></robot>");
  EXPECT_THAT(run_orrery("cover roots.urdf --count 2 --format xrdf").standard_error,
              HasSubstr("no joints connect"));
}

TEST_F(SelfCollisionCommand, ListsPairsAndWritesSrdf) {
  const Json result = run_json("--srdf in.srdf -o out.srdf");
  EXPECT_EQ(result["ignored_pairs"], Json::parse(R"([{"links": ["base", "mount"], "reason": "adjacent"},
                                                     {"links": ["mount", "tip"], "reason": "srdf"}])"));
  EXPECT_NEAR(result["checked_pairs"][0]["collision_rate"].get<double>(), 0.2, 0.02);
  EXPECT_GT(result["home"]["slide"].get<double>(), 0.2);
  EXPECT_EQ(run_json("--srdf out.srdf")["ignored_pairs"][0]["reason"], "srdf");
  EXPECT_EQ(run_json("--srdf out.srdf --home closed")["ignored_pairs"][1]["reason"], "home");
  EXPECT_EQ(run_json("--lock slide=0.5")["ignored_pairs"][1]["reason"], "never");
  EXPECT_THAT(run_orrery("self-collision robot.urdf").standard_output,
              HasSubstr("adjacent       base, mount"));
}

TEST_F(SelfCollisionCommand, ChecksOneConfiguration) {
  EXPECT_EQ(run_json("--srdf in.srdf --joints closed"),
            Json::parse(R"({"colliding": true, "pairs": [["base", "tip"]], "distance": 0})"));
  const Json result = run_json("--joints slide=0.5");
  EXPECT_EQ(result["colliding"], false);
  EXPECT_NEAR(result["distance"].get<double>(), 0.3, 1e-6);
}

TEST_F(SelfCollisionCommand, RejectsInvalidInput) {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--joints slide=2", "joint \"slide\" must be in [0, 1] m, got 2"},
           {"--joints slide=nan", R"(joint "slide" must be a finite number, got "nan")"},
           {"--joints elbow=1", "unknown joint \"elbow\" cannot be set to 1"},
           {"--home closed", "must be NAME=VALUE"},
           {"--srdf in.srdf -o in.srdf", "will not be overwritten"}}) {
    const ProcessResult result = run_orrery("self-collision robot.urdf " + options);
    EXPECT_EQ(result.exit_status, 1) << options;
    EXPECT_THAT(result.standard_error, HasSubstr(message));
  }
  EXPECT_EQ(run_orrery("self-collision robot.urdf -o robot.urdf").exit_status, 2);
}

}  // namespace
}  // namespace orrery::test
