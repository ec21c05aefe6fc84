// The twelve scenes in which Orrery is compared with Box3D, and how each one is run.
#pragma once

#include "peers/physics_peers.hpp"
#include "support/physics_scene.hpp"

#include <string_view>

namespace orrery::bench {

/// Sets the velocity of `PhysicsScene::bodies[body_index]` after `step_count` timed steps.
struct BodyLaunch {
  int step_count;
  std::size_t body_index;
  glm::dvec3 velocity;
};

/// A scene, and the inputs that it receives while it runs.
struct PhysicsWorkload {
  test::PhysicsScene scene;
  std::vector<BodyLaunch> launches{};

  /// Applies the launches that are due after `step_count` timed steps to `backend`.
  void launch_bodies(const PhysicsBackend& backend, int step_count) const {
    for (const BodyLaunch& launch : launches) {
      if (launch.step_count == step_count) backend.set_velocity(launch.body_index, launch.velocity);
    }
  }
};

/// The definition of one row of the physics suite.
struct PhysicsBenchmark {
  /// The row's name, without "physics/".
  std::string_view name;
  /// Generates the workload. `size` must be positive; each generator documents what it counts.
  PhysicsWorkload (*make_workload)(std::size_t size, std::uint64_t seed);
  std::size_t default_size;
  std::uint64_t default_seed;
  /// The number of timed steps.
  int step_count;
  /// The number of untimed steps that precede them.
  int settling_step_count;
  bool allow_sleep;
  double target_ratio = 1;
};

/// Returns the settings with which `benchmark` runs on `thread_count` threads.
inline WorldSettings get_world_settings(const PhysicsBenchmark& benchmark, int thread_count) {
  return {.sleep_speed = benchmark.allow_sleep ? WorldSettings().sleep_speed : 0, .threads = thread_count};
}

/// Returns the twelve benchmarks, in the order in which they run.
std::span<const PhysicsBenchmark> get_physics_benchmarks();

/// Returns `ragdoll_count` ragdolls of 11 capsules that fall 12 m onto bumpy mesh tiles, three to a tile.
PhysicsWorkload make_ragdolls_workload(std::size_t ragdoll_count, std::uint64_t seed);

/// Returns `model_count` decomposed models, 1 m in diameter, that fall into a bin from a lattice of 8 layers.
PhysicsWorkload make_concave_workload(std::size_t model_count, std::uint64_t seed);

/// The row `physics/concave`, which is not part of the geometric mean.
inline constexpr PhysicsBenchmark concave_benchmark{"concave", make_concave_workload, 500, 1, 240, 0, true,
                                                    2};

/// Returns the smallest side of a square grid that has at least `cell_count` cells.
inline std::size_t compute_grid_side(std::size_t cell_count) {
  return static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(cell_count))));
}

}  // namespace orrery::bench
