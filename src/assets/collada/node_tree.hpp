#pragma once

#include "assets/collada/document.hpp"

namespace orrery::detail::assets::collada {

/// One of the elements whose product is a node's transform, such as <rotate>.
struct TransformStep {
  [[nodiscard]] glm::dmat4 to_matrix() const;

  Element element;
  /// The element's numbers. A matrix is in row-major order.
  std::array<double, 16> numbers{};
  std::size_t number_count = 0;
};

/// Returns the affine matrix whose rows are the first 12 of `numbers`.
glm::dmat4 make_row_major_matrix(std::span<const double> numbers);

/// Returns the transform elements of the <node> `element`. Throws Error if one has too few numbers.
std::vector<TransformStep> read_transform_steps(const Document& document, const Element& element);

glm::dmat4 multiply_steps(std::span<const TransformStep> steps);

/// The nodes of the file's scene, with each <instance_node> expanded.
class NodeTree {
 public:
  struct Entry {
    /// The <node> or, for the root, the <visual_scene>.
    Element element;
    /// The index after the last descendant.
    std::uint32_t subtree_end = 0;
    /// The nearest node that an <instance_node> or the scene instantiates, which may be this one.
    std::uint32_t instance_root = 0;
  };

  /// Adds the nodes to `context.desc`, which must have none, in depth-first order. The root converts the unit
  /// and the up axis. Throws Error if the file has no scene, or its nodes nest too deeply or form a cycle.
  NodeTree(const Document& document, ReadContext& context);

  /// Has an entry for each node that the constructor added.
  [[nodiscard]] const std::vector<Entry>& get_entries() const { return entries_; }

  /// Returns the nodes that instantiate the <node> `element`.
  [[nodiscard]] std::span<const std::uint32_t> find_instances(const Element& element) const;

  /// Returns the node for each of the joint `names` of the <instance_controller> `instance` on `node`, or no
  /// value for a joint that is not in the scene.
  [[nodiscard]] std::vector<std::optional<std::uint32_t>> find_joints(std::span<const std::string_view> names,
                                                                      const Element& instance,
                                                                      std::uint32_t node) const;

 private:
  void add_subtree(const Element& element, std::optional<std::uint32_t> parent, bool is_instance_root,
                   int depth);

  const Document& document_;
  ReadContext& context_;
  std::vector<Entry> entries_;
  std::map<Element, std::vector<std::uint32_t>> instances_;
};

}  // namespace orrery::detail::assets::collada
