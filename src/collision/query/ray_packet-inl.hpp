// The traversal of coherent rays. Each group of eight rays is bounded by a frustum, which stands in for them
// in the tests against nodes and culls the triangles of a leaf. The groups of a packet share one stack. See
// Reshetov, Soupikov and Hurley, "Multi-level ray tracing algorithm", 2005.
//
// The remaining triangles are tested against the eight rays in floats, with error bounds. A result that those
// bounds leave ambiguous is decided by the double-precision test. Highway includes this once per target.
#if defined(ORRERY_COLLISION_RAY_PACKET_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_PACKET_INL
#undef ORRERY_COLLISION_RAY_PACKET_INL
#else
#define ORRERY_COLLISION_RAY_PACKET_INL
#endif

#include "collision/query/ray_group-inl.hpp"

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// Returns a bit mask of the rays of `group` in `active_mask` if they all have nearly the same origin and
/// direction, and otherwise 0.
HWY_INLINE unsigned select_coherent_rays(const RayGroup& group, unsigned active_mask) {
  constexpr float max_spread = 0.125F;
  // A change of the dominant axis permutes the coordinates, so each ray is compared with its neighbour, and
  // only if their axes are equal.
  const SimdInt neighbors = hn::Max(hn::Iota(IntTag(), -1), hn::Zero(IntTag()));
  const auto compute_difference = [&](const Float8& values) HWY_ATTR {
    return hn::AbsDiff(load(values, 0), permute_lanes(load(values, 0), neighbors));
  };
  const SimdInt codes = hn::Load(IntTag(), group.axis_code.data());
  const unsigned same_axis_mask = get_mask_bits(IntTag(), hn::Eq(codes, permute_lanes(codes, neighbors)));
  const SimdFloat spread =
      hn::Max(hn::Max(compute_difference(group.slope[0]), compute_difference(group.slope[1])),
              hn::Max(compute_difference(group.intercept[0]), compute_difference(group.intercept[1])));
  const unsigned distant_mask = same_axis_mask & get_mask_bits(hn::Gt(spread, broadcast(max_spread)));
  return distant_mask == 0 && std::popcount(same_axis_mask) > 4 ? active_mask : 0;
}

/// One traversal by rays of a packet that have the same `RayGroup::axis_code`.
template <bool IsOcclusion>
class PacketTraversal {
 public:
  /// `ray_mask` selects the rays of `packet`, and must not be 0.
  HWY_INLINE PacketTraversal(const PrimitiveBvh& bvh, RayPacket& packet, std::uint64_t ray_mask)
      : bvh_(bvh), packet_(packet), ray_mask_(ray_mask) {
    const unsigned first_ray = std::countr_zero(ray_mask);
    const RayGroup& group = packet[first_ray / rays_per_group];
    axes_ = group.get_axes(first_ray % rays_per_group);
    is_reversed_ = group.axis_code[first_ray % rays_per_group] % 2;
    initialize_frusta();
  }

  /// Records the hit of each ray in the packet, and returns true. Returns false once the number of SIMD tests
  /// exceeds `max_test_count`, which happens if the frusta are wide in relation to the triangles. The hits
  /// that have been recorded by then may not be the nearest.
  HWY_INLINE bool cast_rays(unsigned max_test_count) {
    std::uint32_t child = 0;
    for (unsigned group_mask = group_mask_;;) {
      test_count_ += tests_per_visit + std::popcount(group_mask);
      if (test_count_ > max_test_count) return false;
      if (is_leaf(child))
        test_leaf(child ^ leaf_bit, group_mask);
      else
        test_node(bvh_.nodes[child], group_mask);
      do {
        if (stack_size_ == 0) {
          record_candidates();
          return true;
        }
        --stack_size_;
        group_mask = stack_group_masks_[stack_size_] &
                     get_mask_bits(hn::Le(broadcast(stack_depths_[stack_size_]), load(group_limits_, 0)));
      } while (group_mask == 0);
      child = stack_children_[stack_size_];
    }
  }

 private:
  /// The cost of the branches of one visit to a node or a leaf, in SIMD tests.
  static constexpr unsigned tests_per_visit = 4;

