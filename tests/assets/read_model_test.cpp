#include "assets/model_reader_fixture.hpp"

#include <sys/stat.h>

namespace orrery::test {
namespace {

using ReadModel = ModelReaderFixture;

TEST_F(ReadModel, AcceptsMixedCaseAndUnicodeNames) {
  for (const char* name : {"a.Obj", "two words.OBJ", "модель ❤.obj", "a.stl.obj"}) {
    EXPECT_EQ(read_geometry(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").triangle_count(), 1U);
  }
}

TEST_F(ReadModel, RejectsNonModelFiles) {
  for (const std::string extension : {"obj", "stl", "ply", "off", "gltf", "glb", "dae", "fbx"}) {
    expect_rejected("empty." + extension, "", "empty");
    expect_rejected("zeros." + extension, std::string(1000, '\0'), "");
    expect_rejected("page." + extension, "<!DOCTYPE html>\n<html><body>Not found</body></html>\n", "");
  }
  expect_rejected("model.blend", "BLENDER", ".gltf");
  expect_rejected("arm.URDF", "<robot/>", "use read_robot");
  EXPECT_ERROR(read_model(directory.path() / "absent.obj"), "absent.obj: No such file");
  EXPECT_ERROR(read_model(directory.path()), "is a directory");
  ASSERT_EQ(mkfifo((directory.path() / "pipe.obj").c_str(), 0600), 0);
  EXPECT_ERROR(read_model(directory.path() / "pipe.obj"), "not a regular file");
}

TEST_F(ReadModel, ReportsProgressAndCancels) {
  const auto repeat = [](const std::string& text, std::size_t count) {
    std::string result;
    while (count-- > 0) result += text;
    return result;
  };
  // Each file has 2 to 3 MiB. Padding keeps the number of records in a text file small.
  const std::string end = std::string(1000, ' ') + '\n';
  const std::string vertices = repeat("0 0 0" + end, 1250);
  const std::string faces = repeat("3 0 1 2" + end, 1250);
  const auto make_ply_header = [](const std::string& format, const std::string& count) {
    return "ply\nformat " + format + " 1.0\nelement vertex " + count +
           "\nproperty float x\nproperty float y\nproperty float z\nelement face " + count +
           "\nproperty list uchar int vertex_indices\nend_header\n";
  };
  const std::vector<std::tuple<std::string, std::size_t, std::string>> files{
      {"a.obj", 1250, repeat("v 0 0 0" + end, 1250) + repeat("f 1 2 3" + end, 1250)},
      {"a.off", 1250, "OFF\n1250 1250 0\n" + vertices + faces},
      {"text.ply", 1250, make_ply_header("ascii", "1250") + vertices + faces},
      {"binary.ply", 98'304,
       make_ply_header("binary_little_endian", "98304") + std::string(98'304UZ * 12, '\0') +
           repeat('\3' + std::string(12, '\0'), 98'304)},
      {"text.stl", 2500,
       "solid\n" +
           repeat(
               "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet" + end,
               2500) +
           "endsolid"},
      // The bytes 0x50 and 0xC3 are the triangle count.
      {"binary.stl", 50'000, std::string(80, '\0') + "\x50\xC3" + std::string(2 + 50'000UZ * 50, '\0')}};
  for (const auto& [name, triangle_count, bytes] : files) {
    SCOPED_TRACE(name);
    const std::filesystem::path file = directory.write_file(name, bytes);
    std::vector<double> fractions;
    std::size_t max_report_count = 100;
    const ReadOptions options{.progress = [&](double fraction) {
      fractions.push_back(fraction);
      return fractions.size() < max_report_count;
    }};
    EXPECT_EQ(read_model(file, options).triangle_count(), triangle_count);
    ASSERT_GE(fractions.size(), 4U);
    EXPECT_EQ(fractions.front(), 0);
    EXPECT_EQ(fractions.back(), 1);
    EXPECT_EQ(std::ranges::adjacent_find(fractions, std::greater_equal()), fractions.end());

    fractions.clear();
    max_report_count = 2;
    EXPECT_THROW(std::ignore = read_model(file, options), Cancelled);
    EXPECT_EQ(fractions.size(), 2U);
  }
}

TEST_F(ReadModel, NamesContentThatDiffersFromExtension) {
  const std::string collada = "<?xml version=\"1.0\"?>\n<COLLADA version=\"1.4.1\"><asset>";
  for (const std::string extension : {"obj", "stl", "ply", "off", "gltf", "glb", "dae", "fbx"}) {
    expect_rejected("pointer." + extension,
                    "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS pointer");
    expect_rejected("collada." + extension, collada,
                    extension == "dae" ? "the file is truncated" : "that of a .dae file");
  }
  expect_rejected("fbx.stl", "Kaydara FBX Binary  " + std::string(200, '\1'), "that of a .fbx file");
}

TEST_F(ReadModel, IgnoresTrailingNulBytes) {
  const std::string vertices = "0 0 0\n1 0 0\n0 1 0\n";
  const std::map<std::string, std::string> files{
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"},
      {"a.off", "OFF\n3 1 0\n" + vertices + "3 0 1 2"},
      {"a.ply",
       "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float "
       "z\nend_header\n" +
           vertices},
      {"a.stl",
       "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
       "0\nendloop\nendfacet\nendsolid"}};
  for (const auto& [name, text] : files) {
    for (const std::string& ending : {std::string(1, '\0'), "\r\n" + std::string(300, '\0') + "\n"})
      expect_mesh(name, text + ending, read_flattened(name, text));
  }
  expect_rejected("a.obj", files.at("a.obj") + std::string(4096, '\0'), "binary data");
  expect_rejected("a.obj", files.at("a.obj") + '\0' + "\nf 3 2 1", "binary data");
}

TEST_F(ReadModel, WarnsOfFreeFormObjGeometry) {
  const Model model = read_geometry("a.obj",
                                    "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nvp 0 0\nvp 1 1\ncstype bspline\ndeg "
                                    "1\ncurv2 1 2\nparm u 0 0 1 1\nend\ncall a\ncall b\n");
  EXPECT_EQ(model.triangle_count(), 1U);
  EXPECT_THAT(model.warnings,
              testing::ElementsAre(testing::HasSubstr("\"call\""), testing::HasSubstr("free-form curves")));
}

TEST_F(ReadModel, KeepsPrecisionFarFromOrigin) {
  const Model model =
      read_geometry("survey.obj", "v 6400000.001 0 0\nv 6400000.004 0 0\nv 6400000.001 0.002 0\nf 1 2 3\n");
  const Mesh recentered = flatten(model, {6400000, 0, 0});
  EXPECT_NEAR(compute_area(recentered), 3e-6, 1e-11);
  EXPECT_LT(recentered.rounding, 1e-9);
  EXPECT_NEAR(flatten(model).rounding, 0.004, 1e-6);
}

TEST(Knot, ClosedWithPositiveVolume) {
  const Mesh knot = make_knot(60, 8);
  EXPECT_EQ(knot.triangles.size(), 960U);
  EXPECT_TRUE(is_closed(knot));
  double volume = 0;
  for (const glm::uvec3& t : knot.triangles)
    volume += glm::dot(compute_area_vector(knot, t), glm::dvec3(knot.positions[t.x])) / 3;
  EXPECT_GT(volume, 10);
  EXPECT_ERROR(make_knot(2, 8), "segments must be at least 3, got 2");
}

TEST(Flatten, RejectsInvalidModel) {
  Model model;
  model.meshes.push_back(make_box({1, 1, 1}));
  model.instances.push_back({.mesh = 1});
  EXPECT_ERROR(flatten(model), "Instance::mesh must be in [0, 1), got 1");
  model.instances[0].mesh = 0;
  EXPECT_ERROR(flatten(model, {NAN, 0, 0}), "each world position of the model must be finite");
  model.meshes[0].triangles[0].y = 8;
  EXPECT_ERROR(flatten(model), "each index of Mesh::triangles must be in [0, 8), got 8");
}

}  // namespace
}  // namespace orrery::test
