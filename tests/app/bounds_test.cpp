#include "app/command.hpp"
#include "support/random.hpp"
#include "support/reference_sphere.hpp"
#include "support/sliding_triangle.hpp"

namespace orrery::test {
namespace {

class Bounds : public Command {
 protected:
  Bounds() {
    directory.write_file("a.obj",
                         "g near\nv -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ng far\nv 7 0 0\nv 9 0 0\nl 4 5\n");
  }
};

TEST_F(Bounds, JsonLinePerFile) {
  const ProcessResult result = run_orrery("bounds --json --parts a.obj ./a.obj");
  EXPECT_EQ(result.exit_status, 0);
  EXPECT_EQ(result.standard_error, "");
  ASSERT_EQ(result.parse_json_lines().size(), 2U);
  const Json line = result.parse_json_lines()[0];
  EXPECT_EQ(line["file"], "a.obj");
  EXPECT_EQ(line["center"], (Json{4, 0, 0}));
  EXPECT_NEAR(line["radius"], 5, 1e-5);
  ASSERT_EQ(line["parts"].size(), 2U);
  EXPECT_EQ(line["parts"][1]["name"], "far");
  EXPECT_EQ(line["parts"][1]["center"], (Json{8, 0, 0}));
  EXPECT_NEAR(line["parts"][1]["radius"], 1, 2e-6);
  EXPECT_EQ(run_orrery("bounds a.obj --json").parse_json_lines().at(0)["parts"], Json::array());
  EXPECT_GT(run_orrery("bounds a.obj --json --timing").parse_json_lines().at(0)["read_ms"], 0);
}

TEST_F(Bounds, MethodOption) {
  EXPECT_EQ(run_orrery("bounds a.obj --json --method box").parse_json_lines().at(0)["center"],
            (Json{4, 0.5, 0}));
}

TEST_F(Bounds, ClipOption) {
  write_sliding_triangle(directory);
  const Json whole = run_orrery("bounds slide.gltf --clip slide --parts --json").parse_json_lines().at(0);
  EXPECT_NEAR(whole["center"][0], 4, 0.05);
  EXPECT_THAT(whole["radius"].get<double>(), testing::AllOf(testing::Ge(5), testing::Le(5.06)));
  EXPECT_EQ(whole["parts"].at(0)["radius"], whole["radius"]);
  const Json pose = run_orrery("bounds slide.gltf --clip 0 --time 0.5 --json").parse_json_lines().at(0);
  EXPECT_NEAR(pose["center"][0], 2, 1e-6);
  EXPECT_NEAR(pose["radius"], 1, 1e-5);

  const ProcessResult unknown = run_orrery("bounds slide.gltf a.obj --clip walk");
  EXPECT_EQ(unknown.exit_status, 1);
  EXPECT_THAT(unknown.standard_error, HasSubstr(R"(slide.gltf: unknown clip "walk": the clips are "slide")"));
  EXPECT_THAT(unknown.standard_error, HasSubstr(R"(a.obj: unknown clip "walk": the model has no clips)"));
  EXPECT_EQ(run_orrery("bounds slide.gltf --time 1").exit_status, 2);
  EXPECT_EQ(run_orrery("bounds slide.gltf --clip slide --method box").exit_status, 2);
}

TEST_F(Bounds, ContinuesAfterInvalidFile) {
  directory.write_file("invalid.ply", "ply\n");
  directory.write_file("valid.obj", "mtllib missing.mtl\nv 0 0 0\n");
  const ProcessResult result = run_orrery("bounds --json absent.stl invalid.ply valid.obj");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_EQ(result.parse_json_lines().size(), 1U);
  EXPECT_THAT(
      result.standard_error,
      testing::MatchesRegex("orrery: error: absent.stl: .*\norrery: error: invalid.ply: .*truncated.*\n"
                            "orrery: warning: valid.obj: .*missing.mtl.*\n"));
  EXPECT_EQ(run_orrery("bounds valid.obj").exit_status, 0);
}

TEST_F(Bounds, BatchPreservesInputOrder) {
  // The first file is the slowest to read, and every tenth file does not exist.
  std::string file_names;
  for (int i = 0; i < 600; ++i) {
    std::string text = "v 0 0 " + std::to_string(i) + "\n";
    for (int doubling = 0; i == 0 && doubling < 16; ++doubling) text += text;
    if (i % 10 != 9) directory.write_file(std::to_string(i) + ".obj", text);
    file_names += " " + std::to_string(i) + ".obj";
  }
  const ProcessResult result = run_orrery("bounds --json" + file_names);
  const std::vector<Json> json_lines = result.parse_json_lines();
  ASSERT_EQ(json_lines.size(), 540U);
  for (std::size_t i = 0; i < json_lines.size(); ++i) EXPECT_EQ(json_lines[i]["center"][2], i + i / 9);
  EXPECT_EQ(std::ranges::count(result.standard_error, '\n'), 60);
}

TEST_F(Bounds, EscapesNames) {
  directory.write_file("q\"uote\n.obj", "g a\"b\\ \x1b[2J \xe9\nv 0 0 0\n");
  const Json line = run_orrery("bounds --json --parts q*.obj").parse_json_lines().at(0);
  EXPECT_EQ(line["file"], "q\"uote\n.obj");
  EXPECT_EQ(line["parts"][0]["name"], "a\"b\\ \x1b[2J \uFFFD");
  EXPECT_THAT(run_orrery("bounds --parts q*.obj").standard_output, testing::Not(HasSubstr("\x1b")));
}

TEST_F(Bounds, PrintedSphereEnclosesPoints) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const double scale = random.log_uniform(1e-25, 1e25);
    const glm::dvec3 offset = random.log_uniform(0.1, 1e7) * random.direction();
    const std::array points{scale * (offset + random.in_cube()), scale * (offset + random.in_cube())};
    std::ostringstream text;
    for (const glm::dvec3& point : points)
      text << std::setprecision(17) << "v " << point.x << ' ' << point.y << ' ' << point.z << '\n';
    directory.write_file("b.obj", text.str());
    DSphere printed;
    ASSERT_EQ(std::sscanf(run_orrery("bounds b.obj").standard_output.c_str(),
                          "b.obj: center (%lf, %lf, %lf) radius %lf", &printed.center.x, &printed.center.y,
                          &printed.center.z, &printed.radius),
              4);
    EXPECT_TRUE(encloses(printed, points));
    EXPECT_LT(printed.radius, 1.0001 * compute_minimal_radius(points));
  }
}

