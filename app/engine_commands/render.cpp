// `orrery render` and `orrery view`.
#include "commands.hpp"
#include "output.hpp"

#include <orrery/engine.hpp>

#include <nlohmann/json.hpp>

#include <format>
#include <print>

namespace orrery::app {
namespace {

using Overlay = ViewerScene::Overlay;

/// Loads the input file, prints its warnings, and enables the requested overlays.
ViewerScene load_viewer_scene(const RenderArguments& arguments, LodMethod lod_method) {
  ViewerSceneOptions options = arguments.scene_options;
  options.lod_method = lod_method;
  // --count applies to the hulls if they are shown, and then to the cover only if that is shown too.
  if (std::ranges::contains(arguments.overlays, Overlay::hulls)) {
    options.hull_count = options.cover_count;
    if (!std::ranges::contains(arguments.overlays, Overlay::cover)) options.cover_count = 0;
  }
  const bool has_overlay =
      !arguments.overlays.empty() || options.cover_count != 0 || !options.cover_file.empty();
  if (is_robot_file(arguments.input_file))
    options.robot = select_drawn_geometry(options.robot, has_overlay || arguments.draw_collision);
  ViewerScene viewer(arguments.input_file, options);
  print_warnings(viewer.warnings);
  if (!arguments.environment_file.empty()) {
    viewer.engine.scene.sky.environment =
        std::make_shared<const HdrImage>(read_hdr_image(arguments.environment_file));
    viewer.files.emplace_back(arguments.environment_file);
  }
  for (const Overlay overlay : arguments.overlays) viewer.show(overlay, true);
  if (options.cover_count != 0 || !options.cover_file.empty()) viewer.show(Overlay::cover, true);
  return viewer;
}

/// Returns the camera that the options select, with its distance from the target. By default that is the
/// file's first camera, or one that frames the model if the file has none.
CameraControls select_camera(const ViewerScene& viewer, const RenderArguments& arguments) {
  const double aspect = static_cast<double>(arguments.image_size.x) / arguments.image_size.y;
  const DSphere& bounds = viewer.bounds();
  const std::size_t camera_number =
      arguments.camera_number.value_or(viewer.cameras.empty() || arguments.eye || arguments.target ? 0 : 1);
  if (camera_number > viewer.cameras.size())
    throw Error(std::format("{}: --camera must be in [0, {}], got {}", arguments.input_file,
                            viewer.cameras.size(), camera_number));
  const glm::dvec3 target = arguments.target ? viewer.up_rotation() * *arguments.target : bounds.center;
  Camera camera =
      camera_number > 0 ? viewer.cameras[camera_number - 1] : frame({target, bounds.radius}, aspect);
  if (arguments.eye) camera = make_close_up_camera(viewer.up_rotation() * *arguments.eye, target);
  const double distance = std::max(glm::distance(camera.position, target), 2 * camera.z_near);
  if (arguments.orthographic && camera.orthographic_height == 0) {
    // Size the view so that the sphere which fills the image's shorter side in perspective still fills it.
    const double short_side_ratio = std::min(aspect, 1.0);
    const double half_angle = std::atan(std::tan(camera.field_of_view / 2) * short_side_ratio);
    camera.orthographic_height = 2 * distance * std::sin(half_angle) / short_side_ratio;
    camera.z_far = glm::distance(camera.position, bounds.center) + 2 * bounds.radius + camera.z_near;
  }
  return {camera, distance};
}

/// Adds the default lighting and the background to `viewer`, and returns render settings with a matching
/// exposure.
RenderSettings configure_lighting(ViewerScene& viewer, const Camera& camera,
                                  const RenderArguments& arguments) {
  RenderSettings settings = viewer.render_settings;
  settings.exposure *= arguments.settings.exposure * viewer.add_default_lighting(camera);
  settings.samples = arguments.settings.samples;
  settings.shadow_size = arguments.settings.shadow_size;
  settings.time = arguments.scene_options.clip_time.value_or(0);
  settings.tone_mapping = settings.tone_mapping || arguments.tone_mapper.has_value();
  settings.tone_mapper = arguments.tone_mapper.value_or(settings.tone_mapper);
  settings.bloom = arguments.bloom.value_or(settings.bloom);
  settings.ambient_occlusion = arguments.ambient_occlusion.value_or(settings.ambient_occlusion);
  if (arguments.background) viewer.engine.scene.sky.background = arguments.background;
  return settings;
}

/// Prints a warning for each quality fallback that `renderer` has made since the last call.
void print_fallbacks(Renderer& renderer) { print_warnings(renderer.take_reductions()); }

Json describe_frame_stats(const FrameStats& stats) {
  return {{"objects", stats.objects},        {"culled", stats.objects - stats.visible},
          {"draw_calls", stats.draw_calls},  {"triangles", stats.triangles},
          {"lights", stats.lights},          {"sprites", stats.sprites},
          {"shadow_maps", stats.shadow_maps}};
}

}  // namespace

ExitStatus run_render(const RenderArguments& arguments, bool json) {
  ViewerScene viewer = load_viewer_scene(arguments, LodMethod::clustering);
  for (const std::filesystem::path& file : viewer.files)
    check_output_is_not_input(file, arguments.output_file);
  const Camera camera = select_camera(viewer, arguments).camera;
  viewer.engine.simulate(arguments.scene_options.clip_time.value_or(0));
  const HeadlessContext context;
  Renderer renderer(configure_lighting(viewer, camera, arguments));
  renderer.restores_gl_state = false;
  if (renderer.settings.samples == 0) renderer.settings.samples = 4;
  Stopwatch stopwatch;
  const FrameStats stats = renderer.draw(viewer.engine.scene, camera, arguments.image_size);
  const Image image = renderer.read();
  const double render_ms = stopwatch.restart();
  print_fallbacks(renderer);
  write_file(arguments.output_file, to_png(image));
  if (json) {
    Json line = describe_frame_stats(stats);
    line.update({{"milliseconds", render_ms},
                 {"file", arguments.input_file},
                 {"output", arguments.output_file},
                 {"device", renderer.device().renderer}});
    print_json_line(line);
  } else {
    std::println("{}: {} objects, {} culled, {} draw calls, {} triangles, {:.0f} ms on {}",
                 escape_control_characters(arguments.output_file), stats.objects,
                 stats.objects - stats.visible, stats.draw_calls, stats.triangles, render_ms,
                 renderer.device().renderer);
  }
  return success;
}

ExitStatus run_view(const RenderArguments& arguments, bool json) {
  ViewerScene viewer = load_viewer_scene(arguments, LodMethod::edge_collapse);
  CameraControls controls = select_camera(viewer, arguments);
  // The user can fly up to the model, so the near plane must be closer than for a still image.
  if (controls.camera.orthographic_height == 0)
    controls.camera.z_near = std::min(controls.camera.z_near, controls.distance / 300);
  const CameraControls initial_controls = controls;
  Window window(
      {.title = escape_control_characters(arguments.input_file) + " - Orrery", .size = arguments.image_size});
  window.renderer().settings = configure_lighting(viewer, controls.camera, arguments);

  bool show_text = true;
  viewer.engine.camera = controls.camera;
  viewer.engine.run(window, [&](Window& /*window*/) {
    const Input& input = window.input();
    for (const auto& [key, overlay] : {std::pair(Key::digit_1, Overlay::bounds),
                                       {Key::digit_2, Overlay::parts},
                                       {Key::digit_3, Overlay::cover},
                                       {Key::digit_4, Overlay::hulls},
                                       {Key::digit_5, Overlay::colliders}}) {
      if (input.pressed(key)) viewer.show(overlay, !viewer.is_shown(overlay));
    }
    if (input.pressed(Key::r)) controls = initial_controls;
    controls.update(input, window.size().y);
    viewer.engine.camera = controls.camera;
    print_fallbacks(window.renderer());
    if (input.pressed(Key::tab)) show_text = !show_text;
    if (!show_text) return;
    window.print_stats();
    window.print(CameraControls::help +
                     std::string("\n1: sphere   2: part spheres   3: cover   4: hulls   5: colliders\n"
                                 "R: reset   tab: hide text   escape: quit"),
                 Window::Place::bottom_left);
  });

  const glm::dquat world_to_file = glm::conjugate(viewer.up_rotation());
  const glm::dvec3 eye = world_to_file * controls.camera.position;
  const glm::dvec3 target = world_to_file * controls.target();
  if (json) {
    Json line = describe_frame_stats(window.stats());
    line.update({{"eye", to_json(eye)}, {"target", to_json(target)}});
    print_json_line(line);
  } else {
    std::println("The last view was --eye {:.9g},{:.9g},{:.9g} --target {:.9g},{:.9g},{:.9g}", eye.x, eye.y,
                 eye.z, target.x, target.y, target.z);
  }
  return success;
}

}  // namespace orrery::app
