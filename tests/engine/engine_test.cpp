#include <orrery/engine.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace orrery::test {
namespace {

/// An engine with a static floor whose top face is at y = 0.
class EngineFixture : public testing::Test {
 protected:
  EngineFixture() { engine.add(Prop::box({50, 1, 50}), {.type = BodyType::fixed, .position = {0, -0.5, 0}}); }

  [[nodiscard]] double get_height(const Entity& entity) const {
    return engine.scene.world_transform(entity.object)[3].y;
  }

  Engine engine;
  const Prop sphere = Prop::ball(0.5);
};

TEST_F(EngineFixture, DynamicColliderSelection) {
  const Entity crate = engine.add(Prop(make_box({1, 1, 1})), {.position = {0, 1, 0}});
  engine.simulate(2);
  EXPECT_NEAR(get_height(crate), 0.5, 2e-3);
  const auto make_knot_shape = [](std::size_t sphere_count) {
    return Prop(make_knot(24, 4), {}, 1, sphere_count).collider(true).parts()[0].shape;
  };
  EXPECT_EQ(make_knot_shape(5).balls().size(), 5);
  EXPECT_EQ(make_knot_shape(0).kind(), Shape::Kind::hull);
  const Mesh knot = make_knot(24, 4);
  EXPECT_EQ(Prop(knot, {}, 1, ColliderKind::hull).collider(true).parts().size(), 1);
  EXPECT_EQ(Prop(knot, {}, 1, {ColliderKind::decomposition, 3}).collider(true).parts().size(), 3);
}

TEST_F(EngineFixture, ScaledPropSharesMeshAndScalesCollider) {
  const Prop large_sphere = sphere.scaled(4);
  const Prop pedestal = Prop(make_box({1, 1, 1})).scaled(2).scaled(1.5);
  EXPECT_EQ(large_sphere.prefab().pieces[0].geometry.mesh(), sphere.prefab().pieces[0].geometry.mesh());
  engine.add(pedestal, {.type = BodyType::fixed});
  const Entity entity = engine.add(large_sphere, {.position = {0, 4, 0}});
  engine.simulate(2);
  EXPECT_NEAR(get_height(entity), 3.5, 5e-3);
  constexpr double default_density = 1000;
  constexpr double unit_sphere_volume = 4.18879;
  EXPECT_NEAR(engine.world.mass(entity.body), default_density * unit_sphere_volume * 8, 1);
  EXPECT_NEAR(engine.scene.pick({{0, 10, 0}, {0, -1, 0}}).value_or(Pick()).t, 4.5, 0.02);
  const Prop knot(make_knot(24, 4), {}, 1, 4);
  EXPECT_NEAR(knot.scaled(2).collider(true).mass().volume / knot.collider(true).mass().volume, 8, 1e-3);
}

TEST_F(EngineFixture, RemovePartialEntity) {
  const Entity without_object = engine.add(sphere);
  const Entity without_body = engine.add(sphere);
  engine.scene.remove(without_object.object);
  engine.world.remove(without_body.body);
  engine.remove(without_object);
  engine.remove(without_body);
  EXPECT_EQ(engine.world.size(), 1);
  EXPECT_EQ(engine.scene.drawable_count(), 1);
  EXPECT_ERROR(engine.remove(without_body), "entity is stale");
}

TEST_F(EngineFixture, SphereOverlaysTrackLiveBodies) {
  const Entity first = engine.add(sphere);
  const Entity second = engine.add(sphere);
  engine.show_spheres(true);
  EXPECT_EQ(engine.scene.drawable_count(), 5);
  engine.world.remove(first.body);
  engine.world.remove(second.body);
  engine.add(sphere);
  engine.show_spheres(true);
  EXPECT_EQ(engine.scene.drawable_count(), 5);
  engine.show_spheres(false);
  EXPECT_EQ(engine.scene.drawable_count(), 4);
}

TEST_F(EngineFixture, SimulateDisablesInterpolation) {
  const Entity entity = engine.add(sphere, {.position = {0, 9, 0}});
  engine.advance(0.205);
  EXPECT_NE(get_height(entity), engine.world.pose(entity.body).position.y);
  engine.simulate(0);
  EXPECT_EQ(get_height(entity), engine.world.pose(entity.body).position.y);
}

TEST(Engine, SpriteTimeMatchesWorldTime) {
  for (const auto& [step, seconds] : {std::pair(0.001, 100.0), {0.5, 0.5}}) {
    Engine engine({.gravity = {}, .step = step});
    // The body moves at 1 m/s, so its x coordinate is the simulated time.
    const Entity moving_box = engine.add(Prop::box({1, 1, 1}), {.velocity = {1, 0, 0}});
    Emitter emitter = Emitter::smoke({});
    emitter.rate = 100;
    engine.scene.sprites.add(emitter);
    engine.advance(seconds);
    EXPECT_NEAR(static_cast<double>(engine.scene.sprites.size()),
                100 * engine.world.pose(moving_box.body).position.x, 1);
  }
}

TEST(ViewerScene, SceneFileLinksPartsAndCover) {
  TemporaryDirectory directory;
  ViewerScene viewer(directory.write_file("a.toml", "version = 1\n[[object]]\nsphere = 1\nbody = 'dynamic'"));
  viewer.show(ViewerScene::Overlay::parts, true);
  EXPECT_TRUE(viewer.is_shown(ViewerScene::Overlay::cover));
  viewer.show(ViewerScene::Overlay::cover, false);
  EXPECT_FALSE(viewer.is_shown(ViewerScene::Overlay::parts));
}

TEST(ViewerScene, BoundsIncludeSpritesAndEmitters) {
  TemporaryDirectory directory;
  directory.write_file("a.png", to_png({1, 1, {{}}}));
  const ViewerScene viewer(
      directory.write_file("a.toml",
                           "version = 1\n[[sprite]]\nimage = 'a.png'\nposition = [90, 0, 0]\n"
                           "[[emitter]]\npreset = 'fire'\nposition = [110, 0, 0]"));
  EXPECT_NEAR(viewer.bounds().center.x, 100, 1);
  EXPECT_NEAR(viewer.bounds().radius, 11.5, 1);
}

TEST(CameraControls, DragAppliesInReleaseFrame) {
  CameraControls controls{look_at({0, 0, 5}, {})};
  Input input{.motion = {100, 0}};
  input.went_up.set(static_cast<std::size_t>(Key::left_button));
  controls.update(input, 200);
  EXPECT_LT(glm::distance(controls.camera.position, {-5, 0, 0}), 1e-9);
}

}  // namespace
}  // namespace orrery::test
