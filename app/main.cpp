// Parses the command line and dispatches to a subcommand. CLI11 is slow to compile, so only this translation
// unit includes it, through the option headers.
#include "cover_options.hpp"
#include "decompose_options.hpp"
#include "output.hpp"
#include "render_options.hpp"
#include "self_collision_options.hpp"

#include <cstdio>

namespace orrery::app {
namespace {

void add_bounds_options(CLI::App& command, BoundsArguments& arguments) {
  command.add_option("MODEL", arguments.model_files, "OBJ, STL, PLY, OFF, glTF, GLB, COLLADA or FBX files")
      ->required()
      ->type_name("");
  add_choice_option(command, "--method", arguments.method, fit_method_names,
                    "exact, the default, is the minimal sphere; the others are classic approximations");
  CLI::Option* clip =
      command.add_option("--clip", arguments.clip, "Enclose the model throughout this animation clip")
          ->option_text("NAME");
  add_duration_option(command, "--time", "Enclose only the pose at this time in the clip, in seconds",
                      arguments.time)
      ->needs(clip);
  command.callback([&arguments] {
    if (arguments.clip && !arguments.time && arguments.method != FitMethod::exact)
      throw CLI::ValidationError("--method", "must be exact for a whole clip; pass --time to fit one pose");
  });
  command.add_flag("--parts", arguments.fit_parts, "Also fit a sphere to each named group, solid or node");
  command.add_flag("--timing", arguments.print_timing, "Also report the time spent reading and fitting");
  command.footer(
      "Coordinates are the file's own, after its node transforms; COLLADA and FBX are converted to\n"
      "metres and +Y up. An invalid file is reported and skipped, and the exit status is 1.\n\n"
      "Examples:\n"
      "  orrery bounds helmet.glb --parts\n"
      "  orrery bounds knight.glb --clip Running_A\n"
      "  orrery bounds --json meshes/*.stl > spheres.jsonl");
}

/// Adds an option that accepts a position, optionally followed by a quaternion with w last.
void add_pose_option(CLI::App& command, const std::string& name, Transform& pose, const char* help) {
  add_parsed_option(command, name, "POSE", help,
                    "x,y,z or x,y,z,qx,qy,qz,qw, with finite numbers and a nonzero quaternion",
                    [&pose](const std::string& text) {
                      const std::vector<double> numbers = parse_numbers(text);
                      if (numbers.size() != 3 && numbers.size() != 7) return false;
                      pose.position = {numbers[0], numbers[1], numbers[2]};
                      if (numbers.size() == 7)
                        pose.rotation = {numbers[6], numbers[3], numbers[4], numbers[5]};
                      return glm::length(pose.rotation) != 0;
                    });
}

void add_collide_options(CLI::App& command, CollideArguments& arguments) {
  command.add_option("A", arguments.files[0], "A model file")->required()->type_name("");
  command.add_option("B", arguments.files[1], "A second model file, which may be the same as A")
      ->required()
      ->type_name("");
  add_pose_option(command, "--pose-a", arguments.poses[0], "Pose of A: x,y,z or x,y,z,qx,qy,qz,qw");
  add_pose_option(command, "--pose-b", arguments.poses[1], "Pose of B");
  std::vector<std::pair<std::string, std::optional<Precision>>> choices(precision_names.begin(),
                                                                        precision_names.end());
  choices.emplace_back("all", std::nullopt);
  add_choice_option(
      command, "--precision", arguments.precision, choices,
      "Collision proxy for each model; triangles, the default, is exact, and all compares them");
  add_choice_option(
      command, "--interior", arguments.interior, interior_names,
      "Which points are inside the triangles: closed-parts, the default; winding; or hollow, for a room");
  command.footer(
      "A pose rotates the model about its own origin, then translates it. Touching counts as colliding,\n"
      "and so does lying inside a closed mesh. The exit status is 0 whether or not they collide.\n\n"
      "Examples:\n"
      "  orrery collide arm.stl table.obj --pose-a 0,0.8,0\n"
      "  orrery collide gear.obj gear.obj --pose-b 2,0,0,0,0,0.383,0.924 --precision all");
}

ExitStatus run_command_line(int argc, char** argv) {
  CLI::App app("Orrery: bounding spheres, collision, sphere covers, convex hulls and images of real models.",
               "orrery");
  app.set_version_flag("--version", "orrery " ORRERY_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Run \"orrery SUBCOMMAND --help\" for its options.\n"
      "Exit status: 0 on success, 1 for invalid input, 2 for a usage error.");
  bool json = false;
  const auto add_subcommand = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.footer("");
    command.add_flag("--json", json, "Print one line of JSON for each result");
    return command;
  };
  // Defining the options of every subcommand would take a fifth of a small job.
  const auto is_named = [&](const CLI::App& command) {
    return std::find(argv, argv + argc, command.get_name()) != argv + argc;
  };

