// The animation suite. Times are per frame.
#include <orrery/animation.hpp>

#include "crowd.hpp"
#include "render_measurement.hpp"
#include "suites.hpp"
#include "support/bending_column.hpp"
#include "support/data.hpp"
#include "support/virtual_display.hpp"

#include <tbb/global_control.h>

#include <format>

namespace orrery::bench {
namespace {

/// Returns a square grid of `count` characters that the camera sees from above. They are knights with one
/// sword and one shield, or a generated model without ORRERY_DATA.
Crowd make_crowd(std::size_t count) {
  Crowd crowd{.model = {}, .clips = {0, 2}, .scene = make_render_scene(0)};
  if (test::get_data_directory().empty()) {
    crowd.model = test::make_bending_column();
    crowd.model.clips[2].channels[0].times = {1};
    crowd.model.clips[2].channels[0].values = {0, 0.5F, 0};
  } else {
    crowd.model = read_model(test::get_data_directory() / "kits/kaykit/Knight.glb",
                             {.appearance = true, .animation = true});
    crowd.clips = {find_clip(crowd.model.clips, "Walking_A"), find_clip(crowd.model.clips, "Running_A")};
    for (ModelNode& node : crowd.model.nodes) {
      if (node.name.contains("Sword") || node.name.contains("Shield"))
        node.visible = node.name == "1H_Sword" || node.name == "Round_Shield";
    }
  }
  constexpr float spacing = 2.5F;
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(count)));
  const float width = spacing * static_cast<float>(side);
  for (std::size_t i = 0; i < count; ++i) {
    const glm::vec2 cell = spacing * (glm::vec2(i % side, i / side) + 0.5F);
    crowd.scene.instances.push_back({0, 0, {cell.x - width / 2, -0.5F * width, -1.2F * width - cell.y}, 1});
  }
  crowd.scene.moving_count = count;
  crowd.scene.camera.z_far = 4 * width;
  return crowd;
}

/// Adds `crowd` to `orrery`, and returns a function that draws one frame of it.
std::function<FrameStats(int)> load_crowd(const Crowd& crowd, OrreryRenderer& orrery) {
  const Prefab prefab = make_prefab(crowd.model);
  for (std::size_t i = 0; i < crowd.scene.instances.size(); ++i) {
    orrery.objects.push_back(orrery.scene.add(prefab));
    Animator& animator = orrery.scene.get_animator(orrery.objects.back());
    orrery.scene.set_material(orrery.objects.back(), crowd.scene.materials[0]);
    animator.blend(crowd.clips[0], 1 - crowd.blend_weight);
    animator.blend(crowd.clips[1], crowd.blend_weight);
    animator.advance(Crowd::get_start_time(i));
  }
  orrery.scene.add(crowd.scene.directional_light);
  orrery.scene.sky = crowd.scene.sky;
  return [&](int frame_index) {
    orrery.scene.advance_animations(Crowd::frame_seconds);
    return orrery.draw_frame(crowd.scene, frame_index);
  };
}

RenderMeasurement measure_crowd_against_ogre(const Crowd& crowd, DriverMode driver_mode, bool has_display) {
  return measure_in_child_process(driver_mode, [&](RenderMeasurement& measurement) {
    RenderBackend ogre;
    if constexpr (ORRERY_HAVE_OGRE) ogre = has_display ? make_ogre_crowd_backend(crowd) : RenderBackend();
    OrreryRenderer orrery;
    orrery.renderer.settings = {.samples = 1, .image_based_lighting = false};
    if (driver_mode == DriverMode::rasterize) orrery.renderer.settings.detail_error = 0;
    compare_with_glx_backend(orrery, load_crowd(crowd, orrery), ogre,
                             driver_mode == DriverMode::no_op ? 20 : 1, measurement);
  });
}

}  // namespace

void run_animation_suite(Report& report, std::span<const std::string> /*model_paths*/) {
  const test::VirtualDisplay display;
  const char* const characters = test::get_data_directory().empty() ? "columns" : "knights";
  {
    // The child processes need oneTBB to have started no thread.
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    add_render_row(report,
                   {.name = "animation/crowd",
                    .input = std::format("1,000 {}", characters),
                    .peer = "OGRE",
                    .target_ratio = 5},
                   measure_crowd_against_ogre(make_crowd(1000), DriverMode::no_op, display.is_running()));
    // The engines blend rotations by different formulas, so their images are compared with one clip.
    Crowd few = make_crowd(16);
    few.blend_weight = 1;
    add_render_row(
        report,
        {.name = "animation/frame", .input = std::format("16 {}, in software", characters), .peer = "OGRE"},
        measure_crowd_against_ogre(few, DriverMode::rasterize, display.is_running()), /*min_psnr=*/40);
  }
  const auto measure_large_crowd = [](RenderMeasurement& measurement) {
    Crowd crowd = make_crowd(10'000);
    crowd.scene.directional_light.shadows = true;
    OrreryRenderer orrery;
    const auto draw_frame = load_crowd(crowd, orrery);
    int frame_index = 0;
    measurement.orrery_ns = time_interleaved({[&] { measurement.stats = draw_frame(++frame_index); }}, 1)[0];
  };
  add_render_row(report,
                 {.name = "animation/large-crowd", .input = std::format("10,000 {}, all cores", characters)},
                 measure_in_child_process(DriverMode::no_op, measure_large_crowd));
}

}  // namespace orrery::bench
