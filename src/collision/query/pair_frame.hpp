#pragma once

#include "collision/query/pair_traversal.hpp"
#include "collision/query/traversal.hpp"
#include "geometry/validate.hpp"

namespace orrery::detail::collision {

/// The two shapes of a query in their pair frame (see ShapePair), with the query's tolerances and the
/// transform back to world space. Lengths are in the pair frame, and a `side` is 0 or 1.
class PairFrame : public ShapePair {
 public:
  /// Throws Error if `world_margin` is negative or not finite, or if the size of the pair overflows a double.
  [[gnu::always_inline]] PairFrame(const TransformedShape& a, const TransformedShape& b, double world_margin)
      : is_swapped(!a.data->has_bvh() && b.data->has_bvh()) {
    validate_range("margin", world_margin, Interval::non_negative());
    const TransformedShape& first = is_swapped ? b : a;
    const TransformedShape& second = is_swapped ? a : b;
    shapes = {first.data, second.data};
    glm::dvec3 relative_position = second.to_world.translation - first.to_world.translation;
    glm::dmat3 relative_rotation = second.to_world.rotation;
    if (first.is_rotated) {
      relative_position = relative_position * first.to_world.rotation;
      relative_rotation = glm::transpose(first.to_world.rotation) * relative_rotation;
    }
    // The world-space length of one unit of the pair frame.
    const double unit_length = first.data->max_radius * first.to_world.scale +
                               second.data->max_radius * second.to_world.scale + max_abs(relative_position) +
                               1e-300;
    if (!(unit_length < infinity<double>))
      throw_error("the sum of the shapes' sizes and their distance must be finite, got {}", unit_length);
    const double inverse_unit_length = 1 / unit_length;
    // The scale of a shape that is a single point is irrelevant, and could overflow.
    const auto compute_scale = [&](const TransformedShape& shape) {
      return shape.data->max_radius > 0 ? shape.to_world.scale * inverse_unit_length : 0;
    };
    transforms[0].scale = compute_scale(first);
    transforms[1] = {relative_rotation, relative_position * inverse_unit_length, compute_scale(second)};
    to_world = {first.to_world.rotation, first.to_world.translation, unit_length};
    min_diameter = 2 * std::min(radius(0), radius(1));
    // The terms cover the rounding of float vertices, of the world positions, and of the narrow phase.
    tolerance = 0x1p-22 * min_diameter +
                0x1p-50 *
                    std::max(max_abs(first.to_world.translation), max_abs(second.to_world.translation)) *
                    inverse_unit_length +
                0x1p-44;
    // No two points of the shapes are more than 4 units apart.
    margin = std::min(world_margin * inverse_unit_length + tolerance, 4.0);
  }

  /// The radius of a shape's bounding sphere.
  [[nodiscard]] double radius(int side) const { return shapes[side]->bounds.radius * transforms[side].scale; }
  /// The centre of a shape's bounding sphere.
  [[nodiscard]] glm::dvec3 center(int side) const { return transforms[side](shapes[side]->bounds.center); }

  /// Whether the bounding spheres are more than `margin` apart.
  [[nodiscard]] bool are_bounds_disjoint() const {
    const double max_distance = radius(0) + radius(1) + margin;
    return length2(center(1) - shapes[0]->bounds.center * transforms[0].scale) > max_distance * max_distance;
  }

  /// Calls `predicate(side, slot, point)` for each connected component whose seed `point` is inside a solid
  /// of the other shape's mesh. Returns true as soon as `predicate` does.
  template <class Predicate>
  [[nodiscard]] bool any_contained_component(const Predicate& predicate) const {
    for (const int side : {0, 1}) {
      const ShapeData& container = *shapes[1 - side];
      if (!container.solid || container.max_radius == 0) continue;
      const auto test_seed = [&](std::uint32_t slot) {
        const Convex seed_primitive = primitive(side, slot);
        const glm::dvec3 point = seed_primitive.points[0];
        return is_inside_solid(container, transforms[1 - side].apply_inverse(point)) &&
               predicate(side, slot, point);
      };
      // A shape of negligible size is treated as one component.
      if (!shapes[side]->has_bvh() || transforms[side].scale < 1e-12) {
        if (test_seed(0)) return true;
      } else if (has_seed_in_sphere(*shapes[side],
                                    {transforms[side].apply_inverse(center(1 - side)),
                                     radius(1 - side) / transforms[side].scale},
                                    std::cref(test_seed))) {
        return true;
      }
    }
    return false;
  }

  /// Returns the slot of the triangle nearest to `point` in the mesh on `side`.
  [[nodiscard]] std::uint32_t find_nearest_triangle(int side, const glm::dvec3& point) const {
    // The mesh is effectively a point, and its transform cannot be inverted in floats.
    if (transforms[side].scale < 1e-30) return 0;
    return find_nearest_slot(shapes[side]->bvh, transforms[side].apply_inverse(point));
  }

  /// Whether side 0 is the constructor's `b`.
  bool is_swapped;
  Similarity to_world;
  /// The diameter of the smaller bounding sphere.
  double min_diameter;
  /// The largest separation that counts as contact.
  double tolerance;
  /// The caller's margin plus `tolerance`.
  double margin;
};

}  // namespace orrery::detail::collision
