// The parts of the module, and the types that several of them use.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/collision/shape_queries.hpp>
#include <orrery/proxies/sphere_model.hpp>

#include "arguments.hpp"
#include "long_calls.hpp"
#include "record.hpp"

namespace orrery::python {

/// The Python class Model.
struct ModelFile : Model {
  /// The absolute path of the file that the model was read from, if any.
  std::optional<std::filesystem::path> file{};
};

// These arguments keep their Python objects alive, as a job needs.
using SharedModel = std::shared_ptr<const ModelFile>;
using SharedRobot = std::shared_ptr<const Robot>;

/// The Python class Shape.
using ShapeObject = Reconstructible<Shape>;

/// Returns the model with the (n, 3) `vertices` and the (m, 3) `faces`, or with only points.
ModelFile to_model(const ArrayLike& vertices, const std::optional<ArrayLike>& faces);

/// Defines `function`, whose first parameter is a model, and an overload that takes vertices and faces.
template <class Result, class... Options, class... Extra>
void bind_model_function(nb::module_& module, const char* name,
                         Result (*function)(const SharedModel&, Options...), const Extra&... extra) {
  module.def(name, function, "model"_a, extra...);
  module.def(
      name,
      [function](const ArrayOverload& vertices, const ArrayLike& faces, Options... options) {
        return function(std::make_shared<ModelFile>(to_model(vertices, faces)), options...);
      },
      "vertices"_a, "faces"_a, extra...);
}

/// A model's SphereModel, or an (n, 4) array of centres and radii.
class SpheresLike : public nb::object {
  NB_OBJECT_DEFAULT(SpheresLike, object, "orrery._core.SphereModel | numpy.typing.ArrayLike",
                    accept_any_object)
};

std::vector<DSphere> to_spheres(const char* name, const SpheresLike& argument);

/// Adds the fields of Hit to the class of `T`, which is Hit or derives from it.
template <class T>
Record<T>& add_hit_fields(Record<T>& record) {
  return record
      .add_field("t", &Hit::t, "The parameter, in multiples of the ray's direction or the translation.")
      .add_field("point", &Hit::point, "The point of contact on the shape.")
      .add_field("normal", &Hit::normal, "The unit normal, on the side from which the ray arrives.")
      .add_field("piece", &Hit::piece, "The index of the triangle or sphere that was hit, or 0.");
}

/// Returns `message` with Python's names in place of C++ fields and command options.
std::string translate_message(const std::string& message);

/// Issues each of `messages` as a DataWarning.
void issue_warnings(std::span<const std::string> messages);

// Each function defines its part of the module. A class must be defined before its use as a default argument.
void bind_errors(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_models(nb::module_& module);
void bind_shapes(nb::module_& module);
void bind_shape_queries(nb::module_& module);
void bind_robots(nb::module_& module);
void bind_kinematics(nb::module_& module);
void bind_collision_checker(nb::module_& module);
void bind_self_collision(nb::module_& module);
void bind_sphere_covers(nb::module_& module);
void bind_decompositions(nb::module_& module);
void bind_proxy_files(nb::module_& module);
void bind_colliders(nb::module_& module);
void bind_world(nb::module_& module);
void bind_rendering(nb::module_& module);

}  // namespace orrery::python
