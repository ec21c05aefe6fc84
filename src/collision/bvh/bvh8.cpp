// Top-down BVH construction with the binned surface area heuristic (SAH), from Wald, "On fast construction of
// SAH-based bounding volume hierarchies", 2007. Large ranges are binned from a sample. A range that fits
// under one node is sorted instead, and split only at multiples of eight, so that its leaves are full. An
// adaptive build also separates large items from small ones, and splits sparse ranges at any index.
#include "collision/bvh/bvh8.hpp"

namespace orrery::detail::collision {
namespace {

using BuildItems = std::span<BvhBuildItem>;

/// The number of items under a node whose children are all full leaves.
constexpr std::size_t leaf_cluster_size = std::size_t{bvh_width} * bvh_width;

/// Returns the centre of `item` along `axis`. Halving each term first prevents overflow.
float get_center(const BvhBuildItem& item, int axis) {
  return item.box.lanes[axis] / 2 - item.box.lanes[axis + 4] / 2;
}

/// Returns half the surface area of `box`. It uses doubles, which no float extents can overflow.
double compute_half_area(const Aabb& box) {
  const glm::dvec3 size = glm::dvec3(box.max()) - glm::dvec3(box.min());
  return size.x * size.y + (size.x + size.y) * size.z;
}

/// The bounding box and the number of the items in an interval of one axis.
struct SahBin {
  Aabb box;
  unsigned item_count = 0;

  void merge(const SahBin& other) {
    box.merge(other.box);
    item_count += other.item_count;
  }
  [[nodiscard]] double cost() const { return compute_half_area(box) * item_count; }
};

/// The split with the lowest SAH cost found so far.
struct SahSplit {
  double cost = infinity<double>;
  int axis = 0;
  /// The number of bins on the left side, or 0 if no split has been found.
  std::size_t left_bin_count = 0;

  static constexpr std::size_t max_bins = 16;

  /// Evaluates each boundary between `bins`, which lie along `bin_axis`, and keeps the cheapest split.
  void evaluate_axis(std::span<const SahBin> bins, int bin_axis) {
    ORRERY_ASSERT(!bins.empty() && bins.size() <= max_bins);
    std::array<double, max_bins> right_costs;
    SahBin right;
    for (std::size_t i = bins.size() - 1; i > 0; --i) {
      right.merge(bins[i]);
      right_costs[i] = right.item_count == 0 ? infinity<double> : right.cost();
    }
    SahBin left;
    for (std::size_t i = 1; i < bins.size(); ++i) {
      left.merge(bins[i - 1]);
      const double total_cost = left.cost() + right_costs[i];
      if (left.item_count != 0 && total_cost < cost) *this = {total_cost, bin_axis, i};
    }
  }
};

/// Partitions `items` into two groups, and returns the size of the first. With `use_median`, or if binning
/// finds no split, the split is at the median of the longest axis.
std::size_t partition_items(BuildItems items, bool use_median) {
  ORRERY_ASSERT(items.size() > leaf_cluster_size);
  constexpr std::size_t target_sample_count = 512;
  const std::size_t sample_stride = items.size() / target_sample_count | 1U;
  Aabb center_bounds;
  for (std::size_t i = 0; i < items.size(); i += sample_stride) {
    const glm::vec3 center(get_center(items[i], 0), get_center(items[i], 1), get_center(items[i], 2));
    center_bounds.merge({center, center});
  }
  // Coordinates are halved so that their differences cannot overflow.
  const glm::vec3 half_min = center_bounds.min() / 2.0F;
  const glm::vec3 half_size = center_bounds.max() / 2.0F - half_min;
  const glm::vec3 bin_scale = (SahSplit::max_bins - 0.01F) / glm::max(half_size, 1e-36F);
  const auto to_bin_coordinate = [&](const BvhBuildItem& item, int axis) {
    return (get_center(item, axis) / 2 - half_min[axis]) * bin_scale[axis];
  };

  std::array<std::array<SahBin, SahSplit::max_bins>, 3> bins;
  for (std::size_t i = 0; i < items.size() && !use_median; i += sample_stride) {
    for (int axis = 0; axis < 3; ++axis)
      bins[axis][static_cast<int>(to_bin_coordinate(items[i], axis))].merge({items[i].box, 1});
  }
  SahSplit split;
  for (int axis = 0; axis < 3; ++axis) split.evaluate_axis(bins[axis], axis);

  std::size_t left_count = 0;
  if (split.left_bin_count != 0) {
    // A branchless partition, because a branch on `is_left` would be mispredicted half the time.
    for (BvhBuildItem& item : items) {
      const bool is_left = to_bin_coordinate(item, split.axis) < static_cast<float>(split.left_bin_count);
      std::swap(item, items[left_count]);
      left_count += is_left ? 1 : 0;
    }
  }
  // A group of at most `bvh_width` items is enlarged to one full leaf. Any other group is enlarged to at
  // least half of `leaf_cluster_size`, so that its node is not mostly empty.
  const auto round_up_group_size = [](std::size_t count) {
    return count <= bvh_width ? bvh_width : std::max(count, leaf_cluster_size / 2);
  };
  const std::size_t right_count = items.size() - left_count;
  std::size_t split_index = left_count < right_count ? round_up_group_size(left_count)
                                                     : items.size() - round_up_group_size(right_count);
  if (split.left_bin_count == 0) split_index = items.size() / 2;
  if (split_index != left_count) {
    const int longest_axis = half_size.x >= half_size.y && half_size.x >= half_size.z
                                 ? 0
                                 : 1 + static_cast<int>(half_size.z > half_size.y);
    const int axis = split.left_bin_count == 0 ? longest_axis : split.axis;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(split_index), {},
                             [&](const BvhBuildItem& item) { return get_center(item, axis); });
  }
  ORRERY_ASSERT(split_index > 0 && split_index < items.size());
  return split_index;
}

/// Orders up to `leaf_cluster_size` items so that each run of eight forms a compact leaf.
class LeafClusterSorter {
 public:
  explicit LeafClusterSorter(BuildItems items) : items_(items) {
    ORRERY_ASSERT(items.size() <= leaf_cluster_size);
    constexpr std::int32_t index_mask = leaf_cluster_size - 1;
    for (int axis = 0; axis < 3; ++axis) {
      // A branchless rank sort. Each integer key has the order of its float, and the item's index in its low
      // bits makes it unique, so its rank is the number of smaller keys.
      std::array<std::int32_t, leaf_cluster_size> keys;
      keys.fill(std::numeric_limits<std::int32_t>::max());
      for (std::size_t i = 0; i < items.size(); ++i) {
        const auto bits =
            std::bit_cast<std::int32_t>(get_center(items[i], axis) - get_center(items[0], axis));
        keys[i] = ((bits < 0 ? bits ^ 0x7fffffff : bits) & ~index_mask) | static_cast<std::int32_t>(i);
      }
      for (std::size_t i = 0; i < items.size(); ++i) {
        int rank = 0;
        for (const std::int32_t key : keys) rank += key < keys[i] ? 1 : 0;
        sorted_indices_[axis][rank] = static_cast<std::uint8_t>(i);
      }
    }
    split_range(0, items.size());
  }

