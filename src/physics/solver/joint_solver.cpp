// Each pass rebuilds a joint's rows, takes back its previous impulse, and solves its equality rows as one
// block. The block is factorised by modified Gram-Schmidt orthogonalisation, which in floats tolerates
// anchors a thousand times farther from a body than the normal equations would. Drive rows are made
// orthogonal to the equality rows, and are then solved one at a time.
//
// An impulse acts along the rows at the start of a substep, and nothing projects the velocities afterwards.
// That is the SHAKE method of Ryckaert, Ciccotti and Berendsen, 1977, which conserves a swing's energy.
#include "physics/solver/joint_solver.hpp"

#include "core/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/joint_solver.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/joint_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {
namespace {

constexpr float joint_damping_ratio = 2;
/// The maximum speed at which an error that no load explains is corrected: 2 m/s or rad/s, or this many
/// tolerances per second if that is faster.
constexpr float max_correction_speed = 2;
constexpr float max_correction_rate = 400;
/// The acceptable violation of an angular limit, and error of an angular motor's target, in radians.
constexpr float angular_drive_tolerance = 3e-3F;
constexpr float unbounded = 1e18F;
/// A region with up to this many SIMD constraints is usually a whole batch, and stays in the cache.
constexpr std::size_t max_cached_joint_groups = 40;

/// Solves one pass of the joints in the lanes from `i`.
template <JointKind Kind>
class JointBlock {
  using Jacobian = JointJacobian<Kind>;
  /// Without the stores that this guards, the compiler removes all arithmetic on the angular impulses.
  static constexpr bool has_torque = Kind != JointKind::ball && Kind != JointKind::distance;

 public:
  HWY_INLINE JointBlock(WideJoint& joint, WideJointImpulses& impulses, SolverBodies& bodies,
                        unsigned first_lane)
      : joint_(joint),
        impulses_(impulses),
        bodies_(bodies),
        i_(first_lane),
        jacobian_(joint, bodies, first_lane) {}

  HWY_INLINE void warm_start() {
    for (int row = 0; row < (Kind == JointKind::driven_ball ? 3 : Jacobian::count); ++row) {
      const SimdFloat slack = load(joint_.slack[row], i_);
      SimdFloat error = jacobian_.positions[row] - slack;
      if (row == Jacobian::equality_count)
        error -= hn::Min(hn::Max(error, load(joint_.drive.lower, i_)), load(joint_.drive.upper, i_));
      store(hn::MulAdd(error, load(joint_.relieved_fraction, i_), slack), joint_.slack[row], i_);
    }
    const JointRow impulse = jacobian_.make_row(load(impulses_.linear, i_), load(impulses_.angular, i_));
    read(bodies_.warm_starts.data(), &WarmStart::velocity_delta, joint_.slots.write);
    apply(impulse, 1);
    write(bodies_.warm_starts.data(), &WarmStart::velocity_delta, impulse);
  }

  /// Solves a substep or, if `substep.h` is 0, an impact, which has no softness, motor or spring.
  HWY_INLINE void solve(const Substep& substep, PassResult& result) {
    substep_ = substep;
    soft_ = substep.h > 0 ? substep.get_softness(joint_damping_ratio) : Softness();
    inverse_mass_sum_ = load(joint_.inverse_masses[0], i_) + load(joint_.inverse_masses[1], i_);
    const JointRow previous{
        load(impulses_.linear, i_),
        load(impulses_.angular, i_),
        {load(impulses_.angular_velocity_changes[0], i_), load(impulses_.angular_velocity_changes[1], i_)}};
    read(bodies_.motions.data(), &SolverBody::velocity, joint_.slots.read);
    apply(previous, -1);
    JointRow impulse{make_zero_vector(), make_zero_vector(), {make_zero_vector(), make_zero_vector()}};
    solve_equality_rows(previous, impulse);
    if constexpr (Jacobian::count > Jacobian::equality_count) solve_drive_rows(impulse);
    apply(impulse, 1);
    write(bodies_.motions.data(), &SolverBody::velocity, impulse);

    if (substep.h > 0) {
      store(hn::Max(error_ratio_, load(joint_.error_ratio, i_)), joint_.error_ratio, i_);
      store(load(joint_.total_linear, i_) + impulse.linear, joint_.total_linear, i_);
      if constexpr (has_torque)
        store(load(joint_.total_angular, i_) + impulse.angular, joint_.total_angular, i_);
      return;
    }
    impulse.add(previous, broadcast(-1));
    const SimdFloat energy = multiply(impulse, impulse);
    result.merge({reduce_max(energy * max(inverse_mass_sum_.x, inverse_mass_sum_.y, inverse_mass_sum_.z)),
                  reduce_sum(energy)});
  }

