// Selects the file format of spheres or hulls at run time.
#pragma once

#include <orrery/proxies/hull_files.hpp>
#include <orrery/proxies/sphere_files.hpp>

namespace orrery {

/// The formats in which spheres can be saved.
enum class SphereFormat : std::uint8_t {
  json,            ///< Orrery's JSON: `.json`.
  glb,             ///< A model inside its spheres: `.glb`.
  urdf,            ///< A robot's URDF with sphere collision elements: `.urdf`.
  curobo,          ///< A cuRobo robot configuration: `.yml` or `.yaml`.
  curobo_spheres,  ///< Only cuRobo's `collision_spheres` map. No extension selects it.
  xrdf,            ///< XRDF: `.xrdf`.
  mjcf,            ///< A robot for MuJoCo: `.xml` or `.mjcf`.
};

/// The formats in which hulls can be saved.
enum class HullFormat : std::uint8_t {
  json,  ///< Orrery's JSON: `.json`.
  obj,   ///< One object for each hull: `.obj`.
  glb,   ///< One coloured node for each hull: `.glb`.
  mjcf,  ///< A body or a robot for MuJoCo: `.xml` or `.mjcf`.
  urdf,  ///< A URDF, with an OBJ file for each hull: `.urdf`.
};

/// Returns the format for the extension of `file`, ignoring case. Throws Error, which lists the extensions
/// and calls the parameter `name`, if there is none.
[[nodiscard]] SphereFormat infer_sphere_format(const std::filesystem::path& file,
                                               std::string_view name = "file");

/// Returns the format for the extension of `file`, ignoring case. Throws Error, which lists the extensions
/// and calls the parameter `name`, if there is none.
[[nodiscard]] HullFormat infer_hull_format(const std::filesystem::path& file, std::string_view name = "file");

/// Returns the contents of a file with the `spheres` of `model`. Throws Error unless `format` is `json` or
/// `glb`, if `spheres` are a robot's, or if that format's writer does.
[[nodiscard]] std::string serialize_spheres(const Model& model, const SphereModel& spheres,
                                            SphereFormat format);

/// Returns the contents of `file` for the `spheres` of `robot`. `file` may be empty, as in `to_urdf`, and
/// `options` apply to `curobo` and `xrdf`. Throws Error if `format` is `glb`, if `spheres` are not its
/// links', or if the format's writer does.
[[nodiscard]] std::string serialize_spheres(const Robot& robot, const SphereModel& spheres,
                                            SphereFormat format, const std::filesystem::path& file = {},
                                            const PlannerOptions& options = {});

/// Returns `file` with the `hulls` of `model`, and then the meshes that it refers to. `density` is in kg/m^3,
/// and applies to `mjcf` and `urdf`. Throws Error if the writer of `format` does.
[[nodiscard]] std::vector<OutputFile> serialize_hulls(const Model& model, const HullModel& hulls,
                                                      HullFormat format, const std::filesystem::path& file,
                                                      double density = default_hull_density);

/// Returns `file` with the `hulls` of `robot`, and then the meshes that it refers to. `density` is in kg/m^3,
/// and applies to `mjcf` and `urdf`. Throws Error if the writer of `format` does.
[[nodiscard]] std::vector<OutputFile> serialize_hulls(const Robot& robot, const HullModel& hulls,
                                                      HullFormat format, const std::filesystem::path& file,
                                                      double density = default_hull_density);

}  // namespace orrery
