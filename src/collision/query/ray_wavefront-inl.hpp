// The traversal of incoherent rays. One ray's traversal is a chain of dependent loads and unpredictable
// branches. This file keeps many rays in flight and advances them in stages: all pending node tests, then all
// pending leaf tests, and so on. Each stage is a loop of independent, nearly branchless iterations, which the
// processor overlaps. See Laine, Karras and Aila, "Megakernels considered harmful", 2013. Highway includes
// this once per target.
#if defined(ORRERY_COLLISION_RAY_WAVEFRONT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_WAVEFRONT_INL
#undef ORRERY_COLLISION_RAY_WAVEFRONT_INL
#else
#define ORRERY_COLLISION_RAY_WAVEFRONT_INL
#endif

#include "collision/query/oriented_slabs-inl.hpp"
#include "collision/query/ray_group-inl.hpp"

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// The traversal of a mesh by many independent rays.
template <bool IsOcclusion>
class RayWavefront {
 public:
  explicit RayWavefront(const PrimitiveBvh& bvh) : bvh_(bvh) {}

  /// Records the hit of each ray of `packets` that is in the corresponding element of `ray_masks`.
  HWY_INLINE void cast_rays(std::span<RayPacket> packets, std::span<const std::uint64_t> ray_masks) {
    pending_count_ = 0;
    for (std::size_t i = 0; i < packets.size(); ++i) {
      for (unsigned g = 0; g < groups_per_packet; ++g) {
        const unsigned lane_mask = ray_masks[i] >> g * rays_per_group & 0xFFU;
        pending_groups_[pending_count_] = {&packets[i][g], lane_mask};
        pending_count_ += lane_mask != 0 ? 1 : 0;
      }
    }
    next_pending_index_ = 0;
    idle_queue_.size = std::min(pending_count_ * rays_per_group, max_active_rays);
    for (std::size_t i = 0; i < idle_queue_.size; ++i) idle_queue_.states[i] = &states_[i];
    start_rays();
    while (node_queue_.size + leaf_queue_.size != 0) {
      prefetch_queue_heads();
      if (bvh_.prefers_obb_traversal)
        test_nodes<true>();
      else
        test_nodes<false>();
      // A longer queue amortises the mispredicted exit from its loop.
      if (leaf_queue_.size >= min_queue_size || advance_queue_.size < min_queue_size) {
        filter_leaves();
        test_triangles();
      }
      advance_rays();
      if (idle_queue_.size >= min_queue_size || node_queue_.size + leaf_queue_.size == 0) start_rays();
    }
  }

  static constexpr std::size_t max_packet_count = 16;

 private:
  static constexpr std::size_t max_active_rays = 64;
  static constexpr std::size_t min_queue_size = 16;
  /// The number of queue elements between the one that is tested and the one that is prefetched.
  static constexpr std::size_t prefetch_distance = 4;
  /// The number of node tests whose instructions are interleaved.
  static constexpr std::size_t node_batch_size = IsOcclusion ? 1 : 2;
  /// The child reference at the bottom of every stack. It is the root, which is no node's child.
  static constexpr std::uint32_t end_marker = 0;

  struct alignas(64) RayState {
    RayBoxTest<> box_test;
    float traversal_limit;
    /// The node or leaf to be tested next.
    std::uint32_t child;
    std::uint32_t stack_size;
    TriangleFilter<> triangle_filter;
    FilteredTriangles triangles;
    unsigned lane;
    RayGroup* group;
    /// The pending children, with the next one last.
    std::array<std::uint32_t, ray_stack_capacity> stack;
    /// For each element of `stack`, the bits of a lower bound on its entry t. Occlusion queries omit it.
    std::array<std::int32_t, ray_stack_capacity> stack_keys;
    /// Replaces `box_test` if the mesh prefers oriented boxes.
    OrientedSlabs oriented_slabs;
  };
  static_assert(sizeof(RayState) / cache_line_size % 2 == 1, "an even stride would use only some cache sets");

  /// The rays of one group that are yet to be started.
  struct PendingGroup {
    RayGroup* group;
    unsigned lane_mask;
  };

  struct RayQueue {
    std::array<RayState*, max_active_rays + prefetch_distance + node_batch_size> states;
    unsigned size = 0;

    /// Empties the queue, and returns its former elements, which the next push overwrites.
    HWY_INLINE std::span<RayState* const> take_all() { return {states.data(), std::exchange(size, 0)}; }
    /// Repeats the last element beyond the end, so that a loop may read ahead.
    HWY_INLINE void pad() { std::fill_n(&states[size], states.size() - max_active_rays, states[size - 1]); }
  };

  /// Appends to a queue through a local copy of its size, which the compiler can keep in a register.
  class QueueWriter {
   public:
    HWY_INLINE explicit QueueWriter(RayQueue& queue) : queue_(queue), size_(queue.size) {}
    QueueWriter(const QueueWriter&) = delete;
    QueueWriter& operator=(const QueueWriter&) = delete;
    HWY_INLINE ~QueueWriter() { queue_.size = size_; }

