// The simulation state and the events must not depend on the thread count, or on queries between steps.
#include "physics/physics_fixture.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace orrery::test {
namespace {

/// The solver has `bit_ceil(awake_count / 768)` leaf regions. From this many awake bodies on it has 16, so
/// each of 16 threads can have a task.
constexpr std::size_t min_awake_count = 9 * std::size_t{768};

/// Returns the number of distinct threads that run `task_count` tasks in the current arena. Each task waits
/// until `task_count` threads have arrived, or for a timeout.
int count_concurrent_threads(int task_count) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::mutex mutex;
  std::condition_variable thread_arrived;
  std::set<std::thread::id> thread_ids;
  tbb::parallel_for(0, task_count, [&](int /*task*/) {
    std::unique_lock lock(mutex);
    thread_ids.insert(std::this_thread::get_id());
    thread_arrived.notify_all();
    thread_arrived.wait_until(lock, deadline, [&] { return std::ssize(thread_ids) == task_count; });
  });
  return static_cast<int>(thread_ids.size());
}

struct SimulationHashes {
  std::uint64_t state = 0;
  std::uint64_t events = 0;
};

/// Simulates a pile of spheres with joints, and removes one body after each step. With `run_queries`, it also
/// casts a ray after each step.
SimulationHashes simulate_sphere_pile(int thread_count, bool run_queries) {
  constexpr std::size_t row_length = 42;
  constexpr std::size_t layer_count = 4;
  constexpr std::size_t static_body_count = 5;
  constexpr std::size_t joint_count = 60;
  constexpr std::size_t step_count = 40;  // Includes the second spatial sort of the bodies, at step 32.
  const PhysicsScene scene = make_spheres_scene(layer_count * row_length * row_length, row_length);
  World world({.threads = thread_count});
  const std::vector<Body> bodies = scene.add_to(world);
  for (std::size_t joint = 0; joint < joint_count; ++joint) {
    const std::size_t index = static_body_count + 110 * joint;
    world.join(bodies[index], bodies[index + row_length], {.anchor = scene.bodies[index].position});
  }
  SimulationHashes hashes;
  for (std::size_t step = 0; step < step_count; ++step) {
    world.step();
    for (const Event& event : world.events()) hashes.events = 31 * hashes.events + event.b.index;
    if (run_queries) static_cast<void>(world.raycast({9.0 * y_axis, -y_axis}));
    world.remove(bodies[static_body_count + 165 * step]);  // Every second one of these has a joint.
  }
  EXPECT_GE(world.awake_count(), min_awake_count);
  EXPECT_NE(hashes.events, 0);
  hashes.state = world.hash();
  return hashes;
}

// The `threads` preset selects this test by the word "Thread" in its name.
TEST(Determinism, IndependentOfThreadCountAndQueries) {
  // A World clamps its thread count to the concurrency of the enclosing arena, and oneTBB limits its workers
  // to the core count. Raising both limits gives the requested thread count on any machine.
  const tbb::global_control worker_limit(tbb::global_control::max_allowed_parallelism, 16);
  SimulationHashes expected;
  for (const int thread_count : {1, 2, 5, 16}) {
    SCOPED_TRACE(testing::Message() << thread_count << " threads");
    const SimulationHashes actual = tbb::task_arena(thread_count).execute([&] {
      EXPECT_EQ(tbb::this_task_arena::max_concurrency(), thread_count);
      EXPECT_EQ(count_concurrent_threads(thread_count), thread_count);
      return simulate_sphere_pile(thread_count, /*run_queries=*/thread_count == 2);
    });
    if (thread_count == 1) expected = actual;
    EXPECT_EQ(actual.state, expected.state);
    EXPECT_EQ(actual.events, expected.events);
  }
}

}  // namespace
}  // namespace orrery::test
