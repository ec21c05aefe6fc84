// The state of every body, and the list of those that are awake.
#pragma once

#include <orrery/physics/world.hpp>

#include "core/slot_pool.hpp"
#include "physics/collider_data.hpp"
#include "physics/reserve.hpp"

namespace orrery::detail::physics {

/// The index of the static body that represents the world frame in joints. It has no collider.
inline constexpr std::uint32_t world_body = 0;

/// The fields of a body that are read for each of its contacts. Vectors are in world space.
struct alignas(64) BodyState {
  /// The origin of the body frame (see ColliderData).
  glm::dvec3 position{0};
  /// The bounding radius about `position`.
  float radius = 0;
  /// The body's index in `BodyStore::awake`, or `no_index` if it is not awake.
  std::uint32_t awake_index = no_index;
  /// The velocity of `position`.
  glm::vec3 velocity{0};
  float inverse_mass = 0;
  /// The expected acceleration of `position`, for predicting contacts.
  glm::vec3 acceleration{0};
  BodyType type = BodyType::fixed;
  /// A copy of `ColliderData::shape_symmetry`.
  Symmetry symmetry = Symmetry::none;
  bool is_sensor = false;
  /// Whether a joint or a contact acted on the body in the last interval, so `acceleration` is only an
  /// estimate.
  bool is_constrained = false;

  /// The rotation of the body frame, without the spin that leaves the shape unchanged. Contacts are cached in
  /// this frame, so those of a rolling sphere or wheel persist.
  glm::dquat contact_frame{1, 0, 0, 0};
  glm::vec3 angular_velocity{0};
  float friction = 0;
  float restitution = 0;
  float rolling_resistance = 0;
  const ColliderData* collider = nullptr;

  [[nodiscard]] bool is_awake() const { return awake_index != no_index; }
  [[nodiscard]] bool is_dynamic() const { return type == BodyType::dynamic; }
  /// Whether the body is dynamic and sleeping.
  [[nodiscard]] bool is_asleep() const { return is_dynamic() && !is_awake(); }
  [[nodiscard]] bool is_sphere() const { return symmetry == Symmetry::spherical; }

  /// Returns the unit axis of a capsule or a cylinder, and zero for any other shape.
  [[nodiscard]] glm::vec3 get_shape_axis() const {
    return symmetry == Symmetry::axial ? contact_frame * glm::dvec3(1, 0, 0) : glm::dvec3(0);
  }

  /// Returns the angular velocity of `contact_frame`.
  [[nodiscard]] glm::vec3 get_shape_angular_velocity() const {
    if (symmetry == Symmetry::none) return angular_velocity;
    if (is_sphere()) return glm::vec3(0);
    const glm::vec3 axis = get_shape_axis();
    return angular_velocity - glm::dot(angular_velocity, axis) * axis;
  }

  /// Returns the expected displacement of `position` over `duration`.
  [[nodiscard]] glm::vec3 predict_translation(float duration) const {
    return duration * (velocity + duration / 2 * acceleration);
  }
};

/// The position and the rotation of a body frame, in world space.
struct BodyPose {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
};

/// Returns the pose of the body frame of `collider`, when its local space has `pose`, whose scale must be 1.
inline BodyPose get_body_pose(const ColliderData& collider, const Transform& pose) {
  const glm::dquat rotation = glm::normalize(pose.rotation);
  return {pose.position + rotation * collider.center, rotation * collider.axes};
}

/// The fields of a body that are read once per step at most.
struct BodyRecord {
  /// The rotation from the body frame to world space.
  glm::dquat rotation{1, 0, 0, 0};
  /// The body frame before the last step, for interpolation.
  BodyPose previous_pose;
  /// The world-space force and torque that have been accumulated for the next step.
  glm::vec3 force{0};
  glm::vec3 torque{0};
  /// The square root of each principal moment of inertia.
  glm::vec3 sqrt_inertia{0};
  /// For each world axis, 1 if the body can move along it or rotate about it, and 0 if that is locked.
  glm::vec3 translation_mask{1};
  glm::vec3 rotation_mask{1};
  float gravity_scale = 0;
  float damping = 0;
  float angular_damping = 0;
  /// The fraction of the acceleration from gravity and `force` that constraints did not cancel in the last
  /// interval.
  float free_fall_fraction = 1;
  /// The time by which the velocities of a body with joints lag behind its pose, in the effect of
  /// external forces. It is at most half of the last substep.
  float velocity_lag = 0;
  /// The mean velocity of a dynamic body over its last interval.
  glm::vec3 mean_velocity{0};
  /// The velocity of a kinematic body's collider origin, about which it rotates.
  glm::vec3 origin_velocity{0};
  Filter filter;
  /// A body that this one does not collide with, or `world_body`.
  std::uint32_t ignored_body = world_body;
  /// Keeps `BodyState::collider` alive.
  std::shared_ptr<const ColliderData> collider;
};

/// Bounds on the distance that any point of a body's surface moves. The narrow phase skips most pairs using
/// only these.
struct MotionBound {
  /// The bound for the last step. Infinity makes the narrow phase visit all of the body's active pairs.
  float last_step = 0;
  /// The predicted bound for the rest of the current step, or for the next one.
  float next_step = 0;
  /// Like `next_step`, but at the expected acceleration instead of that of a free fall.
  float expected_step = 0;
};

/// Owns the per-body arrays. Parameters named `body` are indices into them.
class BodyStore {
 public:
  /// Creates a store that contains only `world_body`. It keeps a reference to `settings`.
  explicit BodyStore(const WorldSettings& settings);