  /// The item at `index` in the final order.
  [[nodiscard]] const BvhBuildItem& operator[](std::size_t index) const {
    return items_[sorted_indices_[0][index]];
  }

 private:
  /// Recursively splits [begin, end) at the multiple of `bvh_width` with the lowest SAH cost.
  void split_range(std::size_t begin, std::size_t end) {
    if (end - begin <= bvh_width) return;
    SahSplit split{.left_bin_count = 1};
    for (int axis = 0; axis < 3; ++axis) {
      std::array<SahBin, bvh_width> bins;
      for (std::size_t i = begin; i < end; ++i)
        bins[(i - begin) / bvh_width].merge({items_[sorted_indices_[axis][i]].box, 1});
      split.evaluate_axis(std::span(bins).first((end - begin + bvh_width - 1) / bvh_width), axis);
    }
    const std::size_t split_index = begin + split.left_bin_count * bvh_width;
    std::uint64_t right_mask = 0;
    for (std::size_t i = split_index; i < end; ++i)
      right_mask |= std::uint64_t{1} << sorted_indices_[split.axis][i];
    // A stable, branchless partition keeps both sides sorted along the other two axes.
    for (const int axis : {(split.axis + 1) % 3, (split.axis + 2) % 3}) {
      const std::array<std::uint8_t, leaf_cluster_size> old_indices = sorted_indices_[axis];
      std::size_t left_cursor = begin;
      std::size_t right_cursor = split_index;
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t is_right = right_mask >> old_indices[i] & 1U;
        sorted_indices_[axis][left_cursor + is_right * (right_cursor - left_cursor)] = old_indices[i];
        left_cursor += 1 - is_right;
        right_cursor += is_right;
      }
    }
    split_range(begin, split_index);
    split_range(split_index, end);
  }

  BuildItems items_;
  /// For each axis, indices into `items_`, sorted by centre within each range that has not been split.
  std::array<std::array<std::uint8_t, leaf_cluster_size>, 3> sorted_indices_{};
};

/// A range of items that becomes one child of a node, or several leaves.
struct ItemGroup {
  BuildItems items;
  /// Half the surface area of the items' bounding box. It is computed only by an adaptive build.
  double half_area = 0;
  /// Whether a further split has been rejected.
  bool is_final = false;
};

