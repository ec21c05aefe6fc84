// The engine interface of the render suite, and its peers: OGRE, if it is installed, and two baselines.
#pragma once

#include <orrery/bounds/cull.hpp>
#include <orrery/scene/scene.hpp>

#include "crowd.hpp"
#include "render_scene.hpp"

#include <functional>
#include <span>

namespace orrery::bench {

/// A renderer that draws one scene. The functions are empty if the renderer is unavailable.
struct RenderBackend {
  /// Draws frames 0 to `frame_count - 1`, and waits for each to complete.
  std::function<void(int frame_count)> draw_frames;
  /// Returns the image of the last frame.
  std::function<Image()> read_image;
};

/// Returns a backend that draws `scene` with OGRE. It requires an X display, and leaves no OpenGL context
/// current between calls. `scene` must outlive it.
RenderBackend make_ogre_backend(const RenderScene& scene);

/// Returns a backend that draws `crowd` with OGRE, on the terms of `make_ogre_backend`.
RenderBackend make_ogre_crowd_backend(const Crowd& crowd);

/// Returns a backend whose fragment shader loops over all point `lights`. It draws a square floor of
/// `material`, centred on the origin, in the current OpenGL context.
RenderBackend make_light_loop_backend(float floor_half_extent, const Material& material,
                                      std::span<const Light> lights, const Sky& sky, const Camera& camera,
                                      const glm::ivec2& viewport_size);

/// Culls `spheres` with a branchless loop that the compiler vectorises, as in Filament's culler, followed by
/// a branchless compaction. Writes the indices of those in `frustum` to `visible_indices`, and returns their
/// number. `visibility_flags` is scratch space. Both arrays need one element per sphere.
std::size_t cull_baseline(const Frustum& frustum, const SphereArrays& spheres, std::uint8_t* visibility_flags,
                          std::uint32_t* visible_indices);

}  // namespace orrery::bench
