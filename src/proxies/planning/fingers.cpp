#include "proxies/planning/fingers.hpp"

#include <orrery/collision/pair_queries.hpp>

#include "proxies/link_geometry.hpp"
#include "proxies/link_patterns.hpp"

#include <ranges>

namespace orrery::detail::proxies {
namespace {

struct FingerCandidate {
  std::size_t link;
  bool is_named_finger;
  Shape shape;
};

std::vector<FingerCandidate> find_finger_candidates(const PlannedRobot& planned) {
  // The number of pairs is quadratic in this.
  constexpr std::size_t max_candidate_count = 64;
  const Robot& robot = planned.robot;
  std::vector<bool> has_geometry_beyond(robot.links.size());
  std::vector<bool> is_wheel(robot.links.size());
  for (const Robot::Joint& joint : std::views::reverse(robot.joints)) {
    if (has_geometry_beyond[joint.child] || !robot.links[joint.child].empty())
      has_geometry_beyond[joint.parent] = true;
    is_wheel[joint.child] = joint.type == Robot::Joint::Type::continuous;
  }
  std::vector<FingerCandidate> candidates;
  const std::size_t link_count = robot.links.size() - (planned.has_attached_object ? 1 : 0);
  for (std::size_t i = 0; i < link_count && candidates.size() < max_candidate_count; ++i) {
    const Robot::Link& link = robot.links[i];
    const bool is_named_finger =
        matches_pattern(link.name, "*?inger*") || matches_pattern(link.name, "*jaw*");
    if (has_geometry_beyond[i] || link.mesh.triangles.empty()) continue;
    if (!is_named_finger && is_wheel[planned.unlocked_bodies[i]]) continue;
    candidates.push_back({i, is_named_finger, make_link_shape(link)});
  }
  return candidates;
}

}  // namespace

std::vector<FingerOpening> find_finger_openings(const PlannedRobot& planned) {
  constexpr std::size_t sample_count = 256;
  constexpr double max_size_ratio = 1.5;
  // The range of the widest opening, in bounding radii.
  constexpr double min_opening = 0.5;
  constexpr double max_opening = 8;
  const std::vector<FingerCandidate> candidates = find_finger_candidates(planned);
  if (candidates.size() < 2) return {};
  const Kinematics& kinematics = planned.checker.kinematics();
  const std::size_t variable_count = kinematics.variables().size();
  const std::vector<double> values = kinematics.sample_configurations(sample_count);
  std::vector<std::vector<Transform>> samples(sample_count);
  for (std::size_t i = 0; i < sample_count; ++i)
    samples[i] = kinematics.compute_link_poses(std::span(values).subspan(i * variable_count, variable_count));

  std::vector<FingerOpening> openings;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const FingerCandidate& a = candidates[i];
    for (const FingerCandidate& b : candidates | std::views::drop(i + 1)) {
      const auto [min_radius, max_radius] =
          std::ranges::minmax({a.shape.bounds().radius, b.shape.bounds().radius});
      const bool can_move = planned.unlocked_bodies[a.link] != planned.unlocked_bodies[b.link];
      if (max_radius > max_size_ratio * min_radius || !(can_move || (a.is_named_finger && b.is_named_finger)))
        continue;
      const auto get_center_distance = [&](const std::vector<Transform>& poses) {
        return glm::distance(poses[a.link](a.shape.bounds().center), poses[b.link](b.shape.bounds().center));
      };
      const std::vector<Transform>& poses = *std::ranges::max_element(samples, {}, get_center_distance);
      if (get_center_distance(poses) > max_opening * max_radius) continue;
      const double opening = distance(a.shape, poses[a.link], b.shape, poses[b.link]).distance;
      if (opening >= min_opening * max_radius) openings.push_back({{a.link, b.link}, poses, opening});
    }
  }
  return openings;
}

}  // namespace orrery::detail::proxies
