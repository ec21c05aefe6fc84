#pragma once

#include <orrery/geometry/point_view.hpp>

#include <algorithm>

namespace orrery {

namespace detail {

/// Throws the Error for a triangle list of `count` indices or points, which is not a multiple of 3.
[[noreturn]] void throw_incomplete_triangle(std::size_t count);

}  // namespace detail

/// A non-owning view of a triangle mesh. The vertices and indices must outlive it.
/// Each constructor takes time linear in the number of triangles.
class TriangleView {
 public:
  /// Views `triangles`, each of which holds three indices into `positions`.
  /// Throws Error if an index is out of range, or if `positions` is already indexed.
  TriangleView(const PointView& positions, std::span<const glm::uvec3> triangles)
      : TriangleView(positions,
                     {reinterpret_cast<const std::uint32_t*>(triangles.data()), 3 * triangles.size()}) {}

  /// Views a triangle list with three 32-bit `indices` into `positions` for each triangle. Throws Error if an
  /// index is out of range, if their number is not a multiple of 3, or if `positions` is already indexed.
  TriangleView(const PointView& positions, std::span<const std::uint32_t> indices)
      : TriangleView(positions.indexed(indices), positions.size()) {}

  /// Views a triangle list with three 16-bit `indices` into `positions` for each triangle. Throws Error if an
  /// index is out of range, if their number is not a multiple of 3, or if `positions` is already indexed.
  TriangleView(const PointView& positions, std::span<const std::uint16_t> indices)
      : TriangleView(positions.indexed(indices), positions.size()) {}

  /// Views `vertices` as a triangle list, with three consecutive vertices for each triangle. Throws Error if
  /// `vertices.size()` is not a multiple of 3.
  explicit TriangleView(const PointView& vertices) : TriangleView(vertices, 0) {
    for (std::size_t i = 0; i < vertices.size(); ++i)
      vertex_count_ = std::max(vertex_count_, vertices.vertex_index(i) + 1);
  }

  /// Returns the number of triangles.
  [[nodiscard]] std::size_t size() const { return triangle_vertices_.size() / 3; }

  /// Returns the three vertex positions of triangle `i`. `i` must be less than `size()`, and is not checked.
  [[nodiscard]] std::array<glm::vec3, 3> operator[](std::size_t i) const {
    return {triangle_vertices_[3 * i], triangle_vertices_[3 * i + 1], triangle_vertices_[3 * i + 2]};
  }

  /// Returns the vertices in triangle order: triangle i has elements 3i, 3i + 1 and 3i + 2.
  [[nodiscard]] const PointView& corners() const { return triangle_vertices_; }

  /// Returns the size of the vertex array, which is greater than every `corners().vertex_index(i)`.
  [[nodiscard]] std::size_t vertex_count() const { return vertex_count_; }

 private:
  TriangleView(const PointView& triangle_vertices, std::size_t vertex_count)
      : triangle_vertices_(triangle_vertices), vertex_count_(vertex_count) {
    if (triangle_vertices.size() % 3 != 0) detail::throw_incomplete_triangle(triangle_vertices.size());
  }

  PointView triangle_vertices_;
  std::size_t vertex_count_;
};

}  // namespace orrery
