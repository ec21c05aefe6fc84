#pragma once

#include <orrery/physics/collider.hpp>

#include "collision/shape/shape_data.hpp"
#include "physics/child_tree.hpp"

namespace orrery::detail::physics {

using namespace collision;

/// The rotations that leave a shape or an inertia tensor unchanged.
enum class Symmetry : std::uint8_t {
  none,
  /// Rotations about the x axis of the body frame.
  axial,
  /// All rotations.
  spherical,
};

/// The immutable data that the copies of a Collider share.
///
/// A body is simulated in its body frame, whose origin is the centre of mass and whose axes are the principal
/// axes of inertia. The moment about y is the median, and that about x differs from it most. The public API
/// uses the collider's local space instead.
struct ColliderData {
  /// A part of the collider, transformed into the body frame.
  struct Child {
    TransformedShape shape;
    /// The primitive of `shape`, unless that has a BVH.
    Convex convex;
    /// The bounding sphere of `shape`.
    DSphere bounds;
    /// A sphere inside `shape`, which continuous collision sweeps.
    DSphere core;
  };

  std::vector<Collider::Part> parts;
  /// One child for each element of `parts`.
  std::vector<Child> children;
  /// The bounding box of each child.
  ChildTree child_boxes;
  MassProperties mass;
  /// The origin of the body frame, in the collider's local space.
  glm::dvec3 center{0};
  /// The rotation from the body frame to the collider's local space.
  glm::dquat axes{1, 0, 0, 0};
  /// The radius of gyration about each principal axis.
  glm::vec3 gyration_radii{1};
  /// The bounding radius about `center`.
  float radius = 0;
  /// The axis-aligned bounding box in the body frame.
  Box box;
  /// The largest of the children's core spheres.
  DSphere core;
  /// The radius of `core`, or `radius` if that is empty. Penetration tolerances are proportional to it.
  float thickness = 0;
  /// The size to which contact margins are proportional: `radius`, or less for a compound of much smaller
  /// parts.
  float feature_size = 0;
  Symmetry shape_symmetry = Symmetry::none;
  Symmetry inertia_symmetry = Symmetry::none;
  bool has_mesh = false;
  bool has_hull = false;
  /// Whether the collider is one convex primitive.
  bool is_convex = false;

  /// Returns the transform from the collider's local space to world space, when the body frame has `position`
  /// and `rotation`.
  [[nodiscard]] Transform get_pose(const glm::dvec3& position, const glm::dquat& rotation) const {
    const glm::dquat collider_rotation = rotation * glm::conjugate(axes);
    return {position - collider_rotation * center, collider_rotation};
  }
};

/// Returns the world transform of a collider part with the local transform `part`, on a collider at `pose`.
inline Transform transform_part(const Transform& pose, const Transform& part) {
  return {pose(part.position), pose.rotation * part.rotation, pose.scale * part.scale};
}

/// Returns the fraction in [0, 1] of `translation` at which a point that starts at `offset` is closest to the
/// origin.
inline double find_closest_fraction(const glm::dvec3& offset, const glm::dvec3& translation) {
  return std::clamp(-glm::dot(offset, translation) / (length2(translation) + 1e-300), 0.0, 1.0);
}

}  // namespace orrery::detail::physics
