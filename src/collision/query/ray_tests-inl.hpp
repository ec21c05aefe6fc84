// The tests of one ray against a node and against a leaf. Highway includes this once per target.
//
// The triangle test is from Woop, Benthin and Wald, "Watertight
// ray/triangle intersection", 2013: a shear maps the ray onto the z axis, and two adjacent triangles compute
// the same value for their shared edge. That requires each product to be rounded before it is subtracted, so
// this layer is compiled without FMA contraction.
#if defined(ORRERY_COLLISION_RAY_TESTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_TESTS_INL
#undef ORRERY_COLLISION_RAY_TESTS_INL
#else
#define ORRERY_COLLISION_RAY_TESTS_INL
#endif

#include "collision/bvh/simd-inl.hpp"
#include "collision/query/traversal.hpp"

#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

using IntTag = hn::RebindToSigned<FloatTag>;
using SimdInt = hn::Vec<IntTag>;

/// The size of a traversal stack of child references, with a margin for one SIMD store.
inline constexpr unsigned ray_stack_capacity = (max_bvh_depth + 1) * (bvh_width - 1) + 2 * bvh_width;

inline constexpr std::size_t cache_line_size = 64;

template <class T>
HWY_INLINE void prefetch_object(const T& object) {
  for (std::size_t offset = 0; offset < sizeof(T); offset += cache_line_size)
    hwy::Prefetch(reinterpret_cast<const char*>(&object) + offset);
}

/// Prefetches the node or the leaf that a child reference identifies.
class ChildPrefetcher {
 public:
  HWY_INLINE explicit ChildPrefetcher(const PrimitiveBvh& bvh)
      : nodes_(reinterpret_cast<const char*>(bvh.nodes.data())),
        leaves_(reinterpret_cast<const char*>(bvh.leaves.data())) {}

  HWY_INLINE void prefetch_child(std::uint32_t child) const {
    static_assert(sizeof(PrimitiveLeaf) == sizeof(BvhNode) + cache_line_size);
    // A mask selects the address, because a branch on the child's type would be mispredicted.
    const auto leaf_mask = static_cast<std::uintptr_t>(std::intptr_t{static_cast<std::int32_t>(child)} >> 31);
    const std::size_t extra_size = leaf_mask & cache_line_size;
    const char* const data =
        (is_leaf(child) ? leaves_ : nodes_) + (child & ~leaf_bit) * (sizeof(BvhNode) + extra_size);
    for (std::size_t offset = 0; offset < sizeof(BvhNode); offset += cache_line_size)
      hwy::Prefetch(data + offset);
    hwy::Prefetch(data + extra_size + sizeof(BvhNode) - 1);
  }

 private:
  const char* nodes_;
  const char* leaves_;
};

/// A conservative slab test of one ray against the nodes of a PrimitiveBvh. It relies on coordinates in
/// [-1, 1] and on the inverted boxes of empty lanes, and so needs half the arithmetic of `RaySlabs`.
///
/// An instance with a `RayCount` above 1 only prepares rays, in a loop that the compiler can vectorise.
template <unsigned RayCount = 1>
class RayBoxTest {
 public:
  /// `max_abs(ray.direction)` must be 1, and `max_abs(ray.origin)` at most 8. The coordinates of `ray` are
  /// along the BVH's `axes`.
  HWY_INLINE void set_ray(const DRay& ray, const glm::uvec3& axes = {0, 1, 2}, unsigned index = 0) {
    const auto set_axis = [&](int axis, unsigned source_axis, float origin, float direction) HWY_ATTR {
      // With unit roundoff u, the rounding errors move a plane by less than 6u * (1 + |origin|).
      const float padding = std::copysign(float_error_bound * (1 + std::abs(origin)), direction);
      const float inverse = 1 / (direction + std::copysign(0x1p-100F, direction));
      inverse_direction_[axis][index] = inverse;
      near_bias_[axis][index] = (origin + padding) * inverse;
      far_bias_[axis][index] = (origin - padding) * inverse;
      const unsigned near_side = std::bit_cast<std::uint32_t>(direction) >> 31U;
      near_offset_[axis][index] = (3 * near_side + source_axis) * unsigned{sizeof(Float8)};
      far_offset_[axis][index] = (3 - 3 * near_side + source_axis) * unsigned{sizeof(Float8)};
    };
    set_axis(0, axes.x, static_cast<float>(ray.origin.x), static_cast<float>(ray.direction.x));
    set_axis(1, axes.y, static_cast<float>(ray.origin.y), static_cast<float>(ray.direction.y));
    set_axis(2, axes.z, static_cast<float>(ray.origin.z), static_cast<float>(ray.direction.z));
  }

