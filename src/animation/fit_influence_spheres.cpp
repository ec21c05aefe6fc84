// Only the convex hull of a joint's spheres affects the bounds. So the vertices are split into clusters, and
// each cluster gets the sphere that protrudes least from the convex hull of all of them: a small one on a
// blade, and the common one on a head. The protrusion is an estimate, but each radius is exact.
#include <orrery/bounds/enclosing_sphere.hpp>

#include "animation/joint_spheres.hpp"
#include "animation/model_access.hpp"
#include "geometry/numeric.hpp"

#include <numbers>

namespace orrery::detail::animation {
namespace {

constexpr std::size_t max_spheres_per_influence = 8 * block_width;

class InfluenceClusterer {
 public:
  struct Cluster {
    std::span<std::uint32_t> vertices;
    /// The sphere of the positions, and then that of each morph target's offsets.
    std::vector<Sphere> spheres{};
    /// The estimated distance by which the spheres extend beyond the hull. It is 0 if no split is possible.
    double protrusion = 0;
  };

  InfluenceClusterer(const Mesh& mesh, std::span<const std::uint32_t> vertices)
      : mesh_(mesh), common_center_(enclosing_sphere(gather(mesh.positions, vertices)).center) {
    // The directions are a Fibonacci lattice.
    for (std::size_t i = 0; i < supports_.size(); ++i) {
      const double z = 1 - (2.0 * static_cast<double>(i) + 1) / static_cast<double>(supports_.size());
      const double angle = 2 * std::numbers::pi * std::numbers::phi * static_cast<double>(i);
      const glm::vec3 direction(std::sqrt(1 - z * z) * glm::dvec2(std::cos(angle), std::sin(angle)), z);
      float support = -infinity<float>;
      for (const glm::vec3& point : points_)
        support = std::max(support, glm::dot(point - common_center_, direction));
      supports_[i] = {direction, support};
    }
  }

  Cluster make_cluster(std::span<std::uint32_t> vertices) {
    Cluster cluster{vertices, {Sphere()}, infinity<double>};
    const glm::vec3 own_center = enclosing_sphere(gather(mesh_.positions, vertices)).center;
    for (const float fraction : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F}) {
      const Sphere candidate = enclose_points(glm::mix(own_center, common_center_, fraction));
      double protrusion = 0;
      for (const glm::vec4& support : supports_) {
        const double offset = glm::dot(glm::dvec3(candidate.center - common_center_), glm::dvec3(support));
        protrusion = std::max(protrusion, offset + candidate.radius - support.w);
      }
      if (fraction > 0 && !(protrusion < cluster.protrusion)) continue;
      cluster.protrusion = protrusion;
      cluster.spheres[0] = candidate;
    }
    const bool can_split = std::ranges::adjacent_find(points_, std::not_equal_to()) != points_.end();
    float max_offset_radius = 0;
    for (const MorphTarget& target : mesh_.morph_targets) {
      cluster.spheres.push_back(
          target.positions.empty() ? Sphere{{}, 0} : enclosing_sphere(gather(target.positions, vertices)));
      max_offset_radius = std::max(max_offset_radius, cluster.spheres.back().radius);
    }
    cluster.protrusion = can_split ? cluster.protrusion + 2 * max_offset_radius : 0;
    return cluster;
  }

  /// Partitions `vertices` at the middle of the longest side of their box, and returns the first part's size.
  [[nodiscard]] std::size_t partition_vertices(std::span<std::uint32_t> vertices) const {
    glm::dvec3 min(infinity<double>);
    glm::dvec3 max(-infinity<double>);
    for (const std::uint32_t vertex : vertices) {
      min = glm::min(min, glm::dvec3(mesh_.positions[vertex]));
      max = glm::max(max, glm::dvec3(mesh_.positions[vertex]));
    }
    const int axis = find_max_index(max - min);
    const auto is_in_first_part = [&](std::uint32_t vertex) {
      return mesh_.positions[vertex][axis] < (min[axis] + max[axis]) / 2;
    };
    return vertices.size() - std::ranges::partition(vertices, is_in_first_part).size();
  }

 private:
  const std::vector<glm::vec3>& gather(std::span<const glm::vec3> values,
                                       std::span<const std::uint32_t> vertices) {
    points_.clear();
    for (const std::uint32_t vertex : vertices) points_.push_back(values[vertex]);
    return points_;
  }

  [[nodiscard]] Sphere enclose_points(const glm::vec3& center) const {
    double radius_squared = 0;
    for (const glm::vec3& point : points_)
      radius_squared = std::max(radius_squared, length2(glm::dvec3(point) - glm::dvec3(center)));
    return {center, round_up<float>(std::sqrt(radius_squared) * (1 + 8 * unit_roundoff<double>))};
  }

  const Mesh& mesh_;
  /// The result of the last `gather`.
  std::vector<glm::vec3> points_;
  glm::vec3 common_center_;
  /// Unit directions, and in w the farthest extent of the vertices along each, from `common_center_`.
  std::array<glm::vec4, 48> supports_{};
};

}  // namespace

InfluenceSpheres fit_influence_spheres(const Mesh& mesh, std::vector<std::uint32_t> vertices,
                                       double tolerance) {
  using Cluster = InfluenceClusterer::Cluster;
  InfluenceClusterer clusterer(mesh, vertices);
  std::vector<Cluster> clusters{clusterer.make_cluster(vertices)};
  while (clusters.size() < max_spheres_per_influence) {
    Cluster& worst = *std::ranges::max_element(clusters, {}, &Cluster::protrusion);
    // The unused lanes of a block cost nothing.
    if (worst.protrusion <= (clusters.size() % block_width == 0 ? tolerance : 0)) break;
    const std::span<std::uint32_t> parent = worst.vertices;
    const std::size_t first_size = clusterer.partition_vertices(parent);
    worst = clusterer.make_cluster(parent.first(first_size));
    clusters.push_back(clusterer.make_cluster(parent.subspan(first_size)));
  }

  InfluenceSpheres result;
  for (std::size_t first = 0; first < clusters.size(); first += block_width) {
    for (std::size_t k = 0; k <= mesh.morph_targets.size(); ++k) {
      SphereBlock& block = result.blocks.emplace_back();
      float& extent = result.extents.emplace_back();
      for (std::size_t lane = 0; lane < block_width; ++lane) {
        const Sphere& sphere = clusters[std::min(first + lane, clusters.size() - 1)].spheres[k];
        block.x[lane] = sphere.center.x;
        block.y[lane] = sphere.center.y;
        block.z[lane] = sphere.center.z;
        block.radius[lane] = round_up<float>(double{sphere.radius} + mesh.rounding);
        extent = std::max(extent, round_up<float>(compute_robust_length(sphere.center) + block.radius[lane]));
      }
    }
  }
  return result;
}

}  // namespace orrery::detail::animation
