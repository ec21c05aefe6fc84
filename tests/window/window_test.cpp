#include "window/window_fixture.hpp"

// Xlib's macros would break the headers above.
#include <epoxy/glx.h>

namespace orrery::test {
namespace {

TEST(WindowContext, IsReboundAfterHeadlessContext) {
  start_virtual_display();
  Window window({.size = {32, 32}});
  EXPECT_FALSE(window.renderer().restores_gl_state);
  // On Wayland, a HeadlessContext replaces the window's EGL context without GLFW's knowledge. Releasing the
  // GLX context directly gives the same state on X11.
  const auto* const window_context = glXGetCurrentContext();
  glXMakeCurrent(glXGetCurrentDisplay(), 0, nullptr);
  const HeadlessContext headless;

  Scene scene;
  scene.sky.background = {1, 0, 0};
  window.draw(scene, {});
  EXPECT_EQ(glXGetCurrentContext(), window_context);
  EXPECT_EQ(window.renderer().read().at(0, 0), glm::u8vec4(255, 0, 0, 255));
}

}  // namespace
}  // namespace orrery::test
