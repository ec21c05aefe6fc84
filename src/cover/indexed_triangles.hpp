#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <vector>

namespace orrery::detail::cover {

struct IndexedTriangles {
  std::vector<glm::vec3> positions;
  std::vector<glm::uvec3> triangles;

  /// Returns the positions of the three vertices in `indices`.
  [[nodiscard]] std::array<glm::dvec3, 3> get_vertices(const glm::uvec3& indices) const {
    return {positions[indices.x], positions[indices.y], positions[indices.z]};
  }
};

}  // namespace orrery::detail::cover
