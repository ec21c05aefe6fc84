// Writes hulls as the collision meshes of a URDF, with one OBJ file for each hull.
#include <orrery/proxies/hull_files.hpp>

#include "core/format.hpp"
#include "proxies/formats/hull_formats.hpp"
#include "proxies/formats/urdf_splice.hpp"
#include "proxies/inertial.hpp"
#include "proxies/link_geometry.hpp"

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Returns at most 64 characters of `name`, with '_' for each that is not safe in both a file name and a URI.
std::string make_portable_name(std::string_view name) {
  constexpr std::size_t max_length = 64;
  const auto is_unsafe = [](char c) {
    return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-';
  };
  std::string portable_name(name.substr(0, max_length));
  std::ranges::replace_if(portable_name, is_unsafe, '_');
  return portable_name;
}

/// Returns the prefix of the names of the mesh files of `urdf_file`. If its stem is not portable, an FNV-1a
/// hash is appended, so that two URDF files in one directory do not share meshes.
std::string make_mesh_name_prefix(const std::filesystem::path& urdf_file) {
  const std::string stem = urdf_file.stem().string();
  std::string prefix = make_portable_name(stem);
  if (prefix == stem) return prefix;
  std::uint32_t hash = 0x811c9dc5;
  for (const unsigned char byte : stem) hash = (hash ^ byte) * 0x01000193U;
  return format_text("{}{:08x}", prefix, hash);
}

/// Collects a URDF file and its mesh files.
class UrdfFileSet {
 public:
  /// `origin` is the position of every hull in its link's frame.
  UrdfFileSet(const std::filesystem::path& urdf_file, const glm::dvec3& origin)
      : files_{{urdf_file, ""}}, name_prefix_(make_mesh_name_prefix(urdf_file)), origin_(origin) {}

  /// Adds a mesh file for each of `hulls`, with `label` in its name. Returns their `<collision>` elements.
  std::vector<UrdfElement> add_hulls(std::string_view label, std::span<const ConvexHull> hulls) {
    std::vector<UrdfElement> elements;
    for (const ConvexHull& hull : hulls) {
      // The index counts the hulls of all links, so the names differ even if the portable labels are equal.
      const std::string stem =
          format_text("{}_{}_{}", name_prefix_, make_portable_name(label), files_.size() - 1);
      const std::string geometry = format_text(R"(<geometry><mesh filename="{}.obj"/></geometry>)", stem);
      files_.push_back({files_[0].path.parent_path() / (stem + ".obj"), format_obj_object(stem, hull)});
      elements.push_back({"collision", {format_origin_element(origin_), geometry}});
    }
    return elements;
  }

  /// Returns the files, of which the first has the text `urdf`.
  std::vector<OutputFile> release_files(std::string urdf) && {
    files_[0].bytes = std::move(urdf);
    return std::move(files_);
  }

 private:
  std::vector<OutputFile> files_;
  std::string name_prefix_;
  glm::dvec3 origin_;
};

}  // namespace

std::vector<OutputFile> to_urdf(const Model& model, const HullModel& hulls,
                                const std::filesystem::path& urdf_file, double density) {
  validate_density(density);
  SimulatedBody body = make_simulated_body(model, collect_model_hulls(hulls), hulls.origin, density);
  body.inertial.center += body.origin;

  UrdfFileSet file_set(urdf_file, body.origin);
  std::vector<UrdfElement> elements = file_set.add_hulls("hull", body.hulls);
  elements.insert(elements.begin(), make_inertial_element(body.inertial));
  return std::move(file_set).release_files(format_text(
      "<?xml version=\"1.0\"?>\n<robot name=\"{}\">\n  <link name=\"base_link\">{}\n  </link>\n</robot>\n",
      escape_xml(get_model_name(hulls)), format_urdf_elements(elements, "\n    ")));
}

std::vector<OutputFile> to_urdf(const Robot& robot, const HullModel& hulls,
                                const std::filesystem::path& urdf_file, double density) {
  validate_density(density);
  const std::vector<std::vector<ConvexHull>> hulls_by_link = collect_link_hulls(robot, hulls);
  const detail::robot::RobotDynamics robot_dynamics = detail::robot::read_dynamics(robot);
  UrdfFileSet file_set(urdf_file, hulls.origin);
  UrdfElementMap replacements;
  for (const auto& [link, dynamics, link_hulls] :
       std::views::zip(robot.links, robot_dynamics.links, hulls_by_link)) {
    if (link.empty() || !dynamics.primitives.empty()) continue;
    std::vector<UrdfElement>& elements = replacements[link.name];
    elements = file_set.add_hulls(link.name, link_hulls);
    if (dynamics.inertial) continue;
    elements.push_back(
        make_inertial_element(compute_inertial(tessellate_link(link), link_hulls, hulls.origin, density)));
  }
  return std::move(file_set).release_files(
      replace_collision_elements(robot, std::move(replacements), urdf_file));
}

}  // namespace orrery
