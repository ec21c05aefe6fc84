// Sequential impulses with soft contacts, and one iteration per substep: Macklin et al., "Small steps in
// physics simulation", 2019. Friction acts at the centre of a manifold, with a torque against twisting. In
// every kernel, `i` is the first lane to process.
#include "physics/solver/contact_solver.hpp"

#include <ranges>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/contact_solver.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/contact_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {
namespace {

constexpr float contact_damping_ratio = 15;
/// The maximum speed at which a penetration is resolved, in m/s.
constexpr float max_push_speed = 2;
/// The target speed of a point that takes no part in an impact round.
constexpr float unselected_speed = -1e18F;

HWY_INLINE void warm_start(ContactLanes lanes, WarmStart* warm_starts) {
  const WideContact& contact = lanes.contact;
  const auto impulse = [&](int row) HWY_ATTR { return load(lanes.impulses[row], lanes.i); };
  lanes.read(warm_starts, &WarmStart::velocity_delta, contact.slots.write);
  SimdFloat normal_impulse = broadcast(0);
  for (int k = 0; k < contact.point_count; ++k) normal_impulse += impulse(k);
  for (int row = 0; row < static_cast<int>(contact.row_count()); ++row)
    lanes.apply_angular_impulse(row, impulse(row));
  lanes.apply_linear_impulse(normal_impulse,
                             {impulse(contact.point_count), impulse(contact.point_count + 1)});
  lanes.write(warm_starts, &WarmStart::velocity_delta);
}

/// Returns the separations after the displacements so far.
template <int PointCount>
HWY_INLINE std::array<SimdFloat, PointCount> compute_separations(ContactLanes lanes,
                                                                 const SolverBody* bodies) {
  lanes.read(bodies, &SolverBody::displacement, lanes.contact.slots.read);
  const SimdFloat displacement = lanes.linear_speed(lanes.contact.normal);
  std::array<SimdFloat, PointCount> separations;
  for (int k = 0; k < PointCount; ++k)
    separations[k] = load(lanes.points[k].separation, lanes.i) + displacement + lanes.angular_speed(k);
  return separations;
}

HWY_INLINE SimdFloat compute_push_bias(SimdFloat separation, const Softness& soft) {
  return hn::Max(separation * broadcast(soft.bias_rate), broadcast(-max_push_speed));
}

template <int PointCount>
HWY_INLINE void solve(ContactLanes lanes, SolverBody* bodies, const Softness& soft, float inverse_h) {
  const unsigned i = lanes.i;
  const auto separations = compute_separations<PointCount>(lanes, bodies);
  lanes.read(bodies, &SolverBody::velocity, lanes.contact.slots.read);
  lanes.sweep<PointCount, true>([&](int k, SimdFloat speed) HWY_ATTR {
    // A speculative contact only removes the approach speed that would close its separation within this
    // substep.
    const SimdMask is_separated = hn::Gt(separations[k], broadcast(0));
    const SimdFloat bias = hn::IfThenElse(is_separated, separations[k] * broadcast(inverse_h),
                                          compute_push_bias(separations[k], soft));
    const SimdFloat scale = hn::IfThenElse(is_separated, broadcast(1), broadcast(soft.mass_scale));
    const SimdFloat mass = load(lanes.rows[k].mass, i);
    // Only the last operation depends on `speed`, which is on the critical path.
    const SimdFloat impulse =
        hn::NegMulAdd(scale * mass, speed, scale * hn::NegMulAdd(mass, bias, load(lanes.impulses[k], i)));
    return lanes.exchange_impulse(k, hn::Max(impulse, broadcast(0)));
  });
  lanes.add_to_totals(PointCount, 1);
  lanes.write(bodies, &SolverBody::velocity);
}

template <int PointCount>
HWY_INLINE void relax(ContactLanes lanes, SolverBody* bodies, const Softness& soft, const Substep& substep) {
  const unsigned i = lanes.i;
  const auto separations = compute_separations<PointCount>(lanes, bodies);
  lanes.read(bodies, &SolverBody::velocity, lanes.contact.slots.read);
  SimdFloat deflection = broadcast(0);
  lanes.sweep<PointCount, false>([&](int k, SimdFloat speed) HWY_ATTR {
    const SimdMask is_separated = hn::Gt(separations[k], broadcast(0));
    const SimdFloat mass = load(lanes.rows[k].mass, i);
    const SimdFloat previous = load(lanes.impulses[k], i);
    const SimdFloat total = load(lanes.points[k].total_impulse, i);
    // The load explains no more penetration than this. Any more is an overlap that the caller has made.
    const SimdFloat max_deflection =
        previous * broadcast(substep.get_compliance()) * invert_above(mass, broadcast(0));
    deflection = hn::Max(deflection, hn::Min(hn::Neg(separations[k]), max_deflection));

    store(separations[k], lanes.points[k].separation, i);

    const SimdFloat bias = hn::IfThenElseZero(is_separated, separations[k] * broadcast(1 / substep.h));
    // This pass activates no new contact, so that an impact is resolved within a single interval.
    const SimdFloat impulse = hn::IfThenZeroElse(hn::And(is_separated, hn::Le(total, broadcast(0))),
                                                 hn::NegMulAdd(mass, speed + bias, previous));
    // The bias may have added speed in any substep, so removing it can take more than the last substep's
    // impulse.
    const SimdFloat min_impulse =
        hn::Max(previous - total, (mass + mass) * compute_push_bias(separations[k], soft));
    const SimdFloat negative_impulse = hn::Min(hn::Max(impulse, min_impulse), broadcast(0));
    const SimdFloat change = lanes.exchange_impulse(k, hn::Max(impulse, broadcast(0))) + negative_impulse;
    store(total + change, lanes.points[k].total_impulse, i);
    return change;
  });
  store(deflection, lanes.extras.deflection, i);

  lanes.write(bodies, &SolverBody::velocity);
}

/// Adds the impulses of the last impact round to the totals, and selects the points of the next one.
HWY_INLINE void begin_round(Pass pass, ContactLanes lanes, const SolverBody* bodies, float time_step,
                            PassResult& result) {
  const unsigned i = lanes.i;
  const WideContactExtras& extras = lanes.extras;
  lanes.read(bodies, &SolverBody::velocity, lanes.contact.slots.read);
  const SimdMask is_elastic = hn::Gt(load(extras.restitution, i), broadcast(0));
  const SimdFloat linear_speed = lanes.linear_speed(lanes.contact.normal);
  SimdFloat max_speed = broadcast(0);
  for (int k = 0; k < lanes.contact.point_count; ++k) {
    const SimdFloat total = load(lanes.points[k].total_impulse, i) + load(lanes.impulses[k], i);
    store(total, lanes.points[k].total_impulse, i);
    const SimdFloat speed = linear_speed + lanes.angular_speed(k);
    const SimdFloat separation = load(lanes.points[k].separation, i);
    SimdMask is_selected = hn::Le(separation, load(extras.tolerance, i));
    SimdFloat target = hn::Min(separation * broadcast(-1 / time_step), broadcast(0));
    SimdFloat min_impulse = broadcast(0);
    if (pass == Pass::begin_rebound) {
      // With one iteration per substep, an impact propagates through a stack as through springs, and
      // rebounds. A point can therefore also take back the impulse that it has applied.
      const SimdMask has_pushed = hn::Gt(total, broadcast(0));
      is_selected = hn::Or(is_selected, has_pushed);
      target = hn::IfThenElse(has_pushed, load(lanes.impact_points[k].target_speed, i), target);
      min_impulse = hn::Min(hn::Neg(total), broadcast(0));
      max_speed = hn::Max(max_speed, hn::IfThenElseZero(has_pushed, hn::Abs(speed - target)));
    } else if (pass == Pass::begin_elastic_round) {
      const SimdMask is_approaching =
          hn::Lt(speed, hn::Min(hn::Neg(load(extras.impact_threshold, i)), target));
      target = hn::IfThenZeroElse(is_elastic, target);
      is_selected = hn::And(is_selected, hn::Or(is_approaching, hn::Not(is_elastic)));
      result.has_elastic_impact |= !hn::AllFalse(FloatTag(), hn::And(is_selected, is_elastic));
    }
    max_speed = hn::Max(max_speed, hn::IfThenElseZero(is_selected, hn::Neg(speed)));
    store(hn::IfThenElse(is_selected, target, broadcast(unselected_speed)),
          lanes.impact_points[k].target_speed, i);
    store(min_impulse, lanes.impact_points[k].min_impulse, i);
  }
  for (std::uint32_t row = 0; row < lanes.contact.row_count(); ++row)
    store(broadcast(0), lanes.impulses[row], i);
  result.max_approach_speed = std::max(result.max_approach_speed, reduce_max(max_speed));
}

/// Poisson's law: the impulse of the expansion is that of the compression times the restitution. Unlike a
/// target speed, it adds no energy to an impact with friction.
HWY_INLINE void begin_expansion(const ContactLanes& lanes) {
  const SimdFloat scale = broadcast(1) + load(lanes.extras.restitution, lanes.i);
  const SimdMask is_elastic = hn::Gt(scale, broadcast(1));
  for (int k = 0; k < lanes.contact.point_count; ++k)
    store(hn::IfThenElseZero(is_elastic, scale * load(lanes.impulses[k], lanes.i)),
          lanes.impact_points[k].min_impulse, lanes.i);
}

template <int PointCount>
HWY_INLINE void solve_impact(ContactLanes lanes, SolverBody* bodies, PassResult& result) {
  const unsigned i = lanes.i;
  SimdFloat energy = broadcast(0);
  SimdFloat max_squared_speed = broadcast(0);
  const auto add_residual = [&](SimdFloat change, SimdFloat mass) HWY_ATTR {
    const SimdFloat speed = change * invert_above(mass, broadcast(0));
    energy = hn::MulAdd(change, speed, energy);
    max_squared_speed = hn::Max(max_squared_speed, speed * speed);
  };
  lanes.read(bodies, &SolverBody::velocity, lanes.contact.slots.read);
  const std::array<SimdFloat, 2> friction =
      lanes.sweep<PointCount, true>([&](int k, SimdFloat speed) HWY_ATTR {
        const SimdFloat mass = load(lanes.rows[k].mass, i);
        const SimdFloat impulse = hn::NegMulAdd(mass, speed - load(lanes.impact_points[k].target_speed, i),
                                                load(lanes.impulses[k], i));
        const SimdFloat change =
            lanes.exchange_impulse(k, hn::Max(impulse, load(lanes.impact_points[k].min_impulse, i)));
        add_residual(change, mass);
        return change;
      });
  for (const SimdFloat& change : friction) add_residual(change, load(lanes.rows[PointCount].mass, i));
  lanes.write(bodies, &SolverBody::velocity);
  result.merge({reduce_max(max_squared_speed), reduce_sum(energy)});
}

/// The arguments and the result of one pass.
struct PassState {
  const WideContacts& contacts;
  SolverBodies& bodies;
  const Substep& substep;
  Softness soft;
  PassResult result{};
};

/// Runs one pass on one constraint. The passes that iterate are unrolled for its `PointCount`.
template <Pass Kind, int PointCount = 0>
HWY_FLATTEN void run_kernel(const WideContact& contact, PassState& state) {
  for (unsigned i = 0; i < contact.lane_count; i += simd_width) {
    const ContactLanes lanes(state.contacts, contact, i, state.substep.time);
    if constexpr (Kind == Pass::solve) {
      solve<PointCount>(lanes, state.bodies.motions.data(), state.soft, 1 / state.substep.h);
    } else if constexpr (Kind == Pass::relax) {
      relax<PointCount>(lanes, state.bodies.motions.data(), state.soft, state.substep);
    } else if constexpr (Kind == Pass::impact) {
      solve_impact<PointCount>(lanes, state.bodies.motions.data(), state.result);
    } else if constexpr (Kind == Pass::warm_start) {
      warm_start(lanes, state.bodies.warm_starts.data());
    } else if constexpr (Kind == Pass::begin_expansion) {
      begin_expansion(lanes);
    } else {
      begin_round(Kind, lanes, state.bodies.motions.data(), state.substep.step, state.result);
    }
  }
}

/// The kernel for each point count from 1 to 4.
using Kernels = std::array<void (*)(const WideContact&, PassState&), 4>;

// NOLINTBEGIN(modernize-avoid-c-style-cast): the check takes a substituted enumerator for a cast
template <Pass Kind>
constexpr Kernels unrolled_kernels{run_kernel<Kind, 1>, run_kernel<Kind, 2>, run_kernel<Kind, 3>,
                                   run_kernel<Kind, 4>};
template <Pass Kind>
constexpr Kernels shared_kernels{run_kernel<Kind>, run_kernel<Kind>, run_kernel<Kind>, run_kernel<Kind>};
// NOLINTEND(modernize-avoid-c-style-cast)

Kernels select_kernels(Pass pass) {
  using enum Pass;
  switch (pass) {
    case warm_start: return shared_kernels<warm_start>;
    case solve: return unrolled_kernels<solve>;
    case relax: return unrolled_kernels<relax>;
    case begin_rebound: return shared_kernels<begin_rebound>;
    case begin_elastic_round: return shared_kernels<begin_elastic_round>;
    case begin_expansion: return shared_kernels<begin_expansion>;
    case begin_inelastic_round: return shared_kernels<begin_inelastic_round>;
    case impact: return unrolled_kernels<impact>;
  }
  std::unreachable();
}

}  // namespace

PassResult run_contact_pass(Pass pass, const WideContacts& contacts, SolverBodies& bodies,
                            const Substep& substep) {
  // NOLINTNEXTLINE(misc-const-correctness): the kernels modify it
  PassState state{contacts, bodies, substep, substep.get_softness(contact_damping_ratio)};
  const Kernels kernels = select_kernels(pass);
  for (const WideContact& contact : contacts.constraints) kernels[contact.point_count - 1](contact, state);
  if (pass != Pass::solve || !contacts.has_redundant) return state.result;
  for (const WideContact& contact : contacts.constraints | std::views::reverse) {
    if (!contact.is_redundant) continue;
    // The second visit replaces the impulses of the first in the totals.
    for (unsigned i = 0; i < contact.lane_count; i += simd_width)
      ContactLanes(contacts, contact, i).add_to_totals(contact.point_count, -1);
    kernels[contact.point_count - 1](contact, state);
  }
  return state.result;
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(run_contact_pass);

PassResult solve_contacts(Pass pass, const WideContacts& contacts, SolverBodies& bodies,
                          const Substep& substep) {
  return HWY_DYNAMIC_DISPATCH(run_contact_pass)(pass, contacts, bodies, substep);
}

}  // namespace orrery::detail::physics
#endif
