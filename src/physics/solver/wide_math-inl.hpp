// SIMD quaternion arithmetic, and access to the solver's bodies. Vectors move between scattered records and
// SIMD lanes by transposing 4x4 blocks, which is several times as fast as a gather instruction. Highway
// includes this file once per target.
#if defined(ORRERY_PHYSICS_WIDE_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PHYSICS_WIDE_MATH_INL
#undef ORRERY_PHYSICS_WIDE_MATH_INL
#else
#define ORRERY_PHYSICS_WIDE_MATH_INL
#endif

#include "collision/bvh/simd-inl.hpp"
#include "physics/solver/solver_bodies.hpp"

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {

using namespace collision::HWY_NAMESPACE;

// These overloads would otherwise hide those of the collision layer.
using collision::HWY_NAMESPACE::load;
using collision::HWY_NAMESPACE::operator*;

/// One quaternion in each SIMD lane.
struct SimdQuat {
  SimdVec3 vector;
  SimdFloat scalar;
};

/// A linear and an angular vector in each SIMD lane.
struct SimdMotion {
  SimdVec3 linear;
  SimdVec3 angular;
};

HWY_INLINE SimdVec3 make_zero_vector() { return broadcast(glm::vec3(0)); }
HWY_INLINE SimdVec3 operator*(const SimdVec3& a, const SimdVec3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
HWY_INLINE SimdVec3 add_scaled(const SimdVec3& sum, const SimdVec3& v, SimdFloat scale) {
  return {hn::MulAdd(v.x, scale, sum.x), hn::MulAdd(v.y, scale, sum.y), hn::MulAdd(v.z, scale, sum.z)};
}
HWY_INLINE SimdFloat clamp_magnitude(SimdFloat value, SimdFloat limit) {
  return hn::Min(hn::Max(value, hn::Neg(limit)), limit);
}
/// Returns `1 / value`, or 0 unless `value` exceeds `min_value`.
HWY_INLINE SimdFloat invert_above(SimdFloat value, SimdFloat min_value) {
  return hn::IfThenElseZero(hn::Gt(value, min_value), broadcast(1) / value);
}
HWY_INLINE float reduce_max(SimdFloat values) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), values)); }
HWY_INLINE float reduce_sum(SimdFloat values) { return hn::GetLane(hn::SumOfLanes(FloatTag(), values)); }

HWY_INLINE SimdQuat load(const Quat8& source, unsigned first_lane) {
  return {load(source.vector, first_lane), load(source.scalar, first_lane)};
}
HWY_INLINE SimdQuat operator*(const SimdQuat& a, const SimdQuat& b) {
  return {add_scaled(add_scaled(cross(a.vector, b.vector), a.vector, b.scalar), b.vector, a.scalar),
          hn::MulSub(a.scalar, b.scalar, dot(a.vector, b.vector))};
}
HWY_INLINE SimdQuat conjugate(const SimdQuat& q) { return {make_zero_vector() - q.vector, q.scalar}; }

/// Returns the displacement of `v` under the unit quaternion `q`. For a small rotation, it has a small
/// rounding error.
HWY_INLINE SimdVec3 compute_rotation_offset(const SimdQuat& q, const SimdVec3& v) {
  const SimdVec3 tangent = cross(q.vector, v + v);
  return add_scaled(cross(q.vector, tangent), tangent, q.scalar);
}

/// Returns the columns of the matrix of the unit quaternion `q`.
HWY_INLINE std::array<SimdVec3, 3> to_axes(const SimdQuat& q) {
  const auto& [x, y, z] = q.vector;
  const SimdVec3 twice = q.vector + q.vector;
  const SimdVec3 w = twice * q.scalar;
  const SimdFloat one = broadcast(1);
  return {{{hn::NegMulAdd(twice.y, y, hn::NegMulAdd(twice.z, z, one)), hn::MulAdd(twice.x, y, w.z),
            hn::MulSub(twice.x, z, w.y)},
           {hn::MulSub(twice.x, y, w.z), hn::NegMulAdd(twice.x, x, hn::NegMulAdd(twice.z, z, one)),
            hn::MulAdd(twice.y, z, w.x)},
           {hn::MulAdd(twice.x, z, w.y), hn::MulSub(twice.y, z, w.x),
            hn::NegMulAdd(twice.x, x, hn::NegMulAdd(twice.y, y, one))}}};
}

/// Returns the axes onto which `project` converts a world-space torque to scaled coordinates (see
/// SolverFrame).
HWY_INLINE std::array<SimdVec3, 3> to_scaled_axes(const SimdQuat& rotation,
                                                  const SimdVec3& inverse_sqrt_inertia) {
  const std::array<SimdVec3, 3> axes = to_axes(rotation);
  return {axes[0] * inverse_sqrt_inertia.x, axes[1] * inverse_sqrt_inertia.y,
          axes[2] * inverse_sqrt_inertia.z};
}

// In `gather4` and `scatter4`, `get_address(lane)` points to four floats with any alignment.
#if HWY_TARGET == HWY_SCALAR

template <class GetAddress>
HWY_INLINE SimdQuat gather4(const GetAddress& get_address) {
  std::array<float, 4> p;
  std::memcpy(p.data(), get_address(0), sizeof p);
  return {{broadcast(p[0]), broadcast(p[1]), broadcast(p[2])}, broadcast(p[3])};
}

template <class GetAddress>
HWY_INLINE void scatter4(const SimdQuat& q, const GetAddress& get_address) {
  const std::array p{hn::GetLane(q.vector.x), hn::GetLane(q.vector.y), hn::GetLane(q.vector.z),
                     hn::GetLane(q.scalar)};
  std::memcpy(static_cast<void*>(get_address(0)), p.data(), sizeof p);
}

#else

