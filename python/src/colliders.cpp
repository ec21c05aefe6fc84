// The geometry of rigid bodies.
#include <orrery/physics.hpp>
#include <orrery/proxies/hull_model.hpp>

#include "bindings.hpp"

namespace orrery::python {
namespace {

using ColliderObject = Reconstructible<Collider>;

void construct_compound(ColliderObject* self,
                        const std::vector<std::pair<ShapeObject, OptionalTransform>>& arguments) {
  std::vector<Collider::Part> parts;
  nb::list converted_arguments;
  for (const auto& [shape, transform] : arguments) {
    parts.push_back({shape.value, to_transform("the transform of a part", transform)});
    converted_arguments.append(nb::make_tuple(ShapeObject(shape), Transform(parts.back().at)));
  }
  new (self) ColliderObject{Collider(parts),
                            nb::make_tuple(nb::type<ColliderObject>(), "__call__", converted_arguments)};
}

ColliderObject make_hull_collider(const std::shared_ptr<const HullModel>& hulls, const SharedModel& model) {
  Collider collider = run_interruptibly([=] {
    const std::vector<ConvexHull> parts = flatten_hulls(*hulls);
    if (!model) return Collider::from_hulls(parts).transformed({hulls->origin});
    if (const std::optional mismatch = find_hull_mismatch(*model, *hulls)) throw Error(*mismatch);
    const Mesh mesh = flatten(*model, hulls->origin);
    return Collider::from_hulls(parts, {mesh.positions, mesh.triangles}).transformed({hulls->origin});
  });
  return {std::move(collider), nb::make_tuple(nb::type<ColliderObject>(), "from_hulls", hulls, model)};
}

}  // namespace

void bind_colliders(nb::module_& module) {
  Record<MassProperties>(module, "MassProperties",
                         "The mass distribution of a solid with a density of 1 kg/m^3.")
      .add_field("volume", &MassProperties::volume, "The volume, in m^3.")
      .add_field("center", &MassProperties::center, "The centre of mass, in the collider's space.")
      .add_field("inertia", &MassProperties::inertia, "The (3, 3) inertia tensor about `center`, in kg m^2.");
  bind_reconstructible<Collider>(module, "Collider",
                                 "Immutable geometry of rigid bodies, with its mass properties.")
      .def("__init__", &construct_compound, "parts"_a,
           "Create a compound of up to 4,096 pairs (shape, transform).")
      .def_static(
          "from_hulls", &make_hull_collider, "hulls"_a, "model"_a.none() = nb::none(),
          "Return a compound of `hulls`, with the mass properties of `model`, or else of their union.\n\n"
          "It is an error if the hulls omit a part of `model`, or extend beyond it by more than their "
          "overshoot.")
      .def(
          "transformed",
          [](nb::pointer_and_handle<ColliderObject> self, const TransformLike& transform) {
            const Transform pose = to_transform("transform", transform);
            return ColliderObject{self.p->value.transformed(pose),
                                  nb::make_tuple(self.h, "transformed", Transform(pose))};
          },
          "transform"_a, "Return this collider moved and scaled by `transform`.")
      .def_prop_ro(
          "bounds", [](const ColliderObject& self) { return self.value.bounds(); },
          "A sphere around all parts.")
      .def_prop_ro(
          "mass", [](const ColliderObject& self) { return self.value.mass(); },
          "The mass properties at unit density.");
}

}  // namespace orrery::python
