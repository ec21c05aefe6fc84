// The options of `orrery cover`.
#pragma once

#include "options.hpp"

namespace orrery::app {

/// Throws a usage error for an invalid combination of options, and infers `arguments.format` from the output
/// file's extension if `--format` was not given.
inline void finalize_cover_arguments(const CLI::App& command, CoverArguments& arguments, bool json) {
  require_usage(arguments.goal.count != 0 || arguments.goal.overshoot != 0 || !arguments.check_file.empty(),
                "one of --count N, --overshoot D and --check SPHERES is required");
  const bool all_robots = std::ranges::all_of(arguments.input_files, is_robot_file);
  for (const char* name : {"--link-count", "--link-overshoot", "--srdf", "--home", "--lock", "--skip-link",
                           "--tool-frame", "--attach"})
    require_usage(all_robots || command.count(name) == 0, std::format("{} requires URDF input", name));
  require_usage(
      all_robots || command.count("--objective") == 0 || arguments.objective == CoverObjective::overshoot,
      "--objective self-collision requires URDF input");
  require_usage(!all_robots || !arguments.cover_parts,
                "--parts requires a model; a robot's links are always covered separately");
  if (!arguments.output_file.empty() && !arguments.format)
    arguments.format = infer_output_format(arguments.output_file, infer_sphere_format);
  if (!arguments.format || (arguments.format == SphereFormat::json && arguments.output_file.empty())) return;
  validate_single_output(arguments.input_files.size(), arguments.output_file, json);
  require_usage(
      arguments.format == SphereFormat::json || all_robots == (arguments.format != SphereFormat::glb),
      "the format must be json or glb for a model, and any but glb for a robot");
}

/// Parses "x=H", "y=H", "z=H" or "a,b,c,d" into the coefficients of ax + by + cz + d = 0.
/// Returns nothing if `text` is malformed or the normal is zero.
inline std::optional<glm::dvec4> parse_plane(const std::string& text) {
  const std::size_t axis =
      text.size() > 2 && text[1] == '=' ? std::string_view("xyz").find(text[0]) : std::string_view::npos;
  const bool is_axis_aligned = axis != std::string_view::npos;
  const std::vector<double> numbers = parse_numbers(is_axis_aligned ? text.substr(2) : text);
  if (numbers.size() != (is_axis_aligned ? 1 : 4)) return std::nullopt;
  const glm::dvec4 plane = is_axis_aligned ? glm::dvec4(glm::dmat3(1)[static_cast<int>(axis)], -numbers[0])
                                           : glm::dvec4(numbers[0], numbers[1], numbers[2], numbers[3]);
  if (glm::dvec3(plane) == glm::dvec3(0)) return std::nullopt;
  return plane;
}

/// Adds the options that describe how a planner uses the robot.
inline void add_planning_options(CLI::App& command, CoverArguments& arguments) {
  add_choice_option<CoverObjective>(
      command, "--objective", arguments.objective,
      {{"self-collision", CoverObjective::self_collision}, {"overshoot", CoverObjective::overshoot}},
      "Minimise false self-collisions (the default), or the overshoot");
  command.get_option("--objective")->group("Robots");
  command.add_option("--srdf", arguments.srdf_file, "Ignore the link pairs that an SRDF file disables")
      ->option_text("FILE")
      ->group("Robots");
  command
      .add_option("--home", arguments.home,
                  "The default pose: NAME=VALUE,..., or the name of a pose in the SRDF")
      ->option_text("POSE")
      ->group("Robots");
  add_joint_values_option(command, "--lock", "Keep joints at these positions", arguments.setup.locked_joints);
  command
      .add_option("--skip-link", arguments.setup.skipped_links,
                  "Give no spheres to a link; LINK may contain * and ?")
      ->allow_extra_args(false)
      ->option_text("LINK")
      ->group("Robots");
  command
      .add_option("--tool-frame", arguments.planner.tool_frames,
                  "A link whose pose is planned, for cuRobo and XRDF")
      ->allow_extra_args(false)
      ->option_text("LINK")
      ->group("Robots");
  const auto get_object = [&]() -> AttachedObject& {
    std::optional<AttachedObject>& object = arguments.setup.attached_object;
    return object ? *object : object.emplace();
  };
  add_parsed_option(command, "--attach", "LINK=MODEL", "Also cover or check an object that a link holds",
                    "LINK=MODEL",
                    [&arguments, get_object](const std::string& text) {
                      const std::size_t separator = text.find('=');
                      if (separator == std::string::npos) return false;
                      get_object().link = text.substr(0, separator);
                      arguments.attached_file = text.substr(separator + 1);
                      return !arguments.attached_file.empty();
                    })
      ->group("Robots");
  add_parsed_option(command, "--attach-pose", "X,Y,Z[,R,P,Y]",
                    "The object's pose in the link's frame, as URDF's xyz and rpy",
                    "three or six finite numbers",
                    [get_object](const std::string& text) {
                      std::vector<double> numbers = parse_numbers(text);
                      if (numbers.size() != 3 && numbers.size() != 6) return false;
                      numbers.resize(6);
                      get_object().transform = {{numbers[0], numbers[1], numbers[2]},
                                                glm::dquat(glm::dvec3(numbers[3], numbers[4], numbers[5]))};
                      return true;
                    })
      ->needs("--attach")
      ->group("Robots");
}

/// Adds the options of `cover` to `command`. `json` is read after parsing, so it must outlive `command`'s
/// callback.
inline void add_cover_options(CLI::App& command, CoverArguments& arguments, const bool& json) {
  CoverGoal& goal = arguments.goal;
  command.add_option("INPUT", arguments.input_files, "Model files, or a robot's URDF")
      ->required()
      ->type_name("");
  CLI::Option* count =
      add_sphere_count_option(command, "Use N spheres, and minimise the overshoot", goal.count);
  CLI::Option* overshoot =
      add_positive_number_option(
          command, "--overshoot", "D",
          "Minimise the sphere count for an overshoot of at most D, in the mesh's units", goal.overshoot)
          ->excludes(count);
  CLI::Option* output =
      command
          .add_option("-o,--output", arguments.output_file,
                      "Save as .json or .glb; a robot as .json, .urdf, .yml (cuRobo), .xrdf or .xml (MJCF)")
          ->option_text("FILE");
  add_choice_option<std::optional<SphereFormat>>(
      command, "--format", arguments.format,
      {{"json", SphereFormat::json},
       {"glb", SphereFormat::glb},
       {"urdf", SphereFormat::urdf},
       {"curobo", SphereFormat::curobo},
       {"curobo-spheres", SphereFormat::curobo_spheres},
       {"xrdf", SphereFormat::xrdf},
       {"mjcf", SphereFormat::mjcf}},
      "Output format, overriding the extension; without -o, print to standard output");
  command
      .add_option("--check", arguments.check_file,
                  "Measure existing spheres, from any output format except GLB and MJCF")
      ->option_text("SPHERES")
      ->excludes(count, overshoot, output)
      ->excludes("--format");
  command
      .add_flag("--require-covered", arguments.require_covered,
                "With --check, exit with status 1 unless all is covered")
      ->needs("--check");

  add_parsed_option(command, "--effort", "E",
                    "Trade time for tightness: 0 is fastest, 1 the default, 10 thorough",
                    "a number in [0, 1000]", [&](const std::string& text) {
                      const std::vector<double> numbers = parse_numbers(text);
                      if (numbers.size() != 1) return false;
                      arguments.options.effort = numbers[0];
                      return arguments.options.effort >= 0 && numbers[0] <= 1000;
                    });
  command.add_option("--seed", arguments.options.seed, "Random seed of the optimiser")->option_text("N");
  command.add_flag("--parts", arguments.cover_parts, "Cover each named part of a model separately");
  command.add_flag("--density", arguments.options.weight_by_density,
                   "Fit more tightly where the mesh is finely tessellated");
  add_parsed_option(command, "--floor", "PLANE",
                    "Weight depth below a plane by 4, and report it: z=0, or a,b,c,d for ax+by+cz+d=0",
                    "x=H, y=H, z=H, or a,b,c,d with a nonzero normal", [&](const std::string& text) {
                      arguments.floor_plane = parse_plane(text);
                      return arguments.floor_plane.has_value();
                    });

  add_robot_options(command, arguments.robot);
  add_planning_options(command, arguments);
  add_key_value_option(command, "--link-count", "LINK=N, with N in [1, 5000]",
                       "Assign N of the spheres to a link; LINK may contain * and ?",
                       [&](const std::string& link, const std::string& text) {
                         CoverGoal& link_goal = arguments.link_goals[link];
                         link_goal.count = parse_count(text, max_cover_spheres);
                         return link_goal.count != 0;
                       })
      ->group("Robots");
  add_key_value_option(command, "--link-overshoot", "LINK=D, with D positive",
                       "Set the overshoot of a link; LINK may contain * and ?",
                       [&](const std::string& link, const std::string& text) {
                         CoverGoal& link_goal = arguments.link_goals[link];
                         link_goal.overshoot = parse_positive_number(text);
                         return link_goal.overshoot != 0;
                       })
      ->group("Robots");
  command.callback([&] { finalize_cover_arguments(command, arguments, json); });
  command.footer(
      "Every point of every triangle, and the interior of a closed mesh, is proven to be in a sphere.\n"
      "The overshoot is the maximum distance by which the spheres extend outside the mesh.\n\n"
      "Examples:\n"
      "  orrery cover statue.obj --count 32 -o statue_spheres.glb\n"
      "  orrery cover panda.urdf --count 60 --floor z=0 -o panda_spheres.urdf\n"
      "  orrery cover panda.urdf --count 100 --srdf panda.srdf --tool-frame panda_hand -o panda.xrdf\n"
      "  orrery cover panda.urdf --check franka.yml");
}

}  // namespace orrery::app
