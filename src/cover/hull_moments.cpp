// Quasi-Monte Carlo integration over hulls.
#include "cover/hull_moments.hpp"

#include <orrery/collision/shape_queries.hpp>

#include "cover/cover_mesh.hpp"
#include "cover/shell_moments.hpp"

#include <numbers>
#include <ranges>

namespace orrery::detail::cover {
namespace {

/// The number of samples that the hulls share in proportion to their volumes.
constexpr double shared_sample_count = 8192;
/// The number of additional samples in each hull.
constexpr int min_samples_per_hull = 16;

/// Returns the tetrahedra that join the first vertex of `hull` to its faces, in the hull's local space.
std::vector<glm::dmat4x3> tetrahedralize_hull(const Shape& hull) {
  const TransformedShape shape(hull, {});
  const Convex convex = shape.data->convex.transformed(shape.to_world);
  ORRERY_ASSERT(convex.hull != nullptr);
  const auto get_vertex = [&](std::uint32_t index) {
    return convex.transform_local_point(convex.hull->vertices()[index]);
  };
  std::vector<glm::dmat4x3> tetrahedra;
  for (const auto& [normal, indices] : convex.hull->faces()) {
    for (std::size_t i = 2; i < indices.size(); ++i) {
      tetrahedra.emplace_back(get_vertex(0), get_vertex(indices[0]), get_vertex(indices[i - 1]),
                              get_vertex(indices[i]));
    }
  }
  return tetrahedra;
}

/// Returns `count` points that are evenly distributed in `hull`, which must have a volume. `first_index`
/// selects a part of the sequence, so that the errors of similar hulls do not add up.
std::vector<glm::dvec3> sample_hull(const Shape& hull, int count, std::size_t first_index) {
  const std::vector<glm::dmat4x3> tetrahedra = tetrahedralize_hull(hull);
  std::vector<double> cumulative_volumes;
  double total_volume = 0;
  for (const glm::dmat4x3& t : tetrahedra) {
    total_volume += std::abs(glm::determinant(glm::dmat3(t[1] - t[0], t[2] - t[0], t[3] - t[0])));
    cumulative_volumes.push_back(total_volume);
  }

  std::vector<glm::dvec3> points;
  std::size_t index = 0;
  const double jitter = glm::fract(0.5 + static_cast<double>(first_index) * std::numbers::phi);
  for (int i = 0; i < count; ++i) {
    while (cumulative_volumes[index] < total_volume * (i + jitter) / count) ++index;
    // The gaps between sorted uniform numbers are uniform barycentric coordinates.
    const glm::dvec3 point = sample_unit_cube(first_index + i);
    std::array cuts{point.x, point.y, point.z};
    std::ranges::sort(cuts);
    points.push_back(tetrahedra[index] *
                     glm::dvec4(cuts[0], cuts[1] - cuts[0], cuts[2] - cuts[1], 1 - cuts[2]));
  }
  return points;
}

/// Returns the convex hull of `hulls`.
Shape enclose_hulls(std::span<const Shape> hulls) {
  std::vector<glm::vec3> vertices;
  for (const Shape& hull : hulls) {
    for (const glm::dmat4x3& t : tetrahedralize_hull(hull))
      vertices.insert(vertices.end(), {t[0], t[1], t[2], t[3]});
  }
  return Shape::hull(vertices);
}

/// Integrates over subsets of a union of hulls.
class HullIntegrator {
 public:
  /// The moments are about `origin`.
  HullIntegrator(std::span<const Shape> hulls, const glm::dvec3& origin) : hulls_(hulls), origin_(origin) {
    for (const Shape& hull : hulls) {
      bounds_.push_back(hull.bounds());
      moments_.push_back(compute_moments_about(hull, {}, origin));
      total_volume_ += moments_.back().volume;
    }
  }

  /// The sum of the hulls' volumes.
  [[nodiscard]] double get_total_volume() const { return total_volume_; }
  /// Returns an upper bound on the volume that one sample represents.
  [[nodiscard]] double get_sample_volume() const { return total_volume_ / shared_sample_count; }

  [[nodiscard]] bool contains_point(const glm::dvec3& point) const {
    return std::ranges::any_of(std::views::iota(0UZ, hulls_.size()),
                               [&](std::size_t index) { return is_in_hull(point, index); });
  }