ItemGroup measure_group(BuildItems items) {
  Aabb box;
  for (const BvhBuildItem& item : items) box.merge(item.box);
  return {items, compute_half_area(box)};
}

/// Moves the items whose boxes are comparable to that of `group` to its front, and returns their number.
/// Returns 0 if they are not a minority. A split by centres would leave them in the subtrees of small items,
/// where they would enlarge every box down to a leaf.
std::size_t partition_large_items(const ItemGroup& group) {
  constexpr double min_area_fraction = 1.0 / 8;
  const double min_half_area = min_area_fraction * group.half_area;
  const auto small_items = std::ranges::partition(
      group.items, [&](const BvhBuildItem& item) { return compute_half_area(item.box) > min_half_area; });
  const std::size_t large_count = group.items.size() - small_items.size();
  return 4 * large_count <= group.items.size() ? large_count : 0;
}

/// Partitions up to `leaf_cluster_size` items at the lowest SAH cost, in which a partly filled leaf costs as
/// much as a full one. Returns the size of the first part, or 0 if the cost is not below `max_cost`.
std::size_t partition_by_sweep(BuildItems items, double max_cost) {
  ORRERY_ASSERT(items.size() <= leaf_cluster_size);
  const auto sort_along_axis = [&](int axis) {
    std::ranges::sort(items, {},
                      [&](const BvhBuildItem& item) { return std::pair(get_center(item, axis), item.id()); });
  };
  const auto compute_cost = [](const Aabb& box, std::size_t item_count) {
    const std::size_t leaf_count = (item_count + bvh_width - 1) / bvh_width;
    return compute_half_area(box) * static_cast<double>(leaf_count);
  };
  int best_axis = 0;
  std::size_t split_index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sort_along_axis(axis);
    std::array<double, leaf_cluster_size> right_costs;
    Aabb right_box;
    for (std::size_t i = items.size() - 1; i > 0; --i) {
      right_box.merge(items[i].box);
      right_costs[i] = compute_cost(right_box, items.size() - i);
    }
    Aabb left_box;
    for (std::size_t i = 1; i < items.size(); ++i) {
      left_box.merge(items[i - 1].box);
      if (const double cost = compute_cost(left_box, i) + right_costs[i]; cost < max_cost) {
        max_cost = cost;
        best_axis = axis;
        split_index = i;
      }
    }
  }
  if (split_index != 0) sort_along_axis(best_axis);
  return split_index;
}

/// Appends nodes and leaves in depth-first order.
struct BvhBuilder {
  std::vector<BvhNode>& nodes;
  std::vector<LeafIds>& leaves;
  /// The half area per item above which a group is sparse. Queries reach such a group so often that it is
  /// worth partly filled leaves. It is infinite in a packed build.
  double sparse_half_area = infinity<double>;
  /// The number of splits that may still create partly filled leaves, which bounds the memory use.
  std::size_t sparse_split_budget = 0;

  /// Splits `groups[0]` into up to `bvh_width` groups, always the one with the largest area, and returns
  /// their number.
  std::size_t split_by_area(std::array<ItemGroup, bvh_width>& groups) {
    std::size_t group_count = 1;
    while (group_count < bvh_width) {
      ItemGroup& group = *std::ranges::max_element(
          std::span(groups).first(group_count), {},
          [](const ItemGroup& candidate) { return candidate.is_final ? -1 : candidate.half_area; });
      if (group.is_final) break;
      const BuildItems items = group.items;
      const bool is_sparse =
          sparse_split_budget > 0 && group.half_area > sparse_half_area * static_cast<double>(items.size());
      std::size_t split_index = 0;
      if (items.size() > leaf_cluster_size) {
        if (group_count == 1 && sparse_split_budget > 0) split_index = partition_large_items(group);
        if (split_index != 0)
          --sparse_split_budget;
        else
          split_index = partition_items(items, /*use_median=*/false);
      } else if (is_sparse && items.size() > 1) {
        // One leaf is split only if that saves more than the extra lane costs.
        constexpr double max_cost_fraction = 0.8;
        split_index = partition_by_sweep(
            items, items.size() > bvh_width ? infinity<double> : max_cost_fraction * group.half_area);
        if (split_index != 0) --sparse_split_budget;
      }
      if (split_index == 0) {
        group.is_final = true;
      } else {
        group = measure_group(items.first(split_index));
        groups[group_count++] = measure_group(items.subspan(split_index));
      }
    }
    return group_count;
  }

