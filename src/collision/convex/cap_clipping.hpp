#pragma once

#include "collision/convex/support_feature.hpp"

namespace orrery::detail::collision {

/// The sine of the tilt below which a cap has no deepest point. The resulting depth error is at most 1.5e-6
/// times the cap's diameter.
inline constexpr double max_flat_cap_tilt = 1e-5;

/// Replaces `incident.vertices` with unordered points of `incident` that span its overlap with `reference`,
/// as viewed along the unit vector `normal`. At least one feature must be a cap, and `reference.normal` must
/// be close to `normal`.
void clip_with_cap(const SupportFeature& reference, SupportFeature& incident, const glm::dvec3& normal);

}  // namespace orrery::detail::collision
