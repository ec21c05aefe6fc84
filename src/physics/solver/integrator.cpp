// The leapfrog method: each substep changes the velocities, and then moves the bodies. It is symplectic, so a
// pendulum keeps its energy.
#include "physics/solver/integrator.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/integrator.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/wide_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {
namespace {

/// Returns a multiple of the quaternion for `rotation_vector`. The series for the tangent of the half angle
/// is accurate up to about 1 rad, and saturates at half a turn.
HWY_INLINE SimdQuat to_unnormalized_quaternion(const SimdVec3& rotation_vector) {
  const SimdFloat angle2 = hn::Min(dot(rotation_vector, rotation_vector), broadcast(100));
  const SimdFloat scale =
      hn::MulAdd(hn::MulAdd(angle2, broadcast(1.0F / 240), broadcast(1.0F / 24)), angle2, broadcast(0.5F));
  return {rotation_vector * scale, broadcast(1)};
}

HWY_INLINE SimdQuat normalize(const SimdQuat& q) {
  const SimdFloat scale = broadcast(1) / hn::Sqrt(hn::MulAdd(q.scalar, q.scalar, dot(q.vector, q.vector)));
  return {q.vector * scale, q.scalar * scale};
}

/// Rotates (`x`, `y`) by about twice `half_angle`. The Cayley transform preserves its length for any angle.
HWY_INLINE void rotate_in_plane(SimdFloat& x, SimdFloat& y, SimdFloat half_angle) {
  const SimdFloat sine = (half_angle + half_angle) / hn::MulAdd(half_angle, half_angle, broadcast(1));
  x = hn::NegMulAdd(half_angle, y, x);
  y = hn::MulAdd(sine, x, y);
  x = hn::NegMulAdd(half_angle, y, x);
}

/// Rotates the bodies of `rotation` over `h` at the scaled angular velocity `velocity`.
HWY_INLINE void integrate_rotation(const WideRotation& rotation, const SimdVec3& velocity,
                                   SolverFrame* frames, float h, unsigned i) {
  const std::uint32_t* slots = &rotation.slots[i];
  const SimdVec3 angle =
      velocity * gather(frames, &SolverFrame::inverse_sqrt_inertia, slots).vector * broadcast(h);
  const SimdQuat axes = gather(frames, &SolverFrame::axes, slots);
  const auto rotate = [&](const SimdVec3& local_angle) HWY_ATTR {
    return to_unnormalized_quaternion(local_angle + compute_rotation_offset(axes, local_angle));
  };
  SimdQuat delta = gather(frames, &SolverFrame::rotation_delta, slots);
  const SimdVec3 swing_angle = angle * load(rotation.turning_mask, i);
  if (rotation.has_spin) delta = normalize(rotate(angle - swing_angle) * delta);
  if (rotation.has_swing) {
    const SimdQuat swing = rotate(swing_angle);
    scatter(normalize(swing * axes), frames, &SolverFrame::axes, slots);
    delta = normalize(swing * delta);
  }
  scatter(delta, frames, &SolverFrame::rotation_delta, slots);
}

/// Returns the change in the scaled angular velocity `velocity` over `duration` without torque. Each factor
/// of the Strang splitting conserves the energy exactly.
HWY_INLINE SimdVec3 compute_precession(const WideRotation& rotation, const SimdVec3& velocity, float duration,
                                       unsigned i) {
  const SimdFloat rate_z = load(rotation.precession_z, i) * broadcast(duration / 4);
  SimdVec3 u = velocity;
  rotate_in_plane(u.x, u.y, rate_z * u.z);
  rotate_in_plane(u.y, u.z, load(rotation.precession_x, i) * broadcast(duration / 2) * u.x);
  rotate_in_plane(u.x, u.y, rate_z * u.z);
  return u - velocity;
}

HWY_INLINE void advance_rotations(SolverBodies& bodies, const WideRotation& rotation,
                                  const SubstepBoundary& boundary, unsigned i) {
  const std::uint32_t* slots = &rotation.slots[i];
  SolverBody* motions = bodies.motions.data();
  WarmStart* warm_starts = bodies.warm_starts.data();
  const auto get_velocity = [&](unsigned lane) HWY_ATTR { return &motions[slots[lane]].velocity.angular; };
  const SimdVec3 velocity = gather4(get_velocity).vector;
  if (boundary.ends_substep) integrate_rotation(rotation, velocity, bodies.frames.data(), boundary.h, i);
  if (!rotation.has_swing) return;
  // Precess the velocity after half of the next impulse, as in Boris's method. A joint that cancels the
  // precession then removes no energy.
  const SimdVec3 mean_velocity =
      add_scaled(velocity, gather(warm_starts, &WarmStart::velocity_delta, slots).angular, broadcast(0.5F));
  const float duration = boundary.ends_substep && boundary.starts_substep ? boundary.h : boundary.h / 2;
  const SimdVec3 change = compute_precession(rotation, mean_velocity, duration, i);
  scatter4({velocity + change, broadcast(0)}, get_velocity);
  // The change is not a constraint impulse, so it must not enter the warm start.
  const auto get_velocity_before_solve = [&](unsigned lane) HWY_ATTR {
    return &warm_starts[slots[lane]].velocity_before_solve.angular;
  };
  scatter4({gather4(get_velocity_before_solve).vector + change, broadcast(0)}, get_velocity_before_solve);
}

}  // namespace

void advance(SolverBodies& bodies, std::size_t first, std::size_t last,
             std::span<const WideRotation> rotations, const SubstepBoundary& boundary) {
  for (const WideRotation& rotation : rotations) {
    for (unsigned i = 0; i < bvh_width; i += simd_width) advance_rotations(bodies, rotation, boundary, i);
  }
  const auto [h, ends_substep, starts_substep] = boundary;
  for (std::size_t slot = first; slot < last; ++slot) {
    auto& [velocity, displacement] = bodies.motions[slot];
    auto& [velocity_delta, velocity_before_solve] = bodies.warm_starts[slot];
    // Here the lanes are the eight floats of one Motion.
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const auto lanes = [i](Motion& motion) { return &motion.linear.x + i; };
      SimdFloat v = hn::Load(FloatTag(), lanes(velocity));
      SimdFloat delta = hn::Load(FloatTag(), lanes(velocity_delta));
      if (ends_substep) {
        delta += v - hn::Load(FloatTag(), lanes(velocity_before_solve));
        hn::Store(delta, FloatTag(), lanes(velocity_delta));
        hn::Store(hn::MulAdd(v, broadcast(h), hn::Load(FloatTag(), lanes(displacement))), FloatTag(),
                  lanes(displacement));
      }
      if (!starts_substep) continue;
      v += delta;
      hn::Store(v, FloatTag(), lanes(velocity));
      hn::Store(v, FloatTag(), lanes(velocity_before_solve));
    }
  }
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(advance);

void advance_bodies(SolverBodies& bodies, std::size_t first, std::size_t last,
                    std::span<const WideRotation> rotations, const SubstepBoundary& boundary) {
  HWY_DYNAMIC_DISPATCH(advance)(bodies, first, last, rotations, boundary);
}

}  // namespace orrery::detail::physics
#endif
