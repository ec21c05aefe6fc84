#pragma once

#include "physics/joint_store.hpp"

namespace orrery::detail::physics {

/// Returns the mass, or for a hinge the moment of inertia, that the coordinate of `joint` moves if all other
/// joints are rigid. `geometry` is its current geometry.
double compute_driven_inertia(const BodyStore& bodies, const JointStore& joints, std::uint32_t joint,
                              const JointGeometry& geometry);

}  // namespace orrery::detail::physics
