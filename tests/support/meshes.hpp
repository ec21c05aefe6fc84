// Procedural test meshes with known geometry.
#pragma once

#include "support/reference_geometry.hpp"

#include <orrery/geometry.hpp>

#include <vector>

namespace orrery::test {

/// An unindexed mesh, with three vertices for each triangle.
struct TriangleSoup {
  std::vector<glm::vec3> vertices;

  [[nodiscard]] TriangleView view() const { return TriangleView(vertices); }
  [[nodiscard]] std::size_t size() const { return vertices.size() / 3; }
  /// Reverses the winding of one triangle.
  void flip(std::size_t triangle) { std::swap(vertices[3 * triangle], vertices[3 * triangle + 1]); }

  TriangleSoup& append(const TriangleSoup& other, const Transform& transform = {}) {
    for (const glm::vec3& vertex : other.vertices) vertices.emplace_back(transform(vertex));
    return *this;
  }

  [[nodiscard]] std::vector<Triangle> triangles(const Transform& transform = {}) const {
    std::vector<Triangle> transformed;
    for (std::size_t i = 0; i < vertices.size(); i += 3)
      transformed.push_back({transform(vertices[i]), transform(vertices[i + 1]), transform(vertices[i + 2])});
    return transformed;
  }
};

/// Tessellates the cube [-1, 1]^3 into `12 * subdivisions^2` triangles, and maps each vertex through
/// `deform`. The triangles of the +y face come last.
template <class Deformation>
TriangleSoup make_deformed_cube(int subdivisions, const Deformation& deform) {
  TriangleSoup soup;
  for (const int axis : {0, 2, 1}) {
    for (const int side : {-1, 1}) {
      for (int cell = 0; cell < subdivisions * subdivisions; ++cell) {
        for (const int cell_vertex : {0, 1, 3, 0, 3, 2}) {
          const int u = cell % subdivisions + cell_vertex % 2;
          const int v = cell / subdivisions + cell_vertex / 2;
          glm::dvec3 point;
          point[axis] = side;
          point[(axis + 1) % 3] = side * (2.0 * u - subdivisions) / subdivisions;
          point[(axis + 2) % 3] = (2.0 * v - subdivisions) / subdivisions;
          soup.vertices.emplace_back(deform(point));
        }
      }
    }
  }
  return soup;
}

/// Returns `mesh` with the winding of every triangle reversed.
inline TriangleSoup invert_mesh(TriangleSoup mesh) {
  for (std::size_t i = 0; i < mesh.size(); ++i) mesh.flip(i);
  return mesh;
}

/// Returns a box with edge lengths `size`, centred on the origin.
inline TriangleSoup make_box_mesh(const glm::dvec3& size, int subdivisions = 1) {
  return make_deformed_cube(subdivisions, [&](const glm::dvec3& point) { return point * size / 2.0; });
}

/// Returns a unit sphere, displaced radially by a sinusoid of amplitude `bump_height`.
inline TriangleSoup make_sphere_mesh(int subdivisions, double bump_height = 0) {
  return make_deformed_cube(subdivisions, [&](const glm::dvec3& point) {
    const glm::dvec3 direction = glm::normalize(point);
    return direction *
           (1 + bump_height * std::sin(5 * direction.x + 1) * std::cos(4 * direction.y + 3 * direction.z));
  });
}

/// Returns the surface that `profile`, a list of (radius, y), sweeps around the y axis.
inline TriangleSoup make_revolved_mesh(std::span<const glm::dvec2> profile, int side_count) {
  const auto get_vertex = [&](std::size_t point, int side) {
    const double angle = 2 * std::numbers::pi * (side % side_count) / side_count;
    return glm::vec3(profile[point].x * std::cos(angle), profile[point].y,
                     profile[point].x * std::sin(angle));
  };
  TriangleSoup mesh;
  for (std::size_t point = 0; point + 1 < profile.size(); ++point) {
    for (int side = 0; side < side_count; ++side) {
      mesh.vertices.insert(
          mesh.vertices.end(),
          {get_vertex(point, side), get_vertex(point + 1, side), get_vertex(point + 1, side + 1),
           get_vertex(point, side), get_vertex(point + 1, side + 1), get_vertex(point, side + 1)});
    }
  }
  return mesh;
}

/// Returns a prism from (-1, -1, -1) to (1, 1, 1) with `side_count` sides, each made of two long triangles.
/// `closed` adds the end caps.
inline TriangleSoup make_pipe_mesh(int side_count, double radius, bool closed = true) {
  const auto ring_vertex = [&](int side, double end) {
    const double angle = glm::two_pi<double>() * (side % side_count) / side_count;
    return end + radius * (std::cos(angle) * glm::normalize(glm::dvec3(1, -1, 0)) +
                           std::sin(angle) * glm::normalize(glm::dvec3(1, 1, -2)));
  };
  TriangleSoup soup;
  for (int side = 0; side < side_count; ++side) {
    const glm::vec3 a = ring_vertex(side, -1);
    const glm::vec3 b = ring_vertex(side + 1, -1);
    const glm::vec3 c = ring_vertex(side + 1, 1);
    const glm::vec3 d = ring_vertex(side, 1);
    soup.vertices.insert(soup.vertices.end(), {a, b, c, a, c, d});
    if (closed) soup.vertices.insert(soup.vertices.end(), {b, a, glm::vec3(-1), d, c, glm::vec3(1)});
  }
  return soup;
}

}  // namespace orrery::test
