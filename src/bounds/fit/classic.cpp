// The classic approximate spheres:
//   Ritter, "An efficient bounding sphere", Graphics Gems, 1990;
//   Tian, "Bouncing bubble: a fast algorithm for minimal enclosing ball problem", 2012;
//   and the midpoint of the bounding box.
// They visit the points in order, as published, but skip each block that is already inside the sphere.
#include "bounds/fit/block_boxes.hpp"

#include <orrery/geometry/sphere.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/fit/classic.cpp"
#include <hwy/foreach_target.h>

#include "bounds/fit/distance-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {
namespace {

/// Makes one pass over `points`, and calls `grow(sphere, offset, distance)` for each that is outside
/// `sphere`. `offset` is the vector from the centre to the point, and `distance` is its length.
template <class Grow>
void grow_over_points(const PointBlocks& points, DSphere& sphere, const Grow& grow) {
  PointBlock scratch_block;
  for (std::size_t i = 0; i < points.block_count(); ++i) {
    const glm::vec3* block = points.get_block(i, scratch_block);
    if (compute_block_max_distance_squared(block, sphere.center) <= sphere.radius * sphere.radius) continue;
    for (const glm::vec3& point : std::span(block, points.count_points_in_block(i))) {
      const glm::dvec3 offset = glm::dvec3(point) - sphere.center;
      const double distance_squared = length2(offset);
      if (distance_squared > sphere.radius * sphere.radius) grow(sphere, offset, std::sqrt(distance_squared));
    }
  }
}

/// Ritter's update: replaces `sphere` with the minimal sphere that encloses it and the point at `offset` from
/// its centre.
void grow_ritter(DSphere& sphere, const glm::dvec3& offset, double distance) {
  sphere.radius = (sphere.radius + distance) / 2;
  sphere.center += offset * (1 - sphere.radius / distance);
}

/// Tian's update, with alpha = distance / radius. It is written in terms of 1 / alpha so that the initial
/// radius can be 0, which makes the method independent of scale.
void grow_bubble(DSphere& sphere, const glm::dvec3& offset, double distance) {
  const double inverse_alpha_squared = sphere.radius * sphere.radius / (distance * distance);
  sphere.radius = distance * (1 + inverse_alpha_squared) / 2;
  sphere.center += offset * ((1 - inverse_alpha_squared) / 2);
}

/// Rounds the centre of `sphere` to float, and grows the radius to the farthest of `points` from there. No
/// method then has to account for its own rounding errors.
FloatFit finalize_fit(const PointBlocks& points, const DSphere& sphere) {
  const glm::vec3 center(sphere.center);
  PointBlock scratch_block;
  float max_distance_squared = 0;
  for (std::size_t i = 0; i < points.block_count(); ++i) {
    max_distance_squared = std::max(
        max_distance_squared, compute_block_max_distance_squared(points.get_block(i, scratch_block), center));
  }
  return {center, std::max(std::sqrt(double{max_distance_squared}), sphere.radius)};
}

/// For each axis, the first point with the minimum coordinate and the first with the maximum.
struct ExtremePoints {
  std::array<glm::vec3, 3> min;
  std::array<glm::vec3, 3> max;
};

ExtremePoints find_extreme_points(const PointBlocks& points) {
  const BlockBoxes boxes(points);
  const std::size_t block_count = points.block_count();
  ExtremePoints extremes{};
  PointBlock scratch_block;
  for (int axis = 0; axis < 3; ++axis) {
    const auto compare_on_axis = [axis](const glm::vec3& a, const glm::vec3& b) { return a[axis] < b[axis]; };
    const float* minima = boxes.get_minima(axis);
    const glm::vec3* block =
        points.get_block(std::min_element(minima, minima + block_count) - minima, scratch_block);
    extremes.min[axis] = *std::min_element(block, block + points_per_block, compare_on_axis);
    const float* maxima = boxes.get_maxima(axis);
    block = points.get_block(std::max_element(maxima, maxima + block_count) - maxima, scratch_block);
    extremes.max[axis] = *std::max_element(block, block + points_per_block, compare_on_axis);
  }
  return extremes;
}

}  // namespace

FloatFit fit_bubble_kernel(const PointBlocks& points) {
  DSphere sphere{points.front(), 0};
  grow_over_points(points, sphere, grow_bubble);
  grow_over_points(points, sphere, grow_bubble);
  grow_over_points(points, sphere, grow_ritter);
  return finalize_fit(points, sphere);
}

FloatFit fit_ritter_kernel(const PointBlocks& points) {
  const ExtremePoints extremes = find_extreme_points(points);
  DSphere sphere{points.front(), 0};
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 min = extremes.min[axis];
    const glm::dvec3 max = extremes.max[axis];
    const double radius = glm::distance(min, max) / 2;
    if (radius > sphere.radius) sphere = {(min + max) / 2.0, radius};
  }
  grow_over_points(points, sphere, grow_ritter);
  return finalize_fit(points, sphere);
}

FloatFit fit_box_kernel(const PointBlocks& points) {
  const ExtremePoints extremes = find_extreme_points(points);
  glm::dvec3 center;
  for (int axis = 0; axis < 3; ++axis) {
    center[axis] = (double{extremes.min[axis][axis]} + extremes.max[axis][axis]) / 2;
  }
  return finalize_fit(points, {center, 0});
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::bounds {

HWY_EXPORT(fit_bubble_kernel);
HWY_EXPORT(fit_ritter_kernel);
HWY_EXPORT(fit_box_kernel);
FloatFit fit_bubble(const PointBlocks& points) { return HWY_DYNAMIC_DISPATCH(fit_bubble_kernel)(points); }
FloatFit fit_ritter(const PointBlocks& points) { return HWY_DYNAMIC_DISPATCH(fit_ritter_kernel)(points); }
FloatFit fit_box(const PointBlocks& points) { return HWY_DYNAMIC_DISPATCH(fit_box_kernel)(points); }

}  // namespace orrery::detail::bounds
#endif
