#pragma once

#include <orrery/geometry/sphere.hpp>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// How often a robot's spheres and its meshes disagree about self-collision, in uniform random
/// configurations.
struct SelfCollisionRates {
  /// The false positives of one pair of links.
  struct Pair {
    /// The names of the links.
    std::array<std::string, 2> links;
    /// The fraction of the valid configurations in which their spheres overlap.
    double false_positive_rate = 0;
  };

  /// The number of configurations in which no checked pair of meshes collides.
  std::size_t valid_count = 0;
  /// The number of valid configurations in which spheres overlap.
  std::size_t false_positive_count = 0;
  /// The number of configurations in which a checked pair of meshes collides.
  std::size_t collision_count = 0;
  /// The number of those in which no spheres overlap.
  std::size_t miss_count = 0;
  /// Up to five pairs with the most false positives, in descending order.
  std::vector<Pair> worst_pairs{};

  /// Returns `false_positive_count / valid_count`, or 0 if no configuration is valid.
  [[nodiscard]] double false_positive_rate() const {
    return valid_count == 0 ? 0
                            : static_cast<double>(false_positive_count) / static_cast<double>(valid_count);
  }
  /// Returns `miss_count / collision_count`, or 0 if no configuration collides.
  [[nodiscard]] double miss_rate() const {
    return collision_count == 0 ? 0 : static_cast<double>(miss_count) / static_cast<double>(collision_count);
  }
};

/// Named groups of spheres that represent a model or a robot.
struct SphereModel {
  /// The spheres of one robot link, one model part, or a whole model.
  struct Group {
    /// The name of the link or part; empty for a whole model.
    std::string name;
    /// The spheres: in the link's frame for a robot, and in world space for a model.
    std::vector<DSphere> spheres;
  };

  /// Two links whose spheres a planner must not test against each other.
  struct IgnoredLinks {
    /// The names of the links.
    std::array<std::string, 2> links;
    /// The name of an `IgnoreReason`, or "attached" for an attached object and its gripper. It is empty if
    /// the file that the pair was read from gives no reason.
    std::string reason{};
  };

  /// The name of the group of an attached object.
  static constexpr const char* attached_object_name = "attached_object";

  /// The path of the model or URDF file that the spheres represent. May be empty.
  std::string source{};
  /// Whether the groups are the links of a robot.
  bool robot = false;
  /// The groups, in the order of the links or parts.
  std::vector<Group> groups{};
  /// If known, an upper bound on how far the spheres extend outside the geometry, in the spheres' units.
  std::optional<double> overshoot{};
  /// If the cover was fitted with a floor, the maximum depth of a sphere below it, in the spheres' units.
  std::optional<double> below_floor{};

  /// If known, the pairs of a robot's links that self-collision checks ignore.
  std::optional<std::vector<IgnoredLinks>> ignored_pairs{};
  /// The robot's default pose, in radians or metres by joint name. A joint that is absent is at zero, clamped
  /// to its limits.
  std::map<std::string, double> home{};
  /// The joints that the planner does not move, and their positions.
  std::map<std::string, double> locked_joints{};
  /// If not empty, the link in whose frame the group `attached_object_name` is.
  std::string attached_to{};
  /// The spheres that a cuRobo or XRDF file uses for self-collision, which can differ from `groups`.
  std::optional<std::vector<Group>> self_collision_groups{};
  /// If measured, the error rates on configurations that the fit did not use.
  std::optional<SelfCollisionRates> rates{};
  /// The robot's links that have visual geometry but no collision geometry, and so no spheres.
  std::vector<std::string> links_without_geometry{};
  /// If spheres overlap in `home`, a larger count for which `cover` was found to separate them, or else 0.
  std::size_t sufficient_count = 0;
  /// If `cover` found that spheres overlap in `home`, the message that names the links and the remedy.
  std::string home_error{};
  /// Problems that did not prevent fitting or reading the spheres, including `home_error`.
  std::vector<std::string> warnings{};

  /// Returns a copy of the spheres of all groups, in order. For a model, `Shape::spheres` builds a collision
  /// shape from them; for a robot, each remains in its link's frame.
  [[nodiscard]] std::vector<DSphere> spheres() const {
    std::vector<DSphere> all_spheres;
    for (const Group& group : groups)
      all_spheres.insert(all_spheres.end(), group.spheres.begin(), group.spheres.end());
    return all_spheres;
  }
};

}  // namespace orrery
