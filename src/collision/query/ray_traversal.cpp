// Casts of one ray against a shape.
#include "collision/query/cast_frame.hpp"
#include "collision/query/sweep_traversal.hpp"
#include "geometry/validate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/query/ray_traversal.cpp"
#include <hwy/foreach_target.h>

#include "collision/query/oriented_slabs-inl.hpp"
#include "collision/query/ray_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

struct RayStackEntry {
  std::uint32_t child;
  float entry_t;
};

/// Pushes `entry` on the stack that ends at `top`. With `IsOrdered`, `nearest` keeps the lesser `entry_t` of
/// the two, and the entries from `first_sibling` on stay in descending order of `entry_t`.
template <bool IsOrdered>
HWY_INLINE void push_sibling(RayStackEntry entry, RayStackEntry& nearest, const RayStackEntry* first_sibling,
                             RayStackEntry*& top) {
  RayStackEntry* position = top++;
  if constexpr (IsOrdered) {
    if (entry.entry_t < nearest.entry_t) std::swap(entry, nearest);
    for (; position != first_sibling && position[-1].entry_t < entry.entry_t; --position)
      *position = position[-1];
  }
  *position = entry;
}

/// The axis-aligned case of `traverse_ray`. Most nodes have at most two hit children, and branches on that
/// count let the processor load the next node before a sort could finish.
template <bool IsOrdered, class VisitLeaf>
HWY_INLINE void traverse_aligned_boxes(const PrimitiveBvh& bvh, const DRay& ray, const float& max_t,
                                       const VisitLeaf& visit_leaf) {
  const BvhNode* const nodes = bvh.nodes.data();
  const ChildPrefetcher prefetcher(bvh);
  RayBoxTest box_test;
  box_test.set_ray(ray);
  std::array<RayStackEntry, ray_stack_capacity> stack;
  RayStackEntry* top = stack.data();
  for (std::uint32_t child = 0;;) {
    if (is_leaf(child)) {
      visit_leaf(child ^ leaf_bit);
      if (max_t < 0) return;
    } else {
      const BvhNode& node = nodes[child];
      Float8 entry_t;
      const unsigned hit_mask = box_test.find_hit_children(node, max_t, entry_t);
      if (hit_mask != 0) {
        const auto load_entry = [&](unsigned lane) HWY_ATTR {
          prefetcher.prefetch_child(node.children[lane]);
          return RayStackEntry{node.children[lane], entry_t[lane]};
        };
        RayStackEntry nearest = load_entry(std::countr_zero(hit_mask));
        const RayStackEntry* const first_sibling = top;
        // Without `IsOrdered`, low lanes are popped first, because they have the largest triangles.
        for (unsigned mask = hit_mask & (hit_mask - 1); mask != 0;) {
          const unsigned lane = IsOrdered ? std::countr_zero(mask) : std::bit_width(mask) - 1;
          mask = IsOrdered ? mask & (mask - 1) : mask ^ 1U << lane;
          push_sibling<IsOrdered>(load_entry(lane), nearest, first_sibling, top);
        }
        child = nearest.child;
        continue;
      }
    }
    do {
      if (top == stack.data()) return;
      --top;
    } while (IsOrdered && top->entry_t > max_t);
    child = top->child;
  }
}

/// Calls `visit_leaf(leaf_index)` for each leaf that `ray` may enter at a t of at most `max_t`, which
/// `visit_leaf` may lower. With `IsOrdered`, nearer leaves tend to be visited first.
template <bool UseOrientedBoxes, bool IsOrdered, class VisitLeaf>
HWY_INLINE void traverse_ray(const PrimitiveBvh& bvh, const DRay& ray, const float& max_t,
                             const VisitLeaf& visit_leaf) {
  if constexpr (UseOrientedBoxes) {
    const OrientedSlabs slabs(ray, 0);
    traverse_nearest_first(
        bvh.nodes.data(), max_t,
        [&](std::uint32_t node_index, unsigned i)
            HWY_ATTR { return slabs.compute_entry_t<0>(bvh.oriented_boxes[node_index], i); },
        visit_leaf);
  } else {
    traverse_aligned_boxes<IsOrdered>(bvh, ray, max_t, visit_leaf);
  }
}

/// Returns the first hit of `ray` on a mesh. The normal is not normalised.
template <bool UseOrientedBoxes>
HWY_INLINE std::optional<Hit> find_first_hit(const PrimitiveBvh& bvh, const DRay& ray) {
  auto traversal_limit = std::abs(static_cast<float>(ray.max_t));
  const ShearedRay sheared_ray = shear_ray(ray);
  TriangleFilter filter;
  filter.set_ray(sheared_ray, traversal_limit);
  double hit_t = ray.max_t;
  std::uint32_t hit_slot = no_index;
  traverse_ray<UseOrientedBoxes, true>(bvh, ray, traversal_limit, [&](std::uint32_t leaf_index) HWY_ATTR {
    const PrimitiveLeaf& leaf = bvh.leaves[leaf_index];
    for_each_bit(filter.filter_triangles<false>(leaf).candidate_mask, [&](unsigned lane) HWY_ATTR {
      const std::optional<TriangleCrossing> crossing = sheared_ray.find_crossing(leaf, lane);
      if (!crossing || crossing->t < 0 || crossing->t > hit_t ||
          (crossing->t == hit_t && hit_slot != no_index))
        return;
      hit_t = crossing->t;
      hit_slot = leaf_index * bvh_width + lane;
      traversal_limit = std::abs(static_cast<float>(hit_t));
    });
  });
  if (hit_slot == no_index) return std::nullopt;
  return make_triangle_hit(bvh, ray, hit_t, hit_slot);
}