  HWY_INLINE void copy_ray(unsigned index, RayBoxTest<>& output) const {
    for (int axis = 0; axis < 3; ++axis) {
      output.inverse_direction_[axis][0] = inverse_direction_[axis][index];
      output.near_bias_[axis][0] = near_bias_[axis][index];
      output.far_bias_[axis][0] = far_bias_[axis][index];
      output.near_offset_[axis][0] = near_offset_[axis][index];
      output.far_offset_[axis][0] = far_offset_[axis][index];
    }
  }

  /// Returns the lanes whose box the ray misses in [0, `max_t`], and stores the bit pattern of a non-negative
  /// lower bound on the t at which it enters each other box in `entry_bits`. `max_t` must not be -0.
  HWY_INLINE hn::Mask<IntTag> find_misses(const BvhNode& node, unsigned first_lane, float max_t,
                                          SimdInt& entry_bits) const {
    // Non-negative floats have the order of their bit patterns, and integer comparisons are faster.
    const auto intersect_planes = [&](unsigned axis, unsigned byte_offset, float bias) HWY_ATTR {
      const auto* planes =
          reinterpret_cast<const Float8*>(reinterpret_cast<const char*>(&node.bounds) + byte_offset);
      return hn::BitCast(IntTag(), hn::MulSub(load(*planes, first_lane),
                                              broadcast(inverse_direction_[axis][0]), broadcast(bias)));
    };
    const auto compute_near = [&](unsigned axis) HWY_ATTR {
      return intersect_planes(axis, near_offset_[axis][0], near_bias_[axis][0]);
    };
    const auto compute_far = [&](unsigned axis) HWY_ATTR {
      return intersect_planes(axis, far_offset_[axis][0], far_bias_[axis][0]);
    };
    entry_bits =
        hn::Max(hn::Max(compute_near(0), compute_near(1)), hn::Max(compute_near(2), hn::Zero(IntTag())));
    return hn::Gt(entry_bits, hn::Min(hn::Min(compute_far(0), compute_far(1)),
                                      hn::Min(compute_far(2), hn::BitCast(IntTag(), broadcast(max_t)))));
  }

  /// Returns a bit mask of the children of `node` that the ray may hit in [0, `max_t`], and stores a lower
  /// bound on the t at which it enters each of them in `entry_t`.
  HWY_INLINE unsigned find_hit_children(const BvhNode& node, float max_t, Float8& entry_t) const {
    constexpr unsigned all_lanes = (1U << bvh_width) - 1;
    return all_lanes ^ collect_lane_mask([&](unsigned i) HWY_ATTR {
             SimdInt entry_bits;
             const auto is_miss = find_misses(node, i, max_t, entry_bits);
             store(hn::BitCast(FloatTag(), entry_bits), entry_t, i);
             return hn::RebindMask(FloatTag(), is_miss);
           });
  }

 private:
  template <unsigned>
  friend class RayBoxTest;
  template <class T>
  using PerAxis = std::array<std::array<T, RayCount>, 3>;

  // The ray reaches a plane at t = coordinate * inverse_direction_ - bias.
  PerAxis<float> inverse_direction_;
  PerAxis<float> near_bias_;
  PerAxis<float> far_bias_;
  // The byte offsets in `BvhNode::bounds` of the planes at which the ray enters and leaves each slab.
  PerAxis<unsigned> near_offset_;
  PerAxis<unsigned> far_offset_;
};

/// An intersection of a ray's line with a triangle.
struct TriangleCrossing {
  double t;
  /// Positive if the ray crosses from back to front. The magnitude is 2 in the triangle's interior, and 1 on
  /// an edge, which the adjacent triangle also reports.
  int half_crossings;
};

