// The rigid-body world.
#include <orrery/physics.hpp>

#include "bindings.hpp"
#include "geometry/numeric.hpp"

namespace orrery::python {
namespace {

using SharedWorld = Synchronized<World>;
using OptionalArray = std::optional<ArrayLike>;
using AxisFlags = std::array<bool, 3>;

/// Returns a function that calls `method` under the world's lock, and copies its result.
template <class Result, class... Arguments>
auto synchronize(Result (World::*method)(Arguments...) const) {
  return [method](const SharedWorld& self, Arguments... arguments) {
    return self.read([&](const World& world) { return (world.*method)(arguments...); });
  };
}
template <class Result, class... Arguments>
auto synchronize(Result (World::*method)(Arguments...)) {
  return [method](SharedWorld& self, Arguments... arguments) {
    return self.write([&](World& world) { return (world.*method)(arguments...); });
  };
}

/// Returns a function that calls `method` with a body and a vector, the parameter `name`.
auto wrap_vector_setter(void (World::*method)(Body, const glm::dvec3&), const char* name) {
  return [=](SharedWorld& self, Body body, const ArrayLike& vector) {
    synchronize(method)(self, body, to_vector(name, vector));
  };
}

/// Returns a function that calls `method` with a body, a vector that is the parameter `name`, and a point.
auto wrap_load_setter(void (World::*method)(Body, const glm::dvec3&, const std::optional<glm::dvec3>&),
                      const char* name) {
  return [=](SharedWorld& self, Body body, const ArrayLike& vector, const OptionalArray& point) {
    synchronize(method)(self, body, to_vector(name, vector), to_vector("point", point));
  };
}

Body add_body(SharedWorld& self,
              const std::variant<const Reconstructible<Collider>*, const ShapeObject*>& geometry,
              const Choice<BodyType>& type, const ArrayLike& position, const ArrayLike& rotation,
              const ArrayLike& velocity, const ArrayLike& angular_velocity, double density,
              std::optional<double> mass, float friction, float restitution, float rolling_resistance,
              float damping, float angular_damping, float gravity_scale, std::uint32_t layers,
              std::uint32_t mask, bool sensor, const AxisFlags& lock_translation,
              const AxisFlags& lock_rotation) {
  const Collider collider = std::visit([](const auto* object) { return Collider(object->value); }, geometry);
  return synchronize(&World::add)(self, collider,
                                  {to_enum("type", type),
                                   to_vector("position", position),
                                   to_vector<glm::dquat>("rotation", rotation),
                                   to_vector("velocity", velocity),
                                   to_vector("angular_velocity", angular_velocity),
                                   density,
                                   mass,
                                   friction,
                                   restitution,
                                   rolling_resistance,
                                   damping,
                                   angular_damping,
                                   gravity_scale,
                                   {layers, mask},
                                   sensor,
                                   std::make_from_tuple<glm::bvec3>(lock_translation),
                                   std::make_from_tuple<glm::bvec3>(lock_rotation)});
}

Joint join_bodies(SharedWorld& self, std::optional<Body> body_a, std::optional<Body> body_b,
                  const Choice<JointOptions::Type>& type, const ArrayLike& anchor,
                  const ArrayLike& other_anchor, const ArrayLike& axis, const OptionalArray& limits,
                  const std::optional<Motor>& motor, bool collide, const std::optional<Spring>& spring,
                  std::optional<double> swing_limit, const OptionalArray& twist_limits, double break_force,
                  double break_torque) {
  return synchronize(&World::join)(
      self, body_a.value_or(Body()), body_b.value_or(Body()),
      {to_enum("type", type), to_vector("anchor", anchor), to_vector("other_anchor", other_anchor),
       to_vector("axis", axis), to_vector<glm::dvec2>("limits", limits), motor.value_or(Motor()), collide,
       spring.value_or(Spring()), swing_limit, to_vector<glm::dvec2>("twist_limits", twist_limits),
       break_force, break_torque});
}

NDArray<double> get_body_poses(const SharedWorld& self, const std::vector<Body>& bodies) {
  NDArray<double> poses = allocate_poses(bodies.size());
  self.read([&, output = poses.data<Transform>()](const World& world) {
    std::ranges::transform(bodies, output, [&](Body body) { return world.pose(body); });
  });
  return poses;
}

void bind_joint_settings(nb::module_& module) {
  bind_handle<Joint>(module, "Joint", "Identifies a joint in a `World`.");
  using enum JointOptions::Type;
  bind_enum<JointOptions::Type>(
      module, "JointType", "The kinds of constraint between two bodies.",
      {{"ball", ball}, {"hinge", hinge}, {"distance", distance}, {"fixed", fixed}, {"prismatic", prismatic}});
  Record<Motor>(module, "Motor", "Drives the coordinate of a joint at a speed, or to a position.")
      .add_field("speed", &Motor::speed,
                 "The target rate in rad/s or m/s or, with `target`, the maximum rate.")
      .add_field("max_torque", &Motor::max_torque,
                 "The maximum torque in N m, or force in N. 0 disables the motor.")
      .add_field("target", &Motor::target, "The coordinate to move to and hold.")
      .def(nb::init<double, double, std::optional<double>>(), nb::kw_only(), "speed"_a = 0.0,
           "max_torque"_a = 0.0, "target"_a = nb::none(), "Create a motor.");
  Record<Spring>(module, "Spring", "A spring and a damper on the coordinate of a joint.")
      .add_field("stiffness", &Spring::stiffness, "In N/m or N m/rad.")
      .add_field("damping", &Spring::damping, "In N s/m or N m s/rad.")
      .add_field("rest_position", &Spring::rest_position,
                 "The coordinate with no force; by default, that at creation.")
      .def(nb::init<double, double, std::optional<double>>(), nb::kw_only(), "stiffness"_a = 0.0,
           "damping"_a = 0.0, "rest_position"_a = nb::none(), "Create a spring.");
  Record<JointForce>(module, "JointForce",
                     "The load that a joint applies to its second body, in world space.")
      .add_field("force", &JointForce::force, "The force at the anchor, in N.")
      .add_field("torque", &JointForce::torque, "The torque about the anchor, in N m.");
}

/// Adds the fields of Touch to the class of `T`, which is Touch or Event.
template <class T>
Record<T>& add_touch_fields(Record<T>& record) {
  return record.add_field("a", &Touch::a, "The first body, or the sensor.")
      .add_field("b", &Touch::b, "The second body.")
      .add_field("point", &Touch::point, "A contact point, in world space.")
      .add_field("normal", &Touch::normal, "The unit normal, from `a` toward `b`.")
      .add_field("impulse", &Touch::impulse, "The normal impulse over the last step, in N s.");
}

void bind_world_results(nb::module_& module) {
  Record<Touch> touch(module, "Touch", "A contact between two bodies, or an overlap of a sensor and a body.");
  add_touch_fields(touch);
  Record<Event> event(module, "Event", "A contact or a sensor overlap began or ended, or a joint broke.");
  using enum Event::Kind;
  bind_enum<Event::Kind>(event, "Kind", "The transitions that an event reports.",
                         {{"contact_began", contact_began},
                          {"contact_ended", contact_ended},
                          {"sensor_entered", sensor_entered},
                          {"sensor_left", sensor_left},
                          {"joint_broke", joint_broke}});
  add_touch_fields(event.add_field("kind", &Event::kind, "The transition. An end has only `a` and `b`."))
      .add_field("joint", &Event::joint, "For `joint_broke`, the handle that the joint had.");
  Record<BodyHit> hit(module, "BodyHit", "The result of `World.raycast` or `World.sweep`, in world space.");
  add_hit_fields(hit.add_field("body", &BodyHit::body, "The body that was hit."))
      .add_field("part", &BodyHit::part, "The index of the part of its collider.");
}

void bind_world_contents(nb::class_<SharedWorld>& type) {
  const nb::tuple zero = nb::make_tuple(0, 0, 0);
  const nb::tuple no_axes = nb::make_tuple(false, false, false);
  const BodyOptions body;
  const JointOptions joint;
  type.def("add", &add_body, "collider"_a, nb::kw_only(), "type"_a = body.type, "position"_a = zero,
           "rotation"_a = nb::make_tuple(0, 0, 0, 1), "velocity"_a = zero, "angular_velocity"_a = zero,
           "density"_a = body.density, "mass"_a = nb::none(), "friction"_a = body.friction,
           "restitution"_a = body.restitution, "rolling_resistance"_a = body.rolling_resistance,
           "damping"_a = body.damping, "angular_damping"_a = body.angular_damping,
           "gravity_scale"_a = body.gravity_scale, "layers"_a = body.filter.layers,
           "mask"_a = body.filter.mask, "sensor"_a = false, "lock_translation"_a = no_axes,
           "lock_rotation"_a = no_axes,
           "Add a body with a `Shape` or a `Collider`, and return its handle.\n\n"
           "`rotation` is a quaternion x, y, z, w, and `mass` overrides `density`. Two bodies collide if the "
           "`layers`\n"
           "of each share a bit with the `mask` of the other. A triangle mesh cannot be dynamic.")
      .def("join", &join_bodies, "body_a"_a.none(), "body_b"_a.none(), nb::kw_only(), "type"_a = joint.type,
           "anchor"_a = zero, "other_anchor"_a = zero, "axis"_a = nb::make_tuple(0, 1, 0),
           "limits"_a = nb::none(), "motor"_a = nb::none(), "collide"_a = false, "spring"_a = nb::none(),
           "swing_limit"_a = nb::none(), "twist_limits"_a = nb::none(), "break_force"_a = joint.break_force,
           "break_torque"_a = joint.break_torque,
           "Add a joint, and return its handle. A body that is None is the static world.\n\n"
           "The anchors and the axis are in world space, and the limits are pairs (lower, upper).")
      .def("remove", synchronize(nb::overload_cast<Body>(&World::remove)), "body"_a,
           "Remove a body and its joints.")
      .def("remove", synchronize(nb::overload_cast<Joint>(&World::remove)), "joint"_a, "Remove a joint.")
      .def("__contains__", synchronize(nb::overload_cast<Body>(&World::contains, nb::const_)), "body"_a)
      .def("__contains__", synchronize(nb::overload_cast<Joint>(&World::contains, nb::const_)), "joint"_a)
      .def_prop_ro("size", synchronize(&World::size), "The number of bodies.")
      .def_prop_ro("awake_count", synchronize(&World::awake_count), "The number of bodies that are awake.");
}

void bind_world_stepping(nb::class_<SharedWorld>& type) {
  type.def(
          "step",
          [](SharedWorld& self, std::size_t count, const Progress& progress) {
            run_in_chunks(count, 1, progress, [&](std::size_t /*first*/, std::size_t /*count*/) {
              self.write([](World& world) { world.step(); }, /*has_gil=*/false);
            });
          },
          "count"_a = 1, nb::kw_only(), "progress"_a = nb::none(),
          "Run `count` fixed steps. `events` then has those of the last one.")
      .def(
          "advance",
          [](SharedWorld& self, double seconds) {
            const GilRelease release;
            return self.write([&](World& world) { return world.advance(seconds); }, /*has_gil=*/false);
          },
          "seconds"_a, "Run the steps that fit in a frame of at most 0.25 s, and return their count.")
      .def(
          "events",
          [](const SharedWorld& self) {
            return self.read([](const World& world) { return std::vector(std::from_range, world.events()); });
          },
          "Return the contact, sensor and joint events of the last step, or of the last `advance` call.")
      .def("hash", synchronize(&World::hash),
           "Return a hash of every pose and velocity, to check determinism.");
}

void bind_world_state(nb::class_<SharedWorld>& type) {
  type.def("pose", synchronize(&World::pose), "body"_a,
           "Return the transform from the collider's space to world space.")
      .def("poses", &get_body_poses, "bodies"_a,
           "Return the poses of `bodies`, as (n, 7) positions and quaternions x, y, z, w.")
      .def("velocity", synchronize(&World::velocity), "body"_a,
           "Return the velocity of the centre of mass, in m/s.")
      .def("angular_velocity", synchronize(&World::angular_velocity), "body"_a,
           "Return the angular velocity, in rad/s.")
      .def("mass", synchronize(&World::mass), "body"_a,
           "Return the mass in kg, which is infinite unless the body is dynamic.")
      .def("awake", synchronize(&World::awake), "body"_a, "Return whether the body is awake.")
      .def("joint_position", synchronize(&World::joint_position), "joint"_a,
           "Return the angle in radians, or the length in metres.")
      .def("joint_force", synchronize(&World::joint_force), "joint"_a,
           "Return the load of the joint over the last step.")
      .def(
          "set_pose",
          [](SharedWorld& self, Body body, const TransformLike& pose) {
            synchronize (&World::set_pose)(self, body, to_transform("pose", pose));
          },
          "body"_a, "pose"_a, "Teleport the body, with the bodies that are joined to it.")
      .def(
          "steer",
          [](SharedWorld& self, Body body, const TransformLike& pose, double seconds) {
            synchronize (&World::steer)(self, body, to_transform("pose", pose), seconds);
          },
          "body"_a, "pose"_a, "seconds"_a = 0.0,
          "Set the velocities that reach `pose` in `seconds`, or in the next step.")
      .def("set_velocity", wrap_vector_setter(&World::set_velocity, "velocity"), "body"_a, "velocity"_a,
           "Set the velocity of the centre of mass, in m/s.")
      .def("set_angular_velocity", wrap_vector_setter(&World::set_angular_velocity, "angular_velocity"),
           "body"_a, "angular_velocity"_a, "Set the angular velocity, in rad/s.")
      .def("add_force", wrap_load_setter(&World::add_force, "force"), "body"_a, "force"_a,
           "point"_a = nb::none(),
           "Add `force` in N, at `point` or the centre of mass, for the next step or `advance` call only.")
      .def("add_torque", wrap_vector_setter(&World::add_torque, "torque"), "body"_a, "torque"_a,
           "Add `torque` in N m, for the next step or `advance` call only.")
      .def("add_impulse", wrap_load_setter(&World::add_impulse, "impulse"), "body"_a, "impulse"_a,
           "point"_a = nb::none(), "Apply `impulse` in N s, at `point` or the centre of mass.")
      .def("set_motor", synchronize(&World::set_motor), "joint"_a, "motor"_a, "Replace the joint's motor.")
      .def("set_spring", synchronize(&World::set_spring), "joint"_a, "spring"_a,
           "Replace the joint's spring.")
      .def(
          "set_gravity",
          [](SharedWorld& self, const ArrayLike& gravity) {
            synchronize (&World::set_gravity)(self, to_vector("gravity", gravity));
          },
          "gravity"_a, "Set the gravitational acceleration, in m/s^2.");
}

void bind_world_queries(nb::class_<SharedWorld>& type) {
  type.def(
          "raycast",
          [](const SharedWorld& self, const ArrayLike& origin, const ArrayLike& direction, double max_t,
             std::uint32_t mask) {
            return synchronize(&World::raycast)(self, to_ray(origin, direction, max_t), mask);
          },
          "origin"_a, "direction"_a, "max_t"_a = detail::infinity<double>, nb::kw_only(), "mask"_a = ~0U,
          "Return the nearest hit on a body whose layers share a bit with `mask`.")
      .def(
          "sweep",
          [](const SharedWorld& self, const ShapeObject& shape, const OptionalTransform& transform,
             const ArrayLike& translation, std::uint32_t mask, std::optional<Body> ignored) {
            return synchronize(&World::sweep)(self, shape.value, to_transform("transform", transform),
                                              to_vector("translation", translation), mask,
                                              ignored.value_or(Body()));
          },
          "shape"_a, "transform"_a.none(), "translation"_a, nb::kw_only(), "mask"_a = ~0U,
          "ignored"_a = nb::none(),
          "Return the first hit as the convex `shape` moves from `transform` by `translation`.")
      .def(
          "overlap",
          [](const SharedWorld& self, const ShapeObject& shape, const OptionalTransform& transform,
             std::uint32_t mask) {
            std::vector<Body> bodies;
            synchronize (&World::overlap)(self, shape.value, to_transform("transform", transform), bodies,
                                          mask);
            return bodies;
          },
          "shape"_a, "transform"_a = nb::none(), nb::kw_only(), "mask"_a = ~0U,
          "Return the bodies that intersect `shape` at `transform`.")
      .def(
          "touches",
          [](const SharedWorld& self, Body body) {
            std::vector<Touch> touches;
            synchronize (&World::touches)(self, body, touches);
            return touches;
          },
          "body"_a, "Return the contacts of the body, or the overlaps of a sensor, as of the last step.");
}

}  // namespace

void bind_world(nb::module_& module) {
  bind_handle<Body>(module, "Body", "Identifies a rigid body in a `World`.");
  bind_enum<BodyType>(
      module, "BodyType", "What moves a body: forces, the velocities that you set, or nothing.",
      {{"dynamic", BodyType::dynamic}, {"kinematic", BodyType::kinematic}, {"fixed", BodyType::fixed}});
  bind_joint_settings(module);
  bind_world_results(module);

  nb::class_<SharedWorld> type(
      module, "World", nb::is_final(),
      "Simulates rigid bodies and joints, deterministically, in SI units and world space.");
  forbid_pickling(type);
  const WorldSettings defaults;
  type.def(
      "__init__",
      [](SharedWorld* self, const ArrayLike& gravity, double step, int substeps, double sleep_speed,
         int threads) {
        new (self) SharedWorld(World({to_vector("gravity", gravity), step, substeps, sleep_speed, threads}));
      },
      nb::kw_only(), "gravity"_a = nb::make_tuple(0, defaults.gravity.y, 0), "step"_a = defaults.step,
      "substeps"_a = defaults.substeps, "sleep_speed"_a = defaults.sleep_speed,
      "threads"_a = defaults.threads,
      "Create an empty world. `step` is in seconds. A `sleep_speed` of 0 disables sleeping, and 0 `threads`\n"
      "uses every core.");
  bind_world_contents(type);
  bind_world_stepping(type);
  bind_world_state(type);
  bind_world_queries(type);
}

}  // namespace orrery::python
