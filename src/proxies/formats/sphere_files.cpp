// Selects a reader by file extension, and defines the helpers that the formats share.
#include <orrery/proxies/sphere_files.hpp>

#include "geometry/validate.hpp"
#include "io/error_context.hpp"
#include "io/text_file.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "robot/urdf_reader.hpp"

#include <array>
#include <charconv>

namespace orrery::detail::proxies {

std::string format_decimal(double value) {
  // A double takes at most 327 characters in fixed notation. Adding 0.0 converts -0.0 to 0.0.
  std::array<char, 400> buffer{};
  const std::string text(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value + 0.0, std::chars_format::fixed).ptr);
  return text.contains('.') ? text : text + ".0";
}

std::map<std::string, std::vector<DSphere>> merge_groups_by_name(const SphereModel& spheres) {
  std::map<std::string, std::vector<DSphere>> merged_groups;
  for (const SphereModel::Group& group : spheres.groups) {
    std::vector<DSphere>& merged = merged_groups[group.name];
    merged.insert(merged.end(), group.spheres.begin(), group.spheres.end());
  }
  return merged_groups;
}

void validate_sphere_kind(const SphereModel& spheres, bool is_robot) {
  if (spheres.robot != is_robot)
    throw_error("spheres must be those of a {}, got a {}'s", is_robot ? "robot" : "model",
                spheres.robot ? "robot" : "model");
}

void validate_sphere_count(std::size_t sphere_count) {
  if (sphere_count > max_file_spheres)
    throw_error("the file exceeds the limit of {} spheres", max_file_spheres);
}

void validate_ignored_pair_count(std::size_t pair_count) {
  constexpr std::size_t max_pair_count = 1'000'000;
  if (pair_count > max_pair_count)
    throw_error("the file exceeds the limit of {} ignored pairs of links", max_pair_count);
}

void validate_file_sphere(const DSphere& sphere) {
  if (!is_finite(glm::dvec4(sphere.center, sphere.radius)))
    throw_error("a sphere must be finite, got center {} and radius {}", format_vector(sphere.center),
                sphere.radius);
}

}  // namespace orrery::detail::proxies

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Lower than the limit for other text files, because yaml-cpp allocates hundreds of bytes for each node.
constexpr std::size_t max_yaml_bytes = 2'000'000;

/// Returns the `<sphere>` collision elements of the URDF `file`, by link. Throws Error if there are none.
SphereModel read_urdf_spheres(const std::filesystem::path& file) {
  SphereModel model{.robot = true};
  for (const Robot::Link& link : detail::robot::read_robot_spheres(file).links) {
    if (!link.spheres.empty()) model.groups.push_back({link.name, link.spheres});
  }
  if (model.groups.empty()) throw_error("{}: no collision element is a sphere", file.string());
  return model;
}

}  // namespace

SphereModel read_spheres(const std::filesystem::path& file) {
  const std::string file_extension = file.extension().string();
  const auto has_extension = [&](std::string_view extension) {
    return equals_ignoring_case(file_extension, extension);
  };
  // The URDF reader adds the file name to its own errors.
  if (has_extension(".urdf")) return read_urdf_spheres(file);
  return with_file_context(file, [&] {
    if (has_extension(".json")) return parse_json_spheres(read_text_file(file));
    if (has_extension(".yml") || has_extension(".yaml") || has_extension(".xrdf"))
      return parse_yaml_spheres(read_text_file(file, max_yaml_bytes));
    throw_error("the extension of a sphere file must be .json, .urdf, .yml, .yaml or .xrdf, got {}",
                quote_for_message(file_extension));
  });
}

}  // namespace orrery
