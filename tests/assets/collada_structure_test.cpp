// The controllers and animation of COLLADA files. Each expected value is derived by hand.
#include "assets/authoring_fixture.hpp"

#include <format>
#include <numbers>

namespace orrery::test {
namespace {

using ColladaStructure = AuthoringFixture;

std::string make_source(const std::string& id, const std::string& values, int stride = 1,
                        const std::string& array = "float_array") {
  return std::format(
      "<source id='{0}'><{1}>{2}</{1}><technique_common><accessor stride='{3}'/></technique_common></source>",
      id, array, values, stride);
}

std::string make_input(const std::string& semantic, const std::string& id, int offset = 0) {
  return std::format("<input semantic='{}' source='#{}' offset='{}'/>", semantic, id, offset);
}

/// Returns `collada_triangle` with more `libraries`, and with `nodes` as its scene.
std::string make_collada_scene(const std::string& libraries, const std::string& nodes) {
  std::string text =
      replace_all(collada_triangle, "<library_visual_scenes>", libraries + "<library_visual_scenes>");
  return text.replace(text.find("<node id=\"n1\""),
                      text.find("</visual_scene>") - text.find("<node id=\"n1\""), nodes);
}

/// Returns the controller "skin". Vertex 0 follows the joint "hip", vertex 1 both it and "knee", which is
/// bound at y = 2, and vertex 2 the bind shape, which doubles the size.
std::string make_skin_library(const std::string& source) {
  return "<library_controllers><controller id='skin'><skin source='#" + source +
         "'><bind_shape_matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>" +
         make_source("joints", "hip knee", 1, "Name_array") +
         make_source("matrices", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  1 0 0 0 0 1 0 -2 0 0 1 0 0 0 0 1", 16) +
         make_source("weights", "1 3") + "<joints>" + make_input("JOINT", "joints") +
         make_input("INV_BIND_MATRIX", "matrices") + "</joints><vertex_weights>" +
         make_input("JOINT", "joints") + make_input("WEIGHT", "weights", 1) +
         "<vcount>1 2 1</vcount><v>0 0 0 0 1 1 -1 "
         "0</v></vertex_weights></skin></controller></library_controllers>";
}

std::string make_skeleton(const std::string& id, int x) {
  return std::format(
      "<node id='{0}' sid='hip'><translate>{1} 0 0</translate><node sid='knee'><translate>0 6 "
      "0</translate></node></node>"
      "<node name='body'><translate>9 9 9</translate><instance_controller "
      "url='#skin'><skeleton>#{0}</skeleton></instance_controller></node>",
      id, x);
}

/// Returns the controller "morph" of two targets with the weights 0.5 and 0.
std::string make_morph_library(const std::string& method) {
  std::string text = "<library_geometries>";
  for (const auto& [id, points] : {std::pair("smile", "3 0 0 0 2 0 0 0 3"), {"frown", "9 9 9 9 9 9 9 9 9"}})
    text += std::format("<geometry id='{}'><mesh>{}<vertices>{}</vertices></mesh></geometry>", id,
                        make_source("p", points, 3), make_input("POSITION", "p"));
  return text +
         "</library_geometries><library_controllers><controller id='morph'><morph source='#shape' method='" +
         method + "'>" + make_source("targets", "smile frown", 1, "IDREF_array") +
         make_source("sliders", "0.5 0") + "<targets>" + make_input("MORPH_TARGET", "targets") +
         make_input("MORPH_WEIGHT", "sliders") + "</targets></morph></controller></library_controllers>";
}

/// Returns an animation with keys at 0 s and 2 s. `tangents` serves as both the in- and the out-tangents.
std::string make_animation_library(const std::string& target, const std::string& values, int width = 1,
                                   const std::string& interpolation = "LINEAR",
                                   const std::string& tangents = "") {
  return "<library_animations><animation id='" + target + "'>" + make_source("times", "0 2") +
         make_source("values", values, width) + make_source("modes", interpolation, 1, "Name_array") +
         make_source("tangents", tangents, 2) + "<sampler id='sampler'>" + make_input("INPUT", "times") +
         make_input("OUTPUT", "values") + make_input("INTERPOLATION", "modes") +
         make_input("IN_TANGENT", "tangents") + make_input("OUT_TANGENT", "tangents") +
         "</sampler><channel source='#sampler' target='" + target + "'/></animation></library_animations>";
}

const std::string animated_node =
    "<node id='a.1' name='arm'><translate sid='t'>0 0 0</translate><rotate sid='r'>0 0 1 0</rotate>"
    "<matrix sid='m'>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix><instance_geometry url='#shape'/></node>";

TEST_F(ColladaStructure, EachSkinInstanceFollowsItsSkeleton) {
  const std::string text =
      make_collada_scene(make_skin_library("shape"), make_skeleton("left", 20) + make_skeleton("right", -20));
  expect_near(read_flattened("a.dae", text).positions,
              {{22, 0, 0}, {20, 7, 0}, {0, 0, 6}, {-18, 0, 0}, {-20, 7, 0}, {0, 0, 6}});
  const Model model = read_with_animation("a.dae", text);
  EXPECT_EQ(model.parts, (Names{"body", "body"}));
  EXPECT_EQ(model.skins.at(1).joints.at(0), find_node(model, "right"));
  EXPECT_EQ(model.nodes.at(model.skins[1].joints.at(1)).parent, find_node(model, "right"));
  expect_rejected("a.dae", replace_all(text, "1 1 -1 0", "2 1 -1 0"), "joint index 2 is out of range");
  expect_handles_corruption("a.dae", text);
}

TEST_F(ColladaStructure, MissingJointsKeepBindPose) {
  const Model model = read_geometry(
      "a.dae",
      make_collada_scene(make_skin_library("shape"), "<node><instance_controller url='#skin'/></node>"));
  expect_near(get_world_positions(model), {{2, 0, 0}, {0, 4, 0}, {0, 0, 6}});
  EXPECT_THAT(model.warnings, testing::ElementsAre(testing::HasSubstr("bind pose")));
}

TEST_F(ColladaStructure, AppliesDefaultMorphWeights) {
  const auto read_morphed = [&](const std::string& libraries, const std::string& nodes) {
    return read_flattened("a.dae", make_collada_scene(libraries, nodes)).positions;
  };
  const std::string node = "<node><instance_controller url='#morph'/></node>";
  const Positions smiling{{2, 0, 0}, {0, 2, 0}, {0, 0, 3}};
  expect_near(read_morphed(make_morph_library("NORMALIZED"), node), smiling);
  expect_near(
      read_morphed(make_morph_library("NORMALIZED"), "<node><instance_geometry url='#shape'/></node>"),
      smiling);
  expect_near(read_morphed(make_morph_library("RELATIVE"), node), {{2.5, 0, 0}, {0, 3, 0}, {0, 0, 4.5}});
  expect_near(
      read_morphed(make_morph_library("NORMALIZED") + make_skin_library("morph"), make_skeleton("root", 20)),
      {{24, 0, 0}, {20, 7, 0}, {0, 0, 6}});
}

TEST_F(ColladaStructure, AnimatesTransformElements) {
  const auto read_clip = [&](const std::string& library) {
    return read_with_animation("a.dae", make_collada_scene(library, animated_node));
  };
  expect_animated_point(read_clip(make_animation_library("a.1/t", "0 0 0 2 4 6", 3)), "arm", 1, {},
                        {1, 2, 3});
  expect_animated_point(read_clip(make_animation_library("a.1/t.Y", "1 5", 1, "STEP")), "arm", 1.99F, {},
                        {0, 1, 0});
  expect_animated_point(read_clip(make_animation_library("a.1/r.ANGLE", "0 720")), "arm", 1.25, {1, 0, 0},
                        {0, 1, 0});
  expect_animated_point(read_clip(make_animation_library("a.1/m(3)(1)", "0 4")), "arm", 1, {}, {0, 2, 0});
  // Both inner control points are at 1 s, so the curve's parameter there is 0.5.
  expect_animated_point(read_clip(make_animation_library("a.1/t.X", "0 8", 1, "BEZIER", "1 4 1 12")), "arm",
                        1, {}, {7, 0, 0});
  const std::string quarter_turn = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 -1 0 0 1 0 0 0 0 0 1 0 0 0 0 1";
  expect_animated_point(read_clip(make_animation_library("a.1/m", quarter_turn, 16)), "arm", 1,
                        {std::numbers::sqrt2, 0, 0}, {1, 1, 0});
  EXPECT_THAT(read_clip(make_animation_library("lamp/color.R", "0 1")).warnings,
              testing::ElementsAre(testing::HasSubstr("animation")));
  EXPECT_ERROR(read_clip(make_animation_library("a.1/t.Z", "0 0 1 1", 2)),
               "sets 2 numbers from index 2, but its target has 3");
}

TEST_F(ColladaStructure, ClipsSelectAnimationsAndTimes) {
  const Model model = read_with_animation(
      "a.dae",
      make_collada_scene(make_morph_library("NORMALIZED") + make_animation_library("a.1/t.X", "0 4") +
                             make_animation_library("sliders(1)", "0 1") +
                             "<library_animation_clips><animation_clip name='slide' start='1' "
                             "end='1.5'><instance_animation url='#a.1/t.X'/></animation_clip>"
                             "<animation_clip name='talk'><instance_animation "
                             "url='#sliders(1)'/></animation_clip></library_animation_clips>",
                         animated_node));
  ASSERT_EQ(model.clips.size(), 2U);
  EXPECT_EQ(model.clips[0].name, "slide");
  EXPECT_EQ(model.clips[0].get_duration(), 0.5);
  expect_animated_point(model, "arm", 0.25, {}, {2.5, 0, 0});
  EXPECT_EQ(sample_linear_clip(model, model.clips[1], 0.5)[find_node(model, "arm")].morph_weights,
            (std::vector{0.5F, 0.25F}));
  EXPECT_EQ(model.bind_meshes.at(0).morph_targets.at(1).name, "frown");
}

TEST_F(ColladaStructure, HiddenSubtreeHasNoInstances) {
  for (const std::string value : {"0", "0.000000", " false ", "1.000000", "0.5", "true"}) {
    const std::filesystem::path file = directory.write_file(
        "a.dae", make_collada_scene("",
                                    "<node><instance_geometry url='#shape'/></node>"
                                    "<node><node><instance_geometry url='#shape'/></node>"
                                    "<extra><technique profile='FCOLLADA'><visibility>" +
                                        value + "</visibility></technique></extra></node>"));
    const bool is_visible = value == "1.000000" || value == "0.5" || value == "true";
    EXPECT_EQ(read_model(file).instances.size(), is_visible ? 2 : 1) << value;
    EXPECT_EQ(read_model(file, {.animation = true}).attachments.size(), 2);
  }
}

}  // namespace
}  // namespace orrery::test
