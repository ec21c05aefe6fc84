// The convex decomposition rows of the cover suite. Times are CPU time on one thread.
#include <orrery/assets/generate.hpp>

#include "cover_quality.hpp"
#include "inputs.hpp"
#include "peers/cover_peers.hpp"
#include "suites.hpp"
#include "support/data.hpp"

#include <malloc.h>
#include <tbb/global_control.h>

#include <array>
#include <format>
#include <fstream>

namespace orrery::bench {
namespace {

/// The closed meshes and the furniture, relative to ORRERY_DATA.
constexpr std::array decomposition_model_paths{"meshes/spot_low_resolution.obj",
                                               "meshes/koala_low_resolution.obj",
                                               "meshes/wingnut.obj",
                                               "meshes/angle_block.STL",
                                               "meshes/featuretype.STL",
                                               "meshes/ballA.off",
                                               "meshes/sword-quad-dominant.obj",
                                               "meshes/scorpion.obj",
                                               "kits/kaykit/chair.gltf.glb",
                                               "kits/kaykit/table_medium.gltf.glb",
                                               "kits/kaykit/barrel_large.gltf.glb",
                                               "kits/kaykit/box_large.gltf.glb"};

struct DecompositionRun {
  std::vector<ConvexHull> hulls;
  double cpu_ns = 0;
  /// The sampled overshoot, relative to the diagonal of the mesh's bounding box.
  double overshoot_percent = 0;
};

/// Times `decompose`, which returns hulls for `mesh`, and samples their overshoot.
DecompositionRun measure_decomposition(const Mesh& mesh,
                                       const std::function<std::vector<ConvexHull>()>& decompose) {
  DecompositionRun run;
  run.cpu_ns = time_once([&] { run.hulls = decompose(); }, Clock::cpu);
  run.overshoot_percent = 100 * sample_hull_overshoot(mesh, run.hulls) / compute_bounding_box_diagonal(mesh);
  return run;
}

/// Measures `decompose_convex` on `input` with `goal`, and checks the guarantees of its result.
DecompositionRun run_decompose_convex(Report& report, const InputMesh& input, const CoverGoal& goal) {
  // The accuracy of the sampler's distance queries, in percent of the diagonal.
  constexpr double tolerance_percent = 1e-4;
  const Mesh& mesh = input.mesh;
  double overshoot_bound = 0;
  const DecompositionRun run = measure_decomposition(mesh, [&] {
    Decomposition result = decompose_convex({mesh.positions, mesh.triangles}, goal);
    overshoot_bound = result.overshoot;
    return std::move(result.hulls);
  });

  const double percent_per_unit = 100 / compute_bounding_box_diagonal(mesh);
  const double gap_percent = percent_per_unit * sample_hull_gap(mesh, run.hulls);
  report.check_result(gap_percent <= tolerance_percent,
                      std::format("{}: a point is {}% outside the hulls", input.name, gap_percent));
  report.check_result(run.overshoot_percent <= percent_per_unit * overshoot_bound + tolerance_percent,
                      std::format("{}: the sampled overshoot of {}% exceeds its upper bound of {}%",
                                  input.name, run.overshoot_percent, percent_per_unit * overshoot_bound));
  report.check_result(goal.count == 0 || run.hulls.size() <= goal.count,
                      std::format("{}: got {} hulls, above {}", input.name, run.hulls.size(), goal.count));
  for (const ConvexHull& hull : run.hulls) {
    report.check_result(hull.vertices.size() <= DecompositionOptions().max_vertex_count,
                        std::format("{}: a hull has {} vertices", input.name, hull.vertices.size()));
  }
  return run;
}

std::string describe_run(const DecompositionRun& run) {
  return std::format("{} hulls, overshoot {:.2f}%", run.hulls.size(), run.overshoot_percent);
}

/// Compares the overshoot and the time with CoACD's, at its hull count. Without CoACD, uses the default goal.
void compare_with_coacd(Report& report, const InputMesh& input) {
  DecompositionRun peer_run;
  if constexpr (ORRERY_HAVE_COACD)
    peer_run = measure_decomposition(input.mesh, [&] { return decompose_with_coacd(input.mesh); });
  const DecompositionRun run = run_decompose_convex(report, input, {.count = peer_run.hulls.size()});
  std::string note = describe_run(run);
  if (!peer_run.hulls.empty()) {
    note = report.record_target(run.overshoot_percent <= peer_run.overshoot_percent,
                                std::format("{}; the peer has {}", note, describe_run(peer_run)));
  }
  report.add_row({.name = "cover/decompose",
                  .input = input.name,
                  .peer = "CoACD",
                  .orrery_ns = run.cpu_ns,
                  .peer_ns = peer_run.cpu_ns,
                  .target_ratio = 20,
                  .note = note});
}

/// Returns the peak resident memory of the process in MB, and resets it to the current value.
double take_peak_memory_mb() {
  double kilobytes = NAN;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  ::malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  return kilobytes * 1024 / 1e6;
}

/// Benchmarks the default goal on one knot, tessellated with 10,000 and with 100,000 triangles. The memory is
/// the whole process's, and includes the sampler's.
void benchmark_decomposition_growth(Report& report) {
  constexpr double max_time_ratio = 10;
  constexpr double max_memory_mb = 500;
  const InputMesh small_knot{"knot, 10,000 triangles", make_knot(250, 20)};
  const DecompositionRun small_run = run_decompose_convex(report, small_knot, {});
  report.add_row({.name = "cover/decompose-growth",
                  .input = small_knot.name,
                  .orrery_ns = small_run.cpu_ns,
                  .note = describe_run(small_run)});

  const InputMesh large_knot{"knot, 100,000 triangles", make_knot(1000, 50)};
  take_peak_memory_mb();
  const DecompositionRun large_run = run_decompose_convex(report, large_knot, {});
  const double memory_mb = take_peak_memory_mb();
  const double time_ratio = large_run.cpu_ns / small_run.cpu_ns;
  const std::string note =
      std::format("{}; {:.1f} times the time, in {:.0f} MB; target {} times, in {} MB",
                  describe_run(large_run), time_ratio, memory_mb, max_time_ratio, max_memory_mb);
  report.add_row(
      {.name = "cover/decompose-growth",
       .input = large_knot.name,
       .orrery_ns = large_run.cpu_ns,
       .note = report.record_target(time_ratio <= max_time_ratio && memory_mb <= max_memory_mb, note)});
}

}  // namespace

void run_decomposition_benchmarks(Report& report, std::span<const std::string> model_paths) {
  // Idle workers spin, which would add to the CPU time.
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  for (const std::string& path : model_paths)
    compare_with_coacd(report, load_input_mesh(path, /*weld=*/true));
  if (!model_paths.empty()) return;
  benchmark_decomposition_growth(report);
  if (test::get_data_directory().empty()) return;
  for (const char* path : decomposition_model_paths)
    compare_with_coacd(report, load_input_mesh(test::get_data_directory() / path, /*weld=*/true));
}

}  // namespace orrery::bench
