// Collision shapes, and the queries between two of them.
#include <orrery/collision.hpp>
#include <orrery/proxies/collision_shape.hpp>

#include "bindings.hpp"

namespace orrery::python {
namespace {

/// Returns `shape`, which the static method `factory_name` of Shape creates from `arguments`.
ShapeObject make_shape_object(Shape shape, const char* factory_name, const auto&... arguments) {
  return {std::move(shape),
          nb::make_tuple<nb::rv_policy::copy>(nb::type<ShapeObject>(), factory_name, arguments...)};
}

ShapeObject make_model_shape(const SharedModel& model, const Choice<Precision>& precision_choice,
                             const Choice<Interior>& interior_choice) {
  constexpr std::size_t max_uninterrupted_vertex_count = 50'000;
  const Precision precision = to_enum("precision", precision_choice);
  const Interior interior = to_enum("interior", interior_choice);
  const bool is_long = precision == Precision::spheres || precision == Precision::hulls ||
                       model->vertex_count() > max_uninterrupted_vertex_count;
  return make_shape_object(
      run_interruptibly([=] { return collision_shape(*model, precision, interior); }, is_long), "_from_model",
      model, precision, interior);
}

ShapeObject make_array_shape(const ArrayLike& vertices, const std::optional<ArrayLike>& faces,
                             Precision precision, const Choice<Interior>& interior) {
  return make_model_shape(std::make_shared<ModelFile>(to_model(vertices, faces)), precision, interior);
}

/// Returns the result of `method`, which is called `method_name` in Python and whose parameter is `name`.
auto wrap_shape_modifier(Shape (Shape::*method)(const glm::dvec3&) const, const char* method_name,
                         const char* name) {
  return [=](nb::pointer_and_handle<ShapeObject> self, const ArrayLike& argument) {
    const glm::dvec3 vector = to_vector(name, argument);
    return ShapeObject{call_without_gil([&] { return (self.p->value.*method)(vector); }),
                       nb::make_tuple(self.h, method_name, vector)};
  };
}

void bind_shape_factories(nb::class_<ShapeObject>& type) {
  type.def_static(
          "sphere", [](double radius) { return make_shape_object(Shape::sphere(radius), "sphere", radius); },
          "radius"_a, "Return a sphere around the origin.")
      .def_static(
          "capsule",
          [](const ArrayLike& start, const ArrayLike& end, double radius) {
            const glm::dvec3 start_point = to_vector("start", start);
            const glm::dvec3 end_point = to_vector("end", end);
            return make_shape_object(Shape::capsule(start_point, end_point, radius), "capsule", start_point,
                                     end_point, radius);
          },
          "start"_a, "end"_a, "radius"_a,
          "Return the points within `radius` of the segment from `start` to `end`.")
      .def_static(
          "box",
          [](const ArrayLike& size) {
            const glm::dvec3 side_lengths = to_vector("size", size);
            return make_shape_object(Shape::box(side_lengths), "box", side_lengths);
          },
          "size"_a, "Return a box around the origin, with the three full side lengths `size`.")
      .def_static(
          "cylinder",
          [](double radius, double length) {
            return make_shape_object(Shape::cylinder(radius, length), "cylinder", radius, length);
          },
          "radius"_a, "length"_a, "Return a cylinder around the origin, along the y axis.")
      .def_static(
          "spheres",
          [](const SpheresLike& spheres) {
            const std::vector rows = to_spheres("spheres", spheres);
            return make_shape_object(call_without_gil([&] { return Shape::spheres(rows); }), "spheres", rows);
          },
          "spheres"_a, "Return the union of `spheres`: a model's cover, or (n, 4) centres and radii.")
      .def_static(
          "hull",
          [](const ArrayLike& vertices) {
            return make_array_shape(vertices, {}, Precision::hull, Interior::closed_parts);
          },
          "vertices"_a, "Return the convex hull of the (n, 3) `vertices`.")
      .def_static(
          "mesh",
          [](const ArrayLike& vertices, const ArrayLike& faces, const Choice<Interior>& interior) {
            return make_array_shape(vertices, faces, Precision::triangles, interior);
          },
          "vertices"_a, "faces"_a, "interior"_a = Interior::closed_parts,
          "Return the mesh with the (n, 3) `vertices` and the (m, 3) `faces`. `interior` decides what is "
          "inside.")
      .def_static("_from_model", &make_model_shape);
}

void bind_shape_class(nb::module_& module) {
  auto type = bind_reconstructible<Shape>(
      module, "Shape",
      "Immutable collision geometry, which any number of threads can query at any transforms.");
  using enum Shape::Kind;
  bind_enum<Shape::Kind>(type, "Kind", "The type of a shape's geometry.",
                         {{"sphere", sphere},
                          {"capsule", capsule},
                          {"box", box},
                          {"hull", hull},
                          {"spheres", spheres},
                          {"mesh", mesh},
                          {"cylinder", cylinder}});
  bind_shape_factories(type);
  type.def("translated", wrap_shape_modifier(&Shape::translated, "translated", "offset"), "offset"_a,
           "Return this shape moved by `offset`, in constant time.")
      .def("scaled", wrap_shape_modifier(&Shape::scaled, "scaled", "factors"), "factors"_a,
           "Return this shape rebuilt with the three scale `factors`. A negative one mirrors it.")
      .def(
          "bounds",
          [](const ShapeObject& self, const OptionalTransform& transform) {
            return self.value.bounds(to_transform("transform", transform));
          },
          "transform"_a = nb::none(), "Return the minimal bounding sphere at `transform`, in constant time.")
      .def_prop_ro(
          "kind", [](const ShapeObject& self) { return self.value.kind(); }, "The type of the geometry.")
      .def_prop_ro(
          "solid", [](const ShapeObject& self) { return self.value.solid(); },
          "Whether the shape has an interior. A mesh of open surfaces has none.");
}

void bind_pair_results(nb::module_& module) {
  constexpr const char* piece_a_doc = "The index of the triangle or sphere of `a`, or 0.";
  constexpr const char* piece_b_doc = "The index of the triangle or sphere of `b`, or 0.";
  Record<Separation>(module, "Separation", "The closest points of two shapes, in world space.")
      .add_field("distance", &Separation::distance,
                 "The distance, which is 0 exactly if the shapes intersect.")
      .add_field("on_a", &Separation::on_a, "The point of `a` that is closest to `b`.")
      .add_field("on_b", &Separation::on_b, "The point of `b` that is closest to `a`.")
      .add_field("piece_a", &Separation::piece_a, piece_a_doc)
      .add_field("piece_b", &Separation::piece_b, piece_b_doc);
  Record<Contact>(module, "Contact", "A contact point between two shapes, in world space.")
      .add_field("point", &Contact::point, "The point midway between the surfaces.")
      .add_field("normal", &Contact::normal, "The unit normal, from `a` toward `b`.")
      .add_field("depth", &Contact::depth, "The penetration depth, which is negative within the margin.")
      .add_field("piece_a", &Contact::piece_a, piece_a_doc)
      .add_field("piece_b", &Contact::piece_b, piece_b_doc);
}

/// Defines `query`, whose first parameters are two shapes and their transforms.
template <class... Options, class Query, class... Extra>
void bind_pair_query(nb::module_& module, const char* name, Query query, const Extra&... extra) {
  module.def(
      name,
      [query](const ShapeObject& a, const OptionalTransform& transform_a, const ShapeObject& b,
              const OptionalTransform& transform_b, Options... options) {
        const Transform pose_a = to_transform("transform_a", transform_a);
        const Transform pose_b = to_transform("transform_b", transform_b);
        const bool has_two_meshes =
            a.value.kind() == Shape::Kind::mesh && b.value.kind() == Shape::Kind::mesh;
        return call_without_gil([&] { return query(a.value, pose_a, b.value, pose_b, options...); },
                                has_two_meshes);
      },
      "a"_a, "transform_a"_a.none(), "b"_a, "transform_b"_a.none(), extra...);
}

}  // namespace

void bind_shapes(nb::module_& module) {
  bind_enum<Interior>(
      module, "Interior",
      "Which points are inside a mesh: those in its closed components, those with a winding number\n"
      "of at least 0.5, or none.",
      {{"closed_parts", Interior::closed_parts},
       {"winding", Interior::winding},
       {"hollow", Interior::hollow}});
  using enum Precision;
  bind_enum<Precision>(module, "Precision",
                       "The type of proxy that `collision_shape` builds. Each contains the model.",
                       {{"sphere", sphere},
                        {"parts", parts},
                        {"spheres", spheres},
                        {"hull", hull},
                        {"hulls", hulls},
                        {"triangles", triangles}});
  bind_shape_class(module);
  module.def("collision_shape", &make_model_shape, "model"_a, "precision"_a = triangles,
             "interior"_a = Interior::closed_parts,
             "Return one shape for all instances of `model`. `interior` applies to `Precision.triangles`.");

  bind_pair_results(module);
  bind_pair_query<double>(
      module, "intersects", [](const auto&... arguments) { return intersects(arguments...); },
      "margin"_a = 0.0,
      "Return whether two shapes intersect or are at most `margin` apart. A shape inside a solid intersects "
      "it.");
  bind_pair_query(
      module, "distance", [](const auto&... arguments) { return orrery::distance(arguments...); },
      "Return the distance and the closest points between two shapes.");
  bind_pair_query<double>(
      module, "contacts",
      [](const Shape& a, const Transform& transform_a, const Shape& b, const Transform& transform_b,
         double margin) {
        std::vector<Contact> results;
        contacts(a, transform_a, b, transform_b, results, margin);
        return results;
      },
      "margin"_a = 0.0,
      "Return up to four contacts for each pair of primitives that are at most `margin` apart.");
}

}  // namespace orrery::python
