// Greene, Kass and Miller, "Hierarchical Z-buffer visibility", 1993. It needs no OpenGL context.
#pragma once

#include "render/frame_block.hpp"
#include "render/frame_context.hpp"

namespace orrery::detail::render {

/// The farthest depth of the occluders in each tile of the image, and in each square of 2^n tiles.
class DepthPyramid {
 public:
  /// The side of a tile in pixels.
  static constexpr int tile_size = 8;

  /// Returns the number of tiles that cover an image of `size` pixels.
  static glm::ivec2 count_tiles(const glm::ivec2& size) { return (size + (tile_size - 1)) / tile_size; }

  /// Builds the pyramid for the camera of `context` and `block`. `tile_depths` has the reversed window depth
  /// of each tile, with the bottom row first.
  void build(const FrameContext& context, const FrameBlock& block, std::span<const float> tile_depths);
  /// Whether everything that an object within the world-space `sphere` can draw is behind the occluders.
  [[nodiscard]] bool is_occluded(const Sphere& sphere) const;

 private:
  struct Level {
    glm::ivec2 size;
    std::size_t first_index;
  };

  std::vector<Level> levels_;
  std::vector<float> depths_;
  glm::dvec3 eye_{0};
  /// From camera-relative world space to right, up and forward.
  glm::dmat3 to_view_{1};
  /// `FrameBlock::depth_projection`.
  glm::dvec4 depth_projection_{0};
  glm::dvec2 center_pixel_{0};
  /// At a depth of 1.
  double pixels_per_unit_ = 0;
  /// How far, in pixels, points and lines extend beyond their vertices.
  double pixel_margin_ = 0;
  double z_near_ = 0;
  bool is_perspective_ = true;
};

}  // namespace orrery::detail::render
