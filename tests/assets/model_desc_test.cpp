#include "assets/model_desc.hpp"
#include "assets/model_reader_fixture.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {
namespace {

using detail::assets::build_model;
using detail::assets::ModelDesc;

/// Returns one triangle on one node.
ModelDesc make_triangle_desc() {
  ModelDesc desc;
  desc.nodes = {{"root"}};
  desc.meshes = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 1, 2}}}};
  desc.attachments = {{}};
  return desc;
}

/// Returns a triangle whose first vertex has five equal influences, and whose last has none. Joint j moves by
/// 10 j along x.
ModelDesc make_skinned_desc() {
  ModelDesc desc = make_triangle_desc();
  desc.nodes[0].translation = {0, 100, 0};
  desc.skins.resize(1);
  for (std::uint32_t joint = 0; joint < 5; ++joint) {
    desc.nodes.push_back({.name = "joint", .translation = {10 * joint, 0, 1}});
    desc.skins[0].joints.push_back(joint + 1);
    desc.skins[0].inverse_bind_matrices.push_back(glm::translate(glm::dmat4(1), {0, 0, -1}));
  }
  desc.meshes[0].joint_sets = {{{{0, 1, 2, 3}, {1, 99, 0, 0}, {}}, {glm::vec4(1), {1, 0, 0, 0}, {}}},
                               {{{4, 0, 0, 0}, {}, {}}, {{1, 0, 0, 0}, {}, {}}}};
  desc.attachments[0].skin = 0;
  return desc;
}

void expect_desc_rejected(const ModelDesc& desc, const std::string& cause) {
  EXPECT_THAT([&] { build_model(desc, {.animation = true}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
}

TEST(BuildModel, MorphsThenSkinsWithMoreThanFourInfluences) {
  ModelDesc desc = make_skinned_desc();
  desc.meshes[0].morph_targets = {{"lift", 0.5F, {{0, 4, 0}, {}, {}}}};
  const Model geometry = build_model(desc, {});
  expect_near(flatten(geometry).positions, {{21, 2, 0}, {10, 1, 0}, {0, 0, 1}});
  EXPECT_TRUE(geometry.bind_meshes.empty() && geometry.skins.empty() && geometry.attachments.empty());
  EXPECT_TRUE(geometry.meshes[0].joint_sets.empty());

  const Model model = build_model(desc, {.animation = true});
  EXPECT_EQ(flatten(model).positions, flatten(geometry).positions);
  ASSERT_EQ(model.bind_meshes.size(), 1U);
  EXPECT_TRUE(model.attachments.at(0).is_deformable);
  EXPECT_EQ(model.bind_meshes[0].positions, desc.meshes[0].positions);
  EXPECT_FLOAT_EQ(model.bind_meshes[0].joint_sets.at(1).weights[0].x, 0.2F);
  EXPECT_EQ(model.bind_meshes[0].joint_sets[0].joints[1], glm::u16vec4(1, 0, 0, 0));
}

TEST(BuildModel, SharesMeshesBetweenEqualPoses) {
  ModelDesc desc = make_triangle_desc();
  desc.meshes[0].morph_targets = {{"a", 1, Positions(3, {1, 0, 0})}, {"b", 1, Positions(3, {0, 1, 0})}};
  desc.nodes = {{"first"}, {.name = "second", .morph_weights = {3}}, {"third"}};
  desc.attachments = {{0}, {1}, {2}};
  const Model model = build_model(desc, {});
  ASSERT_EQ(model.meshes.size(), 2U);
  EXPECT_EQ(model.meshes[0].positions[0], glm::vec3(2, 1, 0));
  EXPECT_EQ(model.meshes[1].positions[0], glm::vec3(4, 1, 0));
  EXPECT_EQ(model.instances.at(2).mesh, 0U);
  EXPECT_EQ(model.instances[2].node, 2U);
  EXPECT_EQ(model.parts, (Names{"first", "second", "third"}));
}

TEST(BuildModel, HiddenSubtreeHasAttachmentsButNoInstances) {
  ModelDesc desc = make_triangle_desc();
  desc.nodes = {{.name = "hidden", .visible = false}, {"child", 0}, {"shown"}};
  desc.meshes.push_back(desc.meshes[0]);
  desc.attachments = {{1, 0}, {2, 1}};
  EXPECT_EQ(build_model(desc, {}).meshes.size(), 1U);
  const Model model = build_model(desc, {.animation = true});
  EXPECT_EQ(model.parts, Names{"shown"});
  EXPECT_EQ(model.instances.size(), 1U);
  EXPECT_EQ(model.meshes.at(model.attachments.at(0).mesh).triangles.size(), 1U);
}

TEST(BuildModel, DecomposesMirroredAndSingularMatrices) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto draw = [&] { return static_cast<double>(random.index(7)) - 3; };
    const ModelNode source{.name = "",
                           .translation = {draw(), draw(), draw()},
                           .rotation = glm::normalize(glm::dquat(0.5, draw(), draw(), draw())),
                           .scale = {draw(), draw(), draw()}};
    const glm::dmat4 expected = source.compute_local_transform();
    ModelDesc desc = make_triangle_desc();
    desc.nodes[0].matrix = expected;
    ModelNode node = build_model(desc, {}).nodes.at(0);
    node.matrix.reset();
    for (int column = 0; column < 4; ++column)
      EXPECT_LT(glm::distance(node.compute_local_transform()[column], expected[column]), 1e-12);
  }
}

TEST(BuildModel, RejectsInvalidReferencesAndKeyframes) {
  ModelDesc desc = make_skinned_desc();
  desc.meshes[0].joint_sets[1].joints[0].x = 5;
  expect_desc_rejected(desc, "joint index 5 is out of range");
  desc = make_skinned_desc();
  desc.skins[0].joints[0] = 6;
  expect_desc_rejected(desc, "joint node index 6");
  desc = make_skinned_desc();
  desc.nodes[1].parent = 1;
  expect_desc_rejected(desc, "ModelNode::parent");

  desc = make_triangle_desc();
  desc.clips = {{"walk", {{.times = {0, 2}, .values = std::vector<float>(6)}}}};
  EXPECT_EQ(build_model(desc, {.animation = true}).clips.at(0).get_duration(), 2);
  desc.clips[0].channels[0].interpolation = AnimationChannel::Interpolation::cubic;
  expect_desc_rejected(desc, "wrong number of values");
  desc.clips[0].channels[0].times = {2, 0};
  expect_desc_rejected(desc, "times that decrease");
}

}  // namespace
}  // namespace orrery::test
