// Clipping on the graph of vertices and edges: Powell and Abel, "An exact general remeshing scheme applied to
// physically conservative voxelization", 2015. The graph stays valid however rounding classifies the
// vertices.
#include "cover/decomposition/simple_polytope.hpp"

namespace orrery::detail::cover {

SimplePolytope::SimplePolytope(const Box& box) {
  for (std::uint32_t index = 0; index < 8; ++index) {
    const glm::bvec3 is_max((index & 1U) != 0, (index & 2U) != 0, (index & 4U) != 0);
    // Each reflection of a vertex reverses its rotational order, and so swaps slots 1 and 2.
    const bool is_mirrored = std::popcount(index) % 2 == 1;
    vertices.push_back({glm::mix(box.min, box.max, is_max),
                        {3 * (index ^ 1U), 3 * (index ^ (is_mirrored ? 4U : 2U)) + 2,
                         3 * (index ^ (is_mirrored ? 2U : 4U)) + 1}});
  }
}

void SimplePolytope::clip(const HalfSpace& half_space, double tolerance) {
  const auto old_count = static_cast<std::uint32_t>(vertices.size());
  thread_local std::vector<double> excesses;
  excesses.resize(old_count);
  for (std::uint32_t i = 0; i < old_count; ++i) excesses[i] = half_space.get_excess(vertices[i].position);
  const auto is_removed = [&](std::uint32_t vertex) {
    return vertex < old_count && excesses[vertex] > tolerance;
  };

  const auto get_twin = [&](std::uint32_t end) -> std::uint32_t& { return vertices[end / 3].twins[end % 3]; };
  const auto connect = [&](std::uint32_t a, std::uint32_t b) {
    get_twin(a) = b;
    get_twin(b) = a;
  };

  // Each edge that leaves the half-space is divided by a new vertex.
  for (std::uint32_t outer_end = 0; outer_end < 3 * old_count; ++outer_end) {
    const std::uint32_t inner_end = get_twin(outer_end);
    const std::uint32_t outer = outer_end / 3;
    const std::uint32_t inner = inner_end / 3;
    if (!is_removed(outer) || is_removed(inner)) continue;
    const auto first_end = static_cast<std::uint32_t>(3 * vertices.size());
    const double fraction = std::max(excesses[inner] / (excesses[inner] - excesses[outer]), 0.0);
    vertices.push_back({glm::mix(vertices[inner].position, vertices[outer].position, fraction), {}});
    connect(first_end, inner_end);
    connect(first_end + 1, outer_end);
  }
  // Following a face from a new vertex through the removed ones leads to the next new vertex.
  for (std::uint32_t start = old_count; start < vertices.size(); ++start) {
    std::uint32_t end = vertices[start].twins[1];
    while (end / 3 < old_count) end = vertices[end / 3].twins[(end + 1) % 3];
    connect(3 * start + 1, end + 1);
  }

  thread_local std::vector<std::uint32_t> new_indices;
  new_indices.resize(vertices.size());
  std::uint32_t count = 0;
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    new_indices[i] = count;
    if (!is_removed(i)) vertices[count++] = vertices[i];
  }
  vertices.resize(count);
  for (Vertex& vertex : vertices) {
    for (std::uint32_t& twin : vertex.twins) twin = 3 * new_indices[twin / 3] + twin % 3;
  }
}

}  // namespace orrery::detail::cover
