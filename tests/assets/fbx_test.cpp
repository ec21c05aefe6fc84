#include "assets/authoring_fixture.hpp"
#include "support/data.hpp"
#include "support/fbx_writer.hpp"

namespace orrery::test {
namespace {

using Fbx = ModelReaderFixture;

/// Returns an ASCII FBX with one triangle in a node translated by (0, 0, 10). `centimetres` is the unit.
/// `axes` are the right, up and front axes, each followed by its sign.
std::string make_ascii_fbx(const std::string& centimetres,
                           const std::array<int, 6>& axes = {0, 1, 1, 1, 2, 1}) {
  std::string settings;
  const int* axis = axes.data();
  for (const char* name :
       {"CoordAxis", "CoordAxisSign", "UpAxis", "UpAxisSign", "FrontAxis", "FrontAxisSign"}) {
    settings += std::string("P: \"") + name + R"(", "int", "Integer", "",)" + std::to_string(*axis++) + "\n";
  }
  return R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
)" + settings +
         R"(P: "UnitScaleFactor", "double", "Number", "",)" + centimetres + R"(
  }
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 {
      a: 1,0,0,0,2,0,0,0,3
    }
    PolygonVertexIndex: *3 {
      a: 0,1,-3
    }
  }
  Model: 2, "Model::sail", "Mesh" {
    Version: 232
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,0,10
    }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
)";
}

TEST_F(Fbx, ConvertsUnitsAndAxes) {
  EXPECT_EQ(read_geometry("a.FBX", make_ascii_fbx("100")).parts, Names{"sail"});
  expect_near(read_flattened("a.fbx", make_ascii_fbx("100")).positions, translated_positions);
  expect_near(read_flattened("a.fbx", make_ascii_fbx("1")).positions,
              {{0.01, 0, 0.1}, {0, 0.02, 0.1}, {0, 0, 0.13}});
  expect_near(read_flattened("a.fbx", make_ascii_fbx("0.1", {0, 1, 2, 1, 1, -1})).positions,
              expected_z_up_mm_positions);
  expect_encoding_invariant("a.fbx", replace_all(make_ascii_fbx("100"), "Lcl Translation", "RotationOffset"));
  expect_near(
      read_flattened("a.fbx", "\xef\xbb\xbf" + replace_all(make_ascii_fbx("100"), "\n", "\r\n")).positions,
      translated_positions);
}

TEST_F(Fbx, AppliesGeometricTransforms) {
  const std::string scaled = "P: \"GeometricScaling\", \"Vector3D\", \"Vector\", \"\",2,2,2\nP: \"Lcl T";
  const Model model = read_geometry("a.fbx", replace_all(make_ascii_fbx("100"), "P: \"Lcl T", scaled));
  EXPECT_EQ(model.parts, Names{"sail"});
  expect_near(flatten(model).positions, {{2, 0, 10}, {0, 4, 10}, {0, 0, 16}});
}

