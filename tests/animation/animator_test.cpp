// Playback controls, events and root motion, on clips with analytic answers.
#include "animation/animation_fixture.hpp"

namespace orrery::test {
namespace {

/// Returns a rig of two nodes. In 2 s, "slide" moves both 2 units along x, and "rise" 2 units along y.
Rig make_slider_rig() {
  Model model;
  model.nodes = {{"body"}, {.name = "arm", .parent = 0}};
  model.clips = {{"slide"}, {"rise"}, {""}};
  for (const std::uint32_t node : {0U, 1U}) {
    model.clips[0].channels.push_back(
        {node, Property::translation, Interpolation::linear, {0, 2}, {0, 0, 0, 2, 0, 0}});
    model.clips[1].channels.push_back(
        {node, Property::translation, Interpolation::linear, {0, 2}, {0, 0, 0, 0, 2, 0}});
  }
  return Rig(model);
}

void expect_position(const Animator& animator, const char* node, const glm::dvec3& expected) {
  const glm::dvec3 actual = animator.get_node_transform(node)[3];
  EXPECT_LT(glm::distance(actual, expected), 1e-5) << actual.x << ", " << actual.y << ", " << actual.z;
}

std::uint32_t count_events(const Animator& animator, AnimationEvent::Type type, std::uint32_t id = 0) {
  std::uint32_t count = 0;
  for (const AnimationEvent& event : animator.get_events())
    count += event.type == type && event.id == id ? event.count : 0;
  return count;
}

TEST(Animator, LoopsAtAnySpeed) {
  Animator animator(make_slider_rig());
  animator.play("slide", {.speed = 3});
  animator.advance(1.5);
  expect_position(animator, "body", {0.5, 0, 0});
  EXPECT_EQ(count_events(animator, AnimationEvent::Type::looped), 2);
  animator.play("slide", {.speed = -1});
  animator.advance(1);
  EXPECT_EQ(animator.get_time("slide"), 1.5);
  EXPECT_EQ(animator.get_time("rise"), std::nullopt);
}

TEST(Animator, OneShotFinishesOnceAndKeepsLastPose) {
  Animator animator(make_slider_rig());
  std::uint32_t finish_count = 0;
  for (int frame = 0; frame < 10; ++frame) {
    animator.play("slide", {.loop = false});
    EXPECT_EQ(animator.is_playing("slide"), frame < 4);
    animator.advance(0.5);
    finish_count += count_events(animator, AnimationEvent::Type::finished);
  }
  EXPECT_EQ(finish_count, 1);
  expect_position(animator, "body", {2, 0, 0});
  animator.play("slide", {.fade = 1, .loop = false, .restart = true});
  animator.advance(0.5);
  expect_position(animator, "body", {1.25, 0, 0});
  EXPECT_TRUE(animator.is_playing("slide"));
}

TEST(Animator, InterruptedFadeIsContinuous) {
  Animator animator(make_slider_rig());
  animator.play("slide", {.fade = 1, .speed = 0});
  animator.set_time("slide", 1);
  animator.advance(0);
  expect_position(animator, "body", {1, 0, 0});
  animator.play("rise", {.fade = 1, .speed = 0});
  animator.advance(0.75);
  animator.play("slide", {.fade = 1, .speed = 0});
  animator.advance(0);
  expect_position(animator, "body", {0.25, 0, 0});
  animator.advance(1);
  expect_position(animator, "body", {1, 0, 0});
  EXPECT_EQ(animator.get_time("rise"), std::nullopt);
  animator.stop(2);
  animator.advance(1);
  expect_position(animator, "body", {0.5, 0, 0});
}

TEST(Animator, ExcessWeightsAreNormalised) {
  Animator animator(make_slider_rig());
  animator.blend("slide", 1);
  animator.blend("rise", 1);
  animator.advance(1);
  expect_position(animator, "body", {0.5, 0.5, 0});
}

TEST(Animator, MaskSelectsSubtree) {
  Animator animator(make_slider_rig());
  animator.play("slide");
  animator.play("rise", {.layer = 1});
  animator.set_mask(1, "arm");
  animator.advance(1);
  expect_position(animator, "arm", {1, 1, 0});
  Animator copy = animator;
  copy.set_mask(1, "body");
  copy.update_pose();
  expect_position(copy, "arm", {0, 2, 0});
  expect_position(animator, "body", {1, 0, 0});
}

TEST(Animator, MarkersFireOncePerLoopAtAnyFrameRate) {
  for (const double speed : {1.0, -1.0}) {
    for (const int frame_count : {1, 3, 41, 82, 1000}) {
      Animator animator(make_slider_rig());
      for (const std::uint32_t id : {0U, 1U, 2U}) animator.add_marker("slide", id, id);
      animator.add_marker("rise", 1, 1);
      animator.play("slide", {.speed = speed});
      std::array<std::uint32_t, 3> counts{};
      for (int frame = 0; frame < frame_count; ++frame) {
        animator.advance(20.5 / frame_count);
        for (const std::uint32_t id : {0U, 1U, 2U})
          counts[id] += count_events(animator, AnimationEvent::Type::marker, id);
      }
      EXPECT_THAT(counts, testing::ElementsAre(speed > 0 ? 11 : 10, 10, speed > 0 ? 10 : 11))
          << frame_count << " frames at speed " << speed;
    }
  }
}

TEST(Animator, SynchronizedClipsShareTheirPhase) {
  Model model;
  model.nodes = {{"body"}};
  model.clips = {{"walk", {{0, Property::translation, Interpolation::linear, {0, 3}, {0, 0, 0, 1, 0, 0}}}},
                 {"run", {{0, Property::translation, Interpolation::linear, {0, 1}, {0, 0, 0, 0, 1, 0}}}}};
  for (const int frame_count : {1, 7, 600}) {
    Animator animator{Rig(model)};
    animator.add_marker("walk", 1.5, 0);
    animator.add_marker("run", 0.5, 0);
    animator.play("walk", {.synchronize = true});
    animator.advance(0.6);
    animator.blend("walk", 0.25, {.synchronize = true});
    animator.blend("run", 0.75, {.synchronize = true});
    // A cycle lasts 0.25 * 3 + 0.75 * 1 = 1.5 s, so the phase goes from 0.2 to 10.4.
    std::uint32_t marker_count = 0;
    for (int frame = 0; frame < frame_count; ++frame) {
      animator.advance(15.3 / frame_count);
      marker_count += count_events(animator, AnimationEvent::Type::marker);
    }
    expect_position(animator, "body", {0.25 * 0.4, 0.75 * 0.4, 0});
    EXPECT_EQ(marker_count, 10);
    animator.set_time("run", 0.25);
    EXPECT_EQ(animator.get_time("walk"), 0.75);
  }
}

TEST(Animator, RootMotionAccumulatesAcrossLoops) {
  for (const double speed : {1.0, -1.0}) {
    for (const int frame_count : {1, 7, 100}) {
      Animator animator(make_slider_rig());
      animator.enable_root_motion("body");
      animator.blend("slide", 0.5F, {.speed = speed});
      animator.blend("rise", 0.5F);
      glm::dvec3 position(0);
      for (int frame = 0; frame < frame_count; ++frame) {
        animator.advance(9.0 / frame_count);
        position += animator.get_root_motion().translation;
      }
      EXPECT_LT(glm::distance(position, glm::dvec3(4.5 * speed, 0, 0)), 1e-6);
      expect_position(animator, "body", {0, 0.5, 0});
    }
  }
}

TEST(Animator, RootMotionPlusPoseEqualsOriginalMotion) {
  Random random(1);
  Model model;
  model.nodes = {
      {.name = "armature", .translation = {1, 2, 3}, .rotation = random.rotation(), .scale = glm::dvec3(0.5)},
      {.name = "hips", .parent = 0, .translation = {3, 0, 1}, .rotation = random.rotation()}};
  const glm::quat a = random.rotation();
  const glm::quat b = random.rotation();
  model.clips = {
      {"turn",
       {{1, Property::translation, Interpolation::linear, {0, 1}, {1, 2, 3, 7, -4, 5}},
        {1, Property::rotation, Interpolation::linear, {0, 1}, {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}}}}};
  Animator original{Rig(model)};
  original.play("turn");
  Animator extracted = original;
  extracted.enable_root_motion("hips", {.yaw = true});
  glm::dmat4 placement(1);
  for (int frame = 0; frame < 9; ++frame) {
    original.advance(0.1);
    extracted.advance(0.1);
    const auto [translation, yaw] = extracted.get_root_motion();
    placement = glm::rotate(glm::translate(placement, translation), yaw, glm::dvec3(0, 1, 0));
    const glm::dmat4 difference =
        placement * extracted.get_node_transform("hips") - original.get_node_transform("hips");
    for (int column = 0; column < 4; ++column) EXPECT_LT(glm::length(difference[column]), 1e-5);
  }
  EXPECT_LT(placement[0].x, 0.99);
  EXPECT_ERROR(extracted.enable_root_motion("armature"), "node must be animated by a clip, got \"armature\"");
}

TEST(Animator, UnknownNamesListAlternatives) {
  Animator animator(make_slider_rig());
  EXPECT_ERROR(animator.play("Slide"), R"(unknown clip "Slide": the clips are "slide", "rise", 2 (unnamed))");
  EXPECT_ERROR(animator.play(3), "unknown clip 3: ");
  EXPECT_ERROR(animator.play("-1"), "unknown clip");
  EXPECT_ERROR(animator.set_visible("leg", false), R"(unknown node "leg": the nodes are "body", "arm")");
  EXPECT_ERROR(find_clip({}, "walk"), "the model has no clips");
  EXPECT_EQ(animator.get_rig().find_clip("2"), 2);
}

TEST(Animator, RejectsInvalidArguments) {
  Animator animator(make_slider_rig());
  EXPECT_ERROR(animator.play(0, {.fade = -1}), "ClipOptions::fade");
  EXPECT_ERROR(animator.play(0, {.speed = NAN}), "ClipOptions::speed");
  EXPECT_ERROR(animator.play(0, {.layer = 256}), "ClipOptions::layer");
  EXPECT_ERROR(animator.blend(0, 2), "weight must be in [0, 1], got 2");
  EXPECT_ERROR(animator.set_time(0, 1), "clip must be playing");
  EXPECT_ERROR(animator.add_marker(0, 3, 0), "time must be in [0, 2] s, got 3");
  EXPECT_ERROR(animator.set_mask(0, std::vector<float>{1}), "node_weights must have 0 or 2 elements");
  EXPECT_ERROR(animator.advance(-1), "seconds");
}

}  // namespace
}  // namespace orrery::test
