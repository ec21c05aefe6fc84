// Covers a robot: the fit for the overshoot, the fit against false self-collisions, and the home pose.
#include <orrery/collision/pair_queries.hpp>
#include <orrery/proxies/robot_cover.hpp>

#include "core/validate.hpp"
#include "io/text_scanner.hpp"
#include "proxies/link_geometry.hpp"
#include "proxies/planning/self_collision_fit.hpp"
#include "proxies/planning/sphere_checker.hpp"

#include <ranges>
#include <utility>

namespace orrery {

using namespace detail;
using namespace detail::proxies;
using detail::cover::ProgressTracker;

namespace {

/// Fits the spheres of `planned` and selects their home pose. It is `progress_fraction` of the total work.
SphereModel fit_planned_robot(const PlannedRobot& planned, const CoverGoal& goal,
                              const RobotCoverOptions& options, ProgressTracker& progress,
                              double progress_fraction) {
  const bool is_reshaped = options.objective == CoverObjective::self_collision;
  const double overshoot_fraction = (is_reshaped ? 0.4 : 1) * progress_fraction;
  CoverOptions overshoot_options = options.fit;
  overshoot_options.progress = [&, previous = 0.0](double completed) mutable {
    progress.add_progress(overshoot_fraction * (completed - std::exchange(previous, completed)));
    return true;
  };
  const LinkParts links(planned.robot, goal, options);
  std::vector<Cover> covers = orrery::cover(links.parts, links.shared_goal, overshoot_options);
  if (is_reshaped) {
    covers = minimize_false_positives(planned, links, std::move(covers), options.fit,
                                      progress.make_stage_callback(progress_fraction - overshoot_fraction));
  }

  SphereModel result = links.to_sphere_model(covers);
  result.ignored_pairs = planned.describe_ignored_pairs();
  result.locked_joints = options.setup.locked_joints;
  if (options.setup.attached_object) result.attached_to = options.setup.attached_object->link;
  result.home = select_home_pose(planned, result);
  return result;
}

/// Returns a count above `count` for which a fit with `options` has a valid home pose, or 0 if none is found.
std::size_t find_sufficient_count(const Robot& robot, const PlannedRobot& planned, std::size_t count,
                                  const RobotCoverOptions& options, ProgressTracker& progress) {
  const auto is_sufficient = [&](const RobotCoverOptions& trial_options) {
    const SphereModel trial = fit_planned_robot(planned, {.count = count}, trial_options, progress, 0);
    return find_home_overlaps(robot, trial).empty();
  };
  // Quick fits find a candidate, and the caller's own settings confirm it.
  RobotCoverOptions quick_options = options;
  quick_options.fit.effort = std::min(options.fit.effort, 0.2);
  const std::size_t max_count = std::min(std::max<std::size_t>(16 * count, 500), max_cover_spheres);
  while (count < max_count) {
    count = std::min(2 * count, max_count);
    if (is_sufficient(quick_options) &&
        (quick_options.fit.effort == options.fit.effort || is_sufficient(options)))
      return count;
  }
  return 0;
}

/// Returns the distance between the meshes of `pair` in the home pose. If that pose is free to change,
/// returns the largest distance in it and in a few random poses.
double measure_available_gap(const PlannedRobot& planned, const LinkPair& pair, const JointValues& home) {
  constexpr std::size_t sample_count = 32;
  const Kinematics& kinematics = planned.checker.kinematics();
  const std::array shapes{make_link_shape(planned.robot.links[pair.first]),
                          make_link_shape(planned.robot.links[pair.second])};
  double max_gap = 0;
  for (std::size_t i = 0; i <= (planned.is_home_fixed ? 0 : sample_count); ++i) {
    const std::vector<Transform> poses = kinematics.compute_link_poses(
        i == 0 ? kinematics.make_configuration(home) : kinematics.sample_configurations(1, i));
    max_gap =
        std::max(max_gap, distance(shapes[0], poses[pair.first], shapes[1], poses[pair.second]).distance);
  }
  return max_gap;
}

/// Sets `result.home_error` and `result.sufficient_count` if the spheres, of which there are `count`, overlap
/// in the home pose.
void diagnose_home_pose(const Robot& robot, const PlannedRobot& planned, std::size_t count,
                        const RobotCoverOptions& options, ProgressTracker& progress, SphereModel& result) {
  constexpr std::size_t max_measured_count = 32;
  // No affordable count brings the spheres closer to a mesh than about this fraction of the current
  // overshoot.
  constexpr double min_gap_ratio = 0.01;
  std::vector<LinkPair> overlaps = find_home_overlaps(robot, result);
  if (overlaps.empty()) return;
  // The pair with the narrowest gap is the one to name.
  double min_gap = std::numeric_limits<double>::infinity();
  for (LinkPair& pair : overlaps | std::views::take(max_measured_count)) {
    const double gap = measure_available_gap(planned, pair, result.home);
    if (gap >= min_gap) continue;
    min_gap = gap;
    std::swap(pair, overlaps[0]);
  }
  if (options.find_sufficient_count && planned.analysis.home &&
      min_gap > min_gap_ratio * result.overshoot.value_or(0))
    result.sufficient_count = find_sufficient_count(robot, planned, count, options, progress);
  result.home_error = describe_home_overlaps(robot, overlaps);
  if (result.sufficient_count != 0) {
    result.home_error += format_text("; --count {} makes it valid", result.sufficient_count);
  } else {
    result.home_error += format_text(
        ", and no count was found that separates them, because their meshes are only {:.2g} mm apart; choose "
        "another "
        "pose with --home, disable the pair with --srdf, or omit a link with --skip-link",
        1000 * min_gap);
  }
}

/// Warns of the signs of a mistaken setup in `result`: collisions that the home pose or the attached object
/// hides, and spheres that reject most valid configurations.
void add_setup_warnings(const SphereModel& result, CoverObjective objective,
                        std::vector<std::string>& warnings) {
  constexpr double max_false_positive_rate = 0.5;
  std::string hidden_pairs;
  for (const auto& [links, reason] :
       result.ignored_pairs.value_or(std::vector<SphereModel::IgnoredLinks>())) {
    const bool has_object = !result.attached_to.empty() && links[1] == SphereModel::attached_object_name;
    if (reason != to_string(IgnoreReason::home) && !(has_object && reason == to_string(IgnoreReason::always)))
      continue;
    hidden_pairs += format_text("{}{} and {}", hidden_pairs.empty() ? "" : "; ", quote_for_message(links[0]),
                                quote_for_message(links[1]));
  }
  if (!hidden_pairs.empty()) {
    warnings.push_back(
        format_text("these links collide in the home pose or with the attached object, and so are ignored in "
                    "every pose: {}",
                    hidden_pairs));
  }
  if (objective == CoverObjective::self_collision && result.home_error.empty() && result.rates &&
      result.rates->false_positive_rate() > max_false_positive_rate) {
    warnings.push_back(
        format_text("the spheres reject {:.0f}% of the valid configurations; raise --count, or disable the "
                    "worst pairs with --srdf",
                    100 * result.rates->false_positive_rate()));
  }
}

}  // namespace

SphereModel cover(const Robot& robot, const CoverGoal& goal, const RobotCoverOptions& options) {
  validate_range("CoverOptions::effort", options.fit.effort, Interval::closed(0, 1000));
  // The goals are validated before the pair analysis, which takes longer.
  const Robot covered_robot = apply_geometry_setup(robot, options.setup);
  const LinkParts links(covered_robot, goal, options);
  std::vector<std::string> warnings;
  std::vector<std::string> links_without_geometry =
      find_links_without_geometry(robot, options.setup, warnings);

  SphereModel result;
  if (can_analyze_self_collision(robot, warnings)) {
    ProgressTracker progress(options.fit.progress);
    progress.add_progress(0);  // Lets the caller cancel.
    const PlannedRobot planned(robot, options.setup, options.fit.effort, progress.make_nested_callback(0.1));
    result = fit_planned_robot(planned, goal, options, progress, 0.85);
    result.rates = measure_rates(planned, result);
    diagnose_home_pose(robot, planned, std::max(goal.count, result.spheres().size()), options, progress,
                       result);
    if (!result.home_error.empty()) warnings.push_back(result.home_error);
    add_setup_warnings(result, options.objective, warnings);
    progress.add_progress(1);
  } else {
    result = links.to_sphere_model(orrery::cover(links.parts, links.shared_goal, options.fit));
  }
  result.links_without_geometry = std::move(links_without_geometry);
  result.warnings = std::move(warnings);
  return result;
}

}  // namespace orrery
