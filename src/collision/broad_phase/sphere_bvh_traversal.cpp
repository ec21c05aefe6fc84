// Pair, point, ray and frustum traversals of a SphereBvh. The coordinates are the user's, not normalised, so
// every test must remain conservative when a square overflows.
#include "collision/broad_phase/sphere_bvh.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/broad_phase/sphere_bvh_traversal.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

constexpr unsigned all_lanes = (1U << bvh_width) - 1;

/// Conservatively tests `squared_distance <= radius^2`. An empty sphere has a negative `radius`, and fails.
HWY_INLINE SimdMask is_within_radius(SimdFloat squared_distance, SimdFloat radius) {
  return hn::Le(squared_distance, hn::MulAdd(radius * broadcast(1 + 0x1p-20F), hn::Abs(radius),
                                             broadcast(std::numeric_limits<float>::min())));
}

/// Finds the overlapping spheres of two trees, or of one tree, by simultaneous descent.
class OverlapPairFinder {
 public:
  OverlapPairFinder(const SphereBvh& tree_a, const SphereBvh& tree_b, std::vector<IdPair>& pairs)
      : tree_a_(tree_a),
        tree_b_(tree_b),
        pairs_(pairs),
        needs_filtering_(!filters_match(tree_a.common_filter(), tree_b.common_filter())) {}

  void find_pairs() {
    if (&tree_a_ == &tree_b_) {
      self_collide_node(0);
    } else {
      collide_nodes(tree_a_.nodes()[0], tree_b_.nodes()[0]);
    }
    flush_leaf_pairs();
  }

 private:
  /// Two leaves, and an 8x8 bit matrix of their spheres that can overlap.
  struct LeafPair {
    std::uint32_t leaf_a;
    std::uint32_t leaf_b;
    std::uint64_t overlap_matrix;
  };

  /// The bits `8 * i + j` of an 8x8 bit matrix for which i < j.
  static constexpr std::uint64_t upper_triangle_mask = 0x0080c0e0f0f8fcfe;

  /// Returns a bit mask of the children of `node` whose boxes overlap child `other_lane` of `other`.
  static HWY_INLINE unsigned find_overlapping_children(const BvhNode& node, const BvhNode& other,
                                                       unsigned other_lane) {
    const SimdVec3 other_min = broadcast(other.bounds[0].get(other_lane));
    const SimdVec3 other_max = broadcast(other.bounds[1].get(other_lane));
    return node.child_mask & collect_lane_mask([&](unsigned i) HWY_ATTR {
             const SimdVec3 separations =
                 max(load(node.bounds[0], i) - other_max, other_min - load(node.bounds[1], i));
             return hn::Le(max(separations.x, separations.y, separations.z), broadcast(0));
           });
  }

  /// Returns a bit matrix in which bit `8 * i + j` is set if child i of `node_a` overlaps child j of
  /// `node_b`.
  static HWY_INLINE std::uint64_t compute_overlap_matrix(const BvhNode& node_a, const BvhNode& node_b) {
    std::uint64_t matrix = 0;
    for (unsigned lane = 0; lane < bvh_width; ++lane)
      matrix |= std::uint64_t{find_overlapping_children(node_b, node_a, lane)} << lane * bvh_width;
    // Clear the rows of the lanes in which `node_a` has no child.
    return matrix & ~std::uint64_t{0} >> (64 - bvh_width * std::popcount(node_a.child_mask));
  }

  /// Whether the filters exclude every pair between the subtrees `child_a` and `child_b`.
  [[nodiscard]] HWY_INLINE bool is_filtered_out(std::uint32_t child_a, std::uint32_t child_b) const {
    return needs_filtering_ &&
           !filters_match(tree_a_.subtree_filter(child_a), tree_b_.subtree_filter(child_b));
  }

  /// Finds the pairs whose spheres are both under the node at `node_index`.
  void self_collide_node(std::uint32_t node_index) {
    if (is_filtered_out(node_index, node_index)) return;
    const BvhNode& node = tree_a_.nodes()[node_index];
    for_each_bit(node.child_mask, [&](unsigned lane) HWY_ATTR {
      const std::uint32_t child = node.children[lane];
      if (is_leaf(child)) {
        enqueue_leaf_pair(child, child);
      } else {
        self_collide_node(child);
      }
    });
    for_each_bit(compute_overlap_matrix(node, node) & upper_triangle_mask, [&](unsigned bit) HWY_ATTR {
      collide_children(node.children[bit / bvh_width], node.children[bit % bvh_width]);
    });
  }

