// Configurations of a robot, and forward kinematics.
#pragma once

#include <orrery/geometry/transform.hpp>
#include <orrery/robot/robot.hpp>

#include <memory>
#include <span>

namespace orrery {

namespace detail::robot {
struct KinematicTree;
}  // namespace detail::robot

/// Joint positions in radians or metres, by `Kinematics::Variable::name`.
using JointValues = std::map<std::string, double>;

/// Parses "NAME=VALUE,NAME=VALUE,...", independently of the locale. An empty `text` gives no values. Throws
/// Error if an item has no '=', if a value is not a finite number, or if a name occurs twice.
[[nodiscard]] JointValues parse_joint_values(std::string_view text);

/// The forward kinematics of a robot. It is immutable and does not refer to the Robot; copies share their
/// data, and every method is safe to call from any number of threads.
///
/// A configuration is an array with one value for each of `variables()`. Every method that takes one throws
/// Error, with the variable's name and value, if a value is not finite or is outside its limits. Limits have
/// a relative tolerance of 1e-6, so that a limit that was rounded to a float is valid.
class Kinematics {
 public:
  /// One degree of freedom. A revolute, continuous or prismatic joint has one, unless it mimics another.
  ///
  /// A planar joint NAME has three: `NAME/x`, `NAME/y` and `NAME/theta`. A floating joint has six: `NAME/x`,
  /// `NAME/y`, `NAME/z`, `NAME/roll`, `NAME/pitch` and `NAME/yaw`, with the meaning of URDF's `xyz` and
  /// `rpy`.
  struct Variable {
    /// The joint's name, with a suffix for a planar or floating joint.
    std::string name;
    /// The index of the joint in `Robot::joints`.
    std::size_t joint = 0;
    /// The minimum value, which may be negative infinity.
    double lower = 0;
    /// The maximum value, which may be infinity.
    double upper = 0;
    /// Whether the value is an angle in radians, and not a length in metres.
    bool is_angle = false;
  };

  /// Builds the kinematics of `robot`. A joint that mimics a fixed joint stays at its offset.
  ///
  /// Throws Error if a joint's lower limit exceeds its upper limit, if it mimics an unknown, planar or
  /// floating joint, if mimics form a cycle, or if the joints are not in topological order.
  explicit Kinematics(const Robot& robot);

  /// Returns the variables, in the order of `Robot::joints`.
  [[nodiscard]] std::span<const Variable> variables() const;
  /// Returns the size of `Robot::links`.
  [[nodiscard]] std::size_t link_count() const;

  /// Returns the configuration with `values`. Every other variable is zero, clamped to its limits. Throws
  /// Error if a name is not that of a variable, or if a value is invalid.
  [[nodiscard]] std::vector<double> make_configuration(const JointValues& values = {}) const;
  /// Returns the values of `configuration` by name.
  [[nodiscard]] JointValues to_joint_values(std::span<const double> configuration) const;
  /// Throws Error unless `configuration` has one valid value for each variable.
  void validate_configuration(std::span<const double> configuration) const;

  /// Returns `count` consecutive configurations, distributed uniformly within the limits. An angle without
  /// limits is in [-pi, pi], and a length without limits in [-1, 1] m. Equal seeds give equal results.
  [[nodiscard]] std::vector<double> sample_configurations(std::size_t count, std::uint64_t seed = 0) const;

  /// Returns the transform from each link's frame to the root link's at `configuration`, in the order of
  /// `Robot::links`.
  [[nodiscard]] std::vector<Transform> compute_link_poses(std::span<const double> configuration) const;
  /// Computes the link poses of any number of consecutive `configurations`, several at a time with SIMD:
  /// `poses[i * link_count() + j]` is link j in configuration i. After the first call on a thread, nothing is
  /// allocated. Throws Error if the sizes do not correspond; `poses` is unspecified after any error.
  void compute_link_poses(std::span<const double> configurations, std::span<Transform> poses) const;

 private:
  friend struct detail::robot::KinematicTree;

  std::shared_ptr<const detail::robot::KinematicTree> tree_;
};

/// Returns `robot` with each joint in `values` replaced by a fixed joint at that position, as is each joint
/// that mimics one. Naming one variable of a planar or floating joint locks its others at zero. `Robot::urdf`
/// is unchanged, so the writers of URDF, cuRobo and XRDF files reject the result.
/// Throws Error as `Kinematics::make_configuration` does.
[[nodiscard]] Robot lock_joints(Robot robot, const JointValues& values);

}  // namespace orrery
