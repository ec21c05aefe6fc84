// A SIMD loop culls the spheres and compacts the visible ones. A counting sort then groups them by bucket.
// Nothing reads an object's transform, so all memory access is sequential or within the cache.
#include "scene/visibility/bucket_sorter.hpp"

#include "core/grow_only.hpp"
#include "core/prefetch.hpp"
#include "geometry/numeric.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scene/visibility/bucket_sorter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bounds/cull/plane_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::scene::HWY_NAMESPACE {
namespace {

using namespace bounds::HWY_NAMESPACE;

/// The write positions in the arrays of a `BucketSorter`.
struct VisibleArrays {
  std::uint32_t* slots;
  float* ratios;
  std::uint32_t* tags;
  std::size_t count;
};

/// Returns the ratio of the LOD tolerance to the radius for the vector of `spheres` that starts at `slot`.
HWY_INLINE FloatVector compute_lod_ratios(const SphereArrays& spheres, std::size_t slot,
                                          const PreparedView& view) {
  const CullFloatTag d;
  FloatVector x, y, z, radius;
  load_spheres(spheres, slot, x, y, z, radius);
  const FloatVector inverse_radius = hn::Div(hn::Set(d, 1), radius);
  const FloatVector base_ratio = hn::Mul(hn::Set(d, view.error), inverse_radius);
  if (view.error_slope == 0) return base_ratio;
  // In units of the radius, the squared distance overflows only if the coarsest LOD is right anyway.
  x = hn::Mul(hn::Sub(x, hn::Set(d, view.eye.x)), inverse_radius);
  y = hn::Mul(hn::Sub(y, hn::Set(d, view.eye.y)), inverse_radius);
  z = hn::Mul(hn::Sub(z, hn::Set(d, view.eye.z)), inverse_radius);
  const FloatVector distance = hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z))));
  return hn::MulAdd(hn::ZeroIfNegative(hn::Sub(distance, hn::Set(d, 1))), hn::Set(d, view.error_slope),
                    base_ratio);
}

/// Appends the objects in the vector that starts at `slot` to `visible`, except those in `culled_mask` and
/// those that a shadow view omits.
HWY_INLINE void append_vector(const SphereArrays& spheres, const std::uint32_t* tags, std::size_t slot,
                              unsigned culled_mask, const PreparedView& view, VisibleArrays& visible) {
  const CullFloatTag d;
  const IdTag id_tag;
  const FloatVector ratios = compute_lod_ratios(spheres, slot, view);
  const auto vector_tags = hn::LoadU(id_tag, tags + slot);
  if (view.for_shadow) {
    const auto casts_no_shadow = hn::RebindMask(d, hn::TestBit(vector_tags, hn::Set(id_tag, no_shadow_flag)));
    culled_mask |= get_mask_bits(d, hn::Or(casts_no_shadow, hn::Gt(ratios, hn::Set(d, 1))));
  }
  const auto lanes = get_clear_bit_indices(culled_mask);
  hn::StoreU(hn::Add(lanes, hn::Set(id_tag, static_cast<std::uint32_t>(slot))), id_tag,
             visible.slots + visible.count);
  hn::StoreU(hn::TableLookupLanes(ratios, hn::IndicesFromVec(d, lanes)), d, visible.ratios + visible.count);
  hn::StoreU(hn::TableLookupLanes(vector_tags, hn::IndicesFromVec(id_tag, lanes)), id_tag,
             visible.tags + visible.count);
  visible.count += hn::Lanes(d) - std::popcount(culled_mask);
}

/// Returns the number of `thresholds` below `ratio`.
HWY_INLINE std::uint32_t select_lod(const LodThresholds& thresholds, float ratio) {
  const hn::CappedTag<float, lod_count> d;
  std::uint32_t lod = 0;
  for (std::size_t i = 0; i < lod_count && lod == i; i += hn::Lanes(d))
    lod += hn::CountTrue(d, hn::Lt(hn::Load(d, &thresholds.ratios[i]), hn::Set(d, ratio)));
  return lod;
}

}  // namespace

