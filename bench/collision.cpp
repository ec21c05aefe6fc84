// The collision suite. Times are per query, per BVH build or per broad-phase frame.
#include <orrery/collision.hpp>

#include "inputs.hpp"
#include "peers/collision_peers.hpp"
#include "suites.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <format>
#include <numbers>

namespace orrery::bench {
namespace {

/// Benchmarks intersection and distance queries between two copies of `shape`, which is built from `input`.
void benchmark_pair_queries(Report& report, const InputMesh& input, const Shape& shape) {
  const auto orrery_intersects = [&](const Transform& pose) { return intersects(shape, {}, shape, pose); };
  const auto orrery_distance = [&](const Transform& pose) { return distance(shape, {}, shape, pose); };
  const std::vector<Transform> poses = generate_half_colliding_poses(input.mesh);
  std::vector<Transform> separated_poses;
  std::ranges::remove_copy_if(poses, std::back_inserter(separated_poses), orrery_intersects);

  TimedFunction fcl_intersection_loop;
  TimedFunction fcl_distance_loop;
  if constexpr (ORRERY_HAVE_FCL) {
    const IntersectionQuery fcl_intersects = make_fcl_intersection_query(input.mesh);
    const DistanceQuery fcl_distance = make_fcl_distance_query(input.mesh);
    // FCL treats a mesh as a surface and computes in floats, so it is compared with a hollow shape, within a
    // tolerance.
    constexpr double tolerance = 1e-5;
    const Shape surface = Shape::mesh({input.mesh.positions, input.mesh.triangles}, Interior::hollow);
    for (const Transform& pose : poses) {
      const double separation = distance(surface, {}, surface, pose).distance;
      report.check_result(
          intersects(surface, {}, surface, pose) == (separation == 0),
          std::format("{}: intersects() contradicts distance() = {}", input.name, separation));
      const double fcl_separation = fcl_intersects(pose) ? 0 : fcl_distance(pose);
      report.check_result(
          std::abs(fcl_separation - separation) < tolerance,
          std::format("{}: distance() is {}, but FCL's is {}", input.name, separation, fcl_separation));
    }
    fcl_intersection_loop = make_query_loop(poses, fcl_intersects);
    fcl_distance_loop = make_query_loop(separated_poses, fcl_distance);
  }

  report.time_and_add_row(
      {.name = "collision/intersect",
       .input = input.name,
       .peer = "FCL OBB",
       .target_ratio = 2,
       .note = std::format("{} of {} collide", poses.size() - separated_poses.size(), poses.size())},
      make_query_loop(poses, orrery_intersects), fcl_intersection_loop, poses.size());
  report.time_and_add_row(
      {.name = "collision/distance", .input = input.name, .peer = "FCL OBBRSS", .target_ratio = 5},
      make_query_loop(separated_poses, orrery_distance), fcl_distance_loop, separated_poses.size());
}

/// Benchmarks building a mesh shape from `input`, and checks the memory use of `shape`, which is such a
/// shape.
void benchmark_bvh_build(Report& report, const InputMesh& input, const Shape& shape) {
  constexpr double max_bytes_per_triangle = 100;
  constexpr std::size_t min_checked_triangle_count = 100;  // Fixed overhead dominates in smaller meshes.
  const std::size_t triangle_count = input.mesh.triangles.size();
  const double bytes_per_triangle = static_cast<double>(shape.memory()) / static_cast<double>(triangle_count);
  report.check_result(
      bytes_per_triangle <= max_bytes_per_triangle || triangle_count < min_checked_triangle_count,
      std::format("{}: the shape must use at most {} bytes per triangle, got {:.1f}", input.name,
                  max_bytes_per_triangle, bytes_per_triangle));

  TimedFunction run_fcl;
  if constexpr (ORRERY_HAVE_FCL) run_fcl = [&] { build_fcl_obb_tree(input.mesh); };
  report.time_and_add_row(
      {.name = "collision/build",
       .input = input.name,
       .peer = "FCL OBB",
       .target_ratio = 5,
       .note = std::format("{} triangles, {:.0f} bytes each", triangle_count, bytes_per_triangle)},
      [&] { do_not_optimize(Shape::mesh({input.mesh.positions, input.mesh.triangles})); }, run_fcl);
}

/// Spheres that fill 15% of a cube's volume, move at constant speed and reflect off its walls. They pass
/// through each other. The motion depends only on the number of spheres.
class MovingSpheres {
 public:
  explicit MovingSpheres(std::size_t sphere_count) : spheres_(sphere_count), velocities_(sphere_count) {
    constexpr double volume_fraction = 0.15;
    constexpr double max_speed = 5;
    test::Random random(7);
    double total_volume = 0;
    for (std::size_t i = 0; i < sphere_count; ++i) {
      const bool is_large = i % 100 == 0;
      spheres_[i].radius =
          static_cast<float>(is_large ? random.log_uniform(1, 4) : random.log_uniform(0.25, 1));
      total_volume += 4 * std::numbers::pi / 3 * std::pow(spheres_[i].radius, 3);
      const double speed = random.uniform(0, max_speed);
      velocities_[i] = speed * random.direction();
    }
    half_extent_ = std::cbrt(total_volume / volume_fraction) / 2;
    for (Sphere& sphere : spheres_) sphere.center = half_extent_ * random.in_cube();
  }

