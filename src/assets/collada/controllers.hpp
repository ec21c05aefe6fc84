// The <morph> and <skin> controllers, which deform a geometry in that order.
#pragma once

#include "assets/authoring/polygon_mesh.hpp"
#include "assets/collada/node_tree.hpp"

namespace orrery::detail::assets::collada {

/// The elements behind an <instance_geometry> or an <instance_controller>. An absent one is null.
struct ControllerChain {
  Element geometry;
  Element morph;
  Element skin;
};

class ControllerReader {
 public:
  ControllerReader(const Document& document, const NodeTree& tree, ReadContext& context);

  /// Follows the references of `instance`. If they leave the file, adds a warning, and `geometry` is null.
  [[nodiscard]] ControllerChain resolve_instance(const Element& instance) const;

  /// Adds the targets of the element `morph` to `mesh`. Throws Error if one has another vertex count.
  void read_morph(const Element& morph, PolygonMesh& mesh) const;

  /// Adds the element `skin` to `mesh`, with the joints that `instance` on `node` selects. Throws Error if
  /// its arrays are inconsistent.
  void read_skin(const Element& skin, const Element& instance, std::uint32_t node, PolygonMesh& mesh) const;

 private:
  void read_influences(const Element& weights_element, std::size_t joint_count, PolygonMesh& mesh) const;

  const Document& document_;
  const NodeTree& tree_;
  ReadContext& context_;
  /// The <morph> of each geometry whose controller nothing refers to. Blender exports shape keys that way.
  std::map<Element, Element> implicit_morphs_;
};

}  // namespace orrery::detail::assets::collada
