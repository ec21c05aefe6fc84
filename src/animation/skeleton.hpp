// The matrix products that turn a pose into node transforms and skinning matrices.
#pragma once

#include "animation/tracks.hpp"

#include <glm/mat3x4.hpp>

namespace orrery::detail::animation {

/// Eight matrices, indexed by row and then by lane.
struct alignas(32) GroupMatrices {
  std::array<std::array<glm::vec4, block_width>, 3> rows;
};

/// Every matrix holds the three rows of an affine transform. Node matrices are indexed by node, and have the
/// identity as an extra last element, which is the parent of the roots.
struct Skeleton {
  /// A node that a clip animates, or that has such an ancestor.
  struct MovingNode {
    std::uint32_t node;
    std::uint32_t parent;
    /// The node's entry of `PoseLayout::animated_indices`. With `no_index`, `local_matrices` has its
    /// transform.
    std::uint32_t animated_index;
  };
  /// A skinning matrix: a node matrix times `offset`.
  struct Joint {
    glm::mat3x4 offset;
    std::uint32_t node;
  };
  /// A transform that applies after `count` skinning matrices, starting at `first`.
  struct SkinTransform {
    glm::mat3x4 transform;
    std::uint32_t first;
    std::uint32_t count;
  };

  /// Parents precede their children. The first `drawn_node_count` are those that `joints` depend on.
  std::vector<MovingNode> moving_nodes;
  std::size_t drawn_node_count = 0;
  /// For each node, whether it is a moving node that is not among those.
  std::vector<bool> is_deferred;
  std::vector<glm::mat3x4> local_matrices;
  std::vector<glm::mat3x4> default_node_matrices;
  std::vector<Joint> joints;
  std::vector<SkinTransform> skin_transforms;
};

/// Updates the first `node_count` moving nodes in `node_matrices` from the transform blocks `pose`, and
/// writes all `skinning_matrices`.
void compute_matrices(const Skeleton& skeleton, std::span<const PoseBlock> pose, std::size_t node_count,
                      std::span<glm::mat3x4> node_matrices, std::span<glm::mat3x4> skinning_matrices);

}  // namespace orrery::detail::animation
