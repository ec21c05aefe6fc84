#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <limits>

namespace orrery {

/// A perspective or orthographic camera. It looks along its local -Z axis, with its local +Y axis up. The
/// aspect ratio is that of the rendered image.
struct Camera {
  /// The position in world space, in metres.
  glm::dvec3 position{0};
  /// The rotation from camera space to world space.
  glm::dquat rotation{1, 0, 0, 0};
  /// The vertical field of view of a perspective camera, in (0, pi) radians. The default is 45 degrees.
  double field_of_view = 0.7853981633974483;
  /// The height of an orthographic camera's view volume, in metres. 0 selects a perspective projection.
  double orthographic_height = 0;
  /// The distance to the near clipping plane, in metres.
  double z_near = 0.1;
  /// The distance to the far clipping plane, in metres. For an orthographic camera, infinity selects a depth
  /// of 1,000 times `orthographic_height`.
  double z_far = std::numeric_limits<double>::infinity();
};

}  // namespace orrery
