// The SIMD kernels that solve contacts, eight manifolds at a time.
#pragma once

#include "physics/contact/manifold.hpp"
#include "physics/solver/solver_bodies.hpp"

namespace orrery::detail::physics {

/// Returns the number of pairs among `point_count` points.
constexpr int count_couplings(int point_count) { return point_count * (point_count - 1) / 2; }

/// Up to eight manifolds that share no dynamic body, one per SIMD lane. Vectors are in world space.
struct alignas(64) WideContact {
  WideSlots slots;
  Vec3x8 normal;
  std::array<Vec3x8, 2> tangents;
  /// The rate at which the sliding speed along each tangent grows because the contact moves over a rotating
  /// surface. Without it, a body on a turntable would drift outward.
  std::array<Float8, 2> drift_rates;
  std::array<Vec3x8, 2> inverse_masses;
  /// The sum of the inverse masses along `normal`.
  Float8 normal_inverse_mass;
  Float8 friction;
  /// The rolling resistance coefficient times the radius.
  Float8 rolling;
  /// The offsets into the row, point and coupling arrays. The rows are: one normal row per point, two
  /// friction rows, and 0, 1 (twist) or 3 (twist and rolling) angular rows.
  std::uint32_t first_row;
  std::uint32_t first_point;
  std::uint32_t first_coupling;
  std::uint8_t point_count;
  std::uint8_t angular_row_count;
  std::uint8_t lane_count;
  /// Whether `Pass::solve` visits the constraint again in reverse order, as it does the points within one.
  /// Otherwise the bias of a one-way order over the many redundant manifolds of a pair can keep a stack
  /// rocking.
  bool is_redundant;

  [[nodiscard]] std::uint32_t row_count() const { return point_count + 2U + angular_row_count; }
};

/// One scalar constraint in each lane.
struct ContactRow {
  /// The angular Jacobians of bodies a and b, in scaled coordinates.
  Vec3x8 angular_a;
  Vec3x8 angular_b;
  /// The effective mass.
  Float8 mass;
};

struct ContactPoint {
  /// The separation at the start of the interval or, after `Pass::relax`, at its end.
  Float8 separation;
  /// The normal impulse summed over the substeps and the finished impact rounds.
  Float8 total_impulse;
  /// The distance from the friction centre.
  Float8 lever;
};

/// The part of a WideContact that the substeps do not read.
struct WideContactExtras {
  /// The source of each lane. That of a padding lane is a dummy.
  std::array<Manifold*, bvh_width> manifolds;
  std::array<Pair*, bvh_width> pairs;
  /// The contact frame of body a.
  Quat8 frame;
  /// The factor from the impulses of the last substep to the forces that are stored.
  Float8 force_scale;

  /// The penetration that is acceptable, and the separation up to which a point takes part in an impact.
  Float8 tolerance;
  /// After `Pass::relax`, the largest penetration that the load has caused.
  Float8 deflection;

  Float8 restitution;
  /// The approach speed below which there is no restitution.
  Float8 impact_threshold;
};

/// The part of a ContactPoint that only impacts need.
struct ImpactPoint {
  /// The lowest separation speed that `Pass::impact` allows. It is a huge negative number if the point is not
  /// selected.
  Float8 target_speed;
  /// The lowest impulse that `Pass::impact` allows.
  Float8 min_impulse;
};

/// The contact constraints of one region.
struct WideContacts {
  std::span<WideContact> constraints;
  /// One for each constraint.
  WideContactExtras* extras;
  ContactRow* rows;
  /// For each row, its impulse in the current substep or impact round.
  Float8* impulses;
  ContactPoint* points;
  /// Parallel to `points`.
  ImpactPoint* impact_points;
  /// For each pair of a constraint's points, the speed of one that a unit impulse at the other causes.
  Float8* couplings;
  /// Whether any constraint has `WideContact::is_redundant` set.
  bool has_redundant;
};

/// The input of `prepare_contact` that is not in the manifolds.
struct WideContactInput {
  std::array<std::array<const BodyState*, bvh_width>, 2> states;
  /// The centre of b relative to that of a, in world space.
  Vec3x8 offset;
  /// The number of points, which is 0 in a padding lane.
  Float8 point_count;
  Float8 penetration_tolerance;
  /// The distance by which a point that is separated by more than `penetration_tolerance` may penetrate.
  Float8 allowance;
  /// The force with which each penetrating point starts, in addition to its stored one.
  Float8 initial_force;
  /// The acceleration of b relative to a along the normal, which acts until an impact.
  Float8 acceleration;
  /// Points with a separation well above this have little weight in the friction centre.
  Float8 friction_range;
  /// The factor of `WideContact::drift_rates`: 0 if body a is a sphere, and 1 otherwise.
  Float8 drift_scale;
  /// If `has_shape_axes` is set, the unit axis of each body that is a capsule or a cylinder, and zero for any
  /// other.
  std::array<Vec3x8, 2> shape_axes;
  bool has_shape_axes;
};

/// Loads the manifolds of the constraint `index`, and computes its rows and points for an interval of
/// `duration`. The caller must have set its slots, counts, rolling resistance and extras. With
/// `computes_rebound`, it also sets the target speeds for `Pass::begin_rebound`.
void prepare_contact(const WideContacts& contacts, std::size_t index, const WideContactInput& input,
                     const SolverBodies& bodies, const Substep& substep, float duration,
                     bool computes_rebound);

/// Stores `Manifold::impulse` for the constraint `index`. With `has_impact`, `WideContacts::impulses` are
/// those of an impact. Unless `substep_impulses` is null, it stores the forces from them too.
void store_contact(const WideContacts& contacts, std::size_t index, bool has_impact,
                   const Float8* substep_impulses);

/// Runs `pass` on `contacts`.
PassResult solve_contacts(Pass pass, const WideContacts& contacts, SolverBodies& bodies,
                          const Substep& substep);

}  // namespace orrery::detail::physics
