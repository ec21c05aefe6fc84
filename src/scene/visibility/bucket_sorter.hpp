// The inner loops of visibility: culling, LOD selection and sorting for one partition of a scene in one view.
#pragma once

#include <orrery/scene/draw_list.hpp>

#include "bounds/cull/sphere_index.hpp"
#include "scene/visibility/bucket.hpp"

#include <functional>

namespace orrery::detail::scene {

/// A further test for the objects that a view's frusta retain. It returns whether to retain the object with
/// the given world-space bounds, and may be called from many threads.
using SphereFilter = std::function<bool(const Sphere&)>;

/// A View in the form that the kernel reads.
struct PreparedView {
  PreparedView(const View& view, const SphereFilter* sphere_filter);

  bounds::PlaneSet planes;
  glm::vec3 eye;
  /// `View::error`, lowered to cover the rounding of `eye`.
  float error;
  float error_slope;
  bool for_shadow;
  /// Null if there is none.
  const SphereFilter* filter;
};

/// Consecutive objects of one bucket.
struct BucketRun {
  std::uint32_t bucket;
  std::uint32_t count;
};

/// The results of `BucketSorter` for one partition. The arrays may be longer than their counts.
struct BucketRuns {
  std::vector<BucketRun> runs;
  /// The objects of the runs, as positions in the scene's `SphereIndex`.
  std::vector<std::uint32_t> positions;
  std::size_t position_count = 0;
};

/// One thread's scratch memory for finding the visible objects of a partition.
struct BucketSorter {
  /// Makes the sorter ready for partitions of up to `slot_count` slots, and for `batch_count` batches.
  void reserve(std::size_t slot_count, std::size_t batch_count);
  /// Appends the objects of `partition` that are visible in `view` to `output`, with one run for each bucket.
  /// A run's positions ascend. `thresholds` is indexed by batch.
  void sort(const bounds::SphereIndex::Partition& partition, const PreparedView& view,
            std::span<const LodThresholds> thresholds, BucketRuns& output);

  // For each visible object: its slot, its ratio of LOD tolerance to radius, and its tag and later its
  // bucket.
  std::vector<std::uint32_t> slots;
  std::vector<float> ratios;
  std::vector<std::uint32_t> buckets;
  /// Each object's index within its bucket. With it, no load of the scatter depends on one of its stores.
  std::vector<std::uint32_t> ranks;
  /// Each bucket's size, and then its write offset. All are 0 between calls.
  std::vector<std::uint32_t> counters;
};

}  // namespace orrery::detail::scene
