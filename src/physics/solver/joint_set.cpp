#include "physics/solver/joint_set.hpp"

#include "core/prefetch.hpp"
#include "physics/driven_inertia.hpp"

namespace orrery::detail::physics {
namespace {

/// Represents infinity in the solver, where products of two such values must stay finite.
constexpr double max_drive_value = 1e18;
/// The fraction of its maximum force with which a motor plans to brake. The rest is left for gravity and
/// other loads.
constexpr double braking_fraction = 0.25;

/// The acceptable separation of a joint's anchors, as a fraction of its size.
constexpr double joint_tolerance = 0.0015;

/// Copies lane 0 to the other lanes, in the members of `wide` from `byte_offset` on, which must consist of
/// Float8.
template <class Wide>
void repeat_first_lane(Wide& wide, std::size_t byte_offset) {
  const std::span<float> values = as_floats(std::span(&wide, 1));
  for (std::size_t index = byte_offset / sizeof(float); index < values.size(); index += bvh_width)
    std::ranges::fill(values.subspan(index, bvh_width), float{values[index]});
}

/// Copies the state of `lane` after the last substep, which had `impulses`, to `record`.
void store_warm_start(const Batch& batch, const WideJoint& joint, const WideJointImpulses& impulses,
                      unsigned lane, JointRecord& record) {
  record.force = batch.inverse_h * impulses.linear.get(lane);
  record.torque = batch.inverse_h * impulses.angular.get(lane);
  for (int row = 0; row < max_drive_rows; ++row)
    record.drive_forces[row] = batch.inverse_h * impulses.drives[row][lane];
  record.substep_rate = batch.substep.rate;
  for (int row = 0; row < max_slack_rows; ++row) record.slack[row] = joint.slack[row][lane];
  record.is_motor_running = joint.is_motor_running[lane] > 0 && record.options.motor.max_torque > 0;
}

/// Sets `lane` of `drive` for the joint `index`, which has `geometry` at the start of the interval.
void load_drive(const SolverContext& context, std::uint32_t index, const JointGeometry& geometry,
                unsigned lane, WideDrive& drive) {
  const JointOptions& options = context.joints.records[index].options;
  const double position = geometry.position;
  const auto to_float = [](double value) { return static_cast<float>(std::min(value, max_drive_value)); };
  const glm::dvec2 limits = (options.type == JointType::ball ? options.twist_limits : options.limits)
                                .value_or(glm::dvec2(-max_drive_value, max_drive_value));
  drive.lower[lane] = to_float(limits.x - position);
  drive.upper[lane] = to_float(limits.y - position);
  drive.swing_limit[lane] = to_float(options.swing_limit.value_or(max_drive_value));

  const Motor& motor = options.motor;
  const double speed_limit = motor.speed == 0 ? max_drive_value : std::abs(motor.speed);
  drive.motor_speed[lane] = to_float(motor.target ? speed_limit : motor.speed);
  drive.max_motor_force[lane] = to_float(motor.max_torque);
  drive.has_target[lane] = motor.target ? 1 : 0;
  drive.target[lane] = to_float(motor.target.value_or(position) - position);
  drive.braking[lane] =
      motor.target && motor.max_torque > 0
          ? to_float(braking_fraction * motor.max_torque /
                     compute_driven_inertia(context.bodies, context.joints, index, geometry))
          : 0;
  drive.stiffness[lane] = to_float(options.spring.stiffness);
  drive.damping[lane] = to_float(options.spring.damping);
  drive.rest_position[lane] = to_float(options.spring.rest_position.value_or(position) - position);
}

}  // namespace

void JointSet::prefetch_group(const SolverContext& context, std::size_t index) const {
  if (index >= groups.size()) return;
  for (const Constraint* constraint : groups[index].get_lanes()) {
    const JointRecord& record = context.joints.records[constraint->index];
    prefetch(&record.options);
    prefetch(&context.joints.mean_loads[constraint->index]);
    prefetch_range(&record.bodies, sizeof record - offsetof(JointRecord, bodies));
  }
}

void JointSet::load_lane(const SolverContext& context, const Batch& batch, std::size_t index, unsigned lane) {
  WideJoint& joint = joints_[index];
  const Constraint& constraint = *groups[index].lanes[lane];
  const JointRecord& record = context.joints.records[constraint.index];
  JointGeometry geometry(record, {context.bodies.predict_pose(record.bodies[0], batch.start_time),
                                  context.bodies.predict_pose(record.bodies[1], batch.start_time)});
  if (joint.kind == JointKind::hinge)
    geometry.frames[0] *= glm::angleAxis(geometry.position, glm::dvec3(0, 0, 1));

  joint.offset.set(lane, geometry.offset);
  for (const int side : {0, 1}) {
    const SolverFrame& frame = batch.solver_bodies.frames[joint.slots.read[side][lane]];
    joint.arms[side].set(lane, geometry.arms[side]);
    if (joint.kind != JointKind::ball) joint.frames[side].set(lane, geometry.frames[side]);
    joint.inverse_masses[side].set(lane, frame.inverse_mass);
    joint.inverse_sqrt_inertias[side].set(lane, frame.inverse_sqrt_inertia);
  }
  // A long arm makes the rows nearly dependent, and amplifies the rounding error of the rotation. More
  // substeps would only amplify that further.
  const auto arm_ratio = static_cast<float>(record.arm_length / record.min_radius);
  const float noise_scale = std::max(arm_ratio * arm_ratio * 1e-6F, 1.0F);
  joint.linear_tolerance[lane] = noise_scale * static_cast<float>(joint_tolerance * record.get_size());
  joint.angular_tolerance[lane] = noise_scale * constraint.tolerance;
  joint.min_pivot_ratio[lane] = std::clamp(1e-5F / (arm_ratio * arm_ratio + 1), 1e-11F, 1e-6F);
  joint.start_position[lane] = static_cast<float>(geometry.position);
  if (joint.kind != JointKind::ball && joint.kind != JointKind::fixed)
    load_drive(context, constraint.index, geometry, lane, joint.drive);

  // This keeps the elastic energy, which is proportional to the square of the rate times the deflection.
  joint.relieved_fraction[lane] =
      record.substep_rate > 0 ? std::max(1 - record.substep_rate / batch.substep.rate, 0.0F) : 0;
  const float decay =
      context.scheduler.get_island_of(record.bodies[constraint.is_dynamic[0] ? 0 : 1]).slack_decay;
  for (int row = 0; row < max_slack_rows; ++row) joint.slack[row][lane] = decay * record.slack[row];

  WideJointImpulses& impulses = impulses_[index];
  const float h = batch.substep.h;
  impulses.linear.set(lane, h * record.force);
  impulses.angular.set(lane, joint.kind == JointKind::ball ? glm::vec3(0) : h * record.torque);
  for (Vec3x8& change : impulses.angular_velocity_changes) change.set(lane, glm::vec3(0));
  for (int row = 0; row < max_drive_rows; ++row) impulses.drives[row][lane] = h * record.drive_forces[row];
}

void JointSet::prepare(const SolverContext& context, const Batch& batch, std::uint32_t dummy_slot) {
  has_impact_ = false;
  joints_.resize(groups.size());
  impulses_.resize(groups.size());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    prefetch_group(context, index + 2);
    WideJoint& joint = joints_[index];
    joint.position = joint.error_ratio = joint.is_motor_running = {};
    joint.total_linear = joint.total_angular = {};
    assign_slots(groups[index], dummy_slot, joint.slots);
    joint.kind = static_cast<JointKind>(groups[index].lanes[0]->get_key());
    joint.lane_count = static_cast<std::uint8_t>(groups[index].count);
    load_lane(context, batch, index, 0);
    if (joint.lane_count < bvh_width) {
      repeat_first_lane(joint, offsetof(WideJoint, offset));
      repeat_first_lane(impulses_[index], 0);
    }
    for (unsigned lane = 1; lane < joint.lane_count; ++lane) load_lane(context, batch, index, lane);
  }
}

