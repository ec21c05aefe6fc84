// The options of `orrery decompose`.
#pragma once

#include "options.hpp"

namespace orrery::app {

/// Throws a usage error for an invalid combination of options, and infers `arguments.format` from the output
/// file's extension if `--format` was not given.
inline void finalize_decompose_arguments(DecomposeArguments& arguments, bool json) {
  if (!arguments.output_file.empty() && !arguments.format)
    arguments.format = infer_output_format(arguments.output_file, infer_hull_format);
  if (!arguments.format || (arguments.format == HullFormat::json && arguments.output_file.empty())) return;
  require_usage(arguments.format != HullFormat::urdf || !arguments.output_file.empty(),
                "--format urdf requires -o, because the hulls are separate mesh files");
  validate_single_output(arguments.input_files.size(), arguments.output_file, json);
}

/// Adds the options of `decompose` to `command`. `json` is read after parsing, so it must outlive `command`'s
/// callback.
inline void add_decompose_options(CLI::App& command, DecomposeArguments& arguments, const bool& json) {
  command.add_option("INPUT", arguments.input_files, "Model files, or a robot's URDF")
      ->required()
      ->type_name("");
  CLI::Option* count = add_count_option(command, "--count", "Use at most N hulls, and minimise the overshoot",
                                        1, max_decomposition_hulls, arguments.goal.count);
  add_positive_number_option(command, "--overshoot", "D",
                             "Minimise the hull count for an overshoot of at most D, in the mesh's units",
                             arguments.goal.overshoot)
      ->excludes(count);
  add_count_option(command, "--max-vertices", "Limit each hull to N vertices; 64 by default", 8, 256,
                   arguments.options.max_vertex_count);
  add_choice_option(
      command, "--interior", arguments.options.interior, interior_names,
      "What the hulls fill: the solid parts (default), whatever the surface mostly surrounds, or nothing");
  command.add_option("--seed", arguments.options.seed, "Random seed of the search")->option_text("N");
  command
      .add_option("-o,--output", arguments.output_file,
                  "Save as .json, .obj, .glb, .xml (MJCF), or .urdf with its meshes beside it")
      ->option_text("FILE");
  add_choice_option<std::optional<HullFormat>>(
      command, "--format", arguments.format,
      {{"json", HullFormat::json},
       {"obj", HullFormat::obj},
       {"glb", HullFormat::glb},
       {"mjcf", HullFormat::mjcf},
       {"urdf", HullFormat::urdf}},
      "Output format, overriding the extension; without -o, print to standard output");
  add_positive_number_option(
      command, "--density", "RHO",
      "Density in kg/m^3 of a body with no inertial, for MJCF and URDF; 1000 by default", arguments.density);
  add_robot_options(command, arguments.robot);
  command.callback([&] { finalize_decompose_arguments(arguments, json); });
  command.footer(
      "Every point of every triangle, and the interior of a closed mesh, is proven to be in a hull.\n"
      "The overshoot is the maximum distance by which the hulls extend outside the mesh. Without --count\n"
      "or --overshoot, the hulls are those that physics uses. For a robot, both apply to each link.\n\n"
      "Examples:\n"
      "  orrery decompose chair.obj -o chair_hulls.glb\n"
      "  orrery decompose cup.stl --overshoot 0.001 --density 2400 -o cup.xml\n"
      "  orrery decompose ur5.urdf --count 4 -o ur5_hulls.urdf");
}

}  // namespace orrery::app
