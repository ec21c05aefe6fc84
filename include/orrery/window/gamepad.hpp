// Per-frame gamepad state.
#pragma once

#include <glm/vec2.hpp>

#include <bitset>
#include <cstdint>

namespace orrery {

/// A gamepad button, named after its position on an Xbox controller. The values are GLFW's.
enum class GamepadButton : std::uint8_t {
  a,             ///< The bottom face button; cross on a PlayStation controller.
  b,             ///< The right face button; circle.
  x,             ///< The left face button; square.
  y,             ///< The top face button; triangle.
  left_bumper,   ///< The left shoulder button.
  right_bumper,  ///< The right shoulder button.
  back,          ///< The Back or Select button.
  start,         ///< The Start or Options button.
  guide,         ///< The button with the logo.
  left_stick,    ///< A press on the left stick.
  right_stick,   ///< A press on the right stick.
  up,            ///< Up on the directional pad.
  right,         ///< Right on the directional pad.
  down,          ///< Down on the directional pad.
  left,          ///< Left on the directional pad.
};

/// A gamepad's state in one frame, and its changes since the previous frame. A gamepad that is not connected
/// is at rest, so it can be read without a check.
struct Gamepad {
  /// The deflection below which a stick reads as 0. The remaining range is stretched to [0, 1].
  static constexpr double dead_zone = 0.2;

  /// Whether a gamepad is connected.
  bool is_connected = false;
  /// The left stick's deflection, with a length of at most 1. +x is right, and +y is away from the player.
  glm::dvec2 left_stick{0};
  /// The right stick's deflection, with a length of at most 1. +x is right, and +y is away from the player.
  glm::dvec2 right_stick{0};
  /// The left trigger's travel, in [0, 1].
  double left_trigger = 0;
  /// The right trigger's travel, in [0, 1].
  double right_trigger = 0;
  /// The buttons that are currently down, indexed by GamepadButton.
  std::bitset<16> down{};
  /// The buttons that were pressed since the previous frame, indexed by GamepadButton.
  std::bitset<16> went_down{};
  /// The buttons that were released since the previous frame, indexed by GamepadButton.
  std::bitset<16> went_up{};

  /// Returns whether `button` is down.
  [[nodiscard]] bool held(GamepadButton button) const { return down.test(static_cast<std::size_t>(button)); }
  /// Returns whether `button` was pressed since the previous frame.
  [[nodiscard]] bool pressed(GamepadButton button) const {
    return went_down.test(static_cast<std::size_t>(button));
  }
  /// Returns whether `button` was released since the previous frame.
  [[nodiscard]] bool released(GamepadButton button) const {
    return went_up.test(static_cast<std::size_t>(button));
  }
};

}  // namespace orrery