TEST_F(Fbx, ReadsEmbeddedTextures) {
  // The content is a TGA of one pixel, whose blue, green and red are 1, 2 and 3.
  const Model model =
      read_with_appearance("a.fbx", replace_all(make_ascii_fbx("100"), "}\nConnections: {", R"(
  Material: 3, "Material::cloth", "" {
    ShadingModel: "phong"
  }
  Texture: 4, "Texture::image0", "" {
    RelativeFilename: "absent/image.tga"
  }
  Video: 5, "Video::image0", "Clip" {
    Type: "Clip"
    RelativeFilename: "absent/image.tga"
    Content: , "AAACAAAAAAAAAAAAAQABABgAAQID"
  }
}
Connections: {
  C: "OO",3,2
  C: "OP",4,3, "DiffuseColor"
  C: "OO",5,4)")
                                        .insert(make_ascii_fbx("100").find("    PolygonVertexIndex"), R"(
    LayerElementMaterial: 0 {
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 {
        a: 0
      }
    }
    Layer: 0 {
      LayerElement: {
        Type: "LayerElementMaterial"
        TypedIndex: 0
      }
    }
)"));
  EXPECT_THAT(model.warnings, testing::IsEmpty());
  ASSERT_TRUE(model.materials.at(0).color_map);
  EXPECT_EQ(model.materials[0].color_map.image->at(0, 0), glm::u8vec4(3, 2, 1, 255));
}

/// Returns the binary form of `make_ascii_fbx`, in millimetres with +Z up.
std::string make_binary_triangle(const std::string& encoded_indices = encode_fbx_array<int>({0, 1, -3})) {
  return make_binary_fbx(
      encode_fbx_array<double>({1, 0, 0, 0, 2, 0, 0, 0, 3}), encoded_indices, {},
      {make_fbx_property("UpAxis", {2}), make_fbx_property("FrontAxis", {1}),
       make_fbx_property("FrontAxisSign", {-1}), make_fbx_property("UnitScaleFactor", {0.1})},
      {make_fbx_property("Lcl Translation", {0, 0, 10})});
}

TEST_F(Fbx, ReadsBinary) {
  const std::string bytes = make_binary_triangle();
  expect_near(read_flattened("a.fbx", bytes).positions, expected_z_up_mm_positions);
  expect_rejected("a.fbx", bytes.substr(0, bytes.size() / 2), "FBX");
  expect_handles_corruption("a.fbx", bytes, 90);
}

TEST_F(Fbx, ReadsCompressedArrays) {
  const auto make_file = [&](int count) {
    return make_binary_triangle(
        encode_fbx_array<int>({0, 1, -3}, true).replace(1, 4, to_bytes<int>({count})));
  };
  EXPECT_EQ(read_flattened("a.fbx", make_file(3)).triangles, (Triangles{{0, 1, 2}}));
  expect_rejected("a.fbx", make_file(6), "corrupt compressed data");
  expect_rejected("a.fbx", make_file(1'000'000), "declares 1000000 elements");
}

TEST_F(Fbx, ErrorNamesOldVersion) {
  const std::string text = make_ascii_fbx("1");
  expect_rejected("a.fbx", replace_all(text, "FBX 7.4.0", "FBX 6.1.0"), "FBX version 6.1 is not supported");
  expect_rejected("a.fbx", replace_all(text, "7400", "6000"), "FBX version 6.0 is not supported");
  expect_rejected("a.fbx", replace_all(make_binary_triangle(), to_bytes<int>({7400}), to_bytes<int>({6100})),
                  "FBX version 6.1 is not supported");
}

TEST_F(Fbx, ExpandsLayerElements) {
  const Model model =
      read_with_appearance("a.fbx", replace_all(make_ascii_fbx("100"), "    PolygonVertexIndex", R"(
    LayerElementNormal: 0 { MappingInformationType: "ByPolygon" Normals: *3 { a: 0,0,2 } }
    LayerElementColor: 0 { MappingInformationType: "ByVertice" Colors: *12 { a: 1,0,0,1, 0,1,0,1, 0,0,1,1 } }
    LayerElementUV: 0 { MappingInformationType: "ByPolygonVertex" ReferenceInformationType: "IndexToDirect"
      UV: *4 { a: 0,0,0.5,1 } UVIndex: *3 { a: 1,0,1 } }
    PolygonVertexIndex)"));
  const Mesh& mesh = model.meshes.at(0);
  expect_near(mesh.normals, Positions(3, {0, 0, 1}));
  EXPECT_EQ(mesh.colors.at(2), glm::vec4(0, 0, 1, 1));
  EXPECT_EQ(mesh.uvs, (std::vector<glm::vec2>{{0.5, 0}, {0, 1}, {0.5, 0}}));
}

TEST_F(Fbx, WarnsOnceOfSkippedContent) {
  const std::string text = replace_all(make_ascii_fbx("1"), "Objects: {", R"(Objects: {
    Geometry: 7, "Geometry::", "NurbsSurface" {} Geometry: 8, "Geometry::", "NurbsCurve" {}
    NodeAttribute: 9, "NodeAttribute::", "Light" {})");
  EXPECT_THAT(read_with_appearance("a.fbx", text).warnings,
              testing::UnorderedElementsAre(testing::HasSubstr("NURBS"), testing::HasSubstr("lights")));
  expect_rejected("a.fbx", replace_all(text, R"(C: "OO",1,2)", ""), "no geometry; skipped NURBS");
}

TEST_F(Fbx, MatchesExportedObj) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  // Maya's OBJ is in centimetres.
  for (const auto& [stem, suffix, metres_per_unit] :
       {std::tuple("blender_331_static_blend_shape", "_7400_binary.fbx", 1.0F),
        {"maya_post_rotate_order", "_7500_ascii.fbx", 0.01F},
        {"maya_skinned_pivot", "_7700_ascii.fbx", 0.01F}}) {
    const std::string path = get_data_directory() / "fbx" / stem;
    const Mesh actual = flatten(read_model(path + suffix));
    const Mesh expected = flatten(read_model(path + ".obj"));
    EXPECT_EQ(actual.triangles.size(), expected.triangles.size()) << stem;
    EXPECT_EQ(actual.positions.size(), expected.positions.size()) << stem;
    for (const glm::vec3& position : expected.positions) {
      EXPECT_TRUE(std::ranges::any_of(actual.positions,
                                      [&](const glm::vec3& candidate) {
                                        return glm::distance(candidate / metres_per_unit, position) < 1e-4;
                                      }))
          << stem << " lacks " << testing::PrintToString(position);
    }
  }
}

TEST_F(Fbx, RejectsMalformedFiles) {
  expect_rejected("a.fbx", replace_all(make_ascii_fbx("1"), R"(C: "OO",2,0)", R"(C: "OO",2,2)"), "cycle");
  expect_rejected("a.fbx", replace_all(make_ascii_fbx("1"), "*9", "*12"), "declares 12 elements, but has 9");
  expect_rejected("a.fbx", replace_all(make_ascii_fbx("1"), "0,1,-3", "0,1,-9"), "index 8 is out of range");
  expect_rejected("a.fbx", make_ascii_fbx("1", {0, 1, 0, 1, 2, 1}), "axes");
  expect_rejected("a.fbx", replace_all(make_ascii_fbx("1"), "*9", "*100000000000"), "invalid element count");
  expect_handles_corruption("a.fbx", make_ascii_fbx("1"), 90);
}

}  // namespace
}  // namespace orrery::test
