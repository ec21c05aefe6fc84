#include "assets/gltf_fixture.hpp"
#include "support/data.hpp"

#include <numbers>

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class GltfAppearance : public Gltf {
 protected:
  Json& attribute(const char* name) { return primitive()["attributes"][name]; }
  Model read_glb() { return read_with_appearance("a.glb", make_glb()); }

  /// Merges the JSON `members` into the document, assigns material 0 to the primitive, and reads the result.
  Model read_patched(const char* members) {
    primitive()["material"] = 0;
    json.merge_patch(Json::parse(members));
    return read_glb();
  }
};

TEST_F(GltfAppearance, SpecificationDefaults) {
  attribute("TANGENT") = add_accessor<float>("VEC4", std::vector<float>(12, 1));
  const Model model = read_glb();
  expect_near(model.meshes[0].normals, Positions(3, glm::vec3(6, 3, 2) / 7.0F));
  EXPECT_THAT(model.meshes[0].tangents, IsEmpty());
  EXPECT_THAT(model.materials, ElementsAre(Material{.color = glm::vec4(1), .metallic = 1, .roughness = 1}));
}

TEST_F(GltfAppearance, AcceptsFloatingPointIndex) {
  primitive()["material"] = 0.0;
  json["materials"][0]["doubleSided"] = true;
  EXPECT_TRUE(read_glb().materials.at(0).double_sided);
}

TEST_F(GltfAppearance, RepairsAttributes) {
  const float infinite = std::numeric_limits<float>::infinity();
  attribute("NORMAL") = add_accessor<float>("VEC3", {0, 0, 2, 0, 0, 0, infinite, 0, 0});
  attribute("TANGENT") = add_accessor<float>("VEC4", std::vector<float>(12, infinite));
  attribute("TEXCOORD_0") = add_accessor<float>("VEC2", {1, 2, infinite, 0, 3, 4});
  attribute("TEXCOORD_1") = add_accessor<std::uint16_t>("VEC2", {65535, 0, 0, 0, 0, 0}, true);
  attribute("COLOR_0") = add_accessor<std::uint8_t>("VEC3", {255, 51, 0, 0, 0, 0, 0, 0, 0}, true);
  const Mesh mesh = read_glb().meshes[0];
  expect_near(mesh.normals, {{0, 0, 1}, glm::vec3(6, 3, 2) / 7.0F, glm::vec3(6, 3, 2) / 7.0F});
  EXPECT_THAT(mesh.tangents, IsEmpty());
  EXPECT_EQ(mesh.uvs.at(2), glm::vec2(3, 4));
  EXPECT_EQ(mesh.second_uvs.at(0), glm::vec2(1, 0));
  EXPECT_EQ(mesh.colors.at(0), glm::vec4(1, 0.2F, 0, 1));
  EXPECT_THAT(read_geometry("a.glb", make_glb()).meshes[0].normals, IsEmpty());
}

TEST_F(GltfAppearance, DeformsNormalsAndTangents) {
  attribute("NORMAL") = add_accessor<float>("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0});
  attribute("TANGENT") = add_accessor<float>("VEC4", {1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1});
  primitive()["targets"][0] = {{"NORMAL", add_accessor<float>("VEC3", {0, 2, 0, 0, 2, 0, 0, 2, 0})},
                               {"TANGENT", add_accessor<float>("VEC3", {0, -2, 0, 0, -2, 0, 0, -2, 0})}};
  attribute("JOINTS_0") = add_accessor<std::uint8_t>("VEC4", std::vector<std::uint8_t>(12));
  attribute("WEIGHTS_0") = add_accessor<float>("VEC4", std::vector<float>(12, 0.25F));
  json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "weights": [0.5]}, {"scale": [3, 4, 1]}])");
  json["skins"][0]["joints"] = {1};
  const Mesh mesh = read_glb().meshes[0];
  expect_near({mesh.normals.at(0), mesh.tangents.at(0)}, {{0.8, 0.6, 0}, {0.6, -0.8, 0}});
  EXPECT_EQ(mesh.tangents[0].w, -1);
}

