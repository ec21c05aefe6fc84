// The creation of animated models, and the objects that represent their nodes.
#include "core/grow_only.hpp"
#include "scene/state.hpp"
#include "scene/validate.hpp"

namespace orrery::detail::scene {

using NodeKind = SceneState::NodeKind;

std::uint32_t PrefabSources::acquire(const Source& source) {
  const auto [iterator, inserted] = indices_by_source_.try_emplace(source);
  if (inserted) {
    iterator->second = indices_.allocate(entries_);
    entries_[iterator->second].source = source;
  }
  ++entries_[iterator->second].reference_count;
  return iterator->second;
}

void PrefabSources::release(std::uint32_t index) {
  if (--entries_[index].reference_count > 0) return;
  indices_by_source_.erase(std::exchange(entries_[index].source, {}));
  indices_.release(index);
}

std::uint32_t ModelTable::activate(SceneState& scene, std::uint32_t root) {
  const SceneState::Node root_node = scene.nodes[root];
  if (root_node.kind == NodeKind::model) return root_node.content_index;
  if (root_node.kind != NodeKind::prefab) {
    throw Error(
        "object must be the instance of a glTF, COLLADA or FBX model that Scene::add returned, got an object "
        "without nodes");
  }
  const auto [source, scale] = sources[root_node.content_index];
  const PreparedRig& prepared = source->prepare();
  static_cast<void>(scene.get_parent_index({}, prepared.parts.size() + 1));
  for (const std::optional<PreparedRig::Part>& part : prepared.parts) {
    if (part) validate_material(part->material);
  }
  auto model = std::make_unique<AnimatedModel>(prepared.animator, &prepared, source, scale, root);
  const std::size_t weight_count = model->animator.get_morph_weights().size();
  model->texel_count = weight_count + 3 * model->animator.get_matrices().size();
  if (!texel_ranges_.can_allocate(model->texel_count)) {
    throw_error("the animated models of a scene must have at most {} matrix rows and morph weights, got {}",
                max_texels, poses_.size() + model->texel_count);
  }
  model->first_texel = texel_ranges_.allocate(model->texel_count);
  model->first_matrix_texel = model->first_texel + weight_count;
  grow_to_size(poses_, model->first_texel + model->texel_count);

  const std::uint32_t index = indices_.allocate(models_);
  models_[index] = std::move(model);
  sources.release(root_node.content_index);
  scene.nodes[root].kind = NodeKind::model;
  scene.nodes[root].content_index = index;
  replace_pieces(scene, *models_[index]);
  capture_pose(*models_[index]);
  publish_pose(scene, index);
  return index;
}

void ModelTable::replace_pieces(SceneState& scene, AnimatedModel& model) {
  const auto& parts = model.prepared->parts;
  std::vector<std::uint32_t> pieces(parts.size(), no_index);
  for (std::uint32_t child = scene.nodes[model.root].first_child; child != no_index;
       child = scene.nodes[child].next_sibling) {
    if (scene.get_source_index(child) < pieces.size()) pieces[scene.get_source_index(child)] = child;
  }
  model.part_batches.assign(parts.size(), no_index);
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    const std::optional<PreparedRig::Part>& part = parts[i];
    if (!part) continue;
    std::uint32_t piece = pieces[i];
    if (model.animator.get_rig().get_bindings()[i].is_static) {
      // An attachment that is hidden by default has no piece.
      if (piece == no_index) {
        const Affine transform = to_affine(glm::dmat4(glm::dmat3(model.scale)) * part->default_transform);
        piece = scene.add_node(NodeKind::geometry, scene.batches.acquire(part->geometry, part->material),
                               transform, model.root);
        scene.set_source_index(piece, i);
      }
      model.static_parts.emplace_back(i, scene.get_handle(piece));
      continue;
    }
    // The piece has the material that the prefab or `Scene::set_material` gave it.
    model.part_batches[i] = scene.batches.acquire(
        part->geometry,
        piece == no_index ? part->material : *scene.batches[scene.nodes[piece].content_index].material);
    if (piece != no_index) scene.remove_subtree(piece);
  }
}

