#include "app/command.hpp"

namespace orrery::test {
namespace {

const std::string wedge_obj = "v 0 0 0\nv 4 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const std::string robot_urdf = R"(<robot name="r">
<link name="a"><collision><geometry><mesh filename="package://parts/wedge.obj"/></geometry></collision></link>
<link name="b"><collision><geometry><box size="1 1 3"/></geometry></collision></link>
<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint></robot>)";

TEST_F(Command, CoverModelRoundTrip) {
  directory.write_file("wedge.obj", wedge_obj);
  const ProcessResult result =
      run_orrery("cover wedge.obj missing.obj wedge.obj --count 5 --effort 0 --json");
  EXPECT_EQ(result.exit_status, 1);
  ASSERT_EQ(result.parse_json_lines().size(), 2);
  const Json line = result.parse_json_lines()[0];
  EXPECT_EQ(line["file"], "wedge.obj");
  EXPECT_EQ(line["spheres"].size(), 5);

  EXPECT_EQ(run_orrery("cover wedge.obj --count 5 --effort 0 -o s.json").standard_error, "");
  EXPECT_EQ(Json::parse(read_file(directory.path() / "s.json")), line);
  const Json check = run_orrery("cover --check s.json wedge.obj --json").parse_json_lines().at(0);
  EXPECT_EQ(check["worst_gap"], 0);
  EXPECT_NEAR(check["overshoot"].get<double>() / line["overshoot"].get<double>(), 1, 0.02);
  const Json with_floor =
      run_orrery("cover wedge.obj --overshoot 0.4 --floor z=0 --effort 0 --json").parse_json_lines().at(0);
  EXPECT_LE(with_floor["overshoot"], 0.4);
  EXPECT_GT(with_floor["below_floor"], 0);
}

TEST_F(Command, PointCloudHasBoundsButNoTriangleProxy) {
  directory.write_file("cloud.ply",
                       "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float "
                       "y\nproperty float z\nend_header\n0 0 0\n0 0 4\n");
  EXPECT_NEAR(run_orrery("bounds cloud.ply --json").parse_json_lines().at(0)["radius"], 2, 1e-5);
  for (const char* arguments :
       {"cover cloud.ply --count 2", "decompose cloud.ply", "collide cloud.ply cloud.ply"}) {
    const ProcessResult result = run_orrery(arguments);
    EXPECT_EQ(result.exit_status, 1) << arguments;
    EXPECT_THAT(result.standard_error, testing::ContainsRegex("cloud.ply: .*triangles")) << arguments;
  }
}

TEST_F(Command, GeometryCommandsIgnoreRequiredMaterialExtension) {
  directory.write_file("a.bin", to_bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
  directory.write_file("a.gltf", R"({"asset": {"version": "2.0"},
    "extensionsUsed": ["VENDOR_materials_fur"], "extensionsRequired": ["VENDOR_materials_fur"],
    "buffers": [{"uri": "a.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  const auto run_json = [&](const std::string& arguments) {
    return run_orrery(arguments + " --json").parse_json_lines().at(0);
  };
  EXPECT_NEAR(run_json("bounds a.gltf")["radius"], std::sqrt(0.5), 1e-5);
  EXPECT_NEAR(run_json("cover a.gltf --count 1")["spheres"][0]["radius"], std::sqrt(0.5), 1e-5);
  EXPECT_NEAR(run_json("collide a.gltf a.gltf --pose-b 0,0,2")["distance"], 2, 1e-9);
}

TEST_F(Command, SimulateResolvesPackages) {
  std::filesystem::create_directory(directory.path() / "package_root");
  directory.write_file("package_root/wedge.obj", wedge_obj);
  directory.write_file("r.urdf", robot_urdf);
  directory.write_file("s.toml", "version = 1\n[[object]]\nmodel = 'r.urdf'\nbody = 'static'\n");
  EXPECT_THAT(run_orrery("simulate s.toml --seconds 0").standard_error,
              testing::HasSubstr("--package parts=DIR"));
  EXPECT_EQ(run_orrery("simulate s.toml --seconds 0 --package parts=package_root --json")
                .parse_json_lines()
                .at(0)["bodies"]
                .size(),
            1);
}

TEST_F(Command, CoverRobotInEveryFormat) {
  directory.write_file("wedge.obj", wedge_obj);
  directory.write_file("r.urdf", robot_urdf);
  for (const std::string file : {"s.urdf", "s.YML", "s.xrdf", "s.json"}) {
    const Json line =
        run_orrery("cover --package parts=. r.urdf --count 8 --link-count b=3 --effort 0 --json -o " + file)
            .parse_json_lines()
            .at(0);
    EXPECT_EQ(line["links"]["a"].size(), 5);
    EXPECT_EQ(line["links"]["b"].size(), 3);
    EXPECT_THAT(run_orrery("cover r.urdf --check " + file).standard_output,
                HasSubstr("every triangle is covered"));
  }
  EXPECT_THAT(run_orrery("cover r.urdf --count 2 --format curobo").standard_output,
              testing::StartsWith("collision_spheres:"));
}

/// Two plates on a base, of which "right" slides from 2 cm inside "left" to 18 cm away from it.
const std::string plates_urdf = R"(<robot name="r"><link name="base"/>
<link name="left"><collision><geometry><box size=".02 .2 .2"/></geometry></collision></link>
<link name="right"><collision><geometry><box size=".02 .2 .2"/></geometry></collision></link>
<link name="logo"><visual><geometry><box size=".01 .01 .01"/></geometry></visual></link>
<joint name="a" type="fixed"><parent link="base"/><child link="left"/></joint>
<joint name="b" type="fixed"><parent link="left"/><child link="logo"/></joint>
<joint name="slide" type="prismatic"><parent link="base"/><child link="right"/><limit lower="0" upper=".2"/></joint>
</robot>)";

TEST_F(Command, CoverReportsSelfCollisionErrors) {
  directory.write_file("r.urdf", plates_urdf);
  const ProcessResult result =
      run_orrery("cover r.urdf --count 2 --effort 0 --objective overshoot --json -o s.json");
  const Json line = result.parse_json_lines().at(0);
  EXPECT_EQ(result.exit_status, 0);
  EXPECT_EQ(line["false_positive_rate"], 1);
  EXPECT_EQ(line["worst_pairs"][0]["links"], Json({"left", "right"}));
  EXPECT_EQ(line["ignored_pairs"], Json::array());
  EXPECT_EQ(line["links_without_geometry"], Json({"logo"}));
  EXPECT_THAT(result.standard_error, HasSubstr(R"("logo"; --visual-fallback)"));
  EXPECT_THAT(result.standard_error, HasSubstr(R"(spheres of "left" and "right" overlap in the home pose)"));
  EXPECT_EQ(run_orrery("cover r.urdf --check s.json --require-covered").exit_status, 0);
  EXPECT_EQ(run_orrery("cover r.urdf --check s.json --require-covered --visual-fallback").exit_status, 1);

  // Spheres of 5 mm overlap over the first half of the 2 cm in which the plates collide.
  directory.write_file("small.yml",
                       "collision_spheres: {left: &s [{center: [0, 0, 0], radius: 0.005}], right: *s}");
  const ProcessResult check = run_orrery("cover r.urdf --check small.yml --require-covered --json");
  EXPECT_EQ(check.exit_status, 1);
  EXPECT_THAT(check.standard_error, HasSubstr("small.yml does not cover r.urdf"));
  EXPECT_NEAR(check.parse_json_lines().at(0)["miss_rate"], 0.5, 0.06);
  EXPECT_EQ(check.parse_json_lines().at(0)["false_positive_rate"], 0);
}

TEST_F(Command, CoverIncludesVisualOnlyLinkOnRequest) {
  directory.write_file("r.urdf", plates_urdf);
  const Json line = run_orrery("cover r.urdf --count 3 --objective overshoot --visual-fallback --json")
                        .parse_json_lines()
                        .at(0);
  EXPECT_NEAR(line["links"].at("logo").at(0)["radius"], 0.005 * std::sqrt(3), 1e-4);
  EXPECT_EQ(line["links_without_geometry"], Json::array());
}

TEST_F(Command, CheckReportsLinkThatCuroboDoesNotLoad) {
  directory.write_file("r.urdf", plates_urdf);
  for (const auto& [entries, expected_uncovered] : std::map<std::string, double>{
           {"collision_link_names: [left, right]", 0},
           {"collision_link_names: [left]", 1},
           {"collision_link_names: [left, right], extra_collision_spheres: {right: 4}", 1}}) {
    directory.write_file(
        "s.yml", "robot_cfg: {kinematics: {" + entries +
                     ", collision_spheres: {left: &s [{center: [0, 0, 0], radius: 0.2}], right: *s}}}");
    const Json links = run_orrery("cover r.urdf --check s.yml --json").parse_json_lines().at(0)["links"];
    EXPECT_EQ(links.at("left")["uncovered"], 0) << entries;
    EXPECT_EQ(links.at("right")["uncovered"], expected_uncovered) << entries;
  }
}

TEST_F(Command, CoverAppliesPlanningOptions) {
  directory.write_file("r.urdf", plates_urdf);
  directory.write_file("wedge.obj", wedge_obj);
  directory.write_file("r.srdf", R"(<robot name="r"><disable_collisions link1="left" link2="right"/>
    <group_state name="ready" group="g"><joint name="slide" value="0.125"/></group_state></robot>)");
  const auto run_cover = [&](const std::string& arguments) {
    return run_orrery("cover r.urdf --effort 0 " + arguments);
  };
  const ProcessResult invalid = run_cover("--count 2 --home slide=0.1 -o s.xrdf");
  EXPECT_EQ(invalid.exit_status, 1);
  EXPECT_THAT(invalid.standard_error,
              testing::ContainsRegex("error: .*\"left\" and \"right\".*--count [0-9]+ makes"));
  EXPECT_FALSE(std::filesystem::exists(directory.path() / "s.xrdf"));

  EXPECT_THAT(
      run_cover("--count 2 --srdf r.srdf --home ready --tool-frame right --format xrdf").standard_output,
      testing::AllOf(HasSubstr(R"("slide": 0.125)"), HasSubstr(R"(tool_frames: ["right"])"),
                     HasSubstr(R"("right": ["left"])")));
  const Json line =
      run_cover(
          "--count 2 --skip-link 'l*' --lock slide=0.1 --attach right=wedge.obj --attach-pose 100,0,0 --json")
          .parse_json_lines()
          .at(0);
  EXPECT_EQ(line["links"].size(), 2);
  EXPECT_GT(line["links"]["attached_object"][0]["center"][0], 90);
  EXPECT_EQ(line["locked_joints"]["slide"], 0.1);
  EXPECT_EQ(line["links_without_geometry"], Json::array());

  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"--home slide=3", "slide"},
           {"--lock typo=0", "typo"},
           {"--lock slide=nan", "nan"},
           {"--tool-frame typo", "typo"},
           {"--skip-link 'x*'", "x*"},
           {"--srdf r.srdf --home typo", "ready"},
           {"--srdf r.srdf --format json -o r.srdf", "the output path is an input file"},
           {"--attach left=wedge.obj --format json -o wedge.obj", "the output path is an input file"}}) {
    const ProcessResult result = run_cover("--count 4 " + arguments);
    EXPECT_NE(result.exit_status, 0) << arguments;
    EXPECT_THAT(result.standard_error, HasSubstr(message));
  }
}

TEST_F(Command, CoverEscapesLinkNames) {
  directory.write_file("wedge.obj", wedge_obj);
  directory.write_file("r.urdf", replace_all(robot_urdf, "\"b\"", "'\"b\": &lt;c>&#10;&#27;'"));
  EXPECT_THAT(run_orrery("cover r.urdf --count 2").standard_output, HasSubstr(R"(  "b": <c>\n\x1b: 1)"));
}

TEST_F(Command, CoverWriteErrorPreservesExistingFile) {
  directory.write_file("wedge.obj", wedge_obj);
  const std::filesystem::path existing_file = directory.write_file("old.glb", "old");
  const ProcessResult result =
      run_orrery("cover wedge.obj --count 1 -o old.glb", "trap '' XFSZ; ulimit -f 8;");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.standard_error, HasSubstr("old.glb: File too large"));
  EXPECT_EQ(read_file(existing_file), "old");
}