  /// One side of each group's frustum: the half-space p <= offset + slope * depth, where p is x, -x, y or -y.
  struct FrustumSide {
    Float8 offset;
    Float8 slope;
    // Depending on the sign of the slope, p bounds the depth from below or from above, by p * scale + bias.
    // The other bound is infinite.
    Float8 near_scale;
    Float8 near_bias;
    Float8 far_scale;
    Float8 far_bias;
  };

  /// The search for the nearest hit of each ray of a group.
  struct GroupState {
    /// An upper bound on the depth of the nearest hit, or minus infinity for a ray that is not traversed.
    Float8 limit;
    /// A lower bound on the depth of the hit on `candidate_slot`, or of the ray's end if there is none.
    Float8 candidate_depth;
    /// A triangle that the float test has proved to be hit, or `no_index`.
    alignas(32) std::array<std::uint32_t, rays_per_group> candidate_slot;
  };

  /// The triangles of a leaf, with coordinates (x, y, depth).
  struct PermutedLeaf {
    std::array<Vec3x8, 3> vertices;
    /// The part of the error bound of the edge functions that depends only on the triangle's size.
    Float8 weight_error;
    /// Multiplies the relative error of the edge functions to give that of the depth.
    Float8 depth_error_scale;
  };

  HWY_INLINE void initialize_frusta() {
    const SimdFloat lowest = broadcast(-infinity<float>);
    const SimdFloat epsilon = broadcast(float_error_bound);
    std::array<SimdMask, groups_per_packet> is_active;
    // An unused group may be uninitialised, so it aliases a used one.
    std::array<const RayGroup*, groups_per_packet> groups;
    for (unsigned g = 0; g < groups_per_packet; ++g) {
      const auto lane_mask = static_cast<std::uint8_t>(ray_mask_ >> g * rays_per_group);
      group_mask_ |= (lane_mask != 0 ? 1U : 0U) << g;
      is_active[g] = to_mask(lane_mask);
      groups[g] = &packet_[lane_mask != 0 ? g : std::countr_zero(ray_mask_) / rays_per_group];
      const SimdFloat end_depth = hn::IfThenElse(is_active[g], load(groups[g]->end_depth, 0), lowest);
      store(end_depth + epsilon, states_[g].limit, 0);
      store(end_depth - epsilon, states_[g].candidate_depth, 0);
      states_[g].candidate_slot.fill(no_index);
    }
    update_group_limits();
    const auto reduce_active_maxima = [&](const auto& compute_row) HWY_ATTR {
      return reduce_row_maxima([&](unsigned g)
                                   HWY_ATTR { return hn::IfThenElse(is_active[g], compute_row(g), lowest); });
    };
    const SimdFloat min_start_depth = hn::Neg(
        reduce_active_maxima([&](unsigned g) HWY_ATTR { return hn::Neg(load(groups[g]->start_depth, 0)); }));
    const SimdFloat near_depth = hn::Max(min_start_depth, broadcast(-1)) - epsilon;
    const SimdFloat far_depth =
        hn::Max(hn::Min(load(group_limits_, 0), broadcast(1)), near_depth + broadcast(0x1p-8F));
    Float8 far_depths;
    store(near_depth, near_depths_, 0);
    store(far_depth, far_depths, 0);

    // The maximum of the rays' coordinates is a convex function of the depth, so its chord bounds it.
    for (unsigned k = 0; k < sides_.size(); ++k) {
      const SimdFloat sign = broadcast(k % 2 == 0 ? 0.0F : -0.0F);
      const auto compute_maxima = [&](const Float8& depths) HWY_ATTR {
        return reduce_active_maxima([&](unsigned g) HWY_ATTR {
          return hn::Xor(sign, hn::MulAdd(load(groups[g]->slope[k / 2], 0), broadcast(depths[g]),
                                          load(groups[g]->intercept[k / 2], 0)));
        });
      };
      const SimdFloat near_maximum = compute_maxima(near_depths_);
      const SimdFloat far_maximum = compute_maxima(far_depths);
      const SimdFloat chord_slope = (far_maximum - near_maximum) / (far_depth - near_depth);
      const SimdFloat slope = hn::CopySignToAbs(hn::Abs(chord_slope) + broadcast(0x1p-40F), chord_slope);
      const SimdFloat padding = epsilon * (broadcast(2) + hn::Abs(near_maximum) + hn::Abs(far_maximum));
      const SimdFloat offset = hn::NegMulAdd(slope, near_depth, near_maximum) + padding;
      const SimdFloat scale = broadcast(1) / slope;
      const SimdFloat bias = hn::Neg(offset * scale);
      const SimdMask is_near_bound = hn::Gt(slope, broadcast(0));
      FrustumSide& side = sides_[k];
      store(offset, side.offset, 0);
      store(slope, side.slope, 0);
      store(hn::IfThenElseZero(is_near_bound, scale), side.near_scale, 0);
      store(hn::IfThenElse(is_near_bound, bias, lowest), side.near_bias, 0);
      store(hn::IfThenZeroElse(is_near_bound, scale), side.far_scale, 0);
      store(hn::IfThenElse(is_near_bound, hn::Neg(lowest), bias), side.far_bias, 0);
    }
  }

