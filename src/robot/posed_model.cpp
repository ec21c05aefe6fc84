#include <orrery/assets/generate.hpp>
#include <orrery/robot/posed_model.hpp>

#include "robot/kinematics.hpp"
#include "robot/link_model.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <ranges>

namespace orrery::detail::robot {
namespace {

Model assemble_links(const Robot& robot, std::span<const glm::dmat4> poses) {
  Model model;
  model.warnings = robot.warnings;
  constexpr std::uint32_t unit_sphere_index = 0;
  model.meshes.push_back(make_ball(/*radius=*/1, /*sides=*/48));
  for (const auto& [link, pose] : std::views::zip(robot.links, poses)) {
    const bool has_appearance = !link.appearance.instances.empty();
    if (link.empty() && !has_appearance) continue;
    const auto part_index = static_cast<std::uint32_t>(model.parts.size());
    model.parts.push_back(link.name);
    if (has_appearance) {
      append_model(link.appearance, pose, model, part_index);
      continue;
    }
    for (const auto& [center, radius] : link.spheres) {
      model.instances.push_back(
          {unit_sphere_index, part_index, glm::scale(glm::translate(pose, center), glm::dvec3(radius))});
    }
    if (link.mesh.triangles.empty()) continue;
    model.instances.push_back({static_cast<std::uint32_t>(model.meshes.size()), part_index, pose});
    model.meshes.push_back(link.mesh);
  }
  return model;
}

}  // namespace

std::vector<glm::dmat4> compute_link_poses(const Robot& robot) {
  std::vector<glm::dmat4> poses(robot.links.size(), glm::dmat4(1));
  for (const Robot::Joint& joint : robot.joints) poses[joint.child] = poses[joint.parent] * joint.origin;
  return poses;
}

}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail;
using namespace detail::robot;

Model posed_model(const Robot& robot) { return assemble_links(robot, compute_link_poses(robot)); }

Model posed_model(const Robot& robot, std::span<const Transform> link_poses) {
  if (link_poses.size() != robot.links.size())
    throw_invalid_argument("link_poses.size()", format_text("{}", robot.links.size()), link_poses.size());
  return assemble_links(robot,
                        link_poses | std::views::transform(to_matrix) | std::ranges::to<std::vector>());
}

}  // namespace orrery