 private:
  template <class Body>
  HWY_INLINE void read(const Body* bodies, const Motion Body::* member, const std::array<LeafIds, 2>& slots) {
    for (const int side : {0, 1}) velocities_[side] = gather(bodies, member, &slots[side][i_]);
  }

  /// Stores the velocities and `impulse`.
  template <class Body>
  HWY_INLINE void write(Body* bodies, Motion Body::* member, const JointRow& impulse) {
    store(impulse.linear, impulses_.linear, i_);
    if constexpr (has_torque) store(impulse.angular, impulses_.angular, i_);
    for (const int side : {0, 1}) {
      store(impulse.angular_velocity_changes[side], impulses_.angular_velocity_changes[side], i_);
      scatter(velocities_[side], bodies, member, &joint_.slots.write[side][i_]);
    }
  }

  HWY_INLINE void apply(const JointRow& impulse, float sign) {
    for (const int side : {0, 1}) {
      auto& [linear, angular] = velocities_[side];
      linear = add_scaled(linear, impulse.linear * load(joint_.inverse_masses[side], i_),
                          broadcast(side == 0 ? -sign : sign));
      angular = add_scaled(angular, impulse.angular_velocity_changes[side], broadcast(sign));
    }
  }

  /// Returns the speed of `row` that `impulse` causes. This is the inner product in which rows are
  /// orthogonalised.
  [[nodiscard]] HWY_INLINE SimdFloat multiply(const JointRow& row, const JointRow& impulse) const {
    return dot(row.linear * inverse_mass_sum_, impulse.linear) +
           dot(row.angular_velocity_changes[0], impulse.angular_velocity_changes[0]) +
           dot(row.angular_velocity_changes[1], impulse.angular_velocity_changes[1]);
  }

  /// The acceptable error of a row, and the speed change that its impulse caused in the last substep.
  struct RowLoad {
    SimdFloat tolerance;
    SimdFloat speed;
  };

  /// Returns the largest speed at which an error of `row` is corrected. It grows with the load, so that it
  /// does not bound the force: the softness takes 0.26 of the load's speed, and the curvature of a swing
  /// takes 0.5.
  [[nodiscard]] static HWY_INLINE SimdFloat get_max_bias(const RowLoad& row) {
    return hn::MulAdd(
        hn::Abs(row.speed), broadcast(0.85F),
        hn::Max(row.tolerance * broadcast(max_correction_rate), broadcast(max_correction_speed)));
  }

  /// Records `error` as far as the load explains it. The curvature of a swing triples the static deflection.
  HWY_INLINE void track_error(SimdFloat error, const RowLoad& row) {
    if (substep_.h == 0) return;
    const SimdFloat max_deflection = hn::Abs(row.speed) * broadcast(3 * substep_.get_compliance());
    error_ratio_ = hn::Max(error_ratio_, hn::Min(hn::Abs(error), max_deflection) / row.tolerance);
  }

