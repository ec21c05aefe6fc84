#include "proxies/planning/self_collision_fit.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>
#include <orrery/collision/pair_queries.hpp>

#include "cover/overlap/overlap_fit.hpp"
#include "proxies/link_geometry.hpp"
#include "proxies/planning/fingers.hpp"

#include <tbb/parallel_for.h>

#include <ranges>

namespace orrery::detail::proxies {
namespace {

using cover::Encounter;
using cover::OverlapPart;
using cover::OverlapProblem;

/// Returns one OverlapPart for each link, with the covers and the limits of `links.parts`.
std::vector<OverlapPart> make_overlap_parts(const PlannedRobot& planned, const LinkParts& links,
                                            std::span<const Cover> covers, double initial_overshoot) {
  // The sum of the links' overshoot weights. At 0.03, doubling every overshoot must save 2.25% of false
  // positives.
  constexpr float total_overshoot_weight = 0.03F;
  // A fixed base meets no moving obstacle, so its overshoot matters less.
  constexpr float base_weight_scale = 0.1F;
  const Robot& robot = planned.robot;
  const std::vector<std::size_t> bodies = find_rigid_bodies(robot);
  std::vector<OverlapPart> parts(robot.links.size());
  for (std::size_t link = 0; link < parts.size(); ++link)
    parts[link].fixed_spheres = links.retained_spheres[link];
  for (const auto& [source, link, cover] : std::views::zip(links.parts, links.link_indices, covers)) {
    OverlapPart& part = parts[link];
    part.cover = cover;
    // A link with a floor keeps the cover that minimises its depth.
    if (source.floor) continue;
    const double goal_overshoot = source.goal.count != 0 || source.goal.overshoot != 0
                                      ? source.goal.overshoot
                                      : links.shared_goal.overshoot;
    part.source = &source;
    part.max_overshoot =
        std::min(2 * initial_overshoot, goal_overshoot != 0 ? goal_overshoot : 2 * initial_overshoot);
    part.is_count_fixed = source.goal.count != 0 || goal_overshoot != 0;
    part.overshoot_weight = total_overshoot_weight / static_cast<float>(covers.size());
    if (bodies[link] == robot.joints[0].parent) part.overshoot_weight *= base_weight_scale;
  }
  return parts;
}

Encounter make_encounter(const LinkPair& pair, std::span<const Transform> poses) {
  const Transform& a = poses[pair.first];
  const Transform& b = poses[pair.second];
  const glm::dquat to_a = glm::conjugate(a.rotation);
  const glm::dmat3 rotation = glm::mat3_cast(to_a * b.rotation);
  return {static_cast<std::uint32_t>(pair.first), static_cast<std::uint32_t>(pair.second),
          glm::dmat4x3(rotation[0], rotation[1], rotation[2], to_a * (b.position - a.position))};
}

/// Returns the pairs whose spheres should stay apart: the checked ones, and some that are proven never to
/// collide.
///
/// A planner that keeps the user's own SRDF tests every pair that it does not list. Such a pair is included
/// if its meshes are at least `min_gap` apart in a few random poses, because a narrower gap would take too
/// many spheres.
std::vector<LinkPair> select_fitted_pairs(const PlannedRobot& planned, double min_gap) {
  constexpr std::uint64_t sample_count = 16;
  std::vector<LinkPair> pairs;
  pairs.reserve(planned.analysis.checked_pairs.size());
  for (const CheckedPair& checked : planned.analysis.checked_pairs) pairs.push_back(checked.links);
  if (!planned.has_srdf) return pairs;
  const Kinematics& kinematics = planned.checker.kinematics();
  std::vector<std::vector<Transform>> samples(sample_count);
  for (std::uint64_t i = 0; i < sample_count; ++i)
    samples[i] = kinematics.compute_link_poses(kinematics.sample_configurations(1, 2 * i));
  const std::vector<std::size_t> bodies = find_rigid_bodies(planned.robot);
  std::map<std::size_t, Shape> shapes;
  for (const IgnoredPair& pair : planned.analysis.ignored_pairs) {
    const std::size_t a = pair.links.first;
    const std::size_t b = pair.links.second;
    if (pair.reason != IgnoreReason::never || bodies[a] == bodies[b]) continue;
    for (const std::size_t link : {a, b}) {
      if (!shapes.contains(link)) shapes.emplace(link, make_link_shape(planned.robot.links[link]));
    }
    const auto is_gap_narrow = [&](const std::vector<Transform>& poses) {
      return intersects(shapes.at(a), poses[a], shapes.at(b), poses[b], min_gap);
    };
    if (std::ranges::none_of(samples, is_gap_narrow)) pairs.push_back(pair.links);
  }
  return pairs;
}

/// Selects the pairs whose initial spheres are near each other.
class EncounterFinder {
 public:
  EncounterFinder(const PlannedRobot& planned, std::span<const OverlapPart> parts, double initial_overshoot)
      // The spheres of each link can grow by about the initial overshoot.
      : planned_(planned),
        pairs_(select_fitted_pairs(planned, 0.4 * initial_overshoot)),
        max_separation_(1.5 * initial_overshoot) {
    for (const OverlapPart& part : parts) {
      std::vector<DSphere>& spheres = spheres_.emplace_back(part.cover.spheres);
      spheres.append_range(part.fixed_spheres);
      bounds_.push_back(enclosing_sphere(spheres));
      is_fitted_.push_back(part.source != nullptr);
    }
  }

