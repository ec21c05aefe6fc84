// Builds the contact manifolds between two colliders, including speculative contacts that have a positive
// separation.
#pragma once

#include "physics/contact/child_culling.hpp"
#include "physics/contact/contact_generator.hpp"
#include "physics/contact/manifold.hpp"

namespace orrery::detail::physics {

/// The separation data that `find_manifolds` computes for two colliders.
struct PairSeparation {
  /// The relative distance that the bodies can move before a point that was omitted can touch.
  float clearance;
  /// For two convex colliders, a unit vector in the frame of a that may separate them.
  glm::vec3 axis;
  /// For two convex colliders, their closest features.
  SimplexIds simplex;
};

/// Replaces the contents of `manifolds` with those between `a` and `b`, with zero forces. `b_in_a` is the
/// pose of b's body frame in that of a. `query` has the axes of a, its origin at the centre of b, and lengths
/// in units of b's radius.
PairSeparation find_manifolds(const ColliderData& a, const ColliderData& b, const BodyPose& b_in_a,
                              const ContactQuery& query, std::vector<Manifold>& manifolds);

/// Transfers each force in `previous` to the nearest point in `current` that has a similar normal, for warm
/// starting.
void inherit_forces(std::span<const Manifold> previous, std::span<Manifold> current);

}  // namespace orrery::detail::physics
