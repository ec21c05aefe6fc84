// The command line of `./run bench`. The exit status is 1 if a check fails or an error occurs, and 2 if the
// arguments are invalid.
#include <orrery/assets/write_file.hpp>

#include "suites.hpp"

#include <CLI/CLI.hpp>

#include <array>
#include <iostream>
#include <string_view>

namespace orrery::bench {
namespace {

struct Suite {
  std::string_view name;
  std::function<void(Report& report, std::span<const std::string> model_paths)> run;
};

/// Adds the options of the physics suite to `app`, which stores their values in `options`.
void add_physics_options(CLI::App& app, PhysicsSuiteOptions& options) {
  CLI::App& group = *app.add_option_group("Physics suite");
  group.add_option("--scene", options.scene_names, "Run only these rows, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(get_physics_scene_names()));
  group.add_option("--threads", options.thread_counts, "The thread counts beside Box3D; 1,2 by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 32));
  group.add_option("--size", options.size, "Replace the size of each scene")->check(CLI::Range(1, 1'000'000));
  group.add_option("--seed", options.seed, "Replace the seed of each scene");
  group.add_flag("--no-peer", options.skip_peer, "Do not run Box3D");
  group.add_flag("--no-gates", options.skip_gates, "Do not measure or check quality beside Box3D");
  group.add_flag("--stages", options.reports_stages,
                 "Report the time and serial fraction of each stage instead");
}

/// Runs the suite that the first of `arguments` names, or all suites if it names none. The other arguments
/// are model paths.
void run_suites(Report& report, std::span<const std::string> arguments,
                const PhysicsSuiteOptions& physics_options) {
  const auto suites = std::to_array<Suite>({
      {"bounds", run_bounds_suite},
      {"files", run_files_suite},
      {"collision", run_collision_suite},
      {"cover", run_cover_suite},
      {"robot", run_robot_suite},
      {"render", run_render_suite},
      {"animation", run_animation_suite},
      {"physics", [&](Report& output, auto /*model_paths*/) { run_physics_suite(output, physics_options); }},
  });
  for (const Suite& suite : suites) {
    if (!arguments.empty() && arguments.front() == suite.name) return suite.run(report, arguments.subspan(1));
  }
  for (const Suite& suite : suites) suite.run(report, arguments);
}

}  // namespace
}  // namespace orrery::bench

int main(int argc, char** argv) try {
  bool use_json = false;
  std::string chart_path;
  std::vector<std::string> arguments;
  orrery::bench::PhysicsSuiteOptions physics_options;

  CLI::App app("Benchmarks Orrery against peer libraries, and verifies every result.", "./run bench");
  app.add_flag("--json", use_json, "Print one line of JSON for each row and input");
  app.add_option("--chart", chart_path, "Also write a chart of the ratios to this SVG file")
      ->check([](const std::string& path) {
        return path.ends_with(".svg") ? "" : "must end in .svg, got " + path;
      });
  app.add_option("ARGUMENTS", arguments,
                 "A suite (bounds, files, collision, cover, robot, render, animation or physics; all by "
                 "default), then model "
                 "files to use instead of the default models");
  orrery::bench::add_physics_options(app, physics_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  orrery::bench::Report report(use_json);
  orrery::bench::run_suites(report, arguments, physics_options);
  if (!chart_path.empty()) orrery::write_file(chart_path, report.to_svg_chart());
  report.print_summary();
  return report.has_failures() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
