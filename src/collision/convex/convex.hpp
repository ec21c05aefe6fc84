// Narrow-phase tests between convex primitives, in double precision. Every query reduces to these tests, in a
// frame that is scaled so that sizes are about 1; the tolerances assume that scale.
#pragma once

#include <orrery/collision/pair_queries.hpp>
#include <orrery/collision/shape_queries.hpp>

#include "collision/convex/hull.hpp"
#include "collision/shape/transformed_shape.hpp"
#include "core/index.hpp"

namespace orrery::detail::collision {

/// A convex primitive: a core (a point, segment, triangle, box, hull or cylinder) inflated by `radius`.
struct Convex {
  enum class Core : std::uint8_t { point, segment, triangle, box, hull, cylinder };

  Core core = Core::point;
  double radius = 0;
  /// For a point, segment or triangle, its vertices, with the last repeated to fill the array. For any other
  /// core, `origin()` and `scale()`. `points[0]` is always in the core.
  std::array<glm::dvec3, 3> points{};
  /// The rotation of a box, a hull or a cylinder. The axis of a cylinder is `axes[1]`.
  glm::dmat3 axes{1};
  /// Null unless `core` is `Core::hull`.
  const Hull* hull = nullptr;

  static Convex sphere(const glm::dvec3& center, double radius = 0) {
    return {Core::point, radius, {center, center, center}};
  }

  /// Whether the core is a box, a hull or a cylinder, which have a local frame.
  [[nodiscard]] bool has_axes() const { return core >= Core::box; }
  /// The origin of the local frame.
  [[nodiscard]] const glm::dvec3& origin() const { return points[0]; }
  /// The scale along each of `axes`. In local coordinates, a box is the cube [-1, 1]^3. For a cylinder, it
  /// is (radius, half length, radius).
  [[nodiscard]] const glm::dvec3& scale() const { return points[1]; }
  [[nodiscard]] glm::dvec3 transform_local_point(const glm::dvec3& local_point) const {
    return origin() + axes * (scale() * local_point);
  }
  /// A point in the core. For a segment, it is two thirds of the way from the first vertex to the second.
  [[nodiscard]] glm::dvec3 interior_point() const {
    return has_axes() ? points[0] : (points[0] + points[1] + points[2]) / 3.0;
  }

  /// Returns the vertex of the core with `index`, as `find_support` numbers them. The core must not be a
  /// cylinder.
  [[nodiscard]] glm::dvec3 get_vertex(std::uint32_t index) const {
    if (!has_axes()) return points[index];
    if (core == Core::hull) return transform_local_point(hull->vertices()[index]);
    return transform_local_point(1.0 - 2.0 * glm::dvec3(glm::uvec3(index, index >> 1U, index >> 2U) & 1U));
  }

  /// The support function: returns the point of the core that is farthest along `direction`, and its index
  /// among the vertices, which is `no_index` on a cylinder.
  [[nodiscard]] std::pair<glm::dvec3, std::uint32_t> find_support(const glm::dvec3& direction) const {
    if (has_axes()) {
      const glm::dvec3 local_direction = direction * axes;
      if (core == Core::hull) {
        const std::uint32_t index = hull->find_support_index(local_direction);
        return {transform_local_point(hull->vertices()[index]), index};
      }
      if (core == Core::cylinder) {
        const double radial_length =
            std::sqrt(local_direction.x * local_direction.x + local_direction.z * local_direction.z);
        // Along the axis, the centre of the cap is as far as any point of the rim.
        const double radial_scale = radial_length > 1e-150 ? 1 / radial_length : 0;
        return {
            transform_local_point({local_direction.x * radial_scale, std::copysign(1.0, local_direction.y),
                                   local_direction.z * radial_scale}),
            no_index};
      }
      const auto get_bit = [&](int axis) {
        return std::signbit(local_direction[axis]) ? 1U << static_cast<unsigned>(axis) : 0U;
      };
      return {
          transform_local_point({std::copysign(1.0, local_direction.x), std::copysign(1.0, local_direction.y),
                                 std::copysign(1.0, local_direction.z)}),
          get_bit(0) | get_bit(1) | get_bit(2)};
    }
    const glm::dvec3 projections(glm::dot(points[0], direction), glm::dot(points[1], direction),
                                 glm::dot(points[2], direction));
    const std::uint32_t best_of_first_two = projections.y > projections.x ? 1 : 0;
    const std::uint32_t index =
        projections.z > std::max(projections.x, projections.y) ? 2 : best_of_first_two;
    return {points[index], index};
  }
  [[nodiscard]] glm::dvec3 support(const glm::dvec3& direction) const {
    return find_support(direction).first;
  }

  /// Returns the largest value of `dot(direction, x)` over the points `x` of the primitive. `direction` is a
  /// unit vector.
  [[nodiscard]] double compute_extent(const glm::dvec3& direction) const {
    if (core != Core::box) return glm::dot(support(direction), direction) + radius;
    return glm::dot(origin(), direction) + glm::dot(scale(), glm::abs(direction * axes)) + radius;
  }

  [[nodiscard]] Convex translated(const glm::dvec3& offset) const {
    Convex result = *this;
    for (int i = 0; i < (has_axes() ? 1 : 3); ++i) result.points[i] += offset;
    return result;
  }

  [[nodiscard]] Convex scaled(double factor) const {
    return {core, radius * factor, {points[0] * factor, points[1] * factor, points[2] * factor}, axes, hull};
  }

