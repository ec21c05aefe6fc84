// The parts of the physics suite. Times are the mean per step of 1/60 s; those of physics/growth are also per
// body.
#pragma once

#include "physics_workloads.hpp"
#include "suites.hpp"

namespace orrery::bench {

/// Benchmarks three scenes in Orrery and Jolt, on one thread and without sleeping, and checks that Orrery's
/// final states are at rest.
void compare_with_jolt(Report& report);

/// Benchmarks two threads against one, and checks that both reach the same state.
void benchmark_thread_scaling(Report& report);

/// Measures time and memory per body in two piles of spheres that have the same depth and differ tenfold in
/// body count. Sleeping is enabled.
void benchmark_body_count_scaling(Report& report);

/// Times the World functions other than stepping, with 50,000 bodies against 100.
void benchmark_world_calls(Report& report);

/// Benchmarks 1,000 characters that walk through a building, against Jolt.
void benchmark_characters(Report& report);

/// Reports the time and the serial fraction of each stage of a step of `workload`.
void benchmark_stages(Report& report, const PhysicsBenchmark& benchmark, const PhysicsWorkload& workload);

/// Benchmarks a step in which one cube falls while a pyramid and 50,000 separate cubes sleep.
void benchmark_sleeping_bodies(Report& report);

}  // namespace orrery::bench
