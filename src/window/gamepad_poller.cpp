#include "window/gamepad_poller.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <glm/geometric.hpp>

#include <algorithm>

namespace orrery::detail::window {
namespace {

/// The dead zone is radial, so it preserves the stick's direction. GLFW's +y is toward the player.
glm::dvec2 convert_stick(float x, float y) {
  const glm::dvec2 deflection(x, -y);
  const double length = glm::length(deflection);
  if (length <= Gamepad::dead_zone) return glm::dvec2(0);
  return (std::min(length, 1.0) - Gamepad::dead_zone) / (1 - Gamepad::dead_zone) / length * deflection;
}

Gamepad convert_gamepad(const GLFWgamepadstate& state) {
  Gamepad gamepad{
      .is_connected = true,
      .left_stick = convert_stick(state.axes[GLFW_GAMEPAD_AXIS_LEFT_X], state.axes[GLFW_GAMEPAD_AXIS_LEFT_Y]),
      .right_stick =
          convert_stick(state.axes[GLFW_GAMEPAD_AXIS_RIGHT_X], state.axes[GLFW_GAMEPAD_AXIS_RIGHT_Y]),
      .left_trigger = (state.axes[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER] + 1) / 2,
      .right_trigger = (state.axes[GLFW_GAMEPAD_AXIS_RIGHT_TRIGGER] + 1) / 2};
  for (int button = 0; button <= GLFW_GAMEPAD_BUTTON_LAST; ++button)
    gamepad.down.set(button, state.buttons[button] == GLFW_PRESS);
  return gamepad;
}

}  // namespace

const decltype(Input::gamepads)& GamepadPoller::poll() {
  for (int id = GLFW_JOYSTICK_1; id <= GLFW_JOYSTICK_LAST; ++id) {
    if (std::ranges::contains(joystick_ids_, id) || glfwJoystickIsGamepad(id) == GLFW_FALSE) continue;
    auto* const free_slot = std::ranges::find(joystick_ids_, std::optional<int>());
    if (free_slot != joystick_ids_.end()) *free_slot = id;
  }
  for (std::size_t index = 0; index < gamepads_.size(); ++index) {
    std::optional<int>& id = joystick_ids_[index];
    GLFWgamepadstate state{};
    if (id && glfwGetGamepadState(*id, &state) == GLFW_FALSE) id.reset();
    Gamepad gamepad = id ? convert_gamepad(state) : Gamepad();
    gamepad.went_down = gamepad.down & ~gamepads_[index].down;
    gamepad.went_up = gamepads_[index].down & ~gamepad.down;
    gamepads_[index] = gamepad;
  }
  return gamepads_;
}

}  // namespace orrery::detail::window
