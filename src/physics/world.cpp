// The World functions that add and modify bodies. Each validates all of its arguments before it changes
// any state.
#include "physics/locked_inertia.hpp"
#include "physics/world_state.hpp"

namespace orrery {

using namespace detail;
using namespace detail::physics;

namespace {

constexpr int max_substeps = 1024;
/// In a shorter substep, float rounding would absorb the velocity that gravity adds. In seconds.
constexpr double min_substep_duration = 1e-5;

/// The valid range of the friction, rolling resistance and damping coefficients.
constexpr Interval coefficient_range = Interval::closed(0, 1e6);
constexpr Interval gravity_range = Interval::closed(-1e6, 1e6);
constexpr Interval gravity_scale_range = Interval::closed(-1e6, 1e6);
constexpr Interval mass_range = Interval::closed(1e-12, 1e15);

/// Returns `settings`. Throws Error if a field is out of range.
WorldSettings validate_settings(const WorldSettings& settings) {
  validate_components("WorldSettings::gravity", settings.gravity, gravity_range, "m/s^2");
  validate_range("WorldSettings::step", settings.step, Interval::left_open(0, 1), "s");
  validate_range("WorldSettings::substeps", settings.substeps, Interval::closed(1, max_substeps));
  if (settings.step < min_substep_duration * settings.substeps) {
    throw_error("WorldSettings::step must be at least {} s for each of the {} substeps, got {}",
                min_substep_duration, settings.substeps, settings.step);
  }
  validate_range("WorldSettings::sleep_speed", settings.sleep_speed, Interval::non_negative(), "m/s");
  validate_range("WorldSettings::threads", settings.threads, Interval::non_negative());
  return settings;
}

/// Validates the `BodyOptions` field `name`, which is a linear or angular velocity of a body of type `type`.
void validate_initial_velocity(const char* name, const glm::dvec3& velocity, const char* unit,
                               BodyType type) {
  validate_components(name, velocity, velocity_range, unit);
  if (type == BodyType::fixed && velocity != glm::dvec3(0))
    throw_invalid_vector(name, "zero for a static body (use a kinematic body instead)", velocity);
}

/// Validates every field of `options` except the mass and the density.
void validate_body_options(const BodyOptions& options) {
  validate_position("BodyOptions::position", options.position);
  validate_rotation("BodyOptions::rotation", options.rotation);
  validate_initial_velocity("BodyOptions::velocity", options.velocity, "m/s", options.type);
  validate_initial_velocity("BodyOptions::angular_velocity", options.angular_velocity, "rad/s", options.type);
  validate_range("BodyOptions::friction", options.friction, coefficient_range);
  validate_range("BodyOptions::rolling_resistance", options.rolling_resistance, coefficient_range);
  validate_range("BodyOptions::damping", options.damping, coefficient_range, "1/s");
  validate_range("BodyOptions::angular_damping", options.angular_damping, coefficient_range, "1/s");
  validate_range("BodyOptions::gravity_scale", options.gravity_scale, gravity_scale_range);
  validate_range("BodyOptions::restitution", options.restitution, Interval::unit());
}

/// Returns the body's mass, which is infinite unless it is dynamic. Throws Error if a dynamic body has no
/// valid mass.
double compute_body_mass(const ColliderData& collider, const BodyOptions& options) {
  if (options.type != BodyType::dynamic) return infinity<double>;
  if (collider.has_mesh) {
    throw_error(
        "collider must not contain a triangle mesh if the body is dynamic; use a convex hull, or a Collider "
        "from the hulls of decompose_convex");
  }
  const double volume = collider.mass.volume;
  if (volume == 0) throw_error("collider must have a positive volume if the body is dynamic, got 0 m^3");
  if (options.mass) {
    validate_range("BodyOptions::mass", *options.mass, mass_range, "kg");
    return *options.mass;
  }
  const double mass = options.density * volume;
  if (!mass_range.contains(mass)) {
    throw_error("BodyOptions::density must give a mass {} for a collider of {:.6g} m^3, got {}",
                describe_range(mass_range, "kg"), volume, options.density);
  }
  return mass;
}

/// Throws Error unless each component of `velocity`, which is derived from arguments, is in `velocity_range`.
/// `description` names those arguments.
void validate_derived_velocity(const char* description, const glm::dvec3& velocity, const char* unit) {
  validate_components(description, velocity, velocity_range, unit);
}

/// Throws Error, which starts with `description`, if adding `torque` to that of a dynamic body would change
/// its angular velocity too much in one step of `time_step`.
void validate_torque(const BodyRecord& record, const glm::dvec3& torque, double time_step,
                     const char* description) {
  validate_derived_velocity(
      description, apply_inverse_inertia(record, (torque + glm::dvec3(record.torque)) * time_step), "rad/s");
}

}  // namespace

World::World(const WorldSettings& settings) : state_(std::make_unique<State>(validate_settings(settings))) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

Body World::add(const Collider& collider, const BodyOptions& options) {
  State& state = *state_;
  validate_body_options(options);
  const std::uint32_t index =
      state.bodies.add(collider.data_, options, compute_body_mass(*collider.data_, options));
  state.pairs.add_body(index);
  grow_to_size(state.scheduler.schedules, index + 1);
  state.scheduler.schedules[index] = {};
  state.wake_and_update_bounds(index);
  return state.bodies.get_handle(index);
}

void World::remove(Body body) {
  State& state = *state_;
  const std::uint32_t index = state.get_index(body);
  while (!state.joints.get_joints(index).empty()) state.remove_joint(state.joints.get_joints(index).back());
  state.islands.wake_with_neighbors(index);
  state.pairs.remove_body(index);
  state.bodies.remove(index);
}

void World::set_pose(Body body, const Transform& pose) {
  const std::uint32_t index = state_->get_index(body);
  validate_body_pose(pose);
  state_->teleporter.teleport(index, get_body_pose(*state_->bodies.states[index].collider, pose));
}

void World::set_velocity(Body body, const glm::dvec3& velocity) {
  validate_components("velocity", velocity, velocity_range, "m/s");
  const std::uint32_t index = state_->get_movable_index(body);
  state_->set_velocities(index, velocity, state_->bodies.states[index].angular_velocity);
}

void World::set_angular_velocity(Body body, const glm::dvec3& angular_velocity) {
  validate_components("angular_velocity", angular_velocity, velocity_range, "rad/s");
  const std::uint32_t index = state_->get_movable_index(body);
  state_->set_velocities(index, state_->bodies.get_velocity(index), angular_velocity);
}

void World::set_filter(Body body, const Filter& filter) {
  const std::uint32_t index = state_->get_index(body);

  state_->islands.wake_with_neighbors(index);
  state_->pairs.set_filter(index, filter);
}

void World::set_gravity(const glm::dvec3& gravity) {
  validate_components("gravity", gravity, gravity_range, "m/s^2");
  if (std::exchange(state_->settings.gravity, gravity) == gravity) return;
  for (std::uint32_t index = 0; index < state_->bodies.states.size(); ++index) {
    if (state_->bodies.states[index].is_dynamic()) state_->wake_and_update_bounds(index);
  }
}

void World::add_force(Body body, const glm::dvec3& force, const std::optional<glm::dvec3>& point) {
  State& state = *state_;
  const std::uint32_t index = state.get_dynamic_index(body);
  const BodyState& body_state = state.bodies.states[index];
  const BodyRecord& record = state.bodies.records[index];
  const glm::dvec3 velocity_change =
      (force + glm::dvec3(record.force)) * double{body_state.inverse_mass} * state.settings.step;
  validate_derived_velocity("the velocity change per step from force", velocity_change, "m/s");
  const glm::dvec3 torque = point ? glm::cross(*point - body_state.position, force) : glm::dvec3(0);
  if (point)
    validate_torque(record, torque, state.settings.step,
                    "the angular velocity change per step from force at point");
  state.bodies.add_force(index, force, torque);
  state.wake_and_update_bounds(index);
}

void World::add_torque(Body body, const glm::dvec3& torque) {
  State& state = *state_;
  const std::uint32_t index = state.get_dynamic_index(body);
  validate_torque(state.bodies.records[index], torque, state.settings.step,
                  "the angular velocity change per step from torque");
  state.bodies.add_force(index, glm::vec3(0), torque);
  state.wake_and_update_bounds(index);
}

void World::add_impulse(Body body, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) {
  State& state = *state_;
  const std::uint32_t index = state.get_dynamic_index(body);
  const BodyState& body_state = state.bodies.states[index];
  const glm::dvec3 lever_arm = point.value_or(body_state.position) - body_state.position;
  const glm::dvec3 velocity = glm::dvec3(body_state.velocity) + impulse * double{body_state.inverse_mass};
  const glm::dvec3 angular_velocity =
      glm::dvec3(body_state.angular_velocity) +
      apply_inverse_inertia(state.bodies.records[index], glm::cross(lever_arm, impulse));
  validate_derived_velocity("the velocity after impulse", velocity, "m/s");
  validate_derived_velocity("the angular velocity after impulse at point", angular_velocity, "rad/s");
  state.set_velocities(index, velocity, angular_velocity);
}

}  // namespace orrery
