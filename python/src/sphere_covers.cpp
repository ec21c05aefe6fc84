// Sphere covers of models and robots, and their measurement.
#include <orrery/proxies.hpp>

#include "bindings.hpp"
#include "proxies/formats/sphere_formats.hpp"

namespace orrery::python {
namespace {

using SharedSpheres = std::shared_ptr<const SphereModel>;

void bind_rates(nb::module_& module) {
  using Rates = SelfCollisionRates;
  Record<Rates> type(module, "SelfCollisionRates",
                     "How often a robot's spheres and meshes disagree, in random configurations.");
  Record<Rates::Pair>(type, "Pair", "The false positives of one pair of links.")
      .add_field("links", &Rates::Pair::links, "The names of the two links.")
      .add_field("false_positive_rate", &Rates::Pair::false_positive_rate,
                 "The fraction of the valid configurations in which their spheres overlap.");
  type.add_field("valid_count", &Rates::valid_count, "The configurations in which no meshes collide.")
      .add_field("false_positive_count", &Rates::false_positive_count,
                 "The valid configurations in which spheres overlap.")
      .add_field("collision_count", &Rates::collision_count, "The configurations in which meshes collide.")
      .add_field("miss_count", &Rates::miss_count,
                 "The colliding configurations in which no spheres overlap.")
      .add_field("worst_pairs", &Rates::worst_pairs, "Up to five pairs with the most false positives.")
      .def_prop_ro("false_positive_rate", &Rates::false_positive_rate,
                   "`false_positive_count / valid_count`, or 0.")
      .def_prop_ro("miss_rate", &Rates::miss_rate, "`miss_count / collision_count`, or 0.");
}

void construct_sphere_model(SphereModel* self, const nb::typed<nb::mapping, nb::str, ArrayLike>& groups,
                            bool robot) {
  SphereModel spheres{.robot = robot};
  for (const nb::handle item : groups.items())
    spheres.groups.push_back(
        {nb::cast<std::string>(item[0]), to_rows<DSphere>("an element of groups", item[1])});
  new (self) SphereModel(std::move(spheres));
}

void bind_sphere_model(nb::module_& module) {
  Record<SphereModel> type(module, "SphereModel",
                           "Named groups of spheres that represent a model or a robot.");
  Record<SphereModel::Group>(type, "Group", "The spheres of one link, one part, or a whole model.")
      .add_field("name", &SphereModel::Group::name, "The name of the link or part; empty for a whole model.")
      .add_field("spheres", &SphereModel::Group::spheres,
                 "The (n, 4) centres and radii, in the link's frame or the model's.");
  Record<SphereModel::IgnoredLinks>(type, "IgnoredLinks", "Two links whose spheres a planner must not test.")
      .add_field("links", &SphereModel::IgnoredLinks::links, "The names of the two links.")
      .add_field("reason", &SphereModel::IgnoredLinks::reason, "Why they are ignored, if that is known.");
  type.add_field("source", &SphereModel::source, "The path of the model or URDF file, which may be empty.")
      .add_field("robot", &SphereModel::robot, "Whether the groups are the links of a robot.")
      .add_field("groups", &SphereModel::groups, "The groups, in the order of the links or parts.")
      .add_field("overshoot", &SphereModel::overshoot,
                 "An upper bound on how far the spheres extend outside the geometry.")
      .add_field("below_floor", &SphereModel::below_floor, "The maximum depth of a sphere below `floor`.")
      .add_field("ignored_pairs", &SphereModel::ignored_pairs, "The pairs that self-collision checks ignore.")
      .add_field("home", &SphereModel::home, "The robot's default pose, by joint name.")
      .add_field("locked_joints", &SphereModel::locked_joints, "The joints that the planner does not move.")
      .add_field("attached_to", &SphereModel::attached_to,
                 "The link that holds the group \"attached_object\", if any.")
      .add_field("self_collision_groups", &SphereModel::self_collision_groups,
                 "The spheres that a cuRobo or XRDF file uses for self-collision.")
      .add_field("rates", &SphereModel::rates, "The error rates, on configurations that the fit did not use.")
      .add_field("links_without_geometry", &SphereModel::links_without_geometry,
                 "The links with only visual geometry.")
      .add_field("sufficient_count", &SphereModel::sufficient_count,
                 "If spheres overlap in `home`, a count that separates them, or else 0.")
      .add_field("home_error", &SphereModel::home_error,
                 "If spheres overlap in `home`, the links and the remedy.")
      .add_field("warnings", &SphereModel::warnings, "The problems that did not prevent fitting or reading.")
      .def(
          "__init__", &construct_sphere_model, "groups"_a, nb::kw_only(), "robot"_a,
          "Create a model from (n, 4) centres and radii by name. With `robot`, the names are those of links.")
      .def_prop_ro("spheres", &SphereModel::spheres, nb::rv_policy::move,
                   "The (n, 4) centres and radii of all groups. A robot's remain in their links' frames.");
}

void bind_check_classes(nb::module_& module) {
  Record<CoverCheck>(module, "CoverCheck",
                     "The coverage and tightness of spheres around a mesh, in its units.")
      .add_field("uncovered", &CoverCheck::uncovered,
                 "The sampled fraction of the area that is outside every sphere.")
      .add_field("worst_gap", &CoverCheck::worst_gap,
                 "A bound on the distance from the surface to a sphere; 0 proves coverage.")
      .add_field("solid_gap", &CoverCheck::solid_gap,
                 "A bound on the distance from the surface or the interior to a sphere.")
      .add_field("overshoot", &CoverCheck::overshoot,
                 "A bound on how far the spheres extend outside the mesh.")
      .add_field("area", &CoverCheck::area, "The surface area of the mesh.")
      .add_field("mesh_volume", &CoverCheck::mesh_volume, "The volume of the mesh, to about 1%.")
      .add_field("sphere_volume", &CoverCheck::sphere_volume,
                 "The volume of the spheres' union, to about 1%.")
      .def_prop_ro("volume_ratio", &CoverCheck::volume_ratio, "`sphere_volume / mesh_volume`.");
  Record<RobotCheck>(module, "RobotCheck", "The coverage and tightness of a robot's spheres, in metres.")
      .add_field("total", &RobotCheck::total, "The aggregate over the links.")
      .add_field("links", &RobotCheck::links, "The name and the measurements of each link that has geometry.")
      .add_field("unmatched", &RobotCheck::unmatched, "The names of the groups that match no such link.")
      .add_field("rates", &RobotCheck::rates, "The false positives and the misses, on 10,000 configurations.")
      .add_field("links_without_geometry", &RobotCheck::links_without_geometry,
                 "The links with only visual geometry.")
      .add_field("warnings", &RobotCheck::warnings, "The problems that did not prevent the check.");
}

SphereModel cover_model(const SharedModel& model, std::size_t count, double overshoot, double effort,
                        bool weight_by_density, std::uint64_t seed, const std::optional<ArrayLike>& floor,
                        bool separate_parts, const Progress& progress) {
  SphereModel spheres =
      run_job(progress, [=, plane = to_vector<glm::dvec4>("floor", floor)](const ProgressFunction& report) {
        return cover(*model, {count, overshoot},
                     {separate_parts, plane, {effort, weight_by_density, seed, report}});
      });
  spheres.source = model->file.value_or("");
  return spheres;
}

/// The argument `attached_object`: a link's name, a model, and its transform in the link's frame.
using AttachedObjectArgument = std::optional<std::tuple<std::string, SharedModel, OptionalTransform>>;

std::optional<AttachedObject> to_attached_object(const AttachedObjectArgument& argument) {
  if (!argument) return std::nullopt;
  const auto& [link, model, transform] = *argument;
  if (!model) throw nb::type_error("the model of attached_object must be a Model, got None");
  return AttachedObject{geometry_of(*model), link,
                        to_transform("the transform of attached_object", transform)};
}

SphereModel cover_robot(const SharedRobot& robot, std::size_t count, double overshoot, double effort,
                        bool weight_by_density, std::uint64_t seed, const std::optional<ArrayLike>& floor,
                        const std::map<std::string, std::size_t>& link_counts,
                        const std::map<std::string, double>& link_overshoots,
                        const Choice<CoverObjective>& objective, const LinkIdPairs& srdf_pairs,
                        const std::optional<JointValues>& home, const JointValues& locked_joints,
                        const std::vector<std::string>& skipped_links,
                        const AttachedObjectArgument& attached_object, const Progress& progress) {
  RobotCoverOptions options{.floor = to_vector<glm::dvec4>("floor", floor),
                            .fit = {effort, weight_by_density, seed},
                            .objective = to_enum("objective", objective),
                            .setup = {to_link_pairs(*robot, srdf_pairs), home, locked_joints, skipped_links,
                                      to_attached_object(attached_object)}};
  for (const auto& [name, link_count] : link_counts) options.links[name].count = link_count;
  for (const auto& [name, link_overshoot] : link_overshoots) options.links[name].overshoot = link_overshoot;
  SphereModel spheres = run_job(progress, [=](const ProgressFunction& report) mutable {
    options.fit.progress = report;
    return cover(*robot, {count, overshoot}, options);
  });
  spheres.home_error = translate_message(spheres.home_error);
  for (std::string& warning : spheres.warnings) warning = translate_message(warning);
  issue_warnings(spheres.warnings);
  return spheres;
}

CoverCheck check_model_cover(const SharedModel& model, const SpheresLike& spheres, const Progress& progress) {
  return run_job(progress, [model, rows = to_spheres("spheres", spheres)](const ProgressFunction& report) {
    return check_cover(*model, rows, report);
  });
}

RobotCheck check_robot_cover(const SharedRobot& robot, const SharedSpheres& spheres,
                             const LinkIdPairs& srdf_pairs, const std::optional<JointValues>& home,
                             const JointValues& locked_joints, const std::vector<std::string>& skipped_links,
                             const AttachedObjectArgument& attached_object, const Progress& progress) {
  const RobotSetup setup{to_link_pairs(*robot, srdf_pairs), home, locked_joints, skipped_links,
                         to_attached_object(attached_object)};
  RobotCheck check = run_job(
      progress, [=](const ProgressFunction& report) { return check_cover(*robot, *spheres, setup, report); });
  for (std::string& warning : check.warnings) warning = translate_message(warning);
  issue_warnings(check.warnings);
  return check;
}

void bind_cover_functions(nb::module_& module) {
  const CoverOptions defaults;
  module.def("cover", &cover_robot, "robot"_a, "count"_a = 0, nb::kw_only(), "overshoot"_a = 0.0,
             "effort"_a = defaults.effort, "weight_by_density"_a = false, "seed"_a = 0,
             "floor"_a = nb::none(), "link_counts"_a = nb::dict(), "link_overshoots"_a = nb::dict(),
             "objective"_a = CoverObjective::self_collision, "srdf_pairs"_a = nb::tuple(),
             "home"_a = nb::none(), "locked_joints"_a = nb::dict(), "skipped_links"_a = nb::tuple(),
             "attached_object"_a = nb::none(), "progress"_a = nb::none(),
             "Return spheres that are proven to cover each link of `robot`, with its ignorable pairs and a "
             "home pose.\n\n"
             "Give either the total `count`, or the maximum `overshoot` in metres. `link_counts` and "
             "`link_overshoots`\n"
             "override that, and `skipped_links` get no spheres; their names may contain * and ?. "
             "`attached_object` is\n"
             "the tuple (link name, model, transform).");
  bind_model_function(
      module, "cover", &cover_model, "count"_a = 0, nb::kw_only(), "overshoot"_a = 0.0,
      "effort"_a = defaults.effort, "weight_by_density"_a = false, "seed"_a = 0, "floor"_a = nb::none(),
      "separate_parts"_a = false, "progress"_a = nb::none(),
      "Return spheres that are proven to cover every triangle, and the interior of a closed mesh.\n\n"
      "Give either their `count`, or their maximum `overshoot` beyond the mesh. `effort` scales the search "
      "time,\n"
      "and affects only tightness. `floor` is a plane (a, b, c, d) to keep the spheres above.");
  module.def("check_cover", &check_robot_cover, "robot"_a, "spheres"_a, nb::kw_only(),
             "srdf_pairs"_a = nb::tuple(), "home"_a = nb::none(), "locked_joints"_a = nb::dict(),
             "skipped_links"_a = nb::tuple(), "attached_object"_a = nb::none(), "progress"_a = nb::none(),
             "Measure how well `spheres`, from any source, cover the links of `robot`, and their "
             "self-collision errors.");
  bind_model_function(module, "check_cover", &check_model_cover, "spheres"_a, nb::kw_only(),
                      "progress"_a = nb::none(),
                      "Measure how well `spheres`, from any source, cover a mesh.");
}

}  // namespace

std::vector<DSphere> to_spheres(const char* name, const SpheresLike& argument) {
  if (!nb::isinstance<SphereModel>(argument)) return to_rows<DSphere>(name, argument);
  const auto& spheres = nb::cast<const SphereModel&>(argument);
  detail::proxies::validate_sphere_kind(spheres, /*is_robot=*/false);
  return spheres.spheres();
}

void bind_sphere_covers(nb::module_& module) {
  bind_enum<CoverObjective>(
      module, "CoverObjective", "What a robot's spheres minimise: false self-collisions, or the overshoot.",
      {{"self_collision", CoverObjective::self_collision}, {"overshoot", CoverObjective::overshoot}});
  bind_rates(module);
  bind_sphere_model(module);
  bind_check_classes(module);
  bind_cover_functions(module);
}

}  // namespace orrery::python
