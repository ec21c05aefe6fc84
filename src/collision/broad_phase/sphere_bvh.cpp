#include "collision/broad_phase/sphere_bvh.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/broad_phase/sphere_bvh.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// Returns the bounding box of `spheres`, rounded outward and clamped to the range of finite floats.
Aabb compute_leaf_bounds(const SphereBvh::LeafSpheres& spheres) {
  const SimdVec3 max_float = broadcast(glm::vec3(std::numeric_limits<float>::max()));
  SimdVec3 negated_minima = broadcast(glm::vec3(-infinity<float>));
  SimdVec3 maxima = negated_minima;
  for (unsigned i = 0; i < bvh_width; i += simd_width) {
    const SimdVec3 center = load(spheres.centers, i);
    const SimdVec3 half_extents = pad_half_extents(center, load(spheres.radii, i));
    negated_minima = max(negated_minima, half_extents - center);
    maxima = max(maxima, half_extents + center);
  }
  return {-reduce_max(min(negated_minima, max_float)), reduce_max(min(maxima, max_float))};
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {
namespace {

HWY_EXPORT(compute_leaf_bounds);

/// Returns a positive measure of the size of `box`: the sum of its extents, divided by 8 to prevent overflow.
float compute_size_metric(const Aabb& box) {
  const glm::vec3 size = box.max() / 8.0F - box.min() / 8.0F;
  return std::max(size.x + size.y + size.z, std::numeric_limits<float>::min());
}

}  // namespace

void SphereBvh::build(std::span<const SphereEntry> entries, std::vector<BvhBuildItem>& scratch) {
  constexpr float max_float = std::numeric_limits<float>::max();
  scratch.clear();
  for (const auto& [sphere, id, filter] : entries) {
    const Aabb box(glm::max(sphere.center - sphere.radius, -max_float),
                   glm::min(sphere.center + sphere.radius, max_float));
    scratch.emplace_back(box, scratch.size());
  }
  build_bvh8(scratch, nodes_, ids_);

  // Arrays get the capacity of `ids_` or `nodes_`, so that rebuilding at a similar size does not allocate.
  const auto match_size_and_capacity = [](auto& array, const auto& reference) {
    array.reserve(reference.capacity());
    array.resize(reference.size());
  };
  match_size_and_capacity(leaf_spheres_, ids_);
  match_size_and_capacity(leaf_states_, ids_);
  filters_.reserve(ids_.capacity() * bvh_width);
  filters_.resize(ids_.size() * bvh_width);
  leaf_filters_.assign(ids_.capacity(), {0, 0});
  node_filters_.assign(nodes_.capacity(), {0, 0});
  common_filter_ = {~0U, ~0U};
  erased_slots_.reserve(ids_.capacity() * bvh_width);
  dirty_leaves_.reset(ids_.capacity());
  for (DirtySet& dirty_set : dirty_nodes_) dirty_set.reset(nodes_.capacity());

  const auto merge_filter = [](Filter& merged, const Filter& other) {
    merged = {merged.layers | other.layers, merged.mask | other.mask};
  };
  for (std::uint32_t slot = 0; slot < ids_.size() * bvh_width; ++slot) {
    // The builder stored an index into `entries`, which is replaced here by that entry's id.
    std::uint32_t& id = ids_[slot / bvh_width][slot % bvh_width];
    set_sphere(slot, id == no_index ? Sphere() : entries[id].sphere);
    if (id == no_index) continue;
    const Filter& filter = filters_[slot] = entries[id].filter;
    merge_filter(leaf_filters_[slot / bvh_width], filter);
    common_filter_ = {common_filter_.layers & filter.layers, common_filter_.mask & filter.mask};
    id = entries[id].id;
  }
  // Children have higher indices than their parents, so descending order is bottom-up.
  for (auto node_index = static_cast<std::uint32_t>(nodes_.size()); node_index-- > 0;) {
    const BvhNode& node = nodes_[node_index];
    for_each_bit(node.child_mask, [&](unsigned lane) {
      merge_filter(node_filters_[node_index], subtree_filter(node.children[lane]));
      if (is_leaf(node.children[lane])) {
        leaf_states_[node.children[lane] ^ leaf_bit] = {node_index * bvh_width + lane,
                                                        compute_size_metric(node.box(lane)), 0};
      }
    });
  }
  size_ = size_at_build_ = entries.size();
  move_count_ = 0;
  total_degradation_ = 0;
  refit();
}

void SphereBvh::extract_all(std::vector<SphereEntry>& entries) {
  for_each_sphere(
      [&](std::uint32_t slot, std::uint32_t id) { entries.push_back({sphere(slot), id, filter(slot)}); });
  nodes_.clear();
  ids_.clear();
  erased_slots_.clear();
  size_ = size_at_build_ = move_count_ = dirty_leaves_.count = 0;
  total_degradation_ = 0;
}

bool SphereBvh::needs_rebuild() const {
  constexpr double max_mean_degradation = 3;
  // Limiting moves detects leaves that keep their size while they drift into other subtrees.
  constexpr std::size_t max_moves_per_sphere = 64;
  return total_degradation_ > max_mean_degradation * static_cast<double>(ids_.size()) ||
         2 * size_ < size_at_build_ || move_count_ > max_moves_per_sphere * size_at_build_;
}

void SphereBvh::erase(std::uint32_t slot) {
  ORRERY_ASSERT(size_ > 0 && id(slot) != no_index);
  erased_slots_.push_back(slot);
  ids_[slot / bvh_width][slot % bvh_width] = no_index;
  --size_;
}

void SphereBvh::refit() {
  for (const std::uint32_t slot : erased_slots_) set_sphere(slot, {});
  erased_slots_.clear();
  const auto compute_bounds = HWY_DYNAMIC_DISPATCH(compute_leaf_bounds);
  // One leaf that spans the world overlaps many others, but must not trigger a rebuild on its own.
  const float max_leaf_degradation = 4 + static_cast<float>(ids_.size()) / 16;
  for (const std::uint32_t leaf_index :
       std::span(dirty_leaves_.indices).first(std::exchange(dirty_leaves_.count, 0))) {
    dirty_leaves_.is_member[leaf_index] = 0;
    LeafState& state = leaf_states_[leaf_index];
    const Aabb box = compute_bounds(leaf_spheres_[leaf_index]);
    nodes_[state.parent_slot / bvh_width].set_box(state.parent_slot % bvh_width, box);
    dirty_nodes_[0].insert(state.parent_slot / bvh_width);
    const float growth = compute_size_metric(box) / state.initial_size;
    total_degradation_ -= state.degradation;
    state.degradation = std::min(growth * growth * growth, max_leaf_degradation);
    total_degradation_ += state.degradation;
  }
  // Each pass propagates the changed boxes one level toward the root.
  for (; dirty_nodes_[0].count != 0; std::swap(dirty_nodes_[0], dirty_nodes_[1])) {
    DirtySet& current = dirty_nodes_[0];
    for (const std::uint32_t node_index : std::span(current.indices).first(std::exchange(current.count, 0))) {
      current.is_member[node_index] = 0;
      const std::uint32_t parent_slot = nodes_[node_index].parent_slot;
      if (parent_slot == no_index) continue;
      nodes_[parent_slot / bvh_width].set_box(parent_slot % bvh_width, nodes_[node_index].box());
      dirty_nodes_[1].insert(parent_slot / bvh_width);
    }
  }
}

}  // namespace orrery::detail::collision
#endif
