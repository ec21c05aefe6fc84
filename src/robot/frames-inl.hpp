// Forward kinematics with one configuration in each SIMD lane, in floats or doubles.
#if defined(ORRERY_ROBOT_FRAMES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_ROBOT_FRAMES_INL_HPP
#undef ORRERY_ROBOT_FRAMES_INL_HPP
#else
#define ORRERY_ROBOT_FRAMES_INL_HPP
#endif

#include "robot/kinematics.hpp"

#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::robot::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `D` is a Highway tag.
template <class D>
struct WideVec3 {
  hn::Vec<D> x, y, z;
};

template <class D>
struct WideQuat {
  WideVec3<D> xyz;
  hn::Vec<D> w;
};

template <class D>
struct WidePose {
  WideVec3<D> position;
  WideQuat<D> rotation;
};

template <class D>
HWY_INLINE hn::Vec<D> broadcast_scalar(double value) {
  return hn::Set(D(), static_cast<hn::TFromD<D>>(value));
}

template <class D, class T>
HWY_INLINE WideVec3<D> broadcast_vector(const glm::vec<3, T>& v) {
  using Lane = hn::TFromD<D>;
  return {hn::Set(D(), static_cast<Lane>(v.x)), hn::Set(D(), static_cast<Lane>(v.y)),
          hn::Set(D(), static_cast<Lane>(v.z))};
}

template <class D>
HWY_INLINE WideQuat<D> broadcast_quaternion(const glm::dquat& q) {
  return {broadcast_vector<D>(glm::dvec3(q.x, q.y, q.z)), broadcast_scalar<D>(q.w)};
}

