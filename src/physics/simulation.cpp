#include "physics/simulation.hpp"

namespace orrery::detail::physics {
namespace {

/// The number of steps between spatial sorts of the awake list.
constexpr std::uint64_t sort_interval = 32;
/// The number of steps between searches for islands that can sleep.
constexpr std::uint64_t sleep_interval = 8;

}  // namespace

void Simulation::step() {
  if (bodies.awake_list_has_gaps) bodies.compact_awake_list();
  if (step_count_ % sort_interval == 0) sort_spatially(bodies, pairs, tasks);
  scheduler.begin_step();
  current_bodies_.clear();
  kinematic_bodies_.clear();
  begin_body_steps(0, 0);
  tasks.begin_stage(Stage::broad_phase);
  pairs.find_overlaps(tasks);
  tasks.begin_stage(Stage::narrow_phase);
  narrow_phase_.update_active_overlaps();

  for (double time = 0; time < settings.step;) {
    // Each round can reach further islands, whose contacts are needed in turn.
    for (std::size_t list_count = 0; true;) {
      const std::size_t body_count = current_bodies_.size();
      defer_manifolds(std::exchange(list_count, narrow_phase_.get_manifold_lists().size()), time);
      if (current_bodies_.size() == body_count) break;
      detect_collisions(body_count, time);
    }
    tasks.begin_stage(Stage::islands);
    scheduler.plan(current_bodies_, narrow_phase_.get_manifold_lists(), time);
    narrow_phase_.clear_manifolds();
    time = scheduler.pop_due_islands(due_islands_);
    current_bodies_.clear();
    solve_due_islands();
    if (time < settings.step) detect_collisions(0, time);
  }

  advance_kinematic_bodies();
  tasks.begin_stage(Stage::bodies);
  finish_body_steps();
  break_overloaded_joints();
  if (++step_count_ % sleep_interval != 0) return;
  tasks.begin_stage(Stage::islands);
  islands.put_islands_to_sleep();
  tasks.begin_stage(Stage::bodies);
}

void Simulation::begin_body_steps(std::size_t first, double time) {
  const std::span selected = std::span(bodies.awake).subspan(first);
  const std::size_t chunk_count = count_chunks(selected.size(), bodies_per_task);
  grow_to_size(chunks_, chunk_count);
  tasks.for_each_chunk(selected, bodies_per_task, [&](std::span<std::uint32_t> chunk, std::size_t index) {
    chunks_[index].dynamic_bodies.clear();
    chunks_[index].kinematic_bodies.clear();
    for (const std::uint32_t body : chunk) {
      bodies.records[body].previous_pose = bodies.get_body_pose(body);
      bodies.clocks[body] = time;
      if (bodies.states[body].is_dynamic()) {
        chunks_[index].dynamic_bodies.push_back(body);
      } else {
        chunks_[index].kinematic_bodies.push_back(body);
      }
      for (const std::uint32_t joint : joints.get_joints(body)) {
        // Of a joint's two bodies, only the first dynamic one resets it.
        const auto [a, b] = joints.summaries[joint].bodies;
        if (body == (bodies.states[a].is_dynamic() ? a : b)) joints.mean_loads[joint] = {};
      }
    }
  });
  for (const Chunk& chunk : std::span(chunks_).first(chunk_count)) {
    current_bodies_.append_range(chunk.dynamic_bodies);
    kinematic_bodies_.append_range(chunk.kinematic_bodies);
  }
}

void Simulation::detect_collisions(std::size_t first, double time) {
  const std::span<const std::uint32_t> selected = std::span(current_bodies_).subspan(first);
  tasks.begin_stage(Stage::broad_phase);
  for (const std::uint32_t body : selected) pairs.update_bounds(body);
  pairs.find_overlaps(tasks);
  tasks.begin_stage(Stage::narrow_phase);
  narrow_phase_.update_overlaps_of(selected, time);
}

void Simulation::defer_manifolds(std::size_t first_list, double time) {
  tasks.begin_stage(Stage::islands);
  const auto get_pending_island = [&](std::uint32_t body) { return scheduler.locations[body].island; };
  const auto has_pending_island = [&](const ActiveManifold& manifold) {
    return get_pending_island(manifold.bodies[0]) != no_index ||
           get_pending_island(manifold.bodies[1]) != no_index;
  };
  const auto is_deferred = [&](const ActiveManifold& manifold) {
    return manifold.has_sleeping_body || has_pending_island(manifold);
  };
  const std::span lists = narrow_phase_.get_manifold_lists().subspan(first_list);
  grow_to_size(chunks_, lists.size());
  tasks.for_each_list(lists, [&](std::size_t index) {
    std::vector<ActiveManifold>& deferred = chunks_[index].deferred_manifolds;
    deferred.clear();
    std::ranges::copy_if(lists[index], std::back_inserter(deferred), is_deferred);
    if (!deferred.empty()) std::erase_if(lists[index], is_deferred);
  });
  deferred_manifolds_.clear();
  for (const Chunk& chunk : std::span(chunks_).first(lists.size()))
    deferred_manifolds_.append_range(chunk.deferred_manifolds);
  if (deferred_manifolds_.empty()) return;

  const std::size_t awake_count = bodies.awake.size();
  due_islands_.clear();
  for (const ActiveManifold& manifold : deferred_manifolds_) {
    for (const std::uint32_t body : manifold.bodies) {
      if (bodies.states[body].is_asleep()) islands.wake_island(body);
      const std::uint32_t island = get_pending_island(body);
      if (island != no_index && scheduler.get_island(island).end_time > time &&
          scheduler.try_interrupt(island, time, manifold.impact_kind))
        due_islands_.push_back(island);
    }
  }
  begin_body_steps(awake_count, time);
  solve_due_islands();

  // An island that was too large to interrupt is an obstacle for continuous collision detection instead.
  for (const ActiveManifold& manifold : deferred_manifolds_) {
    if (!has_pending_island(manifold)) continue;
    if (manifold.pair != no_index) pairs[manifold.pair].manifolds.clear();
    for (const std::uint32_t body : manifold.bodies) scheduler.schedules[body].needs_sweep = true;
  }
}

void Simulation::solve_due_islands() {
  tasks.begin_stage(Stage::solver);
  solver_.solve(due_islands_, fast_motions_);
  for (const std::uint32_t island : due_islands_) scheduler.release(island, current_bodies_);
  sweep_fast_bodies();
}

void Simulation::sweep_fast_bodies() {
  tasks.begin_stage(Stage::continuous);
  for (const FastMotion& motion : fast_motions_) {
    if (!motion.is_predicted)
      clamp_to_time_of_impact(bodies, pairs, motion, !joints.get_joints(motion.body).empty());
    if (bodies.sensor_count > 0) detect_sensor_crossings(bodies, pairs, motion, events);
  }
  fast_motions_.clear();
}

void Simulation::advance_kinematic_bodies() {
  for (const std::uint32_t body : kinematic_bodies_) {
    const BodyState& state = bodies.states[body];
    bodies.advance_kinematic(body);
    if (bodies.motion_bounds[body].last_step > state.collider->thickness / 2 || state.collider->has_mesh)
      fast_motions_.push_back({body, true, bodies.records[body].previous_pose, settings.step});
  }
  sweep_fast_bodies();
}

void Simulation::finish_body_steps() {
  const std::size_t chunk_count = count_chunks(bodies.awake.size(), bodies_per_task);
  grow_to_size(chunks_, chunk_count);
  tasks.for_each_chunk(std::span(bodies.awake), bodies_per_task,
                       [&](std::span<std::uint32_t> chunk, std::size_t index) {
                         chunks_[index].bodies_with_new_bounds.clear();
                         for (const std::uint32_t body : chunk) {
                           bodies.clocks[body] = 0;
                           if (pairs.fit_bounds(body)) chunks_[index].bodies_with_new_bounds.push_back(body);
                           islands.track_motion(body);
                         }
                       });
  for (const Chunk& chunk : std::span(chunks_).first(chunk_count)) {
    for (const std::uint32_t body : chunk.bodies_with_new_bounds) pairs.mark_bounds_changed(body);
  }
}

void Simulation::break_overloaded_joints() {
  broken_joints_.clear();
  for (const std::uint32_t body :
       std::span(bodies.awake).first(joints.breakable_count() > 0 ? bodies.awake.size() : 0)) {
    for (const std::uint32_t index : joints.get_joints(body)) {
      const JointRecord& joint = joints.records[index];
      if (glm::length(joints.mean_loads[index].force) > joint.options.break_force ||
          glm::length(joints.mean_loads[index].torque) > joint.options.break_torque)
        broken_joints_.push_back(index);
    }
  }
  std::ranges::sort(broken_joints_);
  for (const std::uint32_t index :
       std::span(broken_joints_.begin(), std::ranges::unique(broken_joints_).begin())) {
    const JointRecord& joint = joints.records[index];
    const auto get_handle = [&](int side) {
      return joint.bodies[side] == world_body ? Body() : bodies.get_handle(joint.bodies[side]);
    };
    const BodyPose pose = bodies.get_body_pose(joint.bodies[1]);
    const double force = glm::length(joints.mean_loads[index].force);
    events.push({{get_handle(0), get_handle(1), pose.position + pose.rotation * joint.anchors[1],
                  force > 0 ? joints.mean_loads[index].force / force : glm::dvec3(0), force * settings.step},
                 Event::Kind::joint_broke,
                 joints.slots.get_handle(index)});
    remove_joint(index);
  }
}

void Simulation::remove_joint(std::uint32_t joint) {
  const auto [a, b] = joints.records[joint].bodies;
  const bool had_disabled_collision = !joints.records[joint].options.collide;
  islands.wake_island(a);
  islands.wake_island(b);
  joints.remove(joint);
  // The broad phase reports only new overlaps, so one that the joint suppressed must be added here.
  if (had_disabled_collision) pairs.restore_overlap(a, b);
}

}  // namespace orrery::detail::physics