  /// Splits `groups[0]` into up to `bvh_width` groups, always the one with the most items, and returns their
  /// number.
  static std::size_t split_by_count(std::array<ItemGroup, bvh_width>& groups, bool use_median) {
    std::size_t group_count = 1;
    for (; group_count < bvh_width; ++group_count) {
      BuildItems& items = std::ranges::max_element(groups, {}, [](const ItemGroup& group) {
                            return group.items.size();
                          })->items;
      if (items.size() <= leaf_cluster_size) break;
      const std::size_t split_index = partition_items(items, use_median);
      groups[group_count].items = items.subspan(split_index);
      items = items.first(split_index);
    }
    return group_count;
  }

  /// Stores the reference `child` and its `box` in the first free lane of a node.
  void attach_child(std::size_t parent_index, std::uint32_t child, const Aabb& box) {
    BvhNode& parent = nodes[parent_index];
    const unsigned lane = std::popcount(parent.child_mask);
    ORRERY_ASSERT(lane < bvh_width);
    parent.child_mask |= 1U << lane;
    parent.children[lane] = child;
    parent.set_box(lane, box);
    if (!is_leaf(child)) nodes[child].parent_slot = parent_index * bvh_width + lane;
  }

  /// Packs `items` into leaves, and attaches them to the node at `parent_index`.
  void add_leaves(std::size_t parent_index, BuildItems items) {
    const LeafClusterSorter sorted_items(items);
    for (std::size_t begin = 0; begin < items.size(); begin += bvh_width) {
      LeafIds& ids = leaves.emplace_back();
      ids.fill(no_index);
      Aabb box;
      for (std::size_t i = begin; i < std::min(begin + bvh_width, items.size()); ++i) {
        box.merge(sorted_items[i].box);
        ids[i - begin] = sorted_items[i].id();
      }
      attach_child(parent_index, (leaves.size() - 1) | leaf_bit, box);
    }
  }

  /// Builds a subtree over `root_group`, and returns the index of its root.
  std::uint32_t add_node(const ItemGroup& root_group, unsigned depth) {
    ORRERY_ASSERT(!root_group.items.empty() && depth < max_bvh_depth);
    const auto node_index = static_cast<std::uint32_t>(nodes.size());
    nodes.emplace_back();
    std::array<ItemGroup, bvh_width> groups{ItemGroup{root_group.items, root_group.half_area}};
    // Median splits in the lower half of the tree bound its depth for any input.
    const bool use_median = depth >= max_bvh_depth / 2;
    const std::size_t group_count = use_median || sparse_half_area == infinity<double>
                                        ? split_by_count(groups, use_median)
                                        : split_by_area(groups);
    // A group whose leaves fit in this node's free lanes needs no node of its own.
    std::size_t free_lane_count = bvh_width - group_count;
    for (const ItemGroup& group : std::span(groups).first(group_count)) {
      if (const std::size_t extra_lane_count = (group.items.size() - 1) / bvh_width;
          extra_lane_count <= free_lane_count) {
        free_lane_count -= extra_lane_count;
        add_leaves(node_index, group.items);
      } else {
        const std::uint32_t child = add_node(group, depth + 1);
        attach_child(node_index, child, nodes[child].box());
      }
    }
    return node_index;
  }
};

}  // namespace

void build_bvh8(std::span<BvhBuildItem> items, std::vector<BvhNode>& nodes, std::vector<LeafIds>& leaves,
                BvhBuildMode mode) {
  // Low estimates of the average occupancy, so that the vectors rarely grow.
  constexpr std::size_t items_per_node = 28;
  constexpr std::size_t items_per_leaf = 7;
  nodes.clear();
  leaves.clear();
  nodes.reserve(items.size() / items_per_node + 1);
  leaves.reserve(items.size() / items_per_leaf + 1);
  BvhBuilder builder{nodes, leaves};
  ItemGroup root_group{items};
  if (mode == BvhBuildMode::adaptive) {
    constexpr double sparse_area_ratio = 1.5;
    constexpr std::size_t items_per_sparse_split = 32;
    constexpr double min_outlier_ratio = 64;
    const auto item_count = static_cast<double>(items.size());
    double total_half_area = 0;
    double max_half_area = 0;
    for (const BvhBuildItem& item : items) {
      const double half_area = compute_half_area(item.box);
      total_half_area += half_area;
      max_half_area = std::max(max_half_area, half_area);
    }
    // For items of similar sizes, as in a scan, the packed build is faster and its SAH cost is no higher.
    if (max_half_area * item_count > min_outlier_ratio * total_half_area) {
      root_group = measure_group(items);
      builder.sparse_half_area =
          sparse_area_ratio * std::max(total_half_area, root_group.half_area) / item_count;
      builder.sparse_split_budget = items.size() / items_per_sparse_split;
    }
  }
  builder.add_node(root_group, 0);
}

}  // namespace orrery::detail::collision
