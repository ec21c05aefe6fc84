// Orrery's adapter to the engine interface of the physics suite, and the timing of steps.
#pragma once

#include "peers/physics_peers.hpp"

namespace orrery::bench {

/// An Orrery world that contains a PhysicsScene.
struct OrreryWorld {
  OrreryWorld(const test::PhysicsScene& scene, const WorldSettings& settings)
      : world(settings), bodies(scene.add_to(world)) {}

  /// The returned backend refers to this object.
  PhysicsBackend make_backend();

  World world;
  std::vector<Body> bodies;
};

/// An untimed function that is called after `backends[backend_index]` has completed `step_count` steps.
using StepCallback = std::function<void(std::size_t backend_index, int step_count)>;

/// Steps each of `backends` `step_count` times, and returns each one's mean time per step in nanoseconds, or
/// 0 for an empty backend. The backends alternate in batches of steps, so that changes in machine load affect
/// them equally. `after_step`, if set, is called after every step.
std::vector<double> time_steps(const std::vector<PhysicsBackend>& backends, int step_count,
                               const StepCallback& after_step = {});

}  // namespace orrery::bench