  void collide_nodes(const BvhNode& node_a, const BvhNode& node_b) {
    for_each_bit(compute_overlap_matrix(node_a, node_b), [&](unsigned bit) HWY_ATTR {
      collide_children(node_a.children[bit / bvh_width], node_b.children[bit % bvh_width]);
    });
  }

  HWY_INLINE void collide_children(std::uint32_t child_a, std::uint32_t child_b) {
    if (is_filtered_out(child_a, child_b)) return;
    if (is_leaf(child_a & child_b)) {  // Both have `leaf_bit` set.
      enqueue_leaf_pair(child_a, child_b);
    } else {
      descend_pair(child_a, child_b);
    }
  }

  /// Descends into two children, of which at most one is a leaf.
  void descend_pair(std::uint32_t child_a, std::uint32_t child_b) {
    ORRERY_ASSERT(!is_leaf(child_a) || !is_leaf(child_b));
    if (is_leaf(child_a)) return collide_leaf_with_node<true>(child_a, all_lanes, tree_b_.nodes()[child_b]);
    if (is_leaf(child_b)) return collide_leaf_with_node<false>(child_b, all_lanes, tree_a_.nodes()[child_a]);
    collide_nodes(tree_a_.nodes()[child_a], tree_b_.nodes()[child_b]);
  }

  /// Tests the spheres of `leaf` in `sphere_mask` against the subtree of `node`. They are tested
  /// individually, because the leaf's box prunes poorly when they are far apart.
  template <bool IsLeafInTreeA>
  void collide_leaf_with_node(std::uint32_t leaf, unsigned sphere_mask, const BvhNode& node) {
    const SphereBvh::LeafSpheres& spheres = (IsLeafInTreeA ? tree_a_ : tree_b_).leaf_spheres(leaf ^ leaf_bit);
    std::array<unsigned, bvh_width> sphere_masks_by_child{};
    unsigned overlapped_children = 0;
    for_each_bit(sphere_mask, [&](unsigned sphere_lane) HWY_ATTR {
      const SimdVec3 center = broadcast(spheres.centers.get(sphere_lane));
      const unsigned overlap_mask =
          node.child_mask & collect_lane_mask([&](unsigned i) HWY_ATTR {
            return is_within_radius(distance_squared(node, i, center), broadcast(spheres.radii[sphere_lane]));
          });
      for (unsigned child_lane = 0; child_lane < bvh_width; ++child_lane)
        sphere_masks_by_child[child_lane] |= (overlap_mask >> child_lane & 1U) << sphere_lane;
      overlapped_children |= overlap_mask;
    });
    for_each_bit(overlapped_children, [&](unsigned child_lane) HWY_ATTR {
      const std::uint32_t child = node.children[child_lane];
      if (IsLeafInTreeA ? is_filtered_out(leaf, child) : is_filtered_out(child, leaf)) return;
      if (!is_leaf(child)) {
        return collide_leaf_with_node<IsLeafInTreeA>(leaf, sphere_masks_by_child[child_lane],
                                                     (IsLeafInTreeA ? tree_b_ : tree_a_).nodes()[child]);
      }
      if constexpr (IsLeafInTreeA) {
        enqueue_leaf_pair(leaf, child);
      } else {
        enqueue_leaf_pair(child, leaf);
      }
    });
  }

  /// Leaf pairs are tested in batches, so that the loop that tests them has no branch to mispredict.
  HWY_INLINE void enqueue_leaf_pair(std::uint32_t child_a, std::uint32_t child_b) {
    ORRERY_ASSERT(is_leaf(child_a) && is_leaf(child_b) && queue_size_ < queue_.size());
    queue_[queue_size_++] = {child_a ^ leaf_bit, child_b ^ leaf_bit, 0};
    if (queue_size_ == queue_.size()) flush_leaf_pairs();
  }

  /// Tests all 64 sphere pairs of each queued leaf pair in floats, and then confirms the candidates.
  void flush_leaf_pairs() {
    std::size_t retained_count = 0;
    for (std::size_t queue_index = 0; queue_index < queue_size_; ++queue_index) {
      LeafPair pair = queue_[queue_index];
      const SphereBvh::LeafSpheres& spheres_a = tree_a_.leaf_spheres(pair.leaf_a);
      const SphereBvh::LeafSpheres& spheres_b = tree_b_.leaf_spheres(pair.leaf_b);
      for (unsigned lane = 0; lane < bvh_width; ++lane) {
        const unsigned overlap_mask = collect_lane_mask([&](unsigned i) HWY_ATTR {
          const SimdVec3 offset = load(spheres_b.centers, i) - broadcast(spheres_a.centers.get(lane));
          return is_within_radius(dot(offset, offset),
                                  load(spheres_b.radii, i) + broadcast(spheres_a.radii[lane]));
        });
        pair.overlap_matrix |= std::uint64_t{overlap_mask} << lane * bvh_width;
      }
      pair.overlap_matrix &= &spheres_a == &spheres_b ? upper_triangle_mask : ~std::uint64_t{0};
      queue_[retained_count] = pair;
      retained_count += pair.overlap_matrix != 0 ? 1 : 0;
    }
    for (const LeafPair& pair : std::span(queue_).first(retained_count)) {
      for_each_bit(pair.overlap_matrix, [&](unsigned bit) HWY_ATTR {
        confirm_pair(pair.leaf_a * bvh_width + bit / bvh_width, pair.leaf_b * bvh_width + bit % bvh_width);
      });
    }
    queue_size_ = 0;
  }

