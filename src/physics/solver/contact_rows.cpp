// Builds the rows of a SIMD contact constraint at the start of an interval, and stores its results at the
// end. `i` is the first lane to process.
#include "physics/solver/contact_solver.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/contact_rows.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/manifold_transfer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {
namespace {

/// Builds the Jacobian rows of one constraint.
struct ContactRowBuilder {
  const ContactLanes& lanes;
  std::array<SimdVec3, 3> axes_a;
  std::array<SimdVec3, 3> axes_b;
  SimdVec3 offset;
  SimdVec3 inverse_mass_sum;

  /// Fills `row` from the world-space angular Jacobians `on_a` and `on_b`, and returns its inverse effective
  /// mass.
  HWY_INLINE SimdFloat build_angular_row(int row, const SimdVec3& on_a, const SimdVec3& on_b,
                                         SimdFloat impulse) const {
    const SimdVec3 a = make_zero_vector() - project(on_a, axes_a);
    const SimdVec3 b = project(on_b, axes_b);
    store(a, lanes.rows[row].angular_a, lanes.i);
    store(b, lanes.rows[row].angular_b, lanes.i);
    store(impulse, lanes.impulses[row], lanes.i);
    return dot(a, a) + dot(b, b);
  }
  /// Fills the row of the point `k` for an impulse along `normal`, and returns its inverse effective mass.
  /// The normal of a surface of revolution meets its axis, so any torque about that is an error of the point,
  /// which a fast spin would turn into an approach speed.
  [[nodiscard]] HWY_INLINE SimdFloat build_normal_row(int k, const SimdManifold& manifold,
                                                      const WideContactInput& input) const {
    const SimdVec3& normal = manifold.normal;
    const SimdVec3& position = manifold.positions[k];
    std::array torques{cross(position + offset, normal), cross(position, normal)};
    for (int side = 0; side < 2 && input.has_shape_axes; ++side) {
      const SimdVec3 axis = load(input.shape_axes[side], lanes.i);
      torques[side] = torques[side] - axis * dot(axis, torques[side]);
    }
    return dot(normal * normal, inverse_mass_sum) +
           build_angular_row(k, torques[0], torques[1], manifold.impulses[k]);
  }
  /// Fills `row` for an impulse along `direction` at `position`, and returns its inverse effective mass.
  HWY_INLINE SimdFloat build_linear_row(int row, const SimdVec3& position, const SimdVec3& direction,
                                        SimdFloat impulse) const {
    return dot(direction * direction, inverse_mass_sum) +
           build_angular_row(row, cross(position + offset, direction), cross(position, direction), impulse);
  }
  HWY_INLINE void set_mass(int row, SimdFloat inverse) const {
    // A row along a locked axis has only rounding error for an inverse mass.
    const SimdFloat scale = max(inverse_mass_sum.x, inverse_mass_sum.y, inverse_mass_sum.z);
    store(invert_above(inverse, hn::MulAdd(scale, broadcast(row < lanes.contact.point_count ? 1e-6F : 0),
                                           broadcast(1e-25F))),
          lanes.rows[row].mass, lanes.i);
  }
  /// Gives `row` and the next one a shared effective mass, which keeps friction opposite to the sliding
  /// direction. Its inverse is the Gershgorin bound on their 2x2 block, so it overshoots in no direction.
  HWY_INLINE void set_shared_mass(int row, SimdFloat first, SimdFloat second,
                                  SimdFloat linear_coupling) const {
    set_mass(row, hn::Max(first, second) + hn::Abs(linear_coupling + compute_angular_coupling(row, row + 1)));
  }
  [[nodiscard]] HWY_INLINE SimdFloat compute_angular_coupling(int first_row, int second_row) const {
    const ContactRow& first = lanes.rows[first_row];
    const ContactRow& second = lanes.rows[second_row];
    return dot(load(first.angular_a, lanes.i), load(second.angular_a, lanes.i)) +
           dot(load(first.angular_b, lanes.i), load(second.angular_b, lanes.i));
  }
};

/// Returns the rate of change of the relative velocity at a contact that moves with the centre of b, over the
/// surface of a. A contact on the curved side of a stays in place as that spins.
HWY_INLINE SimdVec3 compute_drift_rate(const WideContactInput& input, const SimdVec3& normal, float duration,
                                       unsigned i) {
  const auto gather_vector = [&](int side, glm::vec3 BodyState::* member)
                                 HWY_ATTR { return gather(&input.states[side][i], member).vector; };
  SimdFloat scale = load(input.drift_scale, i);
  if (input.has_shape_axes) {
    const SimdVec3 axis = load(input.shape_axes[0], i);
    scale =
        hn::IfThenZeroElse(hn::Lt(hn::Abs(dot(axis, normal)), broadcast(0.999F) * dot(axis, axis)), scale);
  }
  const SimdVec3 angular_velocity = gather_vector(0, &BodyState::angular_velocity) * scale;
  const SimdVec3 rate = cross(gather_vector(1, &BodyState::velocity) - gather_vector(0, &BodyState::velocity),
                              angular_velocity);
  // The second term has the same mean effect over the interval as the rotation of the rate itself.
  return add_scaled(rate, cross(angular_velocity, rate), broadcast(duration / 3));
}

HWY_INLINE void build_rows(const ContactLanes& lanes, WideContact& contact, const SimdManifold& manifold,
                           const WideContactInput& input, float duration, const SolverFrame* frames) {
  const unsigned i = lanes.i;
  const auto gather_axes = [&](int side) HWY_ATTR {
    const std::uint32_t* slots = &contact.slots.read[side][i];
    store(gather(frames, &SolverFrame::inverse_mass, slots).vector, contact.inverse_masses[side], i);
    return to_scaled_axes(gather(frames, &SolverFrame::axes, slots),
                          gather(frames, &SolverFrame::inverse_sqrt_inertia, slots).vector);
  };
  const ContactRowBuilder builder{lanes, gather_axes(0), gather_axes(1), manifold.offset,
                                  load(contact.inverse_masses[0], i) + load(contact.inverse_masses[1], i)};
  // Duff et al., "Building an orthonormal basis, revisited", 2017.
  const SimdVec3& n = manifold.normal;
  const SimdFloat sign = hn::CopySignToAbs(broadcast(1), n.z);
  const SimdFloat scale = broadcast(-1) / (sign + n.z);
  const SimdFloat xy = n.x * n.y * scale;
  const SimdVec3 u{hn::MulAdd(sign * n.x, n.x * scale, broadcast(1)), sign * xy, hn::Neg(sign * n.x)};
  const SimdVec3 v{xy, hn::MulAdd(n.y, n.y * scale, sign), hn::Neg(n.y)};
  store(n, contact.normal, i);
  store(u, contact.tangents[0], i);
  store(v, contact.tangents[1], i);
  const SimdVec3 drift_rate = compute_drift_rate(input, n, duration, i);
  store(dot(drift_rate, u), contact.drift_rates[0], i);
  store(dot(drift_rate, v), contact.drift_rates[1], i);
  store(dot(n * n, builder.inverse_mass_sum), contact.normal_inverse_mass, i);

  SimdVec3 friction_center = make_zero_vector();
  SimdFloat weight_sum = broadcast(0);
  for (int k = 0; k < contact.point_count; ++k) {
    const SimdFloat separation = manifold.separations[k];
    const SimdFloat ratio =
        hn::Min(hn::Max(separation, broadcast(0)) / load(input.friction_range, i), broadcast(1e9F));
    const SimdFloat weight = broadcast(1) / hn::MulAdd(ratio, ratio, broadcast(1));
    friction_center = add_scaled(friction_center, manifold.positions[k], weight);
    weight_sum += weight;
    builder.set_mass(k, builder.build_normal_row(k, manifold, input));
    for (int j = 0; j < k; ++j)
      store(load(contact.normal_inverse_mass, i) + builder.compute_angular_coupling(j, k),
            lanes.get_coupling(j, k), i);
    store(separation, lanes.points[k].separation, i);
    store(broadcast(0), lanes.points[k].total_impulse, i);
  }
  friction_center = friction_center * (broadcast(1) / weight_sum);

  const int row = contact.point_count;
  const SimdVec3& friction = manifold.friction;
  builder.set_shared_mass(row, builder.build_linear_row(row, friction_center, u, dot(friction, u)),
                          builder.build_linear_row(row + 1, friction_center, v, dot(friction, v)),
                          dot(u * v, builder.inverse_mass_sum));
  if (contact.angular_row_count == 0) return;
  const SimdVec3& torque = manifold.torque;
  // A slightly tilted cylinder spins partly about the normal. Friction against that would make it veer like a
  // cone.
  std::array twist_axes{n, n};
  for (int side = 0; side < 2 && input.has_shape_axes; ++side) {
    const SimdVec3 axis = load(input.shape_axes[side], i);
    const SimdFloat tilt = dot(axis, n);
    twist_axes[side] = n - axis * hn::IfThenElseZero(hn::Lt(hn::Abs(tilt), broadcast(0.1F)), tilt);
  }
  builder.set_mass(row + 2, builder.build_angular_row(row + 2, twist_axes[0], twist_axes[1], dot(torque, n)));
  for (int k = 0; k < contact.point_count; ++k) {
    const SimdVec3 lever = manifold.positions[k] - friction_center;
    store(hn::Sqrt(dot(lever, lever)), lanes.points[k].lever, i);
  }
  if (contact.angular_row_count > 1)
    builder.set_shared_mass(row + 3, builder.build_angular_row(row + 3, u, u, dot(torque, u)),
                            builder.build_angular_row(row + 4, v, v, dot(torque, v)), broadcast(0));
}

/// Hides from the solver most of each penetration that its load does not explain. When the substep rate
/// rises, the stiffer contact would otherwise turn that penetration into speed.
HWY_INLINE void soften_excess_penetration(const ContactLanes& lanes, const Substep& substep) {
  const unsigned i = lanes.i;
  for (int k = 0; k < lanes.contact.point_count; ++k) {
    const SimdFloat deflection = load(lanes.impulses[k], i) * broadcast(substep.get_compliance()) *
                                 invert_above(load(lanes.rows[k].mass, i), broadcast(0));
    const SimdFloat separation = load(lanes.points[k].separation, i);
    const SimdFloat excess = hn::Min(separation + deflection, broadcast(0));
    store(hn::NegMulAdd(excess, broadcast(1 - substep.min_rate / substep.rate), separation),
          lanes.points[k].separation, i);
  }
}

/// Newton's law: the separation speed is the speed at the impact times the restitution.
HWY_INLINE void compute_rebound_speeds(ContactLanes lanes, const SimdManifold& manifold,
                                       const WideContactInput& input, const SolverBody* bodies) {
  const unsigned i = lanes.i;
  lanes.read(bodies, &SolverBody::velocity, lanes.contact.slots.read);
  for (int k = 0; k < lanes.contact.point_count; ++k) {
    const SimdFloat speed = lanes.linear_speed(lanes.contact.normal) + lanes.angular_speed(k);
    const SimdFloat distance = hn::Min(manifold.separations[k], broadcast(1e9F));
    const SimdFloat impact_speed = hn::Sqrt(hn::Max(
        hn::NegMulAdd(load(input.acceleration, i), distance + distance, speed * speed), broadcast(0)));
    const SimdMask is_impact = hn::Lt(speed, hn::Neg(load(lanes.extras.impact_threshold, i)));
    store(hn::IfThenElseZero(is_impact, load(lanes.extras.restitution, i) * impact_speed),
          lanes.impact_points[k].target_speed, i);
  }
}

}  // namespace

