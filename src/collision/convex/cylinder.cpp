#include "collision/convex/cylinder.hpp"

#include "collision/convex/support_feature.hpp"

namespace orrery::detail::collision {
namespace {

/// Returns the part of `local_vector` that is perpendicular to a cylinder's axis.
glm::dvec3 get_radial_part(const glm::dvec3& local_vector) { return {local_vector.x, 0, local_vector.z}; }

/// Returns the direction from the axis of `cylinder` to `point`, not normalised. For a point on the axis, it
/// is an arbitrary perpendicular.
glm::dvec3 compute_radial_direction(const Convex& cylinder, const glm::dvec3& point) {
  const glm::dvec3 radial_offset = get_radial_part((point - cylinder.origin()) * cylinder.axes);
  return length2(radial_offset) > 1e-300 ? cylinder.axes * radial_offset : cylinder.axes[0];
}

/// Selects the axis with the least overlap of two cores. An earlier axis wins a tie within rounding error.
class MinOverlapSearch {
 public:
  MinOverlapSearch(const Convex& a, const Convex& b, const glm::dvec3& estimate, double overlap_lower_bound)
      : a_(a),
        b_(b),
        estimate_(estimate),
        tolerance_(0x1p-49 * (max_abs(a.points[0]) + max_abs(a.points[1]) + max_abs(b.points[0]) +
                              max_abs(b.points[1]))),
        overlap_lower_bound_(overlap_lower_bound),
        best_normal_(estimate) {}

  /// Tests `axis`, a unit or zero vector, with the sign that agrees with the estimate.
  void test_unit_axis(const glm::dvec3& axis) {
    if (is_finished() || length2(axis) == 0) return;
    const glm::dvec3 normal = glm::dot(axis, estimate_) < 0 ? -axis : axis;
    const double overlap = compute_overlap(a_, b_, normal);
    if (overlap < min_overlap_ - tolerance_) {
      min_overlap_ = overlap;
      best_normal_ = normal;
    }
  }

  /// Tests `axis`, which may have any length.
  void test_axis(const glm::dvec3& axis) {
    if (length2(axis) > 1e-300) test_unit_axis(glm::normalize(axis));
  }

  /// Whether no other axis can be better.
  [[nodiscard]] bool is_finished() const { return min_overlap_ <= overlap_lower_bound_ + tolerance_; }
  [[nodiscard]] const glm::dvec3& best_normal() const { return best_normal_; }

