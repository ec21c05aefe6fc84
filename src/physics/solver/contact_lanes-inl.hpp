// The operations on the rows of one SIMD contact constraint. Highway includes this file once per target.
#if defined(ORRERY_PHYSICS_CONTACT_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PHYSICS_CONTACT_LANES_INL
#undef ORRERY_PHYSICS_CONTACT_LANES_INL
#else
#define ORRERY_PHYSICS_CONTACT_LANES_INL
#endif

#include "physics/solver/contact_solver.hpp"
#include "physics/solver/wide_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {

/// One constraint, and the velocities or displacements of its bodies. A row's `angular_a` is stored negated,
/// so the terms of both bodies add.
struct ContactLanes {
  HWY_INLINE ContactLanes(const WideContacts& contacts, const WideContact& wide_contact, unsigned first_lane,
                          float substep_time = 0)
      : contact(wide_contact),
        extras(contacts.extras[&contact - contacts.constraints.data()]),
        rows(contacts.rows + contact.first_row),
        impulses(contacts.impulses + contact.first_row),
        points(contacts.points + contact.first_point),
        impact_points(contacts.impact_points + contact.first_point),
        couplings(contacts.couplings + contact.first_coupling),
        i(first_lane),
        time(substep_time),
        a{make_zero_vector(), make_zero_vector()},
        b(a) {}

  template <class Body>
  HWY_INLINE void read(const Body* bodies, const Motion Body::* member, const std::array<LeafIds, 2>& slots) {
    a = gather(bodies, member, &slots[0][i]);
    b = gather(bodies, member, &slots[1][i]);
  }
  template <class Body>
  HWY_INLINE void write(Body* bodies, Motion Body::* member) const {
    scatter(a, bodies, member, &contact.slots.write[0][i]);
    scatter(b, bodies, member, &contact.slots.write[1][i]);
  }

