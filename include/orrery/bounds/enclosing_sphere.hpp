// Minimal enclosing spheres of points and of spheres.
#pragma once

#include <orrery/geometry/point_view.hpp>
#include <orrery/geometry/sphere.hpp>

#include <glm/mat4x4.hpp>

#include <cstdint>
#include <span>

namespace orrery {

/// The algorithm that `enclosing_sphere` uses. Every method encloses every point. The approximate methods
/// give larger spheres, and are provided for comparison.
enum class FitMethod : std::uint8_t {
  exact,   ///< The minimal enclosing sphere.
  bubble,  ///< Tian's bouncing bubble approximation.
  ritter,  ///< Ritter's two-pass approximation.
  box,     ///< The smallest enclosing sphere that is centred on the axis-aligned bounding box.
};

/// Returns a sphere that encloses `points`, in their own space and units.
///
/// Every point is inside the result as stored, in exact arithmetic. With the default `method`, the radius is
/// at most 1 + 2e-6 times the minimum, plus the rounding error of the centre, at any scale and for any
/// degenerate set. That costs little more than one pass over the points, and less than one byte of memory for
/// each.
///
/// Returns the empty sphere if there are no points. Throws Error if a point is infinite or NaN, with its
/// vertex index in the message, or if the sphere overflows float.
[[nodiscard]] Sphere enclosing_sphere(const PointView& points, FitMethod method = FitMethod::exact);

/// Returns a sphere that encloses the double-precision `points`, in their own space and units. With the
/// default `method`, the radius is at most 1 + 2e-6 times the minimum, plus the rounding error of the centre.
///
/// Returns the empty sphere if there are no points. Throws Error if a point is infinite or NaN, with its
/// vertex index in the message, or if the sphere overflows double.
[[nodiscard]] DSphere enclosing_sphere(const DPointView& points, FitMethod method = FitMethod::exact);

/// A set of points with a local-to-world transform, such as one instance of a mesh.
struct PlacedPoints {
  PointView points;         ///< The points, in local space.
  glm::dmat4 transform{1};  ///< The affine transform from local space to world space.
};

/// Returns a world-space sphere that encloses the points of all `sets`. The points are transformed in double
/// precision as they are read, and are not stored. With the default `method`, the radius is at most 1 + 2e-6
/// times the minimum, plus the rounding error of the centre.
///
/// Returns the empty sphere if there are no points. Throws Error if a transform is not finite and affine, if
/// the sphere overflows double, or if a point is infinite or NaN; the message gives that point's index in the
/// concatenation of `sets`.
[[nodiscard]] DSphere enclosing_sphere(std::span<const PlacedPoints> sets,
                                       FitMethod method = FitMethod::exact);

/// Returns the minimal sphere that encloses `spheres`, in a few passes over them. The radius is at most
/// 1 + 2e-6 times the minimum, plus the rounding error of the centre.
///
/// Empty spheres are ignored, and the result is empty if there are no others. Throws Error if a sphere is not
/// finite, with its index in the message, or if the result overflows float.
[[nodiscard]] Sphere enclosing_sphere(std::span<const Sphere> spheres);

/// Returns the minimal sphere that encloses the double-precision `spheres`, in a few passes over them. The
/// radius is at most 1 + 2e-6 times the minimum, plus the rounding error of the centre.
///
/// Empty spheres are ignored, and the result is empty if there are no others. Throws Error if a sphere is not
/// finite, with its index in the message, or if the result overflows double.
[[nodiscard]] DSphere enclosing_sphere(std::span<const DSphere> spheres);

}  // namespace orrery
