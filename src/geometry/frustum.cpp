// Gribb and Hartmann, "Fast extraction of viewing frustum planes from the world-view-projection matrix",
// 2001.
#include <orrery/geometry/frustum.hpp>

#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;

Frustum make_frustum(const glm::mat4& view_projection) {
  for (int column = 0; column < 4; ++column) {
    if (!is_finite(view_projection[column]))
      throw_error("view_projection must be finite, got {} in column {}",
                  format_vector(view_projection[column]), column);
  }
  const glm::dmat4 rows = glm::transpose(glm::dmat4(view_projection));
  Frustum frustum;
  for (int i = 0; i < 6; ++i) {
    // Planes 2k and 2k + 1 are the clip-space inequalities -w <= x_k and x_k <= w.
    const glm::dvec4 plane = i % 2 == 0 ? rows[3] + rows[i / 2] : rows[3] - rows[i / 2];
    const double normal_length = glm::length(glm::dvec3(plane));
    frustum.planes[i] = normal_length > 0 ? glm::vec4(plane / normal_length) : glm::vec4(0);
  }
  return frustum;
}

}  // namespace orrery
