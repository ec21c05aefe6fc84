// Casts of a convex primitive against the BVH of a mesh or a sphere set. Nodes, and then the primitives of
// each leaf, are visited in ascending order of a lower bound on the time of impact.
#include "collision/query/sweep_traversal.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/query/sweep_traversal.cpp"
#include <hwy/foreach_target.h>

#include "collision/query/oriented_slabs-inl.hpp"
#include "collision/query/ray_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

/// A conservative separating axis test of a moving, rounded box against triangles. Any axis gives a valid
/// bound, regardless of its rounding error, so degenerate triangles need no special case.
class TriangleSlabs {
 public:
  HWY_INLINE TriangleSlabs(const MovingConvex& moving, const DRay& path)
      : origin_(path.origin),
        direction_(path.direction),
        half_axes_(moving.half_axes),
        padded_radius_(
            static_cast<float>(moving.convex.radius +
                               2 * float_error_bound * (2 + max_abs(path.origin) + moving.bounding_radius))) {
  }

  /// Returns a lower bound on the t at which the box reaches each of `triangles`, or NaN for a miss.
  /// `entry_t` is a previous result of the same form. A bound above `max_t` is a miss.
  [[nodiscard]] HWY_INLINE SimdFloat refine_entry_t(std::array<SimdVec3, 3> triangles, SimdFloat entry_t,
                                                    float max_t) const {
    for (SimdVec3& vertex : triangles) vertex = vertex - broadcast(origin_);
    const SimdVec3 direction = broadcast(direction_);
    // Returns the interval along `axis` in which the box's centre must be to intersect the triangle.
    const auto compute_slab = [&](const SimdVec3& axis, SimdFloat axis_length) HWY_ATTR {
      const SimdVec3 vertices = project(axis, triangles);
      const SimdVec3 extents = abs(project(axis, broadcast(half_axes_)));
      const SimdFloat extent =
          hn::MulAdd(broadcast(padded_radius_), axis_length, extents.x + extents.y + extents.z);
      return Slab{min(vertices.x, vertices.y, vertices.z) - extent,
                  max(vertices.x, vertices.y, vertices.z) + extent};
    };
    const auto compute_length = [](const SimdVec3& axis)
                                    HWY_ATTR { return hn::Sqrt(dot(axis, axis) + broadcast(1e-36F)); };

    // The face normal, oriented along the motion, bounds t from both sides.
    SimdVec3 normal = cross(triangles[1] - triangles[0], triangles[2] - triangles[0]);
    normal = normal * hn::CopySign(broadcast(1), dot(normal, direction));
    const SimdFloat normal_length = compute_length(normal);
    const Slab face_slab = compute_slab(normal, normal_length);
    const SimdFloat speed = hn::Max(dot(normal, direction), broadcast(0x1p-40F) * normal_length);
    SimdMask is_miss = hn::IsNaN(entry_t);
    entry_t = hn::Max(entry_t, face_slab.min / speed);
    is_miss = hn::Or(is_miss, hn::Gt(entry_t, face_slab.max / speed));

    is_miss = hn::Or(is_miss, hn::Gt(entry_t, broadcast(max_t)));
    if (hn::AllTrue(FloatTag(), is_miss)) return reject_lanes(entry_t, is_miss);

    // The edge normals of the triangle, as viewed along the motion, separate at all times or never.
    for (int i = 0; i < 3; ++i) {
      const SimdVec3 edge = triangles[(i + 1) % 3] - triangles[i];
      // The edge's length bounds the axis's length, and also its rounding error along the motion.
      const Slab edge_slab =
          compute_slab(cross(edge, direction), compute_length(edge) * broadcast(glm::length(direction_)));
      is_miss = hn::Or(is_miss, hn::Gt(hn::Max(edge_slab.min, hn::Neg(edge_slab.max)), broadcast(0)));
    }
    return reject_lanes(entry_t, is_miss);
  }

 private:
  struct Slab {
    SimdFloat min;
    SimdFloat max;
  };

  glm::vec3 origin_;
  glm::vec3 direction_;
  glm::mat3 half_axes_;
  float padded_radius_;
};

