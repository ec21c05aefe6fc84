// The transforms, deformers and animation of FBX files. Each expected value is derived by hand.
#include "assets/authoring_fixture.hpp"

#include <format>
#include <numbers>

namespace orrery::test {
namespace {

/// Builds a text FBX file in metres. Object 1 is a triangle with one vertex at 1 on each axis.
class FbxStructure : public AuthoringFixture {
 protected:
  using Properties = std::map<std::string, std::string>;

  /// Adds an object, attaches it to `property` of `parent`, and returns its id.
  int add_object(const std::string& type, const std::string& name, const std::string& subtype, int parent,
                 const Properties& properties = {}, const std::string& records = "",
                 const std::string& property = "") {
    objects_ +=
        std::format("{}: {}, \"Class::{}\", \"{}\" {{\nProperties70: {{\n", type, ++last_id_, name, subtype);
    for (const auto& [key, value] : properties)
      objects_ += std::format("P: \"{}\", \"\", \"\", \"\",{}\n", key, value);
    objects_ += "}\n" + records + "\n}\n";
    connect(last_id_, parent, property);
    return last_id_;
  }

  void connect(int source, int destination, const std::string& property = "") {
    connections_ += property.empty() ? std::format("C: \"OO\",{},{}\n", source, destination)
                                     : std::format("C: \"OP\",{},{},\"{}\"\n", source, destination, property);
  }

  int add_node(const std::string& name, const Properties& properties, int parent = 0) {
    return add_object("Model", name, "Null", parent, properties);
  }

  int add_mesh_node(const Properties& properties, int parent = 0) {
    connect(1, add_node("mesh", properties, parent));
    return last_id_;
  }

  static std::string make_array(const std::string& name, const std::string& values) {
    return std::format("{}: *{} {{ a: {} }}\n", name, std::ranges::count(values, ',') + 1, values);
  }

