// The physics rows whose peer is Jolt.
#include "physics.hpp"
#include "physics_quality.hpp"
#include "physics_simulation.hpp"
#include "support/physics_scenes.hpp"

#include <algorithm>
#include <format>

namespace orrery::bench {
namespace {

/// Metrics of the dynamic bodies in a scene's final state, in metres and seconds.
struct RestingQuality {
  /// Lower when the bodies of a pile interpenetrate.
  double mean_height = 0;
  double mean_speed = 0;
  /// The largest displacement of a body from its initial position.
  double max_drift = 0;
  double max_penetration = 0;
  int lost_body_count = 0;

  [[nodiscard]] std::string to_string(bool include_drift) const {
    return std::format("height {:.3f} m, {:.4f} m/s, penetration {:.1f} mm", mean_height, mean_speed,
                       1000 * max_penetration) +
           (include_drift ? std::format(", drift {:.1f} mm", 1000 * max_drift) : "");
  }
};

/// Measures the current state of `scene` in `backend`.
RestingQuality measure_resting_quality(const test::PhysicsScene& scene, const PhysicsBackend& backend) {
  const QualityMeter meter(scene);
  const std::vector<double> penetrations = meter.measure_penetrations(backend);
  const auto body_count = static_cast<double>(penetrations.size());
  RestingQuality quality{.max_penetration = std::ranges::max(penetrations),
                         .lost_body_count = meter.count_lost_bodies(backend)};
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    if (scene.bodies[i].type != BodyType::dynamic) continue;
    const auto [pose, speed] = backend.get_body_state(i);
    quality.mean_height += pose.position.y / body_count;
    quality.mean_speed += speed / body_count;
    quality.max_drift = std::max(quality.max_drift, glm::distance(pose.position, scene.bodies[i].position));
  }
  return quality;
}

struct JoltBenchmark {
  std::string name;
  test::PhysicsScene scene;
  double target_ratio;
  /// Whether the bodies must stay at their initial positions.
  bool check_drift = false;
  /// Whether the pile must be at least as high as Jolt's.
  bool check_height = false;
};

void run_jolt_benchmark(Report& report, const JoltBenchmark& benchmark) {
  const test::PhysicsScene& scene = benchmark.scene;
  OrreryWorld orrery(scene, {.sleep_speed = 0, .threads = 1});
  PhysicsBackend jolt;
  if constexpr (ORRERY_HAVE_JOLT) jolt = make_jolt_backend(scene);
  const std::vector<double> times_ns = time_steps({orrery.make_backend(), jolt}, 600);
  const RestingQuality quality = measure_resting_quality(scene, orrery.make_backend());
  const RestingQuality jolt_quality = jolt.step ? measure_resting_quality(scene, jolt) : RestingQuality();

  const std::string row_name = "physics/" + benchmark.name;
  const auto check_limit = [&](std::string_view quantity, double value, double limit) {
    report.check_result(value <= limit,
                        std::format("{}: {} must be at most {}, got {}", row_name, quantity, limit, value));
  };
  check_limit("the number of lost bodies", quality.lost_body_count, 0);
  check_limit("the final mean speed in m/s", quality.mean_speed, 0.005);
  check_limit("the final penetration in m", quality.max_penetration, 0.02);
  if (benchmark.check_drift) check_limit("the drift in m", quality.max_drift, 0.01);
  report.check_result(!benchmark.check_height || quality.mean_height >= jolt_quality.mean_height,
                      std::format("{}: the mean height must be at least Jolt's {} m, got {}", row_name,
                                  jolt_quality.mean_height, quality.mean_height));

  std::string note = quality.to_string(benchmark.check_drift);
  if (jolt.step) note += "; Jolt, deterministic build: " + jolt_quality.to_string(benchmark.check_drift);
  report.add_row({.name = row_name,
                  .input = std::format("{} bodies", std::ranges::count(scene.bodies, BodyType::dynamic,
                                                                       &test::SceneBody::type)),
                  .peer = "Jolt",
                  .orrery_ns = times_ns[0],
                  .peer_ns = times_ns[1],
                  .target_ratio = benchmark.target_ratio,
                  .note = note});
}

}  // namespace

void compare_with_jolt(Report& report) {
  run_jolt_benchmark(
      report,
      {.name = "spheres", .scene = test::make_spheres_scene(), .target_ratio = 5, .check_height = true});
  run_jolt_benchmark(
      report,
      {.name = "pyramid", .scene = test::make_pyramid_scene(), .target_ratio = 5.4, .check_drift = true});
  run_jolt_benchmark(report, {.name = "hulls", .scene = test::make_hulls_scene(), .target_ratio = 3});
}

}  // namespace orrery::bench
