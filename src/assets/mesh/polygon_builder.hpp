#pragma once

#include "assets/model_builder.hpp"
#include "core/huge_pages.hpp"

#include <span>
#include <vector>

namespace orrery::detail::assets {

/// Triangulates polygons. Each is stored as a triangle fan until `finish`, because a file may define its
/// vertices after it.
class PolygonBuilder {
 public:
  void reserve(std::size_t triangles) { reserve_huge_pages(triangles_, triangles); }

  /// Adds the polygon with the vertex `indices`, unless there are fewer than three. Throws Error if it
  /// exceeds one of `model_limits`.
  void add(std::span<const std::uint32_t> indices) {
    if (indices.size() != 3) return add_polygon(indices);
    push_back_huge_pages(triangles_, {indices[0], indices[1], indices[2]});
    validate_count(triangles_.size(), model_limits::triangles, "triangles");
  }

  [[nodiscard]] const std::vector<glm::uvec3>& triangles() const { return triangles_; }

  /// Replaces each vertex index i with `remap[i]`.
  void remap_indices(std::span<const std::uint32_t> remap) {
    for (glm::uvec3& t : triangles_) t = {remap[t.x], remap[t.y], remap[t.z]};
  }

  /// Returns the triangles, after ear clipping each polygon that its fan does not cover. Every index must be
  /// less than `vertices.size()`.
  template <class T>
  [[nodiscard]] std::vector<glm::uvec3> finish(const std::vector<glm::vec<3, T>>& vertices) &&;

 private:
  struct Fan {
    std::uint32_t first_triangle;
    std::uint32_t triangle_count;
  };

  void add_polygon(std::span<const std::uint32_t> indices);

  std::vector<glm::uvec3> triangles_;
  std::vector<Fan> fans_;
};

}  // namespace orrery::detail::assets
