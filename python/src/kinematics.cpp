// Forward kinematics.
#include "configurations.hpp"

namespace orrery::python {
namespace {

NDArray<double> compute_poses(const KinematicsObject& self, const ConfigurationLike& configuration) {
  const std::vector transforms =
      self.value.compute_link_poses(to_configuration("configuration", self.value, configuration));
  // For one configuration, a copy is faster than the second array object of `allocate_poses`.
  auto poses = NDArray<double>::allocate(transforms.size(), 7);
  for (auto* row = poses.data<std::array<double, 7>>(); const Transform& transform : transforms)
    std::memcpy(row++, &transform, sizeof *row);
  return poses;
}

NDArray<double> compute_pose_batch(const KinematicsObject& self, const ArrayLike& configurations,
                                   const Progress& progress) {
  const ConfigurationArray input(self.value, configurations);
  const std::size_t link_count = self.value.link_count();
  NDArray<double> poses = allocate_poses(input.size(), link_count);
  input.for_each_chunk(progress, [&, output = poses.data<Transform>()](std::span<const double> values,
                                                                       std::size_t first, std::size_t count) {
    self.value.compute_link_poses(values, {output + first * link_count, count * link_count});
  });
  return poses;
}

NDArray<double> sample_configuration_array(const KinematicsObject& self, std::uint32_t count,
                                           std::uint64_t seed) {
  const std::vector values = call_without_gil([&] { return self.value.sample_configurations(count, seed); });
  return copy_to_array<double>(values.data(), std::size_t{count}, self.value.variables().size());
}

}  // namespace

std::vector<double> to_configuration(const char* name, const Kinematics& kinematics, nb::handle argument) {
  if (nb::isinstance<nb::dict>(argument)) {
    JointValues values;
    if (!nb::try_cast(argument, values)) throw nb::type_error("a dict of joint values must map str to float");
    return kinematics.make_configuration(values);
  }
  std::vector<double> configuration(kinematics.variables().size());
  read_numbers(name, argument, configuration);
  return configuration;
}

KinematicsObject make_kinematics_object(const SharedRobot& robot, Kinematics kinematics) {
  return {std::move(kinematics), nb::make_tuple(nb::type<KinematicsObject>(), "__call__", robot)};
}

void bind_kinematics(nb::module_& module) {
  auto type = bind_reconstructible<Kinematics>(
      module, "Kinematics",
      "The forward kinematics of a robot.\n\n"
      "A configuration is an array with one value for each of `variables`, or a dict of values by name, in "
      "which\n"
      "the others are 0, clamped to their limits. A value outside its limits raises `Error`.");
  using Variable = Kinematics::Variable;
  Record<Variable>(type, "Variable", "One degree of freedom.")
      .add_field("name", &Variable::name, "The joint's name, with a suffix for a planar or floating joint.")
      .add_field("joint", &Variable::joint, "An index into `Robot.joints`.")
      .add_field("lower", &Variable::lower, "The minimum value, which may be negative infinity.")
      .add_field("upper", &Variable::upper, "The maximum value, which may be infinity.")
      .add_field("is_angle", &Variable::is_angle, "Whether the value is in radians, and not in metres.");
  type.def(
          "__init__",
          [](KinematicsObject* self, const SharedRobot& robot) {
            new (self) KinematicsObject(make_kinematics_object(robot, Kinematics(*robot)));
          },
          "robot"_a, "Build the kinematics of `robot`.")
      .def_prop_ro(
          "variables",
          [](const KinematicsObject& self) { return std::vector(std::from_range, self.value.variables()); },
          "The degrees of freedom, in the order of `Robot.joints`.")
      .def(
          "make_configuration",
          [](const KinematicsObject& self, const JointValues& values) {
            return self.value.make_configuration(values);
          },
          "values"_a = nb::dict(), "Return the configuration with `values`, as an array.")
      .def(
          "to_joint_values",
          [](const KinematicsObject& self, const ConfigurationLike& configuration) {
            return self.value.to_joint_values(to_configuration("configuration", self.value, configuration));
          },
          "configuration"_a, "Return the values of `configuration` by name.")
      .def("sample_configurations", &sample_configuration_array, "count"_a, "seed"_a = 0,
           "Return `count` rows of configurations, distributed uniformly within the limits.")
      .def("compute_link_poses", &compute_poses, "configuration"_a,
           "Return the pose of each of `Robot.links` in the root link's frame.\n\n"
           "Each row is a position and a quaternion x, y, z, w, which `to_matrices` converts.")
      .def("compute_link_poses_batch", &compute_pose_batch, "configurations"_a, nb::kw_only(),
           "progress"_a = nb::none(),
           "Return the link poses for each of n rows of `configurations`, with shape (n, link count, 7).");
}

}  // namespace orrery::python
