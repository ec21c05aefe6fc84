#include "proxies/planning/sphere_checker.hpp"

#include "core/format.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::proxies {

std::vector<LinkPair> resolve_ignored_pairs(std::span<const SphereModel::IgnoredLinks> pairs,
                                            const std::map<std::string_view, std::size_t>& link_indices) {
  std::vector<LinkPair> resolved_pairs;
  for (const SphereModel::IgnoredLinks& pair : pairs) {
    const auto a = link_indices.find(pair.links[0]);
    const auto b = link_indices.find(pair.links[1]);
    if (a != link_indices.end() && b != link_indices.end() && a != b)
      resolved_pairs.push_back({std::min(a->second, b->second), std::max(a->second, b->second)});
  }
  return resolved_pairs;
}

CollisionChecker make_sphere_checker(const Robot& robot, const SphereModel& spheres,
                                     std::vector<LinkPair> default_pairs) {
  std::map<std::string_view, std::size_t> link_indices;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (spheres.ignored_pairs || !robot.links[i].empty()) link_indices[robot.links[i].name] = i;
  }
  std::vector<std::vector<DSphere>> link_spheres(robot.links.size());
  for (const auto& [name, group] :
       spheres.self_collision_groups ? *spheres.self_collision_groups : spheres.groups) {
    const auto link = link_indices.find(name);
    if (link == link_indices.end()) continue;
    std::ranges::copy_if(group, std::back_inserter(link_spheres[link->second]),
                         [](const DSphere& sphere) { return !sphere.empty(); });
  }
  if (spheres.ignored_pairs) default_pairs = resolve_ignored_pairs(*spheres.ignored_pairs, link_indices);
  return CollisionChecker(
      robot, {.ignored_pairs = std::move(default_pairs), .link_spheres = std::move(link_spheres)});
}

SelfCollisionRates measure_rates(const PlannedRobot& planned, const SphereModel& spheres) {
  constexpr std::size_t sample_count = 10'000;
  constexpr std::size_t max_pair_count = 5;
  // The pair analysis uses the seed 0, and a fit uses even seeds.
  constexpr std::uint64_t seed = 1;
  const ConfigurationSamples samples = planned.sample_configurations(sample_count, seed);
  const CollisionChecker checker =
      make_sphere_checker(planned.robot, spheres, planned.analysis.get_ignored_links());

  SelfCollisionRates rates;
  std::map<LinkPair, std::size_t> pair_counts;
  std::vector<BodyPair> overlaps;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples.collides[i] != 0) {
      ++rates.collision_count;
      if (!checker.collides(samples.get_configuration(i))) ++rates.miss_count;
      continue;
    }
    ++rates.valid_count;
    checker.find_collisions(samples.get_configuration(i), overlaps);
    if (!overlaps.empty()) ++rates.false_positive_count;
    for (const auto& [first, second] : overlaps)
      ++pair_counts[{first.link.value_or(0), second.link.value_or(0)}];
  }
  for (const auto& [links, count] : pair_counts) {
    rates.worst_pairs.push_back(
        {{planned.robot.links[links.first].name, planned.robot.links[links.second].name},
         static_cast<double>(count) / static_cast<double>(rates.valid_count)});
  }
  std::ranges::stable_sort(rates.worst_pairs, std::greater(), &SelfCollisionRates::Pair::false_positive_rate);
  rates.worst_pairs.resize(std::min(rates.worst_pairs.size(), max_pair_count));
  return rates;
}

JointValues select_home_pose(const PlannedRobot& planned, const SphereModel& spheres) {
  const Kinematics& kinematics = planned.checker.kinematics();
  const std::vector<double> zero_pose = kinematics.make_configuration();
  std::vector<double> home = planned.analysis.home.value_or(zero_pose);
  if (!planned.is_home_fixed) {
    const CollisionChecker checker =
        make_sphere_checker(planned.robot, spheres, planned.analysis.get_ignored_links());
    home = find_free_configuration(checker, zero_pose).value_or(home);
  }
  return kinematics.to_joint_values(home);
}

std::vector<LinkPair> find_home_overlaps(const Robot& robot, const SphereModel& spheres) {
  Robot posed = lock_joints(robot, spheres.locked_joints);
  if (!spheres.attached_to.empty()) add_attached_link(posed, spheres.attached_to);
  const CollisionChecker checker = make_sphere_checker(posed, spheres, {});
  std::vector<BodyPair> overlaps;
  checker.find_collisions(checker.kinematics().make_configuration(spheres.home), overlaps);
  std::vector<LinkPair> pairs;
  pairs.reserve(overlaps.size());
  for (const auto& [first, second] : overlaps)
    pairs.push_back({first.link.value_or(0), second.link.value_or(0)});
  return pairs;
}

std::string describe_home_overlaps(const Robot& robot, std::span<const LinkPair> overlaps) {
  const auto quote_link = [&](std::size_t link) {
    return quote_for_message(link < robot.links.size() ? robot.links[link].name
                                                       : SphereModel::attached_object_name);
  };
  return format_text("the spheres of {} and {} overlap in the home pose{}", quote_link(overlaps[0].first),
                     quote_link(overlaps[0].second),
                     overlaps.size() == 1 ? "" : format_text(" (1 of {} such pairs)", overlaps.size()));
}

}  // namespace orrery::detail::proxies