  [[nodiscard]] std::vector<Encounter> find_encounters(std::span<const double> configuration) const {
    const std::vector<Transform> poses = planned_.checker.kinematics().compute_link_poses(configuration);
    std::vector<DSphere> root_bounds;
    root_bounds.reserve(poses.size());
    for (const auto& [pose, bounds] : std::views::zip(poses, bounds_))
      root_bounds.push_back({pose(bounds.center), bounds.radius});
    std::vector<Encounter> encounters;
    for (const LinkPair& pair : pairs_) {
      const auto [a, b] = pair;
      if ((!is_fitted_[a] && !is_fitted_[b]) || !is_near(root_bounds[a], root_bounds[b])) continue;
      const Encounter encounter = make_encounter(pair, poses);
      const auto is_near_a = [&](const DSphere& sphere) {
        const DSphere in_a{glm::dmat4x3(encounter.b_to_a) * glm::dvec4(sphere.center, 1), sphere.radius};
        return is_near(in_a, bounds_[a]) &&
               std::ranges::any_of(spheres_[a], [&](const DSphere& other) { return is_near(in_a, other); });
      };
      if (std::ranges::any_of(spheres_[b], is_near_a)) encounters.push_back(encounter);
    }
    encounters.shrink_to_fit();
    return encounters;
  }

  /// Returns the number of sphere pairs in `encounter`.
  [[nodiscard]] std::size_t count_sphere_pairs(const Encounter& encounter) const {
    return spheres_[encounter.part_a].size() * spheres_[encounter.part_b].size();
  }

 private:
  [[nodiscard]] bool is_near(const DSphere& a, const DSphere& b) const {
    const double max_distance = a.radius + b.radius + max_separation_;
    return glm::dot(a.center - b.center, a.center - b.center) < max_distance * max_distance;
  }

