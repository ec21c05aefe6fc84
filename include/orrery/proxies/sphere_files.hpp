// File formats for spheres. Numbers round-trip exactly, names are quoted so that they are read back as
// strings, and empty spheres are omitted.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/assets/write_file.hpp>
#include <orrery/proxies/sphere_model.hpp>
#include <orrery/robot/robot.hpp>

#include <string_view>

namespace orrery {

/// Returns `spheres` in Orrery's versioned JSON format, as one line.
[[nodiscard]] std::string to_json(const SphereModel& spheres);

/// Returns the bytes of a binary glTF file that shows `model` inside translucent `spheres`, which must be in
/// the model's world space. Throws Error if `model` has no triangles, or if the file would exceed 4 GiB.
[[nodiscard]] std::string to_glb(const Model& model, const SphereModel& spheres);

/// Returns `robot.urdf` with the `<collision>` elements of each link that has a group in `spheres` replaced
/// by that group. If `urdf_file`, where the result will be saved, is given, relative paths to meshes and
/// textures are rewritten to start at its directory. Such a link with no `<inertial>` gains that of its
/// original geometry at 1000 kg/m^3, because a simulator would otherwise weigh the spheres. No other byte
/// changes.
///
/// Throws Error if `spheres` has an attached object, if a group's name is not that of a link with geometry,
/// or if an inertial is malformed.
[[nodiscard]] std::string to_urdf(const Robot& robot, const SphereModel& spheres,
                                  const std::filesystem::path& urdf_file = {});

/// Returns `spheres` as a YAML document with cuRobo's `collision_spheres` map, keyed by link name.
[[nodiscard]] std::string to_curobo(const SphereModel& spheres);

/// Settings for a planner's configuration file.
struct PlannerOptions {
  /// The names of the links whose poses are planned. If empty, the deepest link is written with an `EDIT`
  /// comment.
  std::vector<std::string> tool_frames{};
};

/// Returns a robot configuration for cuRobo 0.9, with the absolute path of `robot.file`. It has the content
/// of `to_xrdf`, and also the top-level map of `to_curobo(spheres)`. Throws Error as `to_xrdf` does.
[[nodiscard]] std::string to_curobo(const Robot& robot, const SphereModel& spheres,
                                    const PlannerOptions& options = {});

/// Returns an XRDF 1.0 document with the joints of `robot` and with `spheres`, including their home pose,
/// locked joints, ignored pairs and attached object. If they have no ignored pairs, the robot is analysed as
/// in `cover`. A joint that moves no sphere or tool frame is locked. An acceleration or jerk limit that the
/// URDF lacks gets a low placeholder, with an `EDIT` comment.
///
/// Throws Error if spheres overlap in the home pose, if a tool frame is not a link, if `robot` has no links,
/// if a planar or floating joint moves a sphere or a tool frame, or if there are more than 1 million ignored
/// pairs.
[[nodiscard]] std::string to_xrdf(const Robot& robot, const SphereModel& spheres,
                                  const PlannerOptions& options = {});

/// Returns an MJCF file for MuJoCo in which `spheres` are the geometry of `robot`, with contacts excluded for
/// their ignored pairs, and their locked joints fixed. The rest is as in `to_mjcf` for hulls, and masses as
/// in `to_urdf`. Throws Error as `to_urdf` does, or if a joint is malformed.
[[nodiscard]] std::string to_mjcf(const Robot& robot, const SphereModel& spheres);

/// The maximum number of spheres in a file that `read_spheres` accepts.
inline constexpr std::size_t max_file_spheres = 100'000;

/// Reads the spheres in `file`, whose extension selects the format: Orrery's JSON (.json), the sphere
/// collision elements of a URDF (.urdf), or cuRobo's YAML or XRDF (.yml, .yaml, .xrdf). A buffer distance in
/// a cuRobo or XRDF file is added to the radii, and spheres that its planner would not load are omitted.
/// Ignored pairs, the home pose and locked joints are read from the formats that have them.
///
/// Throws Error with the file name and the cause if the file is unreadable or malformed, has more than
/// `max_file_spheres`, or exceeds 64 MB (2 MB for YAML and XRDF).
[[nodiscard]] SphereModel read_spheres(const std::filesystem::path& file);

}  // namespace orrery
