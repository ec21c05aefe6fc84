// The files of cuRobo and cuMotion: what is written for them, and what `--check` reads from them.
#include "proxies/test_arm.hpp"
#include "support/errors.hpp"
#include "support/locale.hpp"

#include <yaml-cpp/yaml.h>

namespace orrery::test {
namespace {

using testing::ElementsAre;

class PlannerFiles : public UrdfFixture {
 protected:
  SphereModel parse_spheres(const std::string& name, const std::string& text) {
    return read_spheres(directory.write_file(name, text));
  }

  /// Returns the names of the groups that have spheres.
  static std::vector<std::string> list_links(const SphereModel& spheres) {
    std::vector<std::string> names;
    for (const auto& [name, group] : spheres.groups) {
      if (!group.empty()) names.push_back(name);
    }
    return names;
  }

  /// Covers `robot` with a locked elbow and an object between the open fingers.
  [[nodiscard]] SphereModel cover_with_object() const {
    const AttachedObject object{{{make_box({0.02, 0.02, 0.02})}, {{}}, {"box"}, {}}, "tool", {{0, 0, 0.01}}};
    return cover(robot, {.count = 30},
                 {.fit = {.effort = 0},
                  .setup = {.home = JointValues{{"to_upper", 0.5}, {"to_left_finger", 0.04}},
                            .locked_joints = {{"to_fore", 1.5}},
                            .attached_object = object}});
  }

