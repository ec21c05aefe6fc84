// The World functions that advance time, and that steer bodies over it.
#include "physics/rotation.hpp"
#include "physics/world_state.hpp"

namespace orrery {

using namespace detail;
using namespace detail::physics;

void World::State::reject_in_callback(const char* function) const {
  if (is_in_callback) throw_error("World::{} must not be called from the step callback", function);
}

void World::State::run_steps(World& world, int step_count, double frame_duration) {
  if (step_count > 0) {
    for (const Steering& steering : steerings) {
      const Body body = steering.body;
      // A later change of the velocities overrides the steering.
      if (steering.duration >= frame_duration || !bodies.slots.contains(body) ||
          bodies.get_velocity(body.index) != steering.velocity ||
          bodies.states[body.index].angular_velocity != steering.angular_velocity)
        continue;
      const auto scale = static_cast<float>(steering.duration / frame_duration);
      set_velocities(body.index, scale * steering.velocity, scale * steering.angular_velocity);
    }
  }
  const auto finish_call = [&] {
    is_in_callback = false;
    if (bodies.awake_list_has_gaps) bodies.compact_awake_list();
    for (const std::uint32_t body : bodies.awake) events.mark_moved(bodies.get_handle(body));
    bodies.undo_forces(0);
    events.publish([&](Body body) { return !bodies.slots.contains(body); });
  };
  try {
    for (int index = 0; index < step_count; ++index) {
      const std::size_t frame_force_count = bodies.force_count();
      is_in_callback = true;
      if (step_callback) step_callback(world);
      is_in_callback = false;
      steerings.clear();
      teleporter.carry_joined_bodies();
      step();
      bodies.undo_forces(frame_force_count);
    }
  } catch (...) {
    finish_call();
    throw;
  }
  finish_call();
}

void World::step() {
  state_->reject_in_callback("step");
  state_->time_accumulator = -1;  // Disables the interpolation in smooth_pose.
  state_->run_steps(*this, 1, state_->settings.step);
}

std::vector<StageProfile> World::profile_step(int core_count) {
  state_->reject_in_callback("profile_step");
  validate_range("core_count", core_count, Interval::positive());
  StepProfiler profiler(core_count);
  const auto detach = [](TaskRunner* tasks) { tasks->profiler = nullptr; };
  const std::unique_ptr<TaskRunner, decltype(detach)> guard(&state_->tasks);
  guard->profiler = &profiler;
  step();
  profiler.add_serial_work();
  return {std::from_range, profiler.stages};
}

int World::advance(double seconds) {
  State& state = *state_;
  state.reject_in_callback("advance");
  validate_range("seconds", seconds, Interval::non_negative());
  const double time_step = state.settings.step;
  const double duration =
      std::max(state.time_accumulator, 0.0) + std::min(seconds, std::max(max_frame_duration, time_step));
  // The tolerance keeps rounding from dropping a step when `seconds` is a multiple of the time step.
  const int step_count = static_cast<int>(duration / time_step + 1e-9);
  state.time_accumulator = std::max(duration - step_count * time_step, 0.0);
  state.run_steps(*this, step_count, duration);
  return step_count;
}

void World::set_step_callback(std::function<void(World&)> callback) {
  state_->reject_in_callback("set_step_callback");
  state_->step_callback = std::move(callback);
}

bool World::has_step_callback() const { return static_cast<bool>(state_->step_callback); }

void World::steer(Body body, const Transform& pose, double seconds) {
  State& state = *state_;
  const std::uint32_t index = state.get_movable_index(body);
  validate_body_pose(pose);
  validate_range("seconds", seconds, Interval::non_negative());
  const double duration = std::max(seconds, state.settings.step);

  // The linear velocity refers to the centre of mass of a dynamic body, and to the origin of a kinematic one.
  const BodyState& body_state = state.bodies.states[index];
  const glm::dvec3 local_point = body_state.is_dynamic() ? body_state.collider->center : glm::dvec3(0);
  const Transform start = state.bodies.get_collider_pose(index);
  const Transform target{pose.position, glm::normalize(pose.rotation)};
  const glm::dvec3 velocity = (target(local_point) - start(local_point)) / duration;
  const glm::dvec3 angular_velocity =
      to_rotation_vector(target.rotation * glm::conjugate(start.rotation)) / duration;
  validate_components("the angular velocity implied by pose and seconds", angular_velocity, velocity_range,
                      "rad/s");
  validate_components("the velocity implied by pose and seconds", velocity, velocity_range, "m/s");
  state.set_velocities(index, velocity, angular_velocity);
  grow_to_size(state.steering_indices, index + 1);
  std::uint32_t& steering = state.steering_indices[index];
  if (steering >= state.steerings.size() || state.steerings[steering].body.index != index) {
    steering = static_cast<std::uint32_t>(state.steerings.size());
    state.steerings.emplace_back();
  }
  state.steerings[steering] = {body, duration, state.bodies.get_velocity(index), body_state.angular_velocity};
}

}  // namespace orrery
