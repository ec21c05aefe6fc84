// Classifies the edges and vertices of a mesh by the angles between its triangles.
#pragma once

#include <cstdint>
#include <span>

namespace orrery::detail::collision {

struct ShapeData;

/// The largest angle in radians between the normals of two adjacent triangles of a smooth surface.
inline constexpr double max_smooth_angle = 0.125;

/// In each mask, bit i is for vertex i of a triangle, or for the edge from it to the next. An edge or a
/// vertex that triangles share is flagged in only one of them.
struct TriangleCreases {
  /// The edges that are ridges on the front of the triangle, and those that are ridges on its back.
  std::uint16_t front_ridges : 3 = 0;
  std::uint16_t back_ridges : 3 = 0;
  /// The vertices around which the surface is not flat.
  std::uint16_t curved_vertices : 3 = 0;
  /// Whether every edge at its vertices joins exactly two triangles, at no more than `max_smooth_angle`.
  std::uint16_t is_smooth : 1 = 0;
};

/// Returns the creases of each BVH slot of `mesh`. The first call for a mesh computes them, in O(n log n).
/// Thread-safe.
std::span<const TriangleCreases> get_creases(const ShapeData& mesh);

}  // namespace orrery::detail::collision
