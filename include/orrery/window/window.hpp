// A desktop window with an OpenGL context and a frame loop.
#pragma once

#include <orrery/render/renderer.hpp>
#include <orrery/window/hud.hpp>
#include <orrery/window/input.hpp>

namespace orrery {

/// The initial properties of a Window.
struct WindowOptions {
  /// The text of the title bar, in UTF-8.
  std::string title = "Orrery";
  /// The width and height in screen coordinates, each in [1, 16384].
  glm::ivec2 size{1280, 720};
  /// Whether buffer swaps wait for the display's vertical sync.
  bool vsync = true;
  /// Whether the window starts as `Window::set_fullscreen(true)` leaves it.
  bool fullscreen = false;
};

/// A window that owns an OpenGL context and a Renderer. Use it only from the main thread.
///
///     while (window.next_frame()) window.draw(scene, camera);
class Window {
 public:
  /// The anchor of overlay text.
  enum class Place : std::uint8_t {
    top_left,     ///< The window's top left corner.
    top_right,    ///< The window's top right corner.
    bottom_left,  ///< The window's bottom left corner.
    middle,       ///< Centred horizontally, and slightly above the window's centre.
  };

  /// Opens a window with `options`, and makes its context current.
  /// Throws Error if `options.size` is out of range, there is no display, or it does not support OpenGL 4.1.
  explicit Window(const WindowOptions& options = {});
  /// A window is not copyable.
  Window(const Window&) = delete;
  /// A window is not assignable.
  Window& operator=(const Window&) = delete;
  /// Destroys the renderer, the context and the window.
  ~Window();

  /// Starts a frame: polls events, updates `input()` and clears the HUD. While the window is
  /// minimised, it waits up to 50 ms for an event. Returns false once the window has been closed.
  [[nodiscard]] bool next_frame();
  /// Makes later calls of `next_frame()` return false.
  void close();
  /// Returns the keyboard, mouse and gamepad state from the last `next_frame()` call.
  [[nodiscard]] const Input& input() const;
  /// Returns the framebuffer's width and height in pixels. They may be 0 while the window is minimised.
  [[nodiscard]] glm::ivec2 size() const;

  /// Makes the window cover the monitor that it is on, at that monitor's current resolution, or restores its
  /// position and size. `size()` changes within the next few frames.
  void set_fullscreen(bool fullscreen);
  /// Returns whether the window covers a monitor.
  [[nodiscard]] bool is_fullscreen() const;
  /// Sets whether the cursor is `captured`: hidden and confined to the window while that has the focus.
  /// `Input::motion` is then unbounded, and has no acceleration if the system supports that.
  void set_cursor_captured(bool captured);
  /// Returns whether the cursor is captured.
  [[nodiscard]] bool is_cursor_captured() const;

  /// Returns the 2D items of the current frame.
  [[nodiscard]] Hud& hud();
  /// Adds the UTF-8 `text` to the HUD at `anchor`, on a dark panel. `zoom` multiplies the font size, which is
  /// limited to 52 pixels.
  void print(const std::string& text, Place anchor = Place::top_left, int zoom = 1);
  /// Overlays the smoothed frame time and the counters of `stats()` on the current frame, at the top left.
  void print_stats();
  /// Renders `scene` from `camera`, draws the HUD, swaps the buffers, and returns the frame's
  /// statistics. It draws nothing if the framebuffer is empty.
  /// Throws Error if `resolution` is out of range, or if `Renderer::draw` fails.
  FrameStats draw(Scene& scene, const Camera& camera);
  /// Returns the statistics of the last frame that was rendered.
  [[nodiscard]] const FrameStats& stats() const;
  /// Makes the window's context current, and returns its renderer.
  [[nodiscard]] Renderer& renderer();

  /// The render scale, in (0, 1]. The scene is rendered at this fraction of `size()` and then upscaled.
  /// The HUD is always drawn at full resolution.
  double resolution = 1;

 private:
  class State;
  std::unique_ptr<State> state_;
  /// Follows `state_`, so that it is destroyed before the context.
  Hud hud_;
};

}  // namespace orrery
