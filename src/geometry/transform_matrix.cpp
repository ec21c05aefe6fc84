#include "geometry/transform_matrix.hpp"

#include "geometry/validate.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::detail {

Transform from_rigid_matrix(const glm::dmat4& matrix) {
  return {matrix[3], glm::normalize(glm::quat_cast(matrix))};
}

Transform from_similarity_matrix(const char* name, const glm::dmat4& matrix) {
  // This accepts a product of many float matrices.
  constexpr double tolerance = 1e-5;
  if (!is_finite(matrix)) throw_error("{} must be finite, got an infinite or NaN element", name);
  if (!is_affine(matrix))
    throw_invalid_vector(name, "a matrix whose last row is (0, 0, 0, 1)", glm::transpose(matrix)[3]);
  const double determinant = glm::determinant(glm::dmat3(matrix));
  if (!(determinant > 0)) throw_error("{} must have a positive determinant, got {}", name, determinant);
  const double scale = std::cbrt(determinant);
  const glm::dmat3 rotation = glm::dmat3(matrix) / scale;
  const glm::dmat3 residual = glm::transpose(rotation) * rotation - glm::dmat3(1);
  const double error = std::max({max_abs(residual[0]), max_abs(residual[1]), max_abs(residual[2])});
  if (!(error <= tolerance)) {
    throw_error(
        "{} must have orthogonal columns of equal length, to a relative error of {}, got an error of {:.2g}",
        name, tolerance, error);
  }
  return {matrix[3], glm::normalize(glm::quat_cast(rotation)), std::abs(scale - 1) <= tolerance ? 1 : scale};
}

glm::dmat4 to_matrix(const Transform& transform) {
  return glm::scale(
      glm::translate(glm::dmat4(1), transform.position) * glm::mat4_cast(glm::normalize(transform.rotation)),
      glm::dvec3(transform.scale));
}

}  // namespace orrery::detail
