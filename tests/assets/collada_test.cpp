#include "assets/authoring_fixture.hpp"

#include <format>

namespace orrery::test {
namespace {

using Collada = ModelReaderFixture;

TEST_F(Collada, ConvertsUnitsAndUpAxes) {
  EXPECT_EQ(read_geometry("a.DAE", collada_triangle).parts, Names{"sail"});
  expect_near(read_flattened("a.dae", collada_triangle).positions, translated_positions);
  expect_near(read_flattened("a.dae", replace_all(replace_all(collada_triangle, "Y_UP", "Z_UP"),
                                                  "meter=\"1\"", "meter=\"0.001\""))
                  .positions,
              expected_z_up_mm_positions);
  expect_near(read_flattened("a.dae", replace_all(collada_triangle, "Y_UP", "X_UP")).positions,
              {{0, 1, 10}, {-2, 0, 10}, {0, 0, 13}});
  expect_near(
      read_flattened("a.dae", replace_all(collada_triangle, "meter=\"1\"", "meter=\"0,5\"")).positions,
      {{0.5, 0, 5}, {0, 1, 5}, {0, 0, 6.5}});
  expect_encoding_invariant("a.dae", collada_triangle);
  expect_near(read_flattened("a.dae", replace_all(collada_triangle, ">Y_UP<", ">\n  Z_UP\n<")).positions,
              {{1, 10, 0}, {0, 10, -2}, {0, 13, 0}});
}

TEST_F(Collada, SharesInstancedGeometry) {
  const Model model = read_geometry(
      "a.dae",
      replace_all(
          collada_triangle, "</node>",
          R"(<node name="flag"><scale>2 2 2</scale><instance_geometry url="#shape"/></node></node>)"));
  EXPECT_EQ(model.parts, (Names{"sail", "flag"}));
  EXPECT_EQ(model.meshes.size(), 1U);
  EXPECT_EQ(flatten(model).positions.back(), glm::vec3(0, 0, 16));
}

TEST_F(Collada, RejectsAnimationWithoutMesh) {
  expect_rejected("a.dae", R"(<COLLADA version="1.4.1"><library_animations><animation/></library_animations>
<library_visual_scenes><visual_scene id="scene"><node name="hip"/></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>)",
                  "no geometry; it has only animation");
}

TEST_F(Collada, RejectsMalformedFiles) {
  expect_rejected("a.dae", collada_triangle.substr(0, 600), "COLLADA");
  expect_rejected("a.dae", replace_all(collada_triangle, "<p>0 1 2", "<p>0 1 7"), "index");
  expect_rejected("a.dae", replace_all(collada_triangle, "<p>0 1 2", "<p>0 1"), "");
  expect_rejected("a.dae", replace_all(collada_triangle, "0 0 3<", "0 0 nan<"), "not finite");
  expect_rejected("a.dae", replace_all(collada_triangle, "count=\"9\"", "count=\"1000000000\""), "");
  expect_rejected("a.dae", replace_all(collada_triangle, "</node>", "<instance_node url=\"#n1\"/></node>"),
                  "");
  expect_rejected("a.dae", replace_all(collada_triangle, "<instance_geometry url=\"#shape\"/>", ""),
                  "no geometry");
  expect_rejected("a.dae", replace_all(collada_triangle, "meter=\"1\"", "meter=\"0\""), "unit");
  expect_handles_corruption("a.dae", collada_triangle, 90);
}

TEST_F(Collada, ReadsAppearance) {
  std::string text = replace_all(collada_triangle, "<library_geometries>", R"(
<library_images><image id="image0"><init_from>my%20sail.png</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image0</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique sid="common"><phong><emission><color>0 0.5 0 1</color></emission>
<diffuse><texture texture="sampler" texcoord="uv"/></diffuse></phong></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="cloth"><instance_effect url="#effect"/></material></library_materials>
<library_geometries>)");
  text = replace_all(text, R"(<triangles count="1">)", R"(<triangles count="1" material="m">
<input semantic="NORMAL" source="#points" offset="0"/><input semantic="TEXCOORD" source="#points" offset="0"/>)");
  text = replace_all(text, R"(url="#shape"/>)", R"(url="#shape"><bind_material><technique_common>
<instance_material symbol="m" target="#cloth"/></technique_common></bind_material></instance_geometry>)");
  EXPECT_THAT(read_with_appearance("a.dae", text).warnings,
              testing::ElementsAre(testing::HasSubstr("my sail.png")));
  directory.write_file("my sail.png", make_png({{1, 2, 3, 255}}));
  const Model model = read_with_appearance("a.dae", text);
  expect_near(model.meshes.at(0).normals, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  EXPECT_EQ(model.meshes[0].uvs.at(1), glm::vec2(0, -1));
  EXPECT_EQ(model.instances[0].material, 0U);
  const Material& material = model.materials.at(0);
  ASSERT_TRUE(material.color_map);
  EXPECT_EQ(material.color_map.image->at(0, 0), glm::u8vec4(1, 2, 3, 255));
  EXPECT_EQ(material.color, glm::vec4(1));
  EXPECT_EQ(material.emissive, glm::vec3(0, 0.5, 0));
  EXPECT_THAT(read_with_appearance("a.dae", collada_triangle).materials, testing::IsEmpty());
}

/// Returns `collada_triangle` with five points, and with `primitives` in place of its triangle.
std::string make_collada_primitives(const std::string& primitives) {
  std::string text =
      replace_all(collada_triangle, R"(count="9">1 0 0 0 2 0 0 0 3)", ">0 0 0 1 0 0 1 1 1 0 1 0 9 9 9");
  text = replace_all(text, R"(count="3" stride)", R"(count="5" stride)");
  return text.replace(
      text.find("<triangles"), text.find("</mesh>") - text.find("<triangles"),
      replace_all(primitives, "INPUT", R"(<input semantic="VERTEX" source="#vertices" offset="0"/>)"));
}

TEST_F(Collada, ReadsEveryPrimitiveType) {
  const Triangles fan{{0, 1, 2}, {0, 2, 3}};
  const std::vector<std::pair<std::string, Triangles>> cases{
      {"<polylist count='1'>INPUT<vcount>4</vcount><p>0 1 2 3</p></polylist>", fan},
      {"<polygons count='1'>INPUT<p>0 1 2 3</p></polygons>", fan},
      {"<trifans count='1'>INPUT<p>0 1 2 3</p></trifans>", fan},
      {"<tristrips count='1'>INPUT<p>0 1 3 2</p></tristrips>", {{0, 1, 3}, {3, 1, 2}}},
      {"<triangles count='2'>INPUT<p>0 1 2 <!-- comment --> 0 2 3</p></triangles>", fan},
      {"<triangles count='2'>INPUT<input semantic='CUSTOM' source='#points' offset='1'/><p>0 4 1 4 2 4 0 4 2 "
       "4 3 4</p></triangles>",
       fan},
      {"<lines count='2'>INPUT<p>0 1 2 3</p></lines>", {}},
      {"<linestrips count='1'>INPUT<p>0 1 2 3</p></linestrips>", {}}};
  for (const auto& [primitives, expected] : cases) {
    SCOPED_TRACE(primitives);
    expect_mesh("a.dae", make_collada_primitives(primitives),
                {{{0, 0, 10}, {1, 0, 10}, {1, 1, 11}, {0, 1, 10}}, expected});
  }
  EXPECT_EQ(read_with_appearance("a.dae", make_collada_primitives(cases.back().first)).meshes.at(0).lines,
            (std::vector<glm::uvec2>{{0, 1}, {1, 2}, {2, 3}}));
}

TEST_F(Collada, AccessorSelectsComponents) {
  std::string text =
      replace_all(collada_triangle, R"(count="9">1 0 0 0 2 0 0 0 3)", ">7 1,0 7 0 0 0 7 2,0 0 0 7 0 +3");
  text = replace_all(text, R"(stride="3")", R"(stride="4" offset="1")");
  expect_near(read_flattened(
                  "a.dae", replace_all(text, R"(<param name="Y")", R"(<param type="float"/><param name="Y")"))
                  .positions,
              translated_positions);
}

TEST_F(Collada, KeepsPrecisionFarFromOrigin) {
  const Model model =
      read_geometry("a.dae", replace_all(collada_triangle, "1 0 0 0 2 0 0 0 3",
                                         "6400000.001 0 0 6400000.004 0 0 6400000.001 0.002 0"));
  EXPECT_NEAR(compute_area(flatten(model, {6400000, 0, 10})), 3e-6, 1e-11);
}

TEST_F(Collada, AppliesEveryTransformType) {
  const auto read_transformed = [&](const std::string& transform) {
    return read_flattened("a.dae", replace_all(collada_triangle, "<translate>0 0 10</translate>", transform))
        .positions;
  };
  expect_near(
      read_transformed("<translate>5 0 0</translate><rotate>0 0 2 90</rotate><rotate>0 0 0 0</rotate>"),
      {{5, 1, 0}, {3, 0, 0}, {5, 0, 3}});
  expect_near(read_transformed("<matrix>1 1 0 5 0 1 0 0 0 0 1 0 0 0 0 1</matrix>"),
              {{6, 0, 0}, {7, 2, 0}, {5, 0, 3}});
  expect_near(read_transformed("<skew>45 0 1 0 1 0 0</skew>"), {{1, 0, 0}, {2, 2, 0}, {0, 0, 3}});
  expect_near(read_transformed("<lookat>5 0 0 0 0 0 0 1 0</lookat>"), {{5, 0, -1}, {5, 2, 0}, {8, 0, 0}});
}

TEST_F(Collada, WarnsOnceOfSkippedContent) {
  std::string text = make_collada_primitives(
      "<polygons count='2'>INPUT<ph><p>0 1 2</p><h>0 1 3</h></ph><ph><p>0 1 2</p><h>0 1 "
      "3</h></ph></polygons>");
  text =
      replace_all(text, "</node>",
                  "<instance_geometry url='other.dae#a'/><instance_node url='other.dae#b'/><instance_camera "
                  "url='#c'/><instance_geometry url='#curve'/></node>");
  text = replace_all(
      text, "</library_geometries>",
      "<geometry id='curve'><asset><unit meter='2'/></asset><spline/></geometry></library_geometries>");
  using testing::HasSubstr;
  EXPECT_THAT(
      read_with_appearance("a.dae", text).warnings,
      testing::UnorderedElementsAre(HasSubstr("holes"), HasSubstr("other.dae#a"), HasSubstr("other.dae#b"),
                                    HasSubstr("cameras"), HasSubstr("<spline>"), HasSubstr("units")));
}

TEST_F(Collada, RejectsExponentialInstancing) {
  std::string nodes;
  for (int i = 0; i < 40; ++i)
    nodes += std::format(
        "<node id='k{0}' name='{2}'><instance_node url='#k{1}'/><instance_node url='#k{1}'/></node>", i,
        i + 1, std::string(20, 'n'));
  expect_rejected("a.dae", replace_all(collada_triangle, "</visual_scene>", nodes + "</visual_scene>"),
                  "the limit for its size");
}

}  // namespace
}  // namespace orrery::test
