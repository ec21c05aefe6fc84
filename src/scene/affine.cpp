#include "scene/affine.hpp"

#include "bounds/spectral_norm.hpp"
#include "geometry/validate.hpp"
#include "scene/validate.hpp"

namespace orrery::detail::scene {
namespace {

[[noreturn, gnu::cold]] void throw_invalid_matrix(const glm::dmat4& transform) {
  throw_error("transform must be affine, and {}, got the columns {}, {}, {}, {}", float_range_requirement,
              format_vector(transform[0]), format_vector(transform[1]), format_vector(transform[2]),
              format_vector(transform[3]));
}

}  // namespace

void throw_invalid_pose(const Pose& pose) {
  validate_rotation("Pose::rotation", pose.rotation);
  validate_float_range("Pose::position", pose.position);
  throw_invalid_vector("Pose::scale", float_range_requirement, pose.scale);
}

Affine make_affine(const glm::dvec3& position, const glm::mat3& linear) {
  if (!is_finite(linear)) return {position, linear, NAN};
  const double max_scale = bounds::compute_spectral_norm_bound(linear);
  const double determinant = glm::determinant(glm::dmat3(linear));
  return {position, linear, static_cast<float>(std::copysign(max_scale, determinant))};
}

Affine to_affine(const glm::dmat4& transform) {
  if (!is_finite(glm::mat4(transform)) || !is_affine(transform)) throw_invalid_matrix(transform);
  return make_affine(transform[3], glm::dmat3(transform));
}

}  // namespace orrery::detail::scene
