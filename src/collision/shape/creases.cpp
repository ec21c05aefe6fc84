#include "collision/shape/creases.hpp"

#include "collision/shape/shape_data.hpp"
#include "geometry/weld.hpp"

#include <ranges>
#include <utility>

namespace orrery::detail::collision {
namespace {

/// A smaller angle between two triangles is the rounding error of their vertices.
constexpr double max_flat_angle = 1e-5;

enum class VertexKind : std::uint8_t { flat, curved, sharp };

/// The edge from vertex `corner` of the triangle in `slot` to its next vertex.
struct TriangleEdge {
  /// The two welded vertices, the lesser in the high half.
  std::uint64_t key;
  std::uint32_t slot;
  int corner;
};

/// Returns the angle by which the triangle of `other` falls away behind the front of that of `edge`, which is
/// the same edge. It is NaN if either is degenerate.
double measure_crease(const PrimitiveBvh& bvh, const TriangleEdge& edge, const TriangleEdge& other) {
  const std::array<glm::dvec3, 3> vertices = bvh.vertices(edge.slot);
  const glm::dvec3& start = vertices[edge.corner];
  const glm::dvec3 direction = glm::normalize(vertices[(edge.corner + 1) % 3] - start);
  const glm::dvec3 normal = glm::normalize(glm::cross(direction, vertices[(edge.corner + 2) % 3] - start));
  const glm::dvec3 other_normal =
      glm::normalize(glm::cross(bvh.vertices(other.slot)[(other.corner + 2) % 3] - start, direction));
  // The chord represents the angle, and has the same order.
  return std::copysign(glm::distance(normal, other_normal),
                       glm::dot(glm::cross(normal, other_normal), direction));
}

std::vector<TriangleCreases> compute_creases(const PrimitiveBvh& bvh) {
  // A padding slot repeats a triangle, and is ignored below.
  std::vector<glm::vec3> positions;
  std::vector<glm::uvec3> triangles;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    triangles.push_back(bvh.is_padding(slot) ? glm::uvec3(0) : 3 * slot + glm::uvec3(0, 1, 2));
    for (const glm::dvec3& vertex : bvh.vertices(slot)) positions.emplace_back(vertex);
  }
  std::vector<VertexKind> vertex_kinds(weld_vertices(positions, triangles).positions.size());
  auto slots = std::views::iota(0U, bvh.slot_count()) |
               std::views::filter([&](std::uint32_t slot) { return !bvh.is_padding(slot); });
  std::vector<TriangleEdge> edges;
  edges.reserve(positions.size());
  for (const std::uint32_t slot : slots) {
    for (int corner = 0; corner < 3; ++corner) {
      const auto [first, second] = std::minmax(triangles[slot][corner], triangles[slot][(corner + 1) % 3]);
      edges.emplace_back(std::uint64_t{first} << 32U | second, slot, corner);
    }
  }
  std::ranges::stable_sort(edges, {}, &TriangleEdge::key);

  std::vector<TriangleCreases> creases(bvh.slot_count());
  const auto is_same_edge = [](const TriangleEdge& a, const TriangleEdge& b) { return a.key == b.key; };
  for (const auto run : edges | std::views::chunk_by(is_same_edge)) {
    const TriangleEdge& edge = run[0];
    const double angle = run.size() == 2 ? measure_crease(bvh, edge, run[1]) : infinity<double>;
    if (std::abs(angle) <= max_flat_angle) continue;
    creases[edge.slot].front_ridges |= angle > 0 ? 1 << edge.corner : 0;
    creases[edge.slot].back_ridges |= angle < 0 ? 1 << edge.corner : 0;
    const VertexKind kind = std::abs(angle) <= max_smooth_angle ? VertexKind::curved : VertexKind::sharp;
    for (const int corner : {edge.corner, (edge.corner + 1) % 3}) {
      VertexKind& vertex_kind = vertex_kinds[triangles[edge.slot][corner]];
      vertex_kind = std::max(vertex_kind, kind);
    }
  }
  for (const std::uint32_t slot : slots) {
    creases[slot].is_smooth = 1;
    for (int corner = 0; corner < 3; ++corner) {
      VertexKind& kind = vertex_kinds[triangles[slot][corner]];
      if (kind == VertexKind::sharp) creases[slot].is_smooth = 0;
      if (kind != VertexKind::curved) continue;
      creases[slot].curved_vertices |= 1 << corner;
      kind = VertexKind::flat;
    }
  }
  return creases;
}

}  // namespace

std::span<const TriangleCreases> get_creases(const ShapeData& mesh) {
  std::call_once(mesh.creases_flag, [&] { mesh.creases = compute_creases(mesh.bvh); });
  return mesh.creases;
}

}  // namespace orrery::detail::collision