/// Returns a hit with unspecified fields if `ray` hits a mesh.
template <bool UseOrientedBoxes>
HWY_INLINE std::optional<Hit> find_any_hit(const PrimitiveBvh& bvh, const DRay& ray) {
  auto traversal_limit = std::abs(static_cast<float>(ray.max_t));
  const ShearedRay sheared_ray = shear_ray(ray);
  TriangleFilter filter;
  filter.set_ray(sheared_ray, traversal_limit);
  traverse_ray<UseOrientedBoxes, false>(bvh, ray, traversal_limit, [&](std::uint32_t leaf_index) HWY_ATTR {
    const PrimitiveLeaf& leaf = bvh.leaves[leaf_index];
    const FilteredTriangles triangles = filter.filter_triangles(leaf);
    if (triangles.candidate_mask == 0) return;
    if (triangles.hit_mask != 0) {
      traversal_limit = -1;
      return;
    }
    for_each_bit(triangles.candidate_mask, [&](unsigned lane) HWY_ATTR {
      const std::optional<TriangleCrossing> crossing = sheared_ray.find_crossing(leaf, lane);
      if (crossing && crossing->t >= 0 && crossing->t <= ray.max_t) traversal_limit = -1;
    });
  });
  return traversal_limit < 0 ? std::optional(Hit{}) : std::nullopt;
}

int count_signed_crossings(const PrimitiveBvh& bvh, const DRay& ray) {
  const ShearedRay sheared_ray = shear_ray(ray);
  TriangleFilter filter;
  filter.set_ray(sheared_ray, infinity<float>);
  int half_crossings = 0;
  const auto count_in_leaf = [&](std::uint32_t leaf_index) HWY_ATTR {
    const PrimitiveLeaf& leaf = bvh.leaves[leaf_index];
    for_each_bit(filter.filter_triangles<false>(leaf).candidate_mask, [&](unsigned lane) HWY_ATTR {
      const std::optional<TriangleCrossing> crossing = sheared_ray.find_crossing(leaf, lane);
      if (crossing && crossing->t >= 0 && bvh.is_solid(leaf_index * bvh_width + lane))
        half_crossings += crossing->half_crossings;
    });
  };
  if (bvh.prefers_obb_traversal) {
    traverse_ray<true, false>(bvh, ray, infinity<float>, count_in_leaf);
  } else {
    traverse_ray<false, false>(bvh, ray, infinity<float>, count_in_leaf);
  }
  return half_crossings / 2;
}

/// Not inlined, so that it adds no register pressure to the common, axis-aligned path.
HWY_NOINLINE std::optional<Hit> raycast_mesh_oriented(const PrimitiveBvh& bvh, DRay ray, bool any_hit) {
  return any_hit ? find_any_hit<true>(bvh, ray) : find_first_hit<true>(bvh, ray);
}

/// Not inlined, so that it adds no register pressure to a ray cast against a mesh.
HWY_NOINLINE std::optional<Hit> cast_sphere_at_primitives(const ShapeData& shape, DRay path, double radius) {
  const MovingConvex sphere{Convex::sphere(glm::dvec3(0), radius), glm::dmat3(0), radius};
  return cast_at_primitives(shape, sphere, path);
}

std::optional<Hit> cast_sphere_at_shape(const Shape& shape, const Transform& transform, const DRay& path,
                                        double world_radius, bool any_hit) {
  const TransformedShape instance(shape, transform);
  validate_ray(path);
  const CastFrame frame(instance, path, world_radius);
  if (frame.is_miss) return std::nullopt;
  const DRay& ray = frame.path;
  const PrimitiveBvh& bvh = instance.data->bvh;
  if (instance.data->kind != Shape::Kind::mesh || frame.radius != 0) {
    return frame.to_world_hit(
        cast_sphere_at_primitives(*instance.data, {ray.origin, ray.direction, ray.max_t}, frame.radius));
  }
  if (bvh.prefers_obb_traversal) {
    const std::optional<Hit> hit =
        raycast_mesh_oriented(bvh, {ray.origin, ray.direction, ray.max_t}, any_hit);
    return any_hit ? hit : frame.to_world_hit(hit);
  }
  if (any_hit) return find_any_hit<false>(bvh, ray);
  return frame.to_world_hit(find_first_hit<false>(bvh, ray));
}

}  // namespace

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(cast_sphere_at_shape);
HWY_EXPORT(count_signed_crossings);

std::optional<Hit> cast_sphere_at_shape(const Shape& shape, const Transform& transform, const DRay& path,
                                        double radius, bool any_hit) {
  return HWY_DYNAMIC_DISPATCH(cast_sphere_at_shape)(shape, transform, path, radius, any_hit);
}
int count_signed_crossings(const PrimitiveBvh& bvh, const DRay& ray) {
  return HWY_DYNAMIC_DISPATCH(count_signed_crossings)(bvh, ray);
}

}  // namespace orrery::detail::collision
#endif
