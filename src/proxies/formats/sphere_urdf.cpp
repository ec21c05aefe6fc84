// Writes spheres as the collision elements of a URDF.
#include <orrery/proxies/sphere_files.hpp>

#include "core/format.hpp"
#include "proxies/formats/simulated_links.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/formats/urdf_splice.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

std::string to_urdf(const Robot& robot, const SphereModel& spheres, const std::filesystem::path& urdf_file) {
  UrdfElementMap replacements;
  for (const SimulatedLink& link : collect_simulated_links(robot, spheres)) {
    std::vector<UrdfElement>& elements = replacements[robot.links[link.index].name];
    for (const auto& [center, radius] : link.spheres) {
      const std::string origin =
          format_text(R"(<origin xyz="{} {} {}" rpy="0 0 0"/>)", format_decimal(center.x),
                      format_decimal(center.y), format_decimal(center.z));
      const std::string geometry =
          format_text(R"(<geometry><sphere radius="{}"/></geometry>)", format_decimal(radius));
      elements.push_back({"collision", {origin, geometry}});
    }
    if (const std::optional<Inertial> inertial = link.added_inertial)
      elements.push_back(make_inertial_element(*inertial));
  }
  return replace_collision_elements(robot, std::move(replacements), urdf_file);
}

}  // namespace orrery
