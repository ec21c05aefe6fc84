// World::profile_step. The tests check relations that hold for any timing.
#include "physics/physics_fixture.hpp"
#include "support/physics_scenes.hpp"

namespace orrery::test {
namespace {

TEST(ProfileStep, MatchesStepAndBoundsPrediction) {
  constexpr int core_count = 4;
  const PhysicsScene scene = make_pyramid_scene(10);
  World profiled;
  World expected;
  scene.add_to(profiled);
  scene.add_to(expected);
  for (int step = 0; step < 3; ++step) {
    const std::vector<StageProfile> stages = profiled.profile_step(core_count);
    expected.step();
    ASSERT_EQ(profiled.hash(), expected.hash());
    EXPECT_EQ(profiled.events().size(), expected.events().size());
    ASSERT_EQ(stages.size(), 6);
    for (const StageProfile& stage : stages) {
      EXPECT_LE(stage.serial_seconds, stage.predicted_seconds) << stage.name;
      EXPECT_LE(stage.predicted_seconds, stage.seconds * (1 + 1e-9)) << stage.name;
      EXPECT_GE(stage.predicted_seconds * core_count, stage.seconds * (1 - 1e-9)) << stage.name;
    }
    // The pyramid has several regions, which do not depend on each other.
    const StageProfile& solver = *std::ranges::find(stages, "solver", &StageProfile::name);
    EXPECT_LT(solver.serial_seconds, solver.seconds);
  }
}

TEST(ProfileStep, RejectsInvalidCallsAndRecovers) {
  World world;
  const Body body = world.add(Shape::sphere(1));
  EXPECT_ERROR(world.profile_step(0), "core_count");
  world.set_step_callback([](World& stepping) { stepping.profile_step(1); });
  EXPECT_ERROR(world.profile_step(1), "World::profile_step must not be called from the step callback");
  world.set_step_callback({});
  world.step();
  EXPECT_NEAR(world.velocity(body).y, -gravity / 60, 1e-6);
}

}  // namespace
}  // namespace orrery::test
