// Resolves the mesh URIs of a URDF to files, following the conventions of ROS.
#pragma once

#include <orrery/robot/robot.hpp>

namespace orrery::detail::robot {

/// Returns the file that `uri`, the `filename` attribute of a `<mesh>` in the file `urdf`, refers to. Set
/// `is_only_package` if the URDF refers to exactly one package: the URDF's own directory and its parent are
/// then assumed to be that package, whatever their names. Throws Error if no file is found.
std::filesystem::path resolve_mesh_uri(const std::string& uri, const std::filesystem::path& urdf,
                                       const RobotOptions& options, bool is_only_package);

/// Returns the NAME of `package://NAME/...` or `model://NAME/...`, or an empty string for any other `uri`.
std::string parse_package_name(std::string_view uri);

/// Returns, in ascending order, the byte offset in `robot.urdf` of each relative path to a mesh or a texture.
std::vector<std::size_t> find_relative_paths(const Robot& robot);

}  // namespace orrery::detail::robot
