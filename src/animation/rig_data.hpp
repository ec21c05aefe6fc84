#pragma once

#include <orrery/animation/rig.hpp>

#include "animation/joint_spheres.hpp"
#include "animation/mesh_raycaster.hpp"
#include "animation/skeleton.hpp"

namespace orrery::detail::animation {

struct RigData {
  explicit RigData(const Model& model);

  std::vector<ModelNode> nodes;
  std::vector<AnimationClip> clips;
  /// For each skin, one more than the last matrix slot that a vertex uses.
  std::vector<std::uint32_t> used_slot_counts;
  PoseLayout layout;
  /// Parallel to `clips`.
  std::vector<ClipTracks> clip_tracks;
  Skeleton skeleton;
  /// Parallel to `skeleton.joints`.
  std::vector<std::uint32_t> matrix_nodes;
  std::vector<AttachmentBinding> bindings;
  JointSpheres spheres;
  /// Parallel to `bindings`. The attachments of one mesh share theirs.
  std::vector<std::shared_ptr<const MeshRaycaster>> raycasters;
};

/// Converts three rows to an affine transform.
inline glm::dmat4 to_transform(const glm::mat3x4& rows) {
  return glm::transpose(glm::dmat4(glm::dmat3x4(rows)));
}

}  // namespace orrery::detail::animation
