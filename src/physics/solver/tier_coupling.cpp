#include "physics/solver/tier_coupling.hpp"

namespace orrery::detail::physics {

void TierCoupling::for_each_body(const auto& visit) const {
  for (std::size_t slot = 0; slot < inner_.dynamic_count; ++slot) visit(slot, inner_.outer_slots[slot]);
}

void TierCoupling::pass_warm_starts() const {
  const float scale = inner_.substep.h / outer_.substep.h;
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    Motion& delta = inner_.solver_bodies.warm_starts[inner_slot].velocity_delta;
    delta = delta + outer_.solver_bodies.warm_starts[outer_slot].velocity_delta * scale;
  });
}

void TierCoupling::pass_corrections() const {
  const float scale = inner_.substep.h / outer_.substep.h;
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    const Motion correction =
        outer_.solver_bodies.motions[outer_slot].velocity - shared_bodies_[inner_slot].predicted_velocity;
    Motion& delta = inner_.solver_bodies.warm_starts[inner_slot].velocity_delta;
    delta = delta + correction * scale;
  });
}

void TierCoupling::extrapolate(std::size_t inner_slot, std::size_t outer_slot, const Motion& change) const {
  const Motion& velocity = inner_.solver_bodies.motions[inner_slot].velocity;
  // The mean over n substeps, each of which first gains 1/n of `change`.
  const Motion mean_change = change * (0.5F + 0.5F * inner_.substep.h / outer_.substep.h);
  outer_.solver_bodies.motions[outer_slot].velocity = velocity;
  outer_.solver_bodies.warm_starts[outer_slot] = {mean_change, velocity};
  shared_bodies_[inner_slot] = {velocity, velocity + mean_change};
}

void TierCoupling::copy_start_states() const {
  const float ratio = outer_.substep.h / inner_.substep.h;
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    extrapolate(inner_slot, outer_slot, inner_.solver_bodies.warm_starts[inner_slot].velocity_delta * ratio);
  });
}

void TierCoupling::copy_end_states() const {
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    const auto& [velocity, displacement] = inner_.solver_bodies.motions[inner_slot];
    extrapolate(inner_slot, outer_slot, velocity - shared_bodies_[inner_slot].start_velocity);
    // The outer substep has yet to end, and will then add this displacement.
    outer_.solver_bodies.motions[outer_slot].displacement = displacement - velocity * outer_.substep.h;
    outer_.solver_bodies.frames[outer_slot] = inner_.solver_bodies.frames[inner_slot];
  });
}

void TierCoupling::copy_velocities_inward() const {
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    inner_.solver_bodies.motions[inner_slot].velocity = outer_.solver_bodies.motions[outer_slot].velocity;
  });
}

void TierCoupling::copy_velocities_outward() const {
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    outer_.solver_bodies.motions[outer_slot].velocity = inner_.solver_bodies.motions[inner_slot].velocity;
  });
}

void TierCoupling::merge_errors() const {
  // Stiffness is proportional to the square of the rate.
  const float ratio = inner_.substep.rate / outer_.substep.rate;
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    float& error_ratio = outer_.loads[outer_slot].error_ratio;
    error_ratio = std::max(error_ratio, inner_.loads[inner_slot].error_ratio * ratio * ratio);
  });
}

void TierCoupling::merge_constraint_flags() const {
  for_each_body([&](std::size_t inner_slot, std::size_t outer_slot) {
    inner_.loads[inner_slot].is_constrained |= outer_.loads[outer_slot].is_constrained;
  });
}

}  // namespace orrery::detail::physics
