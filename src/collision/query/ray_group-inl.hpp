// The rays of a batch, in groups of eight. Highway includes this once per target.
#if defined(ORRERY_COLLISION_RAY_GROUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_GROUP_INL
#undef ORRERY_COLLISION_RAY_GROUP_INL
#else
#define ORRERY_COLLISION_RAY_GROUP_INL
#endif

#include "collision/query/ray_doubles-inl.hpp"

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

inline constexpr unsigned rays_per_group = bvh_width;
/// The number of groups whose rays fit in a 64-bit mask.
inline constexpr unsigned groups_per_packet = 8;
inline constexpr unsigned rays_per_packet = rays_per_group * groups_per_packet;

/// Eight rays in the normalised coordinates of their target. The axes of each ray are permuted cyclically so
/// that z is the dominant axis of its direction. A point's depth is its z, times the sign of that direction.
struct RayGroup {
  std::array<Double8, 3> origin;
  std::array<Double8, 3> direction;
  /// The t of the hit in `hit_slot`, or NaN if it has not been computed. Without a hit, the ray's `max_t`.
  Double8 hit_t;
  // The world-space t is (t + skipped_t) * t_scale.
  Double8 skipped_t;
  Double8 t_scale;
  // The ray's line is (x, y) = intercept + slope * depth.
  std::array<Float8, 2> slope;
  std::array<Float8, 2> intercept;
  Float8 start_depth;
  Float8 end_depth;
  /// Twice the source axis that became z, plus 1 if the direction is negative along it.
  alignas(32) std::array<std::int32_t, rays_per_group> axis_code;
  /// The triangle that is hit, or `no_index`.
  alignas(32) std::array<std::uint32_t, rays_per_group> hit_slot;

  [[nodiscard]] HWY_INLINE glm::uvec3 get_axes(unsigned lane) const {
    return get_permuted_axes(static_cast<unsigned>(axis_code[lane]) / 2);
  }
  [[nodiscard]] HWY_INLINE DRay get_ray(unsigned lane) const {
    return {{origin[0][lane], origin[1][lane], origin[2][lane]},
            {direction[0][lane], direction[1][lane], direction[2][lane]},
            hit_t[lane]};
  }
  /// Returns the ray in `lane` without the permutation of its axes.
  [[nodiscard]] HWY_INLINE DRay get_source_ray(unsigned lane) const {
    const glm::uvec3 axes = get_permuted_axes((4 - get_axes(lane).z) % 3);  // The inverse permutation.
    return {{origin[axes.x][lane], origin[axes.y][lane], origin[axes.z][lane]},
            {direction[axes.x][lane], direction[axes.y][lane], direction[axes.z][lane]},
            hit_t[lane]};
  }

  /// Tests the ray in `lane` against the triangle in `slot` in double precision. Records the hit and returns
  /// true if it is the nearest so far.
  HWY_INLINE bool test_triangle(const PrimitiveBvh& bvh, unsigned lane, std::uint32_t slot) {
    const std::optional<TriangleCrossing> crossing =
        ShearedRay(get_ray(lane), get_axes(lane))
            .find_crossing(bvh.leaves[slot / bvh_width], slot % bvh_width);
    if (!crossing || crossing->t < 0 || crossing->t > hit_t[lane]) return false;
    hit_t[lane] = crossing->t;
    hit_slot[lane] = slot;
    return true;
  }
};

using RayPacket = std::array<RayGroup, groups_per_packet>;

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
