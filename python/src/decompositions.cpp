// Convex decompositions of models and robots.
#include <orrery/proxies.hpp>

#include "bindings.hpp"

namespace orrery::python {
namespace {

void bind_hull_classes(nb::module_& module) {
  Record<ConvexHull>(module, "ConvexHull", "A convex polytope with a nonzero volume.")
      .add_field("vertices", &ConvexHull::vertices, "The (n, 3) vertices, relative to `HullModel.origin`.")
      .add_field("triangles", &ConvexHull::triangles, "The (m, 3) indices, counter-clockwise from outside.");
  Record<HullModel> type(module, "HullModel",
                         "Named groups of convex hulls that represent a model or a robot.");
  Record<HullModel::Group>(type, "Group", "The hulls of one link, or of a whole model.")
      .add_field("name", &HullModel::Group::name, "The name of the link; empty for a model.")
      .add_field("hulls", &HullModel::Group::hulls, "The hulls, in the link's frame or the model's.");
  type.add_field("source", &HullModel::source, "The path of the model or URDF file, which may be empty.")
      .add_field("robot", &HullModel::robot, "Whether the groups are the links of a robot.")
      .add_field("groups", &HullModel::groups,
                 "One group for a model, or one for each link that has geometry.")
      .add_field("origin", &HullModel::origin,
                 "The offset to add to every vertex; nonzero only far from the origin.")
      .add_field("overshoot", &HullModel::overshoot,
                 "An upper bound on how far the hulls extend outside the geometry.")
      .def_prop_ro("hull_count", &HullModel::hull_count, "The number of hulls, summed over the groups.");
}

/// `Source` is ModelFile or Robot.
template <class Source>
HullModel decompose_source(const std::shared_ptr<const Source>& source, std::size_t count, double overshoot,
                           std::size_t max_vertex_count, const Choice<Interior>& interior, std::uint64_t seed,
                           const Progress& progress) {
  HullModel hulls =
      run_job(progress, [=, rule = to_enum("interior", interior)](const ProgressFunction& report) {
        return decompose_convex(
            *source, {count, overshoot},
            {.max_vertex_count = max_vertex_count, .seed = seed, .progress = report, .interior = rule});
      });
  hulls.source = std::optional(source->file).value_or("");
  return hulls;
}

}  // namespace

void bind_decompositions(nb::module_& module) {
  bind_hull_classes(module);
  const DecompositionOptions defaults;
  const auto options = std::tuple("count"_a = 0, nb::kw_only(), "overshoot"_a = 0.0,
                                  "max_vertex_count"_a = defaults.max_vertex_count,
                                  "interior"_a = defaults.interior, "seed"_a = 0, "progress"_a = nb::none());
  std::apply(
      [&](const auto&... option) {
        module.def("decompose_convex", &decompose_source<Robot>, "robot"_a, option...,
                   "Return convex hulls that are proven to cover each link. `count` or `overshoot` applies "
                   "to each.");
        bind_model_function(
            module, "decompose_convex", &decompose_source<ModelFile>, option...,
            "Return convex hulls that are proven to cover every triangle, and the interior of each closed "
            "part.\n\n"
            "Give either their maximum `count`, or their maximum `overshoot` beyond the mesh. With neither, "
            "they are\n"
            "those that physics uses: at most 256, which aim for 1% of the bounding box's diagonal.");
      },
      options);
}

}  // namespace orrery::python
