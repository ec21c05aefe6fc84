#include "batch.hpp"
#include "output.hpp"
#include "progress_bar.hpp"

#include <orrery/proxies.hpp>

namespace orrery::app {
namespace {

void print_hull_summary(const HullModel& hulls, BufferedOutput& output) {
  output.print("{}: {} hull{}, overshoot {:.4g}{}\n", escape_control_characters(hulls.source),
               hulls.hull_count(), hulls.hull_count() == 1 ? "" : "s", hulls.overshoot.value_or(0),
               hulls.robot ? " m" : "");
  if (!hulls.robot) return;
  for (const HullModel::Group& group : hulls.groups)
    output.print("  {}: {}\n", escape_control_characters(group.name), group.hulls.size());
}

/// Decomposes `source`, a Model or a Robot that was read from `file`, and saves or prints the hulls.
template <class Source>
void decompose_source(const std::string& file, const Source& source, InputFiles input_files,
                      const DecomposeArguments& arguments, bool json, BufferedOutput& output) {
  input_files.check_output(arguments.output_file);
  ProgressBar progress_bar;
  DecompositionOptions options = arguments.options;
  if (arguments.input_files.size() == 1) options.progress = progress_bar.make_callback();
  HullModel hulls =
      with_file_context(file, [&] { return decompose_convex(source, arguments.goal, options); });
  hulls.source = file;

  if (const std::optional<HullFormat> format = arguments.format) {
    const std::vector<OutputFile> output_files = with_file_context(file, [&] {
      return serialize_hulls(source, hulls, *format, arguments.output_file, arguments.density);
    });
    if (arguments.output_file.empty()) {
      output.text = output_files[0].bytes;
      return;
    }
    input_files.write_outputs(output_files);
  }
  if (json) {
    output.text = to_json(hulls);
  } else {
    print_hull_summary(hulls, output);
  }
}

}  // namespace

ExitStatus run_decompose(const DecomposeArguments& arguments, bool json) {
  return for_each_input(arguments.input_files, [&](const std::string& file, BufferedOutput& output) {
    if (is_robot_file(file)) {
      const Robot robot = read_robot(file, arguments.robot);
      decompose_source(file, robot, InputFiles(robot), arguments, json, output);
    } else {
      const Model model = output.read_model(file);
      decompose_source(file, model, InputFiles(file, model), arguments, json, output);
    }
  });
}

}  // namespace orrery::app
