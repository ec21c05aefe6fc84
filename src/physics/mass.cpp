#include "physics/mass.hpp"

namespace orrery::detail::physics {

MassProperties to_mass_properties(const Moments& moments, const glm::dvec3& origin) {
  if (!(moments.volume > 0)) return {.center = origin};
  return {moments.volume, origin + moments.get_center(), moments.compute_inertia()};
}

MassProperties compute_mass_properties(std::span<const Collider::Part> parts) {
  const glm::dvec3 origin = parts[0].shape.bounds(parts[0].at).center;
  Moments total;
  for (const Collider::Part& part : parts) total.add(compute_moments_about(part.shape, part.at, origin));
  return to_mass_properties(total, origin);
}

DSphere compute_inner_sphere(const ShapeData& shape) {
  const Convex& convex = shape.convex;
  if (shape.kind == Shape::Kind::mesh) return {};
  if (shape.kind == Shape::Kind::spheres) return std::ranges::max(shape.spheres, {}, &DSphere::radius);
  if (shape.kind == Shape::Kind::box || shape.kind == Shape::Kind::cylinder)
    return {convex.origin(), std::min({convex.scale().x, convex.scale().y, convex.scale().z})};
  if (shape.kind != Shape::Kind::hull) return {shape.bounds.center, convex.radius};
  const MassProperties mass = to_mass_properties(compute_moments(shape), glm::dvec3(0));
  if (mass.volume == 0) return {convex.origin(), 0};
  DSphere sphere{mass.center, infinity<double>};
  for (const Hull::Face& face : convex.hull->faces())
    sphere.radius = std::min(
        sphere.radius,
        glm::dot(face.normal, convex.transform_local_point(convex.hull->vertices()[face.vertex_indices[0]]) -
                                  sphere.center));
  return {sphere.center,
          std::max(sphere.radius, 0.0)};  // Rounding can put a thin hull's centroid outside it.
}

// The cyclic Jacobi eigenvalue method: each rotation zeroes one off-diagonal element.
glm::dmat3 compute_principal_axes(glm::dmat3 matrix) {
  glm::dmat3 axes(1);
  for (int sweep = 0; sweep < 24; ++sweep) {
    const int p = sweep % 3, q = (sweep + 1) % 3;
    if (std::abs(matrix[p][q]) <= 1e-12 * (matrix[p][p] + matrix[q][q])) continue;
    const double angle = std::atan(2 * matrix[p][q] / (matrix[p][p] - matrix[q][q])) / 2;
    glm::dmat3 rotation(1);
    rotation[p][p] = rotation[q][q] = std::cos(angle);
    rotation[p][q] = std::sin(angle);
    rotation[q][p] = -rotation[p][q];
    matrix = glm::transpose(rotation) * matrix * rotation;
    axes *= rotation;
  }
  return axes;
}

}  // namespace orrery::detail::physics