TEST_F(Command, CoverFailureWritesNothing) {
  directory.write_file("r.urdf", robot_urdf);
  directory.write_file("old.urdf", "old");
  const auto expect_failure = [&](const std::string& arguments, int expected_status,
                                  const std::string& expected_message) {
    const ProcessResult result = run_orrery("cover " + arguments);
    EXPECT_EQ(result.exit_status, expected_status) << arguments;
    EXPECT_THAT(result.standard_error, HasSubstr(expected_message));
    EXPECT_EQ(read_file(directory.path() / "old.urdf"), "old");
    EXPECT_EQ(read_file(directory.path() / "r.urdf"), robot_urdf);
  };
  expect_failure("r.urdf --count 8 -o old.urdf", 1, "--package parts=DIR");
  directory.write_file("wedge.obj", wedge_obj);
  expect_failure("r.urdf --count 1 -o old.urdf", 1, "too few");
  expect_failure("r.urdf --count 8 -o ./r.urdf", 1, "the output path is an input file");
  expect_failure("r.urdf --count 8 --format json -o wedge.obj", 1, "the output path is an input file");
  expect_failure("r.urdf -o old.urdf", 2, "--count");
  expect_failure("r.urdf --count 8 --overshoot 1", 2, "excludes");
  expect_failure("r.urdf --count 0", 2, R"(--count: must be an integer in [1, 5000], got "0")");
  expect_failure("r.urdf --overshoot nan", 2, R"(--overshoot: must be a positive number, got "nan")");
  expect_failure("wedge.obj --count 8 -o old.urdf", 2, "json or glb for a model");
  expect_failure("wedge.obj wedge.obj --count 8 -o s.json", 2, "one input, got 2");
}

}  // namespace
}  // namespace orrery::test