  /// Returns the moments of the points in the union for which `is_solid` is true.
  template <class Predicate>
  [[nodiscard]] Moments integrate(const Predicate& is_solid) const {
    Moments total;
    std::size_t sample_count = 0;
    for (std::size_t index = 0; index < hulls_.size(); ++index) {
      const Moments& exact = moments_[index];
      if (!(exact.volume > 0)) continue;
      const int count = min_samples_per_hull + static_cast<int>(exact.volume / get_sample_volume());
      Moments sampled;
      for (const glm::dvec3& point : sample_hull(hulls_[index], count, sample_count)) {
        if (is_solid(point))
          sampled.add(compute_point_moments(point - origin_), compute_sample_weight(point, index));
      }
      sample_count += count;
      if (sampled.volume == count) {
        total.add(exact);
      } else {
        total.add(sampled, exact.volume / count);
      }
    }
    return total;
  }

 private:
  [[nodiscard]] bool is_in_hull(const glm::dvec3& point, std::size_t index) const {
    const auto& [center, radius] = bounds_[index];
    return length2(point - center) < radius * radius && contains(hulls_[index], {}, point);
  }

  /// Returns the weight of `point`, a sample of hull `source_index`. Its weights in all the hulls that
  /// contain it sum to 1.
  [[nodiscard]] double compute_sample_weight(const glm::dvec3& point, std::size_t source_index) const {
    constexpr std::size_t max_hit_count = 16;
    const std::size_t hull_count = hulls_.size();
    std::size_t hit_count = 0;
    for (std::size_t distance = 1; distance < hull_count; ++distance) {
      const std::size_t index =
          source_index + distance - (source_index + distance < hull_count ? 0 : hull_count);
      if (!is_in_hull(point, index)) continue;
      // Over the hulls that contain `point`, the cyclic distances to the kth next one sum to k * hull_count.
      if (++hit_count == max_hit_count)
        return static_cast<double>(distance) / static_cast<double>(max_hit_count * hull_count);
    }
    return 1 / static_cast<double>(hit_count + 1);
  }

  std::span<const Shape> hulls_;
  glm::dvec3 origin_;
  std::vector<DSphere> bounds_;
  std::vector<Moments> moments_;
  double total_volume_ = 0;
};

}  // namespace

Moments compute_hull_union_moments(std::span<const Shape> hulls, const glm::dvec3& origin) {
  return HullIntegrator(hulls, origin).integrate([](const glm::dvec3& /*point*/) { return true; });
}

Moments compute_decomposed_moments(std::span<const Shape> hulls, const TriangleView& triangles,
                                   const glm::dvec3& origin) {
  const CoverMesh mesh(triangles, Interior::closed_parts, Cavities::empty);
  if (const std::optional<Moments> shell = compute_shell_moments(mesh, origin)) return *shell;
  Similarity to_origin = mesh.to_world();
  to_origin.translation -= origin;
  const Moments exact = compute_moments(mesh.winding_data()).transformed(to_origin);

  const auto is_solid = [&](const glm::dvec3& point) {
    return mesh.contains(mesh.to_world().apply_inverse(point));
  };
  // If `exact` is right, the number of samples inside the mesh has at most a Poisson distribution's variance.
  const auto confirms_exact = [&](const Moments& sampled, const HullIntegrator& domain) {
    const double standard_deviation = std::sqrt(exact.volume * domain.get_sample_volume());
    return std::abs(exact.volume - sampled.volume) <= 3 * standard_deviation &&
           is_plausible_solid(exact, domain.get_total_volume());
  };
  const HullIntegrator integrator(hulls, origin);
  Moments sampled = integrator.integrate(is_solid);
  if (confirms_exact(sampled, integrator)) return exact;

  // The hulls of a hollow decomposition omit the interior.
  const Shape outer_hull = enclose_hulls(hulls);
  const HullIntegrator outer_integrator({&outer_hull, 1}, origin);
  const Moments omitted = outer_integrator.integrate(
      [&](const glm::dvec3& point) { return is_solid(point) && !integrator.contains_point(point); });
  sampled.add(omitted);
  if (omitted.volume > 0 && confirms_exact(sampled, outer_integrator)) return exact;
  return is_plausible_solid(sampled, integrator.get_total_volume() + omitted.volume)
             ? sampled
             : compute_hull_union_moments(hulls, origin);
}

}  // namespace orrery::detail::cover
