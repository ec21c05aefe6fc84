// Triangulation of one 3D polygon, which may be concave and slightly non-planar.
#pragma once

#include <glm/vec3.hpp>

#include <span>
#include <vector>

namespace orrery::detail {

/// Whether the triangle fan from the first vertex of `outline` has no triangle with reversed winding.
bool is_fan_valid(std::span<const glm::dvec3> outline);

/// Returns `outline.size() - 2` triangles that index `outline` and have its winding. They cover the polygon
/// exactly unless it intersects itself.
std::vector<glm::uvec3> clip_ears(std::span<const glm::dvec3> outline);

}  // namespace orrery::detail