TEST_F(Bounds, ReportsWriteError) { EXPECT_EQ(run_orrery("bounds a.obj >/dev/full").exit_status, 1); }

TEST_F(Command, UsageErrorExitsWithStatus2) {
  for (const char* arguments : {"", "bounds", "bonds a.obj", "bounds a.obj --method best", "doctor --fast"}) {
    const ProcessResult result = run_orrery(arguments);
    EXPECT_EQ(result.exit_status, 2) << arguments;
    EXPECT_EQ(result.standard_output, "");
    EXPECT_THAT(result.standard_error, HasSubstr("--help"));
  }
  EXPECT_EQ(run_orrery("bounds --help").exit_status, 0);
  EXPECT_THAT(run_orrery("bounds --help").standard_output, HasSubstr("exact,bubble,ritter,box"));
}

TEST_F(Command, DoctorAndVersionOutput) {
  const Json system_info = run_orrery("doctor --json").parse_json_lines().at(0);
  EXPECT_THAT(run_orrery("doctor").standard_output,
              HasSubstr(system_info.at("instruction_set").get<std::string>()));
  EXPECT_EQ(run_orrery("--version").standard_output,
            "orrery " + system_info.at("version").get<std::string>() + "\n");
}

}  // namespace
}  // namespace orrery::test
