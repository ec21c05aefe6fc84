// A character that walks through a World. Units are metres, kilograms, seconds and radians, and +y is up.
#pragma once

#include <orrery/physics/world.hpp>

namespace orrery {

/// The shape and the abilities of a CharacterController.
struct CharacterOptions {
  /// The world-space position of the capsule's lowest point.
  glm::dvec3 position{0};
  /// The capsule's radius, in [1e-3, 1e3] m.
  double radius = 0.3;
  /// The capsule's total height, in [2, 100] times `radius`.
  double height = 1.8;
  /// The height while it crouches, from twice `radius` up to `height`. By default, it is midway between
  /// those.
  std::optional<double> crouch_height{};
  /// The highest step that it climbs, in [0, `height`] m. At any value, its rounded base also passes bumps of
  /// up to `radius * (1 - cos(max_slope_angle))`.
  double max_step_height = 0.35;
  /// The steepest slope that it stands on and climbs, in [0, 1.5] rad. It slides down steeper ones. The
  /// default is 50 degrees.
  double max_slope_angle = 0.8726646259971648;
  /// The largest drop over which it stays on the ground, in [0, `height`] m. By default, it is
  /// `max_step_height + radius / 6`, so that it descends the stairs that it can climb.
  std::optional<double> snap_distance{};
  /// Its weight presses on a dynamic body that it stands on. In [0, 1e6] kg.
  double mass = 70;
  /// The force with which it pushes a dynamic body that does not give way, in [0, 1e9] N.
  double max_push_force = 1000;
  /// The filter of its body. It is blocked by the bodies whose filters match this one.
  Filter filter{};
};

/// An upright capsule that the caller moves once per frame. It slides along walls, climbs steps and slopes,
/// follows the ground, rides platforms and pushes dynamic bodies. Each movement is swept, so it passes
/// through nothing at any speed or frame rate. It falls with the y component of the world's gravity.
///
/// It owns a kinematic body, which triggers sensors, stops dynamic bodies and blocks other characters. An
/// invalid argument throws Error, and changes nothing.
class CharacterController {
 public:
  /// Adds a character to `world`, which must outlive it and must not be moved. If it overlaps something, the
  /// first `update` moves it out.
  explicit CharacterController(World& world, const CharacterOptions& options = {});
  /// Takes the state of `other`, which may then only be assigned to or destroyed.
  CharacterController(CharacterController&& other) noexcept;
  /// Removes this character, and takes the state of `other`, which may then only be assigned to or destroyed.
  CharacterController& operator=(CharacterController&& other) noexcept;
  /// Removes the character's body from its world.
  ~CharacterController();

  /// Moves the character for `seconds` at the horizontal part of `walk_velocity`, which is relative to the
  /// ground. Call it once before or after each `World::advance` or `step`, with the same duration, also while
  /// it stands still. `seconds` is clamped to 0.25.
  ///
  /// Throws Error if `seconds` is negative or not finite, or unless each component of `walk_velocity` is in
  /// [-1e4, 1e4] m/s.
  void update(const glm::dvec3& walk_velocity, double seconds);

  /// If the character is on the ground, leaves it with the upward `speed`, in (0, 1e4] m/s, plus the ground's
  /// velocity. Returns whether it did. The jump rises by `speed^2 / (2 * gravity)`.
  bool jump(double speed);

  /// Sets whether the character should crouch. It stands up in the first `update` that has the headroom.
  void set_crouching(bool should_crouch);

  /// Moves the capsule's lowest point to `position` without a sweep, and stops its fall.
  void teleport(const glm::dvec3& position);

  /// Returns the position of the capsule's lowest point.
  [[nodiscard]] glm::dvec3 position() const;
  /// Returns the position for rendering, which follows `World::smooth_pose` of the body that it stands on.
  [[nodiscard]] glm::dvec3 smooth_position() const;
  /// Returns the mean velocity over the last `update`, without the motion of the ground that it stood on.
  [[nodiscard]] glm::dvec3 velocity() const;
  /// Returns the angle about +y by which the ground turned the character in the last `update`. Add it to the
  /// heading of its model or its camera.
  [[nodiscard]] double ground_rotation() const;
  /// Returns whether it stands on something.
  [[nodiscard]] bool is_grounded() const;
  /// Returns whether its capsule has the crouching height.
  [[nodiscard]] bool is_crouching() const;
  /// Returns the body that it stands on, or a default-constructed handle.
  [[nodiscard]] Body ground() const;
  /// Returns its kinematic body, which sensor events name. Do not move or remove that body.
  [[nodiscard]] Body body() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
