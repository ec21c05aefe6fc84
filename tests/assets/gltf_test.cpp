#include "assets/gltf_fixture.hpp"
#include "support/data.hpp"

#include <sys/stat.h>

namespace orrery::test {
namespace {

const Positions triangle_positions{{1, 0, 0}, {0, 2, 0}, {0, 0, 3}};

TEST_F(Gltf, LoadsGlbFileAndDataUriBuffers) {
  EXPECT_EQ(read_world_mesh().positions, triangle_positions);
  directory.write_file("a b.bin", std::string(36, '\0'));
  for (const auto& [uri, file] : {std::pair{"my%20data%E2%9D%A4.bin", "my data❤.bin"},
                                  {"a+b.bin", "a+b.bin"},
                                  {"é x.bin", "é x.bin"}}) {
    directory.write_file(file, buffer + "padding");
    json["buffers"][0]["uri"] = uri;
    EXPECT_EQ(read_flattened("a.gltf", json.dump()).positions, triangle_positions) << uri;
  }
  json["buffers"][0]["uri"] =
      "data:application/octet-stream;base64,AACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBA";
  EXPECT_EQ(read_flattened("a.gltf", json.dump()).positions, triangle_positions);
  expect_encoding_invariant("a.gltf", json.dump(1) + "\n");
}

TEST_F(Gltf, AcceptsBufferUriVariants) {
  std::filesystem::create_directory(directory.path() / "sub");
  directory.write_file("sub/a.bin", buffer);
  json["buffers"][1] = {{"byteLength", 1e3}};
  const std::string base64 = "AACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBA";
  for (const std::string& uri :
       Names{" sub\\a.bin\n",
             "data:application/gltf-buffer;base64," + base64 + "AA==", "data:;base64,%41" + base64.substr(1),
             "data:application/octet-stream," + replace_all(buffer, "\x80", "%80")}) {
    json["buffers"][0]["uri"] = uri;
    EXPECT_EQ(read_flattened("a.gltf", json.dump()).positions, triangle_positions) << uri;
  }
  expect_rejected_with("/bufferViews/0/buffer", 1, "past the end");
}

TEST_F(Gltf, RejectsAnimationWithoutMesh) {
  json.erase("meshes");
  node().erase("mesh");
  json["animations"] = Json::parse(R"([{"channels": [], "samplers": []}])");
  expect_rejected("a.glb", make_glb(), "no geometry; it has only animation");
}

TEST_F(Gltf, RejectsNonRegularBufferFiles) {
  ASSERT_EQ(mkfifo((directory.path() / "pipe").c_str(), 0600), 0);
  expect_rejected_with("/buffers/0/uri", "pipe", "not a regular file");
  expect_rejected_with("/buffers/0/uri", "/dev/null", "not a regular file");
}

TEST_F(Gltf, SparseOnlyIndices) {
  const std::size_t sparse_indices = add_accessor<std::uint8_t>("SCALAR", {0, 1});
  const std::size_t values = add_accessor<std::uint8_t>("SCALAR", {2, 1});
  primitive()["indices"] = json["accessors"].size();
  json["accessors"].push_back({{"componentType", 5121}, {"type", "SCALAR"}, {"count", 3}});
  json["accessors"].back()["sparse"] = {
      {"count", 2},
      {"indices", {{"bufferView", sparse_indices}, {"componentType", 5121}}},
      {"values", {{"bufferView", values}}}};
  EXPECT_EQ(read_world_mesh().triangles, (Triangles{{2, 1, 0}}));
}

TEST_F(Gltf, MeshLibraryWithoutNodes) {
  json.erase("nodes");
  json.erase("scenes");
  json["extensionsRequired"] = {"KHR_materials_emissive_strength"};
  json["meshes"].push_back(json["meshes"][0]);
  json["meshes"][1]["name"] = std::string(200, '[') + "\"\\";
  EXPECT_EQ(read_geometry("a.glb", make_glb()).parts, (Names{"mesh 0", json["meshes"][1]["name"]}));
}

TEST_F(Gltf, SkipsTexturesWithoutAppearance) {
  json["images"] =
      Json::parse(R"([{"uri": "absent.png"}, {"uri": "data:image/png;base64,AAAA"}, {"bufferView": 0}])");
  EXPECT_THAT(read_geometry("a.glb", make_glb()).warnings, testing::IsEmpty());
}

TEST_F(Gltf, ComposesNodesAndSharesMeshes) {
  json["nodes"] = Json::parse(R"([
    {"translation": [10, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 1, 1], "children": [1]},
    {"mesh": 0, "name": "child", "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,0,1]},
    {"mesh": 0, "scale": [-1, 1, 1]},
    {"mesh": 0, "name": "in another scene"}])");
  json["scenes"] = Json::parse(R"([{"nodes": [3]}, {"nodes": [0, 2]}])");
  json["scene"] = 1;
  const Model model = read_geometry("a.glb", make_glb());
  EXPECT_EQ(model.parts, (Names{"child", "node 2"}));
  EXPECT_EQ(model.meshes.size(), 1U);
  expect_near(read_world_mesh().positions,
              {{10, 4, 0}, {8, 2, 0}, {10, 2, 3}, {-1, 0, 0}, {0, 2, 0}, {0, 0, 3}});
  EXPECT_EQ(read_world_mesh().triangles, (Triangles{{0, 1, 2}, {3, 5, 4}}));
}

TEST_F(Gltf, DeepNodeHierarchy) {
  for (int i = 0; i < 20'000; ++i) json["nodes"][i] = {{"children", {i + 1}}, {"translation", {1, 0, 0}}};
  json["nodes"].push_back({{"mesh", 0}});
  EXPECT_EQ(read_world_mesh().positions[0].x, 20'001);
}

TEST_F(Gltf, GpuInstancing) {
  json["extensionsRequired"] = {"EXT_mesh_gpu_instancing"};
  node()["translation"] = {0, 0, 100};
  node()["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", add_accessor<float>("VEC3", {0, 0, 0, 10, 0, 0})},
      {"ROTATION", add_accessor<std::int16_t>("VEC4", {0, 0, 0, 32767, 0, 0, -32768, 0}, true)},
      {"SCALE", add_accessor<float>("VEC3", {2, 2, 2, 1, 1, 1})}};
  expect_near(read_world_mesh().positions,
              {{2, 0, 100}, {0, 4, 100}, {0, 0, 106}, {9, 0, 100}, {10, -2, 100}, {10, 0, 103}});
  expect_rejected_with("/accessors/1/count", 1, "differ in length");
}

TEST_F(Gltf, AppliesSparseValues) {
  const std::size_t indices = add_accessor<std::uint8_t>("SCALAR", {0, 2});
  const std::size_t values = add_accessor<float>("VEC3", {4, 5, 6, 7, 8, 9});
  json["accessors"][0]["sparse"] = {{"count", 2},
                                    {"indices", {{"bufferView", indices}, {"componentType", 5121}}},
                                    {"values", {{"bufferView", values}}}};
  EXPECT_EQ(read_world_mesh().positions, (Positions{{4, 5, 6}, {0, 2, 0}, {7, 8, 9}}));
  json["accessors"][0].erase("bufferView");
  EXPECT_EQ(read_world_mesh().positions, (Positions{{4, 5, 6}, {0, 0, 0}, {7, 8, 9}}));
  expect_rejected_with("/accessors/0/count", 2, "sparse index out of range");
  expect_rejected_with("/accessors/0/count", 90'000'000, "has no data");
}

TEST_F(Gltf, SkinIgnoresNodeTransform) {
  json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "translation": [99, 0, 0]},
                                  {"translation": [0, 10, 0], "children": [2]}, {"translation": [0, 0, 20]}])");
  json["skins"][0] = {{"joints", {1, 2}},
                      {"inverseBindMatrices",
                       add_accessor<float>("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,   0, 1,  //
                                                    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -10, 0, 1})}};
  primitive()["attributes"]["JOINTS_0"] =
      add_accessor<std::uint8_t>("VEC4", {0, 9, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0});
  primitive()["attributes"]["WEIGHTS_0"] =
      add_accessor<std::uint8_t>("VEC4", {255, 0, 0, 0, 255, 0, 0, 0, 51, 204, 0, 0}, true);
  expect_near(read_world_mesh().positions, {{1, 10, 0}, {0, 2, 20}, {0, 2, 19}});
  expect_rejected_with("/skins/0/joints", {1}, "joint index 1");
  expect_handles_corruption("a.glb", make_glb());
}