/// Intersects the z axis with the edges of a sheared triangle that is edge-on to it, and returns the z of the
/// intersection. The edge functions of such a triangle are dominated by rounding error.
[[gnu::cold]] HWY_NOINLINE inline std::optional<double> intersect_edge_on_triangle(
    const std::array<glm::dvec3, 3>& vertices) {
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3& start = vertices[i];
    const glm::dvec3 edge = vertices[(i + 1) % 3] - start;
    const double edge_t =
        -(start.x * edge.x + start.y * edge.y) / (edge.x * edge.x + edge.y * edge.y + 1e-300);
    const glm::dvec3 closest_point = start + std::clamp(edge_t, 0.0, 1.0) * edge;
    if (std::abs(closest_point.x) + std::abs(closest_point.y) < 0x1p-33) return closest_point.z;
  }
  return std::nullopt;
}

/// Returns the cyclic permutation of the axes that ends with `z_axis`.
HWY_INLINE glm::uvec3 get_permuted_axes(unsigned z_axis) {
  // Two bits hold each term of the sequence 1, 2, 0, 1.
  const unsigned terms = 0b01'00'10'01U >> (z_axis + z_axis);
  return {terms & 3U, terms >> 2U & 3U, z_axis};
}

/// A ray with the axis permutation and the shear that map it onto the z axis.
struct ShearedRay {
  /// The source axes that become x, y and z. The last is the dominant axis of the direction.
  glm::uvec3 axes;
  /// The sign of the direction along z.
  double z_sign;
  /// The origin, with its axes permuted.
  glm::dvec3 origin;
  /// The derivatives of x and y with respect to z.
  glm::dvec2 slope;

  /// The coordinates of `ray` are along `permuted_axes`, and `abs(ray.direction.z)` must be 1.
  HWY_INLINE ShearedRay(const DRay& ray, const glm::uvec3& permuted_axes)
      : axes(permuted_axes),
        z_sign(std::copysign(1.0, ray.direction.z)),
        origin(ray.origin),
        slope(glm::dvec2(ray.direction) * z_sign) {}

  /// Returns the intersection, at any t, of the ray's line with the triangle in `lane` of `leaf`.
  [[nodiscard]] HWY_INLINE std::optional<TriangleCrossing> find_crossing(const PrimitiveLeaf& leaf,
                                                                         unsigned lane) const {
    const auto shear_vertex = [&](const Vec3x8& vertices) HWY_ATTR {
      const double z = vertices[axes.z][lane] - origin.z;
      return glm::dvec3(vertices[axes.x][lane] - origin.x - slope.x * z,
                        vertices[axes.y][lane] - origin.y - slope.y * z, z);
    };
    const glm::dvec3 a = shear_vertex(leaf.vertices[0]);
    const glm::dvec3 b = shear_vertex(leaf.vertices[1]);
    const glm::dvec3 c = shear_vertex(leaf.vertices[2]);
    // The edge functions, which are scaled barycentric coordinates.
    const double u = b.x * c.y - b.y * c.x;
    const double v = c.x * a.y - c.y * a.x;
    const double w = a.x * b.y - a.y * b.x;
    const double min_weight = std::min(std::min(u, v), w);
    const double max_weight = std::max(std::max(u, v), w);
    // Mixed signs mean a miss, and three zeros mean that the ray is in the triangle's plane.
    if ((min_weight < 0) == (max_weight > 0)) return std::nullopt;
    const double determinant = u + v + w;
    const bool is_edge_on = std::abs(determinant) < 0x1p-36 * (std::abs(a.x - b.x) + std::abs(a.y - b.y) +
                                                               std::abs(a.x - c.x) + std::abs(a.y - c.y));
    const std::optional<double> hit_z =
        is_edge_on ? intersect_edge_on_triangle({a, b, c}) : (u * a.z + v * b.z + w * c.z) / determinant;
    if (!hit_z) return std::nullopt;
    return TriangleCrossing{
        *hit_z * z_sign, (determinant * z_sign > 0 ? 1 : -1) * (min_weight == 0 || max_weight == 0 ? 1 : 2)};
  }
};

