#include "physics/solver/body_transfer.hpp"

#include "core/prefetch.hpp"
#include "physics/locked_inertia.hpp"
#include "physics/rotation.hpp"

namespace orrery::detail::physics {
namespace {

/// The finite substitute for the square root of a kinematic body's inertia. As a power of two, it scales the
/// angular velocity with no rounding, and it is so large that the body adds nothing to an inverse effective
/// mass.
constexpr float kinematic_sqrt_inertia = 0x1p44F;
/// The limit on linear speed in m/s, and on angular speed in rad/s.
constexpr float max_solver_speed = 1e7F;
/// A body is swept if it moves by more than this fraction of its thickness, and deviates as much from its
/// prediction.
constexpr float max_unswept_distance = 0.5F;

glm::vec3 clamp_length(const glm::vec3& v, float max_length) {
  return length2(v) > max_length * max_length ? v * (max_length / glm::length(v)) : v;
}

/// Prefetches the body a few slots after `slot`.
void prefetch_body(const BodyStore& bodies, const Batch& batch, std::size_t slot) {
  const std::uint32_t body = batch.bodies[std::min(slot + 6, batch.bodies.size() - 1)];
  prefetch_range(&bodies.states[body], sizeof(BodyState) - 63);
  prefetch_range(&bodies.records[body], offsetof(BodyRecord, origin_velocity));
}

bool has_rotation_lock(const BodyRecord& record) { return record.rotation_mask != glm::vec3(1); }

/// Whether the principal axes of the dynamic `body` turn with it in the solver.
bool has_turning_axes(const BodyStore& bodies, std::uint32_t body) {
  return bodies.states[body].collider->inertia_symmetry != Symmetry::spherical &&
         !has_rotation_lock(bodies.records[body]);
}

/// Whether `body` has a lane in a WideRotation.
bool needs_wide_rotation(const SolverContext& context, std::uint32_t body) {
  return !context.joints.get_joints(body).empty() ||
         (context.bodies.states[body].is_dynamic() && has_turning_axes(context.bodies, body));
}

/// Returns the change that gravity, the force and the torque make to the velocities of the body in `slot`
/// over `duration`.
Motion compute_velocity_delta(const SolverContext& context, const Batch& batch, std::size_t slot,
                              float duration) {
  const std::uint32_t body = batch.bodies[slot];
  const glm::vec3& torque = context.bodies.records[body].torque;
  Motion velocity_delta{{duration * context.bodies.get_external_acceleration(body), 0}};
  if (torque != glm::vec3(0))
    velocity_delta.angular = {duration * batch.solver_bodies.frames[slot].to_scaled(torque), 0};
  return velocity_delta;
}

/// Whether `body` needs the half-substep offset between positions and velocities that makes the leapfrog
/// method second order. A body that rests on a contact does not accelerate, and would only be jolted by it.
bool is_staggered(const SolverContext& context, std::uint32_t body) {
  return !context.bodies.states[body].is_constrained || !context.joints.get_joints(body).empty();
}

void load_dynamic_body(const SolverContext& context, Batch& batch, std::size_t slot) {
  const std::uint32_t body = batch.bodies[slot];
  const BodyState& state = context.bodies.states[body];
  const BodyRecord& record = context.bodies.records[body];
  glm::quat axes =
      has_turning_axes(context.bodies, body) ? glm::quat(record.rotation) : glm::quat(1, 0, 0, 0);
  glm::vec3 sqrt_inertia = record.sqrt_inertia;
  if (has_rotation_lock(record)) {
    const PrincipalInertia inertia =
        compute_locked_inertia(record.rotation, sqrt_inertia, record.rotation_mask);
    axes = inertia.axes;
    sqrt_inertia = inertia.sqrt_moments;
  }
  SolverFrame& frame = batch.solver_bodies.frames[slot];
  frame = {.axes = {axes.x, axes.y, axes.z, axes.w},
           .inverse_sqrt_inertia = {record.rotation_mask / sqrt_inertia, 0},
           .inverse_mass = {state.inverse_mass * record.translation_mask, 0}};
  const float h = batch.substep.h;
  const Motion velocity_delta = compute_velocity_delta(
      context, batch, slot, is_staggered(context, body) ? record.velocity_lag - h / 2 : 0);
  const glm::vec4 angular_velocity(sqrt_inertia * (glm::conjugate(axes) * state.angular_velocity), 0);
  batch.solver_bodies.motions[slot] = {
      {glm::vec4(state.velocity, 0) + velocity_delta.linear, angular_velocity + velocity_delta.angular}, {}};
  batch.solver_bodies.warm_starts[slot] = {
      compute_velocity_delta(context, batch, slot, batch.is_delegated(slot) ? 0 : h), {}};
  batch.loads[slot] = {};
}

void load_kinematic_body(const SolverContext& context, Batch& batch, std::size_t slot) {
  const BodyState& state = batch.kinematic_states[slot - batch.dynamic_count];
  // The body frame moves on an arc about the collider's origin. Follow the parabola that ends at the same
  // position.
  glm::vec3 velocity = state.velocity;
  glm::vec3 acceleration(0);
  if (state.acceleration != glm::vec3(0) && batch.duration() > 1e-3 * context.settings.step) {
    const glm::dvec3 chord =
        context.bodies.predict_pose(batch.bodies[slot], batch.end_time).position - state.position;
    acceleration = state.acceleration;
    velocity = chord / batch.duration() - (batch.duration() + batch.substep.h) / 2 * glm::dvec3(acceleration);
  }
  batch.solver_bodies.frames[slot] = {.inverse_sqrt_inertia = glm::vec4(1 / kinematic_sqrt_inertia)};
  batch.solver_bodies.motions[slot] = {{{velocity, 0}, {kinematic_sqrt_inertia * state.angular_velocity, 0}},
                                       {}};
  batch.solver_bodies.warm_starts[slot] = {{{batch.substep.h * acceleration, 0}}, {}};
}

/// Sets the turning mask and the precession rates in `lane` of `rotation`, for a body whose axes turn with
/// it.
void load_precession(const glm::vec3& sqrt_inertia, Symmetry symmetry, unsigned lane,
                     WideRotation& rotation) {
  const glm::dvec3 root = sqrt_inertia;
  const glm::dvec3 moments = root * root / (root.x * root.y * root.z);
  const bool is_axial = symmetry == Symmetry::axial;
  rotation.has_swing = true;
  rotation.has_spin |= is_axial;
  rotation.turning_mask.set(lane, {is_axial ? 0 : 1, 1, 1});
  // Axes that do not spin with the body see that spin added to the precession.
  rotation.precession_x[lane] = static_cast<float>(is_axial ? moments.x : moments.x - moments.y);
  rotation.precession_z[lane] = static_cast<float>(moments.z - moments.y);
}

void store_body(const SolverContext& context, const Batch& batch, std::size_t slot,
                std::vector<FastMotion>& fast_motions) {
  BodyStore& bodies = context.bodies;
  const std::uint32_t body = batch.bodies[slot];
  BodyState& state = bodies.states[body];
  BodyRecord& record = bodies.records[body];
  const SolverFrame& frame = batch.solver_bodies.frames[slot];
  const auto& [solved_velocity, displacement] = batch.solver_bodies.motions[slot];
  const auto duration = static_cast<float>(batch.duration());
  const glm::vec3 predicted_translation = state.predict_translation(duration);

  const bool is_constrained = batch.loads[slot].is_constrained;
  const float lag = is_staggered(context, body) ? batch.substep.h / 2 : 0;
  if (batch.measures_forces()) {
    const glm::vec3 acceleration = bodies.get_external_acceleration(body);
    const float speed_change = glm::dot(glm::vec3(solved_velocity.linear) - state.velocity, acceleration);
    state.is_constrained = is_constrained;
    record.free_fall_fraction =
        is_constrained ? std::clamp(speed_change / (length2(acceleration) * duration + 1e-30F), 0.0F, 1.0F)
                       : 1;
  }
  // Bring the velocities forward to the end of the interval, as far as the body is in free fall.
  const float free_fall_lag = is_constrained ? record.free_fall_fraction * lag : lag;
  record.velocity_lag = context.joints.get_joints(body).empty() ? 0 : lag - free_fall_lag;
  const Motion velocity_delta = compute_velocity_delta(context, batch, slot, free_fall_lag);
  glm::vec3 velocity = clamp_length(solved_velocity.linear + velocity_delta.linear, max_solver_speed);
  glm::vec3 angular_velocity =
      clamp_length(frame.from_scaled(solved_velocity.angular + velocity_delta.angular), max_solver_speed);
  if (record.damping > 0) velocity *= std::exp(-record.damping * duration);
  if (record.angular_damping > 0) angular_velocity *= std::exp(-record.angular_damping * duration);
  bodies.set_velocities(body, velocity, angular_velocity);
  bodies.clocks[body] = batch.end_time;
  if (batch.is_instantaneous()) return;

  const glm::vec3 translation = clamp_length(displacement.linear, 2 * max_solver_speed * duration);
  record.mean_velocity = translation / duration;
  const glm::vec4& delta = frame.rotation_delta;
  const glm::dquat rotation =
      needs_wide_rotation(context, body)
          ? glm::dquat(delta.w, delta.x, delta.y, delta.z)
          : to_quaternion(record.rotation_mask * frame.from_scaled(displacement.angular));
  const BodyPose start_pose = bodies.get_body_pose(body);
  const glm::dquat start_contact_frame = state.contact_frame;
  bodies.move(body, {start_pose.position + glm::dvec3(translation), rotation * start_pose.rotation});

  if (has_rotation_lock(record) && state.collider->inertia_symmetry != Symmetry::spherical) {
    // The solver's inertia was that of the start pose. Keep the angular momentum about the free axes.
    const auto [axes, sqrt_moments] =
        compute_locked_inertia(start_pose.rotation, record.sqrt_inertia, record.rotation_mask);
    const glm::dvec3 momentum =
        axes * (sqrt_moments * sqrt_moments * (glm::conjugate(axes) * glm::dvec3(state.angular_velocity)));
    bodies.set_velocities(body, state.velocity,
                          clamp_length(apply_inverse_inertia(record, momentum), max_solver_speed));
  }

  float distance = glm::length(translation);

  if (!state.is_sphere()) {
    const glm::vec3 chord = to_small_rotation_vector(
        state.symmetry == Symmetry::none ? rotation
                                         : state.contact_frame * glm::conjugate(start_contact_frame));
    distance += glm::length(chord) * state.radius;
  }
  bodies.motion_bounds[body].last_step += distance;
  const float min_distance = max_unswept_distance * state.collider->thickness;
  if (distance <= min_distance) return;
  const bool is_predicted =
      state.is_sensor || (glm::distance(translation, predicted_translation) <= min_distance &&
                          !context.scheduler.schedules[body].needs_sweep);
  if (!is_predicted || bodies.sensor_count > 0)
    fast_motions.push_back({body, is_predicted, start_pose, duration});
}

}  // namespace

void load_bodies(const SolverContext& context, Batch& batch, std::size_t first, std::size_t last,
                 std::uint32_t dummy_slot, std::vector<WideRotation>& rotations) {
  rotations.clear();
  unsigned lane = 0;
  for (std::size_t slot = first; slot < last; ++slot) {
    prefetch_body(context.bodies, batch, slot);
    const bool is_dynamic = slot < batch.dynamic_count;
    (is_dynamic ? load_dynamic_body : load_kinematic_body)(context, batch, slot);
    const std::uint32_t body = batch.bodies[slot];
    if (!needs_wide_rotation(context, body) || batch.is_delegated(slot)) continue;
    if (lane == 0) rotations.emplace_back().slots.fill(dummy_slot);
    rotations.back().slots[lane] = static_cast<std::uint32_t>(slot);
    if (is_dynamic && has_turning_axes(context.bodies, body)) {
      load_precession(context.bodies.records[body].sqrt_inertia,
                      context.bodies.states[body].collider->inertia_symmetry, lane, rotations.back());
    } else {
      rotations.back().has_spin = true;
    }
    lane = (lane + 1) % bvh_width;
  }
}

void stop_diverged_bodies(Batch& batch, std::size_t first, std::size_t last) {
  for (std::size_t slot = first; slot < last; ++slot) {
    auto& [velocity, displacement] = batch.solver_bodies.motions[slot];
    SolverFrame& frame = batch.solver_bodies.frames[slot];
    const auto sum_squares = [](const auto&... vectors) { return (length2(glm::vec3(vectors)) + ...); };
    if (std::isfinite(sum_squares(velocity.linear, displacement.linear,
                                  frame.inverse_sqrt_inertia * (velocity.angular + displacement.angular),
                                  frame.rotation_delta)))
      continue;
    velocity = displacement = {};
    frame = {};
    batch.loads[slot].has_diverged = true;
  }
}

void store_bodies(const SolverContext& context, const Batch& batch, std::size_t first, std::size_t last,
                  std::vector<FastMotion>& fast_motions) {
  for (std::size_t slot = first; slot < last; ++slot) {
    prefetch_body(context.bodies, batch, slot);
    if (!batch.is_delegated(slot)) store_body(context, batch, slot, fast_motions);
  }
}

}  // namespace orrery::detail::physics
