// Models, and the bounding spheres of models and points.
#include <orrery/assets.hpp>
#include <orrery/proxies/model_bounds.hpp>

#include "bindings.hpp"
#include "core/format.hpp"

namespace orrery::python {
namespace {

/// Below this number of vertices, a call takes a few microseconds, and keeps the GIL.
constexpr std::size_t max_quick_vertex_count = 4096;

/// Narrows `faces` to 32 bits. `make_model` checks them against the vertex count.
std::vector<glm::uvec3> to_triangles(const ArrayLike& faces) {
  const Array array = Array::from_contiguous("faces", faces, Dtype::int64);
  array.validate_shape("faces", {any_size, 3});
  std::vector<glm::uvec3> triangles(array.row_count());
  const auto* const indices = array.data<std::int64_t>();
  for (std::size_t i = 0; i < 3 * triangles.size(); ++i) {
    if (!std::in_range<std::uint32_t>(indices[i]))
      detail::throw_error("faces must have indices in [0, 2**32), got {} in row {}", indices[i], i / 3);
    triangles[i / 3][static_cast<int>(i % 3)] = static_cast<std::uint32_t>(indices[i]);
  }
  return triangles;
}

template <class Position>
ModelFile convert_mesh(const Array& vertices, const std::optional<ArrayLike>& faces) {
  std::vector positions = to_rows<Position>("vertices", vertices);
  std::vector triangles = faces ? to_triangles(*faces) : std::vector<glm::uvec3>();
  return {call_without_gil([&] { return make_model(std::move(positions), std::move(triangles)); })};
}

ModelFile read_model_file(const std::filesystem::path& file, bool weld, bool turn_up_axis,
                          const Progress& progress) {
  const auto read_file = [=](const ProgressFunction& report) {
    return read_model(file, {.weld = weld, .turn_up_axis = turn_up_axis, .progress = report});
  };
  // A small file is not worth starting a thread, unless its data is in other files.
  constexpr std::uintmax_t max_quick_file_size = 1 << 20;
  std::error_code error;
  const bool is_quick = !progress && file.extension() != ".gltf" &&
                        std::filesystem::file_size(file, error) <= max_quick_file_size;
  ModelFile model{is_quick ? call_without_gil([&] { return read_file({}); }) : run_job(progress, read_file),
                  std::filesystem::absolute(file)};
  issue_warnings(model.warnings);
  return model;
}

template <class T>
DSphere fit_sphere(Array points, FitMethod method) {
  // A view needs adjacent coordinates, and rows in ascending order.
  if (points.strides()[1] != sizeof(T) || std::cmp_less(points.strides()[0], 3 * sizeof(T)))
    points = Array::from_contiguous("points", points, DtypeOf<T>::value);
  const std::size_t stride = std::max<std::ptrdiff_t>(points.strides()[0], 3 * sizeof(T));
  const BasicPointView<T> view(points.data<T>(), points.row_count(), stride);
  return call_without_gil([&] { return enclosing_sphere(view, method); },
                          view.size() > max_quick_vertex_count);
}

DSphere fit_sphere_to_points(const ArrayOverload& points, const Choice<FitMethod>& method) {
  const Array array = Array::from_reals("points", points);
  array.validate_shape("points", {any_size, 3});
  return (array.is_float32() ? fit_sphere<float> : fit_sphere<double>)(array, to_enum("method", method));
}

/// Returns `fit(model, method)`, which takes seconds if the model has billions of instanced vertices.
template <class Result, Result (*fit)(const Model&, FitMethod)>
Result fit_to_model(const SharedModel& model, const Choice<FitMethod>& method) {
  constexpr std::size_t max_uninterrupted_vertex_count = 10'000'000;
  return run_interruptibly(
      [model, fit_method = to_enum("method", method)] { return fit(*model, fit_method); },
      model->vertex_count() > max_uninterrupted_vertex_count);
}

void bind_model_classes(nb::module_& module) {
  Record<Mesh>(module, "Mesh", "An indexed triangle mesh, or a point cloud.")
      .add_field("positions", &Mesh::positions, "The (n, 3) vertices, in mesh space.")
      .add_field("triangles", &Mesh::triangles, "The (m, 3) indices into `positions`.")
      .add_field("rounding", &Mesh::rounding,
                 "An upper bound on how far rounding and welding moved a vertex.");
  Record<Instance>(module, "Instance", "One use of a mesh in a model.")
      .add_field("mesh", &Instance::mesh, "An index into `Model.meshes`.")
      .add_field("part", &Instance::part, "An index into `Model.parts`.")
      .add_field("transform", &Instance::transform,
                 "The (4, 4) matrix from mesh space to the model's space.");
  Record<ModelFile>(module, "Model", "The geometry of a model: meshes, and their instances.")
      .add_field("file", &ModelFile::file, "The absolute path that the model was read from, if any.")
      .add_field("meshes", &Model::meshes,
                 "The meshes, each stored once. `flatten` applies their transforms.")
      .add_field("instances", &Model::instances, "The instances of the meshes.")
      .add_field("parts", &Model::parts, "The names of the groups, solids or nodes that have geometry.")
      .add_field("warnings", &Model::warnings, "The problems that did not prevent reading.")
      .add_field("auxiliary_files", &Model::auxiliary_files, "The other files that were read.")
      .add_field("is_y_up", &Model::is_y_up, "Whether +Y is known to be up, so that MJCF and URDF rotate it.")
      .def(
          "__init__",
          [](ModelFile* self, const ArrayLike& vertices, const std::optional<ArrayLike>& faces) {
            new (self) ModelFile(to_model(vertices, faces));
          },
          "vertices"_a, "faces"_a = nb::none(),
          "Create a model from (n, 3) `vertices` and (m, 3) integer `faces`, which are copied.\n\n"
          "Its bounds and covers contain the exact vertices, also those of a float64 array far from the "
          "origin.")
      .def_prop_ro(
          "vertex_count", [](const ModelFile& self) { return self.vertex_count(); },
          "The number of vertices, summed over the instances.")
      .def_prop_ro(
          "triangle_count", [](const ModelFile& self) { return self.triangle_count(); },
          "The number of triangles, summed over the instances.");
}

}  // namespace

ModelFile to_model(const ArrayLike& vertices, const std::optional<ArrayLike>& faces) {
  const Array array = Array::from_reals("vertices", vertices);
  return array.is_float32() ? convert_mesh<glm::vec3>(array, faces) : convert_mesh<glm::dvec3>(array, faces);
}

void bind_models(nb::module_& module) {
  bind_model_classes(module);
  module.def(
      "read_model", &read_model_file, "file"_a, nb::kw_only(), "weld"_a = true, "turn_up_axis"_a = true,
      "progress"_a = nb::none(),
      "Read the geometry of an OBJ, STL, PLY, OFF, glTF, GLB, COLLADA or FBX file.\n\n"
      "`weld` merges the equal vertices of an STL file. COLLADA and FBX are converted to metres with +Y up;\n"
      "without `turn_up_axis`, COLLADA keeps its axes, as in ROS.");
  module.def(
      "flatten",
      [](const SharedModel& model, const ArrayLike& origin) {
        const glm::dvec3 offset = to_vector("origin", origin);
        return call_without_gil([&] { return flatten(*model, offset); });
      },
      "model"_a, "origin"_a = nb::make_tuple(0, 0, 0),
      "Return all instances of `model` as one mesh. `origin` is subtracted before rounding to float32.");

  using enum FitMethod;
  bind_enum<FitMethod>(module, "FitMethod",
                       "The algorithm of `enclosing_sphere`. All but `exact` give larger spheres.",
                       {{"exact", exact}, {"bubble", bubble}, {"ritter", ritter}, {"box", box}});
  module.def("enclosing_sphere", &fit_to_model<DSphere, enclosing_sphere>, "model"_a, "method"_a = exact,
             "Return the minimal sphere around all instances of `model`.");
  module.def(
      "enclosing_sphere", &fit_sphere_to_points, "points"_a, "method"_a = exact,
      "Return the minimal sphere around the (n, 3) `points`, which is empty if there are none.\n\n"
      "Every point is inside it in exact arithmetic, and its radius is at most 1 + 2e-6 times the minimum.");
  module.def("part_spheres", &fit_to_model<std::vector<DSphere>, part_spheres>, "model"_a, "method"_a = exact,
             "Return the minimal sphere of each of `model.parts`, as (n, 4) centres and radii.");
}

}  // namespace orrery::python
