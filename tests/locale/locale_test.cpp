// Every reader and writer gives the same result whatever the global locale of C and C++. The Turkish locale
// has a decimal comma, a period between thousands, letters outside ASCII, and a lower-case I that is not i.
// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs while the locale changes
#include "proxies/test_arm.hpp"

#include <orrery/engine/scene_file.hpp>

#include <clocale>
#include <format>

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#endif

namespace orrery::test {
namespace {

namespace fs = std::filesystem;

void set_turkish_locale() {
#if __has_feature(address_sanitizer)
  const __lsan::ScopedDisabler disabler;  // glibc's newlocale() leaks its copy of LOCPATH.
#endif
  ::setenv("LOCPATH", ORRERY_LOCALE_DIRECTORY, 1);
  std::locale::global(std::locale("tr_TR"));  // A named locale becomes that of C too.
}

class GlobalLocale : public testing::Test {
 protected:
  void SetUp() override { fs::copy(ORRERY_SAMPLE_DIRECTORY, directory.path()); }
  void TearDown() override { std::locale::global(std::locale::classic()); }

  /// Expects that `describe` returns the same texts in both locales.
  static void expect_locale_invariant(const std::function<std::vector<std::string>()>& describe) {
    const std::vector expected = describe();
    set_turkish_locale();
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    ASSERT_EQ((std::ostringstream() << 1234.5).str(), "1.234,5");
    const std::vector actual = describe();
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) EXPECT_EQ(actual[i], expected[i]) << "result " << i;
  }

  TemporaryDirectory directory;
};

std::string describe_model(const Model& model) {
  std::string text;
  for (const glm::vec3& position : flatten(model).positions)
    text += std::format("{} {} {}\n", position.x, position.y, position.z);
  for (const Material& material : model.materials)
    text += std::format("{} {} {}\n", material.color.r, material.color.a, material.roughness);
  for (const AnimationClip& clip : model.clips) text += std::format("{}\n", clip.get_duration());
  return text + std::format("{}", model.warnings);
}

TEST_F(GlobalLocale, ModelReaders) {
  directory.write_file("data.bin", to_bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
  directory.write_file("x.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"uri":"data.bin","byteLength":36}],
    "bufferViews":[{"buffer":0,"byteLength":36}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":3}],
    "nodes":[{"mesh":0,"translation":[1234.5,0.25,1.5e-30]}],"scenes":[{"nodes":[0]}]})");
  directory.write_file("long.obj", "v 0.12345678901234567890123 1.5e-30 1234.5\n");
  directory.write_file("capitals.ply",
                       "PLY\nFORMAT ASCII 1.0\nELEMENT VERTEX 1\nPROPERTY INT X\nPROPERTY FLOAT Y\nPROPERTY "
                       "FLOAT Z\nEND_HEADER\n1234 0.5 0.25\n");
  expect_locale_invariant([&] {
    std::vector<std::string> texts;
    for (const char* name : {"wedge.obj", "long.obj", "text.stl", "text.ply", "capitals.ply", "text.off",
                             "x.gltf", "scene.dae", "rig.dae", "scene.fbx", "rig.fbx"})
      texts.push_back(
          describe_model(read_model(directory.path() / name, {.appearance = true, .animation = true})));
    return texts;
  });
}

TEST_F(GlobalLocale, ModelProxyFormats) {
  const Model model = read_model(directory.path() / "wedge.obj");
  const SphereModel spheres{.groups = {{"", {{{1234.5, 0.25, -1e-9}, 0.055}}}}};
  expect_locale_invariant([&] {
    const ConvexHull tetrahedron{{{0, 0, 0}, {1234.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}},
                                 {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
    const HullModel hulls{.groups = {{"", {tetrahedron}}}};
    // Their indices have four digits, which the locale would group.
    const HullModel many_hulls{.groups = {{"", std::vector(1100, tetrahedron)}}};
    std::vector texts{to_json(read_spheres(directory.write_file("s.json", to_json(spheres)))),
                      to_glb(model, spheres),
                      to_json(read_hulls(directory.write_file("h.json", to_json(hulls)))),
                      to_obj(many_hulls),
                      to_glb(hulls),
                      to_mjcf(model, hulls)};
    for (const OutputFile& file : to_urdf(model, hulls, directory.path() / "h.urdf"))
      texts.push_back(file.path.string() + file.bytes);
    return texts;
  });
}

TEST_F(GlobalLocale, RobotFormats) {
  const fs::path urdf = directory.write_file("robot.urdf", make_arm_urdf());
  const fs::path srdf = directory.write_file(
      "robot.srdf",
      make_urdf("<group_state name='home'><joint name='to_upper' value='0.25'/></group_state>"));
  expect_locale_invariant([&] {
    const Robot robot = read_robot(urdf);
    const SphereModel spheres{.robot = true, .groups = {{"upper", {{{1234.5, 0.25, -1e-9}, 0.055}}}}};
    std::vector texts{
        describe_model(posed_model(robot)), to_mjcf(robot, spheres),
        std::format("{} {}", find_pose(read_srdf(srdf, robot), "home"), parse_joint_values("a=1234.5"))};
    for (const auto& [name, text] : {std::pair("s.urdf", to_urdf(robot, spheres)),
                                     {"s.yml", to_curobo(robot, spheres)},
                                     {"s.xrdf", to_xrdf(robot, spheres)}})
      texts.push_back(text + to_json(read_spheres(directory.write_file(name, text))));
    return texts;
  });
}

TEST_F(GlobalLocale, SceneFiles) {
  const std::string text =
      "version = 1\n[[object]]\nname = 'a'\nbox = [1.5, 1, 1]\nposition = [1234.5, 0.25, 1e-3]\n";
  expect_locale_invariant([&] {
    const DSphere bounds = read_scene(directory.write_file("a.toml", text)).engine.scene.bounds();
    std::vector texts{std::format("{} {} {}", bounds.center.x, bounds.center.y, bounds.radius)};
    for (const std::string& invalid_line :
         {std::string("frIctIon = 1234.5"), std::string("mass = -1234.5"), std::string(1000, '\n') + "?"}) {
      try {
        std::ignore = read_scene(directory.write_file("a.toml", text + invalid_line));
        ADD_FAILURE() << invalid_line;
      } catch (const Error& error) {
        texts.emplace_back(error.what());
      }
    }
    return texts;
  });
}

}  // namespace
}  // namespace orrery::test
// NOLINTEND(concurrency-mt-unsafe)