  [[nodiscard]] Convex transformed(const Similarity& transform) const {
    if (has_axes()) {
      return {core,
              radius * transform.scale,
              {transform(origin()), scale() * transform.scale},
              transform.rotation * axes,
              hull};
    }
    return {
        core, radius * transform.scale, {transform(points[0]), transform(points[1]), transform(points[2])}};
  }
};

/// Whether `a` or `b` is a cylinder, the only core with a curved surface.
inline bool has_cylinder(const Convex& a, const Convex& b) {
  return a.core == Convex::Core::cylinder || b.core == Convex::Core::cylinder;
}

/// Clips `polygon`, a convex polygon or a segment, to the half-space in which the affine function
/// `signed_distance` is non-negative (Sutherland and Hodgman, 1974).
template <class SignedDistance>
void clip_polygon(std::vector<glm::dvec3>& polygon, const SignedDistance& signed_distance) {
  thread_local std::vector<glm::dvec3> clipped;
  clipped.clear();
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const glm::dvec3& start = polygon[i];
    const glm::dvec3& end = polygon[i + 1 == polygon.size() ? 0 : i + 1];
    const double start_distance = signed_distance(start);
    const double end_distance = signed_distance(end);
    if (start_distance >= 0) clipped.push_back(start);
    // A segment's second edge is its first one reversed, and would add the same intersection again.
    const bool is_reversed_segment = polygon.size() == 2 && i == 1;
    if (std::min(start_distance, end_distance) < 0 && std::max(start_distance, end_distance) > 0 &&
        !is_reversed_segment)
      clipped.push_back(glm::mix(start, end, start_distance / (start_distance - end_distance)));
  }
  std::swap(polygon, clipped);
}

/// The closest features of two cores, as up to three pairs of vertex indices: the vertices of a GJK simplex.
struct SimplexIds {
  /// Marks the end of the pairs. A simplex with a larger index is not stored.
  static constexpr std::uint8_t none = 255;

  std::array<std::array<std::uint8_t, 2>, 3> pairs{{{none, none}, {none, none}, {none, none}}};
};

/// The distance between the cores of two primitives a and b, ignoring their radii, with its witness points.
struct CoreDistance {
  /// For overlapping cores, `compute_core_distance` gives 0 and points that are in both cores, and
  /// `find_deepest_points` gives the negated penetration depth.
  double distance = 0;
  glm::dvec3 point_a{0};
  glm::dvec3 point_b{0};
  /// The unit vector from a toward b. `compute_core_distance` leaves it zero for overlapping cores.
  glm::dvec3 normal{0};
  SimplexIds simplex{};
};

/// The smallest relative error of a distance that GJK attains reliably.
inline constexpr double exact_distance_tolerance = 1e-13;

/// Returns the closest points of the cores of `a` and `b`. Once the cores are proven to be more than
/// `max_distance` apart, it may return early with an infinite distance, a separating normal and no points.
/// `initial_direction`, an optional estimate of the normal, saves iterations. So does a larger
/// `relative_tolerance`, which bounds the relative error of the distance.
CoreDistance compute_core_distance(const Convex& a, const Convex& b, double max_distance = infinity<double>,
                                   const glm::dvec3* initial_direction = nullptr,
                                   double relative_tolerance = exact_distance_tolerance);

/// Like `compute_core_distance`, but starts from `previous`, a result for the same cores at similar poses and
/// sizes. If their closest features are unchanged, it takes one iteration.
CoreDistance update_core_distance(const Convex& a, const Convex& b, const CoreDistance& previous,
                                  double max_distance = infinity<double>);

/// Returns the unit direction of the minimum translation of `b` that separates the cores. Of two opposite
/// directions with equal depth, as for flat cores, it returns the one closer to `preferred_direction`.
glm::dvec3 find_penetration_direction(const Convex& a, const Convex& b,
                                      const glm::dvec3& preferred_direction);

/// Returns how far `b` must move along the unit vector `normal` to separate the cores. The result is negative
/// if they are already separated along `normal`.
inline double compute_overlap(const Convex& a, const Convex& b, const glm::dvec3& normal) {
  return glm::dot(a.support(normal) - b.support(-normal), normal);
}

/// Returns the points of deepest penetration along the unit vector `normal`. They are computed as the closest
/// points after `b` has been moved along `normal` until the cores are separated.
CoreDistance find_deepest_points(const Convex& a, const Convex& b, const glm::dvec3& normal);

/// Clips the features of `a` and `b` that face each other along `normal`, and appends a contact for each
/// resulting vertex at which the surfaces are within `margin`. The separation of the cores is clamped to at
/// least `min_separation`. The side of a cylinder gives the ends of its contact line. A cap gives four points
/// of its rim, which include the deepest unless the tilt is below `max_flat_cap_tilt`.
void append_clipped_contacts(const Convex& a, const Convex& b, const glm::dvec3& normal,
                             double min_separation, double margin, std::vector<Contact>& contacts);

/// Moves the deepest contact, and up to three more that maximise the enclosed area, to the front of
/// `contacts`, which must not be empty. Returns how many were selected. A contact is selected only if it
/// extends the manifold by more than about `min_distance`.
std::size_t reduce_manifold(std::span<Contact> contacts, double min_distance);

/// Appends one to four contacts along `deepest.normal`: those from `append_clipped_contacts`, and `deepest`
/// itself if it is deeper than all of them. With `prefer_clipped`, `deepest` is added only if clipping yields
/// no contact.
void append_manifold(const Convex& a, const Convex& b, const CoreDistance& deepest, double margin,
                     bool prefer_clipped, std::vector<Contact>& contacts);

/// Returns the first contact with `target` of `moving`, which is translated by `path.at(t)`. `target` must be
/// within a few units of the origin, and the length of `path.direction` must be about 1.
std::optional<Hit> cast_convex(const Convex& target, const Convex& moving, const DRay& path);

}  // namespace orrery::detail::collision
