#include "peers/bounds_peers.hpp"

#include <CGAL/Min_sphere_of_spheres_d.h>

namespace orrery::bench {
namespace {

/// Presents a glm::vec3 to CGAL as a sphere of radius 0, so that the timed call converts no points to a CGAL
/// kernel type. CGAL's MinSphereOfSpheresTraits concept prescribes the member names.
template <class Scalar>
struct PointTraits {
  using FT = Scalar;
  using Sphere = glm::vec3;
  using Cartesian_const_iterator = const float*;
  using Use_square_roots = CGAL::Tag_true;
  using Algorithm = CGAL::Default_algorithm;
  static constexpr int D = 3;  // NOLINT(readability-identifier-naming): CGAL's name for the dimension

  static Scalar radius(const Sphere& /*point*/) { return 0; }
  static const float* center_cartesian_begin(const Sphere& point) { return &point.x; }
};

}  // namespace

template <class Scalar>
DSphere fit_cgal_sphere(std::span<const glm::vec3> points) {
  CGAL::Min_sphere_of_spheres_d<PointTraits<Scalar>> solver(points.begin(), points.end());
  const auto* center = solver.center_cartesian_begin();
  return {{center[0], center[1], center[2]}, solver.radius()};
}

template DSphere fit_cgal_sphere<float>(std::span<const glm::vec3>);
template DSphere fit_cgal_sphere<double>(std::span<const glm::vec3>);

}  // namespace orrery::bench
