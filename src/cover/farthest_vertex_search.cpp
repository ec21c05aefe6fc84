// Finds the farthest vertices of one clipped power cell by branch and bound over the oriented boxes of a BVH.
// A bundle of slivers crosses many cells, so its axis-aligned box prunes nothing. Its oriented box is close
// to a segment, and bounds the distance within each cell tightly.
#include "cover/farthest_vertex_search.hpp"

#include <queue>

namespace orrery::detail::cover {
namespace {

class FarthestVertexSearch {
 public:
  FarthestVertexSearch(const PrimitiveBvh& bvh, std::span<const Bisector> bisectors, const glm::dvec3& center)
      : bvh_(bvh), bisectors_(bisectors), center_(center) {}

  [[nodiscard]] ClippedCell find_vertices() {
    for (push_children(0); !queue_.empty();) {
      const Candidate candidate = queue_.top();
      queue_.pop();
      if (can_skip(candidate)) continue;
      if (is_leaf(candidate.child)) {
        clip_leaf(candidate.child ^ leaf_bit);
      } else {
        push_children(candidate.child);
      }
    }
    return cell_;
  }

 private:
  /// A subtree whose oriented box, truncated along its longest axis, encloses its intersection with the cell.
  struct Candidate {
    std::uint32_t child;
    /// For each end face of the box, the largest squared distance from `center_`, and the octant of its
    /// centre.
    std::array<double, 2> squared_distances;
    std::array<int, 2> octants;

    [[nodiscard]] double max_squared_distance() const { return std::ranges::max(squared_distances); }
    bool operator<(const Candidate& other) const {
      return max_squared_distance() < other.max_squared_distance();
    }
  };

  /// Whether `candidate` cannot increase the covering radius, and is unlikely to improve the vertex of an
  /// octant by much. Without the tolerance, every triangle of a fan would tie at its apex.
  [[nodiscard]] bool can_skip(const Candidate& candidate) const {
    constexpr double squared_tolerance = 1.002;
    const auto can_skip_end = [&](int end) {
      return candidate.squared_distances[end] <=
             squared_tolerance * cell_.squared_distances[candidate.octants[end]];
    };
    return can_skip_end(0) && can_skip_end(1) &&
           candidate.max_squared_distance() <= std::ranges::max(cell_.squared_distances);
  }

  /// Returns the bounds of `child`, whose oriented box is `box`, or nothing if `box` misses the cell.
  [[nodiscard]] std::optional<Candidate> bound_child(std::uint32_t child, const OrientedBox& box) const {
    const glm::dmat3 axes = box.axes;
    // The padding exceeds the rounding error of the box, including that of the orthogonality of its axes.
    const glm::dvec3 half_extents = box.half_extents + 4 * float_error_bound;
    double min_x = -half_extents.x;
    double max_x = half_extents.x;
    for (const Bisector& bisector : bisectors_) {
      // The cross-section of the box at x intersects the half-space if `slope.x * x <= slack`.
      const glm::dvec3 slope = bisector.normal * axes;
      const double slack =
          bisector(box.center) + std::abs(slope.y) * half_extents.y + std::abs(slope.z) * half_extents.z;
      if (std::min(slope.x * min_x, slope.x * max_x) > slack) return std::nullopt;
      if (slope.x * max_x > slack) max_x = slack / slope.x;
      if (slope.x * min_x > slack) min_x = slack / slope.x;
    }
    Candidate candidate{child, {}, {}};
    for (int end = 0; end < 2; ++end) {
      const glm::dvec3 offset = glm::dvec3(box.center) + (end == 0 ? min_x : max_x) * axes[0] - center_;
      const glm::dvec3 local_offset = glm::abs(offset * axes) + glm::dvec3(0, half_extents.y, half_extents.z);
      candidate.squared_distances[end] = length2(local_offset) * (1 + 4 * float_error_bound);
      candidate.octants[end] = ClippedCell::get_octant(offset);
    }
    return candidate;
  }

  void push_children(std::uint32_t node_index) {
    const BvhNode& node = bvh_.nodes[node_index];
    for_each_bit(node.child_mask, [&](unsigned lane) {
      const std::optional<Candidate> candidate =
          bound_child(node.children[lane], bvh_.oriented_boxes[node_index].get(lane));
      if (candidate && !can_skip(*candidate)) queue_.push(*candidate);
    });
  }

  void clip_leaf(std::uint32_t leaf_index) {
    for (std::uint32_t slot = leaf_index * bvh_width; slot < (leaf_index + 1) * bvh_width; ++slot) {
      if (!bvh_.is_solid(slot)) continue;
      polygon_.assign_range(bvh_.vertices(slot));
      for (const Bisector& bisector : bisectors_) {
        if (std::ranges::any_of(polygon_, [&](const glm::dvec3& vertex) { return bisector(vertex) < 0; }))
          clip_polygon(polygon_, bisector);
      }
      for (const glm::dvec3& vertex : polygon_) cell_.add_vertex(vertex, center_);
    }
  }

  const PrimitiveBvh& bvh_;
  std::span<const Bisector> bisectors_;
  glm::dvec3 center_;
  ClippedCell cell_;
  /// The candidate with the largest distance bound is on top.
  std::priority_queue<Candidate> queue_;
  std::vector<glm::dvec3> polygon_;
};

}  // namespace

ClippedCell find_farthest_vertices(const PrimitiveBvh& bvh, std::span<const Bisector> bisectors,
                                   const glm::dvec3& center) {
  return FarthestVertexSearch(bvh, bisectors, center).find_vertices();
}

}  // namespace orrery::detail::cover
