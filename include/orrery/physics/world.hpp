// The rigid-body world. Units are metres, kilograms, seconds and radians.
#pragma once

#include <orrery/collision/shape_queries.hpp>
#include <orrery/physics/collider.hpp>
#include <orrery/physics/event.hpp>
#include <orrery/physics/profile.hpp>

#include <functional>

namespace orrery {

/// The simulation parameters of a World.
struct WorldSettings {
  /// The gravitational acceleration in world space. Each component must be in [-1e6, 1e6] m/s^2.
  glm::dvec3 gravity{0, -9.81, 0};
  /// The fixed time step, in (0, 1] s. It must be at least `1e-5 * substeps`.
  double step = 1.0 / 60;
  /// The minimum number of solver substeps per step, in [1, 1024]. An island takes more when its sizes, loads
  /// or speeds need them. Constraint stiffness is proportional to its square, and solver time is linear in
  /// it.
  int substeps = 8;
  /// The sleep threshold in m/s, which must be finite and not negative. An island of touching or joined
  /// bodies sleeps once all of its points have been slower than this for 0.5 s, and either accelerate by less
  /// than `sleep_speed` in 4 s or only vibrate. The threshold shrinks in proportion for bounding radii below
  /// 0.1 m. At 0, no dynamic body sleeps.
  double sleep_speed = 0.02;
  /// The maximum number of threads for a step, or 0 for one per core. A positive value is clamped to the
  /// concurrency of the oneTBB arena in which the world is constructed. Results do not depend on it.
  int threads = 0;
};

/// The result of `World::raycast` or `World::sweep`: a world-space Hit, and the body that was hit.
struct BodyHit : Hit {
  /// The body that was hit.
  Body body;
  /// The index of the part that was hit, in `Collider::parts()` of the body's collider.
  std::uint32_t part = 0;
};

/// Simulates rigid bodies and the joints between them. Storage grows on demand.
///
/// - Positions, poses, velocities, forces and impulses are in world space.
/// - The simulation is deterministic: on one instruction set, the same calls give a bit-identical state.
/// - A stale handle or an invalid argument throws Error, and leaves the world unchanged.
/// - Modifying a body wakes its island: the bodies that are connected to it by contacts and joints.
/// - Const functions may run concurrently, provided that no non-const function runs at the same time.
class World {
 public:
  /// Creates an empty world. Throws Error if a field of `settings` is outside its documented range.
  explicit World(const WorldSettings& settings = {});
  /// Takes the state of `other`, whose handles then refer to this world. Afterwards, `other` may only be
  /// assigned to or destroyed.
  World(World&& other) noexcept;
  /// Destroys this world's state and takes that of `other`. Afterwards, `other` may only be assigned to or
  /// destroyed.
  World& operator=(World&& other) noexcept;
  /// Destroys every body and joint.
  ~World();

  /// Adds a body with the geometry of `collider`, whose data it shares, and returns its handle.
  ///
  /// Throws Error if a field of `options` is outside its documented range, or if the body is dynamic and
  /// `collider` contains a triangle mesh or has no volume.
  Body add(const Collider& collider, const BodyOptions& options = {});

  /// Removes `body` and its joints, and wakes the bodies in contact with it. The next `step` or `advance`
  /// call reports the end of its contacts.
  void remove(Body body);

  /// Adds a joint between `body_a` and `body_b`, and returns its handle. A default-constructed handle for
  /// either body attaches the other to the static world frame.
  ///
  /// Throws Error if the two bodies are the same, if neither is dynamic, if a field of `options` is outside
  /// its documented range, or if a dynamic body's anchor is over 100,000 bounding radii from its centre of
  /// mass.
  Joint join(Body body_a, Body body_b, const JointOptions& options);

  /// Removes `joint`, and wakes its bodies.
  void remove(Joint joint);

  /// Advances the simulation by `WorldSettings::step`, and discards the time that `advance` has accumulated.
  void step();

  /// Does what `step` does, with the same result, but on the calling thread alone. Returns the time of each
  /// stage, and a prediction of it on `core_count` cores. Throws Error unless `core_count` is positive.
  std::vector<StageProfile> profile_step(int core_count);

  /// Adds `seconds` to a time accumulator, runs as many fixed steps as fit in it, and returns the step count.
  /// The remainder carries over to the next call.
  ///
  /// `seconds` is clamped to 0.25, or to `WorldSettings::step` if that is longer, so that one slow frame does
  /// not make the next one slower. Throws Error if `seconds` is negative or not finite.
  int advance(double seconds);

