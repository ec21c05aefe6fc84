// No vertex is outside the sphere of its frame or of its clip, and those spheres are tight.
#include "animation/animation_fixture.hpp"
#include "support/each_instruction_set.hpp"

namespace orrery::test {
namespace {

/// Expects the bounds of `animator` to enclose its vertices, and returns their radius over the minimal one.
double check_frame_bounds(const Model& model, const Animator& animator) {
  std::vector<glm::dvec3> vertices;
  const std::vector<glm::dvec3> all_vertices = get_animated_vertices(model, animator);
  for (auto first = all_vertices.begin(); const Attachment& attachment : model.attachments) {
    const auto last = first + std::ssize(get_attached_mesh(model, attachment).positions);
    if (animator.is_visible(attachment.node)) vertices.insert(vertices.end(), first, last);
    first = last;
  }
  EXPECT_EQ(count_outside(animator.get_bounds(), vertices), 0);
  return animator.get_bounds().radius / enclosing_sphere(vertices).radius;
}

ON_EACH_INSTRUCTION_SET(FrameBounds);

TEST_P(FrameBounds, EncloseRandomModelsAtAnyScale) {
  Random random(1);
  for (const double size : {1e-25, 1e-4, 1.0, 1e4, 1e25}) {
    for (const double offset : {0.0, 1e3, 1e7}) {
      Model model = make_random_animated_model(random, size);
      model.attachments[1].transform[3].x += offset * size;
      // Only the distant mesh remains, so that rounding errors are comparable to the radius.
      if (offset > 0) model.attachments = {model.attachments[1]};
      Animator animator{Rig(model)};
      for (int frame = 0; frame < 20; ++frame) {
        blend_random_clips(random, model, animator);
        check_frame_bounds(model, animator);
      }
    }
  }
}

TEST_P(FrameBounds, EncloseShearedBall) {
  // A joint's one sphere fits a ball exactly, so any underestimate of the matrix norm exposes vertices.
  Random random(2);
  Model model;
  model.meshes.emplace_back();
  for (int i = 0; i < 2000; ++i) model.meshes[0].positions.emplace_back(random.direction());
  model.nodes = {{.name = "stretch", .scale = {3, 1, 0.5}}, {.name = "ball", .parent = 0}};
  model.attachments = {{.node = 1}};
  model.clips = {
      {"spin", {{1, Property::rotation, Interpolation::linear, {0, 1}, {0, 0, 0, 1, 0.5, 0.6, 0.7, 0.1}}}}};
  Animator animator{Rig(model)};
  animator.play("spin");
  for (int frame = 0; frame < 30; ++frame) {
    animator.advance(1.0 / 30);
    EXPECT_LT(check_frame_bounds(model, animator), 1.25);
  }
}

TEST(FrameBoundsOfNodes, OmitHiddenMeshes) {
  Random random(3);
  Model model = make_random_animated_model(random);
  model.attachments[3].transform[3].x = 1e4;
  Animator animator{Rig(model)};
  EXPECT_GT(animator.get_bounds().radius, 100);
  animator.set_visible("node12", false);
  animator.update_pose();
  EXPECT_LT(animator.get_bounds().radius, 100);
  check_frame_bounds(model, animator);
  animator.set_visible("node0", false);
  animator.update_pose();
  EXPECT_FALSE(animator.is_visible("node7"));
  EXPECT_TRUE(animator.get_bounds().empty());
  EXPECT_FALSE(animator.raycast({{0, 0, 0}}));
}

TEST(FrameBoundsOfNodes, OverflowIsAnError) {
  Random random(4);
  Model model = make_random_animated_model(random, 1e10);
  model.clips[0].channels = {{0, Property::scale, Interpolation::step, {0}, {1e30F, 1e30F, 1e30F}}};
  Animator animator{Rig(model)};
  animator.play(0);
  EXPECT_ERROR(animator.advance(0), "overflows float");
}

/// Expects the sphere of `clip` to enclose `sample_count` poses, and returns its radius over theirs.
double check_clip_bounds(const Model& model, std::size_t clip, int sample_count) {
  const DSphere sphere = compute_clip_bounds(model, clip);
  std::vector<glm::dvec3> vertices;
  for (int i = 0; i < sample_count; ++i) {
    const double time = model.clips[clip].get_duration() * i / (sample_count - 1.0);
    vertices.append_range(deform_model(model, sample_clip(model, clip, time)));
  }
  EXPECT_EQ(count_outside(sphere, vertices), 0) << "clip " << clip;
  return sphere.radius / enclosing_sphere(vertices).radius;
}

TEST(ClipBounds, EncloseRandomClips) {
  Random random(5);
  for (int trial = 0; trial < 6; ++trial)
    EXPECT_LT(check_clip_bounds(make_random_animated_model(random), 0, 513), 1.03) << "trial " << trial;
}

Model make_point_model(const AnimationChannel& channel) {
  Model model;
  model.meshes = {{{{1, 0, 0}}, {}}};
  model.nodes = {{"point"}};
  model.attachments = {{}};
  model.clips = {{"clip", {channel}}};
  return model;
}

TEST(ClipBounds, IncludeOvershootBetweenKeyframes) {
  // Both keyframes are at 0, and the spline reaches y = 1 halfway.
  const DSphere sphere =
      compute_clip_bounds(make_point_model({0,
                                            Property::translation,
                                            Interpolation::cubic,
                                            {0, 1},
                                            {0, 0, 0, 0, 0, 0, 0, 4, 0, 0, -4, 0, 0, 0, 0, 0, 0, 0}}),
                          0);
  EXPECT_EQ(count_outside(sphere, {{1, 0, 0}, {1, 1, 0}}), 0);
  EXPECT_NEAR(sphere.radius, 0.5, 0.006);
}

TEST(ClipBounds, TerminateOnSplineThroughZeroQuaternion) {
  const Model model = make_point_model(
      {0, Property::rotation, Interpolation::cubic, {0, 1}, {0, 0, 0, 0, 0, 0, 1,  0, 0, 0, 0, 0,
                                                             0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0}});
  EXPECT_EQ(count_outside(compute_clip_bounds(model, 0), {{-1, 0, 0}, {1, 0, 0}}), 0);
}

TEST(ClipBounds, ConstantPointHasNoRadius) {
  const Model model =
      make_point_model({0, Property::translation, Interpolation::linear, {0, 1}, {0, 2, 0, 0, 2, 0}});
  const DSphere sphere = compute_clip_bounds(model, 0);
  EXPECT_EQ(sphere.center, glm::dvec3(1, 2, 0));
  EXPECT_LT(sphere.radius, 1e-9);
}

using RealBounds = RealModelTest;
INSTANTIATE_TEST_SUITE_P(, RealBounds, list_animated_models(), get_model_name);

TEST_P(RealBounds, EveryClipIsEnclosedWithin25Percent) {
  Random random(6);
  Animator animator{Rig(model)};
  double worst_ratio = 0;
  for (std::size_t clip = 0; clip < model.clips.size(); ++clip) {
    for (std::size_t i = 0; i < 200 / model.clips.size() + 10; ++i) {
      seek_clip(animator, clip, random.uniform(0, model.clips[clip].get_duration()));
      worst_ratio = std::max(worst_ratio, check_frame_bounds(model, animator));
    }
  }
  EXPECT_LT(worst_ratio, 1.25);
}

TEST_P(RealBounds, BlendsAreEnclosedWithin25Percent) {
  Random random(7);
  Animator animator{Rig(model)};
  double worst_ratio = 0;
  for (int frame = 0; frame < 600; ++frame) {
    // This varies the equipment of a skinned character.
    const Attachment& attachment = model.attachments[random.index(model.attachments.size())];
    if (!model.skins.empty() && !attachment.skin) animator.set_visible(attachment.node, random.index(3) == 0);
    blend_random_clips(random, model, animator);
    worst_ratio = std::max(worst_ratio, check_frame_bounds(model, animator));
  }
  EXPECT_LT(worst_ratio, 1.25);
}

TEST_P(RealBounds, ClipSphereIsTight) {
  EXPECT_LT(check_clip_bounds(model, model.clips.size() - 1, 201), 1.02);
  const std::vector<DSphere> parts = compute_clip_part_bounds(model, 0);
  ASSERT_EQ(parts.size(), model.parts.size());
  const Model posed = pose_model(model, 0, 0.3);
  for (const Instance& instance : posed.instances) {
    for (const glm::vec3& position : posed.meshes[instance.mesh].positions)
      ASSERT_TRUE(contains(parts[instance.part], glm::dvec3(instance.transform * glm::dvec4(position, 1))));
  }
}

/// The parameter selects every nineteenth clip of the Knight.
class KnightClipBounds : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, KnightClipBounds, testing::Range<std::size_t>(0, 19));

TEST_P(KnightClipBounds, EncloseEveryPose) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Model model = read_model(get_data_directory() / knight_file, {.animation = true});
  ASSERT_EQ(model.clips.size(), 76);
  for (std::size_t clip = GetParam(); clip < model.clips.size(); clip += 19)
    check_clip_bounds(model, clip, 24);
}

}  // namespace
}  // namespace orrery::test
