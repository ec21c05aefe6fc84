#include <orrery/proxies/file_formats.hpp>

#include "core/format.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"

namespace orrery {

using namespace detail;

namespace {

template <class Format>
Format infer_format(const std::filesystem::path& file, std::string_view name,
                    std::initializer_list<std::pair<std::string_view, Format>> formats_by_extension) {
  std::string extensions;
  for (const auto& [extension, format] : formats_by_extension) {
    if (equals_ignoring_case(file.extension().string(), extension)) return format;
    if (!extensions.empty())
      extensions += extension == std::rbegin(formats_by_extension)->first ? " or " : ", ";
    extensions += extension;
  }
  throw_error("{} must end in {}, got {:?}", name, extensions, file.string());
}

/// `Source` is Model or Robot.
template <class Source>
std::vector<OutputFile> serialize_source_hulls(const Source& source, const HullModel& hulls,
                                               HullFormat format, const std::filesystem::path& file,
                                               double density) {
  if (format == HullFormat::json) return {{file, to_json(hulls)}};
  if (format == HullFormat::mjcf) return {{file, to_mjcf(source, hulls, density)}};
  if (format == HullFormat::urdf) return to_urdf(source, hulls, file, density);
  if constexpr (std::same_as<Source, Robot>) {
    return {{file, format == HullFormat::obj ? to_obj(source, hulls) : to_glb(source, hulls)}};
  } else {
    return {{file, format == HullFormat::obj ? to_obj(hulls) : to_glb(hulls)}};
  }
}

}  // namespace

SphereFormat infer_sphere_format(const std::filesystem::path& file, std::string_view name) {
  using enum SphereFormat;
  return infer_format<SphereFormat>(file, name,
                                    {{".json", json},
                                     {".glb", glb},
                                     {".urdf", urdf},
                                     {".yml", curobo},
                                     {".yaml", curobo},
                                     {".xrdf", xrdf},
                                     {".xml", mjcf},
                                     {".mjcf", mjcf}});
}

HullFormat infer_hull_format(const std::filesystem::path& file, std::string_view name) {
  using enum HullFormat;
  return infer_format<HullFormat>(
      file, name,
      {{".json", json}, {".obj", obj}, {".glb", glb}, {".xml", mjcf}, {".mjcf", mjcf}, {".urdf", urdf}});
}

std::string serialize_spheres(const Model& model, const SphereModel& spheres, SphereFormat format) {
  proxies::validate_sphere_kind(spheres, /*is_robot=*/false);
  if (format == SphereFormat::json) return to_json(spheres);
  if (format == SphereFormat::glb) return to_glb(model, spheres);
  throw Error("the format must be json or glb for a model");
}

std::string serialize_spheres(const Robot& robot, const SphereModel& spheres, SphereFormat format,
                              const std::filesystem::path& file, const PlannerOptions& options) {
  proxies::validate_sphere_kind(spheres, /*is_robot=*/true);
  for (const SphereModel::Group& group : spheres.groups) {
    if (group.name != SphereModel::attached_object_name) std::ignore = find_link(robot, group.name);
  }
  switch (format) {
    case SphereFormat::json: return to_json(spheres);
    case SphereFormat::urdf: return to_urdf(robot, spheres, file);
    case SphereFormat::curobo: return to_curobo(robot, spheres, options);
    case SphereFormat::curobo_spheres: return to_curobo(spheres);
    case SphereFormat::xrdf: return to_xrdf(robot, spheres, options);
    case SphereFormat::mjcf: return to_mjcf(robot, spheres);
    default: throw Error("the format must not be glb for a robot");
  }
}

std::vector<OutputFile> serialize_hulls(const Model& model, const HullModel& hulls, HullFormat format,
                                        const std::filesystem::path& file, double density) {
  return serialize_source_hulls(model, hulls, format, file, density);
}

std::vector<OutputFile> serialize_hulls(const Robot& robot, const HullModel& hulls, HullFormat format,
                                        const std::filesystem::path& file, double density) {
  return serialize_source_hulls(robot, hulls, format, file, density);
}

}  // namespace orrery
