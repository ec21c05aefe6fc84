#include "physics/solver/contact_set.hpp"

#include "core/prefetch.hpp"

namespace orrery::detail::physics {
namespace {

/// A point whose impact comes after the interval may penetrate by this many tolerances, so that an error in
/// its prediction does not absorb the impact.
constexpr float pending_impact_allowance = 4;
/// See `WideContact::is_redundant`.
constexpr std::size_t max_independent_manifolds = 4;

int count_angular_rows(const ActiveManifold& manifold) {
  return manifold.has_rolling_resistance ? 3 : std::min(manifold.point_count - 1, 1);
}

/// Returns the initial force at each penetrating point of a contact that is about to begin: a fraction of the
/// weight on it. A body that crosses from one tile to the next then does not dip.
float estimate_initial_force(const Manifold& manifold, const BodyState& a, const BodyState& b,
                             const glm::dvec3& gravity) {
  const auto count = std::ranges::count_if(manifold.get_points(),
                                           [](const Manifold::Point& point) { return point.separation < 0; });
  if (count == 0) return 0;
  const auto gravity_along_normal =
      static_cast<float>(glm::dot(gravity, a.contact_frame * glm::dvec3(manifold.normal)));
  const BodyState& upper = gravity_along_normal < 0 ? b : a;
  if (!upper.is_dynamic() || !upper.is_constrained) return 0;
  return std::abs(gravity_along_normal) / (upper.inverse_mass * static_cast<float>(count));
}

/// Returns the state, at the start of the interval, of the body on `side` of `constraint`.
const BodyState& get_state(const SolverContext& context, const Batch& batch, const Constraint& constraint,
                           int side) {
  if (constraint.is_dynamic[side] || constraint.slots[side] == no_index)
    return context.bodies.states[batch.manifolds[constraint.index].bodies[side]];
  return batch.kinematic_states[constraint.slots[side] - batch.dynamic_count];
}

}  // namespace

WideContacts ContactSet::get_view() {
  return {std::span(contacts_).first(groups.size()),
          extras_.data(),
          rows_.data(),
          impulses_.data(),
          points_.data(),
          impact_points_.data(),
          couplings_.data(),
          has_redundant_};
}

void ContactSet::prefetch_groups(const SolverContext& context, const Batch& batch, std::size_t index) const {
  const auto for_each_manifold = [&](std::size_t offset, const auto& visit) {
    if (index + offset >= groups.size()) return;
    for (const Constraint* constraint : groups[index + offset].get_lanes())
      visit(batch.manifolds[constraint->index]);
  };
  for_each_manifold(2, [&](const ActiveManifold& active) {
    prefetch(&context.pairs[active.pair]);
    for (const std::uint32_t body : active.bodies)
      prefetch_range(&context.bodies.states[body], sizeof(BodyState) - 63);
  });
  for_each_manifold(1, [&](const ActiveManifold& active) {
    prefetch_range(&context.pairs[active.pair].manifolds[active.manifold],
                   offsetof(Manifold, points) + active.point_count * sizeof(Manifold::Point) - 15);
  });
}

void ContactSet::reset_lanes(std::size_t index, WideContactInput& input) {
  WideContact& contact = contacts_[index];
  WideContactExtras& extras = extras_[index];
  contact.rolling = extras.restitution = extras.impact_threshold = {};
  input.allowance = input.initial_force = input.acceleration = {};
  input.has_shape_axes = false;
  if (contact.lane_count == bvh_width) return;
  // A padding lane has no points, and so never applies an impulse.
  static constexpr BodyState dummy_state;
  input = {};
  for (auto& states : input.states) states.fill(&dummy_state);
  input.friction_range.fill(1);
  contact.friction = extras.force_scale = extras.tolerance = {};
  extras.frame = {};
  extras.manifolds.fill(&dummy_manifold_);
  extras.pairs.fill(&dummy_pair_);
}

void ContactSet::load_lane(const SolverContext& context, const Batch& batch, std::size_t index, unsigned lane,
                           WideContactInput& input) {
  WideContact& contact = contacts_[index];
  WideContactExtras& extras = extras_[index];
  const Constraint& constraint = *groups[index].lanes[lane];
  const ActiveManifold& active = batch.manifolds[constraint.index];
  Pair& pair = context.pairs[active.pair];
  Manifold& manifold = pair.manifolds[active.manifold];
  const BodyState& a = get_state(context, batch, constraint, 0);
  const BodyState& b = get_state(context, batch, constraint, 1);
  const float tolerance = get_penetration_tolerance(a, b);
  const bool contains_impact = batch.contains_impact(active);

  extras.manifolds[lane] = &manifold;
  extras.pairs[lane] = &pair;
  extras.frame.set(lane, a.contact_frame);
  // An impact is instantaneous. As the next warm start, its impulse would launch the body again.
  extras.force_scale[lane] = contains_impact ? 0 : batch.inverse_h;
  extras.tolerance[lane] =
      batch.is_instantaneous() ? tolerance : std::min(tolerance, constraint.tolerance * b.radius * b.radius);
  contact.is_redundant |= active.is_loaded && pair.manifolds.size() > max_independent_manifolds;
  contact.friction[lane] = std::sqrt(a.friction * b.friction);
  input.states[0][lane] = &a;
  input.states[1][lane] = &b;
  input.offset.set(lane, b.position - a.position);
  input.point_count[lane] = active.point_count;
  input.penetration_tolerance[lane] = tolerance;
  input.friction_range[lane] = get_contact_tolerance(b);
  input.drift_scale[lane] = a.is_sphere() ? 0 : 1;

  if (active.has_rolling_resistance)
    contact.rolling[lane] = std::max(a.rolling_resistance, b.rolling_resistance) * b.radius;
  if (a.symmetry == Symmetry::axial || b.symmetry == Symmetry::axial) {
    if (!std::exchange(input.has_shape_axes, true)) input.shape_axes = {};
    input.shape_axes[0].set(lane, a.get_shape_axis());
    input.shape_axes[1].set(lane, b.get_shape_axis());
  }
  if (const float restitution = std::max(a.restitution, b.restitution);
      restitution > 0 && (batch.is_instantaneous() || batch.has_speculative_impact)) {
    const glm::vec3 normal = a.contact_frame * glm::dvec3(manifold.normal);
    extras.restitution[lane] = restitution;
    extras.impact_threshold[lane] = get_impact_threshold(a, b, context.settings, normal, active.is_loaded);
    input.acceleration[lane] = glm::dot(b.acceleration - a.acceleration, normal);
  }
  if (!pair.touching && !active.is_loaded)
    input.initial_force[lane] = estimate_initial_force(manifold, a, b, context.settings.gravity);
  if (active.impact_kind != ImpactKind::none && !batch.is_instantaneous() && !contains_impact)
    input.allowance[lane] = pending_impact_allowance * tolerance;
}

void ContactSet::prepare(const SolverContext& context, const Batch& batch, std::uint32_t dummy_slot) {
  has_impact_ = has_redundant_ = false;
  grow_with_slack(contacts_, groups.size());
  grow_with_slack(extras_, groups.size());
  row_count_ = 0;
  std::uint32_t point_count = 0;
  std::uint32_t coupling_count = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    prefetch_groups(context, batch, index);
    WideContact& contact = contacts_[index];
    assign_slots(groups[index], dummy_slot, contact.slots);
    contact.lane_count = static_cast<std::uint8_t>(groups[index].count);
    contact.point_count = contact.angular_row_count = 0;
    contact.is_redundant = false;
    for (const Constraint* constraint : groups[index].get_lanes()) {
      const ActiveManifold& active = batch.manifolds[constraint->index];
      contact.point_count = std::max(contact.point_count, std::uint8_t{active.point_count});
      contact.angular_row_count =
          std::max<std::uint8_t>(contact.angular_row_count, count_angular_rows(active));
    }
    contact.first_row =
        static_cast<std::uint32_t>(std::exchange(row_count_, row_count_ + contact.row_count()));
    contact.first_point = std::exchange(point_count, point_count + contact.point_count);
    contact.first_coupling =
        std::exchange(coupling_count, coupling_count + count_couplings(contact.point_count));
    grow_with_slack(couplings_, coupling_count);
    grow_with_slack(rows_, row_count_);
    grow_with_slack(impulses_, row_count_);
    grow_with_slack(points_, point_count);
    grow_with_slack(impact_points_, point_count);

    WideContactInput input;
    reset_lanes(index, input);
    for (unsigned lane = 0; lane < contact.lane_count; ++lane) load_lane(context, batch, index, lane, input);
    has_redundant_ |= contact.is_redundant;
    prepare_contact(get_view(), index, input, batch.solver_bodies, batch.substep,
                    static_cast<float>(batch.duration()), batch.has_speculative_impact);
  }
}

