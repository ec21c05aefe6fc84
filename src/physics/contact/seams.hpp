// Finds the contacts that exist only because a body's support is divided into several flush bodies or parts.
#pragma once

#include "physics/contact/contact_generator.hpp"
#include "physics/contact/pair_manager.hpp"

namespace orrery::detail::physics {

/// Returns the height in metres up to which a step between two obstacles is a seam for the pair of `a` and
/// `b`.
inline float get_flush_tolerance(const BodyState& a, const BodyState& b) {
  return std::min(0.005F * b.radius, 0.1F * get_min_thickness(a, b));
}

/// Whether `obstacle` can be one of several flush supports of `body`. It needs a flat face, and must not be
/// tumbling.
inline bool can_have_seam(const BodyState& body, const BodyState& obstacle) {
  constexpr float max_angular_speed = 0.1F;
  return body.is_dynamic() && !obstacle.is_sphere() &&
         (!obstacle.is_dynamic() ||
          length2(obstacle.angular_velocity) < max_angular_speed * max_angular_speed);
}

/// Appends the support planes that may hide a manifold of `pair`, in the frame and units of its
/// ContactQuery. They come from the other manifolds of its bodies, which must be valid at `time`.
void find_support_planes(const BodyStore& bodies, const PairManager& pairs, const Pair& pair, double time,
                         std::vector<SupportPlane>& planes);

}  // namespace orrery::detail::physics
