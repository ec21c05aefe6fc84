#include "render/depth_pyramid.hpp"

#include <bit>

namespace orrery::detail::render {

void DepthPyramid::build(const FrameContext& context, const FrameBlock& block,
                         std::span<const float> tile_depths) {
  eye_ = context.camera.position;
  to_view_ = glm::transpose(
      glm::dmat3(context.to_world({1, 0, 0}), context.to_world({0, 1, 0}), context.to_world({0, 0, -1})));
  depth_projection_ = block.depth_projection;
  center_pixel_ = glm::dvec2(context.size) / 2.0;
  pixels_per_unit_ = center_pixel_.y / context.half_height(1);
  pixel_margin_ = context.settings.point_size / 2 + 1;
  z_near_ = context.camera.z_near;
  is_perspective_ = context.is_perspective();

  depths_.assign_range(tile_depths);
  levels_.assign(1, {count_tiles(context.size), 0});
  while (levels_.back().size != glm::ivec2(1)) {
    const Level source = levels_.back();
    const glm::ivec2 size = (source.size + 1) / 2;
    levels_.push_back({size, depths_.size()});
    const auto read = [&](int x, int y) {
      return depths_[source.first_index + std::min<std::size_t>(y, source.size.y - 1) * source.size.x +
                     std::min(x, source.size.x - 1)];
    };
    for (int y = 0; y < 2 * size.y; y += 2) {
      for (int x = 0; x < 2 * size.x; x += 2)
        depths_.push_back(std::min({read(x, y), read(x + 1, y), read(x, y + 1), read(x + 1, y + 1)}));
    }
  }
}

bool DepthPyramid::is_occluded(const Sphere& sphere) const {
  const glm::dvec3 center = to_view_ * (glm::dvec3(sphere.center) - eye_);
  const double radius = sphere.radius;
  // Points and lines are drawn up to two pixel widths closer. The third covers the rounding of the depths.
  const double nearest = center.z - radius - 3 * (is_perspective_ ? center.z : 1) / pixels_per_unit_;
  if (!(nearest > z_near_)) return false;

  // The projection of the sphere's view-aligned bounding box.
  const double near_scale = pixels_per_unit_ / (is_perspective_ ? nearest : 1);
  const double far_scale = pixels_per_unit_ / (is_perspective_ ? center.z + radius : 1);
  const glm::dvec2 min = glm::dvec2(center) - radius;
  const glm::dvec2 max = glm::dvec2(center) + radius;
  const auto to_tile = [&](const glm::dvec2& offset) {
    return glm::ivec2(glm::clamp((center_pixel_ + offset) / double{tile_size}, glm::dvec2(0),
                                 glm::dvec2(levels_[0].size - 1)));
  };
  glm::ivec2 first = to_tile(glm::min(min * near_scale, min * far_scale) - pixel_margin_);
  glm::ivec2 last = to_tile(glm::max(max * near_scale, max * far_scale) + pixel_margin_);

  // In this level the rectangle spans at most 5 x 5 values.
  const int level = std::bit_width(static_cast<unsigned>(std::max(last.x - first.x, last.y - first.y)) / 4);
  first >>= level;
  last >>= level;
  // Without clip control, window depth has an absolute rounding error of several times 2^-24.
  const double max_depth = (depth_projection_.x * nearest + depth_projection_.y) /
                               (depth_projection_.z * nearest + depth_projection_.w) +
                           0x1p-20;
  const auto [size, first_index] = levels_[level];
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      if (!(depths_[first_index + static_cast<std::size_t>(y) * size.x + x] > max_depth)) return false;
    }
  }
  return true;
}

}  // namespace orrery::detail::render
