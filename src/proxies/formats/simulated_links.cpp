#include "proxies/formats/simulated_links.hpp"

#include <orrery/proxies/hull_files.hpp>

#include "core/format.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/formats/urdf_splice.hpp"

namespace orrery::detail::proxies {

std::vector<SimulatedLink> collect_simulated_links(const Robot& robot, const SphereModel& spheres) {
  // As part of its holder, the object would inherit that link's ignored pairs, and its collisions would be
  // missed.
  if (!spheres.attached_to.empty())
    throw Error("URDF and MJCF files cannot hold an attached object; write XRDF, cuRobo or JSON");
  std::map<std::string, std::vector<DSphere>> groups = merge_groups_by_name(spheres);
  std::vector<SimulatedLink> links;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Robot::Link& link = robot.links[i];
    if (link.empty()) continue;
    auto group = groups.extract(link.name);
    if (group.empty()) continue;
    std::erase_if(group.mapped(), [](const DSphere& sphere) { return sphere.empty(); });
    const bool is_unchanged = link.mesh.triangles.empty() && group.mapped() == link.spheres;
    links.push_back({i, std::move(group.mapped()), std::nullopt});
    if (!link.has_inertial && !is_unchanged)
      links.back().added_inertial = compute_link_inertial(link, default_hull_density);
  }
  if (!groups.empty()) throw_unknown_link(groups.begin()->first);
  return links;
}

}  // namespace orrery::detail::proxies
