// Self-collision checks on a SphereModel, as a planner would run them.
#pragma once

#include "proxies/planning/planned_robot.hpp"

namespace orrery::detail::proxies {

/// Returns the indices of those of `pairs` whose links are both in `link_indices`.
std::vector<LinkPair> resolve_ignored_pairs(std::span<const SphereModel::IgnoredLinks> pairs,
                                            const std::map<std::string_view, std::size_t>& link_indices);

/// Returns a checker of the self-collision spheres of `spheres` on the links of `robot`. It ignores
/// `spheres.ignored_pairs`. If those are unknown, it ignores `default_pairs`, and the links without geometry.
/// Names that match no link are skipped.
CollisionChecker make_sphere_checker(const Robot& robot, const SphereModel& spheres,
                                     std::vector<LinkPair> default_pairs);

/// Compares `spheres` with the meshes of `planned`, on configurations that no fit uses.
SelfCollisionRates measure_rates(const PlannedRobot& planned, const SphereModel& spheres);

/// Returns the home pose that the user chose; or else the pose nearest zero in which `spheres` are apart; or
/// else the one in which the meshes are.
JointValues select_home_pose(const PlannedRobot& planned, const SphereModel& spheres);

/// Returns the pairs of links whose spheres overlap in `spheres.home`. `spheres` must have ignored pairs.
/// `robot` is as it was read, and an attached object follows its links.
std::vector<LinkPair> find_home_overlaps(const Robot& robot, const SphereModel& spheres);

/// Returns a message that names the first of `overlaps`, a nonempty result of `find_home_overlaps`.
std::string describe_home_overlaps(const Robot& robot, std::span<const LinkPair> overlaps);

}  // namespace orrery::detail::proxies
