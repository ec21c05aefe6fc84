// Animated prefabs in a scene: nodes, attachments, culling, batching and picking.
#include <orrery/scene.hpp>

#include "support/bending_column.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace orrery::test {
namespace {

class AnimatedModels : public testing::Test {
 protected:
  /// Holds `clip` of `object` at `time`.
  void hold_clip(Object object, const char* clip, double time) {
    Animator& animator = scene.get_animator(object);
    animator.play(clip, {.speed = 0, .loop = false});
    animator.set_time(clip, time);
    scene.advance_animations(0);
  }

  /// Returns the number of meshes that `view` draws.
  std::size_t count_meshes(const View& view = {}) {
    list.collect(scene, view);
    std::size_t count = 0;
    for (const auto draws : {list.opaque(), list.blended()}) {
      for (const DrawList::Draw& draw : draws) count += draw.count;
    }
    return count;
  }

  void expect_position(Object object, const glm::dvec3& expected) const {
    EXPECT_LT(glm::distance(glm::dvec3(scene.world_transform(object)[3]), expected), 1e-5);
  }

  const Model model = make_bending_column();
  const Prefab prefab = make_prefab(model);
  const Geometry box{make_box({0.1, 0.1, 0.1})};
  Scene scene;
  DrawList list;
};

TEST_F(AnimatedModels, StayOrdinaryObjectsUntilAnimated) {
  const Object object = scene.add(prefab);
  EXPECT_EQ(scene.drawable_count(), 3);
  EXPECT_EQ(count_meshes(), 3);
  EXPECT_TRUE(list.animators().empty());
  const Animator& animator = scene.get_animator(object);
  EXPECT_EQ(scene.drawable_count(), 2);
  EXPECT_EQ(count_meshes(), 3);
  for (const DrawList::Draw& draw : list.opaque())
    EXPECT_EQ(list.animators()[draw.first], draw.binding == nullptr ? nullptr : &animator);
  scene.remove(object);
  EXPECT_EQ(count_meshes(), 0);
  EXPECT_ERROR(scene.get_animator(scene.add(box)), "without nodes");
}

TEST_F(AnimatedModels, AreCulledByTheirCurrentPose) {
  const Object object = scene.add(prefab);
  scene.set_hidden(scene.find_node(object, "plinth"), true);
  const View beyond_x_8{.frustum = {{glm::vec4(1, 0, 0, -8)}}};
  EXPECT_EQ(count_meshes(beyond_x_8), 0);
  hold_clip(object, "leap", 0);
  EXPECT_EQ(count_meshes(beyond_x_8), 2);
  EXPECT_EQ(count_meshes({.frustum = {{glm::vec4(-1, 0, 0, 8)}}}), 0);
}

TEST_F(AnimatedModels, InstancesShareDraws) {
  for (int i = 0; i < 200; ++i) {
    Animator& animator = scene.get_animator(scene.add(prefab, {.position = {i, 0, 0}}));
    animator.play(i % 2 == 0 ? "bend" : "bulge", {.speed = i / 200.0});
  }
  scene.advance_animations(0.5);
  EXPECT_EQ(count_meshes(), 600);
  EXPECT_EQ(list.opaque().size(), 3);
  for (const Animator* animator : list.animators()) {
    if (animator == nullptr || !animator->get_time("bulge")) continue;
    EXPECT_NEAR(animator->get_morph_weights()[0], animator->get_time("bulge").value_or(-1), 1e-6);
  }
}

TEST_F(AnimatedModels, DistantInstancesUseCoarserLods) {
  hold_clip(scene.add(prefab), "bend", 1);
  const auto find_coarsest_lod = [&](double distance) {
    count_meshes({.eye = {0, 0, distance}, .error_slope = 1e-3});
    return std::ranges::max(list.opaque(), {}, &DrawList::Draw::level).level;
  };
  EXPECT_EQ(find_coarsest_lod(3), 0);
  EXPECT_GT(find_coarsest_lod(300), 1);
}

TEST_F(AnimatedModels, NodesAreListedAndHidden) {
  const Object object = scene.add(prefab);
  const auto list_children = [&](Object parent) {
    std::vector<std::string_view> names;
    for (const Object child : scene.get_children(parent)) names.push_back(scene.get_name(child));
    return names;
  };
  EXPECT_THAT(list_children(object), testing::ElementsAre("base", "column", "plinth"));
  const Object base = scene.find_node(object, "base");
  EXPECT_EQ(scene.get_children(object)[0], base);
  scene.add(box, {}, {}, base);
  scene.add(box, {}, {}, scene.find_node(object, "hand"));
  EXPECT_THAT(list_children(base), testing::ElementsAre("elbow", "hidden", ""));
  EXPECT_EQ(count_meshes(), 5);
  scene.set_hidden(scene.find_node(object, "hidden"), false);
  EXPECT_EQ(count_meshes(), 6);
  scene.set_hidden(scene.find_node(object, "elbow"), true);
  EXPECT_EQ(count_meshes(), 4);
  for (const Object node : scene.get_children(object)) scene.set_hidden(node, true);
  EXPECT_EQ(count_meshes(), 0);
  scene.set_hidden(base, false);
  EXPECT_EQ(count_meshes(), 2);
  scene.set_hidden(object, true);
  EXPECT_EQ(count_meshes(), 0);
  EXPECT_ERROR(scene.find_node(object, "knee"), R"(the nodes are "base", "elbow")");
  EXPECT_ERROR(scene.set_pose(base, {}), "its animator moves it");
  EXPECT_ERROR(scene.set_parent(base, {}), "its animator moves it");
}

TEST_F(AnimatedModels, AttachedObjectsFollowJoints) {
  const Object object = scene.add(prefab, {.position = {5, 0, 0}, .scale = glm::dvec3(2)});
  const Object hand = scene.find_node(object, "hand");
  hold_clip(object, "bend", 1);
  expect_position(hand, {3, 2, 0});
  const Object torch = scene.add(box, {}, {.position = {0, 0.5, 0}}, hand);
  expect_position(torch, {2, 2, 0});
  hold_clip(object, "bend", 0);
  scene.set_pose(object, {});
  expect_position(torch, {0, 2.5, 0});
  scene.remove(hand);
  EXPECT_FALSE(scene.contains(torch));
  expect_position(scene.find_node(object, "hand"), {0, 2, 0});
}

TEST_F(AnimatedModels, MaterialsSurviveAnimationAndCanChange) {
  const Material glass{.color = {1, 1, 1, 0.5F}, .alpha = AlphaMode::blend};
  const Object object = scene.add(prefab);
  scene.set_material(object, glass);
  hold_clip(object, "bend", 0.5);
  EXPECT_EQ(count_meshes(), 3);
  EXPECT_TRUE(list.opaque().empty());
  EXPECT_EQ(count_meshes({.for_shadow = true}), 3);
  scene.edit_materials(object, [](Material& material) { material.casts_shadows = false; });
  EXPECT_EQ(count_meshes({.for_shadow = true}), 0);
  scene.set_material(scene.find_node(object, "elbow"), {});
  EXPECT_EQ(count_meshes(), 3);
  EXPECT_EQ(list.opaque().size(), 1);
  scene.set_material(object, {});
  EXPECT_EQ(count_meshes({.for_shadow = true}), 3);
}

TEST_F(AnimatedModels, MaterialsAreReadAndEditedPerPart) {
  const Object object = scene.add(prefab);
  const Object column = scene.find_node(object, "column");
  const Object plinth = scene.find_node(object, "plinth");
  EXPECT_ERROR(scene.get_material(object), "several materials");
  scene.edit_materials(object, [](Material& material) { material.color.r /= 2; });
  scene.edit_materials(plinth, [](Material& material) { material.color.r /= 2; });
  EXPECT_EQ(scene.get_material(column).color.r, 0.4F);
  EXPECT_EQ(scene.get_material(scene.find_node(object, "base")).color.r, 0.1F);
  EXPECT_EQ(scene.get_material(plinth).color.r, 0.05F);
  count_meshes();
  for (const DrawList::Draw& draw : list.opaque())
    EXPECT_THAT((*draw.material)->color.r, testing::AnyOf(0.4F, 0.1F, 0.05F));
}

TEST_F(AnimatedModels, PicksMatchStaticPoseAndNameJoint) {
  const Pose pose{.position = {1, 2, 3}, .rotation = {3, 1, 0, 1}, .scale = {1, -2, 1}};
  const Object object = scene.add(prefab, pose);
  hold_clip(object, "bend", 0.7);
  Scene expected_scene;
  expected_scene.add(make_prefab(pose_model(model, "bend", 0.7)), pose);
  const DSphere bounds = expected_scene.bounds();
  Random random(1);
  int hit_count = 0;
  for (int i = 0; i < 200; ++i) {
    const glm::dvec3 origin = bounds.center + 2 * bounds.radius * random.direction();
    const DRay ray{origin, bounds.center + 0.3 * bounds.radius * random.in_sphere() - origin};
    const std::optional<Pick> actual = scene.pick(ray);
    const std::optional<Pick> expected = expected_scene.pick(ray);
    ASSERT_EQ(actual.has_value(), expected.has_value());
    if (!actual || !expected) continue;
    ++hit_count;
    EXPECT_NEAR(actual->t, expected->t, 1e-4);
    EXPECT_GT(glm::dot(actual->normal, expected->normal), 0.999);
    EXPECT_EQ(scene.parent(actual->object), object);
  }
  EXPECT_GT(hit_count, 40);

  scene.set_pose(object, {});
  hold_clip(object, "bend", 1);
  const auto pick_joint = [&](double x, double y) {
    return scene.pick({{x, y, 5}, {0, 0, -1}}).value_or(Pick{.object = {}, .joint = "miss"}).joint;
  };
  EXPECT_EQ(pick_joint(0, 0.3), "base");
  EXPECT_EQ(pick_joint(-0.5, 1), "elbow");
  EXPECT_EQ(pick_joint(-1.1, 1), "hand");
  EXPECT_EQ(pick_joint(0, 1.8), "miss");
}

TEST_F(AnimatedModels, RemovalReleasesSharedData) {
  std::weak_ptr<const void> rig;
  std::vector<Object> objects;
  {
    const Prefab own_prefab = make_prefab(model);
    rig = own_prefab.rig;
    for (int i = 0; i < 4; ++i) objects.push_back(scene.add(own_prefab));
  }
  hold_clip(objects[1], "mirror", 0);
  hold_clip(objects[2], "bend", 1);
  scene.remove(scene.pick({{10, 0.5, 0}, {-1, 0, 0}}).value_or(Pick()).object);
  scene.advance_animations(1);
  for (const Object object : objects) scene.remove(object);
  EXPECT_TRUE(rig.expired());
  EXPECT_EQ(scene.drawable_count(), 0);
}

TEST_F(AnimatedModels, PickPassesThroughMaskedMaterial) {
  Prefab masked = prefab;
  for (Prefab::Piece& piece : masked.pieces)
    piece.material = {.color = {1, 1, 1, 0.25}, .alpha = AlphaMode::mask};
  hold_clip(scene.add(masked), "bend", 1);
  EXPECT_FALSE(scene.pick({{0, 0.3, 5}, {0, 0, -1}}));
}

}  // namespace
}  // namespace orrery::test