  void add_cluster(int skin, int joint, const std::string& indices, const std::string& weights,
                   const std::string& translation = "0,0,0") {
    connect(joint, add_object("Deformer", "", "Cluster", skin, {},
                              make_array("Indexes", indices) + make_array("Weights", weights) +
                                  make_array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0," + translation + ",1")));
  }

  /// Adds a blend shape channel whose shapes move vertex 0 by `offsets`.
  int add_blend_channel(const std::string& percent, const std::string& full_percents, const Names& offsets) {
    const int channel =
        add_object("Deformer", "smile", "BlendShapeChannel", add_object("Deformer", "", "BlendShape", 1),
                   {{"DeformPercent", percent}}, make_array("FullWeights", full_percents));
    for (const std::string& offset : offsets)
      add_object("Geometry", "", "Shape", channel, {},
                 make_array("Indexes", "0") + make_array("Vertices", offset));
    return channel;
  }

  /// Adds a stack that plays from 1 s to 3 s.
  int add_stack() {
    return add_object("AnimationStack", "walk", "", 0,
                      {{"LocalStart", to_ticks(1)}, {"LocalStop", to_ticks(3)}});
  }

  /// Animates `component` of a property with a key at 1 s, 2 s and 3 s.
  void add_curve(int layer, int object, const std::string& property, const std::string& component,
                 const std::string& values, int flags = linear_flags, const std::string& slopes = "0.0,0.0") {
    const int curve_node = add_object("AnimationCurveNode", "", "", object, {}, "", property);
    connect(curve_node, layer);
    add_object("AnimationCurve", "", "", curve_node, {},
               make_array("KeyTime", to_ticks(1) + "," + to_ticks(2) + "," + to_ticks(3)) +
                   make_array("KeyValueFloat", values) + make_array("KeyAttrFlags", std::to_string(flags)) +
                   make_array("KeyAttrDataFloat", slopes + ",0,0") + make_array("KeyAttrRefCount", "3"),
               component);
  }

  [[nodiscard]] std::string get_text() const {
    return "GlobalSettings: { Properties70: { P: \"UnitScaleFactor\", \"\", \"\", \"\",100 } }\nObjects: {\n"
           "Geometry: 1, \"Geometry::\", \"Mesh\" {\n" +
           geometry_records + make_array("Vertices", "1,0,0,0,1,0,0,0,1") +
           make_array("PolygonVertexIndex", "0,1,-3") + "}\n" + objects_ + "}\nConnections: {\n" +
           connections_ + "}\n";
  }

  Model read_animated() { return read_with_animation("a.fbx", get_text()); }

  /// Expects the default pose to be `expected`, with and without `ReadOptions::animation`.
  void expect_pose(const Positions& expected) {
    expect_near(read_flattened("a.fbx", get_text()).positions, expected);
    expect_near(get_world_positions(read_animated()), expected);
  }

  static constexpr int constant_flags = 0x2;
  static constexpr int linear_flags = 0x4;
  static constexpr int automatic_cubic_flags = 0x6108;
  static constexpr int user_cubic_flags = 0x408;

  std::string geometry_records;

 private:
  static std::string to_ticks(std::int64_t seconds) { return std::to_string(seconds * 46'186'158'000); }

  int last_id_ = 1;
  std::string objects_;
  std::string connections_;
};

TEST_F(FbxStructure, RotatesAndScalesAboutPivots) {
  add_mesh_node({{"Lcl Rotation", "0,0,90"},
                 {"RotationPivot", "1,0,0"},
                 {"RotationOffset", "0,0,5"},
                 {"Lcl Scaling", "2,2,2"},
                 {"ScalingPivot", "0,1,0"},
                 {"ScalingOffset", "0,0,10"}});
  expect_pose({{2, 1, 15}, {0, -1, 15}, {2, -1, 17}});
}

TEST_F(FbxStructure, RotationOrderAppliesOnlyToLocalRotation) {
  // In the order ZYX, the local rotation maps (x, y, z) to (-y, -z, x). The inverse post-rotation, in the
  // order XYZ, first maps it to (y, z, x).
  add_mesh_node({{"RotationOrder", "5"},
                 {"Lcl Rotation", "90,0,90"},
                 {"PostRotation", "90,0,90"},
                 {"PreRotation", "0,0,180"}});
  expect_pose({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}});
}

TEST_F(FbxStructure, InactiveRotationSpaceIsIgnored) {
  add_mesh_node({{"RotationActive", "0"}, {"PreRotation", "0,0,90"}});
  expect_pose({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
}

TEST_F(FbxStructure, InheritsScaleInThreeWays) {
  const int parent = add_node("parent", {{"Lcl Scaling", "2,1,1"}, {"GeometricTranslation", "9,9,9"}});
  for (const char* type : {"0", "1", "2"})
    add_mesh_node({{"InheritType", type}, {"Lcl Rotation", "0,0,90"}, {"Lcl Translation", "5,0,0"}}, parent);
  expect_pose({{10, 2, 0},
               {9, 0, 0},
               {10, 0, 1},
               {10, 1, 0},
               {8, 0, 0},
               {10, 0, 1},
               {10, 1, 0},
               {9, 0, 0},
               {10, 0, 1}});
}

TEST_F(FbxStructure, SkinFollowsJointsAndUnweightedVerticesFollowNode) {
  add_mesh_node({{"Lcl Translation", "0,0,7"}});
  const int hip = add_node("hip", {{"Lcl Translation", "20,0,0"}});
  const int knee = add_node("knee", {{"Lcl Translation", "0,6,0"}}, hip);
  const int skin = add_object("Deformer", "body", "Skin", 1);
  add_cluster(skin, hip, "0,1", "2,1");
  add_cluster(skin, knee, "1", "3", "0,-2,0");
  expect_pose({{21, 0, 0}, {20, 4, 0}, {0, 0, 8}});
  const Model model = read_animated();
  EXPECT_EQ(model.nodes[find_node(model, "knee")].parent, find_node(model, "hip"));
  EXPECT_EQ(model.skins.at(0).joints,
            (std::vector{find_node(model, "hip"), find_node(model, "knee"), find_node(model, "mesh")}));
  EXPECT_EQ(model.bind_meshes.at(0).joint_sets.at(0).weights.at(1), glm::vec4(0.75, 0.25, 0, 0));
}

TEST_F(FbxStructure, DerivesMissingBindMatrices) {
  const auto make_translation = [](const std::string& name, const std::string& offset) {
    return make_array(name, "1,0,0,0,0,1,0,0,0,0,1,0," + offset + ",1");
  };
  const auto add_bind_pose = [&](int node, const std::string& offset) {
    add_object("Pose", "", "BindPose", 0, {},
               std::format("PoseNode: {{\nNode: {}\n{}}}", node, make_translation("Matrix", offset)));
  };
  const int mesh = add_mesh_node({{"Lcl Translation", "0,0,7"}});
  const int joint = add_node("joint", {{"Lcl Translation", "20,0,0"}});
  const int skin = add_object("Deformer", "", "Skin", 1);
  const std::string weights = make_array("Weights", "1");
  connect(joint, add_object("Deformer", "", "Cluster", skin, {}, make_array("Indexes", "0") + weights));
  connect(joint,
          add_object("Deformer", "", "Cluster", skin, {},
                     make_array("Indexes", "1") + weights + make_translation("TransformLink", "5,0,0")));
  expect_pose({{1, 0, 7}, {15, 1, 7}, {0, 0, 8}});
  EXPECT_THAT(read_animated().warnings, testing::ElementsAre(testing::HasSubstr("no bind matrix")));
  add_bind_pose(joint, "8,0,0");
  expect_pose({{13, 0, 7}, {15, 1, 7}, {0, 0, 8}});
  add_bind_pose(mesh, "0,0,3");
  expect_pose({{13, 0, 3}, {15, 1, 3}, {0, 0, 8}});
  EXPECT_THAT(read_animated().warnings, testing::IsEmpty());
}

TEST_F(FbxStructure, KeepsMoreThanFourInfluences) {
  add_mesh_node({});
  const int skin = add_object("Deformer", "", "Skin", 1);
  for (int i = 0; i < 7; ++i)
    add_cluster(skin, add_node("joint", {{"Lcl Translation", std::format("{},0,0", i)}}), "0,1,2", "1,1,1");
  expect_pose({{4, 0, 0}, {3, 1, 0}, {3, 0, 1}});
}

TEST_F(FbxStructure, DualQuaternionSkinKeepsVolume) {
  add_mesh_node({});
  const int skin = add_object("Deformer", "", "Skin", 1, {}, "SkinningType: \"DualQuaternion\"");
  add_cluster(skin, add_node("a", {{"Lcl Rotation", "0,0,30"}}), "0,1,2", "1,1,1");
  add_cluster(skin, add_node("b", {{"Lcl Rotation", "0,0,150"}}), "0,1,2", "1,1,1");
  expect_pose({{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}});
  EXPECT_THAT(read_animated().warnings, testing::ElementsAre(testing::HasSubstr("dual quaternion")));
}

TEST_F(FbxStructure, AppliesDefaultBlendShapesBeforeSkin) {
  add_mesh_node({});
  add_blend_channel("50", "100", {"2,0,0"});
  add_blend_channel("0", "100", {"9,9,9"});
  add_blend_channel("75", "50,100", {"0,0,2", "0,0,8"});
  add_cluster(add_object("Deformer", "", "Skin", 1), add_node("joint", {{"Lcl Scaling", "2,2,2"}}), "0,1,2",
              "1,1,1");
  expect_pose({{4, 0, 10}, {0, 2, 0}, {0, 0, 2}});
  const std::vector targets = read_animated().bind_meshes.at(0).morph_targets;
  ASSERT_EQ(targets.size(), 4U);
  EXPECT_EQ(targets[1].name, "smile");
  EXPECT_EQ(targets[1].positions.at(0), glm::vec3(9));
}

TEST_F(FbxStructure, ReadsShapesOfVersion71) {
  add_mesh_node({});
  geometry_records = R"(Properties70: { P: "smile", "", "", "",25 } Shape: "smile" {)" +
                     make_array("Indexes", "1") + make_array("Vertices", "4,0,0") + "}";
  expect_pose({{1, 0, 0}, {1, 1, 0}, {0, 0, 1}});
}

TEST_F(FbxStructure, BlenderShapeHasVertexWeights) {
  add_mesh_node({});
  add_blend_channel("100", "25", {"4,0,0"});
  expect_near(read_flattened("a.fbx", "Creator: \"Blender\"\n" + get_text()).positions,
              {{2, 0, 0}, {0, 1, 0}, {0, 0, 1}});
}

TEST_F(FbxStructure, ClipFollowsWholeTurnsAboutPivot) {
  const int node = add_mesh_node({{"RotationPivot", "1,0,0"}});
  add_curve(add_object("AnimationLayer", "", "", add_stack()), node, "Lcl Rotation", "d|Z", "0,720,1440");
  const Model model = read_animated();
  EXPECT_EQ(model.clips.at(0).name, "walk");
  EXPECT_EQ(model.clips[0].get_duration(), 2);
  for (const float time : {0.0F, 0.1F, 0.37F, 1.0F, 1.9F}) {
    const double angle = 4 * std::numbers::pi * time;
    expect_animated_point(model, "mesh", time, {0, 0, 0}, {1 - std::cos(angle), -std::sin(angle), 0});
  }
  EXPECT_THAT(read_geometry("a.fbx", get_text()).clips, testing::IsEmpty());
}

TEST_F(FbxStructure, InterpolatesEachKindOfKey) {
  add_mesh_node({});
  const int layer = add_object("AnimationLayer", "", "", add_stack());
  add_curve(layer, add_node("step", {{"Lcl Translation", "0,5,0"}}), "Lcl Translation", "d|X", "0,1,2",
            constant_flags);
  add_curve(layer, add_node("automatic", {}), "Lcl Translation", "d|X", "0,1,2", automatic_cubic_flags);
  add_curve(layer, add_node("user", {}), "Lcl Translation", "d|X", "0,1,2", user_cubic_flags, "4.0,0.0");
  const Model model = read_animated();
  expect_animated_point(model, "step", 0.9999F, {}, {0, 5, 0});
  expect_animated_point(model, "step", 1, {}, {1, 5, 0});
  // At the middle of a Hermite segment, the value is the mean plus an eighth of the difference of the slopes.
  expect_animated_point(model, "automatic", 0.5, {}, {0.5 - 1.0 / 8, 0, 0});
  expect_animated_point(model, "user", 0.5, {}, {0.5 + 4.0 / 8, 0, 0});
}

TEST_F(FbxStructure, BlendsLayersInEveryRotationOrder) {
  add_mesh_node({});
  const int stack = add_stack();
  const int base = add_object("AnimationLayer", "", "", stack);
  const int additive = add_object("AnimationLayer", "", "", stack, {{"Weight", "50"}});
  for (int order = 0; order < 6; ++order) {
    const int node = add_node(std::to_string(order), {{"RotationOrder", std::to_string(order)}});
    add_curve(base, node, "Lcl Rotation", "d|X", "30,30,30");
    add_curve(additive, node, "Lcl Rotation", "d|Z", "120,120,120");
    add_curve(base, node, "Lcl Translation", "d|X", "1,1,1");
    add_curve(additive, node, "Lcl Translation", "d|X", "0,4,8");
  }
  const Model model = read_animated();
  for (int order = 0; order < 6; ++order)
    expect_animated_point(model, std::to_string(order), 1, {1, 0, 0}, {3.5, 0.75, std::numbers::sqrt3 / 4});
}

TEST_F(FbxStructure, BlendsLayersInGimbalLock) {
  add_mesh_node({});
  const int stack = add_stack();
  const int base = add_object("AnimationLayer", "", "", stack);
  const int upper = add_object("AnimationLayer", "", "", stack, {{"BlendMode", "2"}});
  // At full weight, the upper layer must give the rotation of a node that has its angles and no curve.
  const Names angles{"-45,90,20",  "-45,-90,20",      "90,-45,20",       "-90,-45,20",      "20,-45,90",
                     "20,-45,-90", "70,89.9999999,5", "89.9999999,70,5", "5,70,89.9999999", "170,-60,-130"};
  for (int order = 0; order < 6; ++order) {
    for (const std::string& degrees : angles) {
      const int node = add_node(std::format("{} {}", order, degrees),
                                {{"RotationOrder", std::to_string(order)}, {"Lcl Rotation", degrees}});
      add_curve(base, node, "Lcl Rotation", "d|X", "30,30,30");
      connect(add_object("AnimationCurveNode", "", "", node, {}, "", "Lcl Rotation"), upper);
    }
  }
  const Model model = read_animated();
  const std::vector nodes = sample_linear_clip(model, model.clips.at(0), 1);
  for (std::size_t i = 0; i < nodes.size(); ++i)
    EXPECT_NEAR(std::abs(glm::dot(nodes[i].rotation, model.nodes[i].rotation)), 1, 1e-6) << nodes[i].name;
}

TEST_F(FbxStructure, LayerOfZeroWeightKeepsScale) {
  const int node = add_mesh_node({});
  const int stack = add_stack();
  add_curve(add_object("AnimationLayer", "", "", stack), node, "Lcl Scaling", "d|X", "2,2,2");
  add_curve(add_object("AnimationLayer", "", "", stack, {{"Weight", "0"}}), node, "Lcl Scaling", "d|X",
            "-3,0,3");
  const Model model = read_animated();
  for (const float time : {0.0F, 1.0F}) expect_animated_point(model, "mesh", time, {1, 0, 0}, {2, 0, 0});
}

TEST_F(FbxStructure, LongPathIsAccurateRelativeToModel) {
  const int node = add_mesh_node({});
  add_curve(add_object("AnimationLayer", "", "", add_stack()), node, "Lcl Translation", "d|X", "0,500,0",
            user_cubic_flags);
  const Model model = read_animated();
  for (int i = 0; i < 97; ++i) {
    const float time = static_cast<float>(i) / 97;
    expect_animated_point(model, "mesh", time, {}, {500.0 * time * time * (3 - 2.0 * time), 0, 0});
  }
}

TEST_F(FbxStructure, RejectsAnimationWithoutMesh) {
  add_curve(add_object("AnimationLayer", "", "", add_stack()), add_node("hip", {}), "Lcl Translation", "d|X",
            "0,1,2");
  expect_rejected("a.fbx", replace_all(get_text(), "Geometry: 1", "NodeAttribute: 1"),
                  "no geometry; it has only animation");
}

TEST_F(FbxStructure, ClipCompensatesParentScale) {
  const int parent = add_node("parent", {});
  add_mesh_node({{"InheritType", "2"}, {"Lcl Translation", "1,0,0"}, {"Lcl Rotation", "0,0,90"}}, parent);
  add_curve(add_object("AnimationLayer", "", "", add_stack()), parent, "Lcl Scaling", "d|X", "1,3,5");
  expect_animated_point(read_animated(), "mesh", 0.5, {1, 1, 0}, {1, 1, 0});
}

TEST_F(FbxStructure, AnimatesInBetweenShapes) {
  const int node = add_mesh_node({});
  const int layer = add_object("AnimationLayer", "", "", add_stack());
  add_curve(layer, add_blend_channel("0", "50,100", {"1,0,0", "2,0,0"}), "DeformPercent", "d|DeformPercent",
            "0,100,0");
  add_curve(layer, node, "Visibility", "d|Visibility", "0,1,0");
  const Model model = read_animated();
  EXPECT_THAT(sample_linear_clip(model, model.clips.at(0), 0.6F)[find_node(model, "mesh")].morph_weights,
              testing::Pointwise(testing::FloatNear(1e-3), {0.8, 0.2}));
  EXPECT_THAT(model.warnings, testing::ElementsAre(testing::HasSubstr("\"Visibility\"")));
}

TEST_F(FbxStructure, HiddenSubtreeHasNoInstances) {
  add_mesh_node({{"Visibility", "0.5"}});
  add_mesh_node({{"Lcl Translation", "5,0,0"}}, add_node("group", {{"Visibility", "0"}}));
  expect_pose({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  const Model model = read_animated();
  EXPECT_EQ(model.attachments.size(), 2);
  EXPECT_FALSE(model.nodes[find_node(model, "group")].visible);
  EXPECT_TRUE(model.nodes.back().visible);
}

TEST_F(FbxStructure, VisibilityWithoutInheritanceHidesOnlyOwnMesh) {
  const int hidden = add_mesh_node({{"Visibility", "0"}});
  add_mesh_node({}, hidden);
  add_mesh_node({{"Visibility Inheritance", "0"}, {"Lcl Translation", "5,0,0"}}, hidden);
  add_mesh_node({{"Lcl Translation", "0,5,0"}}, add_mesh_node({{"Show", "0"}}));
  expect_pose({{6, 0, 0}, {5, 1, 0}, {5, 0, 1}, {1, 5, 0}, {0, 6, 0}, {0, 5, 1}});
}

TEST_F(FbxStructure, FileOfOnlyHiddenMeshesIsRead) {
  add_mesh_node({{"Visibility", "0"}});
  expect_pose({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
}

}  // namespace
}  // namespace orrery::test
