// Adapters for the peers of the bounds suite. Each is defined only if its library is installed.
#pragma once

#include <orrery/geometry/sphere.hpp>

#include <span>

namespace orrery::bench {

/// Returns the minimal sphere of `points` from CGAL's `Min_sphere_of_spheres_d`, which computes in `Scalar`:
/// float or double.
template <class Scalar>
DSphere fit_cgal_sphere(std::span<const glm::vec3> points);

/// Returns the approximate sphere of `points` from `meshopt_computeSphereBounds`.
DSphere fit_meshoptimizer_sphere(std::span<const glm::vec3> points);

}  // namespace orrery::bench
