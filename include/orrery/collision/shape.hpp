#pragma once

#include <orrery/geometry/sphere.hpp>
#include <orrery/geometry/transform.hpp>
#include <orrery/geometry/triangle_view.hpp>

#include <memory>
#include <span>
#include <vector>

namespace orrery {

namespace detail::collision {
struct ShapeData;
struct TransformedShape;
}  // namespace detail::collision

/// The rule that decides which points are inside a triangle mesh.
enum class Interior : std::uint8_t {
  /// A connected component is a solid if it is closed, or if its holes total less than 10% of its area,
  /// regardless of the orientation of its triangles. Other components, such as terrain or a single-sided
  /// bowl, are only surfaces.
  closed_parts,
  /// A point is inside if the generalised winding number of all the triangles has a magnitude of at least
  /// 0.5.
  winding,
  /// No point is inside. Use it for geometry such as the walls of a room.
  hollow,
};

/// Immutable collision geometry in its own local space. Copies share their data, so a shape is cheap to copy,
/// and can be queried at any number of transforms from any number of threads.
///
/// The factories copy their input, and throw Error if the shape's extent exceeds 1e150. A query throws Error
/// for a moved-from shape, and for an invalid Transform: one that is not finite, has a zero quaternion or a
/// non-positive scale, or takes the shape out of the range of doubles.
class Shape {
 public:
  /// The type of a shape's geometry.
  enum class Kind : std::uint8_t {
    sphere,    ///< One sphere.
    capsule,   ///< The points within a radius of a segment.
    box,       ///< A box that is aligned with the local axes.
    hull,      ///< The convex hull of a set of points.
    spheres,   ///< The union of a set of spheres.
    mesh,      ///< A triangle mesh.
    cylinder,  ///< A circular cylinder along the local y axis.
  };

  /// The maximum number of triangles, spheres or hull points in one shape.
  static constexpr std::size_t max_pieces = 100'000'000;

  /// Creates a sphere of `radius`, centred on the origin. Throws Error if `radius` is negative or not finite.
  [[nodiscard]] static Shape sphere(double radius);
  /// Creates a shape from `sphere`. Throws Error if `sphere` is empty or not finite.
  [[nodiscard]] static Shape sphere(const DSphere& sphere);
  /// Creates a capsule: the points within `radius` of the segment from `start` to `end`. If those are equal,
  /// the result is a `Kind::sphere`. Throws Error if an argument is not finite, or if `radius` is negative.
  [[nodiscard]] static Shape capsule(const glm::dvec3& start, const glm::dvec3& end, double radius);
  /// Creates a box centred on the origin, whose full side lengths are `size`. Throws Error if a component of
  /// `size` is negative or not finite.
  [[nodiscard]] static Shape box(const glm::dvec3& size);
  /// Creates a cylinder of `radius` along the y axis, centred on the origin, whose caps are `length` apart.
  /// Throws Error if an argument is negative or not finite.
  [[nodiscard]] static Shape cylinder(double radius, double length);
  /// Creates the convex hull of `points`, which may be coplanar, collinear or coincident. Throws Error if the
  /// number of points is not in [1, `max_pieces`], or if a point is not finite.
  [[nodiscard]] static Shape hull(const PointView& points);
  /// Creates the union of single-precision `spheres`, ignoring empty ones. Throws Error if all are empty, if
  /// there are more than `max_pieces`, or if a non-empty sphere is not finite.
  [[nodiscard]] static Shape spheres(std::span<const Sphere> spheres);
  /// Creates the union of double-precision `spheres`, ignoring empty ones. Throws Error if all are empty, if
  /// there are more than `max_pieces`, or if a non-empty sphere is not finite.
  [[nodiscard]] static Shape spheres(std::span<const DSphere> spheres);
  /// Creates a mesh from `triangles`, which may be degenerate: `Shape::mesh({positions, indices})`.
  /// `interior` decides which points are inside. Cracks in a solid are closed if they are no wider than 1e-6
  /// times the size of the mesh. Takes O(n log n) time for n triangles.
  ///
  /// Throws Error if the number of triangles is not in [1, `max_pieces`], or if a referenced vertex is not
  /// finite.
  [[nodiscard]] static Shape mesh(const TriangleView& triangles, Interior interior = Interior::closed_parts);

  /// Returns this shape translated by `offset` in its local space. The result shares this shape's data, so it
  /// takes constant time. Throws Error if the translated position is not finite.
  [[nodiscard]] Shape translated(const glm::dvec3& offset) const;
  /// Returns this shape scaled by `factors` along its local axes. A negative factor mirrors it. The shape is
  /// rebuilt, so prefer `Transform::scale` for a uniform, positive factor.
  ///
  /// Throws Error if a factor is zero or not finite; if the factors differ in magnitude and the shape is a
  /// sphere, a capsule or a sphere set; or if those of x and z do and it is a cylinder.
  [[nodiscard]] Shape scaled(const glm::dvec3& factors) const;

  /// Returns the type of the geometry.
  [[nodiscard]] Kind kind() const;
  /// Returns the minimal bounding sphere of the shape at `transform`, in world space and rounded outward, for
  /// use in a broad phase. Takes constant time. Throws Error if `transform` is invalid.
  [[nodiscard]] DSphere bounds(const Transform& transform = {}) const;
  /// Returns the spheres of a `Kind::spheres` shape in local space and in input order, to within rounding
  /// error. For any other kind, the result is empty.
  [[nodiscard]] std::vector<DSphere> balls() const;
  /// Returns whether the shape has an interior. It is false only for a mesh in which no triangle bounds a
  /// solid.
  [[nodiscard]] bool solid() const;
  /// Returns the size in bytes of the shared data, including the geometry and all hierarchies.
  [[nodiscard]] std::size_t memory() const;

 private:
  friend struct detail::collision::TransformedShape;

  Shape(std::shared_ptr<const detail::collision::ShapeData> data, const glm::dvec3& origin,
        double unit_length);

  std::shared_ptr<const detail::collision::ShapeData> data_;
  // The data is in normalised coordinates: a point p in it is `origin_ + unit_length_ * p` in local space.
  glm::dvec3 origin_;
  double unit_length_;
};

}  // namespace orrery