TEST_F(GltfAppearance, ReadsMaterialExtensions) {
  for (int i = 0; i < 9; ++i) {
    directory.write_file(std::to_string(i) + ".png", make_png({glm::u8vec4(i)}));
    json["images"][i]["uri"] = std::to_string(i) + ".png";
    json["textures"][i]["source"] = i;
  }
  const Model model =
      read_patched(R"({"extensionsRequired": ["KHR_materials_volume"], "materials": [{"extensions": {
    "KHR_materials_ior": {"ior": 2},
    "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0],
      "specularTexture": {"index": 0}, "specularColorTexture": {"index": 1}},
    "KHR_materials_transmission": {"transmissionFactor": 7, "transmissionTexture": {"index": 2}},
    "KHR_materials_volume": {"thicknessFactor": 3, "attenuationDistance": 4, "attenuationColor": [0, 1, 0],
      "thicknessTexture": {"index": 3}},
    "KHR_materials_clearcoat": {"clearcoatFactor": 0.25, "clearcoatRoughnessFactor": 0.75, "clearcoatTexture": {"index": 4},
      "clearcoatRoughnessTexture": {"index": 5}, "clearcoatNormalTexture": {"index": 6, "scale": 5}},
    "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.125,
      "sheenColorTexture": {"index": 7}, "sheenRoughnessTexture": {"index": 8}}}}]})");
  EXPECT_THAT(model.warnings, IsEmpty());
  const Material& material = model.materials.at(0);
  EXPECT_THAT((std::array{material.ior, material.specular, material.transmission, material.thickness,
                          material.attenuation_distance, material.clearcoat, material.clearcoat_roughness,
                          material.clearcoat_normal_scale, material.sheen_roughness}),
              ElementsAre(2, 0.5, 1, 3, 4, 0.25, 0.75, 5, 0.125));
  EXPECT_THAT((std::array{material.specular_color, material.attenuation_color, material.sheen_color}),
              ElementsAre(glm::vec3(2, 1, 0), glm::vec3(0, 1, 0), glm::vec3(0, 0, 1)));
  for (int i = 0; i < 9; ++i) {
    const Texture& map = *material.maps()[6 + i];
    ASSERT_TRUE(map) << i;
    EXPECT_EQ(map.image->at(0, 0).r, i);
  }
}

TEST_F(GltfAppearance, ReadsMaterialsAndImageSources) {
  directory.write_file("a b+c.png", make_png({{9, 9, 9, 9}}));
  const std::string encoded = make_png({{7, 7, 7, 7}});
  add_accessor<std::uint8_t>("SCALAR", {encoded.begin(), encoded.end()});
  const Model model = read_patched(R"({
    "extensionsRequired": ["KHR_materials_emissive_strength"],
    "images": [{"uri": "a%20b+c.png"}, {"bufferView": 1}, {"uri": "./a b+c.png"},
               {"uri": "data:image/x-tga;base64,AAACAAAAAAAAAAAAAQABABgAAQID"}, {"uri": "unused.png"}],
    "samplers": [{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9985}],
    "textures": [{"source": 0, "sampler": 0}, {"source": 1}, {"source": 2}, {"source": 3}, {"source": 4}],
    "materials": [{
      "pbrMetallicRoughness": {"baseColorFactor": [0.5, 2, -1, 0.25], "roughnessFactor": 1e300,
        "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform":
          {"offset": [0, 1], "rotation": 1.57079632679, "scale": [2, 3], "texCoord": 1}}}},
      "normalTexture": {"index": 1, "scale": 2}, "occlusionTexture": {"index": 2, "strength": 0.5},
      "emissiveTexture": {"index": 3}, "emissiveFactor": [1, 0.5, 0],
      "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
      "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}}},
      {"normalTexture": {"index": 4}}]})");
  EXPECT_THAT(model.warnings, IsEmpty());
  ASSERT_EQ(model.materials.size(), 1U);
  const Material& material = model.materials[0];
  ASSERT_TRUE(material.color_map && material.normal_map && material.emissive_map);
  EXPECT_EQ(material.color_map.image, material.occlusion_map.image);
  EXPECT_EQ(material.color_map.image->at(0, 0).r, 9);
  EXPECT_EQ(material.normal_map.image->at(0, 0).r, 7);
  EXPECT_EQ(material.emissive_map.image->at(0, 0), glm::u8vec4(3, 2, 1, 255));
  EXPECT_EQ(material.color, glm::vec4(0.5, 1, 0, 0.25));
  EXPECT_EQ(material.emissive, glm::vec3(4, 2, 0));
  EXPECT_EQ(glm::vec4(material.roughness, material.normal_scale, material.occlusion_strength,
                      material.alpha_cutoff),
            glm::vec4(1, 2, 0.5, 0.25));
  EXPECT_TRUE(material.alpha == AlphaMode::mask && material.double_sided && material.unlit &&
              material.color_map.uv_set == 1);
  using enum Sampler::Filter;
  EXPECT_EQ(material.color_map.sampler,
            (Sampler{Sampler::Wrap::clamp, Sampler::Wrap::mirror, nearest, linear, nearest}));
  expect_near({{material.color_map.transform * glm::vec3(1), 0}}, {{3, -1, 0}});
}

TEST_F(GltfAppearance, UnreadableTextureWarnsAndFallsBack) {
  const Model model = read_patched(R"({
    "extensionsRequired": ["KHR_texture_basisu"],
    "images": [{"uri": "absent.png"}, {"uri": "absent.png"}, {"uri": "a.ktx2"}, {"bufferView": 0}],
    "textures": [{"source": 0}, {"source": 1}, {"extensions": {"KHR_texture_basisu": {"source": 2}}}, {"source": 3}],
    "materials": [{"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}},
      "emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1],
      "normalTexture": {"index": 2}, "occlusionTexture": {"index": 3}}]})");
  EXPECT_THAT(model.warnings,
              ElementsAre(HasSubstr("absent.png"), HasSubstr("KHR_texture_basisu"), HasSubstr("image 3")));
  EXPECT_THAT(model.materials, ElementsAre(Material{.color = glm::vec4(1)}));
  EXPECT_ERROR(read_patched(R"({"materials": [{"emissiveFactor": "red"}]})"), "emissiveFactor");
  EXPECT_ERROR(read_patched(R"({"materials": []})"), "out of range");
}

