// A loose bounding sphere of many spheres, in two SIMD passes.
#include "bounds/cull/sphere_soa.hpp"

#include "geometry/numeric.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/cull/sphere_soa.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bounds/cull/plane_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {

DSphere compute_soa_bounds(const SphereArrays& spheres) {
  const CullFloatTag d;
  // Quartering every length keeps sums and differences within the range of float.
  const FloatVector quarter = hn::Set(d, 0.25F);
  const FloatVector lowest = hn::Set(d, -infinity<float>);
  const std::array axes{spheres.x.data(), spheres.y.data(), spheres.z.data()};
  const auto reduce_max = [&](FloatVector values) HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(d, values)); };
  glm::vec3 center;
  float half_size = 0;
  for (int axis = 0; axis < 3; ++axis) {
    FloatVector max = lowest;
    FloatVector negated_min = lowest;
    for (std::size_t i = 0; i < spheres.x.size(); i += hn::Lanes(d)) {
      const FloatVector radius = hn::LoadU(d, &spheres.radius[i]);
      const FloatVector margin =
          hn::IfThenElse(hn::Lt(radius, hn::Zero(d)), lowest, hn::Mul(radius, quarter));
      const FloatVector coordinate = hn::LoadU(d, axes[axis] + i);
      max = hn::Max(max, hn::MulAdd(coordinate, quarter, margin));
      negated_min = hn::Max(negated_min, hn::NegMulAdd(coordinate, quarter, margin));
    }
    if (reduce_max(max) == -infinity<float>) return {};
    center[axis] = (reduce_max(max) - reduce_max(negated_min)) / 2;
    half_size = std::max(half_size, (reduce_max(max) + reduce_max(negated_min)) / 2);
  }

  // In units of the box's size, squared lengths cannot overflow, and those that underflow are negligible.
  const float scale = std::exp2(-std::clamp(std::logb(half_size), -100.0F, 126.0F));
  FloatVector max_distance = hn::Zero(d);
  for (std::size_t i = 0; i < spheres.x.size(); i += hn::Lanes(d)) {
    FloatVector squared_distance = hn::Zero(d);
    for (int axis = 0; axis < 3; ++axis) {
      const FloatVector offset = hn::Mul(
          hn::MulSub(hn::LoadU(d, axes[axis] + i), quarter, hn::Set(d, center[axis])), hn::Set(d, scale));
      squared_distance = hn::MulAdd(offset, offset, squared_distance);
    }
    const FloatVector radius = hn::LoadU(d, &spheres.radius[i]);
    const FloatVector distance =
        hn::MulAdd(hn::Mul(radius, quarter), hn::Set(d, scale), hn::Sqrt(squared_distance));
    max_distance = hn::Max(max_distance, hn::IfThenZeroElse(hn::Lt(radius, hn::Zero(d)), distance));
  }
  // The factor covers the relative rounding errors, and the term the quartering of subnormal values.
  return {4.0 * glm::dvec3(center), 4.0 * reduce_max(max_distance) / scale * (1 + 0x1p-21) + 0x1p-144};
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::bounds {
namespace {
HWY_EXPORT(compute_soa_bounds);
}  // namespace

DSphere SphereSoa::compute_bounds() const {
  return HWY_DYNAMIC_DISPATCH(compute_soa_bounds)(get_arrays(0, padded_size()));
}

}  // namespace orrery::detail::bounds
#endif
