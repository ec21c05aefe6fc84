#pragma once

#include "robot/checker/collision_model.hpp"

namespace orrery::detail::robot {

enum class ProofResult : std::uint8_t { separated, colliding, undecided };

/// Decides by branch and bound whether the parts of `pair` can collide within the joint limits. Each box in
/// joint space that it tests is subtracted from `box_budget`, and it stops rather than exceed that.
ProofResult prove_separation(const CollisionModel& model, const PartPair& pair, std::size_t& box_budget);

}  // namespace orrery::detail::robot