  HWY_INLINE void update_group_limits() {
    store(reduce_row_maxima([&](unsigned g) HWY_ATTR { return load(states_[g].limit, 0); }), group_limits_,
          0);
  }

  [[nodiscard]] HWY_INLINE SimdFloat load_depths(const Vec3x8& points) const {
    return hn::Xor(load(points[axes_.z], 0),
                   hn::BitCast(FloatTag(), hn::Set(hn::RebindToUnsigned<IntTag>(), is_reversed_ << 31U)));
  }

  /// Pushes the children of `node` that a frustum in `group_mask` intersects.
  HWY_INLINE void test_node(const BvhNode& node, unsigned group_mask) {
    const IntTag d;
    const std::array<SimdFloat, 4> planes{
        load(node.bounds[0][axes_.x], 0), hn::Neg(load(node.bounds[1][axes_.x], 0)),
        load(node.bounds[0][axes_.y], 0), hn::Neg(load(node.bounds[1][axes_.y], 0))};
    const SimdFloat box_near = load_depths(node.bounds[is_reversed_]);
    const SimdFloat box_far = load_depths(node.bounds[is_reversed_ ^ 1U]);
    SimdFloat min_entry = broadcast(infinity<float>);
    SimdInt group_masks = hn::Zero(d);
    for_each_bit(group_mask, [&](unsigned g) HWY_ATTR {
      SimdFloat entry = hn::Max(box_near, broadcast(near_depths_[g]));
      SimdFloat exit = hn::Min(box_far, broadcast(group_limits_[g]));
      for (unsigned k = 0; k < sides_.size(); ++k) {
        const FrustumSide& side = sides_[k];
        entry = hn::Max(entry,
                        hn::MulAdd(planes[k], broadcast(side.near_scale[g]), broadcast(side.near_bias[g])));
        exit =
            hn::Min(exit, hn::MulAdd(planes[k], broadcast(side.far_scale[g]), broadcast(side.far_bias[g])));
      }
      const SimdMask is_hit = hn::Le(entry, exit);
      min_entry = hn::Min(min_entry, hn::IfThenElse(is_hit, entry, broadcast(infinity<float>)));
      group_masks = hn::Or(group_masks, hn::IfThenElseZero(hn::RebindMask(d, is_hit), hn::Set(d, 1 << g)));
    });
    const auto is_miss = hn::Eq(group_masks, hn::Zero(d));
    std::array keys{make_child_keys(hn::BitCast(d, min_entry + broadcast(2)), is_miss)};
    sort_descending(keys);
    const SimdInt lanes = get_key_lanes(keys[0]);
    const hn::RebindToUnsigned<IntTag> child_tag;
    ORRERY_ASSERT(stack_size_ + bvh_width <= ray_stack_capacity);
    hn::StoreU(permute_lanes(hn::LoadU(child_tag, node.children.data()), lanes), child_tag,
               &stack_children_[stack_size_]);
    hn::StoreU(permute_lanes(group_masks, lanes), d, &stack_group_masks_[stack_size_]);
    hn::StoreU(permute_lanes(min_entry, lanes), FloatTag(), &stack_depths_[stack_size_]);
    stack_size_ += bvh_width - hn::CountTrue(d, is_miss);
  }

