#include "physics/body_store.hpp"

#include "physics/rotation.hpp"

namespace orrery::detail::physics {
namespace {

/// Sets the velocity and the acceleration of a kinematic body's frame, which is at `arm` from the origin
/// about which it rotates.
void set_orbital_motion(BodyState& state, const glm::vec3& origin_velocity, const glm::vec3& arm) {
  const glm::vec3 orbital_velocity = glm::cross(state.angular_velocity, arm);
  state.velocity = origin_velocity + orbital_velocity;
  state.acceleration = glm::cross(state.angular_velocity, orbital_velocity);
}

/// Returns the position of the body frame of `state` relative to its collider's origin, for the body
/// `rotation`.
glm::dvec3 get_origin_arm(const BodyState& state, const glm::dquat& rotation) {
  return rotation * (glm::conjugate(state.collider->axes) * state.collider->center);
}

void set_state_pose(BodyState& state, const BodyPose& pose) {
  state.position = pose.position;
  if (state.symmetry == Symmetry::none) {
    state.contact_frame = pose.rotation;
  } else if (state.symmetry == Symmetry::axial) {
    constexpr glm::dvec3 axis(1, 0, 0);
    const glm::dquat swing(state.contact_frame * axis, pose.rotation * axis);
    state.contact_frame = glm::normalize(swing * state.contact_frame);
  }
}

}  // namespace

BodyStore::BodyStore(const WorldSettings& settings) : settings_(settings) {
  slots.allocate(states, records, motion_bounds, clocks);
}

std::uint32_t BodyStore::add(std::shared_ptr<const ColliderData> collider, const BodyOptions& options,
                             double mass) {
  // These records are large, and are copied on every growth.
  if (const std::size_t count = slots.live_count() + 1; count > states.capacity()) {
    states.reserve(count + count / 8 + 8);
    records.reserve(states.capacity());
  }
  const std::uint32_t body = slots.allocate(states, records, motion_bounds, clocks).index;
  const ColliderData& data = *collider;
  states[body] = {.inverse_mass = static_cast<float>(1 / mass),
                  .type = options.type,

                  .is_sensor = options.sensor,
                  .friction = options.friction,
                  .restitution = options.restitution,
                  .rolling_resistance = options.rolling_resistance};
  BodyRecord& record = records[body];
  record.filter = options.filter;
  set_collider(body, std::move(collider));
  if (options.type == BodyType::dynamic) {
    record.sqrt_inertia = static_cast<float>(std::sqrt(mass)) * data.gyration_radii;
    record.translation_mask = glm::not_(options.lock_translation);
    record.rotation_mask = glm::not_(options.lock_rotation);
    record.gravity_scale = options.gravity_scale;
    record.damping = options.damping;
    record.angular_damping = options.angular_damping;
  }
  teleport(body, physics::get_body_pose(data, {options.position, options.rotation}));
  set_velocities(body, options.velocity, options.angular_velocity);
  sensor_count += options.sensor ? 1 : 0;
  return body;
}

void BodyStore::set_collider(std::uint32_t body, std::shared_ptr<const ColliderData> collider) {
  states[body].radius = collider->radius;
  states[body].symmetry = collider->shape_symmetry;
  states[body].collider = collider.get();
  records[body].collider = std::move(collider);
}

void BodyStore::remove(std::uint32_t body) {
  sensor_count -= states[body].is_sensor ? 1 : 0;
  awake_list_has_gaps |= states[body].is_awake();
  states[body] = {};
  records[body] = {};
  slots.release(body);
}

void BodyStore::move(std::uint32_t body, const BodyPose& pose) {
  // One Newton step normalises a quaternion that has only rounding error.
  const glm::dquat rotation = pose.rotation * (1.5 - glm::dot(pose.rotation, pose.rotation) / 2);
  records[body].rotation = rotation;
  set_state_pose(states[body], {pose.position, rotation});
}

void BodyStore::teleport(std::uint32_t body, const BodyPose& pose) {
  const glm::dquat rotation = glm::normalize(pose.rotation);
  if (!states[body].is_sphere()) states[body].contact_frame = rotation;
  move(body, {pose.position, rotation});
  set_velocities(body, get_velocity(body), states[body].angular_velocity);
  records[body].previous_pose = get_body_pose(body);
  motion_bounds[body].last_step = infinity<float>;
}

void BodyStore::set_velocities(std::uint32_t body, const glm::vec3& velocity,
                               const glm::vec3& angular_velocity) {
  BodyState& state = states[body];
  BodyRecord& record = records[body];
  state.velocity = record.translation_mask * velocity;
  state.angular_velocity = record.rotation_mask * angular_velocity;
  if (state.type != BodyType::kinematic) return;
  record.origin_velocity = velocity;
  set_orbital_motion(state, record.origin_velocity, get_origin_arm(state, record.rotation));
}

void BodyStore::add_force(std::uint32_t body, const glm::vec3& force, const glm::vec3& torque) {
  BodyRecord& record = records[body];
  previous_forces_.push_back({get_handle(body), record.force, record.torque});
  record.force += force;
  record.torque += torque;
}

void BodyStore::undo_forces(std::size_t retained_count) {
  for (; previous_forces_.size() > retained_count; previous_forces_.pop_back()) {
    const auto& [body, force, torque] = previous_forces_.back();
    if (!slots.contains(body)) continue;
    records[body.index].force = force;
    records[body.index].torque = torque;
    states[body.index].acceleration =
        records[body.index].free_fall_fraction * get_external_acceleration(body.index);
  }
}

BodyPose BodyStore::predict_pose(std::uint32_t body, double time) const {
  const BodyState& state = states[body];
  const BodyRecord& record = records[body];
  const double elapsed = time - clocks[body];
  if (!state.is_awake() || elapsed == 0) return get_body_pose(body);
  const glm::dquat rotation = to_quaternion(elapsed * glm::dvec3(state.angular_velocity)) * record.rotation;
  if (state.is_dynamic())
    return {state.position + glm::dvec3(state.predict_translation(static_cast<float>(elapsed))), rotation};
  return {state.position + elapsed * glm::dvec3(record.origin_velocity) +
              (get_origin_arm(state, rotation) - get_origin_arm(state, record.rotation)),
          rotation};
}

BodyState BodyStore::predict_state(std::uint32_t body, double time) const {
  BodyState state = states[body];
  if (!state.is_awake() || time == clocks[body]) return state;
  const BodyPose pose = predict_pose(body, time);
  set_state_pose(state, pose);
  if (state.is_dynamic()) {
    state.velocity += static_cast<float>(time - clocks[body]) * state.acceleration;
  } else {
    set_orbital_motion(state, records[body].origin_velocity, get_origin_arm(state, pose.rotation));
  }
  return state;
}

void BodyStore::advance_kinematic(std::uint32_t body) {
  ORRERY_ASSERT(states[body].type == BodyType::kinematic && clocks[body] == 0);
  move(body, predict_pose(body, settings_.step));
  set_velocities(body, get_velocity(body), states[body].angular_velocity);
  clocks[body] = settings_.step;
  motion_bounds[body].last_step = motion_bounds[body].next_step;
}

void BodyStore::compact_awake_list() {
  std::uint32_t retained_count = 0;
  // An entry is live only if its body refers back to it: a removed body's index may have been reused by a
  // body with a later entry.
  for (std::uint32_t index = 0; index < awake.size(); ++index) {
    const std::uint32_t body = awake[index];
    if (states[body].awake_index != index) continue;
    states[body].awake_index = retained_count;
    awake[retained_count++] = body;
  }
  awake.resize(retained_count);
  awake_list_has_gaps = false;
}

std::size_t BodyStore::count_awake() const {
  if (!awake_list_has_gaps) return awake.size();
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < awake.size(); ++index)
    count += states[awake[index]].awake_index == index ? 1 : 0;
  return count;
}

}  // namespace orrery::detail::physics