  BoundsArguments bounds_arguments;
  CLI::App& bounds = add_subcommand("bounds", "Compute the minimal enclosing sphere of each model");
  if (is_named(bounds)) add_bounds_options(bounds, bounds_arguments);
  CollideArguments collide_arguments;
  CLI::App& collide =
      add_subcommand("collide", "Test whether two models intersect, and find their closest points");
  if (is_named(collide)) add_collide_options(collide, collide_arguments);
  CoverArguments cover_arguments;
  CLI::App& cover =
      add_subcommand("cover", "Cover a model or a robot with a few spheres, or check existing ones");
  if (is_named(cover)) add_cover_options(cover, cover_arguments, json);
  DecomposeArguments decompose_arguments;
  CLI::App& decompose = add_subcommand("decompose", "Cover a model or a robot with convex hulls");
  if (is_named(decompose)) add_decompose_options(decompose, decompose_arguments, json);
  SelfCollisionArguments self_collision_arguments;
  CLI::App& self_collision =
      add_subcommand("self-collision", "Find the link pairs that a robot can ignore, or check one pose");
  if (is_named(self_collision)) add_self_collision_options(self_collision, self_collision_arguments);
  RenderArguments render_arguments;
  CLI::App& render = add_subcommand("render", "Render an image of a model, a robot or a scene");
  if (is_named(render)) add_render_options(render, render_arguments);
  CLI::App& view = add_subcommand("view", "Show a model, a robot or a scene in a window");
  if (is_named(view)) add_view_options(view, render_arguments);
  const CLI::App& doctor =
      add_subcommand("doctor", "Show the version, the SIMD instruction set, and the graphics device");
  SimulateArguments simulate_arguments;
  CLI::App& simulate = add_subcommand("simulate", "Run a scene's physics without rendering");
  simulate.add_option("SCENE", simulate_arguments.scene_file, "A scene file, in TOML")
      ->required()
      ->type_name("");
  add_duration_option(simulate, "--seconds", "Simulated duration in seconds", simulate_arguments.seconds)
      ->required();
  add_robot_options(simulate, simulate_arguments.robot);
  DemoArguments demo_arguments;
  CLI::App& demo = add_subcommand("demo", "Play a small game; with no display, watch a scripted run");
  demo.add_flag("--headless", demo_arguments.headless,
                "Run the script and save an image, even with a display");
  demo.add_flag("--autopilot", demo_arguments.autopilot, "Run the script in the window");
  demo.add_flag("--benchmark", demo_arguments.benchmark, "Time the script at 1920x1080 with every effect");
  add_png_output_option(demo, demo_arguments.output_file);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : usage_error;
  }
  if (bounds.parsed()) return run_bounds(bounds_arguments, json);
  if (collide.parsed()) return run_collide(collide_arguments, json);
  if (cover.parsed())
    return (cover_arguments.check_file.empty() ? run_cover : run_cover_check)(cover_arguments, json);
  if (decompose.parsed()) return run_decompose(decompose_arguments, json);
  if (self_collision.parsed()) return run_self_collision(self_collision_arguments, json);
  for (const CLI::App* command : std::array<const CLI::App*, 5>{&render, &view, &doctor, &simulate, &demo}) {
    if (command->parsed())
      return run_engine_command(command->get_name(), {render_arguments, simulate_arguments, demo_arguments},
                                json, argv);
  }
  std::cerr << app.help();
  return usage_error;
}

}  // namespace
}  // namespace orrery::app

int main(int argc, char** argv) {
  using namespace orrery::app;
  try {
    const ExitStatus status = run_command_line(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    print_diagnostic("error", "cannot write to standard output");
  } catch (const std::exception& error) {
    print_diagnostic("error", error.what());
  }
  return input_error;
}