  HWY_INLINE void test_leaf(std::uint32_t leaf_index, unsigned group_mask) {
    const PrimitiveLeaf& leaf = bvh_.leaves[leaf_index];
    // Each of these has one coordinate of all three vertices.
    const SimdVec3 x = load_axis(leaf, axes_.x, 0);
    const SimdVec3 y = load_axis(leaf, axes_.y, 0);
    const SimdVec3 depths{load_depths(leaf.vertices[0]), load_depths(leaf.vertices[1]),
                          load_depths(leaf.vertices[2])};
    const SimdFloat min_depth = min(depths.x, depths.y, depths.z);
    const SimdFloat max_depth = max(depths.x, depths.y, depths.z);
    const unsigned primitive_mask = get_primitive_mask(leaf);
    std::uint64_t pair_mask = 0;
    for_each_bit(group_mask, [&](unsigned g) HWY_ATTR {
      const auto compute_separation = [&](const SimdVec3& p, const FrustumSide& upper,
                                          const FrustumSide& lower) HWY_ATTR {
        const SimdFloat upper_slope = broadcast(upper.slope[g]);
        const SimdFloat lower_slope = broadcast(lower.slope[g]);
        return hn::Max(
            min(hn::NegMulAdd(upper_slope, depths.x, p.x), hn::NegMulAdd(upper_slope, depths.y, p.y),
                hn::NegMulAdd(upper_slope, depths.z, p.z)) -
                broadcast(upper.offset[g]),
            min(hn::NegMulSub(lower_slope, depths.x, p.x), hn::NegMulSub(lower_slope, depths.y, p.y),
                hn::NegMulSub(lower_slope, depths.z, p.z)) -
                broadcast(lower.offset[g]));
      };
      const SimdFloat separation = hn::Max(
          hn::Max(compute_separation(x, sides_[0], sides_[1]), compute_separation(y, sides_[2], sides_[3])),
          hn::Max(min_depth - broadcast(group_limits_[g]), broadcast(near_depths_[g]) - max_depth));
      pair_mask |= std::uint64_t{primitive_mask & get_mask_bits(hn::Le(separation, broadcast(0)))}
                   << g * bvh_width;
    });
    if (pair_mask == 0) return;

    PermutedLeaf permuted;
    store(SimdVec3{x.x, y.x, depths.x}, permuted.vertices[0], 0);
    store(SimdVec3{x.y, y.y, depths.y}, permuted.vertices[1], 0);
    store(SimdVec3{x.z, y.z, depths.z}, permuted.vertices[2], 0);
    const SimdFloat depth_range = max_depth - min_depth + broadcast(float_error_bound);
    // No slope exceeds 1, so this bounds how far the other sheared vertices are from the first.
    const SimdVec3 offsets = max(abs(x - SimdVec3{x.x, x.x, x.x}), abs(y - SimdVec3{y.x, y.x, y.x}));
    store((hn::Max(offsets.y, offsets.z) + depth_range) * broadcast(edge_error_scale), permuted.weight_error,
          0);
    store(depth_range * broadcast(3), permuted.depth_error_scale, 0);
    test_count_ += std::popcount(pair_mask);
    for_each_bit(pair_mask, [&](unsigned pair) HWY_ATTR {
      test_triangle(permuted, leaf_index * bvh_width + pair % bvh_width, pair / bvh_width);
    });
    update_group_limits();
  }

