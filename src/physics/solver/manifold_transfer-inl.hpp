// Moves manifolds into SIMD lanes, and their forces back. Highway includes this file once per target.
#if defined(ORRERY_PHYSICS_MANIFOLD_TRANSFER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PHYSICS_MANIFOLD_TRANSFER_INL
#undef ORRERY_PHYSICS_MANIFOLD_TRANSFER_INL
#else
#define ORRERY_PHYSICS_MANIFOLD_TRANSFER_INL
#endif

#include "physics/solver/contact_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {

/// One manifold in each SIMD lane. Vectors are in world space.
struct SimdManifold {
  SimdVec3 normal;
  /// The centre of b relative to that of a, including the manifold's shift.
  SimdVec3 offset;
  /// The contact points, relative to the centre of b. A padding point repeats the first of its lane.
  std::array<SimdVec3, 4> positions;
  std::array<SimdFloat, 4> separations;
  /// The normal, friction and angular impulses that warm start a substep.
  std::array<SimdFloat, 4> impulses;
  SimdVec3 friction;
  SimdVec3 torque;
};

/// Returns `local` in the frame whose basis vectors are `axes`. This is the inverse of `project`.
HWY_INLINE SimdVec3 combine_axes(const std::array<SimdVec3, 3>& axes, const SimdVec3& local) {
  return add_scaled(add_scaled(axes[0] * local.x, axes[1], local.y), axes[2], local.z);
}

HWY_INLINE SimdManifold load_manifolds(const ContactLanes& lanes, const WideContactInput& input, float h) {
  // This is so large that the point never applies an impulse.
  constexpr float padding_separation = 1e18F;
  const unsigned i = lanes.i;
  const WideContactExtras& extras = lanes.extras;
  const std::array<SimdVec3, 3> axes = to_axes(load(extras.frame, i));
  const SimdVec3 normal = gather(&extras.manifolds[i], &Manifold::normal).vector;
  // The terms of `Pair::separation`.
  const SimdFloat normal_shift = dot(normal, gather(&extras.pairs[i], &Pair::translation_delta).vector);
  const SimdVec3 gradient = cross(normal, gather(&extras.pairs[i], &Pair::rotation_delta).vector);
  const SimdFloat tolerance = load(input.penetration_tolerance, i);
  const SimdQuat forces = gather(&extras.manifolds[i], &Manifold::forces);
  const std::array point_forces{forces.vector.x, forces.vector.y, forces.vector.z, forces.scalar};

  SimdManifold manifold;
  SimdFloat duration = broadcast(0);
  for (int k = 0; k < lanes.contact.point_count; ++k) {
    const SimdQuat point =
        gather4([&](unsigned lane) HWY_ATTR { return &extras.manifolds[i + lane]->points[k]; });
    SimdFloat separation = point.scalar + normal_shift + dot(gradient, point.vector);
    const SimdMask is_used = hn::Gt(load(input.point_count, i), broadcast(static_cast<float>(k)));
    // The force of a contact that has opened would only disturb the others before the solver removed it.
    if (k == 0)
      duration =
          hn::IfThenElseZero(hn::And(is_used, hn::Le(separation, tolerance + tolerance)), broadcast(h));
    separation += hn::IfThenElseZero(hn::Gt(separation, tolerance), load(input.allowance, i));
    const SimdFloat initial_force =
        hn::IfThenElseZero(hn::Lt(separation, broadcast(0)), load(input.initial_force, i));
    manifold.positions[k] = combine_axes(axes, point.vector);
    manifold.positions[k] = select(is_used, manifold.positions[k], manifold.positions[0]);
    manifold.separations[k] = hn::IfThenElse(is_used, separation, broadcast(padding_separation));
    manifold.impulses[k] = hn::IfThenElseZero(is_used, duration * (point_forces[k] + initial_force));
  }
  const auto gather_world_vector = [&](glm::vec3 Manifold::* member) HWY_ATTR {
    return combine_axes(axes, gather(&extras.manifolds[i], member).vector);
  };
  manifold.normal = combine_axes(axes, normal);
  manifold.offset = load(input.offset, i) + gather_world_vector(&Manifold::shift);
  manifold.friction = gather_world_vector(&Manifold::friction) * duration;
  manifold.torque = lanes.contact.angular_row_count > 0 ? gather_world_vector(&Manifold::torque) * duration
                                                        : make_zero_vector();
  return manifold;
}

/// Sets the forces and the torque of the manifolds from `impulses`, which has one element for each row, and
/// their impulse to `total_impulse`.
HWY_INLINE void store_forces(const ContactLanes& lanes, const Float8* impulses, SimdFloat total_impulse) {
  const unsigned i = lanes.i;
  const WideContact& contact = lanes.contact;
  Manifold* const* manifolds = &lanes.extras.manifolds[i];
  const std::array<SimdVec3, 3> axes = to_axes(load(lanes.extras.frame, i));
  const auto get_force = [&](int row)
                             HWY_ATTR { return load(impulses[row], i) * load(lanes.extras.force_scale, i); };
  const auto combine_tangents = [&](int row) HWY_ATTR {
    return add_scaled(load(contact.tangents[0], i) * get_force(row), load(contact.tangents[1], i),
                      get_force(row + 1));
  };
  const int row = contact.point_count;
  const auto get_point_force = [&](int k) HWY_ATTR { return k < row ? get_force(k) : broadcast(0); };
  scatter({{get_force(0), get_point_force(1), get_point_force(2)}, get_point_force(3)}, manifolds,
          &Manifold::forces);
  scatter({project(combine_tangents(row), axes), total_impulse}, manifolds, &Manifold::friction);
  SimdVec3 torque =
      contact.angular_row_count > 0 ? load(contact.normal, i) * get_force(row + 2) : make_zero_vector();
  if (contact.angular_row_count > 1) torque = torque + combine_tangents(row + 3);
  scatter({project(torque, axes), broadcast(0)}, manifolds, &Manifold::torque);
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
