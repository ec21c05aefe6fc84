// The joints, and the list of joints on each body.
#pragma once

#include "physics/body_store.hpp"

namespace orrery::detail::physics {

using JointType = JointOptions::Type;

/// Selects the rows of a joint.
enum class JointKind : std::uint8_t {
  ball,
  /// A ball joint with limits, friction or a spring.
  driven_ball,
  hinge,
  distance,
  fixed,
  prismatic,
};

/// The number of solver rows that can carry a joint's limits, motor and spring. A ball joint uses all of
/// them: three for friction and the spring, one for twist and one for swing.
inline constexpr int max_drive_rows = 5;

/// The number of solver rows that can have slack: the equality rows, and the row of the coordinate.
inline constexpr int max_slack_rows = 6;

/// A joint's definition, and its state between intervals.
struct JointRecord {
  /// The options as given, except that a distance joint's default limits and a spring's default rest position
  /// are filled in. The anchors and the axis are superseded by the members below.
  JointOptions options;
  std::array<std::uint32_t, 2> bodies{};
  /// The joint's index in each body's list.
  std::array<std::uint32_t, 2> list_indices{};
  /// The anchor points, each in its body's frame.
  std::array<glm::dvec3, 2> anchors{};
  /// The joint frames, each in its body's frame. They coincide at creation, and their z axis is the joint's
  /// axis.
  std::array<glm::dquat, 2> frames{};
  /// The summed distance from the anchors to the centres of the dynamic bodies, and their smallest radius.
  double arm_length = 0;
  double min_radius = infinity<double>;
  /// The coordinate at creation.
  double initial_position = 0;
  /// The coordinate after the last interval, which tells the number of whole turns of a hinge.
  double position = 0;

  /// The force and the torque on the second body in the last substep, for warm starting.
  glm::vec3 force{0};
  glm::vec3 torque{0};
  /// The part of that load along each drive row.
  std::array<float, max_drive_rows> drive_forces{};
  /// The substep rate of the last interval, or 0 if there was none.
  float substep_rate = 0;
  /// The part of each row's error that the solver ignores. When the substep rate rises, some deflection
  /// becomes slack, because the stiffer joint would otherwise multiply its elastic energy.
  std::array<float, max_slack_rows> slack{};

  /// Whether the motor was moving the joint at the end of the last interval.
  bool is_motor_running = false;

  [[nodiscard]] JointKind get_kind() const;
  /// Whether a motor or a damper takes energy from the joint's motion.
  [[nodiscard]] bool is_damped() const { return options.motor.max_torque > 0 || options.spring.damping > 0; }
  /// Returns the distance that the joint spans between the centres of its dynamic bodies.
  [[nodiscard]] double get_span() const {
    return arm_length + (options.type == JointType::distance ? position : 0);
  }
  /// Returns the length to which the joint's errors are compared.
  [[nodiscard]] double get_size() const { return std::clamp(get_span(), min_radius, 20 * min_radius); }
};

/// What the scheduler reads of a joint in every interval.
struct JointSummary {
  /// A copy of `JointRecord::bodies`.
  std::array<std::uint32_t, 2> bodies{};
  /// The radius of the joint's swing.
  float swing_radius = 0;
  JointKind kind{};
  bool is_damped = false;
};

/// A joint's anchors and frames in world space.
struct JointGeometry {
  JointGeometry(const JointRecord& joint, const std::array<BodyPose, 2>& poses);

  /// The offset of each anchor from its body's position.
  std::array<glm::dvec3, 2> arms;
  std::array<glm::dquat, 2> frames;
  /// The offset from the first anchor to the second.
  glm::dvec3 offset;
  /// The joint's coordinate, including the whole turns of a hinge.
  double position = 0;
};

/// Owns the joints. Parameters named `joint` and `body` are indices.
class JointStore {
 public:
  /// Adds `record`, whose `list_indices` are ignored, and returns its handle.
  Joint add(const JointRecord& record);
  void remove(std::uint32_t joint);
  /// Must be called after the drive of `joint` has changed, or the length of a distance joint.
  void update_summary(std::uint32_t joint);

  /// Returns the joints of `body`. Those of `world_body` are not listed.
  [[nodiscard]] std::span<const std::uint32_t> get_joints(std::uint32_t body) const {
    return body < joints_by_body_.size() ? std::span(joints_by_body_[body])
                                         : std::span<const std::uint32_t>();
  }
  /// Whether a joint between the bodies `a` and `b` disables their collision.
  [[nodiscard]] bool disables_collision(std::uint32_t a, std::uint32_t b) const;
  /// The number of joints that have a finite break force or torque.
  [[nodiscard]] std::size_t breakable_count() const { return breakable_count_; }

  SlotPool<Joint> slots;
  std::vector<JointRecord> records;
  std::vector<JointSummary> summaries;
  /// For each joint, its mean load over the last step.
  std::vector<JointForce> mean_loads;

 private:
  std::vector<std::vector<std::uint32_t>> joints_by_body_;
  std::size_t breakable_count_ = 0;
};

}  // namespace orrery::detail::physics
