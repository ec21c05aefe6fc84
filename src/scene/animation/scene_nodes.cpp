// Scene's public functions for animated models.
#include "core/validate.hpp"
#include "scene/state.hpp"

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::scene;

Animator& Scene::get_animator(Object model) {
  return state_->models[state_->models.activate(*state_, state_->get_index(model))].animator;
}

void Scene::advance_animations(double seconds) {
  validate_range("seconds", seconds, Interval::closed(0, 1e9), "s");
  state_->models.advance(*state_, seconds);
}

Object Scene::find_node(Object model, NameOrIndex node) {
  const std::uint32_t index = state_->models.activate(*state_, state_->get_index(model));
  return state_->models.get_node_object(*state_, index,
                                        state_->models[index].prepared->animator.get_rig().find_node(node));
}

std::vector<Object> Scene::get_children(Object object) {
  using enum SceneState::NodeKind;
  SceneState& state = *state_;
  const std::uint32_t index = state.get_index(object);
  if (state.nodes[index].kind == prefab) state.models.activate(state, index);
  const SceneState::Node node = state.nodes[index];
  std::vector<Object> children;
  if (node.kind == model || node.kind == model_node) {
    const std::span<const ModelNode> nodes =
        state.models[node.content_index].prepared->animator.get_rig().get_nodes();
    const std::uint32_t parent_node = node.kind == model ? no_index : state.get_source_index(index);
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].parent.value_or(no_index) == parent_node)
        children.push_back(state.models.get_node_object(state, node.content_index, i));
    }
  }
  // The sibling list is from newest to oldest. An object with a source index is a part or a node of the
  // model.
  const auto node_count = std::ssize(children);
  for (std::uint32_t child = node.first_child; child != no_index; child = state.nodes[child].next_sibling) {
    if (state.get_source_index(child) == no_index) children.push_back(state.get_handle(child));
  }
  std::ranges::reverse(children | std::views::drop(node_count));
  return children;
}

std::string_view Scene::get_name(Object object) const {
  const std::uint32_t index = state_->get_index(object);
  const SceneState::Node& node = state_->nodes[index];
  if (node.kind != SceneState::NodeKind::model_node) return {};
  const Rig& rig = state_->models[node.content_index].prepared->animator.get_rig();
  return rig.get_nodes()[state_->get_source_index(index)].name;
}

}  // namespace orrery