/// Appends the visible objects in a range from `SphereIndex::Partition::traverse` to the `count` objects in
/// `sorter`, and returns their new count.
std::size_t append_visible(const bounds::SphereSoa& soa, std::size_t first_slot, std::size_t slot_count,
                           const bounds::PlaneSet& planes, const PreparedView& view, BucketSorter& sorter,
                           std::size_t count) {
  const std::size_t lane_count = hn::Lanes(CullFloatTag());
  const unsigned all_lanes_mask = (1U << lane_count) - 1;
  const SphereArrays spheres = soa.get_arrays(0, soa.padded_size());
  // The first loop lists the vectors that have a visible sphere, so that the second has no unpredictable
  // branch.
  struct VectorMask {
    std::uint16_t slot_offset;
    std::uint16_t culled_mask;
  };
  std::array<VectorMask, bounds::SphereIndex::partition_capacity / hn::MaxLanes(CullFloatTag())> vectors;
  std::size_t vector_count = 0;
  dispatch_plane_count(planes.get_span(), [&](const auto& padded_planes) HWY_ATTR {
    for (std::size_t offset = 0; offset < slot_count; offset += 2 * lane_count) {
      std::array<unsigned, 2> masks{};
      test_vector_pair(padded_planes, spheres, first_slot + offset, masks[0], masks[1]);
      for (std::size_t k = 0; k < 2; ++k) {
        vectors[vector_count] = {static_cast<std::uint16_t>(offset + k * lane_count),
                                 static_cast<std::uint16_t>(masks[k])};
        vector_count += masks[k] != all_lanes_mask ? 1 : 0;
      }
    }
  });
  VisibleArrays visible{sorter.slots.data(), sorter.ratios.data(), sorter.buckets.data(), count};
  const std::uint32_t* tags = soa.tags.data();
  for (const auto [offset, culled_mask] : std::span(vectors).first(vector_count))
    append_vector(spheres, tags, first_slot + offset, culled_mask, view, visible);
  return visible.count;
}

/// Replaces the tag of each of the first `count` objects of `sorter` by its bucket, counts the objects of
/// each bucket, and appends a run for each bucket to `runs`.
void count_buckets(BucketSorter& sorter, std::size_t count, const LodThresholds* thresholds,
                   std::vector<BucketRun>& runs) {
  std::uint32_t* HWY_RESTRICT buckets = sorter.buckets.data();
  std::uint32_t* HWY_RESTRICT counters = sorter.counters.data();
  std::uint32_t* HWY_RESTRICT ranks = sorter.ranks.data();
  const float* HWY_RESTRICT ratios = sorter.ratios.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t tag = buckets[i];
    buckets[i] = tag / lod_count * lod_count + select_lod(thresholds[tag / buckets_per_batch], ratios[i]);
    ranks[i] = counters[buckets[i]]++;
    if (ranks[i] == 0) runs.push_back({buckets[i], 0});
  }
}

}  // namespace orrery::detail::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::scene {
namespace {
HWY_EXPORT(append_visible);
HWY_EXPORT(count_buckets);
}  // namespace

PreparedView::PreparedView(const View& view, const SphereFilter* sphere_filter)
    : planes(view.frustum, view.second_frustum),
      eye(view.eye),
      error(static_cast<float>(view.error - view.error_slope * 0x1p-23 * max_abs(view.eye))),
      error_slope(static_cast<float>(view.error_slope)),
      for_shadow(view.for_shadow),
      filter(sphere_filter) {}

void BucketSorter::reserve(std::size_t slot_count, std::size_t batch_count) {
  // A vector store may extend past the last visible object.
  const std::size_t capacity = slot_count + bounds::SphereSoa::padding;
  grow_to_size(slots, capacity);
  grow_to_size(ratios, capacity);
  grow_to_size(buckets, capacity);
  grow_to_size(ranks, capacity);
  grow_to_size(counters, batch_count * buckets_per_batch);
}

void BucketSorter::sort(const bounds::SphereIndex::Partition& partition, const PreparedView& view,
                        std::span<const LodThresholds> thresholds, BucketRuns& output) {
  std::size_t count = 0;
  partition.traverse(view.planes,
                     [&](std::size_t first_slot, std::size_t slot_count, const bounds::PlaneSet& planes) {
                       count = HWY_DYNAMIC_DISPATCH(append_visible)(*partition.spheres, first_slot,
                                                                    slot_count, planes, view, *this, count);
                     });
  if (view.filter != nullptr) {
    const std::size_t unfiltered_count = std::exchange(count, 0);
    for (std::size_t i = 0; i < unfiltered_count; ++i) {
      if (!(*view.filter)(partition.spheres->get(slots[i]).sphere)) continue;
      slots[count] = slots[i];
      ratios[count] = ratios[i];
      buckets[count++] = buckets[i];
    }
  }
  if (count == 0) return;

  // The scatter's stores are too irregular for the hardware to prefetch.
  grow_to_size(output.positions, output.position_count + count);
  prefetch_range(&output.positions[output.position_count], count * sizeof(std::uint32_t));
  const std::size_t first_run = output.runs.size();
  HWY_DYNAMIC_DISPATCH(count_buckets)(*this, count, thresholds.data(), output.runs);
  const std::span runs = std::span(output.runs).subspan(first_run);
  for (BucketRun& run : runs) {
    run.count = std::exchange(counters[run.bucket], static_cast<std::uint32_t>(output.position_count));
    output.position_count += run.count;
  }
  const std::uint32_t first_position = partition.first_position;
  for (std::size_t i = 0; i < count; ++i)
    output.positions[counters[buckets[i]] + ranks[i]] = first_position + slots[i];
  for (const BucketRun& run : runs) counters[run.bucket] = 0;
}

}  // namespace orrery::detail::scene
#endif
