#include "cover/decomposition/hull_overshoot.hpp"

namespace orrery::detail::cover {
namespace {

/// Collects points of one hull with their overshoot.
class OvershootSampler {
 public:
  OvershootSampler(const CoverMesh& mesh, const OuterHull& hull, RandomEngine& random)
      : mesh_(mesh), hull_(hull), random_(random) {}

  /// Adds `point`, which is in the hull, and returns its overshoot.
  double add_sample(const glm::dvec3& point) {
    return samples_.emplace_back(measure_point_overshoot(mesh_, point), point).overshoot;
  }

  /// Samples the hull's surface and interior, and returns `OvershootEstimate::integral`.
  double sample_hull() {
    constexpr std::size_t surface_sample_count = 128;
    constexpr std::size_t interior_stride = 4;
    const auto [samples, area] = sample_triangles(hull_, hull_.faces.size(), surface_sample_count, random_);
    double sum = 0;
    for (const TriangleSample& sample : samples) sum += std::pow(add_sample(sample.position), 2);
    for (std::size_t i = 0; i < samples.size(); i += interior_stride)
      add_sample(glm::mix(samples[i].position, hull_.center, draw_fraction(random_)));
    return sum * area / surface_sample_count;
  }

  /// Samples the space on both sides of `mesh_samples`. A narrow hole covers little of the hull's surface,
  /// but its walls have samples.
  void probe_from_mesh(std::span<const TriangleSample> mesh_samples) {
    const double min_distance =
        0.8 * std::ranges::max(samples_, {}, &Sample::overshoot).overshoot + cut_snap_distance;
    for (const auto& [position, normal] : mesh_samples) {
      for (const glm::dvec3& direction : {normal, -normal}) {
        if (hull_.half_spaces.find_max(position + min_distance * direction).value > 0) continue;
        // The probe moves on while nothing else is nearer than its origin.
        for (const double factor : {1.0, 1.5, 2.3, 3.4, 5.0, 7.6}) {
          const double distance = factor * min_distance;
          if (add_sample(hull_.project_point(position + distance * direction)) < 0.9 * distance) break;
        }
      }
    }
  }

  /// Climbs from the worst samples, and returns the estimate without its integral.
  OvershootEstimate finish() {
    constexpr std::size_t climb_count = 3;
    constexpr std::size_t max_witness_count = 24;
    constexpr double min_witness_ratio = 0.4;
    std::ranges::sort(samples_, std::greater(), &Sample::overshoot);
    std::vector<Sample> maxima;
    for (Sample& sample : samples_) {
      if (maxima.size() == climb_count || sample.overshoot < coplanar_distance) break;
      const auto is_near = [&](const Sample& maximum) {
        return glm::distance(maximum.position, sample.position) < maximum.overshoot;
      };
      if (std::ranges::none_of(maxima, is_near)) sample = maxima.emplace_back(climb_to_local_maximum(sample));
    }
    const std::span<Sample> worst = std::span(samples_).first(max_witness_count);
    std::ranges::partial_sort(samples_, samples_.begin() + max_witness_count, std::greater(),
                              &Sample::overshoot);
    OvershootEstimate estimate{.overshoot = worst[0].overshoot};
    for (const Sample& sample : worst) {
      if (sample.overshoot > min_witness_ratio * estimate.overshoot)
        estimate.witnesses.push_back(sample.position);
    }
    return estimate;
  }

 private:
  struct Sample {
    double overshoot;
    glm::dvec3 position;
  };

  /// A maximum is usually on a ridge of the distance function, so each step follows the sum of the gradients
  /// at the last two points.
  Sample climb_to_local_maximum(Sample sample) {
    constexpr int step_count = 16;
    constexpr double noise = 0.3;
    double step = sample.overshoot / 2;
    glm::dvec3 gradient =
        (sample.position - mesh_.find_closest_point(sample.position, sample.overshoot).position) /
        sample.overshoot;
    glm::dvec3 other_gradient = gradient;
    for (int i = 0; i < step_count; ++i) {
      const glm::dvec3 direction = glm::normalize(gradient + other_gradient + noise * draw_offset(random_));
      const glm::dvec3 point = hull_.project_point(sample.position + step * direction);
      const CoverMesh::ClosestPoint closest = mesh_.find_closest_point(point, sample.overshoot + step);
      const bool is_better = closest.distance > sample.overshoot && !mesh_.contains(point);
      other_gradient = (point - closest.position) / (closest.distance + coplanar_distance);
      if (is_better) {
        sample = {closest.distance, point};
        std::swap(gradient, other_gradient);
      }
      step = std::min(step * (is_better ? 1.5 : 0.6), 4 * sample.overshoot);
    }
    return sample;
  }

  const CoverMesh& mesh_;
  const OuterHull& hull_;
  RandomEngine& random_;
  std::vector<Sample> samples_;
};

}  // namespace

OvershootEstimate estimate_overshoot(const CoverMesh& mesh, const OuterHull& hull,
                                     std::span<const TriangleSample> mesh_samples,
                                     std::span<const glm::dvec3> hints, RandomEngine& random) {
  OvershootSampler sampler(mesh, hull, random);
  const double integral = sampler.sample_hull();
  if (hull.simplification_error > 0) {
    for (const glm::dvec3& vertex : hull.vertices) sampler.add_sample(vertex);
  }
  for (const glm::dvec3& hint : hints) {
    if (hull.box.overlaps({hint, hint}, cut_snap_distance)) sampler.add_sample(hull.project_point(hint));
  }
  sampler.probe_from_mesh(mesh_samples);
  OvershootEstimate estimate = sampler.finish();
  estimate.integral = integral;
  return estimate;
}

// Each face of the hull moves inward by `depth`. If no triangle meets the result, all of that is inside the
// mesh.
double bound_interior_hull_overshoot(const CoverMesh& mesh, const OuterHull& hull, double depth) {
  const double core_depth = depth + coplanar_distance;
  if (hull.half_spaces.find_max(hull.center).value >= -core_depth || !mesh.is_closed() ||
      !mesh.contains(hull.center))
    return infinity<double>;
  const PrimitiveBvh& bvh = mesh.winding_data().bvh;
  std::vector<glm::dvec3> polygon;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    const auto [a, b, c] = bvh.vertices(slot);
    if (!bvh.is_solid(slot) || !hull.box.overlaps({glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))}))
      continue;
    polygon = {a, b, c};
    for (std::size_t i = 0; i < hull.faces.size() && !polygon.empty(); ++i) {
      const HalfSpace& face = hull.faces[i].support;
      clip_polygon(polygon, [&](const glm::dvec3& point) { return -depth - face.get_excess(point); });
    }
    if (!polygon.empty()) return infinity<double>;
  }
  // The distance to a convex set is a convex function, so its maximum over the hull is at a vertex.
  double max_distance = 0;
  for (const glm::dvec3& vertex : hull.vertices)
    max_distance = std::max(max_distance, glm::distance(vertex, hull.project_point(vertex, core_depth, 16)));
  return max_distance;
}

}  // namespace orrery::detail::cover
