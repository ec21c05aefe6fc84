#include "commands.hpp"
#include "game/adaptive_quality.hpp"
#include "game/game.hpp"
#include "game/hud.hpp"
#include "output.hpp"

#include <nlohmann/json.hpp>

#include <format>
#include <print>

namespace orrery::app {
namespace {

using game::AdaptiveQuality;
using game::Game;

constexpr double script_time_step = 1.0 / 60;
constexpr int max_script_steps = 3600;
/// The screenshot is taken this many steps into the first explosion.
constexpr int screenshot_delay_steps = 18;
/// A longer frame advances the game by only this many seconds.
constexpr double max_frame_seconds = 0.1;
constexpr std::size_t max_recorded_frames = 1'000'000;

Json game_state_to_json(const Game& game) {
  return {{"finished", game.finished},
          {"seconds", game.elapsed_seconds},
          {"explosions", game.explosion_count},
          {"falls", game.fall_count},
          {"position", to_json(game.marble_position())}};
}

void handle_pause_and_fullscreen(Game& game, Window& window) {
  const Input& input = window.input();
  if (input.pressed(Key::p) || input.gamepads[0].pressed(GamepadButton::start))
    game.engine.set_paused(!game.engine.is_paused());
  if (input.pressed(Key::f11)) window.set_fullscreen(!window.is_fullscreen());
}

/// Runs the game in `window` until it is closed. With `autopilot`, the marble steers itself, and the window
/// closes when it reaches the goal.
void run_in_window(Game& game, Window& window, bool autopilot, bool json) {
  game.restart(AudioOutput::device);
  AdaptiveQuality quality(window.renderer().device().software);
  bool show_bounds = false;
  bool overhead_view = false;
  std::vector<double> frame_times;
  while (window.next_frame()) {
    const Input& input = window.input();
    if (input.pressed(Key::escape) || (autopilot && game.finished)) window.close();
    const Gamepad& gamepad = input.gamepads[0];
    handle_pause_and_fullscreen(game, window);
    if (input.pressed(Key::r) || gamepad.pressed(GamepadButton::back)) {
      game.restart(AudioOutput::device);
      show_bounds = false;
    }
    if (input.pressed(Key::digit_1)) {
      show_bounds = !show_bounds;
      game.engine.show_spheres(show_bounds);
    }
    if (input.pressed(Key::digit_2)) overhead_view = !overhead_view;
    const glm::dvec2 key_steering(input.axis(Key::a, Key::d) + input.axis(Key::left, Key::right),
                                  input.axis(Key::s, Key::w) + input.axis(Key::down, Key::up));
    game.update(autopilot ? game.compute_autopilot_steering()
                          : glm::clamp(key_steering + gamepad.left_stick, -1.0, 1.0),
                std::min(input.seconds, max_frame_seconds));

    if (frame_times.size() < max_recorded_frames) frame_times.push_back(input.seconds);
    quality.record_frame(input.seconds, window.size().y);
    window.resolution = quality.get_resolution_scale(window.size().y);
    quality.apply(window.renderer(), game.engine.scene);
    if (overhead_view) window.renderer().settings.cull_for = game.camera;
    draw_hud(game, window.hud());
    if (show_bounds || overhead_view) window.print_stats();
    if (overhead_view) window.print("Only what the game's camera sees is drawn.", Window::Place::middle);
    const glm::dvec3 marble = game.marble_position();
    window.draw(
        game.engine.scene,
        overhead_view ? look_at(marble + glm::dvec3(0, 48, 42), marble - glm::dvec3(0, 0, 20)) : game.camera);
  }
  if (!json || frame_times.empty()) return;
  std::ranges::sort(frame_times);
  Json line = game_state_to_json(game);
  line.update({{"frames_per_second", 1 / frame_times[frame_times.size() / 2]},
               {"height", std::lround(window.resolution * window.size().y)},
               {"objects", window.stats().objects}});
  print_json_line(line);
}

/// Runs the autopilot without a window until the goal or `max_script_steps`, and prints the time of each
/// stage. Saves a screenshot unless `arguments.benchmark` is set.
void run_headless(Game& game, double setup_ms, const DemoArguments& arguments, bool json) {
  const HeadlessContext context;
  Renderer renderer;
  renderer.restores_gl_state = false;
  const bool low_quality = renderer.device().software && !arguments.benchmark;
  const glm::ivec2 size = low_quality ? glm::ivec2(480, 270) : glm::ivec2(1920, 1080);
  const int draw_interval = renderer.device().software ? 30 : 1;
  Stopwatch stopwatch;
  double total_update_ms = 0;
  double screenshot_ms = 0;
  std::vector<double> draw_times_ms;
  int step_count = 0;
  for (int steps_since_explosion = 0; step_count < max_script_steps && !game.finished; ++step_count) {
    game.update(game.compute_autopilot_steering(), script_time_step);
    total_update_ms += stopwatch.restart();
    if (step_count % draw_interval == 0) {
      // Submitting several frames before waiting keeps a GPU busy, as a swap chain does.
      const int repeat_count = renderer.device().software ? 1 : 8;
      AdaptiveQuality(low_quality).apply(renderer, game.engine.scene);
      for (int i = 0; i < repeat_count; ++i) renderer.draw(game.engine.scene, game.camera, size);
      Renderer::wait();
      draw_times_ms.push_back(stopwatch.restart() / repeat_count);
    }
    if (game.explosion_count == 0 || ++steps_since_explosion != screenshot_delay_steps || arguments.benchmark)
      continue;
    AdaptiveQuality(false).apply(renderer, game.engine.scene);
    renderer.draw(game.engine.scene, game.camera, {1280, 720});
    write_file(arguments.output_file, to_png(renderer.read()));
    screenshot_ms = stopwatch.restart();
  }
  std::ranges::sort(draw_times_ms);
  const double median_draw_ms = draw_times_ms[draw_times_ms.size() / 2];
  const double frames_per_second = 1000 / (median_draw_ms + total_update_ms / step_count);
  const std::string screenshot_file =
      arguments.benchmark ? "" : std::filesystem::absolute(arguments.output_file).string();
  if (json) {
    Json line = game_state_to_json(game);
    line.update({{"picture", screenshot_file},
                 {"set_up_ms", setup_ms},
                 {"update_ms", total_update_ms / step_count},
                 {"draw_ms", median_draw_ms},
                 {"picture_ms", screenshot_ms},
                 {"frames_per_second", frames_per_second},
                 {"device", renderer.device().renderer}});
    return print_json_line(line);
  }
  std::println("The marble {} after {:.1f} s, on {}.",
               game.finished ? "reached the goal" : "was still rolling", game.elapsed_seconds,
               renderer.device().renderer);
  std::println(
      "  setting up      {:8.2f} ms\n  physics, a step {:8.2f} ms\n  drawing a frame {:8.2f} ms at {}x{}: "
      "{:.0f} frames a second",
      setup_ms, total_update_ms / step_count, median_draw_ms, size.x, size.y, frames_per_second);
  if (!screenshot_file.empty())
    std::println("  screenshot      {:8.2f} ms, saved as {}", screenshot_ms,
                 escape_control_characters(screenshot_file));
}

}  // namespace

ExitStatus run_demo(const DemoArguments& arguments, bool json) {
  Stopwatch stopwatch;
  Game game;
  const double setup_ms = stopwatch.restart();
  std::optional<Window> window;
  try {
    if (!arguments.headless && !arguments.benchmark) window.emplace(WindowOptions{.size = {960, 540}});
  } catch (const Error& error) {
    print_diagnostic("note", "running the script without a window: " + std::string(error.what()));
  }
  if (window) {
    run_in_window(game, *window, arguments.autopilot, json);
  } else {
    run_headless(game, setup_ms, arguments, json);
  }
  return success;
}

}  // namespace orrery::app
