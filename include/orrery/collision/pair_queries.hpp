// Queries between any two shapes. Lengths and results are in world space.
#pragma once

#include <orrery/collision/shape.hpp>

#include <vector>

namespace orrery {

/// Returns whether shape `a` at `transform_a` and shape `b` at `transform_b` intersect, or are at most
/// `margin` apart in world units.
///
/// To allow for rounding, a separation of up to about 2.5e-7 times the smaller shape's diameter counts as an
/// intersection. A shape that is inside a solid intersects it. Throws Error if a transform is invalid, or if
/// `margin` is negative or not finite.
[[nodiscard]] bool intersects(const Shape& a, const Transform& transform_a, const Shape& b,
                              const Transform& transform_b, double margin = 0);

/// The closest points of two shapes a and b, in world space.
struct Separation {
  /// The distance between the shapes. It is 0 exactly if they intersect; `on_a` and `on_b` are then the same
  /// point, which is in both shapes.
  double distance = 0;
  /// The point of shape a that is closest to shape b.
  glm::dvec3 on_a{0};
  /// The point of shape b that is closest to shape a.
  glm::dvec3 on_b{0};
  /// The index of the closest triangle or sphere of shape a, or 0 unless it is a mesh or a sphere set.
  std::uint32_t piece_a = 0;
  /// The index of the closest triangle or sphere of shape b, or 0 unless it is a mesh or a sphere set.
  std::uint32_t piece_b = 0;
};

/// Returns the distance and the closest points between shape `a` at `transform_a` and shape `b` at
/// `transform_b`. The error is at most 4e-6 times the sum of the distance and the smaller shape's diameter.
/// Throws Error if a transform is invalid.
[[nodiscard]] Separation distance(const Shape& a, const Transform& transform_a, const Shape& b,
                                  const Transform& transform_b);

/// A contact point between two shapes a and b, in world space.
struct Contact {
  /// The point midway between the two surfaces.
  glm::dvec3 point{0};
  /// The unit contact normal, directed from shape a toward shape b.
  glm::dvec3 normal{0};
  /// The penetration depth: how far shape b must move along `normal` to resolve this contact. It is negative
  /// if the surfaces are separated, but within the margin.
  double depth = 0;
  /// The index of the triangle or sphere of shape a, or 0 unless it is a mesh or a sphere set.
  std::uint32_t piece_a = 0;
  /// The index of the triangle or sphere of shape b, or 0 unless it is a mesh or a sphere set.
  std::uint32_t piece_b = 0;
};

/// Replaces `results` with the contacts between shape `a` at `transform_a` and shape `b` at `transform_b`: up
/// to four for each pair of primitives that are at most `margin` apart in world units. They are sorted by
/// `piece_a`, then `piece_b`, then descending `depth`. `results` is empty exactly if `intersects` returns
/// false for the same arguments.
///
/// A mesh pushes other shapes toward its outside, and never sideways at an internal edge. A connected
/// component that is entirely inside a solid has one contact, directed through the nearest surface. Two
/// intersecting meshes have contacts for each pair of intersecting triangles.
///
/// Throws Error, and leaves `results` unchanged, if a transform is invalid, or if `margin` is negative or not
/// finite.
void contacts(const Shape& a, const Transform& transform_a, const Shape& b, const Transform& transform_b,
              std::vector<Contact>& results, double margin = 0);

}  // namespace orrery
