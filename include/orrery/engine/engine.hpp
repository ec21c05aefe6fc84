// The high-level API, which synchronises a scene with a physics world and runs the frame loop.
#pragma once

#include <orrery/audio/audio.hpp>
#include <orrery/engine/prop.hpp>
#include <orrery/physics/world.hpp>
#include <orrery/window/window.hpp>

#include <functional>

namespace orrery {

/// A scene object, and the rigid body that drives its pose.
struct Entity {
  /// The object in `Engine::scene`.
  Object object;
  /// The body in `Engine::world`, or a default handle for an entity without physics.
  Body body;
};

/// A Scene and a World, in which each entity's object follows its body. Both are public and may be modified
/// directly. An object whose body is removed keeps its last pose.
class Engine {
 public:
  /// Creates an empty scene, and an empty world with `settings`. Throws Error if `settings` is invalid.
  explicit Engine(const WorldSettings& settings = {}) : world(settings) {}

  /// Adds `prop` to the scene, and to the world as a body with `options`.
  /// Throws Error, and adds nothing, if `Scene::add`, `Prop::collider` or `World::add` fails.
  Entity add(const Prop& prop, const BodyOptions& options = {});
  /// Adds `prop` to the scene at `pose`, without a body. Throws Error if `Scene::add` fails.
  Entity place(const Prop& prop, const Pose& pose = {});
  /// Removes whichever of `entity.object` and `entity.body` still exist. Throws Error if neither does.
  void remove(const Entity& entity);
  /// Returns the entity that `add` created with `body`, or a default entity if there is none.
  [[nodiscard]] Entity entity_of(Body body) const;

  /// Plays `sound` with `options` from `object`, and returns its voice. `options.position` is in the object's
  /// space, and defaults to its origin. Once the object is removed, a looping voice stops, and any other
  /// plays to its end where it is. Throws Error if `object` is stale, or if `Audio::play` fails.
  Voice play(const Sound& sound, Object object, PlayOptions options = {});

  /// Sets whether the game is `paused`. While it is, `advance` passes no time and reports no events, and the
  /// voices that were playing are paused. `run` still calls `each_frame`, and draws.
  void set_paused(bool paused);
  /// Returns whether the game is paused.
  [[nodiscard]] bool is_paused() const { return is_paused_; }

  /// Advances the world, the animations and the sprites by one frame of `seconds`, and moves the objects to
  /// their bodies' interpolated poses. It then moves the listener to `camera`, and the voices from `play` to
  /// their objects. Like `World::advance`, it clamps a long frame, and throws Error if `seconds` is negative
  /// or not finite.
  void advance(double seconds);
  /// Advances the world by `seconds`, rounded to the nearest number of steps, and the animations and sprites
  /// by `seconds`. Objects end at their bodies' exact poses, and `World::events` reports only the last step.
  /// It skips the remaining steps once every body sleeps, unless the world has a step callback. Throws Error
  /// unless `seconds` is in [0, 1e9].
  void simulate(double seconds);
  /// Removes the sphere overlay and, if `shown` is set, creates it for the dynamic entities that exist now.
  /// It shows a body's sphere cover, or its bounding sphere if its collider is not a cover.
  void show_spheres(bool shown);
  /// Removes the hull overlay and, if `shown` is set, creates it for the dynamic entities that exist now. It
  /// shows each convex hull of a body's collider in its own colour.
  void show_hulls(bool shown);
  /// Removes the collider overlay and, if `shown` is set, creates it for the entities with a body that exist
  /// now. It shows each collider as lines: green for a dynamic body, and otherwise orange.
  void show_colliders(bool shown);

  /// Opens a window with `options`, and runs the frame loop until it is closed, as by `quit_on_escape`.
  /// Each frame calls `advance` and then `each_frame`, and draws the scene. If `each_frame` is empty,
  /// CameraControls moves the camera. Throws Error if the window cannot be opened or drawing fails.
  void run(const WindowOptions& options = {}, const std::function<void(Window&)>& each_frame = {});
  /// Runs the frame loop in the caller's `window` until it is closed, as by `quit_on_escape`. Each frame
  /// calls `advance` and then `each_frame`, and draws the scene. If `each_frame` is empty, CameraControls
  /// moves the camera. Throws Error if drawing fails.
  void run(Window& window, const std::function<void(Window&)>& each_frame = {});

  /// The objects, lights and sprites.
  Scene scene;
  /// The rigid bodies and joints.
  World world;
  /// The camera that `run` draws from. If it is empty, `run` sets it to frame the whole scene.
  std::optional<Camera> camera;
  /// The sounds. Its listener follows `camera`. No device is opened until a sound is played.
  Audio audio;
  /// Whether `run` closes the window when Escape is pressed. Clear it to use that key in the game.
  bool quit_on_escape = true;

 private:
  struct EntityRecord {
    Entity entity;
    Object sphere_overlay{};
    Object hull_overlay{};
    Object collider_overlay{};
  };

  struct AttachedVoice {
    Voice voice;
    Object object;
    glm::dvec3 local_position;
    bool is_looping;
  };

  /// Moves the listener to `camera`, and each attached voice to its object.
  void sync_audio();
  /// Copies the pose of each moved body to its object. `interpolate` selects `World::smooth_pose`.
  void sync_object_poses(bool interpolate);
  /// Whether the object and the body of `entity` exist, and the body is dynamic.
  [[nodiscard]] bool is_dynamic_entity(const Entity& entity) const;
  /// Removes `overlay` from the scene, if it still exists.
  void remove_overlay(Object overlay);

  /// Indexed by `Body::index`.
  std::vector<EntityRecord> records_;
  std::vector<AttachedVoice> attached_voices_;
  bool is_paused_ = false;
};

}  // namespace orrery
