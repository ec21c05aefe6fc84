#include "physics/solver/tier.hpp"

#include <ranges>

namespace orrery::detail::physics {
namespace {

constexpr std::size_t constraints_per_task = 1024;

/// Returns the acceptable error in radians of an axis of `joint`, in an island with `joint_count` joints. The
/// errors add up along a welded cantilever.
float get_angular_tolerance(const ActiveJoint& joint, std::uint32_t joint_count) {
  constexpr float tolerance = 4e-3F;
  return joint.kind == JointKind::hinge ? tolerance
                                        : tolerance / static_cast<float>(std::min(joint_count, 32U));
}

}  // namespace

std::size_t Tier::get_chunk_size() const {
  // A batch with one leaf is itself a task, whose thread must not start another batch while it waits.
  return partition_.leaf_count == 1 ? no_index : constraints_per_task;
}

std::uint32_t Tier::get_dummy_slot(std::size_t index) const {
  // The regions' slots are four apart, to avoid false sharing.
  return static_cast<std::uint32_t>(batch.bodies.size() + 1 + 4 * index);
}

std::uint32_t Tier::assign_kinematic_slot(std::uint32_t body) {
  if (!context_.bodies.states[body].is_awake()) return no_index;
  grow_to_size(kinematic_slots_, body + 1);
  std::uint32_t& slot = kinematic_slots_[body];
  if (slot >= batch.bodies.size() || batch.bodies[slot] != body) {
    slot = static_cast<std::uint32_t>(batch.bodies.size());
    batch.bodies.push_back(body);
    batch.kinematic_states.push_back(context_.bodies.predict_state(body, batch.start_time));
  }
  return slot;
}

void Tier::assign_kinematic_slots() {
  const auto assign = [&](Constraint& constraint, const std::array<std::uint32_t, 2>& bodies) {
    const int side = constraint.is_dynamic[0] ? 1 : 0;
    if (context_.bodies.states[bodies[side]].type == BodyType::kinematic)
      constraint.slots[side] = assign_kinematic_slot(bodies[side]);
  };
  const auto has_other_body = [](const Constraint& constraint) {
    return constraint.is_dynamic[0] != constraint.is_dynamic[1] && constraint.is_solved();
  };
  for (Constraint& constraint : contacts_.get_constraints() | std::views::filter(has_other_body))
    assign(constraint, batch.manifolds[constraint.index].bodies);
  for (Constraint& constraint : joints_.get_constraints() | std::views::filter(has_other_body))
    assign(constraint, context_.joints.summaries[constraint.index].bodies);
}

std::uint16_t Tier::find_bucket(const Constraint& constraint, std::size_t key) const {
  const std::size_t region = partition_.find_region(constraint.slots[constraint.is_dynamic[0] ? 0 : 1],
                                                    constraint.slots[constraint.is_dynamic[1] ? 1 : 0]);
  return static_cast<std::uint16_t>(region * Constraint::key_count + key);
}

template <class Active>
Constraint Tier::make_constraint(const Active& active, std::size_t first_slot, std::size_t key) const {
  const std::array is_dynamic{active.types[0] == BodyType::dynamic, active.types[1] == BodyType::dynamic};
  const auto get_slot = [&](int side) {
    return is_dynamic[side]
               ? static_cast<std::uint32_t>(first_slot +
                                            context_.scheduler.locations[active.bodies[side]].index_in_island)
               : no_index;
  };
  Constraint constraint{0, {get_slot(0), get_slot(1)}, 0, is_dynamic, 0};
  constraint.bucket = find_bucket(constraint, key);
  return constraint;
}

void Tier::partition_bodies() {
  batch.dynamic_count = batch.bodies.size();
  batch.kinematic_states.clear();
  batch.inner_slots.clear();
  batch.manifolds = context_.scheduler.get_manifolds();
  partition_ = BodyPartition(batch.dynamic_count);
  // A finer partition turns the leaves into separators, which would keep their large buffers.
  if (regions_.size() < 2 * partition_.leaf_count) regions_ = std::vector<Region>(2 * partition_.leaf_count);
  contacts_.clear();
  joints_.clear();
}

void Tier::assign_islands(std::span<const std::uint32_t> islands) {
  const Scheduler& scheduler = context_.scheduler;
  batch.bodies.clear();
  for (const std::uint32_t island : islands)
    batch.bodies.append_range(scheduler.get_bodies(scheduler.get_island(island)));
  partition_bodies();

  const std::size_t chunk_size = get_chunk_size();
  std::atomic has_kinematic_body = false;
  std::atomic has_speculative_impact = false;
  // Appends a constraint to `table` for each of `actives`, and calls `fill(active, constraint)` on it.
  const auto append = [&](ConstraintTable& table, auto actives, const auto& fill) {
    const std::span<Constraint> constraints = table.append(actives.size());
    tasks_.for_each_chunk(actives, chunk_size, [&](auto chunk, std::size_t index) {
      for (std::size_t next = index * chunk_size; const auto& active : chunk) {
        fill(active, constraints[next++]);
        if (std::ranges::contains(active.types, BodyType::kinematic))
          has_kinematic_body.store(true, std::memory_order_relaxed);
      }
    });
  };
  for (std::size_t first_slot = 0; const std::uint32_t island_index : islands) {
    const Island& island = scheduler.get_island(island_index);
    append(contacts_, scheduler.get_manifolds(island),
           [&](const ActiveManifold& manifold, Constraint& constraint) {
             constraint = make_constraint(manifold, first_slot, ContactSet::get_key(manifold));
             constraint.index = static_cast<std::uint32_t>(&manifold - batch.manifolds.data());
             constraint.tolerance = scheduler.get_buckling_tolerance(island, manifold);
             if (manifold.point_count == 0) constraint.bucket = Constraint::unsolved_bucket;
             if (batch.contains_impact(manifold) && !island.absorbs(manifold.impact_kind))
               has_speculative_impact.store(true, std::memory_order_relaxed);
           });
    append(joints_, scheduler.get_joints(island), [&](const ActiveJoint& joint, Constraint& constraint) {
      constraint = make_constraint(joint, first_slot, std::to_underlying(joint.kind));
      constraint.index = joint.joint;
      constraint.tolerance = get_angular_tolerance(joint, island.joints.count);
    });
    first_slot += island.bodies.count;
  }
  batch.has_speculative_impact = has_speculative_impact;
  may_have_kinematic_body_ = has_kinematic_body;
}

void Tier::take_constraints(const Batch& outer, ConstraintTable& source, ConstraintTable& destination) const {
  for (Constraint& constraint : source.get_constraints()) {
    const auto is_slow = [&](int side) {
      return constraint.is_dynamic[side] && !outer.is_delegated(constraint.slots[side]);
    };
    if (is_slow(0) || is_slow(1) || !constraint.is_solved()) continue;
    Constraint& copy = destination.append(1)[0] = constraint;
    for (const int side : {0, 1}) {
      if (copy.is_dynamic[side]) copy.slots[side] = outer.inner_slots[copy.slots[side]];
    }
    copy.bucket = find_bucket(copy, copy.get_key());
    constraint.bucket = Constraint::unsolved_bucket;
  }
}

bool Tier::assign_fast_bodies(Tier& outer) {
  batch.bodies.clear();
  batch.outer_slots.clear();
  batch.doubling_count = std::numeric_limits<int>::max();
  for (std::uint32_t slot = 0; slot < outer.batch.dynamic_count; ++slot) {
    const int doubling_count = context_.scheduler.schedules[outer.batch.bodies[slot]].doubling_count;
    if (doubling_count <= outer.batch.doubling_count) continue;
    batch.doubling_count = std::min(batch.doubling_count, doubling_count);
    batch.bodies.push_back(outer.batch.bodies[slot]);
    batch.outer_slots.push_back(slot);
  }
  if (batch.bodies.empty()) return false;
  outer.batch.inner_slots.assign(outer.batch.dynamic_count, no_index);
  for (const auto [slot, outer_slot] : std::views::enumerate(batch.outer_slots))
    outer.batch.inner_slots[outer_slot] = static_cast<std::uint32_t>(slot);

  batch.start_time = outer.batch.start_time;
  batch.end_time = outer.batch.end_time;
  batch.has_speculative_impact = outer.batch.has_speculative_impact;
  const auto ratio = static_cast<float>(get_substep_ratio(outer.batch, batch));
  batch.substep = outer.batch.substep;
  batch.substep.h /= ratio;
  batch.substep.rate *= ratio;
  batch.inverse_h = outer.batch.inverse_h * ratio;
  may_have_kinematic_body_ = outer.may_have_kinematic_body_;
  partition_bodies();
  take_constraints(outer.batch, outer.contacts_, contacts_);
  take_constraints(outer.batch, outer.joints_, joints_);
  return true;
}

void Tier::prepare() {
  if (may_have_kinematic_body_) assign_kinematic_slots();
  contacts_.sort(2 * partition_.leaf_count, get_chunk_size(), tasks_);
  joints_.sort(2 * partition_.leaf_count, get_chunk_size(), tasks_);
  substep_count_ = 0;

  SolverBodies& bodies = batch.solver_bodies;
  const std::size_t slot_count = get_dummy_slot(2 * partition_.leaf_count);
  const auto resize_with_dummies = [&](auto& items) {
    grow_with_slack(items, slot_count);
    std::ranges::fill(std::span(items).first(slot_count).subspan(batch.bodies.size()),
                      std::ranges::range_value_t<decltype(items)>());
  };
  resize_with_dummies(bodies.motions);
  resize_with_dummies(bodies.warm_starts);
  resize_with_dummies(bodies.frames);
  grow_with_slack(batch.loads, batch.dynamic_count);
  grow_with_slack(group_masks_, batch.dynamic_count);
  load_bodies(context_, batch, batch.dynamic_count, batch.bodies.size(), get_dummy_slot(0) + 1,
              regions_[0].rotations);

  for_each_region([&](std::size_t index) {
    Region& region = regions_[index];
    const auto [first, last] = partition_.get_slots(index);
    if (is_leaf(index))
      load_bodies(context_, batch, first, last, get_dummy_slot(index) + 1, region.rotations);
    pack_lanes(contacts_.get_region(index), /*can_mix_keys=*/true, group_masks_, region.contacts.groups);
    pack_lanes(joints_.get_region(index), /*can_mix_keys=*/false, group_masks_, region.joints.groups);
    region.contacts.prepare(context_, batch, get_dummy_slot(index));
    region.joints.prepare(context_, batch, get_dummy_slot(index));
    if (!batch.is_instantaneous()) run_region_pass(Pass::warm_start, index);
  });
}

void Tier::run_region_pass(Pass pass, std::size_t index) {
  Region& region = regions_[index];
  region.pass_result = region.joints.run_pass(pass, batch);
  region.pass_result.merge(region.contacts.run_pass(pass, batch));
  if (pass != Pass::relax) return;
  region.contacts.measure_errors(batch);
  region.joints.measure_errors(batch);
}

PassResult Tier::run_pass(Pass pass) {
  for_each_region([&](std::size_t index) { run_region_pass(pass, index); });
  PassResult result;
  for (const Region& region : get_regions()) result.merge(region.pass_result);
  return result;
}

void Tier::cross_boundary(bool ends_substep, bool starts_substep, bool relaxes) {
  const SubstepBoundary boundary{batch.substep.h, ends_substep, starts_substep};
  if (starts_substep) batch.substep.time = (static_cast<float>(substep_count_++) + 0.5F) * boundary.h;
  if (batch.bodies.size() > batch.dynamic_count)
    advance_bodies(batch.solver_bodies, batch.dynamic_count, batch.bodies.size(), regions_[0].rotations,
                   boundary);
  for_each_region([&](std::size_t index) {
    if (is_leaf(index)) {
      const auto [first, last] = partition_.get_slots(index);
      advance_bodies(batch.solver_bodies, first, last, regions_[index].rotations, boundary);
    }
    if (starts_substep || relaxes) run_region_pass(starts_substep ? Pass::solve : Pass::relax, index);
  });
}

bool Tier::record_errors() {
  std::atomic has_large_error = false;
  for_each_leaf([&](std::size_t index) {
    float max_ratio = 0;
    for (auto [slot, last] = partition_.get_slots(index); slot < last; ++slot) {
      context_.scheduler.record_error(batch.bodies[slot], batch.substep.rate, batch.loads[slot].error_ratio);
      max_ratio = std::max(max_ratio, batch.loads[slot].error_ratio);
    }
    if (max_ratio > 1) has_large_error.store(true, std::memory_order_relaxed);
  });
  return has_large_error;
}

void Tier::begin_impact() {
  for (Region& region : get_regions().subspan(1)) {
    region.contacts.begin_impact();
    region.joints.begin_impact();
  }
}

void Tier::add_constraints(ImpactProblem& problem) {
  problem.constraint_count += contacts_.get_constraints().size() + joints_.get_constraints().size();
  for (Region& region : get_regions().subspan(1)) {
    problem.variables.push_back(region.contacts.get_impulses());
    problem.variables.push_back(region.joints.get_impulses());
  }
}

void Tier::store_constraints(std::vector<Event>& events) {
  for_each_region([&](std::size_t index) {
    Region& region = regions_[index];
    const auto [first, last] = partition_.get_slots(index);
    if (is_leaf(index)) stop_diverged_bodies(batch, first, last);
    region.events.clear();
    region.contacts.store_results(context_, batch, region.events);
    region.joints.store_results(context_, batch);
  });
  for (const Region& region : get_regions()) events.append_range(region.events);
}

void Tier::store_bodies(std::vector<FastMotion>& fast_motions) {
  for_each_leaf([&](std::size_t index) {
    const auto [first, last] = partition_.get_slots(index);
    regions_[index].fast_motions.clear();
    physics::store_bodies(context_, batch, first, last, regions_[index].fast_motions);
  });
  for (const Region& region : get_regions().subspan(partition_.leaf_count))
    fast_motions.append_range(region.fast_motions);
}

}  // namespace orrery::detail::physics
