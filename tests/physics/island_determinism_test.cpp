// A scene of many small islands must not depend on the thread count.
#include "physics/property_fixture.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace orrery::test {
namespace {

/// Returns a hash of the states and events of 300 bouncing pairs of bodies with breakable joints, sensors and
/// kinematic platforms.
std::uint64_t hash_bouncing_islands(int thread_count) {
  Trial trial(2);
  trial.size = 0.4;
  Random& random = trial.random;
  World world({.threads = thread_count});
  world.add(Shape::box({200, 1, 200}), {.type = BodyType::fixed, .position = -0.5 * y_axis});
  for (int index = 0; index < 300; ++index) {
    const glm::dvec3 position =
        3.0 * glm::dvec3(index % 20, 0, index / 20) + random.uniform(0.4, 0.8) * y_axis;
    BodyOptions options{
        .position = position, .velocity = random.in_cube() - 3.0 * y_axis, .restitution = 0.7F};
    const Body lower = world.add(trial.draw_shape(), options);
    options.position += 0.5 * y_axis;
    const Body upper = world.add(trial.draw_shape(), options);
    if (index % 6 < 5)
      world.join(lower, upper,
                 {.type = static_cast<JointOptions::Type>(index % 6),
                  .anchor = position,
                  .other_anchor = options.position,
                  .break_force = random.log_uniform(1e3, 1e5)});
    if (index % 7 < 2)
      world.add(Shape::box({1, 0.1, 1}), {.type = BodyType::kinematic,
                                          .position = position - 0.3 * y_axis,
                                          .velocity = y_axis,
                                          .sensor = index % 7 == 0});
  }
  std::uint64_t hash = 0;
  for (int step = 0; step < 12; ++step) {
    world.step();
    hash = 31 * hash + world.hash();
    for (const Event& event : world.events())
      hash = 31 * hash + event.b.index + std::to_underlying(event.kind);
  }
  return hash;
}

// The `threads` preset selects this test by the word "Thread" in its name.
TEST(Determinism, SmallIslandsAreIndependentOfThreadCount) {
  const tbb::global_control worker_limit(tbb::global_control::max_allowed_parallelism, 5);
  const std::uint64_t expected = hash_bouncing_islands(1);
  for (const int thread_count : {2, 5}) {
    EXPECT_EQ(tbb::task_arena(thread_count).execute([&] { return hash_bouncing_islands(thread_count); }),
              expected)
        << thread_count << " threads";
  }
}

}  // namespace
}  // namespace orrery::test
