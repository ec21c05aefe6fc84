// The SIMD kernel that solves joints, eight of one kind at a time.
#pragma once

#include "physics/joint_store.hpp"
#include "physics/solver/solver_bodies.hpp"

namespace orrery::detail::physics {

/// The limits, the motor and the spring of eight joints. Positions are relative to the coordinate at the
/// start of the interval. A ball joint's `lower` and `upper` limit its twist.
struct WideDrive {
  Float8 lower;
  Float8 upper;
  Float8 swing_limit;
  /// The target speed or, if `has_target` is 1, the speed limit.
  Float8 motor_speed;
  Float8 max_motor_force;
  Float8 has_target;
  Float8 target;
  /// The deceleration with which the motor approaches its target.
  Float8 braking;
  Float8 stiffness;
  Float8 damping;
  Float8 rest_position;
};

/// Up to eight joints of one kind that share no dynamic body. Vectors are in world space, at the start of the
/// interval. A substep of a plain ball joint reads only a prefix, which ends within `slack`.
struct alignas(64) WideJoint {
  JointKind kind;
  std::uint8_t lane_count;
  WideSlots slots;
  /// See JointGeometry.
  Vec3x8 offset;
  std::array<Vec3x8, 2> arms;
  std::array<Vec3x8, 2> inverse_masses;
  std::array<Vec3x8, 2> inverse_sqrt_inertias;
  /// The acceptable error of an anchor, in metres.
  Float8 linear_tolerance;
  /// A row that orthogonalisation reduces below this fraction of its squared length is redundant, and is
  /// ignored.
  Float8 min_pivot_ratio;
  /// The largest error that the load has caused, divided by its tolerance.
  Float8 error_ratio;
  /// The sum of `WideJointImpulses::linear` over the substeps.
  Vec3x8 total_linear;
  /// See `JointRecord::slack`. `Pass::warm_start` adds `relieved_fraction` of the remaining error to it.
  std::array<Float8, max_slack_rows> slack;
  Float8 relieved_fraction;

  /// See JointGeometry. The first frame of a hinge is turned by its coordinate.
  std::array<Quat8, 2> frames;
  /// The acceptable error of an axis, in radians.
  Float8 angular_tolerance;
  /// The sum of `WideJointImpulses::angular` over the substeps.
  Vec3x8 total_angular;
  /// The coordinate at the start of the interval.
  Float8 start_position;
  /// The coordinate relative to `start_position`, in the last pass.
  Float8 position;
  /// 1 if the motor reached a nonzero speed in the last substep, and 0 otherwise.
  Float8 is_motor_running;
  WideDrive drive;
};

/// The impulses of a WideJoint in the current substep or impact. All members are linear in them.
struct WideJointImpulses {
  /// The change that the impulses make to the scaled angular velocity of each body.
  std::array<Vec3x8, 2> angular_velocity_changes;
  /// The linear impulse on b at its anchor, and the angular impulse about that.
  Vec3x8 linear;
  Vec3x8 angular;
  /// The impulse of each drive row, which the members above include.
  std::array<Float8, max_drive_rows> drives;
};

/// Runs `pass` on `joints`, whose impulses are `impulses`. `Pass::warm_start` computes the angular velocity
/// changes from the other impulses.
PassResult solve_joints(Pass pass, std::span<WideJoint> joints, WideJointImpulses* impulses,
                        SolverBodies& bodies, const Substep& substep);

}  // namespace orrery::detail::physics