  const Robot robot = read_test_arm();
  const std::string two_groups = "{a: [{center: [0, 0, 0], radius: 1}], b: [{center: [0, 0, 0], radius: 2}]}";
};

TEST_F(PlannerFiles, XrdfIsComplete) {
  const YAML::Node xrdf = YAML::Load(to_xrdf(robot, cover_with_object(), {.tool_frames = {"tool"}}));
  using Names = std::vector<std::string>;
  using Numbers = std::vector<double>;
  // cuRobo's loader requires the order of the URDF file.
  EXPECT_THAT(xrdf["cspace"]["joint_names"].as<Names>(),
              ElementsAre("to_wrist", "to_upper", "to_left_finger"));
  EXPECT_THAT(xrdf["cspace"]["acceleration_limits"].as<Numbers>(), ElementsAre(0.25, 1, 1));
  EXPECT_THAT(xrdf["cspace"]["jerk_limits"].as<Numbers>(), ElementsAre(2, 10, 10));
  EXPECT_EQ(xrdf["default_joint_positions"].as<JointValues>(), JointValues({{"to_wrist", 0},
                                                                            {"to_upper", 0.5},
                                                                            {"to_fore", 1.5},
                                                                            {"to_pulley", 0.5},
                                                                            {"to_left_finger", 0.04}}));
  EXPECT_THAT(xrdf["tool_frames"].as<Names>(), ElementsAre("tool"));
  EXPECT_EQ(xrdf["modifiers"][0]["add_frame"]["parent_frame_name"].Scalar(), "tool");
  EXPECT_THAT(xrdf["self_collision"]["ignore"]["attached_object"].as<Names>(),
              testing::IsSupersetOf({"wrist", "left_finger", "right_finger"}));
}

TEST_F(PlannerFiles, CheckMeasuresAttachedObject) {
  // The object, a cube, slides over [0, 4] m through a fixed sphere at 2 m; both are 1 m wide.
  TemporaryDirectory files;
  const Robot slider = read_robot(files.write_file(
      "slider.urdf", make_urdf(make_link("base") + make_link("hand") +
                               make_link("post", make_collision("sphere radius='0.5'")) +
                               make_joint("fixed", "base", "post", "<origin xyz='2 0 0'/>") +
                               make_link("carriage", make_collision("sphere radius='0.1'", "xyz='0 9 0'")) +
                               make_joint("prismatic", "base", "carriage", "<limit lower='0' upper='4'/>") +
                               make_joint("revolute", "carriage", "hand", "<limit lower='0' upper='0'/>"))));
  SphereModel spheres{
      .robot = true,
      .groups = {{"post", {{{}, 0.5}}}, {"carriage", {{{0, 9, 0}, 0.1}}}, {"attached_object", {{{}, 0.25}}}}};
  spheres.attached_to = "hand";
  RobotSetup setup{.attached_object = AttachedObject{{{make_box({1, 1, 1})}, {{}}, {"box"}, {}}, "hand"}};
  const RobotCheck check = check_cover(slider, spheres, setup);
  EXPECT_EQ(check.links.back().first, "attached_object");
  EXPECT_NEAR(check.total.worst_gap, std::sqrt(0.75) - 0.25, 0.02);
  // The meshes collide within 1 m of the post, and the spheres within 0.75 m.
  EXPECT_NEAR(check.rates.value_or(SelfCollisionRates()).miss_rate(), 0.25, 0.03);

  EXPECT_THAT(check_cover(slider, spheres).warnings, ElementsAre(testing::HasSubstr("--attach")));
  spheres.attached_to = "carriage";
  EXPECT_ERROR(check_cover(slider, spheres, setup), "must be attached to \"carriage\"");
}

TEST_F(PlannerFiles, CuroboConfigurationIsComplete) {
  const YAML::Node root = YAML::Load(to_curobo(robot, cover_with_object()));
  const YAML::Node kinematics = root["robot_cfg"]["kinematics"];
  EXPECT_EQ(kinematics["urdf_path"].Scalar(), robot.file.string());
  EXPECT_EQ(kinematics["base_link"].Scalar(), "base");
  EXPECT_EQ(kinematics["collision_link_names"].size(), 7);
  EXPECT_TRUE(kinematics["collision_spheres"].is(root["collision_spheres"]));
  EXPECT_TRUE(kinematics["self_collision_buffer"].IsMap());
  EXPECT_EQ(kinematics["lock_joints"].as<JointValues>(), JointValues({{"to_fore", 1.5}, {"to_pulley", 0.5}}));
  for (const auto& entry : kinematics["cspace"]) EXPECT_EQ(entry.second.size(), 5) << entry.first;
}

TEST_F(PlannerFiles, SetupRoundTrips) {
  const SphereModel expected = cover_with_object();
  const std::vector<Transform> poses =
      Kinematics(robot).compute_link_poses(Kinematics(robot).make_configuration());
  // The object is centred 1 cm beyond the tool frame.
  const DSphere object = posed_spheres(robot, expected, poses).back();
  EXPECT_LT(glm::distance(object.center, poses[find_link(robot, "tool")]({0, 0, 0.01})), object.radius);
  for (const auto& [name, text] : {std::pair("s.json", to_json(expected)),
                                   {"s.xrdf", to_xrdf(robot, expected)},
                                   {"s.yml", to_curobo(robot, expected)}}) {
    SphereModel actual = parse_spheres(name, text);
    EXPECT_EQ(actual.spheres(), expected.spheres()) << name;
    EXPECT_EQ(actual.attached_to, "tool") << name;
    EXPECT_EQ(actual.home["to_upper"], 0.5) << name;
    EXPECT_EQ(actual.locked_joints["to_fore"], 1.5) << name;
    EXPECT_EQ(to_xrdf(robot, actual), to_xrdf(robot, expected)) << name;
  }
  EXPECT_ERROR(to_urdf(robot, expected), "cannot hold an attached object");
}

TEST_F(PlannerFiles, AnalysesSpheresThatHaveNoIgnoredPairs) {
  const SphereModel spheres{
      .robot = true,
      .groups = {{"left_finger", {{{0.01, 0, 0.03}, 0.034}}}, {"right_finger", {{{-0.01, 0, 0.03}, 0.034}}}}};
  EXPECT_GT(parse_spheres("s.xrdf", to_xrdf(robot, spheres)).home.at("to_left_finger"), 0.024);
}

TEST_F(PlannerFiles, RejectsFloatingJoint) {
  const Robot floating =
      parse_urdf(make_urdf(make_link("a") + make_link("b", make_collision("sphere radius='1'")) +
                           make_joint("floating", "a", "b")));
  EXPECT_ERROR(to_xrdf(floating, cover(floating, {.count = 1})), "the joint \"to_b\"");
}

TEST_F(PlannerFiles, ReadsOnlySpheresThatCuroboLoads) {
  const auto parse_config = [&](const std::string& entries) {
    return parse_spheres("s.yml",
                         "robot_cfg: {kinematics: {" + entries + "collision_spheres: " + two_groups + "}}");
  };
  EXPECT_THAT(list_links(parse_config("collision_link_names: [a], ")), ElementsAre("a"));
  EXPECT_THAT(list_links(parse_config("collision_link_names: null, ")), ElementsAre());
  EXPECT_THAT(list_links(parse_config("collision_link_names: [a, b], extra_collision_spheres: {a: 4}, ")),
              ElementsAre("b"));
  EXPECT_THAT(parse_config("").warnings, ElementsAre(testing::HasSubstr("collision_link_names")));
}

TEST_F(PlannerFiles, XrdfClonesAreRecursive) {
  const std::string header = "format: xrdf\nworld_collision: {geometry: all}\ngeometry:\n";
  const std::string geometries =
      "  all: {clone: [left, right], spheres: {c: [{center: [0, 0, 0], radius: 3}]}}\n"
      "  left: {clone: [shared]}\n  right: {clone: [shared, all]}\n";
  EXPECT_THAT(
      list_links(parse_spheres("s.xrdf", header + geometries + "  shared: {spheres: " + two_groups + "}")),
      ElementsAre("c", "a", "b"));
  EXPECT_ERROR(parse_spheres("s.xrdf", header + geometries), "clones \"shared\", which is not defined");
}

TEST_F(PlannerFiles, RatesUseFileOwnPairsAndBuffers) {
  // Unit spheres at a distance in [0, 4], so half of the configurations collide.
  const std::string sphere = make_collision("sphere radius='1'");
  const Robot pair = parse_urdf(make_urdf(
      make_link("root") + make_link("a", sphere) + make_link("b", sphere) + make_joint("fixed", "root", "a") +
      make_joint("prismatic", "root", "b", "<limit lower='0' upper='4'/>")));
  const auto measure = [&](const std::string& entries) {
    const SphereModel spheres = parse_spheres(
        "s.yml", "collision_link_names: [a, b]\ncollision_spheres: " + two_groups + "\n" + entries);
    return check_cover(pair, spheres).rates.value_or(SelfCollisionRates());
  };
  const SelfCollisionRates large = measure("");
  EXPECT_NEAR(large.false_positive_rate(), 0.5, 0.03);
  EXPECT_EQ(large.miss_count, 0);
  EXPECT_NEAR(measure("self_collision_buffer: {b: -1.5}").miss_rate(), 0.25, 0.03);
  EXPECT_EQ(measure("self_collision_ignore: {b: [a]}").miss_rate(), 1);
}

TEST_F(PlannerFiles, NumbersIgnoreGlobalLocale) {
  const ScopedDecimalComma decimal_comma;
  const SphereModel read =
      parse_spheres("s.yml", "collision_spheres: {base: [{center: [+1e3, .5, 0.125], radius: 0.055}]}");
  const SphereModel saved = parse_spheres("s.xrdf", to_xrdf(robot, read));
  EXPECT_THAT(saved.spheres(), ElementsAre(DSphere{{1000, 0.5, 0.125}, 0.055}));
}

}  // namespace
}  // namespace orrery::test
