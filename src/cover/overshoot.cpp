// Branch and bound over an octree of each convex region, which is a sphere or a polytope.
//
// The distance from a point x to the mesh is at most its distance to any one point s of the mesh. For x in
// the sphere with centre c and radius r, and for any Lagrange multiplier k >= 0,
//
//     |x - s|^2  <=  |x - s|^2 + k (r^2 - |x - c|^2).
//
// For x in the half-space dot(n, x) <= d of a polytope, the last term is 2 k (d - dot(n, x)) instead.
// Choosing k to cancel the normal component of the gradient gives a bound over an octree cell whose error is
// of second order in the cell's size.
#include "cover/overshoot.hpp"

#include <tbb/parallel_for.h>

#include <numbers>
#include <queue>
#include <ranges>

namespace orrery::detail::cover {
namespace {

/// The constraint that bounds a region near an octree cell. At the offset v from the cell's centre, the
/// region satisfies `slack - 2 * dot(normal, v) - curvature * dot(v, v) >= 0`.
struct LocalConstraint {
  glm::dvec3 normal;
  double slack;
  double curvature;
  /// The cell's centre, projected onto the constraint if it violates that. This moves it closer to every
  /// point of the region, so the intersection of the cell and the region is still within half a diagonal of
  /// it.
  glm::dvec3 point;
};

struct SphereRegion {
  DSphere bounds;

  /// Returns nothing if the cube with `center` and `half_extent` is outside the region.
  [[nodiscard]] std::optional<LocalConstraint> find_constraint(const glm::dvec3& center,
                                                               double half_extent) const {
    const glm::dvec3 radial = center - bounds.center;
    if (length2(glm::max(glm::abs(radial) - half_extent, 0.0)) > bounds.radius * bounds.radius)
      return std::nullopt;
    const double length = glm::length(radial);
    return LocalConstraint{
        radial, (bounds.radius - length) * (bounds.radius + length), 1,
        length > bounds.radius ? bounds.center + radial * (bounds.radius / length) : center};
  }
  /// Whether a `LocalConstraint::point` is in the region.
  [[nodiscard]] static bool contains_projection(const glm::dvec3& /*point*/) { return true; }
};

/// A polytope, with the interface of SphereRegion.
struct PolytopeRegion {
  DSphere bounds;
  const SupportSet* half_spaces;

  [[nodiscard]] std::optional<LocalConstraint> find_constraint(const glm::dvec3& center,
                                                               double half_extent) const {
    const auto [excess, index] = half_spaces->find_max(center);
    const glm::dvec3 normal = (*half_spaces)[index].normal;
    if (excess > half_extent * glm::dot(glm::abs(normal), glm::dvec3(1))) return std::nullopt;
    return LocalConstraint{normal, -2 * excess, 0, center - std::max(excess, 0.0) * normal};
  }
  [[nodiscard]] bool contains_projection(const glm::dvec3& point) const {
    return half_spaces->find_max(point).value < float_error_bound;
  }
};

/// The branch-and-bound search for the overshoot of one region.
template <class Region>
class OvershootSearch {
 public:
  /// Setting `assume_closed` for an open mesh is much faster, and invalidates only the upper bound.
  OvershootSearch(const CoverMesh& mesh, const Region& region, bool assume_closed)
      : mesh_(mesh), region_(region), assume_closed_(assume_closed) {
    const DSphere& sphere = region.bounds;
    const CoverMesh::ClosestPoint closest = mesh.find_closest_point(sphere.center);
    const bool is_center_inside = mesh.contains(sphere.center);
    bounds_.upper =
        sphere.radius + (is_center_inside && assume_closed ? -closest.distance : closest.distance);
    // Unless the mesh is concave there, a sphere's maximum is on the line through its centre and the closest
    // point.
    const glm::dvec3 direction =
        closest.distance > 0 ? (closest.position - sphere.center) / closest.distance : glm::dvec3(0, 1, 0);
    for (const double sign : {1, -1}) update_lower_bound(sphere.center + sign * sphere.radius * direction);
    bounds_.upper = std::max(bounds_.upper, bounds_.lower);
    queue_.push({bounds_.upper, sphere.center, sphere.radius, sphere.radius + closest.distance, false});
  }

  [[nodiscard]] const OvershootBounds& bounds() const { return bounds_; }

