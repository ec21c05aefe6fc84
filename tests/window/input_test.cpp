#include "window/window_fixture.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <map>
#include <thread>

namespace {

/// The connected gamepads, by joystick ID. A test machine has no device and cannot create one, so the two
/// functions below replace those of the shared library.
std::map<int, GLFWgamepadstate> mock_gamepads;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int glfwJoystickIsGamepad(int id) { return mock_gamepads.contains(id) ? GLFW_TRUE : GLFW_FALSE; }

int glfwGetGamepadState(int id, GLFWgamepadstate* state) {
  if (mock_gamepads.contains(id)) *state = mock_gamepads[id];
  return glfwJoystickIsGamepad(id);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace orrery::test {
namespace {

class WindowInput : public WindowFixture {
 protected:
  /// Runs the xdotool `commands`, and then presses a key. Returns the motion in the frames up to that press.
  glm::dvec2 send_events(const std::string& commands) {
    EXPECT_EQ(std::system(("xdotool " + commands + " key z").c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
    glm::dvec2 motion(0);
    wait_until([&] {
      motion += window.input().motion;
      return window.input().pressed(Key::z);
    });
    return motion;
  }

  /// Runs frames until `condition` returns true, for at most 20 s.
  template <class Condition>
  void wait_until(const Condition& condition) {
    for (int frame = 0; frame < 4000 && window.next_frame(); ++frame) {
      if (condition()) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    FAIL() << "timeout";
  }
};

TEST_F(WindowInput, GamepadsKeepTheirIndices) {
  const auto& gamepads = window.input().gamepads;
  mock_gamepads[5] = {{}, {0.36F, -0.48F, 0.1F, 0.1F, -1, 0}};
  mock_gamepads[5].buttons[GLFW_GAMEPAD_BUTTON_DPAD_LEFT] = GLFW_PRESS;
  ASSERT_TRUE(window.next_frame());
  EXPECT_LT(glm::distance(gamepads[0].left_stick, glm::dvec2(0.3, 0.4)), 1e-6);
  EXPECT_EQ(gamepads[0].right_stick, glm::dvec2(0));
  EXPECT_EQ(gamepads[0].left_trigger, 0);
  EXPECT_EQ(gamepads[0].right_trigger, 0.5);
  EXPECT_TRUE(gamepads[0].pressed(GamepadButton::left));
  EXPECT_FALSE(gamepads[1].is_connected);

  mock_gamepads[2] = {{}, {1, 1, 0, 0, -1, -1}};
  ASSERT_TRUE(window.next_frame());
  EXPECT_TRUE(gamepads[0].held(GamepadButton::left));
  EXPECT_FALSE(gamepads[0].pressed(GamepadButton::left));
  EXPECT_NEAR(glm::length(gamepads[1].left_stick), 1, 1e-12);

  mock_gamepads.erase(5);
  ASSERT_TRUE(window.next_frame());
  EXPECT_TRUE(gamepads[0].released(GamepadButton::left));
  EXPECT_EQ(gamepads[0].left_stick, glm::dvec2(0));
  EXPECT_FALSE(gamepads[0].is_connected);
  EXPECT_TRUE(gamepads[1].is_connected);
  mock_gamepads.clear();
}

TEST_F(WindowInput, CapturedCursorMovesWithoutBounds) {
  send_events("search --onlyvisible --name Orrery windowfocus --sync mousemove 30 40");
  window.set_cursor_captured(true);
  EXPECT_TRUE(window.is_cursor_captured());
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(send_events("mousemove_relative 100 5 click 1 mousemove_relative 20 5"), glm::dvec2(120, 10))
        << i;
  window.set_cursor_captured(false);
  EXPECT_EQ(send_events("mousemove_relative 3 4"), glm::dvec2(3, 4));
  EXPECT_EQ(window.input().cursor, glm::dvec2(33, 44));
}

TEST_F(WindowInput, FullscreenCoversTheScreenAndRestores) {
  window.set_fullscreen(true);
  wait_until([&] { return window.size() == glm::ivec2(1280, 800); });
  EXPECT_TRUE(window.is_fullscreen());
  window.resolution = 0.05;
  // A driver may resize its buffers only at a swap.
  window.draw(scene, {});
  hud.draw_rectangle({{1, 1}}, {1, 1}, glm::vec4(1));
  EXPECT_EQ(finish_frame().at(1279, 799), glm::u8vec4(255));
  window.set_fullscreen(false);
  wait_until([&] { return window.size() == glm::ivec2(320, 200); });
  EXPECT_FALSE(window.is_fullscreen());
}

}  // namespace
}  // namespace orrery::test
