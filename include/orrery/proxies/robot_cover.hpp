// Sphere covers of a robot's links.
#pragma once

#include <orrery/cover/check.hpp>
#include <orrery/cover/fit.hpp>
#include <orrery/proxies/robot_setup.hpp>
#include <orrery/proxies/sphere_model.hpp>
#include <orrery/robot/robot.hpp>

namespace orrery {

/// What the spheres of a robot minimise.
enum class CoverObjective : std::uint8_t {
  /// The fraction of valid configurations in which spheres overlap. The overshoot is at most twice that of
  /// `overshoot`, and at most any overshoot that a goal sets.
  self_collision,
  /// The largest overshoot of any link.
  overshoot,
};

/// Settings for covering a robot.
struct RobotCoverOptions {
  /// Goals that override the robot's goal, by link name or by a pattern in which `*` matches any text and `?`
  /// any byte. A name overrides a pattern, and a longer pattern a shorter one. Each matching link gets the
  /// whole goal, and its spheres count toward the robot's count.
  std::map<std::string, CoverGoal> links{};
  /// A plane to keep the spheres above, in the root link's frame. A point `p` is above it if
  /// `dot(vec3(floor), p) + floor.w > 0`. It applies only to the root link and the links fixed to it. See
  /// `CoverPart::floor` for its weight.
  std::optional<glm::dvec4> floor{};
  /// The settings of the sphere optimiser.
  CoverOptions fit{};
  /// What the spheres minimise.
  CoverObjective objective = CoverObjective::self_collision;
  /// How the planner uses the robot.
  RobotSetup setup{};
  /// Whether to search for `SphereModel::sufficient_count`, which takes several more fits.
  bool find_sufficient_count = true;
};

/// Returns one group of spheres for each link of `robot` that has geometry, in metres in the link's frame.
///
/// `goal.count` is the total, and is distributed according to `options.objective`; `goal.overshoot` applies
/// to each link. The URDF's own spheres are retained if the count allows. Fitted spheres are rounded to short
/// decimals, and still cover the link when they are read as floats.
///
/// The result has the ignored pairs of `analyze_self_collision`, the false-positive rate, and a home pose:
/// that of `options.setup`, or else the one nearest zero in which no spheres overlap. If spheres overlap in
/// the home pose, `SphereModel::warnings` names the links.
///
/// Throws Error if no link has geometry, if a name or pattern in `options` matches no link, if `goal.count`
/// leaves a link without a sphere, or if a goal or option is out of range or cannot be met. Throws Cancelled
/// if `options.fit.progress` returns false.
[[nodiscard]] SphereModel cover(const Robot& robot, const CoverGoal& goal,
                                const RobotCoverOptions& options = {});

/// The coverage and tightness of a robot's spheres. Lengths are in metres.
struct RobotCheck {
  /// The name and measurements of each link that has geometry, in the order of `Robot::links`.
  std::vector<std::pair<std::string, CoverCheck>> links;
  /// The aggregate over the links: `uncovered` is the area-weighted mean, the gaps and the overshoot are
  /// maxima, and the area and volumes are sums.
  CoverCheck total;
  /// The names of the non-empty sphere groups that match no link with geometry.
  std::vector<std::string> unmatched;
  /// The false positives and the misses of the spheres, on 10,000 configurations. It has no value if
  /// Kinematics rejects the robot.
  std::optional<SelfCollisionRates> rates{};
  /// The links that have visual geometry but no collision geometry, and so were not checked.
  std::vector<std::string> links_without_geometry{};
  /// Problems that did not prevent the check.
  std::vector<std::string> warnings{};
};

/// Measures how well each group of `spheres` covers the link of `robot` with the same name. A link with no
/// group counts as uncovered, unless `setup` skips it.
///
/// For the rates, the meshes are tested on the pairs that `analyze_self_collision` does not ignore under
/// `setup`. The spheres are tested on the same pairs, unless they have their own `ignored_pairs`. Their
/// `locked_joints` apply to both. `setup.attached_object` is measured like a last link; without it, an
/// object in `spheres` is omitted with a warning.
///
/// Throws Error if no link has geometry, if `setup` is invalid or attaches its object to another link than
/// `spheres` does, or if a sphere is not finite or extends beyond about 1e9 times its link's size.
///
/// `progress` is an optional callback, as `CoverOptions::progress` is. Throws Cancelled if it returns false.
[[nodiscard]] RobotCheck check_cover(const Robot& robot, const SphereModel& spheres,
                                     const RobotSetup& setup = {},
                                     const std::function<bool(double)>& progress = {});

/// Returns a warning if `spheres` provably are not the result of `cover` for the geometry of `robot`: if a
/// vertex is outside its link's spheres, or if a sphere extends more than `spheres.overshoot` beyond its
/// link's bounding box. Spheres with no `overshoot`, such as those of a planner's file, claim nothing and
/// give no warning. The time is at most linear in each link's triangle count times its sphere count.
[[nodiscard]] std::optional<std::string> find_cover_mismatch(const Robot& robot, const SphereModel& spheres);

}  // namespace orrery
