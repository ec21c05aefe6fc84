// Splices elements into the text of a URDF, at the byte offsets that `read_robot` recorded.
#pragma once

#include <orrery/robot/robot.hpp>

#include "proxies/inertial.hpp"

namespace orrery::detail::proxies {

/// A child of a `<link>` that has no attributes, such as `<collision>`.
struct UrdfElement {
  std::string tag;
  /// The XML text of each child.
  std::vector<std::string> children;
};

/// Maps link names to elements.
using UrdfElementMap = std::map<std::string, std::vector<UrdfElement>>;

/// Returns an `<origin>` element with no rotation.
std::string format_origin_element(const glm::dvec3& position);

UrdfElement make_inertial_element(const Inertial& inertial);

/// Returns the text of `elements`. Each of their tags follows `line_prefix`, and children are indented
/// further.
std::string format_urdf_elements(const std::vector<UrdfElement>& elements, const std::string& line_prefix);

/// Throws Error if `robot` has locked joints, which an output that is used with its URDF would not have.
void validate_matches_urdf(const Robot& robot);

/// Returns `robot.urdf` with the `<collision>` elements of each link in `replacements` replaced. Unless
/// `output_file` is empty, the remaining relative paths to meshes and textures start at its directory. No
/// other byte changes. Throws Error if a name is not that of a link with geometry.
std::string replace_collision_elements(const Robot& robot, UrdfElementMap replacements,
                                       const std::filesystem::path& output_file);

/// Throws the Error for a group `name` that is not that of a link with geometry.
[[noreturn]] void throw_unknown_link(const std::string& name);

}  // namespace orrery::detail::proxies
