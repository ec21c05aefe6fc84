// BVH traversals around a point: the nearest primitive, and the component seeds within a sphere.
#include "collision/query/traversal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/query/point_traversal.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

/// Added to divisors, so that a degenerate edge or face gives a finite quotient.
constexpr float divisor_epsilon = 1e-36F;

/// Returns the squared distance from the origin to the segment from `start` to `start + edge`.
HWY_INLINE SimdFloat compute_segment_distance_squared(const SimdVec3& start, const SimdVec3& edge) {
  const SimdFloat t = hn::Clamp(hn::Neg(dot(start, edge)) / (dot(edge, edge) + broadcast(divisor_epsilon)),
                                broadcast(0), broadcast(1));
  const SimdVec3 closest_point = start + edge * t;
  return dot(closest_point, closest_point);
}

/// Returns the squared distance from `point` to the triangle of `vertices`.
HWY_INLINE SimdFloat compute_triangle_distance_squared(const std::array<SimdVec3, 3>& vertices,
                                                       const SimdVec3& point) {
  const SimdVec3 a = vertices[0] - point;
  const SimdVec3 b = vertices[1] - point;
  const SimdVec3 c = vertices[2] - point;
  const SimdVec3 ab = vertices[1] - vertices[0];
  const SimdVec3 bc = vertices[2] - vertices[1];
  const SimdVec3 ca = vertices[0] - vertices[2];
  const SimdVec3 normal = cross(ab, bc);
  const SimdFloat normal_length_squared = dot(normal, normal);
  const SimdFloat min_barycentric =
      min(dot(cross(a, ab), normal), dot(cross(b, bc), normal), dot(cross(c, ca), normal));
  // A sliver's normal is dominated by rounding error, so its vertices have different heights along it. The
  // largest height cannot underestimate the distance.
  const SimdFloat height = max(hn::Abs(dot(a, normal)), hn::Abs(dot(b, normal)), hn::Abs(dot(c, normal)));
  const SimdFloat edge_distance_squared =
      min(compute_segment_distance_squared(a, ab), compute_segment_distance_squared(b, bc),
          compute_segment_distance_squared(c, ca));
  const SimdMask projects_onto_face =
      hn::And(hn::Gt(min_barycentric, broadcast(0)),
              hn::Gt(normal_length_squared,
                     hn::MulAdd(dot(ab, ab) * dot(bc, bc), broadcast(1e-11F), broadcast(divisor_epsilon))));
  return hn::IfThenElse(
      projects_onto_face,
      hn::Min(edge_distance_squared, height * height / (normal_length_squared + broadcast(divisor_epsilon))),
      edge_distance_squared);
}

}  // namespace

std::uint32_t find_nearest_slot(const PrimitiveBvh& bvh, const glm::vec3& point, float max_distance) {
  const SimdVec3 simd_point = broadcast(point);
  float squared_limit = max_distance * max_distance;
  std::uint32_t nearest_slot = no_index;
  const auto compute_box_distances = [&](std::uint32_t node_index, unsigned i) HWY_ATTR {
    const OrientedBox8& boxes = bvh.oriented_boxes[node_index];
    return compute_separation_squared(abs(project(simd_point - load(boxes.center, i), load(boxes.axes, i))) -
                                      load(boxes.half_extents, i));
  };
  traverse_nearest_first(
      bvh.nodes.data(), squared_limit, compute_box_distances, [&](std::uint32_t leaf_index) HWY_ATTR {
        Float8 squared_distances;
        const unsigned candidate_mask =
            collect_lanes_within(squared_limit, squared_distances, [&](unsigned i) HWY_ATTR {
              const std::array<SimdVec3, 3> vertices = load(bvh.leaves[leaf_index].vertices, i);
              if (bvh.radii.empty()) return compute_triangle_distance_squared(vertices, simd_point);
              const SimdFloat sphere_distance =
                  hn::ZeroIfNegative(hn::Sqrt(dot(vertices[0] - simd_point, vertices[0] - simd_point)) -
                                     load(bvh.radii[leaf_index], i));
              return sphere_distance * sphere_distance;
            });
        // A padding lane ties with lane 0, so the strict comparison never selects it.
        for_each_bit(candidate_mask, [&](unsigned lane) HWY_ATTR {
          const bool is_nearer = squared_distances[lane] < squared_limit || nearest_slot == no_index;
          nearest_slot = is_nearer ? leaf_index * bvh_width + lane : nearest_slot;
          squared_limit = std::min(squared_limit, squared_distances[lane]);
        });
      });
  return nearest_slot;
}

bool has_seed_in_sphere(const ShapeData& shape, const DSphere& region,
                        const std::function<bool(std::uint32_t)>& predicate) {
  const SimdVec3 center = broadcast(glm::vec3(region.center));
  const auto padded_radius = static_cast<float>(region.radius + float_error_bound * (2 + region.radius));
  // `squared_limit` is set to -1 when `predicate` returns true, which ends the traversal.
  float squared_limit = padded_radius * padded_radius;
  const BvhNode* nodes = shape.seed_nodes.data();
  traverse_nearest_first(
      nodes, squared_limit,
      [&](std::uint32_t node_index, unsigned i)
          HWY_ATTR { return distance_squared(nodes[node_index], i, center); },
      [&](std::uint32_t leaf_index) HWY_ATTR {
        for (const std::uint32_t slot : shape.seed_slots[leaf_index]) {
          if (slot != no_index && squared_limit >= 0 && predicate(slot)) squared_limit = -1;
        }
      });
  return squared_limit < 0;
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(find_nearest_slot);
HWY_EXPORT(has_seed_in_sphere);

std::uint32_t find_nearest_slot(const PrimitiveBvh& bvh, const glm::vec3& point, float max_distance) {
  return HWY_DYNAMIC_DISPATCH(find_nearest_slot)(bvh, point, max_distance);
}
bool has_seed_in_sphere(const ShapeData& shape, const DSphere& region,
                        const std::function<bool(std::uint32_t)>& predicate) {
  return HWY_DYNAMIC_DISPATCH(has_seed_in_sphere)(shape, region, predicate);
}

}  // namespace orrery::detail::collision
#endif