  /// Subdivides cells until the upper bound is within the relative `tolerance` of the lower bound or of
  /// `threshold`, or until `max_cell_count` cells have been evaluated.
  void refine(double threshold, double tolerance, int max_cell_count) {
    for (int cell_count = 0; cell_count < max_cell_count && !queue_.empty(); cell_count += 8) {
      const Cell parent = queue_.top();
      const double accepted_bound = std::max(threshold, bounds_.lower) * (1 + tolerance) + float_error_bound;
      if (!(parent.max_overshoot > accepted_bound)) break;
      queue_.pop();
      for (int octant = 0; octant < 8; ++octant) {
        const glm::dvec3 offset((octant & 1) - 0.5, (octant >> 1 & 1) - 0.5, (octant >> 2) - 0.5);
        evaluate_child(parent, parent.center + parent.half_extent * offset,
                       std::max(threshold, bounds_.lower));
      }
    }
    bounds_.upper =
        std::max({bounds_.lower, max_pruned_overshoot_, queue_.empty() ? 0 : queue_.top().max_overshoot});
  }

 private:
  /// A cube of the octree. Its bounds apply to its intersection with the region.
  struct Cell {
    double max_overshoot;
    glm::dvec3 center;
    double half_extent;
    /// An upper bound on the distance to the mesh, for inside and outside points alike.
    double max_distance;
    /// Whether every point is known to be outside the mesh.
    bool is_outside;

    bool operator<(const Cell& other) const { return max_overshoot < other.max_overshoot; }
  };

  /// Makes `point` the witness if it is in the region and overshoots by more than the lower bound.
  void update_lower_bound(const glm::dvec3& point) {
    const double distance = mesh_.find_closest_point(point).distance;
    if (distance > bounds_.lower && region_.contains_projection(point) && !mesh_.contains(point)) {
      bounds_.lower = distance;
      bounds_.witness = point;
    }
  }

  /// Bounds the child of `parent` at `center`, and queues it if it may overshoot by more than `cutoff`.
  void evaluate_child(const Cell& parent, const glm::dvec3& center, double cutoff) {
    const double half_extent = parent.half_extent / 2;
    const std::optional<LocalConstraint> constraint = region_.find_constraint(center, half_extent);
    if (!constraint) return;
    const auto& [normal, slack, curvature, point] = *constraint;
    const double half_diagonal = half_extent * std::numbers::sqrt3;
    const CoverMesh::ClosestPoint closest = mesh_.find_closest_point(point, parent.max_distance);

    // The maximum over the cell of the right-hand side of the inequality at the top of this file.
    const glm::dvec3 from_mesh = center - closest.position;
    const auto bound_squared_distance = [&](double k) {
      const glm::dvec3 slope = glm::abs(from_mesh - k * normal);
      return length2(from_mesh) + k * slack + 2 * half_extent * (slope.x + slope.y + slope.z) +
             std::max(1 - k * curvature, 0.0) * half_diagonal * half_diagonal;
    };
    const double multiplier = std::max(0.0, glm::dot(from_mesh, normal) / length2(normal));
    const double max_squared_distance =
        std::min(bound_squared_distance(0), bound_squared_distance(multiplier));
    const double max_distance = std::min(parent.max_distance, std::sqrt(std::max(0.0, max_squared_distance)));
    Cell cell{std::min(parent.max_overshoot, max_distance), center, half_extent, max_distance,
              parent.is_outside};

    // Containment tests are expensive, so `point` is tested only if the result matters.
    std::optional<bool> is_point_inside;
    // Among crossing slivers they are so expensive that a cell near a triangle is subdivided instead.
    const bool is_test_deferred =
        mesh_.has_crossing_slivers() && closest.distance < std::max(half_diagonal, cutoff / 2);
    if (cell.max_overshoot > cutoff && !cell.is_outside && !is_test_deferred) {
      if (assume_closed_) {
        is_point_inside = mesh_.contains(point);
        cell.is_outside = !*is_point_inside && closest.distance > half_diagonal;
        if (*is_point_inside)
          cell.max_overshoot = std::min(cell.max_overshoot, half_diagonal - closest.distance);
      } else if (closest.distance > half_diagonal) {
        const CoverMesh::Containment containment =
            mesh_.classify_sphere(point, half_diagonal, closest.distance);
        if (containment == CoverMesh::Containment::inside) return;
        cell.is_outside = containment == CoverMesh::Containment::outside;
      }
    }
    if (closest.distance > cutoff && !cell.is_outside && !is_point_inside.has_value())
      is_point_inside = mesh_.contains(point);
    if (closest.distance > std::max(cutoff, bounds_.lower) && is_point_inside != true &&
        region_.contains_projection(point)) {
      bounds_.lower = closest.distance;
      bounds_.witness = point;
    }

    if (cell.max_overshoot > cutoff) {
      queue_.push(cell);
    } else {
      max_pruned_overshoot_ = std::max(max_pruned_overshoot_, cell.max_overshoot);
    }
  }

