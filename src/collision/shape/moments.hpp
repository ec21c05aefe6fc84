// Volume integrals of shapes, from which mass and inertia follow.
#pragma once

#include "collision/shape/shape_data.hpp"
#include "collision/shape/transformed_shape.hpp"

namespace orrery::detail::collision {

/// The volume integrals of 1, x and x x^T over a solid. They are additive over disjoint solids.
struct Moments {
  double volume = 0;
  glm::dvec3 first{0};
  glm::dmat3 second{0};

  /// Adds `weight * other`.
  void add(const Moments& other, double weight = 1) {
    volume += weight * other.volume;
    first += weight * other.first;
    second += weight * other.second;
  }
  /// Returns the moments of the solid after `transform`.
  [[nodiscard]] Moments transformed(const Similarity& transform) const;

  /// The centroid. This and the next two require a nonzero volume.
  [[nodiscard]] glm::dvec3 get_center() const { return first / volume; }
  /// Returns the integral of x x^T about the centroid.
  [[nodiscard]] glm::dmat3 compute_covariance() const;
  /// Returns the inertia tensor about the centroid, at unit density.
  [[nodiscard]] glm::dmat3 compute_inertia() const;
};

/// Returns the moments of `shape` in its stored coordinates. For a mesh, only its solid components
/// contribute.
Moments compute_moments(const ShapeData& shape);

/// Returns the moments of a unit mass at `point`.
Moments compute_point_moments(const glm::dvec3& point);

/// Returns the moments of `shape` at `transform`, about the world-space point `origin`.
Moments compute_moments_about(const Shape& shape, const Transform& transform, const glm::dvec3& origin);

/// Whether the symmetric `matrix` is positive definite.
bool is_positive_definite(const glm::dmat3& matrix);

/// Whether `mesh_moments` can belong to a solid inside a cover with the volume `cover_volume`. An open mesh,
/// or one with overlapping or inconsistently wound components, can fail this test.
bool is_plausible_solid(const Moments& mesh_moments, double cover_volume);

}  // namespace orrery::detail::collision
