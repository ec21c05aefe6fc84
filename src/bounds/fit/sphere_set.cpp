// The minimal enclosing sphere of spheres. A sphere's farthest point from any centre has a closed form, so
// the pivot step for points applies here too, much as GJK handles curved shapes through their support points.
#include <orrery/bounds/enclosing_sphere.hpp>

#include "bounds/fit/support_set.hpp"
#include "bounds/round_outward.hpp"
#include "bounds/validate.hpp"

#include <vector>

namespace orrery {

using namespace detail;
using namespace detail::bounds;

namespace {

/// A running search for the sphere that extends farthest from `center`, beyond the initial `max_distance`.
struct FarthestSphereSearch {
  glm::dvec3 center;
  double max_distance;
  DSphere sphere{};  ///< Empty until a candidate exceeds the initial `max_distance`.

  void test_candidate(const DSphere& candidate) {
    const double max_center_distance = max_distance - candidate.radius;
    const double distance_squared = length2(candidate.center - center);
    // The signed square avoids a square root, and makes the test fail when the bound is negative.
    if (distance_squared <= max_center_distance * std::abs(max_center_distance) || candidate.empty()) return;
    max_distance = std::sqrt(distance_squared) + candidate.radius;
    sphere = candidate;
  }
};

/// Maintains the minimal enclosing sphere of the spheres added so far. The largest input sphere is at the
/// origin.
class SphereSolver {
 public:
  /// Starts from the largest sphere. Every later centre then differs from the centre of any sphere that
  /// protrudes, so that sphere has a unique farthest point.
  explicit SphereSolver(double largest_radius) : support_({largest_radius, 0, 0}) {
    support_.add_point({-largest_radius, 0, 0});
  }

  /// Returns a search for spheres that protrude from the current sphere by more than the tolerance.
  [[nodiscard]] FarthestSphereSearch begin_search() const {
    return {support_.center(), std::sqrt(support_.radius_squared()) * (1 + 2 * SupportSet::tolerance)};
  }

  /// Adds `sphere` to the working set, pivots until that is enclosed, and returns whether the enclosing
  /// sphere grew.
  bool add(const DSphere& sphere) {
    working_set_.push_back(sphere);
    for (bool grew = false;; grew = true) {
      FarthestSphereSearch farthest = begin_search();
      for (const DSphere& candidate : working_set_) farthest.test_candidate(candidate);
      if (farthest.sphere.empty()) return grew;
      const glm::dvec3 outward = glm::normalize(farthest.sphere.center - farthest.center);
      if (!support_.add_point(farthest.sphere.center + outward * farthest.sphere.radius)) return grew;
      // Evict the oldest spheres. If one of them protrudes later, `enclose_spheres` adds it again.
      if (working_set_.size() > max_working_set_size)
        working_set_.erase(working_set_.begin(), working_set_.begin() + max_working_set_size / 2);
    }
  }

 private:
  static constexpr std::size_t max_working_set_size = 32;

  SupportSet support_;
  std::vector<DSphere> working_set_;
};

template <class T>
BasicSphere<T> enclose_spheres(std::span<const BasicSphere<T>> spheres) {
  BasicSphere<T> largest;
  glm::vec<3, T> min_center(infinity<T>);
  glm::vec<3, T> max_center(-infinity<T>);
  for (const BasicSphere<T>& sphere : spheres) {
    if (sphere.empty()) continue;
    if (!is_finite_sphere(sphere))
      throw_non_finite_sphere(format_text("spheres[{}]", &sphere - spheres.data()), sphere);
    min_center = glm::min(min_center, sphere.center);
    max_center = glm::max(max_center, sphere.center);
    if (sphere.radius > largest.radius) largest = sphere;
  }
  if (largest.empty() || min_center == max_center) return largest;

  // Solve relative to the largest sphere, scaled by a power of two so that no square overflows or underflows.
  const double extent =
      std::max<double>(max_component(glm::dvec3(max_center) - glm::dvec3(min_center)), largest.radius);
  if (extent == infinity<double>) throw_sphere_overflow<T>();
  const double scale = compute_unit_scale(extent);
  const glm::dvec3 origin = largest.center;
  const auto search_chunk = [&](std::span<const BasicSphere<T>> chunk, FarthestSphereSearch search) {
    for (const BasicSphere<T>& sphere : chunk) {
      search.test_candidate({(glm::dvec3(sphere.center) - origin) * scale, sphere.radius * scale});
    }
    return search;
  };

  // Adding only the farthest sphere of each chunk bounds the number of pivots when the input is sorted by
  // distance.
  constexpr std::size_t chunk_size = 512;
  SphereSolver solver(largest.radius * scale);
  while (true) {
    bool grew = false;
    FarthestSphereSearch farthest{solver.begin_search().center, 0};
    for (std::size_t first = 0; first < spheres.size(); first += chunk_size) {
      const FarthestSphereSearch threshold = solver.begin_search();
      const FarthestSphereSearch chunk_farthest =
          search_chunk(spheres.subspan(first, std::min(chunk_size, spheres.size() - first)),
                       {threshold.center, std::min(farthest.max_distance, threshold.max_distance)});
      if (chunk_farthest.max_distance > threshold.max_distance && solver.add(chunk_farthest.sphere))
        grew = true;
      farthest.max_distance = std::max(farthest.max_distance, chunk_farthest.max_distance);
    }
    if (!grew) return round_outward<T>(origin, farthest.center / scale, farthest.max_distance / scale);
  }
}

}  // namespace

Sphere enclosing_sphere(std::span<const Sphere> spheres) { return enclose_spheres(spheres); }
DSphere enclosing_sphere(std::span<const DSphere> spheres) { return enclose_spheres(spheres); }

}  // namespace orrery