  /// Adds the impulses of the equality rows to `impulse`, makes every later row orthogonal to each, and sets
  /// the speeds and the masses of the drive rows.
  HWY_INLINE void solve_equality_rows(const JointRow& previous, JointRow& impulse) {
    auto& rows = jacobian_.rows;
    const SimdVec3 relative_velocity = velocities_[1].linear - velocities_[0].linear;
    std::array<SimdFloat, Jacobian::count> min_pivots;
    std::array<SimdFloat, Jacobian::count> biases;
    // One factor limits all the biases. The errors at a distant anchor depend on each other, and must stay
    // consistent.
    SimdFloat bias_ratio = broadcast(1);
    for (int row = 0; row < Jacobian::count; ++row) {
      speeds_[row] = dot(rows[row].linear, relative_velocity) +
                     dot(rows[row].angular_velocity_changes[0], velocities_[0].angular) +
                     dot(rows[row].angular_velocity_changes[1], velocities_[1].angular);
      min_pivots[row] =
          hn::MulAdd(multiply(rows[row], rows[row]), load(joint_.min_pivot_ratio, i_), broadcast(1e-25F));
      if (row >= Jacobian::equality_count) continue;
      const SimdFloat error = jacobian_.positions[row] - load(joint_.slack[row], i_);
      biases[row] = error * broadcast(soft_.bias_rate);
      const RowLoad row_load{
          load(row < Jacobian::linear_count ? joint_.linear_tolerance : joint_.angular_tolerance, i_),
          multiply(rows[row], previous)};
      track_error(error, row_load);
      bias_ratio = hn::Max(bias_ratio, hn::Abs(biases[row]) / get_max_bias(row_load));
    }
    const SimdFloat bias_scale = broadcast(1) / bias_ratio;
    for (int row = 0; row < Jacobian::equality_count; ++row)
      speeds_[row] = hn::MulAdd(biases[row], bias_scale, speeds_[row]);
    for (int row = 0; row < Jacobian::count; ++row) {
      masses_[row] = invert_above(multiply(rows[row], rows[row]), min_pivots[row]);
      if (row >= Jacobian::equality_count) continue;
      impulse.add(rows[row], masses_[row] * speeds_[row] * broadcast(-soft_.mass_scale));
      for (int later = row + 1; later < Jacobian::count; ++later) {
        const SimdFloat coupling = hn::Neg(multiply(rows[later], rows[row]) * masses_[row]);
        rows[later].add(rows[row], coupling);
        // A drive row needs its actual speed, after the soft impulse.
        const float scale = later < Jacobian::equality_count ? 1 : soft_.mass_scale;
        speeds_[later] = hn::MulAdd(coupling * broadcast(scale), speeds_[row], speeds_[later]);
      }
    }
  }

  /// Returns the impulse of the spring and the motor on a row with `mass`, whose speed without it is `speed`.
  HWY_INLINE SimdFloat compute_motor_impulse(SimdFloat position, SimdFloat mass, SimdFloat speed,
                                             SimdFloat& target_speed) {
    const WideDrive& drive = joint_.drive;
    const SimdFloat h = broadcast(substep_.h);
    // An explicit spring keeps its energy. One that is too stiff for that becomes implicit, as the damper is.
    const SimdFloat stiffness = h * load(drive.stiffness, i_);
    const SimdFloat implicit_stiffness =
        hn::Min(hn::Max(hn::MulSub(stiffness, h + h, mass * broadcast(0.5F)), broadcast(0)), stiffness * h);
    const SimdFloat damped_mass = hn::MulAdd(h, load(drive.damping, i_), mass + implicit_stiffness);
    const SimdFloat inverse_damped_mass = invert_above(damped_mass, broadcast(0));
    const SimdFloat spring_impulse = hn::Neg(hn::MulAdd(stiffness, position - load(drive.rest_position, i_),
                                                        (damped_mass - mass) * speed)) *
                                     (mass * inverse_damped_mass);
    const SimdFloat free_speed = hn::MulAdd(spring_impulse, invert_above(mass, broadcast(0)), speed);

    // A motor with a target is a soft equality row, whose speed is limited to what it can brake from. That
    // limit lowers its gain, and its softness must fall in proportion to keep it stable.
    const SimdMask has_target = hn::Gt(load(drive.has_target, i_), broadcast(0));
    const SimdFloat error = position - load(drive.target, i_);
    const SimdFloat motor_speed = load(drive.motor_speed, i_);
    const SimdFloat max_speed =
        hn::Min(motor_speed, hn::Sqrt(load(drive.braking, i_) * hn::Abs(error + error)));
    const SimdFloat servo_speed = error * broadcast(-soft_.bias_rate);
    const SimdFloat gain = hn::IfThenElse(hn::Gt(hn::Abs(servo_speed), max_speed),
                                          max_speed / hn::Abs(servo_speed), broadcast(1));
    target_speed = hn::IfThenElse(has_target, gain * servo_speed, motor_speed);
    const SimdFloat softness = hn::IfThenElseZero(has_target, gain * broadcast(1 / soft_.mass_scale - 1));
    const SimdFloat max_impulse = load(drive.max_motor_force, i_) * h;
    const SimdFloat motor_impulse =
        clamp_magnitude(damped_mass * (target_speed - free_speed) / (broadcast(1) + softness), max_impulse);
    return hn::MulAdd(motor_impulse, mass * inverse_damped_mass, spring_impulse);
  }

