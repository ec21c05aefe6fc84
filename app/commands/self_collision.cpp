#include "commands.hpp"
#include "output.hpp"

#include <orrery/robot.hpp>

#include <nlohmann/json.hpp>

#include <fstream>
#include <print>
#include <sstream>

namespace orrery::app {
namespace {

Json get_link_names(const Robot& robot, const LinkPair& links) {
  return Json::array({robot.links[links.first].name, robot.links[links.second].name});
}

std::string format_link_pair(const Robot& robot, const LinkPair& links) {
  return escape_control_characters(robot.links[links.first].name + ", " + robot.links[links.second].name);
}

LinkPair get_link_pair(const BodyPair& bodies) {
  return {bodies.first.link.value_or(0), bodies.second.link.value_or(0)};
}

/// Throws Error if `output_file` is an SRDF with planning groups or poses, which only its author could
/// restore.
void check_output_has_no_groups(const std::filesystem::path& output_file) {
  if (!std::filesystem::is_regular_file(output_file)) return;
  std::ostringstream text;
  text << std::ifstream(output_file).rdbuf();
  if (text.view().contains("<group")) {
    throw Error(output_file.string() +
                " has planning groups that would be lost; pass it as --srdf, and write to another file");
  }
}

void print_verdict(const Robot& robot, const CollisionChecker& checker, std::span<const double> configuration,
                   bool json) {
  std::vector<BodyPair> collisions;
  checker.find_collisions(configuration, collisions);
  const Clearance clearance = checker.compute_clearance(configuration);
  if (json) {
    Json pairs = Json::array();
    for (const BodyPair& bodies : collisions) pairs.push_back(get_link_names(robot, get_link_pair(bodies)));
    return print_json_line(
        {{"colliding", !collisions.empty()}, {"pairs", pairs}, {"distance", clearance.distance}});
  }
  for (const BodyPair& bodies : collisions)
    std::println("colliding: {}", format_link_pair(robot, get_link_pair(bodies)));
  if (std::isinf(clearance.distance)) {
    std::println("free: every pair of links is ignored");
  } else if (collisions.empty()) {
    std::println("free by {:.7g} m: {}", clearance.distance,
                 format_link_pair(robot, get_link_pair(clearance.bodies)));
  }
}

void print_analysis_json(const Robot& robot, const SelfCollisionAnalysis& analysis) {
  Json result{
      {"file", robot.file.string()}, {"ignored_pairs", Json::array()}, {"checked_pairs", Json::array()}};
  for (const auto& [links, reason] : analysis.ignored_pairs)
    result["ignored_pairs"].push_back(
        {{"links", get_link_names(robot, links)}, {"reason", to_string(reason)}});
  for (const auto& [links, collision_rate, can_collide] : analysis.checked_pairs) {
    result["checked_pairs"].push_back({{"links", get_link_names(robot, links)},
                                       {"collision_rate", collision_rate},
                                       {"can_collide", can_collide}});
  }
  result["home"] = analysis.home ? Json(Kinematics(robot).to_joint_values(*analysis.home)) : Json();
  print_json_line(result);
}

void print_analysis_text(const Robot& robot, const SelfCollisionAnalysis& analysis) {
  std::vector<IgnoredPair> ignored_pairs = analysis.ignored_pairs;
  std::ranges::stable_sort(ignored_pairs, {}, &IgnoredPair::reason);
  std::println("ignored pairs: {}", ignored_pairs.size());
  for (const auto& [links, reason] : ignored_pairs)
    std::println("  {:15}{}", to_string(reason), format_link_pair(robot, links));
  std::vector<CheckedPair> checked_pairs = analysis.checked_pairs;
  std::ranges::stable_sort(checked_pairs, std::greater(), [](const CheckedPair& pair) {
    return std::pair(pair.collision_rate, pair.can_collide);
  });
  std::println("checked pairs, with their collision rates: {}", checked_pairs.size());
  for (const auto& [links, collision_rate, can_collide] : checked_pairs) {
    const char* unsampled_label = can_collide ? "rare" : "never-sampled";
    std::println("  {:15}{}",
                 collision_rate > 0 ? std::format("{:.3g}%", 100 * collision_rate) : unsampled_label,
                 format_link_pair(robot, links));
  }
  if (!analysis.home) return;
  std::string values;
  for (const auto& [name, value] : Kinematics(robot).to_joint_values(*analysis.home)) {
    if (value != 0) values += std::format("{}{}={}", values.empty() ? "" : ",", name, value);
  }
  std::println("home pose: {}", values.empty() ? "every joint at 0" : escape_control_characters(values));
}

}  // namespace

ExitStatus run_self_collision(const SelfCollisionArguments& arguments, bool json) {
  const std::string& file = arguments.urdf_file;
  Robot robot = read_robot(file, arguments.robot);
  print_warnings(robot.warnings);
  const Srdf srdf = arguments.srdf_file.empty() ? Srdf() : read_srdf(arguments.srdf_file, robot);
  print_warnings(srdf.warnings);
  InputFiles(robot).check_output(arguments.output_file);
  check_output_is_not_input(srdf.file, arguments.output_file);
  if (srdf.file.empty()) check_output_has_no_groups(arguments.output_file);

  std::optional<std::vector<double>> configuration;
  const SelfCollisionAnalysis analysis = with_file_context(file, [&] {
    if (std::ranges::all_of(robot.links, &Robot::Link::empty))
      throw Error("no link has collision geometry; --visual uses the visual geometry");
    const JointValues locked_joints = parse_pose(arguments.locked_joints, srdf);
    robot = lock_joints(std::move(robot), locked_joints);
    // A pose of the SRDF may include the locked joints.
    const auto parse_unlocked_pose = [&](const std::string& text) {
      JointValues values = parse_pose(text, srdf);
      if (!text.contains('='))
        std::erase_if(values, [&](const auto& entry) { return locked_joints.contains(entry.first); });
      return values;
    };
    if (arguments.joints)
      configuration = Kinematics(robot).make_configuration(parse_unlocked_pose(*arguments.joints));
    SelfCollisionOptions options = arguments.options;
    options.srdf_pairs = srdf.ignored_pairs;
    options.home = arguments.home.transform(parse_unlocked_pose);
    return analyze_self_collision(robot, options);
  });
  for (const Robot::Link& link : robot.links) {
    if (link.empty() && link.has_visual)
      print_diagnostic(
          "warning", file + ": the link \"" + link.name + "\" has only visual geometry, and is not checked");
  }
  if (configuration) {
    print_verdict(robot, CollisionChecker(robot, {.ignored_pairs = analysis.get_ignored_links()}),
                  *configuration, json);
    return success;
  }
  if (!analysis.home) print_diagnostic("warning", file + ": found no valid pose; give one with --home");
  if (!arguments.output_file.empty()) {
    write_file(arguments.output_file, to_srdf(robot, analysis.ignored_pairs, srdf));
    if (!arguments.locked_joints.empty())
      print_diagnostic("warning",
                       file + ": the SRDF does not store --lock, and is valid only at those positions");
  }
  (json ? print_analysis_json : print_analysis_text)(robot, analysis);
  return success;
}

}  // namespace orrery::app
