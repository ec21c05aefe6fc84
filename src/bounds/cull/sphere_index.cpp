#include "bounds/cull/sphere_index.hpp"

#include <orrery/bounds/sphere_ops.hpp>

#include "core/assert.hpp"
#include "core/grow_only.hpp"

#include <utility>

namespace orrery::detail::bounds {
namespace {

/// A sphere is static once it has not moved for a whole period of this many frames.
constexpr unsigned static_period_frames = 32;
/// Static spheres stay in the dynamic list until there are this many, to amortise the cost of a tree build.
constexpr std::size_t min_static_batch = 1024;
constexpr std::uint32_t leaves_per_partition = SphereIndex::partition_capacity / KdTree::leaf_capacity;

constexpr std::size_t get_tree_capacity(std::uint32_t tree) {
  constexpr std::size_t smallest_tree_capacity = 4096;
  return smallest_tree_capacity << 2 * (SphereIndex::tree_count - 1 - tree);
}
static_assert(get_tree_capacity(0) >= Culler::max_ids);

/// Appends `partition` to `partitions`, split into subtrees of at most `leaves_per_partition` leaves.
void append_subtrees(SphereIndex::Partition partition, std::vector<SphereIndex::Partition>& partitions) {
  const KdTree::Subtree subtree = partition.subtree;
  if (subtree.leaf_count <= leaves_per_partition) return partitions.push_back(partition);
  for (const KdTree::Subtree child : {subtree.left(), subtree.right()}) {
    partition.subtree = child;
    append_subtrees(partition, partitions);
  }
}

}  // namespace

Sphere SphereIndex::get_sphere(std::uint32_t id) const {
  if (id >= locations_.size() || locations_[id].container == no_container) return {};
  return get_spheres(locations_[id].container).get(locations_[id].slot).sphere;
}

void SphereIndex::relocate(const SphereEntry& entry, bool has_moved) {
  if (entry.id >= locations_.size()) locations_.resize(entry.id + 1);
  const Location location = locations_[entry.id];
  if (location.container < tree_count && !has_moved && !entry.sphere.empty())
    return trees_[location.container].set_tag(location.slot, entry.tag);
  erase(entry.id);
  if (entry.sphere.empty()) return;
  const auto slot = static_cast<std::uint32_t>(dynamic_spheres_.size());
  locations_[entry.id] = {slot, dynamic_list};
  dynamic_spheres_.resize(slot + 1);
  dynamic_spheres_.set(slot, entry);
  ++versions_[dynamic_list];
  const bool is_new = location.container == no_container;
  motions_.push_back(is_new ? Motion::none : Motion::moved);
  inserted_count_ += is_new ? 1 : 0;
}

void SphereIndex::erase(std::uint32_t id) {
  const Location location = locations_[id];
  if (location.container == dynamic_list) {
    ORRERY_ASSERT(dynamic_spheres_.ids[location.slot] == id);
    move_dynamic_sphere(dynamic_spheres_.size() - 1, location.slot);
    dynamic_spheres_.resize(dynamic_spheres_.size() - 1);
    motions_.pop_back();
    ++versions_[dynamic_list];
  } else if (location.container != no_container) {
    trees_[location.container].erase(location.slot);
  }
  locations_[id] = {};
}

void SphereIndex::move_dynamic_sphere(std::size_t from_slot, std::uint32_t to_slot) {
  dynamic_spheres_.set(to_slot, dynamic_spheres_.get(from_slot));
  motions_[to_slot] = motions_[from_slot];
  locations_[dynamic_spheres_.ids[to_slot]].slot = to_slot;
}

void SphereIndex::extract_static_spheres(std::vector<SphereEntry>& entries) {
  entries.reserve(std::ranges::count(motions_, Motion::none));
  std::uint32_t moving_count = 0;
  for (std::size_t slot = 0; slot < dynamic_spheres_.size(); ++slot) {
    if (motions_[slot] == Motion::none) {
      entries.push_back(dynamic_spheres_.get(slot));
    } else {
      move_dynamic_sphere(slot, moving_count++);
    }
  }
  dynamic_spheres_.resize(moving_count);
  motions_.resize(moving_count);
  ++versions_[dynamic_list];
  // Copying releases the excess capacity.
  if (dynamic_spheres_.ids.capacity() > 4 * (moving_count + min_static_batch))
    dynamic_spheres_ = SphereSoa(dynamic_spheres_);
}

void SphereIndex::settle() {
  ORRERY_ASSERT(motions_.size() == dynamic_spheres_.size());
  // A bulk insertion, such as a level load, is mostly static, so it is processed before the period ends.
  const bool period_ended = ++frame_count_ % static_period_frames == 0;
  if (!period_ended && inserted_count_ < std::max(min_static_batch, size() / 2)) return;
  inserted_count_ = 0;
  std::vector<SphereEntry> pending;
  if (std::cmp_greater_equal(std::ranges::count(motions_, Motion::none), min_static_batch))
    extract_static_spheres(pending);
  if (period_ended) std::ranges::fill(motions_, Motion::none);
  // `pending` is merged with the smallest tree whose capacity is at least its size. If the result exceeds
  // that capacity, it is merged with a larger tree. Sparse trees are also moved to `pending`.
  for (std::uint32_t tree = tree_count; tree-- > 0;) {
    const std::size_t capacity = get_tree_capacity(tree);
    if (trees_[tree].is_sparse() || (!pending.empty() && pending.size() <= capacity))
      trees_[tree].drain_into(pending);
    if (pending.empty() || pending.size() > capacity) continue;
    trees_[tree] = KdTree(pending);
    ++versions_[tree];
    for (std::uint32_t slot = 0; slot < pending.size(); ++slot) locations_[pending[slot].id] = {slot, tree};
    pending.clear();
  }
  ORRERY_ASSERT(pending.empty());
}

std::size_t SphereIndex::size() const {
  std::size_t count = dynamic_spheres_.size();
  for (const KdTree& tree : trees_) count += tree.size();
  return count;
}

DSphere SphereIndex::compute_bounds() const {
  DSphere total_bounds = dynamic_spheres_.compute_bounds();
  for (const KdTree& tree : trees_) total_bounds = merge(total_bounds, tree.bounds());
  return total_bounds;
}

std::span<std::uint32_t> SphereIndex::cull(const PlaneSet& planes, std::vector<std::uint32_t>& output) const {
  grow_to_size(output, size() + SphereSoa::padding);
  std::uint32_t* end = output.data();
  for (const KdTree& tree : trees_) end = tree.cull(planes, end);
  end += cull_spheres(planes.get_span(), dynamic_spheres_.get_arrays(0, dynamic_spheres_.padded_size()),
                      dynamic_spheres_.ids.data(), end);
  return {output.data(), end};
}

std::array<SphereIndex::Segment, SphereIndex::container_count> SphereIndex::list_segments() const {
  std::array<Segment, container_count> segments;
  for (std::uint32_t container = 0, position = 0; container < container_count; ++container) {
    segments[container] = {position, static_cast<std::uint32_t>(get_spheres(container).size()),
                           versions_[container]};
    position += segments[container].size;
  }
  return segments;
}

void SphereIndex::list_partitions(std::vector<Partition>& partitions) const {
  partitions.clear();
  const auto segments = list_segments();
  for (std::uint32_t i = 0; i < tree_count; ++i) {
    const KdTree& tree = trees_[i];
    if (tree.size() > 0)
      append_subtrees({&tree.spheres(), segments[i].first_position, &tree, tree.root()}, partitions);
  }
  for (std::uint32_t slot = 0; slot < dynamic_spheres_.size(); slot += partition_capacity) {
    partitions.push_back({&dynamic_spheres_,
                          segments[dynamic_list].first_position,
                          nullptr,
                          {.first_leaf = slot / KdTree::leaf_capacity}});
  }
}

std::uint32_t SphereIndex::find_id(std::uint32_t position) const {
  std::uint32_t container = 0;
  for (; position >= get_spheres(container).size(); ++container) position -= get_spheres(container).size();
  return get_spheres(container).ids[position];
}

}  // namespace orrery::detail::bounds
