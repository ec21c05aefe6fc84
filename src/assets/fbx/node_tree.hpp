// Converts FBX's "Model" objects to nodes with a translation, a rotation and a scale.
#pragma once

#include "assets/fbx/animation_stack.hpp"

namespace orrery::detail::assets::fbx {

class NodeTree {
 public:
  /// How the scale of its parent affects a node. The values are those of the property InheritType.
  enum class Inheritance : std::uint8_t {
    own_axes,  ///< It applies along the node's own axes, after the node's rotation.
    normal,    ///< As in a product of matrices.
    none,      ///< It only moves the node: Maya's segment scale compensation.
  };

  struct Entry {
    const Object* model = nullptr;
    /// An index into `get_entries()`.
    std::optional<std::uint32_t> parent{};
    Inheritance inheritance = Inheritance::normal;
    /// Whether a child's inheritance is not normal.
    bool has_compensating_child = false;
    /// Whether the node before `node` cancels a non-uniform scale of the parent. That transform has a shear,
    /// so one node cannot represent it.
    bool has_compensation_node = false;
    /// Whether the model is visible, after inheritance.
    bool is_visible = true;
    /// Whether the model or a descendant is visible. A descendant need not inherit visibility.
    bool has_visible_subtree = false;
    /// An index into `ModelDesc::nodes`.
    std::uint32_t node = 0;
  };

  /// Adds to `context.desc` a root that converts to metres with +Y up, and the nodes of `document` in their
  /// default pose. `stacks` are those that `add_channels` will be called with. Throws Error if the nodes form
  /// a cycle.
  NodeTree(const Document& document, const std::deque<AnimationStack>& stacks, ReadContext& context);

  /// The models in depth-first order.
  [[nodiscard]] const std::vector<Entry>& get_entries() const { return entries_; }
  /// Returns the index in `ModelDesc::nodes` of `model`, which must be a Model object of the document.
  [[nodiscard]] std::uint32_t get_node(const Object& model) const {
    return entries_[indices_.at(&model)].node;
  }

  /// Adds the channels of the nodes that `stack` moves to `clip`.
  void add_channels(const AnimationStack& stack, ClipResampler& clip) const;

 private:
  void add_subtree(const Object& model, std::optional<std::uint32_t> parent, int depth);
  void mark_visible_entries(bool supports_inheritance);
  void mark_compensation_nodes(const AnimationStack& stack);

  ReadContext& context_;
  std::vector<Entry> entries_;
  std::map<const Object*, std::uint32_t> indices_;
};

/// Returns the transform from the points of `model`'s mesh to its node space. Children do not inherit it.
glm::dmat4 compute_geometric_transform(const Object& model);

}  // namespace orrery::detail::assets::fbx
