#include "proxies/link_geometry.hpp"

#include <orrery/assets/generate.hpp>
#include <orrery/core/error.hpp>

#include "robot/kinematics.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>
#include <ranges>

namespace orrery::detail::proxies {

Mesh tessellate_link(const Robot::Link& link, double radius_scale) {
  constexpr std::uint32_t unit_sphere_index = 1;
  const std::uint32_t sphere_sides = link.spheres.size() > 100 ? 16 : 96;
  Model model{.meshes = {link.mesh, make_ball(1, sphere_sides)},
              .instances = {Instance()},
              .parts = {},
              .warnings = {}};
  for (const auto& [center, radius] : link.spheres) {
    const glm::dmat4 transform =
        glm::scale(glm::translate(glm::dmat4(1), center), glm::dvec3(radius * radius_scale));
    model.instances.push_back({unit_sphere_index, 0, transform});
  }
  return flatten(model);
}

Shape make_link_shape(const Robot::Link& link) {
  const Mesh mesh = tessellate_link(link);
  return Shape::mesh({mesh.positions, mesh.triangles});
}

std::vector<Transform> compute_zero_poses(const Robot& robot) {
  return {std::from_range, std::views::transform(robot::compute_link_poses(robot), from_rigid_matrix)};
}

void validate_has_geometry(const Robot& robot) {
  if (std::ranges::all_of(robot.links, &Robot::Link::empty))
    throw Error("no link has collision geometry; --visual covers the visual geometry");
}

}  // namespace orrery::detail::proxies
