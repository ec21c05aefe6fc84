// Branch-free SIMD tests of spheres against planes. Highway includes this once for each target.
#if defined(ORRERY_BOUNDS_PLANE_TEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_BOUNDS_PLANE_TEST_INL
#undef ORRERY_BOUNDS_PLANE_TEST_INL
#else
#define ORRERY_BOUNDS_PLANE_TEST_INL
#endif

#include "bounds/cull/cull.hpp"
#include "bounds/mask_bits-inl.hpp"
#include "core/assert.hpp"

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t max_cull_lanes = HWY_TARGET <= HWY_AVX3 ? 16 : 8;
using CullFloatTag = hn::CappedTag<float, max_cull_lanes>;
using IdTag = hn::RebindToUnsigned<CullFloatTag>;
using FloatVector = hn::Vec<CullFloatTag>;

/// Returns a vector whose first lanes hold the indices of the clear bits of `mask`, in ascending order.
HWY_INLINE hn::Vec<IdTag> get_clear_bit_indices(unsigned mask) {
#if HWY_TARGET <= HWY_AVX3
  const auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(~std::uint64_t{mask});
  return hn::CompressBits(hn::Iota(IdTag(), 0), bytes.data());
#else
  // On these targets GCC makes Highway's Compress copy its lookup table on each call, so use a static one.
  alignas(32) static constexpr auto lookup_table = [] {
    constexpr unsigned all_lanes_mask = (1U << hn::MaxLanes(IdTag())) - 1;
    std::array<std::array<std::uint32_t, max_cull_lanes>, all_lanes_mask + 1> table{};
    for (unsigned row = 0; row < table.size(); ++row) {
      for (unsigned clear_bits = row ^ all_lanes_mask, lane = 0; clear_bits != 0;
           clear_bits &= clear_bits - 1)
        table[row][lane++] = std::countr_zero(clear_bits);
    }
    return table;
  }();
  return hn::Load(IdTag(), lookup_table[mask].data());
#endif
}

/// Loads one vector of spheres, starting at index `i`.
HWY_INLINE void load_spheres(const SphereArrays& spheres, std::size_t i, FloatVector& x, FloatVector& y,
                             FloatVector& z, FloatVector& radius) {
  x = hn::LoadU(CullFloatTag(), spheres.x.data() + i);
  y = hn::LoadU(CullFloatTag(), spheres.y.data() + i);
  z = hn::LoadU(CullFloatTag(), spheres.z.data() + i);
  radius = hn::LoadU(CullFloatTag(), spheres.radius.data() + i);
}
HWY_INLINE void load_spheres(std::span<const Sphere> spheres, std::size_t i, FloatVector& x, FloatVector& y,
                             FloatVector& z, FloatVector& radius) {
  hn::LoadInterleaved4(CullFloatTag(), &spheres[i].center.x, x, y, z, radius);
}

/// Returns a mask with a bit set for each sphere that is empty, or is entirely outside a plane from which its
/// centre has the signed `distance`.
HWY_INLINE unsigned compute_culled_mask(FloatVector x, FloatVector y, FloatVector z, FloatVector radius,
                                        FloatVector distance) {
  // Adding 0 turns -0 into 0, so that its sign bit does not mark the sphere as empty.
  radius = hn::Add(radius, hn::Zero(CullFloatTag()));
  const FloatVector l1_norm = hn::Add(hn::Add(hn::Abs(x), hn::Abs(y)), hn::Abs(z));
  const FloatVector penetration =
      hn::Add(hn::MulAdd(l1_norm, hn::Set(CullFloatTag(), cull_relative_margin), radius), distance);
  const hn::RebindToSigned<CullFloatTag> signed_tag;
  return get_mask_bits(signed_tag,
                       hn::Lt(hn::BitCast(signed_tag, hn::Or(penetration, radius)), hn::Zero(signed_tag)));
}

/// Returns `planes` moved outward by their rounding error, followed by planes that reject nothing.
template <std::size_t PlaneCount>
HWY_INLINE std::array<glm::vec4, PlaneCount> pad_planes(std::span<const glm::vec4> planes) {
  ORRERY_ASSERT(planes.size() <= PlaneCount);
  std::array<glm::vec4, PlaneCount> padded_planes;
  for (std::size_t k = 0; k < PlaneCount; ++k) {
    padded_planes[k] = k < planes.size() ? planes[k] : glm::vec4(0);
    padded_planes[k].w += cull_relative_margin * std::abs(padded_planes[k].w);
  }
  return padded_planes;
}

/// Returns `function(padded_planes)`, for the smallest array size with a kernel that `planes` fits.
template <class Function>
HWY_INLINE auto dispatch_plane_count(std::span<const glm::vec4> planes, const Function& function) {
  // A k-d tree leaf seldom straddles more than two planes.
  if (planes.size() <= 2) return function(pad_planes<2>(planes));
  if (planes.size() <= 6) return function(pad_planes<6>(planes));
  return function(pad_planes<max_cull_planes>(planes));
}

/// Tests two vectors of spheres, starting at index `i`, and stores the mask of the culled spheres of each.
///
/// The planes do not fit in registers, so testing two vectors halves their loads. Reinterpreted as unsigned
/// integers, the most negative distance is the largest. Integer maxima and sign tests do not compete with the
/// multiplications for an execution port, as float minima and comparisons would.
template <std::size_t PlaneCount, class Spheres>
HWY_INLINE void test_vector_pair(const std::array<glm::vec4, PlaneCount>& planes, const Spheres& spheres,
                                 std::size_t i, unsigned& culled_mask0, unsigned& culled_mask1) {
  const CullFloatTag d;
  FloatVector x0, y0, z0, radius0;
  FloatVector x1, y1, z1, radius1;
  load_spheres(spheres, i, x0, y0, z0, radius0);
  load_spheres(spheres, i + hn::Lanes(d), x1, y1, z1, radius1);
  auto min_distance0 = hn::Zero(IdTag());
  auto min_distance1 = min_distance0;
#pragma GCC unroll 6
  for (std::size_t k = 0; k < PlaneCount; ++k) {
    const FloatVector a = hn::Set(d, planes[k].x);
    const FloatVector b = hn::Set(d, planes[k].y);
    const FloatVector c = hn::Set(d, planes[k].z);
    const FloatVector w = hn::Set(d, planes[k].w);
    const auto distance0 = hn::BitCast(IdTag(), hn::MulAdd(a, x0, hn::MulAdd(b, y0, hn::MulAdd(c, z0, w))));
    const auto distance1 = hn::BitCast(IdTag(), hn::MulAdd(a, x1, hn::MulAdd(b, y1, hn::MulAdd(c, z1, w))));
    min_distance0 = k == 0 ? distance0 : hn::Max(min_distance0, distance0);
    min_distance1 = k == 0 ? distance1 : hn::Max(min_distance1, distance1);
  }
  culled_mask0 = compute_culled_mask(x0, y0, z0, radius0, hn::BitCast(d, min_distance0));
  culled_mask1 = compute_culled_mask(x1, y1, z1, radius1, hn::BitCast(d, min_distance1));
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