PassResult JointSet::run_pass(Pass pass, Batch& batch) {
  return groups.empty() ? PassResult()
                        : solve_joints(pass, joints_, impulses_.data(), batch.solver_bodies, batch.substep);
}

void JointSet::measure_errors(Batch& batch) const {
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const Float8& ratios = joints_[index].error_ratio;
    for (unsigned lane = 0; lane < groups[index].count; ++lane)
      add_error(batch, *groups[index].lanes[lane], ratios[lane]);
  }
}

void JointSet::begin_impact() {
  has_impact_ = true;
  std::swap(impulses_, substep_impulses_);
  impulses_.assign(groups.size(), {});
}

void JointSet::store_results(const SolverContext& context, Batch& batch) const {
  const double inverse_step = 1 / context.settings.step;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    prefetch_group(context, index + 2);
    const WideJoint& joint = joints_[index];
    for (unsigned lane = 0; lane < joint.lane_count; ++lane) {
      const Constraint& constraint = *groups[index].lanes[lane];
      JointRecord& record = context.joints.records[constraint.index];
      if (has_diverged(batch, constraint)) {
        record.force = record.torque = glm::vec3(0);
        record.drive_forces = {};
        continue;
      }
      const float impact_weight = has_impact_ ? 1 : 0;
      const auto get_mean = [&](const Vec3x8& substep_sum, const Vec3x8& impact) {
        return glm::dvec3(substep_sum.get(lane) + impact_weight * impact.get(lane)) * inverse_step;
      };
      context.joints.mean_loads[constraint.index].force +=
          get_mean(joint.total_linear, impulses_[index].linear);
      context.joints.mean_loads[constraint.index].torque +=
          get_mean(joint.total_angular, impulses_[index].angular);
      record.position = double{joint.start_position[lane]} + joint.position[lane];
      if (joint.kind == JointKind::distance) context.joints.update_summary(constraint.index);
      for (const int side : {0, 1}) {
        if (constraint.is_dynamic[side]) batch.loads[constraint.slots[side]].is_constrained = true;
      }
      if (!batch.measures_forces()) continue;

      const WideJointImpulses& impulses = (has_impact_ ? substep_impulses_ : impulses_)[index];
      store_warm_start(batch, joint, impulses, lane, record);
    }
  }
}

}  // namespace orrery::detail::physics