TEST_F(Gltf, AppliesDefaultMorphWeights) {
  primitive()["targets"][0]["POSITION"] = add_accessor<float>("VEC3", {2, 0, 0, 0, 0, 0, 0, 0, 0});
  EXPECT_EQ(read_world_mesh().positions[0].x, 1);
  json["meshes"][0]["weights"] = {0.5};
  EXPECT_EQ(read_world_mesh().positions[0].x, 2);
  node()["weights"] = {1};
  EXPECT_EQ(read_world_mesh().positions[0].x, 3);
}

TEST_F(Gltf, ReadsOnlyReferencedVertices) {
  primitive()["attributes"]["POSITION"] =
      add_accessor<std::int8_t>("VEC3", {99, 9, 9, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 1, 0, 0});
  json["bufferViews"][1]["byteStride"] = 4;
  json["accessors"][1]["count"] = 5.0;
  primitive()["indices"] = add_accessor<std::uint16_t>("SCALAR", {1, 2, 3, 4});
  const Positions expected_positions{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 1, 0}};
  for (const auto& [mode, triangles] :
       std::map<int, Triangles>{{0, {}}, {1, {}}, {5, {{0, 1, 2}, {1, 3, 2}}}, {6, {{1, 2, 0}, {2, 3, 0}}}}) {
    primitive()["mode"] = mode;
    expect_mesh("a.glb", make_glb(), {expected_positions, triangles});
  }
}

