#pragma once

#include <orrery/scene/sprites.hpp>

#include <glm/ext/vector_uint4_sized.hpp>

#include <array>
#include <random>
#include <vector>

namespace orrery::detail::scene {

/// The live particles of one emitter, as a structure of arrays.
struct ParticlePool {
  /// An index into `attributes`.
  enum Attribute : std::uint8_t {
    position_x,  ///< Positions are relative to `origin`.
    position_y,
    position_z,
    velocity_x,
    velocity_y,
    velocity_z,
    age,       ///< The elapsed fraction of the lifetime, in [0, 1).
    age_rate,  ///< The reciprocal of the lifetime, in 1/s.
    initial_angle,
    total_rotation,  ///< The change in angle over the whole lifetime, in radians.
    bounding_radius,
    attribute_count
  };

  /// The last index of `color_ramp`.
  static constexpr int max_ramp_index = 255;

  Emitter emitter;
  /// The emitter's slot in Sprites::State.
  std::uint32_t slot;
  /// The emitter's initial position in world space. Offsets from it are accurate enough in float.
  glm::dvec3 origin;
  std::minstd_rand random_engine;
  /// The tint as a function of `age`, as half-precision floats.
  std::array<glm::u16vec4, max_ramp_index + 1> color_ramp{};
  std::array<std::vector<float>, attribute_count> attributes{};
  /// The time since the emitter was added, in seconds.
  double time = 0;

  [[nodiscard]] std::size_t size() const { return attributes[position_x].size(); }
  /// Whether the pool is empty and will spawn no more particles.
  [[nodiscard]] bool is_finished() const {
    return size() == 0 && (emitter.rate == 0 || time >= emitter.duration);
  }

  /// Adds a random particle that was spawned `elapsed_seconds` ago, unless it would already have expired.
  void spawn_particle(float elapsed_seconds);
  /// Moves the particles by `seconds`, removes the expired ones, and spawns those due in that interval.
  void advance(double seconds);
};

}  // namespace orrery::detail::scene
