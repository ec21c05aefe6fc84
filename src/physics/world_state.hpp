#pragma once

#include "physics/teleporter.hpp"
#include "physics/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::physics;

/// The implementation of World: a Simulation, the state between calls, and the validation of the handles that
/// callers pass in.
struct World::State : Simulation {
  using Simulation::Simulation;

  /// A `World::steer` call whose velocities may have to be spread over a longer time.
  struct Steering {
    Body body;
    double duration;
    glm::vec3 velocity;
    glm::vec3 angular_velocity;
  };

  /// Returns the index of `body`. Throws Error, naming the parameter `name`, if the handle is stale.
  [[nodiscard]] std::uint32_t get_index(Body body, const char* name = "body") const {
    return bodies.slots.get_index(name, body);
  }

  /// Returns the index of `joint`. Throws Error if the handle is stale.
  [[nodiscard]] std::uint32_t get_index(Joint joint) const { return joints.slots.get_index("joint", joint); }

  /// Returns the index of `body`. Throws Error if the handle is stale, or if the body is not dynamic.
  [[nodiscard]] std::uint32_t get_dynamic_index(Body body) const {
    if (const BodyState& state = bodies.states[get_index(body)]; !state.is_dynamic()) {
      throw_invalid_argument("body", "dynamic to receive a force, torque or impulse",
                             state.type == BodyType::fixed ? "a static body" : "a kinematic body");
    }
    return body.index;
  }

  /// Returns the index of `body`. Throws Error if the handle is stale, or if the body is static.
  [[nodiscard]] std::uint32_t get_movable_index(Body body) const {
    if (bodies.states[get_index(body)].type == BodyType::fixed)
      throw_invalid_argument("body", "dynamic or kinematic to have a velocity", "a static body");
    return body.index;
  }

  /// Wakes `body` and updates its fat bounds. Call it after changing the body's velocities or force.
  void wake_and_update_bounds(std::uint32_t body) {
    islands.wake_island(body);
    pairs.update_bounds(body);
  }

  void set_velocities(std::uint32_t body, const glm::vec3& velocity, const glm::vec3& angular_velocity) {
    bodies.set_velocities(body, velocity, angular_velocity);
    wake_and_update_bounds(body);
  }

  /// Gives the kinematic `body` `collider`, whose shape has the same kind, and keeps its overlaps.
  void replace_collider(std::uint32_t body, const Collider& collider) {
    const Transform pose = bodies.get_collider_pose(body);
    bodies.set_collider(body, collider.data_);
    teleporter.teleport(body, get_body_pose(*collider.data_, pose));
  }

  /// Runs `step_count` steps of `world`, which must own this state, and publishes their events.
  /// `frame_duration` is the time by which steered bodies should reach their targets.
  void run_steps(World& world, int step_count, double frame_duration);
  /// Throws Error, naming `function`, if the step callback is running.
  void reject_in_callback(const char* function) const;

  Teleporter teleporter{*this};
  /// The last `World::steer` call for each body since the last step.
  std::vector<Steering> steerings;
  /// For each body index, the index of its element of `steerings`. It is arbitrary if there is none.
  std::vector<std::uint32_t> steering_indices;
  std::function<void(World&)> step_callback;
  bool is_in_callback = false;
  /// The time in seconds that `World::advance` has not yet simulated. It is negative after `World::step`.
  double time_accumulator = -1;
};

}  // namespace orrery
