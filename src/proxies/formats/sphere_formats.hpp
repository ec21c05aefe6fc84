// The readers of the sphere file formats, and the helpers that the readers and writers share.
#pragma once

#include <orrery/proxies/sphere_model.hpp>

#include <filesystem>
#include <map>

namespace orrery::detail::proxies {

/// The name of the fixed joint of an attached object.
inline constexpr const char* attached_joint_name = "attached_object_joint";

/// Returns the shortest text that round-trips `value`. It has a decimal point and no exponent, so YAML 1.1
/// reads it as a float.
std::string format_decimal(double value);

/// Parses `text` as Orrery's JSON format. Throws Error if it is malformed.
SphereModel parse_json_spheres(const std::string& text);

/// Parses `text` as XRDF or as a cuRobo configuration. Throws Error if it is malformed.
SphereModel parse_yaml_spheres(const std::string& text);

/// Returns the spheres of each group name in `spheres`. Groups with the same name are concatenated.
std::map<std::string, std::vector<DSphere>> merge_groups_by_name(const SphereModel& spheres);

/// Throws Error unless `spheres.robot` equals `is_robot`.
void validate_sphere_kind(const SphereModel& spheres, bool is_robot);

/// Throws Error if `sphere_count` exceeds `max_file_spheres`.
void validate_sphere_count(std::size_t sphere_count);

/// Throws Error if `pair_count` exceeds 1 million.
void validate_ignored_pair_count(std::size_t pair_count);

/// Throws Error unless `sphere`, which was read from a file, is finite.
void validate_file_sphere(const DSphere& sphere);

}  // namespace orrery::detail::proxies