PassResult ContactSet::run_pass(Pass pass, Batch& batch) {
  return groups.empty() ? PassResult() : solve_contacts(pass, get_view(), batch.solver_bodies, batch.substep);
}

void ContactSet::measure_errors(Batch& batch) const {
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const WideContactExtras& extras = extras_[index];
    for (unsigned lane = 0; lane < groups[index].count; ++lane)
      add_error(batch, *groups[index].lanes[lane], extras.deflection[lane] / extras.tolerance[lane]);
  }
}

void ContactSet::begin_impact() {
  has_impact_ = true;
  substep_impulses_.assign_range(std::span(impulses_).first(row_count_));
  std::ranges::fill(get_impulses(), 0.0F);
}

void ContactSet::store_lane(Batch& batch, std::size_t index, unsigned lane) {
  const Constraint& constraint = *groups[index].lanes[lane];
  Pair& pair = *extras_[index].pairs[lane];
  Manifold& manifold = *extras_[index].manifolds[lane];
  if (has_diverged(batch, constraint)) {
    manifold.impulse = 0;
    manifold.friction = manifold.torque = glm::vec3(0);
    manifold.forces = glm::vec4(0);
  }
  manifold.is_loaded = glm::dot(manifold.forces, glm::vec4(1)) > 0;
  pair.impulse += manifold.impulse;
  const bool has_pushed = manifold.impulse > 0;
  if (has_pushed && !std::exchange(pair.touching, true)) new_contacts_.push_back(&constraint);
  for (const int side : {0, 1}) {
    if (constraint.is_dynamic[side]) batch.loads[constraint.slots[side]].is_constrained |= has_pushed;
  }
}

void ContactSet::store_results(const SolverContext& context, Batch& batch, std::vector<Event>& events) {
  new_contacts_.clear();
  const WideContacts view = get_view();
  const Float8* substep_impulses = (has_impact_ ? substep_impulses_ : impulses_).data();
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const WideContactExtras& upcoming = extras_[std::min(index + 2, groups.size() - 1)];
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      prefetch(upcoming.pairs[lane]);
      prefetch(upcoming.manifolds[lane]);
      prefetch(&upcoming.manifolds[lane]->forces);
    }
    store_contact(view, index, has_impact_, batch.measures_forces() ? substep_impulses : nullptr);
    for (unsigned lane = 0; lane < groups[index].count; ++lane) store_lane(batch, index, lane);
  }
  for (const Constraint* constraint : new_contacts_) {
    const Pair& pair = context.pairs[batch.manifolds[constraint->index].pair];
    events.push_back({context.pairs.make_touch(pair, get_state(context, batch, *constraint, 0),
                                               get_state(context, batch, *constraint, 1)),
                      Event::Kind::contact_began});
  }
}

}  // namespace orrery::detail::physics
