#include "proxies/link_parts.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>

#include "core/assert.hpp"
#include "core/format.hpp"
#include "proxies/link_geometry.hpp"
#include "proxies/link_patterns.hpp"

#include <ranges>

namespace orrery::detail::proxies {
namespace {

/// Returns the plane `floor`, which is in the root link's frame, in the frame of each link. A link that can
/// move relative to the root gets no plane.
std::vector<std::optional<glm::dvec4>> compute_link_floors(const Robot& robot,
                                                           const std::optional<glm::dvec4>& floor) {
  std::vector<std::optional<glm::dvec4>> link_floors(robot.links.size(), floor);
  for (const Robot::Joint& joint : robot.joints) {
    const std::optional<glm::dvec4>& parent_floor = link_floors[joint.parent];
    link_floors[joint.child] =
        joint.fixed && parent_floor ? std::optional(*parent_floor * joint.origin) : std::nullopt;
  }
  return link_floors;
}

/// Returns the reciprocal of a decimal step that is over 16 times the float rounding error of `mesh`'s
/// coordinates.
double compute_steps_per_unit(const Mesh& mesh) {
  const DSphere mesh_bounds = enclosing_sphere(mesh.positions);
  const double max_coordinate = std::max(glm::length(mesh_bounds.center) + mesh_bounds.radius, 1e-6);
  return std::pow(10.0, 5 - std::floor(std::log10(max_coordinate * 2.5)));
}

/// The margin that a radius needs to still cover after `quantize_sphere`: one step for rounding the radius
/// down, sqrt(3) / 2 for rounding the centre, and the rest for readers that convert to float.
constexpr double margin_steps = 2;

DSphere quantize_sphere(const DSphere& sphere, double steps_per_unit) {
  // Adding 0.0 converts -0.0 to 0.0.
  return {glm::round(sphere.center * steps_per_unit) / steps_per_unit + 0.0,
          std::floor(sphere.radius * steps_per_unit) / steps_per_unit};
}

/// Returns the goal of each link, which is unset if no key of `goals` matches it.
std::vector<CoverGoal> match_link_goals(const Robot& robot, const std::map<std::string, CoverGoal>& goals) {
  std::vector<CoverGoal> link_goals(robot.links.size());
  std::vector<std::size_t> priorities(robot.links.size());
  for (const auto& [pattern, goal] : goals) {
    for (const std::size_t link : match_links(robot, pattern)) {
      const std::size_t priority = pattern == robot.links[link].name ? std::string::npos : pattern.size();
      if (priority < priorities[link]) continue;
      priorities[link] = priority;
      link_goals[link] = goal;
    }
  }
  return link_goals;
}

/// Returns the minimum sphere count of `link` if its URDF spheres are retained: those, plus one for any mesh.
std::size_t count_spheres_if_retained(const Robot::Link& link) {
  return link.spheres.size() + (link.mesh.triangles.empty() ? 0 : 1);
}

/// Throws Error if `goal.count` is too low for every link to get its spheres.
void validate_min_count(const Robot& robot, const CoverGoal& goal, std::span<const CoverGoal> link_goals) {
  std::size_t link_count = 0;
  std::size_t min_count = 0;
  for (const auto& [link, link_goal] : std::views::zip(robot.links, link_goals)) {
    if (link.empty()) continue;
    ++link_count;
    min_count += std::clamp<std::size_t>(link_goal.count, 1, max_cover_spheres);
  }
  if (goal.count != 0 && goal.count < min_count) {
    throw_error("too few spheres: CoverGoal::count must be at least {} ({} links have geometry), got {}",
                min_count, link_count, goal.count);
  }
}

/// Whether `goal` allows every link without a count in `link_goals` to retain its URDF spheres.
bool can_retain_spheres(const Robot& robot, const CoverGoal& goal, std::span<const CoverGoal> link_goals) {
  std::size_t required_count = 0;
  for (const auto& [link, link_goal] : std::views::zip(robot.links, link_goals)) {
    if (link.empty()) continue;
    required_count +=
        link_goal.count != 0 ? std::min(link_goal.count, max_cover_spheres) : count_spheres_if_retained(link);
  }
  return goal.count == 0 || goal.count >= required_count;
}

/// Returns the maximum depth of `spheres` below the plane `floor`, or 0 if they are all above it.
double measure_depth_below(const glm::dvec4& floor, std::span<const DSphere> spheres) {
  double max_depth = 0;
  for (const auto& [center, radius] : spheres) {
    const double height = glm::dot(floor, glm::dvec4(center, 1)) / glm::length(glm::dvec3(floor));
    // The last term bounds the rounding error, and is omitted for a sphere that rests on the floor.
    if (radius > height)
      max_depth = std::max(max_depth, radius - height + 0x1p-46 * (radius + glm::length(center)));
  }
  return max_depth;
}

}  // namespace

LinkParts::LinkParts(const Robot& robot, const CoverGoal& goal, const RobotCoverOptions& options)
    : retained_spheres(robot.links.size()),
      shared_goal(goal),
      robot_(robot),
      link_floors_(compute_link_floors(robot, options.floor)) {
  const std::vector<CoverGoal> link_goals = match_link_goals(robot, options.links);
  validate_has_geometry(robot);
  validate_min_count(robot, goal, link_goals);
  const bool retain_by_default = can_retain_spheres(robot, goal, link_goals);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Robot::Link& link = robot.links[i];
    if (link.empty()) continue;
    CoverGoal link_goal = link_goals[i];
    const bool retain_spheres =
        link.spheres.empty() ||
        (link_goal.count != 0 ? link_goal.count >= count_spheres_if_retained(link) : retain_by_default);
    if (retain_spheres) retained_spheres[i] = link.spheres;
    if (link_goal.count != 0) link_goal.count -= retained_spheres[i].size();
    if (shared_goal.count != 0) shared_goal.count -= retained_spheres[i].size();

    const Mesh& mesh = retain_spheres ? link.mesh : tessellated_meshes_.emplace_back(tessellate_link(link));
    if (mesh.triangles.empty()) continue;
    link_indices.push_back(i);
    steps_per_unit_.push_back(compute_steps_per_unit(mesh));
    parts.push_back({.triangles = {mesh.positions, mesh.triangles},
                     .name = "link " + link.name,
                     .goal = link_goal,
                     .floor = link_floors_[i],
                     .rounding = mesh.rounding + margin_steps / steps_per_unit_.back()});
  }
  // With no parts, the retained spheres may have reduced the shared count to 0, which is not a valid goal.
  if (parts.empty()) shared_goal = goal;
}

SphereModel LinkParts::to_sphere_model(std::span<const Cover> covers) const {
  ORRERY_ASSERT(covers.size() == parts.size());
  std::vector<std::vector<DSphere>> link_spheres = retained_spheres;
  double overshoot = 0;
  for (const auto& [cover, link, steps_per_unit] : std::views::zip(covers, link_indices, steps_per_unit_)) {
    for (const DSphere& sphere : cover.spheres)
      link_spheres[link].push_back(quantize_sphere(sphere, steps_per_unit));
    overshoot = std::max(overshoot, cover.overshoot);
  }
  SphereModel result{.source = robot_.file.string(), .robot = true, .overshoot = overshoot};
  for (const auto& [link, spheres, floor] : std::views::zip(robot_.links, link_spheres, link_floors_)) {
    if (floor)
      result.below_floor = std::max(result.below_floor.value_or(0), measure_depth_below(*floor, spheres));
    if (!link.empty()) result.groups.push_back({link.name, std::move(spheres)});
  }
  return result;
}

}  // namespace orrery::detail::proxies
