// Highway includes this once per target.
#if defined(ORRERY_COLLISION_ORIENTED_SLABS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_ORIENTED_SLABS_INL
#undef ORRERY_COLLISION_ORIENTED_SLABS_INL
#else
#define ORRERY_COLLISION_ORIENTED_SLABS_INL
#endif

#include "collision/bvh/simd-inl.hpp"
#include "collision/query/traversal.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// A conservative slab test of a moving sphere against oriented boxes: it never misses a box that the sphere
/// intersects.
class OrientedSlabs {
 public:
  OrientedSlabs() = default;
  // The radius is padded by more than the rounding error of the boxes and of rotating the ray into their
  // axes.
  HWY_INLINE OrientedSlabs(const DRay& path, double radius)
      : origin_(path.origin),
        direction_(path.direction),
        padded_radius_(
            static_cast<float>(radius + 2 * float_error_bound * (2 + max_abs(path.origin) + radius))) {}

  /// Returns a lower bound on the t at which the sphere reaches each box, or NaN for a miss. The slab test
  /// inflates a box with sharp edges, and each of the `NewtonSteps` advances t toward the box with rounded
  /// edges.
  template <int NewtonSteps>
  [[nodiscard]] HWY_INLINE SimdFloat compute_entry_t(const OrientedBox8& boxes, unsigned first_lane) const {
    constexpr float overflow_limit = 0x1p60F;  // Its square is still a finite float.
    const std::array<SimdVec3, 3> axes = load(boxes.axes, first_lane);
    const SimdVec3 local_origin = project(broadcast(origin_) - load(boxes.center, first_lane), axes);
    const SimdVec3 local_direction = project(broadcast(direction_), axes);
    const SimdVec3 half_extents = load(boxes.half_extents, first_lane);
    const SimdFloat radius = broadcast(padded_radius_);
    const SimdFloat epsilon = broadcast(0x1p-40F);
    SimdFloat entry_t = broadcast(0);
    SimdFloat exit_t = broadcast(infinity<float>);
    for (SimdFloat SimdVec3::* const axis : {&SimdVec3::x, &SimdVec3::y, &SimdVec3::z}) {
      const SimdFloat inverse_speed = broadcast(1) / hn::Max(hn::Abs(local_direction.*axis), epsilon);
      // The distance to the middle of the slab, positive if the sphere moves toward it.
      const SimdFloat center_distance =
          hn::Xor(hn::Neg(local_origin.*axis), hn::And(local_direction.*axis, hn::SignBit(FloatTag())));
      entry_t = hn::Max(entry_t, (center_distance - (half_extents.*axis + radius)) * inverse_speed);
      exit_t = hn::Min(exit_t, (center_distance + (half_extents.*axis + radius)) * inverse_speed);
    }
    auto is_miss = hn::Gt(entry_t, exit_t);
    for (int step = 0; step < NewtonSteps; ++step) {
      const SimdVec3 center = local_origin + local_direction * hn::Min(entry_t, broadcast(overflow_limit));
      const SimdVec3 separations = max(abs(center) - half_extents, broadcast(glm::vec3(0)));
      const SimdVec3 box_to_center{hn::CopySignToAbs(separations.x, center.x),
                                   hn::CopySignToAbs(separations.y, center.y),
                                   hn::CopySignToAbs(separations.z, center.z)};
      const SimdFloat distance = hn::Sqrt(dot(separations, separations));
      // The closing speed, multiplied by `distance`.
      const SimdFloat scaled_speed =
          hn::Max(hn::Neg(dot(box_to_center, local_direction)), epsilon * (distance + epsilon));
      const SimdMask can_advance =
          hn::And(hn::Gt(distance, radius), hn::Lt(distance, broadcast(overflow_limit)));
      entry_t =
          hn::IfThenElse(can_advance, entry_t + (distance - radius) * (distance / scaled_speed), entry_t);
      is_miss = hn::Or(is_miss, hn::Gt(entry_t, exit_t));
    }
    return reject_lanes(entry_t, is_miss);
  }

 private:
  glm::vec3 origin_;
  glm::vec3 direction_;
  float padded_radius_;
};

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
