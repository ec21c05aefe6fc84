// Detects fitted spheres that contradict a robot's geometry.
#include <orrery/proxies/robot_cover.hpp>

#include "core/format.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"

#include <algorithm>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Returns how `spheres` provably fail to be a cover of `link` with at most `overshoot`, or else null.
const char* find_link_mismatch(const Robot::Link& link, std::span<const DSphere> spheres, double overshoot) {
  // Every point of the link is in the convex hull of these spheres, and every centre is in the link.
  std::vector<DSphere> link_spheres = link.spheres;
  for (const glm::uvec3& triangle : link.mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner)
      link_spheres.push_back({link.mesh.positions[triangle[corner]], 0});
  }
  glm::dvec3 box_min(infinity<double>);
  glm::dvec3 box_max(-infinity<double>);
  for (const auto& [center, radius] : link_spheres) {
    box_min = glm::min(box_min, center - radius);
    box_max = glm::max(box_max, center + radius);
  }
  // It exceeds the rounding of the vertices and of the spheres, and the error of tessellating a sphere.
  const double tolerance = 1e-4 * std::max(max_abs(box_min), max_abs(box_max)) +
                           (link.spheres.empty() ? 0 : 0.02 * max_component(box_max - box_min));
  const auto is_uncovered = [&](const DSphere& point) {
    return std::ranges::none_of(spheres, [&](const DSphere& sphere) {
      return glm::distance(point.center, sphere.center) <= sphere.radius + tolerance;
    });
  };
  if (std::ranges::any_of(link_spheres, is_uncovered)) return "do not cover it";
  const auto exceeds_overshoot = [&](const DSphere& sphere) {
    return max_component(glm::max(sphere.center - box_max, box_min - sphere.center)) + sphere.radius >
           overshoot + tolerance;
  };
  return std::ranges::any_of(spheres, exceeds_overshoot) ? "extend beyond their stated overshoot" : nullptr;
}

}  // namespace

std::optional<std::string> find_cover_mismatch(const Robot& robot, const SphereModel& spheres) {
  if (!spheres.overshoot) return std::nullopt;
  const std::map<std::string, std::vector<DSphere>> groups = merge_groups_by_name(spheres);
  for (const Robot::Link& link : robot.links) {
    const auto group = groups.find(link.name);
    if (link.empty() || group == groups.end()) continue;
    if (const char* mismatch = find_link_mismatch(link, group->second, *spheres.overshoot)) {
      return format_text("the spheres of link {} {}: they were fitted to other geometry, or edited",
                         quote_for_message(link.name), mismatch);
    }
  }
  return std::nullopt;
}

}  // namespace orrery
