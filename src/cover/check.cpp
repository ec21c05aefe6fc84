#include <orrery/collision/shape_queries.hpp>
#include <orrery/cover/check.hpp>

#include "cover/overshoot.hpp"
#include "cover/power_diagram.hpp"
#include "geometry/validate.hpp"

#include <tbb/parallel_for.h>

#include <atomic>
#include <numbers>

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::cover;

namespace {

/// The number of quasi-Monte Carlo samples for an estimate of area or volume.
constexpr std::size_t check_sample_count = std::size_t{1} << 17U;

/// Returns the fraction of the indices in [0, `count`) that satisfy `predicate`, which is called in parallel.
template <class Predicate>
double measure_fraction(std::size_t count, const Predicate& predicate) {
  std::atomic<std::size_t> match_count = 0;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count), [&](const auto& range) {
    std::size_t local_count = 0;
    for (std::size_t i = range.begin(); i < range.end(); ++i) local_count += predicate(i) ? 1 : 0;
    match_count += local_count;
  });
  return static_cast<double>(match_count) / static_cast<double>(count);
}

/// Validates `spheres`, and returns the non-empty ones in the normalised coordinates of `mesh`.
std::vector<DSphere> to_normalized_spheres(const CoverMesh& mesh, std::span<const DSphere> spheres) {
  std::vector<DSphere> normalized_spheres;
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    if (spheres[i].empty()) continue;
    const DSphere& normalized = normalized_spheres.emplace_back(
        mesh.to_world().apply_inverse(spheres[i].center), spheres[i].radius / mesh.to_world().scale);
    if (!(glm::length(normalized.center) + normalized.radius < 1e9)) {
      throw_error(
          "spheres[{}] must be finite and within 1e9 times the mesh's size, got center {} and radius {}", i,
          format_vector(spheres[i].center), spheres[i].radius);
    }
  }
  return normalized_spheres;
}

/// Returns an upper bound on the distance to the nearest of `spheres` from any point that is on `mesh` or
/// satisfies `is_interior`, which may be empty. `sphere_shape` is the shape of `spheres`.
///
/// The gap at any vertex of a clipped power cell is a lower bound, and the largest radius increase that would
/// cover a cell is an upper bound. They meet when the diagram is that of the spheres inflated by the true
/// gap, so each iteration inflates the spheres by the lower bound.
double bound_max_gap(const CoverMesh& mesh, std::span<const DSphere> spheres, const Shape& sphere_shape,
                     const std::function<bool(const glm::dvec3&)>& is_interior,
                     const ProgressCallback& progress) {
  constexpr int max_iterations = 12;
  constexpr double tolerance = 1e-4;
  double lower = 0;
  double upper = infinity<double>;
  for (int iteration = 0; iteration < max_iterations && upper > lower * (1 + tolerance); ++iteration) {
    std::vector<DSphere> inflated(spheres.begin(), spheres.end());
    for (DSphere& sphere : inflated) sphere.radius += lower;
    const std::vector<ClippedCell> cells = clip_power_cells(mesh, inflated, is_interior);
    double max_radius_increase = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      max_radius_increase = std::max(max_radius_increase, cells[i].covering_radius() - spheres[i].radius);
      for (int octant = 0; octant < ClippedCell::octant_count; ++octant) {
        if (cells[i].has_vertex(octant))
          lower =
              std::max(lower, closest_point(sphere_shape, {}, cells[i].farthest_vertices[octant]).distance);
      }
    }
    upper = std::min(upper, max_radius_increase);
    progress(1.0 / max_iterations);
  }
  return upper;
}

/// Returns the volume of `mesh`: exact for a single closed component, and otherwise estimated by sampling the
/// bounding box.
double measure_mesh_volume(const CoverMesh& mesh) {
  const ShapeData& data = mesh.winding_data();
  if (mesh.is_closed() && mesh.data().has_one_component()) {
    double signed_volume = 0;
    for (std::uint32_t slot = 0; slot < data.bvh.slot_count(); ++slot) {
      const auto [a, b, c] = data.bvh.vertices(slot);
      if (data.bvh.is_solid(slot)) signed_volume += glm::dot(a, glm::cross(b, c)) / 6;
    }
    return std::abs(signed_volume);
  }
  const glm::dvec3 half_extents = data.box.half_extents;
  const double inside_fraction = measure_fraction(
      check_sample_count / 2, [&](std::size_t i) { return mesh.contains(mesh.sample_bounding_box(i)); });
  return 8 * half_extents.x * half_extents.y * half_extents.z * inside_fraction;
}