/// Returns the half extents of an axis-aligned box around `moving`, padded by the rounding error of its box
/// and of the BVH.
HWY_INLINE glm::dvec3 compute_padded_extents(const MovingConvex& moving) {
  return glm::abs(moving.half_axes[0]) + glm::abs(moving.half_axes[1]) + glm::abs(moving.half_axes[2]) +
         (moving.convex.radius + float_error_bound * (1 + moving.bounding_radius));
}

/// Planes that are tangent to the moving primitive and move with it. Nothing is hit before every plane has
/// reached it, which bounds t far more tightly than the slab tests do near the planes' points of tangency.
class TangentPlanes {
 public:
  [[nodiscard]] bool is_empty() const { return added_count_ == 0; }
  void clear() { added_count_ = 0; }

  /// Adds the plane whose unit `normal` points into `moving`, at a distance of `clearance` from it. When the
  /// set is full, the oldest plane is replaced.
  void add_plane(const glm::dvec3& normal, const Convex& moving, const DRay& path, double clearance) {
    const double offset = glm::dot(moving.support(-normal) + path.origin, normal) - moving.radius - clearance;
    const double speed = std::max(-glm::dot(path.direction, normal), 0.0);
    // The padding covers the rounding error of the boxes, of their projections and of the division.
    planes_[added_count_++ % planes_.size()] = {
        normal,
        offset,
        speed,
        normal,
        static_cast<float>(offset - float_error_bound * (4 + std::abs(offset))),
        static_cast<float>(1 / std::max(speed, 0x1p-40))};
  }

  /// Whether a plane does not pass a point of `primitive` until `max_t`.
  [[nodiscard]] bool excludes_primitive(const Convex& primitive, double max_t) const {
    return std::ranges::any_of(get_planes(), [&](const Plane& plane) {
      return primitive.compute_extent(plane.normal) <=
             plane.offset - (plane.speed > 0 ? plane.speed * max_t : 0);
    });
  }

  /// Raises each lane of `entry_t` to the t at which the planes reach its box. A NaN is unchanged.
  [[nodiscard]] HWY_INLINE SimdFloat refine_entry_t(const OrientedBox8& boxes, unsigned first_lane,
                                                    SimdFloat entry_t) const {
    return apply_planes(entry_t, [&](const SimdVec3& normal) HWY_ATTR {
      return dot(load(boxes.center, first_lane), normal) +
             dot(abs(project(normal, load(boxes.axes, first_lane))), load(boxes.half_extents, first_lane));
    });
  }

  /// The overload for `triangles`.
  [[nodiscard]] HWY_INLINE SimdFloat refine_entry_t(const std::array<SimdVec3, 3>& triangles,
                                                    SimdFloat entry_t) const {
    return apply_planes(entry_t, [&](const SimdVec3& normal) HWY_ATTR {
      const SimdVec3 projections = project(normal, triangles);
      return max(projections.x, projections.y, projections.z);
    });
  }

 private:
  /// The plane `dot(normal, x) = offset - speed * t`.
  struct Plane {
    glm::dvec3 normal;
    double offset;
    double speed;
    glm::vec3 float_normal;
    float padded_offset;
    float inverse_speed;
  };

  [[nodiscard]] std::span<const Plane> get_planes() const {
    return std::span(planes_).first(std::min(added_count_, planes_.size()));
  }

  /// `compute_extent(normal)` returns the largest projection of each lane's object on `normal`.
  template <class ComputeExtent>
  [[nodiscard]] HWY_INLINE SimdFloat apply_planes(SimdFloat entry_t,
                                                  const ComputeExtent& compute_extent) const {
    for (const Plane& plane : get_planes()) {
      const SimdFloat plane_t =
          (broadcast(plane.padded_offset) - compute_extent(broadcast(plane.float_normal))) *
          broadcast(plane.inverse_speed);
      entry_t = hn::IfThenElse(hn::Gt(plane_t, entry_t), plane_t, entry_t);
    }
    return entry_t;
  }

  std::array<Plane, 16> planes_;
  std::size_t added_count_ = 0;
};

