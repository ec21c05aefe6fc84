// A model or a posed robot, as a viewer draws it.
#pragma once

#include <orrery/proxies/sphere_model.hpp>
#include <orrery/robot/kinematics.hpp>

namespace orrery {

/// A model, or a robot in one pose.
struct PosedSubject {
  /// The geometry to draw. A robot's is in its root link's frame, and has the robot's warnings.
  Model model{};
  /// The conventional up axis of `model`: 2 (Z) for a robot, and otherwise 1 (Y).
  int up_axis = 1;
  /// The robot, if the subject is one.
  std::optional<Robot> robot{};
  /// The pose of each link of `robot`, in its root link's frame.
  std::vector<Transform> link_poses{};

  /// Returns `spheres` in the space of `model`. Throws Error if they are a robot's and the subject is a
  /// model, or the reverse, or if a group's name is not that of a link.
  [[nodiscard]] std::vector<DSphere> pose_spheres(const SphereModel& spheres) const;
};

/// Returns `robot` in the pose `Kinematics::make_configuration(joints)`, or with every joint at zero if
/// `joints` is empty. Throws Error if `joints` is not empty, and Kinematics rejects it or `robot`.
[[nodiscard]] PosedSubject pose_subject(Robot robot, const JointValues& joints = {});

/// Returns `model` as a subject. Throws Error unless `joints` is empty.
[[nodiscard]] PosedSubject pose_subject(Model model, const JointValues& joints = {});

/// Settings for `read_subject`.
struct SubjectOptions {
  /// The options for reading a URDF robot.
  RobotOptions robot{};
  /// The pose of a robot, as for `pose_subject`.
  JointValues joints{};
  /// Whether to read the clips of a model.
  bool animation = false;
  /// An optional callback, as `ReadOptions::progress` is. If it is set, it replaces `robot.progress`.
  std::function<bool(double)> progress{};
};

/// Reads `file` as a robot if `is_robot_file` accepts it, and otherwise as a model with its materials. Throws
/// Error, with the file name, if `read_robot`, `read_model` or `pose_subject` does. Throws Cancelled if
/// `options.progress` returns false.
[[nodiscard]] PosedSubject read_subject(const std::filesystem::path& file,
                                        const SubjectOptions& options = {});

/// Returns `options`, set to read the geometry that a viewer draws. That is the robot's appearance, unless
/// `has_overlay` is set: spheres and hulls are drawn over the geometry that they cover.
[[nodiscard]] RobotOptions select_drawn_geometry(RobotOptions options, bool has_overlay);

}  // namespace orrery
