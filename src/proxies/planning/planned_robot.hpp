// A robot as a planner sees it: with a RobotSetup applied, and its ignorable pairs known.
#pragma once

#include <orrery/proxies/robot_setup.hpp>
#include <orrery/proxies/sphere_model.hpp>
#include <orrery/robot/collision_checker.hpp>
#include <orrery/robot/self_collision.hpp>

namespace orrery::detail::proxies {

/// Returns, for each link of `robot`, whether `setup` skips it. Throws Error if a pattern matches no link.
std::vector<bool> find_skipped_links(const Robot& robot, const RobotSetup& setup);

/// Returns the names of the links that have only visual geometry and are not skipped, and adds a warning if
/// there are any.
std::vector<std::string> find_links_without_geometry(const Robot& robot, const RobotSetup& setup,
                                                     std::vector<std::string>& warnings);

/// Returns whether `robot` has valid kinematics and a size that the checker accepts, and adds a warning if
/// not.
bool can_analyze_self_collision(const Robot& robot, std::vector<std::string>& warnings);

/// Returns, for each link, the index of the topmost link that it is fixed to, which may be itself.
std::vector<std::size_t> find_rigid_bodies(const Robot& robot);

/// Adds the link `SphereModel::attached_object_name`, with no geometry, in the frame of the link
/// `parent_name`. Throws Error if there is no such parent, or if the name is in use.
Robot::Link& add_attached_link(Robot& robot, const std::string& parent_name);

/// Returns `robot` with no geometry in the skipped links, and with the attached object as its last link.
Robot apply_geometry_setup(const Robot& robot, const RobotSetup& setup);

/// Uniform random configurations, and the exact verdict on each.
struct ConfigurationSamples {
  std::size_t variable_count = 0;
  std::vector<double> values;
  std::vector<std::uint8_t> collides;

  [[nodiscard]] std::size_t size() const { return collides.size(); }
  [[nodiscard]] std::span<const double> get_configuration(std::size_t index) const {
    return std::span(values).subspan(index * variable_count, variable_count);
  }
};

class PlannedRobot {
 public:
  /// An `effort` below 0.2 reduces the numbers of samples and of proof steps in proportion. `progress` is
  /// `SelfCollisionOptions::progress`.
  PlannedRobot(const Robot& source, const RobotSetup& setup, double effort = 1,
               const std::function<bool(double)>& progress = {});

  /// Returns `count` configurations, scaled down for a low effort. A robot with no variables has one.
  [[nodiscard]] ConfigurationSamples sample_configurations(std::size_t count, std::uint64_t seed) const;
  /// Returns `analysis.ignored_pairs` by name.
  [[nodiscard]] std::vector<SphereModel::IgnoredLinks> describe_ignored_pairs() const;

  /// The result of `apply_geometry_setup`, with the locked joints fixed.
  Robot robot;
  /// `find_rigid_bodies` before the joints were locked.
  std::vector<std::size_t> unlocked_bodies;
  /// Whether the last link is an attached object.
  bool has_attached_object;
  /// Whether the user listed pairs to ignore.
  bool has_srdf;
  /// Whether the user chose the home pose.
  bool is_home_fixed;
  /// The factor on sample counts, in (0, 1].
  double sample_scale;
  SelfCollisionAnalysis analysis;
  /// Tests the meshes of `analysis.checked_pairs`.
  CollisionChecker checker;
};

}  // namespace orrery::detail::proxies
