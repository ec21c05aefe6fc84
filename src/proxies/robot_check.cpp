// Measures the coverage and the self-collision errors of a robot's spheres from any source.
#include <orrery/proxies/robot_cover.hpp>

#include "core/format.hpp"
#include "cover/progress_tracker.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/link_geometry.hpp"
#include "proxies/planning/planned_robot.hpp"
#include "proxies/planning/sphere_checker.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Returns the elements of `values` that name a variable, clamped to its limits. A planner's file may also
/// list mimic joints.
JointValues select_valid_values(const Kinematics& kinematics, const JointValues& values) {
  JointValues valid_values;
  for (const Kinematics::Variable& variable : kinematics.variables()) {
    if (const auto value = values.find(variable.name); value != values.end())
      valid_values[variable.name] = std::clamp(value->second, variable.lower, variable.upper);
  }
  return valid_values;
}

/// Throws Error if `spheres` and `setup` attach their objects to different links.
void validate_attachment_link(const SphereModel& spheres, const RobotSetup& setup) {
  if (!setup.attached_object || spheres.attached_to.empty() ||
      spheres.attached_to == setup.attached_object->link)
    return;
  throw_error("the object must be attached to {}, as its spheres are, got {}",
              quote_for_message(spheres.attached_to), quote_for_message(setup.attached_object->link));
}

/// Sets `result.rates`, and adds a warning if `spheres` overlap in their home pose.
void check_self_collision(const Robot& robot, const SphereModel& spheres, RobotSetup setup,
                          const std::function<bool(double)>& progress, RobotCheck& result) {
  setup.locked_joints.merge(select_valid_values(Kinematics(robot), spheres.locked_joints));
  result.rates = measure_rates(PlannedRobot(robot, setup, /*effort=*/1, progress), spheres);
  if (!spheres.ignored_pairs || spheres.home.empty()) return;
  SphereModel posed = spheres;
  posed.locked_joints = setup.locked_joints;
  posed.home = select_valid_values(Kinematics(lock_joints(robot, posed.locked_joints)), spheres.home);
  if (const std::vector<LinkPair> overlaps = find_home_overlaps(robot, posed); !overlaps.empty())
    result.warnings.push_back(describe_home_overlaps(robot, overlaps));
}

}  // namespace

RobotCheck check_cover(const Robot& robot, const SphereModel& spheres, const RobotSetup& setup,
                       const std::function<bool(double)>& progress) {
  detail::cover::ProgressTracker tracker(progress);
  const std::vector<bool> is_skipped = find_skipped_links(robot, setup);
  std::map<std::string, std::vector<DSphere>> unmatched_groups = merge_groups_by_name(spheres);
  RobotCheck result;
  CoverCheck& total = result.total;
  if (!spheres.attached_to.empty() && !setup.attached_object) {
    unmatched_groups.erase(SphereModel::attached_object_name);
    result.warnings.emplace_back(
        "the attached object is not checked, and is omitted from the rates; --attach gives its model");
  }
  validate_attachment_link(spheres, setup);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (is_skipped[i]) unmatched_groups.erase(robot.links[i].name);
  }
  std::vector<Robot::Link> links = apply_geometry_setup(robot, setup).links;
  std::erase_if(links, std::mem_fn(&Robot::Link::empty));
  for (const Robot::Link& link : links) {
    // URDF spheres are shrunk slightly, or their float vertices would be outside an identical covering
    // sphere.
    const Mesh mesh = tessellate_link(link, 1 - 1e-4);
    const CoverCheck check =
        check_cover({mesh.positions, mesh.triangles}, unmatched_groups[link.name],
                    tracker.make_nested_callback(0.7 / static_cast<double>(links.size())));
    unmatched_groups.erase(link.name);
    result.links.emplace_back(link.name, check);
    total.uncovered += check.uncovered * check.area;
    total.worst_gap = std::max(total.worst_gap, check.worst_gap);
    total.solid_gap = std::max(total.solid_gap, check.solid_gap);
    total.overshoot = std::max(total.overshoot, check.overshoot);
    total.area += check.area;
    total.mesh_volume += check.mesh_volume;
    total.sphere_volume += check.sphere_volume;
  }
  if (result.links.empty())
    throw Error("no link has collision geometry; --visual checks against the visual geometry");
  if (total.area > 0) total.uncovered /= total.area;
  for (const auto& [name, group_spheres] : unmatched_groups) {
    if (!group_spheres.empty()) result.unmatched.push_back(name);
  }
  result.links_without_geometry = find_links_without_geometry(robot, setup, result.warnings);
  if (can_analyze_self_collision(robot, result.warnings))
    check_self_collision(robot, spheres, setup, tracker.make_nested_callback(0.2), result);
  tracker.add_progress(1);
  return result;
}

}  // namespace orrery
