#pragma once

#include <orrery/collision/shape_queries.hpp>

#include "collision/shape/transformed_shape.hpp"

namespace orrery::detail::collision {

/// The path of a ray cast or a sweep in the normalised coordinates of its target, with the conversion of a
/// hit back to world space.
class CastFrame {
 public:
  /// The radius of a sphere around the origin that encloses any shape in normalised coordinates.
  static constexpr double shape_radius = 2;

  /// `world_radius` bounds the moving object around the point that follows `world_path`. `target` must
  /// outlive the frame.
  [[gnu::always_inline]] CastFrame(const TransformedShape& target, const DRay& world_path,
                                   double world_radius)
      : target_(target) {
    const Similarity& to_world = target.to_world;
    glm::dvec3 origin = world_path.origin - to_world.translation;
    glm::dvec3 direction = world_path.direction;
    if (target.is_rotated) {
      origin = origin * to_world.rotation;
      direction = direction * to_world.rotation;
    }
    const double direction_size = max_abs(direction);
    const double inverse_direction_size = 1 / direction_size;
    const double inverse_scale = 1 / to_world.scale;
    radius = world_radius * inverse_scale;
    path = {origin * inverse_scale, direction * inverse_direction_size,
            world_path.max_t * direction_size * inverse_scale};
    t_scale_ = to_world.scale * inverse_direction_size;

    // Advance a distant origin to near the shape, so that the float tests keep their precision.
    const double bounding_radius = shape_radius + radius;
    if (!(max_abs(path.origin) <= 4 * bounding_radius)) {
      skipped_t_ =
          std::max(0.0, -glm::dot(path.origin, path.direction) / length2(path.direction) - bounding_radius);
      path.origin = path.at(skipped_t_);
      path.max_t -= skipped_t_;
      is_miss = !(max_abs(path.origin) <= 4 * bounding_radius);
    }
    is_miss = is_miss || !(path.max_t >= 0);
  }

  /// Converts a `hit` on `path` to world space. Its normal need not be normalised.
  [[nodiscard, gnu::always_inline]] std::optional<Hit> to_world_hit(const std::optional<Hit>& hit) const {
    if (!hit) return std::nullopt;
    const Similarity& to_world = target_.to_world;
    glm::dvec3 point = hit->point * to_world.scale;
    glm::dvec3 normal = hit->normal;
    const double inverse_normal_length = 1 / glm::length(normal);
    if (target_.is_rotated) {
      point = to_world.rotation * point;
      normal = to_world.rotation * normal;
    }
    return Hit{(hit->t + skipped_t_) * t_scale_, point + to_world.translation, normal * inverse_normal_length,
               hit->piece};
  }

  /// The `max_abs` of its direction is 1.
  DRay path;
  /// `world_radius` in normalised coordinates.
  double radius;
  /// Whether the path stays far from the target. It must not be traversed then.
  bool is_miss = false;

 private:
  const TransformedShape& target_;
  double skipped_t_ = 0;
  double t_scale_;
};

}  // namespace orrery::detail::collision
