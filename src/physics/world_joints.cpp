// The World functions that add, modify and remove joints.
#include "physics/world_state.hpp"

#include <numbers>

namespace orrery {

using namespace detail;
using namespace detail::physics;

namespace {

using std::numbers::pi;

/// The maximum distance from a dynamic body's centre to its anchor, in bounding radii. With a longer lever
/// arm, a tiny rotation displaces the anchor so far that the solver diverges.
constexpr double max_anchor_radii = 1e5;
constexpr Interval spring_range = Interval::closed(0, 1e18);
constexpr Interval break_range = Interval::left_open(0, Interval::unbounded);

bool has_coordinate(JointType type) { return type != JointType::ball && type != JointType::fixed; }
const char* get_coordinate_unit(JointType type) { return type == JointType::hinge ? "rad" : "m"; }

/// Validates the field `name`, an optional value of the coordinate of a joint of `type`.
void validate_coordinate(const char* name, const std::optional<double>& value, JointType type) {
  if (!value) return;
  if (!has_coordinate(type)) throw_invalid_argument(name, "unset for a ball or a fixed joint", *value);
  validate_range(name, *value, coordinate_range, get_coordinate_unit(type));
}

void validate_motor(const Motor& motor, JointType type) {
  const bool is_linear = type == JointType::prismatic || type == JointType::distance;
  validate_range("Motor::speed", motor.speed, velocity_range, is_linear ? "m/s" : "rad/s");
  validate_range("Motor::max_torque", motor.max_torque, Interval::closed(0, Interval::unbounded),
                 is_linear ? "N" : "N m");
  validate_coordinate("Motor::target", motor.target, type);
  if (motor.max_torque == 0) return;
  if (type == JointType::fixed)
    throw_invalid_argument("Motor::max_torque", "0 for a fixed joint", motor.max_torque);
  if (type == JointType::ball && motor.speed != 0)
    throw_invalid_argument("Motor::speed", "0 for a ball joint", motor.speed);
}

void validate_spring(const Spring& spring, JointType type) {
  for (const auto& [name, value] :
       {std::pair("Spring::stiffness", spring.stiffness), {"Spring::damping", spring.damping}}) {
    validate_range(name, value, spring_range);
    if (type == JointType::fixed && value > 0) throw_invalid_argument(name, "0 for a fixed joint", value);
  }
  validate_coordinate("Spring::rest_position", spring.rest_position, type);
}

void validate_limits(const char* name, const glm::dvec2& limits, const Interval& range, const char* unit) {
  if (!(limits.x <= limits.y)) throw_invalid_vector(name, "(lower, upper) with lower <= upper", limits);
  validate_components(name, limits, range, unit);
}

void validate_joint_options(const JointOptions& options) {
  const JointType type = options.type;
  validate_range("JointOptions::type", std::to_underlying(type),
                 Interval::closed(0, std::to_underlying(JointType::prismatic)));
  validate_position("JointOptions::anchor", options.anchor);
  validate_position("JointOptions::other_anchor", options.other_anchor);
  validate_components("JointOptions::axis", options.axis, coordinate_range);
  if (max_abs(options.axis) < 1e-30) throw_invalid_vector("JointOptions::axis", "nonzero", options.axis);
  validate_motor(options.motor, type);
  validate_spring(options.spring, type);
  validate_range("JointOptions::break_force", options.break_force, break_range, "N");
  validate_range("JointOptions::break_torque", options.break_torque, break_range, "N m");
  if (options.limits) {
    constexpr const char* name = "JointOptions::limits";
    if (!has_coordinate(type))
      throw_invalid_vector(name, "unset for a ball or a fixed joint", *options.limits);
    validate_limits(
        name, *options.limits,
        type == JointType::distance ? Interval::closed(0, coordinate_range.max) : coordinate_range,
        get_coordinate_unit(type));
  }
  constexpr const char* ball_only = "unset unless the joint is a ball joint";
  if (options.swing_limit) {
    constexpr const char* name = "JointOptions::swing_limit";
    if (type != JointType::ball) throw_invalid_argument(name, ball_only, *options.swing_limit);
    validate_range(name, *options.swing_limit, Interval::closed(0, pi), "rad");
  }
  if (options.twist_limits) {
    constexpr const char* name = "JointOptions::twist_limits";
    if (type != JointType::ball) throw_invalid_vector(name, ball_only, *options.twist_limits);
    validate_limits(name, *options.twist_limits, Interval::closed(-pi, pi), "rad");
  }
}

/// Sets the spring of `joint` to `spring`, with its default rest position filled in.
void assign_spring(JointRecord& joint, Spring spring) {
  spring.rest_position = spring.rest_position.value_or(joint.initial_position);
  joint.options.spring = spring;
}

/// Returns the joint that `options` describes between the bodies with the indices `ends`, with its anchors
/// and frames converted to body space. Throws Error if an anchor is too far from its body.
JointRecord make_joint_record(const BodyStore& bodies, const std::array<std::uint32_t, 2>& ends,
                              const JointOptions& options) {
  JointRecord joint;
  joint.options = options;
  joint.bodies = ends;
  if (options.type == JointType::distance) {
    joint.position = joint.initial_position = glm::distance(options.anchor, options.other_anchor);
    const bool is_driven =
        options.motor.max_torque > 0 || options.spring.stiffness > 0 || options.spring.damping > 0;
    if (!options.limits && !is_driven) joint.options.limits = glm::dvec2(joint.initial_position);
  }
  assign_spring(joint, options.spring);

  const glm::dvec3 z_axis = glm::normalize(options.axis);
  const glm::dvec3 x_axis = perpendicular(z_axis);
  for (const int side : {0, 1}) {
    const BodyState& body = bodies.states[ends[side]];
    const bool uses_other_anchor = side == 1 && options.type == JointType::distance;
    const glm::dvec3 anchor = uses_other_anchor ? options.other_anchor : options.anchor;
    if (body.is_dynamic() && glm::distance(anchor, body.position) > max_anchor_radii * body.radius) {
      throw_invalid_vector(uses_other_anchor ? "JointOptions::other_anchor" : "JointOptions::anchor",
                           format_text("within {:.0f} bounding radii ({:.6g} m) of {}", max_anchor_radii,
                                       max_anchor_radii * body.radius, side == 0 ? "body_a" : "body_b"),
                           anchor);
    }
    if (body.is_dynamic()) {
      joint.arm_length += glm::distance(anchor, body.position);
      joint.min_radius = std::min<double>(joint.min_radius, body.radius);
    }
    const glm::dquat to_local = glm::conjugate(bodies.records[ends[side]].rotation);
    joint.anchors[side] = to_local * (anchor - body.position);
    joint.frames[side] = to_local * glm::quat_cast(glm::dmat3(x_axis, glm::cross(z_axis, x_axis), z_axis));
  }
  return joint;
}

/// Whether `World::joint_position` includes the whole turns of a hinge with `options`.
bool counts_turns(const JointOptions& options) {
  return options.limits || options.spring.stiffness > 0 || options.motor.target;
}

/// Calls `modify(record)` to change the drive of the joint `index`, and wakes its bodies. A hinge that starts
/// to count turns does so from the angle that `World::joint_position` reported.
template <class Modify>
void modify_drive(Simulation& simulation, std::uint32_t index, const Modify& modify) {
  JointRecord& joint = simulation.joints.records[index];
  if (joint.options.type == JointType::hinge && !counts_turns(joint.options))
    joint.position = std::remainder(joint.position, 2 * pi);
  modify(joint);
  simulation.joints.update_summary(index);
  for (const std::uint32_t body : joint.bodies) simulation.islands.wake_island(body);
}

}  // namespace

Joint World::join(Body body_a, Body body_b, const JointOptions& options) {
  State& state = *state_;
  const std::uint32_t index_a = body_a == Body() ? world_body : state.get_index(body_a, "body_a");
  const std::uint32_t index_b = body_b == Body() ? world_body : state.get_index(body_b, "body_b");
  validate_joint_options(options);
  if (body_a == body_b) throw_error("body_a and body_b must be different bodies, got the same handle twice");
  const bool is_a_dynamic = state.bodies.states[index_a].is_dynamic();
  if (!is_a_dynamic && !state.bodies.states[index_b].is_dynamic())
    throw_error("body_a or body_b must be dynamic, got two static or kinematic bodies");
  const Joint handle = state.joints.add(make_joint_record(state.bodies, {index_a, index_b}, options));
  state.islands.wake_island(index_a);
  state.islands.wake_island(index_b);

  state.pairs.remove_disabled_overlaps(is_a_dynamic ? index_a : index_b);
  return handle;
}

void World::remove(Joint joint) { state_->remove_joint(state_->get_index(joint)); }

void World::set_motor(Joint joint, const Motor& motor) {
  const std::uint32_t index = state_->get_index(joint);
  validate_motor(motor, state_->joints.records[index].options.type);
  modify_drive(*state_, index, [&](JointRecord& record) { record.options.motor = motor; });
}

void World::set_spring(Joint joint, const Spring& spring) {
  const std::uint32_t index = state_->get_index(joint);
  validate_spring(spring, state_->joints.records[index].options.type);
  modify_drive(*state_, index, [&](JointRecord& record) { assign_spring(record, spring); });
}

double World::joint_position(Joint joint) const {
  const JointRecord& record = state_->joints.records[state_->get_index(joint)];
  const BodyStore& bodies = state_->bodies;
  const double position =
      JointGeometry(record, {bodies.get_body_pose(record.bodies[0]), bodies.get_body_pose(record.bodies[1])})
          .position;
  return record.options.type == JointType::hinge && !counts_turns(record.options)
             ? std::remainder(position, 2 * pi)
             : position;
}

JointForce World::joint_force(Joint joint) const {
  return state_->joints.mean_loads[state_->get_index(joint)];
}

}  // namespace orrery