TEST_F(GltfAppearance, ConvertsSpecularGlossiness) {
  directory.write_file("d.png", make_png({{200, 0, 0, 255}, {0, 0, 0, 255}}));
  directory.write_file("s.png", make_png({{56, 56, 56, 55}, {250, 200, 100, 255}}));  // 56 is 0.04 in sRGB.
  const Material material = read_patched(R"({"images": [{"uri": "d.png"}, {"uri": "s.png"}],
    "textures": [{"source": 0}, {"source": 1}], "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness":
      {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}}}]})")
                                .materials.at(0);
  EXPECT_THAT(material.color_map.image->pixels,
              ElementsAre(glm::u8vec4(200, 0, 0, 255), glm::u8vec4(250, 200, 100, 255)));
  EXPECT_THAT(material.metallic_roughness_map.image->pixels,
              ElementsAre(glm::u8vec4(255, 200, 0, 255), glm::u8vec4(255, 0, 255, 255)));
}

TEST_F(GltfAppearance, TransformsCamerasAndLights) {
  const Model model = read_patched(R"({"materials": [{}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 2}},
                {"type": "orthographic", "orthographic": {"ymag": 3, "znear": 0, "zfar": 9}},
                {"type": "perspective", "perspective": {"yfov": -1}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 5, "spot": {"outerConeAngle": 9}}]}},
    "nodes": [{"mesh": 0, "rotation": [0, 0.70710678, 0, 0.70710678], "scale": [2, 2, 2], "children": [1, 2, 3]},
              {"translation": [0, 0, 1], "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"camera": 1}, {"camera": 2}, {"camera": 0, "name": "in no scene"}]})");
  ASSERT_EQ(model.cameras.size(), 2U);
  const Camera& camera = model.cameras[0];
  const Light& light = model.lights.at(0);
  expect_near({camera.position, camera.rotation * glm::dvec3(0, 0, -1), light.position, light.direction},
              {{2, 0, 0}, {-1, 0, 0}, {2, 0, 0}, {-1, 0, 0}});
  EXPECT_TRUE(camera.field_of_view == 1 && camera.z_near == 2 && std::isinf(camera.z_far));
  EXPECT_TRUE(model.cameras[1].orthographic_height == 6 && model.cameras[1].z_far == 9);
  EXPECT_TRUE(light.type == Light::Type::spot && light.intensity == 1 && light.range == 5 && !light.shadows);
  EXPECT_LE(light.outer_angle, std::numbers::pi / 2);
}

TEST(RealModelAppearance, TangentsMatchKhronosSamples) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  // Blender exports MikkTSpace tangents. Maya's convention is only similar, so its tolerance is wider.
  for (const auto& [name, max_degrees, min_fraction] :
       {std::tuple<std::string, double, double>{"NormalTangentMirrorTest", 0.1, 1},
        {"FlightHelmet", 5, 0.95}}) {
    double matching_count = 0;
    double corner_count = 0;
    for (const Mesh& expected :
         read_model(get_data_directory() / "gltf" / name / (name + ".gltf"), {.appearance = true}).meshes) {
      Mesh actual = expected;
      add_tangents(actual);
      for (std::size_t corner = 0; corner < 3 * actual.triangles.size(); ++corner, ++corner_count) {
        const int k = static_cast<int>(corner % 3);
        const glm::vec4 error = expected.tangents.at(expected.triangles[corner / 3][k]) -
                                actual.tangents[actual.triangles[corner / 3][k]];
        if (glm::length(error) < glm::radians(max_degrees)) ++matching_count;
      }
    }
    EXPECT_GE(matching_count / corner_count, min_fraction) << name;
  }
}

TEST(RealModelAppearance, PreservesGeometryAndParts) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const std::vector<std::filesystem::path> files = list_data_models();
  ASSERT_FALSE(files.empty());
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file);
    const Model geometry_only = read_model(file);
    const Model model = read_model(file, {.appearance = true});
    std::ranges::for_each(model.meshes, check_mesh);
    EXPECT_EQ(model.parts, geometry_only.parts);
    EXPECT_EQ(model.triangle_count(), geometry_only.triangle_count());
    EXPECT_NEAR(compute_area(flatten(model)) / compute_area(flatten(geometry_only)), 1, 1e-5);
    if (file.extension() != ".obj") {
      EXPECT_THAT(geometry_only.warnings, IsEmpty());
      // The PLY sample has face colours.
      EXPECT_THAT(model.warnings,
                  testing::Each(HasSubstr(file.extension() == ".ply" ? "\"alpha\" of the element \"face\""
                                                                     : "the extension \"KHR_materials_")));
    }
  }
}

}  // namespace
}  // namespace orrery::test
