// Assarsson and Möller, "Optimized view frustum culling algorithms for bounding boxes", 2000: plane masking.
// A subtree that is entirely inside a plane is not tested against that plane again.
#include "bounds/cull/kd_tree.hpp"

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::bounds {

KdTree::KdTree(std::span<SphereEntry> entries)
    : leaf_sizes_((entries.size() + leaf_capacity - 1) / leaf_capacity), size_(entries.size()) {
  if (entries.empty()) return;
  nodes_.resize(2 * leaf_sizes_.size() - 1);
  build_subtree(root(), entries);
  spheres_.resize(size_);
  for (std::size_t i = 0; i < size_; ++i) spheres_.set(i, entries[i]);
  bounds_ = spheres_.compute_bounds();
}

void KdTree::build_subtree(Subtree subtree, std::span<SphereEntry> entries) {
  glm::vec3 min(infinity<float>);
  glm::vec3 max(-infinity<float>);
  float max_radius = 0;
  for (const SphereEntry& entry : entries) {
    min = glm::min(min, entry.sphere.center);
    max = glm::max(max, entry.sphere.center);
    max_radius = std::max(max_radius, entry.sphere.radius);
  }
  const glm::vec3 center = min / 2.0F + max / 2.0F;
  const glm::vec3 half_extents = max / 2.0F - min / 2.0F;
  // Twice a sphere's margin, for the rounding of the box and of its projection.
  const float margin = glm::dot(glm::max(-min, max), glm::vec3(2 * cull_relative_margin));
  nodes_[subtree.node_index] = {center, half_extents, max_radius, margin};
  if (subtree.leaf_count == 1) {
    ORRERY_ASSERT(!entries.empty() && entries.size() <= leaf_capacity);
    leaf_sizes_[subtree.first_leaf] = static_cast<std::uint8_t>(entries.size());
    return;
  }
  // Split the longest axis, at a multiple of the leaf capacity so that only the last leaf is partly filled.
  int axis = half_extents.y > half_extents.x ? 1 : 0;
  if (half_extents.z > half_extents[axis]) axis = 2;
  const std::size_t split = std::size_t{subtree.left().leaf_count} * leaf_capacity;
  std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(split), {},
                           [axis](const SphereEntry& entry) { return (&entry.sphere.center.x)[axis]; });
  build_subtree(subtree.left(), entries.first(split));
  build_subtree(subtree.right(), entries.subspan(split));
}

void KdTree::erase(std::uint32_t slot) {
  ORRERY_ASSERT(spheres_.radius[slot] >= 0);
  spheres_.radius[slot] = -1;
  --leaf_sizes_[slot / leaf_capacity];
  --size_;
}

void KdTree::drain_into(std::vector<SphereEntry>& entries) {
  for (std::size_t slot = 0; slot < spheres_.size(); ++slot) {
    if (spheres_.radius[slot] >= 0) entries.push_back(spheres_.get(slot));
  }
  *this = {};
}

std::uint32_t* KdTree::cull(const PlaneSet& planes, std::uint32_t* output) const {
  if (size_ == 0) return output;
  traverse(root(), planes, [&](std::size_t first_slot, std::size_t slot_count, const PlaneSet& straddled) {
    const auto leaf_sizes =
        std::span(leaf_sizes_).subspan(first_slot / leaf_capacity, slot_count / leaf_capacity);
    const bool is_all_visible =
        straddled.count == 0 && slot_count % leaf_capacity == 0 &&
        std::ranges::all_of(leaf_sizes, [](auto size) { return size == leaf_capacity; });
    const std::uint32_t* ids = &spheres_.ids[first_slot];
    output = is_all_visible ? std::copy_n(ids, slot_count, output)
                            : output + cull_spheres(straddled.get_span(),
                                                    spheres_.get_arrays(first_slot, slot_count), ids, output);
  });
  return output;
}

}  // namespace orrery::detail::bounds
