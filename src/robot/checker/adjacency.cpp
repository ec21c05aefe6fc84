// Finds the links that meet at a joint, looking through the links without geometry that a URDF needs between
// the axes of a universal or a spherical joint.
#include <orrery/robot/collision_checker.hpp>

#include "robot/kinematics.hpp"

#include <algorithm>

namespace orrery::detail::robot {
namespace {

/// Returns the largest distance from the origin of `link` to its geometry.
double compute_link_radius(const Robot::Link& link) {
  double radius = 0;
  for (const glm::vec3& position : link.mesh.positions)
    radius = std::max<double>(radius, glm::length(position));
  for (const DSphere& sphere : link.spheres)
    radius = std::max(radius, glm::length(sphere.center) + sphere.radius);
  return radius;
}

/// The joints from a link with geometry to a descendant, through links without any.
struct JointChain {
  std::size_t ancestor;
  int moving_count = 0;
  bool has_prismatic = false;
  /// The length of the chain from its first moving joint to its last, and to its end.
  double moving_length = 0;
  double length = 0;

  void append(const Robot::Joint& joint) {
    if (moving_count > 0) length += glm::length(glm::dvec3(joint.origin[3]));
    if (joint.fixed) return;
    ++moving_count;
    has_prismatic |= joint.type == Robot::Joint::Type::prismatic;
    moving_length = length;
  }

  /// Whether the chain cannot carry `descendant` to another part of `ancestor`, as the stages of a gantry
  /// can.
  [[nodiscard]] bool acts_as_one_joint(const Robot& robot, std::size_t descendant) const {
    return moving_count <= 1 ||
           (!has_prismatic && moving_length <= std::min(compute_link_radius(robot.links[ancestor]),
                                                        compute_link_radius(robot.links[descendant])));
  }
};

}  // namespace
}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail::robot;

std::vector<LinkPair> find_adjacent_pairs(const Robot& robot) {
  static_cast<void>(KinematicTree(robot));  // Validates the joints' links and order.
  std::vector<std::optional<JointChain>> chains(robot.links.size());
  std::vector<LinkPair> pairs;
  for (const Robot::Joint& joint : robot.joints) {
    if (joint.type == Robot::Joint::Type::planar || joint.type == Robot::Joint::Type::floating) continue;
    std::optional<JointChain>& chain = chains[joint.child];
    chain = robot.links[joint.parent].empty() ? chains[joint.parent] : JointChain{joint.parent};
    if (!chain) continue;
    chain->append(joint);
    if (!robot.links[joint.child].empty() && chain->acts_as_one_joint(robot, joint.child))
      pairs.push_back({std::min(chain->ancestor, joint.child), std::max(chain->ancestor, joint.child)});
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace orrery
