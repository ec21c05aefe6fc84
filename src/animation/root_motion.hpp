#pragma once

#include "animation/playback.hpp"
#include "animation/rig_data.hpp"

namespace orrery::detail::animation {

/// Moves the selected components of one node's motion from the pose to a displacement of the whole model.
class RootMotionExtractor {
 public:
  /// Throws Error if no clip animates `node`, or its parent's transform is singular.
  RootMotionExtractor(const RigData& rig, std::uint32_t node, const RootMotionOptions& options);

  /// Returns the weighted displacement of `clips` in their last advance. `weight_scale` normalises the
  /// weights.
  [[nodiscard]] RootMotion compute_motion(std::span<const ActiveClip> clips, double weight_scale) const;
  /// Resets the selected components of the node in `pose` to their values at the start of `clips`.
  void remove_motion(std::span<const ActiveClip> clips, double weight_scale, std::span<PoseBlock> pose) const;

 private:
  struct NodeCurves {
    std::optional<Curve> translation;
    std::optional<Curve> rotation;
  };

  /// Returns the selected components of the node's model-space position and yaw.
  [[nodiscard]] RootMotion project(const glm::dvec3& translation, const glm::dquat& rotation) const;
  [[nodiscard]] RootMotion sample(std::uint32_t clip, double time) const;
  /// Returns the displacement of the model while `clip` plays from `start` to `end`, without wrapping.
  [[nodiscard]] RootMotion compute_displacement(std::uint32_t clip, double start, double end) const;

  const RigData* rig_;
  std::uint32_t node_;
  /// 1 along each selected axis, and otherwise 0.
  glm::dvec3 axes_;
  bool extracts_yaw_;
  glm::dmat4 parent_transform_;
  glm::dmat3 to_parent_space_;
  /// The axis, in the parent's space, of a positive rotation about the model's Y axis.
  glm::dvec3 up_;
  /// Indexed by clip.
  std::vector<NodeCurves> curves_;
};

}  // namespace orrery::detail::animation
