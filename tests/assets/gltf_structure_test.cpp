#include "assets/gltf_fixture.hpp"
#include "support/data.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;

class GltfStructure : public Gltf {
 protected:
  Model read_animated() { return read_model(directory.write_file("a.glb", make_glb()), {.animation = true}); }
};

TEST_F(GltfStructure, ParentsPrecedeChildren) {
  json["nodes"] = Json::parse(R"([{"name": "hand", "mesh": 0, "translation": [1, 2, 3], "scale": [1, 2, 1]},
    {"name": "arm", "children": [0], "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 5,0,0,1]}, {"children": [1]}])");
  json["scenes"][0]["nodes"] = {2};
  const Model model = read_geometry("a.glb", make_glb());
  ASSERT_EQ(model.nodes.size(), 3U);
  EXPECT_EQ((Names{model.nodes[0].name, model.nodes[1].name, model.nodes[2].name}),
            (Names{"node 2", "arm", "hand"}));
  EXPECT_TRUE(!model.nodes[0].parent && model.nodes[1].parent == 0U && model.nodes[2].parent == 1U);
  expect_near({model.nodes[1].translation, model.nodes[1].scale,
               model.nodes[1].rotation * glm::dvec3(1, 0, 0), model.nodes[2].scale},
              {{5, 0, 0}, {2, 2, 2}, {0, 1, 0}, {1, 2, 1}});
  EXPECT_EQ(model.instances.at(0).node, 2U);
  EXPECT_EQ(model.instances[0].transform[3], glm::dvec4(1, 2, 6, 1));
}

TEST_F(GltfStructure, KeepsBindPoseWithEightInfluences) {
  json["nodes"] =
      Json::parse(R"([{"mesh": 0, "skin": 0}, {"children": [3]}, {}, {"translation": [8, 0, 0]}])");
  json["skins"][0] = {{"name", "rig"}, {"joints", {2, 3}}};
  for (const std::uint8_t set : {0, 1}) {
    primitive()["attributes"]["JOINTS_" + std::to_string(set)] = add_accessor("VEC4", std::vector(12, set));
    primitive()["attributes"]["WEIGHTS_" + std::to_string(set)] =
        add_accessor("VEC4", std::vector(12, set == 0 ? 0.1875F : 0.0625F));
  }
  primitive()["targets"][0]["POSITION"] = add_accessor("VEC3", std::vector(9, 2.0F));
  primitive()["targets"][1]["POSITION"] = add_accessor("VEC3", std::vector(9, 50.0F));
  json["meshes"][0]["weights"] = {0.5, 0};
  json["meshes"][0]["extras"]["targetNames"] = {"smile", "frown"};
  const Positions expected{{4, 1, 1}, {3, 3, 1}, {3, 1, 4}};
  expect_near(read_world_mesh().positions, expected);

  const Model model = read_animated();
  expect_near(flatten(model).positions, expected);
  EXPECT_EQ(model.skins.at(0).name, "rig");
  EXPECT_THAT(model.skins[0].joints, ElementsAre(3, 2));
  EXPECT_EQ(model.attachments.at(0).skin, 0U);
  const Mesh& mesh = model.bind_meshes.at(0);
  EXPECT_EQ(mesh.positions[0], glm::vec3(1, 0, 0));
  EXPECT_EQ(mesh.joint_sets.at(1).weights.at(2), glm::vec4(0.0625F));
  EXPECT_TRUE(mesh.morph_targets.at(0).name == "smile" && mesh.morph_targets[0].default_weight == 0.5F);
  EXPECT_EQ(mesh.morph_targets.at(1).positions, Positions(3, glm::vec3(50)));
  expect_rejected_with("/skins/0/joints/1", 4, "joint node index 4");
  expect_rejected_with("/nodes/0/skin", 1, "skin index 1");
}

TEST_F(GltfStructure, ReadsClips) {
  using enum AnimationChannel::Interpolation;
  const std::size_t times = add_accessor<float>("SCALAR", {0.5, 2});
  const auto add_channel = [&](const char* path, const char* interpolation, std::size_t output) {
    Json& clip = json["animations"][0];
    clip["channels"].push_back(
        {{"sampler", clip["samplers"].size()}, {"target", {{"node", 0}, {"path", path}}}});
    clip["samplers"].push_back({{"input", times}, {"output", output}, {"interpolation", interpolation}});
  };
  add_channel("translation", "STEP", add_accessor<float>("VEC3", {1, 2, 3, 4, 5, 6}));
  add_channel("rotation", "LINEAR", add_accessor<std::int8_t>("VEC4", {0, 0, 0, 127, -127, 0, 0, 0}, true));
  add_channel("scale", "CUBICSPLINE", add_accessor("VEC3", std::vector(18, 2.0F)));
  add_channel("weights", "LINEAR", add_accessor<float>("SCALAR", {0, 1, 1, 0}));
  add_channel("colour", "LINEAR", times);
  json["nodes"][1]["children"] = {0};
  EXPECT_THAT(read_geometry("a.glb", make_glb()).clips, testing::IsEmpty());

  const Model model = read_animated();
  EXPECT_THAT(model.warnings, ElementsAre(testing::HasSubstr("colour")));
  const AnimationClip& clip = model.clips.at(0);
  EXPECT_TRUE(clip.name == "animation 0" && clip.get_duration() == 2);
  ASSERT_EQ(clip.channels.size(), 4U);
  EXPECT_EQ(clip.channels[0].node, 1U);
  EXPECT_TRUE(clip.channels[0].interpolation == step && clip.channels[1].interpolation == linear &&
              clip.channels[2].interpolation == cubic);
  EXPECT_THAT(clip.channels[0].values, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(clip.channels[1].values, ElementsAre(0, 0, 0, 1, -1, 0, 0, 0));
  EXPECT_EQ(clip.channels[3].property, AnimationChannel::Property::morph_weights);

  // An invalid clip does not affect a geometry-only read.
  json["animations"][0]["samplers"][0]["interpolation"] = "CUBICSPLINE";
  EXPECT_ERROR(read_animated(), "wrong number of values");
  json["animations"][0]["channels"][0]["target"]["node"] = 2;
  EXPECT_ERROR(read_animated(), "animated node index 2");
  EXPECT_EQ(read_world_mesh().triangles.size(), 1U);
}

TEST_F(GltfStructure, SharedAccessorsCountTowardAnimationLimit) {
  const std::size_t accessor = add_accessor("VEC3", std::vector<float>(90'000));
  primitive()["attributes"]["POSITION"] = accessor;
  primitive()["targets"] = std::vector<Json>(7000, {{"POSITION", accessor}});
  EXPECT_ERROR(read_animated(), "animation values; the limit is");
  EXPECT_EQ(read_world_mesh().triangles.size(), 10'000U);
}

TEST_F(GltfStructure, HiddenNodeHidesMeshesAndLightsButNotCameras) {
  json.merge_patch(
      Json::parse(R"({"extensionsRequired": ["KHR_node_visibility"], "scenes": [{"nodes": [0, 2]}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1}}],
    "nodes": [{"children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}},
              {"mesh": 0, "camera": 0,
               "extensions": {"KHR_node_visibility": {"visible": true}, "KHR_lights_punctual": {"light": 0}}},
              {"name": "shown", "mesh": 0}]})"));
  const Model model = read_with_appearance("a.glb", make_glb());
  EXPECT_EQ(model.parts, Names{"shown"});
  EXPECT_TRUE(model.lights.empty() && model.cameras.size() == 1);
  EXPECT_EQ(read_animated().attachments.size(), 2U);

  json["nodes"][2].erase("mesh");
  expect_rejected("a.glb", make_glb(), "no visible geometry");
  EXPECT_THAT(read_with_appearance("a.glb", make_glb()).instances, testing::IsEmpty());
}

TEST_F(GltfStructure, KeepsPointsAndLines) {
  using Lines = std::vector<glm::uvec2>;
  primitive()["attributes"]["POSITION"] = add_accessor("VEC3", std::vector<float>(15));
  primitive()["indices"] = add_accessor<std::uint8_t>("SCALAR", {4, 1, 2, 3});
  const auto read_mode = [&](int mode) {
    primitive()["mode"] = mode;
    return read_with_appearance("a.glb", make_glb()).meshes.at(0);
  };
  EXPECT_THAT(read_mode(0).points, ElementsAre(3, 0, 1, 2));
  EXPECT_EQ(read_mode(1).lines, (Lines{{3, 0}, {1, 2}}));
  EXPECT_EQ(read_mode(2).lines, (Lines{{3, 0}, {0, 1}, {1, 2}, {2, 3}}));
  EXPECT_EQ(read_mode(3).lines, (Lines{{3, 0}, {0, 1}, {1, 2}}));
  EXPECT_THAT(read_mode(3).triangles, testing::IsEmpty());
}

TEST(RealModelStructure, AnimationOptionKeepsDefaultPose) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  std::map<std::string, std::size_t> clip_counts;
  for (const std::filesystem::path& file : list_data_models()) {
    if (!file.extension().string().starts_with(".gl")) continue;
    const Model model = read_model(file, {.animation = true});
    std::ranges::for_each(model.bind_meshes, check_mesh);
    EXPECT_TRUE(flatten(model).positions == flatten(read_model(file)).positions) << file;
    clip_counts[file.stem()] = model.clips.size();
  }
  EXPECT_EQ(clip_counts["Knight"], 76U);
  EXPECT_EQ(clip_counts["Fox"], 3U);
  EXPECT_EQ(clip_counts["InterpolationTest"], 9U);
}

}  // namespace
}  // namespace orrery::test
