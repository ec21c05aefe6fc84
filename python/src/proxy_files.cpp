// The files of spheres and hulls.
#include <orrery/proxies.hpp>

#include "bindings.hpp"

#include <ranges>

namespace orrery::python {
namespace {

using Path = std::filesystem::path;
using ToolFrames = std::vector<std::string>;

InputFiles list_input_files(const ModelFile& model) { return {model.file.value_or(""), model}; }
InputFiles list_input_files(const Robot& robot) { return InputFiles(robot); }

/// Writes `outputs`, unless one is a file of `source`, or `proxy_source`: the file that the proxy was fitted
/// to.
template <class Source>
void write_outputs(std::span<const OutputFile> outputs, const Source& source, const Path& proxy_source) {
  InputFiles input_files = list_input_files(source);
  input_files.add_file(proxy_source);
  input_files.write_outputs(outputs);
}

/// Issues a DataWarning if `spheres` were not fitted to the geometry of `robot`.
void warn_of_cover_mismatch(const Robot& robot, const SphereModel& spheres) {
  if (const std::optional warning = call_without_gil([&] { return find_cover_mismatch(robot, spheres); }))
    issue_warnings({&*warning, 1});
}

template <SphereFormat format>
std::string serialize_planner_file(const Robot& robot, const SphereModel& spheres,
                                   const ToolFrames& tool_frames) {
  warn_of_cover_mismatch(robot, spheres);
  return call_without_gil([&] { return serialize_spheres(robot, spheres, format, {}, {tool_frames}); });
}

/// `Source` is ModelFile or Robot. `tool_frames` exists only for a robot.
template <class Source, class... PlannerArguments>
void write_sphere_file(const Path& file, const Source& source, const SphereModel& spheres,
                       const std::optional<Choice<SphereFormat>>& format,
                       const PlannerArguments&... tool_frames) {
  const SphereFormat file_format = format ? to_enum("format", *format) : infer_sphere_format(file);
  if constexpr (std::same_as<Source, Robot>) warn_of_cover_mismatch(source, spheres);
  const GilRelease release;
  OutputFile output{file, {}};
  if constexpr (std::same_as<Source, Robot>) {
    output.bytes = serialize_spheres(source, spheres, file_format, file, {tool_frames...});
  } else {
    output.bytes = serialize_spheres(source, spheres, file_format);
  }
  write_outputs({&output, 1}, source, spheres.source);
}

/// `Source` is ModelFile or Robot. Returns the paths that were written.
template <class Source>
std::vector<Path> write_hull_files(const Path& file, const Source& source, const HullModel& hulls,
                                   const std::optional<Choice<HullFormat>>& format, double density) {
  const HullFormat file_format = format ? to_enum("format", *format) : infer_hull_format(file);
  if constexpr (std::same_as<Source, ModelFile>) {
    if (const std::optional warning = call_without_gil([&] { return find_hull_mismatch(source, hulls); }))
      issue_warnings({&*warning, 1});
  }
  const GilRelease release;
  const std::vector<OutputFile> outputs = serialize_hulls(source, hulls, file_format, file, density);
  write_outputs(outputs, source, hulls.source);
  return {std::from_range, std::views::transform(outputs, &OutputFile::path)};
}

void bind_sphere_files(nb::module_& module) {
  using enum SphereFormat;
  bind_enum<SphereFormat>(module, "SphereFormat", "The formats of `write_spheres`.",
                          {{"json", json},
                           {"glb", glb},
                           {"urdf", urdf},
                           {"curobo", curobo},
                           {"curobo_spheres", curobo_spheres},
                           {"xrdf", xrdf},
                           {"mjcf", mjcf}});
  module.def("write_spheres", &write_sphere_file<Robot, ToolFrames>, "file"_a, "robot"_a, "spheres"_a,
             nb::kw_only(), "format"_a = nb::none(), "tool_frames"_a = nb::tuple(),
             "Write a robot's spheres as .json, .urdf, .yml (cuRobo), .xrdf or .xml (MJCF), atomically.\n\n"
             "`format` overrides the extension. `tool_frames` are the links whose poses cuRobo or cuMotion "
             "plans. It is\n"
             "an error if `file` is one of the robot's own files.");
  module.def("write_spheres", &write_sphere_file<ModelFile>, "file"_a, "model"_a, "spheres"_a, nb::kw_only(),
             "format"_a = nb::none(),
             "Write a model's spheres as .json or .glb, atomically. It is an error if `file` is one of the "
             "model's files.");
  module.def(
      "read_spheres",
      [](const Path& file) {
        SphereModel spheres = call_without_gil([&] { return read_spheres(file); });
        issue_warnings(spheres.warnings);
        return spheres;
      },
      "file"_a, "Read the spheres in a .json, .urdf, .yml, .yaml or .xrdf file.");
  module.def(
      "to_json", [](const SphereModel& spheres) { return to_json(spheres); }, "spheres"_a,
      "Return `spheres` in Orrery's versioned JSON format.");
  module.def("to_curobo", &serialize_planner_file<curobo>, "robot"_a, "spheres"_a, nb::kw_only(),
             "tool_frames"_a = nb::tuple(), "Return a cuRobo configuration, as YAML.");
  module.def("to_xrdf", &serialize_planner_file<xrdf>, "robot"_a, "spheres"_a, nb::kw_only(),
             "tool_frames"_a = nb::tuple(), "Return an XRDF document for cuMotion.");
}

void bind_hull_files(nb::module_& module) {
  using enum HullFormat;
  bind_enum<HullFormat>(module, "HullFormat", "The formats of `write_hulls`.",
                        {{"json", json}, {"obj", obj}, {"glb", glb}, {"mjcf", mjcf}, {"urdf", urdf}});
  constexpr const char* doc =
      "Write hulls as .json, .obj, .glb, .xml (MJCF), or .urdf with its meshes, and return the paths.\n\n"
      "All files are written or none, and none may be an input. `format` overrides the extension. `density`, "
      "in\n"
      "kg/m^3, gives the mass of a body that has no inertial.";
  module.def("write_hulls", &write_hull_files<Robot>, "file"_a, "robot"_a, "hulls"_a, nb::kw_only(),
             "format"_a = nb::none(), "density"_a = default_hull_density, doc);
  module.def("write_hulls", &write_hull_files<ModelFile>, "file"_a, "model"_a, "hulls"_a, nb::kw_only(),
             "format"_a = nb::none(), "density"_a = default_hull_density, doc);
  module.def(
      "read_hulls", [](const Path& file) { return call_without_gil([&] { return read_hulls(file); }); },
      "file"_a, "Read the hulls in a .json file.");
  module.def(
      "to_json", [](const HullModel& hulls) { return to_json(hulls); }, "hulls"_a,
      "Return `hulls` in Orrery's versioned JSON format.");
}

}  // namespace

void bind_proxy_files(nb::module_& module) {
  bind_sphere_files(module);
  bind_hull_files(module);
}

}  // namespace orrery::python