  const CoverMesh& mesh_;
  Region region_;
  bool assume_closed_;
  OvershootBounds bounds_;
  /// The cells to subdivide, with the largest `max_overshoot` on top.
  std::priority_queue<Cell> queue_;
  double max_pruned_overshoot_ = 0;
};

/// Runs `OvershootSearch::refine` on each of `spheres` in parallel. `max_cell_count` is for each sphere.
std::vector<OvershootBounds> bound_overshoots(const CoverMesh& mesh, std::span<const DSphere> spheres,
                                              bool assume_closed, double threshold, double tolerance,
                                              int max_cell_count,
                                              const ProgressCallback& progress = ignore_progress) {
  std::vector<OvershootBounds> results(spheres.size());
  tbb::parallel_for(std::size_t{0}, spheres.size(), [&](std::size_t i) {
    OvershootSearch search(mesh, SphereRegion{spheres[i]}, assume_closed);
    search.refine(threshold, tolerance, max_cell_count);
    results[i] = search.bounds();
    progress(1 / static_cast<double>(spheres.size()));
  });
  return results;
}

}  // namespace

std::vector<OvershootBounds> estimate_overshoots(const CoverMesh& mesh, std::span<const DSphere> spheres,
                                                 double threshold) {
  constexpr double tolerance = 0.02;
  constexpr int max_cell_count = 1500;
  return bound_overshoots(mesh, spheres, /*assume_closed=*/true, threshold, tolerance, max_cell_count);
}

double certify_overshoot(const CoverMesh& mesh, std::span<const DSphere> spheres,
                         const ProgressCallback& progress) {
  if (spheres.empty()) return 0;
  // Each pass gives the unconverged spheres more cells, and the last two a looser tolerance. An upper bound
  // that has not converged after the last pass is still valid.
  struct Pass {
    double tolerance;
    int max_cell_count;
  };
  constexpr int last_cell_count = 400'000;
  constexpr std::array<Pass, 5> passes{
      {{0.01, 0}, {0.01, 200}, {0.01, 4000}, {0.02, 30'000}, {0.08, last_cell_count}}};
  // The spheres of a pass share this budget. An open mesh gets less, because its cells cost more.
  const int shared_cell_count = (mesh.is_closed() ? 4 : 1) * last_cell_count;

  double lower = 0;
  double upper = 0;
  std::vector<DSphere> pending(spheres.begin(), spheres.end());
  for (const auto& [tolerance, max_cell_count] : passes) {
    const int cell_count =
        std::min(max_cell_count, 4000 + shared_cell_count / static_cast<int>(pending.size()));
    const std::vector<OvershootBounds> results =
        bound_overshoots(mesh, pending, mesh.is_closed(), lower, tolerance, cell_count,
                         [&](double fraction) { progress(fraction / passes.size()); });
    lower = std::max(lower, std::ranges::max(results, {}, &OvershootBounds::lower).lower);
    const bool is_last_pass = max_cell_count == last_cell_count;
    std::vector<DSphere> unconverged;
    for (const auto& [sphere, result] : std::views::zip(pending, results)) {
      if (result.upper > lower * (1 + tolerance) + float_error_bound && !is_last_pass) {
        unconverged.push_back(sphere);
      } else {
        upper = std::max(upper, result.upper);
      }
    }
    pending = std::move(unconverged);
    if (pending.empty()) break;
  }
  return upper;
}

OvershootBounds bound_overshoot(const CoverMesh& mesh, const SupportSet& half_spaces, const DSphere& bounds,
                                double threshold, double max_overshoot) {
  OvershootSearch search(mesh, PolytopeRegion{bounds, &half_spaces}, mesh.is_closed());
  search.refine(threshold, 0.02, 20'000);
  search.refine(threshold, 0.08, 100'000);
  if (search.bounds().upper > max_overshoot && search.bounds().lower < 0.98 * max_overshoot)
    search.refine(0.98 * max_overshoot, 0.01, 4'000'000);
  return search.bounds();
}

}  // namespace orrery::detail::cover
