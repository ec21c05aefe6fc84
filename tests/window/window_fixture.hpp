#pragma once

#include <orrery/window.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/screen.hpp"
#include "support/virtual_display.hpp"

namespace orrery::test {

/// Returns the left, top, right and bottom edges of the pixels whose red channel exceeds half.
inline glm::ivec4 get_ink_bounds(const Image& image) {
  glm::ivec4 bounds(image.width, image.height, 0, 0);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (image.at(x, y).r > 127)
        bounds = {std::min(bounds[0], x), std::min(bounds[1], y), std::max(bounds[2], x + 1),
                  std::max(bounds[3], y + 1)};
    }
  }
  return bounds;
}

inline double get_ink_area(const Image& image) {
  double area = 0;
  for (const glm::u8vec4& pixel : image.pixels) area += pixel.r / 255.0;
  return area;
}

/// A window of 320 x 200 pixels with a black background, in its first frame.
class WindowFixture : public testing::Test {
 protected:
  static void SetUpTestSuite() { start_virtual_display(); }  // NOLINT(readability-identifier-naming)

  WindowFixture() {
    scene.sky.background = glm::vec3(0);
    window.renderer().settings.image_based_lighting = false;
    EXPECT_TRUE(window.next_frame());
  }

  /// Draws the frame, starts the next one, and returns what was displayed.
  Image finish_frame() {
    window.draw(scene, {});
    Image image = capture_screen(window.size());
    EXPECT_TRUE(window.next_frame());
    return image;
  }

  Window window{{.size = {320, 200}, .vsync = false}};
  Hud& hud = window.hud();
  Scene scene;
};

}  // namespace orrery::test
