#include "batch.hpp"
#include "output.hpp"
#include "robot_setup.hpp"

#include <orrery/proxies.hpp>

#include <nlohmann/json.hpp>

#include <format>

namespace orrery::app {
namespace {

/// Returns the metrics of `check`. An infinite value is serialised as null.
Json metrics_to_json(const CoverCheck& check) {
  return {{"uncovered", check.uncovered},
          {"worst_gap", check.worst_gap},
          {"solid_gap", check.solid_gap},
          {"overshoot", check.overshoot},
          {"volume_ratio", check.volume_ratio()}};
}

void print_check_table(const std::string& file, const RobotCheck& checks, bool is_robot,
                       BufferedOutput& output) {
  std::size_t name_width = std::string_view("total").size();
  for (const auto& [name, check] : checks.links)
    name_width = std::clamp<std::size_t>(name.size(), name_width, max_name_column_width);
  constexpr auto row_format = "  {:{}}  {:>9}  {:>11}  {:>11}  {:>12}\n";
  const auto format_length = [&](double value) {
    if (std::isinf(value)) return std::string("no spheres");
    return is_robot ? std::format("{:.2f} mm", 1000 * value) : std::format("{:.4g}", value);
  };
  const auto print_row = [&](const std::string& name, const CoverCheck& check) {
    output.print(
        row_format, escape_control_characters(name), name_width,
        std::format("{:.1f}%", 100 * check.uncovered), format_length(check.worst_gap),
        format_length(check.overshoot),
        std::isinf(check.volume_ratio()) ? "no volume" : std::format("{:.2f}", check.volume_ratio()));
  };
  std::string summary = checks.total.worst_gap == 0 ? "every triangle is covered" : "NOT covered";
  if (checks.total.worst_gap == 0 && checks.total.solid_gap > 0)
    summary += ", but the inside has a gap of " + format_length(checks.total.solid_gap);
  output.print("{}: {}\n", escape_control_characters(file), summary);
  output.print(row_format, "", name_width, "uncovered", "worst gap", "overshoot", "volume ratio");
  for (const auto& [name, check] : checks.links) print_row(name, check);
  print_row("total", checks.total);
  if (!checks.rates) return;
  print_false_positives(*checks.rates, output);
  output.print("  misses: {} of {} colliding configurations\n", checks.rates->miss_count,
               checks.rates->collision_count);
}

Json check_to_json(const std::string& file, const RobotCheck& checks, bool is_robot) {
  Json line{{"file", file}};
  line.update(metrics_to_json(checks.total));
  if (checks.rates) {
    line.update({{"false_positive_rate", checks.rates->false_positive_rate()},
                 {"miss_rate", checks.rates->miss_rate()},
                 {"worst_pairs", Json::array()}});
    for (const auto& [links, rate] : checks.rates->worst_pairs)
      line["worst_pairs"].push_back({{"links", links}, {"false_positive_rate", rate}});
  }
  if (is_robot) line["links_without_geometry"] = checks.links_without_geometry;
  for (const auto& [name, check] : checks.links) line["links"][name] = metrics_to_json(check);
  return line;
}

}  // namespace

ExitStatus run_cover_check(const CoverArguments& arguments, bool json) {
  const SphereModel spheres = read_spheres(arguments.check_file);
  for (const std::string& warning : spheres.warnings)
    print_diagnostic("warning", std::format("{}: {}", arguments.check_file, warning));
  return for_each_input(arguments.input_files, [&](const std::string& file, BufferedOutput& output) {
    if (spheres.robot != is_robot_file(file)) {
      throw Error(
          spheres.robot
              ? std::format("{} contains a robot's spheres, but {} is not a URDF", arguments.check_file, file)
              : std::format("{} contains a model's spheres, but {} is a URDF", arguments.check_file, file));
    }
    RobotCheck checks;
    if (spheres.robot) {
      const Robot robot = read_robot(file, arguments.robot);
      const RobotSetup setup = read_robot_setup(robot, arguments, output);
      checks = with_file_context(file, [&] { return check_cover(robot, spheres, setup); });
    } else {
      const Model model = output.read_model(file);
      checks.total = with_file_context(file, [&] { return check_cover(model, spheres.spheres()); });
    }
    for (const std::string& name : checks.unmatched)
      output.warnings.push_back(
          std::format("{}: {} is not a link with geometry in {}", arguments.check_file, name, file));
    for (const std::string& warning : checks.warnings)
      output.warnings.push_back(std::format("{}: {}", file, warning));
    if (json) {
      output.text = to_json_line(check_to_json(file, checks, spheres.robot));
    } else {
      print_check_table(file, checks, spheres.robot, output);
    }
    if (arguments.require_covered && std::max(checks.total.worst_gap, checks.total.solid_gap) > 0)
      throw Error(std::format("{} does not cover {}", arguments.check_file, file));
  });
}

}  // namespace orrery::app
