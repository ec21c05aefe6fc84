// The frustum culling benchmarks of the render suite. Times are per sphere.
#include <orrery/bounds.hpp>
#include <orrery/scene/cameras.hpp>

#include "peers/render_peers.hpp"
#include "render_scene.hpp"
#include "suites.hpp"

#include <algorithm>
#include <format>

namespace orrery::bench {
namespace {

/// Returns the number of `spheres` that `visible_indices` misclassifies. A sphere that intersects `frustum`
/// must be listed exactly once. Culling is conservative, so a sphere just outside `frustum` may be listed
/// too.
std::size_t count_cull_errors(const Frustum& frustum, std::span<const Sphere> spheres,
                              std::span<const std::uint32_t> visible_indices) {
  constexpr float margin = 1e-3F;
  std::vector<std::uint8_t> occurrence_counts(spheres.size());
  for (const std::uint32_t index : visible_indices) ++occurrence_counts[index];
  std::size_t error_count = 0;
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    const Sphere expanded_sphere{spheres[i].center, spheres[i].radius + margin};
    const bool is_correct = intersects(frustum, spheres[i])
                                ? occurrence_counts[i] == 1
                                : occurrence_counts[i] == 0 || intersects(frustum, expanded_sphere);
    if (!is_correct) ++error_count;
  }
  return error_count;
}

}  // namespace

void run_cull_benchmarks(Report& report) {
  const RenderScene scene = make_render_scene(1'000'000);
  const Frustum frustum = make_frustum(view_projection(scene.camera, scene.aspect_ratio()), {});

  // The same spheres in three representations: a structure of arrays, an array of structures and a Culler.
  std::vector<float> center_x;
  std::vector<float> center_y;
  std::vector<float> center_z;
  std::vector<float> radii;
  std::vector<Sphere> spheres;
  Culler culler;
  for (const RenderScene::Instance& instance : scene.instances) {
    center_x.push_back(instance.position.x);
    center_y.push_back(instance.position.y);
    center_z.push_back(instance.position.z);
    radii.push_back(instance.radius);
    culler.set(static_cast<std::uint32_t>(spheres.size()), {instance.position, instance.radius});
    spheres.push_back({instance.position, instance.radius});
  }
  const SphereArrays sphere_arrays{center_x, center_y, center_z, radii};
  const double partition_ms = time_once([&] { culler.settle(); }) / 1e6;

  std::vector<std::uint32_t> output(spheres.size());
  std::vector<std::uint32_t> baseline_output(spheres.size() + 1);
  std::vector<std::uint8_t> baseline_flags(spheres.size());
  const TimedFunction run_baseline = [&] {
    do_not_optimize(cull_baseline(frustum, sphere_arrays, baseline_flags.data(), baseline_output.data()));
  };

  // `run_cull` returns the indices of the visible spheres.
  const auto benchmark_cull = [&](const char* row_name, double target_ratio, const auto& run_cull,
                                  const std::string& note_suffix = "") {
    const std::span<const std::uint32_t> visible_indices = run_cull();
    const std::size_t error_count = count_cull_errors(frustum, spheres, visible_indices);
    report.check_result(error_count == 0,
                        std::format("{}: {} spheres are misclassified", row_name, error_count));
    report.time_and_add_row(
        {.name = row_name,
         .input = "a million spheres",
         .peer = "baseline loop",
         .target_ratio = target_ratio,
         .note = std::format("{} visible{}", visible_indices.size(), note_suffix)},
        [&] { do_not_optimize(run_cull()); }, run_baseline, spheres.size());
  };
  benchmark_cull("render/cull", /*target_ratio=*/2.5, [&] { return cull(frustum, sphere_arrays, output); });
  benchmark_cull("render/cull-structs", /*target_ratio=*/0, [&] { return cull(frustum, spheres, output); });
  benchmark_cull(
      "render/cull-static", /*target_ratio=*/10, [&] { return culler.cull(frustum, output); },
      std::format("; partitioned in {:.0f} ms", partition_ms));
}

}  // namespace orrery::bench