 private:
  const Convex& a_;
  const Convex& b_;
  glm::dvec3 estimate_;
  double tolerance_;
  double overlap_lower_bound_;
  glm::dvec3 best_normal_;
  double min_overlap_ = infinity<double>;
};

}  // namespace

ParameterRange clip_line_to_radius(const glm::dvec3& start, const glm::dvec3& direction, double radius,
                                   ParameterRange range) {
  constexpr ParameterRange empty_range{infinity<double>, -infinity<double>};
  const double speed_squared = length2(direction);
  if (speed_squared < 1e-300) return length2(start) <= radius * radius ? range : empty_range;
  // Solving from the closest approach avoids the cancellation in the discriminant for a distant `start`.
  const double closest_t = -glm::dot(start, direction) / speed_squared;
  const double half_chord_squared = radius * radius - length2(start + closest_t * direction);
  if (half_chord_squared < 0) return empty_range;
  const double half_range = std::sqrt(half_chord_squared / speed_squared);
  return {std::max(range.min, closest_t - half_range), std::min(range.max, closest_t + half_range)};
}

glm::dvec3 compute_offset_to_cylinder(const Convex& cylinder, const glm::dvec3& point) {
  const glm::dvec3 local_point = (point - cylinder.origin()) * cylinder.axes;
  const glm::dvec3 radial_part = get_radial_part(local_point);
  const double radial_distance = glm::length(radial_part);
  const double radius = cylinder.scale().x;
  glm::dvec3 offset(0);
  if (radial_distance > radius) offset = (radius - radial_distance) / radial_distance * radial_part;
  offset.y = std::clamp(local_point.y, -cylinder.scale().y, cylinder.scale().y) - local_point.y;
  return cylinder.axes * offset;
}

std::optional<Hit> raycast_cylinder(const Convex& cylinder, const DRay& ray) {
  const glm::dvec3 origin = (ray.origin - cylinder.origin()) * cylinder.axes;
  const glm::dvec3 direction = ray.direction * cylinder.axes;
  // The cylinder is the intersection of a slab and an infinite cylinder.
  const ParameterRange slab_range =
      clip_line_to_radius({0, origin.y, 0}, {0, direction.y, 0}, cylinder.scale().y, {0, ray.max_t});
  const ParameterRange range = clip_line_to_radius(get_radial_part(origin), get_radial_part(direction),
                                                   cylinder.scale().x, slab_range);
  if (range.is_empty()) return std::nullopt;
  const glm::dvec3 point = ray.at(range.min);
  glm::dvec3 normal = -ray.direction;
  if (range.min > slab_range.min) {
    normal = compute_radial_direction(cylinder, point);
  } else if (range.min > 0) {
    normal = std::copysign(1.0, -direction.y) * cylinder.axes[1];
  }
  return Hit{range.min, point, glm::normalize(normal)};
}

// The overlap has a crease at each direction that is perpendicular to an edge or to a cylinder's axis. An
// angular error across a crease changes the overlap in the first order, and any other only in the second.
glm::dvec3 refine_cylinder_normal(const Convex& a, const Convex& b, const glm::dvec3& estimate,
                                  double overlap_lower_bound) {
  const bool is_cylinder_a = a.core == Convex::Core::cylinder;
  const Convex& cylinder = is_cylinder_a ? a : b;
  const Convex& other = is_cylinder_a ? b : a;
  const glm::dvec3 toward_cylinder = is_cylinder_a ? -estimate : estimate;
  const glm::dvec3& axis = cylinder.axes[1];
  thread_local SupportFeature feature;
  feature.find_feature(other, toward_cylinder);

  MinOverlapSearch search(a, b, estimate, overlap_lower_bound);
  search.test_unit_axis(feature.normal);
  search.test_unit_axis(axis);
  if (search.is_finished()) return search.best_normal();

  feature.reduce_to_edge(toward_cylinder);
  const bool are_both_cylinders = other.core == Convex::Core::cylinder;
  const glm::dvec3 edge = are_both_cylinders ? other.axes[1] : feature.vertices.back() - feature.vertices[0];
  // The side against a vertex or a parallel edge, and then against a crossing edge.
  search.test_axis(compute_radial_direction(
      cylinder, are_both_cylinders ? other.origin() : other.support(toward_cylinder)));
  search.test_axis(glm::cross(axis, edge));
  // The normals of a rim have no simple closed form.
  search.test_axis(glm::cross(edge, glm::cross(estimate, edge)));
  search.test_axis(glm::cross(axis, glm::cross(estimate, axis)));
  search.test_unit_axis(estimate);
  return search.best_normal();
}

glm::dvec3 minimize_side_overlap(const Convex& a, const Convex& b, const glm::dvec3& estimate) {
  MinOverlapSearch search(a, b, estimate, -infinity<double>);
  search.test_unit_axis(estimate);
  for (const Convex* cylinder : {&a, &b}) {
    if (cylinder->core != Convex::Core::cylinder) continue;
    const glm::dvec3 radial =
        glm::normalize(compute_radial_direction(*cylinder, cylinder->origin() + estimate));
    const glm::dvec3 tangent = glm::cross(cylinder->axes[1], radial);
    // Bisection on the sign of the overlap's derivative, which the support points give.
    ParameterRange slopes{-0.5, 0.5};
    glm::dvec3 normal = radial;
    for (int iteration = 0; iteration < 32; ++iteration) {
      const double slope = (slopes.min + slopes.max) / 2;
      normal = radial + slope * tangent;
      const double derivative = glm::dot(a.support(normal) - b.support(-normal), tangent - slope * radial);
      (derivative > 0 ? slopes.max : slopes.min) = slope;
    }
    search.test_axis(normal);
  }
  return search.best_normal();
}

std::optional<glm::dvec3> find_parallel_penetration_direction(const Convex& a, const Convex& b,
                                                              const glm::dvec3& preferred_direction) {
  // A point is a segment of zero length.
  const auto is_line = [](const Convex& convex) { return convex.core <= Convex::Core::segment; };
  const auto has_axis = [&](const Convex& convex) {
    return is_line(convex) || convex.core == Convex::Core::cylinder;
  };
  const auto get_axis = [&](const Convex& convex) {
    return is_line(convex) ? convex.points[1] - convex.points[0] : convex.axes[1];
  };
  const auto get_center = [&](const Convex& convex) {
    return is_line(convex) ? (convex.points[0] + convex.points[1]) / 2.0 : convex.origin();
  };
  if (!has_cylinder(a, b) || !has_axis(a) || !has_axis(b)) return std::nullopt;
  if (length2(glm::cross(get_axis(a), get_axis(b))) > 1e-28 * length2(get_axis(a)) * length2(get_axis(b)))
    return std::nullopt;
  // The second term decides between directions that are equal to within rounding error.
  const glm::dvec3 offset = get_center(b) - get_center(a) + 0x1p-60 * preferred_direction;
  const Convex& cylinder = is_line(a) ? b : a;
  MinOverlapSearch search(a, b, offset, -infinity<double>);
  search.test_unit_axis(cylinder.axes[1]);
  search.test_axis(compute_radial_direction(cylinder, cylinder.origin() + offset));
  return search.best_normal();
}

}  // namespace orrery::detail::collision
