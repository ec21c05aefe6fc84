// Converts any input to floats of moderate magnitude for the fitting methods, and rounds their result
// outward.
#include <orrery/bounds/enclosing_sphere.hpp>

#include "bounds/fit/point_blocks.hpp"
#include "bounds/round_outward.hpp"
#include "bounds/validate.hpp"

#include <utility>
#include <vector>

namespace orrery {

using namespace detail;
using namespace detail::bounds;

namespace {

// With unit roundoff u, a squared distance computed in floats has a relative error of at most 5u, so the
// distance has a relative error of at most 2.5u.
constexpr double distance_relative_error = 2.6 * unit_roundoff<float>;
// Conversion to float moves a point by at most the unit roundoff times its distance from the first point.
// That distance is at most twice the radius.
constexpr double narrowing_relative_error = 2.1 * unit_roundoff<float>;

FloatFit run_fit_method(FitMethod method, const PointBlocks& points) {
  switch (method) {
    case FitMethod::exact: return fit_exact(points);
    case FitMethod::bubble: return fit_bubble(points);
    case FitMethod::ritter: return fit_ritter(points);
    case FitMethod::box: return fit_box(points);
  }
  throw_invalid_argument("method", "a FitMethod enumerator", std::to_underlying(method));
}

/// Whether the squared distances that determined `fit` were far from float overflow and underflow.
bool is_in_safe_range(const FloatFit& fit) { return fit.radius > 1e-14 && fit.radius < 1e14; }

/// A point source that reads a BasicPointView. Every point source provides:
/// - `size()`;
/// - `visit(first, count, visitor)`, which calls `visitor` with each point in that range;
/// - `get_reported_index(i)`, the index that an error message gives for point i.
template <class T>
class ViewSource {
 public:
  explicit ViewSource(const BasicPointView<T>& points) : points_(points) {}

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] std::size_t get_reported_index(std::size_t i) const { return points_.vertex_index(i); }

  template <class Visitor>
  void visit(std::size_t first, std::size_t count, Visitor visitor) const {
    const BasicPointView<T> points = points_;  // A local copy cannot alias what the visitor writes.
    for (std::size_t i = first; i < first + count; ++i) visitor(points[i]);
  }

 private:
  BasicPointView<T> points_;
};

/// A point source that concatenates several point sets, and transforms them to world space in double
/// precision.
class TransformedSource {
 public:
  explicit TransformedSource(std::span<const PlacedPoints> sets) : sets_(sets) {
    set_offsets_.reserve(sets.size() + 1);
    for (const PlacedPoints& set : sets) {
      if (!is_finite(set.transform) || !is_affine(set.transform))
        throw_invalid_affine_transform(format_text("sets[{}].transform", set_offsets_.size() - 1),
                                       set.transform);
      set_offsets_.push_back(set_offsets_.back() + set.points.size());
    }
  }

  [[nodiscard]] std::size_t size() const { return set_offsets_.back(); }
  [[nodiscard]] static std::size_t get_reported_index(std::size_t i) { return i; }

  template <class Visitor>
  void visit(std::size_t first, std::size_t count, Visitor visitor) const {
    std::size_t set_index = std::ranges::upper_bound(set_offsets_, first) - set_offsets_.begin() - 1;
    for (; count > 0; ++set_index) {
      const glm::dmat4 transform = sets_[set_index].transform;
      const std::size_t count_in_set = std::min(count, set_offsets_[set_index + 1] - first);
      ViewSource(sets_[set_index].points)
          .visit(first - set_offsets_[set_index], count_in_set,
                 [&](const glm::dvec3& point) { visitor(transform_point(transform, point)); });
      first += count_in_set;
      count -= count_in_set;
    }
  }

 private:
  std::span<const PlacedPoints> sets_;
  /// The index of the first point of each set, followed by the total number of points.
  std::vector<std::size_t> set_offsets_{0};
};

/// Returns the largest absolute difference between a coordinate of a point in `source` and that of `origin`.
/// Throws Error for the first point that is not finite.
template <class Source>
double compute_validated_extent(const Source& source, const glm::dvec3& origin) {
  double extent = 0;
  std::size_t index = 0;
  source.visit(0, source.size(), [&](const glm::dvec3& point) {
    if (!is_finite(point))
      throw_error("point {} must be finite, got {}", source.get_reported_index(index), format_vector(point));
    extent = std::max(extent, max_abs(point - origin));
    ++index;
  });
  return extent;
}

/// Fits the points in floats, relative to the first point. If that is outside the safe range of floats,
/// validates the points and fits them again, scaled by a power of two to an extent near 1.
template <class T, class Source>
BasicSphere<T> fit_relative_to_first_point(const Source& source, FitMethod method) {
  if (source.size() == 0) return {};
  glm::dvec3 origin;
  source.visit(0, 1, [&](const glm::dvec3& point) { origin = point; });

  const auto fit_scaled = [&](double scale) {
    const auto copy_as_floats = [&](std::size_t first, std::span<glm::vec3> output) {
      source.visit(first, output.size(),
                   [origin, scale, next = output.data()](const glm::dvec3& point) mutable {
                     *next++ = (point - origin) * scale;
                   });
    };
    return run_fit_method(method, PointBlocks(copy_as_floats, source.size(), nullptr));
  };
  double scale = 1;
  FloatFit fit = fit_scaled(scale);
  if (!is_in_safe_range(fit)) {
    const double extent = compute_validated_extent(source, origin);
    if (extent == 0) return {origin, 0};
    if (extent == infinity<double>) throw_sphere_overflow<T>();
    scale = compute_unit_scale(extent);
    fit = fit_scaled(scale);
  }
  return round_outward<T>(origin, glm::dvec3(fit.center) / scale,
                          fit.radius * (1 + distance_relative_error + narrowing_relative_error) / scale);
}

}  // namespace

Sphere enclosing_sphere(const PointView& points, FitMethod method) {
  if (points.empty()) return {};
  const ViewSource source(points);
  const auto copy_points = [&](std::size_t first, std::span<glm::vec3> output) {
    source.visit(first, output.size(),
                 [next = output.data()](const glm::vec3& point) mutable { *next++ = point; });
  };
  const FloatFit fit = run_fit_method(method, PointBlocks(copy_points, points.size(), points.packed()));
  if (!is_in_safe_range(fit)) return fit_relative_to_first_point<float>(source, method);
  return {fit.center, round_up<float>(fit.radius * (1 + distance_relative_error))};
}

DSphere enclosing_sphere(const DPointView& points, FitMethod method) {
  return fit_relative_to_first_point<double>(ViewSource(points), method);
}

DSphere enclosing_sphere(std::span<const PlacedPoints> sets, FitMethod method) {
  return fit_relative_to_first_point<double>(TransformedSource(sets), method);
}

}  // namespace orrery
