#pragma once

#include <orrery/render/renderer.hpp>

namespace orrery::detail::render {

/// The camera, viewport and settings of the frame being drawn.
struct FrameContext {
  const Camera& camera;
  glm::ivec2 size;
  /// From camera-relative world space to clip space.
  glm::dmat4 view_projection;
  const RenderSettings& settings;
  mutable std::optional<DSphere> cached_scene_extent{};

  /// Returns `Scene::extent` of the `scene` being drawn. Only the first call visits its moving objects.
  [[nodiscard]] DSphere get_scene_extent(const Scene& scene) const {
    if (!cached_scene_extent) cached_scene_extent = scene.extent();
    return *cached_scene_extent;
  }
  [[nodiscard]] double aspect() const { return static_cast<double>(size.x) / size.y; }
  [[nodiscard]] bool is_perspective() const { return camera.orthographic_height == 0; }
  /// Rotates `camera_vector` from camera space to world space.
  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& camera_vector) const {
    return glm::normalize(camera.rotation) * camera_vector;
  }
  /// Returns half the height of the view volume at `depth`.
  [[nodiscard]] double half_height(double depth) const {
    return is_perspective() ? depth * std::tan(camera.field_of_view / 2) : camera.orthographic_height / 2;
  }
};

}  // namespace orrery::detail::render
