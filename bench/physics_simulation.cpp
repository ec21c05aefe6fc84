#include "physics_simulation.hpp"

#include "timing.hpp"

#include <algorithm>

namespace orrery::bench {

PhysicsBackend OrreryWorld::make_backend() {
  return {.step = [this] { world.step(); },
          .get_body_state =
              [this](std::size_t body_index) {
                const Body body = bodies[body_index];
                return BodyState{world.pose(body), glm::length(world.velocity(body))};
              },
          .set_velocity =
              [this](std::size_t body_index, const glm::dvec3& velocity) {
                world.set_velocity(bodies[body_index], velocity);
              }};
}

std::vector<double> time_steps(const std::vector<PhysicsBackend>& backends, int step_count,
                               const StepCallback& after_step) {
  constexpr int steps_per_batch = 20;
  std::vector<double> mean_ns(backends.size());
  for (int first_step = 0; first_step < step_count; first_step += steps_per_batch) {
    for (std::size_t i = 0; i < backends.size(); ++i) {
      if (!backends[i].step) continue;
      for (int step = first_step; step < std::min(first_step + steps_per_batch, step_count); ++step) {
        mean_ns[i] += time_once(backends[i].step) / step_count;
        if (after_step) after_step(i, step + 1);
      }
    }
  }
  return mean_ns;
}

}  // namespace orrery::bench