void ModelTable::release(SceneState& scene, std::uint32_t index) {
  for (const std::uint32_t batch : models_[index]->part_batches) {
    if (batch != no_index) scene.batches.release(batch);
  }
  texel_ranges_.release(models_[index]->first_texel, models_[index]->texel_count);
  models_[index].reset();
  indices_.release(index);
  if (empty()) poses_ = std::vector<glm::vec4>();
}

Object ModelTable::get_node_object(SceneState& scene, std::uint32_t index, std::uint32_t node) {
  AnimatedModel& model = *models_[index];
  Object& object = model.node_objects[node];
  if (scene.contains(object)) return object;
  const std::uint32_t root = scene.get_parent_index(scene.get_handle(model.root), 1);
  object = scene.get_handle(scene.add_node(NodeKind::model_node, index, {}, root));
  scene.set_source_index(object.index, node);
  return object;
}

glm::dmat4 ModelTable::compute_local_transform(const SceneState& scene, std::uint32_t node_object) const {
  const AnimatedModel& model = *models_[scene.nodes[node_object].content_index];
  return glm::dmat4(glm::dmat3(model.scale)) *
         model.animator.get_node_transform(scene.get_source_index(node_object));
}

void ModelTable::update_node_object(SceneState& scene, std::uint32_t node_object) const {
  const AnimatedModel& model = *models_[scene.nodes[node_object].content_index];
  scene.set_local_transform(node_object, to_affine(compute_local_transform(scene, node_object)));
  scene.set_hidden(node_object, !model.animator.is_visible(scene.get_source_index(node_object)));
}

void ModelTable::set_node_hidden(SceneState& scene, std::uint32_t node_object, bool hidden) {
  const std::uint32_t index = scene.nodes[node_object].content_index;
  AnimatedModel& model = *models_[index];
  model.animator.set_visible(scene.get_source_index(node_object), !hidden);
  model.animator.update_pose();
  capture_pose(model);
  publish_pose(scene, index);
}

void ModelTable::collect_parts(const SceneState& scene, std::uint32_t scene_node,
                               std::vector<ModelPart>& parts) const {
  const NodeKind kind = scene.nodes[scene_node].kind;
  if (kind != NodeKind::model && kind != NodeKind::model_node && kind != NodeKind::animated) return;
  const std::uint32_t index =
      kind == NodeKind::animated ? scene.get_source_index(scene_node) : scene.nodes[scene_node].content_index;
  const AnimatedModel& model = *models_[index];
  const Rig& rig = model.prepared->animator.get_rig();
  // `no_index` is the ancestor of every node.
  const std::uint32_t node = kind == NodeKind::model_node ? scene.get_source_index(scene_node) : no_index;
  const auto is_selected = [&](std::uint32_t attachment) {
    std::uint32_t ancestor = rig.get_bindings()[attachment].node;
    while (ancestor != node && ancestor != no_index)
      ancestor = rig.get_nodes()[ancestor].parent.value_or(no_index);
    return ancestor == node;
  };
  for (std::uint32_t i = 0; i < model.part_batches.size(); ++i) {
    if (model.part_batches[i] != no_index && is_selected(i)) parts.push_back({index, i});
  }
  for (const auto& [attachment, object] : model.static_parts) {
    if (node != no_index && scene.contains(object) && is_selected(attachment))
      parts.push_back({index, attachment, object.index});
  }
}

const Material& ModelTable::get_material(const SceneState& scene, const ModelPart& part) const {
  return *scene
              .batches[part.static_node == no_index ? models_[part.model]->part_batches[part.attachment]
                                                    : scene.nodes[part.static_node].content_index]
              .material;
}

void ModelTable::set_materials(SceneState& scene, std::span<const ModelPart> parts,
                               const std::function<const Material&(std::size_t)>& get_new_material) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].static_node != no_index) {
      scene.set_subtree_material(parts[i].static_node, get_new_material(i));
      continue;
    }
    AnimatedModel& model = *models_[parts[i].model];
    std::uint32_t& batch = model.part_batches[parts[i].attachment];
    const std::uint32_t new_batch = scene.batches.acquire(scene.batches[batch].geometry, get_new_material(i));
    scene.batches.release(std::exchange(batch, new_batch));
    model.needs_new_batches = true;
    model.has_new_pose = true;
  }
  for (const ModelPart& part : parts) publish_pose(scene, part.model);
}

}  // namespace orrery::detail::scene
