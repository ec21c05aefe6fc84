#include <orrery/window/window.hpp>

#include "geometry/validate.hpp"
#include "render/gl/egl_context.hpp"
#include "window/gamepad_poller.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <utility>

namespace orrery {

using namespace detail;
using namespace detail::window;

namespace {

using GlfwWindowPointer = std::unique_ptr<GLFWwindow, decltype(&glfwDestroyWindow)>;

/// Throws Error with `problem`, the description of GLFW's last error, and `advice`.
[[noreturn]] void throw_glfw_error(const char* problem, const char* advice) {
  const char* description = nullptr;
  glfwGetError(&description);
  throw_error("{} ({}). {}", problem, description == nullptr ? "no reason given" : description, advice);
}

/// Makes the context of `window` current. GLFW does not notice when a HeadlessContext replaces it, so
/// `glfwGetCurrentContext` cannot tell whether this is needed.
void bind_window_context(GLFWwindow* window) {
  // Xlib terminates the process if a window's context is made current while an EGL context is.
  render::release_headless_context();
  glfwMakeContextCurrent(window);
}

/// Opens a window and makes its context current. GLFW is never terminated, because the application may have
/// other GLFW windows.
GlfwWindowPointer create_glfw_window(const WindowOptions& options) {
  validate_components("WindowOptions::size", options.size, Interval::closed(1, Image::max_side));
  if (glfwInit() == GLFW_FALSE)
    throw_glfw_error("there is no display for a window", "Headless rendering does not need one");
  render::release_headless_context();
  glfwDefaultWindowHints();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 1);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  // The renderer draws to its own render target, so the default framebuffer needs only colour.
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  GlfwWindowPointer window(
      glfwCreateWindow(options.size.x, options.size.y, options.title.c_str(), nullptr, nullptr),
      glfwDestroyWindow);
  if (!window) {
    throw_glfw_error("the display does not support OpenGL 4.1",
                     "Install your GPU's driver, or Mesa's software driver: on Debian or Ubuntu, apt install "
                     "libgl1 libglx-mesa0 libgl1-mesa-dri");
  }
  bind_window_context(window.get());
  glfwSwapInterval(options.vsync ? 1 : 0);
  return window;
}

/// Mouse buttons occupy the lowest bits of `keys`. The shift discards all the others.
bool has_mouse_button(const decltype(Input::down)& keys) {
  return (keys << (keys.size() - 1 - GLFW_MOUSE_BUTTON_LAST)).any();
}

/// Returns the monitor that contains `point`, or else the primary one. Returns null if there is none.
GLFWmonitor* find_monitor(const glm::ivec2& point) {
  int monitor_count = 0;
  GLFWmonitor** const monitors = glfwGetMonitors(&monitor_count);
  for (GLFWmonitor* monitor : std::span(monitors, monitor_count)) {
    glm::ivec2 position(0);
    glfwGetMonitorPos(monitor, &position.x, &position.y);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode != nullptr && PixelRectangle{position, {mode->width, mode->height}}.contains(point))
      return monitor;
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

class Window::State {
 public:
  explicit State(const WindowOptions& options) : window(create_glfw_window(options)) {
    renderer.restores_gl_state = false;
    glfwSetWindowUserPointer(window.get(), this);
    glfwSetKeyCallback(window.get(), [](GLFWwindow* source, int key, int /*scancode*/, int action,
                                        int /*modifiers*/) { get_state(source).handle_key(key, action); });
    glfwSetMouseButtonCallback(window.get(),
                               [](GLFWwindow* source, int button, int action, int /*modifiers*/) {
                                 get_state(source).handle_key(button, action);
                               });
    glfwSetScrollCallback(window.get(), [](GLFWwindow* source, double /*x_offset*/, double y_offset) {
      get_state(source).pending_input_.wheel += y_offset;
    });
    glfwSetCursorPosCallback(window.get(), [](GLFWwindow* source, double x, double y) {
      get_state(source).handle_cursor_move({x, y});
    });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() = default;

  void make_context_current() const { bind_window_context(window.get()); }

  [[nodiscard]] glm::ivec2 get_framebuffer_size() const {
    glm::ivec2 size;
    glfwGetFramebufferSize(window.get(), &size.x, &size.y);
    return size;
  }

  /// Moves the events received since the previous call into `frame_input`, and measures the frame time.
  void latch_input() {
    constexpr double smoothing_factor = 0.2;
    const double now = glfwGetTime();
    frame_input = pending_input_;
    frame_input.gamepads = gamepad_poller_.poll();
    frame_input.seconds = now - std::exchange(previous_frame_time_, now).value_or(now);
    smoothed_frame_seconds += smoothing_factor * (frame_input.seconds - smoothed_frame_seconds);
    pending_input_ = {.cursor = pending_input_.cursor, .down = pending_input_.down};
  }

  [[nodiscard]] bool is_cursor_captured() const {
    return glfwGetInputMode(window.get(), GLFW_CURSOR) == GLFW_CURSOR_DISABLED;
  }

  void set_cursor_captured(bool captured) {
    if (captured == is_cursor_captured()) return;
    glfwSetInputMode(window.get(), GLFW_CURSOR, captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    if (glfwRawMouseMotionSupported() == GLFW_TRUE)
      glfwSetInputMode(window.get(), GLFW_RAW_MOUSE_MOTION, captured ? GLFW_TRUE : GLFW_FALSE);
    // GLFW switches between the real position and a virtual one, and that jump is not motion.
    glm::dvec2 position;
    glfwGetCursorPos(window.get(), &position.x, &position.y);
    has_cursor_position_ = false;
    handle_cursor_move(position);
  }

  GlfwWindowPointer window;
  Renderer renderer;
  Input frame_input;
  /// The position and the size to restore after fullscreen, in screen coordinates.
  glm::ivec2 windowed_position{0};
  glm::ivec2 windowed_size{0};
  FrameStats stats;
  /// An exponential moving average, so that the displayed value is steady enough to read.
  double smoothed_frame_seconds = 0;

 private:
  static State& get_state(GLFWwindow* source) {
    return *static_cast<State*>(glfwGetWindowUserPointer(source));
  }

  /// `key` is a GLFW key code or mouse button. Their ranges do not overlap.
  void handle_key(int key, int action) {
    if (key < 0 || action == GLFW_REPEAT) return;
    // Cursor motion before the first button press is not part of the drag.
    if (key <= GLFW_MOUSE_BUTTON_LAST && !is_cursor_captured() &&
        !has_mouse_button(pending_input_.down | pending_input_.went_up))
      pending_input_.motion = glm::dvec2(0);
    pending_input_.down.set(key, action == GLFW_PRESS);
    (action == GLFW_PRESS ? pending_input_.went_down : pending_input_.went_up).set(key);
  }

  /// `position` is in screen coordinates, which differ from pixels on a high-DPI display.
  void handle_cursor_move(const glm::dvec2& position) {
    glm::ivec2 window_size;
    glfwGetWindowSize(window.get(), &window_size.x, &window_size.y);
    const glm::dvec2 pixel =
        position * (glm::dvec2(get_framebuffer_size()) / glm::dvec2(glm::max(window_size, 1)));
    const bool drag_ended = !is_cursor_captured() && has_mouse_button(pending_input_.went_up) &&
                            !has_mouse_button(pending_input_.down);
    if (std::exchange(has_cursor_position_, true) && !drag_ended)
      pending_input_.motion += pixel - pending_input_.cursor;
    pending_input_.cursor = pixel;
  }

  /// Polling any window delivers the events of all, so they accumulate here until this window's next frame.
  Input pending_input_;
  GamepadPoller gamepad_poller_;
  std::optional<double> previous_frame_time_;
  bool has_cursor_position_ = false;
};

Window::Window(const WindowOptions& options) : state_(std::make_unique<State>(options)) {
  set_fullscreen(options.fullscreen);
  hud_.begin_frame(size());
}

// The destructors of the HUD and the renderer need the window's context.
Window::~Window() { state_->make_context_current(); }

bool Window::next_frame() {
  constexpr double minimized_timeout_seconds = 0.05;
  const glm::ivec2 framebuffer_size = size();
  const bool is_minimized = framebuffer_size.x == 0 || framebuffer_size.y == 0 ||
                            glfwGetWindowAttrib(state_->window.get(), GLFW_ICONIFIED) != 0;
  if (is_minimized) {
    // Vertical sync may not throttle a minimised window, so polling would spin.
    glfwWaitEventsTimeout(minimized_timeout_seconds);
  } else {
    glfwPollEvents();
  }
  state_->latch_input();
  hud_.begin_frame(size());
  return glfwWindowShouldClose(state_->window.get()) == GLFW_FALSE;
}

void Window::close() { glfwSetWindowShouldClose(state_->window.get(), GLFW_TRUE); }

const Input& Window::input() const { return state_->frame_input; }

glm::ivec2 Window::size() const { return state_->get_framebuffer_size(); }

void Window::set_fullscreen(bool fullscreen) {
  if (fullscreen == is_fullscreen()) return;
  GLFWwindow* window = state_->window.get();
  glm::ivec2& position = state_->windowed_position;
  glm::ivec2& window_size = state_->windowed_size;
  if (!fullscreen) {
    glfwSetWindowMonitor(window, nullptr, position.x, position.y, window_size.x, window_size.y,
                         GLFW_DONT_CARE);
    return;
  }
  glfwGetWindowPos(window, &position.x, &position.y);
  glfwGetWindowSize(window, &window_size.x, &window_size.y);
  GLFWmonitor* monitor = find_monitor(position + window_size / 2);
  if (const GLFWvidmode* mode = monitor == nullptr ? nullptr : glfwGetVideoMode(monitor))
    glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

bool Window::is_fullscreen() const { return glfwGetWindowMonitor(state_->window.get()) != nullptr; }

void Window::set_cursor_captured(bool captured) { state_->set_cursor_captured(captured); }

bool Window::is_cursor_captured() const { return state_->is_cursor_captured(); }

Hud& Window::hud() { return hud_; }

void Window::print(const std::string& text, Place anchor, int zoom) {
  // For each Place, the fraction of the free space that lies left of and above the panel.
  constexpr std::array<glm::dvec2, 4> anchors{{{0, 0}, {1, 0}, {0, 1}, {0.5, 0.35}}};
  constexpr int base_font_pixels = 13;
  constexpr int max_font_scale = 4;
  // The font scale grows by 1 for each multiple of this framebuffer height, for high-DPI displays.
  constexpr int font_scale_height = 700;
  constexpr double margin_pixels = 8;
  constexpr double corner_radius_pixels = 5;
  constexpr glm::vec4 panel_color(0.04F, 0.05F, 0.07F, 0.63F);

  const double units_per_pixel = 1 / hud_.get_pixels_per_unit();
  const int font_scale = std::min(
      std::clamp(zoom, 1, max_font_scale) * std::max(size().y / font_scale_height, 1), max_font_scale);
  const TextStyle style{.size = units_per_pixel * base_font_pixels * font_scale};
  const glm::dvec2 fraction = anchors.at(std::to_underlying(anchor));
  const glm::dvec2 inward = 1.0 - 2.0 * fraction;
  const glm::dvec2 offset = units_per_pixel * margin_pixels * inward;
  const glm::dvec2 panel_size = hud_.measure_text(text, style) + style.size;
  const PixelRectangle panel = hud_.draw_rectangle({fraction, offset}, panel_size, panel_color,
                                                   units_per_pixel * corner_radius_pixels);
  hud_.draw_text(text, {.offset = units_per_pixel * panel.position + style.size / 2}, style);
}

void Window::print_stats() {
  const FrameStats& frame_stats = stats();
  print(format_text(
      "{:.1f} ms a frame\n"
      "{} of {} objects visible\n"
      "{} draw calls, {} more for shadows\n"
      "{} triangles, {} lights",
      1000 * state_->smoothed_frame_seconds, frame_stats.visible, frame_stats.objects, frame_stats.draw_calls,
      frame_stats.shadow_draw_calls, frame_stats.triangles, frame_stats.lights));
}

FrameStats Window::draw(Scene& scene, const Camera& camera) {
  validate_range("Window::resolution", resolution, Interval::left_open(0, 1));
  const glm::ivec2 framebuffer_size = size();
  if (framebuffer_size.x == 0 || framebuffer_size.y == 0) return {};
  const glm::ivec2 render_size = glm::max(glm::round(glm::dvec2(framebuffer_size) * resolution), 1.0);
  state_->stats = renderer().draw(scene, camera, render_size);
  state_->renderer.present(0, framebuffer_size);
  hud_.submit(framebuffer_size, state_->renderer.restores_gl_state);
  glfwSwapBuffers(state_->window.get());
  return state_->stats;
}

const FrameStats& Window::stats() const { return state_->stats; }

Renderer& Window::renderer() {
  state_->make_context_current();
  return state_->renderer;
}

}  // namespace orrery
