// Meisters, "Polygons have ears", 1975. Only a reflex vertex can lie inside an ear, and clipping an ear
// changes only its two neighbours. There are thus O(n) ear tests, each against the reflex vertices in its x
// range.
#include "geometry/ear_clipping.hpp"

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <deque>
#include <numeric>

namespace orrery::detail {
namespace {

glm::dvec3 compute_fan_normal(std::span<const glm::dvec3> outline, std::size_t i) {
  return glm::cross(outline[i - 1] - outline[0], outline[i] - outline[0]);
}

glm::dvec3 compute_area_normal(std::span<const glm::dvec3> outline) {
  glm::dvec3 normal(0);
  for (std::size_t i = 2; i < outline.size(); ++i) normal += compute_fan_normal(outline, i);
  return normal;
}

/// Returns twice the signed area of the triangle abc, which is positive if it is counter-clockwise.
double orient2d(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// A polygon projected to 2D, as a circular doubly linked list of vertices.
class VertexRing {
 public:
  /// Projects along the normal's largest axis, so that the outline runs counter-clockwise.
  explicit VertexRing(std::span<const glm::dvec3> outline) {
    const glm::dvec3 normal = compute_area_normal(outline);
    int axis = std::abs(normal.x) > std::abs(normal.y) ? 0 : 1;
    if (std::abs(normal.z) > std::abs(normal[axis])) axis = 2;
    const auto size = static_cast<std::uint32_t>(outline.size());
    for (std::uint32_t i = 0; i < size; ++i) {
      const glm::dvec2 point(outline[i][(axis + 1) % 3], outline[i][(axis + 2) % 3]);
      vertices_.push_back(
          {{normal[axis] < 0 ? -point.x : point.x, point.y}, (i + size - 1) % size, (i + 1) % size});
    }
    for (std::uint32_t i = 0; i < size; ++i) {
      if (compute_orientation(i) <= 0) reflex_vertices_.push_back(i);
    }
    std::ranges::sort(reflex_vertices_, {}, [&](std::uint32_t i) { return vertices_[i].point.x; });
  }

  [[nodiscard]] bool is_clipped(std::uint32_t i) const { return vertices_[i].clipped; }

  [[nodiscard]] bool is_ear(std::uint32_t i) const {
    const glm::dvec2& a = vertices_[vertices_[i].previous].point;
    const glm::dvec2& b = vertices_[i].point;
    const glm::dvec2& c = vertices_[vertices_[i].next].point;
    // Clip a duplicate vertex or the tip of a zero-width spike: it has no area, and would block its
    // neighbours.
    if (orient2d(a, b, c) <= 0) return orient2d(a, b, c) == 0 && glm::dot(b - a, c - b) <= 0;
    const auto get_x = [&](std::uint32_t vertex) { return vertices_[vertex].point.x; };
    const auto first = std::ranges::lower_bound(reflex_vertices_, std::min({a.x, b.x, c.x}), {}, get_x);
    const auto last = std::ranges::upper_bound(reflex_vertices_, std::max({a.x, b.x, c.x}), {}, get_x);
    return std::none_of(first, last, [&](std::uint32_t other) {
      const glm::dvec2& p = vertices_[other].point;
      // Ignore a vertex that coincides with the ear's: a polygon with a hole visits both ends of its bridge
      // edge twice.
      return !is_clipped(other) && orient2d(c, a, p) >= 0 && orient2d(a, b, p) >= 0 &&
             orient2d(b, c, p) >= 0 && p != a && p != b && p != c;
    });
  }

  glm::uvec3 clip(std::uint32_t i) {
    RingVertex& vertex = vertices_[i];
    ORRERY_ASSERT(!vertex.clipped);
    vertex.clipped = true;
    vertices_[vertex.previous].next = vertex.next;
    vertices_[vertex.next].previous = vertex.previous;
    return {vertex.previous, i, vertex.next};
  }

 private:
  struct RingVertex {
    glm::dvec2 point;
    std::uint32_t previous;
    std::uint32_t next;
    bool clipped = false;
  };

  [[nodiscard]] double compute_orientation(std::uint32_t i) const {
    return orient2d(vertices_[vertices_[i].previous].point, vertices_[i].point,
                    vertices_[vertices_[i].next].point);
  }

  std::vector<RingVertex> vertices_;
  std::vector<std::uint32_t> reflex_vertices_;
};

}  // namespace

bool is_fan_valid(std::span<const glm::dvec3> outline) {
  const glm::dvec3 normal = compute_area_normal(outline);
  for (std::size_t i = 2; i < outline.size(); ++i) {
    if (glm::dot(compute_fan_normal(outline, i), normal) < 0) return false;
  }
  return true;
}

std::vector<glm::uvec3> clip_ears(std::span<const glm::dvec3> outline) {
  VertexRing ring(outline);
  std::deque<std::uint32_t> candidates(outline.size());
  std::ranges::iota(candidates, 0);
  std::vector<glm::uvec3> triangles;
  std::uint32_t remaining_vertex = 0;
  while (triangles.size() + 2 < outline.size()) {
    // A self-intersecting outline can run out of ears. Then clip any remaining vertex.
    std::uint32_t vertex = remaining_vertex;
    if (!candidates.empty()) {
      vertex = candidates.front();
      candidates.pop_front();
      if (ring.is_clipped(vertex) || !ring.is_ear(vertex)) continue;
    }
    const glm::uvec3 ear = triangles.emplace_back(ring.clip(vertex));
    candidates.insert(candidates.end(), {ear.x, ear.z});
    remaining_vertex = ear.z;
  }
  return triangles;
}

}  // namespace orrery::detail
