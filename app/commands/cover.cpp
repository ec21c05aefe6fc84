#include "batch.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "robot_setup.hpp"

#include <orrery/proxies.hpp>

#include <format>

namespace orrery::app {
namespace {

void print_cover(const SphereModel& result, bool list_spheres, BufferedOutput& output) {
  const std::size_t count = result.spheres().size();
  output.print("{}: {} sphere{}, overshoot {:.4g}{}", escape_control_characters(result.source), count,
               count == 1 ? "" : "s", result.overshoot.value_or(0), result.robot ? " m" : "");
  if (result.below_floor)
    output.print(", {:.4g}{} below the floor", *result.below_floor, result.robot ? " m" : "");
  output.print("\n");
  if (result.rates) print_false_positives(*result.rates, output);
  for (const auto& [name, spheres] : result.groups) {
    if (!name.empty()) output.print("  {}: {}\n", escape_control_characters(name), spheres.size());
    if (!list_spheres) continue;
    for (const auto& [center, radius] : spheres) {
      // A robot's spheres are already rounded to short decimals, so they are printed exactly.
      const std::string text =
          result.robot ? std::format("center ({}, {}, {})  radius {}", center.x, center.y, center.z, radius)
                       : format_sphere(DSphere{center, radius});
      output.print("{:{}}{}\n", "", name.empty() ? 2 : 4, text);
    }
  }
}

std::pair<SphereModel, std::string> cover_robot_file(const std::string& file, const CoverArguments& arguments,
                                                     const CoverOptions& options, BufferedOutput& output) {
  const Robot robot = read_robot(file, arguments.robot);
  const RobotSetup setup = read_robot_setup(robot, arguments, output);
  InputFiles(robot).check_output(arguments.output_file);
  check_output_is_not_input(arguments.srdf_file, arguments.output_file);
  if (setup.attached_object)
    InputFiles(arguments.attached_file, setup.attached_object->model).check_output(arguments.output_file);
  return with_file_context(file, [&] {
    // A misspelt tool frame is reported before the fit, not after it.
    for (const std::string& name : arguments.planner.tool_frames) std::ignore = find_link(robot, name);
    SphereModel result =
        cover(robot, arguments.goal,
              {arguments.link_goals, arguments.floor_plane, options, arguments.objective, setup});
    std::string serialized = serialize_spheres(robot, result, arguments.format.value_or(SphereFormat::json),
                                               arguments.output_file, arguments.planner);
    for (const std::string& warning : result.warnings)
      output.warnings.push_back(std::format("{}: {}", file, warning));
    return std::pair(std::move(result), std::move(serialized));
  });
}

/// Covers the model or robot in `file`. Returns the spheres, and their serialisation in `arguments.format`.
std::pair<SphereModel, std::string> cover_file(const std::string& file, const CoverArguments& arguments,
                                               BufferedOutput& output) {
  ProgressBar progress_bar;
  CoverOptions options = arguments.options;
  if (arguments.input_files.size() == 1) options.progress = progress_bar.make_callback();
  if (is_robot_file(file)) return cover_robot_file(file, arguments, options, output);
  const Model model = output.read_model(file);
  InputFiles(file, model).check_output(arguments.output_file);
  return with_file_context(file, [&] {
    SphereModel result =
        cover(model, arguments.goal, {arguments.cover_parts, arguments.floor_plane, options});
    result.source = file;
    return std::pair(result, serialize_spheres(model, result, arguments.format.value_or(SphereFormat::json)));
  });
}

}  // namespace

ExitStatus run_cover(const CoverArguments& arguments, bool json) {
  return for_each_input(arguments.input_files, [&](const std::string& file, BufferedOutput& output) {
    const auto [result, serialized] = cover_file(file, arguments, output);
    if (!arguments.output_file.empty()) write_file(arguments.output_file, serialized);
    if (arguments.output_file.empty() && arguments.format) {
      output.text = serialized;
    } else if (json) {
      output.text = to_json(result);
    } else {
      print_cover(result, arguments.output_file.empty(), output);
    }
  });
}

}  // namespace orrery::app
