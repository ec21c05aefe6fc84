#include <orrery/assets.hpp>
#include <orrery/engine/scene_file.hpp>
#include <orrery/scene/draw_list.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/sliding_triangle.hpp"

#include <format>

namespace orrery::test {
namespace {

/// Ten lines: a floor and a falling sphere. Keys that a test appends belong to the sphere, from line 11.
const std::string base_scene = R"(version = 1
[[object]]
box = [20, 1, 20]
position = [0, -0.5, 0]
body = "static"
[[object]]
name = "ball"
sphere = 0.5
position = [0, 5, 0]
body = "dynamic"
)";

TEST(SceneFiles, CylinderHasRadiusAndLength) {
  TemporaryDirectory directory;
  const SceneFile file = read_scene(
      directory.write_file("a.toml", replace_all(base_scene, "sphere = 0.5", "cylinder = [2, 3]")));
  EXPECT_NEAR(file.engine.scene.pick({{0, 6.4, 9}, {0, 0, -1}}).value_or(Pick()).t, 7, 0.01);
  EXPECT_NEAR(file.engine.scene.pick({{1.9, 9, 0}, {0, -1, 0}}).value_or(Pick()).t, 2.5, 0.01);
}

TEST(SceneFiles, ClipPlaysAtEachScale) {
  TemporaryDirectory directory;
  write_sliding_triangle(directory);
  const std::string text = R"(version = 1
[[object]]
model = "slide.gltf"
clip = "slide"
scale = 2
[[object]]
model = "slide.gltf"
clip = "slide"
scale = 3
position = [0, 10, 0]
)";
  SceneFile file = read_scene(directory.write_file("a.toml", text));
  const auto pick_joint = [&](double x, double y) {
    return file.engine.scene.pick({{x, y, 9}, {0, 0, -1}})
        .value_or(Pick{.object = {}, .joint = "miss"})
        .joint;
  };
  // The clip loops every 2 s, so it is at 1 s.
  file.engine.simulate(2.5);
  for (int frame = 0; frame < 50; ++frame) file.engine.advance(0.01);
  EXPECT_EQ(pick_joint(0, 0.5), "miss");
  EXPECT_EQ(pick_joint(8, 1.9), "triangle");
  EXPECT_EQ(pick_joint(12, 12.9), "triangle");

  EXPECT_ERROR(read_scene(directory.write_file("b.toml", replace_all(text, "= \"slide\"", "= \"walk\""))),
               R"(unknown clip "walk": the clips are "slide")");
  EXPECT_ERROR(read_scene(directory.write_file("c.toml", base_scene + "clip = \"walk\"\n")),
               "needs a model with animations");
}

TEST(SceneFiles, ModelWithInvalidClipIsDrawnWithWarning) {
  TemporaryDirectory directory;
  write_sliding_triangle(directory);
  directory.write_file("slide.gltf", replace_all(read_file(directory.path() / "slide.gltf"), "\"output\": 2",
                                                 "\"output\": 9"));
  const SceneFile file =
      read_scene(directory.write_file("a.toml", "version = 1\n[[object]]\nmodel = 'slide.gltf'"));
  EXPECT_EQ(file.engine.scene.drawable_count(), 1);
  EXPECT_THAT(file.warnings, testing::ElementsAre(testing::HasSubstr("the model cannot be animated")));
}

TEST(SceneFiles, EncodingDoesNotAffectSimulation) {
  TemporaryDirectory directory;
  std::string utf16 = "\xFF\xFE";
  for (const char c : base_scene) utf16 += {c, '\0'};
  std::vector<std::uint64_t> hashes;
  for (const std::string& text : {base_scene, "\xEF\xBB\xBF" + replace_all(base_scene, "\n", "\r\n"), utf16,
                                  replace_all(base_scene, "20", "20.0")}) {
    SceneFile file = read_scene(directory.write_file("a.toml", text));
    for (int frame = 0; frame < 200; ++frame) file.engine.advance(0.013);
    EXPECT_NEAR(file.engine.scene.world_transform(file.objects.at(1).second.object)[3].y, 0.5, 1e-3);
    hashes.push_back(file.engine.world.hash());
  }
  EXPECT_THAT(hashes, testing::Each(hashes[0]));
}

TEST(SceneFiles, RelativePathsAndNumberedFrames) {
  TemporaryDirectory directory;
  std::filesystem::create_directory(directory.path() / "art");
  for (const int number : {10, 9})
    directory.write_file(std::format("art/f{}.png", number), to_png({1, 1, {{number, 0, 0, 255}}}));
  directory.write_file("art/triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const SceneFile file = read_scene(directory.write_file(
      "a.toml", base_scene + "[[sprite]]\nimage = 'art\\f#.png'\n[[object]]\nmodel = 'art/triangle.obj'\n"
                             "scale = 2\nposition = [0, 0, 3]\nrotation = [0, 0, 90]"));
  EXPECT_EQ(file.engine.scene.sprites.size(), 1);
  EXPECT_NEAR(file.engine.scene.pick({{-1.5, 0.2, 9}, {0, 0, -1}}).value_or(Pick()).t, 6, 1e-5);
  EXPECT_EQ(Flipbook::from_files(directory.path() / "art/f#.png").frames()->front().at(0, 0).r, 9);
  directory.write_file("art/f11.png", to_png({2, 1, {{}, {}}}));
  EXPECT_ERROR(Flipbook::from_files(directory.path() / "art/f#.png"), "f11.png: it differs in size");
}

