// The measurements of the render suite. Each runs in a child process, because an OpenGL driver reads its
// environment variables only once.
#pragma once

#include <orrery/render.hpp>

#include "peers/render_peers.hpp"
#include "render_scene.hpp"
#include "report.hpp"

namespace orrery::bench {

/// The result that a child process returns through shared memory.
struct RenderMeasurement {
  bool is_complete = false;     ///< False if the child process threw an exception or crashed.
  double orrery_ns = 0;         ///< Orrery's time per frame.
  double peer_ns = 0;           ///< The peer's time per frame; 0 if it was not measured.
  double psnr = 0;              ///< Between Orrery's image and the peer's, in dB.
  double bytes_per_object = 0;  ///< The growth in peak resident memory, divided by the object count.
  FrameStats stats;             ///< Orrery's statistics for the last frame.
};

enum class DriverMode : std::uint8_t {
  rasterize,  ///< The driver executes draw calls.
  no_op,      ///< Mesa discards draw calls, so only the cost of submitting them is measured.
};

/// Draws with Orrery's public scene API, without hints such as which objects are static.
struct OrreryRenderer {
  HeadlessContext context;
  Renderer renderer;
  Scene scene;
  std::vector<Object> objects;  ///< One for each instance of the loaded RenderScene.

  /// Adds the instances, light and sky of `source` to `scene`.
  void load_scene(const RenderScene& source) {
    const std::vector<Geometry> geometries(source.meshes.begin(), source.meshes.end());
    for (const RenderScene::Instance& instance : source.instances) {
      objects.push_back(scene.add(geometries[instance.mesh_index], source.materials[instance.material_index],
                                  {.position = instance.position, .scale = glm::dvec3(instance.radius)}));
    }
    scene.add(source.directional_light);
    scene.sky = source.sky;
  }

  /// Updates the moving instances of `source` for `frame_index`, draws the frame, and waits until it
  /// completes.
  FrameStats draw_frame(const RenderScene& source, int frame_index) {
    for (std::size_t i = 0; i < source.moving_count; ++i) {
      scene.set_pose(objects[i], {.position = source.compute_position(i, frame_index),
                                  .scale = glm::dvec3(source.instances[i].radius)});
    }
    const FrameStats stats = renderer.draw(scene, source.camera, source.viewport_size);
    Renderer::wait();
    return stats;
  }
};

/// Calls `measure` in a child process whose driver is in `driver_mode`, and returns what `measure` recorded.
RenderMeasurement measure_in_child_process(DriverMode driver_mode,
                                           const std::function<void(RenderMeasurement&)>& measure);

/// Records in `measurement` the CPU time per frame of `orrery` and `peer`, with `frames_per_sample` frames in
/// each sample, and the PSNR between their final images. `peer` is empty if it is unavailable.
void compare_backends(const RenderBackend& orrery, const RenderBackend& peer, int frames_per_sample,
                      RenderMeasurement& measurement);

/// Calls `compare_backends` for `draw_frame`, which draws with `orrery`, and for `peer`, which has a GLX
/// context or is empty. It then destroys `peer`.
void compare_with_glx_backend(OrreryRenderer& orrery, const std::function<FrameStats(int)>& draw_frame,
                              RenderBackend& peer, int frames_per_sample, RenderMeasurement& measurement);

/// Adds `row` with the times and statistics of `measurement`. If `min_psnr` is positive, checks that Orrery's
/// image matches the peer's to at least that many decibels.
void add_render_row(Report& report, ResultRow row, const RenderMeasurement& measurement, double min_psnr = 0);

}  // namespace orrery::bench
