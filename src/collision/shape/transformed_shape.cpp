#include "collision/shape/transformed_shape.hpp"

#include "geometry/validate.hpp"

namespace orrery::detail::collision {

void TransformedShape::throw_invalid_transform(const ShapeData* data, const Transform& transform) {
  if (data == nullptr) throw Error("shape must not be in the moved-from state");
  validate_finite("Transform::position", transform.position);
  if (!std::isnormal(glm::dot(transform.rotation, transform.rotation))) {
    throw_invalid_argument("Transform::rotation", "a finite, nonzero quaternion",
                           format_quaternion(transform.rotation));
  }
  if (!(transform.scale > 0))
    throw_invalid_argument("Transform::scale", "positive (use Shape::scaled to mirror)", transform.scale);
  throw_invalid_argument("Transform::scale", "a factor that keeps the shape within the range of doubles",
                         transform.scale);
}

}  // namespace orrery::detail::collision
