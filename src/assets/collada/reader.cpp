// COLLADA, from the Khronos specifications of versions 1.4.1 and 1.5.0.
#include "assets/collada/animation.hpp"
#include "assets/collada/controllers.hpp"
#include "assets/collada/materials.hpp"

namespace orrery::detail::assets::collada {
namespace {

class Reader {
 public:
  explicit Reader(const ModelFile& file)
      : context_(file),
        document_(file.bytes, context_),
        tree_(document_, context_),
        controllers_(document_, tree_, context_),
        materials_(document_, context_) {}

  Model read() && {
    for (std::uint32_t node = 0; node < tree_.get_entries().size(); ++node) {
      context_.progress.report_record(node, tree_.get_entries().size());
      bool has_mesh = false;
      for (const Element& child : tree_.get_entries()[node].element.children()) {
        if (has_name(child, "instance_geometry") || has_name(child, "instance_controller")) {
          attach_instance(child, node, std::exchange(has_mesh, true));
        } else if (context_.options.appearance && has_name(child, "instance_camera")) {
          context_.warnings.insert("skipped cameras");
        } else if (context_.options.appearance && has_name(child, "instance_light")) {
          context_.warnings.insert("skipped lights");
        }
      }
    }
    const auto has_item = [&](const char* library, const char* item) {
      return !document_.get_root().child(library).child(item).empty();
    };
    if (context_.desc.attachments.empty() && has_item("library_animations", "animation") &&
        !has_item("library_geometries", "geometry"))
      context_.warnings.insert(animation_only_warning);
    if (context_.options.animation) read_clips(document_, tree_, morphed_nodes_, context_);
    const MaterialSet material_set = materials_.finish();
    Model model = std::move(context_).finish();
    convert_materials(material_set, model);
    return model;
  }

 private:
  struct ConvertedGeometry {
    SplitMesh mesh;
    std::vector<MaterialSlot> slots;
  };

  ConvertedGeometry convert_geometry(const ControllerChain& chain, const Element& instance,
                                     std::uint32_t node) {
    Geometry geometry = read_geometry(document_, chain.geometry, context_);
    if (!chain.morph.empty()) controllers_.read_morph(chain.morph, geometry.mesh);
    if (!chain.skin.empty()) controllers_.read_skin(chain.skin, instance, node, geometry.mesh);
    return {add_polygon_mesh(std::move(geometry.mesh), context_), std::move(geometry.slots)};
  }

  void attach_instance(const Element& instance, std::uint32_t node, bool follows_other_mesh) {
    const ControllerChain chain = controllers_.resolve_instance(instance);
    if (chain.geometry.empty()) return;
    // The joints of a skin depend on the instance, so a skinned mesh is not shared.
    ConvertedGeometry skinned;
    ConvertedGeometry* converted = &skinned;
    if (chain.skin.empty()) {
      const auto [entry, inserted] = geometries_.try_emplace({chain.geometry, chain.morph});
      converted = &entry->second;
      if (inserted) *converted = convert_geometry(chain, instance, node);
    } else {
      skinned = convert_geometry(chain, instance, node);
    }
    if (!chain.morph.empty()) {
      // Morph weights belong to a node, so a further morphed mesh gets a child.
      if (follows_other_mesh) node = context_.add_node({context_.desc.nodes[node].name, node});
      morphed_nodes_[chain.morph].push_back(node);
    }
    attach_mesh(
        converted->mesh, node, glm::dmat4(1),
        [&](std::uint32_t slot) { return materials_.use_material(instance, converted->slots[slot]); },
        context_);
  }

  ReadContext context_;
  Document document_;
  NodeTree tree_;
  ControllerReader controllers_;
  MaterialReader materials_;
  /// The key is a <geometry>, and its <morph> or a null element.
  std::map<std::pair<Element, Element>, ConvertedGeometry> geometries_;
  MorphedNodes morphed_nodes_;
};

}  // namespace
}  // namespace orrery::detail::assets::collada

namespace orrery::detail::assets {

Model read_collada(const ModelFile& file) { return collada::Reader(file).read(); }

}  // namespace orrery::detail::assets
