#include "batch.hpp"
#include "output.hpp"

#include <orrery/animation/clips.hpp>
#include <orrery/proxies.hpp>

#include <nlohmann/json.hpp>

#include <ranges>

namespace orrery::app {
namespace {

struct BoundsResult {
  std::string file;
  Model model;
  DSphere sphere;
  /// Parallel to `model.parts`; empty without `--parts`.
  std::vector<DSphere> part_spheres;
  double read_ms = 0;
  double fit_ms = 0;
};

BoundsResult compute_bounds(const std::string& file, const BoundsArguments& arguments,
                            BufferedOutput& output) {
  BoundsResult result;
  result.file = file;
  Stopwatch stopwatch;
  result.model = output.read_model(file, {.weld = false, .animation = arguments.clip.has_value()});
  result.read_ms = stopwatch.restart();
  with_file_context(file, [&] {
    if (arguments.clip && !arguments.time) {
      result.sphere = compute_clip_bounds(result.model, *arguments.clip);
      if (arguments.fit_parts) result.part_spheres = compute_clip_part_bounds(result.model, *arguments.clip);
      return;
    }
    if (arguments.clip) result.model = pose_model(std::move(result.model), *arguments.clip, *arguments.time);
    result.sphere = enclosing_sphere(result.model, arguments.method);
    if (arguments.fit_parts) result.part_spheres = part_spheres(result.model, arguments.method);
  });
  result.fit_ms = stopwatch.restart();
  return result;
}

void print_bounds_json(const BoundsResult& result, bool print_timing, BufferedOutput& output) {
  Json line{{"file", result.file}};
  line.update(to_json(result.sphere));
  line["parts"] = Json::array();
  for (const auto& [name, sphere] : std::views::zip(result.model.parts, result.part_spheres)) {
    line["parts"].emplace_back(Json{{"name", name}}).update(to_json(sphere));
  }
  if (print_timing) line.update({{"read_ms", result.read_ms}, {"fit_ms", result.fit_ms}});
  output.text = to_json_line(line);
}

void print_bounds_text(const BoundsResult& result, bool print_timing, BufferedOutput& output) {
  output.print("{}: {}\n", escape_control_characters(result.file), format_sphere(result.sphere));
  std::size_t name_width = 0;
  for (const std::string& name : result.model.parts)
    name_width = std::clamp<std::size_t>(name.size(), name_width, max_name_column_width);
  for (const auto& [name, sphere] : std::views::zip(result.model.parts, result.part_spheres)) {
    output.print("  {:{}}  {}\n", escape_control_characters(name), name_width, format_sphere(sphere));
  }
  if (print_timing) {
    output.print("  {} vertices: {:.3f} ms reading, {:.3f} ms fitting\n", result.model.vertex_count(),
                 result.read_ms, result.fit_ms);
  }
}

}  // namespace

ExitStatus run_bounds(const BoundsArguments& arguments, bool json) {
  return for_each_input(arguments.model_files, [&](const std::string& file, BufferedOutput& output) {
    (json ? print_bounds_json : print_bounds_text)(compute_bounds(file, arguments, output),
                                                   arguments.print_timing, output);
  });
}

}  // namespace orrery::app
