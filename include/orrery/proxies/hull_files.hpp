// File formats for convex hulls. Numbers round-trip exactly in every locale, and names are escaped.
//
// Every writer throws Error if a hull is not a closed surface with finite vertices. A writer for a Robot also
// throws unless the groups are those of its links with geometry; any other but `to_json` throws for a robot's
// hulls, or if there are none.
#pragma once

#include <orrery/assets/write_file.hpp>
#include <orrery/proxies/hull_model.hpp>

namespace orrery {

/// The density of water in kg/m^3, which MuJoCo also assumes for a body without an explicit mass.
inline constexpr double default_hull_density = 1000;

/// Returns `hulls` in Orrery's versioned JSON format, as one line. The vertices include `hulls.origin`.
[[nodiscard]] std::string to_json(const HullModel& hulls);

/// The maximum number of hulls in a file that `read_hulls` accepts.
inline constexpr std::size_t max_file_hulls = 100'000;

/// Reads the JSON `file` that `to_json` wrote. For a result of `decompose_convex`, the two are equal.
///
/// Throws Error with the file name and the cause if the file is unreadable or malformed, has a hull that is
/// not a closed surface, or exceeds `max_file_hulls`, 16 million values or 128 MB. Convexity is not tested.
[[nodiscard]] HullModel read_hulls(const std::filesystem::path& file);

/// Returns an OBJ file with one object for each of a model's `hulls`, in the model's world space.
[[nodiscard]] std::string to_obj(const HullModel& hulls);

/// Returns an OBJ file with one object for each of the `hulls` of `robot`, in its root link's frame with
/// every joint at position zero.
[[nodiscard]] std::string to_obj(const Robot& robot, const HullModel& hulls);

/// Returns the bytes of a binary glTF file with one coloured node for each of a model's `hulls`, in the
/// model's world space. Throws Error if the file would exceed 4 GiB.
[[nodiscard]] std::string to_glb(const HullModel& hulls);

/// Returns the bytes of a binary glTF file with one coloured node for each of the `hulls` of `robot`, in its
/// root link's frame with every joint at position zero. Throws Error if the file would exceed 4 GiB.
[[nodiscard]] std::string to_glb(const Robot& robot, const HullModel& hulls);

/// Returns a self-contained MJCF file for MuJoCo, with one free body that collides as `hulls`. Coordinates
/// are the model's, taken as metres, and rotated to +Z up if `model.is_y_up`. The body has the mass and
/// inertia of `model` at `density` in kg/m^3, with open surfaces as a thin shell.
///
/// Throws Error if `model` has no triangles, or unless `density` is positive and finite.
[[nodiscard]] std::string to_mjcf(const Model& model, const HullModel& hulls,
                                  double density = default_hull_density);

/// Returns a self-contained MJCF file for MuJoCo, with the kinematic tree, position and effort limits,
/// damping, friction, mimic joints and inertials of `robot`, whose root is fixed. Links collide as `hulls`,
/// except that a link with only boxes, cylinders, capsules and spheres retains them. A link without an
/// inertial has the mass of its geometry at `density` in kg/m^3.
///
/// Throws Error if a joint or an inertial is malformed, if the tree is over 490 links deep, or unless
/// `density` is positive and finite.
[[nodiscard]] std::string to_mjcf(const Robot& robot, const HullModel& hulls,
                                  double density = default_hull_density);

/// Returns the arguments of `write_files` for a one-link URDF: first `urdf_file`, then an OBJ file in its
/// directory for each of `hulls`. The coordinates, the mass and the inertia are those of `to_mjcf`.
///
/// Throws Error if `model` has no triangles, or unless `density` is positive and finite.
[[nodiscard]] std::vector<OutputFile> to_urdf(const Model& model, const HullModel& hulls,
                                              const std::filesystem::path& urdf_file,
                                              double density = default_hull_density);

/// Returns the arguments of `write_files` for a copy of `robot.urdf` whose `<collision>` elements are
/// `hulls`: first `urdf_file`, then an OBJ file in its directory for each hull. A link with only boxes,
/// cylinders, capsules and spheres is unchanged. Any other link that has geometry but no `<inertial>` gains
/// that of its geometry at `density` in kg/m^3, because MuJoCo would sum the overlapping hulls. Relative
/// paths to meshes and textures are rewritten to start at the directory of `urdf_file`. No other byte
/// changes.
///
/// Throws Error if a joint or an inertial is malformed, or unless `density` is positive and finite.
[[nodiscard]] std::vector<OutputFile> to_urdf(const Robot& robot, const HullModel& hulls,
                                              const std::filesystem::path& urdf_file,
                                              double density = default_hull_density);

}  // namespace orrery
