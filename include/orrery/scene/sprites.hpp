// Billboards, particle emitters and scrolling backgrounds.
#pragma once

#include <orrery/assets/flipbook.hpp>
#include <orrery/assets/material.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/geometry/sphere.hpp>

#include <glm/vec2.hpp>

#include <limits>
#include <numbers>
#include <optional>

namespace orrery {

/// The frames, playback and blending of a sprite or particle. Sprites and particles are unlit.
struct Animation {
  /// The frames.
  Flipbook flipbook;
  /// The playback rate, in [0, 1e9]. At 0, a sprite shows its first frame, and a particle plays every frame
  /// once over its lifetime.
  float frames_per_second = 0;
  /// Whether playback repeats. Otherwise it stops on the last frame.
  bool loop = true;
  /// Interpolates between alpha blending (0) and additive blending (1, or `true`).
  float additive = 0;
  /// The nonzero world-space axis about which the billboard rotates to face the camera, as for a tree.
  /// Without one, the billboard is parallel to the screen.
  std::optional<glm::vec3> axis{};
  /// The soft-particle distance, as a fraction of the billboard's height: it fades out over this distance in
  /// front of a surface.
  float softness = 0.25F;
};

/// An animated billboard.
struct Sprite {
  /// The frames and blending. Playback starts when the sprite is added.
  Animation animation;
  /// The centre, in world space.
  glm::dvec3 position{0};
  /// The width and height in world units, each in [0, 1e9].
  glm::vec2 size{1};
  /// The linear RGBA tint that multiplies the frames. Red, green and blue may exceed 1.
  glm::vec4 color{1};
  /// The counter-clockwise rotation, in radians.
  float rotation = 0;
};

/// A source of particles, which are square billboards that move under constant acceleration and linear drag.
/// Unless a field states otherwise, its rates, sizes, speeds, angles and colours must be in [0, 1e9].
struct Emitter {
  /// The frames and blending of every particle.
  Animation animation;
  /// The centre of the spawn volume, in world space.
  glm::dvec3 position{0};
  /// The number of particles spawned when the emitter is added.
  std::uint32_t burst = 0;
  /// The number of particles spawned per second, until `duration` has elapsed.
  float rate = 0;
  /// The time for which `rate` applies, in seconds. It may be infinite.
  double duration = std::numeric_limits<double>::infinity();
  /// The minimum and maximum of a particle's uniformly random lifetime, in [1e-6, 1e6] seconds.
  glm::vec2 lifetime{1};
  /// The radius of the spherical spawn volume, in world units.
  float radius = 0;
  /// The world-space axis of the cone of initial velocities. It may have any nonzero length.
  glm::vec3 direction{0, 1, 0};
  /// The half-angle of the cone of initial velocities, in radians. Pi covers all directions.
  float spread = std::numbers::pi_v<float>;
  /// The minimum and maximum of a particle's uniformly random initial speed, in world units per second.
  glm::vec2 speed{1};
  /// The constant world-space acceleration, in world units per second squared.
  glm::vec3 acceleration{0};
  /// The linear drag rate in 1/s: without acceleration, `velocity *= exp(-drag * time_step)`.
  float drag = 0;
  /// The maximum angular speed, in radians per second. If it is positive, the initial angle and the angular
  /// velocity are random; at 0, particles stay upright.
  float spin = 0;
  /// A particle's side length in world units at the start (x) and at the end (y) of its lifetime.
  glm::vec2 size{1};
  /// The linear RGBA tint at the start of a particle's lifetime.
  glm::vec4 color{1};
  /// The linear RGBA tint at the end of a particle's lifetime.
  glm::vec4 end_color{1, 1, 1, 0};

  /// Returns a preset for one burst of fireballs at `position`, about `scale` world units across.
  [[nodiscard]] static Emitter explosion(const glm::dvec3& position, float scale = 1);
  /// Returns a preset for continuous flames at `position`, about `scale` world units across.
  [[nodiscard]] static Emitter fire(const glm::dvec3& position, float scale = 1);
  /// Returns a preset for continuous rising smoke at `position`, about `scale` world units across.
  [[nodiscard]] static Emitter smoke(const glm::dvec3& position, float scale = 1);
  /// Returns a preset for one burst of glowing shards at `position`, sized to match an explosion of the same
  /// `scale`. They fall under Earth's gravity.
  [[nodiscard]] static Emitter debris(const glm::dvec3& position, float scale = 1);
};

/// A parallax-scrolling background layer that tiles horizontally. Lengths are in viewport heights.
struct Backdrop {
  /// The layer's image.
  Texture texture;
  /// The distance that the layer scrolls per world unit of camera translation along x and y. It also scrolls
  /// as the camera rotates.
  glm::vec2 rate{0};
  /// The image's displayed height.
  float height = 1;
  /// The offset of the image's centre from the viewport's, rightward and upward, for a camera at the origin
  /// that faces -Z.
  glm::vec2 offset{0};
  /// The linear RGBA tint that multiplies the image.
  glm::vec4 color{1};
};

/// A scene's sprites and emitters. A stale handle or an invalid value throws Error, and changes nothing.
class Sprites {
 public:
  /// Identifies a sprite or an emitter.
  using Handle = BasicHandle<Sprites>;

  /// The maximum number of live particles per emitter: `burst + rate * min(lifetime.y, duration)`.
  static constexpr std::size_t max_particles = 10'000'000;

  /// Creates an empty collection.
  Sprites();
  /// Takes over the elements and handles of `other`, which may then only be assigned to or destroyed.
  Sprites(Sprites&& other) noexcept;
  /// Replaces the contents with those of `other`, which may then only be assigned to or destroyed.
  Sprites& operator=(Sprites&& other) noexcept;
  /// Releases the particles and flipbooks.
  ~Sprites();

  /// Adds `sprite`, which remains until it is removed.
  Handle add(const Sprite& sprite);
  /// Adds `emitter` and spawns its burst. `advance` removes it once it has stopped spawning and its last
  /// particle has expired.
  Handle add(const Emitter& emitter);
  /// Moves the sprite or emitter `handle` to the world-space `position`. Existing particles are unaffected.
  void move(Handle handle, const glm::dvec3& position);
  /// Removes the sprite or emitter `handle`, together with its particles.
  void remove(Handle handle);
  /// Returns whether `handle` identifies a sprite or an emitter that has not been removed.
  [[nodiscard]] bool contains(Handle handle) const;
  /// Returns the number of sprites plus the number of live particles.
  [[nodiscard]] std::size_t size() const;
  /// Returns a world-space sphere for framing a camera. It encloses the sprites and an estimate of each
  /// emitter's range, which ignores acceleration and so is not conservative.
  [[nodiscard]] DSphere bounds() const;

  /// Advances the animations and particles by `seconds`, which must be in [0, 1e9]. The same sequence of
  /// calls always produces the same particles.
  void advance(double seconds);

 private:
  friend class SpriteList;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
