// Bounds of a skinned mesh without skinning it, after Kavan and Zara, "Fast collision detection for
// skeletally deformable models", 2005.
//
// A skinned vertex is a convex combination of the points M[j] p, where p is its morphed bind position and j
// ranges over its joints. Each joint has spheres that enclose every p that it influences, so M[j] p is in one
// of those spheres once M[j] has moved its centre and the norm of M[j] has scaled its radius. A sphere around
// all the moved spheres is convex, and so contains the vertex. A morph target has a sphere around the offsets
// of each sphere's vertices, which is scaled by the target's weight and added.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/geometry/sphere.hpp>

#include "animation/tracks.hpp"

#include <glm/mat3x4.hpp>

namespace orrery::detail::animation {

/// Eight spheres. Fewer are padded with copies.
struct SphereBlock {
  Lanes x;
  Lanes y;
  Lanes z;
  Lanes radius;

  [[nodiscard]] Sphere get_sphere(std::size_t lane) const {
    return {{x[lane], y[lane], z[lane]}, radius[lane]};
  }
};

/// The spheres around the vertices that one matrix influences, in mesh space.
struct InfluenceSpheres {
  /// For each group of eight spheres, a block for the positions and then one for each morph target.
  std::vector<SphereBlock> blocks;
  /// For each block, an upper bound on the distance from the origin to a point in its spheres.
  std::vector<float> extents;
};

/// Covers the nonempty set `vertices` of `mesh` with spheres. It adds spheres, up to a limit, until their
/// convex hull is estimated to be within `tolerance` of that of the vertices.
InfluenceSpheres fit_influence_spheres(const Mesh& mesh, std::vector<std::uint32_t> vertices,
                                       double tolerance);

/// The spheres of a rig.
struct JointSpheres {
  /// Eight spheres that follow one matrix.
  struct Group {
    std::uint32_t matrix;
    /// The node whose visibility applies.
    std::uint32_t node;
    /// An index into `spheres.blocks`.
    std::uint32_t first_block;
    std::uint32_t first_morph_weight;
    std::uint32_t morph_target_count;
  };

  std::vector<Group> groups;
  InfluenceSpheres spheres;
  /// Bounds the relative rounding error of deforming a vertex, or a sphere, in floats.
  float relative_error = 0;
  /// A power of two that scales the model to about unit size, so that squared distances do not overflow.
  float unit_scale = 1;
};

struct DeformationInputs {
  std::span<const glm::mat3x4> matrices;
  std::span<const float> morph_weights;
  /// The indices of the visible groups.
  std::span<const std::uint32_t> groups;
};

/// Returns the model-space spheres of each of `inputs.groups`. The thread's next call of this function or of
/// `compute_pose_bounds` invalidates them.
std::span<const SphereBlock> move_joint_spheres(const JointSpheres& spheres, const DeformationInputs& inputs);

/// The spheres that determined the last pose's bounds. They usually determine the next pose's too.
struct BoundsHint {
  glm::vec3 center{0};
  /// Indices into the result of `move_joint_spheres`, as lanes. The first `count` are valid.
  std::array<std::uint32_t, 4> spheres{};
  std::uint32_t count = 0;
};

/// Returns a sphere around the model-space spheres of `inputs.groups`, and updates `hint`, which must be
/// reset when the groups change. The radius is infinite or NaN if the pose overflows float.
Sphere compute_pose_bounds(const JointSpheres& spheres, const DeformationInputs& inputs, BoundsHint& hint);

}  // namespace orrery::detail::animation
