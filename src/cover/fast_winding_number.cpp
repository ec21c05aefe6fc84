// Barill, Dickson, Schmidt, Levin and Jacobson, "Fast winding numbers for soups and clouds", 2018.
#include "cover/fast_winding_number.hpp"

#include "collision/query/traversal.hpp"
#include "core/assert.hpp"
#include "cover/hole_caps.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cover/fast_winding_number.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::cover::HWY_NAMESPACE {

using namespace collision::HWY_NAMESPACE;

namespace {

/// Returns the signed solid angles at `point` of the triangles of `leaf` from `first_lane` on, by Van
/// Oosterom and Strackee's formula: tan(angle / 2) = numerator / denominator. Padding lanes give 0.
HWY_INLINE SimdFloat compute_solid_angles(const PrimitiveLeaf& leaf, unsigned first_lane,
                                          const SimdVec3& point) {
  const SimdVec3 a = load(leaf.vertices[0], first_lane) - point;
  const SimdVec3 b = load(leaf.vertices[1], first_lane) - point;
  const SimdVec3 c = load(leaf.vertices[2], first_lane) - point;
  const SimdFloat length_a = hn::Sqrt(dot(a, a));
  const SimdFloat length_b = hn::Sqrt(dot(b, b));
  const SimdFloat length_c = hn::Sqrt(dot(c, c));
  const SimdFloat numerator = dot(a, cross(b, c));
  const SimdFloat denominator =
      length_a * length_b * length_c + dot(a, b) * length_c + dot(b, c) * length_a + dot(c, a) * length_b;
  // atan2(numerator, denominator), from the acute angle and the quadrant.
  const SimdFloat acute_angle = hn::Atan(FloatTag(), numerator / (hn::Abs(denominator) + broadcast(1e-30F)));
  const SimdFloat half_angle = hn::IfThenElse(
      hn::Lt(denominator, broadcast(0)),
      hn::CopySign(broadcast(std::numbers::pi_v<float>), numerator) - acute_angle, acute_angle);
  return hn::IfThenElseZero(has_primitive(leaf, first_lane), half_angle + half_angle);
}

/// Returns the total signed solid angle of the triangles of `bvh` at `point`. Near leaves are summed exactly,
/// and far subtrees through `dipoles`, which has one element for each node.
float sum_solid_angles(const PrimitiveBvh& bvh, const FastWindingNumber::Dipoles* dipoles,
                       const glm::vec3& point) {
  const SimdVec3 query = broadcast(point);
  SimdFloat total = broadcast(0);
  std::array<std::uint32_t, std::size_t{max_bvh_depth} * bvh_width> stack;
  stack[0] = 0;
  for (std::size_t stack_size = 1; stack_size > 0;) {
    const std::uint32_t child = stack[--stack_size];
    if (is_leaf(child)) {
      for (unsigned i = 0; i < bvh_width; i += simd_width)
        total = total + compute_solid_angles(bvh.leaves[child ^ leaf_bit], i, query);
      continue;
    }
    const unsigned near_lanes = collect_lane_mask([&](unsigned i) HWY_ATTR {
      const SimdVec3 to_center = load(dipoles[child].centers, i) - query;
      const SimdFloat distance_squared = dot(to_center, to_center) + broadcast(1e-20F);
      const SimdMask is_near = hn::Lt(distance_squared, load(dipoles[child].squared_near_radii, i));
      total = total + hn::IfThenZeroElse(is_near, dot(to_center, load(dipoles[child].vector_areas, i)) /
                                                      (distance_squared * hn::Sqrt(distance_squared)));
      return is_near;
    });
    for_each_bit(near_lanes, [&](unsigned lane) HWY_ATTR {
      ORRERY_ASSERT(stack_size < stack.size());
      stack[stack_size++] = bvh.nodes[child].children[lane];
    });
  }
  return hn::GetLane(hn::SumOfLanes(FloatTag(), total));
}

}  // namespace
}  // namespace orrery::detail::cover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::cover {

