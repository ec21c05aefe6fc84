#include "cover/sample_set.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>

#include <tbb/parallel_for.h>

namespace orrery::detail::cover {
namespace {

/// The largest radius of a maximal empty ball. At the scale of the mesh, such a ball is almost a half-space.
constexpr double max_obstacle_radius = 8;
/// The radius of the obstacle that approximates the half-space below a floor.
constexpr double floor_obstacle_radius = 1000;
constexpr float floor_tolerance_scale = 0.25F;
constexpr double min_density_tolerance_scale = 1.0 / 3;
constexpr std::uint32_t max_blocks_per_cluster = 4;

/// Returns the indices of `points` in groups of eight nearby points, as the leaves of a BVH whose nodes are
/// written to `nodes`. A partial group is padded with its first index.
std::vector<LeafIds> group_nearby_points(std::span<const glm::vec3> points, std::vector<BvhNode>& nodes) {
  std::vector<BvhBuildItem> items;
  items.reserve(points.size());
  for (const glm::vec3& point : points) items.emplace_back(Aabb(point, point), items.size());
  std::vector<LeafIds> groups;
  build_bvh8(items, nodes, groups);
  for (LeafIds& indices : groups) std::ranges::replace(indices, no_index, indices[0]);
  return groups;
}

}  // namespace

SampleSet::SampleSet(const CoverMesh& mesh, const std::optional<glm::dvec4>& floor, bool weight_by_density)
    : mesh_(mesh) {
  if (weight_by_density) {
    // The 75th percentile of the edge length, weighted by area.
    std::vector<double> edge_lengths(256);
    for (std::size_t i = 0; i < edge_lengths.size(); ++i) {
      const glm::dvec3 point = mesh.sample_surface(i, edge_lengths.size(), 0.5).position;
      edge_lengths[i] = estimate_edge_length(mesh.find_closest_point(point).slot);
    }
    std::ranges::sort(edge_lengths);
    coarse_edge_length_ = edge_lengths[edge_lengths.size() * 3 / 4];
  }
  if (floor) {
    // The top of the obstacle is at the floor, or at the mesh's lowest point if that is lower.
    const glm::dvec3 up = *floor;
    double height = -floor->w;
    for (std::uint32_t slot = 0; slot < mesh.data().bvh.slot_count(); ++slot)
      height = std::min(height, glm::dot(mesh.data().primitive(slot).support(-up), up));
    const glm::dvec3& mesh_center = mesh.data().bounds.center;
    const glm::dvec3 tangent_point =
        mesh_center + (std::max(height, -max_obstacle_radius) - glm::dot(mesh_center, up)) * up;
    obstacles_.push_back({tangent_point - floor_obstacle_radius * up, floor_obstacle_radius,
                          floor_tolerance_scale, tangent_point});
  }
}

double SampleSet::estimate_edge_length(std::uint32_t slot) const {
  const std::uint32_t first_slot = slot / bvh_width * bvh_width;
  double mean_parallelogram_area = 0;
  for (std::uint32_t lane = 0; lane < bvh_width; ++lane) {
    const auto [a, b, c] = mesh_.data().bvh.vertices(first_slot + lane);
    mean_parallelogram_area += glm::length(glm::cross(b - a, c - a)) / bvh_width;
  }
  return std::sqrt(mean_parallelogram_area);
}

// The shrinking ball algorithm of Ma, Bae and Choi, "3D medial axis point approximation using nearest
// neighbors and the normal field", 2012. The ball stays tangent at one point, and shrinks until it is empty.
SampleSet::Obstacle SampleSet::find_maximal_empty_ball(const glm::dvec3& seed_point) const {
  constexpr int max_shrink_steps = 16;
  constexpr double shrink_tolerance = 0.003;
  constexpr int bisection_steps = 6;

  const CoverMesh::ClosestPoint tangent = mesh_.find_closest_point(seed_point);
  if (tangent.distance < float_error_bound) return {};
  const glm::dvec3 normal = (seed_point - tangent.position) / tangent.distance;
  float tolerance_scale = 1;
  if (coarse_edge_length_ > 0) {
    tolerance_scale = static_cast<float>(std::clamp(estimate_edge_length(tangent.slot) / coarse_edge_length_,
                                                    min_density_tolerance_scale, 1.0));
  }

  double radius = max_obstacle_radius;
  for (int step = 0; step < max_shrink_steps && radius > tangent.distance; ++step) {
    const CoverMesh::ClosestPoint closest =
        mesh_.find_closest_point(tangent.position + radius * normal, radius);
    if (closest.distance > radius - shrink_tolerance * tangent.distance) break;
    const glm::dvec3 chord = closest.position - tangent.position;
    radius = length2(chord) / (2 * glm::dot(chord, normal));
  }
  radius = std::max(radius, tangent.distance);

  // The centre can enter an open mesh through a hole or near a flipped face. Bisect to move it back outside.
  if (!mesh_.is_closed() && mesh_.contains(tangent.position + radius * normal)) {
    double outside_radius = tangent.distance;
    double inside_radius = radius;
    for (int step = 0; step < bisection_steps; ++step) {
      const double mean_radius = std::sqrt(outside_radius * inside_radius);
      if (mesh_.contains(tangent.position + mean_radius * normal)) {
        inside_radius = mean_radius;
      } else {
        outside_radius = mean_radius;
      }
    }
    radius = outside_radius;
  }
  const glm::dvec3 center = tangent.position + radius * normal;
  const auto empty_radius = static_cast<float>(mesh_.find_closest_point(center, radius).distance);
  return {center, empty_radius, tolerance_scale, tangent.position};
}

void SampleSet::add_obstacles(std::span<const glm::dvec3> seed_points) {
  const std::size_t first_index = obstacles_.size();
  obstacles_.resize(first_index + seed_points.size());
  tbb::parallel_for(std::size_t{0}, seed_points.size(), [&](std::size_t i) {
    if (!mesh_.contains(seed_points[i]))
      obstacles_[first_index + i] = find_maximal_empty_ball(seed_points[i]);
  });
  std::erase_if(obstacles_, [](const Obstacle& obstacle) { return obstacle.radius == 0; });
}

bool SampleSet::must_cover(const glm::dvec3& point) const {
  // The limit on the radius excludes the floor's obstacle.
  const auto contains_point = [float_point = glm::vec3(point)](const Obstacle& obstacle) {
    return length2(obstacle.center - float_point) < obstacle.radius * obstacle.radius &&
           obstacle.radius <= max_obstacle_radius;
  };
  return (mesh_.is_closed() || std::ranges::none_of(obstacles_, contains_point)) && mesh_.contains(point);
}

void SampleSet::resample(std::size_t sphere_count, double expected_overshoot, double jitter) {
  // Resample when 1.5 times as many points are needed, or when the overshoot has halved.
  const std::size_t required_count =
      2000 + std::min<std::size_t>(100 * sphere_count, 8000 + 24 * sphere_count);
  const bool needs_more_points = 2 * required_count > 3 * surface_sample_count_;
  if (!needs_more_points && expected_overshoot > sampled_overshoot_ / 2) return;
  surface_sample_count_ = std::max(surface_sample_count_, required_count);
  sampled_overshoot_ = expected_overshoot;

  // Half of the obstacle seeds are offset from the surface along the normal. The others are offset in
  // uniformly distributed directions, which finds the empty balls that are tangent at edges and vertices.
  std::vector<glm::dvec3> seed_points(300 + surface_sample_count_ / 8);
  for (std::size_t i = 0; i < seed_points.size(); ++i) {
    const auto [point, normal] = mesh_.sample_surface(i, seed_points.size(), jitter);
    const glm::dvec3 sample = sample_unit_cube(i + obstacles_.size());
    const glm::dvec3 direction = i % 2 == 0 && normal != glm::dvec3(0)
                                     ? normal * std::copysign(1.0, sample.z - 0.5)
                                     : sample_unit_sphere(sample.x, sample.y);
    const glm::dvec3 offset = expected_overshoot * direction;
    seed_points[i] = mesh_.is_closed() && mesh_.contains(point + offset) ? point - offset : point + offset;
  }
  // The first call also surrounds the mesh with six seeds, at +3 and -3 on each axis.
  if (obstacles_.size() <= 1) {
    for (int i = 0; i < 6; ++i) seed_points.push_back(glm::dmat3(i < 3 ? 3 : -3)[i % 3]);
  }
  add_obstacles(seed_points);

  if (needs_more_points) {
    uniform_points_.resize(surface_sample_count_);
    for (std::size_t i = 0; i < surface_sample_count_; ++i)
      uniform_points_[i] = mesh_.sample_surface(i, surface_sample_count_, jitter).position;
    const std::size_t volume_sample_count = 200 + surface_sample_count_ / 32;
    for (std::size_t i = 0; i < volume_sample_count; ++i) {
      const glm::dvec3 point = mesh_.sample_bounding_box(i);
      if (must_cover(point)) uniform_points_.emplace_back(point);
    }
  }
  rebuild_blocks();
}

void SampleSet::rebuild_blocks() {
  std::vector<BvhNode> nodes;
  std::vector<glm::vec3> points = uniform_points_;
  points.insert(points.end(), added_points_.begin(), added_points_.end());
  const std::vector<LeafIds> groups = group_nearby_points(points, nodes);
  point_blocks.resize(groups.size());
  for (std::size_t block = 0; block < groups.size(); ++block) {
    for (unsigned lane = 0; lane < bvh_width; ++lane)
      point_blocks[block].set(lane, points[groups[block][lane]]);
  }

  // A cluster is a run of consecutive leaves that have the same parent node.
  clusters.clear();
  for (const BvhNode& node : nodes) {
    const std::size_t first_cluster = clusters.size();
    for_each_bit(node.child_mask, [&](unsigned lane) {
      if (!is_leaf(node.children[lane])) return;
      const std::uint32_t block = node.children[lane] ^ leaf_bit;
      if (clusters.size() == first_cluster || clusters.back().end_block != block ||
          block - clusters.back().begin_block == max_blocks_per_cluster) {
        clusters.push_back({.center = {}, .radius = 0, .begin_block = block, .end_block = block});
      }
      ++clusters.back().end_block;
    });
  }
  for (Cluster& cluster : clusters) {
    points.clear();
    for (std::uint32_t block = cluster.begin_block; block < cluster.end_block; ++block) {
      for (unsigned lane = 0; lane < bvh_width; ++lane) points.push_back(point_blocks[block].get(lane));
    }
    const Sphere sphere = enclosing_sphere(points);
    cluster.center = sphere.center;
    cluster.radius = sphere.radius;
  }

  // Obstacles are grouped by tangent point, because that is where spheres penetrate them.
  points.clear();
  for (const Obstacle& obstacle : obstacles_) points.push_back(obstacle.tangent_point);
  obstacle_blocks.clear();
  for (const LeafIds& indices : group_nearby_points(points, nodes)) {
    ObstacleBlock& block = obstacle_blocks.emplace_back();
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      const Obstacle& obstacle = obstacles_[indices[lane]];
      block.centers.set(lane, obstacle.center);
      block.radii[lane] = obstacle.radius;
      block.tolerance_scales[lane] = obstacle.tolerance_scale;
    }
  }
}

}  // namespace orrery::detail::cover
