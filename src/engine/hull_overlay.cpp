#include "engine/hull_overlay.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>

#include "collision/shape/shape_data.hpp"
#include "collision/shape/transformed_shape.hpp"

#include <numbers>

namespace orrery::detail::engine {
namespace {

using collision::Convex;
using collision::TransformedShape;

/// Returns the linear RGB colour of hull `index`. Steps of the golden ratio spread any number of hues evenly,
/// and three levels of brightness separate those that are close.
glm::vec4 compute_hull_color(std::size_t index) {
  const double hue = glm::fract(static_cast<double>(index) * std::numbers::phi);
  const glm::dvec3 wave = 0.5 + 0.5 * glm::cos(2 * std::numbers::pi * (hue - glm::dvec3(0, 1, 2) / 3.0));
  const double brightness = 0.8 - 0.2 * static_cast<double>(index % 3);
  return {brightness * (0.06 + 0.94 * wave * wave), 1};
}

/// Returns the polytope of `hull` at `transform`. It refers to the data of `hull`.
Convex get_polytope(const Shape& hull, const Transform& transform) {
  const TransformedShape shape(hull, transform);
  return shape.data->convex.transformed(shape.to_world);
}

/// Returns the Minkowski sum of the hull `part` and an octahedron of radius `margin`, relative to `origin`.
Shape inflate_hull(const Collider::Part& part, const glm::dvec3& origin, double margin) {
  const Convex polytope = get_polytope(part.shape, part.at);
  std::vector<glm::vec3> points;
  for (const glm::dvec3& vertex : polytope.hull->vertices()) {
    const glm::dvec3 position = polytope.transform_local_point(vertex) - origin;
    for (int axis = 0; axis < 3; ++axis) {
      points.emplace_back(position - glm::dmat3(margin)[axis]);
      points.emplace_back(position + glm::dmat3(margin)[axis]);
    }
  }
  return Shape::hull(points);
}

/// Appends the faces of `hull` to `mesh`, with face normals and the vertex colour `color`.
void append_hull_faces(Mesh& mesh, const Shape& hull, const glm::vec4& color) {
  const Convex polytope = get_polytope(hull, {});
  for (const auto& [normal, vertex_indices] : polytope.hull->faces()) {
    const std::size_t first = mesh.positions.size();
    for (const std::uint32_t index : vertex_indices) {
      mesh.positions.emplace_back(polytope.transform_local_point(polytope.hull->vertices()[index]));
      mesh.normals.emplace_back(normal);
      mesh.colors.push_back(color);
    }
    for (std::size_t i = 2; i < vertex_indices.size(); ++i)
      mesh.triangles.emplace_back(first, first + i - 1, first + i);
  }
}

}  // namespace

Object add_hull_overlay(Scene& scene, std::span<const Collider::Part> parts, Object parent) {
  // Flat faces of the hulls are coplanar with the model's and with each other's. Margins of 0.1% to 0.2% of
  // the bounding radius, which vary between hulls, prevent z-fighting.
  constexpr double min_relative_margin = 1e-3;
  constexpr std::size_t margin_count = 5;
  std::vector<Collider::Part> hulls;
  std::vector<DSphere> hull_bounds;
  for (const Collider::Part& part : parts) {
    if (part.shape.kind() != Shape::Kind::hull) continue;
    hulls.push_back(part);
    hull_bounds.push_back(part.shape.bounds(part.at));
  }
  if (hulls.empty()) return {};

  const DSphere bounds = enclosing_sphere(hull_bounds);
  Mesh mesh;
  for (std::size_t i = 0; i < hulls.size(); ++i) {
    const double margin =
        min_relative_margin * bounds.radius * (1 + static_cast<double>(i % margin_count) / margin_count);
    append_hull_faces(mesh, inflate_hull(hulls[i], bounds.center, margin), compute_hull_color(i));
  }
  return scene.add(Geometry(std::move(mesh), {.levels = false}), {.color = glm::vec4(1), .roughness = 0.8F},
                   {.position = bounds.center}, parent);
}

}  // namespace orrery::detail::engine