  /// Returns the smallest impulse with which a row stays above a lower limit that is `distance` below it. It
  /// is negative if the row has speed to spare. `speed` is the row's speed without any impulse.
  HWY_INLINE SimdFloat compute_min_impulse(SimdFloat distance, SimdFloat mass, SimdFloat speed,
                                           const RowLoad& row) {
    if (substep_.h == 0)
      return hn::IfThenElse(hn::Le(distance, row.tolerance), hn::Neg(mass * speed), broadcast(-unbounded));
    // A row that has just arrived is stopped rigidly. A soft stop would let it penetrate, and then throw it
    // back.
    const SimdMask is_inside = hn::Gt(distance, hn::Min(speed, broadcast(0)) * broadcast(0.25F * substep_.h));
    return hn::Neg(mass) *
           hn::IfThenElse(
               is_inside, hn::MulAdd(hn::Max(distance, broadcast(0)), broadcast(1 / substep_.h), speed),
               (speed + hn::Max(distance * broadcast(soft_.bias_rate), hn::Neg(get_max_bias(row)))) *
                   broadcast(soft_.mass_scale));
  }

  /// Returns the impulse of the drive row `index`, whose speed without that impulse is `speed`.
  HWY_INLINE SimdFloat compute_drive_impulse(int index, SimdFloat speed) {
    const int row = Jacobian::equality_count + index;
    const SimdFloat position = jacobian_.positions[row];
    const SimdFloat mass = masses_[row];
    const SimdFloat inverse_mass = invert_above(mass, broadcast(0));
    const bool is_ball = Kind == JointKind::driven_ball;
    const SimdFloat tolerance = is_ball || Kind == JointKind::hinge ? broadcast(angular_drive_tolerance)
                                                                    : load(joint_.linear_tolerance, i_);

    const RowLoad row_load{tolerance, load(impulses_.drives[index], i_) * inverse_mass};

    SimdFloat impulse = broadcast(0);
    SimdFloat target_speed = broadcast(0);
    if (substep_.h > 0 && index < 3) impulse = compute_motor_impulse(position, mass, speed, target_speed);
    // A load deflects a motor as it does an equality row. Its net impulse is less if it pushes against a
    // limit.
    track_error(hn::Min(hn::Abs(impulse * inverse_mass), hn::Abs(row_load.speed)) *
                    broadcast(substep_.h > 0 ? substep_.get_compliance() : 0),
                row_load);
    if (is_ball && index < 3) return impulse;

    const SimdFloat slack = is_ball ? broadcast(0) : load(joint_.slack[row], i_);
    const bool is_swing = index == 4;
    const SimdFloat lower = is_swing ? broadcast(-unbounded) : load(joint_.drive.lower, i_);
    const SimdFloat upper = load(is_swing ? joint_.drive.swing_limit : joint_.drive.upper, i_);
    track_error(max(lower - position, position - upper, broadcast(0)), row_load);
    // The limits bound the net impulse, so a motor that pushes against one does not deflect it.
    impulse = hn::Max(impulse, compute_min_impulse(position - lower - slack, mass, speed, row_load));
    impulse = hn::Min(impulse,
                      hn::Neg(compute_min_impulse(upper - position + slack, mass, hn::Neg(speed), row_load)));
    if (!is_ball && substep_.h > 0) {
      constexpr float min_running_speed = 1e-5F;
      const SimdFloat speed_error = hn::Abs(hn::MulAdd(impulse, inverse_mass, speed) - target_speed);
      const SimdMask is_running =
          hn::Lt(speed_error + broadcast(min_running_speed), hn::Abs(target_speed) * broadcast(0.5F));
      store(hn::IfThenElseZero(is_running, broadcast(1)), joint_.is_motor_running, i_);
      store(position, joint_.position, i_);
    }
    return impulse;
  }

