// The shared back end of the readers whose formats have a node tree: glTF, COLLADA and FBX.
#pragma once

#include <orrery/assets/read_model.hpp>

namespace orrery::detail::assets {

/// A model as its file describes it, before any pose is computed. The reader must validate the vertex
/// indices and the array sizes of each mesh; `build_model` validates the rest.
struct ModelDesc {
  /// Parents must precede their children. Set either `matrix`, or the translation, rotation and scale; a
  /// rotation may have any nonzero length. The name of a node is also the name of its part.
  std::vector<ModelNode> nodes;
  /// Every mesh in its bind pose, with any `joint_sets` and `morph_targets`. Weights need not sum to 1, and
  /// optional attributes need not be repaired. `rounding` must cover the morph target offsets too. Without
  /// `ReadOptions::animation`, a morph target whose weight is always 0 may be left empty.
  std::vector<Mesh> meshes;
  /// `mesh` is always an index into `meshes`, and `is_deformable` is ignored. `skin` is ignored for a mesh
  /// without `joint_sets`. Consecutive attachments of one node form one part.
  std::vector<Attachment> attachments;
  std::vector<Skin> skins;
  /// Ignored without `ReadOptions::animation`.
  std::vector<AnimationClip> clips;
};

/// The warning for a file with animation and no mesh. `read_model` appends it to its error message.
inline constexpr const char* animation_only_warning = "it has only animation: export it again with its mesh";

/// Normalises the rotation of `node`, or decomposes its matrix if it has one. Throws Error if the rotation is
/// zero or a morph weight is not finite.
void normalize_node(ModelNode& node);

/// Returns the number of keyframe values in `clip`. Throws Error if a channel is invalid.
std::size_t validate_clip(const AnimationClip& clip, std::size_t node_count);

/// Sets the translation, rotation and scale of `node` to those of `matrix`, by Gram-Schmidt
/// orthogonalisation. A reflection negates the scale along x.
void decompose_matrix(const glm::dmat4& matrix, ModelNode& node);

/// Returns, for each of `nodes`, whether it and all its ancestors are visible. Parents must precede their
/// children.
std::vector<bool> compute_visibility(std::span<const ModelNode> nodes);

/// Validates `desc`, and returns it as a Model whose meshes and instances are the default pose, morphed and
/// skinned. Meshes without an attachment are omitted. Throws Error if an index is out of range, a value is
/// not finite, or one of `model_limits` is exceeded.
Model build_model(ModelDesc desc, const ReadOptions& options);

}  // namespace orrery::detail::assets
