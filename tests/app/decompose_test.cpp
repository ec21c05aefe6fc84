#include "app/command.hpp"
#include "robot/urdf_fixture.hpp"

#include <orrery/assets.hpp>

#include <map>

namespace orrery::test {
namespace {

class Decompose : public Command {
 protected:
  Decompose() {
    directory.write_file("part.obj", tetrahedron_obj);
    directory.write_file(
        "r.urdf", make_single_link_urdf(make_collision("mesh filename='package://p/part.obj'") +
                                        "<visual><geometry><mesh filename='look.obj'/></geometry></visual>"));
  }

  /// Returns the contents of each file in `directory`, apart from the command's redirected output.
  std::map<std::filesystem::path, std::string> read_all_files() {
    std::map<std::filesystem::path, std::string> files;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(directory.path())) {
      if (path.filename() != "out" && path.filename() != "err" && is_regular_file(path))
        files[path] = read_file(path);
    }
    return files;
  }

  /// Expects `orrery arguments` to fail with `expected_status` and `expected_message`, and to change no file.
  void expect_failure(const std::string& arguments, int expected_status,
                      const std::string& expected_message) {
    const auto expected_files = read_all_files();
    const ProcessResult result = run_orrery(arguments);
    EXPECT_EQ(result.exit_status, expected_status) << arguments;
    EXPECT_THAT(result.standard_error, HasSubstr(expected_message)) << arguments;
    EXPECT_EQ(read_all_files(), expected_files) << arguments;
  }
};

TEST_F(Decompose, PrintsOneLineForEachInput) {
  const ProcessResult result = run_orrery("decompose part.obj missing.obj r.urdf --package p=. --json");
  EXPECT_EQ(result.exit_status, 1);
  const std::vector<Json> lines = result.parse_json_lines();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0]["format"], "orrery-hulls");
  EXPECT_EQ(lines[0]["file"], "part.obj");
  EXPECT_EQ(lines[0]["hulls"].size(), 1);
  EXPECT_EQ(lines[1]["links"]["a"].size(), 1);
  EXPECT_THAT(run_orrery("decompose part.obj -o h.json").standard_output,
              testing::StartsWith("part.obj: 1 hull, overshoot "));
  EXPECT_EQ(Json::parse(read_file(directory.path() / "h.json")), lines[0]);
}

TEST_F(Decompose, InteriorSelectsWhatIsFilled) {
  for (const std::string rule : {"closed-parts", "winding", "hollow"}) {
    const Json result =
        run_orrery("decompose part.obj --count 2 --json --interior " + rule).parse_json_lines().at(0);
    EXPECT_EQ(result["overshoot"] > 10, rule == "hollow") << rule;
  }
  expect_failure("decompose part.obj --interior solid", 2, "--interior");
  expect_failure("decompose part.obj --overshoot 1e-9", 1, "part.obj: the overshoot must be at least");
}

TEST_F(Decompose, UrdfInAnotherDirectoryFindsVisualMeshes) {
  std::filesystem::create_directory(directory.path() / "hulls");
  for (const std::string command : {"decompose", "cover --effort 0"}) {
    EXPECT_EQ(run_orrery(command + " r.urdf --count 1 -o hulls/r.urdf").standard_error, "");
    EXPECT_THAT(read_file(directory.path() / "hulls/r.urdf"), HasSubstr("filename='../look.obj'"));
  }
}

TEST_F(Decompose, WritesEveryFormat) {
  for (const std::string arguments : {"part.obj -o h.OBJ", "r.urdf -o h.glb", "part.obj -o h.urdf"})
    EXPECT_EQ(run_orrery("decompose --count 1 --max-vertices 8 --seed 1 " + arguments).standard_error, "");
  for (const char* name : {"h.OBJ", "h.glb", "h_hull_0.obj"})
    EXPECT_LE(read_model(directory.path() / name).vertex_count(), 8);
  EXPECT_THAT(run_orrery("decompose h.urdf --format mjcf").standard_output, testing::StartsWith("<mujoco"));
  // The tetrahedron's volume is 1e7 / 3.
  EXPECT_THAT(run_orrery("decompose part.obj --density 1e-6 --format mjcf").standard_output,
              HasSubstr("mass=\"3.3333"));
}

TEST_F(Decompose, NeverOverwritesAnInput) {
  directory.write_file("look.obj", tetrahedron_obj);
  directory.write_file("h_hull_0.obj", "mtllib m.mtl\nusemtl m\n" + tetrahedron_obj);
  directory.write_file("m.mtl", "newmtl m\nmap_Kd t.png\n");
  directory.write_file("t.png", "image");
  directory.write_file("x.bin", to_bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
  directory.write_file("x.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"uri":"x.bin","byteLength":36}],
    "bufferViews":[{"buffer":0,"byteLength":36}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":3}]})");
  for (const std::string arguments :
       {"decompose r.urdf -o ./r.urdf", "decompose r.urdf -o part.obj", "decompose r.urdf -o look.obj",
        "decompose h_hull_0.obj -o h.urdf", "decompose h_hull_0.obj --format obj -o m.mtl",
        "decompose h_hull_0.obj --format obj -o t.png", "decompose x.gltf --format json -o x.bin",
        "cover x.gltf --count 1 --format json -o x.bin"})
    expect_failure(arguments, 1, "the output path is an input file");
}

TEST_F(Decompose, FailureWritesNothing) {
  directory.write_file("h.urdf", "old");
  std::filesystem::create_directory(directory.path() / "h_a_0.obj");
  expect_failure("decompose r.urdf -o h.urdf", 1, "h_a_0.obj: the path exists, and is not a regular file");
  expect_failure("decompose part.obj --count 4097", 2, R"(must be an integer in [1, 4096], got "4097")");
  expect_failure("decompose part.obj --max-vertices 7", 2, "must be an integer in [8, 256]");
  expect_failure("decompose part.obj --count 2 --overshoot 1", 2, "excludes");
  expect_failure("decompose part.obj -o h.stl", 2, "-o must end in .json, .obj, .glb, .xml, .mjcf or .urdf");
  expect_failure("decompose part.obj --format urdf", 2, "requires -o");
  expect_failure("decompose part.obj r.urdf -o h.json", 2, "one input, got 2");
}

}  // namespace
}  // namespace orrery::test
