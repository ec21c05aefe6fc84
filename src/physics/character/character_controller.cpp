#include <orrery/physics/character.hpp>

#include "physics/character/mover.hpp"
#include "physics/world_state.hpp"

namespace orrery {
namespace {

constexpr Interval speed_range = Interval::closed(-1e4, 1e4);
/// One movement covers at most this fraction of the radius, so that steps and slopes are climbed alike at any
/// frame rate. The number of movements in an update is limited too.
constexpr double max_movement_fraction = 0.5;
constexpr double max_movement_count = 64;
/// The character's weight is limited to this multiple of that of the body under it, which it would shoot
/// away.
constexpr double max_weight_ratio = 10;

double get_crouch_height(const CharacterOptions& options) {
  return options.crouch_height.value_or(options.radius + options.height / 2);
}

/// Returns `options`. Throws Error if a field is out of range.
CharacterOptions validate_options(const CharacterOptions& options) {
  validate_position("CharacterOptions::position", options.position);
  validate_range("CharacterOptions::radius", options.radius, Interval::closed(1e-3, 1e3), "m");
  const double diameter = 2 * options.radius;
  validate_range("CharacterOptions::height", options.height, Interval::closed(diameter, 50 * diameter), "m");

  validate_range("CharacterOptions::crouch_height", get_crouch_height(options),
                 Interval::closed(diameter, options.height), "m");
  validate_range("CharacterOptions::max_step_height", options.max_step_height,
                 Interval::closed(0, options.height), "m");
  validate_range("CharacterOptions::max_slope_angle", options.max_slope_angle, Interval::closed(0, 1.5),
                 "rad");
  if (options.snap_distance) {
    validate_range("CharacterOptions::snap_distance", *options.snap_distance,
                   Interval::closed(0, options.height), "m");
  }
  validate_range("CharacterOptions::mass", options.mass, Interval::closed(0, 1e6), "kg");
  validate_range("CharacterOptions::max_push_force", options.max_push_force, Interval::closed(0, 1e9), "N");
  return options;
}

/// Returns an upright capsule whose lowest point is the origin.
Collider make_capsule(double radius, double height) {
  return Shape::capsule(radius * up_axis, (height - radius) * up_axis, radius);
}

}  // namespace

struct CharacterController::State {
  State(World& owner, const CharacterOptions& character_options)
      : world(owner),
        options(validate_options(character_options)),
        body(world.add(
            colliders[0],
            {.type = BodyType::kinematic, .position = options.position, .filter = options.filter})) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (world.contains(body)) world.remove(body);
  }

  [[nodiscard]] bool is_on(BodyType type) const {
    return ground && world.state_->bodies.states[ground->body.index].type == type;
  }
  [[nodiscard]] glm::dvec3 get_point_velocity(Body other, const glm::dvec3& point) const {
    const BodyState& state = world.state_->bodies.states[other.index];
    return glm::dvec3(state.velocity) +
           glm::cross(glm::dvec3(state.angular_velocity), point - state.position);
  }

  /// Prepares `mover` for the current capsule. Throws Error if the caller has removed `body`.
  void begin_movements() {
    mover.begin_update(world.state_->get_index(body, "the character's body"),
                       colliders[is_crouching ? 1 : 0].parts()[0].shape);
  }
  void ride_ground();
  void update_height();
  /// Returns the movement over `seconds` from `position`.
  Movement try_move(const glm::dvec3& walk_velocity, double seconds);
  void move(const glm::dvec3& walk_velocity, double seconds);
  /// Pushes `obstacle`, which let the character move only by `translation` in `seconds`.
  void push(const BodyHit& obstacle, const glm::dvec3& walk_velocity, const glm::dvec3& translation,
            double seconds);
  /// Records the pose of the ground, and puts the character's weight on it for `seconds`.
  void load_ground(double seconds);

