// Ray intersection with the triangles of a mesh, with the alpha test of their material.
#pragma once

#include <orrery/scene/scene.hpp>

namespace orrery::detail::scene {

struct TriangleHit {
  double t;
  /// Oriented against the ray, and not normalised.
  glm::dvec3 normal;
  /// An index into `Mesh::triangles`.
  std::uint32_t triangle;
  /// The barycentric coordinates of the hit.
  glm::dvec3 weights;
};

/// Returns the nearest intersection of `ray` with `mesh` at which `material` is not transparent. `positions`
/// replaces `mesh.positions`. If `only_triangle` is set, no other triangle is tested; otherwise the time is
/// linear in the size of `mesh`.
std::optional<TriangleHit> pick_triangles(const Mesh& mesh, std::span<const glm::vec3> positions,
                                          const Material& material, DRay ray,
                                          std::optional<std::uint32_t> only_triangle = {});

}  // namespace orrery::detail::scene
