// Mass properties of shapes.
#pragma once

#include <orrery/physics/collider.hpp>

#include "collision/shape/moments.hpp"

namespace orrery::detail::physics {

using namespace collision;

/// Returns the mass properties at unit density of `moments` about `origin`. The volume and the inertia are
/// zero unless `moments.volume` is positive.
MassProperties to_mass_properties(const Moments& moments, const glm::dvec3& origin);

/// Returns the sum of the mass properties of `parts`. The moments are taken about the first part's centre,
/// which avoids cancellation for a shape that is far from its origin.
MassProperties compute_mass_properties(std::span<const Collider::Part> parts);

/// Returns a large sphere inside `shape`, in its stored coordinates. For a mesh, the sphere is empty.
DSphere compute_inner_sphere(const ShapeData& shape);

/// Returns a rotation whose columns are the eigenvectors of the symmetric `matrix`.
glm::dmat3 compute_principal_axes(glm::dmat3 matrix);

}  // namespace orrery::detail::physics
