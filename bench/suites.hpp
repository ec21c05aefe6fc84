// The benchmark suites. Each function adds its rows to `report`. `model_paths` lists the model files on the
// command line; docs/performance.md describes the default inputs.
#pragma once

#include "report.hpp"

#include <optional>
#include <span>
#include <string>

namespace orrery::bench {

/// Benchmarks enclosing spheres against CGAL and meshoptimizer.
void run_bounds_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks the `orrery bounds` command against `assimp info`.
void run_files_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks mesh queries, BVH construction and the broad phase against FCL, and raycasts against Embree.
void run_collision_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks sphere covers against spheretree's recorded results, and their collision tests against FCL.
void run_cover_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks forward kinematics and collision checks against Pinocchio and coal. Of `model_paths`, it uses
/// the URDF and SRDF files.
void run_robot_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks culling and rendering against OGRE and baseline loops. Ignores `model_paths`.
void run_render_suite(Report& report, std::span<const std::string> model_paths);

/// Benchmarks a crowd of animated characters against OGRE. Ignores `model_paths`.
void run_animation_suite(Report& report, std::span<const std::string> model_paths);

/// Selects the rows of the physics suite, and the variant of each scene.
struct PhysicsSuiteOptions {
  /// The names of the rows to run, without "physics/", or "jolt" for the Jolt rows. If empty, all rows run.
  std::vector<std::string> scene_names{};
  /// The thread counts at which each scene is compared with Box3D.
  std::vector<int> thread_counts{1, 2};
  /// Replaces the size of each scene that is compared with Box3D.
  std::optional<std::size_t> size{};
  /// Replaces the seed of each scene that is compared with Box3D.
  std::optional<std::uint64_t> seed{};
  /// Omits Box3D, as if it were not installed.
  bool skip_peer = false;
  /// Omits the quality measurements and gates of the comparison with Box3D, for profiling.
  bool skip_gates = false;
  /// Reports the stages of each scene's steps, in place of all other rows.
  bool reports_stages = false;
};

/// Returns the valid elements of `PhysicsSuiteOptions::scene_names`.
std::vector<std::string> get_physics_scene_names();

/// Benchmarks rigid-body simulation against Box3D and Jolt.
void run_physics_suite(Report& report, const PhysicsSuiteOptions& options);

/// Benchmarks convex decomposition against CoACD. It is part of the cover suite.
void run_decomposition_benchmarks(Report& report, std::span<const std::string> model_paths);

/// Benchmarks the false self-collisions of robots' spheres. It is part of the cover suite, and needs
/// ORRERY_DATA.
void run_false_positive_benchmarks(Report& report);

/// Benchmarks ray casts against Embree, and shape casts against Jolt. It is part of the collision suite.
void run_cast_benchmarks(Report& report, std::span<const std::string> model_paths);

/// Benchmarks frustum culling against a baseline loop. It is part of the render suite.
void run_cull_benchmarks(Report& report);

/// Benchmarks frames of an interior with and without occlusion culling. It is part of the render suite.
void run_occlusion_benchmarks(Report& report);

}  // namespace orrery::bench
