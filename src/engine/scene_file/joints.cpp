// The [[joint]] tables of a scene file.
#include "engine/scene_file/table_readers.hpp"

#include <set>

namespace orrery::detail::engine {
namespace {

using JointType = JointOptions::Type;

constexpr std::string_view joint_keys =
    "name type a b anchor other_anchor axis collide limits swing_limit twist_limits motor_speed motor_target "
    "motor_torque motor_force spring_stiffness spring_damping spring_rest_position break_force break_torque";
/// In the order of JointOptions::Type.
constexpr std::string_view joint_type_names = "ball hinge distance fixed prismatic";

constexpr Interval coordinate_range = Interval::closed(-1e12, 1e12);
constexpr Interval spring_range = Interval::closed(0, 1e18);

/// The units in which a scene file describes the coordinate of a joint, and the load on it.
struct CoordinateUnits {
  /// Converts `position` to radians or metres.
  double scale;
  Interval speed_range;
  const char* position;
  const char* speed;
  const char* load;
  const char* stiffness;
  const char* damping;
  /// The key for `Motor::max_torque`, and the corresponding key of the other kind of coordinate.
  const char* motor_key;
  const char* other_motor_key;
};

constexpr CoordinateUnits angular_units{.scale = glm::radians(1.0),
                                        .speed_range = angular_speed_range,
                                        .position = "degrees",
                                        .speed = "degrees/s",
                                        .load = "N m",
                                        .stiffness = "N m/rad",
                                        .damping = "N m s/rad",
                                        .motor_key = "motor_torque",
                                        .other_motor_key = "motor_force"};
constexpr CoordinateUnits linear_units{.scale = 1,
                                       .speed_range = Interval::closed(-1e7, 1e7),
                                       .position = "m",
                                       .speed = "m/s",
                                       .load = "N",
                                       .stiffness = "N/m",
                                       .damping = "N s/m",
                                       .motor_key = "motor_force",
                                       .other_motor_key = "motor_torque"};

const CoordinateUnits& get_coordinate_units(JointType type) {
  return type == JointType::distance || type == JointType::prismatic ? linear_units : angular_units;
}

/// Throws LineError if `table` asks for a limit, a motor target or a spring that `type` cannot have.
void reject_unsupported_keys(const TomlTableReader& table, JointType type) {
  if (type != JointType::ball)
    table.reject_if_present("swing_limit twist_limits", "requires type = \"ball\"");
  if (type == JointType::ball || type == JointType::fixed) {
    table.reject_if_present("limits motor_target spring_rest_position",
                            R"(requires type = "hinge", "prismatic" or "distance")");
  }
  if (type == JointType::fixed)
    table.reject_if_present("spring_stiffness spring_damping", "does not apply to a fixed joint");
}

/// Returns the body that `key` names. If `key` is absent, returns a default handle, which means the world.
Body read_joint_body(const TomlTableReader& table, std::string_view key, const BodiesByName& bodies) {
  if (!table.has_key(key)) return {};
  const Body body = table.resolve_reference(key, bodies);
  if (body == Body()) table.throw_invalid_value(key, "the name of an object that has a body");
  return body;
}

void read_anchors_and_axis(const TomlTableReader& table, const World& world, SceneJoint& joint) {
  JointOptions& options = joint.options;
  // Each anchor defaults to its body's position. Without `body_a`, a joint with one pivot is at `body_b`.
  if (joint.body_b != Body()) options.other_anchor = world.pose(joint.body_b).position;
  if (options.type != JointType::distance) options.anchor = options.other_anchor;
  if (joint.body_a != Body()) options.anchor = world.pose(joint.body_a).position;
  table.read("anchor", options.anchor);
  table.read("other_anchor", options.other_anchor);
  table.read("axis", options.axis);

  if (options.type != JointType::distance)
    table.warn_if_present("other_anchor", "has no effect without type = \"distance\"");
  if (options.type == JointType::distance || options.type == JointType::fixed)
    table.warn_if_present("axis", "has no effect on a distance or a fixed joint");
  if (options.type == JointType::ball && !table.has_any_key("swing_limit twist_limits"))
    table.warn_if_present("axis", "has no effect on a ball joint without swing_limit or twist_limits");
}

/// Reads `[lower, upper]` within `range`, and converts it from `units`.
std::optional<glm::dvec2> read_limits(const TomlTableReader& table, std::string_view key, Interval range,
                                      const CoordinateUnits& units) {
  glm::dvec2 limits(0);
  if (!table.read_in_range(key, limits, range, units.position)) return std::nullopt;
  if (limits.x > limits.y) table.throw_invalid_value(key, "[lower, upper] with lower <= upper");
  return limits * units.scale;
}

/// Reads one value of a joint's coordinate, and converts it from `units`.
std::optional<double> read_coordinate(const TomlTableReader& table, std::string_view key,
                                      const CoordinateUnits& units) {
  double coordinate = 0;
  if (!table.read_in_range(key, coordinate, coordinate_range, units.position)) return std::nullopt;
  return coordinate * units.scale;
}

void read_joint_limits(const TomlTableReader& table, JointOptions& options) {
  const Interval range =
      options.type == JointType::distance ? Interval::closed(0, coordinate_range.max) : coordinate_range;
  options.limits = read_limits(table, "limits", range, get_coordinate_units(options.type));
  options.twist_limits = read_limits(table, "twist_limits", Interval::closed(-180, 180), angular_units);
  if (table.has_key("swing_limit")) table.read_angle("swing_limit", options.swing_limit.emplace(), 180);
}

Motor read_motor(const TomlTableReader& table, JointType type) {
  const CoordinateUnits& units = get_coordinate_units(type);
  // A maximum load of 0 disables the motor, so every type accepts it under either key.
  for (const char* key : {units.motor_key, units.other_motor_key}) {
    if (double max_load = 0; !table.read(key, max_load) || max_load == 0) continue;
    if (type == JointType::fixed) table.throw_key_error(key, "does not apply to a fixed joint");
    if (std::string_view(key) != units.motor_key)
      table.throw_key_error(key,
                            format_text("does not apply to this type of joint; use {}", units.motor_key));
  }

  Motor motor{.target = read_coordinate(table, "motor_target", units)};
  table.read_in_range(units.motor_key, motor.max_torque, Interval::non_negative(), units.load);
  table.read_in_range("motor_speed", motor.speed, units.speed_range, units.speed);
  motor.speed *= units.scale;
  if (motor.max_torque == 0) {
    table.warn_if_present("motor_speed motor_target",
                          format_text("has no effect without {}", units.motor_key));
    return {};
  }
  if (type == JointType::ball && motor.speed != 0)
    table.throw_invalid_value("motor_speed", "0 for a ball joint, whose motor is only friction");
  return motor;
}

Spring read_spring(const TomlTableReader& table, JointType type) {
  const CoordinateUnits& units = get_coordinate_units(type);
  Spring spring{.rest_position = read_coordinate(table, "spring_rest_position", units)};
  table.read_in_range("spring_stiffness", spring.stiffness, spring_range, units.stiffness);
  table.read_in_range("spring_damping", spring.damping, spring_range, units.damping);
  if (spring.stiffness == 0)
    table.warn_if_present("spring_rest_position", "has no effect without spring_stiffness");
  return spring;
}

SceneJoint add_joint(const TomlTableReader& table, const BodiesByName& bodies, World& world) {
  SceneJoint joint;
  JointOptions& options = joint.options;
  table.read("name", joint.name);
  options.type = static_cast<JointType>(table.read_enum_index("type", joint_type_names, 0));
  reject_unsupported_keys(table, options.type);
  if (!table.has_any_key("a b"))
    table.throw_table_error("a joint needs the key a or b, set to an object's name");
  joint.body_a = read_joint_body(table, "a", bodies);
  joint.body_b = read_joint_body(table, "b", bodies);

  read_anchors_and_axis(table, world, joint);
  read_joint_limits(table, options);
  options.motor = read_motor(table, options.type);
  options.spring = read_spring(table, options.type);
  table.read("collide", options.collide);
  table.read_in_range("break_force", options.break_force, Interval::positive(), "N");
  table.read_in_range("break_torque", options.break_torque, Interval::positive(), "N m");
  joint.handle = world.join(joint.body_a, joint.body_b, options);
  return joint;
}

}  // namespace

std::vector<SceneJoint> read_joints(const TomlTableReader& root, const BodiesByName& bodies, World& world) {
  std::vector<SceneJoint> joints;
  std::set<std::string> names;
  root.for_each_table("joint", joint_keys, [&](const TomlTableReader& table) {
    const SceneJoint& joint = joints.emplace_back(add_joint(table, bodies, world));
    if (!joint.name.empty() && !names.insert(joint.name).second)
      table.throw_invalid_value("name", "unique among the joints");
  });
  return joints;
}

}  // namespace orrery::detail::engine
