// The configuration arguments of the kinematics and of the collision checker.
#pragma once

#include <orrery/robot/kinematics.hpp>

#include "bindings.hpp"

namespace orrery::python {

/// The Python class Kinematics.
using KinematicsObject = Reconstructible<Kinematics>;

/// Returns the Python object of `kinematics`, which are those of `robot`.
KinematicsObject make_kinematics_object(const SharedRobot& robot, Kinematics kinematics);

/// One value for each variable, or a dict of values by name.
class ConfigurationLike : public nb::object {
  NB_OBJECT_DEFAULT(ConfigurationLike, object, "numpy.typing.ArrayLike | dict[str, float]", accept_any_object)
};

/// Converts `argument`, the parameter `name`, which is a ConfigurationLike.
std::vector<double> to_configuration(const char* name, const Kinematics& kinematics, nb::handle argument);

/// An (n, variable count) array of configurations.
class ConfigurationArray {
 public:
  ConfigurationArray(const Kinematics& kinematics, const ArrayLike& argument)
      : array_(Array::from_contiguous("configurations", argument, Dtype::float64)),
        values_(array_.data<double>()),
        variable_count_(kinematics.variables().size()) {
    array_.validate_shape("configurations", {any_size, static_cast<std::ptrdiff_t>(variable_count_)});
  }

  [[nodiscard]] std::size_t size() const { return array_.row_count(); }

  /// Calls `process(values, first, count)` without the GIL, for each chunk of `count` configurations.
  template <class Function>
  void for_each_chunk(const Progress& progress, const Function& process) const {
    run_batch(size(), progress, [&](std::size_t first, std::size_t count) {
      process(std::span(values_ + first * variable_count_, count * variable_count_), first, count);
    });
  }

 private:
  Array array_;
  const double* values_;
  std::size_t variable_count_;
};

}  // namespace orrery::python
