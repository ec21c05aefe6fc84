// The collision geometry and mass properties of a rigid body.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/cover/decompose.hpp>

#include <glm/mat3x3.hpp>

namespace orrery {

namespace detail::physics {
struct ColliderData;
}  // namespace detail::physics

/// The mass distribution of a solid with a density of 1 kg/m^3, in its collider's local space.
struct MassProperties {
  /// The volume in m^3, which at unit density equals the mass in kg.
  double volume = 0;
  /// The centre of mass, in metres.
  glm::dvec3 center{0};
  /// The inertia tensor about `center`, in kg m^2. Multiply it by a body's density.
  glm::dmat3 inertia{0};
};

/// A body's collision geometry, with precomputed mass properties.
///
/// A collider is immutable and its copies share their data, so create one and use it for many bodies. A
/// collider that contains a triangle mesh can be used only for static and kinematic bodies.
class Collider {
 public:
  /// A child shape of a compound collider.
  struct Part {
    /// The child's geometry.
    Shape shape;
    /// The transform from the space of `shape` to the collider's local space.
    Transform at{};
  };

  /// The maximum number of parts in a compound collider.
  static constexpr std::size_t max_parts = 4096;

  /// Creates a collider with `shape` as its only part. The conversion is implicit, so `World::add` accepts a
  /// Shape.
  ///
  /// Throws Error unless the bounding radius of `shape` is in [5e-7, 1e8] m and each coordinate of its centre
  /// is in [-1e12, 1e12] m.
  Collider(const Shape& shape);

  /// Creates a compound collider from a copy of `parts`. Its mass is the sum over the parts, so a volume in
  /// which they overlap counts once for each.
  ///
  /// Throws Error unless there are 1 to `max_parts` parts with valid transforms, the compound's bounding
  /// radius is in [5e-7, 1e8] m, and each coordinate of the first part's centre is in [-1e12, 1e12] m.
  explicit Collider(std::span<const Part> parts);

  /// Creates a collider that lets a concave mesh be a dynamic body, and rest on its real surface. It is a
  /// compound of the hulls of `decompose_convex(triangles, goal)`, whose cost dominates. Its mass properties
  /// are those of `from_hulls(hulls, triangles)`.
  ///
  /// Throws Error if `decompose_convex` rejects `triangles` or `goal`, or if the hulls are outside the size
  /// and position limits of a compound.
  [[nodiscard]] static Collider decomposing(const TriangleView& triangles, const CoverGoal& goal = {});

  /// Creates a compound of `hulls`, such as a stored decomposition, with the mass properties of their union.
  /// Those are sampled where hulls overlap, to about 1%. Only `ConvexHull::vertices` is read.
  ///
  /// Throws Error unless there are 1 to `max_parts` hulls, `Shape::hull` accepts each, and they are within
  /// the size and position limits of a compound.
  [[nodiscard]] static Collider from_hulls(std::span<const ConvexHull> hulls);

  /// Creates a compound of `hulls`, with the mass properties of the interior of `triangles`, which the hulls
  /// must contain. The interior is that of `decompose_convex`, but a sealed cavity has no mass. A volume in
  /// which components of the mesh overlap counts once, to within about 3% of the total, and the orientation
  /// of the triangles does not matter. If most of the mesh is open surfaces, they count as a shell whose
  /// thickness is 1% of the diameter of the mesh's bounding sphere.
  ///
  /// Throws Error if `Shape::mesh` rejects `triangles`, or `from_hulls(hulls)` rejects `hulls`.
  [[nodiscard]] static Collider from_hulls(std::span<const ConvexHull> hulls, const TriangleView& triangles);

  /// Creates a collider for a concave mesh that collides as a cover of `triangles`
  /// with at most `sphere_count` spheres. It has the mesh's mass properties, with open surfaces as in
  /// `from_hulls`, or the spheres' if the mesh's solids are invalid. The cost is that of one `cover` call.
  ///
  /// Throws Error unless `sphere_count` is in [1, `max_cover_spheres`], `cover` accepts `triangles`, and the
  /// cover is within the size and position limits of `Collider(const Shape&)`.
  [[nodiscard]] static Collider covering(const TriangleView& triangles, std::size_t sphere_count = 32);

  /// Returns this collider, with its mass properties, moved and scaled by `transform` in its local space. The
  /// result shares the shapes, so the time is about linear in the number of parts.
  ///
  /// Throws Error if `transform` is invalid, or the result is outside the size and position limits.
  [[nodiscard]] Collider transformed(const Transform& transform) const;

  /// Returns a sphere that encloses every part, in local space. For one part, it is minimal. The time is
  /// linear in the number of parts.
  [[nodiscard]] DSphere bounds() const;

  /// Returns the child shapes. The span is valid while any copy of this collider exists.
  [[nodiscard]] std::span<const Part> parts() const;

  /// Returns the mass properties at unit density. They are all 0 if a part is a triangle mesh.
  [[nodiscard]] const MassProperties& mass() const;

 private:
  friend class World;

  explicit Collider(std::shared_ptr<const detail::physics::ColliderData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::physics::ColliderData> data_;
};

}  // namespace orrery