/// One cast against a shape that has a BVH.
class SweepTraversal {
 public:
  HWY_INLINE SweepTraversal(const ShapeData& shape, const MovingConvex& moving, const DRay& path)
      : aligned_slabs_(path.origin, path.direction, compute_padded_extents(moving)),
        triangle_slabs_(moving, path),
        shape_(shape),
        moving_(moving),
        path_(path),
        limit_(static_cast<float>(path.max_t)) {}

  HWY_INLINE std::optional<Hit> find_first_hit() {
    const PrimitiveBvh& bvh = shape_.bvh;
    // Oriented boxes are tested against the bounding sphere, which is tight only for a sphere.
    const bool uses_oriented_boxes = moving_.convex.core == Convex::Core::point || bvh.prefers_obb_traversal;
    const OrientedSlabs oriented_slabs(path_, moving_.bounding_radius);
    const ChildPrefetcher prefetcher(bvh);
    const auto compute_entry_t = [&](std::uint32_t node_index, unsigned i) HWY_ATTR {
      SimdFloat entry_t = aligned_slabs_.compute_entry_t(bvh.nodes[node_index].bounds, i);
      const SimdMask is_within_limit = hn::Le(entry_t, broadcast(limit_));
      for_each_bit(get_mask_bits(is_within_limit), [&](unsigned lane) HWY_ATTR {
        prefetcher.prefetch_child(bvh.nodes[node_index].children[i + lane]);
      });
      // The oriented boxes are not loaded if no lane is left for them to reject.
      if (!planes_.is_empty() && !hn::AllFalse(FloatTag(), is_within_limit))
        entry_t = planes_.refine_entry_t(bvh.oriented_boxes[node_index], i, entry_t);
      if (!uses_oriented_boxes) return entry_t;
      const SimdFloat oriented_entry_t = oriented_slabs.compute_entry_t<2>(bvh.oriented_boxes[node_index], i);
      return hn::IfThenElse(hn::Or(hn::IsNaN(entry_t), hn::Gt(entry_t, oriented_entry_t)), entry_t,
                            oriented_entry_t);
    };
    traverse_nearest_first(bvh.nodes.data(), limit_, compute_entry_t,
                           [&](std::uint32_t leaf_index) HWY_ATTR { visit_leaf(leaf_index); });
    return first_hit_;
  }

 private:
  /// Stores a lower bound on the time of impact with each primitive of a leaf in `entry_t`, and returns a bit
  /// mask of the primitives within the limit.
  HWY_INLINE unsigned find_candidates(std::uint32_t leaf_index, Float8& entry_t) const {
    const PrimitiveLeaf& leaf = shape_.bvh.leaves[leaf_index];
    std::array<Vec3x8, 2> bounds;
    const unsigned candidate_mask =
        get_primitive_mask(leaf) & collect_lanes_within(limit_, entry_t, [&](unsigned i) HWY_ATTR {
          const auto [a, b, c] = load(leaf.vertices, i);
          const SimdFloat radii = load(shape_.bvh.leaf_radii(leaf_index), i);
          store(min(min(a, b), c) - SimdVec3{radii, radii, radii}, bounds[0], i);
          store(max(max(a, b), c) + SimdVec3{radii, radii, radii}, bounds[1], i);
          return aligned_slabs_.compute_entry_t(bounds, i);
        });
    // Beyond this radius, the padding exceeds the size of the mesh, and the products may overflow.
    constexpr double max_bounding_radius = 1e6;
    if (candidate_mask == 0 || shape_.kind != Shape::Kind::mesh ||
        moving_.bounding_radius > max_bounding_radius)
      return candidate_mask;
    return candidate_mask & collect_lanes_within(limit_, entry_t, [&](unsigned i) HWY_ATTR {
             const std::array<SimdVec3, 3> triangles = load(leaf.vertices, i);
             const SimdFloat bounds_t = planes_.refine_entry_t(triangles, load(entry_t, i));
             return triangle_slabs_.refine_entry_t(triangles, bounds_t, limit_);
           });
  }

