#include <orrery/window/controls.hpp>

#include <algorithm>
#include <numbers>

namespace orrery {
namespace {

/// Whether `button` is held, or was released in this frame, whose cursor motion is still part of the drag.
bool is_dragging(const Input& input, Key button) { return input.held(button) || input.released(button); }

/// Yaws `camera` about the world's Y axis by `angles.x`, and pitches it by `angles.y`, in radians. The pitch
/// is clamped at the vertical.
void rotate_camera(Camera& camera, const glm::dvec2& angles) {
  using std::numbers::pi;
  const double pitch = std::asin(std::clamp((camera.rotation * glm::dvec3(0, 0, -1)).y, -1.0, 1.0));
  const double pitch_delta = std::clamp(pitch + angles.y, -pi / 2, pi / 2) - pitch;
  camera.rotation = glm::normalize(glm::angleAxis(angles.x, glm::dvec3(0, 1, 0)) * camera.rotation *
                                   glm::angleAxis(pitch_delta, glm::dvec3(1, 0, 0)));
}

}  // namespace

void CameraControls::update(const Input& input, int viewport_height) {
  using std::numbers::pi;
  constexpr double zoom_per_notch = 0.85;
  constexpr double max_frame_seconds = 0.25;

  // In viewport heights.
  const glm::dvec2 drag = input.motion / std::max<double>(viewport_height, 1);
  const bool is_orbiting = is_dragging(input, Key::left_button);
  if (is_orbiting || is_dragging(input, Key::right_button)) {
    const glm::dvec3 pivot = target();
    rotate_camera(camera, -drag * (is_orbiting ? pi : pi / 2));
    if (is_orbiting) camera.position += pivot - target();
  } else if (is_dragging(input, Key::middle_button)) {
    // Scaling by the view's height at the pivot makes the pivot follow the cursor.
    const double view_height = camera.orthographic_height > 0
                                   ? camera.orthographic_height
                                   : 2 * distance * std::tan(camera.field_of_view / 2);
    camera.position += camera.rotation * glm::dvec3(-drag.x, drag.y, 0) * view_height;
  }

  const double zoom = std::pow(zoom_per_notch, input.wheel);
  if (camera.orthographic_height > 0) {
    camera.orthographic_height *= zoom;
  } else if (input.wheel != 0) {
    camera.position += camera.rotation * glm::dvec3(0, 0, distance * (zoom - 1));
    distance *= zoom;
    camera.z_near = std::min(camera.z_near * zoom, camera.z_far / 2);
  }

  const glm::dvec3 fly_direction =
      camera.rotation * glm::dvec3(input.axis(Key::a, Key::d), 0, input.axis(Key::w, Key::s)) +
      glm::dvec3(0, input.axis(Key::q, Key::e), 0);
  // In multiples of `distance` per second.
  const double fly_speed = input.held(Key::left_shift) ? 2 : 0.5;
  camera.position += fly_direction * (distance * std::min(input.seconds, max_frame_seconds) * fly_speed);
}

}  // namespace orrery
