// The sweep is bounded by one oriented box. Nodes are tested against the axis-aligned bounds of that, and
// triangles along seven axes: those of the box, the triangle's normal, and the normals of its edges.
#include "physics/contact/triangle_culling.hpp"

#include "collision/query/traversal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/contact/triangle_culling.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {

using namespace collision::HWY_NAMESPACE;

namespace {

/// Returns the lanes from `first_lane` whose triangles in `leaf` may intersect `box`.
HWY_INLINE SimdMask test_triangles(const PrimitiveLeaf& leaf, unsigned first_lane, const OrientedBox& box) {
  std::array<SimdVec3, 3> triangle = load(leaf.vertices, first_lane);
  for (SimdVec3& vertex : triangle) vertex = project(vertex - broadcast(box.center), broadcast(box.axes));
  const SimdVec3 half_extents = broadcast(box.half_extents);
  const SimdVec3 gaps = max(min(min(triangle[0], triangle[1]), triangle[2]),
                            broadcast(glm::vec3(0)) - max(max(triangle[0], triangle[1]), triangle[2])) -
                        half_extents;
  SimdFloat gap = max(gaps.x, gaps.y, gaps.z);
  // All three vertices are projected, so the rounding error of an axis cannot make it separate.
  const auto test_axis = [&](const SimdVec3& axis) HWY_ATTR {
    const SimdVec3 dots = project(axis, triangle);
    gap = hn::Max(gap, hn::Max(min(dots.x, dots.y, dots.z), hn::Neg(max(dots.x, dots.y, dots.z))) -
                           dot(abs(axis), half_extents));
  };
  const SimdVec3 normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
  test_axis(normal);
  for (int k = 0; k < 3; ++k) test_axis(cross(normal, triangle[(k + 1) % 3] - triangle[k]));
  // A smaller gap may be the result of an underflow.
  return hn::And(has_primitive(leaf, first_lane), hn::Le(gap, broadcast(1e-35F)));
}

}  // namespace

void collect_triangles(const PrimitiveBvh& bvh, const OrientedBox& box, std::vector<std::uint32_t>& slots) {
  const glm::vec3 extents =
      glm::mat3(glm::abs(box.axes[0]), glm::abs(box.axes[1]), glm::abs(box.axes[2])) * box.half_extents;
  const SimdVec3 min_corner = broadcast(box.center - extents);
  const SimdVec3 max_corner = broadcast(box.center + extents);
  std::array<std::uint32_t, std::size_t{max_bvh_depth} * bvh_width> stack;
  stack[0] = 0;
  for (std::size_t stack_size = 1; stack_size > 0;) {
    const std::uint32_t child = stack[--stack_size];
    if (is_leaf(child)) {
      const std::uint32_t leaf = child ^ leaf_bit;
      for_each_bit(
          collect_lane_mask([&](unsigned i) HWY_ATTR { return test_triangles(bvh.leaves[leaf], i, box); }),
          [&](unsigned lane) HWY_ATTR { slots.push_back(leaf * bvh_width + lane); });
      continue;
    }
    const BvhNode& node = bvh.nodes[child];
    const unsigned overlap_mask = collect_lane_mask([&](unsigned i) HWY_ATTR {
      const SimdVec3 gaps = max(load(node.bounds[0], i) - max_corner, min_corner - load(node.bounds[1], i));
      return hn::Le(max(gaps.x, gaps.y, gaps.z), broadcast(0));
    });
    for_each_bit(overlap_mask & node.child_mask,
                 [&](unsigned lane) HWY_ATTR { stack[stack_size++] = node.children[lane]; });
  }
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(collect_triangles);

void find_near_triangles(const TransformedShape& mesh, const TransformedShape& shape,
                         const glm::dvec3& translation, double margin, std::vector<std::uint32_t>& slots) {
  const OrientedBox& box = shape.data->box;
  const glm::dmat3 axes = shape.to_world.rotation * glm::dmat3(box.axes);
  const glm::dvec3 center = mesh.to_world.apply_inverse(shape.to_world(box.center) + translation / 2.0);
  const glm::dvec3 half_extents =
      (shape.to_world.scale * (glm::dvec3(box.half_extents) + double{box.radius + float_error_bound}) +
       glm::abs(translation * axes) / 2.0 + margin) /
      mesh.to_world.scale;
  const double rounding_error = float_error_bound * (1 + max_abs(center) + max_component(half_extents));
  slots.clear();
  HWY_DYNAMIC_DISPATCH(collect_triangles)
  (mesh.data->bvh, {center, glm::transpose(mesh.to_world.rotation) * axes, half_extents + rounding_error},
   slots);
}

}  // namespace orrery::detail::physics
#endif
