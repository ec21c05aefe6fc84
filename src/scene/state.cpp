#include "scene/state.hpp"

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <utility>

namespace orrery::detail::scene {
namespace {

/// Returns a sphere that encloses `local_bounds` after `transform`, padded for rounding. It is empty if it
/// overflows float, as a product of large scales can.
Sphere compute_world_bounds(const Affine& transform, const Sphere& local_bounds) {
  constexpr float relative_error = 0x1p-20F;
  const glm::vec3 center = transform.position + glm::dvec3(transform.linear * local_bounds.center);
  const float local_padding = relative_error * (local_bounds.radius + max_abs(local_bounds.center));
  const float radius = std::abs(transform.signed_max_scale) * (local_bounds.radius + local_padding) +
                       l1_norm(center * (relative_error / 15));
  // The radius is not finite if the centre is not. The sum propagates a NaN, which a maximum would not.
  return radius < infinity<float> ? Sphere{center, radius} : Sphere();
}

}  // namespace

std::uint32_t SceneState::get_parent_index(Object parent, std::size_t new_node_count) const {
  if (const std::size_t object_count = slots_.live_count() + new_node_count;
      object_count > Scene::max_objects)
    throw_error("the object count must be at most Scene::max_objects ({}), got {}", Scene::max_objects,
                object_count);
  return parent == Object() ? no_index : slots_.get_index("parent", parent);
}

template <class Visitor>
void SceneState::traverse_subtree(std::uint32_t root, const Visitor& visit) {
  for (std::uint32_t index = root;;) {
    if (visit(index) && nodes[index].first_child != no_index) {
      index = nodes[index].first_child;
      continue;
    }
    while (index != root && nodes[index].next_sibling == no_index) index = nodes[index].parent;
    if (index == root) return;
    index = nodes[index].next_sibling;
  }
}

void SceneState::attach_to_parent(std::uint32_t index, std::uint32_t parent) {
  if (parent == no_index) return;
  // A model's node is kept up to date only while it has children.
  if (nodes[parent].kind == NodeKind::model_node) models.update_node_object(*this, parent);
  if (index < source_indices_.size()) source_indices_[index] = no_index;
  Node& node = nodes[index];
  ORRERY_ASSERT(node.parent == no_index && parent != index);
  node.parent = parent;
  node.next_sibling = std::exchange(nodes[parent].first_child, index);
  if (node.next_sibling != no_index) nodes[node.next_sibling].previous_sibling = index;
  if (local_transforms_.size() <= index) local_transforms_.resize(index + 1);
}

void SceneState::detach_from_parent(std::uint32_t index) {
  Node& node = nodes[index];
  if (node.parent == no_index) return;
  std::uint32_t& incoming_link = node.previous_sibling == no_index
                                     ? nodes[node.parent].first_child
                                     : nodes[node.previous_sibling].next_sibling;
  ORRERY_ASSERT(incoming_link == index);
  incoming_link = node.next_sibling;
  if (node.next_sibling != no_index) nodes[node.next_sibling].previous_sibling = node.previous_sibling;
  node.parent = no_index;
  node.next_sibling = no_index;
  node.previous_sibling = no_index;
}

std::uint32_t SceneState::add_node(NodeKind kind, std::uint32_t content_index, const Affine& local_transform,
                                   std::uint32_t parent) {
  const std::uint32_t index = slots_.allocate(nodes, world_transforms).index;
  nodes[index] = {.content_index = content_index, .kind = kind};
  attach_to_parent(index, parent);
  get_local_transform(index) = local_transform;
  propagate_transform(index);
  return index;
}

std::uint32_t SceneState::add_light(const Light& light, std::uint32_t parent) {
  const auto light_index = static_cast<std::uint32_t>(local_lights_.size());
  local_lights_.push_back({light, no_index});
  world_lights.emplace_back();
  const std::uint32_t index = add_node(NodeKind::light, light_index, {}, parent);
  local_lights_[light_index].node_index = index;
  return index;
}

void SceneState::remove_subtree(std::uint32_t root) {
  detach_from_parent(root);
  traverse_subtree(root, [&](std::uint32_t index) {
    Node& node = nodes[index];
    if (node.kind == NodeKind::geometry || node.kind == NodeKind::animated) {
      spheres.set({{}, index, 0}, true);
      if (node.content_index != no_index) batches.release(node.content_index);
    } else if (node.kind == NodeKind::prefab) {
      models.sources.release(node.content_index);
    } else if (node.kind == NodeKind::model) {
      models.release(*this, node.content_index);
    } else if (node.kind == NodeKind::light) {
      ORRERY_ASSERT(local_lights_[node.content_index].node_index == index);
      // Swap-remove the light, which keeps the light arrays dense.
      nodes[local_lights_.back().node_index].content_index = node.content_index;
      local_lights_[node.content_index] = local_lights_.back();
      world_lights[node.content_index] = world_lights.back();
      local_lights_.pop_back();
      world_lights.pop_back();
    }
    node.dirty = false;
    slots_.release(index);
    return true;
  });
}

void SceneState::set_local_transform(std::uint32_t index, const Affine& local_transform) {
  Affine& stored_transform = get_local_transform(index);
  // An object that is given the same pose in every frame remains static.
  if (stored_transform == local_transform) return;
  stored_transform = local_transform;
  propagate_transform(index);
}

[[gnu::flatten]] void SceneState::set_pose(std::uint32_t index, const Pose& pose) {
  set_local_transform(index, to_affine(pose));
}

void SceneState::propagate_transform(std::uint32_t index) {
  const Node& node = nodes[index];
  if (node.parent == no_index && node.first_child == no_index) return update_world_content(index);
  mark_subtree_dirty(index);
}

void SceneState::set_parent(std::uint32_t index, std::uint32_t parent) {
  // Cycle detection visits one ancestor of `parent` per node in the subtree of `index`. A cycle cannot be
  // longer than that subtree, so attaching a leaf to a deep chain takes constant time.
  std::uint32_t ancestor = parent;
  traverse_subtree(index, [&](std::uint32_t /*descendant*/) {
    if (ancestor == index) {
      throw_error(
          "parent must not be object or one of its descendants, got parent index {} and object index {}",
          parent, index);
    }
    if (ancestor != no_index) ancestor = nodes[ancestor].parent;
    return ancestor != no_index;
  });
  const Affine local_transform = get_local_transform(index);
  detach_from_parent(index);
  attach_to_parent(index, parent);
  get_local_transform(index) = local_transform;
  mark_subtree_dirty(index);
}

void SceneState::set_subtree_material(std::uint32_t root, const Material& material) {
  // These are changed after the traversal, because that can add nodes.
  std::vector<ModelPart> model_parts;
  traverse_subtree(root, [&](std::uint32_t index) {
    Node& node = nodes[index];
    if (index == root || node.kind == NodeKind::model) models.collect_parts(*this, index, model_parts);
    if (node.kind == NodeKind::geometry) {
      // Acquire before releasing, because the old batch may be the geometry's only owner.
      const std::uint32_t new_batch = batches.acquire(batches[node.content_index].geometry, material);
      batches.release(std::exchange(node.content_index, new_batch));
      // The material's vertex code may change the sphere. A dirty node is updated later.
      if (node.dirty) return true;
      const bounds::SphereEntry entry = make_sphere_entry(index);
      spheres.set(entry, entry.sphere != spheres.get_sphere(index));
    }
    return true;
  });
  models.set_materials(*this, model_parts, [&](std::size_t /*part*/) -> const Material& { return material; });
}

void SceneState::set_light(std::uint32_t index, const Light& light) {
  const Node& node = nodes[index];
  const bool has_mesh = node.kind == NodeKind::geometry || node.kind == NodeKind::animated;
  if (node.kind != NodeKind::light)
    throw_error("object must be a light, got {}", has_mesh ? "a mesh object" : "a group");
  local_lights_[node.content_index].light = light;
  mark_subtree_dirty(index);
}

void SceneState::set_hidden(std::uint32_t index, bool hidden) {
  if (std::exchange(nodes[index].hidden, hidden) != hidden) mark_subtree_dirty(index);
}

[[gnu::noinline]] void SceneState::mark_subtree_dirty(std::uint32_t root) {
  // Removed nodes stay in `dirty_nodes_`, so adding and removing objects without querying the scene would
  // otherwise grow it without bound.
  if (dirty_nodes_.size() > 2 * nodes.size()) update_dirty_nodes();
  traverse_subtree(root, [&](std::uint32_t index) {
    if (std::exchange(nodes[index].dirty, true)) return false;
    dirty_nodes_.push_back(index);
    return true;
  });
  has_dirty_nodes_.store(true, std::memory_order_relaxed);
}

void SceneState::update_dirty_nodes() {
  if (!has_dirty_nodes_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(update_mutex_);
  for (const std::uint32_t dirty_node : dirty_nodes_) {
    // A node depends on its parent, so its dirty ancestors are updated first, from the top down.
    for (std::uint32_t index = dirty_node; index != no_index && nodes[index].dirty;
         index = nodes[index].parent)
      ancestor_stack_.push_back(index);
    for (; !ancestor_stack_.empty(); ancestor_stack_.pop_back()) {
      const std::uint32_t index = ancestor_stack_.back();
      Node& node = nodes[index];
      node.dirty = false;
      node.hidden_in_hierarchy =
          node.hidden || (node.parent != no_index && nodes[node.parent].hidden_in_hierarchy);
      if (node.parent != no_index) {
        ORRERY_ASSERT(!nodes[node.parent].dirty && index < local_transforms_.size());
        const Affine& parent_transform = world_transforms[node.parent];
        const Affine& local_transform = local_transforms_[index];
        const glm::dvec3 position = parent_transform.transform_point(local_transform.position);
        const glm::mat3 linear = parent_transform.linear * local_transform.linear;
        // An animated node has only a uniform scale, so its norm needs no eigenvalue.
        world_transforms[index] =
            node.kind == NodeKind::animated
                ? Affine{position, linear,
                         parent_transform.signed_max_scale * local_transform.signed_max_scale}
                : make_affine(position, linear);
      }
      update_world_content(index);
    }
  }
  dirty_nodes_.clear();
  has_dirty_nodes_.store(false, std::memory_order_release);
}

bounds::SphereEntry SceneState::make_sphere_entry(std::uint32_t index) const {
  const Node& node = nodes[index];
  const Affine& transform = world_transforms[index];
  const BatchTable::CullData& data = batches.cull_data(node.content_index);
  const Sphere& local_bounds = get_local_bounds(index);
  return {node.hidden_in_hierarchy ? Sphere() : compute_world_bounds(transform, local_bounds), index,
          node.content_index * buckets_per_batch +
              (std::signbit(transform.signed_max_scale) ? lod_count : 0) +
              (data.casts_shadows ? 0 : no_shadow_flag)};
}

// It is not inlined into `set_pose`, which never needs it.
[[gnu::noinline]] void SceneState::update_animated_sphere(std::uint32_t index) {
  const bool has_parts = nodes[index].content_index != no_index;
  spheres.set(has_parts ? make_sphere_entry(index) : bounds::SphereEntry{{}, index, 0}, true);
}

void SceneState::update_world_content(std::uint32_t index) {
  const Node& node = nodes[index];
  const Affine& transform = world_transforms[index];
  if (node.kind == NodeKind::geometry) {
    spheres.set(make_sphere_entry(index), true);
  } else if (node.kind == NodeKind::animated) {
    update_animated_sphere(index);
  } else if (node.kind == NodeKind::light) {
    Light& light = world_lights[node.content_index];
    light = local_lights_[node.content_index].light;
    light.position = transform.transform_point(light.position);
    // A point light's direction is unused and may be zero, so a valid one is substituted.
    light.direction = glm::dmat3(transform.linear) *
                      (light.type == Light::Type::point ? glm::dvec3(0, -1, 0) : light.direction);
    light.direction /= compute_robust_length(light.direction);
    if (node.hidden_in_hierarchy || !is_finite(light.position + light.direction)) light = {.intensity = 0};
  }
}

}  // namespace orrery::detail::scene
