// The physics suite: its selection of rows, and its comparison with Box3D.
#include "physics.hpp"

#include "physics_quality.hpp"
#include "physics_simulation.hpp"
#include "physics_workloads.hpp"

#include <algorithm>
#include <array>
#include <format>

namespace orrery::bench {
namespace {

/// The quality of one engine's simulation over a whole run. Lengths are in metres.
struct RunQuality {
  /// The penetration of each dynamic body at each sampled step, in ascending order.
  std::vector<double> penetrations;
  double max_joint_separation = 0;
  /// The number of bodies that are lost after the last step.
  int lost_body_count = 0;

  [[nodiscard]] double get_penetration_percentile(std::size_t percent) const {
    return penetrations[(penetrations.size() - 1) * percent / 100];
  }

  [[nodiscard]] std::string to_string() const {
    std::string text =
        std::format("penetration p99 {:.2f} mm, max {:.1f} mm", 1000 * get_penetration_percentile(99),
                    1000 * get_penetration_percentile(100));
    if (max_joint_separation > 0) text += std::format(", joints {:.2f} mm", 1000 * max_joint_separation);
    return text + std::format(", {} lost", lost_body_count);
  }

  /// Measures `backend` after `completed_step_count` of `step_count` steps: joints after every step,
  /// penetration after 10 evenly spaced steps, and lost bodies after the last.
  void record_step(const QualityMeter& meter, const PhysicsBackend& backend, int completed_step_count,
                   int step_count) {
    constexpr int sample_count = 10;
    max_joint_separation = std::max(max_joint_separation, meter.measure_joint_separation(backend));
    if (completed_step_count * sample_count % step_count < sample_count)
      penetrations.append_range(meter.measure_penetrations(backend));
    if (completed_step_count == step_count) {
      std::ranges::sort(penetrations);
      lost_body_count = meter.count_lost_bodies(backend);
    }
  }
};

/// Fails the run if Orrery lost a body or, if Box3D ran, has more penetration or joint separation than Box3D.
void check_quality_gates(Report& report, const ResultRow& row, const RunQuality& quality,
                         const RunQuality& box3d_quality) {
  const std::string label = std::format("{} ({})", row.name, row.input);
  report.check_result(quality.lost_body_count == 0,
                      std::format("{}: {} bodies are lost", label, quality.lost_body_count));
  if (row.peer_ns == 0) return;
  const auto check_length = [&](std::string_view quantity, double length, double box3d_length) {
    // About the spacing of floats at 1 km from the origin, which is the extent of the largest scene.
    constexpr double rounding_floor = 1e-4;
    report.check_result(length <= std::max(box3d_length, rounding_floor),
                        std::format("{}: {} must be at most Box3D's {:.2f} mm, got {:.2f} mm", label,
                                    quantity, 1000 * box3d_length, 1000 * length));
  };
  check_length("the 99th percentile of penetration", quality.get_penetration_percentile(99),
               box3d_quality.get_penetration_percentile(99));
  check_length("the joint separation", quality.max_joint_separation, box3d_quality.max_joint_separation);
}

PhysicsWorkload make_workload(const PhysicsBenchmark& benchmark, const PhysicsSuiteOptions& options) {
  return benchmark.make_workload(options.size.value_or(benchmark.default_size),
                                 options.seed.value_or(benchmark.default_seed));
}

std::string format_thread_count(int thread_count) {
  return std::format("{} thread{}", thread_count, thread_count == 1 ? "" : "s");
}

/// Runs `benchmark` in Orrery and Box3D on `thread_count` threads, checks the gates, and adds and returns its
/// row.
ResultRow compare_with_box3d(Report& report, const PhysicsBenchmark& benchmark,
                             const PhysicsSuiteOptions& options, int thread_count) {
  const PhysicsWorkload workload = make_workload(benchmark, options);
  const test::PhysicsScene& scene = workload.scene;
  OrreryWorld orrery(scene, get_world_settings(benchmark, thread_count));
  std::vector backends{orrery.make_backend(), PhysicsBackend()};
  if constexpr (ORRERY_HAVE_BOX3D) {
    if (!options.skip_peer) backends[1] = make_box3d_backend(scene, benchmark.allow_sleep, thread_count);
  }

  const QualityMeter meter(scene);
  std::array<RunQuality, 2> qualities;
  time_steps(backends, benchmark.settling_step_count);
  const std::vector<double> times_ns =
      time_steps(backends, benchmark.step_count, [&](std::size_t i, int step_count) {
        if (!options.skip_gates)
          qualities[i].record_step(meter, backends[i], step_count, benchmark.step_count);
        workload.launch_bodies(backends[i], step_count);
      });

  const auto body_count = std::ranges::count(scene.bodies, BodyType::dynamic, &test::SceneBody::type);
  ResultRow row{.name = std::format("physics/{}", benchmark.name),
                .input = std::format("{} bodies, {}", body_count, format_thread_count(thread_count)),
                .peer = "Box3D",
                .orrery_ns = times_ns[0],
                .peer_ns = times_ns[1],
                .target_ratio = benchmark.target_ratio};
  if (!options.skip_gates) {
    check_quality_gates(report, row, qualities[0], qualities[1]);
    row.note = qualities[0].to_string() + (backends[1].step ? "; Box3D: " + qualities[1].to_string() : "");
  }
  report.add_row(row);
  return row;
}

/// Adds the row whose times and ratio are the geometric means of those of `rows`. It has a target only if
/// `rows` includes every scene.
void add_geometric_mean_row(Report& report, std::span<const ResultRow> rows, int thread_count) {
  ResultRow mean{.name = "physics/geometric-mean",
                 .input = std::format("{} scenes, {}", rows.size(), format_thread_count(thread_count)),
                 .peer = "Box3D",
                 .orrery_ns = 1,
                 .peer_ns = 1,
                 .target_ratio = rows.size() == get_physics_benchmarks().size() ? 2.0 : 0.0};
  const double exponent = 1 / static_cast<double>(rows.size());
  for (const ResultRow& row : rows) {
    mean.orrery_ns *= std::pow(row.orrery_ns, exponent);
    mean.peer_ns *= std::pow(row.peer_ns, exponent);
  }
  report.add_row(mean);
}

/// The benchmarks that do not involve Box3D, by the name that selects each.
constexpr auto other_physics_benchmarks = std::to_array<std::pair<std::string_view, void (*)(Report&)>>({
    {"jolt", compare_with_jolt},
    {"threads", benchmark_thread_scaling},
    {"growth", benchmark_body_count_scaling},
    {"asleep", benchmark_sleeping_bodies},
    {"calls", benchmark_world_calls},
    {"characters", benchmark_characters},
});

}  // namespace

std::vector<std::string> get_physics_scene_names() {
  std::vector<std::string> names;
  for (const PhysicsBenchmark& benchmark : get_physics_benchmarks()) names.emplace_back(benchmark.name);
  names.emplace_back(concave_benchmark.name);
  for (const auto& [name, run_benchmark] : other_physics_benchmarks) names.emplace_back(name);
  return names;
}

void run_physics_suite(Report& report, const PhysicsSuiteOptions& options) {
  const auto is_selected = [&](std::string_view name) {
    return options.scene_names.empty() || std::ranges::contains(options.scene_names, name);
  };
  if (options.reports_stages) {
    for (const PhysicsBenchmark& benchmark : get_physics_benchmarks()) {
      if (is_selected(benchmark.name)) benchmark_stages(report, benchmark, make_workload(benchmark, options));
    }
    return;
  }
  for (const int thread_count : options.thread_counts) {
    std::vector<ResultRow> rows;
    for (const PhysicsBenchmark& benchmark : get_physics_benchmarks()) {
      if (is_selected(benchmark.name))
        rows.push_back(compare_with_box3d(report, benchmark, options, thread_count));
    }
    if (rows.size() > 1) add_geometric_mean_row(report, rows, thread_count);
    if (is_selected(concave_benchmark.name))
      compare_with_box3d(report, concave_benchmark, options, thread_count);
  }
  for (const auto& [name, run_benchmark] : other_physics_benchmarks) {
    if (is_selected(name)) run_benchmark(report);
  }
}

}  // namespace orrery::bench