TEST_F(Gltf, RejectsUnsupportedRequiredExtension) {
  json["extensionsRequired"] = {"VENDOR_mesh_codec"};
  expect_rejected("a.glb", make_glb(), "requires the extension \"VENDOR_mesh_codec\"");
}

TEST_F(Gltf, GeometryIgnoresRequiredMaterialExtensions) {
  for (const char* extension :
       {"KHR_materials_transmission", "VENDOR_materials_fur", "VENDOR_texture_codec"}) {
    json["extensionsRequired"] = json["extensionsUsed"] = Json::array({extension});
    const Model model = read_geometry("a.glb", make_glb());
    EXPECT_EQ(flatten(model).positions, triangle_positions);
    EXPECT_THAT(model.warnings, testing::IsEmpty());
  }
  EXPECT_ERROR(read_with_appearance("a.glb", make_glb()), "requires the extension \"VENDOR_texture_codec\"");
}

TEST_F(Gltf, Version1ErrorNamesTheVersion) {
  const std::string text = R"({"asset": {"version": "1.0"}, "buffers": {"a": {}}, "meshes": {"b": {}}})";
  const auto length = static_cast<std::uint32_t>(text.size());
  expect_rejected("a.gltf", text, "glTF 1.0");
  expect_rejected("a.gltf", replace_all(text, "\"1.0\"", "1"), "glTF 1.0");
  expect_rejected("a.gltf", R"({"meshes": {"b": {}}})", "glTF 1.0");
  expect_rejected("a.glb", "glTF" + to_bytes<std::uint32_t>({1, 20 + length, length, 0}) + text, "glTF 1.0");
}

