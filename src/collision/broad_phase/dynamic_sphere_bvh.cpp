#include "collision/broad_phase/dynamic_sphere_bvh.hpp"

namespace orrery::detail::collision {

void DynamicSphereBvh::erase(std::uint32_t id) {
  const Location location = locations_[id];
  if (location.tree_index != pending_tree_index) return trees_[location.tree_index].erase(location.slot);
  ORRERY_ASSERT(pending_entries_[location.slot].id == id);
  pending_entries_[location.slot] = pending_entries_.back();
  locations_[pending_entries_.back().id] = location;
  pending_entries_.pop_back();
}

// From the smallest tree up, each tree's spheres are moved to `pending_entries_` until a tree has the
// capacity for all of them. That tree is then rebuilt.
void DynamicSphereBvh::update_trees() {
  for (std::uint32_t tree_index = 0; tree_index < trees_.size(); ++tree_index) {
    const auto has_capacity = [&] { return pending_entries_.size() <= std::size_t{64} << 3 * tree_index; };
    const auto must_rebuild = [&] { return trees_[tree_index].needs_rebuild() || !pending_entries_.empty(); };
    if (!must_rebuild()) trees_[tree_index].refit();
    // Refitting updates the tree's degradation, so the condition is evaluated again.
    if (must_rebuild()) trees_[tree_index].extract_all(pending_entries_);
    if (pending_entries_.empty() || !has_capacity()) continue;
    trees_[tree_index].build(pending_entries_, build_scratch_);
    trees_[tree_index].for_each_sphere(
        [&](std::uint32_t slot, std::uint32_t id) { locations_[id] = {slot, tree_index}; });
    pending_entries_.clear();
  }
  ORRERY_ASSERT(pending_entries_.empty());
}

std::size_t DynamicSphereBvh::size() const {
  std::size_t sphere_count = pending_entries_.size();
  for (const SphereBvh& tree : trees_) sphere_count += tree.size();
  return sphere_count;
}

void DynamicSphereBvh::find_pairs(const DynamicSphereBvh& other, std::vector<IdPair>& pairs) const {
  ORRERY_ASSERT(pending_entries_.empty() && other.pending_entries_.empty());
  for (std::size_t i = 0; i < trees_.size(); ++i) {
    for (std::size_t j = &other == this ? i : 0; j < trees_.size(); ++j)
      trees_[i].find_pairs(other.trees_[j], pairs);
  }
}

}  // namespace orrery::detail::collision
