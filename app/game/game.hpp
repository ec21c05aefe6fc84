// The demo: roll a marble along a course to the goal. It uses only the public API.
#pragma once

#include <orrery/engine.hpp>

#include "sounds.hpp"

namespace orrery::game {

struct Course {
  Entity marble;
  /// The sensor that finishes the game when the marble enters it.
  Body goal;
  /// Explosives that detonate on contact with the marble.
  std::vector<Entity> charges;
  /// The centre line of the course, from the start to the goal.
  std::vector<glm::dvec3> waypoints;
};

/// Materials, props, textures and sounds. They are kept across restarts, because covers and textures are slow
/// to generate.
struct GameAssets {
  GameAssets();

  Material paving;
  Material bricks;
  Prop marble;
  Prop crate;
  Prop knot;
  Prop charge;
  Prop bowl;
  Geometry tree;
  Geometry rock;
  /// Backdrop layers, from far to near.
  std::array<Texture, 2> mountain_layers;
  std::shared_ptr<const HdrImage> sky;
  GameSounds sounds;
};

/// Adds the landscape, the platforms, the obstacles and the marble to `engine`.
Course build_course(Engine& engine, const GameAssets& assets);

class Game {
 public:
  Game() { restart(); }

  /// Replaces `engine` with a newly built course that sounds on `audio_output`, and resets the counters.
  void restart(AudioOutput audio_output = AudioOutput::none);
  /// Advances the game by `seconds`, unless `engine` is paused. `steering` is (right, forward), each in [-1,
  /// 1].
  void update(const glm::dvec2& steering, double seconds);
  /// Returns the steering that drives the marble toward the next waypoint.
  [[nodiscard]] glm::dvec2 compute_autopilot_steering() const;
  /// Returns the fraction of the course that the marble has covered.
  [[nodiscard]] double get_progress() const;
  [[nodiscard]] glm::dvec3 marble_position() const {
    return engine.world.smooth_pose(course_.marble.body).position;
  }

  Engine engine;
  Camera camera;
  /// The time from the first steering input until the goal is reached.
  double elapsed_seconds = 0;
  bool finished = false;
  int explosion_count = 0;
  int fall_count = 0;

 private:
  /// Removes `charge`, spawns its effects, and applies a radial impulse to nearby dynamic bodies.
  void detonate_charge(const Entity& charge);
  /// Plays the impacts of the last frame, and matches the rolling sound to the marble's speed.
  void update_sounds();

  GameAssets assets_;
  Course course_;
  std::size_t next_waypoint_ = 1;
  /// The point that the camera follows: the marble's position, smoothed.
  glm::dvec3 camera_focus_{0};
  /// The point light of the most recent explosion.
  Object flash_object_;
  Light flash_light_;
  Voice rolling_voice_;
  std::vector<Touch> marble_contacts_;
};

}  // namespace orrery::game