  /// Advances the motion by 1/60 s.
  void advance_frame() {
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
      spheres_[i].center += velocities_[i] / 60.0F;
      for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(spheres_[i].center[axis]) > half_extent_)
          velocities_[i][axis] = std::copysign(velocities_[i][axis], -spheres_[i].center[axis]);
      }
    }
  }

  [[nodiscard]] std::span<const Sphere> spheres() const { return spheres_; }

 private:
  std::vector<Sphere> spheres_;
  std::vector<glm::vec3> velocities_;
  double half_extent_;
};

/// Adds `spheres` to `broad_phase` and returns their handles.
std::vector<BroadPhase::Handle> add_spheres(BroadPhase& broad_phase, std::span<const Sphere> spheres) {
  std::vector<BroadPhase::Handle> handles;
  handles.reserve(spheres.size());
  for (const Sphere& sphere : spheres) handles.push_back(broad_phase.add(sphere));
  return handles;
}

struct BroadPhaseRun {
  double mean_frame_ns = 0;
  std::vector<std::size_t> pair_counts;  ///< The number of overlapping pairs in each frame.
};

/// Times `update` on `frame_count` frames of `sphere_count` moving spheres.
BroadPhaseRun time_broad_phase(const BroadPhaseUpdate& update, std::size_t sphere_count, int frame_count) {
  MovingSpheres motion(sphere_count);
  BroadPhaseRun run;
  double total_ns = 0;
  for (int frame = 0; frame < frame_count; ++frame) {
    motion.advance_frame();
    total_ns += time_once([&] { run.pair_counts.push_back(update(motion.spheres())); });
  }
  run.mean_frame_ns = total_ns / frame_count;
  return run;
}

/// Benchmarks a broad phase in which all `sphere_count` spheres move in every frame. Orrery and FCL run
/// consecutively instead of interleaved, so that neither evicts the other's data from the CPU cache.
void benchmark_dynamic_broad_phase(Report& report, std::size_t sphere_count, int frame_count) {
  BroadPhase broad_phase;
  const std::vector<BroadPhase::Handle> handles =
      add_spheres(broad_phase, MovingSpheres(sphere_count).spheres());
  const auto update_orrery = [&](std::span<const Sphere> spheres) {
    for (std::size_t i = 0; i < sphere_count; ++i) broad_phase.move(handles[i], spheres[i]);
    return broad_phase.pairs().size();
  };
  const BroadPhaseRun orrery_run = time_broad_phase(update_orrery, sphere_count, frame_count);

  ResultRow row{.name = "collision/broad",
                .input = std::format("{} moving spheres", sphere_count),
                .peer = "FCL tree",
                .orrery_ns = orrery_run.mean_frame_ns,
                .target_ratio = 3,
                .note = std::format("{} pairs", orrery_run.pair_counts.back())};
  if constexpr (ORRERY_HAVE_FCL) {
    const BroadPhaseRun fcl_run = time_broad_phase(
        make_fcl_broad_phase(MovingSpheres(sphere_count).spheres()), sphere_count, frame_count);
    row.peer_ns = fcl_run.mean_frame_ns;
    report.check_result(orrery_run.pair_counts == fcl_run.pair_counts,
                        row.input + ": the pair counts differ from FCL's");
  }
  report.add_row(row);
}

/// Benchmarks a broad-phase frame in which 1,000 spheres oscillate among a million static ones.
void benchmark_mostly_static_broad_phase(Report& report) {
  constexpr std::size_t moving_count = 1000;
  constexpr std::size_t static_count = 1'000'000;
  const MovingSpheres initial_state(moving_count + static_count);
  const std::span<const Sphere> spheres = initial_state.spheres();
  BroadPhase broad_phase;
  const std::vector<BroadPhase::Handle> handles = add_spheres(broad_phase, spheres);
  float phase_angle = 0;
  const auto run_frame = [&] {
    phase_angle += 0.05F;
    for (std::size_t i = 0; i < moving_count; ++i)
      broad_phase.move(handles[i], {spheres[i].center + std::sin(phase_angle), spheres[i].radius});
    do_not_optimize(broad_phase.pairs());
  };
  run_frame();  // The first frame builds the BVH, and is not timed.
  report.time_and_add_row({.name = "collision/still", .input = "1,000 moving, 1,000,000 still"}, run_frame,
                          {});
}

}  // namespace

void run_collision_suite(Report& report, std::span<const std::string> model_paths) {
  for (const InputMesh& input : load_normalized_meshes(model_paths)) {
    const Shape shape = Shape::mesh({input.mesh.positions, input.mesh.triangles});
    benchmark_pair_queries(report, input, shape);
    benchmark_bvh_build(report, input, shape);
  }
  run_cast_benchmarks(report, model_paths);
  benchmark_dynamic_broad_phase(report, /*sphere_count=*/10'000, /*frame_count=*/600);
  benchmark_dynamic_broad_phase(report, /*sphere_count=*/100'000, /*frame_count=*/120);
  benchmark_mostly_static_broad_phase(report);
}

}  // namespace orrery::bench