TEST_F(Gltf, WarnsOnceAboutEachOmission) {
  using testing::ElementsAre, testing::HasSubstr;
  json["extensionsUsed"] = {"VENDOR_materials_fur", "VENDOR_physics", "KHR_animation_pointer"};
  primitive()["attributes"]["_TEMPERATURE"] = 0;
  json["meshes"][0]["primitives"].push_back(primitive());
  json["meshes"][0]["primitives"].push_back({{"attributes", Json::object()}});
  json["nodes"].push_back({{"mesh", 0}});
  EXPECT_THAT(
      read_geometry("a.glb", make_glb()).warnings,
      ElementsAre(HasSubstr("VENDOR_physics"), HasSubstr("outside scene 0"), HasSubstr("no POSITION")));
  EXPECT_THAT(read_model(directory.path() / "a.glb", {.appearance = true, .animation = true}).warnings,
              ElementsAre(HasSubstr("VENDOR_materials_fur"), HasSubstr("VENDOR_physics"),
                          HasSubstr("KHR_animation_pointer"), HasSubstr("outside scene 0"),
                          HasSubstr("_TEMPERATURE"), HasSubstr("no POSITION")));
}

TEST_F(Gltf, ErrorMessages) {
  primitive()["indices"] = add_accessor<std::uint8_t>("SCALAR", {0, 1, 2});

  expect_rejected_with("/asset/minVersion", "2.1", "needs glTF \"2.1\"");
  expect_rejected_with("/asset/version", "1.0", "version 2");
  expect_rejected_with("/accessors/0/count", 1'000'000'000, "declares 1000000000");
  expect_rejected_with("/accessors/0/count", 4, "past the end");
  expect_rejected_with("/accessors/0/count", 2, "vertex index 2 is out of range");
  expect_rejected_with("/accessors/0/byteOffset", -12, "byteOffset");
  expect_rejected_with("/accessors/0/type", "VEC2", "wrong type");
  expect_rejected_with("/bufferViews/0/byteLength", 4000, "past the end");
  expect_rejected_with("/buffers/0/byteLength", 4'000'000'000, "truncated");
  expect_rejected_with("/buffers/0/uri", "absent.bin", "absent.bin");
  expect_rejected_with("/nodes/0/mesh", 7, "mesh index 7");
  expect_rejected_with("/nodes/0/mesh", "0", "\"mesh\" must be");
  expect_rejected_with("/nodes/0/children", {0}, "cycle");
  expect_rejected_with("/nodes/0/translation", {1, 2}, "3 numbers");
  expect_rejected_with("/nodes/0/rotation", {0, 0, 0, 0}, "rotation");
  expect_rejected_with("/nodes/0/scale", {1, "2", 3}, "list of numbers");
  expect_rejected_with("/meshes/0/primitives/1", Json::object(), "attributes");
  expect_rejected("a.glb", make_glb().substr(0, make_glb().size() - 1), "truncated");
  expect_rejected("a.gltf", json.dump().substr(0, 90), "truncated");
  expect_rejected("a.gltf", R"({"extras": )" + std::string(100'000, '['), "nests deeper");
}

TEST_F(Gltf, SharedAccessorsCountTowardLimits) {
  primitive()["attributes"]["POSITION"] = add_accessor<float>("VEC3", std::vector<float>(900'000));
  json["meshes"][0]["primitives"] = std::vector<Json>(2000, primitive());
  expect_rejected("a.glb", make_glb(), "limit");
  primitive()["mode"] = 5;
  json["meshes"][0]["primitives"] = std::vector<Json>(500, primitive());
  json.erase("nodes");
  json.erase("scenes");
  expect_rejected("a.glb", make_glb(), "triangles; the limit is 100000000");
}

TEST_F(Gltf, KhronosSampleTriangleCounts) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  for (const auto& [name, triangles] : std::map<std::string, std::size_t>{{"Box With Spaces", 12},
                                                                          {"FlightHelmet", 94'722},
                                                                          {"Fox", 576},
                                                                          {"NegativeScaleTest", 7724},
                                                                          {"PointLightIntensityTest", 1620},
                                                                          {"SimpleInstancing", 1500},
                                                                          {"SimpleSparseAccessor", 12},
                                                                          {"Unicode❤♻Test", 2}}) {
    EXPECT_EQ(read_model(get_data_directory() / "gltf" / name / (name + ".gltf")).triangle_count(), triangles)
        << name;
  }
}

}  // namespace
}  // namespace orrery::test