  HWY_INLINE void visit_leaf(std::uint32_t leaf_index) {
    // A path that is parallel to a triangle has a huge bound, at which doubles would lose precision.
    constexpr double max_start_t = 64;
    Float8 entry_t;
    for (unsigned pending_mask = find_candidates(leaf_index, entry_t); pending_mask != 0;) {
      const unsigned lane = find_min_lane(entry_t, pending_mask);
      if (entry_t[lane] > limit_) return;
      pending_mask ^= 1U << lane;
      const std::uint32_t slot = leaf_index * bvh_width + lane;
      const Convex primitive = shape_.primitive(slot);
      if (planes_.excludes_primitive(primitive, path_.max_t)) continue;
      // Starting at the lower bound saves Newton steps. The padding in that bound keeps the primitives apart.
      const double start_t =
          std::min({double{entry_t[lane]} * (1 - float_error_bound), path_.max_t, max_start_t});
      const DRay remaining_path{path_.at(start_t), path_.direction, path_.max_t - start_t};
      ++cast_count_;
      if (std::optional<Hit> hit = cast_convex(primitive, moving_.convex, remaining_path)) {
        hit->t = std::min(hit->t + start_t, path_.max_t);
        record_hit(*hit, slot);
      } else if (cast_count_ > short_search_cast_count) {
        add_separating_plane(primitive);
      }
    }
  }

  void record_hit(const Hit& hit, std::uint32_t slot) {
    first_hit_ = Hit{hit.t, hit.point, hit.normal, shape_.primitive_index(slot)};
    path_.max_t = hit.t;
    limit_ = hit.t == 0 ? -1 : static_cast<float>(hit.t);  // No hit can precede t = 0.
    if (cast_count_ <= short_search_cast_count) planes_.clear();
    planes_.add_plane(hit.normal, moving_.convex, path_, 0);
  }

  /// Adds a plane that is likely to separate `primitive`, which the cast misses, and its neighbours from the
  /// swept volume.
  HWY_NOINLINE void add_separating_plane(const Convex& primitive) {
    const glm::dvec3 scaled_direction = path_.direction / length2(path_.direction);
    const double nearest_t =
        std::clamp(glm::dot(primitive.interior_point() - path_.origin, scaled_direction), 0.0, path_.max_t);
    glm::dvec3 normal =
        compute_core_distance(primitive, moving_.convex.translated(path_.at(nearest_t))).normal;
    // Between the ends of the path, the swept volume's surface is parallel to it.
    if (nearest_t > 0 && nearest_t < path_.max_t)
      normal -= glm::dot(normal, path_.direction) * scaled_direction;
    // The clearance exceeds the tolerance of `cast_convex`, so the plane excludes no contact.
    const double clearance = 1e-9 * (1 + moving_.bounding_radius);
    if (length2(normal) > 1e-6) planes_.add_plane(glm::normalize(normal), moving_.convex, path_, clearance);
  }

  /// Until this many primitives have been tested, only the plane of the nearest hit is worth its cost.
  static constexpr unsigned short_search_cast_count = 6;

  RaySlabs aligned_slabs_;
  TriangleSlabs triangle_slabs_;
  const ShapeData& shape_;
  const MovingConvex& moving_;
  /// Its `max_t` is lowered to that of each hit.
  DRay path_;
  /// `path_.max_t`, or a negative value that ends the traversal.
  float limit_;
  std::optional<Hit> first_hit_;
  TangentPlanes planes_;
  /// The number of primitives that have been tested exactly.
  unsigned cast_count_ = 0;
};

std::optional<Hit> cast_at_bvh(const ShapeData& shape, const MovingConvex& moving, const DRay& path) {
  return SweepTraversal(shape, moving, path).find_first_hit();
}

}  // namespace

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(cast_at_bvh);

std::optional<Hit> cast_at_primitives(const ShapeData& shape, const MovingConvex& moving, const DRay& path) {
  if (!shape.has_bvh()) return cast_convex(shape.convex, moving.convex, path);
  return HWY_DYNAMIC_DISPATCH(cast_at_bvh)(shape, moving, path);
}

}  // namespace orrery::detail::collision
#endif