/// `max_abs(ray.direction)` must be 1.
HWY_INLINE ShearedRay shear_ray(const DRay& ray) {
  const glm::dvec3 abs_direction = glm::abs(ray.direction);
  // The dominant axis is selected arithmetically, because branches on a ray's direction are mispredicted.
  const auto is_y_or_z = static_cast<unsigned>(abs_direction.x < std::max(abs_direction.y, abs_direction.z));
  const glm::uvec3 axes =
      get_permuted_axes(is_y_or_z + (is_y_or_z & static_cast<unsigned>(abs_direction.y < abs_direction.z)));
  const auto permute_axes = [&](const glm::dvec3& vector) {
    const std::array<double, 3> components{vector.x, vector.y, vector.z};
    return glm::dvec3(components[axes.x], components[axes.y], components[axes.z]);
  };
  return {{permute_axes(ray.origin), permute_axes(ray.direction)}, axes};
}

/// Multiplies the largest coordinate of a sheared triangle to give an upper bound on the rounding error of
/// its edge functions in floats.
inline constexpr float edge_error_scale = 4 * float_error_bound;

/// Returns the coordinates along `axis` of the three vertices of each triangle of `leaf`.
HWY_INLINE SimdVec3 load_axis(const PrimitiveLeaf& leaf, unsigned axis, unsigned first_lane) {
  return {load(leaf.vertices[0][axis], first_lane), load(leaf.vertices[1][axis], first_lane),
          load(leaf.vertices[2][axis], first_lane)};
}

/// Returns the offsets of three vertices at `coordinates` and `z` from the line `intercept + slope * z`. With
/// the offsets along x and along y as two vectors, the edge functions are their cross product.
HWY_INLINE SimdVec3 shear_axis(const SimdVec3& coordinates, const SimdVec3& z, SimdFloat slope,
                               SimdFloat intercept) {
  return {hn::NegMulAdd(slope, z.x, coordinates.x) - intercept,
          hn::NegMulAdd(slope, z.y, coordinates.y) - intercept,
          hn::NegMulAdd(slope, z.z, coordinates.z) - intercept};
}

/// Returns the least magnitude of the edge functions in `weights` if they have the same sign, and otherwise
/// the negated distance from having it.
HWY_INLINE SimdFloat compute_inside_margin(const SimdVec3& weights) {
  return hn::Max(min(weights.x, weights.y, weights.z), hn::Neg(max(weights.x, weights.y, weights.z)));
}

/// Bit masks of the triangles of a leaf.
struct FilteredTriangles {
  /// Those that the ray may hit.
  unsigned candidate_mask;
  /// Those that it certainly hits.
  unsigned hit_mask;
};

/// A float version of `ShearedRay::find_crossing` for all the triangles of a leaf, with error bounds.
/// `RayCount` is as for RayBoxTest.
template <unsigned RayCount = 1>
class TriangleFilter {
 public:
  HWY_INLINE void set_ray(const ShearedRay& ray, float max_t, unsigned index = 0) {
    axes_[0][index] = ray.axes.x;
    axes_[1][index] = ray.axes.y;
    axes_[2][index] = ray.axes.z;
    slope_[0][index] = static_cast<float>(ray.slope.x);
    slope_[1][index] = static_cast<float>(ray.slope.y);
    intercept_[0][index] = static_cast<float>(ray.origin.x - ray.slope.x * ray.origin.z);
    intercept_[1][index] = static_cast<float>(ray.origin.y - ray.slope.y * ray.origin.z);
    z_sign_[index] = static_cast<float>(ray.z_sign);
    start_depth_[index] = static_cast<float>(ray.origin.z * ray.z_sign);
    set_max_t(max_t, index);
  }

  HWY_INLINE void set_max_t(float max_t, unsigned index = 0) {
    constexpr float depth_limit = 1.25F;
    const float start_depth = start_depth_[index];
    const float near_depth = start_depth > -depth_limit ? start_depth : -depth_limit;
    const float far_depth = start_depth + max_t < depth_limit ? start_depth + max_t : depth_limit;
    center_z_[index] = 0.5F * z_sign_[index] * (near_depth + far_depth);
    half_length_[index] = 0.5F * (far_depth - near_depth);
  }

  HWY_INLINE void copy_ray(unsigned index, TriangleFilter<>& output) const {
    for (int axis = 0; axis < 3; ++axis) output.axes_[axis][0] = axes_[axis][index];
    for (int axis = 0; axis < 2; ++axis) {
      output.slope_[axis][0] = slope_[axis][index];
      output.intercept_[axis][0] = intercept_[axis][index];
    }
    output.z_sign_[0] = z_sign_[index];
    output.start_depth_[0] = start_depth_[index];
    output.center_z_[0] = center_z_[index];
    output.half_length_[0] = half_length_[index];
  }

