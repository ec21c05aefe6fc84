// Finds the opposing fingers of grippers, whose opening the spheres must not fill.
#pragma once

#include "proxies/planning/planned_robot.hpp"

namespace orrery::detail::proxies {

/// Two fingers at their widest opening.
struct FingerOpening {
  LinkPair links;
  /// The poses of all links.
  std::vector<Transform> link_poses;
  /// The distance between the fingers' meshes, in metres.
  double distance;
};

/// Returns the pairs of fingers. A finger is a link with no geometry beyond it, that is either named as one
/// or is moved by a revolute or prismatic joint. A pair has similar sizes, and stays within a few times that
/// size.
std::vector<FingerOpening> find_finger_openings(const PlannedRobot& planned);

}  // namespace orrery::detail::proxies