    HWY_INLINE void push_if(RayState* state, bool condition) {
      queue_.states[size_] = state;
      size_ += static_cast<std::size_t>(condition);
    }

   private:
    RayQueue& queue_;
    std::size_t size_;
  };

  /// Assigns the rays of the next groups to idle states.
  HWY_NOINLINE void start_rays() {
    QueueWriter node_writer(node_queue_);
    std::size_t idle_count = idle_queue_.size;
    for (; idle_count >= rays_per_group && next_pending_index_ < pending_count_; ++next_pending_index_) {
      const PendingGroup pending = pending_groups_[next_pending_index_];
      RayBoxTest<rays_per_group> box_tests;
      TriangleFilter<rays_per_group> triangle_filters;
      Float8 limits;
      for (unsigned lane = 0; lane < rays_per_group; ++lane) {
        const DRay ray = pending.group->get_ray(lane);
        const glm::uvec3 axes = pending.group->get_axes(lane);
        limits[lane] = std::abs(static_cast<float>(ray.max_t));
        box_tests.set_ray(ray, axes, lane);
        triangle_filters.set_ray(ShearedRay(ray, axes), limits[lane], lane);
      }
      for_each_bit(pending.lane_mask, [&](unsigned lane) HWY_ATTR {
        RayState* const state = idle_queue_.states[--idle_count];
        box_tests.copy_ray(lane, state->box_test);
        triangle_filters.copy_ray(lane, state->triangle_filter);
        state->traversal_limit = limits[lane];
        if (bvh_.prefers_obb_traversal)
          state->oriented_slabs = OrientedSlabs(pending.group->get_source_ray(lane), 0);
        state->child = 0;
        state->stack_size = 1;
        state->stack[0] = end_marker;
        state->lane = lane;
        state->group = pending.group;
        node_writer.push_if(state, true);
      });
    }
    idle_queue_.size = idle_count;
  }

  /// Pushes the children that each ray hits on its stack. The nearest is last or, for an occlusion query, the
  /// lowest lane, which has the largest triangles.
  template <bool UseOrientedBoxes>
  HWY_NOINLINE void test_nodes() {
    const IntTag d;
    const BvhNode* const nodes = bvh_.nodes.data();
    const OrientedBox8* const oriented_boxes = bvh_.oriented_boxes.data();
    const std::span<RayState* const> states = node_queue_.take_all();
    for (std::size_t first = 0; first < states.size(); first += node_batch_size) {
      // A state that the padding repeats is read before it is written, so it gets the same result each time.
      RayState* const* const batch = &node_queue_.states[first];
      std::array<SimdInt, node_batch_size> keys;
      std::array<unsigned, node_batch_size> miss_masks;
      std::array<std::uint32_t, node_batch_size> stack_sizes;
      for (std::size_t i = 0; i < node_batch_size; ++i) {
        const RayState& state = *batch[i];
        const BvhNode& node = nodes[state.child];
        const std::uint32_t upcoming_index = batch[i + prefetch_distance]->child;
        SimdInt entry_bits;
        hn::Mask<IntTag> is_miss;
        if constexpr (UseOrientedBoxes) {
          prefetch_object(oriented_boxes[upcoming_index]);
          prefetch_object(nodes[upcoming_index].children);
          const SimdFloat entry_t =
              hn::Abs(state.oriented_slabs.template compute_entry_t<0>(oriented_boxes[state.child], 0));
          entry_bits = hn::BitCast(d, entry_t);
          is_miss = hn::RebindMask(d, hn::Not(hn::And(hn::Le(entry_t, broadcast(state.traversal_limit)),
                                                      to_mask(node.child_mask))));
        } else {
          prefetch_object(nodes[upcoming_index]);
          is_miss = state.box_test.find_misses(node, 0, state.traversal_limit, entry_bits);
        }
        keys[i] = make_child_keys(entry_bits, is_miss);
        miss_masks[i] = get_mask_bits(d, is_miss);
        stack_sizes[i] = state.stack_size;
      }
      if constexpr (!IsOcclusion) sort_descending(keys);
      for (std::size_t i = 0; i < node_batch_size; ++i) {
        RayState& state = *batch[i];
        const hn::RebindToUnsigned<IntTag> child_tag;
        const auto children =
            permute_lanes(hn::LoadU(child_tag, nodes[state.child].children.data()),
                          IsOcclusion ? list_other_lanes<true>(miss_masks[i]) : get_key_lanes(keys[i]));
        hn::StoreU(children, child_tag, &state.stack[stack_sizes[i]]);
        if constexpr (!IsOcclusion) hn::StoreU(keys[i], d, &state.stack_keys[stack_sizes[i]]);
        state.stack_size = stack_sizes[i] + bvh_width - std::popcount(miss_masks[i]);
        ORRERY_ASSERT(state.stack_size + bvh_width <= ray_stack_capacity);
      }
    }
    std::ranges::copy(states, &advance_queue_.states[advance_queue_.size]);
    advance_queue_.size += states.size();
  }