  /// Without `TestsInterval`, the candidates are those of the ray's whole line, and no hit is proved. That
  /// has a shorter latency.
  template <bool TestsInterval = true>
  [[nodiscard]] HWY_INLINE FilteredTriangles filter_triangles(const PrimitiveLeaf& leaf) const {
    FilteredTriangles result{};
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      // Each of these vectors has one coordinate of all three vertices.
      const SimdVec3 z = load_axis(leaf, axes_[2][0], i);
      const SimdVec3 x = shear_axis(load_axis(leaf, axes_[0][0], i), z, broadcast(slope_[0][0]),
                                    broadcast(intercept_[0][0]));
      const SimdVec3 y = shear_axis(load_axis(leaf, axes_[1][0], i), z, broadcast(slope_[1][0]),
                                    broadcast(intercept_[1][0]));
      const SimdVec3 weights = cross(x, y);
      const SimdFloat error_bound = hn::MulAdd(get_max_magnitude(x, y), broadcast(edge_error_scale),
                                               broadcast(float_error_bound * float_error_bound));
      const SimdFloat margin = compute_inside_margin(weights);
      // NOLINTNEXTLINE(misc-const-correctness): it is modified if TestsInterval is true.
      SimdMask is_candidate = hn::And(has_primitive(leaf, i), hn::Ge(margin, hn::Neg(error_bound)));
      if constexpr (TestsInterval) {
        // The distance in z from the ray's segment to the crossing, multiplied by the sum of the weights.
        const SimdFloat z_distance =
            hn::NegMulAdd(hn::Abs(weights.x + weights.y + weights.z), broadcast(half_length_[0]),
                          hn::Abs(dot(weights, z - broadcast(glm::vec3(center_z_[0])))));
        const SimdFloat z_error_bound = error_bound * broadcast(16);
        is_candidate = hn::And(is_candidate, hn::Le(z_distance, z_error_bound));
        result.hit_mask |=
            get_mask_bits(hn::And(hn::Gt(margin, error_bound), hn::Lt(z_distance, hn::Neg(z_error_bound))))
            << i;
      }
      result.candidate_mask |= get_mask_bits(is_candidate) << i;
    }
    return result;
  }

 private:
  /// Returns the largest magnitude among the components of `a` and `b`.
  HWY_INLINE static SimdFloat get_max_magnitude(const SimdVec3& a, const SimdVec3& b) {
    // Non-negative floats have the order of their bit patterns, and integer comparisons are faster.
    const auto to_key = [](SimdFloat value) HWY_ATTR { return hn::BitCast(IntTag(), hn::Abs(value)); };
    const auto reduce = [&](const SimdVec3& v)
                            HWY_ATTR { return hn::Max(hn::Max(to_key(v.x), to_key(v.y)), to_key(v.z)); };
    return hn::BitCast(FloatTag(), hn::Max(reduce(a), reduce(b)));
  }

  template <unsigned>
  friend class TriangleFilter;
  using PerRay = std::array<float, RayCount>;

  std::array<std::array<unsigned, RayCount>, 3> axes_;
  // In permuted axes, the ray's line is (x, y) = intercept_ + slope_ * z.
  std::array<PerRay, 2> slope_;
  std::array<PerRay, 2> intercept_;
  PerRay z_sign_;
  /// The z of the origin, multiplied by `z_sign_`.
  PerRay start_depth_;
  // The interval of z that the ray covers near the mesh.
  PerRay center_z_;
  PerRay half_length_;
};

/// Returns the hit of `ray` at `hit_t` on the triangle in `hit_slot`. The normal is not normalised.
HWY_INLINE Hit make_triangle_hit(const PrimitiveBvh& bvh, const DRay& ray, double hit_t,
                                 std::uint32_t hit_slot) {
  const auto [a, b, c] = bvh.vertices(hit_slot);
  const glm::dvec3 normal = glm::cross(b - a, c - a);
  const double normal_dot_direction = glm::dot(normal, ray.direction);
  return Hit{hit_t, ray.at(hit_t),
             normal_dot_direction == 0 ? -ray.direction : normal * std::copysign(1.0, -normal_dot_direction),
             bvh.primitive_index(hit_slot)};
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
