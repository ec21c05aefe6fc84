// The links of a robot as the parts of a cover, and the parts' covers as the robot's spheres.
#pragma once

#include <orrery/proxies/robot_cover.hpp>

#include <deque>

namespace orrery::detail::proxies {

/// Each link with triangles is a part. Its URDF spheres are either retained and subtracted from the counts,
/// or tessellated and covered with the mesh.
class LinkParts {
 public:
  /// `robot` must outlive this object. Throws Error if no link has geometry, if a pattern in `options.links`
  /// matches none that has, or if `goal.count` is too low.
  LinkParts(const Robot& robot, const CoverGoal& goal, const RobotCoverOptions& options);
  LinkParts(const LinkParts&) = delete;
  LinkParts& operator=(const LinkParts&) = delete;

  /// Returns the groups, the overshoot and the depth below the floor for `covers`, one for each of `parts`.
  [[nodiscard]] SphereModel to_sphere_model(std::span<const Cover> covers) const;

  std::vector<CoverPart> parts;
  /// The index in `Robot::links` of each of `parts`.
  std::vector<std::size_t> link_indices;
  /// For each link, the URDF spheres that it retains.
  std::vector<std::vector<DSphere>> retained_spheres;
  /// The goal that `parts` share.
  CoverGoal shared_goal;

 private:
  const Robot& robot_;
  std::vector<std::optional<glm::dvec4>> link_floors_;
  /// For each of `parts`, the reciprocal of the decimal step that its spheres are rounded to.
  std::vector<double> steps_per_unit_;
  /// A deque keeps the parts' views valid as it grows.
  std::deque<Mesh> tessellated_meshes_;
};

}  // namespace orrery::detail::proxies