TEST(SceneFiles, ErrorsGiveLineAndSuggestion) {
  TemporaryDirectory directory;
  directory.write_file("statue.obj", "");
  std::filesystem::create_directory(directory.path() / "models");
  for (const auto& [text, expected_message] : std::initializer_list<std::pair<std::string, const char*>>{
           {replace_all(base_scene, "sphere", "shpere"),
            R"(a.toml: line 8: unknown key "shpere"; did you mean "sphere"?)"},
           {replace_all(base_scene, "0.5\n", "\"big\"\n"),
            R"(line 8: sphere must be a number in (-1e+30, 1e+30), got "big")"},
           {replace_all(base_scene, "[0, 5, 0]", "[0, 5]"),
            "line 9: position must be an array of 3 numbers in (-1e+30, 1e+30), such as [1, 0, 0], got [0, "
            "5]"},
           {replace_all(base_scene, "dynamic", "Dynamik"), R"(did you mean "dynamic"?)"},
           {replace_all(base_scene, "sphere = 0.5", "model = 'statu.obj'"), R"(did you mean "statue.obj"?)"},
           {replace_all(base_scene, "version = 1", "version = 2"), "reads version 1"},
           {replace_all(base_scene, "version = 1", ""), "begin the file with"},
           {base_scene + "mass = 0", "line 11: mass must be in [1e-12, 1e+15] kg, got 0"},
           {base_scene + "count = [9999, 9999, 9999]", "limit"},
           {base_scene + "[[joint]]\na = 'bal'",
            R"(line 12: a refers to "bal", which this file does not define; did you mean "ball"?)"},
           {base_scene + "[[lihgt]]", R"(did you mean "light"?)"},
           {base_scene + "rolling_resistance = -1",
            "line 11: rolling_resistance must be in [0, 1000000], got -1"},
           {base_scene + "count = [2, 0, 2]",
            "line 11: count must be at least 1 along each axis, got [2, 0, 2]"},
           {base_scene + "color = 'red'", "line 11: color must be an array of 3 or 4 numbers"},
           {base_scene + "[sky]\nzenith = [0, -1, 0]",
            "line 12: zenith must be non-negative, got [0, -1, 0]"},
           {base_scene + "[[material]]\nname = 'unused'\nroughness = 2",
            "line 13: roughness must be in [0, 1], got 2"},
           {base_scene + "[[emitter]]\npreset = 'fire'\ndrag = -1",
            "line 13: drag must be in [0, 1000000000], got -1"},
           {base_scene + "angular_velocity = [0, 1e9, 0]",
            "line 11: angular_velocity must be in [-572957795, 572957795] degrees/s"},
           {base_scene + "lock_rotation = [1, 0, 1]",
            "line 11: lock_rotation must be true, false or an array of 3 booleans"},
           {base_scene + "lock_translation = [true, false]", "line 11: lock_translation must be true, false"},
           {base_scene + "[[object]]\nmodel = 'statue.obj'", "line 12: "},
           {base_scene + "[[object]]\nmodel = 'modles/a.obj'", R"(did you mean "models"?)"},
           {base_scene + "[[object]]\nmodel = \"C:\\users\\a.obj\"", "write paths with /"},
           {base_scene + "[[camera]]\nfield_of_view = 200",
            "line 12: field_of_view must be in (0, 180) degrees, got 200"},
           {base_scene + "[[camera]]\nfield_of_view = 180",
            "line 12: field_of_view must be in (0, 180) degrees, got 180"},
           {base_scene + "[[camera]]\nnear = 2\nfar = 1",
            "line 13: z_far must be greater than z_near (2), got 1"},
           {base_scene + "mass = .5", "write 0.5"},
           {replace_all(base_scene, "\"static\"", "static"), "straight quotes"},
           {replace_all(base_scene, "[[object]]", "[object]"), "write [[name]]"},
           {base_scene + "x = [", "line 11"}}) {
    EXPECT_ERROR(read_scene(directory.write_file("a.toml", text)), expected_message);
  }
}

TEST(SceneFiles, WarnsAboutIneffectiveKeys) {
  TemporaryDirectory directory;
  const SceneFile file = read_scene(
      directory.write_file("a.toml", base_scene + "color = [255, 0, 0]\n[[light]]\nposition = [0, 1, 0]"));
  EXPECT_THAT(file.warnings,
              testing::UnorderedElementsAre(testing::HasSubstr("a.toml: line 11: color exceeds 1"),
                                            testing::HasSubstr("line 13: position has no effect")));
}

