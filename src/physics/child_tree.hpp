// The bounding boxes of a collider's children, with a BVH if there are many.
#pragma once

#include "collision/bvh/bvh8.hpp"
#include "geometry/box.hpp"

namespace orrery::detail::physics {

class ChildTree {
 public:
  ChildTree() = default;
  explicit ChildTree(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
    if (boxes_.size() <= max_unsorted_count) return;
    std::vector<collision::BvhBuildItem> items;
    for (const Box& box : boxes_) {
      const double rounding_error = 0x1p-22 * std::max(max_abs(box.min), max_abs(box.max));
      items.emplace_back(collision::Aabb(box.min - rounding_error, box.max + rounding_error),
                         static_cast<std::uint32_t>(items.size()));
    }
    collision::build_bvh8(items, nodes_, leaves_);
  }

  [[nodiscard]] const Box& operator[](std::uint32_t child) const { return boxes_[child]; }

  /// Calls `visit(child)` for each child whose box has a `measure(box)` of at most `limit`, and returns a
  /// lower bound on the measure of the others. The measure of a box must not exceed that of a box inside it.
  template <class Measure, class Visit>
  // NOLINTNEXTLINE(modernize-use-nodiscard): a caller may need only the visits
  double for_each_within(const Measure& measure, double limit, const Visit& visit) const {
    double min_omitted = infinity<double>;
    const auto is_within = [&](const Box& box) {
      const double value = measure(box);
      min_omitted = value > limit ? std::min(min_omitted, value) : min_omitted;
      return value <= limit;
    };
    const auto test_child = [&](std::uint32_t child) {
      if (child != no_index && is_within(boxes_[child])) visit(child);
    };
    const auto descend = [&](this const auto& self, const collision::BvhNode& node) -> void {
      collision::for_each_bit(node.child_mask, [&](unsigned lane) {
        if (!is_within({node.bounds[0].get(lane), node.bounds[1].get(lane)})) return;
        const std::uint32_t child = node.children[lane];
        if (!collision::is_leaf(child)) return self(nodes_[child]);
        std::ranges::for_each(leaves_[child ^ collision::leaf_bit], test_child);
      });
    };
    if (!nodes_.empty()) {
      descend(nodes_[0]);
    } else {
      for (std::uint32_t child = 0; child < boxes_.size(); ++child) test_child(child);
    }
    return min_omitted;
  }

 private:
  static constexpr std::size_t max_unsorted_count = 16;

  std::vector<Box> boxes_;
  std::vector<collision::BvhNode> nodes_;
  std::vector<collision::LeafIds> leaves_;
};

}  // namespace orrery::detail::physics
