// The scene of the render suite, as data that is independent of the engine that draws it.
#pragma once

#include <orrery/scene/scene.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace orrery::bench {

struct RenderScene {
  struct Instance {
    std::uint32_t mesh_index;
    std::uint32_t material_index;
    glm::vec3 position;  ///< The position in frame 0.
    float radius;        ///< The uniform scale of the mesh, whose own radius is 1.
  };

  std::vector<Mesh> meshes;
  std::vector<Material> materials{};
  std::vector<Instance> instances{};
  /// The first `moving_count` instances move in every frame. The others are static.
  std::size_t moving_count = 0;
  Light directional_light;
  Sky sky;
  /// At the origin, looking along -Z.
  Camera camera;
  /// In pixels.
  glm::ivec2 viewport_size;

  [[nodiscard]] double aspect_ratio() const { return static_cast<double>(viewport_size.x) / viewport_size.y; }

  /// Returns the position of a moving instance in frame `frame_index`. The motion is a vertical sawtooth.
  [[nodiscard]] glm::vec3 compute_position(std::size_t instance_index, int frame_index) const {
    constexpr int period_frames = 32;
    constexpr float rise_per_frame = 0.01F;
    return instances[instance_index].position +
           glm::vec3(0, rise_per_frame * static_cast<float>(frame_index % period_frames), 0);
  }
};

/// Returns a seeded scene of `instance_count` spheres, with four meshes and eight materials, at distances of
/// 10 to 200 from the camera. About a fifth are in the view frustum, and a tenth move.
RenderScene make_render_scene(std::size_t instance_count);

}  // namespace orrery::bench