template <class D>
HWY_INLINE WideVec3<D> add_vectors(const WideVec3<D>& a, const WideVec3<D>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class D>
HWY_INLINE WideVec3<D> scale_vector(hn::Vec<D> factor, const WideVec3<D>& v) {
  return {factor * v.x, factor * v.y, factor * v.z};
}

/// Returns `factor * v + addend`.
template <class D>
HWY_INLINE WideVec3<D> multiply_add(hn::Vec<D> factor, const WideVec3<D>& v, const WideVec3<D>& addend) {
  return {hn::MulAdd(factor, v.x, addend.x), hn::MulAdd(factor, v.y, addend.y),
          hn::MulAdd(factor, v.z, addend.z)};
}

/// Returns `cross(a, b) + addend`.
template <class D>
HWY_INLINE WideVec3<D> cross_add(const WideVec3<D>& a, const WideVec3<D>& b, const WideVec3<D>& addend) {
  return {hn::MulAdd(a.y, b.z, hn::NegMulAdd(a.z, b.y, addend.x)),
          hn::MulAdd(a.z, b.x, hn::NegMulAdd(a.x, b.z, addend.y)),
          hn::MulAdd(a.x, b.y, hn::NegMulAdd(a.y, b.x, addend.z))};
}

/// Returns `point` rotated by the unit quaternion `rotation`, plus `translation`.
template <class D>
HWY_INLINE WideVec3<D> rotate_add(const WideQuat<D>& rotation, const WideVec3<D>& point,
                                  const WideVec3<D>& translation) {
  // A unit quaternion (u, w) rotates p to p + 2 u x (u x p + w p).
  const auto& [u, w] = rotation;
  return cross_add(add_vectors(u, u), cross_add(u, point, scale_vector(w, point)),
                   add_vectors(translation, point));
}

template <class D>
HWY_INLINE WideQuat<D> multiply_quaternions(const WideQuat<D>& a, const WideQuat<D>& b) {
  const WideVec3<D>& u = a.xyz;
  const WideVec3<D>& v = b.xyz;
  return {cross_add(u, v, multiply_add(a.w, v, scale_vector(b.w, u))),
          hn::NegMulAdd(u.x, v.x, hn::NegMulAdd(u.y, v.y, hn::NegMulAdd(u.z, v.z, a.w * b.w)))};
}

/// Returns `inner` followed by `outer`.
template <class D>
HWY_INLINE WidePose<D> compose_poses(const WidePose<D>& outer, const WidePose<D>& inner) {
  return {rotate_add(outer.rotation, inner.position, outer.position),
          multiply_quaternions(outer.rotation, inner.rotation)};
}

/// Returns the sum of `(-square)^k / (2k + Parity)!`, truncated where the lane type's precision ends for a
/// `square` of up to (pi / 2)^2.
template <class D, int Parity>
HWY_INLINE hn::Vec<D> evaluate_taylor_series(hn::Vec<D> square) {
  using Lane = hn::TFromD<D>;
  constexpr int term_count = sizeof(Lane) == 4 ? 7 : 11;
  static constexpr auto coefficients = [] {
    std::array<Lane, term_count> terms{};
    double term = 1;
    for (int k = 0; k < term_count; ++k) {
      terms[k] = static_cast<Lane>(term);
      term /= -(2 * k + Parity + 1) * (2 * k + Parity + 2);
    }
    return terms;
  }();
  hn::Vec<D> sum = hn::Set(D(), coefficients.back());
  HWY_UNROLL(10)
  for (int k = term_count - 2; k >= 0; --k) sum = hn::MulAdd(sum, square, hn::Set(D(), coefficients[k]));
  return sum;
}

/// Returns the transform from the frame of `joint` to its parent frame, at `position`.
template <class D>
HWY_INLINE WidePose<D> compute_joint_pose(const ScalarJoint& joint, hn::Vec<D> position) {
  const WidePose<D> origin{broadcast_vector<D>(joint.origin.position),
                           broadcast_quaternion<D>(joint.origin.rotation)};
  if (!joint.is_rotation)
    return {multiply_add(position, broadcast_vector<D>(joint.parent_axis), origin.position), origin.rotation};
  // Subtracting pi from the half angle only negates the quaternion, so it is reduced to [-pi / 2, pi / 2].
  const auto turns = hn::Round(position * broadcast_scalar<D>(std::numbers::inv_pi / 2));
  const auto half_angle =
      hn::NegMulAdd(turns, broadcast_scalar<D>(std::numbers::pi), position * broadcast_scalar<D>(0.5));
  const auto square = half_angle * half_angle;
  const auto cosine = evaluate_taylor_series<D, 0>(square);
  const auto sine = evaluate_taylor_series<D, 1>(square) * half_angle;
  const WideQuat<D> half_turn = broadcast_quaternion<D>(joint.half_turn);
  return {origin.position,
          {multiply_add(sine, half_turn.xyz, scale_vector(cosine, origin.rotation.xyz)),
           hn::MulAdd(sine, half_turn.w, cosine * origin.rotation.w)}};
}

/// Writes the transform from each frame of `tree` to the root's to `frames`. `positions` is the result of
/// `load_joint_positions`, with the lane count of `D` as its stride.
template <class D>
HWY_INLINE void compute_wide_frames(const KinematicTree& tree, const hn::TFromD<D>* positions,
                                    WidePose<D>* frames) {
  frames[0] = {broadcast_vector<D>(glm::dvec3(0)), broadcast_quaternion<D>(Transform().rotation)};
  // The joints' own poses are independent of each other, so a separate loop overlaps their long latencies.
  for (std::size_t i = 0; i < tree.joints.size(); ++i)
    frames[i + 1] = compute_joint_pose<D>(tree.joints[i], hn::LoadU(D(), positions + i * hn::MaxLanes(D())));
  for (std::size_t i = 0; i < tree.joints.size(); ++i) {
    if (const std::uint32_t parent = tree.joints[i].parent_frame; parent != 0)
      frames[i + 1] = compose_poses(frames[parent], frames[i + 1]);
  }
}

}  // namespace orrery::detail::robot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