  /// Sets the function that `step` and `advance` call before each fixed step, or removes it if `callback` is
  /// empty. It receives this world, and may call any of its functions except `step`, `profile_step`,
  /// `advance` and `set_step_callback`, which throw Error. A force or a `steer` call in it applies to that
  /// step alone. An exception from it propagates to the caller, and the remaining steps of that call do not
  /// run.
  void set_step_callback(std::function<void(World&)> callback);

  /// Returns whether a step callback is set.
  [[nodiscard]] bool has_step_callback() const;

  /// Returns the contact, sensor and joint events from the last `step` or `advance` call. The span is valid
  /// until the next such call.
  [[nodiscard]] std::span<const Event> events() const;

  /// Returns the bodies whose `smooth_pose` may have changed in the last `step` or `advance` call, or through
  /// `set_pose` before it. The span is valid until the next such call.
  [[nodiscard]] std::span<const Body> moved() const;

  /// Returns the transform from the local space of `body`'s collider to world space. Its scale is 1.
  [[nodiscard]] Transform pose(Body body) const;

  /// Returns the pose of `body` for rendering. It is interpolated between the last two steps, by the fraction
  /// of a step that remains in the accumulator of `advance`. After `step`, it is the current pose.
  [[nodiscard]] Transform smooth_pose(Body body) const;

  /// Returns the linear velocity in m/s of the centre of mass of `body`, or of its origin if it is kinematic.
  [[nodiscard]] glm::dvec3 velocity(Body body) const;

  /// Returns the angular velocity of `body`, in rad/s.
  [[nodiscard]] glm::dvec3 angular_velocity(Body body) const;

  /// Returns the mass of `body` in kg, which is infinite for a static or kinematic body.
  [[nodiscard]] double mass(Body body) const;

  /// Returns the collider that `body` was added with.
  [[nodiscard]] Collider collider(Body body) const;

  /// Returns whether `body` is awake. A static body never is.
  [[nodiscard]] bool awake(Body body) const;

  /// Returns the coordinate of `joint`: the angle of a hinge in radians, the translation of a prismatic joint
  /// or the length of a distance joint in metres, and 0 for other types. A hinge counts whole turns if it has
  /// limits, a spring stiffness or a motor target. Otherwise its angle is in [-pi, pi].
  [[nodiscard]] double joint_position(Joint joint) const;

  /// Returns the load of `joint`, including its limits, motor and spring, averaged over the last step in
  /// which its bodies were awake.
  [[nodiscard]] JointForce joint_force(Joint joint) const;

  /// Teleports `body` to `pose`, with no collision detection along the way and no change of velocity. For a
  /// static body, this ends its contacts and sensor overlaps; any that remain begin again.
  ///
  /// The next step begins by carrying along the dynamic bodies whose joints the move has pulled apart, so one
  /// call teleports a whole vehicle or ragdoll. A body that has had its own `set_pose` call is not carried.
  ///
  /// Throws Error unless each component of `pose.position` is in [-1e12, 1e12] m, `pose.rotation` is finite
  /// and nonzero, and `pose.scale` is 1.
  void set_pose(Body body, const Transform& pose);

  /// Sets the linear and angular velocities that move `body` to `pose` in `seconds`, or by the end of the
  /// next `step` or `advance` call that runs a step, if that is later. One call per frame therefore follows a
  /// moving target at any frame rate. That call slows the velocities down as needed, and the body keeps them
  /// after it reaches `pose`.
  ///
  /// Throws Error if `body` is static, if `set_pose` would reject `pose`, if `seconds` is negative or not
  /// finite, or if a component of either velocity would be outside [-1e7, 1e7].
  void steer(Body body, const Transform& pose, double seconds = 0);

  /// Sets the linear velocity of the centre of mass of `body`, or of its origin if it is kinematic. Throws
  /// Error if `body` is static, or unless each component of `velocity` is in [-1e7, 1e7] m/s.
  void set_velocity(Body body, const glm::dvec3& velocity);

  /// Sets the angular velocity of `body`. Throws Error if `body` is static, or unless each component of
  /// `angular_velocity` is in [-1e7, 1e7] rad/s.
  void set_angular_velocity(Body body, const glm::dvec3& angular_velocity);

