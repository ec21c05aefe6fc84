#pragma once

#include <orrery/window/input.hpp>

#include <optional>

namespace orrery::detail::window {

/// Reads GLFW's gamepads. Each keeps its index in `Input::gamepads` for as long as it is connected.
class GamepadPoller {
 public:
  /// Returns the current state, with the changes since the previous call.
  const decltype(Input::gamepads)& poll();

 private:
  decltype(Input::gamepads) gamepads_;
  /// GLFW's joystick ID for each element of `gamepads_`. GLFW also gives IDs to devices that are not
  /// gamepads.
  std::array<std::optional<int>, std::tuple_size_v<decltype(gamepads_)>> joystick_ids_;
};

}  // namespace orrery::detail::window