  const PlannedRobot& planned_;
  std::vector<LinkPair> pairs_;
  double max_separation_;
  std::vector<std::vector<DSphere>> spheres_;
  std::vector<DSphere> bounds_;
  std::vector<bool> is_fitted_;
};

/// Removes the `encounters` whose meshes collide at `configuration`.
void remove_collisions(const PlannedRobot& planned, std::span<const double> configuration,
                       std::vector<Encounter>& encounters) {
  std::vector<BodyPair> collisions;
  planned.checker.find_collisions(configuration, collisions);
  std::erase_if(encounters, [&](const Encounter& encounter) {
    return std::ranges::any_of(collisions, [&](const BodyPair& pair) {
      return pair.first.link == encounter.part_a && pair.second.link == encounter.part_b;
    });
  });
}

/// Returns the encounters of random valid configurations; fewer if they are costly. If under an eighth are
/// valid, as for many humanoids, the others are used too, without their colliding pairs.
std::vector<std::vector<Encounter>> sample_scenarios(const PlannedRobot& planned,
                                                     const EncounterFinder& finder, std::uint64_t seed) {
  constexpr std::size_t batch_size = 1024;
  constexpr std::uint64_t max_batch_count = 64;
  // The cost of a pass over the scenarios is counted in sphere pairs, with an overhead for each encounter.
  const double max_cost = 4e7 * planned.sample_scale;
  constexpr std::size_t encounter_overhead = 100;
  const double max_count = 12'000 * planned.sample_scale;

  std::vector<std::vector<Encounter>> scenarios;
  std::size_t cost = 0;
  bool use_invalid = false;
  for (std::uint64_t batch = 1; batch <= max_batch_count; ++batch) {
    const ConfigurationSamples samples =
        planned.sample_configurations(batch_size, 2 * (seed * max_batch_count + batch));
    if (batch == 1) use_invalid = 8 * std::ranges::count(samples.collides, 0) < std::ssize(samples.collides);
    std::vector<std::vector<Encounter>> encounters(samples.size());
    tbb::parallel_for(std::size_t{0}, samples.size(), [&](std::size_t i) {
      if (samples.collides[i] != 0 && !use_invalid) return;
      encounters[i] = finder.find_encounters(samples.get_configuration(i));
      if (samples.collides[i] != 0) remove_collisions(planned, samples.get_configuration(i), encounters[i]);
    });
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (samples.collides[i] != 0 && !use_invalid) continue;
      for (const Encounter& encounter : encounters[i])
        cost += encounter_overhead + finder.count_sphere_pairs(encounter);
      scenarios.push_back(std::move(encounters[i]));
    }
    if (static_cast<double>(scenarios.size()) >= max_count || static_cast<double>(cost) >= max_cost) break;
  }
  return scenarios;
}

}  // namespace

std::vector<Cover> minimize_false_positives(const PlannedRobot& planned, const LinkParts& links,
                                            std::vector<Cover> covers, const CoverOptions& options,
                                            const cover::ProgressCallback& report_progress) {
  // The loss of an overlap in the home pose. A pose that the user did not choose can move instead.
  const float home_weight = planned.is_home_fixed ? 0.3F : 0.003F;
  constexpr float finger_weight = 0.02F;
  constexpr double retained_opening = 0.8;
  if (covers.empty() || planned.robot.joints.empty()) return covers;

  OverlapProblem problem;
  problem.initial_overshoot = std::ranges::max(covers, {}, &Cover::overshoot).overshoot;
  problem.parts = make_overlap_parts(planned, links, covers, problem.initial_overshoot);
  const EncounterFinder finder(planned, problem.parts, problem.initial_overshoot);
  problem.scenarios = sample_scenarios(planned, finder, options.seed);
  if (planned.analysis.home) {
    for (const Encounter& encounter : finder.find_encounters(*planned.analysis.home))
      problem.clearances.push_back({encounter, 0, home_weight});
  }
  for (const FingerOpening& opening : find_finger_openings(planned)) {
    problem.clearances.push_back({make_encounter(opening.links, opening.link_poses),
                                  static_cast<float>(retained_opening * opening.distance), finger_weight});
  }
  if (problem.clearances.empty() && std::ranges::all_of(problem.scenarios, &std::vector<Encounter>::empty))
    return covers;

  std::vector<Cover> link_covers = cover::minimize_overlaps(problem, options, report_progress);
  for (std::size_t i = 0; i < covers.size(); ++i) covers[i] = std::move(link_covers[links.link_indices[i]]);
  return covers;
}

}  // namespace orrery::detail::proxies
