#include "robot/urdf_fixture.hpp"
#include "support/dense_check.hpp"
#include "support/errors.hpp"

#include <orrery/proxies.hpp>

#include <yaml-cpp/yaml.h>

#include <format>

namespace orrery::test {
namespace {

using testing::HasSubstr;

class RobotFormats : public UrdfFixture {
 protected:
  const RobotCoverOptions low_effort{.fit = {.effort = 0.02}};
};

TEST_F(RobotFormats, UrdfChangesOnlyCollisionElements) {
  for (const std::string& input : {arm_urdf, replace_all(arm_urdf, "\n", "\r\n")}) {
    const Robot robot = parse_urdf(input);
    const SphereModel result = cover(robot, {.count = 4}, low_effort);
    const std::string output = to_urdf(robot, result);
    const std::size_t prefix_length = input.find("<collision name");
    EXPECT_EQ(output.substr(0, prefix_length), input.substr(0, prefix_length));
    EXPECT_TRUE(output.ends_with(input.substr(input.rfind("</link>"))));
    EXPECT_THAT(output, HasSubstr("<inertial><mass value=\"1\"/>"));

    const std::filesystem::path output_file = directory.write_file("spheres.urdf", output);
    EXPECT_TRUE(read_robot(output_file).links.at(1).mesh.triangles.empty());
    EXPECT_EQ(read_spheres(output_file).spheres(), result.spheres());
    // urdfdom skips a malformed collision element and only logs an error, so its output is checked too.
    const std::filesystem::path log_file = directory.path() / "log";
    const std::string command =
        std::format("check_urdf '{}' >'{}' 2>&1", output_file.string(), log_file.string());
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(concurrency-mt-unsafe): only this thread calls it
    EXPECT_THAT(read_file(log_file),
                testing::AllOf(HasSubstr("Successfully Parsed"), testing::Not(HasSubstr("Error"))));
  }
}

TEST_F(RobotFormats, UrdfPathsStartAtOutputDirectory) {
  const auto make_visuals = [](const std::string& prefix) {
    std::string text = "<!-- <mesh filename='a.obj'/> -->";
    for (const std::string& uri : {prefix + "a &amp; b.obj", "file://" + prefix + "c.obj",
                                   std::string("/d.obj"), std::string("package://p/e.obj")})
      text += "<visual name='&lt;'><geometry><mesh scale='1 1 1'\r\n filename = '" + uri +
              "'/></geometry></visual>";
    return text + "<visual><material name='m'><texture filename=\"" + prefix +
           "t.png\"/></material></visual>";
  };
  std::filesystem::create_directory(directory.path() / "it's");
  const std::string link_content = make_visuals("") + make_collision("box size='1 1 1'") + make_visuals("");
  const Robot robot = read_robot(directory.write_file("it's/r.urdf", make_single_link_urdf(link_content)));
  const SphereModel spheres = cover(robot, {.count = 1}, low_effort);
  const HullModel hulls = decompose_convex(robot);
  for (const auto& [name, prefix] :
       {std::pair("it's/s.urdf", ""), {"it's/b/s.urdf", "../"}, {"s.urdf", "it&#39;s/"}}) {
    const std::filesystem::path file = directory.path() / name;
    for (const std::string& output : {to_urdf(robot, spheres, file), to_urdf(robot, hulls, file)[0].bytes}) {
      EXPECT_THAT(output, HasSubstr(make_visuals(prefix) + "<collision>"));
      EXPECT_THAT(output, HasSubstr("</collision>" + make_visuals(prefix)));
    }
  }
}

TEST_F(RobotFormats, UrdfAddsCollisionsForVisualGeometry) {
  const std::string input =
      make_single_link_urdf("<visual><geometry><capsule radius='1' length='4'/></geometry></visual>");
  EXPECT_ERROR(cover(parse_urdf(input), {.count = 3}), "--visual");
  const Robot robot = parse_urdf(input, {.visual = true});
  const SphereModel result = cover(robot, {.count = 3}, low_effort);
  EXPECT_EQ(compute_distance_to_spheres(result.spheres(), {0, 0, 3}), 0);
  EXPECT_EQ(read_spheres(directory.write_file("out.urdf", to_urdf(robot, result))).spheres(),
            result.spheres());
}

TEST_F(RobotFormats, UrdfIgnoresTextResemblingClosingTag) {
  const SphereModel spheres{.robot = true, .groups = {{"a", {{{1, 2, 3}, 4}}}}};
  const std::string geometry = "<geometry><box size='1 1 1'/></geometry>";
  const auto rewrite_urdf = [&](const std::string& last_child) {
    return to_urdf(parse_urdf(make_single_link_urdf("<collision>" + geometry + last_child + "</collision>")),
                   spheres);
  };
  const std::string expected = rewrite_urdf("");
  for (const char* last_child :
       {"<collision_group></collision_group>", "<?note </collision> ?>", "<x y='</collision>'/>",
        "<!--\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n</collision>-->"}) {
    EXPECT_EQ(rewrite_urdf(last_child), expected) << last_child;
  }
  const Robot visual_robot = parse_urdf(
      make_single_link_urdf("<visual>" + geometry + "</visual><link_id>7</link_id>"), {.visual = true});
  EXPECT_THAT(to_urdf(visual_robot, spheres), HasSubstr("<link_id>7</link_id>"));
}

TEST_F(RobotFormats, UrdfEncodingMatchesDeclaration) {
  const std::string latin1_urdf =
      replace_all(make_single_link_urdf(make_collision("sphere radius='1'")), "'a'", "'\xe4'");
  const auto rewrite_urdf = [&](const std::string& encoding) {
    return to_urdf(parse_urdf("<?xml version='1.0' encoding='" + encoding + "'?>" + latin1_urdf), {});
  };
  // Latin-1 and UTF-16 are converted to UTF-8 and lose their declarations. Other encodings are copied
  // unchanged.
  EXPECT_EQ(rewrite_urdf("LATIN1"), replace_all(latin1_urdf, "\xe4", "ä"));
  EXPECT_THAT(rewrite_urdf("ISO-8859-15"), testing::AllOf(HasSubstr("ISO-8859-15"), HasSubstr(latin1_urdf)));
  std::string utf16_urdf;
  for (const char byte : "<?xml version='1.0' encoding='UTF-16'?>" + latin1_urdf) utf16_urdf += {byte, '\0'};
  const std::string byte_order_mark = "\xff\xfe";
  EXPECT_EQ(to_urdf(parse_urdf(byte_order_mark + utf16_urdf), {}), rewrite_urdf("LATIN1"));
  EXPECT_ERROR(parse_urdf(utf16_urdf), "UTF-8");
}

TEST_F(RobotFormats, YamlStructureAndRoundTrip) {
  const Robot robot = parse_urdf(arm_urdf);
  const SphereModel result = cover(robot, {.count = 4}, low_effort);
  const std::string tip_name = "tip: \"<1>\"";
  for (const auto& [file_name, text] : {std::pair("s.yml", to_curobo(result)),
                                        {"s.xrdf", to_xrdf(robot, result)},
                                        {"s.json", to_json(result)}}) {
    const SphereModel reloaded = read_spheres(directory.write_file(file_name, text));
    EXPECT_EQ(reloaded.spheres(), result.spheres());
    EXPECT_EQ(reloaded.groups.at(1).name, tip_name);
  }
  // YAML 1.1 reads an unquoted no as false, and 1e-05 as a string.
  EXPECT_THAT(to_curobo(result), testing::AllOf(HasSubstr("\"no\":"), HasSubstr("[0.00001, 0.0, 0.3]")));
  const YAML::Node xrdf = YAML::Load(to_xrdf(robot, result));
  EXPECT_EQ(xrdf["format_version"].as<double>(), 1);
  EXPECT_THAT(xrdf["cspace"]["joint_names"].as<std::vector<std::string>>(), testing::ElementsAre("1"));
  EXPECT_EQ(xrdf["cspace"]["jerk_limits"].size(), 1);
  EXPECT_EQ(xrdf["default_joint_positions"]["1"].as<double>(), 0.5);
  EXPECT_EQ(xrdf["tool_frames"][0].Scalar(), tip_name);
  EXPECT_EQ(xrdf["self_collision"]["ignore"][tip_name][0].Scalar(), "no");
}

TEST_F(RobotFormats, SpecialCharactersInNamesRoundTrip) {
  const Model box{{make_box({1, 1, 1})}, {{}}, {"box"}, {}};
  for (const auto& [name, xml_name] : std::map<std::string, std::string>{
           {"- a: \"b\" 'c' <d> & #e\n\t\\", "- a: &quot;b&quot; &apos;c&apos; &lt;d> &amp; #e&#10;&#9;\\"},
           {"\x7f\u0085\u2028é\U0001F916", "&#x7f;&#x85;&#x2028;é\U0001F916"},
           {std::string(600, '"'), std::string(600, '"')}}) {
    const Robot robot = parse_urdf(
        replace_all(make_single_link_urdf(make_collision("sphere radius='1'")), "'a'", "'" + xml_name + "'"));
    const SphereModel result = cover(robot, {.count = 1});
    for (const auto& [file_name, text] : {std::pair("s.yml", to_curobo(result)),
                                          {"s.xrdf", to_xrdf(robot, result)},
                                          {"robot.yml", to_curobo(robot, result)},
                                          {"s.urdf", to_urdf(robot, result)},
                                          {"s.json", to_json(result)}}) {
      EXPECT_EQ(read_spheres(directory.write_file(file_name, text)).groups.at(0).name, name) << file_name;
    }
    EXPECT_EQ(read_model(directory.write_file("s.glb", to_glb(box, result))).parts.at(1), name + " 1");
    // cuRobo's parser, PyYAML, rejects some characters outside printable ASCII unless they are escaped.
    const auto is_printable_ascii = [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); };
    EXPECT_TRUE(std::ranges::all_of(to_curobo(result), is_printable_ascii));
  }
}

TEST_F(RobotFormats, XrdfEnforcesIgnoredPairLimit) {
  SphereModel spheres{.robot = true, .groups = {{"a", {{{0, 0, 0}, 1}}}}};
  spheres.ignored_pairs.emplace(1'000'001);
  EXPECT_ERROR(to_xrdf(parse_shape("sphere radius='1'"), spheres), "limit of 1000000 ignored pairs");
}

}  // namespace
}  // namespace orrery::test
