// Reads what an X server displays. Xlib's names collide with Orrery's, so it is used only in screen.cpp.
#pragma once

#include <orrery/assets/image.hpp>

#include <glm/vec2.hpp>

namespace orrery::test {

/// Returns `size` pixels from the top left corner of the screen of the current OpenGL context. Without a
/// window manager, every window is there.
Image capture_screen(const glm::ivec2& size);

}  // namespace orrery::test
