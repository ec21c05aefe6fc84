#pragma once

#include "animation/root_motion.hpp"

namespace orrery {

struct Animator::State {
  explicit State(Rig shared_rig);

  [[nodiscard]] const detail::animation::RigData& data() const { return *rig.data_; }
  [[nodiscard]] detail::animation::DeformationInputs get_deformation() const {
    return {matrices, morph_weights, visible_groups};
  }
  [[nodiscard]] detail::animation::MeshPose get_mesh_pose(const AttachmentBinding& binding) const {
    return {std::span(matrices).subspan(binding.first_matrix, binding.matrix_count),
            std::span(morph_weights).subspan(binding.first_morph_weight)};
  }
  /// Returns the first `block_count` blocks of the default pose, with the clips of every layer blended over
  /// them. The thread's next call invalidates them.
  [[nodiscard]] std::span<const detail::animation::PoseBlock> blend_layers(std::size_t block_count) const;
  /// Recomputes `node_visibility` and the visible lists from `own_visibility`.
  void update_visibility();

  Rig rig;
  detail::animation::Playback playback;
  /// Indexed by layer and then by block. A missing or empty mask has no effect.
  std::vector<std::vector<detail::animation::Lanes>> masks;
  std::optional<detail::animation::RootMotionExtractor> root_motion_extractor;
  RootMotion root_motion;

  std::vector<bool> own_visibility;
  /// Whether each node and all its ancestors are visible.
  std::vector<bool> node_visibility;
  std::vector<std::uint32_t> visible_attachments;
  std::vector<std::uint32_t> visible_groups;

  bool is_pose_stale = true;
  std::uint64_t pose_version = 0;
  /// The elements of deferred nodes are not updated.
  std::vector<glm::mat3x4> node_matrices;
  std::vector<glm::mat3x4> matrices;
  std::vector<float> morph_weights;
  Sphere bounds;
  detail::animation::BoundsHint bounds_hint;
};

}  // namespace orrery
