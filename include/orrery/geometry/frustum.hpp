#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec4.hpp>

#include <array>

namespace orrery {

/// A convex volume bounded by six planes, such as a camera's view volume. A default Frustum contains
/// everything.
struct Frustum {
  /// A point p is inside plane q if `dot(vec3(q), p) + q.w >= 0`. Normals have unit length, except that a
  /// plane at infinity is all zeros and rejects nothing. `make_frustum` orders them left, right, bottom, top,
  /// near, far.
  std::array<glm::vec4, 6> planes{};
};

/// Returns the world-space view volume of `view_projection`, which is `projection * view`.
///
/// It assumes OpenGL's clip depth range of [-1, 1]. For a matrix with a range of [0, 1], the result contains
/// the true view volume, so it still culls nothing visible. Throws Error if `view_projection` is not finite.
[[nodiscard]] Frustum make_frustum(const glm::mat4& view_projection);

}  // namespace orrery
