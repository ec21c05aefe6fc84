#pragma once

#include <orrery/assets/model.hpp>

namespace orrery {

/// Returns a closed box centred on the origin, with edge lengths `size`. Throws Error if a component of
/// `size` is negative or not finite as a float.
[[nodiscard]] Mesh make_box(const glm::dvec3& size);

/// Returns a closed UV sphere centred on the origin, with `sides` vertices on each ring around the y axis.
/// The vertices lie on the exact sphere, and `Mesh::rounding` bounds its distance from the faces. Throws
/// Error if `radius` is negative or not finite as a float, or `sides` is outside [4, 4096].
[[nodiscard]] Mesh make_ball(double radius, std::uint32_t sides = 32);

/// Returns a closed cylinder along the y axis, centred on the origin, with `sides` vertices on each rim. The
/// vertices lie on the exact cylinder, and `Mesh::rounding` bounds its distance from the faces. Throws Error
/// if `radius` or `length` is negative or not finite as a float, or `sides` is outside [4, 4096].
[[nodiscard]] Mesh make_cylinder(double radius, double length, std::uint32_t sides = 32);

/// Returns a closed capsule along the y axis, centred on the origin, with `sides` vertices on each ring.
/// `length` is the distance between the centres of the hemispheres. The vertices lie on the exact capsule,
/// and `Mesh::rounding` bounds its distance from the faces. Throws Error if `radius` or `length` is negative
/// or not finite as a float, or `sides` is outside [4, 4096].
[[nodiscard]] Mesh make_capsule(double radius, double length, std::uint32_t sides = 32);

/// Returns a closed tube of varying radius along a trefoil knot about 7 units across. It has `segments` rings
/// of `sides` vertices, and `2 * segments * sides` triangles. Throws Error if `segments` or `sides` is less
/// than 3, or the triangle count exceeds `model_limits::triangles`.
[[nodiscard]] Mesh make_knot(std::uint32_t segments = 512, std::uint32_t sides = 48);

}  // namespace orrery
