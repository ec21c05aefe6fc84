// The Jacobian rows of each kind of joint, at the current poses of its bodies. Highway includes this file
// once per target.
#if defined(ORRERY_PHYSICS_JOINT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PHYSICS_JOINT_ROWS_INL
#undef ORRERY_PHYSICS_JOINT_ROWS_INL
#else
#define ORRERY_PHYSICS_JOINT_ROWS_INL
#endif

#include "physics/solver/joint_solver.hpp"
#include "physics/solver/wide_math-inl.hpp"

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {

/// A direction in which a joint can apply an impulse. The members are as in WideJointImpulses.
struct JointRow {
  SimdVec3 linear;
  SimdVec3 angular;
  std::array<SimdVec3, 2> angular_velocity_changes;

  HWY_INLINE void add(const JointRow& other, SimdFloat scale) {
    linear = add_scaled(linear, other.linear, scale);
    angular = add_scaled(angular, other.angular, scale);
    for (const int side : {0, 1})
      angular_velocity_changes[side] =
          add_scaled(angular_velocity_changes[side], other.angular_velocity_changes[side], scale);
  }
};

/// The equality rows of a joint, followed by its drive rows.
template <JointKind Kind>
class JointJacobian {
 public:
  /// The numbers of linear equality rows, of all equality rows, and of all rows.
  static constexpr int linear_count = Kind == JointKind::distance ? 0 : 3 - int{Kind == JointKind::prismatic};
  static constexpr int equality_count = std::array{3, 3, 5, 0, 6, 5}[std::to_underlying(Kind)];
  static constexpr int count = std::array{3, 3 + max_drive_rows, 6, 1, 6, 6}[std::to_underlying(Kind)];

  HWY_INLINE JointJacobian(const WideJoint& joint, const SolverBodies& bodies, unsigned i) {
    SimdVec3 offset_change = make_zero_vector();
    std::array<SimdQuat, 2> rotations;
    for (const int side : {0, 1}) {
      const std::uint32_t* slots = &joint.slots.read[side][i];
      rotations[side] = gather(bodies.frames.data(), &SolverFrame::rotation_delta, slots);
      scaled_axes_[side] = to_scaled_axes(gather(bodies.frames.data(), &SolverFrame::axes, slots),
                                          load(joint.inverse_sqrt_inertias[side], i));
      const SimdVec3 arm = load(joint.arms[side], i);
      const SimdVec3 arm_change = compute_rotation_offset(rotations[side], arm);
      arms_[side] = arm + arm_change;
      // The sign flips on each side, which leaves the change of b's anchor minus that of a's.
      offset_change =
          gather(bodies.motions.data(), &SolverBody::displacement, slots).linear + arm_change - offset_change;
    }
    const SimdVec3 start_offset = load(joint.offset, i);
    const SimdVec3 offset = start_offset + offset_change;
    // A prismatic joint pushes both bodies at the anchor of b, so it exerts no net torque. Where the anchors
    // should coincide, their offset is an error, and must not turn a slender body about its own axis.
    if constexpr (Kind == JointKind::prismatic) lever_offset_ = offset;

    if constexpr (Kind == JointKind::distance) {
      add_distance_row(start_offset, offset_change, load(joint.start_position, i));
      return;
    }
    if constexpr (Kind != JointKind::prismatic) add_point_rows(offset);
    if constexpr (Kind != JointKind::ball) {
      add_frame_rows(joint, rotations[0] * load(joint.frames[0], i), rotations[1] * load(joint.frames[1], i),
                     offset, i);
    }
  }

  /// Returns the row for the impulses `linear` and `angular`.
  [[nodiscard]] HWY_INLINE JointRow make_row(const SimdVec3& linear, const SimdVec3& angular) const {
    return {linear,
            angular,
            {project(cross(linear, arms_[0] + lever_offset_) - angular, scaled_axes_[0]),
             project(cross(arms_[1], linear) + angular, scaled_axes_[1])}};
  }

  std::array<JointRow, count> rows;
  /// The error of each equality row, and the coordinate of each drive row.
  std::array<SimdFloat, count> positions;

 private:
  /// Returns `2 * atan2(sine, cosine)` for a non-negative `cosine`.
  static HWY_INLINE SimdFloat compute_double_angle(SimdFloat sine, SimdFloat cosine) {
    return broadcast(2) * hn::Atan(FloatTag(), sine / hn::Max(cosine, broadcast(1e-10F)));
  }
  static HWY_INLINE SimdFloat compute_length(const SimdVec3& v) {
    return hn::Sqrt(dot(v, v) + broadcast(1e-30F));
  }

  HWY_INLINE void add_linear_row(const SimdVec3& direction, SimdFloat position) {
    positions[next_row_] = position;
    rows[next_row_++] = make_row(direction, make_zero_vector());
  }
  /// Adds a linear row along each world axis. This is `make_row` without its multiplications by 0 and 1.
  HWY_INLINE void add_point_rows(const SimdVec3& offset) {
    std::array<SimdVec3, 3> moments_a;
    std::array<SimdVec3, 3> moments_b;
    for (int axis = 0; axis < 3; ++axis) {
      moments_a[axis] = cross(arms_[0], scaled_axes_[0][axis]);
      moments_b[axis] = cross(scaled_axes_[1][axis], arms_[1]);
    }
    const auto add_row = [&](const glm::vec3& direction, SimdFloat SimdVec3::* component) HWY_ATTR {
      positions[next_row_] = offset.*component;
      rows[next_row_++] = {
          broadcast(direction),
          make_zero_vector(),
          {SimdVec3{moments_a[0].*component, moments_a[1].*component, moments_a[2].*component},
           SimdVec3{moments_b[0].*component, moments_b[1].*component, moments_b[2].*component}}};
    };
    add_row({1, 0, 0}, &SimdVec3::x);
    add_row({0, 1, 0}, &SimdVec3::y);
    add_row({0, 0, 1}, &SimdVec3::z);
  }
  HWY_INLINE void add_angular_row(const SimdVec3& axis, SimdFloat position) {
    positions[next_row_] = position;
    rows[next_row_++] = {
        make_zero_vector(),
        axis,
        {make_zero_vector() - project(axis, scaled_axes_[0]), project(axis, scaled_axes_[1])}};
  }

  HWY_INLINE void add_distance_row(const SimdVec3& start_offset, const SimdVec3& change,
                                   SimdFloat start_length) {
    const SimdVec3 offset = start_offset + change;
    const SimdFloat length = compute_length(offset);
    // The difference of the two lengths, without cancellation.
    add_linear_row(select(hn::Gt(length, broadcast(1e-12F)), offset * (broadcast(1) / length),
                          broadcast(glm::vec3(0, 1, 0))),
                   dot(start_offset + offset, change) / (start_length + length));
  }

  /// Adds the rows that depend on the joint frames `frame_a` and `frame_b`.
  HWY_INLINE void add_frame_rows(const WideJoint& joint, const SimdQuat& frame_a, const SimdQuat& frame_b,
                                 const SimdVec3& offset, unsigned i) {
    const std::array<SimdVec3, 3> axes = to_axes(frame_a);
    const SimdVec3 axis_b = to_axes(frame_b)[2];
    // The rotation of b's frame in that of a, for the shorter arc.
    const SimdQuat relative = conjugate(frame_a) * frame_b;
    const SimdVec3 sines = relative.vector * hn::CopySignToAbs(broadcast(1), relative.scalar);
    const SimdFloat cosine = hn::Abs(relative.scalar);

    if constexpr (Kind == JointKind::hinge) {
      add_angular_row(axes[0], hn::Neg(dot(axes[1], axis_b)));
      add_angular_row(axes[1], dot(axes[0], axis_b));
      // Add the whole turns that bring the angle closest to its previous value.
      constexpr float turn = 2 * std::numbers::pi_v<float>;
      const SimdFloat angle = compute_double_angle(sines.z, cosine);
      add_angular_row(axes[2], hn::MulAdd(hn::Round((load(joint.position, i) - angle) * broadcast(1 / turn)),
                                          broadcast(turn), angle));
      return;
    }
    if constexpr (Kind == JointKind::prismatic) {
      for (const int axis : {0, 1}) add_linear_row(axes[axis], dot(offset, axes[axis]));
    }
    const SimdFloat sine = compute_length(sines);
    const SimdVec3 rotation_vector =
        sines * (Kind == JointKind::driven_ball ? compute_double_angle(sine, cosine) / sine : broadcast(2));
    add_angular_row(axes[0], rotation_vector.x);
    add_angular_row(axes[1], rotation_vector.y);
    add_angular_row(axes[2], rotation_vector.z);
    if constexpr (Kind != JointKind::driven_ball) {
      if constexpr (Kind == JointKind::prismatic)
        add_linear_row(axes[2], dot(offset, axes[2]) - load(joint.start_position, i));
      return;
    }
    // The swing-twist decomposition. The twist is undefined at a swing of half a turn.
    const SimdFloat twist_scale =
        broadcast(1) / hn::Max(broadcast(1) + dot(axes[2], axis_b), broadcast(1e-2F));
    add_angular_row((axes[2] + axis_b) * twist_scale, compute_double_angle(sines.z, cosine));
    const SimdVec3 swing_axis = cross(axes[2], axis_b);
    add_angular_row(swing_axis * (broadcast(1) / compute_length(swing_axis)),
                    compute_double_angle(compute_length({sines.x, sines.y, broadcast(0)}),
                                         compute_length({sines.z, cosine, broadcast(0)})));
  }

  std::array<std::array<SimdVec3, 3>, 2> scaled_axes_;
  std::array<SimdVec3, 2> arms_;
  int next_row_ = 0;
  /// The offset from a's anchor to the point at which a is pushed.
  SimdVec3 lever_offset_ = make_zero_vector();
};

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
