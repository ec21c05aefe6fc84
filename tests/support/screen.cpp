#include "support/screen.hpp"

#include <X11/Xutil.h>
#include <epoxy/glx.h>

// GLFW, GLX and Xlib never free some memory, and are unloaded before a suppression could name them.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __lsan_is_turned_off() { return 1; }

namespace orrery::test {

Image capture_screen(const glm::ivec2& size) {
  glFinish();
  Display* display = glXGetCurrentDisplay();
  Image image{size.x, size.y};
  XImage* screen =
      XGetImage(display, XDefaultRootWindow(display), 0, 0, image.width, image.height, XAllPlanes(), ZPixmap);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const unsigned long pixel = XGetPixel(screen, x, y);
      image.pixels.emplace_back(pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255, 255);
    }
  }
  XDestroyImage(screen);
  return image;
}

}  // namespace orrery::test
