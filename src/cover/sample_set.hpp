// The discretisation of a mesh that the optimiser works on: sample points to cover, and obstacles to avoid.
//
// An obstacle is a maximal empty ball: a ball outside the mesh that is tangent to it and cannot grow. Every
// outside point lies in one whose surface is exactly as far from the point as the mesh is. A sphere's
// overshoot is therefore its deepest penetration into an obstacle, capped at that obstacle's radius. The cap
// matters in narrow gaps, such as between a model's legs, where a sphere can be much larger than its centre's
// distance from the surface suggests.
#pragma once

#include "cover/cover_mesh.hpp"

namespace orrery::detail::cover {

class SampleSet {
 public:
  /// A range of up to four spatially adjacent elements of `point_blocks`, and its bounding sphere.
  struct Cluster {
    glm::vec3 center;
    float radius;
    std::uint32_t begin_block;
    std::uint32_t end_block;
  };

  /// Eight obstacles.
  struct ObstacleBlock {
    Vec3x8 centers;
    Float8 radii;
    /// The penetration allowed into each obstacle, as a fraction of the target overshoot.
    Float8 tolerance_scales;
  };

  /// Creates a set with no points. `floor` is a plane with a unit normal, and becomes the first obstacle.
  /// `mesh` must outlive this object.
  SampleSet(const CoverMesh& mesh, const std::optional<glm::dvec4>& floor, bool weight_by_density);

  /// Adds points and obstacles, and rebuilds the blocks, if the set is too coarse for `sphere_count` spheres
  /// or for `expected_overshoot`. `jitter`, in [0, 1), selects the surface samples.
  void resample(std::size_t sphere_count, double expected_overshoot, double jitter);
  /// Adds a point to cover. Takes effect at the next `rebuild_blocks`.
  void add_point(const glm::dvec3& point) { added_points_.emplace_back(point); }
  /// Adds an obstacle around each of `seed_points` that is outside the mesh. Takes effect at the next
  /// `rebuild_blocks`.
  void add_obstacles(std::span<const glm::dvec3> seed_points);
  /// Rebuilds `point_blocks`, `clusters` and `obstacle_blocks`.
  void rebuild_blocks();

  /// Whether `point`, which is not on a triangle, must be covered. Interior points near a hole are exempt,
  /// because a sphere that covered them would protrude through the hole, far from any triangle.
  [[nodiscard]] bool must_cover(const glm::dvec3& point) const;

  /// The points to cover, in blocks of eight nearby points.
  std::vector<Vec3x8> point_blocks;
  std::vector<Cluster> clusters;
  std::vector<ObstacleBlock> obstacle_blocks;

 private:
  struct Obstacle {
    glm::vec3 center{0};
    float radius = 0;
    float tolerance_scale = 1;
    /// Where the ball is tangent to the mesh or to the floor.
    glm::vec3 tangent_point{0};
  };

  /// Returns the maximal empty ball that contains the outside point `seed_point` and is tangent at its
  /// closest point on the mesh. The radius is 0 if `seed_point` is on the surface.
  [[nodiscard]] Obstacle find_maximal_empty_ball(const glm::dvec3& seed_point) const;
  /// Returns the typical edge length of the triangles in the BVH leaf that contains `slot`.
  [[nodiscard]] double estimate_edge_length(std::uint32_t slot) const;

  const CoverMesh& mesh_;
  /// Triangles with shorter edges get a tolerance scale below 1. It is 0 unless weighting by density.
  double coarse_edge_length_ = 0;
  /// The surface and interior samples from `resample`.
  std::vector<glm::vec3> uniform_points_;
  std::vector<glm::vec3> added_points_;
  std::vector<Obstacle> obstacles_;
  std::size_t surface_sample_count_ = 0;
  /// The `expected_overshoot` of the last `resample` that changed the set.
  double sampled_overshoot_ = infinity<double>;
};

}  // namespace orrery::detail::cover