HWY_EXPORT(sum_solid_angles);

namespace {

/// The radius of a subtree's near field, as a multiple of its bounding radius: the paper's beta.
constexpr float near_field_scale = 2.5F;

/// Returns a value proportional to the total volume of the near fields of the leaves of `bvh`, and so to the
/// mean number of leaves that a query sums exactly.
double estimate_query_cost(const PrimitiveBvh& bvh) {
  double cost = 0;
  for (const BvhNode& node : bvh.nodes) {
    for_each_bit(node.child_mask, [&](unsigned lane) {
      const double diagonal = glm::distance(node.box(lane).min(), node.box(lane).max());
      cost += is_leaf(node.children[lane]) ? diagonal * diagonal * diagonal : 0;
    });
  }
  return cost;
}

}  // namespace

/// Sums over a set of triangles.
struct FastWindingNumber::AreaMoments {
  /// Starts above 0 so that the centroid of degenerate triangles is finite.
  double area = 1e-300;
  /// The sum of area times centroid.
  glm::dvec3 first_moment{0};
  /// The sum of area times unit normal.
  glm::dvec3 vector_area{0};

  void add(const AreaMoments& other) {
    area += other.area;
    first_moment += other.first_moment;
    vector_area += other.vector_area;
  }
};

FastWindingNumber::FastWindingNumber(const ShapeData& mesh, const PrimitiveBvh& surface_bvh)
    : mesh_bvh_(mesh.bvh), surface_bvh_(surface_bvh) {
  if (mesh_bvh_.has_elongated_leaves && mesh.solid)
    hole_caps_ = build_solid_bvh(triangulate_boundary_loops(*mesh.solid));
  // The caps add two ray casts to each query, so they are kept only if they are at least 4 times cheaper.
  if (hole_caps_ && 4 * estimate_query_cost(*hole_caps_) > estimate_query_cost(surface_bvh_))
    hole_caps_.reset();
  dipoles_.resize(source_bvh().nodes.size());
  build_dipoles(0);
}

FastWindingNumber::AreaMoments FastWindingNumber::build_dipoles(std::uint32_t child) {
  AreaMoments total;
  if (is_leaf(child)) {
    const std::uint32_t first_slot = (child ^ leaf_bit) * bvh_width;
    for (std::uint32_t slot = first_slot; slot < first_slot + bvh_width; ++slot) {
      const auto [a, b, c] = source_bvh().vertices(slot);
      const glm::dvec3 vector_area = glm::cross(b - a, c - a) / 2.0;
      if (source_bvh().is_solid(slot))
        total.add({glm::length(vector_area), glm::length(vector_area) / 3 * (a + b + c), vector_area});
    }
    return total;
  }
  const BvhNode& node = source_bvh().nodes[child];
  for_each_bit(node.child_mask, [&](unsigned lane) {
    const AreaMoments subtree = build_dipoles(node.children[lane]);
    const Aabb box = node.box(lane);
    // The centroid of degenerate triangles is at the origin, which would make their near field large.
    const glm::vec3 center = glm::clamp(glm::vec3(subtree.first_moment / subtree.area), box.min(), box.max());
    dipoles_[child].centers.set(lane, center);
    dipoles_[child].vector_areas.set(lane, subtree.vector_area);
    dipoles_[child].squared_near_radii[lane] =
        near_field_scale * near_field_scale * length2(glm::max(center - box.min(), box.max() - center));
    total.add(subtree);
  });
  return total;
}

double FastWindingNumber::evaluate(const glm::vec3& point) const {
  const double source_winding_number =
      HWY_DYNAMIC_DISPATCH(sum_solid_angles)(source_bvh(), dipoles_.data(), point) / (4 * std::numbers::pi);
  if (!hole_caps_) return source_winding_number;
  const DRay ray = make_crossing_ray(point, glm::dvec3(0));
  return source_winding_number + count_signed_crossings(mesh_bvh_, ray) -
         count_signed_crossings(*hole_caps_, ray);
}

}  // namespace orrery::detail::cover
#endif
