#include "max_distance.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "max_distance.cpp"
#include <hwy/foreach_target.h>

#include "bounds/fit/distance-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::bench::HWY_NAMESPACE {

float compute_max_distance_squared_simd(std::span<const glm::vec3> points) {
  using detail::bounds::points_per_block;
  namespace kernels = detail::bounds::HWY_NAMESPACE;
  float max_distance_squared = 0;
  for (std::size_t i = 0; i + points_per_block <= points.size(); i += points_per_block)
    max_distance_squared =
        std::max(max_distance_squared, kernels::compute_block_max_distance_squared(&points[i], points[0]));
  return max_distance_squared;
}

}  // namespace orrery::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::bench {

HWY_EXPORT(compute_max_distance_squared_simd);

float compute_max_distance_squared(std::span<const glm::vec3> points) {
  return HWY_DYNAMIC_DISPATCH(compute_max_distance_squared_simd)(points);
}

}  // namespace orrery::bench
#endif
