// The engine interface of the physics suite, and its adapters. Each adapter is defined only if its engine is
// installed.
#pragma once

#include "support/physics_scene.hpp"

#include <functional>

namespace orrery::bench {

struct BodyState {
  Transform pose;
  double speed;  ///< Linear speed in m/s.
};

/// A physics engine that simulates one PhysicsScene. The functions are empty if the engine is unavailable.
struct PhysicsBackend {
  /// Advances the simulation by 1/60 s.
  std::function<void()> step;
  /// Returns the current state of `PhysicsScene::bodies[body_index]`.
  std::function<BodyState(std::size_t body_index)> get_body_state;
  /// Sets the linear velocity of `PhysicsScene::bodies[body_index]`, and wakes it. Empty for Jolt.
  std::function<void(std::size_t body_index, const glm::dvec3& velocity)> set_velocity{};
};

/// Returns a Box3D simulation of `scene` on `thread_count` threads, with Box3D's default solver settings.
PhysicsBackend make_box3d_backend(const test::PhysicsScene& scene, bool allow_sleep, int thread_count);

/// Returns a single-threaded Jolt simulation of `scene`, with Jolt's default solver settings and no sleeping.
/// `scene` must have only static and dynamic bodies that start at rest, and no joints or filters.
PhysicsBackend make_jolt_backend(const test::PhysicsScene& scene);

/// Characters with the default CharacterOptions in a static mesh. The functions are empty if the engine is
/// unavailable.
struct CharacterBackend {
  /// Moves each character for 1/60 s with its element of `walk_velocities`, and steps the world.
  std::function<void(std::span<const glm::vec3> walk_velocities)> update;
  /// Returns the lowest point of a character's capsule.
  std::function<glm::dvec3(std::size_t character_index)> get_position;
};

/// Returns Jolt's `CharacterVirtual` at each of `positions` in `level`. They do not collide with each other.
CharacterBackend make_jolt_characters(const test::MeshGeometry& level, std::span<const glm::dvec3> positions);

}  // namespace orrery::bench
