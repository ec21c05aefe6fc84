// The cover suite. Times are wall time on all cores, except that cover/collide runs on one thread and
// spheretree's are CPU time.
#include <orrery/proxies.hpp>

#include "cover_quality.hpp"
#include "inputs.hpp"
#include "peers/collision_peers.hpp"
#include "suites.hpp"
#include "support/data.hpp"
#include "support/dense_check.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <format>
#include <print>
#include <ranges>

namespace orrery::bench {
namespace {

/// The sphere counts at which each mesh is covered.
constexpr std::array<std::size_t, 3> cover_sphere_counts{8, 32, 64};

/// A recorded run of spheretree's medial-axis method, with the radii enlarged until they cover the mesh.
/// spheretree is not packaged, so the suite cannot run it.
struct SpheretreeResult {
  double overshoot_percent;  ///< Relative to the diagonal of the mesh's bounding box.
  double cpu_seconds;
};

struct SpheretreeRecord {
  const char* mesh_path;                    ///< Relative to ORRERY_DATA.
  std::array<SpheretreeResult, 3> results;  ///< One for each of `cover_sphere_counts`.
};

constexpr std::array<SpheretreeRecord, 4> spheretree_records{{
    {"meshes/spot_low_resolution.obj", {{{10.05, 23}, {2.46, 19}, {2.39, 29}}}},
    {"meshes/koala_low_resolution.obj", {{{8.90, 62}, {3.61, 53}, {3.28, 81}}}},
    {"meshes/wingnut.obj", {{{11.00, 40}, {4.90, 50}, {3.24, 80}}}},
    {"robots/curobo/franka_description/meshes/collision/link3.obj", {{{6.33, 8}, {3.26, 11}, {2.07, 20}}}},
}};

/// Benchmarks covering `input` with `sphere_count` spheres. Returns Orrery's overshoot divided by that of
/// `spheretree`, or 0 if `spheretree` is null.
double benchmark_mesh_cover(Report& report, const InputMesh& input, std::size_t sphere_count,
                            const SpheretreeResult* spheretree) {
  const Mesh& mesh = input.mesh;
  Cover result;
  const double time_ns =
      time_once([&] { result = cover({mesh.positions, mesh.triangles}, {.count = sphere_count}); });
  const double max_gap = test::sample_max_gap(test::extract_triangles(mesh), result.spheres);
  report.check_result(max_gap == 0,
                      std::format("{}: a surface point is {} outside the cover", input.name, max_gap));

  const double overshoot_percent = 100 * result.overshoot / compute_bounding_box_diagonal(mesh);
  ResultRow row{.name = std::format("cover/{}", sphere_count),
                .input = input.name,
                .orrery_ns = time_ns,
                .note = std::format("overshoot {:.2f}%", overshoot_percent)};
  double overshoot_ratio = 0;
  if (spheretree != nullptr) {
    overshoot_ratio = overshoot_percent / spheretree->overshoot_percent;
    row.peer = "spheretree";
    row.peer_ns = 1e9 * spheretree->cpu_seconds;
    row.note += std::format(", {:.2f} of the peer's (recorded)", overshoot_ratio);
  }
  constexpr double target_triangles_per_second = 50'000;
  const double max_seconds =
      std::max(1.0, static_cast<double>(mesh.triangles.size()) / target_triangles_per_second);
  row.note = report.record_target(overshoot_ratio <= 1 && time_ns < 1e9 * max_seconds, row.note);
  report.add_row(row);
  return overshoot_ratio;
}

/// Benchmarks every case in `spheretree_records`, and reports the geometric mean of the overshoot ratios.
void compare_with_spheretree(Report& report) {
  double log_ratio_sum = 0;
  const double total_ns = time_once([&] {
    for (const SpheretreeRecord& record : spheretree_records) {
      const InputMesh input = load_input_mesh(test::get_data_directory() / record.mesh_path, /*weld=*/true);
      for (const auto& [sphere_count, spheretree] : std::views::zip(cover_sphere_counts, record.results))
        log_ratio_sum += std::log(benchmark_mesh_cover(report, input, sphere_count, &spheretree));
    }
  });
  constexpr double max_mean_ratio = 0.8;
  constexpr std::size_t case_count = cover_sphere_counts.size() * spheretree_records.size();
  const double mean_ratio = std::exp(log_ratio_sum / case_count);
  const std::string note =
      std::format("geometric mean {:.3f} of the peer's; target {}", mean_ratio, max_mean_ratio);
  report.add_row({.name = "cover/tightness",
                  .input = "mean of 12 covers",
                  .orrery_ns = total_ns,
                  .note = report.record_target(mean_ratio <= max_mean_ratio, note)});
}

/// Benchmarks reading the Franka Panda's URDF and covering its links.
void benchmark_robot_cover(Report& report) {
  const auto urdf_path = test::get_data_directory() / "robots/curobo/franka_description/franka_panda.urdf";
  SphereModel result;
  const double time_ns = time_once([&] {
    result = cover(read_robot(urdf_path), {.count = 60}, {.objective = CoverObjective::overshoot});
  });
  const double max_gap = check_cover(read_robot(urdf_path), result).total.worst_gap;
  report.check_result(max_gap == 0, std::format("Panda: a surface point is {} m outside the cover", max_gap));

  constexpr double max_overshoot_mm = 24;
  constexpr double max_seconds = 3;
  const double overshoot_mm = 1000 * result.overshoot.value_or(INFINITY);
  const std::string note =
      std::format("overshoot {:.1f} mm; target {} mm in {} s", overshoot_mm, max_overshoot_mm, max_seconds);
  report.add_row(
      {.name = "cover/robot",
       .input = "Panda, 60 spheres",
       .orrery_ns = time_ns,
       .note = report.record_target(overshoot_mm <= max_overshoot_mm && time_ns < 1e9 * max_seconds, note)});
}

/// Benchmarks intersection tests between two 32-sphere covers of `input`, against FCL's on the triangles.
void benchmark_cover_collisions(Report& report, const InputMesh& input) {
  const Shape spheres =
      Shape::spheres(cover({input.mesh.positions, input.mesh.triangles}, {.count = 32}).spheres);
  const std::vector<Transform> poses = generate_half_colliding_poses(input.mesh);
  const auto covers_intersect = [&](const Transform& pose) { return intersects(spheres, {}, spheres, pose); };
  TimedFunction run_fcl;
  if constexpr (ORRERY_HAVE_FCL) {
    const IntersectionQuery meshes_intersect = make_fcl_intersection_query(input.mesh);
    for (const Transform& pose : poses) {
      report.check_result(covers_intersect(pose) || !meshes_intersect(pose),
                          input.name + ": the meshes intersect, but their covers do not");
    }
    run_fcl = make_query_loop(poses, meshes_intersect);
  }
  const auto colliding_count = std::ranges::count_if(poses, covers_intersect);
  report.time_and_add_row({.name = "cover/collide",
                           .input = input.name,
                           .peer = "FCL OBB",
                           .target_ratio = 50,
                           .note = std::format("{} of {} collide", colliding_count, poses.size())},
                          make_query_loop(poses, covers_intersect), run_fcl, poses.size());
}

void print_peak_memory() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  std::println(stderr, "peak memory so far: {} MB", usage.ru_maxrss / 1000);
}

}  // namespace

void run_cover_suite(Report& report, std::span<const std::string> model_paths) {
  if (model_paths.empty() && !test::get_data_directory().empty()) {
    compare_with_spheretree(report);
    benchmark_robot_cover(report);
    run_false_positive_benchmarks(report);
  }
  const std::vector<InputMesh> inputs = load_normalized_meshes(model_paths);
  // Of the two default meshes, only the large one is timed here. The small one is among spheretree's records.
  for (const InputMesh& input : model_paths.empty() ? std::span(inputs).last(1) : inputs) {
    for (const std::size_t sphere_count : cover_sphere_counts)
      benchmark_mesh_cover(report, input, sphere_count, nullptr);
  }
  print_peak_memory();
  for (const InputMesh& input : inputs) benchmark_cover_collisions(report, input);
  run_decomposition_benchmarks(report, model_paths);
}

}  // namespace orrery::bench
