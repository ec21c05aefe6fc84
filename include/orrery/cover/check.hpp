// Measures how well any set of spheres covers a mesh.
#pragma once

#include <orrery/geometry/sphere.hpp>
#include <orrery/geometry/triangle_view.hpp>

#include <functional>
#include <span>

namespace orrery {

/// The coverage and tightness of a set of spheres around a mesh. Lengths, areas and volumes are in the mesh's
/// units.
struct CoverCheck {
  /// The fraction of the surface area that is outside every sphere, estimated from 131,072 samples.
  double uncovered = 0;
  /// A tight upper bound on the distance from any point of a triangle to the nearest sphere, so 0 proves that
  /// every triangle is covered. Infinite if there are no spheres.
  double worst_gap = 0;
  /// A tight upper bound on the distance from any point of the surface or the interior to the nearest sphere.
  /// Equals `worst_gap` if the mesh has holes or flipped faces.
  double solid_gap = 0;
  /// An upper bound, usually within 2%, on the largest distance from the mesh to a point that is in a sphere
  /// and outside the mesh.
  double overshoot = 0;
  /// The surface area of the mesh.
  double area = 0;
  /// The volume of the mesh's interior, to about 1%.
  double mesh_volume = 0;
  /// The volume of the union of the spheres, to about 1%.
  double sphere_volume = 0;

  /// Returns `sphere_volume / mesh_volume`: 0 if `sphere_volume` is 0, and otherwise infinity for a mesh with
  /// no interior.
  [[nodiscard]] double volume_ratio() const { return sphere_volume == 0 ? 0 : sphere_volume / mesh_volume; }
};

/// Measures how well `spheres` cover `triangles`, using all cores. Both are in the same space. The spheres
/// may come from any source, and empty ones are ignored.
///
/// Throws Error if `Shape::mesh` rejects `triangles`, or if a sphere is not finite or extends beyond about
/// 1e9 times the size of the mesh.
///
/// `progress` is an optional callback, as `CoverOptions::progress` is. Throws Cancelled if it returns false.
[[nodiscard]] CoverCheck check_cover(const TriangleView& triangles, std::span<const DSphere> spheres,
                                     const std::function<bool(double)>& progress = {});

/// Returns `check_cover(triangles, spheres).overshoot`, in the mesh's units, without the cost of the other
/// measurements. Throws Error for the arguments that `check_cover` rejects.
[[nodiscard]] double measure_overshoot(const TriangleView& triangles, std::span<const DSphere> spheres);

}  // namespace orrery
