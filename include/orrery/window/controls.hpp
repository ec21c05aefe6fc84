// Mouse and keyboard camera navigation.
#pragma once

#include <orrery/assets/camera.hpp>
#include <orrery/window/input.hpp>

namespace orrery {

/// Orbit, pan, zoom and fly controls. Speeds are proportional to `distance`, to suit any model size.
struct CameraControls {
  /// A two-line summary of the bindings, for `Window::print`.
  static constexpr const char* help =
      "left drag: orbit   middle drag: pan   wheel: zoom\nright drag: look   W A S D Q E: fly   shift: "
      "faster";

  /// The camera that `update` moves.
  Camera camera;
  /// The distance from the camera to the orbit pivot, in world units.
  double distance = 5;

  /// Returns the orbit pivot in world space: the point `distance` in front of the camera.
  [[nodiscard]] glm::dvec3 target() const {
    return camera.position + camera.rotation * glm::dvec3(0, 0, -distance);
  }
  /// Applies one frame's `input` to `camera` and `distance`. `viewport_height` is in pixels.
  void update(const Input& input, int viewport_height);
};

}  // namespace orrery
