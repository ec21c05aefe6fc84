// Validates the GLSL that the renderer assembles. A driver may accept code that the specification forbids.
#include <orrery/scene/draw_list.hpp>
#include <orrery/scene/studio.hpp>

#include "render/overlay/overlay_renderer.hpp"
#include "render/user_shader.hpp"
#include "shaders/glslang.hpp"

#include <gmock/gmock.h>

#include <map>
#include <ranges>
#include <set>

namespace orrery::test {
namespace {

using namespace detail::render;
using namespace detail::render::feature;
using testing::HasSubstr;

constexpr Features all_lighting = main_light | main_light_shadow | clustered_lights | spot_lights |
                                  local_shadows | extra_directional_shadows | soft_shadows | environment |
                                  ambient_occlusion | fog;

/// Returns the program that the renderer builds for `material` on a mesh with every vertex attribute, in a
/// pass with the features `pass`.
ProgramSource assemble_material_program(const Material& material, Features pass) {
  Mesh mesh;
  mesh.uvs.resize(1);
  mesh.colors.resize(1);
  mesh.tangents.resize(1);
  DeviceCapabilities capabilities({}, {});
  const Features features = select_features(material, mesh, pass, capabilities);
  return assemble_program(
      ProgramKind::surface, features,
      material.shader ? assemble_user_source(*material.shader, features) : ProgramSource());
}

ProgramSource assemble_user_program(const Shader& shader) {
  return assemble_material_program({.shader = std::make_shared<const Shader>(shader)}, all_lighting);
}

/// Returns every kind of program by name, in enough variants to take each preprocessor branch.
std::map<std::string, ProgramSource> assemble_all_programs() {
  const Texture map = make_texture(Image{1, 1, {glm::u8vec4(255)}});
  Material textured{.emissive = glm::vec3(1)};
  textured.color_map = textured.metallic_roughness_map = textured.normal_map = map;
  textured.occlusion_map = textured.emissive_map = textured.height_map = map;

  Material masked = textured;
  masked.color_map.uv_set = 1;
  masked.alpha = AlphaMode::mask;
  masked.double_sided = true;
  masked.shader = std::make_shared<const Shader>(Shader{
      .code = "void shade(inout Surface surface) { surface.color *= tint * weights[1] * "
              "texture(grain, surface.uv); }",
      .values = {{"tint", {glm::vec4(1)}}, {"weights", {glm::vec4(0), glm::vec4(1)}}},
      .textures = {{"grain", map}},
      .vertex_code = "void displace(inout Vertex vertex) { vertex.position += tint.xyz * vertex.time; }"});

  Material layered{.transmission = 1, .thickness = 1, .clearcoat = 1, .sheen_color = glm::vec3(1)};
  layered.specular_map = layered.specular_color_map = layered.transmission_map = layered.thickness_map = map;
  layered.clearcoat_map = layered.clearcoat_roughness_map = layered.clearcoat_normal_map = map;
  layered.sheen_color_map = layered.sheen_roughness_map = map;
  const Material blended{.color_map = map, .alpha = AlphaMode::blend, .unlit = true};
  const Shader post_shader{
      "void process(inout Pixel pixel) { pixel.color = read_color(pixel.uv + pixel.size); }"};

  using Kind = ProgramKind;
  return {{"minimal surface", assemble_program(Kind::surface, surface)},
          {"all maps", assemble_material_program(
                           masked, all_lighting | parallax_occlusion | multisample | fragment_depth)},
          {"all layers", assemble_material_program(layered, all_lighting | slab_test | multisample)},
          {"slab peeling", assemble_material_program(
                               masked, depth_only | depth_peeling | slab_peeling | slab_test | multisample)},
          {"offset parallax", assemble_material_program(textured, orthographic | main_light |
                                                                      main_light_shadow | fog | srgb_output)},
          {"unlit blended lines",
           assemble_material_program(blended, all_lighting | points_or_lines | layer_test | slab_test)},
          {"depth peeling", assemble_material_program(blended, depth_only | depth_peeling)},
          {"deformed", assemble_material_program(masked, all_lighting | deformed)},
          {"opaque shadow caster", assemble_material_program({}, depth_only | shadow_map)},
          {"masked shadow caster", assemble_material_program(masked, depth_only | shadow_map)},
          {"translucent shadow caster",
           assemble_material_program(blended, depth_only | shadow_map | soft_shadows)},
          {"transmissive shadow caster", assemble_material_program(layered, depth_only | shadow_map)},
          {"thin glass", assemble_material_program({.transmission = 1}, 0)},
          {"refraction copy", assemble_program(Kind::refraction_copy, slab_test | multisample)},
          {"refraction reduction", assemble_program(Kind::refraction_reduce, 0)},
          {"G-buffer with positions",
           assemble_program(Kind::gbuffer, surface | gbuffer_positions | double_sided)},
          {"deferred lighting",
           assemble_program(Kind::deferred_lighting, surface | deferred_lighting | main_light)},
          {"deferred lighting with positions",
           assemble_program(Kind::deferred_lighting, surface | deferred_lighting | gbuffer_positions |
                                                         all_lighting | emissive | srgb_output)},
          {"farthest depth", assemble_program(Kind::farthest_depth, 0)},
          {"multisample farthest depth", assemble_program(Kind::farthest_depth, multisample)},
          {"overlay", get_overlay_program_source()},
          {"ambient occlusion", assemble_program(Kind::ambient_occlusion, 0)},
          {"ambient occlusion blur", assemble_program(Kind::ambient_occlusion_blur, 0)},
          {"gradient sky", assemble_program(Kind::sky, tone_mapping | srgb_output)},
          {"environment sky", assemble_program(Kind::sky, environment)},
          {"fogged sky", assemble_program(Kind::sky, fog)},
          {"sprite", assemble_program(Kind::sprite, fog | layer_test | slab_test | multisample | bloom)},
          {"backdrop", assemble_program(Kind::backdrop, 0)},
          {"debug line", assemble_program(Kind::debug_line, 0)},
          {"bloom", assemble_program(Kind::bloom, 0)},
          {"tone map", assemble_program(Kind::tone_map, tone_mapping | srgb_output)},
          {"multisample tone map", assemble_program(Kind::tone_map, agx | multisample | bloom)},
          {"post-processing",
           assemble_program(Kind::post_process, user_code, assemble_user_source(post_shader, user_code))},
          {"copy", assemble_program(Kind::copy, 0)}};
}

/// Erases from `uncompiled_lines` the numbers of the lines of `file_text` that the preprocessor passes on
/// when the file is part of `stage`. The only conditions supported are `#ifdef X` and `#if`/`#elif
/// defined(X)`.
void erase_compiled_lines(const std::string& file_text, const std::string& stage,
                          std::set<int>& uncompiled_lines) {
  struct Conditional {
    bool is_active;
    bool has_matched;
  };
  std::vector<Conditional> stack;
  const auto is_defined = [&](const std::string& directive) {
    EXPECT_THAT(directive, testing::MatchesRegex(R"(#(ifdef [A-Z_]+|(el)?if defined\([A-Z_]+\)))"));
    const std::size_t start = directive.find_last_of(" (") + 1;
    return stage.contains("#define " + directive.substr(start, directive.find(')') - start) + "\n");
  };
  std::istringstream lines(file_text);
  int line_number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++line_number;
    if (line.starts_with("#if")) {
      stack.push_back({is_defined(line), is_defined(line)});
    } else if (line.starts_with("#el")) {
      stack.back().is_active = !stack.back().has_matched && (line == "#else" || is_defined(line));
      stack.back().has_matched |= stack.back().is_active;
    } else if (line == "#endif") {
      stack.pop_back();
    }
    if (std::ranges::all_of(stack, &Conditional::is_active)) uncompiled_lines.erase(line_number);
  }
}

TEST(Glslang, AcceptsEveryProgram) {
  for (const auto& [name, source] : assemble_all_programs()) {
    for (const std::string& stage : {source.vertex, source.fragment}) {
      EXPECT_THAT(stage, testing::StartsWith("#version 410 core\n")) << name;
      EXPECT_TRUE(std::ranges::all_of(stage, [](unsigned char c) { return c < 128; }))
          << name << " is not ASCII";
    }
    EXPECT_TRUE(validate_with_glslang(source)) << name;
  }
}

TEST(Glslang, ProgramsCoverEveryLineOfEveryShaderFile) {
  const std::map<std::string, ProgramSource> programs = assemble_all_programs();
  const std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(ORRERY_TEST_SOURCE "/../../src/render/shaders"), {});
  ASSERT_FALSE(files.empty());
  for (const std::filesystem::path& file : files) {
    const std::string text = read_file(file);
    std::set<int> uncompiled_lines;
    for (int line = 1; line <= std::ranges::count(text, '\n'); ++line) uncompiled_lines.insert(line);
    for (const ProgramSource& source : std::views::values(programs)) {
      for (const std::string& stage : {source.vertex, source.fragment}) {
        if (stage.contains(text)) erase_compiled_lines(text, stage, uncompiled_lines);
      }
    }
    EXPECT_THAT(uncompiled_lines, testing::IsEmpty())
        << "add a variant to assemble_all_programs for these lines of " << file;
  }
}