TEST(SceneFiles, ResourceLimits) {
  TemporaryDirectory directory;
  const auto repeat_text = [](const std::string& text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) result += text;
    return result;
  };
  directory.write_file("parts.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\no a\nf 1 2 3\no b\nf 1 2 3\no c\nf 1 2 3\n");
  for (const auto& [text, expected_message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"count = [100, 100, 150]\n[[object]]\nsphere = 1\ncount = [100, 100, 100]",
            "line 14: count raises the number of objects to 2500001, above the limit of 2000000"},
           {"[[object]]\nmodel = 'parts.obj'\ncount = [100, 100, 100]", "above the limit of 2000000"},
           {"count = [20, 20, 20]\nspacing = [0.01, 0.01, 0.01]",
            "line 12: spacing makes more than 32 dynamic copies overlap"},
           {repeat_text("[[emitter]]\npreset = 'debris'\nburst = 9000000\n", 2),
            "line 14: the emitter raises the particle count to 18000000, above the limit of 10000000"},
           {"x = '#'\n'#'" + repeat_text(".a", 100'000) + " = 1",
            "line 12: keys or brackets exceed the nesting limit of 16"},
           {"x = " + repeat_text("{ b = 1, a.a = ", 200), "nesting limit of 16"},
           {"x = [" + repeat_text(repeat_text("1,", 1000), 10'000) + "]", "limit of 10000000 values"}}) {
    EXPECT_ERROR(read_scene(directory.write_file("a.toml", base_scene + text)), expected_message);
  }
  // Dots and brackets inside comments and strings do not count as nesting.
  const std::string punctuation = repeat_text(". [", 300);
  EXPECT_EQ(
      read_scene(directory.write_file("a.toml", "# " + punctuation + "\n" +
                                                    replace_all(base_scene, "ball", "\\\"" + punctuation)))
          .objects.size(),
      2);
}

TEST(SceneFiles, InstancingAndColorOverride) {
  TemporaryDirectory directory;
  directory.write_file("triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const SceneFile file = read_scene(directory.write_file(
      "a.toml", base_scene + "mask = 0xFFFFFFFF\n[[object]]\nsphere = 2\n"
                             "[[object]]\nmodel = 'triangle.obj'\ncolor = [1, 0, 0, 0.5]"));
  DrawList draw_list;
  draw_list.collect(file.engine.scene, {});
  EXPECT_EQ(draw_list.opaque().size(), 2);
  ASSERT_EQ(draw_list.blended().size(), 1);
  EXPECT_TRUE((*draw_list.blended()[0].material)->double_sided);
  EXPECT_NEAR(file.engine.scene.pick({{0, 0.01, 9}, {0, 0, -1}}).value_or(Pick()).t, 7, 0.01);
}

TEST(SceneFiles, WorldJointAnchorsAtObject) {
  TemporaryDirectory directory;
  for (const char* body_key : {"a", "b"}) {
    SceneFile file = read_scene(directory.write_file(
        "a.toml", base_scene + "velocity = [1, 0, 0]\n[[joint]]\n" + body_key + " = 'ball'"));
    file.engine.simulate(1);
    EXPECT_LT(glm::distance(file.engine.world.pose(file.objects.at(1).second.body).position, {0, 5, 0}), 0.01)
        << body_key;
  }
}

TEST(SceneFiles, AxisLocks) {
  TemporaryDirectory directory;
  const std::string moving_scene = base_scene + "velocity = [1, 0, 1]\nangular_velocity = [90, 90, 90]\n";
  SceneFile file = read_scene(directory.write_file(
      "a.toml", moving_scene + "lock_translation = [false, true, true]\nlock_rotation = true"));
  file.engine.simulate(0.5);
  const Body body = file.objects.at(1).second.body;
  EXPECT_LT(glm::distance(file.engine.world.pose(body).position, {0.5, 5, 0}), 1e-5);
  EXPECT_EQ(file.engine.world.angular_velocity(body), glm::dvec3(0));
  const std::string kinematic_scene =
      replace_all(base_scene, "dynamic", "kinematic") + "lock_rotation = true";
  EXPECT_THAT(read_scene(directory.write_file("a.toml", kinematic_scene)).warnings,
              testing::ElementsAre(testing::HasSubstr("line 11: lock_rotation has no effect")));
}

TEST(SceneFiles, RobotIsRotatedToYUp) {
  TemporaryDirectory directory;
  const auto urdf =
      directory.write_file("post.urdf", R"(<robot name="r"><link name="post"><collision><origin xyz="0 0 2"/>
      <geometry><box size="1 1 4"/></geometry></collision></link></robot>)");
  SceneFile file = read_scene(
      directory.write_file("a.toml", "version = 1\n[[object]]\nmodel = 'post.urdf'\nbody = 'static'"));
  EXPECT_NEAR(file.engine.world.raycast({{0.1, 9, 0}, {0, -1, 0}}).value_or(BodyHit()).t, 5, 1e-5);
  file.engine.place(Prop(urdf, 2));
  EXPECT_NEAR(file.engine.scene.pick({{0.1, 9, 0}, {0, -1, 0}}).value_or(Pick()).t, 1, 1e-5);
}

}  // namespace
}  // namespace orrery::test