  World& world;
  CharacterOptions options;
  /// The capsule when it stands, and when it crouches.
  std::array<Collider, 2> colliders{make_capsule(options.radius, options.height),
                                    make_capsule(options.radius, get_crouch_height(options))};
  Body body;
  CharacterMover mover{*world.state_, options};

  glm::dvec3 position = options.position;
  glm::dvec3 mean_velocity{0};
  /// The velocity apart from walking. On the ground it is that of the ground, which the character keeps when
  /// it leaves.
  glm::dvec3 free_velocity{0};
  std::optional<Ground> ground;
  /// The pose of the ground's body after the last update.
  Transform ground_pose;
  double ground_rotation = 0;
  bool should_crouch = false;
  bool is_crouching = false;
};

void CharacterController::State::ride_ground() {
  ground_rotation = 0;
  if (ground && !world.contains(ground->body)) ground.reset();
  if (!ground || is_on(BodyType::fixed)) return;
  const Transform pose = world.pose(ground->body);
  const glm::dquat rotation = pose.rotation * glm::conjugate(ground_pose.rotation);
  const glm::dvec3 translation = pose.position + rotation * (position - ground_pose.position) - position;
  const glm::dvec3 start = std::exchange(position, mover.carry(position, translation, ground->body));
  ground->height += position.y - start.y;
  ground_rotation = 2 * std::atan2(std::copysign(1.0, rotation.w) * rotation.y, std::abs(rotation.w));
}

void CharacterController::State::update_height() {
  if (is_crouching == should_crouch ||
      (is_crouching && !mover.has_clearance(position, options.height - get_crouch_height(options))))
    return;
  is_crouching = should_crouch;

  world.state_->replace_collider(body.index, colliders[is_crouching ? 1 : 0]);
  begin_movements();
}

Movement CharacterController::State::try_move(const glm::dvec3& walk_velocity, double seconds) {
  if (ground) return mover.walk(position, seconds * walk_velocity, *ground);
  const glm::dvec3 drift(free_velocity.x, 0, free_velocity.z);
  const Movement level = mover.move_horizontally(position, seconds * (walk_velocity + drift), std::nullopt);
  const double rise = seconds * (free_velocity.y + seconds / 2 * world.settings().gravity.y);
  Movement movement = mover.move_vertically(level.position, rise);

  movement.hits_ceiling = rise > 0 && movement.obstacle && movement.position.y - level.position.y < rise / 2;
  movement.obstacle = level.obstacle;
  return movement;
}

void CharacterController::State::move(const glm::dvec3& walk_velocity, double seconds) {
  Movement movement = try_move(walk_velocity, seconds);
  if (mover.has_overlap) {
    position = mover.resolve_overlaps(position);
    movement = try_move(walk_velocity, seconds);
  }
  if (movement.obstacle) push(*movement.obstacle, walk_velocity, movement.position - position, seconds);
  if (!ground) {
    free_velocity.y = movement.hits_ceiling ? 0 : free_velocity.y + seconds * world.settings().gravity.y;
    if (movement.obstacle) {
      const glm::dvec3 normal(movement.obstacle->normal.x, 0, movement.obstacle->normal.z);
      free_velocity -= std::min(glm::dot(free_velocity, normal), 0.0) * normal;
    }
  }
  position = movement.position;
  ground = movement.ground;
  if (ground) free_velocity = get_point_velocity(ground->body, position);
}

// The force is proportional to the part of the movement that the body has blocked. It then does not depend on
// how many frames fall between two steps of the world.
void CharacterController::State::push(const BodyHit& obstacle, const glm::dvec3& walk_velocity,
                                      const glm::dvec3& translation, double seconds) {
  const glm::dvec3 outward(obstacle.normal.x, 0, obstacle.normal.z);
  if (!world.state_->bodies.states[obstacle.body.index].is_dynamic() || length2(outward) < 1e-6) return;
  const glm::dvec3 direction = -glm::normalize(outward);
  const double speed = glm::dot(walk_velocity, direction);
  if (speed <= 0) return;
  const double blocked_seconds = std::clamp(seconds - glm::dot(translation, direction) / speed, 0.0, seconds);
  const double speed_change = speed - glm::dot(world.velocity(obstacle.body), direction);
  const double impulse =
      std::min(world.mass(obstacle.body) * speed_change, options.max_push_force * blocked_seconds);
  if (impulse > 0) world.add_impulse(obstacle.body, impulse * direction);
}