TEST(Glslang, AcceptsSphereOverlay) {
  Scene scene;
  show_spheres(scene, std::array{DSphere{{0, 0, 0}, 1}}, glm::vec3(1));
  scene.settle();
  DrawList list;
  list.collect(scene, {});
  ASSERT_EQ(list.blended().size(), 1);
  const Material& material = **list.blended()[0].material;
  ASSERT_NE(material.shader, nullptr);
  EXPECT_TRUE(validate_with_glslang(assemble_material_program(material, all_lighting)));
}

TEST(Glslang, RejectsSyntaxNewerThanGlsl410) {
  const Shader shader{"void shade(inout Surface surface) {\n  vec4 since_420 = {1, 1, 1, 1};\n}"};
  const testing::AssertionResult result = validate_with_glslang(assemble_user_program(shader));
  EXPECT_FALSE(result);
  // The user's lines are numbered from 10001.
  EXPECT_THAT(result.message(), HasSubstr("program.frag:10002: "));
}

TEST(Glslang, RejectsLinkErrors) {
  const testing::AssertionResult undefined =
      validate_with_glslang(assemble_user_program({"void other() {}"}));
  EXPECT_FALSE(undefined);
  EXPECT_THAT(undefined.message(), HasSubstr("No function definition"));

  ProgramSource source = assemble_program(ProgramKind::backdrop, 0);
  source.fragment = "#version 410 core\nin vec4 v_uv;\nout vec4 color;\nvoid main() { color = v_uv; }\n";
  const testing::AssertionResult mismatched = validate_with_glslang(source);
  EXPECT_FALSE(mismatched);
  EXPECT_THAT(mismatched.message(), HasSubstr("v_uv"));
}

}  // namespace
}  // namespace orrery::test
