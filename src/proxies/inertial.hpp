// The mass that a simulator must be given, because it would otherwise sum the masses of overlapping hulls.
#pragma once

#include <orrery/proxies/hull_model.hpp>

#include "robot/dynamics.hpp"

#include <span>

namespace orrery::detail::proxies {

using robot::Inertial;

/// Throws Error unless `density`, in kg/m^3, is positive and finite.
void validate_density(double density);

/// Returns the mass distribution of `mesh` at `density`, as `compute_decomposed_moments` defines it. `hulls`
/// are in the same space once translated by `hull_offset`.
Inertial compute_inertial(const Mesh& mesh, std::span<const ConvexHull> hulls, const glm::dvec3& hull_offset,
                          double density);

/// Returns the sum of the mass distributions of the shapes of `link` at `density`, as MuJoCo computes it for
/// a link with no inertial. Meshes that bound no solid count as a shell.
Inertial compute_link_inertial(const Robot::Link& link, double density);

/// A model's hulls and mass distribution in a simulator's axes. Both are relative to `origin`.
struct SimulatedBody {
  std::vector<ConvexHull> hulls;
  Inertial inertial;
  glm::dvec3 origin;
};

/// Returns `hulls`, whose vertices are relative to `origin` in the world space of `model`, with the result of
/// `compute_inertial`. If `model.is_y_up`, everything is rotated so that +Z is up.
SimulatedBody make_simulated_body(const Model& model, std::vector<ConvexHull> hulls, const glm::dvec3& origin,
                                  double density);

}  // namespace orrery::detail::proxies
