// Frustum culling of arrays of spheres, with stream compaction of the visible ids.
#include "bounds/cull/cull.hpp"

#include "core/validate.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/cull/cull.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bounds/cull/plane_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {
namespace {

Sphere get_sphere(const SphereArrays& spheres, std::size_t i) {
  return {{spheres.x[i], spheres.y[i], spheres.z[i]}, spheres.radius[i]};
}
Sphere get_sphere(std::span<const Sphere> spheres, std::size_t i) { return spheres[i]; }

/// Returns the ids of the visible spheres in the vector that starts at index `i`, packed into the first
/// lanes. If `ids` is null it returns their indices instead, and advances `base_index`, which holds `i` in
/// every lane, by one vector.
HWY_INLINE hn::Vec<IdTag> compact_visible_ids(unsigned culled_mask, const std::uint32_t* ids, std::size_t i,
                                              hn::Vec<IdTag>& base_index) {
  const auto visible_lanes = get_clear_bit_indices(culled_mask);
  if (ids != nullptr)
    return hn::TableLookupLanes(hn::LoadU(IdTag(), ids + i), hn::IndicesFromVec(IdTag(), visible_lanes));
  const auto indices = hn::Add(visible_lanes, base_index);
  base_index = hn::Add(base_index, hn::Set(IdTag(), static_cast<std::uint32_t>(hn::Lanes(IdTag()))));
  return indices;
}

/// Implements `cull_spheres` for `planes` from `pad_planes`.
template <std::size_t PlaneCount, class Spheres>
HWY_INLINE std::size_t cull_against_planes(const std::array<glm::vec4, PlaneCount>& planes,
                                           const Spheres spheres, std::size_t count, const std::uint32_t* ids,
                                           std::uint32_t* HWY_RESTRICT output) {
  const std::size_t lane_count = hn::Lanes(CullFloatTag());
  const unsigned all_lanes_mask = (1U << lane_count) - 1;
  std::array<unsigned, 2> pair_masks{};
  std::size_t visible_count = 0;
  std::size_t i = 0;
  // Testing and compaction are separate loops, because the address of each output store depends on a test.
  // With speculative store bypass disabled, as in many containers, one loop would serialise the tests.
  for (auto base_index = hn::Zero(IdTag()); i + 2 * lane_count <= count;) {
    std::array<std::uint16_t, 64> culled_masks;
    const std::size_t vector_count = std::min(culled_masks.size(), (count - i) / (2 * lane_count) * 2);
    for (std::size_t v = 0; v < vector_count; v += 2) {
      test_vector_pair(planes, spheres, i + v * lane_count, pair_masks[0], pair_masks[1]);
      culled_masks[v] = static_cast<std::uint16_t>(pair_masks[0]);
      culled_masks[v + 1] = static_cast<std::uint16_t>(pair_masks[1]);
    }
    for (std::size_t v = 0; v < vector_count; v += 2) {
      const unsigned culled0 = culled_masks[v];
      const unsigned culled1 = culled_masks[v + 1];
      const auto visible_ids0 = compact_visible_ids(culled0, ids, i, base_index);
      const auto visible_ids1 = compact_visible_ids(culled1, ids, i + lane_count, base_index);
      hn::StoreU(visible_ids0, IdTag(), output + visible_count);
      visible_count += lane_count - std::popcount(culled0);
      hn::StoreU(visible_ids1, IdTag(), output + visible_count);
      visible_count += lane_count - std::popcount(culled1);
      i += 2 * lane_count;
    }
  }
  if (i == count) return visible_count;
  // The remainder is padded with empty spheres, which are always culled.
  std::array<Sphere, 2 * max_cull_lanes> remainder{};
  for (std::size_t k = i; k < count; ++k) remainder[k - i] = get_sphere(spheres, k);
  test_vector_pair(planes, std::span<const Sphere>(remainder), 0, pair_masks[0], pair_masks[1]);
  unsigned visible_mask = (pair_masks[0] ^ all_lanes_mask) | (pair_masks[1] ^ all_lanes_mask) << lane_count;
  for (; visible_mask != 0; visible_mask &= visible_mask - 1) {
    const std::size_t index = i + std::countr_zero(visible_mask);
    output[visible_count++] = ids == nullptr ? static_cast<std::uint32_t>(index) : ids[index];
  }
  return visible_count;
}

}  // namespace

std::size_t cull_soa(std::span<const glm::vec4> planes, const SphereArrays& spheres, const std::uint32_t* ids,
                     std::uint32_t* output) {
  return dispatch_plane_count(planes, [&](const auto& padded_planes) HWY_ATTR {
    return cull_against_planes(padded_planes, spheres, spheres.x.size(), ids, output);
  });
}

std::size_t cull_aos(const Frustum& frustum, std::span<const Sphere> spheres, std::uint32_t* output) {
  return cull_against_planes(pad_planes<6>(frustum.planes), spheres, spheres.size(), nullptr, output);
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::bounds {
namespace {

HWY_EXPORT(cull_soa);
HWY_EXPORT(cull_aos);

void validate_cull_output(std::size_t sphere_count, std::span<std::uint32_t> output) {
  if (output.size() < sphere_count)
    throw_error("output.size() must be at least the number of spheres, {}, got {}", sphere_count,
                output.size());
  if (sphere_count > UINT32_MAX)
    throw_invalid_argument("the number of spheres", "less than 2^32", sphere_count);
}

}  // namespace

std::size_t cull_spheres(std::span<const glm::vec4> planes, const SphereArrays& spheres,
                         const std::uint32_t* ids, std::uint32_t* output) {
  return HWY_DYNAMIC_DISPATCH(cull_soa)(planes, spheres, ids, output);
}

}  // namespace orrery::detail::bounds

namespace orrery {

using namespace detail;
using namespace detail::bounds;

std::span<std::uint32_t> cull(const Frustum& frustum, const SphereArrays& spheres,
                              std::span<std::uint32_t> output) {
  const std::size_t count = spheres.x.size();
  if (spheres.y.size() != count || spheres.z.size() != count || spheres.radius.size() != count)
    throw_error("spheres.x, y, z and radius must have equal sizes, got {}, {}, {} and {}", count,
                spheres.y.size(), spheres.z.size(), spheres.radius.size());
  validate_cull_output(count, output);
  return output.first(cull_spheres(frustum.planes, spheres, nullptr, output.data()));
}

std::span<std::uint32_t> cull(const Frustum& frustum, std::span<const Sphere> spheres,
                              std::span<std::uint32_t> output) {
  validate_cull_output(spheres.size(), output);
  return output.first(HWY_DYNAMIC_DISPATCH(cull_aos)(frustum, spheres, output.data()));
}

}  // namespace orrery
#endif
