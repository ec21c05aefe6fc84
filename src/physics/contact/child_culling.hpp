// Selects the pairs of children of two colliders that need contact generation.
#pragma once

#include "physics/collider_data.hpp"

namespace orrery::detail::physics {

using SlotPair = std::pair<std::uint32_t, std::uint32_t>;

/// The pose and the predicted motion of collider b in the body frame of collider a. Lengths are in metres.
struct ChildMotion {
  glm::dvec3 position;
  glm::dmat3 axes;
  glm::dvec3 translation{0};
  /// A rotation vector.
  glm::dvec3 rotation{0};
  /// A child needs contacts within `min_margin` of its path, plus the distance by which it turns, up to
  /// `max_margin`.
  double max_margin;
  double min_margin;
};

/// Replaces `pairs` with the indices of the children of `a` and `b` that may need contacts. Returns a lower
/// bound on the current distance between the children of every other pair.
double find_near_children(const ColliderData& a, const ColliderData& b, const ChildMotion& motion,
                          std::vector<SlotPair>& pairs);

}  // namespace orrery::detail::physics
