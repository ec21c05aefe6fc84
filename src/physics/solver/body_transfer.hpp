// Converts bodies to the solver's representation, and its results back.
#pragma once

#include "physics/contact/continuous.hpp"
#include "physics/solver/batch.hpp"
#include "physics/solver/integrator.hpp"

namespace orrery::detail::physics {

/// Fills the solver's arrays for the slots [`first`, `last`) of `batch`, and replaces `rotations` with those
/// of the bodies that need one. Their padding lanes have `dummy_slot`. A delegated body gets no rotation and
/// no external force.
void load_bodies(const SolverContext& context, Batch& batch, std::size_t first, std::size_t last,
                 std::uint32_t dummy_slot, std::vector<WideRotation>& rotations);

/// Stops each dynamic body in the slots [`first`, `last`) of `batch` whose solved motion is not finite, and
/// sets its `BodyLoad::has_diverged`.
void stop_diverged_bodies(Batch& batch, std::size_t first, std::size_t last);

/// Moves the dynamic bodies in the slots [`first`, `last`) of `batch` to the end of its interval, unless they
/// are delegated, and applies damping. Appends to `fast_motions` those that need continuous collision
/// detection.
void store_bodies(const SolverContext& context, const Batch& batch, std::size_t first, std::size_t last,
                  std::vector<FastMotion>& fast_motions);

}  // namespace orrery::detail::physics
