// The collision checker.
#include "configurations.hpp"
#include "recorded_checker.hpp"

#include <ranges>

namespace orrery::python {
namespace {

/// The Python class Clearance.
struct NamedClearance : Clearance {
  std::optional<BodyIdPair> body_ids{};
};

/// The converted arguments of the constructor: the robot, and the fields of CheckerOptions.
using CheckerArguments = std::tuple<SharedRobot, std::optional<LinkIdPairs>,
                                    std::vector<std::vector<DSphere>>, std::size_t, Interior>;

/// The content of a pickle.
using CheckerState = std::pair<CheckerArguments, RecordedChecker::Record>;

/// The Python class CollisionChecker.
struct Checker {
  CheckerArguments arguments;
  Kinematics kinematics;
  Synchronized<RecordedChecker> state;

  Checker(CheckerArguments source_arguments, RecordedChecker source)
      : arguments(std::move(source_arguments)),
        kinematics(source.checker().kinematics()),
        state(std::move(source)) {}

  [[nodiscard]] const SharedRobot& robot() const { return std::get<SharedRobot>(arguments); }
};

CollisionChecker build_checker(const CheckerArguments& arguments) {
  const auto& [robot, ignored_pairs, link_spheres, sphere_count, interior] = arguments;
  if (!robot) throw nb::type_error("robot must be a Robot, got None");
  CheckerOptions options{.link_spheres = link_spheres, .sphere_count = sphere_count, .interior = interior};
  if (ignored_pairs) options.ignored_pairs = to_link_pairs(*robot, *ignored_pairs);
  return run_interruptibly([robot, options] { return CollisionChecker(*robot, options); });
}

/// Returns `link_spheres` in the order of `robot.links`.
std::vector<std::vector<DSphere>> to_link_spheres(const Robot& robot,
                                                  const std::map<std::string, ArrayLike>& link_spheres) {
  std::vector<std::vector<DSphere>> ordered_spheres(robot.links.size());
  for (const auto& [name, spheres] : link_spheres)
    ordered_spheres[find_link(robot, name)] = to_rows<DSphere>("an element of link_spheres", spheres);
  for (const Robot::Link& link : robot.links) {
    if (!link.empty() && !link_spheres.contains(link.name))
      throw Error("link_spheres must have every link with geometry, but lacks " + link.name +
                  "; for none, use the shape (0, 4)");
  }
  return ordered_spheres;
}

void construct_checker(Checker* self, const SharedRobot& robot,
                       const std::optional<LinkIdPairs>& ignored_pairs,
                       const std::optional<std::map<std::string, ArrayLike>>& link_spheres,
                       std::size_t sphere_count, const Choice<Interior>& interior) {
  const CheckerArguments arguments{
      robot, ignored_pairs,
      link_spheres ? to_link_spheres(*robot, *link_spheres) : std::vector<std::vector<DSphere>>(),
      sphere_count, to_enum("interior", interior)};
  new (self) Checker(arguments, RecordedChecker(build_checker(arguments)));
}

/// Returns `query(state, configuration)`, which runs without the GIL if `is_long` is set.
template <class Query>
auto query_checker(const Checker& self, const ConfigurationLike& configuration, bool is_long,
                   const Query& query) {
  const std::vector values = to_configuration("configuration", self.kinematics, configuration);
  return call_without_gil(
      [&] {
        return self.state.read([&](const RecordedChecker& state) { return query(state, values); }, !is_long);
      },
      is_long);
}

NDArray<bool> check_batch(const Checker& self, const ArrayLike& configurations, const Progress& progress) {
  const ConfigurationArray input(self.kinematics, configurations);
  auto results = NDArray<bool>::allocate(input.size());
  input.for_each_chunk(progress, [&, output = results.data<bool>()](std::span<const double> values,
                                                                    std::size_t first, std::size_t count) {
    self.state.read(
        [&](const RecordedChecker& state) {
          state.checker().collides_batch(values, {output + first, count});
        },
        /*has_gil=*/false);
  });
  return results;
}

std::vector<BodyIdPair> find_colliding_pairs(const Checker& self, const ConfigurationLike& configuration) {
  return query_checker(self, configuration, /*is_long=*/false,
                       [&](const RecordedChecker& state, std::span<const double> values) {
                         std::vector<BodyPair> collisions;
                         state.checker().find_collisions(values, collisions);
                         std::vector<BodyIdPair> pairs;
                         pairs.reserve(collisions.size());
                         for (const BodyPair& bodies : collisions)
                           pairs.push_back(state.to_body_ids(*self.robot(), bodies));
                         return pairs;
                       });
}

NamedClearance compute_named_clearance(const Checker& self, const ConfigurationLike& configuration) {
  return query_checker(self, configuration, /*is_long=*/true,
                       [&](const RecordedChecker& state, std::span<const double> values) {
                         NamedClearance result{state.checker().compute_clearance(values)};
                         if (std::isfinite(result.distance))
                           result.body_ids = state.to_body_ids(*self.robot(), result.bodies);
                         return result;
                       });
}

ObjectHandle add_checker_object(Checker& self, const std::optional<LinkId>& link,
                                const std::shared_ptr<const ShapeObject>& shape,
                                const OptionalTransform& transform,
                                const std::vector<LinkId>& ignored_links) {
  const auto to_index = [&](const LinkId& id) { return to_link_index(*self.robot(), id); };
  const ObjectArguments arguments{
      link.transform(to_index), shape, to_transform("transform", transform),
      std::vector(std::from_range, std::views::transform(ignored_links, to_index))};
  return self.state.write([&](RecordedChecker& state) { return state.add_object(arguments); });
}

void bind_checker_queries(nb::class_<Checker>& type) {
  type.def(
          "collides",
          [](const Checker& self, const ConfigurationLike& configuration) {
            return query_checker(self, configuration, /*is_long=*/false,
                                 [](const RecordedChecker& state, std::span<const double> values) {
                                   return state.checker().collides(values);
                                 });
          },
          "configuration"_a, "Return whether any tested pair collides at `configuration`.")
      .def("collides_batch", &check_batch, "configurations"_a, nb::kw_only(), "progress"_a = nb::none(),
           "Return the result of `collides` for each row of `configurations`, several times as fast.")
      .def("find_collisions", &find_colliding_pairs, "configuration"_a,
           "Return all the pairs that collide at `configuration`. Each body is a link's name or an object's "
           "handle.")
      .def("compute_clearance", &compute_named_clearance, "configuration"_a,
           "Return the minimum distance over all tested pairs at `configuration`.")
      .def(
          "edge_collides",
          [](const Checker& self, const ConfigurationLike& start, const ConfigurationLike& end) {
            const std::vector end_values = to_configuration("end", self.kinematics, end);
            return query_checker(self, start, /*is_long=*/true,
                                 [&](const RecordedChecker& state, std::span<const double> values) {
                                   return state.checker().edge_collides(values, end_values);
                                 });
          },
          "start"_a, "end"_a,
          "Return False only if every configuration on the line from `start` to `end` is proven to be free.")
      .def(
          "find_free_configuration",
          [](const Checker& self, const ConfigurationLike& target) {
            return query_checker(self, target, /*is_long=*/true,
                                 [](const RecordedChecker& state, std::span<const double> values) {
                                   return find_free_configuration(state.checker(), values);
                                 });
          },
          "target"_a,
          "Return `target` if it is free, or else the nearest free configuration that a search finds.");
}

void bind_checker_objects(nb::class_<Checker>& type) {
  type.def(
          "add_obstacle",
          [](Checker& self, const std::shared_ptr<const ShapeObject>& shape,
             const OptionalTransform& transform, const std::vector<LinkId>& ignored_links) {
            return add_checker_object(self, std::nullopt, shape, transform, ignored_links);
          },
          "shape"_a, "transform"_a = nb::none(), "ignored_links"_a = nb::tuple(),
          "Add `shape` at `transform` in the root link's frame. It is not tested against `ignored_links`.")
      .def(
          "attach_object",
          [](Checker& self, const LinkId& link, const std::shared_ptr<const ShapeObject>& shape,
             const OptionalTransform& transform, const std::vector<LinkId>& ignored_links) {
            return add_checker_object(self, link, shape, transform, ignored_links);
          },
          "link"_a, "shape"_a, "transform"_a = nb::none(), "ignored_links"_a = nb::tuple(),
          "Attach `shape` at `transform` in the frame of `link`. It is not tested against that or "
          "`ignored_links`.")
      .def(
          "set_object_transform",
          [](Checker& self, ObjectHandle handle, const TransformLike& transform) {
            const Transform pose = to_transform("transform", transform);
            self.state.write([&](RecordedChecker& state) { state.set_object_transform(handle, pose); });
          },
          "handle"_a, "transform"_a,
          "Move an obstacle in the root link's frame, or an attached object in its link's.")
      .def(
          "remove_object",
          [](Checker& self, ObjectHandle handle) {
            self.state.write([&](RecordedChecker& state) { return state.remove_object(handle); });
          },
          "handle"_a, "Remove an obstacle or an attached object.");
}

void bind_checker_pickling(nb::class_<Checker>& type) {
  type.def(
          "__reduce__",
          [](const Checker& self) {
            CheckerState state(self.arguments, self.state.read(std::mem_fn(&RecordedChecker::make_record)));
            return reduce_to_state(nb::type<Checker>(), nb::cast(std::move(state), nb::rv_policy::copy));
          },
          nb::sig(reduce_signature))
      .def(
          "__setstate__",
          [](Checker* self, const CheckerState& state) {
            new (self) Checker(state.first, RecordedChecker(build_checker(state.first), state.second));
          },
          nb::sig("def __setstate__(self, state: tuple[typing.Any, ...], /) -> None"));
}

}  // namespace

void bind_collision_checker(nb::module_& module) {
  bind_handle<ObjectHandle>(module, "ObjectHandle",
                            "Identifies an obstacle or an attached object of a checker.");
  Record<NamedClearance>(module, "Clearance",
                         "The closest pair of a configuration, in the root link's frame.")
      .add_field("distance", &Clearance::distance,
                 "In metres: 0 in a collision, and infinite if no pair is tested.")
      .add_field("bodies", &NamedClearance::body_ids,
                 "The two bodies, each a link's name or an object's handle.")
      .add_field("on_first", &Clearance::on_first,
                 "The point of the first body that is closest to the second.")
      .add_field("on_second", &Clearance::on_second,
                 "The point of the second body that is closest to the first.");

  nb::class_<Checker> type(module, "CollisionChecker", nb::is_final(),
                           "Tests configurations of a robot exactly, against itself and against obstacles.");
  type.def("__init__", &construct_checker, "robot"_a, nb::kw_only(), "ignored_pairs"_a = nb::none(),
           "link_spheres"_a = nb::none(), "sphere_count"_a = 0, "interior"_a = Interior::closed_parts,
           "Build a checker.\n\n"
           "`ignored_pairs` are pairs of link names or indices, usually from `analyze_self_collision`; by "
           "default,\n"
           "the adjacent links. `link_spheres` replaces all geometry with (n, 4) spheres by link name, and\n"
           "`sphere_count` with that many spheres that are proven to cover it.")
      .def_prop_ro(
          "kinematics",
          [](const Checker& self) { return make_kinematics_object(self.robot(), self.kinematics); },
          "The kinematics, which define the configurations.")
      .def(
          "copy",
          [](const Checker& self) {
            return new Checker(self.arguments,
                               self.state.read([](const RecordedChecker& state) { return state; }));
          },
          nb::rv_policy::take_ownership,
          "Return a checker with its own objects, which have the same handles.");
  bind_checker_queries(type);
  bind_checker_objects(type);
  bind_checker_pickling(type);
}

}  // namespace orrery::python
