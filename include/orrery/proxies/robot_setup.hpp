// How a motion planner uses a robot, beyond what its URDF says.
#pragma once

#include <orrery/robot/kinematics.hpp>

namespace orrery {

/// An object that a robot holds.
struct AttachedObject {
  /// The object's geometry, in metres.
  Model model{};
  /// The name of the link that holds it. The object may touch that link, the links that are fixed to it, and
  /// all their descendants, such as fingers.
  std::string link{};
  /// The transform from the model's world space to the link's frame.
  Transform transform{};
};

/// The settings that determine a robot's configurations, and the pairs of links that are tested in them.
struct RobotSetup {
  /// The pairs of links to ignore: `Srdf::ignored_pairs`.
  std::vector<LinkPair> srdf_pairs{};
  /// The default pose, in which a joint that is not named is at zero, clamped to its limits. Pairs whose
  /// meshes collide in it are ignored.
  std::optional<JointValues> home{};
  /// The joints that stay at the given positions, which override `home`.
  JointValues locked_joints{};
  /// The links to treat as having no geometry, by name or by a pattern in which `*` matches any text and `?`
  /// any byte.
  std::vector<std::string> skipped_links{};
  /// An object that is covered like a link, in the group `SphereModel::attached_object_name`.
  std::optional<AttachedObject> attached_object{};
};

}  // namespace orrery
