#include <orrery/assets.hpp>

#include "app/command.hpp"
#include "support/data.hpp"
#include "support/images.hpp"
#include "support/sliding_triangle.hpp"

namespace orrery::test {
namespace {

class Render : public Command {
 protected:
  Render() {
    directory.write_file(
        "sign.obj",
        "mtllib sign.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt "
        "1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    directory.write_file("sign.mtl", "newmtl paint\nmap_Kd paint.png\n");
    directory.write_file("paint.png", to_png({1, 2, {{255, 0, 0, 255}, {0, 0, 255, 255}}}));
  }

  /// Runs `orrery render` at 96x64 with no display, stores the result in `last_result`, and returns the
  /// image.
  Image render_image(const std::string& arguments) {
    last_result = run_orrery("render --json -o output.png --size 96x64 " + arguments, "DISPLAY=");
    EXPECT_EQ(last_result.exit_status, 0) << last_result.standard_error;
    return read_image(directory.path() / "output.png");
  }

  /// Returns an environment assignment that makes libglvnd try a broken EGL driver first, and then Mesa if
  /// `include_mesa` is set.
  std::string make_broken_driver_environment(bool include_mesa) {
    const auto write_vendor_file = [&](const char* name, const char* library) {
      return directory
          .write_file(name,
                      Json{{"file_format_version", "1.0.0"}, {"ICD", {{"library_path", library}}}}.dump())
          .string();
    };
    return "__EGL_VENDOR_LIBRARY_FILENAMES=" + write_vendor_file("broken.json", ORRERY_BROKEN_EGL) +
           (include_mesa ? ":" + write_vendor_file("mesa.json", "libEGL_mesa.so.0") : "");
  }

  ProcessResult last_result{};
};

TEST_F(Render, ClipOption) {
  write_sliding_triangle(directory);
  const std::string arguments =
      "slide.gltf --clip slide --background 0,0,0 --eye 8,0.3,3 --target 8,0.3,0 --time ";
  const auto is_at_center = [](const Image& image) { return image.at(48, 32).r > 0; };
  EXPECT_FALSE(is_at_center(render_image(arguments + "1")));
  EXPECT_TRUE(is_at_center(render_image(arguments + "2")));
  const ProcessResult unknown = run_orrery("render slide.gltf --clip walk -o output.png");
  EXPECT_EQ(unknown.exit_status, 1);
  EXPECT_THAT(unknown.standard_error, HasSubstr(R"(slide.gltf: unknown clip "walk": the clips are "slide")"));
  EXPECT_EQ(run_orrery("view slide.gltf --time 1").exit_status, 2);
}

TEST_F(Render, DefaultCameraAndLighting) {
  const Image image = render_image("sign.obj --background 0,255,0");
  EXPECT_EQ(last_result.standard_error, "");
  EXPECT_EQ(last_result.parse_json_lines().at(0)["triangles"], 2);
  EXPECT_EQ(last_result.parse_json_lines().at(0)["culled"], 0);
  ASSERT_EQ(image.width, 96);
  EXPECT_GT(image.at(48, 22).r, image.at(48, 22).b + 60);
  EXPECT_GT(image.at(48, 42).b, image.at(48, 42).r + 60);
  for (int x = 0; x < 96; ++x) EXPECT_EQ(image.at(x, 0), glm::u8vec4(0, 255, 0, 255));
  render_image("sign.obj --eye 0,0,5 --target 0,0,9");
  EXPECT_EQ(last_result.parse_json_lines().at(0)["culled"], 1);
}

TEST_F(Render, PortraitOrthographicViewContainsBounds) {
  const std::string options = "--size 120x600 --orthographic --show sphere --background 0,0,0";
  ASSERT_EQ(run_orrery("render sign.obj -o tall.png " + options).exit_status, 0);
  const Image image = read_image(directory.path() / "tall.png");
  EXPECT_EQ(image.at(0, 300).r, 0);
  EXPECT_GT(image.at(4, 300).r, 0);
}

TEST_F(Render, MissingTextureWarnsOnceAndRendersGrey) {
  std::filesystem::remove(directory.path() / "paint.png");
  const glm::u8vec4 center_pixel = render_image("sign.obj").at(48, 32);
  EXPECT_THAT(last_result.standard_error, HasSubstr("paint.png"));
  EXPECT_EQ(std::ranges::count(last_result.standard_error, '\n'), 1);
  EXPECT_GT(center_pixel.r, 120);
  EXPECT_NEAR(center_pixel.r, center_pixel.b, 20);
}

TEST_F(Render, MtlMaterialIsVisibleFromBehind) {
  const Image image = render_image("sign.obj --eye 0,0,-5 --background 0,255,0");
  EXPECT_GT(image.at(48, 22).r, image.at(48, 22).g + 60);
}

TEST_F(Render, GltfGlassAndHiddenNodes) {
  directory.write_file("triangle.bin", to_bytes<float>({-1, -1, 0, 1, -1, 0, 0, 1, 0}));
  // A red triangle behind a glass one.
  const std::string text = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "buffers": [{"uri": "triangle.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
               {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}},
                  {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
                   "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}],
    "nodes": [{"mesh": 0, "children": [1], "extensions": {"KHR_node_visibility": {"visible": true}}},
              {"mesh": 1, "translation": [0, 0, 1]}]})";
  const std::string arguments = "a.gltf --eye 0,0,5 --target 0,0,0 --background 0,0,0";
  directory.write_file("a.gltf", text);
  const glm::u8vec4 through_glass = render_image(arguments).at(48, 32);
  EXPECT_EQ(last_result.parse_json_lines().at(0)["triangles"], 2);
  EXPECT_GT(through_glass.r, 240);
  EXPECT_LT(through_glass.g, 50);
  directory.write_file("a.gltf", replace_all(text, "true", "false"));
  EXPECT_THAT(render_image(arguments).pixels, testing::Each(glm::u8vec4(0, 0, 0, 255)));
}

TEST_F(Render, PointCloud) {
  directory.write_file("points.obj", "v -1 0 0\nv 1 0 0\n");
  const Image image = render_image("points.obj --eye 0,0,5 --background 0,0,0");
  for (const int x : {32, 63}) EXPECT_GT(image.at(x, 32).r, 150);
  EXPECT_EQ(image.at(48, 32).r, 0);
}

TEST_F(Render, GltfPointsAndLines) {
  directory.write_file("a.bin", to_bytes<float>({-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}));
  const std::string text = R"({"asset": {"version": "2.0"},
    "buffers": [{"uri": "a.bin", "byteLength": 48}], "bufferViews": [{"buffer": 0, "byteLength": 48}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": MODE}]}]})";
  // Each side of the square is 31 pixels long, and each point covers 9. The modes are points, lines, a line
  // loop and a line strip.
  for (const auto& [mode, expected_count] :
       {std::pair("0", 4 * 9), {"1", 2 * 31}, {"2", 4 * 31}, {"3", 3 * 31}}) {
    directory.write_file("a.gltf", replace_all(text, "MODE", mode));
    const Image image = render_image("a.gltf --eye 0,0,5 --target 0,0,0 --background 0,0,0 --samples 1");
    EXPECT_NEAR(std::ranges::count_if(image.pixels, [](glm::ivec4 pixel) { return pixel.r > 0; }),
                expected_count, 5)
        << mode;
  }
}

TEST_F(Render, EnvironmentIsLightAndBackground) {
  directory.write_file("red.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x01\x01\x80");
  const Image image = render_image("sign.obj --environment red.hdr");
  EXPECT_EQ(last_result.parse_json_lines().at(0)["lights"], 0);
  EXPECT_NEAR(image.at(0, 0).r, 188, 2);
  EXPECT_NEAR(image.at(48, 22).r, 188, 6);  // Filtering mixes in a little of the blue texel.
  EXPECT_LT(image.at(48, 42).b, 20);
}

TEST_F(Render, OptionsOverrideSceneFileEffects) {
  directory.write_file("lamp.toml",
                       "version = 1\n[render]\nbloom = 1\n[[camera]]\n[[object]]\nsphere = 1\nmaterial = { "
                       "emissive = [9, 9, 9] }\n");
  EXPECT_GT(render_image("lamp.toml --background 0,0,0").at(59, 32).r, 50);
  EXPECT_EQ(render_image("lamp.toml --background 0,0,0 --bloom 0").at(59, 32).r, 0);
}

TEST_F(Render, SphereOverlays) {
  const Image without_overlay = render_image("sign.obj --eye 0,0,5");
  for (const char* option : {"--show sphere", "--show parts", "--count 4"})
    EXPECT_LT(compute_psnr(render_image(std::string("sign.obj --eye 0,0,5 ") + option), without_overlay), 35)
        << option;
  EXPECT_EQ(last_result.parse_json_lines().at(0)["objects"], 5);

  directory.write_file("arm.urdf", R"(<robot name="arm">
    <link name="base"><collision><geometry><box size="1 1 0.2"/></geometry></collision></link>
    <link name="tip"><collision><geometry><sphere radius="0.2"/></geometry></collision></link>
    <joint name="j" type="fixed"><parent link="base"/><child link="tip"/><origin xyz="0 0 1"/></joint></robot>)");
  const std::string arguments = "arm.urdf --eye 4,0,0 --target 0,0,0 --background 0,0,0";
  const Image robot_image = render_image(arguments);
  EXPECT_GT(robot_image.at(48, 13).r, 100);
  EXPECT_EQ(robot_image.at(48, 51).r, 0);
  ASSERT_EQ(run_orrery("cover arm.urdf --count 5 -o arm.yml").exit_status, 0);
  EXPECT_NE(render_image(arguments + " --spheres arm.yml").at(48, 13), robot_image.at(48, 13));
  EXPECT_EQ(last_result.parse_json_lines().at(0)["objects"], 7);
  EXPECT_THAT(run_orrery("render sign.obj -o a.png --spheres arm.yml").standard_error,
              HasSubstr("a robot's"));
}

TEST_F(Render, PosedRobotWithMaterials) {
  directory.write_file("lift.urdf", R"(<robot name="lift"><link name="base"/>
    <link name="box"><collision><geometry><box size="0.5 0.5 0.5"/></geometry></collision>
      <visual><geometry><box size="0.5 0.5 0.5"/></geometry><material name="m"><color rgba="1 0 0 1"/></material></visual></link>
    <joint name="j" type="prismatic"><parent link="base"/><child link="box"/><axis xyz="0 0 1"/>
      <limit lower="-1" upper="1"/></joint></robot>)");
  const std::string arguments = "lift.urdf --eye 4,0,0 --target 0,0,0 --background 0,0,0 --joints j=1";
  const Image image = render_image(arguments);
  EXPECT_GT(image.at(48, 13).r, image.at(48, 13).b + 80);
  EXPECT_EQ(image.at(48, 32).r, 0);
  const glm::ivec4 collision_color = render_image(arguments + " --collision").at(48, 13);
  EXPECT_GT(collision_color.b, collision_color.r - 40);
  for (const char* overlay : {" --count 1", " --show hulls"}) {
    const Image overlay_image = render_image(arguments + overlay);
    EXPECT_NE(glm::ivec4(overlay_image.at(48, 13)), collision_color) << overlay;
    EXPECT_EQ(overlay_image.at(48, 32).b, 0) << overlay;
  }
  EXPECT_THAT(run_orrery("render lift.urdf -o a.png --joints j=2").standard_error, HasSubstr("got 2"));
  EXPECT_THAT(run_orrery("render sign.obj -o a.png --joints j=1").standard_error, HasSubstr("not a URDF"));
}

TEST_F(Render, HullOverlay) {
  directory.write_file("pair.urdf", R"(<robot name="pair">
    <link name="base"><collision><geometry><box size="1 1 0.5"/></geometry></collision></link>
    <link name="tip"><collision><geometry><box size="0.5 0.5 0.5"/></geometry></collision></link>
    <joint name="j" type="fixed"><parent link="base"/><child link="tip"/><origin xyz="0 0 1"/></joint></robot>)");
  const Image image =
      render_image("pair.urdf --eye 4,0,0 --target 0,0,0 --background 0,0,0 --show hulls --count 1");
  // Two links and one overlay, without a sphere cover.
  EXPECT_EQ(last_result.parse_json_lines().at(0)["objects"], 3);
  const glm::ivec4 base_color = image.at(48, 32);
  const glm::ivec4 tip_color = image.at(48, 13);
  EXPECT_GT(base_color.r, base_color.b + 40);
  EXPECT_GT(tip_color.b, tip_color.r + 40);
  EXPECT_EQ(image.at(48, 51).r, 0);
}

TEST_F(Render, RejectsInvalidArgumentsAndPreservesInputs) {
  for (const char* arguments :
       {"", "-o a.jpg", "-o a.png --size 0x5", "-o a.png --size 99999x5", "-o a.png --eye 1,2",
        "-o a.png --show all", "-o a.png --time -1", "-o a.png --bloom -1", "-o a.png --tone-mapper aces"})
    EXPECT_EQ(run_orrery(std::string("render sign.obj ") + arguments).exit_status, 2) << arguments;
  const std::string texture_bytes = read_file(directory.path() / "paint.png");
  EXPECT_THAT(run_orrery("render sign.obj -o paint.png").standard_error,
              HasSubstr("will not be overwritten"));
  EXPECT_EQ(read_file(directory.path() / "paint.png"), texture_bytes);
  EXPECT_THAT(run_orrery("render sign.obj -o a.png --environment paint.png").standard_error,
              HasSubstr("paint.png: not a Radiance .hdr image"));
  EXPECT_THAT(run_orrery("render sign.obj -o a.png --camera 1").standard_error,
              HasSubstr("--camera must be in [0, 0], got 1"));
  EXPECT_FALSE(std::filesystem::exists(directory.path() / "a.png"));
}

TEST_F(Render, SkipsUnusableEglDevice) {
  const Json system_info =
      run_orrery("doctor --json", make_broken_driver_environment(true)).parse_json_lines().at(0);
  EXPECT_THAT(system_info["skipped"].dump(), HasSubstr("EGL device 0: it cannot be initialised"));
  EXPECT_GE(system_info["limits"]["GL_MAX_TEXTURE_IMAGE_UNITS"], 16);
  EXPECT_THAT(
      run_orrery("render sign.obj -o a.png --size 8x8", make_broken_driver_environment(true)).standard_output,
      HasSubstr(system_info["renderer"].get<std::string>()));

  for (const std::string& environment :
       {make_broken_driver_environment(false), std::string("__EGL_VENDOR_LIBRARY_FILENAMES=none")}) {
    const ProcessResult result = run_orrery("render sign.obj -o b.png", environment);
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.standard_error, HasSubstr("apt install libegl1"));
  }
}

TEST_F(Render, KhronosConformanceSamples) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const auto make_sample_arguments = [](const std::string& name) {
    return "'" + (get_data_directory() / "gltf" / name / (name + ".gltf")).string() + "' --background 0,0,0";
  };
  // These models show a red cross for each feature that is rendered incorrectly, and a green tick otherwise.
  for (const char* name : {"TextureSettingsTest", "NegativeScaleTest"}) {
    const Image image = render_image(make_sample_arguments(name));
    EXPECT_EQ(std::ranges::count_if(image.pixels, [](glm::ivec4 pixel) { return pixel.r > pixel.g + 40; }), 0)
        << name;
    EXPECT_GT(
        std::ranges::count_if(
            image.pixels, [](glm::ivec4 pixel) { return pixel.g > pixel.r + 30 && pixel.g > pixel.b + 30; }),
        5)
        << name;
  }
  // The file's camera looks at a sphere lit by the file's yellow directional light.
  const glm::ivec4 sphere_pixel = render_image(make_sample_arguments("DirectionalLight")).at(48, 36);
  EXPECT_GT(sphere_pixel.r, sphere_pixel.b + 30);
}

}  // namespace
}  // namespace orrery::test
