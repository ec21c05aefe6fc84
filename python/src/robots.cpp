// Robot descriptions.
#include <orrery/robot.hpp>

#include "bindings.hpp"

namespace orrery::python {
namespace {

void bind_link_classes(nb::handle scope) {
  using Primitive = Robot::Primitive;
  Record<Primitive> primitive(scope, "Primitive", "A box, a cylinder or a capsule of a link. The axis is z.");
  using enum Primitive::Type;
  bind_enum<Primitive::Type>(primitive, "Type", "The type of a primitive.",
                             {{"box", box}, {"cylinder", cylinder}, {"capsule", capsule}});
  primitive.add_field("type", &Primitive::type, "The type of the primitive.")
      .add_field("origin", &Primitive::origin, "The (4, 4) matrix from the primitive's frame to the link's.")
      .add_field("size", &Primitive::size, "The side lengths of a box, and otherwise (radius, length, 0).")
      .add_field("first_triangle", &Primitive::first_triangle,
                 "Where its tessellation starts in `Link.mesh`.")
      .add_field("triangle_count", &Primitive::triangle_count,
                 "The number of triangles in its tessellation.");

  using Link = Robot::Link;
  Record<Link>(scope, "Link", "A rigid body of a robot. Its geometry is in its own frame, in metres.")
      .add_field("name", &Link::name, "The unique name.")
      .add_field("mesh", &Link::mesh, "The meshes, boxes, cylinders and capsules, as one mesh.")
      .add_field("spheres", &Link::spheres, "The spheres, as (n, 4) centres and radii.")
      .add_field("primitives", &Link::primitives, "The exact shapes of the tessellated parts of `mesh`.")
      .add_field("visual", &Link::visual, "Whether the geometry is the visual one.")
      .add_field("has_visual", &Link::has_visual, "Whether the link has a <visual> element.")
      .add_field("has_inertial", &Link::has_inertial, "Whether the link has an <inertial> element.")
      .add_field("_collision_text", &Link::collision_text, "The byte ranges of the <collision> elements.")
      .add_field("_closing_tag", &Link::closing_tag, "The byte offset of the closing tag.")
      .def_prop_ro("empty", &Link::empty, "Whether the link has no geometry.");
}

void bind_joint_classes(nb::handle scope) {
  using Joint = Robot::Joint;
  Record<Joint> joint(scope, "Joint", "A connection between two links.");
  using enum Joint::Type;
  bind_enum<Joint::Type>(joint, "Type", "The type of a joint, as in URDF.",
                         {{"fixed", fixed},
                          {"revolute", revolute},
                          {"continuous", continuous},
                          {"prismatic", prismatic},
                          {"planar", planar},
                          {"floating", floating}});
  using Limits = Joint::Limits;
  Record<Limits>(joint, "Limits",
                 "A joint's limits, in radians or metres, and seconds. An absent one is infinite.")
      .add_field("lower", &Limits::lower, "The minimum position.")
      .add_field("upper", &Limits::upper, "The maximum position.")
      .add_field("velocity", &Limits::velocity, "The maximum speed.")
      .add_field("effort", &Limits::effort, "The maximum torque in N m, or force in N.")
      .add_field("acceleration", &Limits::acceleration, "The maximum acceleration.")
      .add_field("jerk", &Limits::jerk, "The maximum jerk.");
  Record<Joint::Mimic>(joint, "Mimic", "The constraint `position = multiplier * position of joint + offset`.")
      .add_field("joint", &Joint::Mimic::joint, "The name of the joint that is mimicked.")
      .add_field("multiplier", &Joint::Mimic::multiplier, "The factor on that joint's position.")
      .add_field("offset", &Joint::Mimic::offset, "In radians or metres.");
  joint.add_field("name", &Joint::name, "The unique name.")
      .add_field("type", &Joint::type, "The type of the joint.")
      .add_field("parent", &Joint::parent, "The index of the parent link in `Robot.links`.")
      .add_field("child", &Joint::child, "The index of the child link in `Robot.links`.")
      .add_field("origin", &Joint::origin,
                 "The (4, 4) matrix from the child's frame to the parent's, at position 0.")
      .add_field("axis", &Joint::axis, "The unit axis, in the child's frame.")
      .add_field("limits", &Joint::limits, "The limits.")
      .add_field("mimic", &Joint::mimic, "The <mimic> element, if any.")
      .add_field("_fixed", &Joint::fixed, "Whether the type is `fixed`.")
      .add_field("_driven", &Joint::driven, "Whether the joint has one variable of its own.")
      .add_field("_rest", &Joint::rest, "Position 0, clamped to the limits.")
      .add_field("_file_index", &Joint::file_index, "The index among the file's <joint> elements.");
}

Robot read_robot_file(const std::filesystem::path& file,
                      const std::map<std::string, std::filesystem::path>& packages, bool visual,
                      bool visual_fallback, const Progress& progress) {
  // The writers resolve paths against `Robot::file`, perhaps after the working directory has changed.
  Robot robot =
      run_job(progress, [=, path = std::filesystem::current_path() / file](const ProgressFunction& report) {
        return read_robot(
            path,
            {.packages = packages, .visual = visual, .visual_fallback = visual_fallback, .progress = report});
      });
  issue_warnings(robot.warnings);
  return robot;
}

}  // namespace

void bind_robots(nb::module_& module) {
  Record<Robot> type(module, "Robot",
                     "The geometry and the kinematic tree of a URDF, in metres and radians.");
  bind_link_classes(type);
  bind_joint_classes(type);
  type.add_field("name", &Robot::name, "The name of the <robot> element.")
      .add_field("file", &Robot::file, "The absolute path of the URDF file.")
      .add_field("links", &Robot::links, "The links, in file order.")
      .add_field("joints", &Robot::joints, "The joints, each after the joint of its parent link.")
      .add_field("urdf", &Robot::urdf, "The text of the URDF file.")
      .add_field("mesh_files", &Robot::mesh_files, "The mesh files that were read.")
      .add_field("unused_mesh_files", &Robot::unused_mesh_files, "The URDF's other mesh files that exist.")
      .add_field("locked_joint_names", &Robot::locked_joint_names, "The joints that `lock_joints` has fixed.")
      .add_field("warnings", &Robot::warnings, "The problems that did not prevent reading.");
  module.def(
      "read_robot", &read_robot_file, "file"_a, nb::kw_only(), "packages"_a = nb::dict(), "visual"_a = false,
      "visual_fallback"_a = false, "progress"_a = nb::none(),
      "Read a URDF file and its collision meshes.\n\n"
      "`packages` maps the NAME of package://NAME/ to its directory; others are sought above the URDF, and\n"
      "through ROS's variables. `visual` reads the visual geometry instead, and `visual_fallback` only for\n"
      "the links that have no collision geometry.");
  module.def(
      "find_link", [](const Robot& robot, const std::string& name) { return find_link(robot, name); },
      "robot"_a, "name"_a, "Return the index in `robot.links` of the link called `name`.");
  module.def(
      "lock_joints", [](const Robot& robot, const JointValues& values) { return lock_joints(robot, values); },
      "robot"_a, "values"_a,
      "Return `robot` with each joint in `values` fixed at that position.\n\n"
      "For the file of a planner, pass the original robot and `locked_joints` to `cover` instead.");
}

}  // namespace orrery::python
