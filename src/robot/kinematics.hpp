// The internal form of a robot's kinematics: a tree of frames, each one scalar joint away from its parent.
#pragma once

#include <orrery/robot/kinematics.hpp>

#include "geometry/transform_matrix.hpp"

#include <cmath>
#include <numbers>

namespace orrery::detail::robot {

/// Returns the transform from each link's frame to the root link's, with every joint at position zero.
std::vector<glm::dmat4> compute_link_poses(const Robot& robot);

/// Returns `inner` followed by `outer`, whose rotation must be a unit quaternion and whose scale must be 1.
inline Transform compose_transforms(const Transform& outer, const Transform& inner) {
  return {outer.position + outer.rotation * inner.position, outer.rotation * inner.rotation, inner.scale};
}

/// A rotation about an axis or a translation along one. A planar or floating joint is a chain of them, and
/// fixed joints are folded into `origin`.
struct ScalarJoint {
  std::uint32_t parent_frame;
  bool is_rotation;
  /// The position is `multiplier * configuration[variable] + offset`.
  std::uint32_t variable;
  double multiplier;
  double offset;
  /// The transform from the joint's frame to `parent_frame`, at position zero.
  Transform origin;
  /// A unit vector in the joint's frame.
  glm::dvec3 axis;
  /// At position p, the rotation is `cos(p / 2) * origin.rotation + sin(p / 2) * half_turn`.
  glm::dquat half_turn{};
  /// `axis` in `parent_frame`.
  glm::dvec3 parent_axis{};
  /// A value in this range is valid, and gives a position whose magnitude is at most `max_reduced_position`.
  double min_common_value = 0;
  double max_common_value = 0;
};

/// An upper bound on the magnitude of the angles that `load_joint_positions` writes, in radians.
inline constexpr double max_reduced_position = 8;

/// Where a link is in the tree of frames.
struct LinkFrame {
  std::uint32_t frame = 0;
  /// The transform from the link's frame to `frame`.
  Transform offset{};
  bool has_offset = false;
};

struct KinematicTree {
  explicit KinematicTree(const Robot& robot);

  static const KinematicTree& get_tree(const Kinematics& kinematics) { return *kinematics.tree_; }

  /// Frame 0 is the root link's, and frame i + 1 is moved by `joints[i]`.
  [[nodiscard]] std::size_t frame_count() const { return joints.size() + 1; }

  /// Returns the limits of `variable` with their tolerance. Both are finite.
  [[nodiscard]] std::pair<double, double> get_valid_range(std::size_t variable) const;
  /// Returns the limits of `variable`, with the substitutes of `sample_configurations` for infinite ones.
  [[nodiscard]] std::pair<double, double> get_sampling_range(std::size_t variable) const;
  /// Throws Error unless `value` is in the valid range of `variable`.
  void validate_value(std::size_t variable, double value) const;
  /// Throws Error unless `configurations`, the parameter `name`, has the values of `count` configurations.
  void validate_size(const char* name, std::span<const double> configurations, std::size_t count) const;

  /// Validates the `count` consecutive `configurations`, and sets `positions[joint * stride + i]` to the
  /// joint's position in configuration i. Large angles are reduced modulo 2 pi.
  template <class T>
  void load_joint_positions(const double* configurations, std::size_t count, std::size_t stride,
                            T* positions) const {
    const std::size_t variable_count = variables.size();
    for (const ScalarJoint& joint : joints) {
      for (std::size_t i = 0; i < count; ++i) {
        const double value = configurations[i * variable_count + joint.variable];
        const bool is_common = value >= joint.min_common_value && value <= joint.max_common_value;
        positions[i] = static_cast<T>(is_common ? joint.multiplier * value + joint.offset
                                                : compute_large_position(joint, value));
      }
      positions += stride;
    }
  }

  /// Validates `configuration`, and writes the transform from each frame to the root's to `frames`.
  void compute_frames(const double* configuration, Transform* frames) const;

  std::vector<Kinematics::Variable> variables;
  /// In topological order.
  std::vector<ScalarJoint> joints;
  /// One for each of `Robot::links`.
  std::vector<LinkFrame> links;
  /// For each joint of the robot that has no variable, why: "is fixed", or "mimics" and a name.
  std::map<std::string, std::string, std::less<>> dependent_joints;

 private:
  [[gnu::cold, nodiscard]] double compute_large_position(const ScalarJoint& joint, double value) const;
};

}  // namespace orrery::detail::robot