  /// Prefetches what the first elements of the node queue and of the leaf queue will read.
  HWY_INLINE void prefetch_queue_heads() {
    if (node_queue_.size != 0) {
      node_queue_.pad();
      for (std::size_t i = 0; i < prefetch_distance; ++i)
        prefetch_object(bvh_.nodes[node_queue_.states[i]->child]);
    }
    if (leaf_queue_.size != 0) {
      leaf_queue_.pad();
      for (std::size_t i = 0; i < prefetch_distance; ++i)
        prefetch_object(bvh_.leaves[leaf_queue_.states[i]->child ^ leaf_bit]);
    }
  }

  /// Selects the triangles that each ray may hit in its leaf.
  HWY_NOINLINE void filter_leaves() {
    const PrimitiveLeaf* const leaves = bvh_.leaves.data();
    QueueWriter advance_writer(advance_queue_);
    QueueWriter triangle_writer(triangle_queue_);
    const std::span<RayState* const> states = leaf_queue_.take_all();
    for (std::size_t i = 0; i < states.size(); ++i) {
      prefetch_object(leaves[leaf_queue_.states[i + prefetch_distance]->child ^ leaf_bit]);
      RayState* const state = states[i];
      const FilteredTriangles triangles =
          state->triangle_filter.filter_triangles(leaves[state->child ^ leaf_bit]);
      state->triangles = triangles;
      triangle_writer.push_if(state, triangles.candidate_mask != 0);
      advance_writer.push_if(state, true);
    }
  }

  /// Tests the selected triangles in double precision, and removes what is beyond a hit from the ray's stack.
  HWY_NOINLINE void test_triangles() {
    const std::span<RayState* const> states = triangle_queue_.take_all();
    for (RayState* const state : states) {
      const std::uint32_t first_slot = (state->child ^ leaf_bit) * bvh_width;
      if (IsOcclusion && state->triangles.hit_mask != 0) {
        state->group->hit_slot[state->lane] = first_slot + std::countr_zero(state->triangles.hit_mask);
        state->stack_size = 1;
        continue;
      }
      for (unsigned mask = state->triangles.candidate_mask; mask != 0; mask &= mask - 1) {
        if (state->group->test_triangle(bvh_, state->lane, first_slot + std::countr_zero(mask)) &&
            IsOcclusion)
          state->stack_size = 1;
      }
    }
    if constexpr (!IsOcclusion) {
      for (RayState* const state : states) {
        state->traversal_limit = std::abs(static_cast<float>(state->group->hit_t[state->lane]));
        state->triangle_filter.set_max_t(state->traversal_limit);
        prune_stack(*state);
      }
    }
  }

  HWY_INLINE static void prune_stack(RayState& state) {
    const IntTag d;
    const hn::RebindToUnsigned<IntTag> child_tag;
    const SimdInt max_key = hn::Set(d, std::bit_cast<std::int32_t>(state.traversal_limit) | (bvh_width - 1));
    const std::uint32_t old_size = state.stack_size;
    std::uint32_t new_size = 1;
    std::uint32_t first = 1;
    do {
      const SimdInt keys = hn::LoadU(d, &state.stack_keys[first]);
      const auto children = hn::LoadU(child_tag, &state.stack[first]);
      const unsigned pruned_mask = get_mask_bits(
          d, hn::Or(hn::Gt(keys, max_key), hn::Gt(hn::Iota(d, 1), hn::Set(d, old_size - first))));
      const SimdInt lanes = list_other_lanes(pruned_mask);
      hn::StoreU(permute_lanes(keys, lanes), d, &state.stack_keys[new_size]);
      hn::StoreU(permute_lanes(children, lanes), child_tag, &state.stack[new_size]);
      new_size += bvh_width - std::popcount(pruned_mask);
      first += bvh_width;
    } while (first < old_size);
    state.stack_size = new_size;
  }

  /// Pops each ray's next child, and queues the ray for the matching stage.
  HWY_NOINLINE void advance_rays() {
    QueueWriter node_writer(node_queue_);
    QueueWriter leaf_writer(leaf_queue_);
    QueueWriter idle_writer(idle_queue_);
    for (RayState* const state : advance_queue_.take_all()) {
      const std::uint32_t child = state->stack[--state->stack_size];
      state->child = child;
      node_writer.push_if(state, static_cast<std::int32_t>(child) > 0);
      leaf_writer.push_if(state, is_leaf(child));
      idle_writer.push_if(state, child == end_marker);
    }
  }

  std::array<RayState, max_active_rays> states_;
  const PrimitiveBvh& bvh_;
  std::array<PendingGroup, max_packet_count * groups_per_packet> pending_groups_;
  std::size_t pending_count_ = 0;
  std::size_t next_pending_index_ = 0;
  // Each queue lists the rays that wait for one stage.
  RayQueue node_queue_;
  RayQueue leaf_queue_;
  RayQueue triangle_queue_;
  RayQueue advance_queue_;
  RayQueue idle_queue_;
};

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