void CharacterController::State::load_ground(double seconds) {
  world.state_->pairs.set_ignored_body(body.index,
                                       ground && is_on(BodyType::dynamic) ? ground->body.index : world_body);
  if (!ground) return;
  ground_pose = world.pose(ground->body);
  if (!is_on(BodyType::dynamic) || options.mass == 0) return;
  const double mass = std::min(options.mass, max_weight_ratio * world.mass(ground->body));
  world.add_impulse(ground->body, mass * seconds * world.settings().gravity.y * up_axis, ground->point);
}

CharacterController::CharacterController(World& world, const CharacterOptions& options)
    : state_(std::make_unique<State>(world, options)) {}
CharacterController::CharacterController(CharacterController&& other) noexcept = default;
CharacterController& CharacterController::operator=(CharacterController&& other) noexcept = default;
CharacterController::~CharacterController() = default;

void CharacterController::update(const glm::dvec3& walk_velocity, double seconds) {
  State& state = *state_;
  validate_components("walk_velocity", walk_velocity, speed_range, "m/s");
  validate_range("seconds", seconds, Interval::non_negative());

  seconds = std::min(seconds, max_frame_duration);

  state.begin_movements();
  state.ride_ground();
  state.update_height();
  if (seconds > 0) {
    const glm::dvec3 start = state.position;
    const glm::dvec3 velocity(walk_velocity.x, 0, walk_velocity.z);
    const double distance = seconds * glm::length(state.ground ? velocity : velocity + state.free_velocity);
    const double count = std::clamp(std::ceil(distance / (max_movement_fraction * state.options.radius)), 1.0,
                                    max_movement_count);
    for (int movement = 0; movement < count; ++movement) state.move(velocity, seconds / count);
    state.mean_velocity = (state.position - start) / seconds;
  }
  state.load_ground(seconds);
  state.world.steer(state.body, {state.position}, seconds);
}

bool CharacterController::jump(double speed) {
  validate_range("speed", speed, Interval::left_open(0, speed_range.max), "m/s");
  if (!is_grounded()) return false;
  // The ground may have moved since the last update.
  state_->begin_movements();
  state_->ride_ground();
  state_->free_velocity.y += speed;
  state_->ground.reset();
  return true;
}

void CharacterController::set_crouching(bool should_crouch) { state_->should_crouch = should_crouch; }

void CharacterController::teleport(const glm::dvec3& position) {
  validate_position("position", position);
  state_->world.set_pose(state_->body, {position});
  state_->world.set_velocity(state_->body, glm::dvec3(0));
  state_->position = position;
  state_->free_velocity = state_->mean_velocity = glm::dvec3(0);
  state_->ground.reset();
}

glm::dvec3 CharacterController::smooth_position() const {
  const State& state = *state_;
  if (!is_grounded() || state.is_on(BodyType::fixed)) return state.position;
  return state.world.smooth_pose(ground())(glm::conjugate(state.ground_pose.rotation) *
                                           (state.position - state.ground_pose.position));
}

glm::dvec3 CharacterController::position() const { return state_->position; }
glm::dvec3 CharacterController::velocity() const { return state_->mean_velocity; }
double CharacterController::ground_rotation() const { return state_->ground_rotation; }
bool CharacterController::is_grounded() const { return ground() != Body(); }
bool CharacterController::is_crouching() const { return state_->is_crouching; }
Body CharacterController::ground() const {
  const std::optional<Ground>& ground = state_->ground;
  return ground && state_->world.contains(ground->body) ? ground->body : Body();
}
Body CharacterController::body() const { return state_->body; }

}  // namespace orrery
