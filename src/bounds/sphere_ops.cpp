#include <orrery/bounds/sphere_ops.hpp>

#include "bounds/round_outward.hpp"
#include "bounds/spectral_norm.hpp"
#include "bounds/validate.hpp"

#include <tuple>

namespace orrery {

using namespace detail;
using namespace detail::bounds;

namespace {

template <class T>
double compute_distance(const glm::vec<3, T>& a, const glm::vec<3, T>& b) {
  return compute_robust_length(glm::dvec3(a) - glm::dvec3(b));
}

}  // namespace

template <class T>
BasicSphere<T> merge(const BasicSphere<T>& a, const BasicSphere<T>& b) {
  if (!a.empty()) validate_finite_sphere("a", a);
  if (!b.empty()) validate_finite_sphere("b", b);
  const auto& [smaller, larger] = a.radius < b.radius ? std::tie(a, b) : std::tie(b, a);
  if (smaller.empty()) return larger;
  const glm::dvec3 offset = glm::dvec3(smaller.center) - glm::dvec3(larger.center);
  const double distance = compute_robust_length(offset);
  const double radius_difference = double{larger.radius} - smaller.radius;
  if (distance * (1 + 8 * unit_roundoff<double>) <= radius_difference) return larger;
  const double radius_increase = std::max(distance - radius_difference, 0.0) / 2;
  return round_outward<T>(larger.center, offset * (radius_increase / distance),
                          larger.radius + radius_increase);
}

template <class T>
BasicSphere<T> transformed(const BasicSphere<T>& sphere, const glm::mat<4, 4, T>& transform) {
  validate_affine_transform("transform", transform);
  if (sphere.empty()) return sphere;
  validate_finite_sphere("sphere", sphere);
  const glm::dmat3 linear(transform);
  const glm::dvec3 center = sphere.center;
  if (linear == glm::dmat3(0) || sphere == BasicSphere<T>{{}, 0}) return {transform[3], 0};
  // The rounding error of `linear * center` is proportional to the magnitudes of its terms, which may cancel.
  const glm::dvec3 term_magnitudes =
      glm::abs(linear[0] * center.x) + glm::abs(linear[1] * center.y) + glm::abs(linear[2] * center.z);
  return round_outward<T>(glm::dvec3(transform[3]), linear * center,
                          sphere.radius * compute_spectral_norm_bound(linear) +
                              8 * unit_roundoff<double> * max_component(term_magnitudes));
}

Sphere to_float(const DSphere& sphere) {
  if (sphere.empty()) return {};
  validate_finite_sphere("sphere", sphere);
  const Sphere nearest{sphere.center, static_cast<float>(sphere.radius)};
  if (DSphere{nearest.center, nearest.radius} == sphere) return nearest;
  return round_outward<float>(sphere.center, glm::dvec3(0), sphere.radius);
}

template <class T>
bool contains(const BasicSphere<T>& sphere, const glm::vec<3, T>& point) {
  return compute_distance(sphere.center, point) <= sphere.radius;
}

template <class T>
bool contains(const BasicSphere<T>& outer, const BasicSphere<T>& inner) {
  return inner.empty() || compute_distance(outer.center, inner.center) <= double{outer.radius} - inner.radius;
}

template <class T>
bool intersects(const BasicSphere<T>& a, const BasicSphere<T>& b) {
  const double max_distance = (double{a.radius} + b.radius) * (1 + 8 * unit_roundoff<double>);
  return !a.empty() && !b.empty() && compute_distance(a.center, b.center) <= max_distance;
}

bool intersects(const Frustum& frustum, const Sphere& sphere) {
  const glm::dvec4 center(sphere.center, 1);
  return !sphere.empty() && std::ranges::all_of(frustum.planes, [&](const glm::dvec4& plane) {
    // The margin covers the rounding of the plane to float.
    const double margin = 2 * unit_roundoff<float> * glm::dot(glm::abs(plane), glm::abs(center));
    return glm::dot(plane, center) + sphere.radius + margin >= 0;
  });
}

// Haines and others, "Precision improvements for ray/sphere intersection", Ray Tracing Gems, 2019. Measuring
// from the point of closest approach stays accurate for small, distant spheres, where the textbook
// discriminant cancels.
template <class T>
std::optional<T> raycast(const BasicSphere<T>& sphere, const BasicRay<T>& ray) {
  if (!is_finite(ray.direction) || !(ray.max_t >= 0)) return std::nullopt;
  if (contains(sphere, ray.origin)) return 0;
  const double direction_length = compute_robust_length(ray.direction);
  const glm::dvec3 direction = glm::dvec3(ray.direction) / direction_length;
  const glm::dvec3 offset = glm::dvec3(sphere.center) - glm::dvec3(ray.origin);
  const double closest_approach = glm::dot(offset, direction);
  const double distance_to_line = compute_robust_length(offset - closest_approach * direction);
  if (!(closest_approach > 0 && distance_to_line <= sphere.radius)) return std::nullopt;
  const double half_chord =
      std::sqrt(sphere.radius - distance_to_line) * std::sqrt(sphere.radius + distance_to_line);
  const auto t = static_cast<T>(std::max(closest_approach - half_chord, 0.0) / direction_length);
  return t <= ray.max_t ? std::optional(t) : std::nullopt;
}

template Sphere merge(const Sphere&, const Sphere&);
template DSphere merge(const DSphere&, const DSphere&);
template Sphere transformed(const Sphere&, const glm::mat4&);
template DSphere transformed(const DSphere&, const glm::dmat4&);
template bool contains(const Sphere&, const glm::vec3&);
template bool contains(const DSphere&, const glm::dvec3&);
template bool contains(const Sphere&, const Sphere&);
template bool contains(const DSphere&, const DSphere&);
template bool intersects(const Sphere&, const Sphere&);
template bool intersects(const DSphere&, const DSphere&);
template std::optional<float> raycast(const Sphere&, const Ray&);
template std::optional<double> raycast(const DSphere&, const DRay&);

}  // namespace orrery
