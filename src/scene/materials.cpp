// Reading and editing the materials of a subtree.
#include "core/validate.hpp"
#include "scene/state.hpp"
#include "scene/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

/// The meshes in the subtree of a scene node.
struct SubtreeMaterials {
  SubtreeMaterials(const SceneState& state, std::uint32_t root) {
    for (std::vector<std::uint32_t> stack{root}; !stack.empty();) {
      const std::uint32_t index = stack.back();
      stack.pop_back();
      const SceneState::Node& node = state.nodes[index];
      if (node.kind == SceneState::NodeKind::geometry) {
        nodes.push_back(index);
        materials.push_back(*state.batches[node.content_index].material);
      }
      if (index == root || node.kind == SceneState::NodeKind::model)
        state.models.collect_parts(state, index, parts);
      for (std::uint32_t child = node.first_child; child != no_index; child = state.nodes[child].next_sibling)
        stack.push_back(child);
    }
    for (const ModelPart& part : parts) materials.push_back(state.models.get_material(state, part));
  }

  /// The geometry nodes, each before its descendants.
  std::vector<std::uint32_t> nodes;
  std::vector<ModelPart> parts;
  /// The materials of `nodes`, and then those of `parts`.
  std::vector<Material> materials;
};

}  // namespace

Material Scene::get_material(Object object) const {
  const std::uint32_t index = state_->get_index(object);
  const std::vector<Material> materials = SubtreeMaterials(*state_, index).materials;
  if (materials.empty()) throw_error("object {} has no material: there is no geometry in its subtree", index);
  if (state_->nodes[index].kind != SceneState::NodeKind::geometry &&
      std::ranges::adjacent_find(materials, std::not_equal_to()) != materials.end())
    throw_error("object {} is a group of several materials; use edit_materials", index);
  return materials.front();
}

void Scene::edit_materials(Object object, const std::function<void(Material&)>& edit) {
  if (!edit) throw_invalid_argument("edit", "a function", "an empty std::function");
  SubtreeMaterials subtree(*state_, state_->get_index(object));
  for (Material& material : subtree.materials) {
    edit(material);
    validate_material(material);
  }
  for (std::size_t i = 0; i < subtree.nodes.size(); ++i)
    state_->set_subtree_material(subtree.nodes[i], subtree.materials[i]);
  state_->models.set_materials(*state_, subtree.parts, [&](std::size_t part) -> const Material& {
    return subtree.materials[subtree.nodes.size() + part];
  });
}

}  // namespace orrery
