// The semantic description of a robot that MoveIt keeps in an SRDF file.
#pragma once

#include <orrery/robot/kinematics.hpp>

namespace orrery {

/// The ignored link pairs and the named poses of an SRDF file.
struct Srdf {
  /// A named pose: one `<group_state>` element.
  struct Pose {
    /// The pose's name, which several groups may share.
    std::string name;
    /// The name of the planning group that the pose is for.
    std::string group;
    /// The positions of the group's joints, for `Kinematics::make_configuration`. Fixed, mimic and virtual
    /// joints are omitted.
    JointValues values;
  };

  /// The path of the file, as passed to `read_srdf`.
  std::filesystem::path file{};
  /// The text of the file, in UTF-8.
  std::string text{};
  /// The pairs whose collisions are disabled, sorted and without duplicates.
  std::vector<LinkPair> ignored_pairs{};
  /// The named poses, in file order.
  std::vector<Pose> poses{};
  /// Problems that did not prevent reading, such as a link that the robot does not have.
  std::vector<std::string> warnings{};
};

/// Reads the SRDF `file` of `robot`: its `<disable_collisions>`, `<disable_default_collisions>`,
/// `<enable_collisions>` and `<group_state>` elements. Throws Error with the file name, the line number and
/// the cause if the file is malformed, or is unexpanded xacro.
[[nodiscard]] Srdf read_srdf(const std::filesystem::path& file, const Robot& robot);

/// Returns the joint positions of the pose `name`, merged over all the groups that have such a pose. Throws
/// Error, which lists the poses, if there is none.
[[nodiscard]] JointValues find_pose(const Srdf& srdf, std::string_view name);

/// Returns the pose that `text` gives: `parse_joint_values(text)`, or `find_pose(srdf, text)` if `srdf` has
/// poses and `text` is a name, with no '='. Throws Error as those functions do.
[[nodiscard]] JointValues parse_pose(std::string_view text, const Srdf& srdf = {});

}  // namespace orrery