/// Estimates the volume of the union of `spheres`. Each contributes the part that is outside all larger ones.
double measure_union_volume(std::vector<DSphere> spheres, const ProgressCallback& progress) {
  std::ranges::sort(spheres, std::greater(), &DSphere::radius);
  const std::size_t samples_per_sphere = 64 + check_sample_count / spheres.size();
  double volume = 0;
  std::vector<DSphere> larger_neighbors;
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    const DSphere& sphere = spheres[i];
    const auto overlaps_sphere = [&](const DSphere& other) {
      return glm::distance(other.center, sphere.center) < other.radius + sphere.radius;
    };
    larger_neighbors.clear();
    std::ranges::copy_if(std::span(spheres).first(i), std::back_inserter(larger_neighbors), overlaps_sphere);
    const double exclusive_fraction = measure_fraction(samples_per_sphere, [&](std::size_t sample_index) {
      const glm::dvec3 sample = sample_unit_cube(sample_index + i);
      const glm::dvec3 point =
          sphere.center + sphere.radius * std::cbrt(sample.z) * sample_unit_sphere(sample.x, sample.y);
      return std::ranges::none_of(larger_neighbors, [&](const DSphere& other) {
        return length2(point - other.center) <= other.radius * other.radius;
      });
    });
    volume += exclusive_fraction * 4 / 3 * std::numbers::pi * std::pow(sphere.radius, 3);
    progress(1 / static_cast<double>(spheres.size()));
  }
  return volume;
}

/// Checks `spheres` against a mesh whose vertices all equal `point`, in the input's coordinates. Such a mesh
/// has no size from which to derive normalised coordinates.
CoverCheck check_point_cover(const glm::dvec3& point, std::span<const DSphere> spheres) {
  double gap = infinity<double>;
  double overshoot = 0;
  for (const auto& [i, sphere] : std::views::enumerate(spheres)) {
    const auto& [center, radius] = sphere;
    if (radius < 0) continue;
    if (!is_finite(glm::dvec4(center, radius)))
      throw_error("spheres[{}] must be finite, got center {} and radius {}", i, format_vector(center),
                  radius);
    gap = std::min(gap, std::max(0.0, glm::distance(center, point) - radius));
    overshoot = std::max(overshoot, glm::distance(center, point) + radius);
  }
  return {.uncovered = gap > 0 ? 1.0 : 0.0, .worst_gap = gap, .solid_gap = gap, .overshoot = overshoot};
}

/// Checks `spheres`, in the input's coordinates, against `mesh`. It is 90% of the work that `progress`
/// tracks.
CoverCheck check_mesh_cover(const CoverMesh& mesh, std::span<const DSphere> spheres,
                            ProgressTracker& progress) {
  const std::vector<DSphere> normalized_spheres = to_normalized_spheres(mesh, spheres);
  const double scale = mesh.to_world().scale;
  CoverCheck check{.uncovered = 1,
                   .worst_gap = infinity<double>,
                   .solid_gap = infinity<double>,
                   .area = mesh.area() * scale * scale,
                   .mesh_volume = measure_mesh_volume(mesh) * std::pow(scale, 3)};
  if (normalized_spheres.empty()) return check;
  progress.add_progress(0.05);

  const Shape sphere_shape = Shape::spheres(normalized_spheres);
  check.worst_gap =
      bound_max_gap(mesh, normalized_spheres, sphere_shape, {}, progress.make_stage_callback(0.15)) * scale;
  check.solid_gap = check.worst_gap;
  if (mesh.is_closed()) {
    const auto is_interior = [&](const glm::dvec3& point) { return mesh.contains(point); };
    check.solid_gap =
        std::max(check.worst_gap, bound_max_gap(mesh, normalized_spheres, sphere_shape, is_interior,
                                                progress.make_stage_callback(0.15)) *
                                      scale);
  }
  const auto is_sample_uncovered = [&](std::size_t i) {
    return !contains(sphere_shape, {}, mesh.sample_surface(i, check_sample_count, 0.5).position);
  };
  check.uncovered = check.worst_gap == 0 ? 0 : measure_fraction(check_sample_count, is_sample_uncovered);
  check.overshoot = certify_overshoot(mesh, normalized_spheres, progress.make_stage_callback(0.5)) * scale;
  check.sphere_volume =
      measure_union_volume(normalized_spheres, progress.make_stage_callback(0.05)) * std::pow(scale, 3);
  return check;
}

}  // namespace

double measure_overshoot(const TriangleView& triangles, std::span<const DSphere> spheres) {
  const CoverMesh mesh(triangles);
  if (mesh.data().max_radius == 0) return check_point_cover(triangles[0][0], spheres).overshoot;
  return certify_overshoot(mesh, to_normalized_spheres(mesh, spheres)) * mesh.to_world().scale;
}

CoverCheck check_cover(const TriangleView& triangles, std::span<const DSphere> spheres,
                       const std::function<bool(double)>& progress) {
  ProgressTracker tracker(progress);
  const CoverMesh mesh(triangles);
  tracker.add_progress(0.1);
  const CoverCheck check = mesh.data().max_radius == 0 ? check_point_cover(triangles[0][0], spheres)
                                                       : check_mesh_cover(mesh, spheres, tracker);
  tracker.add_progress(1);
  return check;
}

}  // namespace orrery
