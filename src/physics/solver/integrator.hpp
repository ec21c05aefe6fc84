// Advances the solver's bodies from one substep to the next.
#pragma once

#include "physics/solver/solver_bodies.hpp"

namespace orrery::detail::physics {

/// Up to eight bodies whose rotation is integrated in every substep, because they have joints or anisotropic
/// inertia. The rotation of any other body follows from its angular displacement at the end of the interval.
struct WideRotation {
  /// A padding lane has a dummy slot.
  LeafIds slots;
  /// For each principal axis, 1 if the axes turn with the body about it, and 0 if the inertia is symmetric
  /// about it.
  Vec3x8 turning_mask;
  /// Without torque, the scaled angular velocity `u` rotates about the x axis at `precession_x * u.x` rad/s,
  /// and about the z axis at `precession_z * u.z`. These are Euler's equations.
  Float8 precession_x;
  Float8 precession_z;
  /// Whether `turning_mask` has a 1 for any body, and whether it has a 0.
  bool has_swing;
  bool has_spin;
};

/// The boundary between two substeps.
struct SubstepBoundary {
  /// The duration of a substep.
  float h;
  /// Whether a substep ends here. It integrates the displacements and updates the warm starts.
  bool ends_substep;
  /// Whether a substep starts here. It applies the warm starts.
  bool starts_substep;
};

/// Advances the bodies in the slots [`first`, `last`) across `boundary`. `rotations` lists some of the same
/// bodies.
void advance_bodies(SolverBodies& bodies, std::size_t first, std::size_t last,
                    std::span<const WideRotation> rotations, const SubstepBoundary& boundary);

}  // namespace orrery::detail::physics
