// Sampling, blending and skinning, against the double-precision reference.
#include "animation/animation_fixture.hpp"
#include "support/each_instruction_set.hpp"

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(Poses);

TEST_P(Poses, RandomClipsMatchReference) {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const Model model = make_random_animated_model(random);
    Animator animator{Rig(model)};
    EXPECT_LT(
        measure_relative_error(get_animated_vertices(model, animator), deform_model(model, model.nodes)),
        1e-5);
    for (const double time : {0.0, 0.25, 0.5, 1.0, random.uniform(), random.uniform(), random.uniform()}) {
      seek_clip(animator, trial % 2, time);
      EXPECT_LT(measure_relative_error(get_animated_vertices(model, animator),
                                       deform_model(model, sample_clip(model, trial % 2, time))),
                1e-5)
          << "trial " << trial << ", time " << time;
    }
  }
}

TEST_P(Poses, CrossFadesMatchReference) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const Model model = make_random_animated_model(random);
    Animator animator{Rig(model)};
    animator.play("first", {.loop = false});
    animator.advance(0.2);
    animator.play("second", {.fade = 0.5, .speed = 1.5, .loop = false});
    const double elapsed = random.uniform(0, 0.5);
    animator.advance(elapsed / 3);
    animator.play("second", {.fade = 0.5, .speed = 1.5, .loop = false});
    animator.advance(2 * elapsed / 3);
    const auto expected = blend_poses(sample_clip(model, 0, 0.2 + elapsed),
                                      sample_clip(model, 1, 1.5 * elapsed), elapsed / 0.5);
    EXPECT_LT(measure_relative_error(get_animated_vertices(model, animator), deform_model(model, expected)),
              1e-5);
  }
}

TEST_P(Poses, MaskedLayerMatchesReference) {
  Random random(3);
  for (int trial = 0; trial < 12; ++trial) {
    Model model = make_random_animated_model(random);
    Animator animator{Rig(model)};
    std::vector<float> mask(model.nodes.size());
    for (float& weight : mask) weight = static_cast<float>(random.index(3)) / 2;
    animator.set_mask(5, mask);
    animator.blend("second", 0.8F, {.loop = false, .layer = 5});
    animator.play("first", {.loop = false});
    animator.advance(0.3);
    // Properties that the upper clip does not animate come from the lower one.
    model.nodes = sample_clip(model, 0, 0.3);
    const std::vector<ModelNode> upper = sample_clip(model, 1, 0.3);
    std::vector<ModelNode> expected(upper.size());
    for (std::size_t i = 0; i < upper.size(); ++i)
      expected[i] = blend_poses({model.nodes[i]}, {upper[i]}, 0.8 * mask[i])[0];
    EXPECT_LT(measure_relative_error(get_animated_vertices(model, animator), deform_model(model, expected)),
              1e-5);
  }
}

TEST(NodeTransforms, MatchReferenceWhetherOrNotTheyMoveVertices) {
  Random random(7);
  for (int trial = 0; trial < 20; ++trial) {
    Model model = make_random_animated_model(random);
    // One rigid mesh remains, and some nodes lose their channels.
    model.attachments = {{.node = static_cast<std::uint32_t>(random.index(model.nodes.size()))}};
    for (AnimationClip& clip : model.clips)
      std::erase_if(clip.channels,
                    [&](const AnimationChannel& channel) { return (channel.node + trial) % 4 == 0; });
    Animator animator{Rig(model)};
    seek_clip(animator, 0, 0.3);
    const std::vector<ModelNode> nodes = sample_clip(model, 0, 0.3);
    EXPECT_LT(measure_relative_error(get_animated_vertices(model, animator), deform_model(model, nodes)),
              1e-5);
    const std::vector<glm::dmat4> expected = compute_world_transforms(nodes);
    for (std::size_t node = 0; node < expected.size(); ++node) {
      const glm::dmat4 difference = animator.get_node_transform(node) - expected[node];
      for (int column = 0; column < 4; ++column) EXPECT_LT(glm::length(difference[column]), 1e-4) << node;
    }
  }
}

std::vector<glm::dvec3> get_instance_vertices(const Model& model) {
  std::vector<glm::dvec3> vertices;
  for (const Instance& instance : model.instances) {
    for (const glm::vec3& position : model.meshes[instance.mesh].positions)
      vertices.emplace_back(instance.transform * glm::dvec4(position, 1));
  }
  return vertices;
}

TEST(PoseModel, RandomClipsMatchReference) {
  Random random(4);
  for (int trial = 0; trial < 30; ++trial) {
    const Model model = make_random_animated_model(random);
    const double time = random.uniform(-0.1, 1.1);
    const Model posed = pose_model(model, "second", time);
    EXPECT_TRUE(posed.clips.empty());
    EXPECT_LT(measure_relative_error(get_instance_vertices(posed),
                                     deform_model(model, sample_clip(model, 1, time))),
              1e-6);
  }
}

using RealPoses = RealModelTest;
INSTANTIATE_TEST_SUITE_P(, RealPoses, list_animated_models(), get_model_name);

TEST_P(RealPoses, EveryClipMatchesReference) {
  Random random(5);
  Animator animator{Rig(model)};
  for (std::size_t clip = 0; clip < model.clips.size(); ++clip) {
    for (std::size_t i = 0; i < 40 / model.clips.size() + 2; ++i) {
      const double time = random.uniform(0, model.clips[clip].get_duration());
      seek_clip(animator, clip, time);
      ASSERT_LT(measure_relative_error(get_animated_vertices(model, animator),
                                       deform_model(model, sample_clip(model, clip, time))),
                1e-5)
          << "clip " << clip << ", time " << time;
    }
  }
}

TEST(Rig, RejectsInvalidModels) {
  Random random(6);
  const Model valid = make_random_animated_model(random);
  const auto expect_error = [&](const auto& corrupt, const char* message) {
    Model model = valid;
    corrupt(model);
    EXPECT_ERROR(Rig(model), message);
    EXPECT_ERROR(compute_clip_bounds(model, 0), message);
    EXPECT_ERROR(pose_model(model, 0, 0), message);
  };
  expect_error([](Model& model) { model.nodes[4].parent = 4; }, "ModelNode::parent");
  expect_error([](Model& model) { model.nodes[4].scale.x = NAN; }, "the transform of a ModelNode");
  expect_error([](Model& model) { model.attachments[0].node = 13; }, "Attachment::node");
  expect_error([](Model& model) { model.attachments[0].mesh = 1; }, "Attachment::mesh");
  expect_error([](Model& model) { model.attachments[0].skin = 1; }, "Attachment::skin");
  expect_error([](Model& model) { model.skins[0].joints[0] = 13; }, "Skin::joints");
  expect_error([](Model& model) { model.skins[0].inverse_bind_matrices.pop_back(); },
               "inverse_bind_matrices");
  expect_error([](Model& model) { model.bind_meshes[0].joint_sets[1].weights[0].w = -1; },
               "JointSet::weights");
  expect_error([](Model& model) { model.bind_meshes[0].joint_sets[1].weights[0].w += 0.5F; },
               "JointSet::weights");
  expect_error([](Model& model) { model.clips[1].channels[0].times.clear(); }, "has no keyframes");
  expect_error(
      [](Model& model) {
        model.attachments.clear();
        model.instances.emplace_back();
      },
      "ReadOptions::animation");
}

}  // namespace
}  // namespace orrery::test
