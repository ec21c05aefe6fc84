// The scene of the animation suite, as data that is independent of the engine that draws it.
#pragma once

#include <orrery/assets/model.hpp>

#include "render_scene.hpp"

namespace orrery::bench {

/// Characters that each blend two looping clips, and move in every frame.
struct Crowd {
  static constexpr double frame_seconds = 1.0 / 60;

  /// It has one skin, linear channels, and its bind pose as its default pose.
  Model model;
  std::array<std::uint32_t, 2> clips;
  /// The weight of the second clip. The first has the remainder.
  float blend_weight = 0.4F;
  /// The positions, the one material, the light and the camera. It has no meshes.
  RenderScene scene;

  /// Returns the time in both clips at which a character starts, so that no two share a pose.
  static double get_start_time(std::size_t character) { return 0.0137 * static_cast<double>(character); }
};

}  // namespace orrery::bench
