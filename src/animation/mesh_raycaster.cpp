#include "animation/mesh_raycaster.hpp"

#include <orrery/bounds/sphere_ops.hpp>

#include "bounds/spectral_norm.hpp"
#include "geometry/projected_ray.hpp"

#include <ranges>

namespace orrery::detail::animation {
namespace {

/// Returns a sphere around `cluster` in `pose`. `norms` caches the norm of each matrix, and is negative where
/// that is not known yet.
DSphere bound_cluster(const TriangleCluster& cluster, const MeshPose& pose, double relative_error,
                      std::span<double> norms) {
  const ClusterBounds& bounds = cluster.bounds;
  double radius = bounds.sphere.radius;
  for (const auto [weight, max_offset] : std::views::zip(pose.morph_weights, bounds.max_offsets))
    radius += std::abs(weight) * max_offset;
  const auto move_center = [&](std::uint32_t slot) {
    return glm::dvec4(bounds.sphere.center, 1) * glm::dmat3x4(pose.matrices[slot]);
  };
  const glm::dvec3 center = move_center(cluster.main_slot);
  double max_norm = 0;
  double max_shift = 0;
  double weighted_shift = 0;
  for (const auto [slot, max_weight] : bounds.influences) {
    if (norms[slot] < 0) norms[slot] = bounds::compute_spectral_norm_bound(glm::dmat3(pose.matrices[slot]));
    max_norm = std::max(max_norm, norms[slot]);
    if (slot == cluster.main_slot) continue;
    const double shift = glm::distance(move_center(slot), center);
    max_shift = std::max(max_shift, shift);
    weighted_shift += max_weight * shift;
  }
  // This bounds the terms of a deformed vertex, including the translations.
  const double magnitude =
      glm::length(center) + max_shift + max_norm * (2 * glm::length(bounds.sphere.center) + radius);
  return {center, std::min(max_shift, weighted_shift) + max_norm * radius + relative_error * magnitude};
}

}  // namespace

MeshRaycaster::MeshRaycaster(const Mesh& mesh, bool is_skinned)
    : mesh_{.positions = mesh.positions, .triangles = {}, .joint_sets = mesh.joint_sets},
      clusters_(make_triangle_clusters(mesh, is_skinned)) {
  for (const MorphTarget& target : mesh.morph_targets)
    mesh_.morph_targets.emplace_back().positions = target.positions;
}

std::optional<MeshRaycaster::Hit> MeshRaycaster::raycast(DRay ray, const MeshPose& pose,
                                                         double relative_error) const {
  thread_local std::vector<double> norms;
  norms.assign(pose.matrices.size(), -1);
  const ProjectedRay projected_ray(ray);
  const auto project_vertex = [&](std::uint32_t vertex) {
    return projected_ray.project_position(deform_position(mesh_, pose, vertex));
  };
  std::optional<Hit> nearest;
  for (const TriangleCluster& cluster : clusters_) {
    if (!orrery::raycast(bound_cluster(cluster, pose, relative_error, norms), ray)) continue;
    for (const glm::uvec3& triangle : cluster.triangles) {
      const std::optional<ProjectedRay::Hit> hit = ProjectedRay::intersect_triangle(
          project_vertex(triangle.x), project_vertex(triangle.y), project_vertex(triangle.z), ray.max_t);
      if (!hit) continue;
      ray.max_t = hit->t;
      nearest = {hit->t, find_main_slot(mesh_, pose.is_skinned(), triangle[find_max_index(hit->weights)])};
    }
  }
  return nearest;
}

}  // namespace orrery::detail::animation
