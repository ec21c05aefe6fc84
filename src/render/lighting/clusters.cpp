// Olsson, Billeter and Assarsson, "Clustered deferred and forward shading", 2012.
#include "render/lighting/clusters.hpp"

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <utility>

namespace orrery::detail::render {
namespace {

/// Returns x, y and z of `cluster_depth` (see shaders/common.glsl): logarithmic slices over the depth range
/// of the lights. The first and last slices extend to infinity.
glm::vec3 compute_slice_parameters(std::span<const Clusters::Item> items, const FrameContext& frame,
                                   int slices) {
  float from = infinity<float>;
  float to = -infinity<float>;
  for (const auto& [center, radius, value] : items) {
    if (radius < infinity<float>) {
      from = std::min(from, center.z - radius);
      to = std::max(to, center.z + radius);
    }
  }
  from = std::max(from, static_cast<float>(frame.camera.z_near));
  if (!(to > from)) return {0, 0, 0};
  const float shift = frame.is_perspective() ? to / 100 : to - 2 * from;
  const float scale = static_cast<float>(slices) / std::max(std::log2((to + shift) / (from + shift)), 1e-3F);
  return {shift, scale, -std::log2(from + shift) * scale};
}

}  // namespace

bool Clusters::collect_tile_ranges(std::span<const Item> items, const FrameContext& frame,
                                   const FrameBlock& block, std::size_t max_texels) {
  const glm::ivec3 grid = block.cluster_grid;
  const glm::vec4 depths = block.cluster_depth;
  const auto slice_at = [&](float depth, float margin) {
    const float slice = std::log2(std::max(depth + depths.x, 1e-30F)) * depths.y + depths.z + margin;
    return static_cast<int>(std::clamp(slice, 0.0F, static_cast<float>(grid.z - 1)));
  };
  // The margins cover a shader's own rounding, and samples that are off their pixel's centre.
  const auto depth_at = [&](int slice, float margin) {
    if (slice == 0 || slice == grid.z) return slice == 0 ? -infinity<float> : infinity<float>;
    return std::exp2((static_cast<float>(slice) + margin - depths.z) / depths.y) - depths.x;
  };
  const auto zoom = static_cast<float>(frame.size.y / (2 * frame.half_height(1)));
  const auto tile_at = [&](const glm::vec2& position, float margin) {
    const glm::vec2 pixel = position * zoom + glm::vec2(frame.size) / 2.0F + margin;
    return glm::u16vec2(glm::clamp(pixel * depths.w, glm::vec2(0), glm::vec2(grid - 1)));
  };
  const auto z_near = static_cast<float>(frame.camera.z_near);

  ranges_.clear();
  std::size_t texels = static_cast<std::size_t>(grid.x) * grid.y * grid.z + 1;
  for (const auto& [center, radius, value] : items) {
    const bool is_unbounded = radius == infinity<float>;
    const int last = is_unbounded ? grid.z - 1 : slice_at(center.z + radius, 0.01F);
    for (int slice = is_unbounded ? 0 : slice_at(center.z - radius, -0.01F); slice <= last; ++slice) {
      TileRange range{{0, 0}, grid - 1, static_cast<std::uint32_t>(slice), value};
      if (!is_unbounded) {
        const float from = std::max({depth_at(slice, -0.01F), center.z - radius, z_near});
        const float to = std::max(std::min(depth_at(slice + 1, 0.01F), center.z + radius), from);
        const float depth_offset = std::abs(std::clamp(center.z, from, to) - center.z);
        const float section_radius =
            std::sqrt(std::max(radius - depth_offset, 0.0F)) * std::sqrt(radius + depth_offset);
        const glm::vec2 section_min = glm::vec2(center) - section_radius;
        const glm::vec2 section_max = glm::vec2(center) + section_radius;
        range.min = tile_at(
            frame.is_perspective() ? glm::min(section_min / from, section_min / to) : section_min, -1);
        range.max =
            tile_at(frame.is_perspective() ? glm::max(section_max / from, section_max / to) : section_max, 1);
      }
      texels += static_cast<std::size_t>(range.max.x - range.min.x + 1) * (range.max.y - range.min.y + 1);
      if (texels > max_texels) return false;
      ranges_.push_back(range);
    }
  }
  return true;
}

void Clusters::assign(std::span<const Item> items, const FrameContext& frame, std::size_t max_texels,
                      FrameBlock& block) {
  ORRERY_ASSERT(max_texels >= items.size() + 2);
  // A coarser grid only adds lights that contribute zero to a pixel, so the image does not change.
  max_texels = std::min(max_texels, 200'000 + 16 * items.size());
  const bool all_unbounded =
      std::ranges::all_of(items, [](const Item& item) { return item.radius == infinity<float>; });
  const int side = std::max(frame.size.x, frame.size.y);
  for (int tiles = all_unbounded ? 1 : 40, slices = all_unbounded ? 1 : 24;;
       tiles = (tiles + 1) / 2, slices = (slices + 1) / 2) {
    const int tile = (side + tiles - 1) / tiles;
    const glm::vec3 depths = compute_slice_parameters(items, frame, slices);
    block.cluster_grid = {(frame.size + tile - 1) / tile, depths.y == 0 ? 1 : slices, 0};
    block.cluster_depth = {depths, 1.0F / static_cast<float>(tile)};
    if (collect_tile_ranges(items, frame, block, max_texels)) break;
  }

  const glm::uvec3 grid = block.cluster_grid;
  const auto for_each_cell = [&](const auto& visit) {
    for (const TileRange& range : ranges_) {
      for (std::uint32_t y = range.min.y; y <= range.max.y; ++y) {
        const std::uint32_t row = 1 + grid.x * (y + grid.y * range.slice);
        for (std::uint32_t x = range.min.x; x <= range.max.x; ++x) visit(texels_[row + x], range.value);
      }
    }
  };
  // Counting sort: a cluster's entry is first its light count, then the start of its list, and finally the
  // end.
  texels_.assign(grid.x * grid.y * grid.z + 1, 0);
  for_each_cell([](std::uint32_t& count, std::uint32_t /*value*/) { ++count; });
  auto next = static_cast<std::uint32_t>(texels_.size());
  for (std::uint32_t& entry : texels_) next += std::exchange(entry, next);
  texels_.resize(next);
  for_each_cell([&](std::uint32_t& end, std::uint32_t value) { texels_[end++] = value; });
}

}  // namespace orrery::detail::render
