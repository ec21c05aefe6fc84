// The parts of a world, and the order of the stages of a step.
#pragma once

#include "physics/island_manager.hpp"
#include "physics/solver/solver.hpp"

namespace orrery::detail::physics {

/// Work is partitioned by the data alone, so results do not depend on the thread count. The parts refer to
/// each other, so a simulation cannot be moved.
class Simulation {
 public:
  explicit Simulation(const WorldSettings& world_settings) : settings(world_settings) {}
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Advances the simulation by `settings.step`.
  void step();
  /// Removes the joint with the index `joint`, and wakes its bodies.
  void remove_joint(std::uint32_t joint);

  WorldSettings settings;
  TaskRunner tasks{settings.threads};
  EventQueue events;
  BodyStore bodies{settings};
  JointStore joints;
  PairManager pairs{settings, bodies, joints, events};
  IslandManager islands{settings, bodies, joints, pairs, events};
  Scheduler scheduler{settings, bodies, joints, tasks};

 private:
  /// The results of one parallel task over the awake bodies, or over a list of manifolds.
  struct alignas(64) Chunk {
    std::vector<std::uint32_t> dynamic_bodies;
    std::vector<std::uint32_t> kinematic_bodies;
    std::vector<std::uint32_t> bodies_with_new_bounds;
    std::vector<ActiveManifold> deferred_manifolds;
  };

  /// Starts the step of the awake bodies from index `first` on at `time`, and appends them to
  /// `current_bodies_` or `kinematic_bodies_`.
  void begin_body_steps(std::size_t first, double time);
  /// Updates the bounds, overlaps and manifolds of `current_bodies_` from index `first` on.
  void detect_collisions(std::size_t first, double time);
  /// Removes the manifolds that reach a body which is asleep, or behind `time`, from the narrow phase's lists
  /// from index `first_list` on. That body joins `current_bodies_` with its island, so the next narrow phase
  /// covers it.
  void defer_manifolds(std::size_t first_list, double time);
  /// Solves `due_islands_`, and appends their bodies to `current_bodies_`.
  void solve_due_islands();
  /// Runs continuous collision detection for `fast_motions_`, and clears it.
  void sweep_fast_bodies();
  void advance_kinematic_bodies();
  void break_overloaded_joints();
  /// Tracks the motion of the awake bodies, and updates their bounds for the next step.
  void finish_body_steps();

  NarrowPhase narrow_phase_{settings, bodies, pairs, events, tasks};
  Solver solver_{{settings, bodies, joints, pairs, scheduler}, events, tasks};
  std::uint64_t step_count_ = 0;

  /// The dynamic bodies that have reached the current time, and have no planned interval.
  std::vector<std::uint32_t> current_bodies_;
  std::vector<std::uint32_t> kinematic_bodies_;
  std::vector<std::uint32_t> due_islands_;
  /// The manifolds that have a body which is not in `current_bodies_`.
  std::vector<ActiveManifold> deferred_manifolds_;
  std::vector<FastMotion> fast_motions_;
  std::vector<std::uint32_t> broken_joints_;
  std::vector<Chunk> chunks_;
};

}  // namespace orrery::detail::physics
