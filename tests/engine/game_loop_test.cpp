#include <orrery/engine.hpp>

#include "support/audio_levels.hpp"
#include "support/errors.hpp"

namespace orrery::test {
namespace {

TEST(EnginePause, StopsBodiesSpritesAndVoices) {
  std::array<Engine, 2> engines;
  Body body;
  for (Engine& engine : engines) {
    engine.audio = Audio(AudioOutput::loopback);
    engine.audio.play(make_tone(), {.loop = true});
    engine.world.add(Shape::sphere(2), {.type = BodyType::fixed, .sensor = true});
    body = engine.add(Prop::ball(0.5), {.mass = 1}).body;
    engine.scene.sprites.add(Emitter::debris({}));
    engine.advance(0.025);
  }
  auto& [reference, paused] = engines;
  ASSERT_EQ(paused.world.events().size(), 1);
  paused.set_paused(true);
  for (int frame = 0; frame < 50; ++frame) {
    paused.world.add_force(body, {100, 0, 0});
    paused.advance(0.2);
    EXPECT_TRUE(paused.world.events().empty());
  }
  EXPECT_LT(glm::length(measure_gains(paused.audio)), 1e-4);
  EXPECT_ERROR(paused.advance(-1), "seconds must be");

  paused.set_paused(false);
  for (Engine& engine : engines) engine.advance(0.025);
  EXPECT_EQ(paused.world.hash(), reference.world.hash());
  EXPECT_EQ(paused.scene.sprites.size(), reference.scene.sprites.size());
  EXPECT_GT(measure_gains(paused.audio).x, 0.5);
}

TEST(EngineAudio, FollowsCameraAndObjects) {
  Engine engine({.gravity = {0, 0, 0}});
  engine.audio = Audio(AudioOutput::loopback);
  engine.camera = look_at({100, 0, 0}, {100, 0, 1});  // Its right is -x.
  const Entity source = engine.add(Prop::ball(0.1), {.position = {97, 0, 0}, .velocity = {24, 0, 0}});
  const Voice loop = engine.play(make_tone(), source.object, {.position = glm::dvec3(1, 0, 0), .loop = true});
  EXPECT_LT(glm::distance(measure_gains(engine.audio), glm::dvec2(0, 0.5)), 0.002);

  engine.advance(0.25);
  const double distance = engine.world.smooth_pose(source.body).position.x + 1 - 100;
  EXPECT_LT(glm::distance(measure_gains(engine.audio), glm::dvec2(1 / distance, 0)), 0.002);

  const Voice one_shot = engine.play(make_tone(0.1), source.object, {.volume = 0});
  engine.remove(source);
  engine.advance(0);
  EXPECT_FALSE(engine.audio.is_playing(loop));
  EXPECT_TRUE(engine.audio.is_playing(one_shot));
  EXPECT_ERROR(engine.play(make_tone(), source.object), "stale");
}

TEST(PropCollider, ReplacesTheModelsCollidersAndScales) {
  const Prop box(make_box({1, 1, 1}), {}, 3);
  const Prop prop = box.scaled(2).with_collider(Shape::sphere(0.25)).scaled(4);
  EXPECT_EQ(prop.prefab().pieces[0].geometry.mesh(), box.prefab().pieces[0].geometry.mesh());
  Engine engine;
  engine.add(prop, {.type = BodyType::fixed});
  const Entity upper = engine.add(prop, {.position = {0, 3, 0}});
  engine.simulate(2);
  EXPECT_NEAR(engine.world.pose(upper.body).position.y, 2, 0.01);
  EXPECT_NEAR(box.collider(true).mass().volume, 27, 1e-4);
}

}  // namespace
}  // namespace orrery::test
