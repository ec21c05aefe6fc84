// SRDF files, and the analysis of which link pairs can be ignored.
#include <orrery/robot.hpp>

#include "bindings.hpp"

#include <ranges>

namespace orrery::python {
namespace {

// Python's results have the names of links, not their indices, so that using one with another robot is an
// error.

struct NamedSrdf : Srdf {
  std::vector<LinkNames> ignored_links{};
};

struct NamedIgnoredPair {
  LinkNames links;
  IgnoreReason reason;
};

struct NamedCheckedPair {
  LinkNames links;
  double collision_rate;
  bool can_collide;
};

struct NamedAnalysis {
  std::vector<NamedIgnoredPair> ignored_pairs{};
  std::vector<NamedCheckedPair> checked_pairs{};
  std::optional<std::vector<double>> home;

  [[nodiscard]] std::vector<LinkNames> get_ignored_links() const {
    return {std::from_range, std::views::transform(ignored_pairs, &NamedIgnoredPair::links)};
  }
};

LinkNames get_link_names(const Robot& robot, const LinkPair& links) {
  return {robot.links[links.first].name, robot.links[links.second].name};
}

std::string serialize_analysis(const Robot& robot, const NamedAnalysis& analysis,
                               const std::optional<NamedSrdf>& base) {
  if (!robot.locked_joint_names.empty())
    issue_warnings(std::array{
        std::string("an SRDF does not store locked joints, and is valid only at their positions")});
  std::vector<IgnoredPair> pairs;
  pairs.reserve(analysis.ignored_pairs.size());
  for (const auto& [links, reason] : analysis.ignored_pairs)
    pairs.push_back({to_link_pair(robot, links[0], links[1]), reason});
  Srdf srdf;
  if (base) {
    srdf.text = base->text;
    for (const LinkNames& links : base->ignored_links)
      srdf.ignored_pairs.push_back(to_link_pair(robot, links[0], links[1]));
  }
  return to_srdf(robot, pairs, srdf);
}

void bind_srdf(nb::module_& module) {
  Record<NamedSrdf> type(module, "Srdf", "The ignored link pairs and the named poses of an SRDF file.");
  Record<Srdf::Pose>(type, "Pose", "One <group_state> element.")
      .add_field("name", &Srdf::Pose::name, "The name, which several groups may share.")
      .add_field("group", &Srdf::Pose::group, "The name of the planning group.")
      .add_field("values", &Srdf::Pose::values, "The joint positions by name.");
  type.add_field("file", &Srdf::file, "The path of the file.")
      .add_field("text", &Srdf::text, "The text of the file.")
      .add_field("ignored_pairs", &NamedSrdf::ignored_links, "The disabled pairs, as link names.")
      .add_field("poses", &Srdf::poses, "The named poses, in file order.")
      .add_field("warnings", &Srdf::warnings, "The problems that did not prevent reading.");
  module.def(
      "read_srdf",
      [](const std::filesystem::path& file, const Robot& robot) {
        NamedSrdf srdf{call_without_gil([&] { return read_srdf(file, robot); })};
        for (const LinkPair& links : srdf.ignored_pairs)
          srdf.ignored_links.push_back(get_link_names(robot, links));
        issue_warnings(srdf.warnings);
        return srdf;
      },
      "file"_a, "robot"_a, "Read the SRDF file of `robot`.");
  module.def(
      "find_pose", [](const NamedSrdf& srdf, const std::string& name) { return find_pose(srdf, name); },
      "srdf"_a, "name"_a, "Return the joint positions of the pose `name`, merged over its groups.");
}

void bind_analysis_classes(nb::module_& module) {
  using enum IgnoreReason;
  bind_enum<IgnoreReason>(module, "IgnoreReason", "Why a pair of links is ignored. Only `never` is a proof.",
                          {{"srdf", srdf},
                           {"adjacent", adjacent},
                           {"always", always},
                           {"home", home},
                           {"never", never},
                           {"never_sampled", never_sampled}});
  Record<NamedIgnoredPair>(module, "IgnoredPair", "A pair of links that need not be tested.")
      .add_field("links", &NamedIgnoredPair::links, "The names of the two links.")
      .add_field("reason", &NamedIgnoredPair::reason, "Why they need not be tested.");
  Record<NamedCheckedPair>(module, "CheckedPair", "A pair of links that must be tested.")
      .add_field("links", &NamedCheckedPair::links, "The names of the two links.")
      .add_field("collision_rate", &NamedCheckedPair::collision_rate,
                 "The fraction of the samples in which they collide.")
      .add_field("can_collide", &NamedCheckedPair::can_collide,
                 "Whether a colliding configuration is known.");
  Record<NamedAnalysis>(module, "SelfCollisionAnalysis",
                        "The classification of every pair of links that have geometry.")
      .add_field("ignored_pairs", &NamedAnalysis::ignored_pairs, "The pairs that need not be tested.")
      .add_field("checked_pairs", &NamedAnalysis::checked_pairs, "The other pairs.")
      .add_field("home", &NamedAnalysis::home,
                 "A configuration in which no checked pair collides, if one was found.")
      .def("get_ignored_links", &NamedAnalysis::get_ignored_links,
           "Return the links of `ignored_pairs`, for `CollisionChecker`.");
}

NamedAnalysis analyze_robot(const SharedRobot& robot, const LinkIdPairs& srdf_pairs,
                            const std::optional<JointValues>& home, std::size_t sample_count,
                            std::size_t max_proof_boxes, bool ignore_never_sampled, std::uint64_t seed,
                            const Progress& progress) {
  SelfCollisionOptions options{
      to_link_pairs(*robot, srdf_pairs), home, sample_count, max_proof_boxes, ignore_never_sampled, seed};
  const SelfCollisionAnalysis analysis =
      run_job(progress, [robot, options](const ProgressFunction& report) mutable {
        options.progress = report;
        return analyze_self_collision(*robot, options);
      });
  NamedAnalysis result{.home = analysis.home};
  for (const auto& [links, reason] : analysis.ignored_pairs)
    result.ignored_pairs.push_back({get_link_names(*robot, links), reason});
  for (const auto& [links, collision_rate, can_collide] : analysis.checked_pairs)
    result.checked_pairs.push_back({get_link_names(*robot, links), collision_rate, can_collide});
  return result;
}

}  // namespace

void bind_self_collision(nb::module_& module) {
  bind_srdf(module);
  bind_analysis_classes(module);
  const SelfCollisionOptions defaults;
  module.def("analyze_self_collision", &analyze_robot, "robot"_a, nb::kw_only(), "srdf_pairs"_a = nb::tuple(),
             "home"_a = nb::none(), "sample_count"_a = defaults.sample_count,
             "max_proof_boxes"_a = defaults.max_proof_boxes,
             "ignore_never_sampled"_a = defaults.ignore_never_sampled, "seed"_a = defaults.seed,
             "progress"_a = nb::none(),
             "Find the pairs of links that a self-collision check can ignore, using all cores.\n\n"
             "`srdf_pairs`, and the pairs that collide in the pose `home`, are ignored. "
             "`ignore_never_sampled` also\n"
             "ignores those that collide in no sample but have no proof, which can hide real collisions.");
  module.def(
      "to_srdf", &serialize_analysis, "robot"_a, "analysis"_a, "base"_a = nb::none(),
      "Return an SRDF file that disables the ignored pairs of `analysis`. It keeps the elements of `base`.");
}

}  // namespace orrery::python
