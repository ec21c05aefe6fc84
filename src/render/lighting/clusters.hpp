#pragma once

#include "render/frame_block.hpp"
#include "render/frame_context.hpp"

namespace orrery::detail::render {

/// Lists the lights that reach each cell of a grid of screen tiles and depth slices.
class Clusters {
 public:
  struct Item {
    /// In camera space, but with +z forward. A directional light has an infinite `radius`.
    glm::vec3 center;
    float radius;
    /// The value to store in the list of each cluster that the light overlaps.
    std::uint32_t value;
  };

  /// Builds the lists for the finest grid that fits in `max_texels`, which must be at least `items.size()` +
  /// 2. Writes the cluster fields of `block`.
  void assign(std::span<const Item> items, const FrameContext& frame, std::size_t max_texels,
              FrameBlock& block);

  /// The contents of `orrery_clusters` (see shaders/lighting.glsl).
  [[nodiscard]] std::span<const std::uint32_t> texels() const { return texels_; }

 private:
  /// The inclusive range of tiles that an item overlaps in one slice.
  struct TileRange {
    glm::u16vec2 min;
    glm::u16vec2 max;
    std::uint32_t slice;
    std::uint32_t value;
  };

  /// Fills `ranges_`. Returns false as soon as the lists would exceed `max_texels`.
  bool collect_tile_ranges(std::span<const Item> items, const FrameContext& frame, const FrameBlock& block,
                           std::size_t max_texels);

  std::vector<TileRange> ranges_;
  std::vector<std::uint32_t> texels_;
};

}  // namespace orrery::detail::render
