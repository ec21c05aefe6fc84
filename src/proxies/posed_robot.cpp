#include <orrery/proxies/posed_robot.hpp>

#include "core/format.hpp"
#include "core/validate.hpp"
#include "io/text_scanner.hpp"
#include "proxies/link_geometry.hpp"

namespace orrery {

using namespace detail;

std::vector<DSphere> posed_spheres(const Robot& robot, const SphereModel& spheres) {
  return posed_spheres(robot, spheres, proxies::compute_zero_poses(robot));
}

std::vector<DSphere> posed_spheres(const Robot& robot, const SphereModel& spheres,
                                   std::span<const Transform> link_poses) {
  if (link_poses.size() != robot.links.size())
    throw_invalid_argument("link_poses.size()", format_text("{}", robot.links.size()), link_poses.size());
  std::map<std::string_view, std::size_t> link_indices;
  for (std::size_t i = 0; i < robot.links.size(); ++i) link_indices[robot.links[i].name] = i;
  std::vector<DSphere> root_spheres;
  for (const SphereModel::Group& group : spheres.groups) {
    const bool is_attached = !spheres.attached_to.empty() && group.name == SphereModel::attached_object_name;
    const auto entry = link_indices.find(is_attached ? spheres.attached_to : group.name);
    if (entry == link_indices.end())
      throw_error("the sphere group {} matches no link of the robot", quote_for_message(group.name));
    for (const auto& [center, radius] : group.spheres)
      root_spheres.push_back({link_poses[entry->second](center), radius});
  }
  return root_spheres;
}

}  // namespace orrery
