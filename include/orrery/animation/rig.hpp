// The data that all animated instances of a model share.
#pragma once

#include <orrery/animation/clips.hpp>

#include <memory>

namespace orrery {

namespace detail::animation {
struct RigData;
}  // namespace detail::animation

/// Locates the matrices and morph weights of one of `Model::attachments` in an Animator's output.
///
/// The matrix at `first_matrix` transforms a vertex that has no joint weights, and so every vertex of a mesh
/// without a skin. Joint `j` of the skin has the matrix at `first_matrix + 1 + j`.
struct AttachmentBinding {
  /// The attachment's node, as an index into `Rig::get_nodes`.
  std::uint32_t node = 0;
  /// An index into `Animator::get_matrices`.
  std::uint32_t first_matrix = 0;
  /// The number of matrices from `first_matrix` that the mesh may use. It is 1 without a skin.
  std::uint32_t matrix_count = 1;
  /// The index into `Animator::get_matrices` of the matrix that influences the most vertices. Its determinant
  /// gives the winding order of the mesh.
  std::uint32_t main_matrix = 0;
  /// The index into `Animator::get_morph_weights` of the weight of the mesh's first morph target.
  std::uint32_t first_morph_weight = 0;
  /// Whether the mesh has no skin and no morph target, and no clip moves it.
  bool is_static = false;
};

/// A model's node tree and clips, prepared for playback, with bounding spheres for the vertices of each
/// joint. It is immutable, and copies share their data. It keeps no meshes.
class Rig {
 public:
  /// Prepares `model`, which must have been read with `ReadOptions::animation`. It takes a few passes over
  /// the vertices and keyframes. Throws Error if an index or a channel is invalid, a transform overflows
  /// float, or the prepared keyframes exceed `model_limits::animation_values`.
  explicit Rig(const Model& model);

  /// Returns the nodes in their default pose, with the indices of `Model::nodes`.
  [[nodiscard]] std::span<const ModelNode> get_nodes() const;
  /// Returns the clips, with the indices of `Model::clips`.
  [[nodiscard]] std::span<const AnimationClip> get_clips() const;
  /// Returns one binding for each of `Model::attachments`.
  [[nodiscard]] std::span<const AttachmentBinding> get_bindings() const;
  /// Returns, for each of `Animator::get_matrices`, the index of the node that it follows. The matrix for the
  /// unweighted vertices of a skin reports the node of a mesh that has the skin.
  [[nodiscard]] std::span<const std::uint32_t> get_matrix_nodes() const;

  /// Returns the index of `node`. Throws Error, with a list of the nodes, if there is no such node.
  [[nodiscard]] std::uint32_t find_node(NameOrIndex node) const;
  /// Returns the index of `clip`. Throws Error, with a list of the clips, if there is no such clip.
  [[nodiscard]] std::uint32_t find_clip(NameOrIndex clip) const;

 private:
  friend class Animator;

  std::shared_ptr<const detail::animation::RigData> data_;
};

}  // namespace orrery
