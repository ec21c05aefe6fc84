// Each partition of the scene is culled and sorted for every view while its spheres are in the cache. Merging
// the partitions then touches only their runs, and writing the instances copies whole runs.
#include "scene/visibility/visibility.hpp"

#include "core/grow_only.hpp"
#include "scene/parallel.hpp"

#include <ranges>
#include <utility>

namespace orrery::detail::scene {
namespace {

/// Appends the draws of `count` instances of `bucket`: one, or one for each part of an animated batch.
void append_draws(const SceneState& scene, const View& view, std::uint32_t bucket, std::size_t first,
                  std::uint32_t count, std::vector<DrawList::Draw>& draws) {
  const std::uint32_t lod = bucket % lod_count;
  const bool mirrored = bucket % buckets_per_batch >= lod_count;
  const auto append = [&](std::uint32_t batch_index) -> DrawList::Draw& {
    const BatchTable::Batch& source = scene.batches[batch_index];
    return draws.emplace_back(&source.geometry, &source.material, source.material_id, lod, mirrored,
                              static_cast<std::uint32_t>(first), count, 0.0F, batch_index);
  };
  const BatchTable::Batch& batch = scene.batches[bucket / buckets_per_batch];
  if (batch.parts.empty()) append(bucket / buckets_per_batch);
  for (const auto& [part, lods] : std::views::zip(batch.parts, batch.part_lods)) {
    if (view.for_shadow && !scene.batches.cull_data(part.batch).casts_shadows) continue;
    DrawList::Draw& draw = append(part.batch);
    draw.level = lods[lod];
    draw.mirrored = mirrored != part.mirrored;
    draw.binding = part.binding;
  }
}

}  // namespace

void Visibility::collect(const SceneState& scene, std::span<const ViewQuery> queries) {
  prepared_views_.clear();
  for (const auto& [view, filter] : queries) prepared_views_.emplace_back(view, filter ? &filter : nullptr);
  scene.spheres.list_partitions(partitions_);
  grow_to_size(partition_results_, partitions_.size());
  grow_to_size(views_, queries.size());
  worker_count_ = select_worker_count(scene.spheres.size() * queries.size(), /*items_per_worker=*/50'000);
  grow_to_size(workers_, worker_count_);
  const std::size_t slot_count =
      std::min<std::size_t>(bounds::SphereIndex::partition_capacity, scene.spheres.size());
  for (Worker& worker : workers_) worker.sorter.reserve(slot_count, scene.batches.slot_count());

  run_tasks(worker_count_, partitions_.size(), [&](std::size_t worker, std::size_t partition_index) {
    sort_partition(scene, partition_index, workers_[worker].sorter);
  });
  run_tasks(worker_count_, queries.size(), [&](std::size_t worker, std::size_t view_index) {
    merge_runs(scene, queries[view_index].view, view_index, workers_[worker]);
  });
  instance_count_ = 0;
  for (auto& [draws, blended_objects, first_instance] : std::span(views_).first(queries.size())) {
    first_instance = std::exchange(instance_count_, instance_count_ + draws.instance_count);
    for (auto* list : {&draws.opaque, &draws.blended}) {
      for (DrawList::Draw& draw : *list) draw.first += first_instance;
    }
  }
}

void Visibility::sort_partition(const SceneState& scene, std::size_t partition_index, BucketSorter& sorter) {
  auto& [sorted, view_offsets, destinations] = partition_results_[partition_index];
  sorted.runs.clear();
  sorted.position_count = 0;
  view_offsets.assign(1, {0, 0});
  for (const PreparedView& view : prepared_views_) {
    sorter.sort(partitions_[partition_index], view, scene.batches.lod_thresholds(), sorted);
    view_offsets.emplace_back(sorted.runs.size(), sorted.position_count);
  }
  grow_to_size(destinations, sorted.runs.size());
}

void Visibility::merge_runs(const SceneState& scene, const View& view, std::size_t view_index,
                            Worker& worker) {
  // Calls `visit(run, positions, destination)` for each run of the view.
  const auto for_each_run = [&](const auto& visit) {
    for (auto& [sorted, view_offsets, destinations] :
         std::span(partition_results_).first(partitions_.size())) {
      auto [run_index, position_index] = view_offsets[view_index];
      for (; run_index < view_offsets[view_index + 1].first;
           position_index += sorted.runs[run_index++].count) {
        const BucketRun& run = sorted.runs[run_index];
        visit(run, std::span(sorted.positions).subspan(position_index, run.count), destinations[run_index]);
      }
    }
  };
  ViewResult& result = views_[view_index];
  std::vector<std::uint32_t>& counters = worker.sorter.counters;
  worker.used_buckets.clear();
  result.blended_objects.clear();
  for_each_run(
      [&](const BucketRun& run, std::span<const std::uint32_t> positions, std::uint32_t& destination) {
        if (scene.batches.cull_data(run.bucket / buckets_per_batch).blended) {
          destination = no_index;
          for (const std::uint32_t position : positions)
            result.blended_objects.push_back({0, scene.spheres.find_id(position), position, run.bucket});
          return;
        }
        if (counters[run.bucket] == 0) worker.used_buckets.push_back(run.bucket);
        destination = std::exchange(counters[run.bucket], counters[run.bucket] + run.count);
      });

  // Convert the bucket sizes to offsets, and add those to the destinations within the buckets.
  std::ranges::sort(worker.used_buckets);
  ViewDraws& draws = result.draws;
  draws.opaque.clear();
  draws.instance_count = 0;
  for (const std::uint32_t bucket : worker.used_buckets) {
    const std::uint32_t count = std::exchange(counters[bucket], draws.instance_count);
    append_draws(scene, view, bucket, draws.instance_count, count, draws.opaque);
    draws.instance_count += count;
  }
  for_each_run(
      [&](const BucketRun& run, std::span<const std::uint32_t> /*positions*/, std::uint32_t& destination) {
        destination += counters[run.bucket];  // A blended bucket's counter is 0.
      });
  for (const std::uint32_t bucket : worker.used_buckets) counters[bucket] = 0;
  add_blended_draws(scene, view, result);
}

void Visibility::add_blended_draws(const SceneState& scene, const View& view, ViewResult& result) {
  auto& [draws, objects, first_instance] = result;
  // The spheres that were culled are too coarse to order objects that are far from the origin.
  for (BlendedObject& object : objects) {
    const Affine& transform = scene.world_transforms[object.node_index];
    object.sort_key = view.sort_key(glm::vec3(transform.position - view.eye) +
                                    transform.linear * scene.get_local_bounds(object.node_index).center);
  }
  // The node index breaks ties deterministically.
  std::ranges::sort(objects, {}, [](const BlendedObject& object) {
    return std::pair(-object.sort_key, object.node_index);
  });
  draws.blended.clear();
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (i == 0 || view.separate_blended || objects[i].bucket != objects[i - 1].bucket) {
      append_draws(scene, view, objects[i].bucket, draws.instance_count + i, 0, draws.blended);
      draws.blended.back().sort_key = objects[i].sort_key;
    }
    ++draws.blended.back().count;
  }
  draws.instance_count += objects.size();
}

void Visibility::write_instances(std::span<std::uint32_t> output) const {
  ORRERY_ASSERT(output.size() == instance_count_);
  const std::span views = std::span(views_).first(prepared_views_.size());
  run_tasks(worker_count_, partitions_.size(), [&](std::size_t /*worker*/, std::size_t partition_index) {
    const auto& [sorted, view_offsets, destinations] = partition_results_[partition_index];
    const std::uint32_t* positions = sorted.positions.data();
    for (std::size_t view_index = 0, run = 0; view_index < views.size(); ++view_index) {
      for (; run < view_offsets[view_index + 1].first; positions += sorted.runs[run++].count) {
        if (destinations[run] != no_index)
          std::copy_n(positions, sorted.runs[run].count,
                      &output[views[view_index].first_instance + destinations[run]]);
      }
    }
  });
  for (const auto& [draws, objects, first_instance] : views) {
    std::ranges::transform(objects, output.data() + first_instance + draws.instance_count - objects.size(),
                           &BlendedObject::position);
  }
}

}  // namespace orrery::detail::scene
