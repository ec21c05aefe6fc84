// The structure of a model, as plain data: its node tree, skins and animation clips.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace orrery {

/// A node of a model's tree in its default pose. Its transform maps node space to the parent's space, or to
/// the file's world space for a root: the scale, then the rotation, then the translation.
struct ModelNode {
  /// The name, which need not be unique.
  std::string name;
  /// An index into `Model::nodes` that is less than this node's own, or no value for a root.
  std::optional<std::uint32_t> parent{};
  /// The position of the node's origin in the parent's space.
  glm::dvec3 translation{0};
  /// A unit quaternion.
  glm::dquat rotation{1, 0, 0, 0};
  /// The scale factor along each axis of node space. It may be negative or zero.
  glm::dvec3 scale{1};
  /// The exact transform, if the file gives a matrix. `translation`, `rotation` and `scale` are then its
  /// decomposition, which omits any shear.
  std::optional<glm::dmat4> matrix{};
  /// The node's own default visibility. A node is shown only if it and all its ancestors are visible.
  bool visible = true;
  /// The weight of each morph target of the node's meshes. A target past the end of this list has its
  /// `MorphTarget::default_weight`.
  std::vector<float> morph_weights{};

  /// Returns `matrix` if it is set, and otherwise the product of `translation`, `rotation` and `scale`.
  [[nodiscard]] glm::dmat4 compute_local_transform() const;
};

/// Returns the transform from node space to world space of each of `nodes`. Throws Error if a node's parent
/// does not precede it.
[[nodiscard]] std::vector<glm::dmat4> compute_world_transforms(std::span<const ModelNode> nodes);

/// The joints that deform a mesh. Joint `j` maps a bind-pose position to world space by the world transform
/// of node `joints[j]` times `inverse_bind_matrices[j]`.
struct Skin {
  /// The name, which may be empty.
  std::string name;
  /// For each joint, an index into `Model::nodes`.
  std::vector<std::uint32_t> joints;
  /// For each joint, the affine transform from the mesh's bind pose to the joint's node space.
  std::vector<glm::dmat4> inverse_bind_matrices;
};

/// A mesh that follows a node or a skin. Unlike an Instance, it is independent of the pose.
struct Attachment {
  /// An index into `Model::nodes`. The node supplies the visibility, the morph weights and, without a skin,
  /// the transform.
  std::uint32_t node = 0;
  /// An index into `Model::bind_meshes` if `is_deformable`, and otherwise into `Model::meshes`.
  std::uint32_t mesh = 0;
  /// An index into `Model::materials`, or no value for the default material.
  std::optional<std::uint32_t> material{};
  /// An index into `Model::skins`, or no value if the mesh is not skinned.
  std::optional<std::uint32_t> skin{};
  /// The affine transform from mesh space to node space. With a skin, it applies after skinning instead, in
  /// world space.
  glm::dmat4 transform{1};
  /// Whether the mesh is skinned or has morph targets.
  bool is_deformable = false;
};

/// The keyframes of one property of one node.
struct AnimationChannel {
  /// An animated field of ModelNode.
  enum class Property : std::uint8_t {
    translation,    ///< Three floats for each value.
    rotation,       ///< Four floats for each value: a quaternion's x, y, z and w.
    scale,          ///< Three floats for each value.
    morph_weights,  ///< One float for each morph target in each value.
  };
  /// The interpolation between keyframes, as appendix C of the glTF 2.0 specification defines it.
  enum class Interpolation : std::uint8_t {
    step,    ///< Keeps each value until the next keyframe.
    linear,  ///< Linear, or spherical linear for a rotation.
    cubic,   ///< A cubic Hermite spline, whose tangents are per second.
  };

  /// An index into `Model::nodes`.
  std::uint32_t node = 0;
  /// The field that the values replace.
  Property property = Property::translation;
  /// The interpolation between `times`.
  Interpolation interpolation = Interpolation::linear;
  /// The time of each keyframe in seconds. They are finite and never decrease, and there is at least one.
  std::vector<float> times{};
  /// The finite value of each keyframe. With `Interpolation::cubic`, a keyframe has three values: the
  /// in-tangent, the value and the out-tangent.
  std::vector<float> values{};
};

/// A named set of channels that play together.
struct AnimationClip {
  /// The name, which need not be unique.
  std::string name;
  /// The animated properties.
  std::vector<AnimationChannel> channels{};

  /// Returns the time of the last keyframe in seconds, or 0 if there is none.
  [[nodiscard]] float get_duration() const;
};

}  // namespace orrery
