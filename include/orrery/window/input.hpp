// Per-frame keyboard, mouse and gamepad state.
#pragma once

#include <orrery/window/gamepad.hpp>

#include <array>

namespace orrery {

/// A mouse button or a physical key. Keys are named after their position on a US keyboard, so W, A, S and D
/// keep their arrangement in every layout. The values are GLFW's, and any other GLFW key code can be cast to
/// a Key.
enum class Key : std::uint16_t {
  left_button = 0,     ///< The left mouse button.
  right_button = 1,    ///< The right mouse button.
  middle_button = 2,   ///< The middle mouse button.
  space = 32,          ///< The space bar.
  digit_0 = 48,        ///< The 0 key in the number row.
  digit_1 = 49,        ///< The 1 key in the number row.
  digit_2 = 50,        ///< The 2 key in the number row.
  digit_3 = 51,        ///< The 3 key in the number row.
  digit_4 = 52,        ///< The 4 key in the number row.
  digit_5 = 53,        ///< The 5 key in the number row.
  digit_6 = 54,        ///< The 6 key in the number row.
  digit_7 = 55,        ///< The 7 key in the number row.
  digit_8 = 56,        ///< The 8 key in the number row.
  digit_9 = 57,        ///< The 9 key in the number row.
  a = 65,              ///< The A key.
  b = 66,              ///< The B key.
  c = 67,              ///< The C key.
  d = 68,              ///< The D key.
  e = 69,              ///< The E key.
  f = 70,              ///< The F key.
  g = 71,              ///< The G key.
  h = 72,              ///< The H key.
  i = 73,              ///< The I key.
  j = 74,              ///< The J key.
  k = 75,              ///< The K key.
  l = 76,              ///< The L key.
  m = 77,              ///< The M key.
  n = 78,              ///< The N key.
  o = 79,              ///< The O key.
  p = 80,              ///< The P key.
  q = 81,              ///< The Q key.
  r = 82,              ///< The R key.
  s = 83,              ///< The S key.
  t = 84,              ///< The T key.
  u = 85,              ///< The U key.
  v = 86,              ///< The V key.
  w = 87,              ///< The W key.
  x = 88,              ///< The X key.
  y = 89,              ///< The Y key.
  z = 90,              ///< The Z key.
  escape = 256,        ///< The Escape key.
  enter = 257,         ///< The Enter key.
  tab = 258,           ///< The Tab key.
  backspace = 259,     ///< The Backspace key.
  right = 262,         ///< The right arrow key.
  left = 263,          ///< The left arrow key.
  down = 264,          ///< The down arrow key.
  up = 265,            ///< The up arrow key.
  f1 = 290,            ///< The F1 key. F2 to F25 follow it.
  f11 = 300,           ///< The F11 key.
  left_shift = 340,    ///< The left Shift key.
  left_control = 341,  ///< The left Control key.
  left_alt = 342,      ///< The left Alt key.
};

/// The keyboard, mouse and gamepad state of one frame, and its changes since the previous frame.
struct Input {
  /// The time since the previous frame, in seconds. It is 0 in the first frame.
  double seconds = 0;
  /// The cursor position, in pixels from the framebuffer's top left corner.
  glm::dvec2 cursor{0};
  /// The cursor displacement since the previous frame, in pixels. In a frame in which a drag begins or ends,
  /// it includes only the motion while a button was down, unless the cursor is captured.
  glm::dvec2 motion{0};
  /// The scroll wheel's rotation since the previous frame, in notches. Positive is away from the user.
  double wheel = 0;
  /// The keys that are currently down, indexed by Key.
  std::bitset<512> down{};
  /// The keys that were pressed since the previous frame, indexed by Key.
  std::bitset<512> went_down{};
  /// The keys that were released since the previous frame, indexed by Key.
  std::bitset<512> went_up{};
  /// The gamepads. A new one takes the lowest free index, and keeps it until it is disconnected.
  std::array<Gamepad, 4> gamepads{};

  /// Returns whether `key` is down, or was both pressed and released since the previous frame.
  [[nodiscard]] bool held(Key key) const { return down.test(static_cast<std::size_t>(key)) || pressed(key); }
  /// Returns whether `key` was pressed since the previous frame. Auto-repeat is ignored.
  [[nodiscard]] bool pressed(Key key) const { return went_down.test(static_cast<std::size_t>(key)); }
  /// Returns whether `key` was released since the previous frame.
  [[nodiscard]] bool released(Key key) const { return went_up.test(static_cast<std::size_t>(key)); }
  /// Returns -1 if only `negative` is held, 1 if only `positive` is held, and otherwise 0.
  [[nodiscard]] double axis(Key negative, Key positive) const {
    return (held(positive) ? 1 : 0) - (held(negative) ? 1 : 0);
  }
};

}  // namespace orrery