  /// Replaces the collision filter of `body` with `filter`. This ends its contacts and sensor overlaps; any
  /// that `filter` allows begin again.
  void set_filter(Body body, const Filter& filter);

  /// Replaces the motor of `joint` with `motor`. Throws Error if a field of `motor` is outside its documented
  /// range, or if the type of `joint` cannot have such a motor.
  void set_motor(Joint joint, const Motor& motor);

  /// Replaces the spring of `joint` with `spring`. Throws Error if a field of `spring` is outside its
  /// documented range, or if the type of `joint` cannot have such a spring.
  void set_spring(Joint joint, const Spring& spring);

  /// Sets the gravitational acceleration. A change wakes every dynamic body. Throws Error unless each
  /// component of `gravity` is in [-1e6, 1e6] m/s^2.
  void set_gravity(const glm::dvec3& gravity);

  /// Adds `force`, in newtons, to `body` at `point`, which defaults to its centre of mass. The force acts in
  /// every step of the next `step` or `advance` call and is then cleared, so add a continuous force each
  /// frame.
  ///
  /// Throws Error unless `body` is dynamic, and the accumulated force and torque change each component of its
  /// velocities by at most 1e7 per step.
  void add_force(Body body, const glm::dvec3& force, const std::optional<glm::dvec3>& point = {});

  /// Adds `torque`, in N m, to `body`. The torque acts in every step of the next `step` or `advance` call and
  /// is then cleared, so add a continuous torque each frame.
  ///
  /// Throws Error unless `body` is dynamic, and the accumulated torque changes each component of its angular
  /// velocity by at most 1e7 rad/s per step.
  void add_torque(Body body, const glm::dvec3& torque);

  /// Applies `impulse`, in N s, to `body` at `point`, which defaults to its centre of mass. The velocities
  /// change immediately.
  ///
  /// Throws Error unless `body` is dynamic, and each component of its resulting velocities is in [-1e7, 1e7].
  void add_impulse(Body body, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point = {});

  /// Returns the nearest hit along `ray`, if any. It tests the bodies whose `Filter::layers` share a bit with
  /// `mask`, and ignores sensors.
  ///
  /// Throws Error unless each component of `ray.origin` is in [-1e12, 1e12] m, `ray.direction` is finite and
  /// nonzero, and `ray.max_t` is not NaN.
  [[nodiscard]] std::optional<BodyHit> raycast(const DRay& ray, std::uint32_t mask = ~0U) const;

  /// Moves the convex `shape` from `transform` by `translation`, and returns its first hit, if any. `Hit::t`
  /// is a fraction of `translation`, and is 0 for a body that `shape` already intersects. It tests the bodies
  /// whose `Filter::layers` share a bit with `mask`, and ignores sensors and the body `ignored`.
  ///
  /// Throws Error if `orrery::sweep` would reject `shape`, `transform` or `translation`.
  [[nodiscard]] std::optional<BodyHit> sweep(const Shape& shape, const Transform& transform,
                                             const glm::dvec3& translation, std::uint32_t mask = ~0U,
                                             Body ignored = {}) const;

  /// Replaces the contents of `results` with the bodies that intersect `shape` at `transform`, sorted by
  /// handle index. It tests the bodies whose `Filter::layers` share a bit with `mask`, and ignores sensors.
  /// Throws Error if `transform` is invalid.
  void overlap(const Shape& shape, const Transform& transform, std::vector<Body>& results,
               std::uint32_t mask = ~0U) const;

  /// Replaces the contents of `results` with the contacts of `body` as of the last step or, if `body` is a
  /// sensor, with its overlaps. `Touch::a` is `body` in each result.
  void touches(Body body, std::vector<Touch>& results) const;

  /// Returns whether `body` was added to this world and has not been removed. It never throws.
  [[nodiscard]] bool contains(Body body) const;

  /// Returns whether `joint` was added to this world and has not been removed. It never throws.
  [[nodiscard]] bool contains(Joint joint) const;

  /// Returns the number of bodies, including static bodies and sensors.
  [[nodiscard]] std::size_t size() const;

  /// Returns the number of dynamic and kinematic bodies that are awake.
  [[nodiscard]] std::size_t awake_count() const;

  /// Returns the settings that the world was constructed with, and the current gravity.
  [[nodiscard]] const WorldSettings& settings() const;

  /// Returns a hash of every body's pose and velocities, for checking determinism. The cost is linear in the
  /// number of bodies.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  friend class CharacterController;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