  /// Appends the pair in `slot_a` and `slot_b` if its filters match and it overlaps in double precision.
  HWY_INLINE void confirm_pair(std::uint32_t slot_a, std::uint32_t slot_b) {
    if (needs_filtering_ && !filters_match(tree_a_.filter(slot_a), tree_b_.filter(slot_b))) return;
    const DSphere sphere_a = tree_a_.sphere(slot_a);
    const DSphere sphere_b = tree_b_.sphere(slot_b);
    const double radius_sum = sphere_a.radius + sphere_b.radius;
    if (length2(sphere_a.center - sphere_b.center) > radius_sum * radius_sum * (1 + 0x1p-48)) return;
    pairs_.push_back(make_id_pair(tree_a_.id(slot_a), tree_b_.id(slot_b)));
  }

  const SphereBvh& tree_a_;
  const SphereBvh& tree_b_;
  std::vector<IdPair>& pairs_;
  /// False if every filter of one tree is known to match every filter of the other.
  bool needs_filtering_;
  std::array<LeafPair, 128> queue_;
  std::size_t queue_size_ = 0;
};

/// Visits the spheres of a leaf that are in `lane_mask` and in the visitor's layers.
HWY_INLINE void visit_leaf_lanes(const SphereBvh& tree, std::uint32_t leaf_index, unsigned lane_mask,
                                 SphereVisitor& visitor) {
  for_each_bit(lane_mask, [&](unsigned lane) HWY_ATTR {
    const std::uint32_t slot = leaf_index * bvh_width + lane;
    if (tree.id(slot) != no_index && (tree.filter(slot).layers & visitor.layer_mask) != 0)
      visitor.visit(tree.id(slot), tree.sphere(slot));
  });
}

/// Calls `traverse_nearest_first`, and prunes the nodes that contain no object in the visitor's layers.
template <class ComputeBounds, class VisitLeaf>
HWY_INLINE void traverse_with_layer_mask(const SphereBvh& tree, const SphereVisitor& visitor,
                                         const float& limit, const ComputeBounds& compute_bounds,
                                         const VisitLeaf& visit_leaf) {
  const auto compute_filtered_bounds = [&](std::uint32_t node_index, unsigned i) HWY_ATTR {
    return (tree.subtree_filter(node_index).layers & visitor.layer_mask) != 0 ? compute_bounds(node_index, i)
                                                                              : hn::NaN(FloatTag());
  };
  traverse_nearest_first(tree.nodes().data(), limit, compute_filtered_bounds, visit_leaf);
}

void find_overlapping_pairs(const SphereBvh& tree_a, const SphereBvh& tree_b, std::vector<IdPair>& pairs) {
  OverlapPairFinder(tree_a, tree_b, pairs).find_pairs();
}

void traverse_near_point(const SphereBvh& tree, const glm::vec3& point, SphereVisitor& visitor) {
  const SimdVec3 simd_point = broadcast(point);
  // Rounded up, to allow for the error of the squared distances.
  const auto compute_squared_limit = [&] {
    return visitor.limit * visitor.limit * (1 + 0x1p-20F) + std::numeric_limits<float>::min();
  };
  float squared_limit = compute_squared_limit();
  const BvhNode* nodes = tree.nodes().data();
  traverse_with_layer_mask(
      tree, visitor, squared_limit,
      [&](std::uint32_t node_index, unsigned i)
          HWY_ATTR { return distance_squared(nodes[node_index], i, simd_point); },
      [&](std::uint32_t leaf_index) HWY_ATTR {
        const unsigned candidate_mask = collect_lane_mask([&](unsigned i) HWY_ATTR {
          const SimdVec3 offset = load(tree.leaf_spheres(leaf_index).centers, i) - simd_point;
          return is_within_radius(dot(offset, offset),
                                  load(tree.leaf_spheres(leaf_index).radii, i) + broadcast(visitor.limit));
        });
        visit_leaf_lanes(tree, leaf_index, candidate_mask, visitor);
        squared_limit = compute_squared_limit();
      });
}

