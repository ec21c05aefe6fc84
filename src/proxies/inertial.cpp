#include "proxies/inertial.hpp"

#include "core/validate.hpp"
#include "cover/hull_moments.hpp"
#include "proxies/centered_mesh.hpp"
#include "robot/link_model.hpp"

#include <ranges>

namespace orrery::detail::proxies {
namespace {

/// Converts `moments` about `origin`. Throws Error if the inertia overflows.
Inertial to_inertial(const collision::Moments& moments, const glm::dvec3& origin, double density) {
  if (!(moments.volume > 0)) return {.center = origin};
  const Inertial inertial{density * moments.volume, origin + moments.get_center(),
                          density * moments.compute_inertia()};
  if (!is_finite(inertial.inertia))
    throw_error("the inertia must be finite, but the mass is {} kg at a density of {} kg/m^3", inertial.mass,
                density);
  return inertial;
}

collision::Moments compute_primitive_moments(const Robot::Primitive& primitive, const glm::dvec3& origin) {
  using enum Robot::Primitive::Type;
  const glm::dvec3& size = primitive.size;
  if (size.x == 0 || (primitive.type != capsule && size.y == 0) || (primitive.type == box && size.z == 0))
    return {};
  Transform transform{primitive.origin[3], glm::quat_cast(glm::dmat3(primitive.origin))};
  if (primitive.type == box) return collision::compute_moments_about(Shape::box(size), transform, origin);
  // The shapes are along y, and the primitives along z.
  transform.rotation *= glm::normalize(glm::dquat(1, 1, 0, 0));
  const glm::dvec3 end(0, size.y / 2, 0);
  return collision::compute_moments_about(
      primitive.type == cylinder ? Shape::cylinder(size.x, size.y) : Shape::capsule(-end, end, size.x),
      transform, origin);
}

}  // namespace

void validate_density(double density) { validate_range("density", density, Interval::positive(), "kg/m^3"); }

Inertial compute_inertial(const Mesh& mesh, std::span<const ConvexHull> hulls, const glm::dvec3& hull_offset,
                          double density) {
  std::vector<Shape> shapes;
  for (const ConvexHull& hull : hulls) shapes.push_back(Shape::hull(hull.vertices).translated(hull_offset));
  const glm::dvec3 origin = shapes[0].bounds().center;
  const collision::Moments moments =
      detail::cover::compute_decomposed_moments(shapes, {mesh.positions, mesh.triangles}, origin);
  return to_inertial(moments, origin, density);
}

Inertial compute_link_inertial(const Robot::Link& link, double density) {
  const glm::dvec3 origin =
      link.spheres.empty() ? glm::dvec3(link.mesh.positions.at(0)) : link.spheres[0].center;
  collision::Moments moments;
  for (const DSphere& sphere : link.spheres)
    moments.add(collision::compute_moments_about(Shape::sphere(sphere), {}, origin));
  auto triangles = link.mesh.triangles;
  for (const Robot::Primitive& primitive : std::views::reverse(link.primitives)) {
    const auto first = triangles.begin() + static_cast<std::ptrdiff_t>(primitive.first_triangle);
    triangles.erase(first, first + static_cast<std::ptrdiff_t>(primitive.triangle_count));
    moments.add(compute_primitive_moments(primitive, origin));
  }
  if (!triangles.empty()) {
    const Shape hull = Shape::hull(link.mesh.positions);
    moments.add(
        detail::cover::compute_decomposed_moments({&hull, 1}, {link.mesh.positions, triangles}, origin));
  }
  return to_inertial(moments, origin, density);
}

SimulatedBody make_simulated_body(const Model& model, std::vector<ConvexHull> hulls, const glm::dvec3& origin,
                                  double density) {
  const CenteredMesh centered(model);
  centered.validate_has_triangles();
  Inertial inertial = compute_inertial(centered.mesh, hulls, origin - centered.origin, density);
  inertial.center += centered.origin - origin;
  if (!model.is_y_up) return {std::move(hulls), inertial, origin};

  // The rotation permutes and negates coordinates, so it is exact.
  const glm::dmat3 rotation(robot::y_up_to_z_up);
  for (ConvexHull& hull : hulls) {
    for (glm::vec3& vertex : hull.vertices) vertex = glm::mat3(rotation) * vertex;
  }
  return {std::move(hulls),
          {inertial.mass, rotation * inertial.center, rotation * inertial.inertia * glm::transpose(rotation)},
          rotation * origin};
}

}  // namespace orrery::detail::proxies