  /// Tests the rays of the group at `group_index` against the triangle in `slot`, which is in `leaf`.
  HWY_INLINE void test_triangle(const PermutedLeaf& leaf, std::uint32_t slot, unsigned group_index) {
    const unsigned lane = slot % bvh_width;
    const RayGroup& rays = packet_[group_index];
    GroupState& state = states_[group_index];
    const auto broadcast_axis = [&](unsigned axis) HWY_ATTR {
      return broadcast(glm::vec3(leaf.vertices[0][axis][lane], leaf.vertices[1][axis][lane],
                                 leaf.vertices[2][axis][lane]));
    };
    const SimdVec3 depths = broadcast_axis(2);
    const SimdVec3 x =
        shear_axis(broadcast_axis(0), depths, load(rays.slope[0], 0), load(rays.intercept[0], 0));
    const SimdVec3 y =
        shear_axis(broadcast_axis(1), depths, load(rays.slope[1], 0), load(rays.intercept[1], 0));
    const SimdVec3 weights = cross(x, y);
    const SimdFloat weight_error = hn::MulAdd(hn::Abs(x.x) + hn::Abs(y.x), broadcast(edge_error_scale),
                                              broadcast(leaf.weight_error[lane]));
    const SimdFloat inside_margin = compute_inside_margin(weights);
    const SimdFloat inverse_sum = broadcast(1) / (weights.x + weights.y + weights.z);
    const SimdFloat depth = dot(weights, depths) * inverse_sum;
    const SimdFloat depth_error = hn::MulAdd(weight_error * broadcast(leaf.depth_error_scale[lane]),
                                             hn::Abs(inverse_sum), broadcast(float_error_bound));
    // Both are NaN if the sum is 0, which neither proves nor excludes a hit.
    const SimdFloat min_depth = depth - depth_error;
    const SimdFloat max_depth = depth + depth_error;

    const SimdFloat start_depth = load(rays.start_depth, 0);
    const SimdFloat limit = load(state.limit, 0);
    const SimdFloat candidate_depth = load(state.candidate_depth, 0);
    const SimdMask is_proved =
        hn::And(hn::Gt(inside_margin, weight_error),
                hn::And(hn::Gt(min_depth, start_depth), hn::Lt(max_depth, candidate_depth)));
    const SimdMask is_excluded = hn::Or(hn::Lt(inside_margin + weight_error, broadcast(0)),
                                        hn::Or(hn::Gt(min_depth, limit), hn::Lt(max_depth, start_depth)));
    const hn::RebindToUnsigned<IntTag> slot_tag;
    hn::Store(hn::IfThenElse(hn::RebindMask(slot_tag, is_proved), hn::Set(slot_tag, slot),
                             hn::Load(slot_tag, state.candidate_slot.data())),
              slot_tag, state.candidate_slot.data());
    if constexpr (IsOcclusion) {
      store(hn::IfThenElse(is_proved, broadcast(-infinity<float>), limit), state.limit, 0);
    } else {
      store(hn::IfThenElse(is_proved, hn::Min(max_depth, limit), limit), state.limit, 0);
      store(hn::IfThenElse(is_proved, min_depth, candidate_depth), state.candidate_depth, 0);
    }
    if (const unsigned decided_mask = get_mask_bits(hn::Or(is_proved, is_excluded)); decided_mask != 0xFF)
        [[unlikely]]
      test_ambiguous_rays(slot, group_index, decided_mask ^ 0xFFU);
  }

  HWY_NOINLINE void test_ambiguous_rays(std::uint32_t slot, unsigned group_index, unsigned lane_mask) {
    RayGroup& rays = packet_[group_index];
    for_each_bit(lane_mask & ray_mask_ >> group_index * rays_per_group, [&](unsigned lane) HWY_ATTR {
      test_count_ += 2;
      if (!rays.test_triangle(bvh_, lane, slot)) return;
      const double depth =
          std::copysign(1.0, rays.direction[2][lane]) * rays.origin[2][lane] + rays.hit_t[lane];
      float& limit = states_[group_index].limit[lane];
      limit = IsOcclusion ? -infinity<float> : std::min(limit, static_cast<float>(depth) + float_error_bound);
    });
  }

  /// Merges the hits that the float test has proved with those of the double-precision test.
  HWY_INLINE void record_candidates() {
    const hn::RebindToUnsigned<IntTag> d;
    for_each_bit(group_mask_, [&](unsigned g) HWY_ATTR {
      RayGroup& rays = packet_[g];
      const auto candidate_slots = hn::Load(d, states_[g].candidate_slot.data());
      const auto hit_slots = hn::Load(d, rays.hit_slot.data());
      const auto has_candidate = hn::Ne(candidate_slots, hn::Set(d, no_index));
      const auto is_only_hit = hn::And(has_candidate, hn::Eq(hit_slots, hn::Set(d, no_index)));
      hn::Store(hn::IfThenElse(is_only_hit, candidate_slots, hit_slots), d, rays.hit_slot.data());
      if constexpr (!IsOcclusion) {
        // A lane with all bits set is a NaN.
        const SimdInt nan_bits = hn::BitCast(IntTag(), hn::VecFromMask(d, is_only_hit));
        const hn::Half<IntTag> half_tag;
        const auto invalidate_t = [&](auto half_bits, unsigned first_lane) HWY_ATTR {
          const auto bits = hn::PromoteTo(hn::RebindToSigned<DoubleTag>(), half_bits);
          store(hn::Or(load(rays.hit_t, first_lane), hn::BitCast(DoubleTag(), bits)), rays.hit_t, first_lane);
        };
        invalidate_t(hn::LowerHalf(half_tag, nan_bits), 0);
        invalidate_t(hn::UpperHalf(half_tag, nan_bits), double_width);
        for_each_bit(get_mask_bits(d, hn::AndNot(is_only_hit, has_candidate)), [&](unsigned lane) HWY_ATTR {
          rays.test_triangle(bvh_, lane, states_[g].candidate_slot[lane]);
        });
      }
    });
  }

