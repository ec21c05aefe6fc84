#include "commands.hpp"
#include "output.hpp"

#include <orrery/proxies.hpp>

#include <nlohmann/json.hpp>

#include <print>

namespace orrery::app {

ExitStatus run_collide(const CollideArguments& arguments, bool json) {
  const auto& [files, poses, selected_precision, interior] = arguments;
  const Model model_a = read_model_and_warn(files[0]);
  // A file that is given twice is read once.
  const std::optional<Model> model_b =
      files[1] == files[0] ? std::nullopt : std::optional(read_model_and_warn(files[1]));
  for (const auto& [precision_name, precision] : precision_names) {
    if (selected_precision && selected_precision != precision) continue;
    const auto make_shapes = [&](Interior rule) {
      const auto make_shape = [&](const std::string& file, const Model& model) {
        return with_file_context(file, [&] { return collision_shape(model, precision, rule); });
      };
      const Shape first = make_shape(files[0], model_a);
      return std::pair(first, model_b ? make_shape(files[1], *model_b) : first);
    };
    const auto do_surfaces_cross = [&] {
      const auto [surface_a, surface_b] = make_shapes(Interior::hollow);
      return intersects(surface_a, poses[0], surface_b, poses[1]);
    };
    const auto [shape_a, shape_b] = make_shapes(interior);
    Stopwatch stopwatch;
    const auto [separation, point_a, point_b, primitive_a, primitive_b] =
        distance(shape_a, poses[0], shape_b, poses[1]);
    const double query_ms = stopwatch.restart();
    const bool is_contained = separation == 0 && precision == Precision::triangles &&
                              interior != Interior::hollow && !do_surfaces_cross();
    if (json) {
      print_json_line({{"colliding", separation == 0},
                       {"contained", is_contained},
                       {"distance", separation},
                       {"closest", {to_json(point_a), to_json(point_b)}},
                       {"precision", precision_name}});
      continue;
    }
    if (!selected_precision) std::print("{:10}{:8.1f} µs  ", precision_name, 1000 * query_ms);
    if (is_contained) {
      std::println(
          "colliding at {}: one is contained in the other, and no surfaces cross; for a room or a "
          "container, pass --interior hollow",
          format_point(point_a));
    } else if (separation == 0) {
      std::println("colliding at {}", format_point(point_a));
    } else {
      std::println("apart by {:.7g}, from {} to {}", separation, format_point(point_a),
                   format_point(point_b));
    }
  }
  return success;
}

}  // namespace orrery::app