void prepare(const WideContacts& contacts, std::size_t index, const WideContactInput& input,
             const SolverBodies& bodies, const Substep& substep, float duration, bool computes_rebound) {
  WideContact& contact = contacts.constraints[index];
  for (unsigned i = 0; i < contact.lane_count; i += simd_width) {
    const ContactLanes lanes(contacts, contact, i);
    const SimdManifold manifold = load_manifolds(lanes, input, substep.h);
    build_rows(lanes, contact, manifold, input, duration, bodies.frames.data());
    if (substep.rate > substep.min_rate && substep.h > 0) soften_excess_penetration(lanes, substep);
    if (computes_rebound) compute_rebound_speeds(lanes, manifold, input, bodies.motions.data());
  }
}

void store_results(const WideContacts& contacts, std::size_t index, bool has_impact,
                   const Float8* substep_impulses) {
  const WideContact& contact = contacts.constraints[index];
  for (unsigned i = 0; i < contact.lane_count; i += simd_width) {
    const ContactLanes lanes(contacts, contact, i);
    SimdFloat total_impulse = broadcast(0);
    for (int k = 0; k < contact.point_count; ++k) {
      total_impulse += load(lanes.points[k].total_impulse, i);
      if (has_impact) total_impulse += load(lanes.impulses[k], i);
    }
    if (substep_impulses != nullptr) {
      store_forces(lanes, substep_impulses + contact.first_row, total_impulse);
    } else {
      Manifold* const* manifolds = &lanes.extras.manifolds[i];
      scatter({gather(manifolds, &Manifold::friction).vector, total_impulse}, manifolds, &Manifold::friction);
    }
  }
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(prepare);
HWY_EXPORT(store_results);

void prepare_contact(const WideContacts& contacts, std::size_t index, const WideContactInput& input,
                     const SolverBodies& bodies, const Substep& substep, float duration,
                     bool computes_rebound) {
  HWY_DYNAMIC_DISPATCH(prepare)(contacts, index, input, bodies, substep, duration, computes_rebound);
}

void store_contact(const WideContacts& contacts, std::size_t index, bool has_impact,
                   const Float8* substep_impulses) {
  HWY_DYNAMIC_DISPATCH(store_results)(contacts, index, has_impact, substep_impulses);
}

}  // namespace orrery::detail::physics
#endif