  std::array<FrustumSide, 4> sides_;
  /// For each group, the least depth of its frustum.
  Float8 near_depths_;
  /// For each group, the maximum of `GroupState::limit`.
  Float8 group_limits_;
  std::array<GroupState, groups_per_packet> states_;
  const PrimitiveBvh& bvh_;
  RayPacket& packet_;
  std::uint64_t ray_mask_;
  /// The groups that have a ray in `ray_mask_`.
  unsigned group_mask_ = 0;
  glm::uvec3 axes_;
  /// 1 if the depth is -z, or 0 if it is z.
  unsigned is_reversed_;
  unsigned test_count_ = 0;
  // The pending children, each with the groups that reach it and the least depth at which they do.
  std::size_t stack_size_ = 0;
  std::array<std::uint32_t, ray_stack_capacity> stack_children_;
  std::array<std::int32_t, ray_stack_capacity> stack_group_masks_;
  std::array<float, ray_stack_capacity> stack_depths_;
};

/// Casts the coherent rays of consecutive packets.
template <bool IsOcclusion>
class PacketCaster {
 public:
  explicit PacketCaster(const PrimitiveBvh& bvh) : bvh_(bvh) {}

  /// Casts some of the rays of `packet` in `active_mask`, and returns a bit mask of the others.
  HWY_NOINLINE std::uint64_t cast_coherent_rays(RayPacket& packet, std::uint64_t active_mask) {
    // The frusta are tested only against axis-aligned boxes.
    if (bvh_.prefers_obb_traversal) return active_mask;
    if (skipped_packet_count_ > 0) {
      --skipped_packet_count_;
      return active_mask;
    }
    const unsigned group_count = (std::bit_width(active_mask) + rays_per_group - 1) / rays_per_group;
    std::uint64_t coherent_mask = 0;
    for (unsigned g = 0; g < group_count; ++g) {
      coherent_mask |=
          std::uint64_t{select_coherent_rays(packet[g], active_mask >> g * rays_per_group & 0xFFU)}
          << g * rays_per_group;
    }
    while (coherent_mask != 0) {
      const unsigned first_ray = std::countr_zero(coherent_mask);
      const SimdInt code =
          hn::Set(IntTag(), packet[first_ray / rays_per_group].axis_code[first_ray % rays_per_group]);
      std::uint64_t ray_mask = 0;
      for (unsigned g = 0; g < group_count; ++g) {
        ray_mask |= std::uint64_t{get_mask_bits(IntTag(),
                                                hn::Eq(hn::Load(IntTag(), packet[g].axis_code.data()), code))}
                    << g * rays_per_group;
      }
      ray_mask &= coherent_mask;
      coherent_mask ^= ray_mask;
      if (!PacketTraversal<IsOcclusion>(bvh_, packet, ray_mask)
               .cast_rays(max_tests_per_ray * (std::popcount(ray_mask) + rays_per_group))) {
        skipped_packet_count_ = backoff_count_;
        backoff_count_ = std::min(2 * backoff_count_ + 1, max_backoff_count);
        return active_mask;
      }
      active_mask ^= ray_mask;
    }
    backoff_count_ /= 2;
    return active_mask;
  }

 private:
  /// Beyond this cost, separate rays are faster.
  static constexpr unsigned max_tests_per_ray = 50;
  static constexpr unsigned max_backoff_count = 31;

  const PrimitiveBvh& bvh_;
  // After a traversal exceeds its cost limit, an exponentially growing number of packets is skipped.
  unsigned backoff_count_ = 0;
  unsigned skipped_packet_count_ = 0;
};

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
