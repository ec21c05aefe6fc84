// Spheres and transforms.
#include <orrery/bounds.hpp>

#include "bindings.hpp"
#include "geometry/transform_matrix.hpp"
#include "geometry/validate.hpp"

namespace orrery::python {
namespace {

NDArray<double> convert_poses_to_matrices(const ArrayLike& poses) {
  const Array input = Array::from_contiguous("poses", poses, Dtype::float64);
  std::vector shape(std::from_range, input.shape());
  if (shape.empty() || shape.back() != 7) input.throw_invalid_shape("poses", "(..., 7)");
  shape.pop_back();
  const std::size_t count = std::ranges::fold_left(shape, std::size_t{1}, std::multiplies());
  shape.append_range(std::array{4, 4});
  const Array output = Array::allocate(Dtype::float64, shape);
  const auto* const rows = input.data<std::array<double, 7>>();
  auto* const matrices = output.data<glm::dmat4>();
  call_without_gil([&] {
    for (std::size_t i = 0; i < count; ++i) {
      const Transform transform = to_transform(rows[i]);
      detail::validate_rotation("the rotation of a pose", transform.rotation);
      matrices[i] = glm::transpose(detail::to_matrix(transform));
    }
  });
  return nb::borrow<NDArray<double>>(output);
}

void bind_sphere(nb::module_& module) {
  Record<DSphere>(module, "Sphere", "A solid sphere. A negative radius makes it empty.")
      .add_field("center", &DSphere::center, "The centre, with shape (3,).")
      .add_field("radius", &DSphere::radius, "The radius, in the units of `center`.")
      .def(
          "__init__",
          [](DSphere* self, const ArrayLike& center, double radius) {
            new (self) DSphere{to_vector("center", center), radius};
          },
          "center"_a, "radius"_a, "Create a sphere.")
      .def_prop_ro("empty", &DSphere::empty, "Whether the radius is negative.");
  module.def("merge", &merge<double>, "a"_a, "b"_a,
             "Return the minimal sphere that encloses the spheres `a` and `b`, rounded outward.");
}

void bind_transform(nb::module_& module) {
  Record<Transform>(
      module, "Transform",
      "A uniform scale, then a rotation, then a translation.\n\n"
      "A parameter of this type also accepts a position (3,), a position and a quaternion (7,), or\n"
      "a matrix (4, 4).")
      .add_field("position", &Transform::position, "The translation, with shape (3,).")
      .add_field("rotation", &Transform::rotation, "A quaternion x, y, z, w. It is normalised on use.")
      .add_field("scale", &Transform::scale, "The positive scale factor.")
      .def(
          "__init__",
          [](Transform* self, const ArrayLike& position, const ArrayLike& rotation, double scale) {
            new (self) Transform{to_vector("position", position), to_vector<glm::dquat>("rotation", rotation),
                                 scale};
          },
          "position"_a = nb::make_tuple(0, 0, 0), "rotation"_a = nb::make_tuple(0, 0, 0, 1), "scale"_a = 1.0,
          "Create a transform. `rotation` is a quaternion x, y, z, w.")
      .def_static(
          "from_matrix", [](const TransformLike& matrix) { return to_transform("matrix", matrix); },
          "matrix"_a, "Return the transform of a (4, 4) matrix with no shear, reflection or uneven scale.")
      .def_prop_ro("matrix", &detail::to_matrix, "The (4, 4) matrix, which multiplies column vectors.");
  module.def("to_matrices", &convert_poses_to_matrices, "poses"_a,
             "Return the (..., 4, 4) matrices of `poses`: (..., 7) positions and quaternions x, y, z, w.");
}

}  // namespace

void bind_geometry(nb::module_& module) {
  bind_sphere(module);
  bind_transform(module);
}

}  // namespace orrery::python