  [[nodiscard]] HWY_INLINE SimdFloat linear_speed(const Vec3x8& direction) const {
    return dot(load(direction, i), b.linear - a.linear);
  }
  [[nodiscard]] HWY_INLINE SimdFloat angular_speed(int row) const {
    return dot(load(rows[row].angular_a, i), a.angular) + dot(load(rows[row].angular_b, i), b.angular);
  }
  HWY_INLINE void apply_angular_impulse(int row, SimdFloat impulse) {
    a.angular = add_scaled(a.angular, load(rows[row].angular_a, i), impulse);
    b.angular = add_scaled(b.angular, load(rows[row].angular_b, i), impulse);
  }
  /// Applies the linear impulses along the normal and the two tangents.
  HWY_INLINE void apply_linear_impulse(SimdFloat normal, const std::array<SimdFloat, 2>& friction) {
    const SimdVec3 impulse =
        add_scaled(add_scaled(load(contact.normal, i) * normal, load(contact.tangents[0], i), friction[0]),
                   load(contact.tangents[1], i), friction[1]);
    a.linear = a.linear - impulse * load(contact.inverse_masses[0], i);
    b.linear = b.linear + impulse * load(contact.inverse_masses[1], i);
  }
  /// Adds the impulses of the points, times `weight`, to their totals.
  HWY_INLINE void add_to_totals(int point_count, float weight) const {
    for (int k = 0; k < point_count; ++k)
      store(hn::MulAdd(load(impulses[k], i), broadcast(weight), load(points[k].total_impulse, i)),
            points[k].total_impulse, i);
  }
  /// Sets the impulse of `row`, and returns the change.
  [[nodiscard]] HWY_INLINE SimdFloat exchange_impulse(int row, SimdFloat impulse) const {
    const SimdFloat change = impulse - load(impulses[row], i);
    store(impulse, impulses[row], i);
    return change;
  }
  /// Sets the impulse of `row`, applies the angular part of the change, and returns the change.
  HWY_INLINE SimdFloat set_impulse(int row, SimdFloat impulse) {
    const SimdFloat change = exchange_impulse(row, impulse);
    apply_angular_impulse(row, change);
    return change;
  }
  /// Returns the impulse that would bring `row` to rest, if its speed is `extra_speed` plus its angular
  /// speed.
  [[nodiscard]] HWY_INLINE SimdFloat compute_impulse(int row, SimdFloat mass, SimdFloat extra_speed) const {
    return hn::NegMulAdd(mass, extra_speed + angular_speed(row), load(impulses[row], i));
  }
  /// Solves `row` and the next one for zero speed, with the length of their impulse clamped to `limit`.
  /// Returns the two impulse changes.
  HWY_INLINE std::array<SimdFloat, 2> solve_row_pair(int row, SimdFloat first_speed, SimdFloat second_speed,
                                                     SimdFloat limit) {
    const SimdFloat mass = load(rows[row].mass, i);
    const SimdFloat first = compute_impulse(row, mass, first_speed);
    const SimdFloat second = compute_impulse(row + 1, mass, second_speed);
    const SimdFloat length = hn::Sqrt(hn::MulAdd(first, first, second * second));
    const SimdFloat scale = hn::IfThenElse(hn::Gt(length, limit), limit / length, broadcast(1));
    return {set_impulse(row, first * scale), set_impulse(row + 1, second * scale)};
  }
  /// Solves twist friction, rolling resistance and sliding friction within the limits of the normal impulses.
  /// Returns the changes of the two sliding impulses, whose linear part it does not apply.
  template <int PointCount>
  HWY_INLINE std::array<SimdFloat, 2> solve_friction() {
    SimdFloat normal_impulse = broadcast(0);
    SimdFloat twist_impulse = broadcast(0);
    for (int k = 0; k < PointCount; ++k) {
      const SimdFloat impulse = hn::Max(load(impulses[k], i), broadcast(0));
      normal_impulse += impulse;
      if (contact.angular_row_count > 0)
        twist_impulse = hn::MulAdd(impulse, load(points[k].lever, i), twist_impulse);
    }
    const int row = PointCount;
    const SimdFloat friction = load(contact.friction, i);
    if (contact.angular_row_count > 0) {
      const SimdFloat rolling = load(contact.rolling, i) * normal_impulse;
      set_impulse(row + 2,
                  clamp_magnitude(compute_impulse(row + 2, load(rows[row + 2].mass, i), broadcast(0)),
                                  hn::MulAdd(friction, twist_impulse, rolling)));
      if (contact.angular_row_count > 1) solve_row_pair(row + 3, broadcast(0), broadcast(0), rolling);
    }
    const auto sliding_speed = [&](int axis) HWY_ATTR {
      return hn::MulAdd(load(contact.drift_rates[axis], i), broadcast(time),
                        linear_speed(contact.tangents[axis]));
    };
    return solve_row_pair(row, sliding_speed(0), sliding_speed(1), friction * normal_impulse);
  }
  /// Returns the change in the speed of the point `j` that a unit impulse at another point `k` causes.
  [[nodiscard]] HWY_INLINE Float8& get_coupling(int j, int k) const {
    return couplings[count_couplings(std::max(j, k)) + std::min(j, k)];
  }
  /// Runs one Gauss-Seidel iteration over the points, applies the angular part of the impulse changes, and
  /// returns their sum. `solve_point(k, speed)` returns the change for the point `k`. The speeds are updated
  /// through the couplings, which has a third of the latency of going through the velocities.
  template <int PointCount, bool IsReversed, class SolvePoint>
  HWY_INLINE SimdFloat solve_points(SimdFloat normal_speed, const SolvePoint& solve_point) {
    std::array<SimdFloat, PointCount> changes;
    const auto get_point = [](int step) { return IsReversed ? PointCount - 1 - step : step; };
    for (int step = 0; step < PointCount; ++step) {
      const int k = get_point(step);
      SimdFloat speed = normal_speed + angular_speed(k);
      for (int earlier = 0; earlier < step; ++earlier)
        speed = hn::MulAdd(load(get_coupling(k, get_point(earlier)), i), changes[earlier], speed);
      changes[step] = solve_point(k, speed);
    }
    SimdFloat sum = broadcast(0);
    for (int step = 0; step < PointCount; ++step) {
      apply_angular_impulse(get_point(step), changes[step]);
      sum += changes[step];
    }
    return sum;
  }
  /// Solves the points with `solve_point`, and then friction. If `IsSymmetric`, it then visits the points
  /// again in reverse (symmetric Gauss-Seidel), because a one-way order is biased and makes tall stacks
  /// oscillate. Returns the changes of the sliding impulses.
  template <int PointCount, bool IsSymmetric, class SolvePoint>
  HWY_INLINE std::array<SimdFloat, 2> sweep(const SolvePoint& solve_point) {
    const SimdFloat speed = linear_speed(contact.normal);
    const SimdFloat change = solve_points<PointCount, false>(speed, solve_point);
    const std::array<SimdFloat, 2> friction = solve_friction<PointCount>();
    const SimdFloat reverse_change =
        IsSymmetric && PointCount > 1
            ? solve_points<PointCount, true>(hn::MulAdd(change, load(contact.normal_inverse_mass, i), speed),
                                             solve_point)
            : broadcast(0);
    apply_linear_impulse(change + reverse_change, friction);
    return friction;
  }

  const WideContact& contact;
  WideContactExtras& extras;
  ContactRow* rows;
  Float8* impulses;
  ContactPoint* points;
  ImpactPoint* impact_points;
  Float8* couplings;
  unsigned i;
  /// See `Substep::time`.
  float time;
  SimdMotion a;
  SimdMotion b;
};

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
