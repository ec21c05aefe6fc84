// The render suite. Times are per frame: CPU time over all threads in rows that have a peer, and wall time in
// the others.
#include "render_measurement.hpp"
#include "suites.hpp"
#include "support/random.hpp"
#include "support/virtual_display.hpp"

#include <tbb/global_control.h>

#include <format>
#include <fstream>

namespace orrery::bench {
namespace {

/// Measures `source` on one thread in Orrery and OGRE, which draws no shadows. `detail_error` is Orrery's LOD
/// threshold; 0 disables LOD. OGRE is skipped unless `has_display`.
RenderMeasurement measure_against_ogre(const RenderScene& source, DriverMode driver_mode, float detail_error,
                                       bool has_display) {
  return measure_in_child_process(driver_mode, [&](RenderMeasurement& measurement) {
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    RenderBackend ogre;
    if constexpr (ORRERY_HAVE_OGRE) ogre = has_display ? make_ogre_backend(source) : RenderBackend();
    OrreryRenderer orrery;
    orrery.renderer.settings = {.samples = 1, .detail_error = detail_error, .image_based_lighting = false};
    orrery.load_scene(source);
    const int frames_per_sample = driver_mode == DriverMode::rasterize
                                      ? 6
                                      : std::max(4'000'000 / static_cast<int>(source.instances.size()), 8);
    const auto draw_frame = [&](int frame_index) { return orrery.draw_frame(source, frame_index); };
    compare_with_glx_backend(orrery, draw_frame, ogre, frames_per_sample, measurement);
  });
}

/// Measures a floor under an 8x8 grid of point lights, against a shader that loops over every light.
void measure_point_lights(RenderMeasurement& measurement) {
  constexpr float floor_half_extent = 30;
  constexpr int lights_per_row = 8;
  constexpr glm::ivec2 viewport_size(1280, 720);
  const Camera camera = look_at({0, 14, 9}, {0, 0, 0});
  OrreryRenderer orrery;
  orrery.renderer.settings = {.samples = 1, .image_based_lighting = false};
  orrery.scene.sky = Sky{.background = glm::vec3(0)}.dimmed(0.1F);
  const Mesh floor{{{-1, 0, -1}, {-1, 0, 1}, {1, 0, -1}, {1, 0, 1}}, {{0, 1, 2}, {2, 1, 3}}};
  orrery.scene.add(Geometry(floor), {}, {.scale = glm::dvec3(floor_half_extent)});
  test::Random random(3);
  for (int row = 0; row < lights_per_row; ++row) {
    for (int column = 0; column < lights_per_row; ++column) {
      const glm::dvec3 position = glm::dvec3(3 * column - 10.5, 0.7, 2 * row - 9) + 0.2 * random.in_cube();
      orrery.scene.add(Light{.type = Light::Type::point,
                             .position = position,
                             .color = 0.6 + 0.4 * random.in_cube(),
                             .intensity = 2,
                             .range = 2.2F});
    }
  }

  const auto draw_frames = [&](int frame_count) {
    for (int i = 0; i < frame_count; ++i) {
      measurement.stats = orrery.renderer.draw(orrery.scene, camera, viewport_size);
      Renderer::wait();
    }
  };
  const auto read_image = [&] { return orrery.renderer.read(); };
  const RenderBackend baseline = make_light_loop_backend(floor_half_extent, Material(), orrery.scene.lights(),
                                                         orrery.scene.sky, camera, viewport_size);
  compare_backends({draw_frames, read_image}, baseline, /*frames_per_sample=*/2, measurement);
}

/// Sets the process's peak resident set size to its current size. See /proc/pid/clear_refs in proc(5).
void reset_peak_resident_bytes() { std::ofstream("/proc/self/clear_refs") << 5; }

double read_peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string token;
  while (status >> token) {
    if (token == "VmHWM:") break;
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// Draws `source` with `orrery` for about `seconds`, and records the median frame time in `measurement`.
void time_frames(OrreryRenderer& orrery, const RenderScene& source, double seconds,
                 RenderMeasurement& measurement) {
  int frame_index = 0;
  const auto draw_next_frame = [&] { measurement.stats = orrery.draw_frame(source, ++frame_index); };
  // The first frames upload the scene, and find which objects move.
  for (int i = 0; i < 2; ++i) draw_next_frame();
  measurement.orrery_ns = time_interleaved({draw_next_frame}, seconds)[0];
}

/// Measures the frame time and the memory per object in a scene of a million objects.
RenderMeasurement measure_million_objects(DriverMode driver_mode, bool has_shadows) {
  return measure_in_child_process(driver_mode, [&](RenderMeasurement& measurement) {
    RenderScene source = make_render_scene(1'000'000);
    source.directional_light.shadows = has_shadows;
    OrreryRenderer orrery;
    // The handle array and the allocations of an empty frame are excluded from the memory per object.
    orrery.objects.reserve(source.instances.size());
    orrery.renderer.draw(orrery.scene, source.camera, source.viewport_size);
    reset_peak_resident_bytes();
    const double initial_bytes = read_peak_resident_bytes();
    orrery.load_scene(source);
    time_frames(orrery, source, /*seconds=*/0.5, measurement);
    measurement.bytes_per_object =
        (read_peak_resident_bytes() - initial_bytes) / static_cast<double>(source.instances.size());
  });
}

/// Measures a million objects at 1080p with shadows and normal maps. Records no time on a software driver,
/// which would take minutes.
void measure_million_objects_on_gpu(RenderMeasurement& measurement) {
  OrreryRenderer orrery;
  if (orrery.renderer.device().software) return;
  RenderScene source = make_render_scene(1'000'000);
  source.viewport_size = {1920, 1080};
  source.directional_light.shadows = true;
  for (Mesh& mesh : source.meshes) add_box_uvs(mesh);
  for (Material& material : source.materials)
    material.normal_map = make_texture({2, 1, {{90, 128, 245, 255}, {166, 128, 245, 255}}});
  orrery.load_scene(source);
  time_frames(orrery, source, /*seconds=*/2, measurement);
}

/// Measures updating, sorting and submitting about 100,000 particles from two overlapping emitters in view.
void measure_sprites(RenderMeasurement& measurement) {
  OrreryRenderer orrery;
  for (Emitter emitter : {Emitter::smoke({0, 0, -60}), Emitter::fire({0, 0, -60})}) {
    emitter.rate = 25'000;
    emitter.lifetime = {1.5F, 2.5F};
    emitter.radius = 15;
    orrery.scene.sprites.add(emitter);
  }
  orrery.scene.sprites.advance(3);  // After the maximum lifetime, the particle count is steady.
  const auto draw_next_frame = [&] {
    orrery.scene.sprites.advance(1.0 / 60);
    measurement.stats = orrery.renderer.draw(orrery.scene, {}, {1280, 720});
  };
  draw_next_frame();  // Compiles the programs.
  measurement.orrery_ns = time_interleaved({draw_next_frame}, /*seconds_per_function=*/0.5)[0];
}

void compare_with_ogre(Report& report, bool has_display) {
  RenderScene source = make_render_scene(20'000);
  const auto compare = [&](const char* name, double target_ratio, DriverMode driver_mode, float detail_error,
                           double min_psnr = 0) {
    const char* input = source.instances.size() == 20'000 ? "20,000 objects" : "a million objects";
    add_render_row(report, {.name = name, .input = input, .peer = "OGRE", .target_ratio = target_ratio},
                   measure_against_ogre(source, driver_mode, detail_error, has_display), min_psnr);
  };
  const float default_detail_error = RenderSettings().detail_error;
  compare("render/submit", /*target_ratio=*/8, DriverMode::no_op, default_detail_error);
  compare("render/frame", /*target_ratio=*/1, DriverMode::rasterize, /*detail_error=*/0, /*min_psnr=*/40);
  compare("render/frame-lod", /*target_ratio=*/2, DriverMode::rasterize, default_detail_error,
          /*min_psnr=*/34);
  source = make_render_scene(1'000'000);
  source.directional_light.shadows = true;
  compare("render/shadows-submit", /*target_ratio=*/10, DriverMode::no_op, default_detail_error);
}

/// Measures submitting 10,000 objects with shadows, each of which has its own mesh.
void measure_distinct_meshes(RenderMeasurement& measurement) {
  RenderScene source = make_render_scene(10'000);
  source.directional_light.shadows = true;
  const std::vector<Mesh> originals = std::exchange(source.meshes, {});
  test::Random random(9);
  for (RenderScene::Instance& instance : source.instances) {
    Mesh& mesh =
        source.meshes.emplace_back(originals[std::exchange(instance.mesh_index, source.meshes.size()) % 2]);
    const glm::vec3 scale = 0.9 + 0.1 * random.in_cube();
    for (glm::vec3& position : mesh.positions) position *= scale;
    // Every object is in view.
    instance.position = glm::dvec3(30, 20, 40) * random.in_cube() - glm::dvec3(0, 0, 100);
  }
  OrreryRenderer orrery;
  orrery.load_scene(source);
  time_frames(orrery, source, /*seconds=*/0.5, measurement);
}

void benchmark_million_objects(Report& report) {
  constexpr const char* input = "a million objects";
  constexpr double bytes_per_object_limit = 300;
  const auto add_row = [&](ResultRow row, DriverMode driver_mode, bool has_shadows) {
    const RenderMeasurement measurement = measure_million_objects(driver_mode, has_shadows);
    row.note = std::format("{:.0f} bytes each, ", measurement.bytes_per_object);
    if (driver_mode == DriverMode::no_op)
      row.note = report.record_target(measurement.bytes_per_object < bytes_per_object_limit, row.note);
    add_render_row(report, row, measurement);
  };
  add_row({"render/million-submit", input}, DriverMode::no_op, /*has_shadows=*/false);
  add_row({"render/million-submit", "a million, with shadows"}, DriverMode::no_op, /*has_shadows=*/true);
  // With a software driver, this row's memory includes the transforms and the rasteriser's own buffers.
  add_row({"render/million", input}, DriverMode::rasterize, /*has_shadows=*/false);

  const RenderMeasurement gpu =
      measure_in_child_process(DriverMode::rasterize, measure_million_objects_on_gpu);
  const bool is_skipped = gpu.is_complete && gpu.orrery_ns == 0;
  if (is_skipped) return;
  const std::string frame_rate_note = report.record_target(gpu.orrery_ns < 1e9 / 120, "target 120 fps; ");
  add_render_row(report, {.name = "render/gpu-million", .input = input, .note = frame_rate_note}, gpu);
}

void benchmark_sprites(Report& report) {
  const RenderMeasurement measurement = measure_in_child_process(DriverMode::no_op, measure_sprites);
  add_render_row(report,
                 {.name = "render/sprites",
                  .input = std::format("{} sprites", measurement.stats.sprites),
                  .note = report.record_target(measurement.orrery_ns < 2e6, "target 2 ms; ")},
                 measurement);
}

}  // namespace

void run_render_suite(Report& report, std::span<const std::string> /*model_paths*/) {
  run_cull_benchmarks(report);
  const test::VirtualDisplay display;
  compare_with_ogre(report, display.is_running());
  add_render_row(report,
                 {.name = "render/lights", .input = "64 lights", .peer = "baseline loop", .target_ratio = 4},
                 measure_in_child_process(DriverMode::rasterize, measure_point_lights), /*min_psnr=*/40);
  add_render_row(report, {.name = "render/meshes-submit", .input = "10,000 meshes, with shadows"},
                 measure_in_child_process(DriverMode::no_op, measure_distinct_meshes));
  run_occlusion_benchmarks(report);
  benchmark_million_objects(report);
  benchmark_sprites(report);
}

}  // namespace orrery::bench