/// In each block of four lanes, returns the lower two lanes of `a` and then of `b`, or the upper two if
/// `Upper` is set.
template <bool Upper>
HWY_INLINE SimdFloat join_pairs(SimdFloat a, SimdFloat b) {
  const hn::Repartition<std::uint64_t, FloatTag> d;
  return hn::BitCast(FloatTag(), Upper ? hn::InterleaveUpper(d, hn::BitCast(d, a), hn::BitCast(d, b))
                                       : hn::InterleaveLower(d, hn::BitCast(d, a), hn::BitCast(d, b)));
}

/// Loads the floats of `lane` into the first block, and those of every fourth lane after it into the others.
template <class D = FloatTag, class GetAddress>
HWY_INLINE hn::Vec<D> load_blocks(const GetAddress& get_address, unsigned lane) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(D(), reinterpret_cast<const float*>(get_address(lane)));
  } else {
    return hn::Combine(D(), load_blocks<hn::Half<D> >(get_address, lane + 4),
                       load_blocks<hn::Half<D> >(get_address, lane));
  }
}

template <class D = FloatTag, class GetAddress>
HWY_INLINE void store_blocks(hn::Vec<D> v, const GetAddress& get_address, unsigned lane) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(v, D(), reinterpret_cast<float*>(get_address(lane)));
  } else {
    store_blocks<hn::Half<D> >(hn::LowerHalf(v), get_address, lane);
    store_blocks<hn::Half<D> >(hn::UpperHalf(hn::Half<D>(), v), get_address, lane + 4);
  }
}

template <class GetAddress>
HWY_INLINE SimdQuat gather4(const GetAddress& get_address) {
  const SimdFloat a = load_blocks(get_address, 0);
  const SimdFloat b = load_blocks(get_address, 1);
  const SimdFloat c = load_blocks(get_address, 2);
  const SimdFloat d = load_blocks(get_address, 3);
  const SimdFloat xy_ab = hn::InterleaveLower(FloatTag(), a, b);
  const SimdFloat xy_cd = hn::InterleaveLower(FloatTag(), c, d);
  const SimdFloat zw_ab = hn::InterleaveUpper(FloatTag(), a, b);
  const SimdFloat zw_cd = hn::InterleaveUpper(FloatTag(), c, d);
  return {{join_pairs<false>(xy_ab, xy_cd), join_pairs<true>(xy_ab, xy_cd), join_pairs<false>(zw_ab, zw_cd)},
          join_pairs<true>(zw_ab, zw_cd)};
}

template <class GetAddress>
HWY_INLINE void scatter4(const SimdQuat& q, const GetAddress& get_address) {
  const SimdFloat xy_ab = hn::InterleaveLower(FloatTag(), q.vector.x, q.vector.y);
  const SimdFloat xy_cd = hn::InterleaveUpper(FloatTag(), q.vector.x, q.vector.y);
  const SimdFloat zw_ab = hn::InterleaveLower(FloatTag(), q.vector.z, q.scalar);
  const SimdFloat zw_cd = hn::InterleaveUpper(FloatTag(), q.vector.z, q.scalar);
  store_blocks(join_pairs<false>(xy_ab, zw_ab), get_address, 0);
  store_blocks(join_pairs<true>(xy_ab, zw_ab), get_address, 1);
  store_blocks(join_pairs<false>(xy_cd, zw_cd), get_address, 2);
  store_blocks(join_pairs<true>(xy_cd, zw_cd), get_address, 3);
}

#endif

/// Loads lane i from the four floats that start at `member` of `*records[i]`.
template <class Record, class Member>
HWY_INLINE SimdQuat gather(const Record* const* records, Member Record::* member) {
  return gather4([&](unsigned lane) HWY_ATTR { return &(records[lane]->*member); });
}

/// Loads lane i from `member` of `records[slots[i]]`.
template <class Record>
HWY_INLINE SimdQuat gather(const Record* records, const glm::vec4 Record::* member,
                           const std::uint32_t* slots) {
  return gather4([&](unsigned lane) HWY_ATTR { return &(records[slots[lane]].*member); });
}

template <class Record>
HWY_INLINE SimdMotion gather(const Record* records, const Motion Record::* member,
                             const std::uint32_t* slots) {
  return {gather4([&](unsigned lane) HWY_ATTR { return &(records[slots[lane]].*member).linear; }).vector,
          gather4([&](unsigned lane) HWY_ATTR { return &(records[slots[lane]].*member).angular; }).vector};
}

/// Stores lane i of `value` to the four floats that start at `member` of `*records[i]`.
template <class Record, class Member>
HWY_INLINE void scatter(const SimdQuat& value, Record* const* records, Member Record::* member) {
  scatter4(value, [&](unsigned lane) HWY_ATTR { return &(records[lane]->*member); });
}

/// Stores lane i of `value` to `member` of `records[slots[i]]`.
template <class Record>
HWY_INLINE void scatter(const SimdQuat& value, Record* records, glm::vec4 Record::* member,
                        const std::uint32_t* slots) {
  scatter4(value, [&](unsigned lane) HWY_ATTR { return &(records[slots[lane]].*member); });
}

/// The unused fourth component of each vector gets a copy of the third.
template <class Record>
HWY_INLINE void scatter(const SimdMotion& value, Record* records, Motion Record::* member,
                        const std::uint32_t* slots) {
  // A vector store may alias `slots`, so the addresses are computed first.
  std::array<Motion*, simd_width> motions;
  for (unsigned lane = 0; lane < simd_width; ++lane) motions[lane] = &(records[slots[lane]].*member);
  scatter({value.linear, value.linear.z}, motions.data(), &Motion::linear);
  scatter({value.angular, value.angular.z}, motions.data(), &Motion::angular);
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
