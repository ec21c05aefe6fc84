// The false self-collisions of robots' spheres. The spheres are tested here by brute force, on configurations
// that no fit uses.
#include "suites.hpp"
#include "support/data.hpp"

#include <orrery/proxies.hpp>

#include <format>
#include <ranges>

namespace orrery::bench {
namespace {

struct FalsePositiveTarget {
  const char* name;
  /// The path of the URDF and SRDF files below robots/vamp, without the extension.
  const char* stem;
  std::size_t sphere_count;
  double max_rate;
};

/// Returns the pairs that a planner tests if it ignores only those of the SRDF, adjacent links, links that
/// are fixed to each other, and links that nearly always collide. Pairs that are proven never to collide are
/// tested.
std::vector<LinkPair> select_tested_pairs(const Robot& robot, const std::vector<LinkPair>& srdf_pairs) {
  const SelfCollisionAnalysis analysis =
      analyze_self_collision(robot, {.srdf_pairs = srdf_pairs, .max_proof_boxes = 0});
  return std::ranges::to<std::vector>(analysis.checked_pairs | std::views::transform(&CheckedPair::links));
}

bool do_spheres_overlap(std::span<const DSphere> spheres_a, const Transform& pose_a,
                        std::span<const DSphere> spheres_b, const Transform& pose_b) {
  return std::ranges::any_of(spheres_a, [&](const DSphere& a) {
    const glm::dvec3 center = glm::conjugate(pose_b.rotation) * (pose_a(a.center) - pose_b.position);
    return std::ranges::any_of(
        spheres_b, [&](const DSphere& b) { return glm::distance(center, b.center) <= a.radius + b.radius; });
  });
}

SelfCollisionRates count_sphere_errors(const Robot& robot, const SphereModel& spheres,
                                       std::span<const LinkPair> pairs) {
  constexpr std::uint64_t configuration_count = 10'000;
  constexpr std::uint64_t first_seed = 1'000'000;
  std::vector<std::vector<DSphere>> link_spheres(robot.links.size());
  for (const auto& [name, group] : spheres.groups) link_spheres[find_link(robot, name)] = group;
  std::vector<LinkPair> ignored_pairs;
  for (std::size_t a = 0; a < robot.links.size(); ++a) {
    for (std::size_t b = a + 1; b < robot.links.size(); ++b) {
      if (!std::ranges::binary_search(pairs, LinkPair{a, b})) ignored_pairs.push_back({a, b});
    }
  }
  const CollisionChecker checker(robot, {.ignored_pairs = ignored_pairs});
  SelfCollisionRates rates;
  for (std::uint64_t i = 0; i < configuration_count; ++i) {
    const std::vector<double> configuration = checker.kinematics().sample_configurations(1, first_seed + i);
    const std::vector<Transform> poses = checker.kinematics().compute_link_poses(configuration);
    const bool do_overlap = std::ranges::any_of(pairs, [&](const LinkPair& pair) {
      return do_spheres_overlap(link_spheres[pair.first], poses[pair.first], link_spheres[pair.second],
                                poses[pair.second]);
    });
    if (checker.collides(configuration)) {
      ++rates.collision_count;
      if (!do_overlap) ++rates.miss_count;
    } else {
      ++rates.valid_count;
      if (do_overlap) ++rates.false_positive_count;
    }
  }
  return rates;
}

void benchmark_false_positives(Report& report, const FalsePositiveTarget& target) {
  constexpr double max_seconds = 10;
  const std::string stem = test::get_data_directory() / "robots/vamp" / target.stem;
  const Robot robot = read_robot(stem + ".urdf");
  RobotCoverOptions options{.setup = {.srdf_pairs = read_srdf(stem + ".srdf", robot).ignored_pairs},
                            .find_sufficient_count = false};
  SphereModel spheres;
  const double time_ns = time_once([&] { spheres = cover(robot, {.count = target.sphere_count}, options); });
  options.objective = CoverObjective::overshoot;
  const SphereModel baseline = cover(robot, {.count = target.sphere_count}, options);

  const std::vector<LinkPair> pairs = select_tested_pairs(robot, options.setup.srdf_pairs);
  const SelfCollisionRates rates = count_sphere_errors(robot, spheres, pairs);
  const double overshoot = spheres.overshoot.value_or(0);
  const double baseline_overshoot = baseline.overshoot.value_or(0);
  const std::string input = std::format("{}, {} spheres", target.name, target.sphere_count);
  report.check_result(rates.miss_count == 0,
                      std::format("{}: {} collisions are missed", input, rates.miss_count));
  report.check_result(
      overshoot <= 2 * baseline_overshoot,
      std::format("{}: the overshoot of {} m exceeds twice {} m", input, overshoot, baseline_overshoot));
  const std::string note =
      std::format("{:.1f}% false at {:.0f} mm, against {:.1f}% at {:.0f} mm; target {:.0f}% in {} s",
                  100 * rates.false_positive_rate(), 1000 * overshoot,
                  100 * count_sphere_errors(robot, baseline, pairs).false_positive_rate(),
                  1000 * baseline_overshoot, 100 * target.max_rate, max_seconds);
  const bool is_met = rates.false_positive_rate() <= target.max_rate && time_ns <= 1e9 * max_seconds;
  report.add_row({.name = "cover/self-collision",
                  .input = input,
                  .orrery_ns = time_ns,
                  .note = report.record_target(is_met, note)});
}

}  // namespace

void run_false_positive_benchmarks(Report& report) {
  benchmark_false_positives(report, {"Panda", "panda/panda", 60, 0.1});
  benchmark_false_positives(report, {"Panda", "panda/panda", 200, 0.03});
  benchmark_false_positives(report, {"UR5", "ur5/ur5", 60, 0.2});
}

}  // namespace orrery::bench
