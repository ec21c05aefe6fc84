// Conversions between a Transform and a matrix.
#pragma once

#include <orrery/geometry/transform.hpp>

namespace orrery::detail {

/// Returns the rigid `matrix` as a Transform.
Transform from_rigid_matrix(const glm::dmat4& matrix);

/// Returns the user's `matrix`, the parameter `name`, as a Transform. Throws Error unless it is a positive
/// uniform scale, a rotation and a translation, to a relative tolerance of 1e-5. A scale that close to 1
/// becomes 1.
Transform from_similarity_matrix(const char* name, const glm::dmat4& matrix);

glm::dmat4 to_matrix(const Transform& transform);

}  // namespace orrery::detail