  /// Adds a body that is not awake, and returns its index. `mass` is infinite unless the body is dynamic.
  std::uint32_t add(std::shared_ptr<const ColliderData> collider, const BodyOptions& options, double mass);
  /// Releases `body`. Its entry in `awake` remains until `compact_awake_list` is called.
  void remove(std::uint32_t body);

  /// Sets the collider of `body`, and the fields that are copies of its own. The pose and the mass stay.
  void set_collider(std::uint32_t body, std::shared_ptr<const ColliderData> collider);

  [[nodiscard]] Body get_handle(std::uint32_t body) const { return slots.get_handle(body); }
  [[nodiscard]] BodyPose get_body_pose(std::uint32_t body) const {
    return {states[body].position, records[body].rotation};
  }
  /// Returns the current pose of the collider of `body`.
  [[nodiscard]] Transform get_collider_pose(std::uint32_t body) const {
    return states[body].collider->get_pose(states[body].position, records[body].rotation);
  }
  /// Moves the body frame of `body` to `pose`, whose rotation must be within 1e-6 of unit length.
  void move(std::uint32_t body, const BodyPose& pose);
  /// Moves the body frame of `body` to `pose`, so that nothing interpolates or reuses a separation across the
  /// jump.
  void teleport(std::uint32_t body, const BodyPose& pose);

  /// Returns the linear velocity of `body` as the public API defines it: that of its collider's origin if it
  /// is kinematic.
  [[nodiscard]] glm::vec3 get_velocity(std::uint32_t body) const {
    return states[body].type == BodyType::kinematic ? records[body].origin_velocity : states[body].velocity;
  }
  /// Sets the result of `get_velocity` and the angular velocity of `body`, except along its locked axes.
  void set_velocities(std::uint32_t body, const glm::vec3& velocity, const glm::vec3& angular_velocity);
  /// Returns the acceleration of `body` from gravity and its accumulated force.
  [[nodiscard]] glm::vec3 get_external_acceleration(std::uint32_t body) const {
    const BodyRecord& record = records[body];
    return record.translation_mask *
           (record.gravity_scale * glm::vec3(settings_.gravity) + states[body].inverse_mass * record.force);
  }

  /// Adds to the force and the torque of `body`, and records their previous values.
  void add_force(std::uint32_t body, const glm::vec3& force, const glm::vec3& torque);
  /// The number of `add_force` calls that have not been undone.
  [[nodiscard]] std::size_t force_count() const { return previous_forces_.size(); }
  /// Undoes every `add_force` call after the first `retained_count`.
  void undo_forces(std::size_t retained_count);

  /// Returns the pose of `body` extrapolated to `time` in the current step. It is exact for a kinematic body.
  [[nodiscard]] BodyPose predict_pose(std::uint32_t body, double time) const;
  /// Returns the state of `body` extrapolated to `time` in the current step.
  [[nodiscard]] BodyState predict_state(std::uint32_t body, double time) const;
  /// Moves the kinematic `body` to the end of the step.
  void advance_kinematic(std::uint32_t body);

  /// Removes the entries of sleeping and removed bodies from `awake`, and renumbers the others.
  void compact_awake_list();
  /// Returns the number of bodies that are awake.
  [[nodiscard]] std::size_t count_awake() const;

  SlotPool<Body> slots;
  std::vector<BodyState> states;
  std::vector<BodyRecord> records;
  std::vector<MotionBound> motion_bounds;
  /// For each awake body, the time in seconds since the start of the current step to which it has been
  /// advanced. It is 0 between steps.
  std::vector<double> clocks;

  /// The dynamic and kinematic bodies that are awake.
  std::vector<std::uint32_t> awake;
  /// Whether `awake` may contain entries of removed bodies.
  bool awake_list_has_gaps = false;
  std::size_t sensor_count = 0;

 private:
  struct PreviousForce {
    Body body;
    glm::vec3 force;
    glm::vec3 torque;
  };

  const WorldSettings& settings_;
  std::vector<PreviousForce> previous_forces_;
};

}  // namespace orrery::detail::physics
