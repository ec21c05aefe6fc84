// SIMD arithmetic on 3D vectors of doubles. Each function rounds as its GLM counterpart does. Highway
// includes this once per target.
#if defined(ORRERY_COLLISION_RAY_DOUBLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_DOUBLES_INL
#undef ORRERY_COLLISION_RAY_DOUBLES_INL
#else
#define ORRERY_COLLISION_RAY_DOUBLES_INL
#endif

#include "collision/query/ray_lanes-inl.hpp"

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

struct alignas(64) Double8 : std::array<double, bvh_width> {};

using DoubleTag = hn::CappedTag<double, bvh_width / 2>;
using SimdDouble = hn::Vec<DoubleTag>;
using SimdDoubleMask = hn::Mask<DoubleTag>;
inline constexpr unsigned double_width = hn::MaxLanes(DoubleTag());

/// One double-precision 3D vector in each SIMD lane.
struct SimdDVec3 {
  SimdDouble x;
  SimdDouble y;
  SimdDouble z;
};

HWY_INLINE SimdDouble broadcast_double(double value) { return hn::Set(DoubleTag(), value); }
HWY_INLINE SimdDVec3 broadcast_double(const glm::dvec3& vector) {
  return {broadcast_double(vector.x), broadcast_double(vector.y), broadcast_double(vector.z)};
}
HWY_INLINE SimdDouble load(const Double8& source, unsigned first_lane) {
  return hn::Load(DoubleTag(), source.data() + first_lane);
}
HWY_INLINE SimdDVec3 load(const std::array<Double8, 3>& source, unsigned first_lane) {
  return {load(source[0], first_lane), load(source[1], first_lane), load(source[2], first_lane)};
}
HWY_INLINE SimdDouble load_promoted(const Float8& source, unsigned first_lane) {
  return hn::PromoteTo(DoubleTag(), hn::Load(hn::Rebind<float, DoubleTag>(), source.data() + first_lane));
}
HWY_INLINE SimdDVec3 load_promoted(const Vec3x8& source, unsigned first_lane) {
  return {load_promoted(source[0], first_lane), load_promoted(source[1], first_lane),
          load_promoted(source[2], first_lane)};
}
HWY_INLINE void store(SimdDouble value, Double8& destination, unsigned first_lane) {
  hn::Store(value, DoubleTag(), destination.data() + first_lane);
}
HWY_INLINE void store(const SimdDVec3& value, std::array<Double8, 3>& destination, unsigned first_lane) {
  store(value.x, destination[0], first_lane);
  store(value.y, destination[1], first_lane);
  store(value.z, destination[2], first_lane);
}
template <class Array>
HWY_INLINE void store_demoted(SimdDouble value, Array& destination, unsigned first_lane) {
  const hn::Rebind<typename Array::value_type, DoubleTag> d;
  hn::Store(hn::DemoteTo(d, value), d, destination.data() + first_lane);
}

HWY_INLINE SimdDVec3 operator+(const SimdDVec3& a, const SimdDVec3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE SimdDVec3 operator-(const SimdDVec3& a, const SimdDVec3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE SimdDVec3 operator*(const SimdDVec3& a, SimdDouble scale) {
  return {a.x * scale, a.y * scale, a.z * scale};
}
HWY_INLINE SimdDouble dot(const SimdDVec3& a, const SimdDVec3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE SimdDVec3 cross(const SimdDVec3& a, const SimdDVec3& b) {
  return {a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y};
}
HWY_INLINE SimdDVec3 select(SimdDoubleMask mask, const SimdDVec3& if_true, const SimdDVec3& if_false) {
  return {hn::IfThenElse(mask, if_true.x, if_false.x), hn::IfThenElse(mask, if_true.y, if_false.y),
          hn::IfThenElse(mask, if_true.z, if_false.z)};
}
/// Returns the dot products of `vector` with each of `columns`.
HWY_INLINE SimdDVec3 project(const SimdDVec3& vector, const glm::dmat3& columns) {
  return {dot(broadcast_double(columns[0]), vector), dot(broadcast_double(columns[1]), vector),
          dot(broadcast_double(columns[2]), vector)};
}
/// Returns `vector` as (y, z, x) in the lanes of `is_yzx`, and as (z, x, y) in the lanes of `is_zxy`.
HWY_INLINE SimdDVec3 permute_axes(const SimdDVec3& vector, SimdDoubleMask is_yzx, SimdDoubleMask is_zxy) {
  return select(is_yzx, {vector.y, vector.z, vector.x},
                select(is_zxy, {vector.z, vector.x, vector.y}, vector));
}

HWY_INLINE std::array<SimdDouble, 4> transpose(const std::array<SimdDouble, 4>& rows) {
  const DoubleTag d;
  const SimdDouble top_even = hn::InterleaveLower(d, rows[0], rows[1]);
  const SimdDouble top_odd = hn::InterleaveUpper(d, rows[0], rows[1]);
  const SimdDouble bottom_even = hn::InterleaveLower(d, rows[2], rows[3]);
  const SimdDouble bottom_odd = hn::InterleaveUpper(d, rows[2], rows[3]);
  return {hn::ConcatLowerLower(d, bottom_even, top_even), hn::ConcatLowerLower(d, bottom_odd, top_odd),
          hn::ConcatUpperUpper(d, bottom_even, top_even), hn::ConcatUpperUpper(d, bottom_odd, top_odd)};
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