void traverse_along_ray(const SphereBvh& tree, const Ray& ray, SphereVisitor& visitor) {
  // RaySlabs needs a direction with components in [-1, 1], so t is scaled to match.
  const double direction_scale = max_abs(ray.direction);
  const RaySlabs slabs(ray.origin, glm::dvec3(ray.direction) / direction_scale, glm::dvec3(0));
  auto max_t = static_cast<float>(visitor.limit * direction_scale);
  const BvhNode* nodes = tree.nodes().data();
  traverse_with_layer_mask(
      tree, visitor, max_t,
      [&](std::uint32_t node_index, unsigned i)
          HWY_ATTR { return slabs.compute_entry_t(nodes[node_index].bounds, i); },
      [&](std::uint32_t leaf_index) HWY_ATTR {
        std::array<Vec3x8, 2> sphere_bounds;
        const unsigned candidate_mask = collect_lane_mask([&](unsigned i) HWY_ATTR {
          const SimdVec3 center = load(tree.leaf_spheres(leaf_index).centers, i);
          const SimdVec3 half_extents =
              pad_half_extents(center, load(tree.leaf_spheres(leaf_index).radii, i));
          store(center - half_extents, sphere_bounds[0], i);
          store(center + half_extents, sphere_bounds[1], i);
          return hn::Le(slabs.compute_entry_t(sphere_bounds, i), broadcast(max_t));
        });
        visit_leaf_lanes(tree, leaf_index, candidate_mask, visitor);
        max_t = static_cast<float>(visitor.limit * direction_scale);
      });
}

void traverse_in_frustum(const SphereBvh& tree, const Frustum& frustum, SphereVisitor& visitor) {
  // Returns the largest distance by which a box, padded by its rounding error, is outside any plane, or 0. A
  // NaN from an overflow counts as inside.
  const auto compute_max_separation = [&](const SimdVec3& center, const SimdVec3& half_extents) HWY_ATTR {
    const SimdVec3 padded_half_extents = (abs(center) + half_extents) * broadcast(0x1p-20F) + half_extents;
    SimdFloat max_separation = broadcast(0);
    for (const glm::vec4& plane : frustum.planes) {
      const SimdVec3 normal = broadcast(glm::vec3(plane));
      const SimdFloat separation =
          hn::Neg(dot(center, normal) + dot(padded_half_extents, abs(normal)) + broadcast(plane.w));
      max_separation = hn::IfThenElse(hn::Gt(separation, max_separation), separation, max_separation);
    }
    return max_separation;
  };
  const BvhNode* nodes = tree.nodes().data();
  const auto compute_child_separations = [&](std::uint32_t node_index, unsigned i) HWY_ATTR {
    const SimdVec3 half_min = load(nodes[node_index].bounds[0], i) * broadcast(0.5F);
    const SimdVec3 half_max = load(nodes[node_index].bounds[1], i) * broadcast(0.5F);
    return compute_max_separation(half_max + half_min, half_max - half_min);
  };
  traverse_with_layer_mask(tree, visitor, 0, compute_child_separations,
                           [&](std::uint32_t leaf_index)
                               HWY_ATTR { visit_leaf_lanes(tree, leaf_index, all_lanes, visitor); });
}

}  // namespace
}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(find_overlapping_pairs);
HWY_EXPORT(traverse_near_point);
HWY_EXPORT(traverse_along_ray);
HWY_EXPORT(traverse_in_frustum);

void SphereBvh::find_pairs(const SphereBvh& other, std::vector<IdPair>& pairs) const {
  if (size_ != 0 && other.size_ != 0) HWY_DYNAMIC_DISPATCH(find_overlapping_pairs)(*this, other, pairs);
}
void SphereBvh::traverse(const glm::vec3& point, SphereVisitor& visitor) const {
  if (size_ != 0) HWY_DYNAMIC_DISPATCH(traverse_near_point)(*this, point, visitor);
}
void SphereBvh::traverse(const Ray& ray, SphereVisitor& visitor) const {
  if (size_ != 0) HWY_DYNAMIC_DISPATCH(traverse_along_ray)(*this, ray, visitor);
}
void SphereBvh::traverse(const Frustum& frustum, SphereVisitor& visitor) const {
  if (size_ != 0) HWY_DYNAMIC_DISPATCH(traverse_in_frustum)(*this, frustum, visitor);
}

}  // namespace orrery::detail::collision
#endif
