// The physics rows without a peer: how the cost of a step scales with threads, bodies and sleeping bodies.
#include "physics.hpp"
#include "physics_simulation.hpp"
#include "support/physics_scenes.hpp"

#include <malloc.h>

#include <format>

namespace orrery::bench {
namespace {

/// Returns the bytes that malloc has allocated, from its arenas and with mmap.
double get_allocated_bytes() {
  const struct mallinfo2 statistics = ::mallinfo2();
  return static_cast<double>(statistics.uordblks + statistics.hblkhd);
}

}  // namespace

void benchmark_thread_scaling(Report& report) {
  const test::PhysicsScene scene = test::make_spheres_scene();
  OrreryWorld parallel(scene, {.sleep_speed = 0, .threads = 2});
  OrreryWorld serial(scene, {.sleep_speed = 0, .threads = 1});
  const std::vector<double> times_ns = time_steps({parallel.make_backend(), serial.make_backend()}, 600);
  const auto parallel_hash = parallel.world.hash();
  const auto serial_hash = serial.world.hash();
  report.check_result(
      parallel_hash == serial_hash,
      std::format("physics/threads: the state hash is {:016x} on two threads, but {:016x} on one",
                  parallel_hash, serial_hash));
  report.add_row({.name = "physics/threads",
                  .input = "5000 bodies",
                  .peer = "one thread",
                  .orrery_ns = times_ns[0],
                  .peer_ns = times_ns[1],
                  .target_ratio = 1.6,
                  .note = std::format("hash {:016x}", parallel_hash)});
}

void benchmark_body_count_scaling(Report& report) {
  constexpr int step_count = 240;
  constexpr double bytes_per_body_limit = 4096;
  for (const auto& [body_count, bodies_per_row] : {std::pair(5000, 16), {50'000, 51}}) {
    const test::PhysicsScene scene = test::make_spheres_scene(body_count, bodies_per_row);
    const double initial_bytes = get_allocated_bytes();
    OrreryWorld orrery(scene, {.threads = 1});
    const double step_ns = time_steps({orrery.make_backend()}, step_count)[0];
    const double bytes_per_body = (get_allocated_bytes() - initial_bytes) / body_count;
    report.add_row({.name = "physics/growth",
                    .input = std::format("each of {} bodies", body_count),
                    .orrery_ns = step_ns / body_count,
                    .note = report.record_target(bytes_per_body < bytes_per_body_limit,
                                                 std::format("{:.0f} bytes each", bytes_per_body))});
  }
}

void benchmark_stages(Report& report, const PhysicsBenchmark& benchmark, const PhysicsWorkload& workload) {
  constexpr int core_count = 16;
  OrreryWorld orrery(workload.scene, get_world_settings(benchmark, 1));
  std::vector<StageProfile> totals;
  PhysicsBackend backend = orrery.make_backend();
  time_steps({backend}, benchmark.settling_step_count);
  backend.step = [&] {
    const std::vector<StageProfile> stages = orrery.world.profile_step(core_count);
    totals.resize(stages.size() + 1, {.name = "step"});
    for (std::size_t i = 0; i < stages.size(); ++i) {
      totals[i].name = stages[i].name;
      for (StageProfile* total : {&totals[i], &totals.back()}) {
        total->seconds += stages[i].seconds;
        total->serial_seconds += stages[i].serial_seconds;
        total->predicted_seconds += stages[i].predicted_seconds;
      }
    }
  };
  time_steps({backend}, benchmark.step_count, [&](std::size_t /*backend_index*/, int step_count) {
    workload.launch_bodies(backend, step_count);
  });
  for (const StageProfile& total : totals) {
    report.add_row({.name = std::format("physics/{}", benchmark.name),
                    .input = std::string(total.name),
                    .orrery_ns = 1e9 * total.seconds / benchmark.step_count,
                    .note = std::format("{:.1f}% serial; predicted speedup on {} cores {:.1f}",
                                        100 * total.serial_seconds / total.seconds, core_count,
                                        total.seconds / total.predicted_seconds)});
  }
}

void benchmark_sleeping_bodies(Report& report) {
  constexpr std::size_t cube_count = 50'000;
  constexpr std::size_t cubes_per_row = 224;  // All cubes fit in one layer.
  constexpr double cube_spacing = 1.5;
  constexpr int settling_step_count = 120;
  OrreryWorld orrery(test::make_pyramid_scene(), {.threads = 1});
  World& world = orrery.world;
  const Collider cube(Shape::box({1, 1, 1}));
  // The separate cubes rest on a second floor, 10 m below the pyramid's.
  world.add(Shape::box({400, 1, 400}), {.type = BodyType::fixed, .position = {0, -10.5, 0}});
  for (std::size_t i = 0; i < cube_count; ++i) {
    const glm::dvec3 lattice_position = test::compute_lattice_position(i, cubes_per_row, cube_spacing);
    world.add(cube, {.position = lattice_position - glm::dvec3(0, 9.5, 0)});
  }
  for (int step = 0; step < settling_step_count; ++step) world.step();

  // This cube is high enough to stay in free fall throughout the measurement.
  world.add(cube, {.position = {0, 1e4, 0}});
  report.check_result(world.awake_count() == 1,
                      std::format("physics/asleep: expected 1 awake body, got {}", world.awake_count()));
  report.add_row({.name = "physics/asleep",
                  .input = "one awake, 51015 asleep",
                  .orrery_ns = time_steps({orrery.make_backend()}, 600)[0]});
}

}  // namespace orrery::bench
