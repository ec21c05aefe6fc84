// Finds the draws of many views in one parallel pass over a scene.
#pragma once

#include "scene/state.hpp"
#include "scene/visibility/bucket_sorter.hpp"

namespace orrery::detail::scene {

/// The instanced draws of one view. Their `first` indexes the output of `Visibility::write_instances`.
struct ViewDraws {
  /// One draw per bucket, in ascending order.
  std::vector<DrawList::Draw> opaque;
  /// From back to front.
  std::vector<DrawList::Draw> blended;
  std::size_t instance_count = 0;
};

/// A view, and an optional further test for its objects.
struct ViewQuery {
  View view;
  SphereFilter filter{};
};

/// An *instance* is a visible object's position in `SceneState::spheres`. The result does not depend on the
/// number of threads, and the relative order of two instances of a draw does not depend on the frusta. An
/// object that is reused allocates only when it has to grow.
class Visibility {
 public:
  /// Finds the draws of `scene` in each of `queries`. They are valid until the scene is modified.
  void collect(const SceneState& scene, std::span<const ViewQuery> queries);

  [[nodiscard]] const ViewDraws& get_draws(std::size_t view_index) const { return views_[view_index].draws; }
  /// The number of instances in all views.
  [[nodiscard]] std::size_t instance_count() const { return instance_count_; }
  /// Writes the instances of all draws to `output`, which must have `instance_count()` elements. It does not
  /// read `output`, which may therefore be mapped device memory.
  void write_instances(std::span<std::uint32_t> output) const;

 private:
  struct BlendedObject {
    float sort_key;
    std::uint32_t node_index;
    std::uint32_t position;
    std::uint32_t bucket;
  };

  struct ViewResult {
    ViewDraws draws;
    std::vector<BlendedObject> blended_objects;
    /// The view's range of instances starts here, and ends with `blended_objects`.
    std::size_t first_instance = 0;
  };

  struct PartitionResult {
    BucketRuns sorted;
    /// For each view and one past the last: its first index in `sorted.runs`, and in `sorted.positions`.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> view_offsets;
    /// For each run: the index of its first instance within its view, or `no_index` if it is blended.
    std::vector<std::uint32_t> destinations;
  };

  struct Worker {
    BucketSorter sorter;
    std::vector<std::uint32_t> used_buckets;
  };

  void sort_partition(const SceneState& scene, std::size_t partition_index, BucketSorter& sorter);
  /// Combines the runs of all partitions into the draws of one view.
  void merge_runs(const SceneState& scene, const View& view, std::size_t view_index, Worker& worker);
  static void add_blended_draws(const SceneState& scene, const View& view, ViewResult& result);

  std::vector<PreparedView> prepared_views_;
  std::vector<bounds::SphereIndex::Partition> partitions_;
  // These three only grow, so that their elements keep their capacity.
  std::vector<PartitionResult> partition_results_;
  std::vector<ViewResult> views_;
  std::vector<Worker> workers_;
  std::size_t worker_count_ = 1;
  std::size_t instance_count_ = 0;
};

}  // namespace orrery::detail::scene
