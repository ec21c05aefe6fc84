#include "cover/sampled_part.hpp"

#include "bounds/round_outward.hpp"
#include "cover/overshoot.hpp"
#include "cover/power_diagram.hpp"

namespace orrery::detail::cover {

std::optional<glm::dvec4> to_normalized_plane(const std::optional<glm::dvec4>& plane,
                                              const Similarity& to_world) {
  if (!plane) return std::nullopt;
  return glm::dvec4(glm::dvec3(*plane),
                    (plane->w + glm::dot(glm::dvec3(*plane), to_world.translation)) / to_world.scale);
}

SampledPart::SampledPart(const CoverPart& part, bool weight_by_density)
    : mesh(part.triangles),
      floor(part.floor ? std::optional(*part.floor / compute_robust_length(*part.floor)) : std::nullopt),
      rounding(part.rounding),
      samples(mesh, to_normalized_plane(floor, mesh.to_world()), weight_by_density) {}

void SampledPart::add_missing_obstacles(std::span<const DSphere> normalized_spheres,
                                        double expected_overshoot) {
  std::vector<glm::dvec3> witnesses;
  for (const OvershootBounds& overshoot : estimate_overshoots(mesh, normalized_spheres, expected_overshoot)) {
    if (overshoot.lower > expected_overshoot * 1.003) witnesses.push_back(overshoot.witness);
  }
  samples.add_obstacles(witnesses);
}

void SampledPart::add_missing_points(std::span<DSphere> normalized_spheres, double min_depth) {
  const std::vector<ClippedCell> cells = clip_power_cells(
      mesh, normalized_spheres, [&](const glm::dvec3& point) { return samples.must_cover(point); });
  for (std::size_t i = 0; i < normalized_spheres.size(); ++i) {
    const double min_distance = std::max(0.0, normalized_spheres[i].radius - min_depth);
    for (int octant = 0; octant < ClippedCell::octant_count; ++octant) {
      if (cells[i].squared_distances[octant] > min_distance * min_distance)
        samples.add_point(cells[i].farthest_vertices[octant]);
    }
    normalized_spheres[i].radius = cells[i].covering_radius();
  }
  samples.rebuild_blocks();
}

Cover SampledPart::certify_cover(std::vector<DSphere> normalized_spheres) const {
  const Similarity& to_world = mesh.to_world();
  const bool is_bounding_sphere =
      normalized_spheres.size() == 1 && normalized_spheres[0] == mesh.data().bounds;
  const double radius_margin = is_bounding_sphere ? 0 : cover_error_margin;
  Cover cover;
  for (const auto& [center, radius] : normalized_spheres) {
    const DSphere& sphere = cover.spheres.emplace_back(bounds::round_outward<double>(
        to_world.translation, center * to_world.scale, (radius + radius_margin) * to_world.scale + rounding));
    if (floor) {
      cover.below_floor =
          std::max(cover.below_floor, sphere.radius - glm::dot(*floor, glm::dvec4(sphere.center, 1)));
    }
  }
  // The bound must hold for the spheres that are returned, with their margins and rounding.
  for (std::size_t i = 0; i < normalized_spheres.size(); ++i) {
    normalized_spheres[i] = {to_world.apply_inverse(cover.spheres[i].center),
                             cover.spheres[i].radius / to_world.scale};
  }
  cover.overshoot =
      (certify_overshoot(mesh, normalized_spheres) + cover_error_margin) * to_world.scale + rounding;
  std::ranges::stable_sort(cover.spheres, std::greater(), &DSphere::radius);
  return cover;
}

}  // namespace orrery::detail::cover
