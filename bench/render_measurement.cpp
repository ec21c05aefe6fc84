#include "render_measurement.hpp"

#include "support/images.hpp"

#include <epoxy/egl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <format>
#include <print>

namespace orrery::bench {
namespace {

/// Releases the current EGL context. OGRE uses GLX, and a thread cannot have both kinds of context current.
void release_egl_context() {
  eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace

RenderMeasurement measure_in_child_process(DriverMode driver_mode,
                                           const std::function<void(RenderMeasurement&)>& measure) {
  void* shared_memory =
      ::mmap(nullptr, sizeof(RenderMeasurement), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared_memory == MAP_FAILED) return {};
  RenderMeasurement& shared_measurement = *new (shared_memory) RenderMeasurement;
  const pid_t child = ::fork();
  if (child == 0) {
    // NOLINTBEGIN(concurrency-mt-unsafe): the child process has one thread
    if (driver_mode == DriverMode::no_op) ::setenv("GALLIUM_NOOP", "1", 1);
    // Makes malloc retain freed memory, so that the driver's per-frame buffers cause no repeated page faults.
    constexpr int retained_bytes = 32 << 20;
    for (const int parameter : {M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_TOP_PAD})
      ::mallopt(parameter, retained_bytes);
    // NOLINTEND(concurrency-mt-unsafe)
    try {
      measure(shared_measurement);
      shared_measurement.is_complete = true;
    } catch (const std::exception& error) {
      std::println(stderr, "error: {}", error.what());
    }
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  const RenderMeasurement measurement = shared_measurement;
  ::munmap(shared_memory, sizeof(RenderMeasurement));
  return measurement;
}

void compare_backends(const RenderBackend& orrery, const RenderBackend& peer, int frames_per_sample,
                      RenderMeasurement& measurement) {
  std::vector<TimedFunction> functions{[&] { orrery.draw_frames(frames_per_sample); }};
  if (peer.draw_frames) functions.emplace_back([&] { peer.draw_frames(frames_per_sample); });
  const std::vector<double> times_ns = time_interleaved(functions, /*seconds_per_function=*/0, Clock::cpu);
  measurement.orrery_ns = times_ns[0] / frames_per_sample;
  if (!peer.draw_frames) return;
  measurement.peer_ns = times_ns[1] / frames_per_sample;
  measurement.psnr = test::compute_psnr(orrery.read_image(), peer.read_image());
}

void compare_with_glx_backend(OrreryRenderer& orrery, const std::function<FrameStats(int)>& draw_frame,
                              RenderBackend& peer, int frames_per_sample, RenderMeasurement& measurement) {
  const auto draw_frames = [&](int frame_count) {
    orrery.context.make_current();
    for (int frame_index = 0; frame_index < frame_count; ++frame_index)
      measurement.stats = draw_frame(frame_index);
    release_egl_context();
  };
  const auto read_image = [&] {
    orrery.context.make_current();
    Image image = orrery.renderer.read();
    release_egl_context();
    return image;
  };
  compare_backends({draw_frames, read_image}, peer, frames_per_sample, measurement);

  // Each engine must be destroyed while its own context is current.
  peer = {};
  orrery.context.make_current();
}

void add_render_row(Report& report, ResultRow row, const RenderMeasurement& measurement, double min_psnr) {
  report.check_result(measurement.is_complete, row.name + ": the child process failed");
  if (!measurement.is_complete) return;
  row.orrery_ns = measurement.orrery_ns;
  row.peer_ns = measurement.peer_ns;
  row.note += std::format("{} visible, {} draws, {} triangles", measurement.stats.visible,
                          measurement.stats.draw_calls, measurement.stats.triangles);
  if (min_psnr > 0 && measurement.peer_ns > 0) {
    report.check_result(
        measurement.psnr >= min_psnr,
        std::format("{}: the PSNR against the peer's image must be at least {} dB, got {:.1f}", row.name,
                    min_psnr, measurement.psnr));
    row.note += std::format(", {:.1f} dB", measurement.psnr);
  }
  report.add_row(row);
}

}  // namespace orrery::bench