  /// Runs one Gauss-Seidel iteration over the drive rows from their previous impulses, and adds the result to
  /// `impulse`.
  HWY_INLINE void solve_drive_rows(JointRow& impulse) {
    const JointRow* rows = &jacobian_.rows[Jacobian::equality_count];
    const int count = Jacobian::count - Jacobian::equality_count;
    // The sum of the impulses of all rows but the current one.
    JointRow others{make_zero_vector(), make_zero_vector(), {make_zero_vector(), make_zero_vector()}};
    for (int index = 1; index < count; ++index) others.add(rows[index], load(impulses_.drives[index], i_));
    for (int index = 0; index < count; ++index) {
      if (index > 0) others.add(rows[index], hn::Neg(load(impulses_.drives[index], i_)));
      const SimdFloat drive_impulse = compute_drive_impulse(
          index, speeds_[Jacobian::equality_count + index] + multiply(rows[index], others));
      store(drive_impulse, impulses_.drives[index], i_);
      others.add(rows[index], drive_impulse);
    }
    impulse.add(others, broadcast(1));
  }

  WideJoint& joint_;
  WideJointImpulses& impulses_;
  SolverBodies& bodies_;
  unsigned i_;
  Substep substep_;
  Softness soft_;
  Jacobian jacobian_;
  SimdVec3 inverse_mass_sum_;
  std::array<SimdMotion, 2> velocities_;
  std::array<SimdFloat, Jacobian::count> speeds_;
  std::array<SimdFloat, Jacobian::count> masses_;
  SimdFloat error_ratio_ = broadcast(0);
};

template <JointKind Kind>
void solve_joint(Pass pass, WideJoint& joint, WideJointImpulses& impulses, SolverBodies& bodies,
                 const Substep& substep, PassResult& result) {
  for (unsigned i = 0; i < joint.lane_count; i += simd_width) {
    JointBlock<Kind> block(joint, impulses, bodies, i);
    if (pass == Pass::warm_start) {
      block.warm_start();
    } else {
      block.solve(pass == Pass::solve ? substep : Substep(), result);
    }
  }
}

}  // namespace

PassResult run_joint_pass(Pass pass, std::span<WideJoint> joints, WideJointImpulses* impulses,
                          SolverBodies& bodies, const Substep& substep) {
  using enum JointKind;
  constexpr std::array solvers{solve_joint<ball>,     solve_joint<driven_ball>, solve_joint<hinge>,
                               solve_joint<distance>, solve_joint<fixed>,       solve_joint<prismatic>};
  PassResult result;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (joints.size() > max_cached_joint_groups && index + 2 < joints.size()) {
      prefetch_range(&joints[index + 2], offsetof(WideJoint, slack) + 3 * sizeof(Float8));
      prefetch_range(&impulses[index + 2], offsetof(WideJointImpulses, angular));
    }
    solvers[std::to_underlying(joints[index].kind)](pass, joints[index], impulses[index], bodies, substep,
                                                    result);
  }
  return result;
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(run_joint_pass);

PassResult solve_joints(Pass pass, std::span<WideJoint> joints, WideJointImpulses* impulses,
                        SolverBodies& bodies, const Substep& substep) {
  if (pass != Pass::warm_start && pass != Pass::solve && pass != Pass::impact) return {};
  return HWY_DYNAMIC_DISPATCH(run_joint_pass)(pass, joints, impulses, bodies, substep);
}

}  // namespace orrery::detail::physics
#endif
